//! Groups parts, with a tree over them if they are many.

use raytile_math::{
    Aabb, Point, Vector,
    nalgebra::{Affine3, Matrix3},
};

use super::{
    affine,
    leaves::rounded,
    parts::{Part, is_bulky},
};
use crate::{
    body::{Group, Member, Rod},
    bounds::{MovingBounds, magnitude, padded, transformed},
    bvh::{self, Bounds, Bvh, Grain, Outline, Pieces},
    placement::{linear_part, stretch},
    rays::ROUNDING,
};

/// What holds a leaf better than a box that moves in a straight line.
pub enum Closer {
    /// A still shape within `radius` of the line between two points.
    Rod {
        ends: [Point; 2],
        radius: f64,
    },
    /// A still triangle, to within `margin`.
    Triangle {
        corners: [Point; 3],
        margin: f64,
    },
    Orbit(Orbit),
}

/// A box that spins about the z axis of a moving space.
pub struct Orbit {
    pub bounds: Aabb,
    /// Turns for each unit of time.
    pub rate: f64,
    pub to_body: Affine3<f64>,
    pub velocity: Vector,
    pub margin: f64,
}

impl Orbit {
    /// `None` if it turns too far in that time for a straight line to follow it.
    fn bounds_during(&self, times: [f64; 2]) -> Option<MovingBounds> {
        let angles = times.map(|time| time * self.rate * std::f64::consts::TAU);
        let swing = (angles[1] - angles[0]).abs();
        if swing > 2.0 {
            return None;
        }
        let corners = self.bounds.corners().map(|corner| corner.xy().coords.norm());
        let radius = corners.into_iter().fold(0.0, f64::max) * stretch(&linear_part(&self.to_body));
        let ends = [0, 1].map(|end| {
            let (sin, cos) = libm::sincos(angles[end]);
            let turn =
                affine(Matrix3::new(cos, -sin, 0.0, sin, cos, 0.0, 0.0, 0.0, 1.0), Vector::zeros());
            let (bounds, travel) =
                (transformed(self.bounds, &(self.to_body * turn)), self.velocity * times[end]);
            Aabb { min: bounds.min + travel, max: bounds.max + travel }
        });
        // The error of linear interpolation is at most an eighth of the second derivative.
        Some(MovingBounds(ends).padded(radius * swing * swing / 8.0 + self.margin))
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
            || matches!(part.closer.as_deref(), Some(Closer::Orbit(_)))
    };
    let half_time = if parts.iter().any(is_moving) { half_time } else { 0.0 };
    let pieces = Pieces::cut(parts.len(), |index| outline(&parts[index]));
    let bounds = |piece: usize, times: [f32; 2]| match pieces.bounds(piece) {
        Some(bounds) => [bounds; 2],
        None => bounds_during(&parts[piece], times, half_time).0.map(Bounds::from),
    };
    let mut bvh = bvh::build(pieces.count(), Grain::Single, half_time, bounds).bvh;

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
    let closer = match part.closer.as_deref() {
        Some(Closer::Orbit(orbit)) => orbit.bounds_during(times),
        _ => None,
    };
    closer.unwrap_or_else(|| part.bounds.between(times.map(|time| time / f64::from(half_time))))
}

fn outline(part: &Part) -> Option<Outline> {
    let (corners, radius) = match *part.closer.as_deref()? {
        Closer::Rod { ends: [from, to], radius } => ([from, to, to], radius),
        Closer::Triangle { corners, margin } => (corners, margin),
        Closer::Orbit(_) => return None,
    };
    Some(Outline { corners: corners.map(|corner| rounded(corner.coords)), radius: radius as f32 })
}

/// The cylinder around a part, if that is far narrower than its box.
fn rod(part: &Part) -> Option<Box<Rod>> {
    let Closer::Rod { ends: [from, to], radius } = *part.closer.as_deref()? else { return None };
    let (size, along) = (part.bounds.swept().size(), to - from);
    let middle_side = size.sum() - size.max() - size.min();
    (middle_side > 16.0 * radius).then(|| {
        let (center, axis) = (rounded(from.coords + along / 2.0), rounded(along.normalize()));
        Box::new(Rod { center, axis, radius: radius as f32 })
    })
}
