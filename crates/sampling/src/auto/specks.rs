//! How many samples it takes not to lose a speck.
//!
//! A pixel whose first samples all miss one has no variance, and would stop. Its error is known
//! all the same, from the speck's coverage and colour.

use raytile_math::{Rect, Rgba, nalgebra::Vector2, simd::*};

use super::noise::SIDE;
use crate::{Speck, encoding};

/// After this many hits, a pixel's own variance can be trusted.
const ENOUGH_HITS: f32 = 12.0;

/// The places of a cell's pixels that get nearly all of a speck's light through a filter.
pub(super) fn pixels_near(
    speck: &Speck,
    filter_radius: f32,
    cell: Rect,
) -> impl Iterator<Item = usize> {
    let [from, to] = speck.path.map(Vector2::from);
    let reach = speck.radius + (0.75 * filter_radius).max(0.75);
    let span = move |axis: usize, length: u32| {
        let (low, high) = (from[axis].min(to[axis]) - reach, from[axis].max(to[axis]) + reach);
        low as usize..(high.ceil() as usize).min(length as usize)
    };
    let pixels = span(1, cell.height).flat_map(move |y| span(0, cell.width).map(move |x| [x, y]));
    let is_near = move |&[x, y]: &[usize; 2]| {
        let (offset, path) = (Vector2::new(x as f32 + 0.5, y as f32 + 0.5) - from, to - from);
        let along = offset.dot(&path) / path.norm_squared().max(f32::MIN_POSITIVE);
        (offset - path * along.clamp(0.0, 1.0)).norm_squared() <= reach * reach
    };
    pixels.filter(is_near).map(|[x, y]| (y + 1) * SIDE + x + 1)
}

/// The samples for a pixel that has seen only `mean`: enough to hit the speck often, or to bring
/// its error below `noise`.
#[inline(always)]
pub(super) fn samples_to_find<S: Simd>(
    simd: S,
    speck: &Speck,
    mean: Rgba,
    noise: f32,
    srgb: bool,
) -> f32 {
    let mean = f32x4::load_array(simd, mean);
    let contrast = f32x4::load_array(simd, speck.color) - mean;
    let mut variance = contrast * contrast * speck.coverage;
    if srgb {
        variance *= encoding::srgb_slope_squared(simd, contrast.mul_add(speck.coverage, mean));
    }
    (variance.reduce_max() / (noise * noise)).min(ENOUGH_HITS / speck.coverage)
}
