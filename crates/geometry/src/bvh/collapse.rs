//! Binary trees, and the cheapest way to gather their branches into wide nodes: Ylitie, Karras and
//! Laine, "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs" (2017).

use std::ops::Range;

use arrayvec::ArrayVec;

use super::{
    Bounds, WIDTH,
    split::{Reference, Rules, middle, split},
};

/// A run with more primitives than this shares its halves out among threads.
const PARALLEL_SIZE: usize = 1 << 12;

/// Below this depth runs are simply halved, so that no input makes a build quadratic.
const BALANCED_DEPTH: usize = 64;

pub(super) struct Branch {
    pub bounds: Bounds,
    /// The places of its references.
    pub run: Range<usize>,
    /// `None` for a leaf.
    fork: Option<Box<Fork>>,
}

struct Fork {
    halves: [Branch; 2],
    /// The least area of all the wide nodes within, if the branch may take 1, 2, … slots above.
    costs: [f32; WIDTH],
}

impl Branch {
    /// Builds a tree over references, and leaves them in its order.
    pub fn new(references: &mut [Reference], rules: Rules) -> Self {
        Self::grow(references, rules, 0, 0)
    }

    fn grow(references: &mut [Reference], rules: Rules, first: usize, depth: usize) -> Self {
        let run = first..first + references.len();
        if run.len() <= rules.run {
            let bounds = references.iter().fold(Bounds::empty(), |all, each| all.union(each.0));
            return Self { bounds, run, fork: None };
        }
        let length = if depth < BALANCED_DEPTH {
            split(references, rules)
        } else {
            middle(references, rules)
        };
        let (low, high) = references.split_at_mut(length);
        let mut low = || Self::grow(low, rules, first, depth + 1);
        let mut high = || Self::grow(high, rules, first + length, depth + 1);
        let (low, high) =
            if run.len() > PARALLEL_SIZE { rayon::join(low, high) } else { (low(), high()) };

        let bounds = low.bounds.union(high.bounds);
        let mut costs = [f32::MAX; WIDTH];
        for (extra, &own) in low.costs().iter().enumerate() {
            for (cost, &other) in costs[extra + 1..].iter_mut().zip(high.costs()) {
                *cost = if own + other < *cost { own + other } else { *cost };
            }
        }
        let as_node = bounds.half_area() + costs[WIDTH - 1];
        let costs = costs.map(|cost| cost.min(as_node));
        Self { bounds, run, fork: Some(Box::new(Fork { halves: [low, high], costs })) }
    }

    fn costs(&self) -> &[f32; WIDTH] {
        self.fork.as_ref().map_or(&[0.0; WIDTH], |fork| &fork.costs)
    }

    pub fn is_leaf(&self) -> bool {
        self.fork.is_none()
    }

    /// The leaf that holds a place.
    pub fn leaf_at(&self, place: usize) -> &Self {
        self.fork.as_ref().map_or(self, |fork| {
            fork.halves[usize::from(place >= fork.halves[1].run.start)].leaf_at(place)
        })
    }

    /// The children of the wide node that stands for this branch.
    pub fn children(&self) -> ArrayVec<&Self, WIDTH> {
        let mut children = ArrayVec::new();
        self.spread(WIDTH, &mut children);
        children
    }

    /// Shares out `slots` between the halves.
    fn spread<'a>(&'a self, slots: usize, children: &mut ArrayVec<&'a Self, WIDTH>) {
        let Some(Fork { halves: [low, high], .. }) = self.fork.as_deref() else {
            return children.push(self);
        };
        let cost = |share: usize| low.costs()[share - 1] + high.costs()[slots - share - 1];
        let share = (1..slots).min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(1);
        for (half, slots) in [(low, share), (high, slots - share)] {
            // Where nothing has any area, as along a line, more slots are still better.
            let is_node = slots == 1 || half.costs()[slots - 1] == half.costs()[0];
            if is_node && (slots == 1 || half.costs()[0] > 0.0) {
                children.push(half);
            } else {
                half.spread(slots, children);
            }
        }
    }
}

impl Drop for Branch {
    /// Forks lie all over memory, so freeing them takes as long as laying them out.
    fn drop(&mut self) {
        if self.run.len() > PARALLEL_SIZE
            && let Some(fork) = self.fork.take()
        {
            let [low, high] = fork.halves;
            rayon::join(|| drop(low), || drop(high));
        }
    }
}
