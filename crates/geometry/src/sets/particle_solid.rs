//! A particle set as an operand of a boolean: the union of its solids.

use raytile_math::{LaneMask, simd::*};

use super::{Goal, Grains, Hits, SetQuery, grains::GrainKernel, search};
use crate::{
    body::Leaf,
    csg::{Ask, Cursor, Seek, Side},
    patch::{Patch, Tags},
    rays::{BareRays, CLEARANCE},
};

/// For the kernel of [`Grains::solids`].
impl<'a, G: Grains> GrainKernel<'a, G> {
    /// The solid that each ray starts in, and the rays that start in none.
    #[simd]
    pub fn around<S: Simd>(
        &self,
        simd: S,
        rays: &BareRays<S>,
        lanes: LaneMask,
    ) -> [(LaneMask, Tags<'a, S>); 2] {
        let range = [rays.splat(0.0), rays.slack * CLEARANCE / rays.direction.length()];
        let mut query = [SetQuery::new(rays, range, lanes)];
        search(simd, self, Goal::Closest, &mut query);
        let (hits, found) = (&query[0].hits, query[0].hits.found());
        let at = &Cursor::on(hits.distance, range[0], 0, hits.slot);
        let mut patch = Patch::flat(rays.direction);
        self.describe(simd, rays, at, found, &mut patch);
        [(found, patch.tags), (lanes & !found, Tags::NONE)]
    }

    #[simd]
    pub fn seek<S: Simd>(
        &self,
        simd: S,
        seek: &Seek<S>,
        leaf: &Leaf,
        ask: &mut Ask<S>,
    ) -> LaneMask {
        let Ask { cursor, limit, live } = ask.reborrow();
        let rays = seek.rays;
        let bare = &rays.bare;
        if seek.goal == Side::Inside {
            let range @ [near, _] = entry_range(cursor, limit);
            let hits = &seek.entry(self, range, live);
            let found = hits.found();
            if found.any() {
                let [distance, _] = self.grains.ends(rays, &hits.slot, found);
                let mut entry = seek.on_hits(self, leaf, &Hits { distance, ..*hits }, found);
                let is_ahead = (found & LaneMask::of(hits.distance.simd_gt(near)))
                    | seek.part_tangents(&mut entry, cursor, found);
                cursor.share_with(&entry, found & !is_ahead);
                cursor.move_to(&entry, is_ahead);
            }
            return found;
        }

        // Hops to the exit of a solid around the cursor, until there is none.
        let (mut unsettled, mut found) = (live, live);
        while unsettled.any() {
            let near = passed(cursor);
            let mut set_query = [SetQuery::new(bare, [near; 2], unsettled)];
            search(simd, self, Goal::Any, &mut set_query);
            let hits = &set_query[0].hits;
            unsettled = hits.found();
            let [entry, distance] = self.grains.ends(rays, &hits.slot, unsettled);
            let entering = unsettled
                & LaneMask::of(
                    entry.simd_ge((cursor.distance - near).mul_add(4.0, cursor.distance)),
                );
            if entering.any() {
                // A solid that only touches the cursor's surface does not hold the cursor.
                let mut entry =
                    seek.on_hits(self, leaf, &Hits { distance: entry, ..*hits }, entering);
                seek.part_tangents(&mut entry, cursor, entering);
                unsettled &= !(entering & entry.is_beyond(cursor.upper));
            }
            let exit = Hits { distance: distance.max(near), ..*hits };
            let exit = seek.on_hits(self, leaf, &exit, unsettled);
            cursor.move_to(&exit, unsettled);
            found &= !(unsettled & exit.is_beyond(*limit));
            unsettled &= found;
        }
        found
    }
}

/// Where to look for the first solid from a cursor on.
#[inline(always)]
pub fn entry_range<S: Simd>(cursor: &Cursor<S>, limit: &f32x16<S>) -> [f32x16<S>; 2] {
    [passed(cursor), limit.max(passed(cursor))]
}

/// The distance up to which solids' ends count as passed: the cursor's error, and as much again
/// for theirs.
#[inline(always)]
fn passed<S: Simd>(cursor: &Cursor<S>) -> f32x16<S> {
    cursor.upper + (cursor.upper - cursor.distance)
}
