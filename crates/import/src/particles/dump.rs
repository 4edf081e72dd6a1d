//! The header of a frame in a LAMMPS text dump.

use raytile_math::{Vector, nalgebra::Matrix3};

use super::columns::Header;
use crate::{
    MAX_PRIMITIVES,
    error::{Result, within_limit},
    points::SimulationBox,
    source::Source,
    table::{Column, Encoding, MAX_COLUMNS},
    text::Line,
};

/// What follows `ITEM:`, if the line starts with that.
pub(super) fn item(line: &Line) -> Option<&str> {
    line.text.strip_prefix("ITEM:")
}

pub(super) fn header(source: &mut Source) -> Result<Header> {
    let (mut rows, mut cell, mut in_other_item) = (None, None, false);
    loop {
        let line = source.expect_line("`ITEM: ATOMS`")?;
        let Some(item) = item(&line) else {
            match in_other_item {
                true => continue,
                false => return Err(line.instead_of("`ITEM:`")),
            }
        };
        in_other_item = false;
        let words: Vec<&str> = item.split_whitespace().take(MAX_COLUMNS + 2).collect();
        match words[..] {
            ["NUMBER", "OF", "ATOMS"] => rows = Some(count(source)?),
            ["NUMBER", "OF", ..] => return Err(line.instead_of("a dump of atoms")),
            ["BOX", ref style @ ..] => cell = Some(simulation_box(source, style)?),
            ["ATOMS", ref names @ ..] => {
                let rows = rows.ok_or_else(|| line.instead_of("`ITEM: NUMBER OF ATOMS`"))?;
                within_limit(names.len() as u64, MAX_COLUMNS, "columns")
                    .map_err(|why| line.fault(why))?;
                // Old versions name no columns.
                let (names, encoding) = match names {
                    [] => (&["id", "type", "xs", "ys", "zs"][..], Encoding::LooseText),
                    names => (names, Encoding::ExactText),
                };
                let columns = names.iter().copied().map(Column::named).collect();
                let header = Header::of_atoms(Some(rows), columns, encoding, line.number);
                return Ok(Header { cell, ..header });
            }
            _ => in_other_item = true,
        }
    }
}

fn count(source: &mut Source) -> Result<u64> {
    let line = source.expect_line("the number of atoms")?;
    let count = line.text.parse().map_err(|_| line.instead_of("the number of atoms"))?;
    within_limit(count, MAX_PRIMITIVES, "atoms").map_err(|why| line.fault(why))?;
    Ok(count)
}

fn simulation_box(source: &mut Source, style: &[&str]) -> Result<SimulationBox> {
    let (general, tilted) = (style.contains(&"abc"), style.contains(&"xy"));
    let mut rows = [[0.0; 4]; 3];
    for row in &mut rows {
        let line = source.expect_line("the box's bounds")?;
        let mut words = line.words();
        for value in &mut row[..if general { 4 } else { 2 + usize::from(tilted) }] {
            *value = words.number().map_err(|why| line.fault(why))?;
        }
    }
    // Three words tell the kind of each boundary. Old versions leave them out.
    let is_boundary = |word: &&&str| word.len() == 2 && word.chars().all(|it| "pfsm".contains(it));
    let mut boundaries = style.iter().filter(is_boundary);
    let is_periodic = [(); 3].map(|()| boundaries.next().is_none_or(|&kind| kind == "pp"));
    if general {
        // Each line is an edge, then one coordinate of the origin.
        let edges = Matrix3::from_fn(|axis, edge| rows[edge][axis]);
        return Ok(SimulationBox { origin: rows.map(|row| row[3]).into(), edges, is_periodic });
    }
    // The bounds enclose the tilted box, so the tilts must come off them.
    let [[x_low, x_high, xy, _], [y_low, y_high, xz, _], [z_low, z_high, yz, _]] = rows;
    let origin = Vector::new(x_low - xy.min(0.0) - xz.min(0.0), y_low - yz.min(0.0), z_low);
    let (x, y, z) =
        (x_high - x_low - xy.abs() - xz.abs(), y_high - y_low - yz.abs(), z_high - z_low);
    Ok(SimulationBox {
        origin,
        edges: Matrix3::new(x, xy, xz, 0.0, y, yz, 0.0, 0.0, z),
        is_periodic,
    })
}
