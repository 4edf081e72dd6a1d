//! The watertight triangle test of Woop, Benthin and Wald (2013).
//!
//! Corners are projected along the ray onto a plane in which the ray is the origin. Neighbours
//! project a shared corner to the same bits, and the side of an edge that the ray is on is found
//! exactly, so no ray slips between them or crosses both.

use raytile_math::{LaneMask, Point, SimdLevel, Vec3, Vector, Wide3, simd::*};

use super::Plane;
use crate::{
    lines::{Line, Lines},
    rays::{BareRays, ROUNDING, Rays, TINY},
};

/// Triangles as seen along rays.
pub struct Projected<S: Simd> {
    /// How far each corner is from the ray's origin, along the major axis.
    depths: [f32x16<S>; 3],
    /// Twice the area between the ray and the edge opposite each corner.
    areas: [f32x16<S>; 3],
    pub is_pierced: mask32x16<S>,
    pub is_clockwise: mask32x16<S>,
}

impl<S: Simd> Projected<S> {
    /// The corners are in the order of the line's axes.
    #[inline(always)]
    pub fn of([a, b, c]: [Wide3<S>; 3], line: &Line<S>) -> Self {
        Self::new([project(a, line), project(b, line), project(c, line)])
    }

    /// From corners that have been [projected](project).
    #[inline(always)]
    pub fn new([a, b, c]: [Wide3<S>; 3]) -> Self {
        let areas = [area(b, c), area(c, a), area(a, b)];
        let [mut low, mut high] = extremes(areas);
        // A triangle seen edge-on has no area at all, and its neighbours stand in for it.
        if (low.simd_eq(0.0) ^ high.simd_eq(0.0)).any_true() {
            let [u, v, w] = areas;
            [low, high] = extremes([nudged(u, b, c), nudged(v, c, a), nudged(w, a, b)]);
        }
        let is_clockwise = high.simd_lt(0.0);
        let is_pierced = low.simd_gt(0.0) | is_clockwise;
        Self { depths: [a.z, b.z, c.z], areas, is_pierced, is_clockwise }
    }

    /// How far along the major axis a ray pierces its triangle. The areas are precise even in a
    /// sliver, so the point is within rounding of both.
    #[inline(always)]
    pub fn depth(&self) -> f32x16<S> {
        let ([u, v, w], [a, b, c]) = (self.areas, self.depths);
        v.mul_add(b - a, w * (c - a)) / (u + v + w) + a
    }
}

/// A quick form of the test, for [projected](project) corners and the whole line, that may say yes
/// near an edge. Rounding two products keeps their order, or makes them equal.
#[inline(always)]
pub fn may_pierce<S: Simd>([a, b, c]: [Wide3<S>; 3]) -> mask32x16<S> {
    let [low, high] =
        extremes([b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x]);
    low.simd_ge(0.0) | high.simd_le(0.0)
}

#[inline(always)]
pub fn project<S: Simd>(corner: Wide3<S>, line: &Line<S>) -> Wide3<S> {
    let Vec3 { x, y, z } = corner - line.origin;
    Vec3 { x: (-z).mul_add(line.shear[0], x), y: (-z).mul_add(line.shear[1], y), z }
}

#[inline(always)]
fn area<S: Simd>(from: Wide3<S>, to: Wide3<S>) -> f32x16<S> {
    difference_of_products([from.x, to.y], [from.y, to.x])
}

#[inline(always)]
fn extremes<S: Simd>([u, v, w]: [f32x16<S>; 3]) -> [f32x16<S>; 2] {
    [u.min(v).min(w), u.max(v).max(w)]
}

/// Has the sign of `area` once the ray is moved by (ε, ε²), off any edge or corner that it is on.
#[inline(always)]
fn nudged<S: Simd>(area: f32x16<S>, from: Wide3<S>, to: Wide3<S>) -> f32x16<S> {
    area.simd_eq(0.0).select(from.y.simd_eq(to.y).select(to.x - from.x, from.y - to.y), area)
}

