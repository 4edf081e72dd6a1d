//! The compiled scene and its queries.

use raytile_math::{
    Aabb, Beam, Frame, HitPacket, LaneMask, Point, RayPacket, SimdLevel, dispatch, simd::*,
};
use raytile_model::Object;

use crate::{
    BuildCache, BuildError, Summary,
    batch::{Search, Task, Tasks},
    body::{Group, Leaves},
    bvh::PACKETS,
    compile,
    csg::Nearest,
    cull::{Candidates, Culler, beam_of},
    outline::outline,
    rays::Rays,
    trace::Wanted,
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
        outline(&self.objects, &self.leaves.all, to_scene, self.bounds)
    }

    /// What the world holds.
    pub fn summary(&self) -> Summary {
        self.summary
    }

    /// Finds the first surface on each live ray.
    pub fn closest(&self, level: SimdLevel, batch: &[RayPacket], hits: &mut [HitPacket]) {
        for (batch, hits) in batch.chunks(PACKETS).zip(hits.chunks_mut(PACKETS)) {
            for hits in &mut hits[..batch.len()] {
                (hits.found, hits.leaving, hits.touching, hits.sheet) = Default::default();
            }
            dispatch!(level, simd => self.search(
                simd,
                batch,
                Wanted::Closest,
                #[inline(always)]
                |packet, rays, Nearest { cursor, found, touching, .. }| {
                    hits[packet].touching = *touching;
                    surface::fill(&self.leaves, &self.owners, rays, cursor, *found, &mut hits[packet]);
                },
            ));
        }
    }

    /// Finds the live rays that meet any surface.
    pub fn occluded(&self, level: SimdLevel, batch: &[RayPacket], blocked: &mut [LaneMask]) {
        for (batch, blocked) in batch.chunks(PACKETS).zip(blocked.chunks_mut(PACKETS)) {
            blocked[..batch.len()].fill(LaneMask::NONE);
            dispatch!(level, simd => self.search(
                simd,
                batch,
                Wanted::Any,
                #[inline(always)]
                |packet, _, nearest| blocked[packet] = nearest.found,
            ));
        }
    }

    /// False only if no ray in the beam hits anything at any time in the shutter.
    pub fn may_hit(&self, level: SimdLevel, beam: &Beam) -> bool {
        dispatch!(level, simd => self.culler().candidates(simd, beam).is_none_or(|all| !all.is_empty()))
    }

    fn culler(&self) -> Culler<'_> {
        Culler { objects: &self.objects, leaves: &self.leaves.all, half_time: self.half_time }
    }

    /// Searches up to [`PACKETS`] packets, and reports each that has found something.
    #[inline(always)]
    fn search<S: Simd>(
        &self,
        simd: S,
        batch: &[RayPacket],
        wanted: Wanted,
        mut report: impl FnMut(usize, &Rays<S>, &Nearest<S>),
    ) {
        let Some(beam) = beam_of(simd, batch) else { return };
        let search = Search::new(&self.leaves.all, wanted);
        let candidates = self.culler().candidates(simd, &beam);
        if candidates.as_ref().is_some_and(|all| all.is_empty()) {
            return;
        }
        let (bulky, light): (Candidates, Candidates) =
            candidates.iter().flatten().copied().partition(|(node, _)| search.is_bulky(node));
        // Where nothing needs the whole batch, each packet is finished while it is at hand.
        let is_light = candidates.is_some() && bulky.is_empty();
        let mut tasks = Tasks::new();
        for (index, packet) in batch.iter().enumerate() {
            if is_light {
                tasks.clear();
            }
            tasks.push(Task::new(simd, packet));
            let task = &mut tasks[if is_light { 0 } else { index }];
            if packet.live.any() && !light.is_empty() {
                let rays = &task.rays.prepare();
                for (node, member) in &light {
                    let mut lanes = task.live;
                    if let Some(member) = member {
                        lanes &= member.is_met(rays, task.range());
                    }
                    if lanes.any() {
                        search.visit_packet(task, rays, node, lanes);
                    }
                }
                if is_light && task.nearest.found.any() {
                    report(index, rays, &task.nearest);
                }
            }
        }
        if is_light {
            return;
        }
        if candidates.is_none() {
            search.group(simd, &self.objects, &mut tasks);
        }
        for (node, member) in bulky {
            match member {
                Some(member) => search.visit_member(simd, &mut tasks, member),
                None => search.visit_node(simd, &mut tasks, node, |_| LaneMask::ALL),
            }
        }
        for (index, task) in tasks.iter().enumerate().filter(|(_, task)| task.nearest.found.any()) {
            report(index, &task.rays.prepare(), &task.nearest);
        }
    }
}
