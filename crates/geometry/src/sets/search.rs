//! Takes rays through a set: together while they stay close, and otherwise one by one.

use raytile_math::{Beam, LaneMask, simd::*};

use super::{Hits, Probe, Set};
use crate::{
    body::Leaf,
    bvh::{Child, PacketStack, PacketWalk, Ray, RayStack, RayWalk, Relay},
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
