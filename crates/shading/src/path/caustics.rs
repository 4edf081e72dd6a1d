//! How paths, scouts, maps and the detour share the light that photons carry.

use std::f32::consts::FRAC_1_PI;

use raytile_math::{HitPacket, LaneMask, RayPacket, Wide3, simd::*};

use super::{
    departures::Departures,
    direct::Vertex,
    film::Film,
    queue::{Paths, history},
    trail::Trail,
};
use crate::{
    Sky,
    bsdf::{BroadLobes, Bsdf, BsdfSample},
    caustics::{Caustics, Foresight, Points, Targets, share_below},
    emitters::EmitterSample,
    warp::{mean, mis_weight},
};

/// The share of the camera's rays that [`seek_glints`] reflects.
const FORCED: f32 = 0.25;

/// Draws directions for `paths`. The first glass reflects more than its due, or a pixel might never
/// meet the glint of a small lamp.
#[simd]
pub(super) fn seek_glints<S: Simd>(
    simd: S,
    paths: &Paths<S>,
    bsdf: &Bsdf<S>,
    (random, lobe): ([f32x16<S>; 2], f32x16<S>),
    lanes: LaneMask,
) -> BsdfSample<S> {
    let zero = f32x16::splat(simd, 0.0);
    let forced = paths.history.simd_eq(history::UNBENT).select(zero + FORCED, zero);
    let (mut sample, favor) = bsdf.sample_forcing(random, lobe, forced, lanes);
    sample.weight = sample.weight * favor.recip();
    sample
}

/// Adds the light that maps bring to the broad lobes of vertices, and gives those that need scouts.
#[inline(always)]
pub(super) fn gather_photons<S: Simd>(
    caustics: &Caustics,
    points: &Points,
    vertex: &Vertex<'_, S>,
    film: &mut Film<'_>,
) -> LaneMask {
    let Vertex { paths, bsdf, receiving, .. } = *vertex;
    let Some(maps) = &caustics.maps else { return receiving };
    let (simd, unseen) =
        (paths.slot.token(), LaneMask::of(paths.history.simd_eq(history::DIFFUSED)));
    let light = maps.reflected(simd, points, &BroadLobes::new(bsdf, points), receiving, unseen);
    let lit = LaneMask::of(mean(light).simd_gt(0.0));
    film.add(paths.slot, lit, light.component_mul(paths.throughput));
    receiving & !unseen
}

/// Without maps, the share of some light that scouts bring. Other paths find the rest by chance.
#[inline(always)]
pub(super) fn scouted_share<S: Simd>(foresight: &Foresight<S>) -> f32x16<S> {
    let by_chance = f32x16::splat(foresight.radiance.token(), FRAC_1_PI);
    -mis_weight(by_chance, foresight.radiance / foresight.light.max(f32::MIN_POSITIVE)) + 1.0
}

/// What paths take of some radiance: one share of that below a floor, and another from there to a top.
pub(super) struct Claim<S: Simd> {
    levels: [f32x16<S>; 2],
    shares: [f32x16<S>; 2],
}

impl<S: Simd> Claim<S> {
    /// The share of all, from that `below` any level.
    #[inline(always)]
    pub fn share(&self, below: impl Fn(f32x16<S>) -> f32x16<S>) -> f32x16<S> {
        let (low, high) = (below(self.levels[0]), below(self.levels[1].max(self.levels[0])));
        (high - low).mul_add(self.shares[1], low * self.shares[0])
    }

    #[inline(always)]
    fn share_of(&self, radiance: f32x16<S>) -> f32x16<S> {
        self.share(
            #[inline(always)]
            |level| share_below(level, radiance),
        )
    }
}

/// Paths whose live `rays` meet light at the end of a `trail`.
#[derive(Clone, Copy)]
pub(super) struct Arrival<'a, S: Simd> {
    pub caustics: &'a Caustics,
    pub departures: &'a Departures,
    pub paths: &'a Paths<S>,
    pub trail: &'a Trail<S>,
    pub rays: &'a RayPacket,
}

