//! A mesh of a few triangles, such as a wall or a lamp. Testing each against a whole packet, however
//! scattered its rays, costs less than taking them through a tree.

use raytile_math::{LaneMask, Wide3, simd::*};

use super::{SetQuery, Tree};
use crate::{bvh::WIDTH, lines::Lines, shapes::triangle::Projected};

/// A ray that goes through the tree by itself costs about as much as this many tests of a packet.
const TESTS_FOR_A_RAY: usize = 5;

/// The corners and slot of each triangle, in the mesh's order.
#[derive(Debug)]
pub struct FewTriangles(Vec<([[f32; 3]; 3], u32)>);

impl FewTriangles {
    /// `None` if there are more than a leaf holds.
    pub(super) fn of(
        count: usize,
        tree: &Tree,
        corners: impl Fn(usize) -> [[f32; 3]; 3],
    ) -> Option<Self> {
        let triangle = |index: usize| {
            let slot = tree.slots().position(|primitive| primitive as usize == index)?;
            Some((corners(index), slot as u32))
        };
        (count <= WIDTH).then(|| Self((0..count).filter_map(triangle).collect()))
    }

    /// Whether the packets are full enough to gain.
    #[inline(always)]
    pub(super) fn suit<S: Simd>(&self, queries: &[SetQuery<S>]) -> bool {
        let rays: usize = queries.iter().map(|query| query.live.count() as usize).sum();
        let packets = queries.iter().filter(|query| query.live.any()).count();
        packets * self.0.len() <= rays * TESTS_FOR_A_RAY
    }

    /// Finds the closest crossings, to the same bits as the tree does.
    #[inline(always)]
    pub(super) fn search<S: Simd>(&self, simd: S, tree: &Tree, query: &mut SetQuery<S>) {
        let (rays, hits) = (&query.rays.prepare(), &mut query.hits);
        let [start, end] = tree.bvh.clip(rays, [query.near, hits.distance]);
        let live = query.live & LaneMask::of(start.simd_le(end));
        if live.is_empty() {
            return;
        }
        let mut lines = Lines::default();
        lines.set(rays, query.near);
        let (line, live) = (lines.mixed(simd), live.load(simd));
        // The earlier triangle wins a tie, so it comes last.
        for &([a, b, c], slot) in self.0.iter().rev() {
            let corners = [
                lines.in_order(Wide3::splat(simd, a)),
                lines.in_order(Wide3::splat(simd, b)),
                lines.in_order(Wide3::splat(simd, c)),
            ];
            let projected = Projected::of(corners, &line);
            let distance = projected.depth() * line.inverse_major;
            let is_within = distance.simd_gt(line.near) & distance.simd_le(hits.distance);
            let wins = live & projected.is_pierced & is_within;
            hits.distance = wins.select(distance, hits.distance);
            hits.slot = wins.select(u32x16::splat(simd, slot), hits.slot);
        }
    }
}
