//! The forms in which scenes and pixels travel between the server and the page.

use raytile::{
    Scene,
    math::Rgba,
    output::{BitDepth, Encoding, PixelFormat},
    scene::{Names, Problem},
};
use serde_json::Value;

use crate::{fault, http::Response};

/// The longest side of a picture that every browser's canvas can hold.
const MAX_SIDE: u32 = 8192;
/// The most pixels of such a picture.
const MAX_PIXELS: u64 = 4096 * 4096;

/// The scene format's own JSON, but for the seed, which JavaScript's numbers would round.
pub(crate) fn write_scene(scene: &Scene) -> Result<Value, Response> {
    let mut value = serde_json::to_value(scene).map_err(fault::of)?;
    value["sampling"]["seed"] = scene.sampling.seed.to_string().into();
    Ok(value)
}

/// The inverse of [`write_scene`], with validation.
pub(crate) fn read_scene(mut value: Value, names: &Names) -> Result<Scene, Response> {
    if let Some(seed) = value.pointer_mut("/sampling/seed")
        && let Some(number) = seed.as_str().and_then(|digits| digits.parse::<u64>().ok())
    {
        *seed = number.into();
    }
    Ok(Scene::from_value(value, names)?)
}

/// Refuses a picture that is too large for the page.
pub(crate) fn check_size([width, height]: [u32; 2]) -> Result<(), Response> {
    if width.max(height) <= MAX_SIDE && u64::from(width) * u64::from(height) <= MAX_PIXELS {
        return Ok(());
    }
    let problem = Problem::new(format_args!(
        "{width} × {height} is too large for the viewer, which shows up to {MAX_SIDE} pixels a \
         side and {MAX_PIXELS} in all; lower it here, or use `raytile render`"
    ));
    Err(problem.within("size").within("image").into())
}

/// Pixels as a canvas takes them: the same bytes as in an 8-bit PNG file.
pub(crate) fn pack(pixels: &[Rgba], encoding: Encoding) -> Vec<u8> {
    let mut bytes = vec![0; 4 * pixels.len()];
    PixelFormat { depth: BitDepth::Eight, encoding, alpha: true }.pack(pixels, &mut bytes);
    bytes
}

/// The length of a JSON header, the header, and the pixels that it describes.
pub(crate) fn with_pixels(header: &Value, pixels: &[u8]) -> Response {
    let header = header.to_string();
    let length = (header.len() as u32).to_le_bytes();
    Response::ok(Response::BYTES, [&length, header.as_bytes(), pixels].concat())
}

/// Encodes the page's pixels. A canvas could, but it rounds translucent ones, and a browser that
/// resists fingerprinting adds noise.
pub(crate) fn png(size: [u32; 2], is_srgb: bool, pixels: &[u8]) -> Result<Response, Response> {
    check_size(size)?;
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size[0], size[1]);
    encoder.set_color(png::ColorType::Rgba);
    if is_srgb {
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    }
    let mut writer = encoder.write_header().map_err(Response::malformed)?;
    writer.write_image_data(pixels).and_then(|()| writer.finish()).map_err(Response::malformed)?;
    Ok(Response::ok("image/png", file))
}
