//! A set's tree, and the way from its slots to primitives and their numbers.

use rayon::prelude::*;
use raytile_math::{Aabb, LaneMask, Lanes, gather, simd::*};

use crate::bvh::{Bounds, Built, Bvh, NO_PRIMITIVE, Pieces, WIDTH};

#[derive(Debug)]
pub struct Tree {
    pub bvh: Bvh,
    /// For each leaf, its primitives in ascending order. Spare columns have [`NO_PRIMITIVE`], and
    /// come last unless they are halves of quads.
    pub(super) primitives: Vec<Lanes<u32>>,
    /// Whether a primitive may be in several leaves that one ray meets.
    pub(super) has_pieces: bool,
}

impl Tree {
    /// Takes over a tree that was built over `pieces`.
    pub(super) fn new(Built { bvh, mut leaves }: Built, pieces: &Pieces) -> Self {
        leaves.par_iter_mut().with_min_len(1 << 10).for_each(|leaf| {
            for piece in leaf.iter_mut().filter(|piece| **piece != NO_PRIMITIVE) {
                *piece = pieces.primitive(*piece as usize) as u32;
            }
            leaf.sort_unstable();
        });
        Self { bvh, primitives: leaves, has_pieces: pieces.any_is_cut() }
    }

    /// Lays out `N` vectors of each primitive side by side, for each leaf. Spare columns are NaN,
    /// which fails every test.
    pub(super) fn pack<const N: usize, const LENGTH: usize>(
        &self,
        vectors: impl Fn(usize) -> [[f32; LENGTH]; N] + Sync,
    ) -> Vec<[[Lanes<f32>; LENGTH]; N]> {
        let block = |leaf: &Lanes<u32>| {
            let mut block = [[Lanes::splat(f32::NAN); LENGTH]; N];
            let primitives = leaf.iter().take_while(|&&primitive| primitive != NO_PRIMITIVE);
            for (column, &primitive) in primitives.enumerate() {
                let numbers = vectors(primitive as usize);
                for (row, &number) in
                    block.as_flattened_mut().iter_mut().zip(numbers.as_flattened())
                {
                    row[column] = number;
                }
            }
            block
        };
        self.primitives.par_iter().with_min_len(1 << 8).map(block).collect()
    }

    pub fn bounds(&self) -> Aabb {
        Bounds::new(self.bvh.corners[0], self.bvh.corners[1]).into()
    }

    /// The primitive in each slot.
    pub fn slots(&self) -> impl Iterator<Item = u32> {
        self.primitives.iter().flat_map(|leaf| leaf.0)
    }

    /// Each of the `count` primitives with one of its slots. Pieces, and slices of the shutter,
    /// give it several.
    pub(super) fn first_slots(&self, count: usize) -> impl Iterator<Item = (usize, usize)> {
        let mut is_seen = vec![false; count];
        (0..self.primitives.len() * WIDTH).filter_map(move |slot| {
            let primitive = self.primitive(slot);
            (!std::mem::replace(is_seen.get_mut(primitive)?, true)).then_some((primitive, slot))
        })
    }

    pub(super) fn bytes(&self) -> usize {
        self.bvh.bytes() + size_of_val(&self.primitives[..])
    }

    #[inline(always)]
    pub(super) fn primitive(&self, slot: usize) -> usize {
        self.primitives[slot / WIDTH][slot % WIDTH] as usize
    }

    /// The primitive in each lane's slot.
    #[inline(always)]
    pub(super) fn primitives<S: Simd>(&self, slots: &u32x16<S>, lanes: LaneMask) -> u32x16<S> {
        gather(slots, lanes, |slot| [f32::from_bits(self.primitive(slot) as u32)])[0].to_bits()
    }
}

/// The numbers of one slot, from the rows of its leaf.
#[inline(always)]
pub(super) fn column<const N: usize>(rows: &[Lanes<f32>], slot: usize) -> [f32; N] {
    let mut numbers = [0.0; N];
    for (number, row) in numbers.iter_mut().zip(rows) {
        *number = row[slot % WIDTH];
    }
    numbers
}
