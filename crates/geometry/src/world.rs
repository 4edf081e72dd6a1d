//! The compiled scene and its queries.

use std::{cell::Cell, sync::Arc};

use raytile_math::{Aabb, Beam, Frame, HitPacket, LaneMask, Point, RayPacket, SimdLevel, dispatch};
use raytile_model::Object;

use crate::{
    BuildCache, BuildError, Summary, Tracer,
    batch::Start,
    compile::{self, Scenery},
    cull::Reach,
    layer::{Layer, Owner},
    outline::outline,
};

/// Objects, compiled for one shutter interval. Rays and hits are in its [`frame`](Self::frame).
#[derive(Debug)]
pub struct World {
    /// The still objects, if they are many.
    pub(crate) scenery: Option<Arc<Scenery>>,
    /// The rest.
    pub(crate) layer: Layer,
    pub(crate) half_time: f32,
    pub(crate) frame: Frame,
    pub(crate) summary: Summary,
}

/// What the frames of one animation share.
#[derive(Debug, Default)]
pub struct Kept(Option<Arc<Scenery>>);

impl World {
    /// Compiles objects for the times from `shutter[0]` to `shutter[1]`, on the current rayon pool.
    pub fn build(
        objects: &[Object],
        shutter: [f64; 2],
        cache: &mut BuildCache,
    ) -> Result<Self, BuildError> {
        compile::world(objects, shutter, None, cache)
    }

    /// As [`Self::build`], for one frame of an animation. It takes over the still objects that
    /// another frame has left in `kept`, so `objects` may differ from that one's only in their
    /// particle sets. The result is the same either way.
    pub fn build_frame(
        objects: &[Object],
        shutter: [f64; 2],
        kept: &mut Kept,
        cache: &mut BuildCache,
    ) -> Result<Self, BuildError> {
        let world = compile::world(objects, shutter, kept.0.clone(), cache)?;
        kept.0 = world.scenery.clone().or(kept.0.take());
        Ok(world)
    }

    /// The map from the scene's space to that of rays and hits.
    pub fn frame(&self) -> Frame {
        self.frame
    }

    /// A box in the scene's space around what is finite, throughout the shutter. May be empty.
    pub fn bounds(&self) -> Aabb {
        self.layers().fold(Aabb::EMPTY, |all, layer| all.union(layer.bounds))
    }

    /// Points in the scene's space whose convex hull holds the same as [`Self::bounds`], but more
    /// closely. Empty if nothing closer is known.
    pub fn outline(&self) -> Vec<Point> {
        let to_scene = compile::to_scene(&self.frame);
        let of_layer =
            |layer: &Layer| outline(&layer.objects, &layer.leaves.all, to_scene, layer.bounds);
        let outlines: Option<Vec<_>> = self.layers().map(of_layer).collect();
        outlines.unwrap_or_default().concat()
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
        dispatch!(level, simd => Reach::of(simd, self, beam))
    }

    /// The top-level object that has the surface numbered `id`, and its layer.
    pub(crate) fn owner(&self, id: u32) -> (&Layer, Owner) {
        let moving = self.layer.owner(id).map(|owner| (&self.layer, owner));
        let still = self
            .scenery
            .as_ref()
            .and_then(|scenery| Some((&scenery.layer, scenery.layer.owner(id)?)));
        let first_id = |found: &Option<(&Layer, Owner)>| found.map(|(_, owner)| owner.first_id);
        std::cmp::max_by_key(moving, still, first_id).expect("a surface has an object")
    }

    /// The layers that hold any object.
    #[inline(always)]
    pub(crate) fn layers(&self) -> impl Iterator<Item = &Layer> + Clone {
        let still = self.scenery.as_ref().map(|scenery| &scenery.layer);
        still.into_iter().chain([&self.layer]).filter(|layer| !layer.owners.is_empty())
    }
}
