//! A mesh of a few triangles, such as a wall or a pocket. Testing each against a whole packet, however
//! scattered its rays, costs less than taking them through a tree.

use arrayvec::ArrayVec;
use raytile_math::{LaneMask, Wide3, gather, simd::*};

use super::{Crossing, Hits, Tree, crossings::Crossings};
use crate::{
    bvh::WIDTH,
    lines::Lines,
    rays::BareRays,
    shapes::{
        Plane,
        triangle::{Projected, exact_normal, project},
    },
};

/// A ray that goes through the tree by itself costs about as much as this many tests of a packet.
const TESTS_FOR_A_RAY: usize = 10;
/// Likewise a frustum, and starting a walk at all.
const TESTS_FOR_A_FRUSTUM: usize = 16;
const TESTS_FOR_A_WALK: usize = 40;

const MOST_TRIANGLES: usize = 128;
const MOST_CORNERS: usize = 96;
/// Among more planes than this, some ray of a packet nearly always passes one.
const MOST_PLANES: usize = 8;

#[derive(Debug)]
pub struct FewTriangles {
    /// Each position once.
    corners: Vec<[f32; 3]>,
    /// In the mesh's order.
    triangles: Vec<Triangle>,
    /// Each plane that has a triangle, once.
    planes: Vec<Plane>,
    /// For each slot, the unit normal about which its corners run anticlockwise.
    normals: Vec<[f32; 3]>,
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
        let plane = |slot: usize| {
            let exact = corners(slot).map(|corner| corner.map(f64::from).into());
            Plane::through(exact[0], exact_normal(exact))
        };
        let normals = (0..tree.primitives.len() * WIDTH).map(|slot| plane(slot).normal).collect();
        let (triangles, planes) = (vec![Triangle::default(); count], Vec::new());
        let mut few = Self { corners: Vec::new(), triangles, planes, normals };
        for (index, slot) in tree.first_slots(count) {
            let corners = corners(slot).map(|corner| few.number(corner) as u8);
            few.triangles[index] = Triangle { corners, slot: slot as u32 };
            if !few.planes.contains(&plane(slot)) {
                few.planes.push(plane(slot));
            }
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

    #[inline(always)]
    pub(super) fn normals<S: Simd>(&self, slots: &u32x16<S>, lanes: LaneMask) -> Wide3<S> {
        let [x, y, z] = gather(slots, lanes, |slot| self.normals[slot]);
        Wide3 { x, y, z }
    }

    /// The rays that are not on one side of every triangle throughout a `range`, as most are that
    /// go from a wall to a light.
    #[inline(always)]
    pub(super) fn may_block<S: Simd>(
        &self,
        rays: &BareRays<S>,
        [near, far]: [f32x16<S>; 2],
    ) -> LaneMask {
        if self.planes.len() > MOST_PLANES {
            return LaneMask::ALL;
        }
        let mut least = rays.splat(1.0);
        for &Plane { normal, offset } in &self.planes {
            let normal = rays.splat3(normal);
            let (height, rate) = (rays.origin.dot(normal) - offset, rays.direction.dot(normal));
            least = least.min(rate.mul_add(near, height) * rate.mul_add(far, height));
        }
        LaneMask::of(least.simd_le(0.0))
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
