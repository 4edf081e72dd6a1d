//! The compiled scene and its queries.

use raytile_math::{
    Aabb, Beam, Frame, HitPacket, LaneMask, Point, RayPacket, SimdLevel, dispatch, simd::*,
};
use raytile_model::Object;

use crate::{
    BuildCache, BuildError, Summary,
    body::{Group, Leaves, Node},
    bvh::PacketStack,
    compile,
    csg::{Cursor, GroupWalk, Nearest, Seek, Side},
    cull::{Candidates, Culler, beam_of},
    outline::outline,
    rays::{HORIZON, Rays},
    sets::Wanted,
    surface::{self, Owner},
};

/// Objects, compiled for one shutter interval. Rays and hits are in its [`frame`](Self::frame).
#[derive(Debug)]
pub struct World {
    pub(crate) leaves: Leaves,
    /// The top-level objects. They are not a union: one may be seen inside another.
    pub(crate) objects: Group,
    pub(crate) owners: Vec<Owner>,
    pub(crate) half_time: f32,
    pub(crate) frame: Frame,
    pub(crate) bounds: Aabb,
    pub(crate) summary: Summary,
}

impl World {
    /// Compiles objects for the times from `shutter[0]` to `shutter[1]`, on the current rayon pool.
    pub fn build(
        objects: &[Object],
        shutter: [f64; 2],
        cache: &mut BuildCache,
    ) -> Result<Self, BuildError> {
        compile::world(objects, shutter, cache)
    }

    /// The map from the scene's space to that of rays and hits.
    pub fn frame(&self) -> Frame {
        self.frame
    }

    /// A box in the scene's space around what is finite, throughout the shutter. May be empty.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// Points in the scene's space whose convex hull holds the same as [`Self::bounds`], but more
    /// closely. Empty if nothing closer is known.
    pub fn outline(&self) -> Vec<Point> {
        let to_scene = compile::to_scene(&self.frame);
        outline(&self.objects, &self.leaves.all, to_scene, self.half_time, self.bounds)
    }

    /// What the world holds.
    pub fn summary(&self) -> Summary {
        self.summary
    }

    /// Finds the first surface on each live ray.
    pub fn closest(&self, level: SimdLevel, batch: &[RayPacket], hits: &mut [HitPacket]) {
        dispatch!(level, simd => {
            let candidates = self.candidates(simd, batch);
            for (packet, hits) in batch.iter().zip(hits) {
                (hits.found, hits.leaving, hits.touching, hits.sheet) = Default::default();
                if !is_idle(packet, &candidates) {
                    let rays = Rays::load(simd, level, packet);
                    let mut nearest = unsearched(simd, packet);
                    self.search(&rays, packet.live, &candidates, Wanted::Closest, &mut nearest);
                    let Nearest { cursor, found, touching, .. } = &nearest;
                    hits.touching = *touching;
                    if found.any() {
                        surface::fill(&self.leaves, &self.owners, &rays, cursor, *found, hits);
                    }
                }
            }
        });
    }

    /// Finds the live rays that meet any surface.
    pub fn occluded(&self, level: SimdLevel, batch: &[RayPacket], blocked: &mut [LaneMask]) {
        dispatch!(level, simd => {
            let candidates = self.candidates(simd, batch);
            for (packet, blocked) in batch.iter().zip(blocked) {
                *blocked = LaneMask::NONE;
                if !is_idle(packet, &candidates) {
                    let rays = Rays::load(simd, level, packet);
                    let mut nearest = unsearched(simd, packet);
                    self.search(&rays, packet.live, &candidates, Wanted::Any, &mut nearest);
                    *blocked = nearest.found;
                }
            }
        });
    }

    /// False only if no ray in the beam hits anything at any time in the shutter.
    pub fn may_hit(&self, level: SimdLevel, beam: &Beam) -> bool {
        dispatch!(level, simd => self.culler().candidates(simd, beam).is_none_or(|all| !all.is_empty()))
    }

