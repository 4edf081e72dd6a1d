//! Finds the see-through solids that rays start in, such as the water around a camera.

use raytile_math::{LaneMask, RayPacket, dispatch, simd::*};
use raytile_model::Enclosure;

use crate::{
    Tracer,
    body::Node,
    bvh::PacketStack,
    csg::{Cursor, GroupWalk, Seek},
    rays::BareRays,
    world::Layer,
};

impl Tracer<'_, '_> {
    /// For each packet, the see-through solids that its rays start in, the largest first.
    pub fn enclosures(&self, batch: &[RayPacket]) -> Vec<Enclosure> {
        let mut found = Vec::new();
        for layer in self.world.layers().filter(|layer| !layer.clear_bounds.is_empty()) {
            let [low, high] =
                [layer.clear_bounds.min, layer.clear_bounds.max].map(|at| at.cast::<f32>());
            dispatch!(self.level, simd => for (index, packet) in batch.iter().enumerate() {
                let start = BareRays::load(simd, packet).at(packet.near.load(simd));
                let mut lanes = packet.live;
                for axis in 0..3 {
                    lanes &= LaneMask::of(start[axis].simd_ge(low[axis]) & start[axis].simd_le(high[axis]));
                }
                if lanes.any() {
                    list(simd, layer, index, packet, lanes, &mut found);
                }
            });
        }
        found.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        found.into_iter().map(|(_, enclosure)| enclosure).collect()
    }
}

/// Lists a packet's enclosures in one layer, with their sizes.
#[simd]
fn list<S: Simd>(
    simd: S,
    layer: &Layer,
    packet: usize,
    rays: &RayPacket,
    live: LaneMask,
    found: &mut Vec<(f64, Enclosure)>,
) {
    let (near, rays) = (rays.near.load(simd), &BareRays::load(simd, rays).prepare());
    let (mut stack, mut met) = (PacketStack::new(), Vec::<(&Node, LaneMask)>::new());
    let mut walk = GroupWalk::new(&layer.objects, rays, &mut stack, [near; 2], live);
    while let Some((node, mut lanes)) = walk.next(near, live) {
        let Node::Merge(merge) = node else { continue };
        // A tree may hold an object in several pieces.
        met.iter()
            .filter(|(other, _)| std::ptr::eq(*other, node))
            .for_each(|(_, done)| lanes &= !*done);
        met.push((node, lanes));
        if lanes.any() {
            let cursor = &mut Cursor::start(near);
            let arrived = Seek::new(rays, &layer.leaves).node(&merge.solid, cursor, &near, lanes);
            let lanes = arrived & !cursor.on_sheet & !cursor.has_passed(near);
            found.push((merge.size, Enclosure { packet, lanes, interior: merge.interior }));
        }
    }
}
