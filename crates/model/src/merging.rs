//! Merging and dropping the elements of meshes.

use rayon::prelude::*;

/// For each vertex, the first one at the same position.
pub(crate) fn weld(positions: &[[f32; 3]]) -> Vec<u32> {
    // The position's bits, then the index. Adding zero makes −0 and 0 alike.
    let key = |(index, position): (usize, &[f32; 3])| {
        position.iter().fold(0, |key, x| key << 32 | u128::from((x + 0.0).to_bits())) << 32
            | index as u128
    };
    let mut keys: Vec<u128> = positions.par_iter().enumerate().map(key).collect();
    keys.par_sort_unstable();
    let mut welded = vec![0; positions.len()];
    for alike in keys.chunk_by(|a, b| a >> 32 == b >> 32) {
        alike.iter().for_each(|&key| welded[key as u32 as usize] = alike[0] as u32);
    }
    welded
}

/// The representative of a node in a union-find forest.
pub(crate) fn root(parents: &mut [usize], mut node: usize) -> usize {
    while parents[node] != node {
        parents[node] = parents[parents[node]];
        node = parents[node];
    }
    node
}

/// Keeps the items of a list that are marked.
pub fn retain_marked<T>(list: &mut Vec<T>, marks: &[bool]) {
    let mut marks = marks.iter();
    list.retain(|_| marks.next() == Some(&true));
}
