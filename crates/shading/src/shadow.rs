//! Rays that ask whether light gets through.

use std::f32::consts::GOLDEN_RATIO;

use raytile_math::{LaneMask, Lanes, Lanes3, RayPacket, Wide3, simd::*};

use crate::{
    Batch, Tracer,
    budget::{LightSample, Plan, RayBudget, Spread},
    buffer::Buffer,
    interaction::Interaction,
    lamp::Segment,
    site::ShadowCache,
};

/// A batch of shadow or occlusion rays, and the light that each would let through.
#[derive(Debug, Default)]
pub(crate) struct ShadowRays {
    pub rays: Buffer<RayPacket>,
    pub contributions: Buffer<Contribution>,
    pub blocked: Buffer<LaneMask>,
    /// Light that is taken to arrive, in these lanes, with no ray.
    guesses: Buffer<(Contribution, LaneMask)>,
    pub budget: RayBudget,
    pub cache: ShadowCache,
    /// The number of the source that the rays go to: ambient light, and then each lamp.
    source: usize,
}

/// The light that a packet of rays decides on.
#[derive(Debug, Default)]
pub(crate) struct Contribution {
    /// What each ray adds to its sample if nothing is in the way.
    pub light: Lanes3,
    /// The index of the packet of hits that the rays leave from.
    pub packet: usize,
}

impl ShadowRays {
    #[inline(always)]
    pub(crate) fn start(&mut self, source: usize) {
        self.rays.clear();
        self.contributions.clear();
        self.guesses.clear();
        self.source = source;
    }

    /// Adds as many rays as the budget allows. `aim` gives the direction and length of the rays
    /// for two numbers from 0 to 1.
    #[inline(always)]
    pub(crate) fn add<S: Simd>(
        &mut self,
        batch: &Batch<'_>,
        sample: &LightSample<'_, S>,
        aim: impl Fn([f32x16<S>; 2]) -> Segment<S>,
    ) {
        let LightSample { packet, lanes, light, .. } = *sample;
        let (simd, plan) = (light.x.token(), self.budget.plan(self.source, sample));
        let zero = f32x16::splat(simd, 0.0);
        let is_random = plan.is_some() || sample.spread != Spread::None;
        let [area, turns] =
            if is_random { sample.samples.lattice(simd, sample.pair) } else { [zero; 2] };
        let Some(Plan { rate, guess }) = plan else {
            self.push(batch.interaction(packet), packet, lanes, light, aim([area, turns]));
            return;
        };
        // The rays of all rounds divide the source evenly between them, and stay stratified.
        let (weight, mut unspent) = (rate.recip(), f32x16::splat(simd, 1.0));
        for round in (0..).map(|round: u8| f32::from(round)) {
            let casts = (area + round).simd_lt(rate);
            let live = lanes & LaneMask::of(casts);
            if live.is_empty() {
                break;
            }
            let random = [((area + round) * weight).min(1.0), turns + round * GOLDEN_RATIO];
            self.push(batch.interaction(packet), packet, live, light * weight, aim(random));
            unspent = casts.select(unspent - weight, unspent);
        }
        let guessed = lanes & LaneMask::of((guess * unspent).simd_ne(0.0));
        if guessed.any() {
            *self.guesses.push() =
                (Contribution { light: (light * (guess * unspent)).into(), packet }, guessed);
        }
    }

    #[inline(always)]
    pub(crate) fn push<S: Simd>(
        &mut self,
        Interaction { ray: from, hit }: Interaction<'_>,
        packet: usize,
        live: LaneMask,
        light: Wide3<S>,
        Segment { direction, length }: Segment<S>,
    ) -> &mut RayPacket {
        *self.contributions.push() = Contribution { light: light.into(), packet };
        let ray = self.rays.push();
        ray.origin = hit.lit_position;
        ray.direction = direction.into();
        ray.near = Lanes::splat(0.0);
        ray.far = length.into();
        ray.time = from.time;
        ray.live = live;
        ray
    }

    /// Finds which rays are blocked.
    #[inline(always)]
    pub(crate) fn cast(&mut self, tracer: &mut dyn Tracer) {
        let blocked = self.blocked.resize(self.rays.len());
        if !blocked.is_empty() {
            if self.source == 0 {
                tracer.mark_ambient();
            }
            tracer.occluded(&self.rays, blocked);
        }
        if self.budget.is_open() {
            for ((ray, blocked), contribution) in
                self.rays.iter().zip(&*self.blocked).zip(&*self.contributions)
            {
                self.budget.record(
                    contribution.packet,
                    self.source,
                    [ray.live, ray.live & !*blocked],
                );
            }
        }
    }

    /// Where some light got through: the packet of hits, those lanes, and their light.
    #[inline(always)]
    pub(crate) fn arrivals(&self) -> impl Iterator<Item = (usize, LaneMask, &Lanes3)> {
        let shadows = self.rays.iter().zip(&*self.blocked).zip(&*self.contributions);
        let clear =
            shadows.map(|((ray, &blocked), contribution)| (contribution, ray.live & !blocked));
        let guessed = self.guesses.iter().map(|(contribution, lanes)| (contribution, *lanes));
        clear
            .chain(guessed)
            .filter(|(_, lanes)| lanes.any())
            .map(|(contribution, lanes)| (contribution.packet, lanes, &contribution.light))
    }
}
