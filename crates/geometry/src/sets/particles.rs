//! The spheres of a particle set.

use std::sync::Arc;

use rayon::prelude::*;
use raytile_math::{Frame, LaneMask, Lanes, Vec3, Wide3, gather, simd::*};
use raytile_model::Particles;

use super::{Crossing, Hits, Kernel, MARGIN, Tree, frame_of, tree::column};
use crate::{
    bvh::{self, Bounds, Frustum, LeafSize, Payload, Pieces, WIDTH},
    lines::{Axis, Line, Pick},
    rays::{ROUNDING, Rays},
    shapes::Chord,
};

#[derive(Debug)]
pub struct Spheres {
    pub particles: Arc<Particles>,
    /// From the set's centres to the space that the spheres are stored in.
    pub frame: Frame,
    pub tree: Tree,
    /// For each leaf, the centres at mid-shutter and the radii.
    blocks: Vec<[[Lanes<f32>; 4]; 1]>,
    /// Likewise; empty if nothing moves.
    velocities: Vec<[[Lanes<f32>; 3]; 1]>,
}

/// One sphere of a set, at mid-shutter.
pub struct Particle {
    pub index: usize,
    pub center: [f32; 3],
    pub radius: f32,
    pub velocity: [f32; 3],
}

impl Spheres {
    pub fn build(particles: Arc<Particles>, [opening, closing]: [f64; 2]) -> Self {
        let largest = particles.radii.iter().fold(0.0, |most: f32, &radius| most.max(radius));
        let frame = frame_of(&particles.centers, 2.0 * largest);
        let elapsed = (opening + closing) / 2.0 - particles.epoch;
        let half_time =
            particles.velocities.as_ref().map_or(0.0, |_| ((closing - opening) / 2.0) as f32);
        let given_velocity =
            |index: usize| particles.velocities.as_ref().map_or([0.0; 3], |all| all[index]);
        let sphere = |index: usize| {
            let (center, velocity) = (particles.centers[index], given_velocity(index));
            let along = |axis: usize| {
                f64::from(center[axis]) - frame.origin[axis] + f64::from(velocity[axis]) * elapsed
            };
            let numbers = [along(0), along(1), along(2), particles.radii[index].into()];
            numbers.map(|value| (value * frame.scale) as f32)
        };
        let count = particles.centers.len();
        let spheres: Vec<[f32; 4]> =
            (0..count).into_par_iter().with_min_len(1 << 14).map(sphere).collect();
        let velocity = |index: usize| {
            let [x, y, z] = given_velocity(index);
            let scaled = |part: f32| (f64::from(part) * frame.scale) as f32;
            [scaled(x), scaled(y), scaled(z)]
        };
        let tree = bvh::build(
            count,
            LeafSize::Wide,
            half_time,
            #[inline(always)]
            |index: usize, times: [f32; 2]| {
                let [x, y, z, radius] = spheres[index];
                let [vx, vy, vz] = if times == [0.0; 2] { [0.0; 3] } else { velocity(index) };
                let at = |time: f32| {
                    let center = [x + vx * time, y + vy * time, z + vz * time];
                    Bounds::new(center, center).padded(radius)
                };
                [at(times[0]), at(times[1])]
            },
        );
        let tree = Tree::new(tree, &Pieces::whole(count));
        let blocks = tree.pack(|index| [spheres[index]]);
        drop(spheres);
        let velocities =
            if half_time == 0.0 { Vec::new() } else { tree.pack(|index| [velocity(index)]) };
        Self { particles, frame, tree, blocks, velocities }
    }

    pub fn bytes(&self) -> usize {
        self.tree.bytes() + size_of_val(&self.blocks[..]) + size_of_val(&self.velocities[..])
    }

    /// Every sphere once, in no order.
    pub fn iter(&self) -> impl Iterator<Item = Particle> {
        // With more slices of the shutter than one, each holds every sphere.
        let mut is_seen = vec![false; self.particles.centers.len()];
        (0..self.blocks.len() * WIDTH).filter_map(move |slot| {
            let index = self.tree.primitive(slot);
            let [x, y, z, radius] = column(&self.blocks[slot / WIDTH][0], slot);
            let velocity =
                self.velocities.get(slot / WIDTH).map_or([0.0; 3], |[rows]| column(rows, slot));
            let is_new = !std::mem::replace(is_seen.get_mut(index)?, true);
            is_new.then_some(Particle { index, center: [x, y, z], radius, velocity })
        })
    }

