//! The compiled form of objects: flat leaves, and a boolean tree over them.

use std::{ops::Deref, sync::Arc};

use raytile_math::Aabb;
use raytile_model::{Look, MaterialId};

use crate::{
    bvh::Bvh,
    placement::Placement,
    sets::{Capsules, Ellipsoids, Spheres, Triangles},
    shapes::{Convex, Custom, Plane, Triangle},
};

/// Geometry that shares one space. Transforms and velocities are folded into the leaves wherever a
/// shape stays itself under them; the rest become placed bodies of their own.
#[derive(Debug)]
pub struct Body {
    pub leaves: Leaves,
    pub root: Node,
    /// Whether the root is [bulky](Node::is_bulky).
    pub is_bulky: bool,
    pub has_sheets: bool,
    pub has_booleans: bool,
    /// Whether no surface has a look or colours of its own.
    pub is_plain: bool,
    /// Throughout the shutter.
    pub bounds: Aabb,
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
    /// Passed on to shading. What is `None` comes from the instance around the body.
    pub look: Look,
    /// Leads to the space of the paint's pattern, if it has one.
    pub texture_space: Option<Arc<Placement>>,
    /// For a cutter with no look of its own, the solid that it cuts, if the look of that varies.
    pub solid: Option<Arc<Node>>,
}

#[derive(Debug)]
pub enum Kind {
    Convex(Convex),
    Plane(Plane),
    Triangle(Triangle),
    Triangles(Arc<Triangles>),
    Spheres(Arc<Spheres>),
    Ellipsoids(Arc<Ellipsoids>),
    Capsules(Arc<Capsules>),
    Custom(Custom),
    Placed(Box<Placement>, Arc<Body>),
}

impl Kind {
    #[inline(always)]
    pub fn is_bulky(&self) -> bool {
        match self {
            Self::Triangles(_) | Self::Spheres(_) | Self::Ellipsoids(_) | Self::Capsules(_) => true,
            Self::Placed(_, body) => body.is_bulky,
            _ => false,
        }
    }

    /// Whether it leaves the look of all its surface to its leaf.
    pub fn is_plain(&self) -> bool {
        match self {
            Self::Triangles(set) => set.mesh.is_plain(),
            Self::Spheres(set) => set.particles.colors.is_none(),
            Self::Ellipsoids(set) => set.spheres.particles.colors.is_none(),
            Self::Capsules(set) => set.particles.colors.is_none(),
            Self::Placed(_, body) => body.is_plain,
            _ => true,
        }
    }

    /// Its particles' spheres, or those around its ellipsoids.
    pub fn balls(&self) -> Option<&Spheres> {
        match self {
            Self::Spheres(set) => Some(set),
            Self::Ellipsoids(set) => Some(&set.spheres),
            _ => None,
        }
    }

    pub fn has_curves(&self) -> bool {
        match self {
            Self::Convex(convex) => {
                !matches!(convex, Convex::Cuboid(_) | Convex::Polytope(_) | Convex::Faceted(_))
            }
            Self::Spheres(_) | Self::Ellipsoids(_) | Self::Capsules(_) | Self::Custom(_) => true,
            Self::Placed(_, body) => body.leaves.has_curves,
            _ => false,
        }
    }

