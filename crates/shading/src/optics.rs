//! The laws of a smooth or rough boundary. `cosine` is that of the angle of incidence.

use raytile_math::{Wide3, simd::*, sin_cos_turns};

use crate::warp::{lerp, tangents};

/// The cosine between a ray, reversed, and a normal. It is never quite zero, so Fresnel's ratios
/// are defined.
#[inline(always)]
pub(crate) fn incidence_cosine<S: Simd>(direction: Wide3<S>, normal: Wide3<S>) -> f32x16<S> {
    (-direction.dot(normal)).max(f32::EPSILON).min(1.0)
}

/// Snell's law: the cosine of the refracted ray, or 0 if there is none. `ratio` is the index of
/// refraction before the boundary over that beyond it.
#[inline(always)]
pub(crate) fn snell<S: Simd>(cosine: f32x16<S>, ratio: f32x16<S>) -> f32x16<S> {
    let scaled = ratio * cosine;
    scaled.mul_add(scaled, (-ratio).mul_add(ratio, 1.0)).max(0.0).sqrt()
}

/// Fresnel's equations: the share of unpolarised light that is reflected.
#[inline(always)]
pub(crate) fn fresnel<S: Simd>(cosine: f32x16<S>, ratio: f32x16<S>) -> f32x16<S> {
    let refracted = snell(cosine, ratio);
    let across = (ratio * cosine - refracted) / (ratio * cosine + refracted);
    let along = (cosine - ratio * refracted) / (cosine + ratio * refracted);
    across.mul_add(across, along * along) * 0.5
}

/// The share that a thin pane reflects, over all bounces between two faces that each reflect `face`.
#[inline(always)]
pub(crate) fn pane<S: Simd>(face: f32x16<S>) -> f32x16<S> {
    (face + face) / (face + 1.0)
}

/// Schlick's approximation, rising from `head_on` to `grazing`.
#[inline(always)]
pub(crate) fn schlick<S: Simd>(
    head_on: Wide3<S>,
    grazing: Wide3<S>,
    cosine: f32x16<S>,
) -> Wide3<S> {
    let slant = -cosine + 1.0;
    lerp(head_on, grazing, (slant * slant) * (slant * slant) * slant)
}

#[inline(always)]
pub(crate) fn reflect<S: Simd>(
    direction: Wide3<S>,
    normal: Wide3<S>,
    cosine: f32x16<S>,
) -> Wide3<S> {
    normal.mul_add(cosine + cosine, direction)
}

#[inline(always)]
pub(crate) fn refract<S: Simd>(
    direction: Wide3<S>,
    normal: Wide3<S>,
    cosine: f32x16<S>,
    ratio: f32x16<S>,
) -> Wide3<S> {
    normal.mul_add(ratio * cosine - snell(cosine, ratio), direction * ratio)
}

/// The normal of the GGX microfacet that a ray meets, from two numbers in [0, 1): Dupuy and
/// Benyoub, "Sampling Visible GGX Normals with Spherical Caps" (2023).
#[inline(always)]
pub(crate) fn microfacet<S: Simd>(
    direction: Wide3<S>,
    normal: Wide3<S>,
    ggx_alpha: f32x16<S>,
    [area, turns]: [f32x16<S>; 2],
) -> Wide3<S> {
    let [first, second] = tangents(normal);
    let view = Wide3 {
        x: -direction.dot(first) * ggx_alpha,
        y: -direction.dot(second) * ggx_alpha,
        z: incidence_cosine(direction, normal),
    }
    .normalize();
    let rise = (-area + 1.0) * (view.z + 1.0);
    let height = rise - view.z;
    let (radius, (across, along)) =
        ((-height).mul_add(height, 1.0).max(0.0).sqrt(), sin_cos_turns(turns));
    let (x, y) = (radius.mul_add(along, view.x), radius.mul_add(across, view.y));
    first.mul_add(x * ggx_alpha, second.mul_add(y * ggx_alpha, normal * rise)).normalize()
}

/// The GGX distribution, scaled to 1 at its peak, at a normal of this cosine to the surface's.
#[inline(always)]
pub(crate) fn highlight<S: Simd>(cosine: f32x16<S>, alpha_squared: f32x16<S>) -> f32x16<S> {
    let square = (cosine * cosine).min(1.0);
    let root = alpha_squared / square.mul_add(alpha_squared, -square + 1.0);
    (root * root).min(1.0)
}
