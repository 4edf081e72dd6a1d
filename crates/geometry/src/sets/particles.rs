//! The spheres of a particle set.

use std::sync::Arc;

use raytile_math::{Aabb, Frame, LaneMask, Vec3, simd::*};
use raytile_model::Particles;

use super::{Blocks, Hit, Hits, MARGIN, Probe, Set, frame_of};
use crate::{
    bvh::{Bounds, Child, Ray, slots},
    rays::Rays,
    shapes::Chord,
};

/// The rows of a block: the centre at mid-shutter, the radius, and the velocity if there is motion.
const CENTER: usize = 0;
const RADIUS: usize = 3;
const VELOCITY: usize = 4;
const XYZ: [usize; 3] = [0, 1, 2];

#[derive(Debug)]
pub struct Spheres {
    pub particles: Arc<Particles>,
    /// From the set's centres to the space that the spheres are stored in.
    pub frame: Frame,
    /// The time from the set's epoch to mid-shutter.
    elapsed: f64,
    blocks: Blocks,
}

impl Spheres {
    pub fn build(particles: Arc<Particles>, [opening, closing]: [f64; 2]) -> Self {
        let largest = particles.radii.iter().fold(0.0, |most: f32, &radius| most.max(radius));
        let frame = frame_of(&particles.centers, 2.0 * largest);
        let elapsed = (opening + closing) / 2.0 - particles.epoch;
        let half_time =
            particles.velocities.as_ref().map_or(0.0, |_| ((closing - opening) / 2.0) as f32);
        let numbers = |index: usize| numbers_of(&particles, &frame, elapsed, index);
        let bounds = |index: usize| {
            let [x, y, z, radius, vx, vy, vz] = numbers(index);
            [-half_time, half_time].map(|time| {
                let center = [x + vx * time, y + vy * time, z + vz * time];
                Bounds::new(center.map(|value| value - radius), center.map(|value| value + radius))
            })
        };
        let rows = if half_time == 0.0 { VELOCITY } else { VELOCITY + 3 };
        let blocks = Blocks::build(particles.centers.len(), half_time, bounds, rows, numbers);
        Self { particles, frame, elapsed, blocks }
    }

    pub fn bounds(&self) -> Aabb {
        Bounds::new(self.blocks.bvh.corners[0], self.blocks.bvh.corners[1]).into()
    }

    /// A particle's centre at `time` since mid-shutter.
    #[inline(always)]
    pub(super) fn center(&self, index: usize, time: f32) -> [f32; 3] {
        let [x, y, z, _, vx, vy, vz] =
            numbers_of(&self.particles, &self.frame, self.elapsed, index);
        [x + vx * time, y + vy * time, z + vz * time]
    }

    /// Where one ray enters and leaves the spheres of a leaf; only the returned columns are hit.
    #[inline(always)]
    pub(super) fn chords<S: Simd>(&self, line: &Line<S>, leaf: Child) -> (Chords<S>, u8) {
        let (simd, block) = (line.time.token(), self.blocks.block(leaf));
        let mut center = block.vectors(simd, CENTER, XYZ);
        if self.blocks.bvh.is_moving() {
            center = block.vectors(simd, VELOCITY, XYZ).mul_add(line.time, center);
        }
        let radius = block.row(simd, RADIUS);
        let chord =
            Chord::new(line.origin - center, line.direction, line.inverse_length_squared, radius);
        let columns = chord.half_squared.simd_gt(0.0).to_bitmask() as u8 & block.occupied();
        (
            Chords { chord, scale: radius * line.inverse_length_squared, first_slot: leaf.index() },
            columns,
        )
    }
}

#[inline(always)]
fn numbers_of(particles: &Particles, frame: &Frame, elapsed: f64, index: usize) -> [f32; 7] {
    let velocity = particles.velocities.as_ref().map_or([0.0; 3], |all| all[index]).map(f64::from);
    let center = |axis: usize| {
        f64::from(particles.centers[index][axis]) - frame.origin[axis] + velocity[axis] * elapsed
    };
    let radius = f64::from(particles.radii[index]);
    [center(0), center(1), center(2), radius, velocity[0], velocity[1], velocity[2]]
        .map(|value| (value * frame.scale) as f32)
}

