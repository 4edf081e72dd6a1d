//! Stepping through the frames of a file.

use std::path::Path;

use super::{
    columns::Header,
    data, dump,
    frame::Frame,
    gro,
    options::Query,
    pdb,
    plan::{Plan, bare_frame},
    xyz,
};
use crate::{
    Format, MAX_PRIMITIVES, Progress,
    error::{Fault, Result, within_limit},
    format, mesh, ply,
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
    /// What the records of a PDB file have said so far.
    pdb: pdb::Context,
}

impl Cursor {
    pub fn open(path: &Path) -> Result<Self> {
        match format::open(path)? {
            (Format::Stl, _) => Err(Fault::new("it holds a mesh, not particles")),
            (format, source) => {
                Ok(Self { source, format, frame: 0, at_end: false, pdb: pdb::Context::default() })
            }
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
        if matches!(self.format, Format::Obj | Format::LammpsData) {
            (self.frame, self.at_end) = (1, true);
            return Ok(());
        }
        let mut header = self.header(progress)?;
        match self.format {
            Format::Pdb => while pdb::atoms(&mut self.source, progress)?.is_some() {},
            _ => header.table.skip(&mut self.source, progress)?,
        }
        self.end_frame(&mut header, progress).map(drop)
    }

    pub fn read(&mut self, query: &Query, with_ids: bool, progress: Progress<'_>) -> Result<Frame> {
        let number = self.frame;
        let mut frame = match self.format {
            Format::Obj => self.read_vertices(query, progress)?,
            Format::LammpsData => {
                let frame = data::read(&mut self.source, query, progress)?;
                self.skip(progress).map(|()| frame)?
            }
            _ => self.read_table(query, with_ids, progress)?,
        };
        if frame.centers.is_empty() {
            frame.warnings.push(Fault::new(format!("frame {number} has no particles")));
        }
        frame.cell.take_if(|cell| cell.bounds().is_none());
        // LAMMPS gives even a simulation in the plane a thin periodic third side.
        if let (Format::LammpsDump | Format::LammpsData, Some(cell)) =
            (self.format, &mut frame.cell)
        {
            let is_flat = frame.centers.iter().all(|at| f64::from(at[2]) == -frame.offset.z);
            cell.is_periodic[2] &= !(is_flat && cell.origin.z < 0.0);
        }
        let is_in_nanometres = self.format == Format::Gro;
        Ok(Frame { number, is_last: self.at_end, is_in_nanometres, ..frame })
    }

    fn read_vertices(&mut self, query: &Query, progress: Progress<'_>) -> Result<Frame> {
        let raw = mesh::obj::read_vertices(&mut self.source, progress)?;
        within_limit(raw.positions.len() as u64, MAX_PRIMITIVES, "points").map_err(Fault::new)?;
        let points = Points { positions: raw.positions, ..Points::default() };
        let frame =
            Frame { warnings: raw.warnings, ..bare_frame(points, raw.vertex_colors, query)? };
        self.skip(progress).map(|()| frame)
    }

    fn read_table(
        &mut self,
        query: &Query,
        with_ids: bool,
        progress: Progress<'_>,
    ) -> Result<Frame> {
        let mut header = self.header(progress)?;
        let (mut plan, entry) = (Plan::new(&header, query, with_ids)?, self.pdb.entry);
        // Depth cameras write a point for every pixel, with NaN where they saw nothing.
        plan.columns.layout.has_holes = self.format == Format::Ply;
        let (source, table, layout) = (&mut self.source, &header.table, plan.layout());
        let points = match self.format {
            Format::Pdb => {
                Points::of_blocks(|| pdb::atoms(source, progress), table, layout, MAX_PRIMITIVES)
            }
            _ => Points::read(source, table, layout, MAX_PRIMITIVES, progress),
        };
        let mut frame = plan.frame(table, points?)?;
        frame.warnings.extend(header.warning.take());
        frame.warnings.extend(self.end_frame(&mut header, progress)?);
        Ok(Frame { cell: header.cell, entry, ..frame })
    }

    fn header(&mut self, progress: Progress<'_>) -> Result<Header> {
        match self.format {
            Format::Xyz => xyz::header(&mut self.source),
            Format::LammpsDump => dump::header(&mut self.source),
            Format::Gro => gro::header(&mut self.source),
            Format::Pdb => self.pdb.header(&mut self.source),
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
        match self.format {
            Format::Xyz => header.cell = header.cell.or(xyz::cell_vectors(&mut self.source)?),
            Format::Gro => header.cell = Some(gro::simulation_box(&mut self.source)?),
            _ => {}
        }
        self.frame = self.frame.saturating_add(1);
        self.at_end = !match self.format {
            Format::Xyz => self.source.peek_line()?.is_some_and(|line| xyz::count(&line).is_some()),
            Format::LammpsDump => {
                self.source.peek_line()?.is_some_and(|line| dump::item(&line).is_some())
            }
            Format::Gro => self.source.peek_line()?.is_some(),
            Format::Pdb => self.pdb.seek_atoms(&mut self.source, |_, _| Ok(()))?,
            _ => false,
        };
        let last =
            header.later.iter().rfind(|table| table.rows != Some(0)).unwrap_or(&header.table);
        if self.at_end { last.check_end(&mut self.source) } else { Ok(None) }
    }
}
