//! Launches photons from bright emitters. Rays are aimed at those from the surfaces of the
//! targets, as from any other surface, and come back.

use raytile_math::{LaneMask, Lanes, RayPacket, SamplePacket, Wide3, simd::*};

use super::{
    launch::Launch,
    targets::{Target, Targets, entry, profile},
    walk::{FREE, PACKETS, Stage, Walks},
};
use crate::{
    Emitters,
    emitters::{EmitterSample, Receiver},
    interaction::Interaction,
    warp::{in_cone, pick},
};

/// This share of rays starts anywhere on a ball, since a wide emitter lights more than one side.
const ANYWHERE: f32 = 0.1;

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
        let (emitter, launch) = aim(simd, emitters, targets, samples, ray);
        launches.push(launch);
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

/// Makes rays from the targets to bright emitters, and gives those. Their radiance is yet to be found.
#[inline(always)]
fn aim<S: Simd>(
    simd: S,
    emitters: &Emitters,
    targets: &Targets,
    samples: &SamplePacket,
    ray: &mut RayPacket,
) -> (u32x16<S>, Launch<S>) {
    let Target { center, radius, mut random } = targets.draw(samples.x.load(simd));
    let at = Receiver { position: center, normal: center * 0.0, time: ray.time.load(simd) };
    let choice =
        emitters.choose(&at, &mut samples.pair(simd, SamplePacket::LENS)[0], LaneMask::ALL);
    let toward = emitters.aim(choice, &at, [f32x16::splat(simd, 0.5); 2], LaneMask::ALL).direction;

    let (anywhere, turns) =
        (pick(&mut random, f32x16::splat(simd, ANYWHERE)), samples.y.load(simd));
    let normal = Wide3::select(
        anywhere,
        in_cone(toward, random * 2.0, turns),
        entry(toward, [random, turns]),
    );
    let facing = normal.dot(toward).max(0.0);
    // Over that of an even choice on the cross-section, which is a quarter of the surface.
    let on_ball = (profile(facing * facing) * facing).mul_add(1.0 - ANYWHERE, ANYWHERE / 4.0);

    let position = normal.mul_add(radius, center);
    let EmitterSample { emitter, direction, distance, density } =
        emitters.aim(choice, &Receiver { position, ..at }, samples.pair(simd, FREE), LaneMask::ALL);
    (ray.origin, ray.direction) = (position.into(), direction.into());
    (ray.near, ray.far) = ((distance * (1.0 - STEP)).into(), Lanes::splat(f32::INFINITY));
    let (cosine, per_area) = (normal.dot(direction), targets.density(simd, ray, &distance));
    let is_drawn = cosine.simd_gt(0.0) & (density * per_area).simd_gt(0.0);
    ray.live = emitters.are_bright(&emitter, LaneMask::of(is_drawn));
    let scale = profile(cosine * cosine) * cosine / (on_ball * density * per_area);
    (emitter, Launch { radiance: Wide3::splat(simd, [0.0; 3]), scale, per_area })
}
