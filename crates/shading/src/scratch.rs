//! Memory that a worker keeps from batch to batch.

use raytile_math::{LaneMask, Lanes3, RayPacket};

/// A worker's buffers. They grow to the largest batch, and are never cleared.
#[derive(Debug, Default)]
pub struct Scratch {
    pub(crate) probes: Probes,
}

/// Rays that ask whether light gets through, and the light at stake.
#[derive(Debug, Default)]
pub(crate) struct Probes {
    rays: Vec<RayPacket>,
    light: Vec<Lanes3>,
    /// The index of the packet of hits that each packet of rays left from.
    sources: Vec<usize>,
    blocked: Vec<LaneMask>,
    count: usize,
}

impl Probes {
    /// Forgets all probes, and makes room for `room` packets.
    pub(crate) fn reset(&mut self, room: usize) {
        self.count = 0;
        if self.rays.len() < room {
            self.rays.resize_with(room, Default::default);
            self.light.resize_with(room, Default::default);
            self.sources.resize(room, 0);
            self.blocked.resize(room, LaneMask::NONE);
        }
    }

    /// Adds a packet, for the caller to fill in.
    #[inline(always)]
    pub(crate) fn push(&mut self, source: usize) -> (&mut RayPacket, &mut Lanes3) {
        let index = self.count;
        self.count += 1;
        self.sources[index] = source;
        (&mut self.rays[index], &mut self.light[index])
    }

    /// Finds which rays are blocked.
    pub(crate) fn cast(&mut self, tracer: &mut dyn crate::Tracer) {
        if self.count > 0 {
            tracer.occluded(&self.rays[..self.count], &mut self.blocked[..self.count]);
        }
    }

    /// For each packet in which some light got through: its source, those lanes, and their light.
    #[inline(always)]
    pub(crate) fn arrivals(&self) -> impl Iterator<Item = (usize, LaneMask, &Lanes3)> {
        (0..self.count).filter_map(|index| {
            let clear = self.rays[index].live & !self.blocked[index];
            clear.any().then(|| (self.sources[index], clear, &self.light[index]))
        })
    }
}
