//! Builds a tree from the top down, with subtrees in parallel.

use std::ops::Range;

use arrayvec::ArrayVec;
use rayon::prelude::*;

use super::{
    Bvh, Child, MAX_DEPTH, Node, Sides, WIDTH,
    split::{Bounds, Reference, bounds_of, halve, split},
};
use crate::rays::ROUNDING;

/// A subtree with more primitives than this shares its children out among threads.
const PARALLEL_SIZE: usize = 1 << 13;

/// Below this depth runs are simply halved, which ends any run within [`MAX_DEPTH`].
const BALANCED_DEPTH: usize = MAX_DEPTH - 12;

/// The low side of an unused slot: beyond the horizon, yet finite in every product.
const FAR_AWAY: f32 = 1e19;

pub struct Built {
    pub bvh: Bvh,
    /// The primitive in each slot. A leaf is a run of slots.
    pub order: Vec<u32>,
    /// Every leaf, by ascending slot.
    pub leaves: Vec<Child>,
}

/// Builds a tree with at most `leaf_size` primitives in a leaf.
///
/// `bounds` gives a primitive's box at times `-half_time` and `half_time`; pass 0 if nothing moves.
pub fn build(
    count: usize,
    leaf_size: usize,
    half_time: f32,
    bounds: impl Fn(usize) -> [Bounds; 2] + Sync,
) -> Built {
    let reference = |index: usize| {
        let [opening, closing] = bounds(index);
        Reference::new(opening.halfway_to(closing), index as u32)
    };
    let mut references: Vec<Reference> =
        (0..count).into_par_iter().with_min_len(PARALLEL_SIZE).map(reference).collect();
    let mut tree = Subtree::default();
    let builder = Builder { leaf_size, half_time, bounds: &bounds };
    let (_, [opening, closing]) = builder.node(&mut references, 0, 0, &mut tree);
    let corners = if count == 0 { [[0.0; 3]; 2] } else { padded([opening.union(closing); 2])[0] };
    let order = references.par_iter().with_min_len(PARALLEL_SIZE).map(|each| each.index());
    Built {
        bvh: Bvh { nodes: tree.nodes, rates: tree.rates, corners },
        order: order.collect(),
        leaves: tree.leaves,
    }
}

#[derive(Default)]
struct Subtree {
    nodes: Vec<Node>,
    rates: Vec<Sides>,
    leaves: Vec<Child>,
}

impl Subtree {
    /// Takes over the nodes of `other`, and returns what its `root` is called here.
    fn adopt(&mut self, other: Self, root: Child) -> Child {
        let base = self.nodes.len();
        let renamed =
            |child: Child| if child.is_leaf() { child } else { Child::node(base + child.index()) };
        let nodes = other.nodes.into_iter();
        self.nodes.extend(nodes.map(|node| Node { children: node.children.map(renamed), ..node }));
        self.rates.extend(other.rates);
        self.leaves.extend(other.leaves);
        renamed(root)
    }
}

/// A finished child, with its bounds as the shutter opens and closes.
type Branch = (Child, [Bounds; 2]);

struct Builder<'a> {
    leaf_size: usize,
    half_time: f32,
    bounds: &'a (dyn Fn(usize) -> [Bounds; 2] + Sync),
}

