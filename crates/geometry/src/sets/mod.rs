//! Large sets of one kind of primitive: the triangles of a mesh, and particles.
//!
//! Coherent rays walk the tree as a packet and meet one primitive at a time. Other rays walk it
//! alone and meet a whole leaf at a time. Both go through the same kernel.

mod blocks;
mod closure;
mod lane;
mod particle_solid;
mod particles;
mod shading;
mod triangle_solid;
mod triangles;

pub use closure::Closure;
pub use particles::Spheres;
use rayon::prelude::*;
use raytile_math::{Aabb, Beam, Frame, LaneMask, simd::*};
pub use triangles::Triangles;

use self::blocks::Blocks;
use crate::{
    body::Leaf,
    bvh::{Bounds, Child, PacketStack, PacketWalk, Ray, RayStack, RayWalk, Relay, Sweep},
    csg::{Cursor, Seek},
    rays::Rays,
};

/// A packet with no more rays than this in a node goes on as single rays.
const FEW_LANES: u32 = 3;

/// A packet whose directions differ by more than this share of their length is no packet at all.
const INCOHERENT_SPREAD: f32 = 0.5;

/// A beam narrower than this many typical leaves stands in for its rays in a still tree.
const THIN_BEAM: f32 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    Closest,
    Any,
}

/// Where one ray crosses one primitive.
#[derive(Clone, Copy)]
pub struct Hit {
    pub distance: f32,
    /// The direction's part along the outward unit normal.
    pub slope: f32,
    pub slot: u32,
}

/// The best crossing so far of each ray of a packet.
pub struct Hits<S: Simd> {
    /// Where there is none yet, the end of the ray.
    pub distance: f32x16<S>,
    pub slope: f32x16<S>,
    pub slot: u32x16<S>,
    pub found: LaneMask,
}

impl<S: Simd> Hits<S> {
    #[inline(always)]
    fn lane(&self, lane: usize) -> Hit {
        Hit { distance: self.distance[lane], slope: self.slope[lane], slot: self.slot[lane] }
    }

    #[inline(always)]
    fn set_lane(&mut self, lane: usize, Hit { distance, slope, slot }: Hit) {
        (self.distance[lane], self.slope[lane], self.slot[lane]) = (distance, slope, slot);
        self.found |= LaneMask::only(lane);
    }

    /// Takes the crossings of one primitive in those `lanes` where they are the nearest beyond
    /// `from`. The lower slot wins a tie, so the order of tests does not matter.
    #[inline(always)]
    fn offer(
        &mut self,
        [distance, slope]: [f32x16<S>; 2],
        slot: usize,
        from: &f32x16<S>,
        lanes: LaneMask,
    ) {
        let simd = distance.token();
        let slot = u32x16::splat(simd, slot as u32);
        let wins_tie = distance.simd_eq(self.distance) & slot.simd_lt(self.slot);
        let wins = lanes.load(simd)
            & distance.simd_gt(*from)
            & (distance.simd_lt(self.distance) | wins_tie);
        self.distance = wins.select(distance, self.distance);
        self.slope = wins.select(slope, self.slope);
        self.slot = wins.select(slot, self.slot);
        self.found |= LaneMask::of(wins);
    }
}

impl Hit {
    /// As [`Hits::offer`], for one ray.
    #[inline(always)]
    fn offer(&mut self, other: Self, from: f32) -> bool {
        let wins =
            other.distance > from && (other.distance, other.slot) < (self.distance, self.slot);
        if wins {
            *self = other;
        }
        wins
    }
}

pub trait Set {
    /// What the kernel precomputes for a packet.
    type Packet<S: Simd>;
    /// What the kernel precomputes for one ray.
    type Single<S: Simd>;

    fn blocks(&self) -> &Blocks;

    /// Prepares some of the `live` rays, at least one, and tells which.
    fn prepare_packet<S: Simd>(rays: &Rays<S>, live: LaneMask) -> (Self::Packet<S>, LaneMask);

    fn prepare_single<S: Simd>(ray: Ray<S>) -> Self::Single<S>;

    /// Offers `hits` the crossings of a leaf's primitives.
    fn hit_packet<S: Simd>(
        &self,
        probe: &Probe<S, Self::Packet<S>>,
        leaf: Child,
        lanes: LaneMask,
        hits: &mut Hits<S>,
    );

    /// Offers `best` the crossings of a leaf's primitives, and tells whether it took one.
    fn hit_single<S: Simd>(
        &self,
        ray: &Self::Single<S>,
        leaf: Child,
        from: f32,
        best: &mut Hit,
    ) -> bool;
}

/// A packet on its way through a set.
pub struct Probe<'a, S: Simd, P> {
    pub rays: &'a Rays<S>,
    pub prepared: &'a P,
    pub sweep: &'a Sweep,
    pub from: &'a f32x16<S>,
}

/// The outcome of [`hit`].
pub struct Crossings<S: Simd> {
    cursor: Cursor<S>,
    found: LaneMask,
}

impl<S: Simd> Crossings<S> {
    #[inline(always)]
    pub fn place(self, cursor: &mut Cursor<S>) -> LaneMask {
        *cursor = self.cursor;
        self.found
    }
}

