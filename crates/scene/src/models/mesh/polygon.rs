//! Cutting a concave polygon into triangles, by clipping ears.
//!
//! A polygon of n corners always gives n − 2 triangles over all its edges, even if it has
//! collinear corners or crosses itself, so a closed mesh stays closed.

use std::collections::VecDeque;

use raytile_math::Vector;

type Point = [f64; 2];

/// Triangles as indices into `outline`; `None` if the fan from the first corner will do.
pub(super) fn triangulate_if_concave(outline: &[Vector]) -> Option<Vec<[usize; 3]>> {
    let fan =
        outline[1..].windows(2).map(|edge| (edge[0] - outline[0]).cross(&(edge[1] - outline[0])));
    let normal: Vector = fan.clone().sum();
    if normal == Vector::zeros() || fan.clone().all(|triangle| triangle.dot(&normal) > 0.0) {
        return None;
    }
    // Seen along the nearest axis, from the side that makes it run anticlockwise.
    let axis = normal.iamax();
    let (u, v, sign) = ((axis + 1) % 3, (axis + 2) % 3, normal[axis].signum());
    Some(clip_ears(&outline.iter().map(|point| [sign * point[u], point[v]]).collect::<Vec<_>>()))
}

/// Twice the area of a triangle; positive if it runs anticlockwise.
fn turn([a, b, c]: [Point; 3]) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

fn clip_ears(points: &[Point]) -> Vec<[usize; 3]> {
    let count = points.len();
    // The corners before and after each one that is left.
    let mut ring: Vec<Option<[usize; 2]>> =
        (0..count).map(|at| Some([(at + count - 1) % count, (at + 1) % count])).collect();
    let ear_at = |ring: &[Option<[usize; 2]>], at: usize| {
        ring[at].map(|[before, after]| [before, at, after])
    };
    let shape = |ear: [usize; 3]| ear.map(|corner| points[corner]);
    let dents = Dents::new(
        (0..count)
            .filter_map(|at| (turn(shape(ear_at(&ring, at)?)) <= 0.0).then_some((at, points[at]))),
    );

    // Clipping an ear changes only its neighbours, so only they are looked at again.
    let mut untried: VecDeque<usize> = (0..count).collect();
    // When no true ear is left, a corner of no area goes, or else any.
    let mut last_resorts: Vec<usize> = (0..count).collect();
    let mut triangles = Vec::with_capacity(count - 2);
    while triangles.len() < count - 2 {
        let forced = untried.is_empty();
        let Some(at) = untried.pop_front().or_else(|| last_resorts.pop()) else { break };
        let Some(ear @ [before, _, after]) = ear_at(&ring, at) else { continue };
        let area = turn(shape(ear));
        if forced || (area > 0.0 && !dents.any_within(shape(ear), &|dent| ring[dent].is_some())) {
            triangles.push(ear);
            ring[at] = None;
            ring[before] = ring[before].map(|[earlier, _]| [earlier, after]);
            ring[after] = ring[after].map(|[_, later]| [before, later]);
            untried.extend([before, after]);
        } else if area == 0.0 {
            last_resorts.push(at);
        }
    }
    triangles
}

/// The corners that are not convex, which are the only ones that can spoil an ear, in a tree of
/// boxes. Neighbours on the outline are near each other, so the tree takes them in order.
struct Dents {
    corners: Vec<usize>,
    /// Least and greatest points. Node i has children 2i and 2i + 1; the leaves come last.
    boxes: Vec<[Point; 2]>,
}

impl Dents {
    fn new(dents: impl Iterator<Item = (usize, Point)>) -> Self {
        let (corners, leaves): (Vec<_>, Vec<_>) =
            dents.map(|(corner, point)| (corner, [point; 2])).unzip();
        let mut boxes = leaves.repeat(2);
        for node in (1..leaves.len()).rev() {
            let ([a_min, a_max], [b_min, b_max]) = (boxes[2 * node], boxes[2 * node + 1]);
            boxes[node] =
                [[0, 1].map(|i| a_min[i].min(b_min[i])), [0, 1].map(|i| a_max[i].max(b_max[i]))];
        }
        Self { corners, boxes }
    }

    /// Whether a dent that is `left` lies in or on a triangle. One that coincides with a corner
    /// does not count: that is how an outline bridges to a hole.
    fn any_within(&self, triangle: [Point; 3], left: &impl Fn(usize) -> bool) -> bool {
        !self.corners.is_empty() && self.any_below(1, triangle, left)
    }

    fn any_below(&self, node: usize, triangle: [Point; 3], left: &impl Fn(usize) -> bool) -> bool {
        let [min, max] = self.boxes[node];
        let beside = |axis: usize| {
            triangle.iter().all(|corner| corner[axis] < min[axis])
                || triangle.iter().all(|corner| corner[axis] > max[axis])
        };
        let outside = |edge: usize| {
            let (a, b) = (triangle[edge], triangle[(edge + 1) % 3]);
            let innermost = [
                if b[1] > a[1] { min[0] } else { max[0] },
                if b[0] > a[0] { max[1] } else { min[1] },
            ];
            turn([a, b, innermost]) < 0.0
        };
        if (0..2).any(beside) || (0..3).any(outside) || (min == max && triangle.contains(&min)) {
            return false;
        }
        match node.checked_sub(self.corners.len()) {
            Some(leaf) => left(self.corners[leaf]),
            None => (0..2).any(|child| self.any_below(2 * node + child, triangle, left)),
        }
    }
}
