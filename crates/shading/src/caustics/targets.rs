//! Balls around the mirrors and glass that matter to the picture, which photons are sent through.
//!
//! Paths from the camera find them. So a small lens gets its photons in a vast scene too, and an
//! endless mirror only where it lights something.

use std::f32::consts::PI;

use raytile_math::{
    Aabb, LaneMask, Lanes, RayPacket, Vector, Wide3, dispatch, gather, nalgebra::Vector3, simd::*,
};

use super::walk::{FREE, PACKETS, Stage, Walks};
use crate::{
    shares::{Drawn, Shares},
    warp::{around, peak},
};

/// How many paths look for them, and over how many surfaces.
const PATHS: u32 = 1 << 16;
const STEPS: u32 = 8;

const MOST_BALLS: usize = 64;

/// A ball around n sightings is wider by this over √n of its radius, for what lies between them.
const MARGIN: f32 = 4.0;

/// A ball is at least this share of the way to it wide, as a lone sighting has no size.
const LEAST_ANGLE: f32 = 0.01;

/// Lines thin out to about this share at a ball's rim. A sudden change in the density of photons
/// would show as a ripple.
const RIM: f32 = 0.05;

/// Where a path has met a narrow lobe after a broad one.
#[derive(Clone, Copy)]
struct Sighting {
    position: Vector3<f32>,
    /// How far the path had come.
    distance: f32,
    weight: f32,
}

#[derive(Debug)]
pub(super) struct Targets {
    /// The centre and radius of each.
    balls: Vec<[f32; 4]>,
    /// Each one's share of the photons, and that over its cross-section.
    shares: Shares,
    densities: Vec<f32>,
    pub bounds: Aabb,
}

/// One ball for each lane, and a new number.
pub(super) struct Target<S: Simd> {
    pub center: Wide3<S>,
    pub radius: f32x16<S>,
    pub random: f32x16<S>,
}

/// How dense lines are, over their mean, where they enter a ball with this squared cosine.
#[inline(always)]
pub(super) fn profile<S: Simd>(cosine_squared: f32x16<S>) -> f32x16<S> {
    (cosine_squared + RIM) * (0.5 + RIM).recip()
}

/// The normal where a line enters a ball from some direction, drawn by the [`profile`].
#[inline(always)]
pub(super) fn entry<S: Simd>(toward: Wide3<S>, [area, turns]: [f32x16<S>; 2]) -> Wide3<S> {
    let squared = (area.mul_add(1.0 + 2.0 * RIM, RIM * RIM).sqrt() - RIM).max(0.0).min(1.0);
    around(toward, [(-squared + 1.0).sqrt(), squared.sqrt()], turns)
}

impl Targets {
    pub fn find(stage: &Stage<'_>) -> Option<Self> {
        let mut sightings = Vec::new();
        stage.walk(0, PATHS, &mut sightings, |_, walks, sightings| {
            dispatch!(stage.overview.level(), simd => look(simd, stage, walks, sightings));
        });
        let groups = groups(Some(&mut sightings[..]).filter(|all| !all.is_empty())?);
        let balls: Vec<[f32; 4]> = groups.iter().map(Group::ball).collect();
        // The root of its area gives a wide ball of little weight photons that are not too bright.
        let weights =
            groups.iter().zip(&balls).map(|(group, ball)| group.weight().sqrt() * ball[3]);
        let (shares, _) = Shares::new(weights.map(f64::from));
        let density = |(index, [.., radius]): (usize, &[f32; 4])| {
            let [start, end] = shares.step(index);
            (end - start) / (PI * radius * radius)
        };
        let around = |ball: &[f32; 4]| {
            let [x, y, z, radius] = ball.map(f64::from);
            Aabb::around([x, y, z].into(), Vector::repeat(radius))
        };
        let bounds = balls.iter().map(around).fold(Aabb::EMPTY, Aabb::union);
        Some(Self {
            bounds,
            densities: balls.iter().enumerate().map(density).collect(),
            balls,
            shares,
        })
    }

    /// Draws a ball for each lane.
    #[inline(always)]
    pub fn draw<S: Simd>(&self, random: f32x16<S>) -> Target<S> {
        let Drawn { index, place, .. } = Drawn::new(random, LaneMask::ALL, |_| &self.shares);
        let [x, y, z, radius] =
            gather(&index.load(random.token()), LaneMask::ALL, |ball| self.balls[ball]);
        Target { center: Wide3 { x, y, z }, radius, random: place - place.floor() }
    }

