//! Small vector helpers: blends, mirrors, and directions around an axis.

use raytile_math::{Wide3, simd::*, sin_cos_turns};

/// `from` at `share` 0, `to` at 1.
#[inline(always)]
pub(crate) fn lerp<S: Simd>(from: Wide3<S>, to: Wide3<S>, share: f32x16<S>) -> Wide3<S> {
    (to - from).mul_add(share, from)
}

/// The same value in all three components.
#[inline(always)]
pub(crate) fn grey<S: Simd>(value: f32x16<S>) -> Wide3<S> {
    Wide3 { x: value, y: value, z: value }
}

/// The largest component.
#[inline(always)]
pub(crate) fn peak<S: Simd>(color: Wide3<S>) -> f32x16<S> {
    color.x.max(color.y).max(color.z)
}

/// `direction`, mirrored in the surface if it points below it.
#[inline(always)]
pub(crate) fn keep_above<S: Simd>(direction: Wide3<S>, normal: Wide3<S>) -> Wide3<S> {
    normal.mul_add(direction.dot(normal).min(0.0) * -2.0, direction)
}

/// Two unit vectors square to `axis` and each other: Duff et al., "Building an Orthonormal Basis,
/// Revisited" (2017).
#[inline(always)]
pub(crate) fn tangents<S: Simd>(axis: Wide3<S>) -> [Wide3<S>; 2] {
    let Wide3 { x, y, z } = axis;
    let sign = f32x16::splat(x.token(), 1.0).copysign(z);
    let scale = -(sign + z).recip();
    let mixed = x * y * scale;
    [
        Wide3 { x: (sign * x * x).mul_add(scale, 1.0), y: sign * mixed, z: -sign * x },
        Wide3 { x: mixed, y: (y * y).mul_add(scale, sign), z: -y },
    ]
}

/// The mean of the components.
#[inline(always)]
pub(crate) fn mean<S: Simd>(color: Wide3<S>) -> f32x16<S> {
    (color.x + color.y + color.z) * 3_f32.recip()
}

/// A direction about `normal` whose density is its cosine over π, from two numbers in [0, 1).
#[inline(always)]
pub(crate) fn cosine_weighted<S: Simd>(
    normal: Wide3<S>,
    [area, turns]: [f32x16<S>; 2],
) -> Wide3<S> {
    around(normal, [area.sqrt(), (-area + 1.0).sqrt()], turns)
}

/// As [`cosine_weighted`], through a point on the unit sphere that rests on the surface. The same
/// numbers give like directions for like normals, so they stay stratified on a bumpy surface.
/// On a flat one they are a little less even.
#[inline(always)]
pub(crate) fn cosine_by_sphere<S: Simd>(
    normal: Wide3<S>,
    [height, turns]: [f32x16<S>; 2],
) -> Wide3<S> {
    let (radius, (across, along)) = ((height * (-height + 1.0)).sqrt() * 2.0, sin_cos_turns(turns));
    let point = Wide3 { x: radius * along, y: height.mul_add(2.0, -1.0), z: radius * across };
    // A little more than the normal keeps the sum from vanishing.
    normal.mul_add(f32x16::splat(height.token(), 1.0 + 1e-5), point).normalize()
}

/// The direction so many turns about `axis` whose cosine to it is 1 − `drop`.
#[inline(always)]
pub(crate) fn in_cone<S: Simd>(axis: Wide3<S>, drop: f32x16<S>, turns: f32x16<S>) -> Wide3<S> {
    around(axis, [(drop * (-drop + 2.0)).sqrt(), -drop + 1.0], turns)
}

/// Picks the first of two with probability `share`, and stretches `random` to serve again.
#[inline(always)]
pub(crate) fn pick<S: Simd>(random: &mut f32x16<S>, share: f32x16<S>) -> mask32x16<S> {
    let is_first = random.simd_lt(share);
    let stretched =
        is_first.select(*random, *random - share) / is_first.select(share, -share + 1.0);
    *random = stretched.min(1.0 - f32::EPSILON);
    is_first
}

/// Veach's power heuristic: the weight of a sample drawn with one density, beside another.
#[inline(always)]
pub(crate) fn mis_weight<S: Simd>(own: f32x16<S>, other: f32x16<S>) -> f32x16<S> {
    let ratio = (other / own).min(1e15);
    ratio.mul_add(ratio, 1.0).recip()
}

/// The unit vector at an angle of this sine and cosine from `axis`, so many turns around it.
#[inline(always)]
pub(crate) fn around<S: Simd>(
    axis: Wide3<S>,
    [sine, cosine]: [f32x16<S>; 2],
    turns: f32x16<S>,
) -> Wide3<S> {
    let ([first, second], (across, along)) = (tangents(axis), sin_cos_turns(turns));
    first.mul_add(sine * along, second.mul_add(sine * across, axis * cosine))
}
