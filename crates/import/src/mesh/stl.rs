//! STL files. Their normals are ignored: many are zero or stale, and all are flat.

use std::path::Path;

use super::{faces::Faces, raw::RawMesh};
use crate::{
    Location, MAX_PRIMITIVES, MAX_VERTICES, Progress,
    blocks::decode_in_order,
    error::{Fault, Result, quote, within_limit},
    positions::{Positions, check_range},
    source::Source,
    table::{Block, ByteOrder, Column, Encoding, Scalar, Selection, Table},
    text::{TextBlock, Words},
};

/// The size of a binary file's header: 80 bytes of anything, then the count.
const HEADER: usize = 84;
const RECORD: u64 = 50;

pub(super) fn read(text: &mut Source, path: &Path, progress: Progress<'_>) -> Result<RawMesh> {
    let mut binary = Source::open_binary(path)?;
    let count = binary
        .head()?
        .get(HEADER - 4..HEADER)
        .map(|bytes| u32::from_le_bytes(bytes.as_chunks().0[0]));
    // A binary header may start with `solid` too, so go by the file's length. If it is zipped or
    // damaged, look for a control code: the high byte of any count within the limit is one.
    let fits =
        count.is_some_and(|count| HEADER as u64 + RECORD * u64::from(count) == binary.file_size());
    match fits || text.head()?.iter().skip(HEADER - 4).take(512).any(|&byte| byte < b'\t') {
        true => read_binary(&mut binary, count.unwrap_or_default(), progress),
        false => read_text(text, progress),
    }
}

fn read_binary(source: &mut Source, count: u32, progress: Progress<'_>) -> Result<RawMesh> {
    within_limit(count.into(), MAX_PRIMITIVES, "triangles")
        .map_err(|message| Fault::at(Location::Byte(HEADER as u64 - 4), message))?;
    source.take(HEADER);
    // A normal, three corners and a spare word.
    let scalars = [Scalar::F32; 12].into_iter().chain([Scalar::U16]);
    let table = Table {
        name: "triangle".into(),
        // A writer that streams its triangles may never come back to fill in the count.
        rows: (count > 0).then_some(count.into()),
        columns: scalars.map(|scalar| Column { scalar, ..Column::named("") }).collect(),
        encoding: Encoding::Binary(ByteOrder::Little),
    };
    let selection = Selection::of_numbers(3..12);
    let decode = |block: &Block| {
        let values = table.values(block, &selection)?;
        let mut corners = Vec::with_capacity(3 * values.numbers[3].len());
        for row in 0..values.numbers[3].len() {
            let triangle =
                [3, 6, 9].map(|x| [x, x + 1, x + 2].map(|column| values.numbers[column][row]));
            check_range("a coordinate", triangle.as_flattened())
                .map_err(|why| table.fault(block, row, why))?;
            corners.extend(triangle);
        }
        Ok(Positions::new(corners.iter().copied()))
    };
    let mut raw = RawMesh::default();
    table.read(source, progress, decode, |corners| {
        let vertices = raw.positions.len() as u32..(raw.positions.len() + corners.len()) as u32;
        let triangles = vertices.step_by(3).map(|first| [first, first + 1, first + 2]).collect();
        raw.positions.append(corners);
        raw.faces.append(Faces::of_triangles(triangles)).map_err(Fault::new)
    })?;
    let rest = source.head()?;
    if rest.len() as u64 >= RECORD && rest.iter().any(|&byte| byte != rest[0]) {
        let message = format!("what follows the {count} triangles declared is ignored");
        raw.warnings.push(Fault::at(source.byte_location(), message));
    }
    Ok(raw)
}

/// What a block of text says.
#[derive(Default)]
struct Part {
    corners: Vec<[f64; 3]>,
    /// For each `endloop`, how many corners came before it, and its line.
    loop_ends: Vec<(usize, u64)>,
    /// What the last keyword leaves open.
    open: Option<Open>,
}

