//! The corners of a mesh's triangles, leaf by leaf.

use rayon::prelude::*;
use raytile_math::{LaneMask, Lanes, Vec3, Wide3, gather, simd::*};
use raytile_model::Mesh;

use super::{Tree, quads::Quad, tree::column};
use crate::{
    bvh::{self, Bounds, LeafSize, NO_PRIMITIVE, Outline, Payload, Pieces, WIDTH},
    lines::{Axis, Pick},
};

/// x, y and z of one corner of each of a leaf's triangles.
type Rows = [Lanes<f32>; 3];

#[derive(Debug)]
pub(super) enum Corners {
    Triangles(Vec<[Rows; 3]>),
    /// The halves of a quad lie side by side, and each one's last corner is the other's first.
    Quads {
        blocks: Vec<[Rows; 2]>,
        /// For each leaf, two bits for each column: which corner its triangle starts with.
        turns: Vec<u32>,
    },
}

impl Corners {
    /// Builds a tree for a mesh whose vertices are at these `positions`.
    pub fn build(mesh: &Mesh, positions: &[[f32; 3]]) -> (Self, Tree) {
        let position = |id: u32| positions[id as usize];
        let Some(quads) = Quad::all_of(mesh) else {
            let corners = |index: usize| mesh.triangles[index].map(position);
            let tree = tree(mesh.triangles.len(), LeafSize::Wide, |index| {
                let [a, b, c] = corners(index);
                [a, b, c, a]
            });
            return (Self::Triangles(tree.pack(corners)), tree);
        };
        let corners = {
            #[inline(always)]
            |index: usize| {
                let [a, b, c, d] = quads[index].corners(mesh);
                [position(a), position(b), position(c), position(d)]
            }
        };
        let mut tree = tree(quads.len(), LeafSize::Pairs, corners);
        let leaves = tree.primitives.par_iter_mut().with_min_len(1 << 8).map(|leaf| {
            let own = std::mem::replace(leaf, Lanes::splat(NO_PRIMITIVE));
            // Spare columns are NaN, which fails every test.
            let (mut block, mut turns) = ([[Lanes::splat(f32::NAN); 3]; 2], 0);
            for (pair, &index) in own.iter().take_while(|&&it| it != NO_PRIMITIVE).enumerate() {
                let (quad, [a, b, c, d]) = (quads[index as usize], corners(index as usize));
                for (half, triangle) in quad.triangles().into_iter().enumerate() {
                    let column = (2 * pair + half) % WIDTH;
                    let second = if triangle.is_some() { [b, d][half] } else { [f32::NAN; 3] };
                    for axis in 0..3 {
                        block[0][axis][column] = [a, c][half][axis];
                        block[1][axis][column] = second[axis];
                    }
                    leaf[column] = triangle.unwrap_or(NO_PRIMITIVE);
                    turns |= u32::from(quad.turns[half]) << (2 * column);
                }
            }
            (block, turns)
        });
        let (blocks, turns) = leaves.unzip();
        (Self::Quads { blocks, turns }, tree)
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Triangles(blocks) => size_of_val(&blocks[..]),
            Self::Quads { blocks, turns } => size_of_val(&blocks[..]) + size_of_val(&turns[..]),
        }
    }

    #[inline(always)]
    pub fn payload(&self) -> Payload<'_> {
        match self {
            Self::Triangles(blocks) => Payload::of(blocks),
            Self::Quads { blocks, .. } => Payload::of(blocks),
        }
    }

    /// The corners of the triangle in a slot, in the order in which rays meet them.
    #[inline(always)]
    pub fn stored(&self, slot: usize) -> [[f32; 3]; 3] {
        let ([a, b, c], last) = self.rows(slot / WIDTH, slot);
        [column(a, slot), column(b, slot), column(c, last)]
    }

    /// Puts the stored corners of each lane's triangle in the mesh's order.
    #[inline(always)]
    pub fn in_given_order<S: Simd>(
        &self,
        [a, b, c]: [Wide3<S>; 3],
        slots: &u32x16<S>,
        lanes: LaneMask,
    ) -> [Wide3<S>; 3] {
        let Self::Quads { turns, .. } = self else { return [a, b, c] };
        let [turn] = gather(slots, lanes, |slot| {
            [f32::from_bits(turns[slot / WIDTH] >> (2 * (slot % WIDTH)) & 3)]
        });
        let [once, twice] = [turn.to_bits().simd_eq(1), turn.to_bits().simd_eq(2)];
        [
            Vec3::select(once, c, Vec3::select(twice, b, a)),
            Vec3::select(once, a, Vec3::select(twice, c, b)),
            Vec3::select(once, b, Vec3::select(twice, a, c)),
        ]
    }

    /// The picked corners of a leaf in the order of `axes`, each as a `view` has it. For all of a
    /// leaf, the view must be the same in every lane.
    #[inline(always)]
    pub fn pick<S: Simd>(
        &self,
        simd: S,
        leaf: usize,
        columns: Pick,
        axes: [Axis; 3],
        view: impl Fn(Wide3<S>) -> Wide3<S>,
    ) -> [Wide3<S>; 3] {
        let seen = {
            #[inline(always)]
            |rows: &Rows, columns: Pick| view(columns.vector(simd, rows, axes))
        };
        match (columns, self) {
            (Pick::One(column), _) => {
                let ([a, b, c], last) = self.rows(leaf, column);
                [seen(a, columns), seen(b, columns), seen(c, Pick::One(last))]
            }
            (Pick::All, Self::Triangles(blocks)) => {
                let [a, b, c] = &blocks[leaf];
                [seen(a, columns), seen(b, columns), seen(c, columns)]
            }
            (Pick::All, Self::Quads { blocks, .. }) => {
                let [a, b] = &blocks[leaf];
                let a @ Vec3 { x, y, z } = seen(a, columns);
                [a, seen(b, columns), Vec3 { x: swapped(x), y: swapped(y), z: swapped(z) }]
            }
        }
    }

    /// The rows with each corner of a triangle, and the column of its last corner.
    #[inline(always)]
    fn rows(&self, leaf: usize, column: usize) -> ([&Rows; 3], usize) {
        match self {
            Self::Triangles(blocks) => (blocks[leaf].each_ref(), column % WIDTH),
            Self::Quads { blocks, .. } => {
                let [a, b] = &blocks[leaf];
                ([a, b, a], (column ^ 1) % WIDTH)
            }
        }
    }
}

/// A tree over `count` outlines with these `corners`.
fn tree(
    count: usize,
    leaf_size: LeafSize,
    corners: impl Fn(usize) -> [[f32; 3]; 4] + Sync,
) -> Tree {
    let pieces = Pieces::cut(count, |index| Some(Outline { corners: corners(index), radius: 0.0 }));
    let bounds = |piece: usize, _| {
        [pieces.bounds(piece).unwrap_or_else(|| Bounds::of_points(&corners(piece))); 2]
    };
    Tree::new(bvh::build(pieces.count(), leaf_size, 0.0, bounds), &pieces)
}

/// Each even lane trades places with the next.
#[inline(always)]
fn swapped<S: Simd>(values: f32x16<S>) -> f32x16<S> {
    let pairs: fearless_simd::u64x8<S> = values.bitcast();
    (pairs << 32 | pairs >> 32).bitcast()
}
