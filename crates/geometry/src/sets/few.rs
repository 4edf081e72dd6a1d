//! A mesh of a few triangles, such as a wall or a pocket. Testing each against a whole packet, however
//! scattered its rays, costs less than taking them through a tree.

use arrayvec::ArrayVec;
use raytile_math::{LaneMask, Wide3, simd::*};

use super::{Crossing, Hits, Tree, crossings::Crossings};
use crate::{
    lines::Lines,
    shapes::triangle::{Projected, project},
};

/// A ray that goes through the tree by itself costs about as much as this many tests of a packet.
const TESTS_FOR_A_RAY: usize = 10;
/// Likewise a frustum, and starting a walk at all.
const TESTS_FOR_A_FRUSTUM: usize = 16;
const TESTS_FOR_A_WALK: usize = 40;

const MOST_TRIANGLES: usize = 128;
const MOST_CORNERS: usize = 96;

#[derive(Debug)]
pub struct FewTriangles {
    /// Each position once.
    corners: Vec<[f32; 3]>,
    /// In the mesh's order.
    triangles: Vec<Triangle>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Triangle {
    corners: [u8; 3],
    slot: u32,
}

impl FewTriangles {
    /// `corners` gives those in a slot. `None` if there are too many.
    pub(super) fn of(
        count: usize,
        tree: &Tree,
        corners: impl Fn(usize) -> [[f32; 3]; 3],
    ) -> Option<Self> {
        if count > MOST_TRIANGLES {
            return None;
        }
        let mut few = Self { corners: Vec::new(), triangles: vec![Triangle::default(); count] };
        for (index, slot) in tree.first_slots(count) {
            let corners = corners(slot).map(|corner| few.number(corner) as u8);
            few.triangles[index] = Triangle { corners, slot: slot as u32 };
        }
        (few.corners.len() <= MOST_CORNERS).then_some(few)
    }

    fn number(&mut self, corner: [f32; 3]) -> usize {
        self.corners.iter().position(|&known| known == corner).unwrap_or_else(|| {
            self.corners.push(corner);
            self.corners.len() - 1
        })
    }

    /// Whether not even coherent packets gain by the tree, if so many share a walk.
    #[inline(always)]
    pub fn beat_frustums(&self, packets: usize) -> bool {
        packets * self.triangles.len() <= packets * TESTS_FOR_A_FRUSTUM + TESTS_FOR_A_WALK
    }

    /// Whether so many rays in so many packets are enough to gain.
    #[inline(always)]
    pub(super) fn suit(&self, rays: usize, packets: usize) -> bool {
        packets * self.triangles.len() <= rays * TESTS_FOR_A_RAY
    }

    /// Finds the closest crossings, to the same bits as the tree does.
    #[inline(always)]
    pub(super) fn closest<S: Simd>(
        &self,
        simd: S,
        lines: &Lines,
        lanes: LaneMask,
        hits: &mut Hits<S>,
    ) {
        let (mut distance, mut slots) = (hits.distance, hits.slot);
        self.cross(
            simd,
            lines,
            lanes,
            #[inline(always)]
            |crossing, _, slot| {
                let wins = crossing.is_found & crossing.distance.simd_le(distance);
                distance = wins.select(crossing.distance, distance);
                slots = wins.select(u32x16::splat(simd, slot), slots);
            },
        );
        *hits = Hits { distance, slot: slots };
    }

    #[inline(always)]
    pub(super) fn list<S: Simd>(
        &self,
        simd: S,
        lines: &Lines,
        lanes: LaneMask,
        all: &mut Crossings,
    ) {
        self.cross(
            simd,
            lines,
            lanes,
            #[inline(always)]
            |crossing, index, slot| all.add_packet(crossing, slot, index as u32),
        );
    }

    /// Gives `meet` the crossings with each triangle that has any, its index and its slot. The
    /// earlier triangle wins a tie, so it comes last.
    #[inline(always)]
    fn cross<S: Simd>(
        &self,
        simd: S,
        lines: &Lines,
        lanes: LaneMask,
        mut meet: impl FnMut(&Crossing<S>, usize, u32),
    ) {
        let (line, lanes) = (&lines.mixed(simd), lanes.load(simd));
        let mut seen: ArrayVec<Wide3<S>, MOST_CORNERS> = ArrayVec::new();
        for &corner in &self.corners {
            seen.push(project(lines.in_order(Wide3::splat(simd, corner)), line));
        }
        for (index, &Triangle { corners: [a, b, c], slot }) in
            self.triangles.iter().enumerate().rev()
        {
            let mut projected =
                Projected::new([seen[usize::from(a)], seen[usize::from(b)], seen[usize::from(c)]]);
            projected.is_pierced &= lanes;
            if projected.is_pierced.any_true() {
                meet(&Crossing::of_triangle(&projected, line), index, slot);
            }
        }
    }
}
