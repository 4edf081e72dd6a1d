//! The bounds of what some half-spaces enclose.

use std::ops::RangeInclusive;

use raytile_math::{Aabb, Point, Vector};
use raytile_model::{Form, Object};

use super::space::Space;
use crate::{affine::upright, bounds::magnitude};

/// Fewer enclose nothing. Finding the corners of more would take quadratic time.
pub const FACES: RangeInclusive<usize> = 4..=1024;

/// An outward unit normal and an offset.
pub type Face = (Vector, f64);

/// `None` unless the object is a half-space with no motion of its own.
pub fn face(object: &Object, space: &Space) -> Option<Face> {
    let Form::HalfSpace { point, normal } = object.form else { return None };
    let is_still = object.spin.is_none() && object.velocity == Vector::zeros();
    is_still.then(|| space.within(&object.transform).plane_through(point, normal))
}

/// Cuts each face out of a huge square. `None` if they enclose nothing finite.
pub fn enclosed(faces: &[Face]) -> Option<Aabb> {
    if !FACES.contains(&faces.len()) {
        return None;
    }
    // Small enough that `f64` leaves the corners exact to `f32`.
    let reach = 1e6 * faces.iter().map(|(_, offset)| offset.abs()).fold(0.0, f64::max);
    let (mut all, mut spare) = (Aabb::EMPTY, Vec::new());
    for &(normal, offset) in faces {
        let axes = upright(normal);
        let square = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
        let mut polygon =
            square.map(|[x, y]| axes * Vector::new(x * reach, y * reach, offset)).to_vec();
        for &(normal, offset) in faces {
            // The slack spares the face itself, and any that repeats it.
            clip(&mut polygon, &mut spare, (normal, offset + 16.0 * f64::EPSILON * reach));
        }
        all = all.union(Aabb::of_points(polygon.into_iter().map(Point::from)));
    }
    (all.is_finite() && magnitude(all) < reach / 2.0).then_some(all)
}

/// Keeps the part of a convex polygon that is behind a face.
fn clip(polygon: &mut Vec<Vector>, spare: &mut Vec<Vector>, (normal, offset): Face) {
    let height = |corner: &Vector| normal.dot(corner) - offset;
    if polygon.iter().all(|corner| height(corner) <= 0.0) {
        return;
    }
    spare.clear();
    for (from, to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (start, end) = (height(from), height(to));
        if start <= 0.0 {
            spare.push(*from);
        }
        if (start <= 0.0) != (end <= 0.0) {
            spare.push(from.lerp(to, start / (start - end)));
        }
    }
    std::mem::swap(polygon, spare);
}
