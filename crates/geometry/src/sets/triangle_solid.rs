//! A closed mesh as an operand of a boolean.

use std::cell::Cell;

use raytile_math::{LaneMask, Vec3, simd::*};

use super::{
    Set, Triangles, Wanted, hit,
    lane::{LaneCursor, LaneError},
};
use crate::{
    body::Leaf,
    bvh::{Child, Ray, RayStack, RayWalk, slots},
    csg::{Cursor, Seek, Side},
    rays::HORIZON,
    shapes::triangle::winding,
};

thread_local! {
    /// Room for one ray's crossings, each with its winding, kept from ray to ray.
    static CROSSINGS: Cell<Vec<(LaneCursor, i32)>> = const { Cell::new(Vec::new()) };
}

impl Triangles {
    #[simd]
    pub fn seek<S: Simd>(
        &self,
        simd: S,
        seek: &Seek<S>,
        leaf: &Leaf,
        cursor: &mut Cursor<S>,
        limit: &f32x16<S>,
        live: LaneMask,
    ) -> LaneMask {
        let rays = seek.rays;
        let [start, end] = self.blocks().bvh.clip(rays, [cursor.behind(), rays.splat(HORIZON)]);
        let in_bounds = live & LaneMask::of(start.simd_le(end) & start.simd_le(cursor.reach));
        let mut found = live & !in_bounds;
        if seek.goal == Side::Inside && found.any() {
            // From outside the bounds, the first crossing of any kind leads in.
            let mut entry = cursor.clone();
            found = hit(simd, self, seek, leaf, Wanted::Closest, [&cursor.reach, limit], found)
                .place(&mut entry);
            cursor.move_to(&entry, found);
        }

        let (mut crossings, mut stack) = (CROSSINGS.take(), RayStack::new());
        for lane in in_bounds.lanes() {
            let mut place = LaneCursor::of(cursor, lane);
            let error = LaneError::new(rays, leaf, lane);
            self.gather(
                Ray { rays, lane },
                (seek.first_id + leaf.id, error),
                place.behind(),
                &mut stack,
                &mut crossings,
            );
            if self.follow(&crossings, seek.goal, &mut place, limit[lane]) {
                place.store(cursor, lane);
                found |= LaneMask::only(lane);
            }
        }
        CROSSINGS.set(crossings);
        found
    }

    /// Lists every crossing beyond `from`, nearest first. Only all of them tell whether the ray
    /// starts inside, where shells may overlap.
    #[inline(always)]
    fn gather<S: Simd>(
        &self,
        ray: Ray<S>,
        (id, error): (u32, LaneError),
        from: f32,
        stack: &mut RayStack,
        crossings: &mut Vec<(LaneCursor, i32)>,
    ) {
        crossings.clear();
        let line = Self::prepare_single(ray);
        let mut walk = RayWalk::new(&self.blocks().bvh, ray, stack, Child::ROOT, from);
        while let Some(leaf) = walk.next_leaf::<false>(HORIZON) {
            for column in slots(self.pierced(&line, leaf)) {
                let (hit, corners) = self.cross(&line, leaf, column);
                let mut projected = [[0.0; 2]; 3];
                for (flat, corner) in projected.iter_mut().zip(corners) {
                    let [x, y] = line.projection.project(Vec3::splat(ray.rays.simd, corner));
                    *flat = [x[0], y[0]];
                }
                let winding = winding(projected);
                if winding != 0 && hit.distance > from {
                    crossings.push((error.cursor_on(hit, id), winding));
                }
            }
        }
        crossings.sort_unstable_by(|(a, _), (b, _)| {
            a.distance.total_cmp(&b.distance).then(a.part.cmp(&b.part))
        });
    }

    /// Moves the cursor along the crossings until it is on the goal's side.
    fn follow(
        &self,
        crossings: &[(LaneCursor, i32)],
        goal: Side,
        cursor: &mut LaneCursor,
        limit: f32,
    ) -> bool {
        let has_arrived = |winding: i32| self.closure.encloses(winding) == (goal == Side::Inside);
        let mut winding: i32 = crossings.iter().map(|(_, winding)| winding).sum();
        for (crossing, change) in crossings {
            if crossing.behind() > cursor.reach {
                if has_arrived(winding) || crossing.behind() > limit {
                    break;
                }
                *cursor = *crossing;
            } else if !has_arrived(winding) && has_arrived(winding - change) {
                cursor.share_with(crossing);
            }
            winding -= change;
        }
        has_arrived(winding)
    }
}
