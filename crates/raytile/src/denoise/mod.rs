//! Removing noise with Intel Open Image Denoise, a window at a time.
//!
//! ```text
//! ┌──────────────┐   The cores cover the picture. Each is denoised within a window that adds all
//! │  ┌────────┐  │   that the network can see from it, under one exposure for the whole picture.
//! │  │  core  │  │   So it comes out as if the picture were denoised at once, and memory depends
//! │  └────────┘  │   on the window alone.
//! └──────────────┘
//! ```

mod oidn;
mod window;

use raytile_math::{CELL, Rect};
use raytile_output::{Denoising, Image, Parts};
use raytile_scheduler::{Blocks, CancelToken, Delivery, Patch, Schedule, Sink};
use raytile_settings::Passes;
use raytile_shading::Tone;

use self::{oidn::Filter, window::is_background};
use crate::{Error, Renderer};

/// The largest core: whole tiles of TIFF and OpenEXR, and whole steps of the network's pooling. The
/// network takes about 600 bytes for each pixel of a window.
const CORE: [u32; 2] = [768, 512];

/// A format that is written in rows holds a row of cores. Those of a very wide image are made lower,
/// to hold about this many pixels.
const HELD_PIXELS: u32 = 8 << 20;

/// The mean luminance that the network expects.
const MIDDLE_GREY: f64 = 0.18;

/// A picture of which any rectangle can be read.
pub(crate) trait Noisy: Sync {
    fn region(&self) -> Rect;
    fn passes(&self) -> Passes;
    fn read(&self, rect: Rect) -> Result<Patch, Error>;

    fn is_guided(&self) -> bool {
        self.passes().includes(Passes::GUIDES)
    }
}

impl Noisy for Image {
    fn region(&self) -> Rect {
        self.region()
    }

    fn passes(&self) -> Passes {
        Sink::passes(self)
    }

    fn read(&self, rect: Rect) -> Result<Patch, Error> {
        Ok(self.read(rect))
    }
}

impl Noisy for Parts {
    fn region(&self) -> Rect {
        self.settings().region
    }

    fn passes(&self) -> Passes {
        self.passes()
    }

    fn read(&self, rect: Rect) -> Result<Patch, Error> {
        Ok(self.read(rect)?)
    }
}

/// Intel Open Image Denoise, known to be installed and to work.
///
/// A scene with `image.denoise` needs no more than a [`Job`](crate::Job) or an
/// [`Export`](crate::Export). This is for a picture that is already rendered.
#[derive(Clone)]
pub struct Denoiser {
    renderer: Renderer,
}

impl Denoiser {
    /// A denoiser that uses as many threads as `renderer`.
    ///
    /// # Errors
    /// If the library is missing, with advice on installing it, or cannot run on this machine.
    pub fn new(renderer: &Renderer) -> Result<Self, Error> {
        Filter::new(renderer.threads())?;
        Ok(Self { renderer: renderer.clone() })
    }

    /// A clean copy of `image`. It keeps far more detail if the image has [`Passes::GUIDES`].
    ///
    /// # Errors
    /// If the library fails, or `cancel` is cancelled.
    pub fn denoise(&self, image: &Image, cancel: CancelToken) -> Result<Image, Error> {
        let clean = Image::with_passes(image.region(), Sink::passes(image));
        self.run(image, Denoising::default(), &clean, &Schedule { cancel, ..Schedule::default() })?;
        Ok(clean)
    }

    /// Fills `sink`, whose region lies within `noisy`.
    pub(crate) fn run(
        &self,
        noisy: &dyn Noisy,
        denoising: Denoising,
        sink: &dyn Sink,
        schedule: &Schedule<'_>,
    ) -> Result<(), Error> {
        self.run_scaled(noisy, self.scale(noisy, &schedule.cancel)?, denoising, sink, schedule)
    }

    /// The factor that makes the surfaces middle grey, by the geometric mean over cells. It reads
    /// every pixel.
    pub(crate) fn scale(&self, noisy: &dyn Noisy, cancel: &CancelToken) -> Result<f32, Error> {
        let (mut logarithms, mut count) = (0.0, 0_u64);
        let (cores, is_guided) = (Blocks::from_corner(noisy.region(), CORE), noisy.is_guided());
        for core in 0..cores.count() {
            let patch = self.read(noisy, cores.rect(core), cancel)?;
            for luminance in cell_luminances(&patch, is_guided).filter(|it| it.is_normal()) {
                logarithms += luminance.abs().ln();
                count += 1;
            }
        }
        Ok((MIDDLE_GREY / (logarithms / count.max(1) as f64).exp()) as f32)
    }

