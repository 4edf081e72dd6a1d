//! An antialiasing strategy: four samples on a tilted square, as graphics cards take them.

use std::array;

use raytile::{
    math::{ColorPacket, LaneMask, Lanes, SamplePacket},
    plugin::{Cancelled, Cell, CellPixels, CellRng, Rng, Strategy, Trace},
};

/// Each sample's place in the pixel, and its moment.
const POINTS: [[f32; 3]; 4] =
    [[0.375, 0.125, 0.125], [0.875, 0.375, 0.625], [0.625, 0.875, 0.375], [0.125, 0.625, 0.875]];

pub struct RotatedGrid;

impl Strategy for RotatedGrid {
    fn reach(&self) -> f32 {
        0.0
    }

    fn flat_samples(&self, cell: &Cell) -> u64 {
        POINTS.len() as u64 * cell.rect.area()
    }

    /// A batch is a row of pixels, with a packet for each point and a lane for each pixel.
    fn render(
        &self,
        cell: &Cell,
        rng: &mut CellRng,
        trace: &mut Trace<'_>,
        pixels: &mut CellPixels,
    ) -> Result<(), Cancelled> {
        let mut colors = [ColorPacket::default(); POINTS.len()];
        for (y, row) in pixels.iter_mut().enumerate().take(cell.rect.height as usize) {
            let key = Lanes(array::from_fn(|_| rng.next_u32()));
            let samples: [SamplePacket; POINTS.len()] = array::from_fn(|index| {
                let [across, down, time] = POINTS[index];
                SamplePacket {
                    x: Lanes(array::from_fn(|x| x as f32 + across)),
                    y: Lanes::splat(y as f32 + down),
                    time: Lanes::splat(time),
                    key,
                    index: Lanes::splat(index as u32),
                    live: LaneMask::first(cell.rect.width as usize),
                }
            });
            trace(&samples, &mut colors)?;
            for (x, pixel) in row.iter_mut().enumerate() {
                // Halving twice returns four equal values exactly, as culling needs.
                let mean = |[a, b, c, d]: [f32; 4]| a.midpoint(b).midpoint(c.midpoint(d));
                *pixel = array::from_fn(|channel| {
                    mean(colors.each_ref().map(|color| match channel {
                        3 => color.alpha[x],
                        _ => color.rgb[channel][x],
                    }))
                });
            }
        }
        Ok(())
    }
}
