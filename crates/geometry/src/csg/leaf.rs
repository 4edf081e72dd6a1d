//! Seeking through leaves.

use raytile_math::{LaneMask, simd::*};

use super::{Ask, Cursor, Seek, Side};
use crate::{
    body::{Kind, Leaf},
    sets::{Goal, Grains, Hits, Kernel, SetQuery, search},
    shapes::{Convex, Custom, End, Window},
};

/// The `part` of a convex solid's surface where the ray leaves; where it enters is 0.
pub const EXIT: u32 = 1;

impl<S: Simd> Seek<'_, S> {
    #[simd]
    pub(super) fn leaf(&self, simd: S, leaf: &Leaf, ask: &mut Ask<S>) -> LaneMask {
        match &leaf.kind {
            Kind::Convex(convex) => self.convex::<false>(leaf, convex, ask),
            Kind::Placed(placement, body) => {
                let rays = &placement.enter(self.rays, leaf.error).prepare();
                self.within(leaf, body, rays).node(&body.root, ask.cursor, ask.limit, ask.live)
            }
            Kind::Spheres(set) => set.solids().seek(simd, self, leaf, ask),
            Kind::Ellipsoids(set) => set.solids().seek(simd, self, leaf, ask),
            Kind::Capsules(set) => set.solids().seek(simd, self, leaf, ask),
            Kind::Triangles(mesh) if mesh.is_closed() => mesh.seek(simd, self, leaf, ask),
            Kind::Custom(custom) if custom.is_solid => self.custom(simd, leaf, custom, ask),
            _ if self.goal == Side::Outside => ask.live,
            _ if self.is_cutting => LaneMask::NONE,
            _ => self.sheet(simd, leaf, ask),
        }
    }

    /// The two ends of a convex solid, and the lanes that have them.
    #[inline(always)]
    fn ends(
        &self,
        leaf: &Leaf,
        convex: &Convex,
        window: &Window<S>,
    ) -> Option<([Cursor<S>; 2], LaneMask)> {
        let rays = self.rays;
        let span = convex.span(rays, rays.origin_relative_to(leaf.velocity), window);
        let hit = window.lanes & LaneMask::of(span.entry.distance.simd_le(span.exit.distance));
        if hit.is_empty() {
            return None;
        }
        Some(([self.on_end(leaf, &span.entry, 0), self.on_end(leaf, &span.exit, EXIT)], hit))
    }

    #[inline(always)]
    pub fn on_end(&self, leaf: &Leaf, end: &End<S>, part: u32) -> Cursor<S> {
        let error = self.rays.distance_error(end.distance, end.n_dot_d, leaf.error);
        Cursor::on(
            end.distance,
            error,
            self.first_id + leaf.id,
            u32x16::splat(self.rays.simd, part),
        )
    }

    /// The first crossings with a set in some `range`.
    #[inline(always)]
    pub fn entry(&self, kernel: &impl Kernel, range: [f32x16<S>; 2], live: LaneMask) -> Hits<S> {
        if let Some(outlook) = self.outlook {
            return *outlook.entry;
        }
        let mut query = [SetQuery::new(self.rays, range, live)];
        search(self.rays.simd, kernel, Goal::Closest, &mut query);
        query[0].hits
    }

    /// A set's hits as places on its leaf. Only in `lanes` are the error and the side worked out;
    /// the rest get the largest error that a hit can have.
    #[inline(always)]
    pub fn on_hits(
        &self,
        kernel: &impl Kernel,
        leaf: &Leaf,
        hits: &Hits<S>,
        lanes: LaneMask,
    ) -> Cursor<S> {
        let (rays, mut n_dot_d) = (self.rays, self.rays.splat(0.0));
        if lanes.any() {
            n_dot_d = lanes.load(rays.simd).select(kernel.n_dot_d(rays, hits, lanes), n_dot_d);
        }
        let error = rays.distance_error(hits.distance, n_dot_d, leaf.error);
        let leaving = LaneMask::of(n_dot_d.simd_gt(0.0));
        Cursor { leaving, ..Cursor::on(hits.distance, error, self.first_id + leaf.id, hits.slot) }
    }

    /// Unless `TIED`, it takes both ends to be well clear of the cursor, as they nearly always are.
    #[inline(always)]
    fn convex<const TIED: bool>(&self, leaf: &Leaf, convex: &Convex, ask: &mut Ask<S>) -> LaneMask {
        let Ask { cursor, limit, live } = ask.reborrow();
        let mut window = Window::new([cursor.lower(), limit.max(cursor.upper)], live);
        if self.goal == Side::Inside {
            window.exits_to = cursor.upper;
        }
        let Some(([mut entry, mut exit], hit)) = self.ends(leaf, convex, &window) else {
            return if self.goal == Side::Inside { LaneMask::NONE } else { live };
        };
        if TIED {
            self.part_tangents(&mut entry, cursor, hit);
            self.part_tangents(&mut exit, cursor, hit);
        } else if (hit & LaneMask::of(entry.overlaps(cursor) | exit.overlaps(cursor))).any() {
            return self.tied_convex(
                self.rays.simd,
                leaf,
                convex,
                &mut Ask { cursor, limit, live },
            );
        }
        let has_entered = !entry.is_beyond(cursor.upper);
        let mut has_left = !exit.is_beyond(cursor.upper);
        if TIED {
            // A solid thinner than its error is still there at its own entry. A solid's face
            // belongs to it, so a sheet that lies in the face is inside, whichever way it is seen.
            let on_face = cursor.on_sheet & !cursor.is_beyond(exit.upper);
            has_left &= cursor.has_passed(entry.upper) & !on_face;
        }
        let is_inside = hit & has_entered & !has_left;
        if self.goal == Side::Inside {
            let enters = hit & !has_entered & !entry.is_beyond(*limit);
            if TIED {
                cursor.share_with(&entry, is_inside);
            }
            cursor.move_to(&entry, enters);
            return is_inside | enters;
        }
        let leaves = is_inside & !exit.is_beyond(*limit);
        if TIED {
            cursor.share_with(&exit, hit & has_left);
            // Step clear of an exit at the cursor, or the ray would still count as inside.
            let is_close = leaves & !exit.is_beyond(cursor.upper);
            let error = exit.upper - exit.distance;
            let clear = cursor.upper.max(entry.upper) + error * 2.0;
            exit.move_to(&Cursor { distance: clear, upper: clear + error, ..exit }, is_close);
        }
        cursor.move_to(&exit, leaves);
        (live & !is_inside) | leaves
    }

    #[inline(never)]
    #[simd]
    fn tied_convex(&self, _: S, leaf: &Leaf, convex: &Convex, ask: &mut Ask<S>) -> LaneMask {
        self.convex::<true>(leaf, convex, ask)
    }

    /// A sheet is met at its crossing and nowhere else.
    #[simd]
    fn sheet(&self, simd: S, leaf: &Leaf, ask: &mut Ask<S>) -> LaneMask {
        let Ask { cursor, limit, live } = ask.reborrow();
        let mut crossing = cursor.clone();
        let ask = &mut Ask { cursor: &mut crossing, limit, live };
        let found = self.first_crossing(simd, leaf, cursor.lower(), ask);
        let is_ahead = found & crossing.is_beyond(cursor.upper);
        let is_here = found & !is_ahead;
        cursor.share_with(&crossing, is_here);
        cursor.upper = is_here.load(simd).select(cursor.upper.max(crossing.upper), cursor.upper);
        cursor.move_to(&crossing, is_ahead);
        cursor.on_sheet |= found;
        found
    }

    /// The ray is inside wherever its next crossing leads out.
    #[simd]
    fn custom(&self, simd: S, leaf: &Leaf, custom: &Custom, ask: &mut Ask<S>) -> LaneMask {
        let Ask { cursor, limit, live } = ask.reborrow();
        let (mut after, mut unsettled, mut found) = (cursor.lower(), live, LaneMask::NONE);
        while unsettled.any() {
            let next = custom.next_crossing(self.rays, after, leaf.error, unsettled);
            // Asking again from the same place finds the same crossing, so that is its `part`.
            let mut crossing =
                Cursor::on(next.distance, next.error, self.first_id + leaf.id, after.to_bits());
            self.part_tangents(&mut crossing, cursor, next.found);
            let reaches_goal = if self.goal == Side::Inside { !next.leaving } else { next.leaving };
            let is_ahead = next.found & crossing.is_beyond(cursor.upper);
            let moves = is_ahead & reaches_goal & !crossing.is_beyond(*limit);
            found |= moves | (is_ahead & !reaches_goal);
            if self.goal == Side::Outside {
                found |= unsettled & !next.found;
            }
            unsettled = next.found & !is_ahead;
            cursor.share_with(&crossing, unsettled & reaches_goal);
            cursor.move_to(&crossing, moves);
            after = unsettled.load(simd).select(next.distance, after);
        }
        found
    }
}
