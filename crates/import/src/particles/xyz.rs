//! The header of a frame in an XYZ file: a count and a comment, which in extended XYZ names the
//! columns.

use raytile_math::nalgebra::Matrix3;

use super::{
    columns::Header,
    scan::{self, numbered},
};
use crate::{
    MAX_PRIMITIVES,
    error::{Fault, Result, quote, within_limit},
    points::SimulationBox,
    source::Source,
    table::{Column, Encoding, MAX_COLUMNS},
    text::{Line, Words, is_number},
};

/// The number of atoms, if the line starts a frame.
pub(super) fn count(line: &Line) -> Option<u64> {
    let mut words = line.words();
    let count = str::from_utf8(words.next()?).ok()?.parse().ok()?;
    words.next().is_none_or(|word| !is_number(word) && word != b",").then_some(count)
}

pub(super) fn header(source: &mut Source) -> Result<Header> {
    let first = source.peek_line()?.ok_or_else(|| Fault::new("the file has no particles"))?;
    let Some(count) = count(&first) else {
        return scan::header(source, &first);
    };
    within_limit(count, MAX_PRIMITIVES, "atoms").map_err(|why| first.fault(why))?;
    source.any_line()?;
    let comment = source.any_line()?.unwrap_or(first);
    let (columns, encoding) = match value_of("Properties", &comment.text).map(extended_columns) {
        Some(columns) => (columns.map_err(|why| comment.fault(why))?, Encoding::ExactText),
        None => (plain_columns(source, count)?, Encoding::LooseText),
    };
    let header = Header::of_atoms(Some(count), columns, encoding, comment.number);
    Ok(Header { cell: lattice(&comment.text), ..header })
}

/// Reads the lines `VEC1` to `VEC3`, with which ASE may end a frame to give its cell.
pub(super) fn cell_vectors(source: &mut Source) -> Result<Option<SimulationBox>> {
    let mut cell = None;
    for (edge, keyword) in [b"VEC1", b"VEC2", b"VEC3"].into_iter().enumerate() {
        let Some(line) = source.peek_line()? else { break };
        let mut words = line.words();
        if words.next() != Some(keyword) {
            break;
        }
        let vector = words.triple().map_err(|why| line.fault(why))?;
        let cell: &mut SimulationBox = cell.get_or_insert_default();
        cell.edges.set_column(edge, &vector.into());
        cell.is_periodic[edge] = true;
        source.any_line()?;
    }
    Ok(cell)
}

fn lattice(comment: &str) -> Option<SimulationBox> {
    fn numbers<const N: usize>(value: &str) -> Option<[f64; N]> {
        let words = value.split([' ', '\t', ',', '[', ']']).filter(|word| !word.is_empty());
        words.map(|word| word.parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    let edges = Matrix3::from_column_slice(&numbers::<9>(value_of("Lattice", comment)?)?);
    let origin = value_of("Origin", comment).and_then(numbers::<3>).unwrap_or_default();
    let flags = value_of("pbc", comment).unwrap_or("T").split([' ', '\t', ',']);
    let mut flags = flags.filter(|flag| !flag.is_empty()).cycle();
    let is_periodic =
        [(); 3].map(|()| flags.next().is_none_or(|flag| flag.starts_with(['T', 't', '1'])));
    Some(SimulationBox { origin: origin.into(), edges, is_periodic })
}

/// The last value of a key among the comment's `key=value` pairs.
fn value_of<'a>(key: &str, comment: &'a str) -> Option<&'a str> {
    let (mut rest, mut found) = (comment, None);
    while !rest.is_empty() {
        let name = take_token(&mut rest);
        if let Some(after) = rest.strip_prefix('=') {
            rest = after.trim_start();
            let value = take_token(&mut rest);
            found = name.eq_ignore_ascii_case(key).then_some(value).or(found);
        }
    }
    found
}

/// Takes a word, or what quotes or brackets enclose, and the space after it.
fn take_token<'a>(text: &mut &'a str) -> &'a str {
    let close = match text.bytes().next() {
        Some(quote @ (b'"' | b'\'')) => Some(quote),
        Some(b'{') => Some(b'}'),
        Some(b'[') => Some(b']'),
        _ => None,
    };
    let (mut depth, mut is_escaped) = (1, false);
    let is_end = |byte: u8| {
        if !std::mem::replace(&mut is_escaped, false) {
            is_escaped = byte == b'\\';
            depth +=
                i32::from(close == Some(b']') && byte == b'[') - i32::from(Some(byte) == close);
        }
        depth == 0
    };
    let (token, end) = match close {
        Some(_) => {
            let end = text.bytes().skip(1).position(is_end).map_or(text.len(), |at| at + 1);
            (&text[1..end], text.len().min(end + 1))
        }
        None => {
            let end = text.find(|it: char| it == '=' || it.is_whitespace()).unwrap_or(text.len());
            (&text[..end], end)
        }
    };
    *text = text[end..].trim_start();
    token
}

/// The columns of a list such as `species:S:1:pos:R:3`.
fn extended_columns(list: &str) -> Result<Vec<Column>, String> {
    let (mut columns, mut parts) = (Vec::new(), list.trim_end_matches(':').split(':'));
    while let Some(name) = parts.next() {
        let width =
            parts.nth(1).and_then(|width| width.parse::<u32>().ok()).filter(|_| name.len() <= 256);
        let width = width.ok_or_else(|| {
            format!("expected `NAME:TYPE:COUNT` for the property {}", quote(name))
        })?;
        within_limit(columns.len() as u64 + u64::from(width), MAX_COLUMNS, "columns")?;
        columns.extend(Column::parts_of(name, width as usize));
    }
    Ok(columns)
}

/// The columns of plain XYZ, judged by the first row: a name or a type, if there is room for one.
fn plain_columns(source: &mut Source, rows: u64) -> Result<Vec<Column>> {
    let first = if rows > 0 { source.peek_line()? } else { None };
    let words: Vec<&[u8]> = first.iter().flat_map(Line::words).take(MAX_COLUMNS).collect();
    Ok(match words[..] {
        [x, _, _] if is_number(x) => numbered(&["x", "y", "z"], 3),
        [x, ..] if Words::new(x).number().is_ok_and(|x| x.fract() != 0.0) => {
            numbered(&["x", "y", "z"], words.len())
        }
        _ => numbered(&["species", "x", "y", "z"], words.len()),
    })
}
