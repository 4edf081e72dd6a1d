//! The strategies that give every pixel the same number of samples, from a table of patterns.
//!
//! Samples travel in two ways. Each full sixteen of a pixel's samples is a packet *of the pixel*,
//! and a batch has as many from each pixel of a block. Each sample left over joins those of the
//! neighbours in a packet *of the block*, so no lane idles at any count.

use rand_xoshiro::Xoshiro256PlusPlus;
use raytile_math::{CELL, LANES, LaneMask, Rgba, SamplePacket, dispatch, hash, simd::*};
use raytile_settings::{DEFAULT_SPP, Filter};

use crate::{
    Cancelled, Cell, CellCounts, CellPixels, Settings, Strategy, Trace,
    block::{Block, NUMBERS},
    color,
    pattern::{self, Pattern},
    sobol,
    strategy::Batch,
    table::Table,
};

pub(crate) struct Fixed {
    table: Table,
    /// For each sample left over and each axis, its offset in pattern after pattern, with the
    /// first fifteen again at the end: one load serves a block wherever its patterns start.
    leftovers: Vec<[Vec<f32>; 3]>,
    spp: usize,
    /// The packets of a batch.
    batch: usize,
    reach: f32,
    /// Whether pixels mirror their patterns. A regular one must be the same in every pixel.
    mirrored: bool,
    /// Whether a pixel's samples are stratified together in the further dimensions.
    stratified: bool,
}

impl Fixed {
    pub fn center(settings: &Settings) -> Self {
        Self::regular(pattern::center, 1, settings)
    }

    pub fn quincunx(settings: &Settings) -> Self {
        Self::regular(pattern::quincunx, 5, settings)
    }

    pub fn grid(settings: &Settings) -> Self {
        Self { mirrored: false, ..Self::new(pattern::grid, settings) }
    }

    pub fn random(settings: &Settings) -> Self {
        Self { stratified: false, ..Self::new(pattern::random, settings) }
    }

    pub fn jitter(settings: &Settings) -> Self {
        Self::new(pattern::jitter, settings)
    }

    pub fn multi_jitter(settings: &Settings) -> Self {
        Self::new(pattern::multi_jitter, settings)
    }

    pub fn sobol(settings: &Settings) -> Self {
        Self::new(sobol::sobol, settings)
    }

    /// A pattern whose count and places no setting changes.
    fn regular(pattern: Pattern, spp: u32, settings: &Settings) -> Self {
        let settings = Settings { spp: Some(spp), filter: Filter::Box, ..*settings };
        Self { mirrored: false, ..Self::new(pattern, &settings) }
    }

    fn new(pattern: Pattern, settings: &Settings) -> Self {
        let spp = settings.spp.unwrap_or(DEFAULT_SPP) as usize;
        let table = Table::new(pattern, spp, settings);
        let across_patterns = |sample: usize, axis: usize| {
            let patterns = 0..table.patterns() + LANES - 1;
            patterns.map(|pattern| table.row(pattern, sample)[axis][sample % LANES]).collect()
        };
        let leftovers = (spp - spp % LANES..spp)
            .map(|sample| [0, 1, 2].map(|axis| across_patterns(sample, axis)))
            .collect();
        let reach = settings.filter.radius() - 0.5;
        Self {
            table,
            leftovers,
            spp,
            batch: settings.batch(),
            reach,
            mirrored: true,
            stratified: true,
        }
    }

    /// How many of a pixel's samples travel in packets of its own.
    fn whole(&self) -> usize {
        self.spp - self.leftovers.len()
    }

    /// Sets each pixel of a block to the mean of its whole packets.
    #[inline(always)]
    fn trace_pixel_packets<S: Simd>(
        &self,
        simd: S,
        block: &Block,
        batch: &mut Batch,
        trace: &mut Trace<'_>,
        pixels: &mut CellPixels,
    ) -> Result<(), Cancelled> {
        // Later packets add up how they differ from the first, which keeps a flat colour exact.
        let mut excess = [f32x4::splat(simd, 0.0); LANES];
        let (pixel_count, rounds) = (block.live.count() as usize, self.batch / LANES);
        for start in (0..self.whole()).step_by(rounds * LANES) {
            let firsts = (start..self.whole()).step_by(LANES).take(rounds);
            for (lane, packets) in block.live.lanes().zip(batch.samples.chunks_mut(firsts.len())) {
                for (first, packet) in firsts.clone().zip(packets) {
                    self.fill_pixel_packet(simd, block, lane, first, packet);
                }
            }
            batch.trace(firsts.len() * pixel_count, trace)?;
            for (lane, colors) in block.live.lanes().zip(batch.colors.chunks(firsts.len())) {
                for (first, colors) in firsts.clone().zip(colors) {
                    let (mean, pixel) = (color::mean(simd, colors), pixel(pixels, block, lane));
                    if first == 0 {
                        mean.store_array(pixel);
                    } else {
                        excess[lane] += mean - f32x4::load_array_ref(simd, pixel);
                    }
                }
            }
        }
        if self.whole() > LANES {
            let weight = LANES as f32 / self.whole() as f32;
            for lane in block.live.lanes() {
                let pixel = pixel(pixels, block, lane);
                excess[lane].mul_add(weight, f32x4::load_array_ref(simd, pixel)).store_array(pixel);
            }
        }
        Ok(())
    }