    /// Whether some of its surface has no inside.
    pub fn has_sheets(&self) -> bool {
        match self {
            Self::Convex(_) | Self::Spheres(_) | Self::Ellipsoids(_) | Self::Capsules(_) => false,
            Self::Plane(_) | Self::Triangle(_) => true,
            Self::Triangles(mesh) => !mesh.is_closed(),
            Self::Custom(custom) => !custom.is_solid,
            Self::Placed(_, body) => body.has_sheets,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Node {
    /// An index into the body's leaves.
    Leaf(u32),
    Union(Arc<Group>),
    Intersection(Arc<Intersection>),
    Merge(Arc<Merge>),
}

/// A top-level solid that rays pass through, so that no wall may show between its shells or spheres.
#[derive(Debug)]
pub struct Merge {
    pub solid: Node,
    pub interior: MaterialId,
    /// The diagonal of its bounds.
    pub size: f64,
    /// Whether the solid is one placed body, and [bulky](Node::is_bulky).
    pub is_bulky: bool,
}

/// What is in every operand and in no cutter. A difference has one operand.
#[derive(Debug)]
pub struct Intersection {
    pub operands: Vec<Node>,
    pub cutters: Option<Group>,
    /// Whether the cutters have fewer shapes in all than the operands.
    pub has_fewer_cutters: bool,
    /// Whether the first operand is [bulky](Node::is_bulky), and the rest merely trim it.
    pub is_bulky: bool,
    /// Whether any operand has a sheet.
    pub has_sheets: bool,
}

/// The parts of an intersection, or some of them.
#[derive(Clone, Copy)]
pub struct Operands<'a> {
    pub operands: &'a [Node],
    pub cutters: Option<&'a Group>,
    pub has_fewer_cutters: bool,
    /// Which operand to ask first, where the cutters come after the last.
    pub first_turn: usize,
}

impl Intersection {
    /// The operand that was written first, whose inside the intersection has.
    pub fn first(&self, leaves: &[Leaf]) -> &Node {
        let first = self.operands.iter().min_by_key(|operand| operand.any_leaf(leaves).id);
        first.expect("an intersection has operands")
    }

    /// The cutters, and the operands from the `first` on.
    #[inline(always)]
    pub fn terms(&self, first: usize) -> Operands<'_> {
        let (operands, cutters) = (&self.operands[first..], self.cutters.as_ref());
        // A bulky operand is asked last, so only where the others agree.
        let first_turn = usize::from(self.is_bulky && first == 0);
        Operands { operands, cutters, has_fewer_cutters: self.has_fewer_cutters, first_turn }
    }
}

/// Nodes with a tree over them.
#[derive(Debug)]
pub struct Group {
    /// Numbered as the tree's leaves are, so that neighbours in space are neighbours in memory.
    pub bounded: Vec<Member>,
    pub unbounded: Vec<Node>,
    /// `None` if there are so few that testing each one's box is quicker.
    pub bvh: Option<Bvh>,
    /// Whether the members are many, or one is [bulky](Node::is_bulky).
    pub is_bulky: bool,
}

#[derive(Debug)]
pub struct Member {
    pub node: Node,
    /// The lowest and highest corner, throughout the shutter.
    pub corners: [[f32; 3]; 2],
    pub rod: Option<Box<Rod>>,
}

/// An endless cylinder around a member that fills its box poorly.
#[derive(Debug)]
pub struct Rod {
    pub center: [f32; 3],
    /// Of length one.
    pub axis: [f32; 3],
    pub radius: f32,
}

/// A body's leaves, in the order of its trees so that neighbours in space are neighbours in memory.
#[derive(Debug)]
pub struct Leaves {
    pub all: Vec<Leaf>,
    /// Each leaf's id and its index, by ascending id.
    pub by_id: Vec<(u32, u32)>,
    pub has_curves: bool,
}

impl Deref for Leaves {
    type Target = [Leaf];

    #[inline(always)]
    fn deref(&self) -> &[Leaf] {
        &self.all
    }
}

impl Leaves {
    /// Keeps the leaves that `nodes` use, and renumbers the nodes to match.
    pub fn arrange<'a>(written: Vec<Leaf>, nodes: impl Iterator<Item = &'a mut Node>) -> Self {
        let mut all = Vec::with_capacity(written.len());
        let mut written: Vec<Option<Leaf>> = written.into_iter().map(Some).collect();
        for node in nodes {
            node.for_each_leaf(&mut |index| {
                all.extend(written[*index as usize].take());
                *index = all.len() as u32 - 1;
            });
        }
        let mut by_id: Vec<(u32, u32)> = all.iter().map(|leaf| leaf.id).zip(0..).collect();
        by_id.sort_unstable();
        Self { has_curves: all.iter().any(|leaf| leaf.kind.has_curves()), all, by_id }
    }

