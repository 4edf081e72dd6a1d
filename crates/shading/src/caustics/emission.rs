//! Follows photons over narrow lobes, and notes where they land.

use raytile_math::{LaneMask, dispatch, simd::*};

use super::{
    detour::Detour,
    flight::Flight,
    guide::Guide,
    lamps::Lamps,
    photon::Photon,
    sun::{Sun, share_below},
    walk::{BATCH, FREE, Stage, Walks},
};
use crate::{
    emitters::Receiver,
    warp::{mean, peak},
};

/// A photon meets at most this many surfaces.
const STEPS: u32 = 32;

/// Glass reflects this share of photons beyond its due, so that faint light has enough for its beams.
const FORCED: f32 = 0.125;

#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Sun(&'a Sun),
    Lamps(&'a Lamps),
}

/// So many photons, in equal shares from some sources.
#[derive(Clone, Copy)]
pub(super) struct Emission<'a> {
    pub stage: &'a Stage<'a>,
    pub sources: &'a [Source<'a>],
    pub count: u32,
    pub detours: &'a [Detour],
    /// They then have only the light that this does not foresee.
    pub guide: Option<&'a Guide>,
}

impl Emission<'_> {
    /// Those that land, and where the last source's start among them.
    pub fn trace(&self) -> (Vec<Photon>, usize) {
        // A guide knows its own photons better than others.
        let sequence = if self.guide.is_some() { 3 } else { 1 };
        let (mut landed, mut start) = (Vec::new(), 0);
        for &source in self.sources {
            start = landed.len();
            self.stage.walk(sequence, self.each(), &mut landed, |_, walks, photons| {
                dispatch!(self.stage.overview.level(), simd => self.follow(simd, source, walks, photons));
            });
        }
        (landed, start)
    }

    /// How many each source sends.
    #[inline(always)]
    fn each(&self) -> u32 {
        self.count / self.sources.len() as u32 / BATCH * BATCH
    }

    /// The share of a source's light that one photon has.
    #[inline(always)]
    fn share(&self) -> f32 {
        (self.each() as f32).recip()
    }

    #[simd]
    fn follow<S: Simd>(
        &self,
        simd: S,
        source: Source<'_>,
        walks: &mut Walks,
        photons: &mut Vec<Photon>,
    ) {
        let launches = match source {
            Source::Sun(sun) => sun.launch(simd, self.stage, walks),
            Source::Lamps(lamps) => lamps.launch(simd, self.stage, walks),
        };
        let mut flights = Vec::new();
        for launch in launches {
            flights.push(Flight::new(launch, self.share(), matches!(source, Source::Sun(_))));
        }
        for step in 0..STEPS {
            if !self.stage.trace(walks) {
                return;
            }
            for (packet, flight) in flights.iter_mut().enumerate() {
                if walks.hits[packet].found.any() {
                    self.land(source, walks, packet, FREE + 1 + 2 * step, flight, photons);
                } else {
                    walks.rays[packet].live = LaneMask::NONE;
                }
            }
        }
    }

    /// Notes the photons of a packet that have landed, and sends on those that narrow lobes do.
    #[inline(always)]
    fn land<S: Simd>(
        &self,
        source: Source<'_>,
        walks: &mut Walks,
        packet: usize,
        pair: u32,
        flight: &mut Flight<S>,
        photons: &mut Vec<Photon>,
    ) {
        let simd = flight.scale.token();
        let bounce = self.stage.bounce(simd, walks, packet, pair, FORCED);
        let (hit, toward) = (&walks.hits[packet], -walks.rays[packet].direction.load(simd));

        let landed = bounce.points.lanes & flight.bent & bounce.bsdf.has_broad_lobe();
        flight.spacing = hit.distance.load(simd).mul_add(flight.spread, flight.spacing);
        let (position, time) = (hit.lit_position.load(simd), walks.rays[packet].time.load(simd));
        let (zero, mut detours) = (f32x16::splat(simd, 0.0), u32x16::splat(simd, 0));
        let at = &Receiver { position, normal: bounce.bsdf.lit_side(), time };
        // Other rays bring the radiance up to some level.
        let (radiance, mut level) = match source {
            Source::Sun(sun) => {
                (mean(flight.radiance), sun.ceiling(toward, landed & !flight.scattered))
            }
            Source::Lamps(Lamps { emitters, .. }) => {
                let through = landed & flight.transmitted;
                detours = through.load(simd).select(detours | 1 << Detour::ALL.len(), detours);
                for (bit, detour) in self.detours.iter().enumerate() {
                    let brought = detour.brings(emitters, flight.emitter, (at, &toward), through);
                    detours = brought.load(simd).select(detours | 1 << bit, detours);
                }
                (emitters.bright_glows(&flight.emitter, landed).1, zero)
            }
        };
        let back = bounce.points.turned(toward, -1.0);
        if let Some(guide) = self.guide {
            let at = &bounce.points.receiver(simd);
            level = level.max(
                guide.look_up(at, landed).foresee(simd, &back, &flight.route, landed).foreseen(),
            );
        }
        let power =
            flight.throughput.component_mul(bounce.transmittance).component_mul(flight.radiance)
                * (flight.scale * (-share_below(level, radiance) + 1.0));
        let moments =
            Some(&walks.samples[packet].time).filter(|_| !self.stage.overview.motions().is_empty());
        let glossy = bounce.bsdf.has_broad_mirror();
        photons.extend((landed & LaneMask::of(peak(power).simd_gt(0.0))).lanes().map(|lane| {
            Photon {
                position: bounce.points.position.lane(lane).into(),
                normal: bounce.points.normal.lane(lane).into(),
                toward: back.lane(lane).into(),
                power: power.lane(lane).into(),
                time: bounce.points.time[lane],
                moment: moments.map(|moments| moments[lane]),
                is_on_gloss: glossy.contains(lane),
                spacing: flight.spacing[lane],
                sender: flight.sender[lane],
                way: flight.way[lane],
                route: flight.route[lane],
                chance: flight.chance[lane],
                detours: detours[lane],
            }
        }));

        // Scouts aim at the source from a rough surface before it, which photons leave by chance.
        let aiming = hit.found & !flight.bent & bounce.bsdf.is_narrow_and_rough();
        if aiming.any() {
            let aimed = match source {
                Source::Sun(sun) => sun.sky.density(toward, aiming),
                Source::Lamps(lamps) => {
                    lamps.emitters.density_of(simd, at, flight.emitter, &toward, 1.0, aiming)
                }
            };
            let chance = (bounce.sample.density / aimed).min(1.0).max(f32::EPSILON);
            flight.chance = aiming.load(simd).select(flight.chance * chance, flight.chance);
        }
        let random = walks.samples[packet].pair(simd, pair + 1)[1];
        let live = flight.go_on(&bounce, hit.object.load(simd), random, self.share());
        walks.rays[packet] = bounce.rays;
        walks.rays[packet].live &=
            live & LaneMask::of(flight.reflections.simd_le(self.stage.depth));
    }
}
