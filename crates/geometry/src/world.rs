//! The compiled scene and its queries.

use arrayvec::ArrayVec;
use raytile_math::{
    Aabb, Beam, Frame, HitPacket, LaneMask, Point, RayPacket, SimdLevel, dispatch, simd::*,
};
use raytile_model::Object;

use crate::{
    BuildCache, BuildError, Summary,
    batch::{Progress, Query, Search, Task, Tasks},
    body::{Group, Leaves},
    bvh::PACKETS,
    compile,
    cull::{Culler, Reach, beam_of},
    outline::outline,
    trace::Wanted,
    surface::{Owner, Surfaces},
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

    /// Finds the first surface on each live ray. If the rays are known to lie within a `reach`, a
    /// batch need not work out its own.
    pub fn closest_within(&self, level: SimdLevel, reach: Option<&Reach>, batch: &[RayPacket], hits: &mut [HitPacket]) {
        for (batch, hits) in batch.chunks(PACKETS).zip(hits.chunks_mut(PACKETS)) {
            for hits in &mut hits[..batch.len()] {
                (hits.found, hits.leaving, hits.touching, hits.sheet) = Default::default();
            }
            dispatch!(level, simd => {
                let mut found = ArrayVec::new();
                self.search(simd, (reach, batch), Wanted::Closest, &mut found);
                Surfaces::new(&self.leaves, &self.owners).fill(simd, batch, &found, hits);
            });
        }
    }

    /// Finds the first surface on each live ray.
    pub fn closest(&self, level: SimdLevel, batch: &[RayPacket], hits: &mut [HitPacket]) {
        self.closest_within(level, None, batch, hits);
    }

    /// Finds the live rays that meet any surface.
    pub fn occluded(&self, level: SimdLevel, batch: &[RayPacket], blocked: &mut [LaneMask]) {
        for (batch, blocked) in batch.chunks(PACKETS).zip(blocked.chunks_mut(PACKETS)) {
            blocked[..batch.len()].fill(LaneMask::NONE);
            dispatch!(level, simd => {
                let mut found = ArrayVec::new();
                self.search(simd, (None, batch), Wanted::Any, &mut found);
                for (blocked, progress) in blocked.iter_mut().zip(&found) {
                    *blocked = progress.nearest.found;
                }
            });
        }
    }

    /// What the rays in a beam may hit, at any time in the shutter.
    pub fn reach(&self, level: SimdLevel, beam: &Beam) -> Reach<'_> {
        dispatch!(level, simd => self.culler().reach(simd, beam))
    }

    fn culler(&self) -> Culler<'_> {
        Culler { objects: &self.objects, leaves: &self.leaves.all, half_time: self.half_time }
    }

    /// Searches up to [`PACKETS`] packets, and lists what each has found, unless nothing is in reach.
    #[inline(always)]
    fn search<S: Simd>(
        &self,
        simd: S,
        (reach, batch): (Option<&Reach>, &[RayPacket]),
        wanted: Wanted,
        packets: &mut ArrayVec<Progress<S>, PACKETS>,
    ) {
        let own_reach;
        let reach = match reach.filter(|reach| reach.is_narrow()) {
            Some(reach) => reach,
            None => {
                let Some(beam) = beam_of(simd, batch) else { return };
                own_reach = self.culler().reach(simd, &beam);
                &own_reach
            }
        };
        if reach.is_empty() {
            return;
        }
        let search = Search::new(&self.leaves.all, wanted);
        for packet in batch {
            packets.push(Progress::new(&Query::new(simd, packet), packet.live));
        }
        let mut is_light = reach.is_listed;
        for &candidate in reach.listed() {
            if search.is_bulky(candidate.0) {
                is_light = false;
            } else {
                search.visit_light(simd, #[inline(always)] |index| Query::new(simd, &batch[index]), packets, candidate);
            }
        }
        if !is_light {
            self.search_bulky(simd, &search, reach, batch, packets);
        }
    }

    /// Takes a batch to the bulky objects in reach, or through the tree if those are not listed.
    #[inline(never)]
    #[simd]
    fn search_bulky<S: Simd>(&self, simd: S, search: &Search, reach: &Reach, batch: &[RayPacket], packets: &mut [Progress<S>]) {
        let mut tasks = Tasks::new();
        for (packet, progress) in batch.iter().zip(&*packets) {
            tasks.push(Task { query: Query::new(simd, packet), progress: progress.clone() });
        }
        if !reach.is_listed {
            search.group(simd, &self.objects, &mut tasks);
        }
        for &(node, member) in reach.listed().iter().filter(|(node, _)| search.is_bulky(node)) {
            match member {
                Some(member) => search.visit_member(simd, &mut tasks, member),
                None => search.visit_node(simd, &mut tasks, node, |_| LaneMask::ALL),
            }
        }
        for (progress, task) in packets.iter_mut().zip(&tasks) {
            *progress = task.progress.clone();
        }
    }
}