    /// Whether `id` is no later than the last leaf's.
    #[inline(always)]
    pub fn spans(&self, id: u32) -> bool {
        self.by_id.last().is_some_and(|&(last, _)| id <= last)
    }

    /// The leaf that holds the surface numbered `id`.
    #[inline(always)]
    pub fn with(&self, id: u32) -> &Leaf {
        let (_, index) = match self.by_id.get(id as usize) {
            Some(&entry) if entry.0 == id => entry,
            _ => self.by_id[self.by_id.partition_point(|entry| entry.0 <= id) - 1],
        };
        &self.all[index as usize]
    }
}

impl Node {
    #[inline(always)]
    pub fn leaf<'a>(&self, leaves: &'a [Leaf]) -> Option<&'a Leaf> {
        let Self::Leaf(index) = self else { return None };
        Some(&leaves[*index as usize])
    }

    /// Whether the node is best met by a whole batch at once.
    #[inline(always)]
    pub fn is_bulky(&self, leaves: &[Leaf]) -> bool {
        match self {
            Self::Leaf(index) => leaves[*index as usize].kind.is_bulky(),
            Self::Union(group) => group.is_bulky,
            Self::Intersection(intersection) => intersection.is_bulky,
            Self::Merge(merge) => merge.is_bulky,
        }
    }

    /// The solid that a merge stands for, or else the node itself.
    #[inline(always)]
    pub fn unmerged(&self) -> &Self {
        if let Self::Merge(merge) = self { &merge.solid } else { self }
    }

    /// Whether the node is or holds an intersection or a difference.
    pub fn has_booleans(&self, leaves: &[Leaf]) -> bool {
        match self {
            Self::Leaf(index) => {
                matches!(&leaves[*index as usize].kind, Kind::Placed(_, body) if body.has_booleans)
            }
            Self::Union(group) => group.nodes().any(|node| node.has_booleans(leaves)),
            Self::Intersection(_) => true,
            Self::Merge(merge) => merge.solid.has_booleans(leaves),
        }
    }

    /// Some leaf of the node that is not a cutter. Its id orders the node among its siblings.
    pub fn any_leaf<'a>(&self, leaves: &'a [Leaf]) -> &'a Leaf {
        match self {
            Self::Leaf(index) => &leaves[*index as usize],
            Self::Union(group) => {
                group.nodes().next().expect("a union has operands").any_leaf(leaves)
            }
            Self::Intersection(all) => all.operands[0].any_leaf(leaves),
            Self::Merge(merge) => merge.solid.any_leaf(leaves),
        }
    }

    fn for_each_leaf(&mut self, visit: &mut dyn FnMut(&mut u32)) {
        fn own<T>(node: &mut Arc<T>) -> &mut T {
            Arc::get_mut(node).expect("nodes are shared only once they are arranged")
        }
        match self {
            Self::Leaf(index) => visit(index),
            Self::Merge(merge) => own(merge).solid.for_each_leaf(visit),
            Self::Union(group) => own(group).nodes_mut().for_each(|node| node.for_each_leaf(visit)),
            Self::Intersection(intersection) => {
                let Intersection { operands, cutters, .. } = own(intersection);
                let cutters = cutters.iter_mut().flat_map(Group::nodes_mut);
                operands.iter_mut().chain(cutters).for_each(|node| node.for_each_leaf(visit));
            }
        }
    }
}

impl Group {
    #[inline(always)]
    pub fn only(&self) -> Option<&Node> {
        match (&self.bounded[..], &self.unbounded[..]) {
            ([Member { node, .. }], []) | ([], [node]) => Some(node),
            _ => None,
        }
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.unbounded.iter().chain(self.bounded.iter().map(|member| &member.node))
    }

    pub fn nodes_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        self.unbounded.iter_mut().chain(self.bounded.iter_mut().map(|member| &mut member.node))
    }
}
