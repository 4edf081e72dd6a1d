//! What a set's primitives must answer.

use raytile_math::{LaneMask, simd::*};

use super::{Hits, Tree, few::FewTriangles};
use crate::{
    bvh::{Frustum, Payload},
    lines::{Line, Pick},
    rays::Rays,
    shapes::triangle::Projected,
};

/// How rays meet the primitives of a set. A primitive's *slot* is 16 × its leaf + its column there.
pub trait Kernel {
    /// If no more of a packet's rays than this meet a leaf's box, each meets the leaf by itself.
    const FEW_RAYS: usize = 5;

    /// A frustum may be this many typical leaves wide in a still tree. A wide one goes deep into a
    /// cloud, where a surface soon stops it.
    const WIDEST: f32 = 1.0;

    fn tree(&self) -> &Tree;

    fn payload(&self) -> Payload<'_>;

    /// All of the set, if it is hardly worth a tree.
    #[inline(always)]
    fn few(&self) -> Option<&FewTriangles> {
        None
    }

    /// The columns of a leaf that some ray in the frustum may meet.
    fn touched<S: Simd>(&self, simd: S, frustum: &Frustum, leaf: usize) -> LaneMask;

    /// The columns of a leaf that one ray may cross. Quicker than [`Self::cross`].
    fn may_cross<S: Simd>(&self, line: &Line<S>, leaf: usize) -> mask32x16<S>;

    /// Where rays first cross the picked columns of a leaf.
    fn cross<S: Simd>(&self, line: &Line<S>, leaf: usize, columns: Pick) -> Crossing<S>;

    /// The direction's part along the outward unit normal, where rays have crossed these slots.
    fn n_dot_d<S: Simd>(&self, rays: &Rays<S>, hits: &Hits<S>, lanes: LaneMask) -> f32x16<S>;
}

pub struct Crossing<S: Simd> {
    pub distance: f32x16<S>,
    /// The lanes that have one, beyond the ray's start.
    pub is_found: mask32x16<S>,
    /// The lanes that see a triangle's corners run clockwise.
    pub is_clockwise: mask32x16<S>,
}

impl<S: Simd> Crossing<S> {
    #[inline(always)]
    pub(super) fn of_triangle(projected: &Projected<S>, line: &Line<S>) -> Self {
        let distance = projected.depth() * line.inverse_major;
        let is_found = projected.is_pierced & distance.simd_gt(line.near);
        Self { distance, is_found, is_clockwise: projected.is_clockwise }
    }
}
