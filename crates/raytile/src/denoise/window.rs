//! Denoising one rectangle, and keeping what in it is already exact.

use raytile_math::Rgb;
use raytile_scheduler::{CancelToken, PassPixel, Patch};

use super::oidn::{Filter, Guides};
use crate::Error;

/// A pixel's few samples can all miss a faint blur, so it counts as exact only if those within this
/// many pixels agree with it.
const RADIUS: usize = 2;

/// Whether no ray of a pixel met a surface.
pub(super) fn is_background(guides: &PassPixel) -> bool {
    guides.normal == [0.0; 3] && guides.albedo == [0.0; 3]
}

/// Denoises the colour and coverage of `window`, whose passes include the guides if `is_guided`.
pub(super) fn denoise(
    filter: &mut Filter,
    window: &mut Patch,
    is_guided: bool,
    scale: f32,
    cancel: &CancelToken,
) -> Result<(), Error> {
    let (width, Patch { pixels, passes, .. }) = (window.rect.width as usize, window);
    if is_guided && passes.iter().all(is_background) {
        return Ok(());
    }
    let plane = |value: fn(&PassPixel) -> Rgb| passes.iter().map(value).collect();
    let guides: Option<Guides> = is_guided.then(|| [plane(|it| it.albedo), plane(|it| it.normal)]);
    let mut run =
        |colors: Vec<Rgb>, scale| filter.run(width, &colors, guides.as_ref(), scale, cancel);

    let colors = run(pixels.iter().map(|&[r, g, b, _]| [r, g, b]).collect(), scale)?;
    // The network takes no alpha, so coverage goes through it as a grey picture.
    let alphas: Vec<f32> = pixels.iter().map(|pixel| pixel[3]).collect();
    let is_flat = alphas.iter().all(|&alpha| alpha == alphas[0]);
    let greys = (!is_flat).then(|| run(alphas.iter().map(|&alpha| [alpha; 3]).collect(), 1.0));
    let greys = greys.transpose()?;

    for (index, (pixel, [red, green, blue])) in pixels.iter_mut().zip(colors).enumerate() {
        let around = || neighbors(index, width, alphas.len() / width);
        // The network would make an opaque pixel only nearly so.
        let alpha = match &greys {
            Some(greys) if around().any(|other| alphas[other] != pixel[3]) => {
                (greys[index].iter().sum::<f32>() / 3.0).clamp(0.0, 1.0)
            }
            _ => pixel[3],
        };
        let is_exact = match is_guided {
            true => around().all(|other| is_background(&passes[other])),
            false => alpha == 0.0,
        };
        if !is_exact {
            *pixel = [red, green, blue, alpha];
        }
    }
    Ok(())
}

/// The indices of the square of pixels around one.
fn neighbors(index: usize, width: usize, height: usize) -> impl Iterator<Item = usize> {
    let around =
        |place: usize, length: usize| place.saturating_sub(RADIUS)..length.min(place + RADIUS + 1);
    let columns = around(index % width, width);
    around(index / width, height).flat_map(move |y| columns.clone().map(move |x| y * width + x))
}
