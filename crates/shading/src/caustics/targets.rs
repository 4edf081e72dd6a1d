//! Balls around the sightings of a survey, which photons are sent through.
//!
//! So a small lens gets its photons in a vast scene too, and an endless mirror only where it lights
//! something.

use std::f32::consts::{PI, TAU};

use raytile_math::{Aabb, LaneMask, RayPacket, Vector, Wide3, gather, nalgebra::Vector3, simd::*};

use super::{parting::corners, survey::Sighting};
use crate::{
    shares::{Drawn, Shares},
    warp::{around, in_cone},
};

const MOST_BALLS: usize = 64;

/// A ball around n sightings is wider by this over √n of its radius, for what lies between them.
const MARGIN: f32 = 4.0;

/// A ball is at least this share of the way to it wide, as a lone sighting has no size.
const LEAST_ANGLE: f32 = 0.01;

/// A sighting that leads away from the source counts this much, beside one that leads to it.
const ASTRAY: f32 = 0.002;

/// Lines thin out to about this share at a ball's rim. A sudden change in the density of photons
/// would show as a ripple.
const RIM: f32 = 0.05;

#[derive(Debug)]
pub(crate) struct Targets {
    balls: Vec<Ball>,
    shares: Shares,
}

#[derive(Clone, Copy, Debug)]
struct Ball {
    center: [f32; 3],
    radius: f32,
    /// Of the photons.
    share: f32,
}

/// How dense lines are, over their mean, where this share of them lies farther from the middle.
#[inline(always)]
fn profile<S: Simd>(outside: f32x16<S>) -> f32x16<S> {
    (outside + RIM) * (0.5 + RIM).recip()
}

/// For a ball at some `offset`, 1 − the cosine at the rim of the cone that it fills. From within,
/// each line leaves it in one half of all directions.
#[inline(always)]
fn rim_drop<S: Simd>(offset: Wide3<S>, radius: f32x16<S>) -> f32x16<S> {
    let sine_squared = (radius * radius / offset.dot(offset)).min(1.0);
    sine_squared / ((-sine_squared + 1.0).sqrt() + 1.0)
}

impl Targets {
    /// `toward` gives the way from a numbered sighting to some point of the source: a unit vector
    /// for a sun, and for a lamp one whose square falls as its light does.
    pub(super) fn new(
        sightings: &[Sighting],
        toward: impl Fn(usize, Vector3<f32>) -> Vector3<f32>,
    ) -> Option<Self> {
        let weighed = |(number, &each): (usize, &Sighting)| {
            let way = toward(number, each.position);
            let squared = (each.onward.dot(&way).max(0.0) / way.norm()).powi(2);
            let aim = (squared * squared) * (squared * squared) * (squared * squared);
            Sighting { weight: each.weight * way.norm_squared() * (ASTRAY + aim), ..each }
        };
        let all = sightings.iter().enumerate().map(weighed);
        let mut sightings: Vec<Sighting> = all.filter(|each| each.weight.is_normal()).collect();
        let groups = groups(Some(&mut sightings[..]).filter(|all| !all.is_empty())?);
        let balls: Vec<Ball> = groups.iter().map(Group::ball).collect();
        // This makes the least blur, summed over the picture.
        let weights = groups
            .iter()
            .zip(&balls)
            .map(|(group, ball)| libm::cbrt((group.weight * f64::from(ball.radius)).powi(2)));
        let weights = weights.collect();
        balls.iter().all(|ball| ball.radius.is_normal()).then(|| Self::weighted(balls, weights))
    }

    fn weighted(mut balls: Vec<Ball>, weights: Vec<f64>) -> Self {
        let (shares, _) = Shares::new(weights.into_iter());
        for (index, ball) in balls.iter_mut().enumerate() {
            let [start, end] = shares.step(index);
            ball.share = end - start;
        }
        Self { balls, shares }
    }

    pub fn hold(&self, point: Vector3<f32>) -> bool {
        self.balls.iter().any(|ball| (point - Vector3::from(ball.center)).norm() < ball.radius)
    }

    /// Gives half of the photons to one ball around all.
    pub fn surround(&mut self) {
        let bounds = self.bounds();
        let (center, radius) = (bounds.center().cast().into(), bounds.size().norm() as f32 / 2.0);
        self.balls.push(Ball { center, radius, share: 1.0 });
        let weights = Vec::from_iter(self.balls.iter().map(|ball| f64::from(ball.share)));
        *self = Self::weighted(std::mem::take(&mut self.balls), weights);
    }

    pub fn bounds(&self) -> Aabb {
        let around = |ball: &Ball| {
            Aabb::around(ball.center.map(f64::from).into(), Vector::repeat(ball.radius.into()))
        };
        self.balls.iter().map(around).fold(Aabb::EMPTY, Aabb::union)
    }

