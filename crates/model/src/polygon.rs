//! Cutting a concave polygon into triangles, by clipping ears.
//!
//! A polygon of n corners always gives n − 2 triangles over all its edges, even if it has
//! collinear corners or crosses itself, so a closed mesh stays closed.

use std::collections::VecDeque;

use raytile_math::Vector;

/// The most corners of one face.
pub const MAX_CORNERS: usize = 250_000;

type Point = [f64; 2];

/// Triangles as indices into `outline`; `None` if the fan from the first corner will do.
pub fn triangulate_if_concave(outline: &[Vector]) -> Option<Vec<[usize; 3]>> {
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
    let is_reflex = |&at: &usize| ear_at(&ring, at).is_some_and(|ear| turn(shape(ear)) <= 0.0);
    let mut reflex = ReflexCorners::new(points, (0..count).filter(is_reflex).collect());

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
        if forced || area > 0.0 {
            reflex.remove(at);
        }
        if forced || (area > 0.0 && !reflex.any_within(ROOT, shape(ear))) {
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

/// The corners that are not convex, which are the only ones that can spoil an ear, in a k-d tree.
struct ReflexCorners {
    /// Least and greatest points. Node i has children 2i and 2i + 1; the leaves come last.
    boxes: Vec<[Point; 2]>,
    /// The node of each corner that is in the tree.
    leaves: Vec<Option<usize>>,
}

const ROOT: usize = 1;
const EMPTY: [Point; 2] = [[f64::MAX; 2], [f64::MIN; 2]];

impl ReflexCorners {
    fn new(points: &[Point], mut corners: Vec<usize>) -> Self {
        fn arrange(corners: &mut [usize], points: &[Point], axis: usize) {
            if corners.len() > 2 {
                let half = corners.len().next_power_of_two() / 2;
                corners.select_nth_unstable_by(half, |&a, &b| {
                    points[a][axis].total_cmp(&points[b][axis])
                });
                corners.chunks_mut(half).for_each(|side| arrange(side, points, 1 - axis));
            }
        }

        arrange(&mut corners, points, 0);
        let first_leaf = corners.len().next_power_of_two();
        let mut tree =
            Self { boxes: vec![EMPTY; 2 * first_leaf], leaves: vec![None; points.len()] };
        for (node, corner) in (first_leaf..).zip(corners) {
            (tree.boxes[node], tree.leaves[corner]) = ([points[corner]; 2], Some(node));
        }
        (ROOT..first_leaf).rev().for_each(|node| tree.refit(node));
        tree
    }

    fn refit(&mut self, node: usize) {
        let ([a_min, a_max], [b_min, b_max]) = (self.boxes[2 * node], self.boxes[2 * node + 1]);
        self.boxes[node] =
            [[0, 1].map(|i| a_min[i].min(b_min[i])), [0, 1].map(|i| a_max[i].max(b_max[i]))];
    }

    fn remove(&mut self, corner: usize) {
        let Some(mut node) = self.leaves[corner].take() else { return };
        self.boxes[node] = EMPTY;
        while node > ROOT {
            node /= 2;
            self.refit(node);
        }
    }

    /// Whether a corner below `node` lies in or on a triangle. One that coincides with a vertex
    /// does not count: that is how an outline bridges to a hole.
    fn any_within(&self, node: usize, triangle: [Point; 3]) -> bool {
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
        if (0..2).any(beside) || (0..3).any(outside) {
            false
        } else if min == max {
            !triangle.contains(&min)
        } else {
            (0..2).any(|child| self.any_within(2 * node + child, triangle))
        }
    }
}
