//! The bonds of a particle set, and its spheres as capsules of no length.
//!
//! In one tree with the bonds, the spheres cost little. In their own, a ray would go on through it
//! long after a bond had stopped it.

use std::{array, sync::Arc};

use rayon::prelude::*;
use raytile_math::{Frame, LaneMask, Lanes, Vec3, Wide3, gather, simd::*};
use raytile_model::{Bonds, Particles};

use super::{Grains, Hits, Particle, Tree, flight::Flight, grains::balls_touched, tree::column};
use crate::{
    bvh::{self, Bounds, Frustum, LeafSize, Outline, Payload, Pieces, WIDTH},
    lines::{Axis, Line, Pick},
    rays::{BareRays, Rays},
    shapes::Capsule,
};

/// A capsule's middle and the way from there to its second end, or the rates of those.
type Spine = [[f32; 3]; 2];

#[derive(Debug)]
pub struct Capsules {
    pub particles: Arc<Particles>,
    /// From the set's centres to the space that the capsules are stored in.
    pub frame: Frame,
    pub tree: Tree,
    /// How many capsules are spheres. They come first, then the pairs, and then the halves.
    pub spheres: usize,
    /// For each leaf, the spines at mid-shutter and the radii.
    blocks: Vec<[[Lanes<f32>; 7]; 1]>,
    /// The spines' rates; empty if nothing moves.
    rates: Vec<[[Lanes<f32>; 3]; 2]>,
}

fn bonds(particles: &Particles) -> &Bonds {
    particles.bonds.as_ref().expect("capsules are built for bonds")
}

/// The particles that the ends of a capsule belong to.
#[inline(always)]
fn owners(Bonds { pairs, halves, .. }: &Bonds, spheres: usize, index: usize) -> [u32; 2] {
    let Some(stick) = index.checked_sub(spheres) else { return [index as u32; 2] };
    pairs.get(stick).copied().unwrap_or_else(|| [halves[stick - pairs.len()].particle; 2])
}

#[inline(always)]
fn spine([from, to]: [[f32; 3]; 2]) -> Spine {
    [0.5, -0.5].map(|weight| array::from_fn(|axis| 0.5 * to[axis] + weight * from[axis]))
}

#[inline(always)]
fn length([x, y, z]: [f32; 3]) -> f32 {
    (x * x + y * y + z * z).sqrt()
}

/// A spine and its rate, less a length at each end that is `hidden` in a ball throughout the
/// shutter. The union stays the same, and its leaves are smaller.
#[inline(always)]
fn trimmed(both @ [[_, half], [_, growth]]: [Spine; 2], half_time: f32, hidden: f32) -> [Spine; 2] {
    /// A stick keeps this share at least, to tell its halves apart.
    const LEAST: f32 = 0.25;

    let longest = length(half) + length(growth) * half_time;
    let share = if hidden > 0.0 { (1.0 - hidden / longest).max(LEAST) } else { 1.0 };
    both.map(|[middle, half]| [middle, half.map(|part| part * share)])
}

