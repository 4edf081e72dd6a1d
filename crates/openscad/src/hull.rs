//! Convex hulls in space, after Barber, Dobkin and Huhdanpaa, "The Quickhull Algorithm for Convex
//! Hulls" (1996).
//!
//! Models are full of points that share a plane, where rounded predicates contradict each other.
//! So points move to a grid as fine as `f32`, on which every predicate is exact.

use std::collections::{HashMap, VecDeque};

use raytile_math::{Aabb, Point, nalgebra::Vector3};

use crate::surface::Surface;

/// The grid reaches 2 to this power of steps from its middle, so its points are exact in `f32`.
const GRID_BITS: i32 = 23;

type GridPoint = Vector3<i64>;

/// The hull; empty if the points span no volume.
pub(crate) fn hull(points: &[Point]) -> Surface {
    let bounds = Aabb::of_points(points.iter().copied());
    if bounds.is_empty() || !bounds.size().iter().all(|side| side.is_normal()) {
        return Surface::default();
    }
    let center = bounds.center();
    let step = bounds.size().map(|side| libm::scalbn(1.0, libm::ilogb(side) - GRID_BITS));
    let snap = |point: &Point| (point - center).component_div(&step).map(|x| x.round() as i64);
    let grid: Vec<GridPoint> = points.iter().map(snap).collect();
    let Some(mut hull) = Hull::tetrahedron(&grid) else { return Surface::default() };
    while let Some(face) = hull.pending.pop_front() {
        hull.grow_from(face);
    }

    let mut surface = Surface::default();
    let mut numbers = HashMap::new();
    for face in hull.faces.iter().filter(|face| face.alive) {
        let triangle = face.corners.map(|corner| {
            *numbers.entry(corner).or_insert_with(|| {
                surface.points.push(center + grid[corner].map(|x| x as f64).component_mul(&step));
                surface.points.len() as u32 - 1
            })
        });
        surface.triangles.push(triangle);
    }
    surface
}

struct Face {
    /// Anticlockwise from outside.
    corners: [usize; 3],
    /// The face across the edge that starts at each corner.
    neighbours: [usize; 3],
    normal: GridPoint,
    /// Points strictly above this face that no other face has claimed.
    outside: Vec<usize>,
    alive: bool,
}

impl Face {
    fn new(points: &[GridPoint], corners: [usize; 3], neighbours: [usize; 3]) -> Self {
        let [a, b, c] = corners.map(|corner| points[corner]);
        Self { corners, neighbours, normal: (b - a).cross(&(c - a)), outside: vec![], alive: true }
    }

    /// Proportional to the point's height above the face.
    fn height(&self, points: &[GridPoint], point: usize) -> i128 {
        let offset = points[point] - points[self.corners[0]];
        (0..3).map(|axis| i128::from(offset[axis]) * i128::from(self.normal[axis])).sum()
    }
}

struct Hull<'a> {
    points: &'a [GridPoint],
    faces: Vec<Face>,
    /// Dead faces, whose places can be used again.
    vacant: Vec<usize>,
    /// Faces that may have points outside.
    pending: VecDeque<usize>,
}

impl<'a> Hull<'a> {
    fn tetrahedron(points: &'a [GridPoint]) -> Option<Self> {
        let all = || 0..points.len();
        let face = |corners| Face::new(points, corners, [0; 3]);
        let a = all().min_by_key(|point| points[*point].as_slice())?;
        let b = all().max_by_key(|point| points[*point].as_slice())?;
        let c = all().max_by_key(|point| face([a, b, *point]).normal.abs().sum())?;
        let base = face([a, b, c]);
        let d = all().max_by_key(|point| base.height(points, *point).abs())?;
        let [a, b] = match base.height(points, d) {
            0 => return None,
            ..0 => [a, b],
            _ => [b, a],
        };
        let faces = vec![
            Face::new(points, [a, b, c], [1, 2, 3]),
            Face::new(points, [b, a, d], [0, 3, 2]),
            Face::new(points, [c, b, d], [0, 1, 3]),
            Face::new(points, [a, c, d], [0, 2, 1]),
        ];
        let mut hull = Self { points, faces, vacant: Vec::new(), pending: VecDeque::new() };
        hull.share_out(all(), &[0, 1, 2, 3]);
        Some(hull)
    }

    /// Replaces the faces that this face's highest point sees by a cone from that point.
    fn grow_from(&mut self, start: usize) {
        let (points, face) = (self.points, &self.faces[start]);
        // Among equally high points the last in coordinate order is a true corner.
        let rank = |point: &usize| (face.height(points, *point), points[*point].as_slice());
        let Some(apex) = face.outside.iter().copied().max_by_key(rank) else { return };

        let mut seen = vec![start];
        self.faces[start].alive = false;
        // For each corner of the horizon: the next corner, and the face that stays beyond them.
        let mut horizon = HashMap::new();
        let (mut first, mut visited) = (0, 0);
        while let Some(&face) = seen.get(visited) {
            visited += 1;
            let Face { corners, neighbours, .. } = self.faces[face];
            for (edge, neighbour) in neighbours.into_iter().enumerate() {
                let beyond = &mut self.faces[neighbour];
                if beyond.alive && beyond.height(points, apex) > 0 {
                    beyond.alive = false;
                    seen.push(neighbour);
                } else if beyond.alive {
                    first = corners[edge];
                    horizon.insert(first, (corners[(edge + 1) % 3], neighbour));
                }
            }
        }
        let orphans: Vec<usize> =
            seen.iter().flat_map(|face| std::mem::take(&mut self.faces[*face].outside)).collect();
        self.vacant.extend(seen);

        let mut cone = Vec::with_capacity(horizon.len());
        let mut from = first;
        while let Some((to, beyond)) = horizon.remove(&from) {
            cone.push(self.attach(Face::new(points, [from, to, apex], [beyond, 0, 0])));
            from = to;
        }
        for (place, &face) in cone.iter().enumerate() {
            let next = cone[(place + 1) % cone.len()];
            self.faces[face].neighbours[1] = next;
            self.faces[next].neighbours[2] = face;
        }
        self.share_out(orphans.into_iter(), &cone);
    }

    /// Adds a face, and makes it known to the neighbour across its first edge.
    fn attach(&mut self, face: Face) -> usize {
        let index = self.vacant.pop().unwrap_or(self.faces.len());
        let beyond = &mut self.faces[face.neighbours[0]];
        let edge = beyond.corners.iter().position(|corner| *corner == face.corners[1]);
        beyond.neighbours[edge.expect("neighbours share an edge")] = index;
        match self.faces.get_mut(index) {
            Some(dead) => *dead = face,
            None => self.faces.push(face),
        }
        index
    }

    /// Gives each point to a face that it is above. The rest are inside the hull, and are dropped.
    fn share_out(&mut self, orphans: impl Iterator<Item = usize>, faces: &[usize]) {
        for point in orphans {
            let sees = |face: &&usize| self.faces[**face].height(self.points, point) > 0;
            if let Some(&face) = faces.iter().find(sees) {
                self.faces[face].outside.push(point);
            }
        }
        self.pending.extend(faces.iter().filter(|face| !self.faces[**face].outside.is_empty()));
    }
}
