//! What to decode of a frame's rows, and how that becomes the frame.

use std::mem;

use rayon::prelude::*;
use raytile_math::{Rgb, Vector};

use super::{
    columns::{self, Columns, Header},
    elements::Element,
    ellipsoids::{self, Axes},
    frame::Frame,
    naming,
    options::Query,
    selector::{Selector, place_in},
};
use crate::{
    color,
    error::{Fault, Location, Result},
    points::{Layout, Points, Quantity},
    table::{Column, Encoding, Label, Table},
};

/// Each `usize` is the place of a column among the layout's extras or words.
pub(super) struct Plan {
    pub columns: Columns,
    selector: Option<Selector>,
    ids: Option<usize>,
    axes: Option<(Axes, Vec<usize>)>,
    aliases: [Option<usize>; 2],
    /// In a file of biomolecules: the element, the atom's name and the residue's.
    names: Option<[Option<usize>; 3]>,
    serials: Option<usize>,
    alternates: Option<usize>,
    groups: Option<usize>,
}

impl Plan {
    pub fn new(header: &Header, query: &Query, with_ids: bool) -> Result<Self> {
        let (table, location) = (&header.table, header.line.map(Location::Line));
        let mut columns = Columns::find(header, query.color_by.as_deref())
            .map_err(|message| Fault { location, message })?;
        let layout = &mut columns.layout;
        let selector = query.selection.as_ref().map(|text| Selector::new(text, table, layout));
        let selector = selector.transpose().map_err(Fault::new)?;

        let mut extra = |column| place_in(&mut layout.extras, Quantity::Column(column));
        let ids = table.find("id").filter(|_| with_ids).map(&mut extra);
        let axes = Axes::find(table).map(|axes| {
            let places = axes.columns.iter().copied().map(extra).collect();
            (axes, places)
        });
        let mut word = |column: Option<usize>, is_wanted: bool| {
            Some(place_in(&mut layout.words, column.filter(|_| is_wanted)?))
        };
        let aliases = columns::aliases(table).map(|column| word(column, query.has_aliases));
        let groups = word(columns.groups, true);
        let is_fixed = table.encoding == Encoding::FixedText;
        let names = is_fixed
            .then(|| ["element", "name", "resname"].map(|name| word(table.find(name), true)));
        let [serials, alternates] =
            ["serial", "altloc"].map(|name| word(table.find(name), is_fixed && query.has_bonds));
        Ok(Self { columns, selector, ids, axes, aliases, names, serials, alternates, groups })
    }

    pub fn layout(&self) -> &Layout {
        &self.columns.layout
    }

    /// The particles' ids, if they were asked for and the file has them.
    pub fn ids(&self, points: &Points) -> Vec<i64> {
        self.ids.iter().flat_map(|&list| &points.extras[list]).map(|&id| id as i64).collect()
    }

    /// The frame of the `points` that were decoded by the layout.
    pub fn frame(&self, table: &Table, mut points: Points) -> Result<Frame> {
        let ids = self.ids(&points);
        let (extras, words) = (mem::take(&mut points.extras), mem::take(&mut points.words));
        if self.columns.has_atomic_numbers {
            points.labels.iter_mut().for_each(name_element);
        }
        if let Some(names) = self.names {
            points.labels.par_iter_mut().enumerate().for_each(|(row, label)| {
                *label = naming::of_atom(
                    names.map(|list| list.map_or(Label::BLANK, |it| words[it][row])),
                );
            });
        }
        let colors = color::decode(mem::take(&mut points.colors), table.has_integer_colors());
        let (masses, holes) = (mem::take(&mut points.masses), points.holes);
        let copy = |list: Option<usize>| list.map_or(Vec::new(), |list| words[list].clone());
        let mut frame = Frame {
            ids,
            is_moving: self.layout().velocity.is_some(),
            is_unwrapped: columns::is_unwrapped(table, self.layout()),
            measures: columns::measures(table, self.layout()),
            aliases: self.aliases.map(copy),
            serials: copy(self.serials).into_iter().map(Label::code).collect(),
            alternates: copy(self.alternates),
            groups: copy(self.groups),
            ..Frame::new(points, colors)
        };
        if self.columns.has_momenta {
            frame.divide_by_mass(masses, self.columns.colors_by_speed);
        }
        if holes > 0 {
            let message = format!("points with no finite position are left out: {holes}");
            frame.warnings.push(Fault::new(message));
        }
        if let Some((axes, lists)) = &self.axes {
            let values: Vec<&[f64]> = lists.iter().map(|&list| &extras[list][..]).collect();
            let (radii, shapes) = axes.shapes(&values).map_err(|(row, message)| {
                Fault::at(Location::Record(table.name.clone(), row as u64 + 1), message)
            })?;
            frame.set_shapes(radii, shapes);
            frame.notes.extend(axes.note(table));
        }
        frame
            .warnings
            .extend(ellipsoids::warning(table, self.axes.as_ref().map(|it| &it.0)).map(Fault::new));
        frame.kept =
            self.selector.as_ref().map(|selector| selector.select(&frame, &extras, &words));
        Ok(frame)
    }
}

/// The frame of points that come without a table, and so have only `x`, `y` and `z` to go by.
pub(super) fn bare_frame(points: Points, colors: Option<Vec<Rgb>>, query: &Query) -> Result<Frame> {
    let columns = ["x", "y", "z"].map(Column::named).into();
    let header = Header { line: None, ..Header::of_atoms(None, columns, Encoding::LooseText, 0) };
    let (plan, mut frame) = (Plan::new(&header, query, false)?, Frame::new(points, colors));
    let values = |quantity: &Quantity| -> Vec<f64> {
        let places = frame.centers.iter().map(|at| frame.offset + Vector::from(at.map(f64::from)));
        match *quantity {
            Quantity::Axis(axis) | Quantity::Column(axis) => {
                places.map(|place| place[axis]).collect()
            }
            Quantity::Length(_) => places.map(|place| place.norm()).collect(),
        }
    };
    if !plan.layout().words.is_empty() {
        return Err(Fault::new("in `where`: `x`, `y` and `z` are numbers, which take no quotes"));
    }
    let extras: Vec<_> = plan.layout().extras.iter().map(values).collect();
    frame.quantities = plan.layout().quantity.as_ref().map(values).unwrap_or_default();
    frame.kept = plan.selector.map(|selector| selector.select(&frame, &extras, &[]));
    Ok(frame)
}

/// Replaces an atomic number by its element's symbol.
fn name_element(label: &mut Label) {
    if let Label::Number(number) = *label
        && let Some(element) = Element::with_atomic_number(number)
    {
        *label = element.label();
    }
}
