//! Next-event estimation: rays from the vertices of paths to emitters, the sky and lamps.

use std::{f32::consts::PI, sync::Arc};

use raytile_math::{HitPacket, LaneMask, Lanes, Lanes3, RayPacket, Wide3, simd::*};

use super::{film::Film, queue::Paths};
use crate::{
    Emitters, Environment, Sky, Tracer,
    bsdf::{Bsdf, Glass, Scattered, smooth},
    buffer::Buffer,
    emitters::{EmitterSample, LightTree, Receiver},
    glass::{Interface, Media},
    interaction::Interaction,
    lamp::{Lamp, Segment},
    materials::MaterialTable,
    shadow::ShadowRays,
    transmission::Transmission,
    warp::{grey, peak},
    wave::MAX_CROSSINGS,
};

/// With more point lights than this, a vertex draws one of them.
const MOST_LISTED: usize = 4;

/// Stands for the sky among emitters.
const SKY: u32 = u32::MAX - 1;

/// A shadow ray goes this share of the way to a panel.
const SHORT_OF_PANEL: f32 = 0.9999;

/// Veach's power heuristic: the weight of a sample drawn with one density, beside another.
#[inline(always)]
pub(super) fn mis_weight<S: Simd>(own: f32x16<S>, other: f32x16<S>) -> f32x16<S> {
    let ratio = (other / own).min(1e15);
    ratio.mul_add(ratio, 1.0).recip()
}

/// Everything that rays are aimed at.
#[derive(Debug)]
pub(super) struct Lights {
    pub emitters: Option<Arc<Emitters>>,
    /// If it is peaked.
    pub sky: Option<Sky>,
    /// Each gets a ray.
    lamps: Vec<Lamp>,
    /// One of these does. They are in the tree's order.
    crowd: Option<(LightTree, Vec<Lamp>)>,
    /// Whether no surface lets light through.
    is_opaque: bool,
}

/// The rays of one wave, and what they would bring.
#[derive(Debug, Default)]
pub(super) struct LightRays {
    /// Those that arrive unless anything is in the way.
    shadow: Aimed,
    /// Those that have to see what they hit: to emitters, and to the sky.
    sought: [Aimed; 2],
    lamps: ShadowRays,
    /// The samples and media of the packets that have rays to lamps.
    vertices: Vec<(Lanes<u32>, Media)>,
    transmission: Transmission,
    hits: Buffer<HitPacket>,
    blocked: Buffer<LaneMask>,
}

#[derive(Debug, Default)]
struct Aimed {
    rays: Buffer<RayPacket>,
    targets: Buffer<Target>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Target {
    emitter: Lanes<u32>,
    /// Multiplies the emitter's radiance. That of a shadow ray includes it.
    weight: Lanes3,
    slot: Lanes<u32>,
    media: Media,
    /// The lanes in which glass would reflect a path that went this way.
    may_reflect: LaneMask,
}

/// Paths where they meet surfaces.
#[derive(Clone, Copy)]
pub(super) struct Vertex<'a, S: Simd> {
    pub interaction: Interaction<'a>,
    pub paths: &'a Paths<S>,
    pub receiver: &'a Receiver<S>,
    pub bsdf: &'a Bsdf<S>,
    /// What lies behind glass.
    pub beyond: Option<&'a Media>,
    pub lanes: LaneMask,
    /// The most bounces of a path.
    pub depth: u32,
}

impl Lights {
    pub fn new(environment: &Environment, table: &MaterialTable) -> Self {
        let lamps = environment.lights.iter().map(|light| Lamp::new(light, &environment.frame));
        let (mut points, mut lamps): (Vec<Lamp>, Vec<Lamp>) =
            lamps.partition(|lamp| lamp.cluster().is_some());
        let mut crowd = None;
        if points.len() <= MOST_LISTED {
            lamps.append(&mut points);
        } else {
            let clusters = || points.iter().filter_map(Lamp::cluster);
            let falls_off = clusters().all(|(_, falloff)| falloff >= 1.0);
            let (tree, order) = LightTree::build(clusters().map(|(cluster, _)| cluster), falls_off);
            crowd = Some((tree, order.iter().map(|&index| points[index as usize]).collect()));
        }
        Self {
            emitters: environment.emitters.get(),
            sky: environment.sky.clone().filter(Sky::is_peaked),
            lamps,
            crowd,
            is_opaque: !table.has_clear_surfaces(),
        }
    }

