//! Reading frames of particles.

mod columns;
mod cursor;
mod dump;
mod elements;
mod extent;
mod frame;
mod growth;
mod looks;
mod naming;
mod scan;
mod spacing;
mod survey;
mod xyz;

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
};

use raytile_model::Particles;

use self::{
    cursor::Cursor,
    growth::Ends,
    survey::{Subject, Surveyor},
};
pub use self::{extent::bounds_less_strays, survey::Survey};
use crate::{
    Format, Loaded, Progress, ReadError,
    error::{Result, quote},
};

/// How to size and colour particles.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ParticleOptions {
    /// The radius, where the file has none. By default it suits the particles' spacing.
    pub radius: Option<f64>,
    /// A column to colour by.
    pub color_by: Option<String>,
    /// The values of `color_by` at the ends of the colour map; by default the extremes of all frames.
    pub color_range: Option<[f64; 2]>,
}

/// A PLY, OBJ, XYZ or LAMMPS dump file. It keeps its place and what it has learnt of all frames, so
/// keep it to read frames in rising order.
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
    surveyors: Vec<Surveyor>,
    /// The file as it was when opened, if it is of a format that can grow.
    ends: Option<Ends>,
}

impl ParticleFile {
    /// Opens the file and checks its format.
    pub fn open(path: &Path) -> Result<Self, ReadError> {
        let cursor = Cursor::open(path).map_err(|fault| fault.in_file(path))?;
        let has_frames = matches!(cursor.format, Format::Xyz | Format::LammpsDump);
        Ok(Self {
            path: path.into(),
            frames_seen: 1,
            seen_all: !has_frames,
            reader: Some(cursor),
            lookahead: None,
            surveyors: Vec::new(),
            ends: has_frames.then(|| Ends::of(path).ok()).flatten(),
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

    /// Sums up all frames. The first call decodes those that have not been read in order.
    pub fn survey(&mut self, options: &ParticleOptions, progress: Progress<'_>) -> Survey {
        let surveyor = surveyor(&mut self.surveyors, options);
        surveyor.run(&self.path, progress, |_| false).survey(options.radius)
    }

    /// Call this when the file has changed. If it has only been appended to, what was learnt of its
    /// frames is kept. If not, this returns false and the file must be opened anew.
    #[must_use]
    pub fn follow_growth(&mut self) -> bool {
        self.ends = self.ends.take().and_then(|ends| ends.after_growth(&self.path));
        (self.reader, self.lookahead, self.seen_all) = (None, None, false);
        self.surveyors.iter_mut().for_each(Surveyor::resume);
        self.ends.is_some()
    }

    /// Whether the file has only been appended to, and was surveyed beyond this frame before then.
    pub fn has_grown_beyond(&self, frame: u32) -> bool {
        self.surveyors.iter().any(|surveyor| surveyor.frames() > frame.saturating_add(1))
            && self.ends.as_ref().is_some_and(|ends| ends.after_growth(&self.path).is_some())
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
        let frame = cursor.read(options.color_by.as_deref(), progress)?;
        self.note_frames(&cursor);
        self.reader = (!cursor.at_end).then_some(cursor);

        let is_occupied = !frame.centers.is_empty();
        let needs_scale = is_occupied && frame.radii.is_none() && options.radius.is_none();
        let needs_range = !frame.quantities.is_empty() && options.color_range.is_none();
        let surveyor = surveyor(&mut self.surveyors, options);
        surveyor.offer(&frame);
        let tally = surveyor.run(&self.path, progress, |tally| {
            !needs_range
                && tally.kinds.knows(&frame.kinds)
                && (!needs_scale || tally.has_settled_scale())
        });
        let mut kinds = Cow::Borrowed(&tally.kinds);
        if !kinds.knows(&frame.kinds) {
            // A damaged frame has ended the survey short of this one.
            kinds.to_mut().learn(&frame.kinds);
        }

        let scaled = || kinds.sizes(&frame).iter().map(|size| size * tally.scale()).collect();
        let radii = frame.radii.is_none().then(|| {
            options.radius.map_or_else(scaled, |radius| vec![radius as f32; frame.centers.len()])
        });
        let particles = Particles {
            offset: frame.offset,
            epoch: 0.0,
            centers: frame.centers,
            radii: radii.or(frame.radii).unwrap_or_default(),
            velocities: (!frame.velocities.is_empty()).then_some(frame.velocities),
            colors: looks::color_map(&frame.quantities, options.color_range.or(tally.color_range))
                .or(frame.colors)
                .or_else(|| kinds.colors(&frame.labels)),
        };
        let mut loaded = Loaded::new(particles, &self.path, frame.warnings);
        if needs_range
            && let (Some(name), Some([low, high])) = (&options.color_by, tally.color_range)
        {
            let (file, name) = (self.path.display(), quote(name));
            loaded.notes.push(format!("{file}: the colours span {name} from {low:?} to {high:?}"));
        }
        Ok(loaded)
    }
}

/// The surveyor for these options, which is added if it is new.
fn surveyor<'a>(all: &'a mut Vec<Surveyor>, options: &ParticleOptions) -> &'a mut Surveyor {
    let subject =
        Subject { color_by: options.color_by.clone(), measures_spacing: options.radius.is_none() };
    match all.iter().position(|surveyor| surveyor.subject == subject) {
        Some(known) => &mut all[known],
        None => all.push_mut(Surveyor::new(subject)),
    }
}
