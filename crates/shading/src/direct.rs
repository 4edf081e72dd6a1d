//! Light that comes straight from a lamp or from all around, unless something is in the way.

use std::f32::consts::FRAC_1_PI;

use raytile_math::{LaneMask, Lanes3, Rgb, SamplePacket, Wide3, simd::*};
use raytile_model::{Shadow, Sightline};

use crate::{
    Batch, Environment, Sky, Tracer,
    budget::{LightSample, Spread},
    lamp::{Incidence, Lamp, Segment},
    shadow::ShadowRays,
    site::Site,
    warp::{cosine_weighted, keep_above, pick},
};

/// How the surfaces of a batch respond to light. The defaults are for camera hits of plain colour.
pub(crate) trait Response {
    /// The lanes of a packet that a lamp may change.
    #[inline(always)]
    fn lanes(&self, batch: &Batch<'_>, packet: usize) -> LaneMask {
        batch.hits[packet].found
    }

    /// The samples that a packet's rays stem from.
    #[inline(always)]
    fn samples<'a>(&self, batch: &Batch<'a>, packet: usize) -> &'a SamplePacket {
        &batch.samples[packet]
    }

    /// The colour of the matte part of the surfaces, and the lanes that have one.
    #[inline(always)]
    fn albedo<'a>(&'a self, batch: &Batch<'a>, packet: usize) -> (&'a Lanes3, LaneMask) {
        (&batch.hits[packet].color, batch.hits[packet].found)
    }

    /// The light sent along the rays if a lamp is visible, and the lanes in which it is worth a
    /// shadow ray.
    #[inline(always)]
    fn reflect<S: Simd>(
        &self,
        batch: &Batch<'_>,
        packet: usize,
        light: &Incidence<S>,
    ) -> (Wide3<S>, LaneMask) {
        (light.lambert(&batch.hits[packet].color), LaneMask::ALL)
    }
}

/// The hits of a batch, as light finds them.
pub(crate) struct LitHits<'a, R> {
    pub batch: &'a Batch<'a>,
    pub response: &'a R,
    /// The samples' pair of dimensions for the first source.
    pub first_pair: u32,
    /// Without one, every ray is cast.
    pub site: Option<Site>,
}

impl<'a, R> LitHits<'a, R> {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, batch: &'a Batch<'a>, response: &'a R, first_pair: u32) -> Self {
        Self { batch, response, first_pair, site: Site::of(simd, batch.hits) }
    }
}

/// The sources of light, numbered: ambient light is 0, the lamps follow, and then the sky. Each takes the
/// samples' pair of dimensions of its number, counted from a first pair.
#[derive(Clone, Debug)]
pub(crate) struct Sources {
    pub ambient: f32,
    /// The length of occlusion rays, if any are needed.
    occlusion_range: Option<f32>,
    lamps: Vec<Lamp>,
    /// With the length of its rays.
    sky: Option<(Sky, f32)>,
    /// Whether whatever is in the way of a ray stops all its light.
    pub is_opaque: bool,
}

impl Sources {
    pub(crate) fn new(environment: &Environment, sky: Option<&Sky>) -> Self {
        let Environment { frame, ambient, occlusion_distance, ref lights, .. } = *environment;
        let occludes = occlusion_distance > 0.0 && ambient != 0.0;
        let occlusion_range = occludes.then_some((occlusion_distance * frame.scale) as f32);
        let lamps = lights.iter().map(|light| Lamp::new(light, &frame)).collect();
        let range = if occlusion_distance > 0.0 {
            (occlusion_distance * frame.scale) as f32
        } else {
            f32::INFINITY
        };
        Self {
            ambient,
            occlusion_range,
            lamps,
            sky: sky.map(|sky| (sky.clone(), range)),
            is_opaque: true,
        }
    }

    pub(crate) fn without_occlusion(self) -> Self {
        Self { occlusion_range: None, ..self }
    }

    pub(crate) fn count(&self) -> usize {
        1 + self.lamps.len() + usize::from(self.sky.is_some())
    }

