//! What a lighting model is given.

use raytile_math::{HitPacket, LaneMask, RayPacket, SamplePacket, SimdLevel};
use raytile_model::{Enclosure, Shadow, Sightline};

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

/// What a lighting model may ask of the scene. Batches of similar rays are the fastest.
pub trait Tracer {
    /// Writes where each packet's rays first meet a surface.
    fn closest(&mut self, rays: &[RayPacket], hits: &mut [HitPacket]);

    /// Writes which live lanes of each packet meet any surface.
    fn occluded(&mut self, rays: &[RayPacket], blocked: &mut [LaneMask]);

    /// Tries to settle many rays at once, without tracing them.
    fn shadow(&mut self, _sightline: &Sightline) -> Shadow {
        Shadow::Unknown
    }

    /// Tells a profile that the next rays of [`occluded`](Self::occluded) seek ambient light.
    fn mark_ambient(&mut self) {}

    /// The see-through solids that rays start in: for each packet, the largest first.
    fn enclosures(&mut self, _rays: &[RayPacket]) -> Vec<Enclosure> {
        Vec::new()
    }
}
