//! A frame of particles from arrays. They pass for the columns of a file.

use std::{ops::Range, path::Path};

use raytile_math::{Vector, nalgebra::Matrix3};

use super::{
    columns::Header,
    figure::{self, Figure},
    frame::Frame,
    options::{ParticleOptions, Query},
    plan::Plan,
    survey::Tally,
};
use crate::{
    Arrays, Loaded, Location, ReadError,
    arrays::{Keyed, Rows},
    error::{Fault, Result, within_limit},
    points::{Points, SimulationBox},
    table::{Column, Encoding, MAX_COLUMNS, Selection, Values},
};

/// The rows that are decoded at once. Their numbers stay in cache.
const BLOCK: usize = 1 << 13;

impl Arrays {
    /// Checks the arrays, and gives what a file with these columns would. Messages call it `name`.
    pub fn figure(
        &self,
        name: &Path,
        options: &ParticleOptions,
    ) -> Result<Loaded<Figure>, ReadError> {
        let draw = || {
            let (query, mut tally) = (Query::from(options), Tally::default());
            let mut frame = self.frame(&query)?;
            if options.frame_time.is_some() {
                // There is no next frame to move to.
                (frame.velocities, frame.is_moving) = (Vec::new(), false);
            }
            tally.add(&frame, &query);
            figure::draw(frame, options, &tally, name)
        };
        let loaded = draw().map_err(|fault| fault.in_file(name))?;
        Ok(Loaded { files: Vec::new(), ..loaded })
    }

    fn frame(&self, query: &Query) -> Result<Frame> {
        let positions = self.required("positions")?.rows(3)?.finite()?;
        let count = positions.count;
        let (names, sources): (Vec<_>, Vec<_>) = self.table(positions)?.into_iter().unzip();
        let header = Header::of_atoms(Some(count as u64), names, Encoding::LooseText, 0);
        let header = Header { line: None, ..header };
        let mut plan = Plan::new(&header, query, false)?;
        // Whatever the further columns are called.
        plan.columns.layout.position = [0, 1, 2];

        let values = |rows: &Range<usize>, selection: &Selection| {
            let mut values = Values::new(selection, 0);
            for (column, &(array, part)) in sources.iter().enumerate() {
                if selection.wants_numbers(column) {
                    values.numbers[column] = array.numbers(rows.clone(), part)?;
                }
                if selection.wants_labels(column) {
                    values.labels[column] = array.labels(rows.clone(), part);
                }
            }
            Ok(values)
        };
        let fault = |rows: &Range<usize>, row: usize, message| {
            Fault::at(Location::Record("particle".into(), (rows.start + row) as u64 + 1), message)
        };
        let mut blocks = (0..count).step_by(BLOCK).map(|start| start..count.min(start + BLOCK));
        let next = || Ok(blocks.next());
        let points = Points::decode(next, values, fault, &header.table, plan.layout(), count)?;

        let mut frame =
            Frame { cell: self.cell()?, is_last: true, ..plan.frame(&header.table, points)? };
        if let Some(colors) = self.get("colors") {
            let colors = colors.colors(count, &mut frame.warnings)?;
            frame.colors = query.color_by.is_none().then_some(colors);
        }
        if self.get("radii").is_some() {
            // In a file, a column of zeros means that nobody set it.
            frame.radii.get_or_insert_with(|| vec![0.0; count]);
        }
        if let Some(bonds) = self.get("bonds") {
            let bonds = bonds.rows(2)?.indices(count, "particles")?;
            let pairs = (0..bonds.count).map(|row| [0, 1].map(|end| bonds.get(row, end) as u32));
            // A list of neighbours has each pair twice.
            frame.bonds =
                pairs.filter(|[a, b]| a != b).map(|[a, b]| [a.min(b), a.max(b)]).collect();
            frame.bonds.sort_unstable();
            frame.bonds.dedup();
        }
        if count == 0 {
            frame.warnings.push(Fault::new("there are no particles"));
        }
        Ok(frame)
    }

    /// Each column, with its array and its place in that array's rows.
    fn table<'a>(&'a self, positions: Rows<'a>) -> Result<Vec<(Column, (Rows<'a>, usize))>> {
        let mut table = Vec::new();
        let mut add = |name: &str, rows: Rows<'a>| {
            within_limit((table.len() + rows.width) as u64, MAX_COLUMNS, "columns")
                .map_err(Fault::new)?;
            let columns = match name {
                "" => ["x", "y", "z"].map(Column::named).into(),
                _ => Column::parts_of(name, rows.width),
            };
            table.extend(columns.into_iter().zip((0..).map(|part| (rows, part))));
            Ok::<_, Fault>(())
        };
        let per_particle =
            |key, width| self.get(key).map(|it| it.for_each_of(positions.count, width)).transpose();
        add("", positions)?;
        if let Some(radii) = per_particle("radii", 1)? {
            add("radius", radii.finite()?.not_negative()?)?;
        }
        if let Some(velocities) = per_particle("velocities", 3)? {
            add("velo", velocities.finite()?)?;
        }
        match per_particle("elements", 1)? {
            Some(symbols) if symbols.has_words() => add("element", symbols)?,
            Some(numbers) => add("atomic_number", numbers.indices(119, "atomic numbers")?)?,
            None => {}
        }
        if let Some(types) = per_particle("types", 1)? {
            add("type", if types.has_words() { types } else { types.finite()? })?;
        }
        for (key, array) in self.columns.iter().filter(|(name, _)| !name.is_empty()) {
            let width = array.shape().get(1).map_or(1, |&width| width.max(1));
            add(key, Keyed { key, array }.for_each_of(positions.count, width)?)?;
        }
        Ok(table)
    }

    fn cell(&self) -> Result<Option<SimulationBox>> {
        let Some(lattice) = self.get("lattice") else {
            let idle = self.get("origin").or(self.get("pbc"));
            return idle.map_or(Ok(None), |it| Err(it.fault("has no meaning without `lattice`")));
        };
        let triple = |array: Keyed<'_>| -> Result<Vector> {
            Ok(Vector::from_vec(array.for_each_of(3, 1)?.finite()?.numbers(0..3, 0)?))
        };
        let edges = match lattice.array.shape() {
            [3] => Matrix3::from_diagonal(&triple(lattice)?),
            [3, 3] => Matrix3::from_iterator(lattice.rows(3)?.finite()?.triples().flatten()),
            _ => return Err(lattice.misshapen("(3, 3) for the edges, or (3,) for their lengths")),
        };
        let origin = self.get("origin").map_or(Ok(Vector::zeros()), triple)?;
        let repeats = self.get("pbc").map_or(Ok(Vector::repeat(1.0)), triple)?;
        let cell = SimulationBox { origin, edges, is_periodic: repeats.map(|it| it != 0.0).into() };
        Ok(cell.bounds().map(|_| cell))
    }
}
