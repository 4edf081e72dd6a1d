//! Takes a packet to the first surface of a node, from whichever side it starts on.

use raytile_math::{LaneMask, simd::*};

use crate::{
    body::{Kind, Leaf, Node},
    csg::{Ask, Cursor, EXIT, Seek, Side},
    rays::{ROUNDING, TINY},
    sets::{self, Goal, Grains, Hits, Kernel, SetQuery},
    shapes::{Plane, Span, Window},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HitKind {
    Closest,
    Any,
}

impl From<HitKind> for Goal<'_> {
    #[inline(always)]
    fn from(wanted: HitKind) -> Self {
        if wanted == HitKind::Any { Self::Any } else { Self::Closest }
    }
}

impl<S: Simd> Seek<'_, S> {
    /// Finds a surface of `node` between `near` and `limit`. Returns the `live` lanes that have
    /// one, for which it is in `surface`.
    #[simd]
    pub fn first_surface(
        &self,
        simd: S,
        node: &Node,
        wanted: HitKind,
        range @ [near, limit]: &[f32x16<S>; 2],
        surface: &mut Cursor<S>,
        live: LaneMask,
    ) -> LaneMask {
        let ask = &mut Ask { cursor: &mut *surface, limit, live };
        let Some(leaf) = node.leaf(self.leaves) else {
            return self.boolean_surface(simd, node.unmerged(), near, ask);
        };
        match &leaf.kind {
            Kind::Convex(convex) => {
                let span = convex.span(
                    self.rays,
                    self.rays.origin_relative_to(leaf.velocity),
                    &Window::new(*range, live),
                );
                self.convex_surface(leaf, span, range, surface, live)
            }
            Kind::Plane(_) | Kind::Triangle(_) => self.flat_surface(leaf, range, surface, live),
            Kind::Placed(placement, body) => {
                let rays = &placement.enter(self.rays, leaf.error).prepare();
                let inner = self.within(leaf, body, rays);
                inner.first_surface(simd, &body.root, wanted, range, surface, live)
            }
            Kind::Triangles(mesh) => self.cross_set(&**mesh, leaf, wanted, *near, ask),
            Kind::Spheres(set) => self.cross_set(&set.shells(), leaf, wanted, *near, ask),
            Kind::Ellipsoids(set) => self.cross_set(&set.shells(), leaf, wanted, *near, ask),
            Kind::Capsules(set) => self.cross_set(&set.shells(), leaf, wanted, *near, ask),
            Kind::Custom(_) => self.first_crossing(simd, leaf, *near, ask),
        }
    }

    #[inline(always)]
    pub fn convex_surface(
        &self,
        leaf: &Leaf,
        span: Span<S>,
        [near, limit]: &[f32x16<S>; 2],
        surface: &mut Cursor<S>,
        live: LaneMask,
    ) -> LaneMask {
        // Most rays miss, or have just left the solid, and need no bound on an error.
        let hit = live & LaneMask::of(span.entry.distance.max(*near).simd_le(span.exit.distance));
        if hit.is_empty() {
            return hit;
        }
        *surface = self.on_end(leaf, &span.entry, 0);
        let has_entered = hit & !surface.is_beyond(*near);
        if has_entered.any() {
            surface.move_to(
                &Cursor { leaving: LaneMask::ALL, ..self.on_end(leaf, &span.exit, EXIT) },
                has_entered,
            );
        }
        hit & surface.is_beyond(*near) & !surface.is_beyond(*limit)
    }

    #[inline(always)]
    pub fn flat_surface(
        &self,
        leaf: &Leaf,
        [near, limit]: &[f32x16<S>; 2],
        surface: &mut Cursor<S>,
        live: LaneMask,
    ) -> LaneMask {
        self.flat_crossing(
            leaf,
            surface,
            live,
            #[inline(always)]
            |crossing| crossing.is_beyond(*near) & !crossing.is_beyond(*limit),
        )
    }

    /// The first crossing of a sheet or a custom shape that is not behind `from`.
    #[simd]
    pub fn first_crossing(
        &self,
        simd: S,
        leaf: &Leaf,
        from: f32x16<S>,
        ask: &mut Ask<S>,
    ) -> LaneMask {
        let Ask { cursor: surface, limit, live } = ask.reborrow();
        match &leaf.kind {
            Kind::Triangles(mesh) => self.cross_set(
                &**mesh,
                leaf,
                HitKind::Closest,
                from,
                &mut Ask { cursor: surface, limit, live },
            ),
            Kind::Custom(custom) => {
                let next = custom.next_crossing(self.rays, from, leaf.error, live);
                *surface =
                    Cursor::on(next.distance, next.error, self.first_id + leaf.id, from.to_bits());
                surface.leaving = if custom.is_solid { next.leaving } else { LaneMask::NONE };
                next.found & !surface.is_beyond(*limit)
            }
            _ => self.flat_crossing(
                leaf,
                surface,
                live,
                #[inline(always)]
                |crossing| LaneMask::of(crossing.upper.simd_ge(from)) & !crossing.is_beyond(*limit),
            ),
        }
    }

    #[inline(always)]
    fn cross_set(
        &self,
        kernel: &impl Kernel,
        leaf: &Leaf,
        wanted: HitKind,
        near: f32x16<S>,
        ask: &mut Ask<S>,
    ) -> LaneMask {
        let mut query = [SetQuery::new(self.rays, [near, *ask.limit], ask.live)];
        sets::search(self.rays.simd, kernel, wanted.into(), &mut query);
        let (hits, found) = (&query[0].hits, query[0].hits.found());
        *ask.cursor = self.place(kernel, leaf, wanted, hits, found, ask.limit);
        found
    }

    /// The hits of some `lanes` as a cursor. The error of just any hit matters only near the `end`.
    #[inline(always)]
    pub fn place(
        &self,
        kernel: &impl Kernel,
        leaf: &Leaf,
        wanted: HitKind,
        hits: &Hits<S>,
        mut lanes: LaneMask,
        end: &f32x16<S>,
    ) -> Cursor<S> {
        if wanted == HitKind::Any {
            lanes &= self.on_hits(kernel, leaf, hits, LaneMask::NONE).has_passed(*end);
        }
        let mut cursor = self.on_hits(kernel, leaf, hits, lanes);
        if matches!(&leaf.kind, Kind::Triangles(mesh) if !mesh.is_closed()) {
            cursor.leaving = LaneMask::NONE;
        }
        cursor
    }

    /// Crosses a plane or a triangle. Most rays fail `is_in_range`, and need no test of the edges.
    #[inline(always)]
    fn flat_crossing(
        &self,
        leaf: &Leaf,
        surface: &mut Cursor<S>,
        live: LaneMask,
        is_in_range: impl Fn(&Cursor<S>) -> LaneMask,
    ) -> LaneMask {
        let (plane, triangle): (&Plane, _) = match &leaf.kind {
            Kind::Plane(plane) => (plane, None),
            Kind::Triangle(triangle) => (&triangle.plane, Some(triangle)),
            _ => unreachable!("only planes and triangles are flat"),
        };
        let (rays, id) = (self.rays, self.first_id + leaf.id);
        let origin = rays.origin_relative_to(leaf.velocity);
        let crossing = plane.crossing(rays, origin);
        let error = rays.distance_error(crossing.distance, crossing.n_dot_d, leaf.error);
        *surface = Cursor::on(crossing.distance, error, id, u32x16::splat(rays.simd, 0));
        let found = live & is_in_range(surface);
        match triangle {
            Some(triangle) if found.any() => {
                triangle.covers(rays, origin, [crossing.distance, error], found)
            }
            _ => found,
        }
    }

    /// Seeks the inside, and where the ray is there already, the outside.
    #[simd]
    fn boolean_surface(
        &self,
        simd: S,
        node: &Node,
        near: &f32x16<S>,
        ask: &mut Ask<S>,
    ) -> LaneMask {
        let Ask { cursor: surface, limit, live } = ask.reborrow();
        *surface = Cursor::start(*near);
        let arrived = Seek { goal: Side::Inside, ..*self }.node(node, surface, limit, live);
        let is_inside = arrived & LaneMask::of(surface.distance.simd_le(*near));
        surface.leaving = LaneMask::NONE;
        if is_inside.is_empty() {
            return arrived;
        }

        let mut exit = Cursor::start(*near);
        let left = Seek { goal: Side::Outside, ..*self }.node(node, &mut exit, limit, is_inside);
        let leaves = left & LaneMask::of(exit.distance.simd_gt(*near));
        exit.leaving = LaneMask::ALL;
        let mut found = (arrived & !is_inside) | leaves;
        // A ray that is both inside and outside starts on a sheet, and tries again past it.
        let is_stuck = left & !leaves & surface.on_sheet;
        if is_stuck.any() {
            let past = surface.upper + (surface.upper.abs() * ROUNDING).max(TINY);
            let mut retry = exit.clone();
            let ask = &mut Ask { cursor: &mut retry, limit, live: is_stuck };
            found |= self.boolean_surface(simd, node, &past, ask);
            exit.move_to(&retry, is_stuck);
        }
        surface.move_to(&exit, left);
        found
    }
}
