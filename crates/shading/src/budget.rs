//! Shares out a pixel's rays among its sources of light, by what its earlier samples have seen.
//!
//! Each source gets a *rate* of rays for each sample, in proportion to the noise that one of them
//! carries (Neyman's allocation). Deep occlusion gets two, and a lamp that has always been
//! visible one in sixteen. A sample without a ray takes the pixel's past visibility, and those with
//! rays correct that guess, so no light is gained or lost:
//!
//! ```text
//! visibility = guess + Σ (each ray's visibility − guess) / rate
//! ```

use raytile_math::{LaneMask, SamplePacket, Wide3, simd::*};

use crate::{Batch, warp::peak};

/// The light that sixteen hits would get from a source, and the way to it.
pub(crate) struct LightSample<'a, S: Simd> {
    /// The index of the packet of hits.
    pub packet: usize,
    pub lanes: LaneMask,
    pub light: Wide3<S>,
    pub samples: &'a SamplePacket,
    /// The samples' pair of dimensions that picks a direction.
    pub pair: u32,
    pub spread: Spread,
}

/// How a source is sampled, by how much of the sky it fills.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spread {
    /// A point: all rays from a hit are the same.
    None,
    /// Whether it is seen depends mostly on where the hit is. A second ray would add little.
    Narrow,
    /// It depends mostly on the ray's direction, so more rays serve as well as more samples.
    Wide,
}

impl Spread {
    /// The rate for a source whose noise is this share of its pixel's brightness. It is a power of
    /// two, which keeps the rays stratified.
    #[inline(always)]
    fn rate(self, noise: f32) -> f32 {
        const EXPONENT: u32 = f32::INFINITY.to_bits();
        let most = if self == Self::Wide { 2.0 } else { 1.0 };
        // Infinite light makes the share NaN, which `min` drops and `clamp` would keep.
        f32::from_bits((noise * RATE_FOR_NOISE).min(most).max(LEAST_RATE).to_bits() & EXPONENT)
    }
}

const RATE_FOR_NOISE: f32 = 16.0;
const LEAST_RATE: f32 = 1.0 / 16.0;

/// A source counts as seen and as hidden this often before any ray, so that doubt remains.
const PRIOR: f32 = 0.25;

/// Well above the pixels of a cell with its halo, and a power of two.
const PLACES: usize = 1 << 10;

/// What a pixel has seen of one source.
#[derive(Clone, Copy, Debug, Default)]
struct Visibility {
    rays: f32,
    /// How many of those got through.
    clear: f32,
    /// The brightest channel of the light, where it was last in view.
    light: f32,
}

impl Visibility {
    /// The standard deviation of the light that one ray brings.
    #[inline(always)]
    fn noise(&self) -> f32 {
        let visibility = (self.clear + PRIOR) / (self.rays + 2.0 * PRIOR);
        self.light * (visibility * (1.0 - visibility)).sqrt()
    }

    #[inline(always)]
    fn guess(&self) -> f32 {
        self.clear / self.rays.max(1.0)
    }
}

/// The lanes of a packet that belong to one pixel.
#[derive(Clone, Copy, Debug, Default)]
struct Share {
    lanes: LaneMask,
    /// The place of the pixel's first record.
    first: usize,
    /// The light that it has had so far.
    brightness: f32,
}

/// The history of the pixels of one cell. Samples that share a key are a pixel.
#[derive(Debug, Default)]
pub(crate) struct RayBudget {
    /// A hash table of keys, each with the place of its first record. Empty if nothing is kept.
    places: Vec<Option<(u32, u32)>>,
    history: Vec<Visibility>,
    /// For each packet of the batch, its first two pixels. Any others get a ray for each sample.
    shares: Vec<[Share; 2]>,
}

/// How sixteen samples look at one source.
pub(crate) struct Plan<S: Simd> {
    pub rate: f32x16<S>,
    pub guess: f32x16<S>,
}

impl RayBudget {
    /// Forgets every pixel, and from now on keeps history or does not.
    pub(crate) fn reset(&mut self, keeps_history: bool) {
        self.places.clear();
        self.places.resize(if keeps_history { PLACES } else { 0 }, None);
        self.history.clear();
    }

