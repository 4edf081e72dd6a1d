//! The normals of meshes, and where on them rays have landed.

use raytile_math::{LaneMask, Vec3, Wide3, simd::*};
use raytile_model::{Set, at_corners, interpolate};

use super::Triangles;
use crate::{
    csg::Cursor,
    patch::{Patch, Smoothing},
    rays::{BareRays, TINY},
    shapes::triangle::unit_normal,
};

impl Triangles {
    #[simd]
    pub fn describe<'a, S: Simd>(
        &'a self,
        _: S,
        rays: &BareRays<S>,
        at: &Cursor<S>,
        lanes: LaneMask,
        patch: &mut Patch<'a, S>,
    ) {
        let mesh = &*self.mesh;
        patch.is_sheet = !self.is_closed();
        if mesh.is_plain() && mesh.normals.is_none() {
            return patch.normal = self.normals(&at.part, lanes);
        }
        let corners = self.gather(&at.part, lanes);
        patch.normal = unit_normal(corners);
        let points = Barycentric::new(corners, patch.normal, rays.at(at.distance));
        let (primitives, [x, y, z]) = (self.tree.primitives(&at.part, lanes), points.weights);
        if !mesh.is_plain() {
            (patch.tags.set, patch.tags.coordinates) =
                (Some((Set::Mesh(mesh), primitives)), Some(Vec3 { x, y, z }));
        }
        if let Some(given) = &mesh.normals {
            let mut normals = at_corners(&given.corners, &given.normals, &primitives, lanes);
            for normal in &mut normals {
                *normal = on_side_of(patch.normal, *normal);
            }
            patch.smoothing = Some(points.smooth(normals, rays.direction));
        }
    }

    /// From the first corner of each lane's triangle to the other two.
    #[inline(always)]
    pub fn edges<S: Simd>(&self, at: &Cursor<S>, lanes: LaneMask) -> [Wide3<S>; 2] {
        let [a, b, c] = self.gather(&at.part, lanes);
        [b - a, c - a]
    }
}

/// A corner's normal, turned to the side of the triangle's own, which also stands in for a zero.
#[inline(always)]
fn on_side_of<S: Simd>(own: Wide3<S>, given: Wide3<S>) -> Wide3<S> {
    let agreement = own.dot(given);
    Vec3::select(agreement.simd_eq(0.0), own, Vec3::select(agreement.simd_lt(0.0), -given, given))
}

/// Points, each on a triangle.
struct Barycentric<S: Simd> {
    normal: Wide3<S>,
    /// From each point to each corner.
    to_corners: [Wide3<S>; 3],
    /// The barycentric coordinates.
    weights: [f32x16<S>; 3],
}

impl<S: Simd> Barycentric<S> {
    #[inline(always)]
    fn new([a, b, c]: [Wide3<S>; 3], normal: Wide3<S>, point: Wide3<S>) -> Self {
        let (a, b, c) = (a - point, b - point, c - point);
        // Rounding can put a point just outside, and a sliver's areas at zero.
        let least = TINY * TINY;
        let u = b.cross(c).dot(normal).max(least);
        let v = c.cross(a).dot(normal).max(least);
        let w = a.cross(b).dot(normal).max(least);
        let scale = (u + v + w).recip();
        Self { normal, to_corners: [a, b, c], weights: [u * scale, v * scale, w * scale] }
    }

    /// Lifts each point out of the corners' tangent planes, on the side that the ray comes from:
    /// Hanika, "Hacking the Shadow Terminator" (2021).
    #[inline(always)]
    fn smooth(&self, normals: [Wide3<S>; 3], direction: Wide3<S>) -> Smoothing<S> {
        let simd = self.normal.x.token();
        let side = f32x16::splat(simd, 1.0).copysign(-direction.dot(self.normal));
        let mut lift = Wide3::splat(simd, [0.0; 3]);
        for (corner, normal) in normals.into_iter().enumerate() {
            let outwards = normal * side;
            let depth = self.to_corners[corner].dot(outwards).max(0.0);
            lift = outwards.mul_add(depth * self.weights[corner], lift);
        }
        Smoothing { normal: interpolate(normals, self.weights), lift }
    }
}
