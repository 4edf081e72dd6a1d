//! Follows photons over narrow lobes, and notes where they land.

use raytile_math::{LaneMask, Wide3, dispatch, nalgebra::Vector3, simd::*};

use super::{
    detour::Detour,
    guide::Guide,
    lamps::Lamps,
    launch::Launch,
    sun::{Sun, share_below},
    walk::{BATCH, FREE, Stage, Walks},
};
use crate::{
    emitters::Receiver,
    warp::{mean, peak},
};

/// A photon meets at most this many surfaces.
const STEPS: u32 = 32;

/// A photon with less than this share of its first power risks Russian roulette.
const ROULETTE: f32 = 0.25;

/// Light that has landed on a broad lobe.
#[derive(Clone, Copy)]
pub(super) struct Photon {
    pub position: Vector3<f32>,
    pub normal: Vector3<f32>,
    /// Back along its way.
    pub toward: Vector3<f32>,
    pub power: Vector3<f32>,
    pub time: f32,
    /// About how far its neighbours are, unless they have been focused.
    pub spacing: f32,
    /// The top-level object that first bent it.
    pub sender: u32,
    /// A hash of the objects that it has met, and of which it went through.
    pub way: u32,
    /// A bit for each of its emission's detours that brings this light. If it has come from a lamp,
    /// and only through glass, one more follows those of all detours.
    pub detours: u32,
}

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

/// Sixteen photons on their way.
#[derive(Clone, Copy)]
struct Flight<S: Simd> {
    emitter: u32x16<S>,
    radiance: Wide3<S>,
    /// Turns that into the first power.
    scale: f32x16<S>,
    throughput: Wide3<S>,
    spacing: f32x16<S>,
    spread: f32x16<S>,
    reflections: u32x16<S>,
    sender: u32x16<S>,
    way: u32x16<S>,
    /// Those that have been bent, and those that have done more than go through smooth glass.
    bent: LaneMask,
    scattered: LaneMask,
    /// Those that have only been transmitted.
    transmitted: LaneMask,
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
        for Launch { emitter, radiance, scale, spacing, spread } in launches {
            flights.push(Flight {
                emitter,
                radiance,
                scale: scale * self.share(),
                throughput: Wide3::splat(simd, [1.0; 3]),
                spacing: spacing * self.share().sqrt(),
                spread: spread * self.share().sqrt(),
                reflections: u32x16::splat(simd, 0),
                sender: u32x16::splat(simd, 0),
                way: u32x16::splat(simd, 0),
                bent: LaneMask::NONE,
                scattered: LaneMask::NONE,
                transmitted: LaneMask::ALL,
            });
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
        let (simd, depth) = (flight.scale.token(), self.stage.depth);
        let bounce = self.stage.bounce(simd, walks, packet, pair);
        let (hit, toward) = (&walks.hits[packet], -walks.rays[packet].direction.load(simd));

        let landed = bounce.points.lanes & flight.bent & bounce.bsdf.has_broad_lobe();
        flight.spacing = hit.distance.load(simd).mul_add(flight.spread, flight.spacing);
        let (position, time) = (hit.lit_position.load(simd), walks.rays[packet].time.load(simd));
        let (zero, mut detours) = (f32x16::splat(simd, 0.0), u32x16::splat(simd, 0));
        // Other rays bring the radiance up to some level.
        let (radiance, mut level) = match source {
            Source::Sun(sun) => {
                (mean(flight.radiance), sun.ceiling(toward, landed & !flight.scattered))
            }
            Source::Lamps(Lamps { emitters, .. }) => {
                let at = &Receiver { position, normal: bounce.bsdf.lit_side(), time };
                let through = landed & flight.transmitted;
                detours = through.load(simd).select(detours | 1 << Detour::ALL.len(), detours);
                for (bit, detour) in self.detours.iter().enumerate() {
                    let brought = detour.brings(emitters, flight.emitter, (at, &toward), through);
                    detours = brought.load(simd).select(detours | 1 << bit, detours);
                }
                (emitters.bright_glows(&flight.emitter, landed).1, zero)
            }
        };
        if let Some(guide) = self.guide {
            let mixture = guide.look_up(simd, &bounce.points, landed);
            level = level.max(mixture.foreseen(mixture.density(toward, landed), &bounce.bsdf));
        }
        let power =
            flight.throughput.component_mul(bounce.transmittance).component_mul(flight.radiance)
                * (flight.scale * (-share_below(level, radiance) + 1.0));
        let toward = bounce.points.turned(toward, -1.0);
        photons.extend((landed & LaneMask::of(peak(power).simd_gt(0.0))).lanes().map(|lane| {
            Photon {
                position: bounce.points.position.lane(lane).into(),
                normal: bounce.points.normal.lane(lane).into(),
                toward: toward.lane(lane).into(),
                power: power.lane(lane).into(),
                time: bounce.points.time[lane],
                spacing: flight.spacing[lane],
                sender: flight.sender[lane],
                way: flight.way[lane],
                detours: detours[lane],
            }
        }));

        let throughput = flight.throughput.component_mul(bounce.sample.weight);
        let survival = (peak(throughput) * ROULETTE.recip()).min(1.0);
        let survives = walks.samples[packet].pair(simd, pair + 1)[1].simd_lt(survival);
        flight.throughput = throughput * survival.recip();
        // The camera's paths do not scale radiance on its way into glass.
        flight.scale *= bounce.ratio * bounce.ratio;
        let is_through = bounce.sample.is_transmitted | bounce.passed.load(simd);
        let is_free = is_through | bounce.sample.is_passing;
        flight.reflections = is_free.select(flight.reflections, flight.reflections + 1);
        flight.sender = flight.bent.load(simd).select(flight.sender, hit.object.load(simd));
        flight.bent |= !bounce.unbent;
        let event = hit.object.load(simd) * 2 + 1;
        flight.way = (flight.way + is_through.select(event, event + 1)) * 0x9E37_79B9;
        // A curved surface may fan photons out all round.
        flight.spread =
            flight.bent.load(simd).select(flight.spread.max(self.share().sqrt()), flight.spread);
        flight.transmitted &= bounce.transmitted;
        flight.scattered |= !bounce.passed;
        walks.rays[packet] = bounce.rays;
        walks.rays[packet].live &= (bounce.bsdf.lobes_of(&bounce.sample).1 | bounce.passed)
            & LaneMask::of(survives & flight.reflections.simd_le(depth));
    }
}
