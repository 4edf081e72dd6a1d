//! The header of a frame in an XYZ file: a count and a comment, which in extended XYZ names the
//! columns. Scanners use the same extension for bare rows of coordinates.

use super::columns::Header;
use crate::{
    MAX_PRIMITIVES,
    error::{Fault, Result, quote, within_limit},
    source::Source,
    table::{Column, Encoding, MAX_COLUMNS, Table},
    text::{Line, Words, is_blank, is_number},
};

/// The number of atoms, if the line starts a frame.
pub(super) fn count(line: &Line) -> Option<u64> {
    let mut words = line.words();
    let count = str::from_utf8(words.next()?).ok()?.parse().ok()?;
    words.next().is_none_or(|word| !is_number(word) && word != b",").then_some(count)
}

pub(super) fn header(source: &mut Source) -> Result<Header> {
    let first = source.peek_line()?.ok_or_else(|| Fault::new("the file has no particles"))?;
    let (rows, line, columns, encoding) = match count(&first) {
        Some(count) => {
            within_limit(count, MAX_PRIMITIVES, "atoms").map_err(|why| first.fault(why))?;
            source.any_line()?;
            let comment = source.any_line()?.unwrap_or(first);
            let (columns, encoding) = match properties(&comment.text).map(extended_columns) {
                Some(columns) => (columns.map_err(|why| comment.fault(why))?, Encoding::ExactText),
                None => (plain_columns(source, count)?, Encoding::LooseText),
            };
            (Some(count), comment.number, columns, encoding)
        }
        None => {
            let (columns, encoding) = bare_columns(source, &first)?;
            (None, first.number, columns, encoding)
        }
    };
    let table = Table { name: "atom".into(), rows, columns, encoding };
    Ok(Header { table, cell: None, line: Some(line), later: Vec::new() })
}

/// The value of the comment's `Properties` key.
fn properties(comment: &str) -> Option<&str> {
    let lower = comment.to_ascii_lowercase();
    lower.match_indices("properties").find_map(|(at, key)| {
        let starts_word = comment[..at].chars().next_back().is_none_or(char::is_whitespace);
        let value =
            comment[at + key.len()..].trim_start().strip_prefix('=').filter(|_| starts_word)?;
        value.trim_start().trim_start_matches(['"', '\'']).split([' ', '\t', '"', '\'']).next()
    })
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
        match width {
            1 => columns.push(Column::named(name)),
            3 => {
                columns.extend(["x", "y", "z"].map(|axis| Column::named(format!("{name}.{axis}"))))
            }
            _ => columns.extend((1..=width).map(|place| Column::named(format!("{name}[{place}]")))),
        }
    }
    Ok(columns)
}

/// The given names, then each further column's number, from 1.
fn numbered(names: &[&str], count: usize) -> Vec<Column> {
    let further =
        (names.len() + 1..=count.min(MAX_COLUMNS)).map(|number| Column::named(number.to_string()));
    names.iter().copied().map(Column::named).chain(further).collect()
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

/// The columns of a file with no count, judged by its `first` line: names, or the first row.
fn bare_columns(source: &mut Source, first: &Line) -> Result<(Vec<Column>, Encoding)> {
    // Where semicolons or spaces part the numbers, a comma is a decimal point, and an error.
    let has_commas = first.words().count() < 3 || first.words().any(|word| word.ends_with(b","));
    let delimiter = if first.text.contains(';') { Some(b';') } else { has_commas.then_some(b',') };
    let words: Vec<&str> = (first.text.trim_start_matches('/'))
        .split(|letter: char| letter.is_whitespace() || Some(letter) == delimiter.map(char::from))
        .filter(|word| !word.is_empty())
        .map(|word| word.trim_matches('"'))
        .take(MAX_COLUMNS)
        .collect();
    let numeric = |word: &str| is_number(word.replace(',', ".").as_bytes());
    let columns = match words[..] {
        _ if words.iter().any(|word| word.eq_ignore_ascii_case("x"))
            && !words.iter().any(|word| numeric(word)) =>
        {
            source.any_line()?;
            words.iter().copied().map(Column::named).collect()
        }
        [x, _, _, _, _, _, ..] if numeric(x) && has_byte_colors(source)? => {
            numbered(&["x", "y", "z", "red", "green", "blue"], words.len())
        }
        [x, _, _, ..] if numeric(x) => numbered(&["x", "y", "z"], words.len()),
        [_, x, _, _, ..] if numeric(x) => numbered(&["species", "x", "y", "z"], words.len()),
        _ => return Err(first.instead_of("the number of atoms, or a row of coordinates")),
    };
    Ok((columns, delimiter.map_or(Encoding::LooseText, Encoding::DelimitedText)))
}

/// Whether the fourth to sixth columns of the first rows hold colours, rather than normals.
fn has_byte_colors(source: &mut Source) -> Result<bool> {
    let head = String::from_utf8_lossy(source.head()?);
    let codes = head.lines().filter(|line| !is_blank(line.as_bytes())).take(100).flat_map(|line| {
        let words = line.split([' ', '\t', ',', ';']).filter(|word| !word.is_empty());
        words.skip(3).take(3).map(as_byte)
    });
    Ok(codes.collect::<Option<Vec<u8>>>().is_some_and(|codes| codes.iter().any(|&code| code > 1)))
}

fn as_byte(word: &str) -> Option<u8> {
    let value = word.parse::<f64>().ok()?;
    (f64::from(value as u8) == value).then_some(value as u8)
}