/// Finds a crossing of each `live` ray beyond `from` and up to `limit`.
#[simd]
pub fn hit<S: Simd, T: Set>(
    simd: S,
    set: &T,
    seek: &Seek<S>,
    leaf: &Leaf,
    wanted: Wanted,
    [from, limit]: [&f32x16<S>; 2],
    live: LaneMask,
) -> Crossings<S> {
    let (rays, blocks) = (seek.rays, set.blocks());
    let slot = u32x16::splat(simd, u32::MAX);
    let mut hits = Hits { distance: *limit, slope: *limit, slot, found: LaneMask::NONE };
    let inside = blocks.bvh.clip(rays, [*from, *limit]);
    let mut waiting = live & LaneMask::of(inside[0].simd_le(inside[1]));
    while waiting.count() > FEW_LANES {
        let mut stack = PacketStack::new();
        let mut walk = PacketWalk::new(&blocks.bvh, rays, &mut stack, inside, waiting);
        let Some(width) = width(&walk.beam) else { break };
        let (prepared, mut live) = T::prepare_packet(rays, waiting);
        waiting &= !live;
        let is_thin = !blocks.bvh.is_moving() && width < THIN_BEAM * blocks.typical_leaf_size;
        walk.tests_lanes = !is_thin;
        walk.enter(Child::ROOT, live);
        while let Some((child, lanes)) = walk.next(hits.distance, live) {
            let before = hits.distance;
            if child.is_leaf() {
                let probe = Probe { rays, prepared: &prepared, sweep: &walk.sweep, from };
                set.hit_packet(&probe, child, lanes, &mut hits);
            } else if is_thin || lanes.count() > FEW_LANES {
                walk.enter(child, lanes);
                continue;
            } else {
                hit_singly(simd, set, rays, (child, lanes), wanted, from, &mut hits);
            }
            if wanted == Wanted::Any {
                live &= !hits.found;
                if live.is_empty() {
                    break;
                }
            } else if hits.distance.simd_lt(before).any_true() {
                walk.shorten(hits.distance, live);
            }
        }
    }
    if waiting.any() {
        hit_singly(simd, set, rays, (Child::ROOT, waiting), wanted, from, &mut hits);
    }
    let error = rays.distance_error(hits.distance, hits.slope, leaf.error);
    let mut cursor = Cursor::on(hits.distance, error, seek.first_id + leaf.id, hits.slot);
    cursor.leaving = LaneMask::of(hits.slope.simd_gt(0.0));
    Crossings { cursor, found: hits.found }
}

/// How wide a beam is halfway along; `None` if its rays have little in common.
#[inline(always)]
fn width(beam: &Beam) -> Option<f32> {
    let (mut spread, mut speed, mut width) = (0.0_f32, 0.0_f32, 0.0_f32);
    for axis in 0..3 {
        let (low, high) = (beam.direction[0][axis], beam.direction[1][axis]);
        (spread, speed) = (spread.max(high - low), speed.max(high.max(-low)));
        width =
            width.max(beam.start[1][axis] - beam.start[0][axis] + (high - low) * beam.length * 0.5);
    }
    (spread < INCOHERENT_SPREAD * speed).then_some(width)
}

/// Takes each of `lanes` by itself through the subtree below `root`.
#[simd]
fn hit_singly<S: Simd, T: Set>(
    simd: S,
    set: &T,
    rays: &Rays<S>,
    (root, lanes): (Child, LaneMask),
    wanted: Wanted,
    from: &f32x16<S>,
    hits: &mut Hits<S>,
) {
    let bvh = &set.blocks().bvh;
    if wanted == Wanted::Any {
        let mut relay =
            Relay::new(bvh, set.blocks().payload(), rays, [from, &hits.distance], (root, lanes));
        while let Some(at_leaf) = relay.advance(simd) {
            for lane in at_leaf.lanes() {
                let (ray, mut best) = (T::prepare_single(Ray { rays, lane }), hits.lane(lane));
                if set.hit_single(&ray, relay.next(lane), from[lane], &mut best) {
                    hits.set_lane(lane, best);
                } else {
                    relay.go_on(lane);
                }
            }
        }
        return relay.finish();
    }
    let mut stack = RayStack::new();
    for lane in lanes.lanes() {
        let (ray, mut best) = (Ray { rays, lane }, hits.lane(lane));
        let prepared = T::prepare_single(ray);
        let mut walk = RayWalk::new(bvh, ray, &mut stack, root, from[lane]);
        while let Some(leaf) = walk.next_leaf::<true>(best.distance) {
            if set.hit_single(&prepared, leaf, from[lane], &mut best) {
                hits.set_lane(lane, best);
            }
        }
    }
}

/// The rounding error of a coordinate in a set's own frame, where none is much above one.
const MARGIN: f32 = crate::rays::ROUNDING;

/// The frame that puts points, and a `least_size`, within a unit of the origin.
fn frame_of(points: &[[f32; 3]], least_size: f32) -> Frame {
    let boxes = points.par_iter().with_min_len(1 << 14).map(|&point| Bounds::new(point, point));
    let bounds = Aabb::from(boxes.reduce(Bounds::empty, Bounds::union));
    if bounds.is_empty() {
        Frame::IDENTITY
    } else {
        Frame::around(bounds.center(), bounds.size().max().max(least_size.into()))
    }
}

#[inline(always)]
fn framed(frame: &Frame, point: [f32; 3]) -> [f32; 3] {
    let along = |axis: usize| ((f64::from(point[axis]) - frame.origin[axis]) * frame.scale) as f32;
    [along(0), along(1), along(2)]
}
