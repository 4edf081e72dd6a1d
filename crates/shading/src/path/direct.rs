//! Next-event estimation: rays from the vertices of paths to emitters, the sky and lamps.

use std::{f32::consts::PI, sync::Arc};

use raytile_math::{LaneMask, Wide3, simd::*};

use super::{departures::Departures, light_rays::LightRays, queue::Paths};
use crate::{
    Emitters, Environment, Sky,
    bsdf::Bsdf,
    caustics::Caustics,
    emitters::{EmitterSample, LightTree, Receiver},
    glass::Media,
    glints::Glints,
    interaction::Interaction,
    lamp::{Lamp, Segment},
    materials::MaterialTable,
    warp::peak,
};

/// With more point lights than this, a vertex draws one of them.
const MOST_LISTED: usize = 4;

/// Stands for the sky among emitters.
pub(super) const SKY: u32 = u32::MAX - 1;

/// A shadow ray goes this share of the way to a panel.
const SHORT_OF_PANEL: f32 = 0.9999;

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

/// Paths where they meet surfaces.
#[derive(Clone, Copy)]
pub(super) struct Vertex<'a, S: Simd> {
    pub interaction: Interaction<'a>,
    pub paths: &'a Paths<S>,
    pub receiver: &'a Receiver<S>,
    pub bsdf: &'a Bsdf<S>,
    pub glints: Option<&'a Glints<S>>,
    /// What lies behind glass.
    pub beyond: Option<&'a Media>,
    pub lanes: LaneMask,
    pub caustics: Option<&'a Caustics>,
    /// The lanes whose broad lobes take photons.
    pub receiving: LaneMask,
    /// Those on glass that is not translucent.
    pub glass: LaneMask,
    pub departures: &'a Departures,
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
            emitters: Some(environment.emitters.get()).filter(|emitters| !emitters.is_empty()),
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
        let Vertex { paths, bsdf, .. } = *vertex;
        let lanes = vertex.lanes
            & if paths.are_scouts { bsdf.is_narrow_and_rough() } else { bsdf.is_diffusing() };
        let endless = f32x16::splat(simd, f32::INFINITY);
        let sought = vertex.glints.map_or(lanes, |glints| lanes | glints.lanes);
        if let Some(emitters) = self.emitters.as_ref().filter(|_| sought.any()) {
            let sample = emitters.sample(
                vertex.receiver,
                paths.pair(pair),
                #[inline(always)]
                || paths.pair(pair + 1)[0],
                None,
                sought,
            );
            let EmitterSample { emitter, direction, distance, density } = sample;
            let (aimed, length, mut radiance) =
                match emitters.panel_radiance(&emitter, sought).filter(|_| self.is_opaque) {
                    Some(radiance) => (&mut rays.shadow, distance * SHORT_OF_PANEL, radiance),
                    None => (&mut rays.sought[0], endless, Wide3::splat(simd, [1.0; 3])),
                };
            if let Some(share) = vertex.share_of_emitter(&sample) {
                radiance = radiance * share;
            }
            let mut weight = bsdf.evaluate(direction).weighed(density, lanes);
            if let Some(glints) = vertex.glints {
                weight = weight + glints.evaluate(direction).weighed(density, glints.lanes);
            }
            aimed.push(
                vertex,
                emitter,
                Segment { direction, length },
                weight.component_mul(radiance),
            );
        }
        if let Some(sky) = self.sky.as_ref().filter(|_| lanes.any()) {
            let sample = sky.sample(paths.pair(pair + 2), lanes);
            let segment = Segment { direction: sample.direction, length: endless };
            let (aimed, mut radiance) = if self.is_opaque {
                (&mut rays.shadow, sky.radiance(sample.direction, f32x16::splat(simd, 0.0), lanes))
            } else {
                (&mut rays.sought[1], Wide3::splat(simd, [1.0; 3]))
            };
            if let Some(share) = vertex.share_of_sky(sky, sample.direction) {
                radiance = radiance * share;
            }
            let weight = bsdf.evaluate(sample.direction).weighed(sample.density, lanes);
            aimed.push(vertex, u32x16::splat(simd, SKY), segment, weight.component_mul(radiance));
        }
        let detour = vertex.caustics.and_then(|caustics| caustics.detour);
        if let Some((detour, emitters)) = detour.zip(self.emitters.as_ref()) {
            rays.detour.aim(simd, detour, emitters, vertex, pair);
        }
        if !paths.are_scouts && (!self.lamps.is_empty() || self.crowd.is_some()) {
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
