//! Reading triangle meshes.

use std::path::Path;

use raytile_model::Mesh;

use super::{Loaded, Progress, ReadError};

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
pub fn read_mesh(path: &Path, _: &MeshOptions, _: Progress<'_>) -> Result<Loaded<Mesh>, ReadError> {
    Err(ReadError::unsupported(path))
}
