//! Takes a batch through its trees: coherent packets as frustums, and then all other rays singly.

use std::hint::select_unpredictable;

use raytile_math::{LANES, LaneMask, Lanes, simd::*};

use super::{Contents, Frustums, Order, PACKETS, Trees, Walk, walk::AtLeaves};
use crate::{lines::Lines, memory::Pool, rays::BareRays};

/// Fewer rays than this are not worth fitting a frustum to.
const LEAST_IN_A_FRUSTUM: u32 = 3;

/// The rays of a batch, and what happens to them at leaves.
pub trait Visitor<S: Simd> {
    const CONTENTS: Contents;

    /// A frustum may be this many typical leaves wide, if its packet is full: in a still tree, and
    /// in a moving one, where it meets all that passes through it.
    const WIDEST: [f32; 2];

    /// How many tests of primitives a frustum may cost for each of its rays. After that it is
    /// among detail far finer than itself, and its rays start again singly.
    const TEST_BUDGET: u32;

    /// At most [`PACKETS`].
    fn packets(&self) -> usize;

    fn rays(&self, packet: usize) -> &BareRays<S>;

    /// The rays that still look for something, and between which distances.
    fn open(&self, packet: usize) -> (LaneMask, [f32x16<S>; 2]);

    /// Each step has a packet at a leaf; among objects, a packet has one step at most. Adds the tests
    /// that it takes to its frustum's count. Returns the packets whose rays may have found something.
    fn visit_packets(
        &mut self,
        simd: S,
        at_leaves: AtLeaves<'_>,
        lines: &[Lines; PACKETS],
        frustums: &mut Frustums,
    ) -> LaneMask;

    /// A frustum is over its budget. Its rays start again singly, and repeat its crossings.
    fn start_again(&mut self, _packet: usize) {}

    /// May deal with some scattered rays of a packet in another way, and says whether it has.
    fn skips_the_walk(&mut self, _: S, _packet: usize, _: LaneMask, _: &Lines) -> bool {
        false
    }

    /// Each step has a ray at a leaf.
    fn visit_rays(&mut self, simd: S, at_leaves: AtLeaves<'_>, lines: &[Lines; PACKETS]);
}

#[derive(Default)]
struct Buffers {
    walk: Walk,
    lines: [Lines; PACKETS],
    frustums: Frustums,
}

thread_local! {
    static BUFFERS: Pool<Buffers> = const { Pool::new() };
}

/// Brings each ray to every leaf that it meets before it ends.
#[inline(always)]
pub fn traverse<'a, S: Simd, V: Visitor<S>>(
    simd: S,
    trees: impl Trees<'a>,
    order: Order,
    visitor: &mut V,
) {
    let mut buffers = Pool::take(&BUFFERS);
    let Buffers { walk, lines, frustums } = &mut *buffers;
    walk.prepare(trees);

    let count = visitor.packets().min(PACKETS);
    let (mut singles, mut coherent) = ([LaneMask::NONE; PACKETS], LaneMask::NONE);
    let (mut roots, mut counts) = (Lanes::splat(0), Lanes::splat(0));
    let mut leaf_sizes = Lanes::splat(0.0);
    for packet in 0..count {
        let (live, range) = visitor.open(packet);
        if live.is_empty() {
            continue;
        }
        let rays = &visitor.rays(packet).prepare();
        lines[packet].set(rays, range[0]);
        if !trees.is_shared(packet) {
            singles[packet] = live;
            continue;
        }
        let bvh = trees.bvh(packet * LANES);
        let inside = bvh.clip(rays, range);
        let live = live & LaneMask::of(inside[0].simd_le(inside[1]));
        singles[packet] = live;
        let (mut along_other_axes, mut at_other_times) = (live, live);
        if live.count() >= LEAST_IN_A_FRUSTUM
            && let Some((line, _)) = lines[packet].take_alike(simd, &mut along_other_axes)
            && along_other_axes.is_empty()
            && let Some((root, _)) = bvh.take_slice(rays.time, &mut at_other_times)
            && at_other_times.is_empty()
            && frustums.add(packet, visitor.rays(packet), &line, inside, live)
        {
            (roots[packet], counts[packet]) = (root.0, live.count());
            leaf_sizes[packet] = bvh.typical_leaf_size;
            coherent |= LaneMask::only(packet);
        }
    }

    if coherent.any() {
        let is_moving = trees.bvh(0).is_moving();
        let rays: f32x16<S> = counts.load(simd).to_float();
        let scale = V::WIDEST[usize::from(is_moving)] / LANES as f32;
        coherent &= frustums.fit(count, is_moving, rays * leaf_sizes.load(simd) * scale);
    }
    if coherent.any() {
        let budgets = counts.load(simd) * V::TEST_BUDGET;
        walk.add_frustums(simd, frustums, &roots, coherent, order);
        coherent.lanes().for_each(|packet| singles[packet] = LaneMask::NONE);
        while let Some(AtLeaves { steps, far, scratch }) =
            walk.advance::<S, true>(simd, trees, V::CONTENTS, order)
        {
            let have_found =
                visitor.visit_packets(simd, AtLeaves { steps, far, scratch }, lines, frustums);
            let too_wide = coherent & LaneMask::of(frustums.tests.load(simd).simd_gt(budgets));
            for packet in (have_found | too_wide).lanes() {
                let (live, [_, to]) = visitor.open(packet);
                let live = live & frustums.lanes[packet];
                if too_wide.contains(packet) {
                    visitor.start_again(packet);
                    (singles[packet], far[packet]) = (live, Walk::DONE);
                } else if order == Order::Nearest {
                    far[packet] = frustums.shorten(packet, visitor.rays(packet), to, live);
                } else {
                    far[packet] = select_unpredictable(live.any(), far[packet], Walk::DONE);
                }
            }
            coherent &= !too_wide;
        }
    }

    for (packet, lanes) in singles.into_iter().enumerate().filter(|(_, lanes)| lanes.any()) {
        if visitor.skips_the_walk(simd, packet, lanes, &lines[packet]) {
            continue;
        }
        let (rays, (_, range)) = ((visitor.rays(packet), &lines[packet]), visitor.open(packet));
        walk.add_rays(trees, packet, rays, range, lanes, order);
    }
    while let Some(at_leaves) = walk.advance::<S, false>(simd, trees, V::CONTENTS, order) {
        visitor.visit_rays(simd, at_leaves, lines);
    }
    Pool::put_back(&BUFFERS, buffers);
}
