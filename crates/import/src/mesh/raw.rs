//! What the readers of all mesh formats produce, and how it becomes a mesh.

use std::path::{Path, PathBuf};

use raytile_math::Rgb;
use raytile_model::{Mesh, MeshColors, MeshNormals};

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
        let (offset, positions) = self.positions.recenter();
        self.faces.triangulate(&positions);
        let Faces { triangles, normal_corners, colors, too_small, .. } = self.faces;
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
        let mesh = Mesh { offset, positions, triangles, normals, colors, facets: None };
        let mut loaded = Loaded::new(mesh, path, self.warnings);
        loaded.files.extend(self.libraries.into_iter().chain(self.textures));
        Ok(loaded)
    }
}