    /// How many pairs of the samples' dimensions [`Self::sample`] takes.
    pub fn pairs(&self) -> u32 {
        5 + self.lamps.len() as u32
    }

    #[inline(always)]
    pub fn sample<S: Simd>(
        &self,
        simd: S,
        vertex: &Vertex<'_, S>,
        pair: u32,
        rays: &mut LightRays,
    ) {
        let (paths, lanes) = (vertex.paths, vertex.lanes & vertex.bsdf.is_diffusing());
        let endless = f32x16::splat(simd, f32::INFINITY);
        if let Some(emitters) = self.emitters.as_ref().filter(|_| lanes.any()) {
            let sample = emitters.sample(
                vertex.receiver,
                paths.pair(pair),
                #[inline(always)]
                || paths.pair(pair + 1)[0],
                lanes,
            );
            let EmitterSample { emitter, direction, distance, density } = sample;
            match emitters.panel_radiance(&emitter, lanes).filter(|_| self.is_opaque) {
                Some(radiance) => {
                    let segment = Segment { direction, length: distance * SHORT_OF_PANEL };
                    rays.shadow.push(vertex, emitter, segment, radiance, density, lanes);
                }
                None => {
                    let (segment, one) =
                        (Segment { direction, length: endless }, Wide3::splat(simd, [1.0; 3]));
                    rays.sought[0].push(vertex, emitter, segment, one, density, lanes);
                }
            }
        }
        if let Some(sky) = self.sky.as_ref().filter(|_| lanes.any()) {
            let sample = sky.sample(paths.pair(pair + 2), lanes);
            let segment = Segment { direction: sample.direction, length: endless };
            let (aimed, radiance) = if self.is_opaque {
                (&mut rays.shadow, sky.radiance(sample.direction, f32x16::splat(simd, 0.0), lanes))
            } else {
                (&mut rays.sought[1], Wide3::splat(simd, [1.0; 3]))
            };
            aimed.push(vertex, u32x16::splat(simd, SKY), segment, radiance, sample.density, lanes);
        }
        if !self.lamps.is_empty() || self.crowd.is_some() {
            self.sample_lamps(simd, vertex, pair + 3, rays);
        }
    }

    #[simd]
    fn sample_lamps<S: Simd>(
        &self,
        simd: S,
        vertex: &Vertex<'_, S>,
        pair: u32,
        rays: &mut LightRays,
    ) {
        let (Vertex { interaction, paths, .. }, packet) = (vertex, rays.vertices.len());
        rays.vertices.push((paths.slot.into(), paths.media));
        for (lamp, pair) in self.lamps.iter().zip(pair + 2..) {
            let random =
                if lamp.is_sharp() { [f32x16::splat(simd, 0.0); 2] } else { paths.lattice(pair) };
            let (light, segment) = lit_by(simd, lamp, vertex, &random);
            let live = vertex.lanes & LaneMask::of(peak(light).simd_gt(0.0));
            if live.any() {
                rays.lamps.push(*interaction, packet, live, light, segment);
            }
        }
        let Some((tree, lamps)) = &self.crowd else { return };
        let (chosen, probability) =
            tree.sample(vertex.receiver, &mut paths.pair(pair)[0], vertex.lanes);
        let (random, mut waiting, none) =
            (paths.pair(pair + 1), vertex.lanes, Wide3::splat(simd, [0.0; 3]));
        let (mut light, mut segment) = (none, Segment { direction: none, length: none.x });
        while let Some((lamp, lanes)) = waiting.take_alike(&chosen) {
            let ((own, way), lanes) =
                (lit_by(simd, &lamps[lamp as usize], vertex, &random), lanes.load(simd));
            light = Wide3::select(lanes, own * probability.recip(), light);
            segment.direction = Wide3::select(lanes, way.direction, segment.direction);
            segment.length = lanes.select(way.length, segment.length);
        }
        rays.lamps.push(
            *interaction,
            packet,
            LaneMask::of(peak(light).simd_gt(0.0)),
            light,
            segment,
        );
    }
}

