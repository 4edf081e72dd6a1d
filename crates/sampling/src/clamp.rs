//! A limit on the brightness of each sample.

use std::sync::Arc;

use rand_xoshiro::Xoshiro256PlusPlus;
use raytile_math::{ColorPacket, Rgba, SamplePacket, SimdLevel, dispatch, simd::*};

use crate::{Cancelled, Cell, CellCounts, CellPixels, Strategy, Trace};

/// A strategy whose samples are limited, channel by channel, before it sees them.
///
/// One sample of a very bright surface can saturate a pixel, so its edges stay jagged at any
/// count. The limit smooths them, at the price of darkening what is brighter.
pub struct Clamped {
    /// The strategy that takes the samples.
    pub strategy: Arc<dyn Strategy>,
    /// The largest linear value of a sample.
    pub limit: f32,
}

impl Clamped {
    fn limited(
        &self,
        level: SimdLevel,
        trace: &mut Trace<'_>,
    ) -> impl FnMut(&[SamplePacket], &mut [ColorPacket]) -> Result<(), Cancelled> {
        move |samples, colors| {
            trace(samples, colors)?;
            dispatch!(level, simd => {
                for ColorPacket { rgb, .. } in colors {
                    for channel in [&mut rgb.x, &mut rgb.y, &mut rgb.z] {
                        *channel = channel.load(simd).min(self.limit).into();
                    }
                }
            });
            Ok(())
        }
    }
}

impl Strategy for Clamped {
    fn reach(&self) -> f32 {
        self.strategy.reach()
    }

    fn heeds_specks(&self) -> bool {
        self.strategy.heeds_specks()
    }

    // Not progressive, since a limit on samples that correct one another would lose light.
    fn flat_samples(&self, cell: &Cell) -> u64 {
        self.strategy.flat_samples(cell)
    }

    fn flat_color(&self, [red, green, blue, alpha]: Rgba) -> Option<Rgba> {
        let [red, green, blue] = [red, green, blue].map(|channel| channel.min(self.limit));
        self.strategy.flat_color([red, green, blue, alpha])
    }

    fn render(
        &self,
        cell: &Cell,
        rng: &mut Xoshiro256PlusPlus,
        trace: &mut Trace<'_>,
        pixels: &mut CellPixels,
    ) -> Result<(), Cancelled> {
        self.strategy.render(cell, rng, &mut self.limited(cell.level, trace), pixels)
    }

    fn count_samples(
        &self,
        cell: &Cell,
        rng: &mut Xoshiro256PlusPlus,
        trace: &mut Trace<'_>,
    ) -> Result<CellCounts, Cancelled> {
        self.strategy.count_samples(cell, rng, &mut self.limited(cell.level, trace))
    }
}
