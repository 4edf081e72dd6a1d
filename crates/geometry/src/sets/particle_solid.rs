//! A particle set as an operand of a boolean: the union of its spheres.

use raytile_math::{LaneMask, simd::*};

use super::{Goal, Hits, SetQuery, Spheres, particles::SphereKernel, search};
use crate::{
    body::Leaf,
    csg::{Ask, Cursor, Seek, Side},
};

impl Spheres {
    #[simd]
    pub fn seek<S: Simd>(&self, simd: S, seek: &Seek<S>, leaf: &Leaf, ask: Ask<S>) -> LaneMask {
        let Ask { cursor, limit, live } = ask;
        let rays = seek.rays;
        let (balls, bare) = (&SphereKernel { spheres: self, is_solid: true }, &rays.bare);
        if seek.goal == Side::Inside {
            let near = passed(cursor);
            let mut set_query = [SetQuery::new(bare, [near, limit.max(near)], live)];
            search(simd, balls, Goal::Closest, &mut set_query);
            let (hits, found) = (&set_query[0].hits, set_query[0].hits.found());
            if found.any() {
                let is_ahead = found & LaneMask::of(hits.distance.simd_gt(near));
                let [distance, _] = self.ends(rays, &hits.slot, found);
                let entry = Hits { distance, ..*hits }.cursor(balls, seek, leaf, found);
                cursor.share_with(&entry, found & !is_ahead);
                cursor.move_to(&entry, is_ahead);
            }
            return found;
        }

        // Hops to the exit of a sphere around the cursor, until there is none.
        let (mut unsettled, mut found) = (live, live);
        while unsettled.any() {
            let near = passed(cursor);
            let mut set_query = [SetQuery::new(bare, [near; 2], unsettled)];
            search(simd, balls, Goal::Any, &mut set_query);
            let hits = &set_query[0].hits;
            unsettled = hits.found();
            let [_, distance] = self.ends(rays, &hits.slot, unsettled);
            let exit =
                Hits { distance: distance.max(near), ..*hits }.cursor(balls, seek, leaf, unsettled);
            cursor.move_to(&exit, unsettled);
            found &= !(unsettled & exit.is_beyond(*limit));
            unsettled &= found;
        }
        found
    }
}

/// The distance up to which spheres' ends count as passed: the cursor's error, and as much again
/// for theirs.
#[inline(always)]
fn passed<S: Simd>(cursor: &Cursor<S>) -> f32x16<S> {
    cursor.upper + (cursor.upper - cursor.distance)
}
