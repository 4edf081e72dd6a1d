//! A tree whose leaves keep their primitives side by side, ready for vector loads.

use rayon::prelude::*;
use raytile_math::{Vec3, simd::*};

use crate::bvh::{self, Bounds, Built, Bvh, Child, WIDTH};

/// How many leaves a thread packs at a time.
const LEAVES_PER_TASK: usize = 2048;

#[derive(Debug)]
pub struct Blocks {
    pub bvh: Bvh,
    /// The primitive in each slot.
    pub order: Vec<u32>,
    /// The median of the longest side of the leaves.
    pub typical_leaf_size: f32,
    /// A leaf of n primitives is `rows` rows of n numbers. Rows are not padded: a load takes the
    /// start of the next row with it, in lanes that are then ignored.
    numbers: Vec<f32>,
    rows: usize,
}

impl Blocks {
    /// `numbers` gives a primitive's numbers, of which the first `rows` are kept.
    pub fn build<const MOST: usize>(
        count: usize,
        half_time: f32,
        bounds: impl Fn(usize) -> [Bounds; 2] + Sync,
        rows: usize,
        numbers: impl Fn(usize) -> [f32; MOST] + Sync,
    ) -> Self {
        let Built { bvh, order, leaves } = bvh::build(count, WIDTH, half_time, &bounds);
        let slots = |leaf: &Child| &order[leaf.index()..][..leaf.count()];

        let mut packed = vec![0.0; count * rows + WIDTH];
        let mut rest = &mut packed[..];
        let tasks = leaves.chunks(LEAVES_PER_TASK).map(|leaves| {
            let length = rows * leaves.iter().map(|leaf| leaf.count()).sum::<usize>();
            (leaves, rest.split_off_mut(..length).expect("each primitive is in one leaf"))
        });
        tasks.collect::<Vec<_>>().into_par_iter().for_each(|(leaves, mut room)| {
            for leaf in leaves {
                for (column, &primitive) in slots(leaf).iter().enumerate() {
                    for (row, &number) in numbers(primitive as usize).iter().take(rows).enumerate()
                    {
                        room[row * leaf.count() + column] = number;
                    }
                }
                room = &mut room[rows * leaf.count()..];
            }
        });

        let sample = leaves.iter().step_by(leaves.len() / 256 + 1).map(|leaf| {
            let all = slots(leaf).iter().map(|&primitive| bounds(primitive as usize)[0]);
            let [low, high] = all.fold(Bounds::empty(), Bounds::union).corners();
            (0..3).map(|axis| high[axis] - low[axis]).fold(0.0, f32::max)
        });
        let mut sizes: Vec<f32> = sample.collect();
        sizes.sort_by(f32::total_cmp);
        let typical_leaf_size = sizes.get(sizes.len() / 2).copied().unwrap_or_default();
        Self { bvh, order, typical_leaf_size, numbers: packed, rows }
    }

    pub fn bytes(&self) -> usize {
        self.bvh.bytes() + size_of_val(&self.order[..]) + size_of_val(&self.numbers[..])
    }

    #[inline(always)]
    pub fn payload(&self) -> (&[f32], usize) {
        (&self.numbers, self.rows)
    }

    #[inline(always)]
    pub fn block(&self, leaf: Child) -> Block<'_> {
        Block { numbers: &self.numbers[leaf.index() * self.rows..], count: leaf.count() }
    }
}

/// The primitives of one leaf.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    numbers: &'a [f32],
    count: usize,
}

impl Block<'_> {
    /// A bit for each lane of a row that holds a primitive.
    #[inline(always)]
    pub fn occupied(&self) -> u8 {
        ((1_u32 << self.count) - 1) as u8
    }

    #[inline(always)]
    pub fn row<S: Simd>(&self, simd: S, row: usize) -> f32x8<S> {
        f32x8::from_slice(simd, &self.numbers[row * self.count..][..WIDTH])
    }

    #[inline(always)]
    pub fn number(&self, row: usize, column: usize) -> f32 {
        self.numbers[row * self.count + column]
    }

    /// Three rows, as a three-vector for each primitive.
    #[inline(always)]
    pub fn vectors<S: Simd>(&self, simd: S, first: usize, [x, y, z]: [usize; 3]) -> Vec3<f32x8<S>> {
        Vec3 {
            x: self.row(simd, first + x),
            y: self.row(simd, first + y),
            z: self.row(simd, first + z),
        }
    }

    /// Three rows of one primitive.
    #[inline(always)]
    pub fn vector(&self, first: usize, [x, y, z]: [usize; 3], column: usize) -> [f32; 3] {
        [
            self.number(first + x, column),
            self.number(first + y, column),
            self.number(first + z, column),
        ]
    }
}
