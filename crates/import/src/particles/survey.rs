//! What holds for all the frames of a file: looks, sizes, the range of colours and the extent.
//!
//! Frames are taken in order, each once, and only as far as a question needs. So an answer is the
//! same whichever frames are rendered, and a film costs time in proportion to its length.

use std::{collections::BTreeSet, path::Path};

use raytile_math::Aabb;

use super::{
    color_map::extremes,
    cursor::Cursor,
    extent::Extent,
    frame::Frame,
    looks::{Groups, Kinds},
    options::{ParticleOptions, Query},
};
use crate::{Progress, error::Result, table::Label};

/// A frame with this many particles has a spacing that is typical of the file.
const CROWD: usize = 100;
/// How many occupied frames to wait for a crowd. Then the fullest of them stands in.
const PATIENCE: u32 = 100;

/// A summary of all the frames of a file, in its own coordinates.
#[derive(Clone, Debug, PartialEq)]
pub struct Survey {
    /// How many frames there are, up to the first that is damaged or half written.
    pub frames: u32,
    /// The first frame that has particles to show.
    pub first_occupied: Option<u32>,
    /// Around the simulation's box in the first frame.
    pub simulation_box: Option<Aabb>,
    /// Around the spheres of all frames, less strays: the few that are far from the rest. It holds
    /// the boxes of all frames too, if those are drawn.
    pub bounds: Aabb,
    /// The same for the first frame that has particles.
    pub first_bounds: Aabb,
    /// Around the velocities of all frames, if they have any.
    pub velocities: Option<Aabb>,
    /// The most strays of any frame.
    pub strays: usize,
    /// The extremes of the values to colour by.
    pub color_range: Option<[f64; 2]>,
}

/// What the first `frames` frames add up to.
#[derive(Clone, Debug, Default)]
pub(super) struct Tally {
    frames: u32,
    pub kinds: Kinds,
    pub groups: Groups,
    pub color_range: Option<[f64; 2]>,
    /// The [names](Frame::names) of the particles that are shown, if they were asked for.
    pub shown: BTreeSet<[Label; 3]>,
    /// Likewise their groups.
    pub shown_groups: BTreeSet<Label>,
    /// The mean of the file's own radii in the first frame with any, and the largest in all.
    pub typical_radius: Option<f32>,
    largest_radius: f32,
    simulation_box: Option<Aabb>,
    all_boxes: Option<Aabb>,
    first_occupied: Option<(u32, Extent)>,
    extent: Extent,
    velocities: Option<Aabb>,
    strays: usize,
    spacing: Spacing,
}

/// The search for the frame whose spacing sets the radii.
#[derive(Clone, Copy, Debug, Default)]
struct Spacing {
    frames_tried: u32,
    /// The size and the scale of the fullest of them.
    particles: usize,
    scale: Option<f32>,
}

impl Tally {
    /// Looks and sizes go by all particles, so that `where` does not change them.
    pub fn add(&mut self, frame: &Frame, query: &Query) {
        self.frames += 1;
        let simulation_box = frame.cell.and_then(|cell| cell.bounds());
        if frame.number == 0 {
            self.simulation_box = simulation_box;
        }
        self.all_boxes = self.all_boxes.into_iter().chain(simulation_box).reduce(Aabb::union);
        self.kinds.learn(&frame.kinds);
        self.groups.learn(&frame.groups);
        if let Some(radii) = &frame.radii {
            let mean =
                || (radii.iter().copied().map(f64::from).sum::<f64>() / radii.len() as f64) as f32;
            self.typical_radius.get_or_insert_with(mean);
            self.largest_radius = radii.iter().copied().fold(self.largest_radius, f32::max);
        }
        if (0..frame.centers.len()).any(|particle| frame.is_kept(particle)) {
            self.add_shown(frame, query);
        }
        if needs_spacing(frame, query) && !self.has_settled_scale() {
            self.spacing.frames_tried += 1;
            let particles = frame.centers.len();
            if particles > self.spacing.particles
                && let Some(scale) = self.kinds.scale(frame)
            {
                self.spacing = Spacing { particles, scale: Some(scale), ..self.spacing };
            }
        }
    }

