//! Turns parts into nodes, with a tree over those that are many.

use std::sync::Arc;

use super::{
    envelope::Envelope,
    parts::{Draft, Part, is_bulky, shapes_in},
};
use crate::{
    affine::rounded,
    body::{Group, Intersection, Member, Merge, Node, Rod},
    bounds::{MovingBounds, magnitude, padded},
    bvh::{self, Bounds, Bvh, LeafSize, Outline, Pieces},
    rays::ROUNDING,
};

/// A union of up to this many bounded operands gets no tree.
const MOST_LISTED: usize = 12;

impl Part {
    pub fn into_node(self, half_time: f32) -> Node {
        match self.draft {
            Draft::Leaf(index, _) => Node::Leaf(index),
            Draft::Merge(part, interior) => {
                let (solid, size) = (part.into_node(half_time), self.bounds.swept().size().norm());
                Node::Merge(Arc::new(Merge { solid, interior, size, is_bulky: self.is_bulky }))
            }
            Draft::Union(members) => Node::Union(Arc::new(group(members, half_time, MOST_LISTED))),
            Draft::Intersection { operands, cutters } => {
                Node::Intersection(Arc::new(Intersection {
                    is_bulky: self.is_bulky,
                    has_sheets: self.has_sheets,
                    has_fewer_cutters: shapes_in(&cutters) < shapes_in(&operands),
                    operands: operands.into_iter().map(|part| part.into_node(half_time)).collect(),
                    cutters: (!cutters.is_empty()).then(|| group(cutters, half_time, MOST_LISTED)),
                }))
            }
        }
    }
}

/// Groups parts, with a tree over the bounded ones if there are more than `most_listed`.
pub fn group(mut parts: Vec<Part>, half_time: f32, most_listed: usize) -> Group {
    let is_bulky = is_bulky(&parts);
    // What the quick members find limits how far the slow ones have to look.
    parts.sort_by_key(|part| (part.is_bulky, part.shapes));
    let (mut bounded, unbounded): (Vec<_>, Vec<_>) =
        parts.into_iter().partition(|part| part.bounds.swept().is_finite());
    let bvh = (bounded.len() > most_listed).then(|| tree(&mut bounded, half_time));
    let member = |part: Part| {
        let swept = part.bounds.swept();
        let corners = Bounds::from(padded(swept, f64::from(ROUNDING) * magnitude(swept))).corners();
        Member { rod: rod(&part), node: part.into_node(half_time), corners }
    };
    Group {
        bounded: bounded.into_iter().map(member).collect(),
        unbounded: unbounded.into_iter().map(|part| part.into_node(half_time)).collect(),
        bvh,
        is_bulky,
    }
}

/// Builds a tree over parts, and puts them in the order of its leaves.
fn tree(parts: &mut Vec<Part>, half_time: f32) -> Bvh {
    let is_moving = |part: &Part| {
        part.bounds.0[0] != part.bounds.0[1]
            || matches!(part.envelope.as_deref(), Some(Envelope::Orbit(_)))
    };
    let half_time = if parts.iter().any(is_moving) { half_time } else { 0.0 };
    let pieces = Pieces::cut(parts.len(), |index| outline(&parts[index]));
    let bounds = |piece: usize, times: [f32; 2]| match pieces.bounds(piece) {
        Some(bounds) => [bounds; 2],
        None => bounds_during(&parts[piece], times, half_time).0.map(Bounds::from),
    };
    let mut bvh = bvh::build(pieces.count(), LeafSize::Single, half_time, bounds).bvh;

    let mut unsorted: Vec<Option<Part>> = parts.drain(..).map(Some).collect();
    let mut numbers = vec![0; unsorted.len()];
    bvh.renumber_leaves(|piece| {
        let index = pieces.primitive(piece);
        if let Some(part) = unsorted[index].take() {
            numbers[index] = parts.len();
            parts.push(part);
        }
        numbers[index]
    });
    bvh
}

fn bounds_during(part: &Part, times: [f32; 2], half_time: f32) -> MovingBounds {
    if half_time == 0.0 {
        return part.bounds;
    }
    let times = times.map(f64::from);
    let envelope = match part.envelope.as_deref() {
        Some(Envelope::Orbit(orbit)) => orbit.bounds_during(times),
        _ => None,
    };
    envelope.unwrap_or_else(|| part.bounds.between(times.map(|time| time / f64::from(half_time))))
}

fn outline(part: &Part) -> Option<Outline> {
    let (corners, radius) = match *part.envelope.as_deref()? {
        Envelope::Rod { ends: [from, to], radius } => ([from, to, to], radius),
        Envelope::Triangle { corners, margin } => (corners, margin),
        Envelope::Orbit(_) => return None,
    };
    let [a, b, c] = corners.map(|corner| rounded(corner.coords));
    Some(Outline { corners: [a, b, c, a], radius: radius as f32 })
}

/// The cylinder around a part, if that is far narrower than its box.
fn rod(part: &Part) -> Option<Box<Rod>> {
    let Envelope::Rod { ends: [from, to], radius } = *part.envelope.as_deref()? else {
        return None;
    };
    let (size, along) = (part.bounds.swept().size(), to - from);
    let middle_side = size.sum() - size.max() - size.min();
    (middle_side > 16.0 * radius).then(|| {
        let (center, axis) = (rounded(from.coords + along / 2.0), rounded(along.normalize()));
        Box::new(Rod { center, axis, radius: radius as f32 })
    })
}
