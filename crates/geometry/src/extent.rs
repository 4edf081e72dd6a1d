//! The room that objects really take. The box around a boolean also holds what is cut away.

use std::f64::consts::GOLDEN_RATIO;

use raytile_math::{Aabb, HitPacket, LANES, LaneMask, RayPacket, SimdLevel, Vector};
use raytile_model::{Locations, Object};

use crate::{BuildCache, Tracer, World};

/// Rays along each edge of the bounds.
const RAYS: usize = 256;

/// The bounds of what rays meet of an object, at time 0.
pub fn extent(object: &Object) -> Option<Aabb> {
    let objects = std::slice::from_ref(object);
    World::build(objects, [0.0; 2], &mut BuildCache::default()).ok()?.probe(RAYS)
}

impl World {
    /// The bounds of the finite objects that a grid of rays meets from each of six sides.
    pub(crate) fn probe(&self, side: usize) -> Option<Aabb> {
        let outer = Some(self.bounds()).filter(Aabb::is_finite)?;
        // One level for all machines, so that they measure alike to the bit.
        let tracer = Tracer::new(self, SimdLevel::Baseline(raytile_math::baseline()));
        let (cell, mut met) = (outer.size() / side as f64, Aabb::EMPTY);
        for (axis, way) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
            for first in (0..side * side).step_by(LANES) {
                let mut rays = RayPacket { live: LaneMask::ALL, ..RayPacket::default() };
                for (lane, place) in (first..first + LANES).enumerate() {
                    let (mut origin, [column, row]) = (outer.min, [place % side, place / side]);
                    // Rows and columns are staggered, so that no long pin can lie between them.
                    let shift = |step: usize| (step as f64 * GOLDEN_RATIO + 0.5).fract();
                    for (turn, [along, across]) in [(1, [column, row]), (2, [row, column])] {
                        let own = (axis + turn) % 3;
                        origin[own] += cell[own] * (along as f64 + shift(across));
                    }
                    origin[axis] = outer.center()[axis] - way * outer.size().max();
                    rays.origin.set_lane(lane, self.frame.point(origin).cast::<f32>().into());
                    rays.direction.set_lane(lane, Vector::ith(axis, way).cast::<f32>().into());
                    rays.far[lane] = f32::INFINITY;
                    rays.time[lane] = self.half_time * (2.0 * shift(place) - 1.0) as f32;
                }
                let mut hits = [HitPacket::default()];
                tracer.closest(&[rays], &mut hits, &mut Locations::default());
                let [HitPacket { position, surface, found, .. }] = &hits;
                let lanes = found.lanes().filter(|&lane| self.is_bounded(surface[lane]));
                let points = lanes.map(|lane| self.frame.scene_point(position.lane(lane)));
                met = met.union(Aabb::of_points(points));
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

    /// Whether the top-level object that has this surface is finite.
    fn is_bounded(&self, surface: u32) -> bool {
        let (layer, owner) = self.owner(surface);
        let mut unbounded = layer.objects.unbounded.iter().map(|node| node.any_leaf(&layer.leaves));
        !unbounded.any(|leaf| self.owner(leaf.id).1.first_id == owner.first_id)
    }
}
