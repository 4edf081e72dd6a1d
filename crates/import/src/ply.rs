//! The header of a PLY file.

use crate::{
    MAX_PRIMITIVES, MAX_VERTICES,
    error::{Result, quote, within_limit},
    source::Source,
    table::{ByteOrder, Column, Encoding, MAX_COLUMNS, Scalar, Table},
    text::Words,
};

pub(crate) struct Header {
    /// The elements, in the order of their data.
    pub tables: Vec<Table>,
    /// Which of them holds the vertices.
    pub vertices: usize,
    /// The names of the images, as MeshLab gives them.
    pub textures: Vec<String>,
}

impl Header {
    pub fn read(source: &mut Source) -> Result<Self> {
        let magic = source.expect_line("`ply`")?;
        if !magic.text.eq_ignore_ascii_case("ply") {
            return Err(magic.instead_of("`ply`"));
        }
        let (mut tables, mut encoding, mut textures) = (Vec::<Table>::new(), None, Vec::new());
        loop {
            let line = source.expect_line("`end_header`")?;
            let lower = line.text.to_lowercase();
            let words: Vec<&str> = lower.split_whitespace().take(6).collect();
            let fault = |message| line.fault(message);
            match words[..] {
                ["end_header"] => {
                    let vertices = tables.iter().position(|table| table.name == "vertex");
                    let vertices =
                        vertices.ok_or_else(|| line.fault("there is no `element vertex`"))?;
                    return Ok(Self { tables, vertices, textures });
                }
                ["format", name, ..] => encoding = Some(self::encoding(name).map_err(fault)?),
                ["element", ..] => {
                    let encoding = encoding.ok_or_else(|| line.instead_of("`format`"))?;
                    within_limit(tables.len() as u64 + 1, MAX_COLUMNS, "elements")
                        .map_err(fault)?;
                    tables.push(element(&words[1..], encoding).map_err(fault)?);
                }
                ["property", ..] => {
                    let table = tables.last_mut().ok_or_else(|| line.instead_of("`element`"))?;
                    within_limit(table.columns.len() as u64 + 1, MAX_COLUMNS, "properties")
                        .map_err(fault)?;
                    table.columns.push(property(&words[1..]).map_err(fault)?);
                }
                ["comment", "texturefile", _, ..] if textures.len() < MAX_COLUMNS => {
                    let mut words = Words::new(line.text.as_bytes());
                    words.nth(1);
                    textures.push(String::from_utf8_lossy(words.rest()).into());
                }
                ["comment" | "obj_info", ..] => {}
                // Some writers leave remarks unmarked before the first element.
                _ if tables.is_empty() => {}
                _ => return Err(line.instead_of("`element`, `property` or `end_header`")),
            }
        }
    }
}

pub(crate) fn holds_faces(table: &Table) -> bool {
    matches!(table.name.as_str(), "face" | "tristrips") && table.rows != Some(0)
}

fn encoding(name: &str) -> Result<Encoding, String> {
    match name {
        "ascii" => Ok(Encoding::LooseText),
        "binary_little_endian" => Ok(Encoding::Binary(ByteOrder::Little)),
        "binary_big_endian" => Ok(Encoding::Binary(ByteOrder::Big)),
        _ => Err(format!("unknown format {}", quote(name))),
    }
}

fn element(words: &[&str], encoding: Encoding) -> Result<Table, String> {
    let &[name, count] = words else { return Err("expected `element NAME COUNT`".into()) };
    let rows = count.parse().map_err(|_| format!("expected a count, found {}", quote(count)))?;
    match name {
        "vertex" => within_limit(rows, MAX_VERTICES, "vertices")?,
        "face" => within_limit(rows, MAX_PRIMITIVES, "faces")?,
        _ => {}
    }
    // The name appears in messages.
    let name = name.chars().filter(|letter| !letter.is_control()).take(40).collect();
    Ok(Table { name, rows: Some(rows), columns: Vec::new(), encoding })
}

fn property(words: &[&str]) -> Result<Column, String> {
    let (length, kind, name) = match *words {
        ["list", length, kind, name, ..] => (Some(scalar(length)?), kind, name),
        [kind, name, ..] if kind != "list" => (None, kind, name),
        _ => return Err("expected `property TYPE NAME` or `property list TYPE TYPE NAME`".into()),
    };
    Ok(Column { scalar: scalar(kind)?, length, ..Column::named(name) })
}

fn scalar(name: &str) -> Result<Scalar, String> {
    Ok(match name {
        "char" | "int8" => Scalar::I8,
        "uchar" | "uint8" => Scalar::U8,
        "short" | "int16" => Scalar::I16,
        "ushort" | "uint16" => Scalar::U16,
        "int" | "int32" => Scalar::I32,
        "uint" | "uint32" => Scalar::U32,
        "int64" => Scalar::I64,
        "uint64" => Scalar::U64,
        "float" | "float32" => Scalar::F32,
        "double" | "float64" => Scalar::F64,
        _ => return Err(format!("unknown type {}", quote(name))),
    })
}
