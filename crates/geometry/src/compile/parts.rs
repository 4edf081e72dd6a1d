//! Booleans under construction: flattened, pruned and bounded as they are put together.

use raytile_math::{Aabb, Vector};
use raytile_model::MaterialId;

use super::envelope::Envelope;
use crate::{
    body::Kind,
    bounds::{MovingBounds, clipped, padded},
};

/// A union of more operands than this is bulky, whatever they are.
const CROWD: usize = 32;

pub struct Part {
    pub draft: Draft,
    pub bounds: MovingBounds,
    /// How many shapes the part has, with every instance counted.
    pub shapes: u32,
    /// See [`Node::is_bulky`](crate::body::Node::is_bulky).
    pub is_bulky: bool,
    pub has_sheets: bool,
    /// Tighter than its bounds, if it is a leaf.
    pub envelope: Option<Box<Envelope>>,
}

pub enum Draft {
    Leaf(u32, Option<Box<Trim>>),
    Union(Vec<Part>),
    Intersection { operands: Vec<Part>, cutters: Vec<Part> },
    Merge(Box<Part>, MaterialId),
}

/// How a leaf can shrink the bounds of a boolean further than its own box does.
pub enum Trim {
    Boundary(Boundary),
    /// A still box along the axes, which fills its bounds but for this margin.
    Block(f64),
}

/// The plane of a half-space, or a plane by itself.
pub struct Boundary {
    pub normal: Vector,
    pub offset: f64,
    /// How far the plane may be from `offset`, by motion or by error.
    pub margin: f64,
    pub is_sheet: bool,
}

impl Boundary {
    /// The part of `bounds` behind the plane, for a `side` of 1, or in front, for −1.
    fn keep(&self, bounds: Aabb, side: f64) -> Aabb {
        if bounds.is_empty() {
            bounds
        } else {
            clipped(bounds, self.normal * side, self.offset * side + self.margin)
        }
    }

    fn keep_inside(&self, bounds: Aabb) -> Aabb {
        let behind = self.keep(bounds, 1.0);
        if self.is_sheet { self.keep(behind, -1.0) } else { behind }
    }
}

impl Part {
    pub fn leaf(index: usize, kind: &Kind, bounds: MovingBounds) -> Self {
        let (draft, is_bulky) = (Draft::Leaf(index as u32, None), kind.is_bulky());
        Self { draft, bounds, shapes: 1, is_bulky, has_sheets: kind.has_sheets(), envelope: None }
    }

    pub fn trimming(mut self, trim: Trim) -> Self {
        if let Trim::Boundary(boundary) = &trim {
            self.bounds = MovingBounds::still(boundary.keep_inside(Aabb::EVERYTHING));
        }
        if let Draft::Leaf(_, own) = &mut self.draft {
            *own = Some(Box::new(trim));
        }
        self
    }

    /// See [`Node::Merge`](crate::body::Node::Merge).
    pub fn merged(mut self, interior: MaterialId) -> Self {
        Self {
            is_bulky: self.is_bulky && matches!(self.draft, Draft::Leaf(..)),
            has_sheets: self.has_sheets,
            envelope: self.envelope.take(),
            bounds: self.bounds,
            shapes: self.shapes,
            draft: Draft::Merge(Box::new(self), interior),
        }
    }

    pub fn union(parts: impl IntoIterator<Item = Self>) -> Option<Self> {
        let mut members = Vec::new();
        parts.into_iter().for_each(|part| part.join(&mut members));
        if members.len() <= 1 {
            return members.pop();
        }
        let bounds = members.iter().fold(MovingBounds::EMPTY, |all, part| all.union(part.bounds));
        let (shapes, is_bulky) = (shapes_in(&members), is_bulky(&members));
        let has_sheets = members.iter().any(|member| member.has_sheets);
        let draft = Draft::Union(members);
        Some(Self { draft, bounds, shapes, is_bulky, has_sheets, envelope: None })
    }

