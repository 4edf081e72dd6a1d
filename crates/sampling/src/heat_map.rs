//! A picture of where a strategy spends its rays.

use std::sync::Arc;

use rand_xoshiro::Xoshiro256PlusPlus;
use raytile_math::{Rgba, srgb_decode};

use crate::{Cancelled, Cell, CellPixels, Strategy, Trace};

/// The sRGB colours of 1, 4, 16, 64, 256 and 1024 or more samples: black, blue, purple, red,
/// yellow and white. The scale is fixed, so that any two maps can be compared.
const SCALE: [[u8; 3]; 6] =
    [[0, 0, 0], [16, 24, 112], [128, 32, 144], [232, 64, 40], [255, 216, 32], [255, 255, 255]];

/// Colours each pixel by the number of samples that a strategy takes for it.
pub struct HeatMap {
    /// The strategy to watch.
    pub strategy: Arc<dyn Strategy>,
    /// Whether the image will be encoded as sRGB. The map has the same codes either way.
    pub srgb: bool,
}

impl HeatMap {
    /// The numbers of samples that divide the scale evenly, from end to end.
    pub const STOPS: [u32; SCALE.len()] = [1, 4, 16, 64, 256, 1024];

    /// The sRGB codes, from 0 to 1, at a place from 0 to 1 along the scale.
    pub fn code(place: f64) -> [f64; 3] {
        Self::between_stops(place * (SCALE.len() - 1) as f64)
    }

    fn between_stops(place: f64) -> [f64; 3] {
        let place = place.min((SCALE.len() - 1) as f64);
        let (below, above) = (SCALE[place.floor() as usize], SCALE[place.ceil() as usize]);
        [0, 1, 2].map(|channel| {
            let (below, above) = (f64::from(below[channel]), f64::from(above[channel]));
            (below + (above - below) * place.fract()) / 255.0
        })
    }

    fn color(&self, samples: u32) -> Rgba {
        let [red, green, blue] = Self::between_stops(libm::log2(samples.max(1).into()) / 2.0)
            .map(|code| (if self.srgb { srgb_decode(code) } else { code }) as f32);
        [red, green, blue, 1.0]
    }
}

impl Strategy for HeatMap {
    fn reach(&self) -> f32 {
        self.strategy.reach()
    }

    fn heeds_specks(&self) -> bool {
        self.strategy.heeds_specks()
    }

    fn is_progressive(&self) -> bool {
        self.strategy.is_progressive()
    }

    fn flat_samples(&self, cell: &Cell) -> u64 {
        self.strategy.flat_samples(cell)
    }

    fn flat_color(&self, _: Rgba) -> Option<Rgba> {
        None
    }

    fn render(
        &self,
        cell: &Cell,
        rng: &mut Xoshiro256PlusPlus,
        trace: &mut Trace<'_>,
        pixels: &mut CellPixels,
    ) -> Result<(), Cancelled> {
        let counts = self.strategy.count_samples(cell, rng, trace)?;
        *pixels = counts.map(|row| row.map(|samples| self.color(samples)));
        Ok(())
    }
}
