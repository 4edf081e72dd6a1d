//! Visits the members of a group that lie near a packet's rays.

use raytile_math::{LaneMask, simd::*};

use crate::{
    body::{Group, Member, Node},
    bvh::{PacketStack, PacketWalk},
    rays::{BareRays, ROUNDING, Rays},
};

pub struct GroupWalk<'a, S: Simd> {
    group: &'a Group,
    rays: &'a Rays<S>,
    from: f32x16<S>,
    unbounded: std::slice::Iter<'a, Node>,
    /// The members of a group that has no tree.
    listed: std::slice::Iter<'a, Member>,
    tree: Option<(PacketWalk<'a, S>, LaneMask)>,
}

impl<'a, S: Simd> GroupWalk<'a, S> {
    #[inline(always)]
    pub fn new(
        group: &'a Group,
        rays: &'a Rays<S>,
        stack: &'a mut PacketStack,
        range: [f32x16<S>; 2],
        live: LaneMask,
    ) -> Self {
        let (mut listed, mut tree) = (group.bounded.iter(), None);
        if let Some(bvh) = &group.bvh {
            listed = [].iter();
            let [from, to] = bvh.clip(rays, range);
            let live = live & LaneMask::of(from.simd_le(to));
            if live.any() {
                tree = Some((PacketWalk::new(bvh, rays, stack, [from, to], live), live));
            }
        }
        Self { group, rays, from: range[0], unbounded: group.unbounded.iter(), listed, tree }
    }

    /// The next member that some `live` ray may meet before `limit`, and the rays that may.
    #[inline(always)]
    pub fn next(&mut self, limit: f32x16<S>, live: LaneMask) -> Option<(&'a Node, LaneMask)> {
        if live.is_empty() {
            return None;
        }
        if let Some(node) = self.unbounded.next() {
            return Some((node, live));
        }
        for member in self.listed.by_ref() {
            let lanes = live & member.is_met(self.rays, [self.from, limit]);
            if lanes.any() {
                return Some((&member.node, lanes));
            }
        }
        let (walk, entered) = self.tree.as_mut()?;
        let (leaf, lanes) = walk.next_leaf(limit, live & *entered)?;
        Some((&self.group.bounded[leaf.index()].node, lanes))
    }

    /// Tells the walk that `limit` has come nearer.
    #[inline(always)]
    pub fn shorten(&mut self, limit: f32x16<S>, live: LaneMask) {
        if let Some((walk, entered)) = &mut self.tree {
            walk.shorten(limit, live & *entered);
        }
    }
}

impl Member {
    /// The lanes that are in the member's box somewhere in `range`.
    #[inline(always)]
    pub fn is_met<S: Simd>(&self, rays: &Rays<S>, range: [f32x16<S>; 2]) -> LaneMask {
        if self.rod.is_some() {
            return self.is_passed_closely(rays);
        }
        let corners = [rays.splat3(self.corners[0]), rays.splat3(self.corners[1])];
        let [start, end] = rays.clip(corners, range);
        LaneMask::of(start.simd_le(end))
    }

    /// The lanes whose line comes near enough to the member's axis, if it is a rod.
    #[inline(always)]
    pub fn is_passed_closely<S: Simd>(&self, rays: &BareRays<S>) -> LaneMask {
        let Some(rod) = &self.rod else { return LaneMask::ALL };
        let (offset, along) = (rays.origin - rays.splat3(rod.center), rays.splat3(rod.axis));
        let across = rays.direction.cross(along);
        let error =
            offset.magnitude().mul_add(4.0 * ROUNDING, rays.slack) * rays.direction.magnitude();
        LaneMask::of(offset.dot(across).abs().simd_le(across.length().mul_add(rod.radius, error)))
    }
}