    /// As [`run`](Self::run), given the [`scale`](Self::scale).
    pub(crate) fn run_scaled(
        &self,
        noisy: &dyn Noisy,
        scale: f32,
        Denoising { rolloff }: Denoising,
        sink: &dyn Sink,
        Schedule { cancel, observer, .. }: &Schedule<'_>,
    ) -> Result<(), Error> {
        let (mut filter, is_guided) = (Filter::new(self.renderer.threads())?, noisy.is_guided());
        // The library says how far its network reaches only once it has chosen one.
        let guides = is_guided.then(|| [vec![[0.0; 3]], vec![[0.0; 3]]]);
        filter.run(1, &[[0.0; 3]], guides.as_ref(), scale, cancel)?;
        let (reach, cores) = (filter.reach(), cores(sink.blocks()));

        let mut delivery = Delivery::new(sink, *observer);
        for core in (0..cores.count()).map(|core| cores.rect(core)) {
            if delivery.wants(core) {
                let mut window = self.read(noisy, grown(core, reach, noisy.region()), cancel)?;
                window::denoise(&mut filter, &mut window, is_guided, scale, cancel)?;
                let mut clean = Patch::new(core, !sink.passes().is_empty());
                clean.copy_from(&window);
                Tone::new(0.0, rolloff).roll_off(&mut clean.pixels);
                delivery.put(&clean).map_err(Error::Sink)?;
            }
            self.renderer.install(|| delivery.write_full_blocks()).map_err(Error::Sink)?;
        }
        Ok(())
    }

    fn read(&self, noisy: &dyn Noisy, rect: Rect, cancel: &CancelToken) -> Result<Patch, Error> {
        if cancel.is_cancelled() {
            return Err(Error::Cancelled);
        }
        self.renderer.install(|| noisy.read(rect))
    }
}

/// The cores for a sink with these blocks.
fn cores(blocks: Blocks) -> Blocks {
    let (region, [_, block_height]) = (blocks.region(), blocks.size());
    let rows = HELD_PIXELS.div_ceil(region.width).next_multiple_of(block_height);
    Blocks::from_corner(region, [CORE[0], rows.next_multiple_of(CELL).min(CORE[1])])
}

/// The part of `region` within `margin` of `core`.
fn grown(core: Rect, margin: u32, region: Rect) -> Rect {
    let (x, y) = (core.x.saturating_sub(margin), core.y.saturating_sub(margin));
    let (width, height) = (core.right() + margin - x, core.bottom() + margin - y);
    Rect { x, y, width, height }.intersection(region).expect("the core is in the region")
}

/// The mean luminance of the surfaces in each square of a cell's size; NaN where there are none.
fn cell_luminances(patch: &Patch, is_guided: bool) -> impl Iterator<Item = f64> {
    let (width, side) = (patch.rect.width as usize, CELL as usize);
    let columns = width.div_ceil(side);
    let mut sums = vec![(0.0, 0.0); columns * patch.rect.height.div_ceil(CELL) as usize];
    for (index, &[red, green, blue, _]) in patch.pixels.iter().enumerate() {
        if !(is_guided && is_background(&patch.passes[index])) {
            let (sum, count) = &mut sums[index / width / side * columns + index % width / side];
            *sum += f64::from(0.2126 * red + 0.7152 * green + 0.0722 * blue);
            *count += 1.0;
        }
    }
    sums.into_iter().map(|(sum, count)| sum / count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_very_wide_image_has_cores_as_low_as_its_blocks() {
        let region = |width| Rect { x: 0, y: 0, width, height: 6000 };
        assert_eq!(cores(Blocks::bands(region(8000), 16)).size(), CORE);
        assert_eq!(cores(Blocks::bands(region(1_000_000), 16)).size()[1], 16);
        assert_eq!(cores(Blocks::from_corner(region(1_000_000), [256; 2])).size()[1], 256);
    }

    /// A gradient from dim to far above white, in which each pixel is randomly up to twice as bright.
    fn noisy_gradient(region: Rect) -> Image {
        let image = Image::new(region);
        for (index, pixel) in image.pixels().iter_mut().enumerate() {
            let hash = (index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let noise = ((hash ^ hash >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 40) as f32;
            let place = (index as u32 % region.width) as f32 / region.width as f32;
            let value = (12.0 * place - 6.0).exp2() * noise / (1 << 23) as f32;
            *pixel = [value, value, value, 1.0];
        }
        image
    }

    #[test]
    #[ignore = "needs Open Image Denoise"]
    fn windows_give_what_the_whole_picture_gives() {
        let region = Rect { x: 21, y: 5, width: CORE[0] + 150, height: CORE[1] + 120 };
        let (image, cancel) = (noisy_gradient(region), CancelToken::default());
        let denoiser = Denoiser::new(&Renderer::builder().build().unwrap()).unwrap();
        let (mut whole, scale) = (image.read(region), denoiser.scale(&image, &cancel).unwrap());
        window::denoise(&mut Filter::new(2).unwrap(), &mut whole, false, scale, &cancel).unwrap();
        let tiled = denoiser.denoise(&image, cancel).unwrap().into_pixels();
        let ratios = tiled.iter().zip(&whole.pixels).map(|(a, b)| (a[1] / b[1] - 1.0).abs());
        let worst = ratios.fold(0.0, f32::max);
        assert!(worst < 1e-3, "{worst}");
        assert!(tiled != *image.pixels());
    }
}
