//! Stepping through the frames of a file.

use std::path::Path;

use super::{
    columns::{self, Header},
    dump, xyz,
};
use crate::{
    Format, MAX_PRIMITIVES, Progress,
    error::{Fault, Location, Result},
    format, ply,
    points::Points,
    source::Source,
};

/// An open file, at the start of a frame or at its end.
#[derive(Debug)]
pub(super) struct Cursor {
    source: Source,
    pub format: Format,
    /// The number of the frame that comes next.
    pub frame: u32,
    pub at_end: bool,
}

pub(super) struct Frame {
    pub points: Points,
    pub integer_colors: bool,
    pub warnings: Vec<Fault>,
}

impl Cursor {
    pub fn open(path: &Path) -> Result<Self> {
        match format::open(path)? {
            (Format::Obj | Format::Stl, _) => Err(Fault::new("it holds a mesh, not particles")),
            (format, source) => Ok(Self { source, format, frame: 0, at_end: false }),
        }
    }

    /// Moves on to the start of a frame.
    pub fn seek(&mut self, frame: u32, progress: Progress<'_>) -> Result<()> {
        while self.frame < frame && !self.at_end {
            self.skip(progress)?;
        }
        if self.at_end {
            let last = self.frame - 1;
            return Err(Fault::new(format!(
                "there is no frame {frame}: the last is {last}, counting from 0"
            )));
        }
        Ok(())
    }

    pub fn skip(&mut self, progress: Progress<'_>) -> Result<()> {
        let header = self.header(progress)?;
        header.table.skip(&mut self.source, progress)?;
        self.end_frame(&header, progress).map(drop)
    }

    pub fn read(&mut self, color_by: Option<&str>, progress: Progress<'_>) -> Result<Frame> {
        let header = self.header(progress)?;
        let mut layout = columns::layout(&header, color_by)
            .map_err(|message| Fault { location: header.line.map(Location::Line), message })?;
        // Depth cameras write a point for every pixel, with NaN where they saw nothing.
        layout.has_holes = self.format == Format::Ply;
        let points =
            Points::read(&mut self.source, &header.table, &layout, MAX_PRIMITIVES, progress)?;

        let mut warnings = Vec::new();
        if points.holes > 0 {
            let message = format!("points with no finite position are left out: {}", points.holes);
            warnings.push(Fault::new(message));
        }
        if points.positions.len() == 0 {
            warnings.push(Fault::new(format!("frame {} has no particles", self.frame)));
        }
        warnings.extend(self.end_frame(&header, progress)?);
        Ok(Frame { points, integer_colors: header.table.has_integer_colors(), warnings })
    }

    fn header(&mut self, progress: Progress<'_>) -> Result<Header> {
        match self.format {
            Format::Xyz => xyz::header(&mut self.source),
            Format::LammpsDump => dump::header(&mut self.source),
            _ => {
                let ply::Header { mut tables, vertices, .. } = ply::Header::read(&mut self.source)?;
                let later = tables.split_off(vertices + 1);
                let table = tables.remove(vertices);
                tables.iter().try_for_each(|earlier| earlier.skip(&mut self.source, progress))?;
                Ok(Header { table, cell: None, line: None, later })
            }
        }
    }

    /// Finds out whether another frame follows. Returns a warning if something else does.
    fn end_frame(&mut self, header: &Header, progress: Progress<'_>) -> Result<Option<Fault>> {
        header.later.iter().try_for_each(|table| table.skip(&mut self.source, progress))?;
        self.frame = self.frame.saturating_add(1);
        self.at_end = !match self.format {
            Format::Xyz => self.source.peek_line()?.is_some_and(|line| xyz::count(&line).is_some()),
            Format::LammpsDump => {
                self.source.peek_line()?.is_some_and(|line| dump::item(&line).is_some())
            }
            _ => false,
        };
        let last =
            header.later.iter().rfind(|table| table.rows != Some(0)).unwrap_or(&header.table);
        if self.at_end { last.check_end(&mut self.source) } else { Ok(None) }
    }
}
