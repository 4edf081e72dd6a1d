//! The condition of `where`, bound to the columns of a frame.

use std::{collections::BTreeSet, ops::Range};

use rayon::prelude::*;
use raytile_math::Vector;

use super::{
    columns::{is_speed, list, quantity},
    expression::{Condition, Mistake},
    frame::Frame,
    naming::Naming,
};
use crate::{
    error::quote,
    points::Layout,
    table::{Label, Table},
};

/// The particles that are tested at once.
const CHUNK: usize = 1 << 11;
/// How many characters to each side of a mistake are shown.
const CONTEXT: usize = 50;

pub(super) struct Selector {
    condition: Condition,
    variables: Vec<Variable>,
}

enum Variable {
    /// One of the layout's extras.
    Number(usize),
    /// Whether one of its columns of words has this one.
    Is(usize, Label),
    /// Whether the particle's label is this symbol, or stands for its element.
    IsElement(String),
    Speed,
}

/// The place of an item in a list, which it is added to if it is new.
pub(super) fn place_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

impl Selector {
    /// Adds the columns that it needs to the `layout`.
    pub fn new(text: &str, table: &Table, layout: &mut Layout) -> Result<Self, String> {
        let mut variables = Vec::new();
        let mut bind = |name: &str, word: Option<&str>| {
            let missing = || format!("there is no column {}", quote(name));
            let is_element = name.eq_ignore_ascii_case("element") && layout.label.is_some();
            variables.push(match word {
                Some(word) if is_element => Variable::IsElement(word.into()),
                None if is_element => {
                    return Err("compare it with a symbol in quotes, as in `element == 'O'`".into());
                }
                Some(word) => {
                    let column = table.find(name).ok_or_else(missing)?;
                    Variable::Is(place_in(&mut layout.words, column), Label::parse(word.as_bytes()))
                }
                None if is_speed(name)
                    && table.find(name).is_none()
                    && layout.velocity.is_some() =>
                {
                    Variable::Speed
                }
                None => {
                    let quantity = quantity(table, layout, name).ok_or_else(missing)?;
                    Variable::Number(place_in(&mut layout.extras, quantity))
                }
            });
            Ok(variables.len() - 1)
        };
        match Condition::parse(text, &mut bind) {
            Ok(condition) => Ok(Self { condition, variables }),
            Err(Mistake { place, message }) => Err(format!(
                "in `where`: {message}\n{}\nthe columns are {}",
                point_at(text, place),
                list(table)
            )),
        }
    }

    /// Whether each particle is kept, given the values of the layout's `extras` and `words`.
    pub fn select(&self, frame: &Frame, extras: &[Vec<f64>], words: &[Vec<Label>]) -> Vec<bool> {
        let mut naming = Naming::default();
        naming.learn(frame.kinds.iter());
        let labels_of = |variable: &Variable| {
            let Variable::IsElement(symbol) = variable else { return BTreeSet::new() };
            let is_meant = |label: &&Label| match naming.element(label) {
                Some(element) => element.symbol().eq_ignore_ascii_case(symbol),
                None => **label == Label::parse(symbol.as_bytes()),
            };
            frame.kinds.iter().filter(is_meant).copied().collect()
        };
        let meant: Vec<BTreeSet<Label>> = self.variables.iter().map(labels_of).collect();
        let load = |variable: usize, rows: Range<usize>| -> Vec<f64> {
            match self.variables[variable] {
                Variable::Number(list) => extras[list][rows].into(),
                Variable::Is(list, word) => {
                    words[list][rows].iter().map(|&it| (it == word).into()).collect()
                }
                Variable::IsElement(_) => frame.labels[rows]
                    .iter()
                    .map(|it| meant[variable].contains(it).into())
                    .collect(),
                Variable::Speed => frame.velocities[rows]
                    .iter()
                    .map(|it| Vector::from(it.map(f64::from)).norm())
                    .collect(),
            }
        };
        let count = frame.centers.len();
        let chunks = (0..count).into_par_iter().step_by(CHUNK).flat_map_iter(|start| {
            let rows = start..count.min(start + CHUNK);
            self.condition.test(rows.len(), |variable| load(variable, rows.clone()))
        });
        chunks.collect()
    }
}

/// The text around a place, and a line that marks it.
fn point_at(text: &str, place: Range<usize>) -> String {
    let shown = |part: &str| part.replace(char::is_control, " ");
    let before = shown(&text[..place.start]);
    let before: String =
        before.chars().skip(before.chars().count().saturating_sub(CONTEXT)).collect();
    let [at, after] = [&text[place.clone()], &text[place.end..]]
        .map(|part| shown(part).chars().take(CONTEXT).collect::<String>());
    let marks = " ".repeat(before.chars().count()) + &"^".repeat(at.chars().count().max(1));
    format!("    {before}{at}{after}\n    {marks}")
}
