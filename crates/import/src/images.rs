//! Decodes the images of textures.

use std::{
    borrow::Cow,
    collections::HashMap,
    fs,
    io::Cursor,
    path::Path,
    sync::{Arc, LazyLock, Mutex, PoisonError, Weak},
};

use image::{DynamicImage, ImageError, ImageFormat, ImageReader, Limits};
use rayon::prelude::*;
use raytile_math::srgb_encode;
use raytile_model::{MipMap, Texture};
use twox_hash::XxHash3_128;

use crate::{
    Loaded, ReadError,
    error::{Fault, Result, within_limit},
};

/// The most pixels that an image may have: 16,384 × 16,384.
pub const MAX_IMAGE_PIXELS: usize = 1 << 28;
/// The most that all the images of one model may have.
const MAX_MODEL_PIXELS: usize = 1 << 30;
/// The largest file of an image, and the most that it may decode to.
const MAX_IMAGE_BYTES: usize = 2 << 30;

const FORMATS: &str = "not a PNG, JPEG, BMP, TGA, PNM, HDR or EXR image";

/// An image that is yet to be decoded.
pub(crate) struct Encoded<'a> {
    /// How messages call it.
    name: String,
    bytes: Cow<'a, [u8]>,
    format: ImageFormat,
    pixels: u64,
    /// A digest of the bytes, and whether they hold colours rather than numbers.
    key: (u128, bool),
}

impl<'a> Encoded<'a> {
    /// Reads the header. `None` for a format that cannot be decoded.
    pub fn new(
        name: String,
        bytes: Cow<'a, [u8]>,
        claimed: Option<ImageFormat>,
        is_color: bool,
    ) -> Result<Option<Self>> {
        let format = image::guess_format(&bytes).ok().or(claimed);
        let Some(format) = format.filter(ImageFormat::reading_enabled) else { return Ok(None) };
        let key = (XxHash3_128::oneshot(&bytes), is_color);
        let image = Self { name, bytes, format, pixels: 0, key };
        let (width, height) = image.reader().into_dimensions().map_err(|it| image.damaged(&it))?;
        let pixels = u64::from(width) * u64::from(height);
        within_limit(pixels, MAX_IMAGE_PIXELS, "pixels")
            .and(if pixels == 0 { Err("it has no pixels".into()) } else { Ok(()) })
            .map_err(|message| Fault::new(format!("{}: {message}", image.name)))?;
        Ok(Some(Self { pixels, ..image }))
    }

    /// `None`, with a warning, for a file that is missing or cannot be decoded.
    pub fn open(path: &Path, is_color: bool, warnings: &mut Vec<Fault>) -> Result<Option<Self>> {
        let name = format!(
            "the image {}",
            path.display().to_string().replace(char::is_control, "\u{fffd}")
        );
        let Some(metadata) = fs::metadata(path).ok().filter(fs::Metadata::is_file) else {
            warnings.push(Fault::new(format!("{name} is missing, and is left out")));
            return Ok(None);
        };
        let bytes = within_limit(metadata.len(), MAX_IMAGE_BYTES, "bytes")
            .and_then(|()| fs::read(path).map_err(|error| error.to_string()))
            .map_err(|message| Fault::new(format!("{name}: {message}")))?;
        let image =
            Self::new(name.clone(), bytes.into(), ImageFormat::from_path(path).ok(), is_color)?;
        warnings.extend(image.is_none().then(|| unknown_format(&name)));
        Ok(image)
    }

    fn reader(&self) -> ImageReader<Cursor<&[u8]>> {
        let (mut reader, mut limits) =
            (ImageReader::with_format(Cursor::new(&*self.bytes), self.format), Limits::default());
        limits.max_alloc = Some(MAX_IMAGE_BYTES as u64);
        reader.limits(limits);
        reader
    }

    fn damaged(&self, error: &ImageError) -> Fault {
        Fault::new(format!("{} cannot be read: {}", self.name, error.to_string().trim_end()))
    }

    /// An image that some model or scene still holds is shared, under whatever name it was read.
    fn decode(&self) -> Result<Arc<MipMap>> {
        type Held = HashMap<(u128, bool), Weak<MipMap>>;
        static HELD: LazyLock<Mutex<Held>> = LazyLock::new(Mutex::default);
        let held = || HELD.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = held().get(&self.key).and_then(Weak::upgrade) {
            return Ok(known);
        }
        // Its decoder would fill in the rest with grey.
        if self.format == ImageFormat::Jpeg && !has_end_marker(&self.bytes) {
            return Err(Fault::new(format!("{} cannot be read: it is cut short", self.name)));
        }
        let image = self.reader().decode().map_err(|error| self.damaged(&error))?;
        let (size, is_color) = ([image.width(), image.height()].map(|it| it as usize), self.key.1);
        let image = Arc::new(MipMap::new(size, rgba(image, is_color), is_color));
        held().insert(self.key, Arc::downgrade(&image));
        Ok(image)
    }
}

fn has_end_marker(jpeg: &[u8]) -> bool {
    // The segments before the scan may hold a thumbnail, with a marker of its own.
    let mut rest = jpeg.get(2..).unwrap_or_default();
    while let [0xff, 0xc0..=0xcf | 0xdb..=0xfe, high, low, ..] = *rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    memchr::memmem::find(rest, &[0xff, 0xd9]).is_some()
}

pub(crate) fn unknown_format(name: &str) -> Fault {
    Fault::new(format!("{name} is {FORMATS}, and is left out"))
}

fn rgba(image: DynamicImage, is_color: bool) -> Vec<u8> {
    match image {
        // Floats are linear.
        DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_) if is_color => {
            let mut image = image.into_rgba32f();
            image.par_chunks_mut(4).for_each(|pixel| {
                pixel[..3].iter_mut().for_each(|it| *it = srgb_encode(f64::from(*it)) as f32);
            });
            DynamicImage::from(image).into_rgba8().into_raw()
        }
        _ => image.into_rgba8().into_raw(),
    }
}

/// Decodes the images of one model in parallel, and equal ones once.
pub(crate) fn decode_all(images: &[Option<Encoded<'_>>]) -> Result<Vec<Option<Arc<MipMap>>>> {
    let mut distinct: Vec<&Encoded<'_>> = images.iter().flatten().collect();
    distinct.sort_by_key(|image| image.key);
    distinct.dedup_by_key(|image| image.key);
    let pixels = distinct.iter().map(|image| image.pixels).sum();
    within_limit(pixels, MAX_MODEL_PIXELS, "pixels in all its images").map_err(Fault::new)?;
    let decoded: Vec<_> = distinct.par_iter().with_max_len(1).map(|image| image.decode()).collect();
    let decoded = decoded.into_iter().collect::<Result<Vec<_>>>()?;
    let find = |image: &Encoded<'_>| {
        decoded[distinct.partition_point(|other| other.key < image.key)].clone()
    };
    Ok(images.iter().map(|image| image.as_ref().map(find)).collect())
}

/// Reads an image of colours. One that is missing, or of an unknown format, is only a warning.
pub fn read_texture(path: &Path) -> Result<Loaded<Option<Texture>>, ReadError> {
    let mut warnings = Vec::new();
    let image = Encoded::open(path, true, &mut warnings)
        .and_then(|it| it.map(|it| it.decode()).transpose());
    let model = image.map_err(|fault| fault.in_file(path))?.map(Texture::from);
    let warnings = warnings.into_iter().map(|fault| fault.message).collect();
    Ok(Loaded { warnings, ..Loaded::new(model, path, Vec::new()) })
}
