//! No antialiasing.

use rand_xoshiro::{Xoshiro256PlusPlus, rand_core::Rng};
use raytile_math::{ColorPacket, LANES, LaneMask, Lanes, SamplePacket};

use crate::{BATCH, Cancelled, Cell, CellPixels, Strategy, Trace};

/// One ray through each pixel's centre, at mid-shutter.
pub(crate) struct Center;

impl Strategy for Center {
    fn reach(&self) -> f32 {
        0.0
    }

    fn flat_samples(&self, cell: &Cell) -> u64 {
        cell.rect.area()
    }

    fn render(
        &self,
        cell: &Cell,
        rng: &mut Xoshiro256PlusPlus,
        trace: &mut Trace<'_>,
        pixels: &mut CellPixels,
    ) -> Result<(), Cancelled> {
        let mut samples = [SamplePacket::default(); BATCH];
        let mut colors = [ColorPacket::default(); BATCH];
        for (row, packet) in samples.iter_mut().enumerate().take(cell.rect.height as usize) {
            packet.x = Lanes(std::array::from_fn(|lane| lane as f32 + 0.5));
            packet.y = Lanes::splat(row as f32 + 0.5);
            packet.time = Lanes::splat(0.5);
            packet.key = Lanes(std::array::from_fn(|_| rng.next_u32()));
            packet.live = LaneMask::first(cell.rect.width as usize);
        }
        trace(&samples, &mut colors)?;
        for (row, color) in pixels.iter_mut().zip(&colors) {
            for lane in 0..LANES {
                let [red, green, blue] = color.rgb.lane(lane);
                row[lane] = [red, green, blue, color.alpha[lane]];
            }
        }
        Ok(())
    }
}