    /// Draws a line along each `direction`, and gives a point of it.
    #[inline(always)]
    pub fn line_along<S: Simd>(
        &self,
        direction: Wide3<S>,
        [random, turns]: [f32x16<S>; 2],
    ) -> Wide3<S> {
        let (center, radius, inside) = self.draw(random);
        center + around(direction, [inside.sqrt() * radius, inside * 0.0], turns)
    }

    /// With which that draws the lines of rays, for each unit of area across them.
    #[simd]
    pub fn density_along<S: Simd>(&self, simd: S, rays: &RayPacket) -> f32x16<S> {
        let (origin, direction) = (rays.origin.load(simd), rays.direction.load(simd));
        let mut sum = f32x16::splat(simd, 0.0);
        for &Ball { center, radius, share } in &self.balls {
            let across = (Wide3::splat(simd, center) - origin).cross(direction) * radius.recip();
            let outside = -across.dot(across) + 1.0;
            sum = outside
                .simd_gt(0.0)
                .select(profile(outside).mul_add(share / (PI * radius * radius), sum), sum);
        }
        sum
    }

    /// Draws a line through each `point`, and gives one of its two directions.
    #[inline(always)]
    pub fn line_through<S: Simd>(
        &self,
        point: Wide3<S>,
        [random, turns]: [f32x16<S>; 2],
    ) -> Wide3<S> {
        let (center, radius, inside) = self.draw(random);
        in_cone((center - point).normalize(), inside * rim_drop(center - point, radius), turns)
    }

    /// With which that draws the lines of rays, for each unit of solid angle.
    #[simd]
    pub fn density_through<S: Simd>(&self, simd: S, rays: &RayPacket) -> f32x16<S> {
        let (origin, direction) = (rays.origin.load(simd), rays.direction.load(simd));
        let mut sum = f32x16::splat(simd, 0.0);
        for &Ball { center, radius, share } in &self.balls {
            let offset = Wide3::splat(simd, center) - origin;
            let (axis, inverse) =
                (offset.normalize(), rim_drop(offset, f32x16::splat(simd, radius)).recip());
            let chord = axis * f32x16::splat(simd, 1.0).copysign(axis.dot(direction)) - direction;
            let outside = (chord.dot(chord) * inverse).mul_add(-0.5, 1.0);
            sum = outside
                .simd_gt(0.0)
                .select(profile(outside).mul_add(inverse * (share / TAU), sum), sum);
        }
        sum
    }

    /// Those of some `lanes` whose lines meet a ball.
    #[inline(always)]
    pub fn cover<S: Simd>(&self, simd: S, rays: &RayPacket, lanes: LaneMask) -> LaneMask {
        if lanes.any() {
            lanes & LaneMask::of(self.density_along(simd, rays).simd_gt(0.0))
        } else {
            lanes
        }
    }

    /// The centre and radius of a ball, and the share of it that lies nearer its middle than a line.
    #[inline(always)]
    fn draw<S: Simd>(&self, random: f32x16<S>) -> (Wide3<S>, f32x16<S>, f32x16<S>) {
        let Drawn { index, place, .. } = Drawn::new(random, LaneMask::ALL, |_| &self.shares);
        let [x, y, z, radius] = gather(&index.load(random.token()), LaneMask::ALL, |ball| {
            let Ball { center: [x, y, z], radius, .. } = self.balls[ball];
            [x, y, z, radius]
        });
        let outside = (place - place.floor()).mul_add(1.0 + 2.0 * RIM, RIM * RIM).sqrt() - RIM;
        (Wide3 { x, y, z }, radius, (-outside + 1.0).max(0.0))
    }
}

/// Sightings, and the box around them.
struct Group<'a> {
    sightings: &'a mut [Sighting],
    center: Vector3<f32>,
    size: Vector3<f32>,
    /// How much a unit of blur shows.
    weight: f64,
}

/// Halves the box that would take the most photons, again and again.
fn groups(sightings: &mut [Sighting]) -> Vec<Group<'_>> {
    let mut groups = vec![Group::new(sightings)];
    while groups.len() < MOST_BALLS {
        let costs = groups.iter().map(|group| group.weight * f64::from(group.size.norm()));
        let worst = costs.enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((worst, _)) = worst.filter(|&(_, cost)| cost > 0.0) else { break };
        let Group { sightings, center, size, .. } = groups.swap_remove(worst);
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
        let [low, high] = corners(sightings, |each| each.position);
        let weight =
            sightings.iter().map(|each| f64::from(each.weight) / f64::from(each.depth)).sum();
        Self { sightings, center: (low + high) / 2.0, size: high - low, weight }
    }

    fn ball(&self) -> Ball {
        let (all, count) = (self.sightings.iter(), self.sightings.len() as f32);
        let radius =
            all.clone().map(|each| (each.position - self.center).norm()).fold(0.0, f32::max);
        let nearest = all.map(|each| each.distance).fold(f32::MAX, f32::min);
        let margin = (radius * MARGIN).max(nearest * LEAST_ANGLE) / count.sqrt();
        Ball { center: self.center.into(), radius: radius + margin, share: 0.0 }
    }
}
