//! Takes the translucent surfaces in front of the camera one at a time.

use raytile_math::{ColorPacket, HitPacket, LaneMask, Lanes, RayPacket, Wide3, simd::*};

use crate::{
    Batch, Tracer,
    interaction::Interaction,
    materials::MaterialTable,
    wave::{FAINT, MAX_CROSSINGS},
};

/// Gives `shade` each surface along the camera's rays as if it were opaque and the first, and blends
/// their colours. Glass is left to it, since what lies behind that is seen through a medium.
#[inline(always)]
pub(crate) fn blend<S: Simd>(
    simd: S,
    table: &MaterialTable,
    camera: Batch<'_>,
    tracer: &mut dyn Tracer,
    colors: &mut [ColorPacket],
    mut shade: impl FnMut(Batch<'_>, &mut dyn Tracer, &mut [ColorPacket]),
) {
    if camera.hits.iter().all(|hit| veil(simd, table, hit).0.is_empty()) {
        return shade(camera, tracer, colors);
    }
    let (mut rays, mut hits) = (camera.rays.to_vec(), camera.hits.to_vec());
    let (count, zero) = (hits.len(), f32x16::splat(simd, 0.0));
    // The share of each sample that has come this far.
    let mut left = vec![Lanes::splat(1.0); count];
    let mut layer = vec![ColorPacket::default(); count];
    colors[..count].fill(ColorPacket::default());
    for _ in 0..MAX_CROSSINGS {
        let (mut onwards, mut shares) = (Vec::<RayPacket>::new(), Vec::new());
        for ((ray, hit), left) in rays.iter().zip(&mut hits).zip(&mut left) {
            let ((veiled, opacity), before) = (veil(simd, table, hit), left.load(simd));
            let after = veiled.load(simd).select(before * (-opacity + 1.0), zero);
            let live = LaneMask::of(after.simd_gt(FAINT));
            let after = live.load(simd).select(after, zero);
            onwards.push(Interaction { ray, hit }.spawn_rays(ray.direction.load(simd), live, live));
            // This undoes the material's own opacity, with a little to spare for rounding.
            let own = hit.translucent.load(simd).select(hit.opacity.load(simd), zero + 1.0);
            hit.opacity = veiled.load(simd).select(own / opacity * (1.0 + 1e-6), own).into();
            hit.translucent |= veiled;
            hit.found &= !veiled | LaneMask::of(opacity.simd_gt(0.0));
            shares.push(before - after);
            *left = after.into();
        }
        shade(Batch { rays: &rays, hits: &hits, ..camera }, tracer, &mut layer);
        for ((color, own), &share) in colors.iter_mut().zip(&layer).zip(&shares) {
            let (counts, sum) = (share.simd_gt(0.0), color.rgb.load(simd));
            color.rgb = Wide3::select(counts, own.rgb.load(simd).mul_add(share, sum), sum).into();
            let sum = color.alpha.load(simd);
            color.alpha = counts.select(own.alpha.load(simd).mul_add(share, sum), sum).into();
        }
        if onwards.iter().all(|ray| ray.live.is_empty()) {
            break;
        }
        rays = onwards;
        tracer.closest(&rays, &mut hits);
    }
}

/// The lanes that hit a translucent surface other than glass, and its opacity.
#[inline(always)]
fn veil<S: Simd>(simd: S, table: &MaterialTable, hit: &HitPacket) -> (LaneMask, f32x16<S>) {
    let (translucent, opacity) = table.opacity(simd, hit);
    (translucent & !table.glass(simd, hit), opacity)
}
