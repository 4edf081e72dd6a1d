//! Progressive Sobol samples, spent where the error is.
//!
//! Every pixel takes a few *pilot* samples. Then, pass after pass, each pixel whose estimated
//! error is too high doubles its samples. A pixel's own samples can miss a thin wire or a faint
//! streak, so it also heeds its neighbours' variance, and a feature that one pixel has found is
//! followed along its length. At the cell's border the neighbours are a *halo* of pixels that take
//! pilot samples for that purpose only, so a cell depends on no other.

mod noise;
mod pixel;

use rand_xoshiro::Xoshiro256PlusPlus;
use raytile_math::{CELL, LANES, Rect, dispatch, simd::*};

use self::{
    noise::NoiseMap,
    pixel::{PILOT, Pixel},
};
use crate::{
    BATCH, Cancelled, Cell, CellCounts, CellPixels, Settings, Strategy, Trace, block, fixed::Fixed,
    sobol, strategy::Batch, table::Table,
};

const DEFAULT_CAP: u32 = 256;

/// The standard error at which `auto` stops by default, as a share of the encoded range.
pub const DEFAULT_NOISE: f64 = 0.03;

/// The side of a cell with its halo.
const SIDE: usize = CELL as usize + 2;

/// A column and row of the cell with its halo: the cell's first pixel is at [1, 1].
type Place = [u8; 2];

pub(crate) struct Auto {
    table: Table,
    cap: u32,
    noise: f32,
    srgb: bool,
    reach: f32,
}

/// A cell and its halo, in the course of being sampled.
struct Survey {
    pixels: [[Pixel; SIDE]; SIDE],
    batch: Batch,
}

/// The pixels that a pass has yet to sample.
struct Queue {
    places: [Place; SIDE * SIDE],
    length: usize,
}

impl Queue {
    fn new() -> Self {
        Self { places: [[0; 2]; SIDE * SIDE], length: 0 }
    }

    #[inline(always)]
    fn push(&mut self, place: Place) {
        self.places[self.length] = place;
        self.length += 1;
    }

    fn places(&self) -> &[Place] {
        &self.places[..self.length]
    }
}

impl Auto {
    /// With a cap below one packet there is nothing to share out, and this is plain `sobol`.
    pub fn build(settings: &Settings) -> Box<dyn Strategy> {
        let cap = settings.spp.unwrap_or(DEFAULT_CAP);
        if cap < LANES as u32 {
            return Box::new(Fixed::sobol(settings));
        }
        Box::new(Self {
            table: Table::new(sobol::progressive, cap as usize, settings),
            cap,
            noise: settings.noise.unwrap_or(DEFAULT_NOISE as f32),
            srgb: settings.srgb,
            reach: settings.filter.radius() + 0.5,
        })
    }

    /// Samples a cell until it is clean, and says how many samples each pixel took.
    #[simd]
    fn survey<S: Simd>(
        &self,
        simd: S,
        rect: Rect,
        rng: &mut Xoshiro256PlusPlus,
        trace: &mut Trace<'_>,
        pixels: &mut CellPixels,
    ) -> Result<CellCounts, Cancelled> {
        let (width, height) = (rect.width as usize, rect.height as usize);
        let mut survey =
            Survey { pixels: [[Pixel::default(); SIDE]; SIDE], batch: Batch::default() };
        let mut map = NoiseMap::default();
        // Pixels that need half a packet, and pixels that need whole ones.
        let (mut halves, mut wholes) = (Queue::new(), Queue::new());
        // Strips a third of the cell tall make nearly square batches.
        for top in (0..height + 2).step_by(SIDE / 3) {
            for x in 0..width + 2 {
                for y in top..(top + SIDE / 3).min(height + 2) {
                    survey.pixels[y][x].start([x as f32 - 0.5, y as f32 - 0.5], rng);
                    halves.push([x as u8, y as u8]);
                }
            }
        }
        while halves.length + wholes.length > 0 {
            self.add_halves(simd, halves.places(), &mut survey, trace)?;
            self.double(simd, wholes.places(), &mut survey, trace)?;
            for place in [halves.places(), wholes.places()].into_iter().flatten() {
                let [x, y] = place.map(usize::from);
                let pixel = &mut survey.pixels[y][x];
                map.record([x, y], pixel.count, pixel.read(simd, self.srgb));
            }

            (halves.length, wholes.length) = (0, 0);
            let noisy = map.noisy(simd, rect, self.noise, self.cap);
            for (strip, rows) in noisy.chunks(block::SIDE).enumerate() {
                for column in rows.iter().fold(rows[0], |any, &row| any | row).lanes() {
                    for row in (0..block::SIDE).filter(|&row| rows[row].contains(column)) {
                        let (x, y) = (column + 1, strip * block::SIDE + row + 1);
                        let is_pilot = survey.pixels[y][x].count == PILOT;
                        if is_pilot { &mut halves } else { &mut wholes }.push([x as u8, y as u8]);
                    }
                }
            }
        }
        let mut counts = CellCounts::default();
        for y in 0..height {
            for x in 0..width {
                let pixel = &survey.pixels[y + 1][x + 1];
                (pixels[y][x], counts[y][x]) = (pixel.color(simd), pixel.count);
            }
        }
        Ok(counts)
    }