impl Builder<'_> {
    /// Builds a leaf or a node over `run`, whose first primitive has slot `first`.
    fn branch(
        &self,
        run: &mut [Reference],
        first: usize,
        depth: usize,
        tree: &mut Subtree,
    ) -> Branch {
        if run.len() > self.leaf_size {
            return self.node(run, first, depth, tree);
        }
        let leaf = Child::leaf(first..first + run.len());
        tree.leaves.push(leaf);
        if self.half_time == 0.0 {
            return (leaf, [bounds_of(run); 2]);
        }
        (leaf, union(run.iter().map(|reference| (self.bounds)(reference.index() as usize))))
    }

    fn node(
        &self,
        run: &mut [Reference],
        first: usize,
        depth: usize,
        tree: &mut Subtree,
    ) -> Branch {
        let is_large = run.len() > PARALLEL_SIZE;
        let mut parts: ArrayVec<(usize, &mut [Reference]), WIDTH> = ArrayVec::new();
        let ranges = self.divide(run, depth);
        let mut rest = run;
        for range in ranges {
            let part = rest.split_off_mut(..range.len()).expect("the ranges tile the run");
            parts.push((first + range.start, part));
        }

        let index = tree.nodes.len();
        tree.nodes.push(Node::EMPTY);
        if self.half_time != 0.0 {
            tree.rates.push(Sides([[0.0; WIDTH]; 6]));
        }
        let branches: ArrayVec<Branch, WIDTH> = if is_large {
            let apart = parts.par_iter_mut().with_max_len(1).map(|(first, part)| {
                let mut subtree = Subtree::default();
                (self.branch(part, *first, depth + 1, &mut subtree), subtree)
            });
            let subtrees = apart.collect::<Vec<_>>().into_iter();
            subtrees.map(|((root, ends), subtree)| (tree.adopt(subtree, root), ends)).collect()
        } else {
            parts
                .into_iter()
                .map(|(first, part)| self.branch(part, first, depth + 1, tree))
                .collect()
        };
        for (slot, &branch) in branches.iter().enumerate() {
            self.attach(tree, index, slot, branch);
        }
        (Child::node(index), union(branches.into_iter().map(|(_, ends)| ends)))
    }

    /// Cuts a run into a node's children, by splitting the widest again and again.
    fn divide(&self, run: &mut [Reference], depth: usize) -> ArrayVec<Range<usize>, WIDTH> {
        let is_balanced = depth >= BALANCED_DEPTH;
        let mut parts: ArrayVec<(Range<usize>, f32), WIDTH> = ArrayVec::new();
        parts.extend((!run.is_empty()).then_some((0..run.len(), 0.0)));
        while !parts.is_full() {
            let splittable = (0..parts.len()).filter(|&part| parts[part].0.len() > self.leaf_size);
            let Some(widest) = splittable.max_by(|&a, &b| parts[a].1.total_cmp(&parts[b].1)) else {
                break;
            };
            let Range { start, end } = parts[widest].0;
            let part = &mut run[start..end];
            let (length, halves) =
                if is_balanced { halve(part) } else { split(part, self.leaf_size) };
            let weighed = |range: Range<usize>, bounds: Bounds| {
                let weight = if is_balanced { range.len() as f32 } else { bounds.half_area() };
                (range, weight)
            };
            parts[widest] = weighed(start..start + length, halves[0]);
            parts.insert(widest + 1, weighed(start + length..end, halves[1]));
        }
        parts.into_iter().map(|(range, _)| range).collect()
    }

    fn attach(&self, tree: &mut Subtree, index: usize, slot: usize, (child, ends): Branch) {
        let node = &mut tree.nodes[index];
        node.children[slot] = child;
        node.occupied |= 1 << slot;
        let [opening, closing] = padded(ends);
        for row in 0..6 {
            let (from, to) = (opening[row % 2][row / 2], closing[row % 2][row / 2]);
            node.sides.0[row][slot] = (from + to) * 0.5;
            if let Some(rates) = tree.rates.get_mut(index) {
                rates.0[row][slot] = (to - from) * 0.5 / self.half_time;
            }
        }
    }
}

impl Node {
    const EMPTY: Self = {
        let (low, high) = ([FAR_AWAY; WIDTH], [-FAR_AWAY; WIDTH]);
        let sides = Sides([low, high, low, high, low, high]);
        Self { sides, children: [Child::ROOT; WIDTH], occupied: 0 }
    };
}

fn union(all: impl Iterator<Item = [Bounds; 2]>) -> [Bounds; 2] {
    all.fold([Bounds::empty(); 2], |all, ends| [all[0].union(ends[0]), all[1].union(ends[1])])
}

/// The corners of both boxes, moved outwards by the rounding error of any test within them.
fn padded(ends: [Bounds; 2]) -> [[[f32; 3]; 2]; 2] {
    let corners = ends.map(Bounds::corners);
    let sides = corners.as_flattened().as_flattened().iter();
    let margin = ROUNDING * sides.fold(0.0, |most: f32, side| most.max(side.abs()));
    corners.map(|[low, high]| [low.map(|side| side - margin), high.map(|side| side + margin)])
}
