//! Joining the primitives that bound one solid.
//!
//! A primitive has one material, so a body with several comes in open pieces. It needs an inside
//! to be cut, or to be glass.

use std::{collections::BTreeMap, path::Path};

use raytile_math::Rgb;
use raytile_model::{Attribute, Maps, Material, Mesh, Texturing, Topology};

use crate::{
    DEFAULT_CREASE_ANGLE,
    error::Result,
    mesh::{faces::Faces, raw::RawMesh},
    positions::Positions,
};

/// The triangles of one primitive or of several. A list by vertex may be empty.
#[derive(Default)]
pub(super) struct Piece {
    pub positions: Vec<[f32; 3]>,
    pub triangles: Vec<[u32; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub colors: Vec<Rgb>,
    pub alphas: Vec<[f32; 1]>,
    pub uvs: Vec<Vec<[f32; 2]>>,
    pub maps: Vec<Maps>,
    /// An index into `maps` for each triangle. Empty if there is only one.
    pub choices: Vec<u32>,
    /// An index into the asset's materials.
    pub material: usize,
    pub is_hollow: bool,
}

/// The primitives of a mesh, in which open ones that are closed together have become one.
pub(super) fn join_bodies(pieces: Vec<Piece>, materials: &[Material]) -> Vec<Piece> {
    if pieces.len() < 2 {
        return pieces;
    }
    let (mut done, mut open) = (Vec::new(), BTreeMap::<_, Vec<Piece>>::new());
    for piece in pieces {
        if piece.is_hollow || are_closed(std::slice::from_ref(&piece)) {
            done.push(piece);
        } else {
            open.entry(substance(&materials[piece.material])).or_default().push(piece);
        }
    }
    for alike in open.into_values() {
        if alike.len() > 1 && are_closed(&alike) {
            done.push(Piece::joined(&alike));
        } else {
            done.extend(alike);
        }
    }
    done
}

/// What maps cannot vary over a mesh.
fn substance(material: &Material) -> [[u32; 3]; 3] {
    let Material { emission, absorption, ior, reflectance, glass, .. } = *material;
    [emission, absorption, [ior, reflectance, glass.into()]].map(|it| it.map(f32::to_bits))
}

fn are_closed(pieces: &[Piece]) -> bool {
    Topology::of(&bare_mesh(pieces)) != Topology::Open
}

/// Only the positions and triangles.
fn bare_mesh(pieces: &[Piece]) -> Mesh {
    let mut mesh = Mesh::default();
    for piece in pieces {
        let first = mesh.positions.len() as u32;
        mesh.triangles.extend(piece.triangles.iter().map(|it| it.map(|vertex| first + vertex)));
        mesh.positions.extend(&piece.positions);
    }
    mesh
}

/// One list by vertex of all the pieces, with `plain` for those that lack it. Empty if all do.
fn concatenate<T: Copy>(pieces: &[Piece], list: impl Fn(&Piece) -> &[T], plain: T) -> Vec<T> {
    let mut all = Vec::new();
    if pieces.iter().any(|piece| !list(piece).is_empty()) {
        for piece in pieces {
            let end = all.len() + piece.positions.len();
            all.extend(list(piece));
            all.resize(end, plain);
        }
    }
    all
}

impl Piece {
    /// Each of `pieces` must be one primitive.
    fn joined(pieces: &[Self]) -> Self {
        let Mesh { positions, triangles, .. } = bare_mesh(pieces);
        let sets = pieces.iter().map(|it| it.uvs.len()).max().unwrap_or(0);
        let uvs = |set: usize| {
            concatenate(pieces, |it| it.uvs.get(set).map_or(&[][..], Vec::as_slice), [0.0; 2])
        };
        let choices = pieces.iter().zip(0..).flat_map(|(it, at)| vec![at; it.triangles.len()]);
        Self {
            positions,
            triangles,
            normals: concatenate(pieces, |it| &it.normals, [0.0; 3]),
            colors: concatenate(pieces, |it| &it.colors, [1.0; 3]),
            alphas: concatenate(pieces, |it| &it.alphas, [1.0]),
            uvs: (0..sets).map(uvs).collect(),
            maps: pieces.iter().flat_map(|it| it.maps.clone()).collect(),
            choices: choices.collect(),
            material: pieces[0].material,
            is_hollow: false,
        }
    }

    pub fn into_mesh(self) -> Result<Mesh> {
        let Self { positions, triangles, normals, colors, alphas, uvs, maps, choices, .. } = self;
        let texturing = Texturing {
            uvs: (uvs.into_iter())
                .map(|values| Attribute { values, corners: triangles.clone() })
                .collect(),
            alphas: (!alphas.is_empty())
                .then(|| Attribute { values: alphas, corners: triangles.clone() }),
            maps,
            ..Texturing::default()
        };
        // Without normals, glTF is flat.
        let crease_angle = (!normals.is_empty()).then_some(DEFAULT_CREASE_ANGLE);
        let mut raw = RawMesh {
            positions: Positions::new(positions.iter().map(|point| point.map(f64::from))),
            faces: Faces::of_triangles(triangles),
            normals,
            vertex_colors: (!colors.is_empty()).then_some(colors),
            texturing,
            ..RawMesh::default()
        };
        raw.faces.choices = choices;
        drop(positions);
        Ok(Mesh { is_hollow: self.is_hollow, ..raw.finish(Path::new(""), crease_angle)?.model })
    }
}
