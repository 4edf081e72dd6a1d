//! Colours for values.

use rayon::prelude::*;
use raytile_math::Rgb;
use raytile_model::Look;
use raytile_settings::ColorMap;

use crate::color::from_srgb_bytes;

/// The sRGB codes of a map's colour at a share of the way from its low end to its high one.
pub fn color_at(map: ColorMap, share: f64) -> [u8; 3] {
    let share = share.clamp(0.0, 1.0);
    let (gradient, share) = match map {
        ColorMap::Viridis => (colorous::VIRIDIS, share),
        ColorMap::Plasma => (colorous::PLASMA, share),
        ColorMap::Inferno => (colorous::INFERNO, share),
        ColorMap::Magma => (colorous::MAGMA, share),
        ColorMap::Cividis => (colorous::CIVIDIS, share),
        ColorMap::Turbo => (colorous::TURBO, share),
        ColorMap::Grey => (colorous::GREYS, 1.0 - share),
        ColorMap::BlueRed => (colorous::RED_BLUE, 1.0 - share),
        ColorMap::PurpleOrange => (colorous::PURPLE_ORANGE, share),
    };
    gradient.eval_continuous(share).into_array()
}

/// The least and the greatest of the finite values.
pub(super) fn extremes<'a>(values: impl Iterator<Item = &'a f64>) -> Option<[f64; 2]> {
    let ranges = values.filter(|value| value.is_finite()).map(|&value| [value; 2]);
    ranges.reduce(|[low, high], [value, _]| [low.min(value), high.max(value)])
}

/// The range for values with these extremes. A diverging map has its middle at zero if they lie
/// on both sides of it.
pub(super) fn range_for(map: ColorMap, [low, high]: [f64; 2]) -> [f64; 2] {
    let diverges = matches!(map, ColorMap::BlueRed | ColorMap::PurpleOrange);
    if diverges && low < 0.0 && high > 0.0 { [low.min(-high), high.max(-low)] } else { [low, high] }
}

/// A value that is not a number is grey.
pub(super) fn colors(values: &[f64], map: ColorMap, [low, high]: [f64; 2]) -> Vec<Rgb> {
    let color = |&value: &f64| {
        let share = if low == high { 0.5 } else { (value - low) / (high - low) };
        if value.is_nan() || share.is_nan() {
            Look::GREY
        } else {
            from_srgb_bytes(color_at(map, share))
        }
    };
    values.par_iter().map(color).collect()
}
