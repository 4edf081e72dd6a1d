//! Lays out a binary tree as wide nodes, depth first.

use std::ops::Range;

use arrayvec::ArrayVec;
use rayon::prelude::*;
use raytile_math::Lanes;

use super::{Bounds, Child, LeafSize, Node, Sides, WIDTH, collapse::Branch, split::Reference};
use crate::rays::ROUNDING;

/// The low side of an unused slot: beyond the horizon, yet finite in every product.
const FAR_AWAY: f32 = 1e19;

/// A root over more primitives than this shares its children out among threads.
const PARALLEL_SIZE: usize = 1 << 14;

/// Some of a tree. The first three lists are as in [`super::Bvh`].
#[derive(Default)]
pub(super) struct Part {
    pub nodes: Vec<Node>,
    pub rates: Vec<Sides>,
    pub parents: Vec<u32>,
    /// The places of the references of each wide leaf.
    pub runs: Vec<Range<usize>>,
}

/// A finished node or leaf.
pub(super) struct Placed {
    pub child: Child,
    /// Its bounds at both ends of the slice.
    pub ends: [Bounds; 2],
    pub depth: usize,
}

/// What is to be laid out: the tree of one slice of the shutter.
pub(super) struct Layout<'a, F> {
    pub references: &'a [Reference],
    pub bounds: &'a F,
    pub leaf_size: LeafSize,
    pub half_time: f32,
    pub times: [f32; 2],
}

impl<F: Fn(usize, [f32; 2]) -> [Bounds; 2] + Sync> Layout<'_, F> {
    pub fn root(&self, part: &mut Part, root: &Branch) -> Placed {
        let apart = |&branch: &&Branch| {
            let mut own = Part::default();
            self.is_node(branch).then(|| (self.node(&mut own, branch), own))
        };
        if root.run.len() <= PARALLEL_SIZE {
            return self.node(part, root);
        }
        let parts: Vec<Option<(Placed, Part)>> = root.children().par_iter().map(apart).collect();
        part.nodes
            .reserve(parts.iter().flatten().map(|(_, own)| own.nodes.len()).sum::<usize>() + 1);
        let mut parts = parts.into_iter().flatten();
        self.node_with(part, root, |part, _| {
            let (placed, own) = parts.next().expect("each node among the children is laid out");
            Placed { child: part.append(own), ..placed }
        })
    }

    fn is_node(&self, branch: &Branch) -> bool {
        !branch.is_leaf() || self.leaf_size == LeafSize::Single
    }

    fn node(&self, part: &mut Part, branch: &Branch) -> Placed {
        self.node_with(part, branch, |part, child| self.node(part, child))
    }

    /// Adds a node, and has `below` add those among its children.
    fn node_with(
        &self,
        part: &mut Part,
        branch: &Branch,
        mut below: impl FnMut(&mut Part, &Branch) -> Placed,
    ) -> Placed {
        let index = part.nodes.len();
        part.nodes.push(Node::EMPTY);
        if self.half_time != 0.0 {
            part.rates.push(Sides::default());
        }
        let mut children: ArrayVec<Placed, WIDTH> = ArrayVec::new();
        if branch.is_leaf() && self.leaf_size == LeafSize::Single {
            let run = self.references[branch.run.clone()].chunks(1);
            children.extend(run.map(|one| self.leaf(one[0].index(), one, one[0].0)));
        } else {
            for branch in branch.children().into_iter().filter(|branch| !branch.run.is_empty()) {
                children.push(if self.is_node(branch) {
                    below(part, branch)
                } else {
                    part.parents.push((index * WIDTH + children.len()) as u32);
                    part.runs.push(branch.run.clone());
                    let run = &self.references[branch.run.clone()];
                    self.leaf(part.parents.len() - 1, run, branch.bounds)
                });
            }
        }
        for (slot, child) in children.iter().enumerate() {
            self.attach(part, index, slot, child);
        }
        let below = children.iter().map(|child| child.depth).max().unwrap_or_default();
        Placed {
            child: Child::node(index),
            ends: union(children.iter().map(|child| child.ends)),
            depth: below + 1,
        }
    }

    /// A leaf over a `run`, whose box is `at_rest` if nothing moves.
    fn leaf(&self, number: usize, run: &[Reference], at_rest: Bounds) -> Placed {
        let ends = if self.half_time == 0.0 {
            [at_rest; 2]
        } else {
            union(run.iter().map(|each| (self.bounds)(each.index(), self.times)))
        };
        Placed { child: Child::leaf(number), ends, depth: 0 }
    }

    /// Puts a child in a slot, its box moved outwards by the rounding error of any test within it.
    fn attach(&self, part: &mut Part, index: usize, slot: usize, placed: &Placed) {
        let [from, to] = self.times;
        let (node, [first, last]) = (&mut part.nodes[index], placed.ends);
        node.children[slot] = placed.child.0;
        let mut rate = Bounds::new([0.0; 3], [0.0; 3]);
        if let Some(rates) = part.rates.get_mut(index) {
            rate.low = (last.low - first.low) / (to - from);
            rate.high = (last.high - first.high) / (to - from);
            rates.set(slot, rate);
        }
        let middle =
            Bounds { low: first.low - rate.low * from, high: first.high - rate.high * from };
        let magnitude = first.union(last).magnitude() + rate.magnitude() * self.half_time;
        node.sides.set(slot, middle.padded(ROUNDING * magnitude));
    }
}

impl Part {
    /// Takes over a node with all that is below it, and returns that node.
    fn append(&mut self, other: Self) -> Child {
        // Leaves of single primitives have no parents listed, and so keep their numbers.
        let (nodes, leaves) = (self.nodes.len(), self.parents.len());
        let moved = |child: u32| match Child(child) {
            Child::NONE => child,
            child if child.is_leaf() => Child::leaf(child.index() + leaves).0,
            child => Child::node(child.index() + nodes).0,
        };
        let renumbered = |node: Node| Node { children: Lanes(node.children.0.map(moved)), ..node };
        self.nodes.extend(other.nodes.into_iter().map(renumbered));
        self.rates.extend(other.rates);
        self.parents.extend(other.parents.iter().map(|place| place + (nodes * WIDTH) as u32));
        self.runs.extend(other.runs);
        Child::node(nodes)
    }
}

impl Node {
    const EMPTY: Self = {
        let (low, high) = ([FAR_AWAY; WIDTH], [-FAR_AWAY; WIDTH]);
        let sides = Sides([low, high, low, high, low, high]);
        Self { sides, children: Lanes::splat(Child::NONE.0) }
    };
}

impl Sides {
    fn set(&mut self, slot: usize, bounds: Bounds) {
        let corners = bounds.corners();
        for (row, sides) in self.0.iter_mut().enumerate() {
            sides[slot] = corners[row % 2][row / 2];
        }
    }
}

pub(super) fn union(all: impl Iterator<Item = [Bounds; 2]>) -> [Bounds; 2] {
    all.fold([Bounds::empty(); 2], |all, ends| [all[0].union(ends[0]), all[1].union(ends[1])])
}
