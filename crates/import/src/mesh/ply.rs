//! The vertices and faces of a PLY file.

use std::path::Path;

use super::{faces::Faces, named_file::find_file, raw::RawMesh};
use crate::{
    MAX_VERTICES, Progress, color,
    error::{Fault, Result},
    ply::{Header, holds_faces},
    points::{Layout, Points},
    source::Source,
    table::{Block, Selection, Table},
};

pub(super) fn read(
    source: &mut Source,
    path: &Path,
    with_normals: bool,
    progress: Progress<'_>,
) -> Result<RawMesh> {
    let header = Header::read(source)?;
    let vertex_count = header.tables[header.vertices].rows.unwrap_or_default() as u32;
    let folder = path.parent().unwrap_or(Path::new(""));
    let textures = header.textures.iter().filter_map(|name| find_file(folder, name.as_bytes()));
    let mut raw = RawMesh { textures: textures.collect(), ..RawMesh::default() };
    for (index, table) in header.tables.iter().enumerate() {
        if index == header.vertices {
            let mut layout = Layout {
                position: (table.find_triple(&[["x", "y", "z"]])).ok_or_else(|| {
                    Fault::new("the vertices have no properties `x`, `y` and `z`")
                })?,
                normal: table.find_triple(&[["nx", "ny", "nz"]]).filter(|_| with_normals),
                ..Layout::default()
            };
            layout.find_color(table);
            let points = Points::read(source, table, &layout, MAX_VERTICES, progress)?;
            raw.vertex_colors = color::decode(points.colors, table.has_integer_colors());
            (raw.positions, raw.normals) = (points.positions, points.normals);
        } else if holds_faces(table) {
            read_faces(source, table, vertex_count, &mut raw.faces, progress)?;
        } else {
            table.skip(source, progress)?;
        }
    }
    if let Some(last) = header.tables.iter().rfind(|table| table.rows != Some(0)) {
        raw.warnings.extend(last.check_end(source)?);
    }
    let integers =
        header.tables.iter().any(|table| holds_faces(table) && table.has_integer_colors());
    let faces = &mut raw.faces;
    if !faces.colors.is_empty() {
        faces.colors.resize(faces.triangles.len(), color::NO_COLOR);
        faces.colors =
            color::decode(std::mem::take(&mut faces.colors), integers).unwrap_or_default();
    }
    Ok(raw)
}

fn read_faces(
    source: &mut Source,
    table: &Table,
    vertex_count: u32,
    all: &mut Faces,
    progress: Progress<'_>,
) -> Result<()> {
    let lists =
        || (0..table.columns.len()).filter(|&column| table.columns[column].length.is_some());
    let list = (lists().find(|&column| table.columns[column].name.starts_with("vertex_ind")))
        .or_else(|| lists().next())
        .ok_or_else(|| Fault::new("the faces have no list `vertex_indices`"))?;
    let color = table.find_color();
    let mut selection = Selection::of_numbers(color.into_iter().flatten());
    selection.list = Some(list);
    let are_strips = table.name == "tristrips";
    if color.is_some() {
        all.colors.resize(all.triangles.len(), color::NO_COLOR);
    }

    let decode = |block: &Block| {
        if let (Block::Binary(block), None) = (block, color)
            && let Some(triangles) = table.index_triples(block, list)
            && triangles.as_flattened().iter().fold(0, |most, &it| it.max(most)) < vertex_count
        {
            return Ok(Faces::of_triangles(triangles));
        }
        let values = table.values(block, &selection)?;
        let (mut faces, mut corners) = (Faces::default(), Vec::new());
        for (row, list) in values.lists().enumerate() {
            let mut push = |list: &[f64]| {
                to_indices(list, vertex_count, &mut corners)?;
                if are_strips { push_strip(&mut faces, &corners) } else { faces.push(&corners) }
            };
            let outcome = list.split(|&index| are_strips && index == -1.0).try_for_each(&mut push);
            outcome.map_err(|message| table.fault(block, row, message))?;
            if let Some(columns) = color {
                let color = columns.map(|column| values.numbers[column][row] as f32);
                faces.colors.resize(faces.triangles.len(), color);
            }
        }
        Ok(faces)
    };
    table.read(source, progress, decode, |part| all.append(part).map_err(Fault::new))
}

fn to_indices(list: &[f64], vertex_count: u32, indices: &mut Vec<u32>) -> Result<(), String> {
    indices.clear();
    for &value in list {
        let index = value as u32;
        if index >= vertex_count || f64::from(index) != value {
            return Err(format!(
                "index {value} is out of range: there are {vertex_count} vertices, counted from 0"
            ));
        }
        indices.push(index);
    }
    Ok(())
}

fn push_strip(faces: &mut Faces, strip: &[u32]) -> Result<(), String> {
    strip.array_windows().enumerate().try_for_each(|(place, &[a, b, c])| match place % 2 {
        // A repeated vertex only joins two strips.
        _ if a == b || b == c || a == c => Ok(()),
        0 => faces.push(&[a, b, c]),
        _ => faces.push(&[b, a, c]),
    })
}