impl Capsules {
    /// For particles that have bonds. Ellipsoids are left out.
    pub fn build(particles: Arc<Particles>, shutter: [f64; 2]) -> Self {
        let bonds @ Bonds { pairs, halves, .. } = bonds(&particles);
        let flight = Flight::new(&particles, bonds.radius, shutter);
        let Flight { frame, half_time, .. } = flight;
        let spheres = if particles.ellipsoids.is_some() { 0 } else { particles.centers.len() };
        let count = spheres + bonds.sticks();
        let radius = |index: usize| {
            flight.length(*particles.radii[..spheres].get(index).unwrap_or(&bonds.radius))
        };
        let spine_and_rate = |index: usize| {
            let owners = owners(bonds, spheres, index).map(|particle| particle as usize);
            let (mut ends, mut hidden) = (owners.map(|particle| flight.start(particle)), 0.0);
            if let Some(half) = index.checked_sub(spheres + pairs.len()) {
                ends[1] = [halves[half].tip, halves[half].velocity];
            } else if spheres > 0 {
                hidden = radius(owners[0]).min(radius(owners[1])) - radius(index);
            }
            let place = spine(ends.map(|end| flight.place(end)));
            trimmed([place, spine(ends.map(|end| flight.velocity(end)))], half_time, hidden)
        };
        let all = || (0..count).into_par_iter().with_min_len(1 << 14).map(spine_and_rate);
        let spines: Vec<Spine> = all().map(|[spine, _]| spine).collect();
        let rates: Vec<Spine> = match half_time {
            0.0 => Vec::new(),
            _ => all().map(|[_, rate]| rate).collect(),
        };

        let pieces = Pieces::cut(count, |index| {
            let [middle, half] = spines[index];
            let [from, to] =
                [-1.0, 1.0].map(|side| array::from_fn(|axis| middle[axis] + side * half[axis]));
            rates
                .is_empty()
                .then_some(Outline { corners: [from, to, to, from], radius: radius(index) })
        });
        let tree = bvh::build(
            pieces.count(),
            LeafSize::Wide,
            half_time,
            #[inline(always)]
            |piece: usize, times: [f32; 2]| {
                if let Some(bounds) = pieces.bounds(piece) {
                    return [bounds; 2];
                }
                let (spine, rate) = (spines[piece], rates.get(piece).copied().unwrap_or_default());
                let radius = radius(piece);
                let at = |time: f32| {
                    let part = |row: usize, axis: usize| spine[row][axis] + rate[row][axis] * time;
                    let reach = |axis: usize| part(1, axis).abs() + radius;
                    Bounds::around(
                        [part(0, 0), part(0, 1), part(0, 2)],
                        [reach(0), reach(1), reach(2)],
                    )
                };
                [at(times[0]), at(times[1])]
            },
        );
        let tree = Tree::new(tree, &pieces);
        let blocks = tree.pack(|index| {
            let [[x, y, z], [a, b, c]] = spines[index];
            [[x, y, z, a, b, c, radius(index)]]
        });
        drop(spines);
        let rates = if rates.is_empty() { Vec::new() } else { tree.pack(|index| rates[index]) };
        Self { particles, frame, tree, spheres, blocks, rates }
    }

    pub fn count(&self) -> usize {
        self.spheres + bonds(&self.particles).sticks()
    }

    /// A ball around each capsule, throughout the shutter.
    pub fn balls(&self) -> impl Iterator<Item = Particle> {
        self.tree.first_slots(self.count()).map(move |(index, slot)| {
            let [x, y, z, a, b, c, radius] = column(&self.blocks[slot / WIDTH][0], slot);
            let rates = self
                .rates
                .get(slot / WIDTH)
                .map(|rows| rows.each_ref().map(|rows| column(rows, slot)));
            let [velocity, growth] = rates.unwrap_or_default();
            let radius = radius + length([a, b, c]) + length(growth) * self.tree.bvh.half_time;
            Particle { index, center: [x, y, z], radius, velocity }
        })
    }

    pub fn bytes(&self) -> usize {
        self.tree.bytes() + size_of_val(&self.blocks[..]) + size_of_val(&self.rates[..])
    }

    /// The capsule in each lane's slot, at its ray's time.
    #[inline(always)]
    fn gather<S: Simd>(&self, time: f32x16<S>, slots: &u32x16<S>, lanes: LaneMask) -> Capsule<S> {
        let [x, y, z, a, b, c, radius] = gather(
            slots,
            lanes,
            #[inline(always)]
            |slot| column(&self.blocks[slot / WIDTH][0], slot),
        );
        let still = Capsule { middle: Vec3 { x, y, z }, half: Vec3 { x: a, y: b, z: c }, radius };
        if self.rates.is_empty() {
            return still;
        }
        let [x, y, z, a, b, c] = gather(
            slots,
            lanes,
            #[inline(always)]
            |slot| column(self.rates[slot / WIDTH].as_flattened(), slot),
        );
        still.after(time, [Vec3 { x, y, z }, Vec3 { x: a, y: b, z: c }])
    }

