//! Reading a table of points: a mesh's vertices, or a frame's particles.

use raytile_math::{Aabb, Rgb, Vector, nalgebra::Matrix3};
use raytile_model::retain_marked;

use crate::{
    Progress,
    blocks::decode_in_order,
    error::{Fault, Result, within_limit},
    positions::{Positions, check_range, in_range},
    source::Source,
    table::{Block, Label, Selection, Table, Values},
};

/// A simulation box: a point at fractions `s` of its edges is at `origin + edges * s`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SimulationBox {
    /// One corner.
    pub origin: Vector,
    /// The edges from there, as columns. A flat box has one of no length.
    pub edges: Matrix3<f64>,
    /// Whether space repeats along each edge.
    pub is_periodic: [bool; 3],
}

impl SimulationBox {
    pub(crate) fn periodic(origin: Vector, edges: Matrix3<f64>) -> Self {
        Self { origin, edges, is_periodic: [true; 3] }
    }

    /// Around the box, unless it has no size or is out of range.
    pub fn bounds(&self) -> Option<Aabb> {
        let corners = Aabb { min: [0.0; 3].into(), max: [1.0; 3].into() }.corners();
        let bounds = Aabb::of_points(corners.map(|corner| self.edges * corner + self.origin));
        let is_sound = self.origin.iter().chain(&self.edges).all(|&value| in_range(value));
        (is_sound && self.edges != Matrix3::zeros()).then_some(bounds)
    }
}

/// Which columns hold what. Any component of a vector may be in the table's zero column.
#[derive(Default)]
pub(crate) struct Layout {
    pub position: [usize; 3],
    /// The box that positions are fractions of.
    pub cell: Option<SimulationBox>,
    /// Rows with no finite position are holes in a scan, rather than errors.
    pub has_holes: bool,
    pub normal: Option<[usize; 3]>,
    pub velocity: Option<[usize; 3]>,
    pub mass: Option<usize>,
    pub color: Option<[usize; 3]>,
    /// Whether the colour is the first coefficient of spherical harmonics, as in Gaussian splats.
    pub has_harmonic_color: bool,
    /// A column, and the factor that makes it a radius.
    pub radius: Option<(usize, f64)>,
    pub label: Option<usize>,
    pub quantity: Option<Quantity>,
    /// Further numbers, and further columns of names.
    pub extras: Vec<Quantity>,
    pub words: Vec<usize>,
}

/// A number for each point.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Quantity {
    Column(usize),
    /// The length of a vector.
    Length([usize; 3]),
    /// A coordinate of the position.
    Axis(usize),
}

/// The values of a table. Each list is empty, or has an entry for each position.
#[derive(Default)]
pub(crate) struct Points {
    pub positions: Positions,
    pub normals: Vec<[f32; 3]>,
    pub velocities: Vec<[f32; 3]>,
    pub masses: Vec<f32>,
    /// sRGB codes on the file's scale.
    pub colors: Vec<Rgb>,
    pub radii: Vec<f32>,
    pub labels: Vec<Label>,
    pub quantities: Vec<f64>,
    /// A list for each of the layout's.
    pub extras: Vec<Vec<f64>>,
    pub words: Vec<Vec<Label>>,
    /// How many rows were left out as holes.
    pub holes: usize,
}

impl Points {
    /// Reads the table's rows, of which there may be `limit`.
    pub fn read(
        source: &mut Source,
        table: &Table,
        layout: &Layout,
        limit: usize,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let mut done = 0;
        Self::of_blocks(|| table.next_block(source, &mut done, progress), table, layout, limit)
    }

    /// As [`Self::read`], from the blocks that `next` gives.
    pub fn of_blocks(
        next: impl FnMut() -> Result<Option<Block>> + Send,
        table: &Table,
        layout: &Layout,
        limit: usize,
    ) -> Result<Self> {
        let values = |block: &Block, selection: &Selection| table.values(block, selection);
        let fault = |block: &Block, row, message| table.fault(block, row, message);
        Self::decode(next, values, fault, table, layout, limit)
    }

    /// Likewise from any kind of block, given a way to its `values` and to a `fault` in its rows.
    pub fn decode<B: Send>(
        next: impl FnMut() -> Result<Option<B>> + Send,
        values: impl Fn(&B, &Selection) -> Result<Values> + Sync,
        fault: impl Fn(&B, usize, String) -> Fault + Sync,
        table: &Table,
        layout: &Layout,
        limit: usize,
    ) -> Result<Self> {
        let check = |count| within_limit(count, limit, "points").map_err(Fault::new);
        check(table.rows.unwrap_or_default())?;
        let (selection, mut all) = (layout.selection(table), Self::default());
        all.extras.resize(layout.extras.len(), Vec::new());
        all.words.resize(layout.words.len(), Vec::new());
        all.positions.make_room(table.rows);
        let decode = |block: B| {
            let block = &block;
            let mut values = values(block, &selection)?;
            if layout.columns().any(|column| column == table.zero_column()) {
                values.numbers.resize(table.zero_column(), Vec::new());
                values.numbers.push(vec![0.0; values.numbers[layout.position[0]].len()]);
            }
            let points = layout.points(values);
            points.map_err(|(row, message)| fault(block, row, message))
        };
        decode_in_order(next, decode, |part| {
            all.append(part);
            check(all.positions.len() as u64)
        })?;
        all.velocities.shrink_to_fit();
        all.radii.shrink_to_fit();
        Ok(all)
    }

