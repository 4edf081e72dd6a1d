//! Wavefront OBJ files.

mod library;
mod map;
mod materials;
mod parse;

use std::path::Path;

use self::{
    materials::Materials,
    parse::{Corner, Part, Statement},
};
use super::{faces::fan, raw::RawMesh};
use crate::{
    MAX_VERTICES, Progress,
    blocks::decode_in_order,
    color::{self, NO_COLOR},
    error::{Fault, Result, quote, within_limit},
    positions::Positions,
    source::Source,
};

pub(super) fn read(
    source: &mut Source,
    path: &Path,
    with_uvs: bool,
    progress: Progress<'_>,
) -> Result<RawMesh> {
    // Most files have texture coordinates and no use for them, and name their libraries first.
    let folder = path.parent().unwrap_or(Path::new(""));
    let with_uvs = with_uvs || Materials::at_start(source.head()?).library(folder).has_images();
    let (mut raw, materials) = assemble(source, with_uvs, progress)?.finish()?;
    let library = materials.library(folder);
    if library.has_images() && !with_uvs {
        drop(raw);
        return read(&mut Source::open(path)?, path, true, progress);
    }
    materials.paint(library, &mut raw)?;
    Ok(raw)
}

/// As [`read`], with no materials.
pub(crate) fn read_vertices(source: &mut Source, progress: Progress<'_>) -> Result<RawMesh> {
    let mut assembly = assemble(source, false, progress)?;
    // `p` says to draw vertices, which all are.
    assembly.unsupported.retain(|(keyword, _)| **keyword != *b"p");
    Ok(assembly.finish()?.0)
}

fn assemble(source: &mut Source, with_uvs: bool, progress: Progress<'_>) -> Result<Assembly> {
    let mut assembly = Assembly { with_uvs, ..Assembly::default() };
    let decode = |block| {
        Part::parse(&block, with_uvs)
            .map(|part| (Positions::new(part.positions.iter().copied()), part))
    };
    decode_in_order(
        || source.next_lines(progress),
        decode,
        |(positions, part)| assembly.join(positions, part),
    )?;
    Ok(assembly)
}

/// The parts of a file so far.
#[derive(Default)]
struct Assembly {
    /// Its faces count normals and texture coordinates from 1, leaving 0 for a corner that has none.
    raw: RawMesh,
    colors: Vec<[f32; 3]>,
    materials: Materials,
    position_index: LargestIndex,
    normal_index: LargestIndex,
    uv_index: LargestIndex,
    with_uvs: bool,
    /// The first two keywords that cannot be drawn, each with its first line.
    unsupported: Vec<(Box<[u8]>, u64)>,
    /// Working space for a face's indices.
    positions: Vec<u32>,
    normals: Vec<u32>,
    uvs: Vec<u32>,
}

/// The largest index so far, from 1, and its line. It is checked last, since a face may come
/// before its vertices.
#[derive(Default)]
struct LargestIndex {
    index: u32,
    line: u64,
}

impl LargestIndex {
    /// An index as written, counted from 1. `before` is how many entries came before its line.
    #[inline]
    fn resolve(&mut self, written: i32, before: u32, line: u64) -> Result<u32, String> {
        let index = match written {
            0.. => written as u32,
            _ => (before + 1).checked_add_signed(written).filter(|&index| index > 0).ok_or_else(
                || format!("index {written} is out of range: only {before} entries come before it"),
            )?,
        };
        if index > self.index {
            *self = Self { index, line };
        }
        Ok(index)
    }

    fn check(&self, count: usize, things: &str) -> Result<()> {
        let Self { index, line } = *self;
        let message = || format!("index {index} is out of range: there are {count} {things}");
        if index as usize <= count { Ok(()) } else { Err(Fault::on_line(line, message())) }
    }
}

impl Assembly {
    fn join(&mut self, positions: Positions, part: Part) -> Result<()> {
        let before = [self.raw.positions.len(), self.raw.normals.len(), self.raw.faces.uvs.len()]
            .map(|count| count as u32);
        for (line, statement) in part.statements {
            match statement {
                Statement::Face { corners, before: own } => {
                    let corners = &part.corners[corners.start as usize..corners.end as usize];
                    self.face(corners, [0, 1, 2].map(|kind| before[kind] + own[kind]), line)
                }
                Statement::UseMaterial(name) => {
                    self.materials.switch(name, self.raw.faces.triangles.len(), line);
                    Ok(())
                }
                Statement::Libraries(names) => self.materials.add_libraries(names, line),
                Statement::Unsupported(keyword) => {
                    if self.unsupported.len() < 2
                        && self.unsupported.iter().all(|it| it.0 != keyword)
                    {
                        self.unsupported.push((keyword, line));
                    }
                    Ok(())
                }
            }
            .map_err(|message| Fault::on_line(line, message))?;
        }
        if !part.colors.is_empty() {
            self.colors.resize(self.raw.positions.len(), NO_COLOR);
            self.colors.extend(part.colors);
        }
        self.raw.positions.append(positions);
        self.raw.normals.extend(part.normals);
        self.raw.faces.uvs.extend(part.uvs.unwrap_or_default());
        let most =
            self.raw.positions.len().max(self.raw.normals.len()).max(self.raw.faces.uvs.len());
        within_limit(most as u64, MAX_VERTICES, "vertices").map_err(Fault::new)
    }

    /// `before` counts the positions, normals and texture coordinates that come before the face.
    fn face(&mut self, corners: &[Corner], before: [u32; 3], line: u64) -> Result<(), String> {
        self.positions.clear();
        self.normals.clear();
        for corner in corners {
            self.positions.push(self.position_index.resolve(corner.position, before[0], line)? - 1);
            self.normals.push(self.normal_index.resolve(corner.normal, before[1], line)?);
        }
        let faces = &mut self.raw.faces;
        if self.normal_index.index > 0 {
            if self.normals.contains(&0) {
                self.normals.fill(0);
            }
            faces.normal_corners.resize(faces.triangles.len(), [0; 3]);
            faces.normal_corners.extend(fan(&self.normals));
        }
        if self.with_uvs {
            self.uvs.clear();
            for corner in corners {
                self.uvs.push(self.uv_index.resolve(corner.uv, before[2], line)?);
            }
            faces.uv_corners.extend(fan(&self.uvs));
        }
        faces.push(&self.positions)
    }

    fn finish(mut self) -> Result<(RawMesh, Materials)> {
        let mut raw = self.raw;
        if let Some((keyword, line)) = self.unsupported.first() {
            let message = format!("{} cannot be drawn, and is ignored", quote(keyword));
            raw.warnings.push(Fault::on_line(*line, message));
        }
        self.position_index.check(raw.positions.len(), "vertices")?;
        // Some writers name normals and then write none.
        if self.normal_index.index == 0 || raw.normals.is_empty() {
            (raw.normals, raw.faces.normal_corners) = Default::default();
        } else {
            self.normal_index.check(raw.normals.len(), "normals")?;
            raw.normals.insert(0, [0.0; 3]);
        }
        if self.uv_index.index == 0 || raw.faces.uvs.is_empty() {
            (raw.faces.uvs, raw.faces.uv_corners) = Default::default();
        } else {
            self.uv_index.check(raw.faces.uvs.len(), "texture coordinates")?;
            raw.faces.uvs.insert(0, [0.0, 1.0]);
        }
        if !self.colors.is_empty() {
            self.colors.resize(raw.positions.len(), NO_COLOR);
            raw.vertex_colors = color::decode(self.colors, false);
        }
        Ok((raw, self.materials))
    }
}
