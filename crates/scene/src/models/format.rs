//! Telling what a file is.

use std::path::Path;

use super::ReadError;

/// A format of model files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Wavefront OBJ.
    Obj,
    /// Stanford PLY, text or binary.
    Ply,
    /// STL, text or binary.
    Stl,
    /// XYZ, extended XYZ, or bare rows of coordinates.
    Xyz,
    /// A LAMMPS text dump.
    LammpsDump,
}

/// What a model file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    /// Triangles, for [`read_mesh`](super::read_mesh).
    Mesh,
    /// Points, for a [`ParticleFile`](super::ParticleFile).
    Particles,
}

/// The axis that points up in a file. Readers leave coordinates as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UpAxis {
    /// As in scenes.
    Y,
    /// As in CAD and simulation.
    Z,
}

/// What a file's name and first bytes say about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identity {
    /// Its format.
    pub format: Format,
    /// Whether it is a mesh or particles.
    pub contents: Contents,
    /// The axis that is usually up in such a file.
    pub up: UpAxis,
}

/// Tells what a model file is, reading no more than its header.
pub fn identify(path: &Path) -> Result<Identity, ReadError> {
    Err(ReadError::unsupported(path))
}
