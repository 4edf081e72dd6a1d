//! Quick forms of the image's encoding, for judging how visible a difference is.

use raytile_math::simd::*;

/// Colours as the image will hold them, from 0 to 1. Alpha is always linear.
#[inline(always)]
pub(crate) fn encode<S: Simd>(mut channels: [f32x16<S>; 4], srgb: bool) -> [f32x16<S>; 4] {
    for channel in &mut channels[..3] {
        let linear = channel.max(0.0).min(1.0);
        *channel = if srgb { quick_srgb(linear) } else { linear };
    }
    channels
}

/// The sRGB curve to within a quarter of an 8-bit level, by a least-squares fit in square roots.
#[inline(always)]
fn quick_srgb<S: Simd>(linear: f32x16<S>) -> f32x16<S> {
    let root = linear.sqrt();
    let curve = root * 0.83435 + root.sqrt() * 0.29891 - linear * 0.05668 - 0.07733;
    linear.simd_le(0.003_130_8).select(linear * 12.92, curve)
}

/// The factor by which sRGB encoding scales a small variance of each channel around `color`.
///
/// The square of the curve's slope is close to 0.3 / x, up to that of its straight foot.
#[inline(always)]
pub(crate) fn srgb_slope_squared<S: Simd>(simd: S, color: f32x4<S>) -> f32x4<S> {
    const SCALE: f32 = 0.3;
    const FOOT: f32 = SCALE / (12.92 * 12.92);
    // Alpha, which is at most 1 and not encoded, gets 1 / 1.
    let least = f32x4::load_array(simd, [FOOT, FOOT, FOOT, 1.0]);
    f32x4::load_array(simd, [SCALE, SCALE, SCALE, 1.0]) / color.simd_gt(least).select(color, least)
}

#[cfg(test)]
mod tests {
    use raytile_math::{SimdLevel, dispatch, srgb_encode};

    use super::*;

    #[test]
    fn quick_curve_follows_srgb() {
        for linear in (0..=1000).map(|step| (step as f32 / 1000.0).powi(2)) {
            let quick =
                dispatch!(SimdLevel::best(), simd => quick_srgb(f32x16::splat(simd, linear))[0]);
            let error = f64::from(quick) - srgb_encode(linear.into());
            assert!(error.abs() < 0.25 / 255.0, "{error} at {linear}");
        }
    }
}