    fn add_shown(&mut self, frame: &Frame, query: &Query) {
        let quantities = frame.kept_of(&frame.quantities);
        self.color_range = extremes(self.color_range.iter().flatten().chain(&*quantities));
        let (extent, strays) = Extent::of(frame);
        self.first_occupied.get_or_insert((frame.number, extent));
        (self.extent, self.strays) = (self.extent.union(extent), self.strays.max(strays));
        if !frame.velocities.is_empty() {
            let velocities = frame.kept_of(&frame.velocities);
            let tips = velocities.iter().map(|velocity| velocity.map(f64::from).into());
            self.velocities =
                Some(Aabb::of_points(tips).union(self.velocities.unwrap_or(Aabb::EMPTY)));
        }
        if query.lists_kinds {
            let shown = (0..frame.labels.len()).filter(|&particle| frame.is_kept(particle));
            self.shown.extend(shown.map(|particle| frame.names(particle)));
            self.shown_groups.extend(&*frame.kept_of(&frame.groups));
        }
    }

    /// Whether no later frame can change the [`scale`](Self::scale).
    pub fn has_settled_scale(&self) -> bool {
        self.spacing.particles >= CROWD || self.spacing.frames_tried >= PATIENCE
    }

    /// What to multiply the sizes of kinds by.
    pub fn scale(&self) -> f32 {
        self.spacing.scale.unwrap_or(1.0)
    }

    pub fn survey(&self, options: &ParticleOptions) -> Survey {
        let factor = options.radius_scale.unwrap_or(1.0);
        let given = options.kinds.values().filter_map(|look| look.radius).fold(0.0, f64::max);
        let radius = options.radius.unwrap_or(f64::from(self.scale() * self.kinds.largest_size()));
        let growth = factor * given + (factor - 1.0).max(0.0) * f64::from(self.largest_radius);
        let bounds = |extent: Extent, cell: Option<Aabb>| {
            let cell = cell.filter(|_| options.cell).unwrap_or(Aabb::EMPTY);
            extent.bounds(factor * radius.max(given), growth).union(cell)
        };
        Survey {
            frames: self.frames,
            first_occupied: self.first_occupied.map(|(number, _)| number),
            simulation_box: self.simulation_box,
            bounds: bounds(self.extent, self.all_boxes),
            first_bounds: bounds(self.first_occupied.unwrap_or_default().1, self.simulation_box),
            velocities: self.velocities.filter(|_| options.frame_time.is_none()),
            strays: self.strays,
            color_range: self.color_range,
        }
    }
}

/// Whether the spacing has a say in how a frame looks.
pub(super) fn needs_spacing(frame: &Frame, query: &Query) -> bool {
    (query.has_bonds && !frame.centers.is_empty()) || (!query.has_radius && frame.lacks_radii())
}

/// Adds up the frames of a file, with a cursor of its own.
#[derive(Debug)]
pub(super) struct Surveyor {
    pub query: Query,
    tally: Tally,
    /// The tally without the last frame, which may have been cut short if the file then grows.
    before_last: Option<Tally>,
    cursor: Option<Cursor>,
    is_finished: bool,
}

impl Surveyor {
    pub fn new(query: Query) -> Self {
        Self { query, tally: Tally::default(), before_last: None, cursor: None, is_finished: false }
    }

    /// How many frames have been counted.
    pub fn frames(&self) -> u32 {
        self.tally.frames
    }

    /// Counts a frame that was read for any reason, if its turn has come.
    pub fn offer(&mut self, frame: &Frame) {
        if frame.number == self.tally.frames && !self.is_finished {
            self.before_last = frame.is_last.then(|| self.tally.clone());
            self.is_finished = frame.is_last;
            self.tally.add(frame, &self.query);
        }
    }

    /// Reads on until the tally `is_enough`. A damaged frame ends the survey; whoever asks for that
    /// frame gets its error.
    pub fn run(
        &mut self,
        path: &Path,
        progress: Progress<'_>,
        is_enough: impl Fn(&Tally) -> bool,
    ) -> &Tally {
        while !self.is_finished && !is_enough(&self.tally) {
            match self.next_frame(path, progress) {
                Ok(frame) => self.offer(&frame),
                Err(_) => self.is_finished = true,
            }
        }
        &self.tally
    }

    fn next_frame(&mut self, path: &Path, progress: Progress<'_>) -> Result<Frame> {
        let mut cursor = self.cursor.take().map_or_else(|| Cursor::open(path), Ok)?;
        cursor.seek(self.tally.frames, progress)?;
        let frame = cursor.read(&self.query, false, progress)?;
        self.cursor = (!frame.is_last).then_some(cursor);
        Ok(frame)
    }

    /// Makes ready for frames that have been appended to the file.
    pub fn resume(&mut self) {
        if let Some(tally) = self.before_last.take() {
            self.tally = tally;
        }
        (self.cursor, self.is_finished) = (None, false);
    }
}
