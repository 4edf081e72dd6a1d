//! Rays that ask whether light gets through.

use raytile_math::{LaneMask, Lanes3, RayPacket};

use crate::{Tracer, buffer::Buffer};

/// A batch of shadow or occlusion rays, and the light at stake.
#[derive(Debug, Default)]
pub(crate) struct Probes {
    pub rays: Buffer<RayPacket>,
    pub stakes: Buffer<Stake>,
    pub blocked: Buffer<LaneMask>,
}

/// What a packet of probes decides.
#[derive(Debug, Default)]
pub(crate) struct Stake {
    /// What each ray adds to its sample if nothing is in the way.
    pub light: Lanes3,
    /// The index of the packet of hits that the rays leave from.
    pub packet: usize,
}

impl Probes {
    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        self.rays.clear();
        self.stakes.clear();
    }

    /// Adds rays from a packet of hits, and their light, for the caller to fill in.
    #[inline(always)]
    pub(crate) fn push(&mut self, packet: usize) -> (&mut RayPacket, &mut Lanes3) {
        let stake = self.stakes.push();
        stake.packet = packet;
        (self.rays.push(), &mut stake.light)
    }

    /// Finds which rays are blocked.
    #[inline(always)]
    pub(crate) fn cast(&mut self, tracer: &mut dyn Tracer) {
        let blocked = self.blocked.resize(self.rays.len());
        if !blocked.is_empty() {
            tracer.occluded(&self.rays, blocked);
        }
    }

    /// Where some light got through: the packet of hits, those lanes, and their light.
    #[inline(always)]
    pub(crate) fn arrivals(&self) -> impl Iterator<Item = (usize, LaneMask, &Lanes3)> {
        let probes = self.rays.iter().zip(&*self.blocked).zip(&*self.stakes);
        probes.filter_map(|((ray, &blocked), stake)| {
            let clear = ray.live & !blocked;
            clear.any().then_some((stake.packet, clear, &stake.light))
        })
    }
}
