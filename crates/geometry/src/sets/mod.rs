//! Large sets of one kind of primitive: the triangles of a mesh, and particles.
//!
//! Coherent rays walk the tree as a packet and meet one primitive at a time. Other rays walk it
//! alone and meet a whole leaf at a time. Both go through the same kernel.

mod blocks;
mod closure;
mod frame;
mod hits;
mod lane;
mod particle_solid;
mod particles;
mod search;
mod shading;
mod triangle_solid;
mod triangles;

pub use closure::Closure;
pub use particles::Spheres;
use raytile_math::{LaneMask, simd::*};
pub use search::{Wanted, hit};
pub use triangles::Triangles;

use self::{
    blocks::Blocks,
    frame::{MARGIN, frame_of, framed},
    hits::{Hit, Hits},
};
use crate::{
    bvh::{Child, Ray, Sweep},
    rays::Rays,
};

pub trait Set {
    /// What the kernel precomputes for a packet.
    type Packet<S: Simd>;
    /// What the kernel precomputes for one ray.
    type Single<S: Simd>;

    fn blocks(&self) -> &Blocks;

    /// Prepares some of the `live` rays, at least one, and tells which.
    fn prepare_packet<S: Simd>(rays: &Rays<S>, live: LaneMask) -> (Self::Packet<S>, LaneMask);

    fn prepare_single<S: Simd>(ray: Ray<S>) -> Self::Single<S>;

    /// Offers `hits` the crossings of a leaf's primitives.
    fn hit_packet<S: Simd>(
        &self,
        probe: &Probe<S, Self::Packet<S>>,
        leaf: Child,
        lanes: LaneMask,
        hits: &mut Hits<S>,
    );

    /// Offers `best` the crossings of a leaf's primitives, and tells whether it took one.
    fn hit_single<S: Simd>(
        &self,
        ray: &Self::Single<S>,
        leaf: Child,
        from: f32,
        best: &mut Hit,
    ) -> bool;
}

/// A packet on its way through a set.
pub struct Probe<'a, S: Simd, P> {
    pub rays: &'a Rays<S>,
    pub prepared: &'a P,
    pub sweep: &'a Sweep,
    pub from: &'a f32x16<S>,
}
