//! The compiled scene.

use std::sync::Arc;

use raytile_math::{Aabb, Frame};
use raytile_model::{MaterialId, Motion};

use crate::{
    body::{Group, Leaves},
    precision::Landmark,
};

/// Objects, compiled for one shutter interval. Rays and hits are in its [`frame`](Self::frame).
#[derive(Debug)]
pub struct World {
    /// The still objects, if they are many.
    pub(crate) scenery: Option<Arc<Layer>>,
    /// The rest.
    pub(crate) layer: Layer,
    pub(crate) half_time: f32,
    pub(crate) frame: Frame,
    /// The frame for a camera that sees the scene as a whole.
    pub(crate) natural_frame: Frame,
    pub(crate) summary: Summary,
}

impl World {
    /// The map from the scene's space to that of rays and hits.
    pub fn frame(&self) -> Frame {
        self.frame
    }

    /// A box in the scene's space around what is finite, throughout the shutter. May be empty.
    pub fn bounds(&self) -> Aabb {
        self.layers().fold(Aabb::EMPTY, |all, layer| all.union(layer.bounds))
    }

    /// Of the top-level objects that may move while the shutter is open, in their order.
    pub fn motions(&self) -> &[Motion] {
        &self.layer.motions
    }

    /// What the world holds.
    pub fn summary(&self) -> Summary {
        self.summary
    }

    /// The top-level object that has the surface numbered `id`, and its layer.
    #[inline(always)]
    pub(crate) fn owner(&self, id: u32) -> (&Layer, Owner) {
        let moving = self.layer.owner(id).map(|owner| (&self.layer, owner));
        let still =
            self.scenery.as_ref().and_then(|scenery| Some((&**scenery, scenery.owner(id)?)));
        let first_id = |found: &Option<(&Layer, Owner)>| found.map(|(_, owner)| owner.first_id);
        std::cmp::max_by_key(moving, still, first_id).expect("a surface has an object")
    }

    /// The layers that hold any object.
    #[inline(always)]
    pub(crate) fn layers(&self) -> impl Iterator<Item = &Layer> + Clone {
        let still = self.scenery.as_deref();
        still.into_iter().chain([&self.layer]).filter(|layer| !layer.owners.is_empty())
    }
}

/// What a world holds. Counts include every instance; memory is shared between them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// Shapes, with a mesh or a particle set as one.
    pub primitives: u64,
    /// Triangles in meshes.
    pub triangles: u64,
    /// Spheres and ellipsoids in particle sets.
    pub particles: u64,
    /// The bonds between them.
    pub bonds: u64,
    /// Meshes that are not closed, and so act as sheets.
    pub open_meshes: u64,
    /// The memory of the compiled geometry and of the meshes and particles that it refers to.
    pub bytes: u64,
}

/// Top-level objects with a tree over them. They are not a union: one may be seen inside another.
#[derive(Debug)]
pub struct Layer {
    pub leaves: Leaves,
    pub objects: Group,
    /// By ascending `first_id`.
    pub owners: Vec<Owner>,
    /// Of those that may move while the shutter is open.
    pub motions: Vec<Motion>,
    /// In the scene's space.
    pub bounds: Aabb,
    /// Around the see-through solids, in render space.
    pub clear_bounds: Aabb,
    pub landmarks: Arc<[Landmark]>,
    /// Its bytes leave out meshes and particles, which layers may share.
    pub summary: Summary,
}

/// What a hit tells about the top-level object that it is on.
#[derive(Clone, Copy, Debug)]
pub struct Owner {
    /// The number of the object's first surface.
    pub first_id: u32,
    pub index: u32,
    pub interior: MaterialId,
}

impl Layer {
    /// The last object whose surfaces are numbered from `id` or below.
    #[inline(always)]
    pub fn owner(&self, id: u32) -> Option<Owner> {
        // Where each object is one shape, no search is needed.
        let guess = self.owners.get(id as usize).filter(|owner| owner.first_id == id);
        guess
            .or_else(|| {
                self.owners[..self.owners.partition_point(|owner| owner.first_id <= id)].last()
            })
            .copied()
    }
}
