//! What paths take from photons, and when they leave the sun to them.

use raytile_math::{LaneMask, RayPacket, Wide3, simd::*};

use super::{
    direct::Vertex,
    film::Film,
    queue::{history, photons},
};
use crate::{
    Sky,
    caustics::{Caustics, Irradiance},
    warp::mean,
};

/// Adds the light that photons have brought to the broad lobes of vertices.
#[inline(always)]
pub(super) fn gather_photons<S: Simd>(
    caustics: &Caustics,
    vertex: &Vertex<'_, S>,
    film: &mut Film<'_>,
) {
    let Vertex { interaction, paths, bsdf, .. } = vertex;
    let (simd, lanes) = (paths.slot.token(), vertex.lanes & bsdf.has_broad_lobe());
    let unseen = LaneMask::of(paths.history.simd_eq(history::DIFFUSED));
    let Irradiance { light, toward } = caustics.irradiance(simd, interaction.hit, lanes, unseen);
    let lit = LaneMask::of(mean(light).simd_gt(0.0));
    if lit.any() {
        let value = bsdf.broad(toward * mean(light).recip());
        film.add(paths.slot, lit, value.component_mul(light).component_mul(paths.throughput));
    }
}

/// The state of paths that have left `broad` or `narrow` lobes, or gone on `unbent`.
#[inline(always)]
pub(super) fn photons_after<S: Simd>(
    before: u32x16<S>,
    (broad, narrow): (LaneMask, LaneMask),
    unbent: LaneMask,
) -> u32x16<S> {
    let (simd, none) = (before.token(), u32x16::splat(before.token(), photons::NONE));
    let is_retraced = narrow.load(simd) & before.simd_ne(none);
    let after = is_retraced.select(u32x16::splat(simd, photons::RETRACED), none);
    let after = broad.load(simd).select(u32x16::splat(simd, photons::GATHERED), after);
    unbent.load(simd).select(before, after)
}

/// The share of the sky's light that a ray aimed from each vertex still has to bring. Photons have
/// brought the rest over its narrow lobes.
#[inline(always)]
pub(super) fn left_by_photons<S: Simd>(
    caustics: &Caustics,
    sky: &Sky,
    vertex: &Vertex<'_, S>,
    toward: Wide3<S>,
    lanes: LaneMask,
) -> f32x16<S> {
    let Vertex { receiver, paths, bsdf, .. } = vertex;
    let is_retraced = paths.photons.simd_ne(photons::NONE) & bsdf.narrow_share().simd_gt(0.0);
    let (simd, lanes) = (toward.x.token(), lanes & LaneMask::of(is_retraced));
    if lanes.is_empty() {
        return f32x16::splat(simd, 1.0);
    }
    let line = RayPacket {
        origin: receiver.position.into(),
        direction: toward.into(),
        ..RayPacket::default()
    };
    let radiance = sky.radiance(toward, f32x16::splat(simd, 0.0), lanes);
    let narrow = bsdf.narrow_part(toward, bsdf.evaluate(toward).value);
    -(narrow * caustics.share(&line, radiance, None, lanes)) + 1.0
}
