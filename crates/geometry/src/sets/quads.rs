//! Joins triangles that follow each other in a mesh and share an edge, as the halves of a quad do.
//!
//! A tree over quads takes half as long to build, and its leaves are a third smaller.

use rayon::prelude::*;
use raytile_model::Mesh;

const TRIANGLES_PER_TASK: usize = 1 << 14;

/// A triangle by itself takes the room of two, so with more than this share of them quads lose.
const MOST_ALONE: f32 = 0.2;

/// A triangle `a b c`, and maybe the next one, `c d a`. It need not be flat.
#[derive(Clone, Copy)]
pub(super) struct Quad {
    first: u32,
    /// Which of its corners each triangle starts with here.
    pub turns: [u8; 2],
    has_second: bool,
}

impl Quad {
    /// All the triangles of a mesh in their order, if enough of them pair up.
    pub fn all_of(mesh: &Mesh) -> Option<Vec<Self>> {
        let tasks = mesh.triangles.par_chunks(TRIANGLES_PER_TASK).enumerate();
        let tasks: Vec<Vec<Self>> = tasks
            .map(|(task, triangles)| Self::join(mesh, task * TRIANGLES_PER_TASK, triangles))
            .collect();
        let alone = 2 * tasks.iter().map(Vec::len).sum::<usize>() - mesh.triangles.len();
        (alone as f32 <= MOST_ALONE * mesh.triangles.len() as f32).then(|| tasks.concat())
    }

    /// `triangles` are those of the mesh from the number `start` on.
    fn join(mesh: &Mesh, start: usize, triangles: &[[u32; 3]]) -> Vec<Self> {
        let position = |id: u32| mesh.positions[id as usize];
        let (mut quads, mut index) = (Vec::with_capacity(triangles.len().div_ceil(2)), 0);
        while let Some(&own) = triangles.get(index) {
            // Comparing numbers is quicker, but an STL file repeats its corners.
            let turns = triangles.get(index + 1).and_then(|&next| {
                shared_edge(own, next)
                    .or_else(|| shared_edge(own.map(position), next.map(position)))
            });
            let (first, has_second) = ((start + index) as u32, turns.is_some());
            quads.push(Self { first, turns: turns.unwrap_or_default(), has_second });
            index += 1 + usize::from(has_second);
        }
        quads
    }

    #[inline(always)]
    pub fn triangles(self) -> [Option<u32>; 2] {
        [Some(self.first), self.has_second.then_some(self.first + 1)]
    }

    /// The numbers of the corners `a b c d`. Without a second triangle, `d` is `a`.
    #[inline(always)]
    pub fn corners(self, mesh: &Mesh) -> [u32; 4] {
        let triangle = |half: usize| {
            let corners = &mesh.triangles[self.first as usize + half];
            [0, 1, 2].map(|step| corners[(usize::from(self.turns[half]) + step) % 3])
        };
        let [a, b, c] = triangle(0);
        [a, b, c, if self.has_second { triangle(1)[1] } else { a }]
    }
}

/// The turns after which one triangle ends with the edge that the other ends with, reversed.
#[inline(always)]
fn shared_edge<T: Copy + PartialEq>(one: [T; 3], other: [T; 3]) -> Option<[u8; 2]> {
    for (first, last) in [(0, 2), (1, 0), (2, 1)] {
        for (from, to) in [(0, 2), (1, 0), (2, 1)] {
            if one[first] == other[to] && one[last] == other[from] {
                return Some([first as u8, from as u8]);
            }
        }
    }
    None
}
