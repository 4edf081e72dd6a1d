//! The room that an object really takes. The box around a boolean also holds what is cut away.

use raytile_geometry::{BuildCache, Tracer, World};
use raytile_math::{Aabb, HitPacket, LANES, LaneMask, Lanes, Lanes3, RayPacket, SimdLevel, Vector};
use raytile_model::{Locations, Object};

/// Rays along each edge of the box.
const RAYS: usize = 256;

/// The bounds of what a grid of rays meets from each of six sides.
pub(crate) fn probe(object: &Object) -> Option<Aabb> {
    let world =
        World::build(std::slice::from_ref(object), [0.0; 2], &mut BuildCache::default()).ok()?;
    let (outer, frame) = (Some(world.bounds()).filter(Aabb::is_finite)?, world.frame());
    // One level for all machines, so that they measure alike to the bit.
    let tracer = Tracer::new(&world, SimdLevel::Baseline(raytile_math::baseline()));
    let (cell, mut met) = (outer.size() / RAYS as f64, Aabb::EMPTY);
    for (axis, way) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        let [x, y, z] = <[f32; 3]>::from(Vector::ith(axis, way).cast::<f32>()).map(Lanes::splat);
        let (direction, far) = (Lanes3 { x, y, z }, Lanes::splat(f32::INFINITY));
        let parallel = RayPacket { direction, far, live: LaneMask::ALL, ..RayPacket::default() };
        for packet in 0..RAYS * RAYS / LANES {
            let mut rays = parallel;
            for lane in 0..LANES {
                let (place, mut origin) = (packet * LANES + lane, outer.min);
                for (across, step) in
                    [((axis + 1) % 3, place % RAYS), ((axis + 2) % 3, place / RAYS)]
                {
                    origin[across] += cell[across] * (step as f64 + 0.5);
                }
                origin[axis] = outer.center()[axis] - way * outer.size().max();
                let origin = frame.point(origin).cast::<f32>();
                let Lanes3 { x, y, z } = &mut rays.origin;
                [x[lane], y[lane], z[lane]] = origin.into();
            }
            let mut hits = [HitPacket::default()];
            tracer.closest(&[rays], &mut hits, &mut Locations::default());
            let [HitPacket { position, found, .. }] = hits;
            let lanes = (0..LANES).filter(|lane| found.contains(*lane));
            let points =
                lanes.map(|lane| frame.scene_point([0, 1, 2].map(|part| position[part][lane])));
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
