//! Finding the vertices near a segment.

use raytile_math::{Aabb, Vector};

use crate::Mesh;

/// Its ends may coincide.
#[derive(Clone, Copy)]
pub(super) struct Segment(pub [Vector; 2]);

impl Segment {
    pub fn at(&self, share: f64) -> Vector {
        self.0[0].lerp(&self.0[1], share)
    }

    /// How far along the segment the nearest point is, from 0 to 1.
    pub fn share(&self, point: Vector) -> f64 {
        let along = self.0[1] - self.0[0];
        ((point - self.0[0]).dot(&along) / along.norm_squared().max(f64::MIN_POSITIVE))
            .clamp(0.0, 1.0)
    }

    pub fn distance(&self, point: Vector) -> f64 {
        (point - self.at(self.share(point))).norm()
    }

    /// The part on which a linear function is not negative, given its values at the ends.
    fn clipped(&self, [first, last]: [f64; 2]) -> Option<Self> {
        let crossing = || self.at(first / (first - last));
        match [first >= 0.0, last >= 0.0] {
            [true, true] => Some(*self),
            [true, false] => Some(Self([self.0[0], crossing()])),
            [false, true] => Some(Self([crossing(), self.0[1]])),
            [false, false] => None,
        }
    }
}

struct Node {
    position: Vector,
    vertex: u32,
    axis: u8,
}

/// The middle node of each range parts the nodes before it from those after it, along its axis.
pub(super) struct KdTree(Vec<Node>);

impl KdTree {
    pub fn new(mesh: &Mesh, vertices: &[u32]) -> Self {
        fn arrange(nodes: &mut [Node]) {
            if nodes.len() > 1 {
                let axis =
                    Aabb::of_points(nodes.iter().map(|node| node.position.into())).size().imax();
                let order = |a: &Node, b: &Node| a.position[axis].total_cmp(&b.position[axis]);
                let (low, middle, high) = nodes.select_nth_unstable_by(nodes.len() / 2, order);
                middle.axis = axis as u8;
                arrange(low);
                arrange(high);
            }
        }

        let node = |&vertex: &u32| Node { position: mesh.position(vertex), vertex, axis: 0 };
        let mut nodes: Vec<Node> = vertices.iter().map(node).collect();
        arrange(&mut nodes);
        Self(nodes)
    }

    /// The vertices within `reach` of a segment.
    pub fn near(&self, segment: Segment, reach: f64) -> Vec<u32> {
        let (mut found, mut stack) = (Vec::new(), vec![(&self.0[..], segment)]);
        while let Some((nodes, part)) = stack.pop() {
            let (low, [node, high @ ..]) = nodes.split_at(nodes.len() / 2) else { continue };
            if segment.distance(node.position) <= reach {
                found.push(node.vertex);
            }
            let heights = part.0.map(|end| (end - node.position)[usize::from(node.axis)]);
            stack.extend(part.clipped(heights.map(|height| reach - height)).map(|it| (low, it)));
            stack.extend(part.clipped(heights.map(|height| reach + height)).map(|it| (high, it)));
        }
        found
    }
}
