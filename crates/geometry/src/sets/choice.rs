//! Which set each ray of a batch is to search.
//!
//! Among the parts of an assembly, scattered rays come to different meshes. A search for each mesh
//! would have too few rays to hide the wait for memory, so they all share one.

use raytile_math::{LANES, LaneMask};

use super::{Kernel, Triangles};
use crate::bvh::{Bvh, OneTree, PACKETS, Payload, Trees};

/// A set for each ray. Rays are numbered through the whole batch.
pub trait Choice<'a>: Copy {
    type Set: Kernel + 'a;

    fn of_ray(self, ray: usize) -> &'a Self::Set;

    /// For a packet whose rays share one.
    #[inline(always)]
    fn of_packet(self, packet: usize) -> &'a Self::Set {
        self.of_ray(packet * LANES)
    }

    /// The set that all rays search, if they do.
    fn only(self) -> Option<&'a Self::Set>;

    fn trees(self) -> impl Trees<'a>;
}

impl<'a, K: Kernel> Choice<'a> for &'a K {
    type Set = K;

    #[inline(always)]
    fn of_ray(self, _: usize) -> &'a K {
        self
    }

    #[inline(always)]
    fn only(self) -> Option<&'a K> {
        Some(self)
    }

    #[inline(always)]
    fn trees(self) -> impl Trees<'a> {
        OneTree::new(&self.tree().bvh, self.payload())
    }
}

/// A mesh for each ray.
pub struct Meshes<'a> {
    meshes: [[&'a Triangles; LANES]; PACKETS],
    /// The packets that have been given a mesh, and those that have been given several.
    chosen: LaneMask,
    mixed: LaneMask,
    depth: usize,
}

impl<'a> Meshes<'a> {
    /// `any` mesh stands in for the rays that search none.
    #[inline(always)]
    pub fn new(any: &'a Triangles) -> Self {
        let none = LaneMask::NONE;
        Self { meshes: [[any; _]; _], chosen: none, mixed: none, depth: 0 }
    }

    #[inline(always)]
    pub fn choose(&mut self, packet: usize, lanes: LaneMask, mesh: &'a Triangles) {
        let own = &mut self.meshes[packet];
        if !self.chosen.contains(packet) {
            (*own, self.chosen) = ([mesh; _], self.chosen | LaneMask::only(packet));
        } else if self.mixed.contains(packet) || !std::ptr::eq(own[0], mesh) {
            lanes.lanes().for_each(|lane| own[lane] = mesh);
            self.mixed |= LaneMask::only(packet);
        }
        self.depth = self.depth.max(mesh.tree.bvh.depth);
    }
}

impl<'a> Choice<'a> for &Meshes<'a> {
    type Set = Triangles;

    #[inline(always)]
    fn of_ray(self, ray: usize) -> &'a Triangles {
        self.meshes.as_flattened()[ray]
    }

    #[inline(always)]
    fn only(self) -> Option<&'a Triangles> {
        None
    }

    #[inline(always)]
    fn trees(self) -> impl Trees<'a> {
        self
    }
}

impl<'a> Trees<'a> for &Meshes<'a> {
    #[inline(always)]
    fn bvh(self, ray: usize) -> &'a Bvh {
        &self.of_ray(ray).tree.bvh
    }

    #[inline(always)]
    fn payload(self, ray: usize) -> Payload<'a> {
        self.of_ray(ray).payload()
    }

    #[inline(always)]
    fn is_shared(self, packet: usize) -> bool {
        !self.mixed.contains(packet)
    }

    #[inline(always)]
    fn depth(self) -> usize {
        self.depth
    }
}
