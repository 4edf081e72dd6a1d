//! The sections of a LAMMPS data file.

use std::collections::BTreeMap;

use raytile_model::Ellipsoid;

use super::{
    data_header::{Preamble, starts_with_number},
    elements::Element,
    ellipsoids,
    frame::Frame,
    ids::Rows,
    options::Query,
    plan::Plan,
};
use crate::{
    MAX_PRIMITIVES, Progress,
    error::{Fault, Result},
    points::Points,
    positions::check_range,
    source::Source,
    table::{Column, Encoding, Label, Selection, Table},
    text::Words,
};

/// The sections that are read, and the header's count of their rows.
const SECTIONS: [(&str, &str); 6] = [
    ("Atoms", "atoms"),
    ("Velocities", "atoms"),
    ("Bonds", "bonds"),
    ("Ellipsoids", "ellipsoids"),
    ("Masses", "atom types"),
    ("Atom Type Labels", "atom types"),
];

fn section(line: &[u8]) -> Option<(&'static str, &'static str)> {
    line.trim_ascii_start().first().filter(|first| first.is_ascii_alphabetic())?;
    let words = Words::new(line.split(|&byte| byte == b'#').next()?);
    SECTIONS.into_iter().find(|(name, _)| words.clone().eq(Words::new(name.as_bytes())))
}

pub(super) fn read(source: &mut Source, query: &Query, progress: Progress<'_>) -> Result<Frame> {
    let preamble = Preamble::read(source)?;
    let (mut atoms, mut rows, mut types) = (None, None, Types::default());
    let (mut bonds, mut shapes) = (Vec::new(), Vec::new());
    let mut due = Vec::from_iter(["Atoms", "Bonds", "Ellipsoids"]);
    loop {
        while source.lines_before(|line| section(line).is_some())?.is_some() {
            source.report(progress);
        }
        let Some(heading) = source.any_line()? else { break };
        let (name, counted) =
            section(heading.text.as_bytes()).ok_or_else(|| heading.instead_of("a heading"))?;
        let count = preamble.count(counted);
        due.retain(|&other| other != name);
        match (name, &mut atoms, &rows) {
            ("Masses" | "Atom Type Labels", ..) => types.read(source, name == "Masses", count)?,
            ("Atoms", Some(_), _) => return Err(heading.fault("a second section of atoms")),
            ("Atoms", None, _) => {
                let header = preamble.atoms(source, &heading)?;
                let plan = Plan::new(&header, query, true)?;
                let points =
                    Points::read(source, &header.table, plan.layout(), MAX_PRIMITIVES, progress)?;
                rows = Some(Rows::of(&plan.ids(&points)));
                atoms = Some((header, plan, points));
            }
            (_, Some((_, _, points)), Some(rows)) => {
                let mut section = Section { source, count, rows, progress };
                match name {
                    "Bonds" => bonds = section.bonds()?,
                    "Ellipsoids" => shapes = section.ellipsoids()?,
                    _ => points.velocities = section.velocities()?,
                }
            }
            _ => return Err(heading.fault(format!("`{name}` must come after `Atoms`"))),
        }
        if let Some(line) = source.peek_line()?.filter(starts_with_number) {
            return Err(
                line.fault(format!("`{name}` has more rows than the {count} {counted} declared"))
            );
        }
    }
    if let Some(name) = due.iter().find(|name| preamble.count(&name.to_lowercase()) > 0) {
        return Err(Fault::on_line(source.line_number(), format!("the file ends before `{name}`")));
    }

    let Some((header, plan, mut points)) = atoms else { return Ok(Frame::default()) };
    types.name(&mut points.labels);
    let mut frame = plan.frame(&header.table, points)?;
    frame.warnings.extend(header.warning);
    if !shapes.is_empty() {
        let mut all = vec![(0.0, Ellipsoid::SPHERE); frame.centers.len()];
        shapes.into_iter().for_each(|(row, shape)| all[row as usize] = shape);
        let (radii, shapes) = all.into_iter().unzip();
        frame.set_shapes(radii, shapes);
    }
    Ok(Frame { cell: Some(preamble.cell), bonds, ..frame })
}

/// A section whose rows refer to atoms.
struct Section<'a> {
    source: &'a mut Source,
    count: u64,
    rows: &'a Rows,
    progress: Progress<'a>,
}

