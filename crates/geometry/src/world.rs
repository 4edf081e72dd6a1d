//! The compiled scene and its queries.

use std::cell::Cell;

use raytile_math::{Aabb, Beam, Frame, HitPacket, LaneMask, Point, RayPacket, SimdLevel, dispatch};
use raytile_model::Object;

use crate::{
    BuildCache, BuildError, Summary, Tracer,
    batch::Start,
    body::{Group, Leaves},
    compile,
    cull::{Culler, Reach},
    outline::outline,
    surface::Owner,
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
        self.tracer(level).closest(batch, hits);
    }

    /// Finds the live rays that meet any surface.
    pub fn occluded(&self, level: SimdLevel, batch: &[RayPacket], blocked: &mut [LaneMask]) {
        self.tracer(level).occluded(batch, blocked);
    }

    /// A way to make those queries that can be told what is known about the rays.
    pub fn tracer(&self, level: SimdLevel) -> Tracer<'_> {
        Tracer { world: self, level, reach: None, start: Cell::new(Start::Untested) }
    }

    /// What the rays in a beam may hit, at any time in the shutter.
    pub fn reach(&self, level: SimdLevel, beam: &Beam) -> Reach<'_> {
        dispatch!(level, simd => self.culler().reach(simd, beam))
    }

    pub(crate) fn culler(&self) -> Culler<'_> {
        Culler { objects: &self.objects, leaves: &self.leaves.all, half_time: self.half_time }
    }
}