    /// The sky, if that is the source with this number.
    pub(crate) fn sky(&self, source: usize) -> Option<&Sky> {
        self.sky.as_ref().filter(|_| source > self.lamps.len()).map(|(sky, _)| sky)
    }

    /// The ambient light that arrives with no occlusion ray.
    pub(crate) fn unoccluded_ambient(&self) -> f32 {
        if self.occlusion_range.is_some() { 0.0 } else { self.ambient }
    }

    /// A sharp lamp that is the only source has no other to give its rays to.
    #[inline(always)]
    pub(crate) fn open_budget<S: Simd>(&self, simd: S, batch: &Batch<'_>, rays: &mut ShadowRays) {
        match &self.lamps[..] {
            [lamp] if lamp.is_sharp() && self.occlusion_range.is_none() && self.sky.is_none() => {
                rays.budget.close()
            }
            _ => rays.budget.open(simd, batch, self.count()),
        }
    }

    fn sightline(&self, source: usize, site: &Site) -> Option<Sightline> {
        match self.lamps.get(source.wrapping_sub(1)) {
            Some(lamp) => Some(lamp.sightline(site)),
            None => self.even_light(source).map(|(_, range)| site.along([0.0; 3], 1.0, range)),
        }
    }

    /// The colour of a source that is the same all around, and the length of its rays.
    #[inline(always)]
    fn even_light(&self, source: usize) -> Option<(Rgb, f32)> {
        match &self.sky {
            Some((sky, range)) if source > 0 => sky.is_uniform().then(|| (sky.mean(), *range)),
            _ => self.occlusion_range.map(|range| ([self.ambient; 3], range)),
        }
    }

    /// Gives `arrive` the light of each source. `filter` may let some through what blocks its rays.
    #[inline(always)]
    pub(crate) fn illuminate<S: Simd>(
        &self,
        simd: S,
        lit: &LitHits<'_, impl Response>,
        rays: &mut ShadowRays,
        tracer: &mut dyn Tracer,
        mut filter: impl FnMut(&mut ShadowRays, &mut dyn Tracer),
        mut arrive: impl FnMut(usize, LaneMask, Wide3<S>),
    ) {
        for source in 0..self.count() {
            let ask = |site: &Site| {
                self.sightline(source, site).map_or(Shadow::Unknown, |line| tracer.shadow(&line))
            };
            match lit.site.map_or(Shadow::Unknown, |site| rays.cache.get(self, source, &site, ask))
            {
                Shadow::Full if self.is_opaque => rays.start(source),
                shadow => self.sample(
                    simd,
                    lit,
                    source,
                    rays,
                    (shadow == Shadow::None).then_some(&mut arrive),
                ),
            }
            rays.cast(tracer);
            filter(rays, tracer);
            for (packet, lanes, light) in rays.arrivals() {
                arrive(packet, lanes, light.load(simd));
            }
        }
    }

