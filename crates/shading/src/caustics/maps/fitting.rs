//! Fits splats to the surfaces around them, with a packet of rays for each.

use raytile_math::{
    HitPacket, LANES, LaneMask, Lanes, RayPacket, Wide3, nalgebra::Vector3, simd::*,
};

use super::splat::{Splat, Splats};
use crate::{
    caustics::walk::{Stage, Walks},
    warp::around,
};

/// A splat is made up to this many times brighter where little of it lies on a surface.
const MOST_GAIN: f32 = 8.0;

/// A splat goes this share of its radius past a wall, so that a curved one leaves no gap.
const SEAM: f32 = 0.002;

impl Splat {
    /// Turns the periods of splats into times, and puts all of their power into those. Only the camera
    /// knows the shutter's curve, so its rays tell the times.
    pub fn schedule(stage: &Stage<'_>, walks: &mut Walks, splats: &mut [Self]) {
        for (splat, samples) in splats.iter().zip(&mut walks.samples) {
            samples.time[..2].copy_from_slice(&splat.period);
        }
        stage.overview.camera_rays(&walks.samples, &mut walks.rays);
        for (splat, ray) in splats.iter_mut().zip(&walks.rays) {
            let [start, end] = splat.period;
            splat.power /= end - start;
            splat.period = [
                if start > 0.0 { ray.time[0] } else { f32::MIN },
                if end < 1.0 { ray.time[1] } else { f32::MAX },
            ];
        }
    }

    /// Ends splats at the walls that rays across them meet, so that no light leaks under those.
    #[simd]
    pub fn confine<S: Simd>(simd: S, stage: &Stage<'_>, walks: &mut Walks, splats: &mut [Self]) {
        /// The rays pass this share of the radius over the surface.
        const LIFT: f32 = 0.01;

        let turns = Lanes::<f32>(std::array::from_fn(|lane| lane as f32 / LANES as f32)).load(simd);
        walks.rays[splats.len()..].fill(RayPacket::default());
        for (splat, ray) in splats.iter().zip(&mut walks.rays) {
            let (normal, zero) = (Wide3::splat(simd, splat.normal.into()), turns * 0.0);
            ray.origin =
                Wide3::splat(simd, (splat.foot + splat.normal * (LIFT * splat.radius)).into())
                    .into();
            (ray.direction, ray.live) =
                (around(normal, [zero + 1.0, zero], turns).into(), LaneMask::ALL);
            (ray.near, ray.far) = (Lanes::splat(0.0), Lanes::splat(splat.radius));
        }
        stage.trace(walks);
        for (splat, hit) in splats.iter_mut().zip(&walks.hits) {
            let clear = stage.table.glass(simd, hit) | stage.table.opacity(simd, hit).0;
            splat.find_walls(hit, hit.found & !clear & !hit.leaving);
        }
    }

    /// Takes the planes of the nearest of some `lanes` of hits, unless they are on a slope or a post.
    fn find_walls(&mut self, hit: &HitPacket, mut lanes: LaneMask) {
        /// The cosine beyond which two normals are alike.
        const ALIKE: f32 = 0.7;

        let (normal, mut walls) =
            (|lane: usize| Vector3::from(hit.normal.lane(lane)), self.walls.iter_mut());
        let by_distance = |a: &usize, b: &usize| hit.distance[*a].total_cmp(&hit.distance[*b]);
        while let Some(nearest) = lanes.lanes().min_by(by_distance) {
            let alike = lanes.lanes().filter(|&lane| normal(lane).dot(&normal(nearest)) > ALIKE);
            let alike =
                alike.map(LaneMask::only).fold(LaneMask::only(nearest), |all, one| all | one);
            lanes &= !alike;
            if alike.count() > 1 && normal(nearest).dot(&self.normal) < ALIKE {
                let Some(wall) = walls.next() else { return };
                let offset = self.center - Vector3::from(hit.position.lane(nearest));
                *wall = normal(nearest).push(normal(nearest).dot(&offset) / self.radius + SEAM);
            }
        }
    }

    /// Makes splats put all of their power on surfaces, though they lie over an edge, on small things
    /// or on moving ones. A packet of rays along each one's normal measures how much of it those fill.
    #[simd]
    pub fn fit<S: Simd>(simd: S, stage: &Stage<'_>, walks: &mut Walks, splats: &mut [Self]) {
        const GOLDEN_TURNS: f32 = 0.381_966;
        /// The rim has too little light to be worth a ray.
        const CORE: f32 = 0.8;

        let number = Lanes::<f32>(std::array::from_fn(|lane| lane as f32)).load(simd);
        let spiral = ((number + 0.5) / LANES as f32).sqrt() * CORE;
        let root = -spiral * spiral + 1.0;
        let whole = (root * root).reduce_sum();
        walks.rays[splats.len()..].fill(RayPacket::default());
        for (splat, ray) in splats.iter().zip(&mut walks.rays) {
            let (normal, reach) =
                (Wide3::splat(simd, splat.normal.into()), splat.radius * splat.thickness);
            let across =
                around(normal, [spiral * splat.radius, spiral * 0.0], number * GOLDEN_TURNS);
            ray.origin = (Wide3::splat(simd, splat.center.into()) + across).into();
            (ray.direction, ray.live) = ((-normal).into(), LaneMask::ALL);
            (ray.near, ray.far) = (Lanes::splat(-reach), Lanes::splat(reach));
        }
        stage.trace(walks);
        for ((splat, ray), hit) in splats.iter_mut().zip(&walks.rays).zip(&walks.hits) {
            let numbers = splat.numbers();
            let own = Splats::new(
                #[inline(always)]
                |row| f32x16::splat(simd, numbers[row]),
            );
            let flat = own.kernel(ray.origin.load(simd), Wide3::splat(simd, splat.normal.into()));
            let found = own.kernel(hit.position.load(simd), hit.normal.load(simd));
            let found = hit.found.load(simd).select(found, f32x16::splat(simd, 0.0));
            // What lies under glass is taken to be flat.
            let found = stage.table.glass(simd, hit).load(simd).select(flat, found);
            splat.power *= (whole / found.reduce_sum()).min(MOST_GAIN);
        }
    }
}
