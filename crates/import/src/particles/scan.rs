//! Bare rows of coordinates, which scanners write under the extension of XYZ.

use super::columns::Header;
use crate::{
    error::Result,
    source::Source,
    table::{Column, Encoding, MAX_COLUMNS},
    text::{Line, is_blank, is_number, part_by_spaces},
};

/// The given names, then each further column's number, from 1.
pub(super) fn numbered(names: &[&str], count: usize) -> Vec<Column> {
    let further =
        (names.len() + 1..=count.min(MAX_COLUMNS)).map(|number| Column::named(number.to_string()));
    names.iter().copied().map(Column::named).chain(further).collect()
}

/// The header of a file with no count, judged by its `first` line: names, or the first row.
pub(super) fn header(source: &mut Source, first: &Line) -> Result<Header> {
    // Where semicolons or spaces part the numbers, a comma is a decimal point, and an error.
    let has_commas = first.words().count() < 3
        || first.words().any(|word| word.starts_with(b",") || word.ends_with(b","));
    let signs =
        [(first.text.contains(';'), b';'), (has_commas, b','), (first.text.contains('"'), b' ')];
    let delimiter = signs.into_iter().find_map(|(is_seen, delimiter)| is_seen.then_some(delimiter));
    let split = |line: &str| -> Vec<String> {
        let mut spaced = Vec::new();
        part_by_spaces(
            line.trim_start_matches('/').as_bytes(),
            delimiter.unwrap_or(b' '),
            &mut spaced,
        );
        String::from_utf8_lossy(&spaced)
            .split_whitespace()
            .take(MAX_COLUMNS)
            .map(String::from)
            .collect()
    };
    let words = split(&first.text);
    let head = String::from_utf8_lossy(source.head()?);
    let rows = head.split(['\r', '\n']).filter(|line| !is_blank(line.as_bytes()));
    let rows: Vec<_> = rows.map(split).filter(|row| row.len() == words.len()).collect();
    let numeric = |word: &str| is_number(word.replace(',', ".").as_bytes());
    // One bad value does not make the first column one of names.
    let starts_with_number = || rows.iter().any(|row| numeric(&row[0]));
    let mut warning = None;
    let columns = match &words[..] {
        _ if words.iter().any(|word| word.eq_ignore_ascii_case("x"))
            && !words.iter().any(|word| numeric(word)) =>
        {
            source.any_line()?;
            words.iter().map(Column::named).collect()
        }
        [x, y, _, ..] if numeric(x) || (numeric(y) && starts_with_number()) => {
            let mut columns = numbered(&["x", "y", "z"], words.len());
            let places = color_columns(&rows, words.len());
            if let Some(&red) = places.first() {
                columns.splice(red..red + 3, ["red", "green", "blue"].map(Column::named));
            }
            if let [red @ (3 | 4), 3 | 4, ..] = places[..] {
                warning = Some(first.fault(format!(
                    "columns 4 to 7 all hold bytes, of which {} to {} are taken as the colour; \
                     if that is wrong, name them in a first row, such as `x y z r g b intensity`",
                    red + 1,
                    red + 3
                )));
            }
            columns
        }
        [_, x, _, _, ..] if numeric(x) => numbered(&["species", "x", "y", "z"], words.len()),
        _ => return Err(first.instead_of("the number of atoms, or a row of coordinates")),
    };
    let encoding = delimiter.map_or(Encoding::LooseText, Encoding::DelimitedText);
    Ok(Header { warning, ..Header::of_atoms(None, columns, encoding, first.number) })
}

/// Where the colours may start among `count` columns, likeliest first, going by the first rows.
/// They are three bytes, next to the position or after an intensity, a normal or both.
fn color_columns(rows: &[Vec<String>], count: usize) -> Vec<usize> {
    let rows: Vec<Vec<_>> =
        rows.iter().map(|row| row.iter().map(|word| as_byte(word)).collect()).collect();
    let holds_colors = |&red: &usize| {
        let mut codes = rows.iter().flat_map(|row| &row[red..red + 3]);
        codes.clone().all(Option::is_some) && codes.any(|&code| code > Some(1))
    };
    // Of four bytes the first is an intensity, as in Leica's PTS, unless the last is opaque alpha.
    let has_alpha = count > 6 && rows.iter().all(|row| row[6] == Some(u8::MAX));
    let places: &[usize] = match count {
        ..6 => &[],
        6 => &[3],
        9 => &[3, 6],
        _ if has_alpha && holds_colors(&3) => &[3],
        7 => &[4, 3],
        8 => &[3, 4],
        _ => &[4, 3, 7, 6],
    };
    places.iter().copied().filter(holds_colors).collect()
}

fn as_byte(word: &str) -> Option<u8> {
    let value = word.parse::<f64>().ok()?;
    (f64::from(value as u8) == value).then_some(value as u8)
}
