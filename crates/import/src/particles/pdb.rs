//! The Protein Data Bank's records of fixed columns.
//!
//! A frame is a run of atoms up to `ENDMDL`, `END`, `MODEL` or `CONECT`. An *entry* is the frames
//! up to an `END`, and its `CONECT` records, which follow the last of them, hold for all.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
    ops::Range,
    path::Path,
};

use raytile_math::{Vector, nalgebra::Matrix3};

use super::{columns::Header, frame::Frame, ids::Rows};
use crate::{
    MAX_PRIMITIVES, Progress,
    error::{Fault, Result, within_limit},
    points::SimulationBox,
    source::Source,
    table::{Block, Column, Encoding, Label},
    text::{TextBlock, Words, field},
};

const COLUMNS: [(&str, Range<usize>); 13] = [
    ("serial", 6..11),
    ("name", 12..16),
    ("altloc", 16..17),
    ("resname", 17..21),
    ("chain", 21..22),
    ("resid", 22..26),
    ("x", 30..38),
    ("y", 38..46),
    ("z", 46..COORDINATES_END),
    ("occupancy", 54..60),
    ("beta", 60..66),
    ("segment", 72..76),
    ("element", 76..78),
];
const COORDINATES_END: usize = 54;

/// The letters that start a line. A long serial number may run into them.
fn record(line: &[u8]) -> &[u8] {
    let start = field(line, 0..6);
    &start[..start.iter().take_while(|byte| byte.is_ascii_alphabetic()).count()]
}

/// Such a code, as `grep --color` leaves, hides a record's name or shifts its columns.
fn refuse_escapes(block: &TextBlock) -> Result<()> {
    const ESCAPE: u8 = 0x1b;
    let coded =
        block.bytes.contains(&ESCAPE).then(|| block.lines().find(|it| it.1.contains(&ESCAPE)));
    coded.flatten().map_or(Ok(()), |(number, _)| {
        Err(Fault::on_line(number, "it has a terminal's colour codes; save the file without them"))
    })
}

fn is_atom(line: &[u8]) -> bool {
    matches!(record(line), b"ATOM" | b"HETATM")
}

fn ends_atoms(line: &[u8]) -> bool {
    matches!(record(line), b"END" | b"ENDMDL" | b"MODEL" | b"CONECT")
}

/// What the records so far say of the next atoms.
#[derive(Debug, Default)]
pub(super) struct Context {
    cell: Option<SimulationBox>,
    pub entry: u32,
}

impl Context {
    pub fn header(&mut self, source: &mut Source) -> Result<Header> {
        if !self.seek_atoms(source, |_, _| Ok(()))? {
            return Err(Fault::new("the file has no `ATOM` or `HETATM` records"));
        }
        let header = Header::of_atoms(None, COLUMNS.map(Column::at).into(), Encoding::FixedText, 0);
        Ok(Header { cell: self.cell, line: None, ..header })
    }

    /// Moves on to the next atom, if there is one. `connect` hears of each `CONECT` on the way.
    pub fn seek_atoms(
        &mut self,
        source: &mut Source,
        mut connect: impl FnMut(u32, &[u8]) -> Result<(), String>,
    ) -> Result<bool> {
        let mut has_ended = false;
        while let Some(block) = source.lines_before(is_atom)? {
            refuse_escapes(&block)?;
            for (number, line) in block.lines() {
                let outcome = match record(line) {
                    b"CRYST" => cell(line).map(|cell| self.cell = cell),
                    b"CONECT" => connect(self.entry, line),
                    other => {
                        has_ended |= other == b"END";
                        Ok(())
                    }
                };
                outcome.map_err(|why| Fault::on_line(number, why))?;
            }
        }
        self.entry = self.entry.saturating_add(has_ended.into());
        Ok(source.peek_line()?.is_some())
    }
}

