//! Walks up to sixteen unrelated rays down a tree, a step of each in turn, in no order of distance.
//!
//! A ray alone spends most of its time on mispredicted branches and on waiting for memory. Here a
//! step has no branch that depends on the ray, and what a ray needs next is fetched while the
//! others take their turns.

use std::cell::Cell;

use raytile_math::{
    LANES, LaneMask,
    simd::{fearless_simd::u32x8, *},
};

use super::{Bvh, Child, MAX_DEPTH, Ray, WIDTH, single::BoxTest};
use crate::{prefetch::prefetch, rays::Rays};

/// Lies at the bottom of each stack; the root is no node's child.
const BOTTOM: Child = Child::ROOT;

#[derive(Clone, Copy)]
struct Runner {
    test: BoxTest,
    limit: f32,
    /// The place in `stack` of the ray's next node or leaf.
    top: u8,
    /// A step writes a whole node's worth of entries, whatever it keeps of them.
    stack: [u32; (MAX_DEPTH + 1) * WIDTH],
}

thread_local! {
    /// Too large to clear for each packet.
    static RUNNERS: Cell<Option<Box<[Runner; LANES]>>> = const { Cell::new(None) };
}

pub struct Relay<'a> {
    bvh: &'a Bvh,
    runners: Box<[Runner; LANES]>,
    at_node: LaneMask,
    at_leaf: LaneMask,
    /// The leaves' numbers, and how many each primitive has.
    payload: (&'a [f32], usize),
}

impl<'a> Relay<'a> {
    /// Starts `lanes` at the node `root`.
    #[inline(always)]
    pub fn new<S: Simd>(
        bvh: &'a Bvh,
        payload: (&'a [f32], usize),
        rays: &Rays<S>,
        [from, limit]: [&f32x16<S>; 2],
        (root, lanes): (Child, LaneMask),
    ) -> Self {
        let idle = || Runner { test: BoxTest::default(), limit: 0.0, top: 0, stack: [BOTTOM.0; _] };
        let mut runners = RUNNERS.take().unwrap_or_else(|| Box::new([idle(); LANES]));
        for lane in lanes.lanes() {
            let runner = &mut runners[lane];
            runner.test = BoxTest::new(Ray { rays, lane }, from[lane]);
            (runner.limit, runner.top, runner.stack[1]) = (limit[lane], 1, root.0);
        }
        Self { bvh, runners, at_node: lanes, at_leaf: LaneMask::NONE, payload }
    }

    /// Takes each ray that is at a node one step on, and returns those that were at a leaf.
    /// `None` once every ray is done.
    #[inline(always)]
    pub fn advance<S: Simd>(&mut self, simd: S) -> Option<LaneMask> {
        let (at_node, at_leaf) =
            (std::mem::take(&mut self.at_node), std::mem::take(&mut self.at_leaf));
        for lane in at_node.lanes() {
            let (index, runner) = (self.next(lane).index(), &mut self.runners[lane]);
            let (_, touched) = runner.test.children(simd, self.bvh, index, runner.limit);
            let children =
                u32x8::load_array(simd, self.bvh.nodes[index].children.map(|child| child.0));
            children.compress(touched).store_slice(&mut runner.stack[runner.top.into()..][..WIDTH]);
            runner.top += touched.to_bitmask().count_ones() as u8;
            self.go_on(lane);
        }
        (at_node | at_leaf).any().then_some(at_leaf)
    }

    /// The node or leaf that a ray is at.
    #[inline(always)]
    pub fn next(&self, lane: usize) -> Child {
        let runner = &self.runners[lane];
        Child(runner.stack[usize::from(runner.top)])
    }

    /// Sends a ray on to its next node or leaf. A ray that is not sent on from a leaf is done.
    #[inline(always)]
    pub fn go_on(&mut self, lane: usize) {
        self.runners[lane].top -= 1;
        let next = self.next(lane);
        self.at_leaf.0 |= u16::from(next.is_leaf()) << lane;
        self.at_node.0 |= u16::from(!next.is_leaf() & (next != BOTTOM)) << lane;
        let node = self.bvh.nodes.as_ptr().wrapping_add(next.index()).cast::<u8>();
        let block =
            self.payload.0.as_ptr().wrapping_add(next.index() * self.payload.1).cast::<u8>();
        prefetch::<5>(std::hint::select_unpredictable(next.is_leaf(), block, node));
    }

    #[inline(always)]
    pub fn finish(self) {
        RUNNERS.set(Some(self.runners));
    }
}
