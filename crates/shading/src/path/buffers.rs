//! What the path tracer keeps from batch to batch.

use raytile_math::{HitPacket, RayPacket};

use super::{departures::Departures, light_rays::LightRays, queue::Queue, ranks::Ranks};
use crate::{buffer::Buffer, catcher::CatcherBuffers};

#[derive(Debug, Default)]
pub(crate) struct PathBuffers {
    /// The paths of this wave and of the next.
    pub(super) queues: [Queue; 2],
    /// Likewise for the scouts that a wave has sent.
    pub(super) scouts: [Queue; 2],
    pub(super) rays: Buffer<RayPacket>,
    pub(super) hits: Buffer<HitPacket>,
    pub(super) ranks: Ranks,
    pub(super) light_rays: LightRays,
    pub(super) departures: Departures,
    pub(super) catchers: CatcherBuffers,
}