    /// Adds half a packet of samples to each pixel. Neighbours in the queue share a packet.
    #[inline(always)]
    fn add_halves<S: Simd>(
        &self,
        simd: S,
        places: &[Place],
        Survey { pixels, batch }: &mut Survey,
        trace: &mut Trace<'_>,
    ) -> Result<(), Cancelled> {
        for places in places.chunks(2 * BATCH) {
            for (slot, place) in places.iter().enumerate() {
                let [x, y] = place.map(usize::from);
                pixels[y][x].fill_half(simd, &self.table, &mut batch.samples[slot / 2], slot % 2);
            }
            batch.trace(places.len().div_ceil(2), trace)?;
            for (slot, place) in places.iter().enumerate() {
                let [x, y] = place.map(usize::from);
                pixels[y][x].add_half(simd, &batch.colors[slot / 2], slot % 2);
            }
        }
        Ok(())
    }

    /// Doubles the samples of each pixel, up to the cap.
    #[inline(always)]
    fn double<S: Simd>(
        &self,
        simd: S,
        places: &[Place],
        Survey { pixels, batch }: &mut Survey,
        trace: &mut Trace<'_>,
    ) -> Result<(), Cancelled> {
        let mut owners = [[0; 2]; BATCH];
        let mut filled = 0;
        for (number, &place) in places.iter().enumerate() {
            let [x, y] = place.map(usize::from);
            let end = self.cap.min(2 * pixels[y][x].count);
            for first in (pixels[y][x].count..end).step_by(LANES) {
                pixels[y][x].fill_whole(simd, &self.table, first..end, &mut batch.samples[filled]);
                owners[filled] = [x, y];
                filled += 1;
                let is_last = number + 1 == places.len() && first + LANES as u32 >= end;
                if filled == BATCH || is_last {
                    batch.trace(filled, trace)?;
                    for (slot, &[x, y]) in owners[..filled].iter().enumerate() {
                        pixels[y][x].add_whole(simd, &batch.colors[slot], batch.samples[slot].live);
                    }
                    filled = 0;
                }
            }
        }
        Ok(())
    }
}

impl Strategy for Auto {
    fn reach(&self) -> f32 {
        self.reach
    }

    fn flat_samples(&self, cell: &Cell) -> u64 {
        u64::from((cell.rect.width + 2) * (cell.rect.height + 2) * PILOT)
    }

    fn render(
        &self,
        cell: &Cell,
        rng: &mut Xoshiro256PlusPlus,
        trace: &mut Trace<'_>,
        pixels: &mut CellPixels,
    ) -> Result<(), Cancelled> {
        dispatch!(cell.level, simd => self.survey(simd, cell.rect, rng, trace, pixels)).map(drop)
    }

    fn count_samples(
        &self,
        cell: &Cell,
        rng: &mut Xoshiro256PlusPlus,
        trace: &mut Trace<'_>,
    ) -> Result<CellCounts, Cancelled> {
        let pixels = &mut CellPixels::default();
        dispatch!(cell.level, simd => self.survey(simd, cell.rect, rng, trace, pixels))
    }
}
