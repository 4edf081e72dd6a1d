//! The vertices and faces of a PLY file.

use std::path::{Path, PathBuf};

use raytile_model::{Look, Mapped, Maps};

use super::{
    faces::{Faces, fan, upright_uv},
    raw::RawMesh,
};
use crate::{
    MAX_VERTICES, Progress,
    blocks::make_room,
    color,
    error::{Fault, Result},
    images::{Encoded, decode_all},
    named_file::locate,
    ply::{Header, holds_faces},
    points::{Layout, Points, Quantity},
    source::Source,
    table::{Block, Selection, Table},
};

const UV_NAMES: [[&str; 2]; 4] =
    [["s", "t"], ["u", "v"], ["texture_u", "texture_v"], ["texture_s", "texture_t"]];

pub(super) fn read(
    source: &mut Source,
    path: &Path,
    with_normals: bool,
    with_uvs: bool,
    progress: Progress<'_>,
) -> Result<RawMesh> {
    let header = Header::read(source)?;
    let vertex_count = header.tables[header.vertices].rows.unwrap_or_default() as u32;
    let folder = path.parent().unwrap_or(Path::new(""));
    let textures = header.textures.iter().map(|name| locate(folder, name.as_bytes()));
    let mut raw = RawMesh { textures: textures.collect(), ..RawMesh::default() };
    let (with_uvs, mut vertex_uvs) = (with_uvs || !raw.textures.is_empty(), Vec::new());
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
            let uv = UV_NAMES.iter().find_map(|[u, v]| Some([table.find(u)?, table.find(v)?]));
            layout
                .extras
                .extend(uv.filter(|_| with_uvs).into_iter().flatten().map(Quantity::Column));
            let points = Points::read(source, table, &layout, MAX_VERTICES, progress)?;
            if let [u, v] = &points.extras[..] {
                vertex_uvs.extend(u.iter().zip(v).map(|(&u, &v)| upright_uv(u, v)));
            }
            raw.vertex_colors = color::decode(points.colors, table.has_integer_colors());
            (raw.positions, raw.normals) = (points.positions, points.normals);
        } else if holds_faces(table) {
            read_faces(source, table, vertex_count, with_uvs, &mut raw.faces, progress)?;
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
    if faces.uv_corners.is_empty() && !vertex_uvs.is_empty() {
        (faces.uvs, faces.uv_corners) = (vertex_uvs, faces.triangles.clone());
    }
    if !faces.uv_corners.is_empty() {
        faces.uv_corners.resize(faces.triangles.len(), [0; 3]);
        add_images(&mut raw)?;
    } else if !raw.textures.is_empty() {
        raw.warnings.push(Fault::new("it has no texture coordinates for its `TextureFile`"));
    }
    if raw.texturing.maps.is_empty() {
        raw.faces.choices.clear();
    }
    Ok(raw)
}

/// Images take the place of colours, which writers fill in with a copy of them or with grey.
fn add_images(raw: &mut RawMesh) -> Result<()> {
    let open = |path: &PathBuf| Encoded::open(path, true, &mut raw.warnings);
    let images = decode_all(&raw.textures.iter().map(open).collect::<Result<Vec<_>>>()?)?;
    let faces = &mut raw.faces;
    if images.iter().all(Option::is_none) {
        return Ok(());
    }
    (raw.vertex_colors, faces.colors) = (None, Vec::new());
    // The last is for faces that name no image.
    let plain = images.len() as u32;
    faces.choices.iter_mut().for_each(|choice| *choice = plain.min(*choice));
    raw.texturing.maps.extend(images.into_iter().chain([None]).map(|image| {
        let factor = if image.is_some() { [1.0; 3] } else { Look::GREY };
        Maps { color: Mapped { factor, texture: image.map(Into::into) }, ..Maps::default() }
    }));
    Ok(())
}

fn read_faces(
    source: &mut Source,
    table: &Table,
    vertex_count: u32,
    with_uvs: bool,
    all: &mut Faces,
    progress: Progress<'_>,
) -> Result<()> {
    let lists =
        || (0..table.columns.len()).filter(|&column| table.columns[column].length.is_some());
    let list = (lists().find(|&column| table.columns[column].name.starts_with("vertex_ind")))
        .or_else(|| lists().next())
        .ok_or_else(|| Fault::new("the faces have no list `vertex_indices`"))?;
    let color = table.find_color();
    let are_strips = table.name == "tristrips";
    let uvs = lists().find(|&column| table.columns[column].name == "texcoord");
    let uvs = uvs.filter(|_| with_uvs && !are_strips);
    let image = table.find("texnumber").filter(|_| with_uvs);
    let mut selection = Selection::of_numbers(color.into_iter().flatten().chain(image));
    selection.list = Some(list);
    if uvs.is_some() && all.uv_corners.len() != all.triangles.len() {
        return Err(Fault::new("only some of the lists of faces have `texcoord`"));
    }
    if color.is_some() {
        all.colors.resize(all.triangles.len(), color::NO_COLOR);
    }

    make_room(&mut all.triangles, table.rows);

    let decode = |block: &Block| {
        if let (Block::Binary(block), None, None) = (block, color, uvs.or(image))
            && let Some(triangles) = table.index_triples(block, list)
            && triangles.as_flattened().iter().fold(0, |most, &it| it.max(most)) < vertex_count
        {
            return Ok(Faces::of_triangles(triangles));
        }
        let values = table.values(block, &selection)?;
        let (mut faces, mut corners) = (Faces::default(), Vec::new());
        let mut of_uvs = Selection::default();
        of_uvs.list = uvs;
        let uvs = uvs.map(|_| table.values(block, &of_uvs)).transpose()?.unwrap_or_default();
        let mut uvs = uvs.lists();
        for (row, list) in values.lists().enumerate() {
            let mut push = |list: &[f64]| {
                to_indices(list, vertex_count, &mut corners)?;
                if are_strips { push_strip(&mut faces, &corners) } else { faces.push(&corners) }
            };
            let outcome = list.split(|&index| are_strips && index == -1.0).try_for_each(&mut push);
            outcome.map_err(|message| table.fault(block, row, message))?;
            if let Some(uvs) = uvs.next() {
                push_uvs(&mut faces, uvs, &mut corners);
            }
            if let Some(column) = image {
                let number = values.numbers[column][row];
                faces.choices.resize(faces.triangles.len(), number as i32 as u32);
            }
            if let Some(columns) = color {
                let color = columns.map(|column| values.numbers[column][row] as f32);
                faces.colors.resize(faces.triangles.len(), color);
            }
        }
        Ok(faces)
    };
    table.read(source, progress, decode, |part| all.append(part).map_err(Fault::new))
}

/// Gives the last face, which has these `corners`, a pair of numbers for each.
fn push_uvs(faces: &mut Faces, numbers: &[f64], corners: &mut [u32]) {
    let mut pairs = numbers.as_chunks().0.iter();
    for corner in &mut *corners {
        let [u, v] = pairs.next().copied().unwrap_or_default();
        *corner = faces.uvs.len() as u32;
        faces.uvs.push(upright_uv(u, v));
    }
    faces.uv_corners.extend(fan(corners));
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
