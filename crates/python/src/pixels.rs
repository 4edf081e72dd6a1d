//! Pixels on their way to NumPy, and back again to a file.

use std::{mem, num::NonZeroU16, path::PathBuf};

use pyo3::{
    exceptions::PyValueError,
    prelude::*,
    types::{PyByteArray, PyDict},
};
use raytile::{
    Image, PassPixel, Passes, Patch, Rect,
    output::{BitDepth, Encoding, PixelFormat, Settings, holds_passes},
};
use serde::{Deserialize, Serialize};

use crate::{arrays, process, task};

/// Depth, the bits of the object's index, the normal and the albedo.
type PassValues = [f32; 8];

/// Memory that NumPy views in place. Rust never looks at it again.
#[pyclass(frozen, module = "raytile._native")]
pub struct Floats {
    _values: Vec<f32>,
    address: usize,
    shape: (u32, u32, usize),
}

#[pymethods]
impl Floats {
    #[getter]
    fn __array_interface__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let interface = PyDict::new(py);
        interface.set_item("version", 3)?;
        interface
            .set_item("typestr", if cfg!(target_endian = "little") { "<f4" } else { ">f4" })?;
        interface.set_item("shape", self.shape)?;
        interface.set_item("data", (self.address, false))?;
        Ok(interface)
    }
}

impl Floats {
    fn new<const N: usize>(rect: Rect, pixels: Vec<[f32; N]>) -> Self {
        let mut values = pixels.into_flattened();
        assert_eq!(values.len() as u64, rect.area() * N as u64, "NumPy will trust the shape");
        let address = values.as_mut_ptr().expose_provenance();
        Self { _values: values, address, shape: (rect.height, rect.width, N) }
    }
}

/// The colours, and then the passes if there are any.
pub fn planes(image: Image) -> Vec<Floats> {
    let (rect, passes) = (image.region(), mem::take(&mut *image.pass_pixels()));
    let passes: Vec<PassValues> = passes.into_iter().map(pack).collect();
    let passes = (!passes.is_empty()).then(|| Floats::new(rect, passes));
    [Floats::new(rect, image.into_pixels())].into_iter().chain(passes).collect()
}

fn pack(
    PassPixel { depth, object, normal: [x, y, z], albedo: [r, g, b], .. }: PassPixel,
) -> PassValues {
    [depth, f32::from_bits(object), x, y, z, r, g, b]
}

fn unpack([depth, object, x, y, z, r, g, b]: PassValues) -> PassPixel {
    let mut pixel = PassPixel::BACKGROUND;
    (pixel.depth, pixel.object, pixel.normal, pixel.albedo) =
        (depth, object.to_bits(), [x, y, z], [r, g, b]);
    pixel
}

/// What a scene asks of its file, as plain data that a pickled picture can keep.
#[derive(Serialize, Deserialize)]
pub struct Storage {
    region: [u32; 4],
    picture: Option<[u32; 4]>,
    encoding: Encoding,
    depth: Option<BitDepth>,
    alpha: bool,
    dpi: Option<NonZeroU16>,
    passes: Passes,
    description: String,
}

impl From<Settings> for Storage {
    fn from(settings: Settings) -> Self {
        let Settings { region, picture, encoding, depth, alpha, dpi, passes, description, .. } =
            settings;
        let plain = |Rect { x, y, width, height }| [x, y, width, height];
        let (region, picture) = (plain(region), picture.map(plain));
        Self { region, picture, encoding, depth, alpha, dpi, passes, description }
    }
}

fn settings(storage: &str) -> PyResult<Settings> {
    let Storage { region, picture, encoding, depth, alpha, dpi, passes, description } =
        serde_json::from_str(storage).map_err(|error| PyValueError::new_err(error.to_string()))?;
    let rect = |[x, y, width, height]: [u32; 4]| Rect { x, y, width, height };
    let picture = picture.map(rect);
    Ok(Settings {
        picture,
        encoding,
        depth,
        alpha,
        dpi,
        passes,
        description,
        ..Settings::new(rect(region))
    })
}

/// `N` values for each pixel of `rect`.
fn copy<const N: usize>(array: &Bound<'_, PyAny>, rect: Rect) -> PyResult<Vec<[f32; N]>> {
    let values: Vec<f32> = arrays::items(array, "f4")?;
    if values.len() as u64 != rect.area() * N as u64 {
        return Err(PyValueError::new_err("the array no longer has the size of its picture"));
    }
    Ok(bytemuck::allocation::cast_slice_box(values.into_boxed_slice()).into_vec())
}

/// Writes a picture, with its passes if the format holds any.
#[pyfunction]
pub fn save(
    path: PathBuf,
    pixels: &Bound<'_, PyAny>,
    passes: Option<&Bound<'_, PyAny>>,
    storage: &str,
) -> PyResult<()> {
    let (py, mut settings) = (pixels.py(), settings(storage)?);
    let rect = settings.region;
    let passes = passes.filter(|_| holds_passes(&path)).map(|it| copy(it, rect)).transpose()?;
    if passes.is_none() {
        settings.passes = Passes::NONE;
    }
    let passes = passes.unwrap_or_default().into_iter().map(unpack).collect();
    let picture = Patch { rect, pixels: copy(pixels, rect)?, passes };
    let renderer = process::latest_renderer(py)?;
    task::run(py, None, move |watch| {
        watch.begin_writing()?;
        watch.warn(&renderer.save(&picture, &path, &settings)?);
        Ok(())
    })
}

/// Four bytes a pixel with straight alpha, as in a PNG file.
#[pyfunction]
pub fn to_rgba8<'py>(
    pixels: &Bound<'py, PyAny>,
    storage: &str,
) -> PyResult<Bound<'py, PyByteArray>> {
    let Settings { region, encoding, .. } = settings(storage)?;
    let copied = copy(pixels, region)?;
    PyByteArray::new_with(pixels.py(), 4 * copied.len(), |bytes| {
        PixelFormat { depth: BitDepth::Eight, encoding, alpha: true }.pack(&copied, bytes);
        Ok(())
    })
}
