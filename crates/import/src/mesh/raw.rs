//! What the readers of all mesh formats produce, and how it becomes a mesh.

use std::path::{Path, PathBuf};

use raytile_math::Rgb;
use raytile_model::{Attribute, Mesh, MeshColors, MeshNormals, Texturing, retain_marked};

use super::faces::Faces;
use crate::{
    Loaded,
    error::{Fault, Result},
    positions::Positions,
};

/// A mesh as its file gives it, with every index in range.
#[derive(Default)]
pub(crate) struct RawMesh {
    pub positions: Positions,
    pub faces: Faces,
    /// Normals of any length: those that the faces name, or else one for each vertex, or none.
    pub normals: Vec<[f32; 3]>,
    pub vertex_colors: Option<Vec<Rgb>>,
    /// The faces' own coordinates, if they have any, become its first set.
    pub texturing: Texturing,
    pub libraries: Vec<PathBuf>,
    /// The images that the file names.
    pub textures: Vec<PathBuf>,
    pub warnings: Vec<Fault>,
}

impl RawMesh {
    /// Without a `crease_angle` the mesh is flat-shaded.
    pub fn finish(mut self, path: &Path, crease_angle: Option<f64>) -> Result<Loaded<Mesh>> {
        if self.faces.triangles.is_empty() {
            return Err(Fault::new("the file has no faces"));
        }
        self.drop_unused_vertices();
        let (offset, positions) = self.positions.recenter();
        self.faces.triangulate(&positions);
        let Faces {
            triangles,
            normal_corners,
            colors,
            opacities,
            too_small,
            uvs,
            uv_corners,
            choices,
            ..
        } = self.faces;
        let mut texturing = Texturing { choices, ..self.texturing };
        if !uv_corners.is_empty() {
            texturing.uvs.push(Attribute { values: uvs, corners: uv_corners });
        }
        let texturing = (texturing != Texturing::default()).then(|| texturing.into());
        if too_small > 0 {
            let message = format!("faces with fewer than three corners are left out: {too_small}");
            self.warnings.push(Fault::new(message));
        }
        let normals = crease_angle.and_then(|angle| {
            MeshNormals::normalized(self.normals, normal_corners, &triangles)
                .or_else(|| MeshNormals::smooth(&positions, &triangles, angle))
        });
        let colors = (self.vertex_colors.map(MeshColors::PerVertex))
            .or((!colors.is_empty()).then_some(MeshColors::PerTriangle(colors)));
        let mesh = Mesh {
            offset,
            positions,
            triangles,
            normals,
            colors,
            opacities,
            texturing,
            ..Mesh::default()
        };
        let mut loaded = Loaded::new(mesh, path, self.warnings);
        loaded.files.extend(self.libraries.into_iter().chain(self.textures));
        Ok(loaded)
    }

    /// Drops the vertices that draw nothing, which would spoil the mesh's bounds and precision. A
    /// triangle that is a mere point, as the padding of an STL file is, moves to a vertex that stays.
    fn drop_unused_vertices(&mut self) {
        let mut is_used = vec![false; self.positions.len()];
        let is_point =
            |[a, b, c]: [u32; 3]| self.positions.coincide(a, b) && self.positions.coincide(a, c);
        self.faces.polygon_corners().for_each(|vertex| is_used[vertex as usize] = true);
        for &triangle in &self.faces.triangles {
            if triangle.iter().any(|&vertex| !is_used[vertex as usize]) && !is_point(triangle) {
                triangle.iter().for_each(|&vertex| is_used[vertex as usize] = true);
            }
        }
        if !is_used.contains(&false) || !is_used.contains(&true) {
            return;
        }
        let numbers = is_used.iter().scan(0, |count, &is_used| {
            *count += u32::from(is_used);
            Some(is_used.then(|| *count - 1))
        });
        let numbers: Vec<Option<u32>> = numbers.collect();
        for triangle in &mut self.faces.triangles {
            *triangle = match triangle.map(|vertex| numbers[vertex as usize]) {
                [Some(a), Some(b), Some(c)] => [a, b, c],
                _ => [0; 3],
            };
        }
        self.positions.retain(&is_used);
        self.vertex_colors.iter_mut().for_each(|colors| retain_marked(colors, &is_used));
        if self.faces.normal_corners.is_empty() {
            retain_marked(&mut self.normals, &is_used);
        }
    }
}
