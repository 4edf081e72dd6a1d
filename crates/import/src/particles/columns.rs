//! The header of a frame, and finding its columns by name.

use crate::{
    error::quote,
    points::{Layout, Quantity, SimulationBox},
    table::Table,
};

const POSITIONS: &[[&str; 3]] = &[
    ["pos.x", "pos.y", "pos.z"],
    ["positions.x", "positions.y", "positions.z"],
    ["x", "y", "z"],
    ["xu", "yu", "zu"],
];
const SCALED_POSITIONS: &[[&str; 3]] = &[["xs", "ys", "zs"], ["xsu", "ysu", "zsu"]];
const VELOCITIES: [&str; 5] = ["v", "velo", "vel", "velocity", "velocities"];
const NAMES: [&str; 3] = ["element", "species", "typelabel"];
const TYPES: [&str; 2] = ["type", "types"];

/// What comes before a frame's rows.
pub(super) struct Header {
    pub table: Table,
    pub cell: Option<SimulationBox>,
    /// The line that names the columns, if one does.
    pub line: Option<u64>,
    /// The tables that follow it in a PLY file.
    pub later: Vec<Table>,
}

pub(super) fn layout(header: &Header, color_by: Option<&str>) -> Result<Layout, String> {
    let table = &header.table;
    let find_position = |choices: &[[&str; 3]], flat: bool| {
        let columns =
            |&[x, y, z]: &[&str; 3]| table.find_triple(&[[x, y, if flat { y } else { z }]]);
        choices.iter().find_map(columns)
    };
    // A two-dimensional simulation need not write z.
    let has_z = table.columns.iter().any(|column| column.name.starts_with('z'));
    let mut layout = [false, !has_z]
        .into_iter()
        .find_map(|flat| {
            let plain = find_position(POSITIONS, flat).map(|position| (position, None));
            let (position, cell) = plain
                .or_else(|| Some((find_position(SCALED_POSITIONS, flat)?, Some(header.cell?))))?;
            Some(Layout { position, flat, cell, ..Layout::default() })
        })
        .ok_or_else(|| format!("no columns give the position; there are {}", list(table)))?;

    let find_any = |names: &[&str]| names.iter().find_map(|name| table.find(name));
    let radius = find_any(&["radius", "radii"]).map(|column| (column, 1.0));
    layout.radius = radius.or_else(|| Some((table.find("diameter")?, 0.5)));
    layout.velocity = VELOCITIES.iter().find_map(|name| find_vector(table, name));
    layout.label = find_any(&NAMES).or_else(|| find_any(&TYPES));
    match color_by {
        None => layout.color = table.find_color(),
        // Names have no order, so they keep their own colours.
        Some(name) if NAMES.contains(&&*name.to_lowercase()) && layout.label.is_some() => {}
        Some(name) => layout.quantity = Some(quantity(table, &layout, name)?),
    }
    Ok(layout)
}

fn quantity(table: &Table, layout: &Layout, name: &str) -> Result<Quantity, String> {
    let axis = ["x", "y", "z"].iter().position(|&axis| axis == name).map(Quantity::Axis);
    let speed = layout.velocity.filter(|_| ["speed", "velocity"].contains(&name));
    axis.or_else(|| table.find(name).map(Quantity::Column))
        .or_else(|| find_vector(table, name).or(speed).map(Quantity::Length))
        .ok_or_else(|| {
            format!("there is no column {} to colour by; there are {}", quote(name), list(table))
        })
}

/// The three columns of a vector, in any of the usual spellings.
fn find_vector(table: &Table, name: &str) -> Option<[usize; 3]> {
    let suffixes = [["x", "y", "z"], [".x", ".y", ".z"], ["_x", "_y", "_z"], ["[1]", "[2]", "[3]"]];
    suffixes.iter().find_map(|suffixes| {
        let [x, y, z] = suffixes.map(|suffix| format!("{name}{suffix}"));
        table.find_triple(&[[&x, &y, &z]])
    })
}

fn list(table: &Table) -> String {
    let names: Vec<_> = table.columns.iter().take(50).map(|column| quote(&column.name)).collect();
    if names.is_empty() { "none".into() } else { names.join(", ") }
}
