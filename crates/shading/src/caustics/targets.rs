//! Balls around the mirrors and glass that matter to the picture, which photons are sent through.
//!
//! Paths from the camera find them. So a small lens gets its photons in a vast scene too, and an
//! endless mirror only where it lights something.

use std::f32::consts::PI;

use raytile_math::{
    LaneMask, Lanes, RayPacket, Wide3, dispatch, gather, nalgebra::Vector3, simd::*,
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
}

impl Targets {
    pub fn find(stage: &Stage<'_>) -> Option<Self> {
        let mut sightings = stage.walk(0, PATHS, |_, walks, sightings| {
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
        Some(Self { densities: balls.iter().enumerate().map(density).collect(), balls, shares })
    }

    pub fn balls(&self) -> &[[f32; 4]] {
        &self.balls
    }

    /// Draws a point of a ball for each line along a `direction`.
    #[inline(always)]
    pub fn sample<S: Simd>(
        &self,
        direction: Wide3<S>,
        [choice, turns]: [f32x16<S>; 2],
    ) -> Wide3<S> {
        let (simd, drawn) = (turns.token(), Drawn::new(choice, LaneMask::ALL, |_| &self.shares));
        let [x, y, z, radius] =
            gather(&drawn.index.load(simd), LaneMask::ALL, |ball| self.balls[ball]);
        let across = (drawn.place - drawn.place.floor()).sqrt() * radius;
        Wide3 { x, y, z } + around(direction, [across, across * 0.0], turns)
    }

    /// With which [`Self::sample`] draws the lines of some rays, for each unit of area across them.
    #[simd]
    pub fn density<S: Simd>(&self, simd: S, rays: &RayPacket) -> f32x16<S> {
        let (origin, direction) = (rays.origin.load(simd), rays.direction.load(simd));
        let mut sum = f32x16::splat(simd, 0.0);
        for (&[x, y, z, radius], &density) in self.balls.iter().zip(&self.densities) {
            let across = (Wide3::splat(simd, [x, y, z]) - origin).cross(direction);
            sum = across.dot(across).simd_lt(radius * radius).select(sum + density, sum);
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
