//! The paths that a sample's light takes through mirrors and glass.
//!
//! Following both rays at every glass surface doubles the rays with each bounce, and picking one
//! at random is noisy. So a sample is dealt out in shares: at glass a path's share divides by
//! Fresnel's law, and a part smaller than [`QUANTUM`] is rounded at random to that or to nothing.
//! The shares still add up to one, nothing is biased, the strong rays are exact, and a sample never
//! has more than 1 / `QUANTUM` paths at a time.

use raytile_math::{LaneMask, Lanes, Lanes3, RayPacket, simd::*};

use crate::{buffer::Buffer, glass::Media, gloss::Aim};

/// The smallest share. It is below the 4% that glass reflects head-on, so that is exact.
pub(crate) const QUANTUM: f32 = 1.0 / 32.0;
/// Paths and highlights that weigh less are dropped: under one level of 8-bit sRGB, at black.
pub(crate) const FAINT: f32 = 1.0 / 4096.0;
/// Beyond this many surfaces, clear ones hide nothing more.
pub(crate) const MAX_CROSSINGS: u32 = 256;

/// What sixteen rays carry.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Path {
    /// How much of the light along the ray reaches the sample.
    pub throughput: Lanes3,
    /// The part of the sample that takes this path. It is a factor of `throughput`.
    pub share: Lanes<f32>,
    pub media: Media,
    /// How many mirrors the rays have come by.
    pub mirrors: Lanes<u32>,
    /// The lanes that were never reflected, through which a transparent background stays so.
    pub see_through: LaneMask,
    /// The lanes that were never reflected or refracted.
    pub unbent: LaneMask,
    /// The width of the roughest lobe so far.
    pub blur: Lanes<f32>,
    pub aim: Aim,
    /// The index of the packet of samples. A path keeps to its sample's lane.
    pub source: usize,
}

impl Path {
    /// The paths of a packet of camera rays.
    #[inline(always)]
    pub(crate) fn start(source: usize) -> Self {
        let one = Lanes::splat(1.0);
        let throughput = Lanes3 { x: one, y: one, z: one };
        let (see_through, unbent) = (LaneMask::ALL, LaneMask::ALL);
        Self { throughput, share: one, see_through, unbent, source, ..Self::default() }
    }
}

/// Rays that have all bounced equally often, and are traced together.
#[derive(Debug, Default)]
pub(crate) struct Wave {
    pub rays: Buffer<RayPacket>,
    pub paths: Buffer<Path>,
}

impl Wave {
    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        self.rays.clear();
        self.paths.clear();
    }

    /// Adds rays. The caller fills in their paths.
    #[inline(always)]
    pub(crate) fn push(&mut self, rays: RayPacket) -> &mut Path {
        *self.rays.push() = rays;
        self.paths.push()
    }
}

/// The part of `share` that is reflected in each of `lanes`, on average `reflectance` of it. Both it
/// and the rest are zero or at least [`QUANTUM`].
#[inline(always)]
pub(crate) fn split_share<S: Simd>(
    share: f32x16<S>,
    reflectance: f32x16<S>,
    lanes: LaneMask,
    random: impl FnOnce() -> f32x16<S>,
) -> f32x16<S> {
    let simd = share.token();
    let mostly_passes = reflectance.simd_le(0.5);
    let mut lesser = share * mostly_passes.select(reflectance, -reflectance + 1.0);
    if (lanes & LaneMask::of(lesser.simd_gt(0.0) & lesser.simd_lt(QUANTUM))).any() {
        // A share too small to divide goes one way whole.
        let least = share.simd_lt(2.0 * QUANTUM).select(share, f32x16::splat(simd, QUANTUM));
        let survives = (random() * least).simd_lt(lesser);
        lesser = survives.select(lesser.max(least), f32x16::splat(simd, 0.0));
    }
    mostly_passes.select(lesser, share - lesser)
}
