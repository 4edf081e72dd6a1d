//! The space that a set is stored in.

use rayon::prelude::*;
use raytile_math::{Aabb, Frame};

use crate::{bvh::Bounds, rays::ROUNDING};

/// The rounding error of a coordinate in a set's own frame, where none is much above one.
pub const MARGIN: f32 = ROUNDING;

/// The frame that puts points, and a `least_size`, within a unit of the origin.
pub fn frame_of(points: &[[f32; 3]], least_size: f32) -> Frame {
    let boxes = points.par_iter().with_min_len(1 << 14).map(|&point| Bounds::new(point, point));
    let bounds = Aabb::from(boxes.reduce(Bounds::empty, Bounds::union));
    if bounds.is_empty() {
        Frame::IDENTITY
    } else {
        Frame::around(bounds.center(), bounds.size().max().max(least_size.into()))
    }
}

#[inline(always)]
pub fn framed(frame: &Frame, point: [f32; 3]) -> [f32; 3] {
    let along = |axis: usize| ((f64::from(point[axis]) - frame.origin[axis]) * frame.scale) as f32;
    [along(0), along(1), along(2)]
}