    fn append(&mut self, other: Self) {
        self.positions.append(other.positions);
        self.normals.extend(other.normals);
        self.velocities.extend(other.velocities);
        self.masses.extend(other.masses);
        self.colors.extend(other.colors);
        self.radii.extend(other.radii);
        self.labels.extend(other.labels);
        self.quantities.extend(other.quantities);
        self.extras.iter_mut().zip(other.extras).for_each(|(all, more)| all.extend(more));
        self.words.iter_mut().zip(other.words).for_each(|(all, more)| all.extend(more));
        self.holes += other.holes;
    }
}

impl Layout {
    pub fn find_color(&mut self, table: &Table) {
        let plain = table.find_color();
        self.color = plain.or_else(|| table.find_triple(&[["f_dc_0", "f_dc_1", "f_dc_2"]]));
        self.has_harmonic_color = plain.is_none();
    }

    fn selection(&self, table: &Table) -> Selection {
        Selection::of_numbers(self.columns().filter(|&column| column != table.zero_column()))
            .with_labels(self.label.iter().chain(&self.words).copied())
    }

    /// The columns of numbers.
    fn columns(&self) -> impl Iterator<Item = usize> {
        let quantities = self.quantity.iter().chain(&self.extras).map(|quantity| match *quantity {
            Quantity::Column(column) => Some([column; 3]),
            Quantity::Length(columns) => Some(columns),
            Quantity::Axis(_) => None,
        });
        let triples = [Some(self.position), self.normal, self.velocity, self.color];
        let radius = self.radius.map(|(column, _)| column);
        triples.into_iter().chain(quantities).flatten().flatten().chain(radius).chain(self.mass)
    }

    /// The points of a block, or the row at fault and what is wrong with it.
    fn points(&self, mut values: Values) -> Result<Points, (usize, String)> {
        let holes =
            if self.has_holes { remove_holes(&mut values, self.position) } else { Vec::new() };
        // Errors count the rows that were removed.
        let in_block = |(row, message)| {
            (holes.iter().fold(row, |row, &hole| row + usize::from(hole <= row)), message)
        };
        self.check(&values).map_err(in_block)?;

        let placed = values.triples(self.position).map(|point| self.place(point));
        let triples = |columns: Option<[usize; 3]>| match columns {
            Some(columns) => {
                values.triples(columns).map(|triple| triple.map(|x| x as f32)).collect()
            }
            None => Vec::new(),
        };
        let radii = self.radius.map(|(column, factor)| {
            values.numbers[column].iter().map(|value| (value * factor) as f32).collect()
        });
        let numbers = |quantity: &Quantity| match *quantity {
            Quantity::Column(column) => values.numbers[column].clone(),
            Quantity::Length(columns) => {
                values.triples(columns).map(|v| Vector::from(v).norm()).collect()
            }
            Quantity::Axis(axis) => placed.clone().map(|point| point[axis]).collect(),
        };
        let labels = |column: &usize| values.labels[*column].clone();
        let mut colors: Vec<Rgb> = triples(self.color);
        if self.has_harmonic_color {
            // The constant harmonic is 1 / (2√π), and splats store their colour's distance from 0.5.
            let code = |coefficient: f32| (0.5 + 0.282_094_8 * coefficient).clamp(0.0, 1.0);
            colors.iter_mut().for_each(|color| *color = color.map(code));
        }
        let masses = self.mass.iter().flat_map(|&column| &values.numbers[column]);
        Ok(Points {
            positions: Positions::new(placed.clone()),
            normals: triples(self.normal),
            velocities: triples(self.velocity),
            masses: masses.map(|&mass| mass as f32).collect(),
            colors,
            radii: radii.unwrap_or_default(),
            quantities: self.quantity.as_ref().map(numbers).unwrap_or_default(),
            labels: self.label.as_ref().map(labels).unwrap_or_default(),
            extras: self.extras.iter().map(numbers).collect(),
            words: self.words.iter().map(labels).collect(),
            holes: holes.len(),
        })
    }

    #[inline]
    fn place(&self, point: [f64; 3]) -> [f64; 3] {
        self.cell
            .as_ref()
            .map_or(point, |cell| (cell.origin + cell.edges * Vector::from(point)).into())
    }

    fn check(&self, values: &Values) -> Result<(), (usize, String)> {
        let check = |what, column: usize| match all_in_range(&values.numbers[column]) {
            true => Ok(()),
            false => (values.numbers[column].iter().enumerate()).try_for_each(|(row, &value)| {
                check_range(what, &[value]).map_err(|why| (row, why))
            }),
        };
        self.position.iter().try_for_each(|&column| check("a coordinate", column))?;
        self.velocity.iter().flatten().try_for_each(|&column| check("a velocity", column))?;
        if self.cell.is_some() {
            for (row, point) in values.triples(self.position).enumerate() {
                check_range("a coordinate", &self.place(point)).map_err(|why| (row, why))?;
            }
        }
        let Some((column, _)) = self.radius else { return Ok(()) };
        check("the radius", column)?;
        match values.numbers[column].iter().position(|&radius| radius < 0.0) {
            Some(row) => Err((row, "the radius is negative".into())),
            None => Ok(()),
        }
    }
}

/// With no early exit, so that it is vectorised.
fn all_in_range(values: &[f64]) -> bool {
    values.iter().fold(true, |all, &value| all & in_range(value))
}

/// Removes the rows whose position is not finite, and lists them.
fn remove_holes(values: &mut Values, position: [usize; 3]) -> Vec<usize> {
    if position.iter().all(|&column| all_in_range(&values.numbers[column])) {
        return Vec::new();
    }
    let whole: Vec<bool> =
        values.triples(position).map(|point| point.iter().all(|x| x.is_finite())).collect();
    values.numbers.iter_mut().for_each(|column| retain_marked(column, &whole));
    values.labels.iter_mut().for_each(|column| retain_marked(column, &whole));
    (0..whole.len()).filter(|&row| !whole[row]).collect()
}
