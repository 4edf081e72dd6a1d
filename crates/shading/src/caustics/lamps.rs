//! Launches photons from bright emitters. Rays are aimed at those from the surfaces of the
//! targets, as from any other surface, and come back.

use raytile_math::{LaneMask, Lanes, RayPacket, SamplePacket, Wide3, simd::*};

use super::{
    launch::Launch,
    targets::Targets,
    walk::{FREE, PACKETS, Stage, Walks},
};
use crate::{
    Emitters,
    emitters::{EmitterSample, Receiver},
    interaction::Interaction,
    warp::grey,
};

/// How many surfaces a ray may meet near its emitter.
const MOST_OBSTACLES: usize = 4;

/// The share of its distance by which a ray steps past a surface, or starts short of one.
const STEP: f32 = 1e-3;

/// Gives the walks the rays of photons that leave emitters.
#[simd]
pub(super) fn launch<S: Simd>(
    simd: S,
    emitters: &Emitters,
    stage: &Stage<'_>,
    targets: &Targets,
    walks: &mut Walks,
) -> Vec<Launch<S>> {
    let (mut launches, mut sought) = (Vec::new(), Vec::new());
    for (samples, ray) in walks.samples.iter().zip(&mut walks.rays) {
        let (position, normal) = targets.on_surface([samples.x.load(simd), samples.y.load(simd)]);
        let EmitterSample { emitter, direction, distance, density } = emitters.sample(
            &Receiver { position, normal, time: ray.time.load(simd) },
            samples.pair(simd, FREE),
            #[inline(always)]
            || samples.pair(simd, SamplePacket::LENS)[0],
            LaneMask::ALL,
        );
        (ray.origin, ray.direction) = (position.into(), direction.into());
        (ray.near, ray.far) = ((distance * (1.0 - STEP)).into(), Lanes::splat(f32::INFINITY));
        let (cosine, per_area) = (normal.dot(direction), targets.density(simd, ray, &distance));
        let is_drawn = cosine.simd_gt(0.0) & (density * per_area).simd_gt(0.0);
        ray.live = emitters.are_bright(&emitter, LaneMask::of(is_drawn));
        // A ball has four times the area of its cross-section.
        let scale = cosine * 4.0 / (density * per_area);
        launches.push(Launch { radiance: grey(scale * 0.0), scale, per_area });
        sought.push(emitter);
    }

    let mut photons = [RayPacket::default(); PACKETS];
    for _ in 0..MOST_OBSTACLES {
        if !stage.trace(walks) {
            break;
        }
        for (packet, (ray, hit)) in walks.rays.iter_mut().zip(&walks.hits).enumerate() {
            let (met, photons) = (emitters.are_met(ray, hit, sought[packet]), &mut photons[packet]);
            let radiance = stage.table.emission(simd, hit, met) * stage.table.opacity(simd, hit).1;
            launches[packet].radiance.update(met.load(simd), radiance);
            let back =
                Interaction { ray, hit }.spawn_rays(-ray.direction.load(simd), LaneMask::NONE, met);
            let origin =
                Wide3::select(met.load(simd), back.origin.load(simd), photons.origin.load(simd));
            let (direction, live) = ((-ray.direction.load(simd)).into(), photons.live | met);
            *photons = RayPacket { origin: origin.into(), direction, live, ..back };
            (ray.near, ray.live) =
                ((hit.distance.load(simd) * (1.0 + STEP)).into(), hit.found & !met);
        }
    }
    walks.rays = photons;
    launches
}
