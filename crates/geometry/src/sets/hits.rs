//! The best crossing of a ray so far.

use raytile_math::{LaneMask, simd::*};

/// Where one ray crosses one primitive.
#[derive(Clone, Copy)]
pub struct Hit {
    pub distance: f32,
    /// The direction's part along the outward unit normal.
    pub slope: f32,
    pub slot: u32,
}

/// The best crossing so far of each ray of a packet.
pub struct Hits<S: Simd> {
    /// Where there is none yet, the end of the ray.
    pub distance: f32x16<S>,
    pub slope: f32x16<S>,
    pub slot: u32x16<S>,
    pub found: LaneMask,
}

impl<S: Simd> Hits<S> {
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Hit {
        Hit { distance: self.distance[lane], slope: self.slope[lane], slot: self.slot[lane] }
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, Hit { distance, slope, slot }: Hit) {
        (self.distance[lane], self.slope[lane], self.slot[lane]) = (distance, slope, slot);
        self.found |= LaneMask::only(lane);
    }

    /// Takes the crossings of one primitive in those `lanes` where they are the nearest beyond
    /// `from`. The lower slot wins a tie, so the order of tests does not matter.
    #[inline(always)]
    pub fn offer(
        &mut self,
        [distance, slope]: [f32x16<S>; 2],
        slot: usize,
        from: &f32x16<S>,
        lanes: LaneMask,
    ) {
        let simd = distance.token();
        let slot = u32x16::splat(simd, slot as u32);
        let wins_tie = distance.simd_eq(self.distance) & slot.simd_lt(self.slot);
        let wins = lanes.load(simd)
            & distance.simd_gt(*from)
            & (distance.simd_lt(self.distance) | wins_tie);
        self.distance = wins.select(distance, self.distance);
        self.slope = wins.select(slope, self.slope);
        self.slot = wins.select(slot, self.slot);
        self.found |= LaneMask::of(wins);
    }
}

impl Hit {
    /// As [`Hits::offer`], for one ray.
    #[inline(always)]
    pub fn offer(&mut self, other: Self, from: f32) -> bool {
        let wins =
            other.distance > from && (other.distance, other.slot) < (self.distance, self.slot);
        if wins {
            *self = other;
        }
        wins
    }
}
