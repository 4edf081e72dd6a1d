//! Whether a mesh has an inside.
//!
//! A mesh is closed when every edge is matched by another between the same two positions. Sums of
//! hashes tell that in one pass, with no table of edges and no merging of corners.

use rayon::prelude::*;
use raytile_math::{LaneMask, Vector, simd::*};
use raytile_model::Mesh;

const TRIANGLES_PER_TASK: usize = 1 << 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Closure {
    /// Some edge has no partner, so the mesh is a sheet.
    Open,
    /// Each edge is run once each way. Inside is where the winding number is not zero, so shells
    /// may overlap.
    Oriented { is_inside_out: bool },
    /// Each edge has a partner, but some faces are flipped. Inside is behind an odd number of them.
    Unoriented,
}

#[derive(Clone, Copy, Default)]
struct Sums {
    /// An edge and its reverse cancel.
    directed: u64,
    /// Any two edges between the same positions cancel.
    undirected: u64,
    volume: f64,
}

impl Closure {
    pub fn of(mesh: &Mesh) -> Self {
        let chunks = mesh.triangles.par_chunks(TRIANGLES_PER_TASK).map(|triangles| {
            let corners = triangles.iter().map(|ids| ids.map(|id| mesh.positions[id as usize]));
            corners.map(Sums::of).fold(Sums::default(), Sums::plus)
        });
        let sums = chunks.collect::<Vec<_>>().into_iter().fold(Sums::default(), Sums::plus);
        match sums {
            Sums { directed: 0, volume, .. } if volume != 0.0 => {
                Self::Oriented { is_inside_out: volume < 0.0 }
            }
            Sums { directed: 1.., undirected: 0, .. } => Self::Unoriented,
            _ => Self::Open,
        }
    }

    /// Which points are inside, given the sum of the windings of the crossings beyond each.
    #[inline(always)]
    pub fn encloses<S: Simd>(self, windings: u32x16<S>) -> LaneMask {
        let counted_bits = if self == Self::Unoriented { 1 } else { u32::MAX };
        LaneMask::of((windings & counted_bits).simd_ne(0))
    }
}

impl Sums {
    fn of(corners: [[f32; 3]; 3]) -> Self {
        let [a, b, c] = corners.map(|corner| Vector::from(corner.map(f64::from)));
        let mut sums = Self { volume: a.dot(&b.cross(&c)), ..Self::default() };
        // Adding zero turns −0 into 0.
        let bits = corners.map(|corner| corner.map(|value| u64::from((value + 0.0).to_bits())));
        let [a, b, c] = bits.map(|[x, y, z]| mix(mix(x << 32 | y) ^ z));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let edge = if from == to { 0 } else { mix(from.wrapping_add(to)) };
            sums.directed =
                sums.directed.wrapping_add(if from < to { edge } else { edge.wrapping_neg() });
            sums.undirected ^= edge;
        }
        sums
    }

    fn plus(self, other: Self) -> Self {
        Self {
            directed: self.directed.wrapping_add(other.directed),
            undirected: self.undirected ^ other.undirected,
            volume: self.volume + other.volume,
        }
    }
}

fn mix(bits: u64) -> u64 {
    let product = u128::from(bits ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}