/// The next block of a frame's atoms, with the lines of other records left blank.
pub(super) fn atoms(source: &mut Source, progress: Progress<'_>) -> Result<Option<Block>> {
    source.report(progress);
    let Some(block) = source.lines_before(ends_atoms)? else { return Ok(None) };
    refuse_escapes(&block)?;
    let (mut bytes, mut rows) = (Vec::with_capacity(block.bytes.len()), 0);
    for (number, line) in block.lines() {
        if is_atom(line) {
            if line.trim_ascii_end().len() < COORDINATES_END {
                let message =
                    format!("the record ends before column {COORDINATES_END}, where z does");
                return Err(Fault::on_line(number, message));
            }
            bytes.extend(line);
            rows += 1;
        }
        bytes.push(b'\n');
    }
    Ok(Some(Block::Text(TextBlock { bytes, rows, first_line: block.first_line })))
}

/// The box of a `CRYST1` record, with its first edge along x and its second in the xy plane.
fn cell(line: &[u8]) -> Result<Option<SimulationBox>, String> {
    let (mut values, places) = ([90.0; 6], [6..15, 15..24, 24..33, 33..40, 40..47, 47..54]);
    // Some programs leave out the angles of an upright box.
    let count = if field(line, 33..54).is_empty() { 3 } else { 6 };
    for (value, place) in values.iter_mut().zip(places).take(count) {
        *value =
            Words::new(field(line, place)).number().map_err(|why| format!("in `CRYST1`: {why}"))?;
    }
    let [a, b, c, alpha, beta, gamma] = values;
    // A structure that is no crystal has a cube of side one.
    if [a, b, c] == [1.0; 3] {
        return Ok(None);
    }
    // As a sine, so that a right angle gives exactly zero.
    let [alpha, beta, gamma] =
        [alpha, beta, gamma].map(|angle| libm::sin((90.0 - angle).to_radians()));
    let sine = (1.0 - gamma * gamma).sqrt();
    let lean = (alpha - beta * gamma) / sine;
    let height = (1.0 - beta * beta - lean * lean).sqrt();
    let edges = Matrix3::new(a, b * gamma, c * beta, 0.0, b * sine, c * lean, 0.0, 0.0, c * height);
    // Under any other symmetry the atoms are only a part of what repeats.
    let group: Vec<u8> = Words::new(field(line, 54..66)).flatten().copied().collect();
    let is_periodic = [matches!(&group[..], b"" | b"P1"); 3];
    Ok(Some(SimulationBox { origin: Vector::zeros(), edges, is_periodic }))
}

/// For each entry of a file, the pairs of serial numbers that its `CONECT` records join.
#[derive(Debug)]
pub(super) struct Connections(BTreeMap<u32, BTreeSet<[i64; 2]>>);

impl Connections {
    pub fn read(path: &Path, progress: Progress<'_>) -> Result<Self> {
        let (mut source, mut context) = (Source::open(path)?, Context::default());
        let (mut entries, mut count) = (BTreeMap::<u32, BTreeSet<_>>::new(), 0);
        let mut connect = |entry: u32, line: &[u8]| {
            // Later columns once held hydrogen bonds.
            let fields = (6..31).step_by(5).map(|start| field(line, start..start + 5));
            let mut serials = fields.filter(|it| !it.is_empty()).map(|it| Label::parse(it).code());
            let (first, pairs) =
                (serials.next().unwrap_or_default(), entries.entry(entry).or_default());
            for other in serials.filter(|&other| other != first) {
                count += u64::from(pairs.insert([first.min(other), first.max(other)]));
            }
            within_limit(count, MAX_PRIMITIVES, "bonds")
        };
        while context.seek_atoms(&mut source, &mut connect)? {
            while source.lines_before(ends_atoms)?.is_some() {
                source.report(progress);
            }
        }
        Ok(Self(entries))
    }

    /// Gives a frame its bonds. Those of atoms that it lacks, or cannot tell apart, are left out.
    pub fn join(&self, frame: &mut Frame) {
        let rows = Rows::of(&mem::take(&mut frame.serials));
        let pairs = self.0.get(&frame.entry).into_iter().flatten();
        frame.bonds = pairs.filter_map(|&[a, b]| Some([rows.find(a)?, rows.find(b)?])).collect();
        frame.has_unlisted_bonds = true;
    }
}
