//! The loops that take walkers from one leaf to the next.

use std::hint::select_unpredictable;

use raytile_math::{LANES, LaneMask, simd::*};

use super::{Contents, FEW, Walk};
use crate::bvh::{
    Child, PACKETS, Sides, Step, Steps, Trees, WALKERS, WIDTH,
    slabs::{PerWalker, Slabs},
};

impl Walk {
    #[simd]
    pub(super) fn sweep_nearest<'a, S: Simd, T: Trees<'a>, const FRUSTUMS: bool>(
        &mut self,
        simd: S,
        trees: T,
        contents: Contents,
    ) {
        let Self {
            slabs,
            far: PerWalker(far),
            stacks,
            at_node,
            at_leaf,
            has_stragglers,
            scratch: [popped, ..],
            ..
        } = self;
        if *has_stragglers {
            at_leaf.take_walkers(simd, at_node);
        }
        let stacks = &mut stacks.open();
        let nodes = |walker: usize| &trees.bvh(ray::<FRUSTUMS>(walker)).nodes;
        let range = |walker: usize| [slabs.near.0[walker], far[walker]];
        popped.pop_for(
            at_leaf,
            #[inline(always)]
            |walker| {
                let next = stacks.pop_nearest(simd, nodes(walker), walker, range(walker));
                select_unpredictable(far[walker] == Self::DONE, Child::NONE, next)
            },
        );
        at_leaf.clear();
        loop {
            let waiting = at_leaf.len();
            popped.partition(simd, at_node, at_leaf);
            prefetch::<FRUSTUMS>(trees, at_leaf.since(waiting));
            test_nodes::<S, FRUSTUMS>(
                simd,
                trees,
                slabs,
                far,
                at_node,
                #[inline(always)]
                |step, slots, distances| stacks.push(step.walker, step.place, slots, distances),
            );
            at_node.extend_again(simd, popped);
            if at_node.len() <= if contents == Contents::Objects { 0 } else { at_leaf.len() } {
                *has_stragglers = at_node.len() > 0;
                return;
            }
            popped.pop_for(
                at_node,
                #[inline(always)]
                |walker| stacks.pop_nearest(simd, nodes(walker), walker, range(walker)),
            );
            at_node.clear();
        }
    }

    #[simd]
    pub(super) fn sweep_any<'a, S: Simd, T: Trees<'a>, const FRUSTUMS: bool>(
        &mut self,
        simd: S,
        trees: T,
        contents: Contents,
    ) {
        let Self {
            slabs,
            far: PerWalker(far),
            lane_stacks: stacks,
            at_node,
            at_leaf,
            scratch: [popped, ..],
            ..
        } = self;
        at_leaf.clear();
        let (mut is_first, takes_leaves) = (true, FRUSTUMS && contents == Contents::Primitives);
        loop {
            let mut leaves = Leaves::<FRUSTUMS>::default();
            test_nodes::<S, FRUSTUMS>(
                simd,
                trees,
                slabs,
                far,
                at_node,
                #[inline(always)]
                |step, mut slots, _| {
                    if takes_leaves {
                        leaves.take(simd, trees, step, &mut slots);
                    }
                    stacks.push(step.walker, step.place, slots);
                },
            );
            if takes_leaves {
                leaves.list(simd, trees, at_node, at_leaf);
                prefetch::<FRUSTUMS>(trees, at_leaf.iter());
            }
            let is_over = (at_node.len() == 0 && !is_first)
                || (contents == Contents::Primitives && at_leaf.len() > 0);
            at_node.clear();
            if is_over {
                if at_leaf.len() == 0 {
                    stacks.clear();
                }
                return;
            }
            stacks.pop(simd, far, is_first, popped);
            popped.look_up(|walker, place| {
                trees.bvh(ray::<FRUSTUMS>(walker)).nodes[place / WIDTH].child(place)
            });
            let waiting = at_leaf.len();
            popped.partition(simd, at_node, at_leaf);
            if trees.payload(0).is_long() {
                prefetch::<FRUSTUMS>(trees, at_leaf.since(waiting));
            }
            is_first = false;
        }
    }

    /// Takes a [few](FEW) walkers to the nearest nodes that have leaves, and lists all that they touch.
    #[simd]
    pub(super) fn sweep_few<'a, S: Simd, T: Trees<'a>, const FRUSTUMS: bool>(
        &mut self,
        simd: S,
        trees: T,
    ) {
        let Self {
            slabs,
            far: PerWalker(far),
            stacks,
            at_node,
            at_leaf,
            resting,
            has_stragglers,
            ..
        } = self;
        if resting.len() == 0 {
            resting.take_walkers(simd, at_leaf);
        }
        if std::mem::take(has_stragglers) {
            resting.take_walkers(simd, at_node);
        }
        let stacks = &mut stacks.open();
        at_leaf.clear();
        while at_leaf.len() == 0 && resting.len() + at_node.len() > 0 {
            let newcomers = at_node.len();
            resting.retain(
                #[inline(always)]
                |walker| {
                    let nodes = &trees.bvh(ray::<FRUSTUMS>(walker)).nodes;
                    let next = stacks.pop_nearest(
                        simd,
                        nodes,
                        walker,
                        [slabs.near.0[walker], far[walker]],
                    );
                    let next = select_unpredictable(far[walker] == Self::DONE, Child::NONE, next);
                    at_node.push_if(next.0 & Child::NODE != 0, walker, next);
                    // Rays may have stacked leaves while they were many.
                    if !FRUSTUMS {
                        at_leaf.push_if(next.is_leaf(), walker, next);
                    }
                    next != Child::NONE
                },
            );
            for step in at_node.iter().take(newcomers) {
                resting.push_if(true, step.walker, Child::NONE);
            }
            let mut leaves = Leaves::<FRUSTUMS>::default();
            test_nodes::<S, FRUSTUMS>(
                simd,
                trees,
                slabs,
                far,
                at_node,
                #[inline(always)]
                |step, mut slots, distances| {
                    leaves.take(simd, trees, step, &mut slots);
                    stacks.push(step.walker, step.place, slots, distances);
                },
            );
            leaves.list(simd, trees, at_node, at_leaf);
            at_node.clear();
            prefetch::<FRUSTUMS>(trees, at_leaf.iter());
        }
    }