    fn culler(&self) -> Culler<'_> {
        Culler { objects: &self.objects, leaves: &self.leaves.all, half_time: self.half_time }
    }

    #[inline(always)]
    fn candidates<S: Simd>(&self, simd: S, batch: &[RayPacket]) -> Option<Candidates<'_>> {
        match beam_of(simd, batch) {
            Some(beam) => self.culler().candidates(simd, &beam),
            None => Some(Candidates::new()),
        }
    }

    /// Searches within `nearest`'s limit from its cursor, and leaves the outcome there.
    #[inline(always)]
    fn search<S: Simd>(
        &self,
        rays: &Rays<S>,
        live: LaneMask,
        candidates: &Option<Candidates>,
        wanted: Wanted,
        nearest: &mut Nearest<S>,
    ) {
        let (near, far) = (nearest.cursor.distance, nearest.limit);
        let seek = Seek {
            rays,
            leaves: &self.leaves.all,
            first_id: 0,
            goal: Side::Inside,
            is_cutting: false,
        };
        let mut search = Search {
            seek,
            wanted,
            range: [near, far],
            far,
            live,
            nearest,
            surface: Cursor::start(near),
        };
        let Some(candidates) = candidates else {
            return search.walk(rays.simd, &self.objects);
        };
        for (node, member) in candidates {
            let mut lanes = search.live;
            if let Some(member) = member {
                lanes &= member.is_met(rays, search.range);
            }
            if lanes.any() {
                search.visit(node, lanes);
            }
        }
    }
}

/// A search of the whole of each ray that has found nothing yet.
#[inline(always)]
fn unsearched<S: Simd>(simd: S, packet: &RayPacket) -> Nearest<S> {
    Nearest::new(&Cursor::start(packet.near.load(simd)), packet.far.load(simd).min(HORIZON))
}

#[inline(always)]
fn is_idle(packet: &RayPacket, candidates: &Option<Candidates>) -> bool {
    packet.live.is_empty() || candidates.as_ref().is_some_and(|all| all.is_empty())
}

/// One packet's way through the top-level objects.
struct Search<'a, S: Simd> {
    seek: Seek<'a, S>,
    wanted: Wanted,
    /// Where a surface can still matter.
    range: [f32x16<S>; 2],
    far: f32x16<S>,
    live: LaneMask,
    nearest: &'a mut Nearest<S>,
    /// Room for each object's answer.
    surface: Cursor<S>,
}

impl<S: Simd> Search<'_, S> {
    #[inline(always)]
    fn visit(&mut self, node: &Node, lanes: LaneMask) -> bool {
        let (seek, surface) = (&self.seek, &mut self.surface);
        let simd = seek.rays.simd;
        let mut found = seek.first_surface(simd, node, self.wanted, &self.range, surface, lanes);
        if found.is_empty() {
            return false;
        }
        // A surface that the ray ends on, such as a ceiling with a light in it, is not in the way.
        let at_end = found & surface.has_passed(self.far);
        found &= !at_end;
        if at_end.any() && self.wanted == Wanted::Any {
            // It need not have been the first, though.
            let first =
                seek.first_surface(simd, node, Wanted::Closest, &self.range, surface, at_end);
            found |= first & !surface.has_passed(self.far);
        }
        if self.wanted == Wanted::Any {
            self.nearest.found |= found;
            self.live &= !found;
        } else {
            self.nearest.offer_object(surface, found);
            self.range[1] = self.nearest.limit;
        }
        true
    }

    #[simd]
    fn walk(&mut self, _: S, objects: &Group) {
        let mut stack = PacketStack::new();
        let mut walk = GroupWalk::new(objects, self.seek.rays, &mut stack, self.range, self.live);
        while let Some((node, lanes)) = walk.next(self.range[1], self.live) {
            if self.visit(node, lanes) {
                walk.shorten(self.range[1], self.live);
            }
        }
    }
}
