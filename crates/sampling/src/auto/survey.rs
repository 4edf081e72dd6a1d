//! The passes over one cell, and the packing of their samples into batches.

use rand_xoshiro::Xoshiro256PlusPlus;
use raytile_math::{LANES, simd::*};

use super::{
    noise::{NoiseMap, SIDE},
    pixel::{PILOT, Pixel},
    sparkles::{SPARKLE_REACH, SPARKLING, Sparkles},
    specks::{pixels_near, samples_to_find},
};
use crate::{
    Cancelled, Cell, CellCounts, CellPixels, LONG_BATCH, Trace, block, strategy::Batch,
    table::Table,
};

pub(crate) struct Auto {
    pub(super) table: Table,
    pub(super) cap: u32,
    /// The cap where a speck may hide, a sparkle shows, or the mean is above white.
    pub(super) rare_cap: u32,
    pub(super) noise: f32,
    pub(super) srgb: bool,
    /// How bright a sparkle to allow for, or 0.
    pub(super) sparkle: f32,
    pub(super) reach: f32,
    /// The packets of a batch.
    pub(super) batch: usize,
}

/// Samples a cell until it is clean, and says how many samples each pixel took.
#[simd]
pub(super) fn survey<S: Simd>(
    simd: S,
    auto: &Auto,
    cell: &Cell,
    rng: &mut Xoshiro256PlusPlus,
    trace: &mut Trace<'_>,
    colors: &mut CellPixels,
) -> Result<CellCounts, Cancelled> {
    let rect = cell.rect;
    let (width, height) = (rect.width as usize, rect.height as usize);
    let pixels = &mut [Pixel::default(); SIDE * SIDE];
    let (map, batch) = (&mut NoiseMap::new(), &mut Batch::default());
    batch.make_room(auto.batch);
    let mut survey = Survey { simd, auto, pixels, map, batch };

    let (mut halves, mut wholes) = (Queue::new(), Queue::new());
    // Strips a third of the cell tall make nearly square batches.
    for top in (0..height + 2).step_by(SIDE / 3) {
        for x in 0..width + 2 {
            for y in top..(top + SIDE / 3).min(height + 2) {
                survey.pixels[y * SIDE + x].start([x as f32 - 0.5, y as f32 - 0.5], rng);
                halves.push(y * SIDE + x);
            }
        }
    }
    survey.add_halves(halves.take(), 0, trace)?;
    for speck in cell.specks {
        for place in pixels_near(speck, auto.reach - 0.5, rect) {
            let count =
                samples_to_find(simd, speck, survey.pixels[place].mean, auto.noise, auto.srgb);
            survey.map.least[place] = survey.map.least[place].max(count.min(auto.rare_cap as f32));
        }
    }

    loop {
        if auto.sparkle > 0.0 {
            survey.allow_for_sparkles();
        }
        let noisy = survey.map.noisy(simd, rect, auto.noise, auto.cap);
        for (strip, rows) in noisy.chunks(block::SIDE).enumerate() {
            for column in rows.iter().fold(rows[0], |any, &row| any | row).lanes() {
                for row in (0..block::SIDE).filter(|&row| rows[row].contains(column)) {
                    let place = (strip * block::SIDE + row + 1) * SIDE + column + 1;
                    if survey.pixels[place].count == PILOT { &mut halves } else { &mut wholes }
                        .push(place);
                }
            }
        }
        if halves.length + wholes.length == 0 {
            break;
        }
        survey.add_halves(halves.take(), PILOT, trace)?;
        survey.double(wholes.take(), trace)?;
    }

    let mut counts = CellCounts::default();
    for y in 0..height {
        for (x, pixel) in survey.pixels[(y + 1) * SIDE + 1..][..width].iter().enumerate() {
            (colors[y][x], counts[y][x]) = (pixel.mean, pixel.count);
        }
    }
    Ok(counts)
}

/// The places of the pixels that a pass is to sample, as `row × SIDE + column`.
struct Queue {
    places: [u16; SIDE * SIDE],
    length: usize,
}

impl Queue {
    fn new() -> Self {
        Self { places: [0; SIDE * SIDE], length: 0 }
    }