    /// The spheres' surfaces.
    #[inline(always)]
    pub fn shells(&self) -> SphereKernel<'_> {
        SphereKernel { spheres: self, is_solid: false }
    }

    /// The centre and radius of each lane's slot, at its ray's time.
    #[inline(always)]
    pub fn gather<S: Simd>(
        &self,
        time: f32x16<S>,
        slots: &u32x16<S>,
        lanes: LaneMask,
    ) -> (Wide3<S>, f32x16<S>) {
        let [x, y, z, radius, vx, vy, vz] = gather(
            slots,
            lanes,
            #[inline(always)]
            |slot| {
                let [x, y, z, radius] = column(&self.blocks[slot / WIDTH][0], slot);
                let velocities = self.velocities.get(slot / WIDTH);
                let [vx, vy, vz] = velocities.map_or([0.0; 3], |[rows]| column(rows, slot));
                [x, y, z, radius, vx, vy, vz]
            },
        );
        (Vec3 { x: vx, y: vy, z: vz }.mul_add(time, Vec3 { x, y, z }), radius)
    }

    /// Where each ray enters and leaves the sphere in its slot.
    #[inline(always)]
    pub(super) fn ends<S: Simd>(
        &self,
        rays: &Rays<S>,
        slots: &u32x16<S>,
        lanes: LaneMask,
    ) -> [f32x16<S>; 2] {
        let (center, radius) = self.gather(rays.time, slots, lanes);
        let chord =
            Chord::new(rays.origin - center, rays.direction, rays.inverse_length_squared, radius);
        let half = chord.half_squared.max(0.0).sqrt();
        [chord.middle - half, chord.middle + half]
    }

    /// How lines pass the picked spheres of a leaf, measured along their major axis.
    #[inline(always)]
    fn chord<S: Simd>(&self, line: &Line<S>, leaf: usize, columns: Pick) -> Chord<f32x16<S>> {
        let (center, radius) = self.pick(leaf, columns, line.axes, line.time);
        let direction =
            Vec3 { x: line.shear[0], y: line.shear[1], z: f32x16::splat(radius.token(), 1.0) };
        Chord::new(line.origin - center, direction, line.inverse_length_squared, radius)
    }

    /// The picked centres of a leaf at some times, in the order of `axes`, and their radii.
    #[inline(always)]
    fn pick<S: Simd>(
        &self,
        leaf: usize,
        columns: Pick,
        axes: [Axis; 3],
        time: f32x16<S>,
    ) -> (Wide3<S>, f32x16<S>) {
        let (simd, [[rows @ .., radii]]) = (time.token(), &self.blocks[leaf]);
        let mut center = columns.vector(simd, rows, axes);
        if let Some([rows]) = self.velocities.get(leaf) {
            center = columns.vector(simd, rows, axes).mul_add(time, center);
        }
        (center, columns.of(simd, radii))
    }
}

pub struct SphereKernel<'a> {
    pub(super) spheres: &'a Spheres,
    /// Whether a ray that starts in a sphere meets it there, and not where it leaves.
    pub(super) is_solid: bool,
}

impl Kernel for SphereKernel<'_> {
    #[inline(always)]
    fn tree(&self) -> &Tree {
        &self.spheres.tree
    }

    #[inline(always)]
    fn payload(&self) -> Payload<'_> {
        Payload::of(&self.spheres.blocks)
    }

    /// Seen along the frustum, a sphere is an ellipse that slides along a line. Looks for a gap
    /// between that and the frustum along the three axes, and across the line.
    #[inline(always)]
    fn touched<S: Simd>(&self, simd: S, frustum: &Frustum, leaf: usize) -> LaneMask {
        let (Frustum { axes, slope, times, .. }, spheres) = (frustum, self.spheres);
        let (first, radius) = spheres.pick(leaf, Pick::All, *axes, f32x16::splat(simd, times[0]));
        let (exists, radius) = (radius.simd_gt(0.0), radius + MARGIN);
        let first = frustum.project(first);
        let (mut middle, mut step) = (first, Vec3::splat(simd, [0.0; 3]));
        let is_moving = spheres.tree.bvh.is_moving();
        if is_moving {
            let (last, _) = spheres.pick(leaf, Pick::All, *axes, f32x16::splat(simd, times[1]));
            step = (frustum.project(last) - first) * 0.5;
            middle = first + step;
        }
        let reach = radius + step.z.abs();
        let widths = frustum.half_widths_at(middle.z + reach);
        let mut is_touched =
            exists & (middle.z + reach).simd_ge(0.0) & (middle.z - reach).simd_le(frustum.length);
        for side in 0..2 {
            let stretch = (1.0 + slope[side] * slope[side]).sqrt();
            is_touched &= middle[side]
                .abs()
                .simd_le(radius.mul_add(stretch, widths[side] + step[side].abs()));
        }
        if is_moving {
            let lean = step.y.mul_sub(slope[0], step.x * slope[1]);
            let stretch = lean.mul_add(lean, step.x.mul_add(step.x, step.y * step.y)).sqrt();
            let width = step.y.abs().mul_add(widths[0], step.x.abs() * widths[1]);
            let offset = step.y.mul_sub(middle.x, step.x * middle.y);
            is_touched &= offset.abs().simd_le(radius.mul_add(stretch, width));
        }
        LaneMask::of(is_touched)
    }

    #[inline(always)]
    fn may_cross<S: Simd>(&self, line: &Line<S>, leaf: usize) -> LaneMask {
        // Compared as squares, with room for rounding, since the root takes long.
        let chord = self.spheres.chord(line, leaf, Pick::All);
        let behind = chord.middle.mul_add(-line.inverse_major, line.near).max(0.0);
        let reach = line.inverse_major * line.inverse_major * (1.0 + 4.0 * ROUNDING);
        LaneMask::of((chord.half_squared * reach).simd_gt(behind * behind))
    }

    #[inline(always)]
    fn cross<S: Simd>(&self, line: &Line<S>, leaf: usize, columns: Pick) -> Crossing<S> {
        let (simd, chord) = (line.time.token(), self.spheres.chord(line, leaf, columns));
        let middle = chord.middle * line.inverse_major;
        let half = chord.half_squared.abs().sqrt() * line.inverse_major.abs();
        let (entry, exit) = (middle - half, middle + half);
        let from_inside = if self.is_solid { line.near } else { exit };
        Crossing {
            distance: entry.simd_gt(line.near).select(entry, from_inside),
            is_found: chord.half_squared.simd_gt(0.0) & exit.simd_gt(line.near),
            is_clockwise: mask32x16::splat(simd, false),
        }
    }

    #[inline(always)]
    fn n_dot_d<S: Simd>(&self, rays: &Rays<S>, hits: &Hits<S>, lanes: LaneMask) -> f32x16<S> {
        let (center, radius) = self.spheres.gather(rays.time, &hits.slot, lanes);
        rays.direction.mul_add(hits.distance, rays.origin - center).dot(rays.direction) / radius
    }
}
