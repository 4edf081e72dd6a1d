//! Sends a sun's light through the targets, and follows it over narrow lobes.

use raytile_math::{
    Aabb, LaneMask, Lanes, RayPacket, SamplePacket, Vector, Wide3, dispatch, nalgebra::Vector3,
    simd::*,
};

use super::{
    aimed_ceiling, share_above,
    sun::{Sun, SunSample},
    targets::Targets,
    walk::{BATCH, FREE, PACKETS, Stage, Walks},
};
use crate::warp::peak;

/// A photon meets at most this many surfaces.
const STEPS: u32 = 32;

/// How many endless surfaces may lie between the rest and the sky.
const MOST_PLANES: usize = 4;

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
    /// How far apart the photons were where it set out.
    pub spacing: f32,
}

pub(super) struct Emission<'a> {
    stage: &'a Stage<'a>,
    targets: &'a Targets,
    sun: &'a Sun<'a>,
    count: u32,
    /// The centre and radius of a ball around the targets and all that is finite.
    scene: ([f32; 3], f32),
}

/// Sixteen photons on their way.
#[derive(Clone, Copy)]
struct Flight<S: Simd> {
    /// The sky's radiance, and what turns it into the first power.
    radiance: Wide3<S>,
    scale: f32x16<S>,
    spacing: f32x16<S>,
    throughput: Wide3<S>,
    reflections: u32x16<S>,
    /// Those that have been bent, and those that have done more than go through smooth glass.
    bent: LaneMask,
    scattered: LaneMask,
}

impl<'a> Emission<'a> {
    /// For about `count` photons.
    pub fn new(stage: &'a Stage<'a>, targets: &'a Targets, sun: &'a Sun<'a>, count: u32) -> Self {
        let around = |ball: &[f32; 4]| {
            let [x, y, z, radius] = ball.map(f64::from);
            Aabb::around([x, y, z].into(), Vector::repeat(radius))
        };
        let bounds = targets.balls().iter().map(around).fold(stage.overview.bounds(), Aabb::union);
        let scene = (bounds.center().cast().into(), bounds.size().norm() as f32 / 2.0);
        Self { stage, targets, sun, count: count.next_multiple_of(BATCH), scene }
    }

    pub fn trace(&self) -> Vec<Photon> {
        self.stage.walk(1, self.count, |_, walks, photons| {
            dispatch!(self.stage.overview.level(), simd => self.follow(simd, walks, photons));
        })
    }

    #[simd]
    fn follow<S: Simd>(&self, simd: S, walks: &mut Walks, photons: &mut Vec<Photon>) {
        let mut flights = Vec::with_capacity(PACKETS);
        for (samples, rays) in walks.samples.iter().zip(&mut walks.rays) {
            flights.push(self.aim(simd, samples, rays));
        }
        self.turn_round(simd, walks);
        for step in 0..STEPS {
            if !self.stage.trace(walks) {
                return;
            }
            for (packet, flight) in flights.iter_mut().enumerate() {
                if walks.hits[packet].found.any() {
                    self.land(walks, packet, FREE + 1 + 2 * step, flight, photons);
                } else {
                    walks.rays[packet].live = LaneMask::NONE;
                }
            }
        }
    }

    /// Makes rays toward the sun, along lines through the targets, from beyond all that is finite.
    #[inline(always)]
    fn aim<S: Simd>(&self, simd: S, samples: &SamplePacket, rays: &mut RayPacket) -> Flight<S> {
        let SunSample { toward, radiance, density: per_angle } =
            self.sun.sample(samples.pair(simd, FREE)[0]);
        let (center, radius) = self.scene;
        let point = self.targets.sample(toward, [samples.x.load(simd), samples.y.load(simd)]);
        (rays.origin, rays.direction) = (point.into(), toward.into());
        let density = self.targets.density(simd, rays) * self.count as f32;
        let outside = (Wide3::splat(simd, center) - point).dot(toward) + radius;
        (rays.near, rays.far) = (outside.into(), Lanes::splat(f32::INFINITY));
        rays.live = LaneMask::of((density * per_angle).simd_gt(0.0));
        Flight {
            radiance,
            scale: (density * per_angle).recip(),
            spacing: density.sqrt().recip(),
            throughput: Wide3::splat(simd, [1.0; 3]),
            reflections: u32x16::splat(simd, 0),
            bent: LaneMask::NONE,
            scattered: LaneMask::NONE,
        }
    }