    /// Blends the samples left over into the pixels of as many blocks as a batch can hold.
    #[inline(always)]
    fn trace_block_packets<S: Simd>(
        &self,
        simd: S,
        blocks: &[Block],
        batch: &mut Batch,
        trace: &mut Trace<'_>,
        pixels: &mut CellPixels,
    ) -> Result<(), Cancelled> {
        let count = self.leftovers.len();
        for (block, packets) in blocks.iter().zip(batch.samples.chunks_mut(count)) {
            for (leftover, packet) in packets.iter_mut().enumerate() {
                self.fill_block_packet(simd, block, leftover, packet);
            }
        }
        batch.trace(blocks.len() * count, trace)?;
        for (block, packets) in blocks.iter().zip(batch.colors.chunks(count)) {
            let means = color::lane_means(simd, packets);
            for lane in block.live.lanes() {
                let pixel = pixel(pixels, block, lane);
                let mut mean = f32x4::load_array(simd, means[lane]);
                if self.whole() > 0 {
                    let earlier = f32x4::load_array_ref(simd, pixel);
                    mean = (mean - earlier).mul_add(count as f32 / self.spp as f32, earlier);
                }
                mean.store_array(pixel);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn fill_pixel_packet<S: Simd>(
        &self,
        simd: S,
        block: &Block,
        lane: usize,
        first: usize,
        packet: &mut SamplePacket,
    ) {
        let [x, y, time] = self.table.row(block.pattern + lane, first);
        packet.x = x.load(simd).mul_add(block.mirror[0][lane], block.center[0][lane]).into();
        packet.y = y.load(simd).mul_add(block.mirror[1][lane], block.center[1][lane]).into();
        packet.time = time.load(simd).mul_add(block.time_mirror, 0.5).into();
        self.number(
            u32x16::splat(simd, block.key[lane]),
            NUMBERS.load(simd) + first as u32,
            packet,
        );
        packet.live = LaneMask::ALL;
    }

    #[inline(always)]
    fn fill_block_packet<S: Simd>(
        &self,
        simd: S,
        block: &Block,
        leftover: usize,
        packet: &mut SamplePacket,
    ) {
        let first = block.pattern & (self.table.patterns() - 1);
        let [x, y, time] = &self.leftovers[leftover];
        let x = f32x16::from_slice(simd, &x[first..first + LANES]);
        let y = f32x16::from_slice(simd, &y[first..first + LANES]);
        let time = f32x16::from_slice(simd, &time[first..first + LANES]);
        packet.x = x.mul_add(block.mirror[0].load(simd), block.center[0].load(simd)).into();
        packet.y = y.mul_add(block.mirror[1].load(simd), block.center[1].load(simd)).into();
        packet.time = time.mul_add(block.time_mirror, 0.5).into();
        let index = u32x16::splat(simd, (self.whole() + leftover) as u32);
        self.number(block.key.load(simd), index, packet);
        packet.live = block.live;
    }

    /// Makes samples the `index`-th of their pixel's sequence, or else any one of it.
    #[inline(always)]
    fn number<S: Simd>(&self, key: u32x16<S>, index: u32x16<S>, packet: &mut SamplePacket) {
        let index = if self.stratified { index } else { hash(key + index) };
        (packet.key, packet.index) = (key.into(), index.into());
    }
}

#[inline(always)]
fn pixel<'a>(pixels: &'a mut CellPixels, block: &Block, lane: usize) -> &'a mut Rgba {
    let [column, row] = block.pixel(lane);
    &mut pixels[row % CELL as usize][column % CELL as usize]
}

impl Strategy for Fixed {
    fn reach(&self) -> f32 {
        self.reach
    }

    fn flat_samples(&self, cell: &Cell) -> u64 {
        cell.rect.area() * self.spp as u64
    }

    fn render(
        &self,
        cell: &Cell,
        rng: &mut Xoshiro256PlusPlus,
        trace: &mut Trace<'_>,
        pixels: &mut CellPixels,
    ) -> Result<(), Cancelled> {
        dispatch!(cell.level, simd => {
            let mut batch = Batch::default();
            batch.make_room(self.batch);
            let mut blocks = [Block::default(); (CELL * CELL) as usize / LANES];
            let mut count = 0;
            for (block, corner) in blocks.iter_mut().zip(Block::corners(cell.rect)) {
                *block = Block::draw(simd, cell.rect, corner, self.mirrored, rng);
                self.trace_pixel_packets(simd, block, &mut batch, trace, pixels)?;
                count += 1;
            }
            if !self.leftovers.is_empty() {
                for blocks in blocks[..count].chunks(self.batch / self.leftovers.len()) {
                    self.trace_block_packets(simd, blocks, &mut batch, trace, pixels)?;
                }
            }
            Ok(())
        })
    }

    fn count_samples(
        &self,
        _: &Cell,
        _: &mut Xoshiro256PlusPlus,
        _: &mut Trace<'_>,
    ) -> Result<CellCounts, Cancelled> {
        Ok([[self.spp as u32; CELL as usize]; CELL as usize])
    }
}
