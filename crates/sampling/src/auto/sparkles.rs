//! How many samples it takes not to lose light that paths find only by chance, such as that of a
//! lamp behind glass.
//!
//! If the pixels that have missed it stopped, and those that have met it went on and diluted it,
//! most would be lost. So what one pixel meets counts for its whole cell, and a cell that has met
//! nothing goes on until a sparkle among all its samples would no longer show.

use raytile_math::{CELL, simd::*};

use super::pixel::Pixel;
use crate::encoding;

/// A pixel owes its light to a few samples if its variance is this many squares of its mean.
const RARITY: f32 = 4.0;

/// At the cap, an error of this many times the `noise` is a sparkle, and its pixel goes on.
pub(super) const SPARKLING: f32 = 3.5;

/// So do those this near, to find as much light as it loses. A whole cell would make glints dear.
pub(super) const SPARKLE_REACH: usize = 2;

/// The variance that rare light gives a sample, anywhere in a cell.
pub(super) struct Sparkles<S: Simd>(f32x4<S>);

impl<S: Simd> Sparkles<S> {
    #[inline(always)]
    pub fn of(simd: S, pixels: &[Pixel]) -> Self {
        let (none, mut count) = (f32x4::splat(simd, 0.0), 0.0);
        let mut sum = none;
        for pixel in pixels.iter().filter(|pixel| pixel.count > 0) {
            let [mean, variance] = pixel.moments(simd, pixel.count);
            sum += variance.simd_gt(mean * mean * RARITY).select(variance, none);
            count += 1.0;
        }
        Self(sum * f32x4::load_array(simd, [1.0, 1.0, 1.0, 0.0]) / count)
    }

    /// The samples that bring a pixel's error down to `noise`, from the sparkles that were seen
    /// and from one as bright as `unseen`.
    #[inline(always)]
    pub fn samples_for(&self, pixel: &Pixel, unseen: f32, noise: f32, srgb: bool) -> f32 {
        let simd = self.0.token();
        let mut gain = f32x4::splat(simd, 1.0);
        if srgb {
            gain = encoding::srgb_slope_squared(simd, f32x4::load_array(simd, pixel.mean));
        }
        let seen = (self.0 * gain).reduce_max() / (noise * noise);
        let slope = gain[0].min(gain[1]).min(gain[2]).sqrt();
        seen.max(unseen * slope / ((CELL * CELL) as f32 * noise))
    }
}
