//! A closed mesh as an operand of a boolean.

use raytile_math::{LaneMask, simd::*};

use super::{CROSSINGS, Crossings, Goal, Kernel, SetQuery, Topology, Triangles, search};
use crate::{
    body::Leaf,
    csg::{Ask, Cursor, Seek, Side},
    memory::Pool,
    patch::{Patch, Tags},
    rays::{HORIZON, Rays},
};

impl Triangles {
    /// The `live` lanes that come to the mesh's bounds by `limit`, and those whose cursor is in them.
    #[inline(always)]
    pub fn approach<S: Simd>(
        &self,
        rays: &Rays<S>,
        cursor: &Cursor<S>,
        limit: &f32x16<S>,
        live: LaneMask,
    ) -> [LaneMask; 2] {
        let [start, end] = self.tree().bvh.clip(rays, [cursor.lower(), rays.splat(HORIZON)]);
        let nears = live & LaneMask::of(start.simd_le(end));
        let in_bounds = nears & LaneMask::of(start.simd_le(cursor.upper));
        [nears & !in_bounds & LaneMask::of(start.simd_le(*limit)), in_bounds]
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
        let (rays, mut found) = (seek.rays, LaneMask::NONE);
        let [approaching, in_bounds] = self.approach(rays, cursor, limit, live);
        if seek.goal == Side::Outside {
            found = live & !in_bounds;
        } else if approaching.any() {
            // From outside the bounds, the first crossing of any kind leads in.
            let hits = &seek.entry(self, [cursor.upper, *limit], approaching);
            found = hits.found();
            cursor.move_to(&seek.on_hits(self, leaf, hits, found), found);
        }
        if in_bounds.is_empty() {
            return found;
        }

        // Where shells may overlap, only all the crossings ahead tell whether a ray is inside.
        let ask = &mut Ask { cursor, limit, live: in_bounds };
        if let Some(outlook) = seek.outlook {
            return found | self.follow(simd, seek, leaf, outlook.crossings, ask);
        }
        let mut lists = Pool::take(&CROSSINGS);
        let query = SetQuery::new(rays, [ask.cursor.lower(), rays.splat(HORIZON)], in_bounds);
        search(simd, self, Goal::All(&mut lists), &mut [query]);
        found |= self.follow(simd, seek, leaf, &lists[0], ask);
        Pool::put_back(&CROSSINGS, lists);
        found
    }

    /// Seeks along the crossings from the cursor on.
    #[simd]
    fn follow<S: Simd>(
        &self,
        simd: S,
        seek: &Seek<S>,
        leaf: &Leaf,
        crossings: &Crossings,
        ask: &mut Ask<S>,
    ) -> LaneMask {
        let (Ask { cursor, limit, live }, mut ahead) = (ask.reborrow(), crossings.read(simd));
        let (mut windings, mut unsettled) = (crossings.windings(simd), live);
        while unsettled.any() {
            let ((hits, winding), arrived) = (ahead.advance(), self.is_on(seek.goal, windings));
            unsettled &= LaneMask::of(hits.distance.simd_lt(f32::INFINITY));
            // Most crossings are out of reach whatever their error.
            unsettled &= !stops_before(
                cursor,
                &seek.on_hits(self, leaf, &hits, LaneMask::NONE),
                arrived,
                limit,
            );
            if unsettled.is_empty() {
                break;
            }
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
        live & self.is_on(seek.goal, windings)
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
        let (rays, mut lists) = (seek.rays, Pool::take(&CROSSINGS));
        let query = SetQuery::new(rays, [rays.splat(0.0), rays.splat(HORIZON)], lanes);
        search(simd, self, Goal::All(&mut lists), &mut [query]);
        let mut ahead = lists[0].read(simd);

        let (mut exit, mut found) = (Cursor::start(rays.splat(0.0)), LaneMask::NONE);
        // How many other shells each ray has entered, and where it entered the last.
        let (mut depth, mut entered) = (rays.splat(0.0), rays.splat(0.0));
        loop {
            let (hits, _) = ahead.advance();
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
        Pool::put_back(&CROSSINGS, lists);
        let mut patch = Patch::flat(rays.direction);
        self.describe(simd, rays, &exit, found, &mut patch);
        [(found, patch.tags), (lanes & !found, Tags::NONE)]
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
