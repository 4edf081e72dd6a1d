//! Removing faces that are there twice, and walls within a solid.

use std::{
    collections::{BTreeMap, HashSet},
    mem,
};

use super::edges::Edges;
use crate::{
    Mesh,
    merging::{root, weld},
};

pub(super) fn remove(mesh: &mut Mesh) {
    remove_copies(mesh);
    remove_patches(mesh);
}

/// Keeps the first of the triangles that have the same corners, whichever way they face, and then
/// likewise of whole [patches](Patch), such as the two sides of a quad with different diagonals.
pub(super) fn remove_copies(mesh: &mut Mesh) {
    let (welded, mut seen) = (weld(&mesh.positions), HashSet::with_capacity(mesh.triangles.len()));
    let is_first = |triangle: &[u32; 3]| {
        let mut corners = triangle.map(|vertex| welded[vertex as usize]);
        corners.sort_unstable();
        seen.insert(corners)
    };
    let is_kept: Vec<bool> = mesh.triangles.iter().map(is_first).collect();
    mesh.retain_triangles(&is_kept);

    let (roots, mut corners) = (patch_roots(mesh, &Edges::of(mesh)), BTreeMap::<_, Vec<_>>::new());
    for (&root, triangle) in roots.iter().zip(&mesh.triangles) {
        corners.entry(root).or_default().extend(triangle.map(|vertex| welded[vertex as usize]));
    }
    let mut seen = HashSet::new();
    corners.retain(|_, own| {
        own.sort_unstable();
        own.dedup();
        seen.insert(mem::take(own))
    });
    mesh.retain_triangles(&Vec::from_iter(roots.iter().map(|root| corners.contains_key(root))));
}

/// For each triangle, the first of its [`Patch`].
fn patch_roots(mesh: &Mesh, edges: &Edges) -> Vec<usize> {
    let mut parents: Vec<usize> = (0..mesh.triangles.len()).collect();
    for sides in edges.all() {
        if let [a, b] = sides {
            let [a, b] = [a, b].map(|side| root(&mut parents, side.triangle()));
            parents[a.max(b)] = a.min(b);
        }
    }
    (0..parents.len()).map(|triangle| root(&mut parents, triangle)).collect()
}

/// Triangles that are joined across edges with just two sides.
#[derive(Default)]
struct Patch {
    area: f64,
    /// The other edges that it lies on.
    rim: Vec<usize>,
}

/// Removes, smallest first, each patch that has two more faces all along its rim, and somewhere an
/// odd number in all. It is a wall, or a face's copy that has corners of its own.
fn remove_patches(mesh: &mut Mesh) {
    let edges = Edges::of(mesh);
    let roots = patch_roots(mesh, &edges);
    let (mut patches, mut side_counts) = (BTreeMap::<usize, Patch>::new(), Vec::new());
    for sides in edges.all().filter(|sides| sides.len() != 2) {
        for side in sides {
            let patch = patches.entry(roots[side.triangle()]).or_default();
            patch.rim.push(side_counts.len());
        }
        side_counts.push(sides.len());
    }
    for (triangle, root) in roots.iter().enumerate() {
        patches.entry(*root).and_modify(|patch| patch.area += mesh.vector_area(triangle).norm());
    }

    let mut patches = Vec::from_iter(patches);
    patches.sort_by(|(_, a), (_, b)| a.area.total_cmp(&b.area));
    let mut is_kept = vec![true; roots.len()];
    for (root, Patch { rim, .. }) in patches {
        let mut counts = rim.iter().map(|&edge| side_counts[edge]);
        if counts.clone().all(|count| count >= 3) && counts.any(|count| count % 2 == 1) {
            rim.iter().for_each(|&edge| side_counts[edge] -= 1);
            is_kept[root] = false;
        }
    }
    mesh.retain_triangles(&Vec::from_iter(roots.iter().map(|&root| is_kept[root])));
}
