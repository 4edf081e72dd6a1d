//! Builds a tree for each slice of the shutter, and lays out its nodes.

use arrayvec::ArrayVec;
use rayon::prelude::*;
use raytile_math::Lanes;

use super::{
    Bounds, Bvh, Child, Node, Sides, WIDTH,
    collapse::Branch,
    slice_times,
    split::{Effort, Reference},
};
use crate::rays::ROUNDING;

/// Fills the columns of a leaf that hold no primitive.
pub const NO_PRIMITIVE: u32 = u32::MAX;

/// The low side of an unused slot: beyond the horizon, yet finite in every product.
const FAR_AWAY: f32 = 1e19;

/// The shutter is sliced until no leaf's area grows, on average, by more than this within a slice.
const MOST_GROWTH: f32 = 2.0;
/// Nor that of a single object, which is dear to visit, by more than this.
const MOST_OWN_GROWTH: f32 = 1.5;
const MOST_SLICES: usize = 32;
/// Every slice holds every primitive, so there are more than two only up to this total.
const MOST_SLICED: usize = 1 << 23;

/// Up to this many still primitives, a build is too short to be worth hurrying.
const MOST_THOROUGH: usize = 1 << 18;

/// How many leaves stand for all, in estimates.
const SAMPLED_LEAVES: usize = 256;

/// How many primitives a leaf holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LeafSize {
    /// One, whose number the leaf has.
    Single,
    /// Up to [`WIDTH`], which are listed in [`Built::leaves`].
    Wide,
}

pub struct Built {
    pub bvh: Bvh,
    /// The primitives of each wide leaf.
    pub leaves: Vec<Lanes<u32>>,
}

/// Builds a tree for the times from `-half_time` to `half_time`; pass 0 if nothing moves.
///
/// `bounds` gives a primitive's boxes at two times, whose blend holds it in between.
pub fn build(
    count: usize,
    leaf_size: LeafSize,
    half_time: f32,
    bounds: impl Fn(usize, [f32; 2]) -> [Bounds; 2] + Sync,
) -> Built {
    let mut layout = Layout {
        leaf_size,
        bounds: &bounds,
        bvh: Bvh::default(),
        leaves: Vec::new(),
        ends: Vec::new().into_iter(),
    };
    layout.bvh.half_time = half_time;
    let is_short = count <= MOST_THOROUGH && half_time == 0.0;
    let effort = if is_short { Effort::Thorough } else { Effort::Quick };
    let mut draft = Draft::at(0.0, count, effort, &bounds);
    let slices = draft.slices_needed(leaf_size, half_time, &bounds);
    layout.bvh.slice_rate = 0.5 * slices as f32 / half_time;
    layout.bvh.typical_leaf_size = draft.typical_leaf_size(leaf_size);
    let mut all = Bounds::empty();
    for slice in 0..slices {
        let times @ [from, to] = slice_times(slice, slices, half_time);
        if slices > 1 {
            drop(draft);
            draft = Draft::at(from.midpoint(to), count, effort, &bounds);
        }
        layout.start_slice(&draft, times);
        let root = layout.node(&draft, &draft.tree, times);
        layout.bvh.roots.push(root.child);
        layout.bvh.depth = layout.bvh.depth.max(root.depth);
        all = all.union(root.ends[0]).union(root.ends[1]);
    }
    if count > 0 {
        layout.bvh.corners = all.padded(ROUNDING * all.magnitude()).corners();
    }
    Built { bvh: layout.bvh, leaves: layout.leaves }
}

/// A binary tree over the primitives as they are at one moment.
struct Draft {
    references: Vec<Reference>,
    tree: Branch,
}

impl Draft {
    fn at(
        time: f32,
        count: usize,
        effort: Effort,
        bounds: &(impl Fn(usize, [f32; 2]) -> [Bounds; 2] + Sync),
    ) -> Self {
        let reference = |index: usize| Reference::new(bounds(index, [time; 2])[0], index);
        let mut references: Vec<Reference> =
            (0..count).into_par_iter().with_min_len(1 << 12).map(reference).collect();
        Self { tree: Branch::new(&mut references, effort), references }
    }

    /// Places spread evenly over the tree's order.
    fn sample(&self) -> impl Iterator<Item = usize> {
        (0..self.references.len()).step_by(self.references.len() / SAMPLED_LEAVES + 1)
    }

    fn typical_leaf_size(&self, leaf_size: LeafSize) -> f32 {
        let size = |place: usize| match leaf_size {
            LeafSize::Single => self.references[place].0.longest_side(),
            LeafSize::Wide => self.tree.leaf_at(place).bounds.longest_side(),
        };
        let mut sizes: Vec<f32> = self.sample().map(size).collect();
        sizes.sort_by(f32::total_cmp);
        sizes.get(sizes.len() / 2).copied().unwrap_or_default()
    }

