//! Takes a batch through a tree: coherent packets as frustums, and then all other rays singly.

use raytile_math::{LaneMask, simd::*};

use super::{Bvh, Frustum, PACKETS, Steps, Walk, walk::Arrivals};
use crate::{lines::Lines, memory::Pool, rays::Rays};

/// The rays of a batch, and what happens to them at leaves.
pub trait Visitor<S: Simd> {
    /// A frustum may be this many typical leaves wide, if its packet is full.
    const WIDEST: f32;

    /// How many tests of primitives a frustum may cost for each of its rays. After that it is
    /// among detail far finer than itself, and its rays start again singly.
    const PATIENCE: u32;

    /// At most [`PACKETS`].
    fn packets(&self) -> usize;

    fn rays(&self, packet: usize) -> Rays<S>;

    /// The rays that still look for something, and between which distances.
    fn open(&self, packet: usize) -> (LaneMask, [f32x16<S>; 2]);

    /// Each step has a packet at a leaf. Adds the tests that it takes to its frustum's count.
    fn visit_packets(&mut self, simd: S, steps: &Steps, lines: &[Lines; PACKETS], frustums: &mut Frustums);

    /// Each step has a ray at a leaf.
    fn visit_rays(&mut self, simd: S, arrivals: Arrivals<'_>, lines: &[Lines; PACKETS]);
}

pub type Frustums = [Frustum; PACKETS];

#[derive(Default)]
struct Scratch {
    walk: Walk,
    lines: [Lines; PACKETS],
    frustums: Frustums,
}

thread_local! {
    static SCRATCH: Pool<Scratch> = const { Pool::new() };
}

/// Brings each ray to every leaf that it meets before it ends; near ones first if `is_sorted`.
#[inline(always)]
pub fn traverse<S: Simd, V: Visitor<S>>(simd: S, bvh: &Bvh, is_sorted: bool, visitor: &mut V) {
    let mut scratch = Pool::take(&SCRATCH);
    let Scratch { walk, lines, frustums } = &mut *scratch;
    walk.prepare(simd, bvh);

    let (mut singles, mut has_frustums) = ([LaneMask::NONE; PACKETS], false);
    for packet in 0..visitor.packets().min(PACKETS) {
        let (live, range) = visitor.open(packet);
        if live.is_empty() {
            continue;
        }
        let rays = &visitor.rays(packet);
        let inside = bvh.clip(rays, range);
        let live = live & LaneMask::of(inside[0].simd_le(inside[1]));
        if live.is_empty() {
            continue;
        }
        lines[packet] = Lines::new(rays, range[0]);
        let widest = V::WIDEST * bvh.typical_leaf_size * (live.count() - 1) as f32 / 15.0;
        match Frustum::around(bvh, rays, &lines[packet], inside, live, widest) {
            Some(frustum) => {
                walk.add_frustum(packet, &frustum);
                (frustums[packet], has_frustums) = (frustum, true);
            }
            None => singles[packet] = live,
        }
    }

    while has_frustums
        && let Some(Arrivals { steps, far, .. }) = walk.advance::<S, true>(simd, bvh, is_sorted)
    {
        visitor.visit_packets(simd, steps, lines, frustums);
        for step in steps.iter() {
            let packet = step.walker % PACKETS;
            let (frustum, (live, [_, to])) = (&mut frustums[packet], visitor.open(packet));
            let live = live & frustum.lanes;
            if is_sorted {
                frustum.length = frustum.length.min(frustum.depth_at(&visitor.rays(packet), to, live));
            }
            let is_too_wide = frustum.tests > V::PATIENCE * frustum.lanes.count();
            singles[packet] = if is_too_wide { live } else { LaneMask::NONE };
            far[packet] = if is_too_wide | live.is_empty() { Walk::DONE } else { frustum.length };
        }
    }

    for (packet, lanes) in singles.into_iter().enumerate().filter(|(_, lanes)| lanes.any()) {
        walk.add_rays(bvh, packet, &visitor.rays(packet), visitor.open(packet).1, lanes);
    }
    while let Some(arrivals) = walk.advance::<S, false>(simd, bvh, is_sorted) {
        visitor.visit_rays(simd, arrivals, lines);
    }
    Pool::put_back(&SCRATCH, scratch);
}
