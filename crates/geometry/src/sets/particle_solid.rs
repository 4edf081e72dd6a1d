//! A particle set as an operand of a boolean: the union of its spheres.

use raytile_math::{LaneMask, simd::*};

use super::{
    Set, Spheres,
    lane::{LaneCursor, LaneError},
};
use crate::{
    body::Leaf,
    bvh::{Child, Ray, RayStack, RayWalk, slots},
    csg::{Cursor, Seek, Side},
};

impl Spheres {
    #[simd]
    pub fn seek<S: Simd>(
        &self,
        _: S,
        seek: &Seek<S>,
        leaf: &Leaf,
        cursor: &mut Cursor<S>,
        limit: &f32x16<S>,
        live: LaneMask,
    ) -> LaneMask {
        let (mut found, mut stack) = (LaneMask::NONE, RayStack::new());
        for lane in live.lanes() {
            let ray = Ray { rays: seek.rays, lane };
            let search = Search {
                spheres: self,
                ray,
                id: seek.first_id + leaf.id,
                error: LaneError::new(seek.rays, leaf, lane),
            };
            let place = LaneCursor::of(cursor, lane);
            let answer = match seek.goal {
                Side::Inside => search.enter(place, limit[lane], &mut stack),
                Side::Outside => search.leave(place, limit[lane], &mut stack),
            };
            if let Some(place) = answer {
                place.store(cursor, lane);
                found |= LaneMask::only(lane);
            }
        }
        found
    }
}

struct Search<'a, S: Simd> {
    spheres: &'a Spheres,
    ray: Ray<'a, S>,
    id: u32,
    error: LaneError,
}

impl<S: Simd> Search<'_, S> {
    #[inline(always)]
    fn enter(
        &self,
        mut cursor: LaneCursor,
        mut limit: f32,
        stack: &mut RayStack,
    ) -> Option<LaneCursor> {
        let (line, bvh) = (Spheres::prepare_single(self.ray), &self.spheres.blocks().bvh);
        let mut walk = RayWalk::new(bvh, self.ray, stack, Child::ROOT, cursor.behind());
        let mut nearest = None;
        limit = limit.max(cursor.reach);
        while let Some(leaf) = walk.next_leaf::<true>(limit) {
            let (chords, columns) = self.spheres.chords(&line, leaf);
            for column in slots(columns) {
                let [entry, exit] =
                    chords.ends(column).map(|end| self.error.cursor_on(end, self.id));
                if entry.behind() > cursor.reach {
                    if entry.distance <= limit {
                        (nearest, limit) = (Some(entry), entry.distance);
                    }
                } else if exit.behind() > cursor.reach {
                    cursor.share_with(&entry);
                    return Some(cursor);
                }
            }
        }
        nearest
    }

    /// Hops to the farthest exit of the spheres around the cursor, until there are none.
    #[inline(always)]
    fn leave(
        &self,
        mut cursor: LaneCursor,
        limit: f32,
        stack: &mut RayStack,
    ) -> Option<LaneCursor> {
        let (line, bvh) = (Spheres::prepare_single(self.ray), &self.spheres.blocks().bvh);
        loop {
            let reach = cursor.reach;
            let mut walk = RayWalk::new(bvh, self.ray, stack, Child::ROOT, cursor.behind());
            while let Some(leaf) = walk.next_leaf::<false>(reach) {
                let (chords, columns) = self.spheres.chords(&line, leaf);
                for column in slots(columns) {
                    let [entry, exit] =
                        chords.ends(column).map(|end| self.error.cursor_on(end, self.id));
                    if entry.behind() <= cursor.reach && exit.behind() > cursor.reach {
                        cursor = exit;
                    }
                }
            }
            if cursor.reach == reach {
                return Some(cursor);
            } else if cursor.behind() > limit {
                return None;
            }
        }
    }
}
