//! The space that points sweep out in a whole turn.

use std::f64::consts::TAU;

use crate::{Point, Vector};

/// The corners of the polygon that stands for a circle.
const RING: usize = 32;

/// About `count` points whose convex hull holds `points` at every angle of a turn about the line
/// through `center` along `axis`.
pub fn revolve(points: &[Point], center: Point, axis: Vector, count: usize) -> Vec<Point> {
    let axis = axis.normalize();
    let heights = || points.iter().map(|point| (point - center).dot(&axis));
    let (Some(low), Some(high)) = (heights().reduce(f64::min), heights().reduce(f64::max)) else {
        return Vec::new();
    };
    // A point lies between two rings, and both reach as far out as it does.
    let slabs = (count / RING).clamp(2, 65) - 1;
    let mut radii = vec![0.0_f64; slabs + 1];
    for (point, height) in points.iter().zip(heights()) {
        let slab = (((height - low) / (high - low) * slabs as f64) as usize).min(slabs - 1);
        let radius = (point - center).cross(&axis).norm();
        radii[slab..=slab + 1].iter_mut().for_each(|ring| *ring = ring.max(radius));
    }
    let across = axis.cross(&Vector::ith(axis.iamin(), 1.0)).normalize();
    let corners: [Vector; RING] = std::array::from_fn(|corner| {
        let (sin, cos) = libm::sincos(TAU * corner as f64 / RING as f64);
        (across * cos + axis.cross(&across) * sin) / libm::cos(TAU / 2.0 / RING as f64)
    });
    let ring = |(index, radius): (usize, f64)| {
        let middle = center + axis * (low + (high - low) * index as f64 / slabs as f64);
        corners.map(|corner| middle + corner * radius)
    };
    radii.into_iter().enumerate().flat_map(ring).collect()
}