    /// As a sweep, with one queue in place of the stacks, so that even a lone walker has
    /// many steps under way.
    #[simd]
    pub(super) fn flood<'a, S: Simd, T: Trees<'a>, const FRUSTUMS: bool>(
        &mut self,
        simd: S,
        trees: T,
    ) {
        let Self {
            slabs, far: PerWalker(far), queue, at_node, at_leaf, scratch: [popped, ..], ..
        } = self;
        let most = if FRUSTUMS { PACKETS } else { WALKERS };
        at_leaf.clear();
        loop {
            for Step { walker, place } in at_node.iter() {
                let bvh = trees.bvh(ray::<FRUSTUMS>(walker));
                let (node, rates) = (&bvh.nodes[place], bvh.rates.get(place));
                let (_, touched) =
                    slabs.test::<S, FRUSTUMS>(simd, &node.sides, rates, walker, far[walker]);
                queue.push(walker, node.children.load(simd), touched);
            }
            at_node.clear();
            let waiting = at_leaf.len();
            popped.set(queue.take(most - waiting).map(|(walker, child)| {
                let is_done = far[walker as usize % WALKERS] == Self::DONE;
                (walker, select_unpredictable(is_done, Child::NONE, child))
            }));
            if popped.len() == 0 {
                return;
            }
            popped.partition(simd, at_node, at_leaf);
            prefetch::<FRUSTUMS>(trees, at_leaf.since(waiting));
        }
    }
}

/// The leaves that each of a [few](FEW) steps touches at its node.
#[derive(Default)]
struct Leaves<const FRUSTUMS: bool> {
    slots: [LaneMask; FEW],
    steps: usize,
    /// The slots that any has.
    all: LaneMask,
}

impl<const FRUSTUMS: bool> Leaves<FRUSTUMS> {
    /// Takes the leaves from among the `slots` that the next step has touched.
    #[inline(always)]
    fn take<'a, S: Simd>(
        &mut self,
        simd: S,
        trees: impl Trees<'a>,
        step: Step,
        slots: &mut LaneMask,
    ) {
        let leaves =
            *slots & trees.bvh(ray::<FRUSTUMS>(step.walker)).nodes[step.place].leaves(simd);
        self.slots[self.steps % FEW] = leaves;
        (self.steps, self.all) = (self.steps + 1, self.all | leaves);
        *slots &= !leaves;
    }

    /// This is a loop apart, so that no test of boxes waits to learn where an earlier one stores.
    #[inline(always)]
    fn list<'a, S: Simd>(
        &self,
        simd: S,
        trees: impl Trees<'a>,
        at_node: &Steps,
        at_leaf: &mut Steps,
    ) {
        if self.all.is_empty() {
            return;
        }
        for (Step { walker, place }, &slots) in at_node.iter().zip(&self.slots) {
            let children = trees.bvh(ray::<FRUSTUMS>(walker)).nodes[place].children.load(simd);
            at_leaf.add_places(walker, children, slots);
        }
    }
}

/// A ray that is in a walker's tree.
#[inline(always)]
fn ray<const FRUSTUMS: bool>(walker: usize) -> usize {
    if FRUSTUMS { walker % PACKETS * LANES } else { walker }
}

#[inline(always)]
fn prefetch<'a, const FRUSTUMS: bool>(trees: impl Trees<'a>, leaves: impl Iterator<Item = Step>) {
    for Step { walker, place } in leaves {
        trees.payload(ray::<FRUSTUMS>(walker)).prefetch(place);
    }
}

/// Tells `push` which children of its node each walker touches, and where it enters them.
#[inline(always)]
fn test_nodes<'a, S: Simd, const FRUSTUMS: bool>(
    simd: S,
    trees: impl Trees<'a>,
    slabs: &Slabs,
    far: &[f32; WALKERS],
    at_node: &Steps,
    mut push: impl FnMut(Step, LaneMask, f32x16<S>),
) {
    let mut test = {
        #[inline(always)]
        |step @ Step { walker, place }: Step, rates: Option<&Sides>| {
            let node = &trees.bvh(ray::<FRUSTUMS>(walker)).nodes[place];
            crate::memory::prefetch::<1>(&node.children);
            let (distances, touched) =
                slabs.test::<S, FRUSTUMS>(simd, &node.sides, rates, walker, far[walker]);
            push(step, LaneMask::of(touched), distances);
        }
    };
    if trees.bvh(0).is_moving() {
        for step in at_node.iter() {
            test(step, Some(&trees.bvh(0).rates[step.place]));
        }
    } else {
        for step in at_node.iter() {
            test(step, None);
        }
    }
}
