//! Turns some bounces toward where photons have come from.

use raytile_math::{LaneMask, simd::*};

use crate::{
    bsdf::{Bsdf, BsdfSample},
    caustics::Mixture,
    warp::pick,
};

/// Where the root of the guide's light is this, half of the bounces follow it.
const EVEN: f32 = 0.3;

/// The least and the greatest share that does.
const LEAST_SHARE: f32 = 0.1;
const MOST_SHARE: f32 = 0.75;

/// A sample as the BSDF would have drawn it, and what the guide makes of its direction.
pub(super) struct Guided<S: Simd> {
    pub sample: BsdfSample<S>,
    /// How many times likelier it has become.
    pub boost: f32x16<S>,
    pub foreseen: f32x16<S>,
}

impl<S: Simd> Guided<S> {
    #[inline(always)]
    pub fn plain(sample: BsdfSample<S>) -> Self {
        let zero = f32x16::splat(sample.density.token(), 0.0);
        Self { sample, boost: zero + 1.0, foreseen: zero }
    }

    /// Draws a direction for `lanes` from a BSDF or a mixture, and the lobe or beam from a third
    /// number. A `spare` one is stretched to serve again.
    #[simd]
    pub fn draw(
        simd: S,
        bsdf: &Bsdf<S>,
        mixture: &Mixture<'_>,
        ([mut area, turns], lobe): ([f32x16<S>; 2], f32x16<S>),
        spare: &mut f32x16<S>,
        lanes: LaneMask,
    ) -> Self {
        let (root, zero) = (mixture.light.load(simd).sqrt(), f32x16::splat(simd, 0.0));
        let is_lit = root.simd_gt(0.0);
        let share = is_lit.select((root / (root + EVEN)).max(LEAST_SHARE).min(MOST_SHARE), zero);
        let guided = LaneMask::of(pick(&mut area, share));
        let mut sample = bsdf.sample([area, turns], lobe, lanes);
        if guided.any() {
            bsdf.redirect(&mut sample, mixture.sample([area, turns], lobe, guided), spare, guided);
        }
        let has_density = is_lit & sample.density.simd_gt(0.0);
        let density = mixture.density(sample.direction, LaneMask::of(has_density));
        let ratio = has_density.select(density / sample.density, zero);
        Self {
            sample,
            boost: share.mul_add(ratio - 1.0, 1.0),
            foreseen: mixture.foreseen(density, bsdf),
        }
    }
}
