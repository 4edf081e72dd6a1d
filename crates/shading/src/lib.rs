//! Lighting: the colour of what each ray hit.
//!
//! A [`Lighting`] model takes a [`Batch`] of samples, rays and hits, and casts whatever further
//! rays it needs through a [`Tracer`]. The built-in models are [`Ambient`], [`Brightest`],
//! [`Diffuse`] and [`Whitted`]; each is made from an [`Environment`].

mod background;
mod buffer;
mod coat;
mod direct;
mod environment;
mod glass;
mod lamp;
mod ledger;
mod light;
mod material;
mod matte;
mod occlusion;
mod optics;
mod packer;
mod palette;
mod path;
mod probes;
mod scatter;
mod tone;
mod warp;
mod whitted;

use std::fmt::Debug;

pub use background::Background;
pub use environment::Environment;
pub use light::{Light, Source};
pub use material::Material;
pub use matte::{Ambient, Brightest, Diffuse};
use raytile_math::{ColorPacket, HitPacket, LaneMask, RayPacket, SamplePacket, SimdLevel};
pub use tone::Tone;
pub use whitted::Whitted;

/// The seam for new lighting models.
pub trait Lighting: Debug + Send + Sync {
    /// Writes a packet of colours for each packet of the batch. Lanes that are not live get any
    /// finite colour.
    ///
    /// A ray that hit nothing gets the environment's [`Background`]: where that is
    /// [uniform](Background::uniform), the renderer may fill it in without asking.
    fn shade(
        &self,
        batch: Batch<'_>,
        tracer: &mut dyn Tracer,
        scratch: &mut Scratch,
        colors: &mut [ColorPacket],
    );

    /// Whether every further ray starts at a hit, on the side that it was seen from.
    /// Booleans of meshes and particles are faster for the promise.
    fn stays_outside_solids(&self) -> bool {
        false
    }
}

/// Samples, their rays and what those hit. The slices have one length.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    /// The instruction set to shade with.
    pub level: SimdLevel,
    /// The source of stratified numbers, from [`SamplePacket::LIGHTING`] on.
    pub samples: &'a [SamplePacket],
    /// The rays, in render space.
    pub rays: &'a [RayPacket],
    /// Where they first meet a surface.
    pub hits: &'a [HitPacket],
}

/// A worker's buffers, kept from batch to batch so that shading allocates and clears nothing.
#[derive(Debug, Default)]
pub struct Scratch {
    probes: probes::Probes,
    waves: whitted::Waves,
    packed: packer::Packed,
}

impl Scratch {
    /// Forgets the last cell. If the next `is_progressive`, its pixels come back for more samples,
    /// and what they have seen so far decides where their rays to lights go.
    pub fn start_cell(&mut self, is_progressive: bool) {
        self.probes.ledger.reset(is_progressive);
    }
}

/// What a lighting model may ask of the scene. Batches of similar rays are the fastest.
pub trait Tracer {
    /// Writes where each packet's rays first meet a surface.
    fn closest(&mut self, rays: &[RayPacket], hits: &mut [HitPacket]);

    /// Writes which live lanes of each packet meet any surface.
    fn occluded(&mut self, rays: &[RayPacket], blocked: &mut [LaneMask]);
}
