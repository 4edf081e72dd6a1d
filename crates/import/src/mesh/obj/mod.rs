//! Wavefront OBJ files.

mod materials;
mod parse;

use std::path::Path;

use self::{
    materials::Materials,
    parse::{Corner, Part, Statement},
};
use super::{Draft, faces::fan};
use crate::{
    MAX_VERTICES, Progress,
    blocks::decode_in_order,
    color::{self, NO_COLOR},
    error::{Fault, Result, quote, within_limit},
    positions::Positions,
    source::Source,
};

pub(super) fn read(source: &mut Source, path: &Path, progress: Progress<'_>) -> Result<Draft> {
    let mut assembly = Assembly::default();
    let next = || {
        source.report(progress);
        source.text_block(u64::MAX)
    };
    let decode = |block| {
        Part::parse(&block).map(|part| (Positions::new(part.positions.iter().copied()), part))
    };
    decode_in_order(next, decode, |(positions, part)| assembly.join(positions, part))?;
    assembly.finish(path)
}

/// The parts of a file so far.
#[derive(Default)]
struct Assembly {
    /// Its faces count normals from 1, leaving 0 for a corner that has none.
    draft: Draft,
    colors: Vec<[f32; 3]>,
    materials: Materials,
    furthest_position: Furthest,
    furthest_normal: Furthest,
    has_warned: bool,
    /// Working space for a face's indices.
    positions: Vec<u32>,
    normals: Vec<u32>,
}

/// The largest index so far, from 1, and its line. It is checked last, since a face may come
/// before its vertices.
#[derive(Default)]
struct Furthest {
    index: u32,
    line: u64,
}

impl Furthest {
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
        match index as usize <= count {
            true => Ok(()),
            false => Err(Fault::on_line(
                line,
                format!("index {index} is out of range: there are {count} {things}"),
            )),
        }
    }
}

impl Assembly {
    fn join(&mut self, positions: Positions, part: Part) -> Result<()> {
        let before =
            [self.draft.positions.len(), self.draft.normals.len()].map(|count| count as u32);
        for (line, statement) in part.statements {
            match statement {
                Statement::Face { corners, positions, normals } => {
                    let corners = &part.corners[corners.start as usize..corners.end as usize];
                    self.face(corners, [before[0] + positions, before[1] + normals], line)
                }
                Statement::UseMaterial(name) => {
                    self.materials.switch(name, self.draft.faces.triangles.len(), line);
                    Ok(())
                }
                Statement::Libraries(names) => self.materials.add_libraries(names, line),
                Statement::Unsupported(keyword) => {
                    if !std::mem::replace(&mut self.has_warned, true) {
                        let message =
                            format!("only faces are drawn, so {} is ignored", quote(keyword));
                        self.draft.warnings.push(Fault::on_line(line, message));
                    }
                    Ok(())
                }
            }
            .map_err(|message| Fault::on_line(line, message))?;
        }
        if !part.colors.is_empty() {
            self.colors.resize(self.draft.positions.len(), NO_COLOR);
            self.colors.extend(part.colors);
        }
        self.draft.positions.append(positions);
        self.draft.normals.extend(part.normals);
        let most = self.draft.positions.len().max(self.draft.normals.len());
        within_limit(most as u64, MAX_VERTICES, "vertices").map_err(Fault::new)
    }

    /// `before` counts the positions and the normals that come before the face.
    fn face(&mut self, corners: &[Corner], before: [u32; 2], line: u64) -> Result<(), String> {
        self.positions.clear();
        self.normals.clear();
        for corner in corners {
            self.positions
                .push(self.furthest_position.resolve(corner.position, before[0], line)? - 1);
            self.normals.push(self.furthest_normal.resolve(corner.normal, before[1], line)?);
        }
        let faces = &mut self.draft.faces;
        if self.furthest_normal.index > 0 {
            if self.normals.contains(&0) {
                self.normals.fill(0);
            }
            faces.normal_corners.resize(faces.triangles.len(), [0; 3]);
            faces.normal_corners.extend(fan(&self.normals));
        }
        faces.push(&self.positions)
    }

    fn finish(mut self, path: &Path) -> Result<Draft> {
        let mut draft = self.draft;
        self.furthest_position.check(draft.positions.len(), "vertices")?;
        // Some writers name normals and then write none.
        if self.furthest_normal.index == 0 || draft.normals.is_empty() {
            (draft.normals, draft.faces.normal_corners) = Default::default();
        } else {
            self.furthest_normal.check(draft.normals.len(), "normals")?;
            draft.normals.insert(0, [0.0; 3]);
        }
        if self.colors.is_empty() {
            self.materials.paint(path.parent().unwrap_or(Path::new("")), &mut draft);
        } else {
            self.colors.resize(draft.positions.len(), NO_COLOR);
            draft.vertex_colors = color::decode(self.colors, false);
        }
        Ok(draft)
    }
}
