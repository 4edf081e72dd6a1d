//! The trees that the rays of a walk are in, and what their leaves hold.

use raytile_math::Lanes;

use super::Bvh;
use crate::memory::{CACHED_BYTES, prefetch};

/// One tree for all rays, or a still one for each. Rays are numbered through the whole batch.
pub trait Trees<'a>: Copy {
    fn bvh(self, ray: usize) -> &'a Bvh;

    fn payload(self, ray: usize) -> Payload<'a>;

    /// Whether the sixteen rays of a packet are in one tree.
    fn is_shared(self, packet: usize) -> bool;

    /// The most nodes on the way from any root to a leaf.
    fn depth(self) -> usize;
}

#[derive(Clone, Copy)]
pub struct OneTree<'a> {
    bvh: &'a Bvh,
    payload: Payload<'a>,
}

impl<'a> OneTree<'a> {
    #[inline(always)]
    pub fn new(bvh: &'a Bvh, payload: Payload<'a>) -> Self {
        let is_cached = size_of_val(payload.rows) <= CACHED_BYTES;
        Self { bvh, payload: if is_cached { Payload::default() } else { payload } }
    }
}

impl<'a> Trees<'a> for OneTree<'a> {
    #[inline(always)]
    fn bvh(self, _: usize) -> &'a Bvh {
        self.bvh
    }

    #[inline(always)]
    fn payload(self, _: usize) -> Payload<'a> {
        self.payload
    }

    #[inline(always)]
    fn is_shared(self, _: usize) -> bool {
        true
    }

    #[inline(always)]
    fn depth(self) -> usize {
        self.bvh.depth
    }
}

/// What leaves hold, to be fetched while other walkers are still at nodes.
#[derive(Clone, Copy, Default)]
pub struct Payload<'a> {
    rows: &'a [Lanes<f32>],
    /// How many rows each leaf has.
    lines: usize,
}

impl<'a> Payload<'a> {
    #[inline(always)]
    pub fn of<const VECTORS: usize, const LENGTH: usize>(
        leaves: &'a [[[Lanes<f32>; LENGTH]; VECTORS]],
    ) -> Self {
        Self { rows: leaves.as_flattened().as_flattened(), lines: VECTORS * LENGTH }
    }

    /// Rays that ask for any hit mostly share their leaves, and gain only if those are long.
    #[inline(always)]
    pub(super) fn is_long(&self) -> bool {
        self.lines > 4
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, leaf: usize) {
        let start = self.rows.as_ptr().wrapping_add(leaf * self.lines);
        // A loop over the lines would cost more than they do.
        match self.lines {
            0 => {}
            1..=4 => prefetch::<4>(start),
            5..=6 => prefetch::<6>(start),
            7 => prefetch::<7>(start),
            8.. => prefetch::<9>(start),
        }
    }
}
