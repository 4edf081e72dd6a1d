//! How tangled outlines are, found before a boolean spends time on them.

use raytile_math::{Aabb, nalgebra::Vector2};

use crate::region::Corner;

/// This many crossings for each edge are free: they cost a boolean no more than the edges do.
const ORDINARY: f64 = 4.0;

/// The other edges that each edge is tried against. With `ORDINARY` crossings that gives 32 hits,
/// whatever the number of edges.
const TRIES: usize = 4;

/// An edge's passage through this many cells costs a boolean as much as one crossing.
const CELLS_TO_A_CROSSING: f64 = 8.0;

type Edge = [Vector2<f64>; 2];

/// About how many more times than ordinary the edges cross, touch or crowd each other.
///
/// n edges may cross n²/2 times, so a fixed sample of the pairs stands in for a count.
pub(crate) fn excess<'a>(outlines: impl Iterator<Item = &'a Vec<Corner>>) -> f64 {
    let edges: Vec<Edge> = outlines
        .flat_map(|outline| outline.iter().zip(outline.iter().cycle().skip(1)))
        .map(|(from, to)| [(*from).into(), (*to).into()])
        .collect();
    let mut state = 0_u64;
    let mut meets_another = |edge: &&Edge| {
        // Knuth's linear congruential generator, whose high bits are good.
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        meet(**edge, edges[(((state >> 32) * edges.len() as u64) >> 32) as usize])
    };
    let met: usize = (0..TRIES).map(|_| edges.iter().filter(&mut meets_another).count()).sum();
    let count = edges.len() as f64;
    let crossings = met as f64 / (2 * TRIES) as f64 * count;
    (crossings + cells_passed(&edges) / CELLS_TO_A_CROSSING - ORDINARY * count).max(0.0)
}

/// A boolean looks for crossings in about as many cells as there are edges, so a crowd of long
/// edges is slow even if none cross.
fn cells_passed(edges: &[Edge]) -> f64 {
    let extent = Aabb::of_points(edges.iter().map(|[from, _]| from.push(0.0).into())).size().max();
    let length: f64 = edges.iter().map(|[from, to]| (to - from).norm()).sum();
    length / extent.max(f64::MIN_POSITIVE) * (edges.len() as f64).sqrt()
}

fn meet(first: Edge, second: Edge) -> bool {
    let reaches = |[a, b]: Edge, [c, d]: Edge| {
        a.inf(&b) <= c.sup(&d) && (b - a).perp(&(c - a)) * (b - a).perp(&(d - a)) <= 0.0
    };
    reaches(first, second) && reaches(second, first)
}
