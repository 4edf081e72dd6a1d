//! Rays that ask whether light gets through.

use std::f32::consts::GOLDEN_RATIO;

use raytile_math::{LaneMask, Lanes, Lanes3, RayPacket, Wide3, simd::*};

use crate::{
    Batch, Tracer,
    buffer::Buffer,
    ledger::{Ledger, Offer, Plan, Spread},
};

/// A batch of shadow or occlusion rays, and the light at stake.
#[derive(Debug, Default)]
pub(crate) struct Probes {
    pub rays: Buffer<RayPacket>,
    pub stakes: Buffer<Stake>,
    pub blocked: Buffer<LaneMask>,
    /// Light that is taken to arrive, in these lanes, with no ray.
    guesses: Buffer<(Stake, LaneMask)>,
    pub ledger: Ledger,
    /// The number of the source that the rays go to: ambient light, and then each lamp.
    source: usize,
}

/// What a packet of probes decides.
#[derive(Debug, Default)]
pub(crate) struct Stake {
    /// What each ray adds to its sample if nothing is in the way.
    pub light: Lanes3,
    /// The index of the packet of hits that the rays leave from.
    pub packet: usize,
}

impl Probes {
    #[inline(always)]
    pub(crate) fn start(&mut self, source: usize) {
        self.rays.clear();
        self.stakes.clear();
        self.guesses.clear();
        self.source = source;
    }

    /// Adds as many rays as the ledger allows. `aim` gives the direction and length of the rays
    /// for two numbers from 0 to 1.
    #[inline(always)]
    pub(crate) fn add<S: Simd>(
        &mut self,
        batch: &Batch<'_>,
        offer: &Offer<'_, S>,
        aim: impl Fn([f32x16<S>; 2]) -> (Wide3<S>, f32x16<S>),
    ) {
        let Offer { packet, lanes, light, .. } = *offer;
        let (simd, plan) = (light.x.token(), self.ledger.plan(self.source, offer));
        let zero = f32x16::splat(simd, 0.0);
        let needs_chance = plan.is_some() || offer.spread != Spread::None;
        let [area, turns] =
            if needs_chance { offer.samples.pair(simd, offer.pair) } else { [zero; 2] };
        let Some(Plan { rate, guess }) = plan else {
            return self.push(batch, packet, lanes, light, aim([area, turns]));
        };
        // The rays of all rounds divide the source evenly between them, and stay stratified.
        let (weight, mut unspent) = (rate.recip(), f32x16::splat(simd, 1.0));
        for round in (0..).map(|round: u8| f32::from(round)) {
            let casts = (area + round).simd_lt(rate);
            let live = lanes & LaneMask::of(casts);
            if live.is_empty() {
                break;
            }
            let chance = [((area + round) * weight).min(1.0), turns + round * GOLDEN_RATIO];
            self.push(batch, packet, live, light * weight, aim(chance));
            unspent = casts.select(unspent - weight, unspent);
        }
        let guessed = lanes & LaneMask::of((guess * unspent).simd_ne(0.0));
        if guessed.any() {
            *self.guesses.push() =
                (Stake { light: (light * (guess * unspent)).into(), packet }, guessed);
        }
    }

    #[inline(always)]
    fn push<S: Simd>(
        &mut self,
        batch: &Batch<'_>,
        packet: usize,
        live: LaneMask,
        light: Wide3<S>,
        (direction, length): (Wide3<S>, f32x16<S>),
    ) {
        *self.stakes.push() = Stake { light: light.into(), packet };
        let ray = self.rays.push();
        ray.origin = batch.hits[packet].lit_position;
        ray.direction = direction.into();
        ray.near = Lanes::splat(0.0);
        ray.far = length.into();
        ray.time = batch.rays[packet].time;
        ray.live = live;
    }

    /// Finds which rays are blocked.
    #[inline(always)]
    pub(crate) fn cast(&mut self, tracer: &mut dyn Tracer) {
        let blocked = self.blocked.resize(self.rays.len());
        if !blocked.is_empty() {
            tracer.occluded(&self.rays, blocked);
        }
        if self.ledger.is_open() {
            for ((ray, blocked), stake) in self.rays.iter().zip(&*self.blocked).zip(&*self.stakes) {
                self.ledger.record(stake.packet, self.source, [ray.live, ray.live & !*blocked]);
            }
        }
    }

    /// Where some light got through: the packet of hits, those lanes, and their light.
    #[inline(always)]
    pub(crate) fn arrivals(&self) -> impl Iterator<Item = (usize, LaneMask, &Lanes3)> {
        let probes = self.rays.iter().zip(&*self.blocked).zip(&*self.stakes);
        let clear = probes.map(|((ray, &blocked), stake)| (stake, ray.live & !blocked));
        let guessed = self.guesses.iter().map(|(stake, lanes)| (stake, *lanes));
        clear
            .chain(guessed)
            .filter(|(_, lanes)| lanes.any())
            .map(|(stake, lanes)| (stake.packet, lanes, &stake.light))
    }
}