    /// Neighbours that fly apart or swing round make a leaf grow, the less the shorter the time.
    fn slices_needed(
        &self,
        leaf_size: LeafSize,
        half_time: f32,
        bounds: &impl Fn(usize, [f32; 2]) -> [Bounds; 2],
    ) -> usize {
        if half_time == 0.0 || self.tree.is_leaf() {
            return 1;
        }
        let leaves: Vec<_> = self
            .sample()
            .map(|place| &self.references[self.tree.leaf_at(place).run.clone()])
            .collect();
        // The area of the leaves' boxes, and that of their primitives' own.
        let areas = |reach: f32| {
            let ends = |each: &Reference| bounds(each.index(), [-reach, reach]);
            let together = leaves.iter().flat_map(|run| union(run.iter().map(ends)));
            let apart = leaves.iter().flat_map(|run| ends(&run[0]));
            [together.map(Bounds::half_area).sum::<f32>(), apart.map(Bounds::half_area).sum()]
        };
        let (most, least) =
            ((MOST_SLICED / self.references.len()).clamp(2, MOST_SLICES), areas(0.0));
        let is_enough = |slices: &usize| {
            let [together, apart] = areas(half_time / *slices as f32);
            together <= MOST_GROWTH * least[0]
                && (leaf_size == LeafSize::Wide || apart <= MOST_OWN_GROWTH * least[1])
        };
        (1..most).find(is_enough).unwrap_or(most)
    }
}

/// A finished node or leaf.
struct Placed {
    child: Child,
    /// Its bounds at both ends of the slice.
    ends: [Bounds; 2],
    depth: usize,
}

struct Layout<'a, F> {
    leaf_size: LeafSize,
    bounds: &'a F,
    bvh: Bvh,
    leaves: Vec<Lanes<u32>>,
    /// If anything moves, the bounds of the wide leaves that have yet to be placed.
    ends: std::vec::IntoIter<[Bounds; 2]>,
}

impl<F: Fn(usize, [f32; 2]) -> [Bounds; 2] + Sync> Layout<'_, F> {
    /// Does in parallel what there is to do for each primitive.
    fn start_slice(&mut self, draft: &Draft, times: [f32; 2]) {
        if self.leaf_size == LeafSize::Single || draft.references.is_empty() {
            return;
        }
        let (mut runs, bounds) = (Vec::new(), self.bounds);
        draft.tree.for_each_leaf(&mut |leaf| runs.push(&draft.references[leaf.run.clone()]));
        let runs = runs.par_iter().with_min_len(1 << 8);
        self.leaves.par_extend(runs.clone().map(|run| {
            Lanes(std::array::from_fn(|column| {
                run.get(column).map_or(NO_PRIMITIVE, |each| each.index() as u32)
            }))
        }));
        if self.bvh.half_time != 0.0 {
            let ends = runs.map(|run| union(run.iter().map(|each| bounds(each.index(), times))));
            self.ends = ends.collect::<Vec<_>>().into_iter();
        }
    }

    fn node(&mut self, draft: &Draft, branch: &Branch, times: [f32; 2]) -> Placed {
        let index = self.bvh.nodes.len();
        self.bvh.nodes.push(Node::EMPTY);
        if self.bvh.half_time != 0.0 {
            self.bvh.rates.push(Sides::default());
        }
        let mut children: ArrayVec<Placed, WIDTH> = ArrayVec::new();
        if branch.is_leaf() && self.leaf_size == LeafSize::Single {
            children.extend(draft.references[branch.run.clone()].iter().map(|each| Placed {
                child: Child::leaf(each.index()),
                ends: if self.bvh.half_time == 0.0 {
                    [each.0; 2]
                } else {
                    (self.bounds)(each.index(), times)
                },
                depth: 0,
            }));
        } else {
            for branch in branch.children().into_iter().filter(|branch| !branch.run.is_empty()) {
                children.push(if branch.is_leaf() && self.leaf_size == LeafSize::Wide {
                    self.bvh.parents.push((index * WIDTH + children.len()) as u32);
                    let ends = self.ends.next().unwrap_or([branch.bounds; 2]);
                    Placed { child: Child::leaf(self.bvh.parents.len() - 1), ends, depth: 0 }
                } else {
                    self.node(draft, branch, times)
                });
            }
        }
        for (slot, child) in children.iter().enumerate() {
            self.attach(index, slot, child, times);
        }
        let below = children.iter().map(|child| child.depth).max().unwrap_or_default();
        Placed {
            child: Child::node(index),
            ends: union(children.iter().map(|child| child.ends)),
            depth: below + 1,
        }
    }

    /// Puts a child in a slot, its box moved outwards by the rounding error of any test within it.
    fn attach(&mut self, index: usize, slot: usize, placed: &Placed, [from, to]: [f32; 2]) {
        let (node, [first, last]) = (&mut self.bvh.nodes[index], placed.ends);
        node.children[slot] = placed.child.0;
        let mut rate = Bounds::new([0.0; 3], [0.0; 3]);
        if let Some(rates) = self.bvh.rates.get_mut(index) {
            rate.low = (last.low - first.low) / (to - from);
            rate.high = (last.high - first.high) / (to - from);
            rates.set(slot, rate);
        }
        let middle =
            Bounds { low: first.low - rate.low * from, high: first.high - rate.high * from };
        let magnitude = first.union(last).magnitude() + rate.magnitude() * self.bvh.half_time;
        node.sides.set(slot, middle.padded(ROUNDING * magnitude));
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

fn union(all: impl Iterator<Item = [Bounds; 2]>) -> [Bounds; 2] {
    all.fold([Bounds::empty(); 2], |all, ends| [all[0].union(ends[0]), all[1].union(ends[1])])
}
