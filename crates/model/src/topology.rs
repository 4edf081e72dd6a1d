//! Whether a mesh has an inside.
//!
//! A mesh is closed when every edge is matched by another between the same two positions. Sums of
//! hashes tell that in one pass, with no table of edges and no merging of corners.

use std::hint::select_unpredictable;

use rayon::prelude::*;
use raytile_math::{LaneMask, Vector, simd::*};

use crate::Mesh;

const TRIANGLES_PER_TASK: usize = 1 << 14;

/// How the triangles of a mesh fit together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topology {
    /// Some edge has no partner, so the mesh is a sheet.
    Open,
    /// Each edge is run once each way. Inside is where the winding number is not zero, so shells
    /// may overlap.
    Oriented {
        /// Whether the faces point inward.
        is_inside_out: bool,
    },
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
    /// The sum of the sizes of the volume's terms, which bounds its rounding error.
    gross_volume: f64,
}

impl Topology {
    /// Matches corners by their exact positions.
    pub fn of(mesh: &Mesh) -> Self {
        let chunks = mesh.triangles.par_chunks(TRIANGLES_PER_TASK).map(|triangles| {
            let corner = |id: u32| Corner::new(mesh.positions[id as usize]);
            let sums = triangles.iter().map(|&[a, b, c]| Sums::of(corner(a), corner(b), corner(c)));
            sums.fold(Sums::default(), Sums::plus)
        });
        let sums = chunks.collect::<Vec<_>>().into_iter().fold(Sums::default(), Sums::plus);
        match sums {
            // Faces that lie back to back have matched edges too, but enclose nothing.
            Sums { directed: 0, volume, gross_volume, .. }
                if volume.abs() > 1e-12 * gross_volume =>
            {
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

struct Corner {
    position: Vector,
    hash: u64,
}

impl Corner {
    #[inline(always)]
    fn new([x, y, z]: [f32; 3]) -> Self {
        // Adding zero turns −0 into 0.
        let bits = |value: f32| u64::from((value + 0.0).to_bits());
        let hash = mix(mix(bits(x) << 32 | bits(y)) ^ bits(z));
        Self { position: Vector::new(x.into(), y.into(), z.into()), hash }
    }
}

impl Sums {
    #[inline(always)]
    fn of(a: Corner, b: Corner, c: Corner) -> Self {
        let volume = a.position.dot(&b.position.cross(&c.position));
        let mut sums = Self { volume, gross_volume: volume.abs(), ..Self::default() };
        for (from, to) in [(a.hash, b.hash), (b.hash, c.hash), (c.hash, a.hash)] {
            let edge = if from == to { 0 } else { mix(from.wrapping_add(to)) };
            sums.directed = sums.directed.wrapping_add(select_unpredictable(
                from < to,
                edge,
                edge.wrapping_neg(),
            ));
            sums.undirected ^= edge;
        }
        sums
    }

    fn plus(self, other: Self) -> Self {
        Self {
            directed: self.directed.wrapping_add(other.directed),
            undirected: self.undirected ^ other.undirected,
            volume: self.volume + other.volume,
            gross_volume: self.gross_volume + other.gross_volume,
        }
    }
}

fn mix(bits: u64) -> u64 {
    let product = u128::from(bits ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}
