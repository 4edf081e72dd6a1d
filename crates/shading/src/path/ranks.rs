//! Keeps a pixel's paths stratified as they thin out: L'Ecuyer, Lécot and Tuffin, "A Randomized
//! Quasi-Monte Carlo Simulation Method for Markov Chains" (2008).
//!
//! Those that are left would hold a random few of the pixel's points. They take over the indices of
//! its first samples instead, whose points are evenly spread. So is each run of those, and paths that
//! have come to one stretch of wall get a run. Every bounce scrambles its points anew, so each path
//! still draws uniform numbers.

use raytile_math::{HitPacket, LANES, Lanes, SamplePacket, Wide3, simd::*};

use super::queue::Queue;
use crate::Batch;

/// How many regions hits are sorted into: six ways to face, in each of 4 × 4 × 4 directions.
const REGIONS: usize = 6 * 64;

/// Samples that follow each other and share a key are a pixel.
#[derive(Debug, Default)]
pub(super) struct Ranks {
    /// For each slot, the first of its pixel.
    firsts: Vec<u32>,
    /// For such a first slot, how many of the pixel's indices are taken.
    taken: Vec<u32>,
    regions: Vec<Lanes<u32>>,
    /// The paths, by region.
    order: Vec<u32>,
}

impl Ranks {
    #[inline(always)]
    pub fn start(&mut self, samples: &[SamplePacket]) {
        self.firsts.resize(samples.len() * LANES, 0);
        let (mut first, mut pixel) = (0, None);
        for (packet, firsts) in self.firsts.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            for (lane, &key) in samples[packet].key.iter().enumerate() {
                first = if pixel == Some(key) { first } else { (packet * LANES + lane) as u32 };
                (firsts[lane], pixel) = (first, Some(key));
            }
        }
    }

    /// Gives new indices to the paths that have `hits`.
    #[inline(always)]
    pub fn renumber<S: Simd>(
        &mut self,
        simd: S,
        camera: &Batch<'_>,
        hits: &[HitPacket],
        paths: &mut Queue,
    ) {
        let seen =
            camera.hits.iter().find_map(|hit| Some(hit.position.lane(hit.found.lanes().next()?)));
        self.sort(Wide3::splat(simd, seen.unwrap_or_default()), hits);
        self.taken.clear();
        self.taken.resize(self.firsts.len(), 0);
        let (slots, indices) = paths.numbering();
        for path in self.order.iter().map(|&path| path as usize) {
            let first = self.firsts[slots[path] as usize] as usize;
            let slot = first + self.taken[first] as usize;
            indices[path] = camera.samples[slot / LANES].index[slot % LANES];
            self.taken[first] += 1;
        }
    }

    /// Lists the paths that have `hits`, by a counting sort.
    #[inline(always)]
    fn sort<S: Simd>(&mut self, center: Wide3<S>, hits: &[HitPacket]) {
        let mut starts = [0; REGIONS + 1];
        self.regions.clear();
        for hit in hits {
            self.regions.push(region(center, hit).into());
        }
        let regions = || self.regions.iter().flat_map(|regions| regions.0);
        regions().for_each(|region| starts[region as usize] += 1);
        let mut count = 0;
        for start in &mut starts {
            count += std::mem::replace(start, count);
        }
        self.order.resize(count as usize, 0);
        regions().zip(0..).for_each(|(region, path)| {
            self.order[starts[region as usize] as usize] = path;
            starts[region as usize] += 1;
        });
        self.order.truncate(starts[REGIONS - 1] as usize);
    }
}

/// The region of each hit as seen from a `center`, or [`REGIONS`] for none.
#[inline(always)]
fn region<S: Simd>(center: Wide3<S>, hit: &HitPacket) -> u32x16<S> {
    let simd = center.x.token();
    let (normal, offset) = (hit.normal.load(simd), hit.position.load(simd) - center);
    let (most, inner) = (normal.magnitude(), offset.magnitude() * 0.5);
    let (mut side, mut cell) = (u32x16::splat(simd, 0), u32x16::splat(simd, 0));
    for (axis, number) in (0..3).zip(0_u32..) {
        let facing = (normal[axis].to_bits() >> 31) + 2 * number;
        side = normal[axis].abs().simd_eq(most).select(facing, side);
        cell |= offset[axis].to_bits() >> 31 << (3 + number);
        cell |= (inner - offset[axis].abs()).to_bits() >> 31 << number;
    }
    hit.found.load(simd).select(side << 6 | cell, u32x16::splat(simd, REGIONS as u32))
}
