//! Keeps a pixel's paths stratified as they thin out: L'Ecuyer, Lécot and Tuffin, "A Randomized
//! Quasi-Monte Carlo Simulation Method for Markov Chains" (2008).
//!
//! Those that are left would hold a random few of the pixel's points. They take over the indices of
//! its first samples instead, whose points are evenly spread. Every bounce scrambles its points
//! anew, so each path still draws uniform numbers.

use raytile_math::{HitPacket, LANES, SamplePacket};

use super::queue::Queue;

/// Samples that follow each other and share a key are a pixel.
#[derive(Debug, Default)]
pub(super) struct Ranks {
    /// For each slot, the first of its pixel.
    firsts: Vec<u32>,
    /// For such a first slot, how many of the pixel's indices are taken.
    taken: Vec<u32>,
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
    pub fn renumber(&mut self, samples: &[SamplePacket], hits: &[HitPacket], paths: &mut Queue) {
        self.taken.clear();
        self.taken.resize(self.firsts.len(), 0);
        let (slots, indices) = paths.numbering();
        for (packet, hit) in hits.iter().enumerate() {
            for path in hit.found.lanes().map(|lane| packet * LANES + lane) {
                let first = self.firsts[slots[path] as usize] as usize;
                let slot = first + self.taken[first] as usize;
                indices[path] = samples[slot / LANES].index[slot % LANES];
                self.taken[first] += 1;
            }
        }
    }
}
