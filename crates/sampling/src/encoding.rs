//! Quick forms of the image's encoding, for judging how visible a difference is.

use raytile_math::Rgba;

/// A colour as the image will hold it, from 0 to 1. Alpha is always linear.
#[inline]
pub(crate) fn encode(color: Rgba, srgb: bool) -> Rgba {
    let linear = color.map(|channel| channel.clamp(0.0, 1.0));
    if !srgb {
        return linear;
    }
    let [red, green, blue, _] = linear.map(quick_srgb);
    [red, green, blue, linear[3]]
}

/// The sRGB curve to within a quarter of an 8-bit level, by a least-squares fit in square roots.
#[inline(always)]
fn quick_srgb(linear: f32) -> f32 {
    let root = linear.sqrt();
    let curve = 0.83435 * root + 0.29891 * root.sqrt() - 0.05668 * linear - 0.07733;
    if linear <= 0.003_130_8 { 12.92 * linear } else { curve }
}

#[cfg(test)]
mod tests {
    use raytile_math::srgb_encode;

    use super::*;

    #[test]
    fn quick_curve_follows_srgb() {
        for linear in (0..=1000).map(|step| (step as f32 / 1000.0).powi(2)) {
            let error = f64::from(quick_srgb(linear)) - srgb_encode(linear.into());
            assert!(error.abs() < 0.25 / 255.0, "{error} at {linear}");
        }
    }
}
