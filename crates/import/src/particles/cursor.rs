//! Stepping through the frames of a file.

use std::{mem, path::Path};

use super::{
    columns::{self, Columns, Header},
    dump,
    elements::Element,
    frame::Frame,
    xyz,
};
use crate::{
    Format, MAX_PRIMITIVES, Progress, color,
    error::{Fault, Location, Result, within_limit},
    format, mesh, ply,
    points::Points,
    source::Source,
    table::Label,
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

impl Cursor {
    pub fn open(path: &Path) -> Result<Self> {
        match format::open(path)? {
            (Format::Stl, _) => Err(Fault::new("it holds a mesh, not particles")),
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
        if self.format == Format::Obj {
            (self.frame, self.at_end) = (1, true);
            return Ok(());
        }
        let mut header = self.header(progress)?;
        header.table.skip(&mut self.source, progress)?;
        self.end_frame(&mut header, progress).map(drop)
    }

    pub fn read(&mut self, color_by: Option<&str>, progress: Progress<'_>) -> Result<Frame> {
        let number = self.frame;
        let mut frame = match self.format {
            Format::Obj => self.read_vertices(color_by, progress)?,
            _ => self.read_table(color_by, progress)?,
        };
        if frame.centers.is_empty() {
            frame.warnings.push(Fault::new(format!("frame {number} has no particles")));
        }
        Ok(Frame { number, is_last: self.at_end, ..frame })
    }

    fn read_vertices(&mut self, color_by: Option<&str>, progress: Progress<'_>) -> Result<Frame> {
        let axis = color_by.map(|name| {
            columns::axis(name)
                .ok_or_else(|| Fault::new("an OBJ file has only `x`, `y` and `z` to colour by"))
        });
        let raw = mesh::obj::read_vertices(&mut self.source, progress)?;
        within_limit(raw.positions.len() as u64, MAX_PRIMITIVES, "points").map_err(Fault::new)?;
        let points = Points { positions: raw.positions, ..Points::default() };
        let mut frame = Frame { warnings: raw.warnings, ..Frame::new(points, raw.vertex_colors) };
        if let Some(axis) = axis.transpose()? {
            let along = |center: &[f32; 3]| frame.offset[axis] + f64::from(center[axis]);
            frame.quantities = frame.centers.iter().map(along).collect();
        }
        self.skip(progress).map(|()| frame)
    }

    fn read_table(&mut self, color_by: Option<&str>, progress: Progress<'_>) -> Result<Frame> {
        let mut header = self.header(progress)?;
        let location = header.line.map(Location::Line);
        let mut columns =
            Columns::find(&header, color_by).map_err(|message| Fault { location, message })?;
        // Depth cameras write a point for every pixel, with NaN where they saw nothing.
        columns.layout.has_holes = self.format == Format::Ply;
        let mut points = Points::read(
            &mut self.source,
            &header.table,
            &columns.layout,
            MAX_PRIMITIVES,
            progress,
        )?;
        if columns.has_atomic_numbers {
            points.labels.iter_mut().for_each(name_element);
        }
        let colors =
            color::decode(mem::take(&mut points.colors), header.table.has_integer_colors());
        let (masses, holes) = (mem::take(&mut points.masses), points.holes);
        let mut frame = Frame::new(points, colors);
        if columns.has_momenta {
            frame.divide_by_mass(masses, columns.colors_by_speed);
        }
        if holes > 0 {
            let message = format!("points with no finite position are left out: {holes}");
            frame.warnings.push(Fault::new(message));
        }
        frame.warnings.extend(header.warning.take());
        frame.warnings.extend(columns::ellipsoid_warning(&header.table).map(Fault::new));
        frame.warnings.extend(self.end_frame(&mut header, progress)?);
        Ok(Frame { simulation_box: header.cell.and_then(|cell| cell.bounds()), ..frame })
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
                Ok(Header { table, cell: None, line: None, later, warning: None })
            }
        }
    }

    /// Finds out whether another frame follows. Returns a warning if something else does.
    fn end_frame(&mut self, header: &mut Header, progress: Progress<'_>) -> Result<Option<Fault>> {
        header.later.iter().try_for_each(|table| table.skip(&mut self.source, progress))?;
        if self.format == Format::Xyz {
            header.cell = header.cell.or(xyz::cell_vectors(&mut self.source)?);
        }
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

/// Replaces an atomic number by its element's symbol.
fn name_element(label: &mut Label) {
    if let Label::Number(number) = *label
        && let Some(element) = Element::with_atomic_number(number)
    {
        *label = Label::parse(element.symbol().as_bytes());
    }
}
