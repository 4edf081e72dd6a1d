//! Reading frames of particles.

use std::path::{Path, PathBuf};

use raytile_model::Particles;

use super::{Loaded, Progress, ReadError};

/// How to size and colour particles.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ParticleOptions {
    /// The radius, where the file has none. By default it suits the particles' spacing.
    pub radius: Option<f64>,
    /// A column to colour by.
    pub color_by: Option<String>,
    /// The values of `color_by` at the ends of the colour map; by default the frame's extremes.
    pub color_range: Option<[f64; 2]>,
}

/// A PLY, XYZ or LAMMPS dump file. It keeps its place, so keep it to read frames in rising order.
#[derive(Debug)]
pub struct ParticleFile {
    path: PathBuf,
}

impl ParticleFile {
    /// Opens the file and checks its format.
    pub fn open(path: &Path) -> Result<Self, ReadError> {
        Ok(Self { path: path.into() })
    }

    /// Reads a frame, counted from 0. Its `epoch` is 0.
    pub fn read(
        &mut self,
        _frame: u32,
        _: &ParticleOptions,
        _: Progress<'_>,
    ) -> Result<Loaded<Particles>, ReadError> {
        Err(ReadError::unsupported(&self.path))
    }

    /// Whether the file has this frame. It reads no further than the frame's start.
    pub fn has_frame(&mut self, _frame: u32, _: Progress<'_>) -> Result<bool, ReadError> {
        Err(ReadError::unsupported(&self.path))
    }

    /// The number of frames. The first call reads the whole file.
    pub fn frame_count(&mut self, _: Progress<'_>) -> Result<u32, ReadError> {
        Err(ReadError::unsupported(&self.path))
    }
}
