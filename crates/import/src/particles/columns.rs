//! The header of a frame, and finding its columns by name.

use raytile_math::nalgebra::Matrix3;

use crate::{
    error::{Fault, quote},
    points::{Layout, Quantity, SimulationBox},
    table::{Column, Encoding, Table},
};

/// The names of x, y and z, and whether they are fractions of the box.
const POSITIONS: [([&str; 3], bool); 7] = [
    (["pos.x", "pos.y", "pos.z"], false),
    (["positions.x", "positions.y", "positions.z"], false),
    (["x", "y", "z"], false),
    (["xu", "yu", "zu"], false),
    (["pos[1]", "pos[2]", "pos[3]"], false),
    (["xs", "ys", "zs"], true),
    (["xsu", "ysu", "zsu"], true),
];
const VELOCITIES: [&str; 5] = ["v", "velo", "vel", "velocity", "velocities"];
const MOMENTA: [&str; 2] = ["momenta", "momentum"];
const NAMES: [&str; 5] = ["element", "species", "typelabel", "symbol", "symbols"];
const ATOMIC_NUMBERS: [&str; 3] = ["Z", "numbers", "atomic_number"];
const TYPES: [&str; 2] = ["type", "types"];
/// The other columns that hold words.
const WORDS: [&str; 5] = ["name", "altloc", "resname", "chain", "segment"];

/// What comes before a frame's rows.
pub(super) struct Header {
    pub table: Table,
    pub cell: Option<SimulationBox>,
    /// The line that names the columns, if one does.
    pub line: Option<u64>,
    /// The tables that follow it in a PLY file.
    pub later: Vec<Table>,
    /// What had to be guessed.
    pub warning: Option<Fault>,
}

impl Header {
    pub fn of_atoms(
        rows: Option<u64>,
        columns: Vec<Column>,
        encoding: Encoding,
        line: u64,
    ) -> Self {
        let table = Table { name: "atom".into(), rows, columns, encoding };
        Self { table, cell: None, line: Some(line), later: Vec::new(), warning: None }
    }
}

/// What the columns of a frame mean.
pub(super) struct Columns {
    pub layout: Layout,
    /// Whether the layout's velocities are momenta.
    pub has_momenta: bool,
    /// Whether the layout's quantity is the length of its velocity.
    pub colors_by_speed: bool,
    /// Whether the layout's labels are atomic numbers.
    pub has_atomic_numbers: bool,
    /// The column of words to colour by.
    pub groups: Option<usize>,
}

impl Columns {
    pub fn find(header: &Header, color_by: Option<&str>) -> Result<Self, String> {
        let table = &header.table;
        let mut layout = position(header)
            .ok_or_else(|| format!("no columns give the position; there are {}", list(table)))?;
        let find_any = |names: &[&str]| names.iter().find_map(|name| table.find(name));
        let any_vector = |names: &[&str]| names.iter().find_map(|name| find_vector(table, name));

        let radius = find_any(&["radius", "radii"]).map(|column| (column, 1.0));
        layout.radius = radius.or_else(|| Some((table.find("diameter")?, 0.5)));
        let velocity = any_vector(&VELOCITIES);
        let momentum = any_vector(&MOMENTA).filter(|_| velocity.is_none());
        layout.velocity = velocity.or(momentum);
        layout.mass = momentum.and(find_any(&["masses", "mass"]));

        let name = find_any(&NAMES);
        // Here the letter case matters, and a capital `Z` may yet be the coordinate.
        let atomic_number = (0..table.columns.len()).find(|column| {
            ATOMIC_NUMBERS.contains(&&*table.columns[*column].name)
                && !layout.position.contains(column)
        });
        let element = name.or(atomic_number);
        layout.label = element.or_else(|| find_any(&TYPES)).or_else(|| table.find("name"));

        let no_column = |name: &str| {
            format!("there is no column {} to colour by; there are {}", quote(name), list(table))
        };
        let mut groups = None;
        match color_by {
            None => layout.find_color(table),
            // Names have no order, so they keep their own colours.
            Some(name) if NAMES.contains(&&*name.to_lowercase()) && layout.label.is_some() => {}
            Some(name)
                if table.encoding == Encoding::FixedText
                    && WORDS.contains(&&*name.to_lowercase()) =>
            {
                groups = Some(table.find(name).ok_or_else(|| no_column(name))?);
            }
            Some(name) => {
                layout.quantity =
                    Some(quantity(table, &layout, name).ok_or_else(|| no_column(name))?);
            }
        }
        Ok(Self {
            has_momenta: momentum.is_some(),
            colors_by_speed: color_by
                .is_some_and(|name| is_speed(name) && table.find(name).is_none()),
            has_atomic_numbers: name.is_none() && atomic_number.is_some(),
            groups,
            layout,
        })
    }
}