#[derive(Clone, Copy, PartialEq)]
enum Open {
    Nothing,
    Solid,
    Facet,
}

fn read_text(source: &mut Source, progress: Progress<'_>) -> Result<RawMesh> {
    let (mut raw, mut open, mut used, mut corners) =
        (RawMesh::default(), Open::Nothing, 0, Vec::new());
    let decode = |block: TextBlock| {
        let mut part = Part::default();
        for (number, line) in block.rows() {
            part.parse(number, line).map_err(|message| Fault::on_line(number, message))?;
        }
        Ok((Positions::new(part.corners.iter().copied()), part))
    };
    decode_in_order(
        || source.next_lines(progress),
        decode,
        |(positions, part)| {
            for (before, line) in part.loop_ends {
                let end = (raw.positions.len() + before) as u32;
                corners.clear();
                corners.extend(used..end);
                used = end;
                match corners.len() {
                    count @ ..3 => Err(format!("a facet has {count} vertices")),
                    _ => raw.faces.push(&corners),
                }
                .map_err(|message| Fault::on_line(line, message))?;
            }
            raw.positions.append(positions);
            open = part.open.unwrap_or(open);
            within_limit(raw.positions.len() as u64, MAX_VERTICES, "vertices").map_err(Fault::new)
        },
    )?;
    let at_end = |message| Fault::on_line(source.line_number(), message);
    if open == Open::Facet || raw.positions.len() > used as usize {
        return Err(at_end("the file ends inside a facet"));
    }
    if open == Open::Solid {
        raw.warnings.push(at_end("there is no `endsolid`, so the file may be cut short"));
    }
    Ok(raw)
}

impl Part {
    fn parse(&mut self, number: u64, line: &[u8]) -> Result<(), String> {
        let mut words = Words::new(line);
        while let Some(word) = words.next() {
            // Some writers part `end` from what it ends.
            let ended = word.eq_ignore_ascii_case(b"end").then(|| take_ended(&mut words)).flatten();
            let joined = ended.map(|what| [word, what].concat());
            let word = joined.as_deref().unwrap_or(word);
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword.as_bytes());
            let starts = |keyword: &str| {
                word.get(..keyword.len())
                    .is_some_and(|start| start.eq_ignore_ascii_case(keyword.as_bytes()))
            };
            self.open = Some(if is("vertex") {
                let corner = words.triple()?;
                check_range("a coordinate", &corner)?;
                self.corners.push(corner);
                Open::Facet
            } else if is("endloop") {
                self.loop_ends.push((self.corners.len(), number));
                Open::Facet
            } else if is("facet") || is("outer") || is("loop") || is("outerloop") {
                Open::Facet
            } else if is("normal") {
                words.nth(2);
                Open::Facet
            } else if is("endfacet") {
                Open::Solid
            } else if starts("solid") || is("color") {
                skip_name(&mut words);
                Open::Solid
            } else if starts("endsolid") || is("end") {
                skip_name(&mut words);
                Open::Nothing
            } else {
                return Err(format!("expected a keyword of STL, found {}", quote(word)));
            });
        }
        Ok(())
    }
}

fn take_ended<'a>(words: &mut Words<'a>) -> Option<&'a [u8]> {
    let next = words.clone().next()?;
    [&b"loop"[..], b"facet"]
        .iter()
        .find(|what| next.eq_ignore_ascii_case(what))
        .and_then(|_| words.next())
}

/// A name runs to the end of the line, unless a facet starts on it.
fn skip_name(words: &mut Words<'_>) {
    let is_facet = |words: &Words<'_>| {
        let mut ahead = words.clone();
        [&b"facet"[..], b"normal"]
            .iter()
            .all(|keyword| ahead.next().is_some_and(|word| word.eq_ignore_ascii_case(keyword)))
    };
    while !is_facet(words) && words.next().is_some() {}
}
