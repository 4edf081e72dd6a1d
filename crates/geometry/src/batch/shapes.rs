//! Takes a batch, packet by packet, to a node that is not bulky.

use raytile_math::{LaneMask, RayPacket, simd::*};

use super::{Candidate, Progress, Query, Search};
use crate::{
    body::{Kind, Node},
    csg::{Cursor, Seek},
    shapes::Convex,
    trace::HitKind,
};

impl Search<'_> {
    /// Takes every packet to a node. With a `member`, only the rays that meet its box go.
    ///
    /// A single shape gets a loop of its own, short enough for the processor to overlap packets.
    #[inline(always)]
    pub fn visit_simple<S: Simd>(
        &self,
        simd: S,
        batch: &[RayPacket],
        packets: &mut [Progress<S>],
        Candidate { node, member }: Candidate,
    ) {
        macro_rules! each_packet {
            (|$seek:ident, $range:ident, $surface:ident, $live:ident| $found:expr) => {
                for (packet, progress) in batch.iter().zip(packets) {
                    let $live = progress.live;
                    if $live.any() {
                        let query = Query::new(simd, packet);
                        let (rays, $range) =
                            (query.rays.prepare(), [query.near, progress.nearest.limit]);
                        let ($seek, $surface) =
                            (Seek::new(&rays, self.leaves), &mut Cursor::start(query.near));
                        let found = $found;
                        self.accept(&query, progress, node, $surface, found);
                    }
                }
            };
        }
        match node.leaf(self.leaves).map(|leaf| (leaf, &leaf.kind)) {
            Some((leaf, Kind::Convex(Convex::Sphere(sphere)))) => {
                each_packet!(|seek, range, surface, live| {
                    let span = sphere.span(seek.rays, seek.rays.origin_relative_to(leaf.velocity));
                    seek.convex_surface(leaf, span, &range, surface, live)
                })
            }
            Some((leaf, Kind::Convex(Convex::Cuboid(cuboid)))) => {
                each_packet!(|seek, range, surface, live| {
                    let span = cuboid.span(seek.rays, seek.rays.origin_relative_to(leaf.velocity));
                    seek.convex_surface(leaf, span, &range, surface, live)
                })
            }
            Some((leaf, Kind::Plane(_) | Kind::Triangle(_))) => {
                each_packet!(
                    |seek, range, surface, live| seek.flat_surface(leaf, &range, surface, live)
                );
            }
            _ => each_packet!(|seek, range, surface, live| {
                let lanes = if let Some(member) = member {
                    live & member.is_met(seek.rays, range)
                } else {
                    live
                };
                if lanes.any() {
                    seek.first_surface(simd, node, self.wanted, &range, surface, lanes)
                } else {
                    lanes
                }
            }),
        }
    }

    /// Takes some lanes of one packet to a node.
    #[inline(always)]
    pub(super) fn visit_packet<S: Simd>(
        &self,
        query: &Query<S>,
        progress: &mut Progress<S>,
        node: &Node,
        lanes: LaneMask,
    ) {
        self.visit_with(
            &Seek::new(&query.rays.prepare(), self.leaves),
            query,
            progress,
            node,
            lanes,
        );
    }

    /// The same, given the question to put to the node.
    #[inline(always)]
    pub(super) fn visit_with<S: Simd>(
        &self,
        seek: &Seek<S>,
        query: &Query<S>,
        progress: &mut Progress<S>,
        node: &Node,
        lanes: LaneMask,
    ) {
        let (surface, range) =
            (&mut Cursor::start(query.near), &[query.near, progress.nearest.limit]);
        let found = seek.first_surface(query.rays.simd, node, self.wanted, range, surface, lanes);
        self.accept(query, progress, node, surface, found);
    }

    /// Offers a packet the surfaces of a node that it has found.
    #[inline(always)]
    pub(super) fn accept<S: Simd>(
        &self,
        query: &Query<S>,
        progress: &mut Progress<S>,
        node: &Node,
        surface: &Cursor<S>,
        found: LaneMask,
    ) {
        if found.any() {
            let doubtful = progress.offer_before(query.end, self.wanted, surface, found);
            if doubtful.any() {
                let query = &Query { rays: query.rays.clone(), ..*query };
                self.retrace_closest(query.rays.simd, query, progress, node, doubtful);
            }
        }
    }

    /// An any-hit search found a surface at the very end of a ray, which does not block it. An
    /// earlier one may, so this finds the closest.
    #[inline(never)]
    #[simd]
    pub(super) fn retrace_closest<S: Simd>(
        &self,
        simd: S,
        query: &Query<S>,
        progress: &mut Progress<S>,
        node: &Node,
        lanes: LaneMask,
    ) {
        let (rays, first) = (&query.rays.prepare(), &mut Cursor::start(query.near));
        let (seek, range) = (Seek::new(rays, self.leaves), &[query.near, query.end]);
        let found = seek.first_surface(simd, node, HitKind::Closest, range, first, lanes);
        progress.offer(self.wanted, first, found & !first.has_passed(query.end));
    }
}
