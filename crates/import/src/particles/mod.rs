//! Reading frames of particles.

mod columns;
mod cursor;
mod dump;
mod elements;
mod looks;
mod spacing;
mod xyz;

use std::path::{Path, PathBuf};

use raytile_model::Particles;

use self::{cursor::Cursor, looks::Kinds};
use crate::{Format, Loaded, Progress, ReadError, color, error::Result};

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
    /// Just past the frame that was read last.
    reader: Option<Cursor>,
    /// Counts frames, so that `reader` need not go ahead and come back.
    lookahead: Option<Cursor>,
    /// How many frames are known to exist, and whether there are no more.
    frames_seen: u32,
    seen_all: bool,
    /// The first frame's [`spacing::scale`], once measured.
    first_scale: Option<Option<f32>>,
}

impl ParticleFile {
    /// Opens the file and checks its format.
    pub fn open(path: &Path) -> Result<Self, ReadError> {
        let cursor = Cursor::open(path).map_err(|fault| fault.in_file(path))?;
        Ok(Self {
            path: path.into(),
            frames_seen: 1,
            seen_all: cursor.format == Format::Ply,
            reader: Some(cursor),
            lookahead: None,
            first_scale: None,
        })
    }

    /// Reads a frame, counted from 0. Its `epoch` is 0.
    ///
    /// The result does not depend on which frames were read before.
    pub fn read(
        &mut self,
        frame: u32,
        options: &ParticleOptions,
        progress: Progress<'_>,
    ) -> Result<Loaded<Particles>, ReadError> {
        self.particles(frame, options, progress).map_err(|fault| fault.in_file(&self.path))
    }

    /// Whether the file has this frame. It reads no further than the frame's start.
    ///
    /// A damaged frame counts, as the last one; reading it gives the error.
    pub fn has_frame(&mut self, frame: u32, progress: Progress<'_>) -> Result<bool, ReadError> {
        while frame >= self.frames_seen && !self.seen_all {
            let mut lookahead = match self.lookahead.take() {
                Some(lookahead) => lookahead,
                None => Cursor::open(&self.path).map_err(|fault| fault.in_file(&self.path))?,
            };
            match lookahead.skip(progress) {
                Ok(()) => self.note_frames(&lookahead),
                Err(_) => self.seen_all = true,
            }
            self.lookahead = (!self.seen_all).then_some(lookahead);
        }
        Ok(frame < self.frames_seen)
    }

    fn note_frames(&mut self, cursor: &Cursor) {
        self.frames_seen =
            self.frames_seen.max(cursor.frame.saturating_add(u32::from(!cursor.at_end)));
        self.seen_all |= cursor.at_end;
    }

    fn particles(
        &mut self,
        frame: u32,
        options: &ParticleOptions,
        progress: Progress<'_>,
    ) -> Result<Loaded<Particles>> {
        let mut cursor = match self.reader.take() {
            Some(cursor) if cursor.frame <= frame => cursor,
            _ => Cursor::open(&self.path)?,
        };
        cursor.seek(frame, progress)?;
        let cursor::Frame { points, integer_colors, warnings } =
            cursor.read(options.color_by.as_deref(), progress)?;
        self.note_frames(&cursor);
        self.reader = (!cursor.at_end).then_some(cursor);

        let (offset, centers) = points.positions.recenter();
        let kinds = Kinds::of(&points.labels);
        let radii = match options.radius {
            _ if points.radii.iter().any(|&radius| radius > 0.0) => points.radii,
            Some(radius) => vec![radius as f32; centers.len()],
            None => {
                let sizes = kinds.sizes(centers.len());
                let scale = self.scale(frame, || spacing::scale(&centers, &sizes));
                sizes.into_iter().map(|size| size * scale).collect()
            }
        };
        let colors = looks::color_map(&points.quantities, options.color_range)
            .or_else(|| color::decode(points.colors, integer_colors))
            .or_else(|| kinds.colors());
        let velocities = (!points.velocities.is_empty()).then_some(points.velocities);
        let particles = Particles { offset, epoch: 0.0, centers, radii, velocities, colors };
        Ok(Loaded::new(particles, &self.path, warnings))
    }

    /// What to multiply sizes by. The first frame decides, so that radii hold still in a film,
    /// unless it has too few particles; then each frame has its `own`.
    fn scale(&mut self, frame: u32, own: impl Fn() -> Option<f32>) -> f32 {
        let of_first_frame = || {
            let points = Cursor::open(&self.path).ok()?.read(None, &|_, _| {}).ok()?.points;
            let sizes = Kinds::of(&points.labels).sizes(points.positions.len());
            spacing::scale(&points.positions.recenter().1, &sizes)
        };
        let first = self
            .first_scale
            .get_or_insert_with(|| if frame == 0 { own() } else { of_first_frame() });
        first.or_else(own).unwrap_or(1.0)
    }
}