    /// With which the lines of rays are drawn, for each unit of area across them. Each goes to a
    /// source at some `distance`, which sends nothing through the balls that reach past it.
    #[simd]
    pub fn density<S: Simd>(&self, simd: S, rays: &RayPacket, distance: &f32x16<S>) -> f32x16<S> {
        let (origin, direction) = (rays.origin.load(simd), rays.direction.load(simd));
        let mut sum = f32x16::splat(simd, 0.0);
        for (&[x, y, z, radius], &density) in self.balls.iter().zip(&self.densities) {
            let offset = Wide3::splat(simd, [x, y, z]) - origin;
            let along = offset.dot(direction);
            let (across, left) = (direction.mul_add(-along, offset), (*distance - along).max(0.0));
            let half_chord_squared = -across.dot(across) + radius * radius;
            let is_met = half_chord_squared.simd_gt(0.0) & half_chord_squared.simd_lt(left * left);
            sum = is_met.select(
                profile(half_chord_squared * (radius * radius).recip()).mul_add(density, sum),
                sum,
            );
        }
        sum
    }
}

/// Follows a batch of the camera's paths.
#[simd]
fn look<S: Simd>(simd: S, stage: &Stage<'_>, walks: &mut Walks, sightings: &mut Vec<Sighting>) {
    let mut weights = [f32x16::splat(simd, 1.0); PACKETS];
    let (mut distances, mut gathering) = ([Lanes::splat(0.0); PACKETS], [LaneMask::NONE; PACKETS]);
    for step in 0..STEPS {
        if !stage.trace(walks) {
            return;
        }
        for (packet, weight) in weights.iter_mut().enumerate() {
            let bounce = stage.bounce(simd, walks, packet, FREE + 2 * step, LaneMask::ALL);
            let hit = &walks.hits[packet];
            let distance = distances[packet].load(simd) + hit.distance.load(simd);
            let own = *weight * bounce.bsdf.narrow_share();
            let met = gathering[packet] & hit.found & !bounce.unbent;
            sightings.extend((met & LaneMask::of(own.simd_gt(0.0))).lanes().map(|lane| Sighting {
                position: hit.position.lane(lane).into(),
                distance: distance[lane],
                weight: own[lane],
            }));
            let (broad, narrow) = bounce.bsdf.lobes_of(&bounce.sample);
            gathering[packet] =
                gathering[packet] & (narrow | bounce.unbent) | broad & !bounce.unbent;
            (*weight, distances[packet]) = (*weight * peak(bounce.sample.weight), distance.into());
            walks.rays[packet] = bounce.rays;
            walks.rays[packet].live &= LaneMask::of(weight.simd_gt(0.0));
        }
    }
}

/// Sightings, and the box around them.
struct Group<'a> {
    sightings: &'a mut [Sighting],
    center: Vector3<f32>,
    size: Vector3<f32>,
}

/// Halves the box that costs the most, again and again.
fn groups(sightings: &mut [Sighting]) -> Vec<Group<'_>> {
    let mut groups = vec![Group::new(sightings)];
    while groups.len() < MOST_BALLS {
        let costs =
            groups.iter().map(|group| group.sightings.len() as f32 * group.size.norm_squared());
        let worst = costs.enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((worst, _)) = worst.filter(|&(_, cost)| cost > 0.0) else { break };
        let Group { sightings, center, size } = groups.swap_remove(worst);
        let axis = size.imax();
        sightings.sort_by_key(|each| each.position[axis] > center[axis]);
        let middle = sightings.partition_point(|each| each.position[axis] <= center[axis]);
        let (low, high) = sightings.split_at_mut(middle.min(sightings.len() - 1));
        groups.extend([Group::new(low), Group::new(high)]);
    }
    groups
}

impl<'a> Group<'a> {
    fn new(sightings: &'a mut [Sighting]) -> Self {
        let (mut low, mut high) = (sightings[0].position, sightings[0].position);
        for each in &*sightings {
            (low, high) = (low.inf(&each.position), high.sup(&each.position));
        }
        Self { sightings, center: (low + high) / 2.0, size: high - low }
    }

    fn weight(&self) -> f32 {
        self.sightings.iter().map(|each| each.weight).sum()
    }

    fn ball(&self) -> [f32; 4] {
        let (all, count) = (self.sightings.iter(), self.sightings.len() as f32);
        let radius =
            all.clone().map(|each| (each.position - self.center).norm()).fold(0.0, f32::max);
        let nearest = all.map(|each| each.distance.abs()).fold(f32::MAX, f32::min);
        let margin = (radius * MARGIN).max(nearest * LEAST_ANGLE) / count.sqrt();
        self.center.push(radius + margin).into()
    }
}
