//! Reading triangle meshes.

mod arrays;
pub(crate) mod faces;
pub(crate) mod obj;
mod ply;
pub(crate) mod raw;
mod stl;

use std::path::Path;

use raytile_model::Mesh;

use crate::{Format, Loaded, Progress, ReadError, error::Fault, format};

/// The crease angle, in degrees, of a mesh that names none.
pub const DEFAULT_CREASE_ANGLE: f64 = 40.0;

/// How to read a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeshOptions {
    /// Whether to shade with the file's normals, or else with smoothed ones. If not, it is flat.
    pub smooth: bool,
    /// Faces that meet at more than this many degrees keep their edge.
    pub crease_angle: f64,
    /// Whether to read texture coordinates even if the file has no image for them.
    pub with_uvs: bool,
}

impl Default for MeshOptions {
    fn default() -> Self {
        Self { smooth: true, crease_angle: DEFAULT_CREASE_ANGLE, with_uvs: false }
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
        let raw = match format {
            Format::Obj => obj::read(&mut source, path, options.with_uvs, progress)?,
            Format::Ply => {
                ply::read(&mut source, path, options.smooth, options.with_uvs, progress)?
            }
            Format::Stl => stl::read(&mut source, path, progress)?,
            Format::Xyz | Format::LammpsDump | Format::LammpsData | Format::Pdb | Format::Gro => {
                return Err(Fault::new("it holds particles, not a mesh"));
            }
        };
        raw.finish(path, options.smooth.then_some(options.crease_angle))
    };
    read().map_err(|fault| fault.in_file(path))
}
