//! Launches photons from bright emitters. A line is drawn through an emitter's proxy and a target,
//! and a ray back along it finds the true surface.

use std::sync::Arc;

use raytile_math::{LANES, LaneMask, Lanes, Lanes3, RayPacket, SamplePacket, Wide3, simd::*};
use raytile_model::Proxy;

use super::{
    choice::Choice,
    launch::Launch,
    survey::{PATHS, Sighting},
    targets::Targets,
    walk::{FREE, Stage, Walks},
};
use crate::{
    Emitters,
    emitters::{BRIGHT, ProxyPoint, cluster, point_on},
    warp::pick,
};

/// Lamps that this share of all paths meets over narrow lobes are large enough to need no photons.
const OFTEN: f32 = 1.0 / 64.0;

/// How many points of lamps stand for all.
const TRIALS: usize = 64;

/// How many surfaces a ray may meet in a proxy.
const MOST_SURFACES: usize = 8;

/// The share of a proxy's size by which a ray starts outside it, or steps past a surface.
const STEP: f32 = 1e-3;

#[derive(Debug)]
pub(crate) struct Lamps {
    pub emitters: Arc<Emitters>,
    list: Choice,
    pub targets: Targets,
}

/// A packet's search for the surfaces that its photons leave.
struct Search<S: Simd> {
    step: f32x16<S>,
    /// Where a line may leave its emitter more than once.
    concave: LaneMask,
    /// How often it has, and a number to choose one place by.
    count: f32x16<S>,
    random: f32x16<S>,
    photons: RayPacket,
}

impl Lamps {
    /// `None` if there are none that need photons.
    pub(super) fn new(emitters: &Arc<Emitters>, sightings: &[Sighting]) -> Option<Self> {
        let met = sightings.iter().filter(|each| each.emission > BRIGHT).count();
        if met as f32 > OFTEN * PATHS as f32 {
            return None;
        }
        let list = Choice::new(emitters, sightings)?;
        let some_point = |number: usize| {
            let [choice, u, v] = [0.819_172_5, 0.671_043_6, 0.549_700_5]
                .map(|step: f64| (number as f64 * step).fract() as f32 * (1.0 - f32::EPSILON));
            let emitter = emitters.get(list.draw(choice).0);
            (emitter, point_on(emitter, [u, v], 0.0).position)
        };
        let mut targets = Targets::new(sightings, |number, position| {
            let (emitter, point) = some_point(number);
            let offset = point - position;
            offset.normalize() / offset.norm().max(cluster(emitter, 0.0).radius)
        })?;
        // Lamps in globes would otherwise aim most of their photons at each other.
        if (0..TRIALS).filter(|&number| targets.hold(some_point(number).1)).count() > TRIALS / 2 {
            targets.surround();
        }
        Some(Self { emitters: Arc::clone(emitters), list, targets })
    }

    /// Gives the walks the rays of photons.
    #[simd]
    pub(super) fn launch<S: Simd>(
        &self,
        simd: S,
        stage: &Stage<'_>,
        walks: &mut Walks,
    ) -> Vec<Launch<S>> {
        let (mut launches, mut searches) = (Vec::new(), Vec::new());
        for (samples, ray) in walks.samples.iter().zip(&mut walks.rays) {
            let (launch, search) = self.draw_lines(simd, samples, ray);
            launches.push(launch);
            searches.push(search);
        }
        for _ in 0..MOST_SURFACES {
            if !stage.trace(walks) {
                break;
            }
            for (packet, (ray, hit)) in walks.rays.iter_mut().zip(&walks.hits).enumerate() {
                let (search, table) = (&mut searches[packet], stage.table);
                let shines_out = !hit.leaving | hit.sheet | table.glass(simd, hit);
                let met = self.emitters.are_met(ray, hit, launches[packet].emitter) & shines_out;
                search.count = met.load(simd).select(search.count + 1.0, search.count);
                let share = met.load(simd).select(search.count.recip(), search.count * 0.0);
                let is_chosen = pick(&mut search.random, share);
                let radiance = table.emission(simd, hit, met) * table.opacity(simd, hit).1;
                launches[packet].radiance.update(is_chosen, radiance);
                let origin = hit
                    .normal
                    .load(simd)
                    .mul_add(hit.clearance.load(simd), hit.position.load(simd));
                search.photons.origin =
                    Wide3::select(is_chosen, origin, search.photons.origin.load(simd)).into();
                search.photons.live |= met;
                ray.near = (hit.distance.load(simd) + search.step).into();
                ray.live = hit.found & (!met | search.concave & !hit.sheet);
            }
        }
        for (packet, search) in searches.into_iter().enumerate() {
            launches[packet].scale *= search.count;
            walks.rays[packet] = search.photons;
        }
        launches
    }

    /// Makes rays into proxies, against the way that their light leaves. Its radiance is yet to be found.
    #[inline(always)]
    fn draw_lines<S: Simd>(
        &self,
        simd: S,
        samples: &SamplePacket,
        ray: &mut RayPacket,
    ) -> (Launch<S>, Search<S>) {
        let ([choice, random], [u, v]) =
            (samples.pair(simd, SamplePacket::LENS), samples.pair(simd, FREE));
        let (mut emitters, mut normals, mut concave) =
            (Lanes::splat(0), Lanes3::default(), LaneMask::NONE);
        let [mut areas, mut sizes] = [Lanes::splat(0.0); 2];
        for lane in 0..LANES {
            let (index, probability) = self.list.draw(choice[lane]);
            let emitter = self.emitters.get(index);
            let ProxyPoint { position, normal } =
                point_on(emitter, [u[lane], v[lane]], ray.time[lane]);
            let around = cluster(emitter, 0.0);
            ray.origin.set_lane(lane, position.into());
            normals.set_lane(lane, normal.into());
            (emitters[lane], areas[lane], sizes[lane]) =
                (index, around.power / probability, 2.0 * around.radius);
            concave.0 |= u16::from(emitter.proxy == Proxy::Box) << lane;
        }
        let line = self
            .targets
            .line_through(ray.origin.load(simd), [samples.x.load(simd), samples.y.load(simd)]);
        let (cosine, step) = (line.dot(normals.load(simd)), sizes.load(simd) * STEP);
        let direction = line * f32x16::splat(simd, 1.0).copysign(cosine);
        (ray.direction, ray.near, ray.far) = ((-direction).into(), (-step).into(), sizes);
        let density = self.targets.density_through(simd, ray);
        ray.live = LaneMask::of(density.simd_gt(0.0));

        let (zero, none) = (f32x16::splat(simd, 0.0), Wide3::splat(simd, [0.0; 3]));
        let (scale, spread) = (areas.load(simd) * cosine.abs() / density, density.sqrt().recip());
        let (far, time) = (Lanes::splat(f32::INFINITY), ray.time);
        let photons = RayPacket { direction: direction.into(), far, time, ..RayPacket::default() };
        (
            Launch { emitter: emitters.load(simd), radiance: none, scale, spacing: zero, spread },
            Search { step, concave, count: zero, random, photons },
        )
    }
}
