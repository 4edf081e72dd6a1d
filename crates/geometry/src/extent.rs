//! The room that objects really take. The box around a boolean also holds what is cut away.

use std::{collections::HashMap, f64::consts::GOLDEN_RATIO};

use raytile_math::{Aabb, HitPacket, LANES, LaneMask, Point, RayPacket, SimdLevel, Vector};
use raytile_model::{Locations, Object};

use crate::{
    BuildCache, Tracer, World, affine::to_scene, body::Kind, bounds::transformed,
    placement::Placement, world::Layer,
};

/// Rays along each edge of the bounds.
const RAYS: usize = 256;

/// The bounds of what rays meet of an object, at time 0.
pub fn extent(object: &Object) -> Option<Aabb> {
    let objects = std::slice::from_ref(object);
    World::build(objects, [0.0; 2], &mut BuildCache::default()).ok()?.probe(RAYS)
}

/// A grid of rays through `bounds` along one axis, with `counts` along the others, throughout the
/// shutter.
pub(crate) fn parallel_rays(
    bounds: Aabb,
    direction: Vector,
    counts: [usize; 3],
    half_time: f32,
) -> impl Iterator<Item = RayPacket> {
    let axis = direction.iamax();
    let [first_axis, second_axis] = [1, 2].map(|turn| (axis + turn) % 3);
    let (columns, count) = (counts[first_axis], counts[first_axis] * counts[second_axis]);
    (0..count).step_by(LANES).map(move |first| {
        let mut rays = RayPacket { live: LaneMask::first(count - first), ..RayPacket::default() };
        for (lane, place) in (first..first + LANES).enumerate() {
            let (mut origin, [column, row]) = (bounds.min, [place % columns, place / columns]);
            // Rows and columns are staggered, so that no long pin can lie between them.
            let shift = |step: usize| (step as f64 * GOLDEN_RATIO + 0.5).fract();
            for (own, [along, across]) in
                [(first_axis, [column, row]), (second_axis, [row, column])]
            {
                origin[own] +=
                    bounds.size()[own] / counts[own] as f64 * (along as f64 + shift(across));
            }
            origin[axis] = bounds.center()[axis] - direction[axis] * bounds.size().max();
            rays.origin.set_lane(lane, origin.cast::<f32>().into());
            rays.direction.set_lane(lane, direction.cast::<f32>().into());
            rays.far[lane] = f32::INFINITY;
            rays.time[lane] = half_time * (2.0 * shift(place) - 1.0) as f32;
        }
        rays
    })
}

impl World {
    /// The bounds of the finite objects that a grid of rays meets from each of six sides.
    pub(crate) fn probe(&self, side: usize) -> Option<Aabb> {
        let outer = Some(self.bounds()).filter(Aabb::is_finite)?;
        // One level for all machines, so that they measure alike to the bit.
        let tracer = Tracer::new(self, SimdLevel::Baseline(raytile_math::baseline()));
        let (cell, mut met) = (outer.size() / side as f64, Aabb::EMPTY);
        let within =
            Aabb::of_points([outer.min, outer.max].map(|corner| self.frame.point(corner).into()));
        let spinners = self.spinners();
        for way in (0..3).flat_map(|axis| [1.0, -1.0].map(|way| Vector::ith(axis, way))) {
            for rays in parallel_rays(within, way, [side; 3], self.half_time) {
                let mut hits = [HitPacket::default()];
                tracer.closest(&[rays], &mut hits, &mut Locations::default());
                let [HitPacket { position, surface, found, .. }] = &hits;
                for lane in found.lanes().filter(|&lane| self.is_bounded(surface[lane])) {
                    let point = Point::from(position.lane(lane).map(f64::from));
                    // Few rays meet a thin part, and each at only one moment of its turn.
                    let swept = match spinners.get(&self.owner(surface[lane]).1.first_id) {
                        Some(placement) => placement.circle(point, rays.time[lane].into()),
                        None => Aabb::of_points([point]),
                    };
                    met = met.union(transformed(swept, &to_scene(&self.frame)).intersection(outer));
                }
            }
        }
        // A side that the rays all but reach is taken to be right: they pass by a tip.
        for axis in 0..3 {
            for (side, limit) in [(&mut met.min, outer.min), (&mut met.max, outer.max)] {
                if (side[axis] - limit[axis]).abs() < cell[axis] {
                    side[axis] = limit[axis];
                }
            }
        }
        met.is_finite().then_some(met)
    }

    /// The top-level objects that spin, by their first surfaces.
    fn spinners(&self) -> HashMap<u32, &Placement> {
        let Layer { objects, leaves, .. } = &self.layer;
        let placed = objects.bounded.iter().filter_map(|member| member.node.leaf(leaves));
        placed
            .filter_map(|leaf| match &leaf.kind {
                Kind::Placed(placement, _) if placement.spins() => {
                    Some((self.owner(leaf.id).1.first_id, &**placement))
                }
                _ => None,
            })
            .collect()
    }

    /// Whether the top-level object that has this surface is finite.
    fn is_bounded(&self, surface: u32) -> bool {
        let (layer, owner) = self.owner(surface);
        let mut unbounded = layer.objects.unbounded.iter().map(|node| node.any_leaf(&layer.leaves));
        !unbounded.any(|leaf| self.owner(leaf.id).1.first_id == owner.first_id)
    }
}
