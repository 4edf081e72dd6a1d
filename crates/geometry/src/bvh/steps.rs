//! Lists of walkers and where they are, which are filled and filtered sixteen at a time.

use raytile_math::{LANES, LaneMask, compress, simd::*};

use super::{Child, WALKERS, stacks::lane_numbers};

/// A walker at a node or a leaf.
#[derive(Clone, Copy)]
pub struct Step {
    /// A frustum has its packet's number, and a ray that of its lane in the whole batch.
    pub walker: usize,
    /// The number of the node or leaf.
    pub place: usize,
}

/// A list of steps, with room to write a whole vector past its end.
#[repr(align(64))]
pub struct Steps {
    walkers: [u32; WALKERS + LANES],
    children: [u32; WALKERS + LANES],
    /// Room for [`Self::filter`].
    marks: [u32; WALKERS],
    len: usize,
}

impl Default for Steps {
    fn default() -> Self {
        Self { walkers: [0; _], children: [0; _], marks: [0; _], len: 0 }
    }
}

impl Steps {
    #[inline(always)]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Step> {
        self.since(0)
    }

    /// The steps from the `first` on.
    #[inline(always)]
    pub(super) fn since(&self, first: usize) -> impl ExactSizeIterator<Item = Step> {
        let steps = self.walkers[first..self.len].iter().zip(&self.children[first..self.len]);
        steps.map(|(&walker, &child)| Step {
            walker: walker as usize % WALKERS,
            place: Child(child).index(),
        })
    }

    #[inline(always)]
    pub(super) fn extend<S: Simd>(
        &mut self,
        walkers: u32x16<S>,
        children: u32x16<S>,
        wanted: mask32x16<S>,
    ) {
        compress(walkers, wanted, &mut self.walkers[self.len..]);
        self.len += compress(children, wanted, &mut self.children[self.len..]);
    }

    /// Appends those of sixteen steps of `other`, from the `first` on, that are marked.
    #[inline(always)]
    fn extend_marked<S: Simd>(&mut self, other: &Self, first: usize, marks: mask32x16<S>) {
        let simd = marks.token();
        let wanted = marks & lane_numbers(simd).simd_lt((other.len - first) as u32);
        self.extend(row(simd, &other.walkers, first), row(simd, &other.children, first), wanted);
    }

    /// Moves the walkers of `other` here, without their places.
    #[inline(always)]
    pub(super) fn take_walkers<S: Simd>(&mut self, simd: S, other: &mut Self) {
        for first in (0..other.len).step_by(LANES) {
            let room = &mut self.walkers[self.len + first..][..LANES];
            row(simd, &other.walkers, first).store_slice(room);
        }
        self.len += std::mem::take(&mut other.len);
    }

    /// Becomes the walkers of `other`, each at its `next` child.
    #[inline(always)]
    pub(super) fn pop_for(&mut self, other: &Self, mut next: impl FnMut(usize) -> Child) {
        self.set(other.iter().map(|step| (step.walker as u32, next(step.walker))));
    }

    /// Replaces each walker's number with the child that it stands for.
    #[inline(always)]
    pub(super) fn look_up(&mut self, child: impl Fn(usize, usize) -> Child) {
        for (&walker, number) in self.walkers[..self.len].iter().zip(&mut self.children) {
            *number = child(walker as usize % WALKERS, *number as usize).0;
        }
    }

    /// Appends each step to the list for nodes or to that for leaves.
    #[inline(always)]
    pub(super) fn partition<S: Simd>(&self, simd: S, at_node: &mut Self, at_leaf: &mut Self) {
        for first in (0..self.len).step_by(LANES) {
            let children = row(simd, &self.children, first);
            at_node.extend_marked(self, first, (children & Child::NODE).simd_ne(0));
            at_leaf.extend_marked(self, first, (children & Child::LEAF).simd_ne(0));
        }
    }

    /// Appends the steps of `other` that are at [`Child::AGAIN`].
    #[inline(always)]
    pub(super) fn extend_again<S: Simd>(&mut self, simd: S, other: &Self) {
        for first in (0..other.len).step_by(LANES) {
            let is_again = row(simd, &other.children, first).simd_eq(Child::AGAIN.0);
            self.extend_marked(other, first, is_again);
        }
    }

    /// Becomes these walkers at these children.
    #[inline(always)]
    pub(super) fn set(&mut self, steps: impl ExactSizeIterator<Item = (u32, Child)>) {
        self.len = steps.len();
        for ((walker, child), step) in self.walkers.iter_mut().zip(&mut self.children).zip(steps) {
            (*walker, *child) = (step.0, step.1.0);
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Appends some rays of a packet, at one leaf.
    #[inline(always)]
    pub fn add_rays<S: Simd>(&mut self, simd: S, packet: usize, leaf: usize, lanes: LaneMask) {
        let walkers = lane_numbers(simd) + (packet * LANES) as u32;
        let leaves = u32x16::splat(simd, Child::leaf(leaf).0);
        leaves.store_slice(&mut self.children[self.len..][..LANES]);
        self.len += compress(walkers, lanes.load(simd), &mut self.walkers[self.len..]);
    }

    /// Appends one walker at some `slots` of a node's `children`.
    #[inline(always)]
    pub(super) fn add_places<S: Simd>(
        &mut self,
        walker: usize,
        children: u32x16<S>,
        slots: LaneMask,
    ) {
        let simd = children.token();
        u32x16::splat(simd, walker as u32).store_slice(&mut self.walkers[self.len..][..LANES]);
        self.len += compress(children, slots.load(simd), &mut self.children[self.len..]);
    }

    /// Appends a step if it is `wanted`, without a branch.
    #[inline(always)]
    pub fn push_if(&mut self, wanted: bool, walker: usize, child: Child) {
        (self.walkers[self.len], self.children[self.len]) = (walker as u32, child.0);
        self.len += usize::from(wanted);
    }

    /// Keeps some walkers, without their places.
    #[inline(always)]
    pub(super) fn retain(&mut self, mut is_kept: impl FnMut(usize) -> bool) {
        for index in 0..std::mem::take(&mut self.len) {
            let walker = self.walkers[index];
            self.walkers[self.len] = walker;
            self.len += usize::from(is_kept(walker as usize % WALKERS));
        }
    }

    /// Whether a packet's rays might not fit.
    #[inline(always)]
    pub fn is_nearly_full(&self) -> bool {
        self.len > WALKERS - LANES
    }

    /// Becomes the steps of `other` that pass a test.
    #[inline(always)]
    pub fn filter<S: Simd>(&mut self, simd: S, other: &Self, test: impl Fn(Step) -> bool) {
        for (mark, step) in self.marks.iter_mut().zip(other.iter()) {
            *mark = test(step).into();
        }
        self.len = 0;
        for first in (0..other.len).step_by(LANES) {
            self.extend_marked(other, first, row(simd, &self.marks, first).simd_ne(0));
        }
    }
}

#[inline(always)]
fn row<S: Simd>(simd: S, values: &[u32], first: usize) -> u32x16<S> {
    u32x16::from_slice(simd, &values[first..first + LANES])
}