    /// What is in all of `parts` and in none of `taken`; `None` if that is plainly nothing.
    pub fn intersection(parts: Vec<Self>, taken: Vec<Self>) -> Option<Self> {
        let mut bounds = parts.iter().map(|part| part.bounds).reduce(MovingBounds::intersection)?;
        let mut swept = parts.iter().map(|part| part.bounds.swept()).reduce(Aabb::intersection)?;
        let (mut operands, mut cutters) = (Vec::new(), Vec::new());
        for part in parts {
            match part.draft {
                Draft::Intersection { operands: more, cutters: theirs } => {
                    append(&mut operands, more);
                    append(&mut cutters, theirs);
                }
                _ => operands.push(part),
            }
        }
        taken.into_iter().for_each(|part| part.join(&mut cutters));

        for operand in &operands {
            if let Some(Trim::Boundary(boundary)) = operand.trim() {
                swept = boundary.keep_inside(swept);
            }
        }
        swept = cutters.iter().fold(swept, |swept, cutter| cutter.cut_from(swept));
        if swept.is_empty() {
            return None;
        }
        bounds = bounds.intersection(MovingBounds::still(swept));
        cutters.retain(|cutter| !cutter.bounds.swept().intersection(swept).is_empty());
        if operands.len() == 1 && cutters.is_empty() {
            return operands.pop();
        }
        let shapes = shapes_in(&operands) + shapes_in(&cutters);
        // Every ray would meet a second bulky part a packet at a time, whether it needs to or not.
        let has_one_bulk =
            operands.iter().chain(&cutters).filter(|part| part.is_bulky).count() == 1;
        let bulk = operands.iter().position(|operand| operand.is_bulky).filter(|_| has_one_bulk);
        operands.swap(0, bulk.unwrap_or(0));
        let has_sheets = operands.iter().any(|operand| operand.has_sheets);
        let draft = Draft::Intersection { operands, cutters };
        Some(Self { draft, bounds, shapes, is_bulky: bulk.is_some(), has_sheets, envelope: None })
    }

    /// Adds the part to a union's members, or its own members if it is a union too.
    fn join(self, members: &mut Vec<Self>) {
        match self.draft {
            Draft::Union(own) => append(members, own),
            _ => members.push(self),
        }
    }

    fn trim(&self) -> Option<&Trim> {
        let Draft::Leaf(_, trim) = &self.draft else { return None };
        trim.as_deref()
    }

    /// Bounds on what this part, as a cutter, leaves of a box.
    fn cut_from(&self, bounds: Aabb) -> Aabb {
        match self.trim() {
            Some(Trim::Boundary(boundary)) if !boundary.is_sheet => boundary.keep(bounds, -1.0),
            Some(Trim::Block(margin)) => {
                // Whatever sticks out of the block lies beyond one of its sides.
                let core = padded(self.bounds.swept(), -2.0 * margin);
                let beyond = (0..3).flat_map(|axis| {
                    let (mut below, mut above) = (bounds, bounds);
                    (below.max[axis], above.min[axis]) = (core.min[axis], core.max[axis]);
                    [below, above].map(|side| side.intersection(bounds))
                });
                beyond.fold(Aabb::EMPTY, Aabb::union)
            }
            _ => bounds,
        }
    }
}

pub fn is_bulky(members: &[Part]) -> bool {
    members.len() > CROWD || members.iter().any(|member| member.is_bulky)
}

pub fn shapes_in(parts: &[Part]) -> u32 {
    parts.iter().map(|part| part.shapes).sum()
}

/// Moves the shorter list onto the longer, so that flattening a chain takes linear time. Ids, not
/// places in a list, tell which operand came first.
fn append(parts: &mut Vec<Part>, mut more: Vec<Part>) {
    if more.len() > parts.len() {
        std::mem::swap(parts, &mut more);
    }
    parts.append(&mut more);
}
