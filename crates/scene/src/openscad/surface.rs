//! Closed surfaces of triangles: polyhedra, and outlines swept through space.

use std::collections::BTreeMap;

use raytile_math::{Aabb, Point, Vector};
use raytile_model::Mesh;

use super::region::{Corner, Region};

/// Triangles over shared points.
#[derive(Default)]
pub(super) struct Surface {
    pub points: Vec<Point>,
    pub triangles: Vec<[u32; 3]>,
}

/// How an outline moves to sweep a solid.
pub(super) struct Sweep<F> {
    /// The number of moves; the outline is placed once more than this.
    pub steps: u32,
    /// Whether the last place is the first, so that there are no ends to cap.
    pub closed: bool,
    /// Where a corner is after a number of steps.
    pub place: F,
    /// For an outer outline: whether, of two equal diagonals, to take the one that leads forward.
    pub ties_forward: bool,
    /// Whether the last step takes its longer diagonals, as it must where the top has no area.
    pub pinched: bool,
}

impl<F: Fn(u32, Corner) -> Point> Sweep<F> {
    /// A sweep with two ends whose sides are flat, so that either diagonal will do.
    pub fn new(steps: u32, place: F) -> Self {
        Self { steps, closed: false, place, ties_forward: true, pinched: false }
    }

    pub fn of(&self, region: &Region) -> Surface {
        let mut surface = Surface::default();
        for island in &region.islands {
            self.island(island, &mut surface);
        }
        surface
    }

    fn island(&self, outlines: &[Vec<Corner>], surface: &mut Surface) {
        let corners = outlines.concat();
        let (first, stride) = (surface.points.len() as u32, corners.len() as u32);
        let rings = self.steps + u32::from(!self.closed);
        for step in 0..rings {
            surface.points.extend(corners.iter().map(|corner| (self.place)(step, *corner)));
        }
        let ring = |step: u32| first + step % rings * stride;
        let lengths: Vec<u32> = outlines.iter().map(|outline| outline.len() as u32).collect();
        for step in 0..self.steps {
            let (low, high) = (ring(step), ring(step + 1));
            for [from, to] in edges(&lengths) {
                let quad @ [a, b, c, d] = [low + from, low + to, high + to, high + from];
                let tie = self.ties_forward == (from < lengths[0]);
                let forward = surface.first_diagonal_is_shorter(quad).unwrap_or(tie)
                    != (self.pinched && step + 1 == self.steps);
                let halves = if forward { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] };
                surface.triangles.extend(halves);
            }
        }
        if !self.closed {
            for [a, b, c] in fill(&corners, &lengths) {
                surface.triangles.push([c, b, a].map(|corner| ring(0) + corner));
                surface.triangles.push([a, b, c].map(|corner| ring(self.steps) + corner));
            }
        }
    }
}

impl Surface {
    /// A polyhedron, whose faces may be concave.
    pub fn of_faces(points: Vec<Point>, faces: &[Vec<u32>]) -> Self {
        let mut triangles = Vec::new();
        for face in faces.iter().filter(|face| face.len() >= 3) {
            let spoke =
                |corner: u32| points[face[corner as usize] as usize] - points[face[0] as usize];
            let lengths = [face.len() as u32];
            let normal: Vector = edges(&lengths).map(|[a, b]| spoke(a).cross(&spoke(b))).sum();
            let axis = normal.iamax();
            let flatten = |spoke: Vector| {
                [spoke[(axis + 1) % 3], spoke[(axis + 2) % 3] * normal[axis].signum()]
            };
            let corners: Vec<Corner> = (0..lengths[0]).map(spoke).map(flatten).collect();
            let filling = fill(&corners, &lengths).into_iter();
            triangles.extend(filling.map(|triangle| triangle.map(|corner| face[corner as usize])));
        }
        Self { points, triangles }
    }

    /// `None` if, seen from above, they are equal to five digits.
    fn first_diagonal_is_shorter(&self, quad: [u32; 4]) -> Option<bool> {
        let [a, b, c, d] = quad.map(|index| self.points[index as usize].xy());
        let (first, second) = ((c - a).norm(), (d - b).norm());
        ((first - second).abs() > 5e-6 * (first + second)).then_some(first < second)
    }

    /// The surface in `f32`, facing outward, without triangles that have two corners in one place.
    pub fn into_mesh(self) -> Mesh {
        let Self { points, mut triangles } = self;
        let offset = Aabb::of_points(points.iter().copied()).center().coords;
        // Adding zero turns -0 into 0, so that equal positions have equal bits.
        let narrow = |point: &Point| (point.coords - offset).map(|x| x as f32 + 0.0).into();
        let positions: Vec<[f32; 3]> = points.iter().map(narrow).collect();
        triangles.retain(|triangle| {
            let [a, b, c] = triangle.map(|index| positions[index as usize]);
            a != b && b != c && c != a
        });
        let volume = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|index| points[index as usize].coords - offset);
            a.dot(&b.cross(&c))
        };
        if triangles.iter().map(volume).sum::<f64>() < 0.0 {
            triangles.iter_mut().for_each(|triangle| triangle.reverse());
        }
        Mesh { offset, positions, triangles, ..Mesh::default() }
    }
}

/// The edges of outlines of the given lengths, whose corners are numbered in one run.
fn edges(lengths: &[u32]) -> impl Iterator<Item = [u32; 2]> {
    let starts = lengths.iter().scan(0, |end, length| Some(std::mem::replace(end, *end + length)));
    starts.zip(lengths).flat_map(|(start, &length)| {
        (0..length).map(move |corner| [start + corner, start + (corner + 1) % length])
    })
}

/// Triangles whose border is exactly an anticlockwise outline and its clockwise holes.
fn fill(corners: &[Corner], lengths: &[u32]) -> Vec<[u32; 3]> {
    if corners.len() == 3 {
        return vec![[0, 1, 2]];
    }
    let ends = lengths.iter().scan(0, |end, length| {
        *end += length;
        Some(*end)
    });
    let holes: Vec<u32> = ends.take(lengths.len() - 1).collect();
    let mut indices = Vec::new();
    earcut::Earcut::new().earcut(corners.iter().copied(), &holes, &mut indices);
    let mut triangles = indices.as_chunks().0.to_vec();
    stitch(&mut triangles, lengths);
    triangles
}

/// Ear clipping skips corners that lie on a straight line, which would leave the mesh open there.
/// Whatever border the triangles lack or have too much of forms loops without area; fans fill them.
fn stitch(triangles: &mut Vec<[u32; 3]>, lengths: &[u32]) {
    let mut lacking: BTreeMap<[u32; 2], u32> = BTreeMap::new();
    let reversed = triangles.iter().flat_map(|&[a, b, c]| [[b, a], [c, b], [a, c]]);
    for [from, to] in edges(lengths).chain(reversed) {
        if !cancel(&mut lacking, [to, from]) {
            *lacking.entry([from, to]).or_default() += 1;
        }
    }
    while let Some((&[hub, mut here], _)) = lacking.first_key_value() {
        cancel(&mut lacking, [hub, here]);
        while let Some((&[_, next], _)) = lacking.range([here, 0]..=[here, u32::MAX]).next() {
            cancel(&mut lacking, [here, next]);
            if next == hub {
                break;
            }
            triangles.push([hub, here, next]);
            here = next;
        }
    }
}

/// Removes one copy of an edge, if there is one.
fn cancel(edges: &mut BTreeMap<[u32; 2], u32>, edge: [u32; 2]) -> bool {
    let count = edges.remove(&edge);
    edges.extend(count.filter(|count| *count > 1).map(|count| (edge, count - 1)));
    count.is_some()
}