/// `a × b − c × d` to within two roundings of the result, so with the right sign: Kahan's
/// algorithm, or without fused multiply-add, exact products in `f64`.
#[inline(always)]
fn difference_of_products<S: Simd>([a, b]: [f32x16<S>; 2], [c, d]: [f32x16<S>; 2]) -> f32x16<S> {
    if SimdLevel::of(a.token()).has_fma() {
        let product = c * d;
        return a.mul_sub(b, product) + (-c).mul_add(d, product);
    }
    let (a, b, c, d) = (a.widen(), b.widen(), c.widen(), d.widen());
    (a.0 * b.0 - c.0 * d.0).narrow(a.1 * b.1 - c.1 * d.1)
}

/// The unit normal about which the corners run anticlockwise.
#[inline(always)]
pub fn unit_normal<S: Simd>([a, b, c]: [Wide3<S>; 3]) -> Wide3<S> {
    let (u, v) = (b - a, c - a);
    let normal = Vec3 {
        x: difference_of_products([u.y, v.z], [u.z, v.y]),
        y: difference_of_products([u.z, v.x], [u.x, v.z]),
        z: difference_of_products([u.x, v.y], [u.y, v.x]),
    };
    // Scaled up, the square of a tiny triangle's area does not vanish. One with no area faces x.
    let normal = normal * TINY.recip();
    Vec3 { x: normal.x + TINY, ..normal }.normalize()
}

/// The same for one triangle, in double precision.
pub fn exact_normal([a, b, c]: [Point; 3]) -> Vector {
    (b - a).cross(&(c - a)).try_normalize(0.0).unwrap_or_else(Vector::x)
}

/// A triangle that is an object by itself.
#[derive(Debug)]
pub struct Triangle {
    pub corners: [[f32; 3]; 3],
    pub plane: Plane,
    /// Through each edge, square to the triangle and facing out.
    edges: Box<[Plane; 3]>,
    /// How far those may be from the stored corners.
    edge_error: f32,
}

impl Triangle {
    pub fn new(exact: [Point; 3]) -> Self {
        let normal = exact_normal(exact);
        let edges = [0, 1, 2].map(|edge| {
            let outwards = (exact[(edge + 1) % 3] - exact[edge]).cross(&normal);
            Plane::through(exact[edge], outwards.try_normalize(0.0).unwrap_or_default())
        });
        let magnitude = exact.iter().map(|corner| corner.coords.amax()).fold(0.0, f64::max);
        Self {
            corners: exact.map(|corner| corner.cast::<f32>().into()),
            plane: Plane::through(exact[0], normal),
            edges: Box::new(edges),
            edge_error: 2.0 * ROUNDING * magnitude as f32,
        }
    }

    /// The `live` lanes whose line passes through the triangle, given the distance to its plane
    /// and the error in that.
    #[inline(always)]
    pub fn covers<S: Simd>(
        &self,
        rays: &Rays<S>,
        origin: Wide3<S>,
        [distance, error]: [f32x16<S>; 2],
        live: LaneMask,
    ) -> LaneMask {
        let (point, mut outside) = (rays.direction.mul_add(distance, origin), rays.splat(f32::MIN));
        for edge in &*self.edges {
            outside = outside.max(point.dot(rays.splat3(edge.normal)) - edge.offset);
        }
        let margin = (error * 4.0).mul_add(rays.direction.magnitude(), self.edge_error);
        let is_clear = LaneMask::of(outside.abs().simd_gt(margin));
        let covered = live & is_clear & LaneMask::of(outside.simd_lt(0.0));
        if (live & !is_clear).is_empty() {
            return covered;
        }
        covered | self.is_pierced(rays.simd, &BareRays { origin, ..rays.bare }, live & !is_clear)
    }

    /// The watertight test, for the few rays near an edge.
    #[inline(never)]
    #[simd]
    fn is_pierced<S: Simd>(&self, simd: S, rays: &BareRays<S>, mut live: LaneMask) -> LaneMask {
        let (mut lines, mut pierced) = (Lines::default(), LaneMask::NONE);
        lines.set(&rays.prepare(), f32x16::splat(simd, 0.0));
        while let Some((line, lanes)) = lines.take_alike(simd, &mut live) {
            let ([x, y, z], [a, b, c]) = (line.axes.map(|axis| axis as usize), &self.corners);
            let corners = [
                rays.splat3([a[x], a[y], a[z]]),
                rays.splat3([b[x], b[y], b[z]]),
                rays.splat3([c[x], c[y], c[z]]),
            ];
            pierced |= lanes & LaneMask::of(Projected::of(corners, &line).is_pierced);
        }
        pierced
    }
}