/// The light of a lamp, which is as bright as under `diffuse`, and a way to it.
#[inline(always)]
fn lit_by<S: Simd>(
    simd: S,
    lamp: &Lamp,
    vertex: &Vertex<'_, S>,
    random: &[f32x16<S>; 2],
) -> (Wide3<S>, Segment<S>) {
    let incidence = lamp.seen_from(simd, vertex.interaction.hit);
    let strength =
        incidence.cosine.simd_gt(0.0).select(incidence.attenuation * PI, f32x16::splat(simd, 0.0));
    let value = vertex
        .bsdf
        .highlight(incidence.toward, incidence.size)
        .component_mul(vertex.paths.throughput);
    (
        value.component_mul(Wide3::splat(simd, lamp.color)) * strength,
        lamp.shadow_ray(simd, &incidence, *random),
    )
}

impl Aimed {
    #[inline(always)]
    fn push<S: Simd>(
        &mut self,
        vertex: &Vertex<'_, S>,
        emitter: u32x16<S>,
        Segment { direction, length }: Segment<S>,
        radiance: Wide3<S>,
        density: f32x16<S>,
        lanes: LaneMask,
    ) {
        let (simd, Vertex { interaction: Interaction { ray, hit }, paths, .. }) =
            (density.token(), *vertex);
        let Scattered { value, density: other } = vertex.bsdf.evaluate(direction);
        let weight = value.component_mul(paths.throughput).component_mul(radiance)
            * (mis_weight(density, other) / density);
        let live = lanes & LaneMask::of(density.simd_gt(0.0) & peak(weight).simd_gt(0.0));
        if live.is_empty() {
            return;
        }
        let (mut origin, mut media) = (hit.lit_position.load(simd), paths.media);
        let mut bounces = paths.bounces + 1;
        if let Some(beyond) = vertex.beyond {
            let (normal, side) = (hit.normal.load(simd), vertex.receiver.normal);
            let through = normal.dot(direction).simd_lt(0.0) & side.dot(side).simd_eq(0.0);
            origin = Wide3::select(
                through,
                normal.mul_add(-hit.clearance.load(simd), hit.position.load(simd)),
                origin,
            );
            media = Media::select(through, beyond, &media);
            bounces = through.select(paths.bounces, bounces);
        }
        *self.rays.push() = RayPacket {
            origin: origin.into(),
            direction: direction.into(),
            near: Lanes::splat(0.0),
            far: length.into(),
            time: ray.time,
            live,
        };
        *self.targets.push() = Target {
            emitter: emitter.into(),
            weight: weight.into(),
            slot: paths.slot.into(),
            media,
            may_reflect: LaneMask::of(bounces.simd_lt(vertex.depth)),
        };
    }
}

impl LightRays {
    /// Casts the rays, adds the light that they bring, and leaves none.
    #[simd]
    pub fn cast<S: Simd>(
        &mut self,
        simd: S,
        lights: &Lights,
        table: &MaterialTable,
        tracer: &mut dyn Tracer,
        film: &mut Film<'_>,
    ) {
        let Self { shadow, sought, lamps, vertices, transmission, hits, blocked } = self;
        if !shadow.rays.is_empty() {
            tracer.occluded(&shadow.rays, blocked.resize(shadow.rays.len()));
            for ((ray, target), blocked) in shadow.rays.iter().zip(&*shadow.targets).zip(&**blocked)
            {
                film.add(target.slot.load(simd), ray.live & !*blocked, target.weight.load(simd));
            }
            shadow.rays.clear();
            shadow.targets.clear();
        }
        for aimed in sought {
            for _ in 0..MAX_CROSSINGS {
                if aimed.rays.is_empty() {
                    break;
                }
                tracer.closest(&aimed.rays, hits.resize(aimed.rays.len()));
                aimed.arrive(simd, hits, lights, table, film);
            }
            aimed.rays.clear();
            aimed.targets.clear();
        }
        // No ray can hit a lamp, so its light goes straight through glass, as under `whitted`.
        lamps.cast(tracer);
        if table.has_clear_surfaces() {
            transmission.filter(simd, table, |packet| &vertices[packet].1, lamps, tracer);
        }
        for (packet, lanes, light) in lamps.arrivals() {
            film.add(vertices[packet].0.load(simd), lanes, light.load(simd));
        }
        lamps.start(1);
        vertices.clear();
    }
}

