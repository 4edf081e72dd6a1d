//! The table of a mesh's edges.

use rayon::prelude::*;
use raytile_math::Vector;

use super::kd_tree::Segment;
use crate::{
    Mesh,
    merging::{corners_by_vertex, weld},
};

/// A triangle's side.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Side {
    /// Welded vertices, in ascending order.
    pub ends: [u32; 2],
    /// The corner that it starts at. Corner 3t + k is the kth of triangle t.
    pub corner: u32,
}

impl Side {
    pub fn triangle(&self) -> usize {
        self.corner as usize / 3
    }
}

pub(super) struct Edges {
    /// For each vertex, the first at the same position.
    pub welded: Vec<u32>,
    /// Those of the triangles that have three distinct corners, in order.
    sides: Vec<Side>,
}

impl Edges {
    pub fn of(mesh: &Mesh) -> Self {
        let welded = weld(&mesh.positions);
        let triangles: Vec<[u32; 3]> =
            mesh.triangles.par_iter().map(|it| it.map(|vertex| welded[vertex as usize])).collect();
        let side = |corner: u32| {
            let (own, k) = (triangles[corner as usize / 3], corner as usize % 3);
            let (from, to) = (own[k], own[(k + 1) % 3]);
            Side { ends: [from.min(to), from.max(to)], corner }
        };
        let has_area = |&corner: &u32| {
            let [a, b, c] = triangles[corner as usize / 3];
            a != b && b != c && c != a
        };
        let lower_ends = (0..3 * triangles.len() as u32).map(|corner| side(corner).ends[0]);
        let (_, corners) = corners_by_vertex(lower_ends, welded.len());
        let mut sides: Vec<Side> = corners.into_par_iter().filter(has_area).map(side).collect();
        sides.par_chunk_by_mut(|a, b| a.ends[0] == b.ends[0]).for_each(<[Side]>::sort_unstable);
        Self { welded, sides }
    }

    /// Each edge, as the sides that lie on it.
    pub fn all(&self) -> impl Iterator<Item = &[Side]> {
        self.sides.chunk_by(|a, b| a.ends == b.ends)
    }

    /// The edges that keep the mesh from being closed.
    pub fn unpaired(&self) -> impl Iterator<Item = &[Side]> {
        self.all().filter(|sides| sides.len() % 2 == 1)
    }

    /// The ends of the unpaired edges, in ascending order.
    pub fn loose_vertices(&self) -> Vec<u32> {
        let mut vertices: Vec<u32> = self.unpaired().flat_map(|sides| sides[0].ends).collect();
        vertices.par_sort_unstable();
        vertices.dedup();
        vertices
    }

    /// How far a lone side is from any other unpaired edge, at worst among a sample, and where.
    /// This tells a real hole from a seam at little cost.
    pub fn widest_gap(&self, mesh: &Mesh) -> Option<(f64, Vector)> {
        const SAMPLES: usize = 16;

        let unpaired: Vec<&[Side]> = self.unpaired().collect();
        let segment = |sides: &[Side]| Segment(sides[0].ends.map(|end| mesh.position(end)));
        let lone: Vec<_> = unpaired.iter().filter(|sides| sides.len() == 1).collect();
        let gaps = lone.iter().step_by(lone.len().div_ceil(SAMPLES).max(1)).map(|sides| {
            let middle = segment(sides).at(0.5);
            let others = unpaired.par_iter().filter(|other| other[0].ends != sides[0].ends);
            let distances = others.map(|other| segment(other).distance(middle));
            (distances.reduce(|| f64::INFINITY, f64::min), middle)
        });
        gaps.max_by(|a, b| a.0.total_cmp(&b.0))
    }
}
