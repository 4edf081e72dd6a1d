//! Some of a world's top-level objects, with a tree over them.

use raytile_math::Aabb;
use raytile_model::MaterialId;

use crate::{
    Summary,
    body::{Group, Leaves},
};

/// The objects are not a union: one may be seen inside another.
#[derive(Debug)]
pub struct Layer {
    pub leaves: Leaves,
    pub objects: Group,
    /// By ascending `first_id`.
    pub owners: Vec<Owner>,
    /// In the scene's space.
    pub bounds: Aabb,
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
