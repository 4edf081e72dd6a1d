//! Colours as files give them.

use std::{array, sync::LazyLock};

use rayon::prelude::*;
use raytile_math::{Rgb, srgb_decode};
use raytile_model::Look;

/// Stands in for the colour of a vertex that has none, among others that have.
pub(crate) const NO_COLOR: Rgb = [f32::NAN; 3];

static LINEAR_BYTES: LazyLock<[f32; 256]> =
    LazyLock::new(|| array::from_fn(|byte| srgb_decode(byte as f64 / 255.0) as f32));

pub(crate) fn from_srgb_bytes(bytes: [u8; 3]) -> Rgb {
    bytes.map(|byte| LINEAR_BYTES[usize::from(byte)])
}

/// Turns sRGB codes into linear colours; `None` if there are none.
///
/// Files do not say what white is. It is the first of 1, 255 and 65,535 that the codes stay
/// within, with some room for overshoot; but never 1 if the file declares them as `integers`.
pub(crate) fn decode(mut codes: Vec<Rgb>, integers: bool) -> Option<Vec<Rgb>> {
    let largest = codes.as_flattened().par_iter().copied().reduce(|| 0.0, f32::max);
    let white = match largest {
        ..2.0 if !integers => 1.0,
        ..512.0 => 255.0,
        _ => 65_535.0,
    };
    codes.par_iter_mut().for_each(|color| {
        let bytes = color.map(|code| code as u8);
        *color = if white == 255.0 && bytes.map(f32::from) == *color {
            from_srgb_bytes(bytes)
        } else if color.iter().any(|code| code.is_nan()) {
            Look::GREY
        } else {
            color.map(|code| srgb_decode((f64::from(code) / white).clamp(0.0, 1.0)) as f32)
        };
    });
    codes.shrink_to_fit();
    (!codes.is_empty()).then_some(codes)
}
