//! Builds a tree for each slice of the shutter.

use rayon::prelude::*;
use raytile_math::Lanes;

use super::{
    Bounds, Bvh, WIDTH,
    collapse::Branch,
    layout::{Layout, Part, union},
    slice_times,
    split::{Effort, Reference, Rules},
};
use crate::rays::ROUNDING;

/// Fills the columns of a leaf that hold no primitive.
pub const NO_PRIMITIVE: u32 = u32::MAX;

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
    /// Likewise, but half as many, since each will take two columns.
    Pairs,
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
    let is_short = count <= MOST_THOROUGH && half_time == 0.0;
    let effort = if is_short { Effort::Thorough } else { Effort::Quick };
    let rules = Rules { effort, run: if leaf_size == LeafSize::Pairs { WIDTH / 2 } else { WIDTH } };
    let mut draft = Draft::at(0.0, count, rules, &bounds);
    let slices = draft.slices_needed(leaf_size, half_time, &bounds);
    let mut bvh = Bvh {
        half_time,
        slice_rate: 0.5 * slices as f32 / half_time,
        typical_leaf_size: draft.typical_leaf_size(leaf_size),
        ..Bvh::default()
    };
    let (mut part, mut leaves, mut all) = (Part::default(), Vec::new(), Bounds::empty());
    for slice in 0..slices {
        let times @ [from, to] = slice_times(slice, slices, half_time);
        if slices > 1 {
            drop(draft);
            draft = Draft::at(from.midpoint(to), count, rules, &bounds);
        }
        let references = &draft.references;
        let layout = Layout { references, bounds: &bounds, leaf_size, half_time, times };
        let root = layout.root(&mut part, &draft.tree);
        leaves.par_extend(part.runs.par_drain(..).with_min_len(1 << 8).map(|run| {
            let primitive =
                |column: usize| Some(references[run.clone()].get(column)?.index() as u32);
            Lanes(std::array::from_fn(|column| primitive(column).unwrap_or(NO_PRIMITIVE)))
        }));
        bvh.roots.push(root.child);
        bvh.depth = bvh.depth.max(root.depth);
        all = all.union(root.ends[0]).union(root.ends[1]);
    }
    if count > 0 {
        bvh.corners = all.padded(ROUNDING * all.magnitude()).corners();
    }
    let Part { nodes, rates, parents, .. } = part;
    Built { bvh: Bvh { nodes, rates, parents, ..bvh }, leaves }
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
        rules: Rules,
        bounds: &(impl Fn(usize, [f32; 2]) -> [Bounds; 2] + Sync),
    ) -> Self {
        let reference = |index: usize| Reference::new(bounds(index, [time; 2])[0], index);
        let mut references: Vec<Reference> =
            (0..count).into_par_iter().with_min_len(1 << 12).map(reference).collect();
        Self { tree: Branch::new(&mut references, rules), references }
    }

    /// Places spread evenly over the tree's order.
    fn sample(&self) -> impl Iterator<Item = usize> {
        (0..self.references.len()).step_by(self.references.len() / SAMPLED_LEAVES + 1)
    }

    fn typical_leaf_size(&self, leaf_size: LeafSize) -> f32 {
        let size = |place: usize| match leaf_size {
            LeafSize::Single => self.references[place].0.longest_side(),
            LeafSize::Wide | LeafSize::Pairs => self.tree.leaf_at(place).bounds.longest_side(),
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
                && (leaf_size != LeafSize::Single || apart <= MOST_OWN_GROWTH * least[1])
        };
        (1..most).find(is_enough).unwrap_or(most)
    }
}
