//! Joining unpaired edges that lie along each other.

use super::{
    edges::Edges,
    kd_tree::{KdTree, Segment},
};
use crate::Mesh;

/// Moves the ends of unpaired edges together where they are within `tolerance`.
///
/// Each moves to the first within reach. It draws no others after it, or the finely divided rim of
/// a real hole would shrink to a point.
pub(super) fn weld_seams(mesh: &mut Mesh, edges: &Edges, tolerance: f64) {
    let loose = edges.loose_vertices();
    let tree = KdTree::new(mesh, &loose);
    let mut targets: Vec<Option<[f32; 3]>> = vec![None; mesh.positions.len()];
    for vertex in loose {
        if targets[vertex as usize].is_none() {
            for other in tree.near(Segment([mesh.position(vertex); 2]), tolerance) {
                targets[other as usize].get_or_insert(mesh.positions[vertex as usize]);
            }
        }
    }
    for (position, &first) in mesh.positions.iter_mut().zip(&edges.welded) {
        *position = targets[first as usize].unwrap_or(*position);
    }
}

/// Splits each unpaired edge at the ends of others that lie within `tolerance` of it.
pub(super) fn split_t_junctions(mesh: &mut Mesh, edges: &Edges, tolerance: f64) {
    let tree = KdTree::new(mesh, &edges.loose_vertices());
    let mut corners: Vec<u32> = edges.unpaired().flatten().map(|side| side.corner).collect();
    corners.sort_unstable();
    // In a true seam a vertex splits one or two edges. Many more are a heap of overlapping edges.
    let most_triangles = mesh.triangles.len() + 4 * corners.len();
    for corners in corners.chunk_by(|a, b| a / 3 == b / 3) {
        let triangle = corners[0] as usize / 3;
        let own = mesh.triangles[triangle].map(|vertex| edges.welded[vertex as usize]);
        // Which triangle has each of the three sides, or what is left of it.
        let mut holders = [triangle; 3];
        for side in corners.iter().map(|&corner| corner as usize % 3) {
            let next = (side + 1) % 3;
            let segment = Segment([own[side], own[next]].map(|end| mesh.position(end)));
            let near = tree.near(segment, tolerance).into_iter().filter(|it| !own.contains(it));
            let mut stops: Vec<_> = near.map(|it| (segment.share(mesh.position(it)), it)).collect();
            stops.retain(|&(share, _)| 0.0 < share && share < 1.0);
            stops.sort_by(|a, b| a.0.total_cmp(&b.0));
            for (_, vertex) in stops {
                let rest = mesh.split_side(holders[side], side, vertex);
                if holders[next] == holders[side] {
                    holders[next] = rest;
                }
                holders[side] = rest;
            }
        }
        if mesh.triangles.len() > most_triangles {
            return;
        }
    }
}