impl Section<'_> {
    fn bonds(&mut self) -> Result<Vec<[u32; 2]>> {
        let rows = self.rows;
        self.read("bond", "id type atom1 atom2", [2, 3], |[a, b]| {
            Ok([row(rows, a)?, row(rows, b)?])
        })
    }

    fn ellipsoids(&mut self) -> Result<Vec<(u32, (f32, Ellipsoid))>> {
        let (rows, columns) = (self.rows, "id shapex shapey shapez quatw quati quatj quatk");
        self.read("ellipsoid", columns, [0, 1, 2, 3, 4, 5, 6, 7], |[id, x, y, z, w, i, j, k]| {
            Ok((
                row(rows, id)?,
                ellipsoids::shape([x, y, z].map(|diameter| diameter / 2.0), [i, j, k, w])?,
            ))
        })
    }

    fn velocities(&mut self) -> Result<Vec<[f32; 3]>> {
        let rows = self.rows;
        let listed =
            self.read("velocity", "id vx vy vz", [0, 1, 2, 3], |[id, velocity @ ..]| {
                check_range("a velocity", &velocity)?;
                Ok((row(rows, id)?, velocity.map(|part| part as f32)))
            })?;
        let mut velocities = vec![[0.0; 3]; listed.len()];
        listed.into_iter().for_each(|(row, velocity)| velocities[row as usize] = velocity);
        Ok(velocities)
    }

    /// What `convert` makes of the `wanted` columns of each row.
    fn read<const N: usize, T: Send>(
        &mut self,
        name: &str,
        columns: &str,
        wanted: [usize; N],
        convert: impl Fn([f64; N]) -> Result<T, String> + Sync,
    ) -> Result<Vec<T>> {
        let columns = columns.split(' ').map(Column::named).collect();
        let table = Table {
            name: name.into(),
            rows: Some(self.count),
            columns,
            encoding: Encoding::LooseText,
        };
        let (selection, mut all) = (Selection::of_numbers(wanted), Vec::new());
        table.read(
            self.source,
            self.progress,
            |block| {
                let numbers = table.values(block, &selection)?.numbers;
                let rows = (0..numbers[wanted[0]].len()).map(|row| {
                    convert(wanted.map(|column| numbers[column][row]))
                        .map_err(|why| table.fault(block, row, why))
                });
                rows.collect::<Result<Vec<T>>>()
            },
            |part| {
                all.extend(part);
                Ok(())
            },
        )?;
        Ok(all)
    }
}

fn row(rows: &Rows, id: f64) -> Result<u32, String> {
    rows.find(id as i64).ok_or_else(|| format!("not exactly one atom has the id {id}"))
}

/// What the file says of its atom types.
#[derive(Default)]
struct Types {
    masses: BTreeMap<Label, f64>,
    names: BTreeMap<Label, Label>,
}

impl Types {
    /// Reads masses, whose comments often name the types, or else labels.
    fn read(&mut self, source: &mut Source, has_masses: bool, count: u64) -> Result<()> {
        for _ in 0..count {
            let line = source.expect_line("the last atom type")?;
            let mut words = line.words();
            let kind = Label::parse(words.next().unwrap_or_default());
            if has_masses {
                self.masses.insert(
                    kind,
                    words.number().map_err(|_| line.instead_of("a type and its mass"))?,
                );
                let comment =
                    line.text.split_once('#').and_then(|it| Words::new(it.1.as_bytes()).next());
                if let Some(name @ Label::Name(_)) = comment.map(Label::parse) {
                    self.names.entry(kind).or_insert(name);
                }
            } else {
                let name = words.next().ok_or_else(|| line.instead_of("a type and its label"))?;
                self.names.insert(kind, Label::parse(name));
            }
        }
        Ok(())
    }

    /// Replaces types by the elements that their masses tell, or else by their names.
    fn name(mut self, labels: &mut [Label]) {
        let elements = self
            .masses
            .iter()
            .filter_map(|(&kind, &mass)| Some((kind, mass, Element::with_mass(mass)?)));
        let elements: Vec<_> = elements.collect();
        // In reduced units a mass of one is not hydrogen's.
        let is_measured = elements.iter().any(|(_, mass, _)| (mass * 2.0).fract() != 0.0);
        if is_measured && 2 * elements.len() >= self.masses.len() {
            for (kind, _, element) in elements {
                // The rows may give a type by its number or by its label.
                let name = self.names.insert(kind, element.label());
                let is_label = |name: &Label| Element::with_symbol(&name.to_string()).is_none();
                self.names.extend(name.filter(is_label).map(|name| (name, element.label())));
            }
        }
        labels.iter_mut().for_each(|label| *label = *self.names.get(label).unwrap_or(label));
    }
}
