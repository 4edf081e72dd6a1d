//! The compiled form of objects: flat leaves, and a boolean tree over them.

use std::sync::Arc;

use crate::{
    bvh::Bvh,
    paint::Finish,
    placement::Placement,
    sets::{Spheres, Triangles},
    shapes::{Convex, Custom, Plane, Triangle},
};

/// Geometry that shares one space. Transforms and velocities are folded into the leaves wherever a
/// shape stays itself under them; the rest become placed bodies of their own.
#[derive(Debug)]
pub struct Body {
    pub leaves: Vec<Leaf>,
    pub root: Node,
}

#[derive(Debug)]
pub struct Leaf {
    pub kind: Kind,
    /// Surfaces are numbered in the order written, through instances, so that the earliest wins a
    /// tie. This is the leaf's first number, counted from the body's.
    pub id: u32,
    /// How far the stored surface may be from the one meant.
    pub error: f32,
    /// The velocity of a convex solid, a plane or a triangle.
    pub velocity: Option<[f32; 3]>,
    pub finish: Finish,
}

#[derive(Debug)]
pub enum Kind {
    Convex(Convex),
    Plane(Plane),
    Triangle(Triangle),
    Triangles(Arc<Triangles>),
    Spheres(Arc<Spheres>),
    Custom(Custom),
    Placed(Box<Placement>, Arc<Body>),
}

#[derive(Debug)]
pub enum Node {
    /// An index into the body's leaves.
    Leaf(u32),
    Union(Box<Group>),
    Intersection(Box<Intersection>),
}

/// What is in every operand and in no cutter. A difference has one operand.
#[derive(Debug)]
pub struct Intersection {
    pub operands: Vec<Node>,
    pub cutters: Option<Group>,
}

/// Nodes with a tree over them.
#[derive(Debug)]
pub struct Group {
    /// In the order of the tree's leaves, one to a leaf.
    pub bounded: Vec<Member>,
    pub unbounded: Vec<Node>,
    /// `None` if there are so few that testing each one's box is quicker.
    pub bvh: Option<Bvh>,
}

#[derive(Debug)]
pub struct Member {
    pub node: Node,
    /// The lowest and highest corner, throughout the shutter.
    pub corners: [[f32; 3]; 2],
}

/// The leaf that holds the surface numbered `id`.
#[inline(always)]
pub fn leaf_with(leaves: &[Leaf], id: u32) -> &Leaf {
    match leaves.get(id as usize) {
        Some(leaf) if leaf.id == id => leaf,
        _ => &leaves[leaves.partition_point(|leaf| leaf.id <= id) - 1],
    }
}
