//! Reads the pictures of skies.

use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use raytile_model::Picture;

use crate::{
    ReadError,
    error::{Fault, within_limit},
};

/// The most pixels that a sky may have: 16,384 × 8,192.
pub const MAX_SKY_PIXELS: usize = 1 << 27;

/// An overflowed pixel of a half-float file counts as the most that it could hold.
const BRIGHTEST_HALF: f32 = 65504.0;
/// Sums of light stay finite.
const BRIGHTEST: f32 = 1e12;

/// Reads a Radiance or OpenEXR file.
pub fn read_sky(path: &Path) -> Result<Picture, ReadError> {
    let read = || {
        let reader = ImageReader::open(path).and_then(ImageReader::with_guessed_format);
        let mut reader = reader.map_err(Fault::new)?;
        if !matches!(reader.format(), Some(ImageFormat::Hdr | ImageFormat::OpenExr)) {
            return Err(Fault::new("a sky must be a Radiance (.hdr) or OpenEXR (.exr) picture"));
        }
        reader.no_limits();
        let damaged = |error| Fault::new(format!("the sky is damaged or cut short: {error}"));
        let decoder = reader.into_decoder().map_err(damaged)?;
        let (width, height) = decoder.dimensions();
        let count = u64::from(width) * u64::from(height);
        within_limit(count, MAX_SKY_PIXELS, "pixels").map_err(Fault::new)?;
        if count == 0 {
            return Err(Fault::new("the sky has no pixels"));
        }
        let image = DynamicImage::from_decoder(decoder).map_err(damaged)?.into_rgb32f();
        let clean = |value: f32| match value {
            f32::INFINITY => BRIGHTEST_HALF,
            0.0.. => value.min(BRIGHTEST),
            _ => 0.0,
        };
        let pixels = image.pixels().map(|pixel| pixel.0.map(clean)).collect();
        Ok(Picture { size: [width as usize, height as usize], pixels })
    };
    read().map_err(|fault| fault.in_file(path))
}
