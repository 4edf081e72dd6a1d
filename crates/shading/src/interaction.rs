//! Rays at their hits, and the rays that go on from there.

use raytile_math::{HitPacket, LaneMask, Lanes, RayPacket, Wide3, simd::*};

use crate::{Batch, bsdf::Microfacets, warp::keep_above};

#[derive(Clone, Copy)]
pub(crate) struct Interaction<'a> {
    pub ray: &'a RayPacket,
    pub hit: &'a HitPacket,
}

impl<'a> Batch<'a> {
    #[inline(always)]
    pub(crate) fn interaction(&self, packet: usize) -> Interaction<'a> {
        Interaction { ray: &self.rays[packet], hit: &self.hits[packet] }
    }
}

impl Interaction<'_> {
    #[inline(always)]
    pub fn microfacets<S: Simd>(&self, ggx_alpha: f32x16<S>) -> Microfacets<S> {
        let (simd, hit) = (ggx_alpha.token(), self.hit);
        let (direction, bent) = (self.ray.direction.load(simd), hit.shading_normal.load(simd));
        // Near a smooth mesh's outline the bent normal can face away from the ray.
        let normal = Wide3::select(direction.dot(bent).simd_lt(0.0), bent, hit.normal.load(simd));
        Microfacets { direction, normal, ggx_alpha }
    }

    /// Where rays start that have passed the surface.
    #[inline(always)]
    pub fn beyond<S: Simd>(&self, simd: S) -> Wide3<S> {
        let HitPacket { normal, clearance, position, .. } = self.hit;
        normal.load(simd).mul_add(-clearance.load(simd), position.load(simd))
    }

    /// Rays from the `live` hits. They start beyond the surface in the lanes of `through`.
    #[inline(always)]
    pub fn spawn_rays<S: Simd>(
        &self,
        direction: Wide3<S>,
        through: LaneMask,
        live: LaneMask,
    ) -> RayPacket {
        let (simd, hit) = (direction.x.token(), self.hit);
        let side = Wide3::select(through.load(simd), -hit.normal.load(simd), hit.normal.load(simd));
        RayPacket {
            origin: side.mul_add(hit.clearance.load(simd), hit.position.load(simd)).into(),
            // Bent normals and microfacets can send a ray to the wrong side of the true surface.
            direction: keep_above(direction, side).normalize().into(),
            near: Lanes::splat(0.0),
            far: Lanes::splat(f32::INFINITY),
            time: self.ray.time,
            live,
        }
    }
}
