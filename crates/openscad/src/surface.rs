//! Closed surfaces of triangles: polyhedra, and outlines swept through space.

use raytile_math::{Aabb, Point, Vector};
use raytile_model::{Mesh, triangulate_if_concave};

use crate::{
    cap::{edges, fill},
    region::{Corner, Region},
};

/// Triangles over shared points.
#[derive(Default)]
pub(crate) struct Surface {
    pub points: Vec<Point>,
    pub triangles: Vec<[u32; 3]>,
}

/// How an outline moves to sweep a solid.
pub(crate) struct Sweep<F> {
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
        let mut corners = outlines.concat();
        let lengths: Vec<u32> = outlines.iter().map(|outline| outline.len() as u32).collect();
        let cap = if self.closed { Vec::new() } else { fill(&mut corners, &lengths) };
        let (first, stride) = (surface.points.len() as u32, corners.len() as u32);
        let rings = self.steps + u32::from(!self.closed);
        for step in 0..rings {
            surface.points.extend(corners.iter().map(|corner| (self.place)(step, *corner)));
        }
        let ring = |step: u32| first + step % rings * stride;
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
        for [a, b, c] in cap {
            surface.triangles.push([c, b, a].map(|corner| ring(0) + corner));
            surface.triangles.push([a, b, c].map(|corner| ring(self.steps) + corner));
        }
    }
}

impl Surface {
    /// A polyhedron, whose faces may be concave, less the points that no face uses.
    pub fn of_faces(points: Vec<Point>, faces: &[Vec<u32>]) -> Self {
        let mut triangles: Vec<[u32; 3]> = Vec::new();
        for face in faces.iter().filter(|face| face.len() >= 3) {
            let outline: Vec<Vector> =
                face.iter().map(|index| points[*index as usize].coords).collect();
            let filling = triangulate_if_concave(&outline)
                .unwrap_or_else(|| (2..face.len()).map(|last| [0, last - 1, last]).collect());
            triangles.extend(filling.iter().map(|triangle| triangle.map(|corner| face[corner])));
        }
        let (mut used, mut numbers) = (Vec::new(), vec![None; points.len()]);
        for corner in triangles.as_flattened_mut() {
            *corner = *numbers[*corner as usize].get_or_insert_with(|| {
                used.push(points[*corner as usize]);
                used.len() as u32 - 1
            });
        }
        Self { points: used, triangles }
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
