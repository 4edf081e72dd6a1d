//! The normals and colours of meshes and particles.

use raytile_math::{LaneMask, Lanes3, Vec3, Wide3, simd::*};
use raytile_model::MeshColors;

use super::{Set, Spheres, Triangles, triangles::corners_of};
use crate::{
    rays::{Rays, TINY},
    shapes::triangle::unit_normal,
    surface::{Patch, Smoothing, take_alike},
};

impl Spheres {
    #[simd]
    pub fn describe<S: Simd>(
        &self,
        simd: S,
        rays: &Rays<S>,
        distance: &f32x16<S>,
        slots: &u32x16<S>,
        lanes: LaneMask,
    ) -> Patch<S> {
        let (mut centers, mut colors) = (Lanes3::default(), Lanes3::default());
        for lane in lanes.lanes() {
            let index = self.blocks().order[slots[lane] as usize] as usize;
            centers.set_lane(lane, self.center(index, rays.time[lane]));
            if let Some(all) = &self.particles.colors {
                colors.set_lane(lane, all[index]);
            }
        }
        let mut patch = Patch::flat(rays.at(*distance) - centers.load(simd));
        if self.particles.colors.is_some() {
            patch.color = Some(colors.load(simd));
        }
        patch
    }
}

impl Triangles {
    #[simd]
    pub fn describe<S: Simd>(
        &self,
        simd: S,
        rays: &Rays<S>,
        distance: &f32x16<S>,
        slots: &u32x16<S>,
        mut lanes: LaneMask,
    ) -> Patch<S> {
        let (mesh, point, zero) = (&*self.mesh, rays.at(*distance), rays.splat3([0.0; 3]));
        let (mut normals, mut colors) = (zero, zero);
        let mut smoothing = Smoothing { normal: zero, lift: zero };
        while let Some((slot, alike)) = take_alike(slots, &mut lanes) {
            let (index, alike) = (self.blocks().order[slot as usize] as usize, alike.load(simd));
            let corners = corners_of(mesh, &self.frame, index);
            let normal = unit_normal(corners);
            normals = Vec3::select(alike, rays.splat3(normal), normals);
            if let Some(MeshColors::PerTriangle(all)) = &mesh.colors {
                colors = Vec3::select(alike, rays.splat3(all[index]), colors);
            }
            if let Some(MeshColors::PerVertex(all)) = &mesh.colors {
                let own = mesh.triangles[index].map(|corner| all[corner as usize]);
                colors = Vec3::select(alike, Facet::new(corners, normal, point).blend(own), colors);
            }
            if let Some(given) = &mesh.normals {
                let own = given.corners[index]
                    .map(|corner| on_side_of(normal, given.normals[corner as usize]));
                let Smoothing { normal, lift } =
                    Facet::new(corners, normal, point).smooth(own, rays.direction);
                smoothing.normal = Vec3::select(alike, normal, smoothing.normal);
                smoothing.lift = Vec3::select(alike, lift, smoothing.lift);
            }
        }
        Patch {
            smoothing: mesh.normals.is_some().then_some(smoothing),
            color: mesh.colors.is_some().then_some(colors),
            is_sheet: !self.is_closed(),
            ..Patch::flat(normals)
        }
    }
}

/// A corner's normal, turned to the side of the triangle's own, which also stands in for a zero.
#[inline(always)]
fn on_side_of(own: [f32; 3], given: [f32; 3]) -> [f32; 3] {
    let agreement = own[0] * given[0] + own[1] * given[1] + own[2] * given[2];
    if agreement == 0.0 { own } else { given.map(|value| value * agreement.signum()) }
}

/// Points on one triangle.
struct Facet<S: Simd> {
    normal: Wide3<S>,
    /// From each point to each corner.
    to_corners: [Wide3<S>; 3],
    /// The barycentric coordinates.
    weights: [f32x16<S>; 3],
}

impl<S: Simd> Facet<S> {
    #[inline(always)]
    fn new([a, b, c]: [[f32; 3]; 3], normal: [f32; 3], point: Wide3<S>) -> Self {
        let simd = point.x.token();
        let normal = Wide3::splat(simd, normal);
        let (a, b, c) = (
            Vec3::splat(simd, a) - point,
            Vec3::splat(simd, b) - point,
            Vec3::splat(simd, c) - point,
        );
        // Rounding can put a point just outside, and a sliver's areas at zero.
        let least = TINY * TINY;
        let u = b.cross(c).dot(normal).max(least);
        let v = c.cross(a).dot(normal).max(least);
        let w = a.cross(b).dot(normal).max(least);
        let scale = (u + v + w).recip();
        Self { normal, to_corners: [a, b, c], weights: [u * scale, v * scale, w * scale] }
    }

    #[inline(always)]
    fn blend(&self, [a, b, c]: [[f32; 3]; 3]) -> Wide3<S> {
        let ([u, v, w], simd) = (self.weights, self.normal.x.token());
        Vec3::splat(simd, a).mul_add(u, Vec3::splat(simd, b).mul_add(v, Wide3::splat(simd, c) * w))
    }

    /// Lifts each point out of the corners' tangent planes, on the side that the ray comes from:
    /// Hanika, "Hacking the Shadow Terminator" (2021).
    #[inline(always)]
    fn smooth(&self, normals: [[f32; 3]; 3], direction: Wide3<S>) -> Smoothing<S> {
        let simd = self.normal.x.token();
        let side = f32x16::splat(simd, 1.0).copysign(-direction.dot(self.normal));
        let mut lift = Wide3::splat(simd, [0.0; 3]);
        for (corner, normal) in normals.into_iter().enumerate() {
            let outwards = Wide3::splat(simd, normal) * side;
            let depth = self.to_corners[corner].dot(outwards).max(0.0);
            lift = outwards.mul_add(depth * self.weights[corner], lift);
        }
        Smoothing { normal: self.blend(normals), lift }
    }
}