/// A layout with only a position: from three columns that belong together, or else axis by axis.
fn position(header: &Header) -> Option<Layout> {
    let table = &header.table;
    let whole = POSITIONS.iter().find(|(names, _)| table.find_triple(&[*names]).is_some());
    let choices = whole.map_or(&POSITIONS[..], std::slice::from_ref);
    let [x, y, z] = [0, 1, 2].map(|axis| {
        choices.iter().find_map(|(names, is_scaled)| Some((table.find(names[axis])?, *is_scaled)))
    });
    let (x, y) = (x?, y?);
    // A two-dimensional simulation need not write z, but a column that may be z is no such case.
    let is_flat = !table.columns.iter().any(|column| column.name.starts_with('z'));
    let axes = [x, y, z.or(is_flat.then_some((table.zero_column(), x.1 && y.1)))?];
    let cell = match axes.map(|(_, is_scaled)| is_scaled) {
        [false, false, false] => None,
        [true, true, true] => Some(header.cell?),
        is_scaled => Some(mixed_map(header.cell?, is_scaled)?),
    };
    Some(Layout { position: axes.map(|(column, _)| column), cell, ..Layout::default() })
}

/// The map to positions from columns of which only some are fractions of a box that may be tilted.
fn mixed_map(cell: SimulationBox, is_scaled: [bool; 3]) -> Option<SimulationBox> {
    let scaled = Matrix3::from_diagonal(&is_scaled.map(f64::from).into());
    let plain = Matrix3::identity() - scaled;
    // At fractions s the columns hold scaled × s + plain × (origin + edges × s).
    let edges = cell.edges * (scaled + plain * cell.edges).try_inverse()?;
    Some(SimulationBox { origin: cell.origin - edges * plain * cell.origin, edges, ..cell })
}

/// Along which axes positions go on past periodic faces, as LAMMPS's `xu` and `xsu` do.
pub(super) fn is_unwrapped(table: &Table, layout: &Layout) -> [bool; 3] {
    layout.position.map(|column| table.columns.get(column).is_some_and(|it| it.name.ends_with('u')))
}

pub(super) fn axis(name: &str) -> Option<usize> {
    ["x", "y", "z"].iter().position(|&axis| axis == name)
}

pub(super) fn is_speed(name: &str) -> bool {
    ["speed", "velocity"].contains(&name)
}

/// The number that a name stands for.
pub(super) fn quantity(table: &Table, layout: &Layout, name: &str) -> Option<Quantity> {
    let speed = layout.velocity.filter(|_| is_speed(name));
    (axis(name).map(Quantity::Axis))
        .or_else(|| table.find(name).map(Quantity::Column))
        .or_else(|| find_vector(table, name).or(speed).map(Quantity::Length))
}

/// The names of the columns of numbers, but for the position's.
pub(super) fn measures(table: &Table, layout: &Layout) -> Vec<String> {
    let words: Vec<_> = NAMES.iter().chain(&WORDS).filter_map(|name| table.find(name)).collect();
    let is_measure = |place: &usize| !words.contains(place) && !layout.position.contains(place);
    let columns = (0..table.columns.len()).filter(is_measure).map(|place| &table.columns[place]);
    columns.filter(|it| it.length.is_none()).map(|it| it.name.clone()).collect()
}

/// The columns of an atom's name and of its type, by which it can be told besides its label.
pub(super) fn aliases(table: &Table) -> [Option<usize>; 2] {
    [table.find("name"), TYPES.iter().find_map(|name| table.find(name))]
}

/// The columns of a vector, in any of the usual spellings. Components that it lacks are zero.
fn find_vector(table: &Table, name: &str) -> Option<[usize; 3]> {
    let suffixes = [["[1]", "[2]", "[3]"], ["_x", "_y", "_z"], [".x", ".y", ".z"], ["x", "y", "z"]];
    let spellings = suffixes.map(|all| all.map(|suffix| table.find(&format!("{name}{suffix}"))));
    let fullest = spellings.into_iter().max_by_key(|columns| columns.iter().flatten().count())?;
    (fullest != [None; 3]).then(|| fullest.map(|column| column.unwrap_or(table.zero_column())))
}

pub(super) fn list(table: &Table) -> String {
    let names: Vec<_> = table.columns.iter().take(50).map(|column| quote(&column.name)).collect();
    if names.is_empty() { "none".into() } else { names.join(", ") }
}