impl<S: Simd> Arrival<'_, S> {
    /// The share of the glow of their hits that they bring.
    #[inline(always)]
    pub fn share_of_hits(&self, simd: S, hit: &HitPacket) -> f32x16<S> {
        let emitter = match &self.caustics.lamps {
            Some(lamps) => lamps.emitters.of_hits(hit, self.rays.time.load(simd), self.rays.live),
            None => u32x16::splat(simd, 0),
        };
        self.share_of_emitter(simd, &emitter)
    }

    /// Likewise of an `emitter`'s light.
    #[simd]
    pub fn share_of_emitter(&self, simd: S, emitter: &u32x16<S>) -> f32x16<S> {
        let Self { caustics, departures, paths, trail, rays } = *self;
        let (zero, lamps) = (f32x16::splat(simd, 0.0), caustics.lamps.as_ref());
        let Some(lamps) = lamps else { return zero + f32::from(!paths.are_scouts) };
        let (bright, glow) = lamps.emitters.bright_glows(emitter, rays.live & trail.is_bent());
        let (through, mut detoured) = (bright & trail.is_through(), LaneMask::NONE);
        if let Some(detour) = caustics.detour.filter(|_| through.any()) {
            let notes = if paths.are_scouts { &departures.of_scouts } else { &departures.of_paths };
            let (from, direction) = notes.of(&paths.slot, rays.time.load(simd), through);
            detoured = detour.brings(&lamps.emitters, *emitter, (&from, &direction), through);
        }
        let claim = self.claim(simd, Some((&lamps.targets, 0.0)), bright & !detoured);
        detoured.load(simd).select(zero, claim.share_of(glow.max(1.0)))
    }

    /// On the sky's `radiance`.
    #[simd]
    pub fn claim_on_sky(&self, simd: S, radiance: f32x16<S>) -> Claim<S> {
        let sun = self.caustics.sun.as_ref().map(|sun| (&sun.targets, sun.floor));
        let bright = LaneMask::of(radiance.simd_gt(sun.map_or(f32::MAX, |sun| sun.1)));
        self.claim(simd, sun, self.rays.live & self.trail.is_bent() & bright)
    }

    /// In some `lanes`, a source sends its light above a floor at some targets.
    #[inline(always)]
    fn claim(&self, simd: S, source: Option<(&Targets, f32)>, mut lanes: LaneMask) -> Claim<S> {
        let Self { caustics, departures, paths, trail, rays } = *self;
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        let (endless, floor) = (one * f32::MAX, one * source.map_or(0.0, |source| source.1));
        if let Some((targets, _)) = source.filter(|_| caustics.maps.is_some()) {
            lanes = targets.cover(simd, rays, lanes);
        }
        let floor = lanes.load(simd).select(floor, endless);
        if paths.are_scouts {
            let share = trail.route.simd_eq(0).select(one, zero);
            return Claim { levels: [floor, paths.foreseen], shares: [zero, share] };
        }
        let mut share = zero;
        if caustics.maps.is_none() && lanes.any() {
            let (at, direction) = departures.at_rest.of(&paths.slot, rays.time.load(simd), lanes);
            let mixture = caustics.guide.look_up(&at, lanes);
            share = one - scouted_share(&mixture.foresee(simd, &direction, &trail.route, lanes));
        }
        Claim { levels: [floor, endless], shares: [one, share] }
    }
}

impl<S: Simd> Vertex<'_, S> {
    /// The share of the sky's light that rays aimed `toward` it have to bring, unless that is all.
    #[inline(always)]
    pub fn share_of_sky(&self, sky: &Sky, toward: Wide3<S>) -> Option<f32x16<S>> {
        self.share_of_aimed(
            toward,
            #[inline(always)]
            |arrival| {
                let radiance = mean(sky.radiance(toward, toward.x * 0.0, arrival.rays.live));
                arrival.claim_on_sky(radiance.token(), radiance).share_of(radiance)
            },
        )
    }

    /// Likewise for emitters.
    #[inline(always)]
    pub fn share_of_emitter(&self, sample: &EmitterSample<S>) -> Option<f32x16<S>> {
        self.share_of_aimed(
            sample.direction,
            #[inline(always)]
            |arrival| arrival.share_of_emitter(sample.emitter.token(), &sample.emitter),
        )
    }

    /// From the share of the light that comes `over_narrow` lobes.
    #[inline(always)]
    fn share_of_aimed(
        &self,
        toward: Wide3<S>,
        over_narrow: impl Fn(Arrival<'_, S>) -> f32x16<S>,
    ) -> Option<f32x16<S>> {
        let (Self { departures, paths, bsdf, .. }, caustics) = (*self, self.caustics?);
        let live = self.lanes & paths.trail.exists() & bsdf.is_narrow_and_rough();
        if live.is_empty() {
            return None;
        }
        let (origin, direction) = (self.receiver.position.into(), toward.into());
        let rays = &RayPacket { origin, direction, live, ..*self.interaction.ray };
        let trail = &paths.trail.after(bsdf.transmits(toward), self.glass);
        let (narrow, broad) = (
            over_narrow(Arrival { caustics, departures, paths, trail, rays }),
            f32::from(!paths.are_scouts),
        );
        Some((narrow - broad).mul_add(bsdf.narrow_part(toward), broad))
    }
}
