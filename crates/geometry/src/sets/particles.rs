//! The spheres of a particle set.

use std::sync::Arc;

use rayon::prelude::*;
use raytile_math::{Frame, LaneMask, Lanes, Vec3, Wide3, gather, simd::*};
use raytile_model::Particles;

use super::{Grains, Hits, Tree, flight::Flight, grains::balls_touched, tree::column};
use crate::{
    bvh::{self, Bounds, Frustum, LeafSize, Payload, Pieces, WIDTH},
    lines::{Axis, Line, Pick},
    rays::{BareRays, Rays},
    shapes::Chord,
};

#[derive(Debug)]
pub struct Spheres {
    pub particles: Arc<Particles>,
    /// From the set's centres to the space that the spheres are stored in.
    pub frame: Frame,
    pub tree: Tree,
    /// Of the smallest that is drawn.
    pub least_radius: f32,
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
    pub fn build(particles: Arc<Particles>, shutter: [f64; 2]) -> Self {
        Self::around(particles, shutter, |_| [1.0; 3])
    }

    /// The spheres around solids that `reach` only a share of their radius along each axis. The
    /// tree holds the solids, and not the spheres.
    pub(super) fn around(
        particles: Arc<Particles>,
        shutter: [f64; 2],
        reach: impl Fn(usize) -> [f32; 3] + Sync,
    ) -> Self {
        let flight = Flight::new(&particles, 0.0, shutter);
        let Flight { frame, half_time, .. } = flight;
        let sphere = |index: usize| {
            let [x, y, z] = flight.place(flight.start(index));
            [x, y, z, flight.length(particles.radii[index])]
        };
        let count = particles.centers.len();
        let spheres: Vec<[f32; 4]> =
            (0..count).into_par_iter().with_min_len(1 << 14).map(sphere).collect();
        let velocity = |index: usize| flight.velocity(flight.start(index));
        let tree = bvh::build(
            count,
            LeafSize::Wide,
            half_time,
            #[inline(always)]
            |index: usize, times: [f32; 2]| {
                let ([x, y, z, radius], [a, b, c]) = (spheres[index], reach(index));
                let [vx, vy, vz] = if times == [0.0; 2] { [0.0; 3] } else { velocity(index) };
                let at = |time: f32| {
                    let center = [x + vx * time, y + vy * time, z + vz * time];
                    Bounds::around(center, [a * radius, b * radius, c * radius])
                };
                [at(times[0]), at(times[1])]
            },
        );
        let tree = Tree::new(tree, &Pieces::whole(count));
        let blocks = tree.pack(|index| [spheres[index]]);
        let radii = spheres.par_iter().with_min_len(1 << 14).map(|sphere| sphere[3]);
        let least_radius = radii.filter(|&radius| radius > 0.0).reduce(|| f32::MAX, f32::min);
        drop(spheres);
        let velocities =
            if half_time == 0.0 { Vec::new() } else { tree.pack(|index| [velocity(index)]) };
        Self { particles, frame, tree, least_radius, blocks, velocities }
    }

    pub fn bytes(&self) -> usize {
        self.tree.bytes() + size_of_val(&self.blocks[..]) + size_of_val(&self.velocities[..])
    }

    /// Every sphere once, in no order.
    pub fn iter(&self) -> impl Iterator<Item = Particle> {
        let slots = self.tree.first_slots(self.particles.centers.len());
        slots.map(|(index, slot)| self.particle(index, slot))
    }

    /// Those in one leaf of the tree.
    pub fn in_leaf(&self, leaf: usize) -> impl Iterator<Item = Particle> {
        let slots =
            (leaf * WIDTH..(leaf + 1) * WIDTH).map(|slot| (self.tree.primitive(slot), slot));
        let used = slots.take_while(|&(index, _)| index < self.particles.centers.len());
        used.map(|(index, slot)| self.particle(index, slot))
    }

    pub fn radii(&self, leaf: usize) -> impl Iterator<Item = f32> {
        let [[.., radii]] = &self.blocks[leaf];
        radii.iter().copied().filter(|&radius| radius > 0.0)
    }

    fn particle(&self, index: usize, slot: usize) -> Particle {
        let [x, y, z, radius] = column(&self.blocks[slot / WIDTH][0], slot);
        let velocity =
            self.velocities.get(slot / WIDTH).map_or([0.0; 3], |[rows]| column(rows, slot));
        Particle { index, center: [x, y, z], radius, velocity }
    }

    /// The centre and radius of each lane's slot, at its ray's time.
    #[inline(always)]
    pub(super) fn gather<S: Simd>(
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

    /// How lines pass the picked spheres of a leaf, measured along their major axis.
    #[inline(always)]
    fn chord<S: Simd>(&self, line: &Line<S>, leaf: usize, columns: Pick) -> Chord<f32x16<S>> {
        let (center, radius) = self.pick(leaf, columns, line.axes, line.time);
        Chord::new(line.origin - center, line.direction(), line.inverse_length_squared, radius)
    }

    /// The picked centres of a leaf at some times, in the order of `axes`, and their radii.
    #[inline(always)]
    pub(super) fn pick<S: Simd>(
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

impl Grains for Spheres {
    #[inline(always)]
    fn particles(&self) -> &Particles {
        &self.particles
    }

    #[inline(always)]
    fn tree(&self) -> &Tree {
        &self.tree
    }

    #[inline(always)]
    fn payload(&self) -> Payload<'_> {
        Payload::of(&self.blocks)
    }

    #[inline(always)]
    fn touched<S: Simd>(&self, simd: S, frustum: &Frustum, leaf: usize) -> LaneMask {
        let Frustum { axes, times, .. } = *frustum;
        let (first, radius) = self.pick(leaf, Pick::All, axes, f32x16::splat(simd, times[0]));
        let is_touched = if self.tree.bvh.is_moving() {
            let (last, _) = self.pick(leaf, Pick::All, axes, f32x16::splat(simd, times[1]));
            balls_touched(frustum, first, Some(last), radius)
        } else {
            balls_touched(frustum, first, None, radius)
        };
        LaneMask::of(radius.simd_gt(0.0) & is_touched)
    }

    #[inline(always)]
    fn may_cross<S: Simd>(&self, line: &Line<S>, leaf: usize) -> mask32x16<S> {
        self.chord(line, leaf, Pick::All).may_lie_ahead(line)
    }

    #[inline(always)]
    fn span<S: Simd>(
        &self,
        line: &Line<S>,
        leaf: usize,
        columns: Pick,
    ) -> ([f32x16<S>; 2], mask32x16<S>) {
        self.chord(line, leaf, columns).along(line)
    }

    #[inline(always)]
    fn ends<S: Simd>(&self, rays: &Rays<S>, slots: &u32x16<S>, lanes: LaneMask) -> [f32x16<S>; 2] {
        let (center, radius) = self.gather(rays.time, slots, lanes);
        Chord::new(rays.origin - center, rays.direction, rays.inverse_length_squared, radius).ends()
    }

    #[inline(always)]
    fn normal<S: Simd>(
        &self,
        rays: &BareRays<S>,
        hits: &Hits<S>,
        lanes: LaneMask,
    ) -> (Wide3<S>, f32x16<S>) {
        let (center, radius) = self.gather(rays.time, &hits.slot, lanes);
        (rays.direction.mul_add(hits.distance, rays.origin - center), radius)
    }

    #[inline(always)]
    fn curvature<S: Simd>(&self, rays: &BareRays<S>, hits: &Hits<S>, lanes: LaneMask) -> f32x16<S> {
        self.gather(rays.time, &hits.slot, lanes).1.recip()
    }
}
