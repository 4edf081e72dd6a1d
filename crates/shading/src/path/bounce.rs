//! How a path goes on from a vertex, once its direction is drawn.

use raytile_math::{LaneMask, RayPacket, Wide3, simd::*};

use super::{
    PathTracer,
    direct::Vertex,
    queue::{Paths, history},
};
use crate::{bsdf::BsdfSample, glass::Media, warp::peak};

/// What is known of vertices beside their BSDFs.
pub(super) struct Surfaces<S: Simd> {
    /// Those that scatter, even if their paths have no bounce left.
    pub lanes: LaneMask,
    /// Any glass, and that which is smooth.
    pub glass: LaneMask,
    pub smooth: LaneMask,
    /// The blurs for a sky that is seen in them, and through them.
    pub blurs: Option<[f32x16<S>; 2]>,
}

impl PathTracer {
    /// The next rays, and the paths on them. A `random` number plays Russian roulette, which keeps
    /// their RMS throughput above some `least`.
    #[inline(always)]
    pub(super) fn bounce<S: Simd>(
        &self,
        vertex: &Vertex<'_, S>,
        surfaces: &Surfaces<S>,
        sample: &BsdfSample<S>,
        (random, least): (f32x16<S>, f32),
    ) -> (RayPacket, Paths<S>) {
        let (Vertex { paths, receiver, .. }, simd) = (*vertex, random.token());
        let (zero, through) = (f32x16::splat(simd, 0.0), sample.is_transmitted);
        let (broad, narrow) = vertex.bsdf.lobes_of(sample);

        let throughput = paths.throughput.component_mul(sample.weight);
        let worth = (throughput.dot(throughput) * (1.0 / 3.0)).sqrt() * least.recip();
        // The first bounce, and clear glass, are too well stratified to gamble with.
        let is_sure = paths.bounces.simd_eq(0);
        let survival = (is_sure & peak(throughput).simd_gt(0.0)).select(zero + 1.0, worth.min(1.0));
        // Before a matte surface, glass never takes the last bounce, so it does not darken.
        let is_spared =
            paths.history.simd_lt(history::DIFFUSED) & paths.bounces.simd_ge(self.depth);
        let is_free = sample.is_passing | surfaces.glass.load(simd) & is_spared;
        let live = surfaces.lanes
            & (vertex.lanes | LaneMask::of(is_free))
            & LaneMask::of(random.simd_lt(survival));
        let mut rays = vertex.interaction.spawn_rays(sample.direction, LaneMask::of(through), live);
        rays.origin =
            Wide3::select(sample.is_diffuse, receiver.position, rays.origin.load(simd)).into();

        let event = |number: u32| u32x16::splat(simd, number);
        let reflected =
            broad.load(simd).select(event(history::SCATTERED), event(history::MIRRORED));
        let event = sample
            .is_diffuse
            .select(event(history::DIFFUSED), through.select(event(history::REFRACTED), reflected));
        let mut next = Paths {
            throughput: throughput * survival.recip(),
            bounces: is_free.select(paths.bounces, paths.bounces + 1),
            history: paths.history.max(event),
            density: vertex.lanes.load(simd).select(sample.density, zero),
            glint_density: vertex.glints.map_or(
                zero,
                #[inline(always)]
                |glints| glints.density_of(sample),
            ),
            vertex: *receiver,
            sky_share: zero + 1.0,
            blur: zero,
            ceiling: zero + f32::MAX,
            ..*paths
        };
        if let Some(beyond) = vertex.beyond {
            next.media = Media::select(through, beyond, &paths.media);
        }
        if let Some([reflected, refracted]) = surfaces.blurs {
            next.blur =
                next.density.simd_eq(0.0).select(through.select(refracted, reflected), zero);
        }
        if vertex.caustics.is_some() {
            let trail = paths.trail.after(LaneMask::of(through), vertex.glass);
            next.trail = trail.leaving(broad & vertex.receiving, narrow);
        }
        if surfaces.smooth.any() {
            self.pass(vertex, surfaces.smooth & LaneMask::of(through), &mut next);
        }
        (rays, next)
    }

    /// Lets some `lanes` go through smooth glass, as a ray that was aimed from the last vertex would.
    #[inline(always)]
    fn pass<S: Simd>(&self, vertex: &Vertex<'_, S>, lanes: LaneMask, next: &mut Paths<S>) {
        let (Vertex { paths, interaction, .. }, simd) = (*vertex, next.slot.token());
        let (sheet, direction) = (interaction.hit.sheet, interaction.ray.direction.load(simd));
        let (is_unbent, bent) = ((lanes & sheet).load(simd), lanes & !sheet & vertex.glass);
        next.density = is_unbent.select(paths.density, next.density);
        next.glint_density = is_unbent.select(paths.glint_density, next.glint_density);
        next.blur = is_unbent.select(paths.blur, next.blur);
        next.vertex.position.update(is_unbent, paths.vertex.position);
        next.vertex.normal.update(is_unbent, paths.vertex.normal);
        next.trail.kind = is_unbent.select(paths.trail.kind, next.trail.kind);
        let is_kept = is_unbent | bent.load(simd);
        next.sky_share = is_kept.select(self.sky_share(direction, paths, bent), next.sky_share);
        if let Some(sun) = vertex.caustics.and_then(|caustics| caustics.sun.as_ref()) {
            let aimed = bent & LaneMask::of(paths.density.simd_gt(0.0));
            let ceiling = aimed.load(simd).select(sun.ceiling(direction, aimed), paths.ceiling);
            next.ceiling = is_kept.select(ceiling, next.ceiling);
        }
    }
}
