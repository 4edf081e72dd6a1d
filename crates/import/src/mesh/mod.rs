//! Reading triangle meshes.

mod faces;
mod obj;
mod ply;
mod stl;

use std::path::{Path, PathBuf};

use raytile_math::Rgb;
use raytile_model::{Mesh, MeshColors, MeshNormals};

use self::faces::Faces;
use crate::{
    Format, Loaded, Progress, ReadError,
    error::{Fault, Result},
    format,
    positions::Positions,
};

/// The crease angle, in degrees, of a mesh that names none.
pub const DEFAULT_CREASE_ANGLE: f64 = 40.0;

/// How to read a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeshOptions {
    /// Whether to shade with the file's normals, or else with smoothed ones. If not, it is flat.
    pub smooth: bool,
    /// Faces that meet at more than this many degrees keep their edge.
    pub crease_angle: f64,
}

impl Default for MeshOptions {
    fn default() -> Self {
        Self { smooth: true, crease_angle: DEFAULT_CREASE_ANGLE }
    }
}

/// Reads an OBJ, PLY or STL file.
pub fn read_mesh(
    path: &Path,
    options: &MeshOptions,
    progress: Progress<'_>,
) -> Result<Loaded<Mesh>, ReadError> {
    let read = || {
        let (format, mut source) = format::open(path)?;
        let draft = match format {
            Format::Obj => obj::read(&mut source, path, progress)?,
            Format::Ply => ply::read(&mut source, options.smooth, progress)?,
            Format::Stl => stl::read(&mut source, path, progress)?,
            Format::Xyz | Format::LammpsDump => {
                return Err(Fault::new("it holds particles, not a mesh"));
            }
        };
        draft.finish(path, options)
    };
    read().map_err(|fault| fault.in_file(path))
}

/// A mesh as its file gives it, with every index in range.
#[derive(Default)]
struct Draft {
    positions: Positions,
    faces: Faces,
    /// Normals of any length: those that the faces name, or else one for each vertex, or none.
    normals: Vec<[f32; 3]>,
    vertex_colors: Option<Vec<Rgb>>,
    libraries: Vec<PathBuf>,
    warnings: Vec<Fault>,
}

impl Draft {
    fn finish(mut self, path: &Path, options: &MeshOptions) -> Result<Loaded<Mesh>> {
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
        let normals = options.smooth.then(|| {
            MeshNormals::normalized(self.normals, normal_corners, &triangles)
                .or_else(|| MeshNormals::smooth(&positions, &triangles, options.crease_angle))
        });
        let colors = (self.vertex_colors.map(MeshColors::PerVertex))
            .or((!colors.is_empty()).then_some(MeshColors::PerTriangle(colors)));
        Ok(Loaded {
            model: Mesh {
                offset,
                positions,
                triangles,
                normals: normals.flatten(),
                colors,
                facets: None,
            },
            files: [path.into()].into_iter().chain(self.libraries).collect(),
            warnings: self
                .warnings
                .into_iter()
                .map(|fault| fault.in_file(path).to_string())
                .collect(),
        })
    }
}