/// One ray, eight times.
pub struct Line<S: Simd> {
    origin: Vec3<f32x8<S>>,
    direction: Vec3<f32x8<S>>,
    inverse_length_squared: f32x8<S>,
    time: f32x8<S>,
}

pub(super) struct Chords<S: Simd> {
    chord: Chord<f32x8<S>>,
    /// Half a chord over this is the slope at its ends.
    scale: f32x8<S>,
    first_slot: usize,
}

impl<S: Simd> Chords<S> {
    /// The entry and the exit of one sphere.
    #[inline(always)]
    pub fn ends(&self, column: usize) -> [Hit; 2] {
        let (middle, half) = (self.chord.middle[column], self.chord.half_squared[column].sqrt());
        let (slope, slot) = (half / self.scale[column], (self.first_slot + column) as u32);
        [
            Hit { distance: middle - half, slope: -slope, slot },
            Hit { distance: middle + half, slope, slot },
        ]
    }
}

impl Set for Spheres {
    type Packet<S: Simd> = ();
    type Single<S: Simd> = Line<S>;

    #[inline(always)]
    fn blocks(&self) -> &Blocks {
        &self.blocks
    }

    #[inline(always)]
    fn prepare_packet<S: Simd>(_: &Rays<S>, live: LaneMask) -> ((), LaneMask) {
        ((), live)
    }

    #[inline(always)]
    fn prepare_single<S: Simd>(ray: Ray<S>) -> Line<S> {
        let Ray { rays, lane } = ray;
        Line {
            origin: Vec3::splat(rays.simd, rays.origin.lane(lane)),
            direction: Vec3::splat(rays.simd, rays.direction.lane(lane)),
            inverse_length_squared: ray.spread(&rays.inverse_length_squared),
            time: ray.spread(&rays.time),
        }
    }

    #[inline(always)]
    fn hit_packet<S: Simd>(
        &self,
        probe: &Probe<S, ()>,
        leaf: Child,
        lanes: LaneMask,
        hits: &mut Hits<S>,
    ) {
        let (rays, block, is_moving) =
            (probe.rays, self.blocks.block(leaf), self.blocks.bvh.is_moving());
        let simd = rays.simd;
        let (mut first, radii) =
            (block.vectors(simd, CENTER, XYZ), block.row(simd, RADIUS) + MARGIN);
        let mut last = first;
        if is_moving {
            let velocities = block.vectors(simd, VELOCITY, XYZ);
            last = velocities.mul_add(f32x8::splat(simd, probe.sweep.times[1]), first);
            first = velocities.mul_add(f32x8::splat(simd, probe.sweep.times[0]), first);
        }
        let mut sides = [radii; 6];
        for axis in 0..3 {
            sides[2 * axis] = first[axis].min(last[axis]) - radii;
            sides[2 * axis + 1] = first[axis].max(last[axis]) + radii;
        }
        for column in slots(probe.sweep.overlaps(&sides).1 & block.occupied()) {
            let mut center = rays.splat3(block.vector(CENTER, XYZ, column));
            if is_moving {
                center =
                    rays.splat3(block.vector(VELOCITY, XYZ, column)).mul_add(rays.time, center);
            }
            let radius = rays.splat(block.number(RADIUS, column));
            let chord = Chord::new(
                rays.origin - center,
                rays.direction,
                rays.inverse_length_squared,
                radius,
            );
            let lanes = lanes & LaneMask::of(chord.half_squared.simd_gt(0.0));
            if lanes.any() {
                let half = chord.half_squared.sqrt();
                let step = (chord.middle - half).simd_gt(*probe.from).select(-half, half);
                let slope = step / (radius * rays.inverse_length_squared);
                hits.offer([chord.middle + step, slope], leaf.index() + column, probe.from, lanes);
            }
        }
    }

    #[inline(always)]
    fn hit_single<S: Simd>(&self, line: &Line<S>, leaf: Child, from: f32, best: &mut Hit) -> bool {
        let (chords, columns) = self.chords(line, leaf);
        let mut is_found = false;
        for column in slots(columns) {
            let [entry, exit] = chords.ends(column);
            is_found |= best.offer(if entry.distance > from { entry } else { exit }, from);
        }
        is_found
    }
}
