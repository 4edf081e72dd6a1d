//! The whole picture, for a lighting model that looks ahead before the first tile.

use raytile_math::{Aabb, HitPacket, RayPacket, SamplePacket, SimdLevel};
use raytile_model::Motion;

/// The scene and its camera, whichever part of the picture is being rendered.
pub trait Overview: Sync {
    /// The instruction set to work with.
    fn level(&self) -> SimdLevel;

    /// The render's seed.
    fn seed(&self) -> u64;

    /// About how many samples the whole picture takes.
    fn samples(&self) -> u64;

    /// A box in render space around what is finite. May be empty.
    fn bounds(&self) -> Aabb;

    /// Of the top-level objects that may move while the shutter is open, in their order.
    fn motions(&self) -> &[Motion];

    /// Writes the camera's rays for samples whose place and time are shares, from 0 to 1, of the
    /// picture and of the shutter's light.
    fn camera_rays(&self, samples: &[SamplePacket], rays: &mut [RayPacket]);

    /// Writes where each packet's rays first meet a surface.
    fn closest(&self, rays: &[RayPacket], hits: &mut [HitPacket]);

    /// Whether the render has been stopped. Rays then hit nothing.
    fn is_cancelled(&self) -> bool;
}