    /// Fills `rays` with those from the hits to one source. If the way is clear, most of its light
    /// can `arrive` at once.
    #[inline(always)]
    pub(crate) fn sample<S: Simd>(
        &self,
        simd: S,
        &LitHits { batch, response, first_pair, .. }: &LitHits<'_, impl Response>,
        source: usize,
        rays: &mut ShadowRays,
        mut arrive: Option<&mut impl FnMut(usize, LaneMask, Wide3<S>)>,
    ) {
        rays.start(source);
        let pair = first_pair + source as u32;
        if let Some(lamp) = self.lamps.get(source.wrapping_sub(1)) {
            for (packet, hit) in batch.hits.iter().enumerate() {
                let lanes = response.lanes(batch, packet);
                if lanes.is_empty() {
                    continue;
                }
                let incidence = lamp.seen_from(simd, hit);
                let facing = lanes & LaneMask::of(incidence.cosine.simd_gt(0.0));
                if facing.is_empty() {
                    continue;
                }
                let (light, worthwhile) = response.reflect(batch, packet, &incidence);
                let (lanes, samples) = (facing & worthwhile, response.samples(batch, packet));
                if let Some(arrive) = &mut arrive
                    && (lanes & LaneMask::of(incidence.cosine.simd_le(incidence.size))).is_empty()
                {
                    rays.budget.grant(packet, source, lanes, light);
                    arrive(packet, lanes, light);
                } else if lanes.any() {
                    let spread = lamp.spread(&incidence, lanes);
                    rays.add(
                        batch,
                        &LightSample { packet, lanes, light, samples, pair, spread },
                        #[inline(always)]
                        |random| lamp.shadow_ray(simd, &incidence, random),
                    );
                }
            }
            return;
        }
        let Some((color, range)) = self.even_light(source) else {
            if let Some((sky, range)) = self.sky.as_ref().filter(|_| source > 0) {
                sample_sky(simd, batch, response, sky, *range, pair, rays);
            }
            return;
        };
        for (packet, hit) in batch.hits.iter().enumerate() {
            let (albedo, lanes) = response.albedo(batch, packet);
            if lanes.is_empty() {
                continue;
            }
            let light = albedo.load(simd).component_mul(Wide3::splat(simd, color));
            if let Some(arrive) = &mut arrive {
                rays.budget.grant(packet, source, lanes, light);
                arrive(packet, lanes, light);
                continue;
            }
            let samples = response.samples(batch, packet);
            rays.add(
                batch,
                &LightSample { packet, lanes, light, samples, pair, spread: Spread::Wide },
                #[inline(always)]
                |random| {
                    let direction = cosine_weighted(hit.shading_normal.load(simd), random);
                    // A bent normal's hemisphere dips below the true surface, which would block it.
                    let direction = keep_above(direction, hit.normal.load(simd));
                    Segment { direction, length: f32x16::splat(simd, range) }
                },
            );
        }
    }
}

/// Draws half of the rays to a peaked sky by its light, and all others by their cosine.
#[simd]
fn sample_sky<S: Simd>(
    simd: S,
    batch: &Batch<'_>,
    response: &impl Response,
    sky: &Sky,
    range: f32,
    pair: u32,
    rays: &mut ShadowRays,
) {
    for (packet, hit) in batch.hits.iter().enumerate() {
        let (albedo, mut lanes) = response.albedo(batch, packet);
        if lanes.is_empty() {
            continue;
        }
        let (mut random, normal) =
            (response.samples(batch, packet).pair(simd, pair), hit.shading_normal.load(simd));
        let (mut direction, mut weight) = (cosine_weighted(normal, random), albedo.load(simd));
        if sky.is_peaked() {
            let by_light = pick(&mut random[0], f32x16::splat(simd, 0.5));
            let drawn = sky.sample(random, lanes & LaneMask::of(by_light));
            direction = Wide3::select(by_light, drawn.direction, cosine_weighted(normal, random));
            let density = by_light
                .select(drawn.density, sky.density(direction, lanes & !LaneMask::of(by_light)));
            let cosine = normal.dot(direction) * FRAC_1_PI;
            lanes &= LaneMask::of(cosine.simd_gt(0.0));
            weight = weight * (cosine * 2.0 / (cosine + density));
        }
        let light = weight.component_mul(sky.radiance(direction, f32x16::splat(simd, 0.0), lanes));
        let segment = Segment {
            direction: keep_above(direction, hit.normal.load(simd)),
            length: f32x16::splat(simd, range),
        };
        rays.push(batch.interaction(packet), packet, lanes, light, segment);
    }
}

/// Adds `light` to some lanes of `sum`.
#[inline(always)]
pub(crate) fn add_light<S: Simd>(simd: S, sum: &mut Lanes3, lanes: LaneMask, light: Wide3<S>) {
    *sum = (sum.load(simd) + masked(simd, lanes, light)).into();
}

/// `light` in some lanes and black in the rest.
#[inline(always)]
pub(crate) fn masked<S: Simd>(simd: S, lanes: LaneMask, light: Wide3<S>) -> Wide3<S> {
    if lanes == LaneMask::ALL {
        light
    } else {
        Wide3::select(lanes.load(simd), light, Wide3::splat(simd, [0.0; 3]))
    }
}
