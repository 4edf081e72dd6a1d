//! Sixteen photons on their way.

use raytile_math::{LaneMask, Wide3, simd::*};

use super::{launch::Launch, walk::Bounce};
use crate::warp::peak;

/// A photon with less than this share of its first power risks Russian roulette.
const ROULETTE: f32 = 0.25;

/// Most fields become those of a [`Photon`](super::photon::Photon).
#[derive(Clone, Copy)]
pub(super) struct Flight<S: Simd> {
    pub emitter: u32x16<S>,
    pub radiance: Wide3<S>,
    /// Turns that into the first power.
    pub scale: f32x16<S>,
    pub throughput: Wide3<S>,
    pub spacing: f32x16<S>,
    pub spread: f32x16<S>,
    pub reflections: u32x16<S>,
    pub sender: u32x16<S>,
    pub way: u32x16<S>,
    pub route: u32x16<S>,
    pub chance: f32x16<S>,
    /// Those that have been bent, and those that have done more than go through smooth glass.
    pub bent: LaneMask,
    pub scattered: LaneMask,
    /// Those that have only been transmitted.
    pub transmitted: LaneMask,
}

impl<S: Simd> Flight<S> {
    /// Each has some `share` of its source's light.
    #[inline(always)]
    pub fn new(
        Launch { emitter, radiance, scale, spacing, spread }: Launch<S>,
        share: f32,
        is_sunlight: bool,
    ) -> Self {
        let (simd, zero) = (scale.token(), u32x16::splat(scale.token(), 0));
        Self {
            emitter,
            radiance,
            scale: scale * share,
            throughput: Wide3::splat(simd, [1.0; 3]),
            spacing: spacing * share.sqrt(),
            spread: spread * share.sqrt(),
            reflections: zero,
            sender: zero,
            way: zero + (u32::from(is_sunlight) << 31),
            route: zero,
            chance: f32x16::splat(simd, 1.0),
            bent: LaneMask::NONE,
            scattered: LaneMask::NONE,
            transmitted: LaneMask::ALL,
        }
    }

    /// Takes them over a `bounce` off some `objects`, and gives those that a narrow lobe sends on
    /// and a `random` number spares.
    #[inline(always)]
    pub fn go_on(
        &mut self,
        bounce @ Bounce { sample, .. }: &Bounce<S>,
        objects: u32x16<S>,
        random: f32x16<S>,
        share: f32,
    ) -> LaneMask {
        let (simd, throughput) = (random.token(), self.throughput.component_mul(sample.weight));
        let survival = (peak(throughput) * ROULETTE.recip()).min(1.0);
        self.throughput = throughput * survival.recip();
        // The camera's paths do not scale radiance on its way into glass.
        self.scale *= bounce.ratio * bounce.ratio / bounce.favor;
        let is_through = sample.is_transmitted | bounce.passed.load(simd);
        let is_free = is_through | sample.is_passing;
        self.reflections = is_free.select(self.reflections, self.reflections + 1);
        self.sender = self.bent.load(simd).select(self.sender, objects);
        self.bent |= !bounce.unbent;
        let (event, missed, route) = (objects * 2 + 1, bounce.missed.load(simd), self.route << 1);
        self.way = (self.way + is_through.select(event, event + 1)) * 0x9E37_79B9;
        self.route = missed.select(self.route, is_through.select(route, route | 1));
        self.chance = missed.select(self.chance, self.chance * sample.chance);
        // A curved surface may fan photons out all round.
        self.spread = self.bent.load(simd).select(self.spread.max(share.sqrt()), self.spread);
        self.transmitted &= bounce.transmitted;
        self.scattered |= !bounce.passed;
        (bounce.bsdf.lobes_of(sample).1 | bounce.passed) & LaneMask::of(random.simd_lt(survival))
    }
}
