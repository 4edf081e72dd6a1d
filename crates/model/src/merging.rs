//! Merging and dropping the elements of meshes.

use rayon::prelude::*;

/// For each vertex, the first one at the same position.
pub(crate) fn weld(positions: &[[f32; 3]]) -> Vec<u32> {
    /// The vertices of one parallel job, and how many of their positions it remembers.
    const JOB: usize = 1 << 16;
    const MEMORY_BITS: u32 = 13;

    // Adding zero makes −0 and 0 alike.
    let bits = |vertex: u32| positions[vertex as usize].map(|x| (x + 0.0).to_bits());
    let mut welded = vec![0; positions.len()];
    // In a soup of triangles most vertices repeat a recent one. Only the others are sorted.
    let jobs = welded.par_chunks_mut(JOB).enumerate().flat_map_iter(|(job, welded)| {
        let start = (job * JOB) as u32;
        let mut recent = vec![start; 1 << MEMORY_BITS];
        welded.iter_mut().zip(start..).filter_map(move |(earlier, vertex)| {
            let own = bits(vertex);
            let hash = own
                .iter()
                .fold(0, |hash: u32, x| (hash.rotate_left(13) ^ x).wrapping_mul(0x9e37_79b1));
            let known = &mut recent[(hash >> (32 - MEMORY_BITS)) as usize];
            if bits(*known) != own {
                *known = vertex;
            }
            *earlier = *known;
            let key = own.into_iter().chain([vertex]).fold(0, |key, x| key << 32 | u128::from(x));
            (*known == vertex).then_some(key)
        })
    });
    let mut keys: Vec<u128> = jobs.collect();
    keys.par_sort_unstable();
    for alike in keys.chunk_by(|a, b| a >> 32 == b >> 32) {
        alike.iter().for_each(|&key| welded[key as u32 as usize] = alike[0] as u32);
    }
    for vertex in 0..welded.len() {
        welded[vertex] = welded[welded[vertex] as usize];
    }
    welded
}

/// A counting sort of corners by the vertex that each is given. Returns where each of `count`
/// vertices' corners start, and all corners in that order.
pub(crate) fn corners_by_vertex(
    vertices: impl DoubleEndedIterator<Item = u32> + ExactSizeIterator + Clone,
    count: usize,
) -> (Vec<u32>, Vec<u32>) {
    let mut starts = vec![0u32; count + 1];
    vertices.clone().for_each(|vertex| starts[vertex as usize] += 1);
    for vertex in 1..starts.len() {
        starts[vertex] += starts[vertex - 1];
    }
    let mut corners = vec![0; vertices.len()];
    for (corner, vertex) in vertices.enumerate().rev() {
        starts[vertex as usize] -= 1;
        corners[starts[vertex as usize] as usize] = corner as u32;
    }
    (starts, corners)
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

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn each_vertex_is_welded_to_the_first_at_its_position() {
        // Repeats near and far, over several jobs, with zeros of both signs.
        let positions = Vec::from_iter((0..200_000_u32).map(|index| {
            let code = (index / 3).wrapping_mul(0x85eb_ca6b) % 30_011;
            let zero = if index % 2 == 0 { 0.0 } else { -0.0 };
            [(code % 173) as f32, zero, (code / 173) as f32]
        }));
        let mut firsts = HashMap::new();
        let first = |(index, [x, _, z]): (u32, &[f32; 3])| {
            *firsts.entry([x.to_bits(), z.to_bits()]).or_insert(index)
        };
        assert_eq!(weld(&positions), Vec::from_iter((0..).zip(&positions).map(first)));
    }
}
