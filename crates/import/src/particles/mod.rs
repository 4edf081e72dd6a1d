//! Reading frames of particles.

mod arrays;
mod bonds;
mod color_map;
mod columns;
mod cursor;
mod data;
mod data_header;
mod dump;
mod elements;
mod ellipsoids;
mod expression;
mod extent;
mod figure;
mod frame;
mod given;
mod gro;
mod growth;
mod ids;
mod lattice;
mod looks;
mod motion;
mod naming;
mod neighbors;
mod options;
mod pdb;
mod plan;
mod scan;
mod selector;
mod spacing;
mod survey;
mod xyz;

use std::path::{Path, PathBuf};

pub use self::{
    color_map::color_at,
    extent::bounds_less_strays,
    figure::{Figure, Legend},
    options::{BondRule, KindLook, ParticleOptions},
    survey::Survey,
};
use self::{
    cursor::Cursor,
    frame::Frame,
    growth::Ends,
    options::Query,
    pdb::Connections,
    survey::{Surveyor, needs_spacing},
};
use crate::{
    Format, Loaded, Progress, ReadError,
    error::{Fault, Result},
};

/// Each surveyor may hold the file open, and an editor asks for ever new ones.
const MOST_SURVEYORS: usize = 16;

/// A file of particles. It keeps its place and what it has learnt of all frames, so keep it to read
/// frames in rising order.
#[derive(Debug)]
pub struct ParticleFile {
    path: PathBuf,
    format: Format,
    /// Just past the frame that was read last.
    reader: Option<Cursor>,
    /// That frame, with its ids, if it was read only to see where the one before is going.
    upcoming: Option<(Query, Frame)>,
    /// Counts frames, so that `reader` need not go ahead and come back.
    lookahead: Option<Cursor>,
    /// How many frames are known to exist, and whether there are no more.
    frames_seen: u32,
    seen_all: bool,
    surveyors: Vec<Surveyor>,
    connections: Option<Connections>,
    /// The file as it was when opened, if it is of a format that can grow.
    ends: Option<Ends>,
}

/// What a file of particles has to offer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inventory {
    /// How many frames it has.
    pub frames: u32,
    /// Names that the first frame can be coloured by.
    pub quantities: Vec<String>,
    /// Whether the first frame has a box.
    pub has_cell: bool,
}

impl ParticleFile {
    /// Opens the file and checks its format.
    pub fn open(path: &Path) -> Result<Self, ReadError> {
        let cursor = Cursor::open(path).map_err(|fault| fault.in_file(path))?;
        let has_frames = cursor.format.has_frames();
        Ok(Self {
            path: path.into(),
            format: cursor.format,
            upcoming: None,
            connections: None,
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
    ) -> Result<Loaded<Figure>, ReadError> {
        self.figure(frame, options, progress).map_err(|fault| fault.in_file(&self.path))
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

    /// Decodes the first frame, and counts the others.
    pub fn inventory(&mut self, progress: Progress<'_>) -> Result<Inventory, ReadError> {
        let first = self.frame(0, &Query::from(&ParticleOptions::default()), false, progress);
        let first = first.map_err(|fault| fault.in_file(&self.path))?;
        self.has_frame(u32::MAX, progress)?;
        let derived = ["x", "y", "z"].into_iter().chain(first.is_moving.then_some("speed"));
        let derived = derived.map(String::from).filter(|name| !first.measures.contains(name));
        let quantities = derived.chain(first.measures.iter().cloned()).collect();
        Ok(Inventory { frames: self.frames_seen, quantities, has_cell: first.cell.is_some() })
    }

    /// Sums up all frames. The first call decodes those that have not been read in order.
    pub fn survey(&mut self, options: &ParticleOptions, progress: Progress<'_>) -> Survey {
        let surveyor = surveyor(&mut self.surveyors, &options.into());
        surveyor.run(&self.path, progress, |_| false).survey(options)
    }

    /// Call this when the file has changed. If it has only been appended to, what was learnt of its
    /// frames is kept. If not, this returns false and the file must be opened anew.
    #[must_use]
    pub fn follow_growth(&mut self) -> bool {
        self.ends = self.ends.take().and_then(|ends| ends.after_growth(&self.path));
        (self.reader, self.lookahead, self.seen_all) = (None, None, false);
        (self.upcoming, self.connections) = (None, None);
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

    fn frame(
        &mut self,
        number: u32,
        query: &Query,
        with_ids: bool,
        progress: Progress<'_>,
    ) -> Result<Frame> {
        if let Some((_, frame)) =
            self.upcoming.take().filter(|it| it.0 == *query && it.1.number == number)
        {
            return Ok(frame);
        }
        let mut cursor = match self.reader.take() {
            Some(cursor) if cursor.frame <= number => cursor,
            _ => Cursor::open(&self.path)?,
        };
        cursor.seek(number, progress)?;
        let frame = cursor.read(query, with_ids, progress)?;
        self.note_frames(&cursor);
        self.reader = (!cursor.at_end).then_some(cursor);
        surveyor(&mut self.surveyors, query).offer(&frame);
        Ok(frame)
    }

    /// Sends the particles to their places in the next frame, if there is one.
    fn set_in_motion(
        &mut self,
        frame: &mut Frame,
        query: &Query,
        time: f64,
        progress: Progress<'_>,
    ) {
        (frame.velocities, frame.is_moving) = (Vec::new(), false);
        if frame.is_last || time == 0.0 {
            return;
        }
        match self.frame(frame.number + 1, query, true, progress) {
            Ok(next) => {
                frame.velocities = motion::velocities(frame, &next, time);
                self.upcoming = Some((query.clone(), next));
            }
            Err(Fault { location, message }) => {
                let message = format!(
                    "frame {} stands still, since the next is not whole: {message}",
                    frame.number
                );
                frame.warnings.push(Fault { location, message });
            }
        }
    }

    fn figure(
        &mut self,
        number: u32,
        options: &ParticleOptions,
        progress: Progress<'_>,
    ) -> Result<Loaded<Figure>> {
        let query = &Query::from(options);
        let mut frame = self.frame(number, query, options.frame_time.is_some(), progress)?;
        if let Some(time) = options.frame_time {
            self.set_in_motion(&mut frame, query, time, progress);
        }
        if self.format == Format::Pdb && options.bonds == Some(BondRule::Automatic) {
            let known = self
                .connections
                .take()
                .map_or_else(|| Connections::read(&self.path, progress), Ok)?;
            self.connections.insert(known).join(&mut frame);
        }

        let needs_scale = needs_spacing(&frame, query);
        let needs_all = if frame.quantities.is_empty() {
            options.legend
        } else {
            options.color_range.is_none()
        };
        let tally = surveyor(&mut self.surveyors, query).run(&self.path, progress, |tally| {
            !needs_all
                && tally.kinds.knows(&frame.kinds)
                && tally.groups.knows(&frame.groups)
                && (!needs_scale || tally.has_settled_scale())
        });
        figure::draw(frame, options, tally, &self.path)
    }
}

/// The surveyor for a query, which is added if it is new.
fn surveyor<'a>(all: &'a mut Vec<Surveyor>, query: &Query) -> &'a mut Surveyor {
    match all.iter().position(|surveyor| surveyor.query == *query) {
        Some(known) => &mut all[known],
        None => {
            all.drain(..(all.len() + 1).saturating_sub(MOST_SURVEYORS));
            all.push_mut(Surveyor::new(query.clone()))
        }
    }
}
