//! The watertight triangle test of Woop, Benthin and Wald (2013).
//!
//! Corners are projected along the ray onto a plane in which the ray is the origin. Neighbours
//! project a shared corner to the same bits and get opposite values on a shared edge, so no ray
//! slips between them.

use raytile_math::{LaneMask, Vec3, Wide3, simd::*};

use super::Plane;
use crate::rays::Rays;

/// The axes in the order that puts a ray's `major` one last.
#[inline(always)]
pub fn axes(major: usize) -> [usize; 3] {
    const AXES: &[[usize; 3]; 3] = &[[1, 2, 0], [2, 0, 1], [0, 1, 2]];
    AXES[major]
}

/// Rays with a common major axis, their coordinates in the order of [`axes`].
#[derive(Clone, Copy)]
pub struct Projection<V> {
    pub origin: Vec3<V>,
    /// How a point's first two coordinates change with its third, when slid back along the ray.
    pub shear: [V; 2],
}

impl<S: Simd> Projection<f32x16<S>> {
    #[inline(always)]
    pub fn of_packet(rays: &Rays<S>, origin: &Wide3<S>, major: usize) -> Self {
        let [x, y, z] = axes(major);
        let backwards = -rays.inverse_direction[z];
        Self {
            origin: Vec3 { x: origin[x], y: origin[y], z: origin[z] },
            shear: [rays.direction[x] * backwards, rays.direction[y] * backwards],
        }
    }
}

impl<S: Simd, V: SimdFloat<S, Element = f32> + ExtractToken<S = S>> Projection<V> {
    #[inline(always)]
    pub fn project(&self, corner: Vec3<V>) -> [V; 2] {
        let Vec3 { x, y, z } = corner - self.origin;
        [z.mul_add(self.shear[0], x), z.mul_add(self.shear[1], y)]
    }

    /// A bit for each lane in which the ray passes through the triangle, its edges included.
    #[inline(always)]
    pub fn pierces(&self, [a, b, c]: [Vec3<V>; 3]) -> u64 {
        let (a, b, c) = (self.project(a), self.project(b), self.project(c));
        // Fusing these products would make an edge's value depend on its direction.
        let u = b[0] * c[1] - b[1] * c[0];
        let v = c[0] * a[1] - c[1] * a[0];
        let w = a[0] * b[1] - a[1] * b[0];
        let (none_below, none_above) = (u.min(v).min(w).simd_ge(0.0), u.max(v).max(w).simd_le(0.0));
        // Both hold for a triangle seen edge-on, which its neighbours stand in for.
        (none_below ^ none_above).to_bitmask()
    }
}

/// As [`Projection::pierces`], for sixteen rays and one triangle.
#[inline(always)]
pub fn pierced<S: Simd>(projection: &Projection<f32x16<S>>, [a, b, c]: [[f32; 3]; 3]) -> LaneMask {
    let simd = projection.origin.x.token();
    let corners = [Vec3::splat(simd, a), Vec3::splat(simd, b), Vec3::splat(simd, c)];
    LaneMask(projection.pierces(corners) as u16)
}

/// Which way round projected corners enclose the ray: 1, −1, or 0 if they do not.
///
/// Exact. A ray on an edge or a corner is taken as moved by (ε, ε²), so that it passes through
/// just one of the triangles that meet there.
pub fn winding([a, b, c]: [[f32; 2]; 3]) -> i32 {
    let side = |p: [f32; 2], q: [f32; 2]| {
        let ([px, py], [qx, qy]) = (p.map(f64::from), q.map(f64::from));
        let leading = [px * qy - py * qx, py - qy, qx - px].into_iter().find(|&term| term != 0.0);
        leading.map_or(0, |term| if term > 0.0 { 1 } else { -1 })
    };
    (side(a, b) + side(b, c) + side(c, a)) / 3
}

/// The unit normal about which the corners run anticlockwise. Worked out in `f64`, since a
/// sliver's would be far off in `f32`.
#[inline(always)]
pub fn unit_normal(corners: [[f32; 3]; 3]) -> [f32; 3] {
    let edge = |to: usize, axis: usize| f64::from(corners[to][axis]) - f64::from(corners[0][axis]);
    let x = edge(1, 1) * edge(2, 2) - edge(1, 2) * edge(2, 1);
    let y = edge(1, 2) * edge(2, 0) - edge(1, 0) * edge(2, 2);
    let z = edge(1, 0) * edge(2, 1) - edge(1, 1) * edge(2, 0);
    let length = (x * x + y * y + z * z).sqrt();
    if length == 0.0 {
        return [1.0, 0.0, 0.0];
    }
    let scale = length.recip();
    [(x * scale) as f32, (y * scale) as f32, (z * scale) as f32]
}

/// A triangle that is an object by itself.
#[derive(Debug)]
pub struct Triangle {
    pub corners: [[f32; 3]; 3],
    pub plane: Plane,
}

impl Triangle {
    /// The `live` lanes whose line passes through the triangle.
    #[inline(always)]
    pub fn covers<S: Simd>(&self, rays: &Rays<S>, origin: Wide3<S>, live: LaneMask) -> LaneMask {
        let mut covered = LaneMask::NONE;
        for (major, lanes) in rays.by_major_axis().into_iter().enumerate() {
            if (lanes & live).any() {
                let ([x, y, z], [a, b, c]) = (axes(major), &self.corners);
                let corners = [[a[x], a[y], a[z]], [b[x], b[y], b[z]], [c[x], c[y], c[z]]];
                covered |= lanes & pierced(&Projection::of_packet(rays, &origin, major), corners);
            }
        }
        covered & live
    }
}
