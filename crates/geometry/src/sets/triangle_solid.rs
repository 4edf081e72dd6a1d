//! A closed mesh as an operand of a boolean.

use raytile_math::{LaneMask, simd::*};

use super::{Goal, Kernel, SetQuery, Topology, Triangles, crossings::Crossings, search};
use crate::{
    body::Leaf,
    csg::{Ask, Cursor, Seek, Side},
    memory::Pool,
    patch::Tags,
    rays::HORIZON,
};

thread_local! {
    static CROSSINGS: Pool<Crossings> = const { Pool::new() };
}

impl Triangles {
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
        let range = [cursor.lower(), rays.splat(HORIZON)];
        let [start, end] = self.tree().bvh.clip(rays, range);
        let nears = live & LaneMask::of(start.simd_le(end));
        let in_bounds = nears & LaneMask::of(start.simd_le(cursor.upper));
        let mut found = LaneMask::NONE;
        let approaching = nears & !in_bounds & LaneMask::of(start.simd_le(*limit));
        if seek.goal == Side::Outside {
            found = live & !in_bounds;
        } else if approaching.any() {
            // From outside the bounds, the first crossing of any kind leads in.
            let mut set_query = [SetQuery::new(&rays.bare, [cursor.upper, *limit], approaching)];
            search(simd, self, Goal::Closest, &mut set_query);
            found = set_query[0].hits.found();
            cursor.move_to(&seek.on_hits(self, leaf, &set_query[0].hits, found), found);
        }
        if in_bounds.is_empty() {
            return found;
        }

        // Where shells may overlap, only all the crossings ahead tell whether a ray is inside.
        let mut crossings = Pool::take(&CROSSINGS);
        crossings.clear(self.tree().has_pieces);
        let set_query = SetQuery::new(&rays.bare, range, in_bounds);
        search(simd, self, Goal::All(&mut crossings), &mut [set_query]);

        let (mut windings, mut unsettled) = (crossings.windings(simd), in_bounds);
        while unsettled.any() {
            let ((hits, winding), arrived) =
                (crossings.take_nearest(simd), self.is_on(seek.goal, windings));
            unsettled &= LaneMask::of(hits.distance.simd_lt(f32::INFINITY));
            // Most crossings are out of reach whatever their error.
            unsettled &= !stops_before(
                cursor,
                &seek.on_hits(self, leaf, &hits, LaneMask::NONE),
                arrived,
                limit,
            );
            let mut next = seek.on_hits(self, leaf, &hits, unsettled);
            seek.part_tangents(&mut next, cursor, unsettled);
            unsettled &= !stops_before(cursor, &next, arrived, limit);
            let is_ahead = next.is_beyond(cursor.upper);
            cursor.share_with(
                &next,
                unsettled & !is_ahead & !arrived & self.is_on(seek.goal, windings - winding),
            );
            cursor.move_to(&next, unsettled & is_ahead);
            windings = unsettled.load(simd).select(windings - winding, windings);
        }
        Pool::put_back(&CROSSINGS, crossings);
        found | (in_bounds & self.is_on(seek.goal, windings))
    }

    /// Where each ray leaves the shell that it starts in, and the rays that start in none.
    #[simd]
    pub fn around<S: Simd>(
        &self,
        simd: S,
        seek: &Seek<S>,
        leaf: &Leaf,
        lanes: LaneMask,
    ) -> [(LaneMask, Tags<'_, S>); 2] {
        let (rays, mut crossings) = (seek.rays, Pool::take(&CROSSINGS));
        crossings.clear(self.tree().has_pieces);
        let query = SetQuery::new(rays, [rays.splat(0.0), rays.splat(HORIZON)], lanes);
        search(simd, self, Goal::All(&mut crossings), &mut [query]);

        let (mut exit, mut found) = (Cursor::start(rays.splat(0.0)), LaneMask::NONE);
        // How many other shells each ray has entered, and where it entered the last.
        let (mut depth, mut entered) = (rays.splat(0.0), rays.splat(0.0));
        loop {
            let (hits, _) = crossings.take_nearest(simd);
            let unsettled = lanes & !found & LaneMask::of(hits.distance.simd_lt(f32::INFINITY));
            if unsettled.is_empty() {
                break;
            }
            let next = seek.on_hits(self, leaf, &hits, unsettled);
            let is_oriented = matches!(self.topology, Topology::Oriented { .. });
            let leaving = if is_oriented { next.leaving } else { LaneMask::ALL };
            // Where shells touch, the next may be entered just before this one is left.
            let touches = LaneMask::of(depth.simd_eq(1.0)) & !next.is_beyond(entered);
            let is_own = unsettled & leaving & (LaneMask::of(depth.simd_eq(0.0)) | touches);
            exit.move_to(&next, is_own);
            found |= is_own;
            depth += leaving.load(simd).select(rays.splat(-1.0), rays.splat(1.0));
            entered = leaving.load(simd).select(entered, next.upper);
        }
        Pool::put_back(&CROSSINGS, crossings);
        [(found, self.describe(simd, rays, &exit, found).tags), (lanes & !found, Tags::NONE)]
    }

    #[inline(always)]
    fn is_on<S: Simd>(&self, side: Side, windings: u32x16<S>) -> LaneMask {
        let inside = self.topology.encloses(windings);
        if side == Side::Inside { inside } else { !inside }
    }
}

/// The lanes whose search ends short of their `next` crossing.
#[inline(always)]
fn stops_before<S: Simd>(
    cursor: &Cursor<S>,
    next: &Cursor<S>,
    arrived: LaneMask,
    limit: &f32x16<S>,
) -> LaneMask {
    next.is_beyond(cursor.upper) & (arrived | next.is_beyond(*limit))
}