    /// Starts on a batch of samples that see so many sources.
    #[inline(always)]
    pub(crate) fn open<S: Simd>(&mut self, simd: S, batch: &Batch<'_>, sources: usize) {
        self.close();
        if self.places.is_empty() {
            return;
        }
        for (samples, hits) in batch.samples.iter().zip(batch.hits) {
            let shares = self.shares_of(simd, samples, hits.found, sources);
            self.shares.push(shares);
        }
    }

    /// Until the next batch is opened, every sample gets one ray for each source.
    #[inline(always)]
    pub(crate) fn close(&mut self) {
        self.shares.clear();
    }

    #[inline(always)]
    pub(crate) fn is_open(&self) -> bool {
        !self.shares.is_empty()
    }

    #[inline(always)]
    fn shares_of<S: Simd>(
        &mut self,
        simd: S,
        samples: &SamplePacket,
        mut lanes: LaneMask,
        sources: usize,
    ) -> [Share; 2] {
        let mut shares = [Share::default(); 2];
        for share in &mut shares {
            let Some((key, lanes)) = lanes.take_alike(&samples.key.load(simd)) else { break };
            let Some(first) = self.find(key, sources) else { break };
            let history = self.history[first..][..sources].iter();
            let brightness = history.map(|seen| seen.light * seen.guess()).sum();
            *share = Share { lanes, first, brightness };
        }
        shares
    }

    /// The place of a pixel's first record; `None` if there is no room for it.
    #[inline(always)]
    fn find(&mut self, key: u32, sources: usize) -> Option<usize> {
        for step in 0..PLACES / 64 {
            match &mut self.places[(key as usize).wrapping_add(step) % PLACES] {
                Some((known, first)) if *known == key => return Some(*first as usize),
                Some(_) => {}
                free @ None => {
                    let first = self.history.len();
                    *free = Some((key, first as u32));
                    self.history.resize(first + sources, Visibility::default());
                    return Some(first);
                }
            }
        }
        None
    }

    /// How the `lanes` of a packet are to look at a source that would give them `light`. `None`
    /// stands for one ray each.
    #[inline(always)]
    pub(crate) fn plan<S: Simd>(
        &mut self,
        source: usize,
        sample: &LightSample<S>,
    ) -> Option<Plan<S>> {
        let LightSample { packet, lanes, light, spread, .. } = *sample;
        let (simd, shares) = (light.x.token(), self.shares.get(packet)?);
        let (mut plan, mut is_plain) =
            (Plan { rate: f32x16::splat(simd, 1.0), guess: f32x16::splat(simd, 0.0) }, true);
        for share in shares.iter().filter(|share| (share.lanes & lanes).any()) {
            let seen = &mut self.history[share.first + source];
            seen.light = (share.lanes & lanes).most(peak(light));
            if seen.rays > 0.0 {
                let rate = spread.rate(seen.noise() / share.brightness.max(f32::MIN_POSITIVE));
                is_plain &= rate == 1.0;
                let own = share.lanes.load(simd);
                plan.rate = own.select(f32x16::splat(simd, rate), plan.rate);
                plan.guess = own.select(f32x16::splat(simd, seen.guess()), plan.guess);
            }
        }
        (!is_plain).then_some(plan)
    }

    /// Enters light that has arrived with no need of rays.
    #[inline(always)]
    pub(crate) fn grant<S: Simd>(
        &mut self,
        packet: usize,
        source: usize,
        lanes: LaneMask,
        light: Wide3<S>,
    ) {
        let Some(shares) = self.shares.get(packet) else { return };
        for share in shares.iter().filter(|share| (share.lanes & lanes).any()) {
            self.history[share.first + source].light = (share.lanes & lanes).most(peak(light));
        }
        self.record(packet, source, [lanes; 2]);
    }

    /// Enters the rays of a packet that were cast to a source, and those of them that got through.
    #[inline(always)]
    pub(crate) fn record(&mut self, packet: usize, source: usize, [cast, clear]: [LaneMask; 2]) {
        for share in self.shares[packet].iter().filter(|share| share.lanes.any()) {
            let seen = &mut self.history[share.first + source];
            seen.rays += (share.lanes & cast).count() as f32;
            seen.clear += (share.lanes & clear).count() as f32;
        }
    }
}
