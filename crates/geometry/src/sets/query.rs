//! What a packet asks of a set, and its hits.

use std::hint::select_unpredictable;

use raytile_math::{LaneMask, simd::*};

use crate::rays::BareRays;

pub const NO_SLOT: u32 = u32::MAX;

/// A packet's question to a set, and then the answer.
pub struct SetQuery<S: Simd> {
    pub rays: BareRays<S>,
    pub(super) near: f32x16<S>,
    pub live: LaneMask,
    pub hits: Hits<S>,
}

impl<S: Simd> SetQuery<S> {
    /// Asks for crossings beyond `near` and up to `far`.
    #[inline(always)]
    pub fn new(rays: &BareRays<S>, [near, far]: [f32x16<S>; 2], live: LaneMask) -> Self {
        let slot = u32x16::splat(near.token(), NO_SLOT);
        Self { rays: rays.clone(), near, live, hits: Hits { distance: far, slot } }
    }
}

/// The best crossing so far of each ray of a packet.
#[derive(Clone, Copy)]
pub struct Hits<S: Simd> {
    /// Where there is none yet, the end of the ray.
    pub distance: f32x16<S>,
    pub slot: u32x16<S>,
}

impl<S: Simd> Hits<S> {
    #[inline(always)]
    pub fn found(&self) -> LaneMask {
        LaneMask::of(self.slot.simd_ne(NO_SLOT))
    }

    /// Gives one ray a distance and a slot if they win, which no branch could foresee.
    #[inline(always)]
    pub(super) fn replace_if(&mut self, wins: bool, lane: usize, (distance, slot): (f32, usize)) {
        self.distance[lane] = choose(wins, distance, self.distance[lane]);
        self.slot[lane] = select_unpredictable(wins, slot as u32, self.slot[lane]);
    }
}

/// Chooses between bits, since of a choice between floats the compiler makes a branch.
#[inline(always)]
pub(super) fn choose(is_first: bool, first: f32, second: f32) -> f32 {
    f32::from_bits(select_unpredictable(is_first, first.to_bits(), second.to_bits()))
}
