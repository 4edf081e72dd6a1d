//! Readers of mesh files (OBJ, PLY, STL), glTF, images, and particle files (PLY, OBJ, XYZ, PDB, GRO,
//! LAMMPS).
//!
//! [`identify`] says what a file holds, [`read_mesh`] reads triangles, and a [`ParticleFile`] reads
//! one frame after another. [`Arrays`] stand in for a file.
//!
//! The mesh and particle readers stream. The file, plain or gzipped, is cut into blocks of whole records; the
//! blocks are decoded on the current rayon pool and joined in order, so the result is the same on
//! any number of threads. Memory is taken as data arrives, never because a header asks for it.

mod arrays;
mod blocks;
mod color;
mod error;
mod format;
mod gltf;
mod images;
mod mesh;
mod named_file;
mod particles;
mod ply;
mod points;
mod positions;
mod sky;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod text;

use std::path::{Path, PathBuf};

pub use arrays::{Array, Arrays, Items};
pub use error::{Location, ReadError};
pub use format::{Contents, Format, Identity, UpAxis, identify};
pub use gltf::{Asset, AssetCamera, Field, Rig, is_gltf, read_gltf};
pub use images::{MAX_IMAGE_PIXELS, read_texture};
pub use mesh::{DEFAULT_CREASE_ANGLE, MeshOptions, read_mesh};
pub use particles::{
    BondRule, Figure, Inventory, KindLook, Legend, ParticleFile, ParticleOptions, Survey,
    bounds_less_strays, color_at,
};
pub use points::SimulationBox;
pub use sky::{MAX_SKY_PIXELS, read_sky};

/// The most triangles, or particles or bonds in a frame, that a file may hold.
pub const MAX_PRIMITIVES: usize = 100_000_000;

/// The most vertices that a mesh may have: enough for triangles that share none.
const MAX_VERTICES: usize = 3 * MAX_PRIMITIVES;

/// Is told, from any thread, how many of a file's bytes have been read and how many it has.
pub type Progress<'a> = &'a (dyn Fn(u64, u64) + Sync);

/// A model, and what came up while it was read.
#[derive(Clone, Debug, PartialEq)]
pub struct Loaded<T> {
    /// The mesh or the particles.
    pub model: T,
    /// Every file that was read: the model's own, then its libraries, buffers and images.
    pub files: Vec<PathBuf>,
    /// What was missing or left out. Each names its file.
    pub warnings: Vec<String>,
    /// What was chosen for the user, and is needed to read the picture. Each names its file.
    pub notes: Vec<String>,
}

impl<T> Loaded<T> {
    /// The same with another model.
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Loaded<U> {
        let Self { model, files, warnings, notes } = self;
        Loaded { model: convert(model), files, warnings, notes }
    }

    fn new(model: T, file: &Path, warnings: Vec<error::Fault>) -> Self {
        let warnings = warnings.into_iter().map(|fault| fault.in_file(file).to_string()).collect();
        Self { model, files: vec![file.into()], warnings, notes: Vec::new() }
    }
}