impl Target {
    /// The share of light that smooth glass lets through, and where that goes.
    #[inline(always)]
    fn through_glass<S: Simd>(
        &self,
        interaction: Interaction<'_>,
        interface: &Interface<S>,
    ) -> (Wide3<S>, Wide3<S>) {
        let (simd, Interface { ratio, filter, .. }) = (interface.ratio.token(), *interface);
        let (sheet, reflects) = (interaction.hit.sheet.load(simd), self.may_reflect.load(simd));
        let facets = interaction.microfacets(f32x16::splat(simd, 0.0));
        let glass = Glass { lanes: mask32x16::splat(simd, true), ratio, filter, sheet, reflects };
        let (reflectance, refracted) = glass.divide(facets.direction, &facets.smooth());
        (filter * (-reflectance + 1.0), refracted)
    }
}

impl Aimed {
    /// Adds the light of the rays that have met their targets, and keeps those that go on past a
    /// translucent surface or a pane. Rays to the sky go through solid glass too, and take whatever
    /// light they then face: behind a flat slab, that is what they were aimed at.
    #[inline(always)]
    fn arrive<S: Simd>(
        &mut self,
        simd: S,
        hits: &[HitPacket],
        lights: &Lights,
        table: &MaterialTable,
        film: &mut Film<'_>,
    ) {
        let mut kept = 0;
        for (packet, hit) in hits.iter().enumerate() {
            let (ray, target) = (&self.rays[packet], &self.targets[packet]);
            let (mut weight, slot) = (target.weight.load(simd), target.slot.load(simd));
            if table.has_absorption && target.media.any(simd, ray.live) {
                weight = weight.component_mul(
                    target.media.cross(simd, table, ray, hit, LaneMask::NONE).transmittance,
                );
            }
            let (translucent, opacity) = table.opacity(simd, hit);
            let (mut direction, is_to_sky) = (ray.direction.load(simd), target.emitter[0] == SKY);
            match lights.emitters.as_ref().filter(|_| !is_to_sky) {
                Some(emitters) => {
                    let met = hit.found
                        & LaneMask::of(
                            emitters
                                .of_hits(hit, ray.time.load(simd), hit.found)
                                .simd_eq(target.emitter.load(simd)),
                        );
                    let emission = table
                        .surface(hit, table.ids(simd, hit, table.glass(simd, hit)), met)
                        .emission;
                    film.add(slot, met, weight.component_mul(emission) * opacity);
                }
                None => {
                    let (sky, free) =
                        (lights.sky.as_ref().expect("rays are aimed at it"), ray.live & !hit.found);
                    let radiance = sky.radiance(direction, f32x16::splat(simd, 0.0), free);
                    film.add(slot, free, weight.component_mul(radiance));
                }
            }
            let (mut passing, mut live, mut media) =
                (grey(-opacity + 1.0), translucent, target.media);
            let glass = table.glass(simd, hit)
                & (hit.sheet | if is_to_sky { !translucent } else { LaneMask::NONE });
            if glass.any() {
                let material = table.surface(hit, table.ids(simd, hit, glass), glass);
                let (lanes, interface) =
                    (smooth(glass, &material), media.cross(simd, table, ray, hit, glass));
                let (clear, refracted) = target.through_glass(Interaction { ray, hit }, &interface);
                passing.update(lanes.load(simd), clear.mul_add(opacity, passing));
                direction.update(lanes.load(simd), refracted);
                media = Media::select(lanes.load(simd), &interface.beyond, &media);
                live |= lanes & LaneMask::of(peak(passing).simd_gt(0.0));
            }
            if live.any() {
                let next = Interaction { ray, hit }.spawn_rays(direction, live, live);
                self.targets[kept] =
                    Target { weight: weight.component_mul(passing).into(), media, ..*target };
                self.rays[kept] = next;
                kept += 1;
            }
        }
        self.rays.resize(kept);
        self.targets.resize(kept);
    }
}
