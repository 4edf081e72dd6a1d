//! Keeps a pixel's paths stratified as they thin out: L'Ecuyer, Lécot and Tuffin, "A Randomized
//! Quasi-Monte Carlo Simulation Method for Markov Chains" (2008).
//!
//! Those that are left would hold a random few of the pixel's points. They take over the indices of
//! its first samples instead, whose points are evenly spread. So is each run of those, and paths that
//! have come to one stretch of wall get a run. Every bounce scrambles its points anew, so each path
//! still draws uniform numbers.

use raytile_math::{HitPacket, LANES, Lanes, SamplePacket, Wide3, compress, simd::*};

use super::queue::Queue;
use crate::Batch;

/// How many regions hits are sorted into: six ways to face, in each of 4 × 4 × 4 directions.
const REGIONS: usize = 6 * 64;
const REGION_BITS: u32 = 9;

/// Samples that follow each other and share a key are a pixel.
#[derive(Debug, Default)]
pub(super) struct Ranks {
    /// For each slot, the first of its pixel.
    firsts: Vec<u32>,
    /// For such a first slot, how many of the pixel's indices are taken.
    taken: Vec<u32>,
    /// The paths that have hits, each as its number and then the bits of its region.
    keys: Vec<u32>,
    /// Their numbers, by region.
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
        let (simd, mut count) = (center.x.token(), 0);
        self.keys.resize(hits.len() * LANES, 0);
        let mut paths = Lanes::<u32>(std::array::from_fn(|lane| lane as u32)).load(simd);
        for hit in hits {
            let keys = paths << REGION_BITS | region(center, hit);
            count += compress(keys, hit.found.load(simd), &mut self.keys[count..]);
            paths += LANES as u32;
        }
        let keys = || {
            self.keys[..count]
                .iter()
                .map(|key| (key >> REGION_BITS, *key as usize % (1 << REGION_BITS)))
        };
        let (mut starts, mut sum) = ([0_u32; REGIONS], 0);
        keys().for_each(|(_, region)| starts[region] += 1);
        for start in &mut starts {
            sum += std::mem::replace(start, sum);
        }
        self.order.resize(count, 0);
        for (path, region) in keys() {
            self.order[starts[region] as usize] = path;
            starts[region] += 1;
        }
    }
}

/// The region of each hit as seen from a `center`.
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
    side << 6 | cell
}
