//! The triangles of a glTF primitive.

use std::sync::atomic::{AtomicU64, Ordering};

use gltf::json::{
    mesh::{Mode, Primitive, Semantic},
    validation::Checked::Valid,
};

use super::{
    accessor::Accessor,
    file::File,
    materials::{Appearance, share},
    piece::Piece,
};
use crate::{
    MAX_PRIMITIVES, MAX_VERTICES,
    error::{Fault, Result, within_limit},
    positions::check_range,
};

/// Reads the primitives of one file, from any thread.
pub(super) struct Primitives<'a> {
    file: &'a File,
    with_uvs: bool,
    /// So far. Primitives may share their data, so the size of the file is no bound.
    triangles: AtomicU64,
    vertices: AtomicU64,
}

impl<'a> Primitives<'a> {
    pub fn new(file: &'a File, with_uvs: bool) -> Self {
        Self { file, with_uvs, triangles: 0.into(), vertices: 0.into() }
    }

    /// `None` if it has no triangles.
    pub fn read(&self, primitive: &Primitive, appearance: &Appearance) -> Result<Option<Piece>> {
        let attribute = |semantic, width| {
            let index = primitive.attributes.get(&Valid(semantic));
            index.map(|&index| Accessor::new(self.file, index, width)).transpose()
        };
        let Some(positions) = attribute(Semantic::Positions, 3)? else { return Ok(None) };
        let mut triangles = self.triangles(primitive, positions.count)?;
        let corners = triangles.as_flattened_mut();
        let (Some(&first), Some(&last)) = (corners.iter().min(), corners.iter().max()) else {
            return Ok(None);
        };
        // Primitives often take a stretch each of one long list of vertices.
        corners.iter_mut().for_each(|corner| *corner -= first);
        let used = || first as usize..last as usize + 1;
        let positions = positions.read(used(), |point| point)?;
        count(&self.vertices, positions.len(), MAX_VERTICES, "vertices")?;
        check_range("a coordinate", positions.as_flattened()).map_err(Fault::new)?;
        let positions = positions.into_iter().map(finite).collect();
        let is_hollow = appearance.is_thin_glass;
        let mut piece = Piece { positions, triangles, is_hollow, ..Piece::default() };

        if let Some(normals) = attribute(Semantic::Normals, 3)? {
            piece.normals = normals.read(used(), finite)?;
        }
        if let Some(colors) = attribute(Semantic::Colors(0), 3)? {
            piece.colors = colors.read(used(), |it| finite(it).map(share))?;
            if colors.width == 4 && appearance.has_alpha {
                let alphas = colors.read(used(), |[.., alpha]: [f64; 4]| [share(alpha as f32)])?;
                if alphas.iter().any(|&alpha| alpha != [1.0]) {
                    piece.alphas = alphas;
                }
            }
        }
        let mut maps = appearance.maps.clone();
        // The numbers of the sets that are read. A scene's texture follows the first.
        let has_set = |set| primitive.attributes.contains_key(&Valid(Semantic::TexCoords(set)));
        let mut sets = Vec::from_iter((self.with_uvs && has_set(0)).then_some(0));
        for slot in maps.textures_mut() {
            let Some(texture) = slot else { continue };
            let Some(set) = [texture.set as u32, 0].into_iter().find(|&set| has_set(set)) else {
                *slot = None;
                continue;
            };
            sets.extend((!sets.contains(&set)).then_some(set));
            texture.set = sets.iter().take_while(|&&other| other != set).count();
        }
        for set in sets {
            let values = attribute(Semantic::TexCoords(set), 2)?.expect("it has the set");
            piece.uvs.push(values.read(used(), finite)?);
        }
        Ok(Some(Piece { maps: vec![maps], ..piece }))
    }

    fn triangles(&self, primitive: &Primitive, vertices: usize) -> Result<Vec<[u32; 3]>> {
        let mode = match primitive.mode {
            Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)) => mode,
            Valid(_) => return Ok(Vec::new()),
            _ => return Err(Fault::new("its mode is unknown")),
        };
        let indices = primitive.indices.map(|it| Accessor::new(self.file, it, 1)).transpose()?;
        let length = indices.as_ref().map_or(vertices, |indices| indices.count);
        let most = if mode == Mode::Triangles { length / 3 } else { length };
        count(&self.triangles, most, MAX_PRIMITIVES, "triangles")?;
        let indices = match indices {
            Some(indices) => indices.read(0..length, |[index]| index as u32)?,
            None => (0..length as u32).collect(),
        };
        let windows = indices.array_windows().enumerate();
        let joined = |(place, &[a, b, c]): (usize, &[u32; 3])| match mode {
            Mode::TriangleFan => [indices[0], b, c],
            _ if place % 2 == 0 => [a, b, c],
            _ => [b, a, c],
        };
        Ok(match mode {
            Mode::Triangles => indices.as_chunks().0.to_vec(),
            // A repeated vertex only joins two strips.
            _ => windows.map(joined).filter(|[a, b, c]| a != b && b != c && a != c).collect(),
        })
    }
}

/// What is not shown of a primitive.
pub(super) fn omissions(primitive: &Primitive) -> impl Iterator<Item = &'static str> {
    let is_thin = matches!(
        primitive.mode,
        Valid(Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip)
    );
    let has_morphs = primitive.targets.as_ref().is_some_and(|targets| !targets.is_empty());
    let thin = is_thin.then_some("points and lines are not drawn");
    thin.into_iter().chain(has_morphs.then_some("meshes with morph targets show their rest pose"))
}

fn count(total: &AtomicU64, more: usize, limit: usize, things: &str) -> Result<()> {
    let total = total.fetch_add(more as u64, Ordering::Relaxed) + more as u64;
    within_limit(total, limit, things).map_err(Fault::new)
}

fn finite<const N: usize>(numbers: [f64; N]) -> [f32; N] {
    numbers.map(|number| if number.is_finite() { number as f32 } else { 0.0 })
}