    #[inline(always)]
    fn push(&mut self, place: usize) {
        self.places[self.length] = place as u16;
        self.length += 1;
    }

    fn take(&mut self) -> &[u16] {
        &self.places[..std::mem::take(&mut self.length)]
    }
}

/// A cell and its halo, in the course of being sampled.
struct Survey<'a, S> {
    simd: S,
    auto: &'a Auto,
    pixels: &'a mut [Pixel; SIDE * SIDE],
    map: &'a mut NoiseMap,
    batch: &'a mut Batch,
}

impl<S: Simd> Survey<'_, S> {
    #[inline(always)]
    fn allow_for_sparkles(&mut self) {
        let Self { simd, auto, pixels, map, .. } = self;
        let sparkles = Sparkles::of(*simd, *pixels);
        for (least, pixel) in map.least.iter_mut().zip(&**pixels) {
            let count = sparkles.samples_for(pixel, auto.sparkle, auto.noise, auto.srgb);
            *least = least.max(count.min(auto.cap as f32));
        }
    }

    /// Adds half a packet to pixels that have `taken` samples. Neighbours share a packet.
    #[inline(always)]
    fn add_halves(
        &mut self,
        places: &[u16],
        taken: u32,
        trace: &mut Trace<'_>,
    ) -> Result<(), Cancelled> {
        let Self { simd, auto, pixels, map, batch } = self;
        for places in places.chunks(2 * auto.batch) {
            for (pair, packet) in places.chunks(2).zip(&mut batch.samples) {
                pixels[usize::from(pair[0])].fill_half(*simd, &auto.table, taken, packet, 0);
                if let Some(&second) = pair.get(1) {
                    pixels[usize::from(second)].fill_half(*simd, &auto.table, taken, packet, 1);
                }
            }
            batch.trace(places.len().div_ceil(2), trace)?;
            for (slot, &place) in places.iter().enumerate() {
                let colors = &batch.colors[slot / 2];
                pixels[usize::from(place)].add_half(*simd, taken, colors, slot % 2);
            }
            for &place in places {
                let reading = pixels[usize::from(place)].read(*simd, taken + PILOT, auto.srgb);
                map.record(place.into(), taken + PILOT, reading);
            }
        }
        Ok(())
    }

    /// Doubles the samples of pixels that have whole packets, up to the cap.
    #[inline(always)]
    fn double(&mut self, places: &[u16], trace: &mut Trace<'_>) -> Result<(), Cancelled> {
        let Self { simd, auto, pixels, map, batch } = self;
        let mut owners = [0; LONG_BATCH];
        let mut filled = 0;
        for (number, &place) in places.iter().enumerate() {
            let place = usize::from(place);
            let end = auto.rare_cap.min(2 * pixels[place].count);
            for first in (pixels[place].count..end).step_by(LANES) {
                pixels[place].fill_whole(
                    *simd,
                    &auto.table,
                    first..end,
                    &mut batch.samples[filled],
                );
                owners[filled] = place;
                filled += 1;
                let is_last = number + 1 == places.len() && first + LANES as u32 >= end;
                if filled == auto.batch || is_last {
                    batch.trace(filled, trace)?;
                    for (slot, &owner) in owners[..filled].iter().enumerate() {
                        pixels[owner].add_whole(
                            *simd,
                            &batch.colors[slot],
                            batch.samples[slot].live,
                        );
                    }
                    filled = 0;
                }
            }
        }
        for &place in places {
            let pixel = &mut pixels[usize::from(place)];
            map.record(place.into(), pixel.count, pixel.read(*simd, pixel.count, auto.srgb));
            if (auto.cap..auto.rare_cap).contains(&pixel.count) {
                let error = map.squared_error(place.into()).sqrt() / auto.noise;
                if auto.sparkle > 0.0 && error > SPARKLING {
                    map.demand_around(place.into(), SPARKLE_REACH, 2 * pixel.count);
                } else if error > 1.0 && pixel.mean.iter().any(|&channel| channel > 1.0) {
                    map.demand_around(place.into(), 0, 2 * pixel.count);
                }
            }
        }
        Ok(())
    }
}