    /// The picked capsules of a leaf at some times, in the order of `axes`.
    #[inline(always)]
    fn pick<S: Simd>(
        &self,
        leaf: usize,
        columns: Pick,
        axes: [Axis; 3],
        time: f32x16<S>,
    ) -> Capsule<S> {
        let (simd, [[rows @ .., radii]]) = (time.token(), &self.blocks[leaf]);
        let (rows, _) = rows.as_chunks();
        let still = Capsule {
            middle: columns.vector(simd, &rows[0], axes),
            half: columns.vector(simd, &rows[1], axes),
            radius: columns.of(simd, radii),
        };
        let Some([middle, half]) = self.rates.get(leaf) else { return still };
        still.after(time, [columns.vector(simd, middle, axes), columns.vector(simd, half, axes)])
    }
}

impl Grains for Capsules {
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

    /// A capsule is a ball that slides from end to end. One that moves is swollen by its travel.
    #[inline(always)]
    fn touched<S: Simd>(&self, simd: S, frustum: &Frustum, leaf: usize) -> LaneMask {
        let Frustum { axes, times: [first, last], .. } = *frustum;
        let Capsule { middle, half, radius } =
            self.pick(leaf, Pick::All, axes, f32x16::splat(simd, 0.5 * (first + last)));
        let mut swollen = radius;
        if let Some([middle, half]) = self.rates.get(leaf) {
            let speed = Pick::All.vector(simd, middle, axes).length()
                + Pick::All.vector(simd, half, axes).length();
            swollen = speed.mul_add(0.5 * (last - first), radius);
        }
        let is_touched = balls_touched(frustum, middle - half, Some(middle + half), swollen);
        LaneMask::of(radius.simd_gt(0.0) & is_touched)
    }

    #[inline(always)]
    fn may_cross<S: Simd>(&self, line: &Line<S>, leaf: usize) -> mask32x16<S> {
        self.pick(leaf, Pick::All, line.axes, line.time).may_be_met(line)
    }

    #[inline(always)]
    fn span<S: Simd>(
        &self,
        line: &Line<S>,
        leaf: usize,
        columns: Pick,
    ) -> ([f32x16<S>; 2], mask32x16<S>) {
        let capsule = self.pick(leaf, columns, line.axes, line.time);
        let passage = capsule.passage(line.origin, line.direction(), line.inverse_length_squared);
        let [low, high] = passage.ends();
        let [low, high] = [low * line.inverse_major, high * line.inverse_major];
        ([low.min(high), low.max(high)], passage.is_through())
    }

    #[inline(always)]
    fn ends<S: Simd>(&self, rays: &Rays<S>, slots: &u32x16<S>, lanes: LaneMask) -> [f32x16<S>; 2] {
        let capsule = self.gather(rays.time, slots, lanes);
        capsule.passage(rays.origin, rays.direction, rays.inverse_length_squared).ends()
    }

    #[inline(always)]
    fn normal<S: Simd>(
        &self,
        rays: &BareRays<S>,
        hits: &Hits<S>,
        lanes: LaneMask,
    ) -> (Wide3<S>, f32x16<S>) {
        let capsule = self.gather(rays.time, &hits.slot, lanes);
        (capsule.locate(rays, hits.distance).1, capsule.radius)
    }

    #[inline(always)]
    fn curvature<S: Simd>(&self, rays: &BareRays<S>, hits: &Hits<S>, lanes: LaneMask) -> f32x16<S> {
        let capsule = self.gather(rays.time, &hits.slot, lanes);
        let is_side = capsule.locate(rays, hits.distance).0.abs().simd_lt(1.0)
            & capsule.half.magnitude().simd_gt(0.0);
        is_side.select(rays.splat(0.5), rays.splat(1.0)) / capsule.radius
    }

    #[inline(always)]
    fn owners<S: Simd>(&self, rays: &BareRays<S>, hits: &Hits<S>, lanes: LaneMask) -> u32x16<S> {
        let bonds = bonds(&self.particles);
        let [first, second] = gather(&hits.slot, lanes, |slot| {
            owners(bonds, self.spheres, self.tree.primitive(slot)).map(f32::from_bits)
        });
        let (along, _) = self.gather(rays.time, &hits.slot, lanes).locate(rays, hits.distance);
        along.simd_gt(0.0).select(second, first).to_bits()
    }
}