    /// Takes those rays past any planes, and sends them back.
    #[inline(always)]
    fn turn_round<S: Simd>(&self, simd: S, walks: &mut Walks) {
        for _ in 0..MOST_PLANES {
            if !self.stage.trace(walks) || walks.hits.iter().all(|hit| hit.found.is_empty()) {
                break;
            }
            for (ray, hit) in walks.rays.iter_mut().zip(&walks.hits) {
                let beyond = hit.distance.load(simd) * 1.5;
                ray.near = hit.found.load(simd).select(beyond, ray.near.load(simd)).into();
            }
        }
        for ray in &mut walks.rays {
            (ray.direction, ray.near) =
                ((-ray.direction.load(simd)).into(), (-ray.near.load(simd)).into());
        }
    }

    /// Notes the photons of a packet that have landed, and sends on those that narrow lobes do.
    #[inline(always)]
    fn land<S: Simd>(
        &self,
        walks: &mut Walks,
        packet: usize,
        pair: u32,
        flight: &mut Flight<S>,
        photons: &mut Vec<Photon>,
    ) {
        let (simd, depth) = (flight.scale.token(), self.stage.depth);
        let reflects = LaneMask::of((flight.reflections + 1).simd_lt(depth));
        let bounce = self.stage.bounce(simd, walks, packet, pair, reflects);
        let (hit, toward) = (&walks.hits[packet], -walks.rays[packet].direction.load(simd));

        let landed = hit.found & flight.bent & bounce.bsdf.has_broad_lobe();
        let mut level = f32x16::splat(simd, self.sun.floor);
        if (landed & !flight.scattered).any() {
            // Rays are aimed at the sky through smooth glass, and bring their own share.
            let aimed_at = self.sun.sky.radiance(toward, level * 0.0, landed);
            level =
                flight.scattered.load(simd).select(level, aimed_ceiling(self.sun.floor, aimed_at));
        }
        let power =
            flight.throughput.component_mul(bounce.transmittance).component_mul(flight.radiance)
                * (share_above(flight.radiance, level) * flight.scale);
        photons.extend((landed & LaneMask::of(peak(power).simd_gt(0.0))).lanes().map(|lane| {
            Photon {
                position: hit.position.lane(lane).into(),
                normal: hit.normal.lane(lane).into(),
                toward: toward.lane(lane).into(),
                power: power.lane(lane).into(),
                spacing: flight.spacing[lane],
            }
        }));

        let throughput = flight.throughput.component_mul(bounce.sample.weight);
        let survival = (peak(throughput) * ROULETTE.recip()).min(1.0);
        let survives = walks.samples[packet].pair(simd, pair + 1)[1].simd_lt(survival);
        flight.throughput = throughput * survival.recip();
        // The camera's paths do not scale radiance on its way into glass.
        flight.scale *= bounce.ratio * bounce.ratio;
        let is_through = bounce.sample.is_transmitted | bounce.passed.load(simd);
        flight.reflections = is_through.select(flight.reflections, flight.reflections + 1);
        flight.bent |= !bounce.unbent;
        flight.scattered |= !bounce.passed;
        walks.rays[packet] = bounce.rays;
        walks.rays[packet].live &= (bounce.bsdf.lobes_of(&bounce.sample).1 | bounce.passed)
            & LaneMask::of(survives & flight.reflections.simd_le(depth));
    }
}
