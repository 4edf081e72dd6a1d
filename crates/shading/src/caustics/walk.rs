//! Follows rays from surface to surface, without looking for light. Each stays in its lane.

use rayon::prelude::*;
use raytile_math::{
    HitPacket, LANES, LaneMask, Lanes, RayPacket, SamplePacket, Wide3, dispatch, simd::*,
};

use super::receivers::{Points, Receivers};
use crate::{
    Overview,
    bsdf::{Bsdf, BsdfSample, smooth},
    glass::Media,
    interaction::Interaction,
    materials::MaterialTable,
    warp::pick,
};

/// How many packets are traced at once.
pub(super) const PACKETS: usize = 16;
pub(super) const BATCH: u32 = (PACKETS * LANES) as u32;

/// How many batches are shared out among threads at once.
const ROUND: u32 = 1024;

/// The first pair of dimensions that is free for a walk to use.
pub(super) const FREE: u32 = SamplePacket::LIGHTING;

/// What walks take place in.
pub(super) struct Stage<'a> {
    pub overview: &'a dyn Overview,
    pub table: &'a MaterialTable,
    pub receivers: &'a Receivers,
    /// The most bounces of a path.
    pub depth: u32,
}

/// Some rays of one sequence. They start as the camera's, spread over the picture and the shutter.
pub(super) struct Walks {
    pub samples: [SamplePacket; PACKETS],
    pub rays: [RayPacket; PACKETS],
    pub hits: [HitPacket; PACKETS],
    media: [Media; PACKETS],
}

/// What has happened to a packet at its hits.
pub(super) struct Bounce<S: Simd> {
    pub points: Points,
    pub bsdf: Bsdf<S>,
    /// Its weight includes what glass has absorbed on the way.
    pub sample: BsdfSample<S>,
    /// That alone.
    pub transmittance: Wide3<S>,
    /// The index of refraction that a ray has left over that which it has entered.
    pub ratio: f32x16<S>,
    /// The rays that pass a translucent surface as if it were not there.
    pub missed: LaneMask,
    /// Those and the ones that go straight through a pane.
    pub unbent: LaneMask,
    /// Those and the ones that go through smooth, solid glass, as a ray to the sky may.
    pub passed: LaneMask,
    /// Those and the ones that go through any narrow lobe, as a ray on the detour may.
    pub transmitted: LaneMask,
    /// How many times likelier forcing has made their ways.
    pub favor: f32x16<S>,
    pub rays: RayPacket,
}

impl Stage<'_> {
    /// Makes `count` walks of a numbered sequence, in whole batches, on the current rayon pool.
    /// `walk` gets the number of each batch, and lists its findings.
    pub fn walk<T: Send>(
        &self,
        sequence: u32,
        count: u32,
        findings: &mut Vec<T>,
        walk: impl Fn(usize, &mut Walks, &mut Vec<T>) + Sync,
    ) {
        let seed = self.overview.seed();
        let key = (seed ^ seed >> 32) as u32 ^ sequence.reverse_bits();
        let batch = |batch: u32| {
            let (mut walks, mut found) = (Walks::new(self.overview, key, batch), Vec::new());
            walk(batch as usize, &mut walks, &mut found);
            found
        };
        // A few at a time, since rayon holds what it collects twice over.
        let batches = count.div_ceil(BATCH);
        for first in (0..batches).step_by(ROUND as usize) {
            findings.par_extend(
                (first..batches.min(first + ROUND)).into_par_iter().flat_map_iter(batch),
            );
        }
    }

    /// Finds the hits of the rays, unless none is live.
    pub fn trace(&self, walks: &mut Walks) -> bool {
        let is_live = walks.rays.iter().any(|ray| ray.live.any());
        is_live.then(|| self.overview.closest(&walks.rays, &mut walks.hits)).is_some()
    }

    /// Draws where a packet goes from its hits, with two pairs of dimensions. A `forced` share of
    /// those that meet glass is reflected, whatever Fresnel says.
    #[simd]
    pub fn bounce<S: Simd>(
        &self,
        simd: S,
        walks: &mut Walks,
        packet: usize,
        pair: u32,
        forced: f32,
    ) -> Bounce<S> {
        let (table, samples, media) =
            (self.table, &walks.samples[packet], &mut walks.media[packet]);
        let interaction @ Interaction { ray, hit } =
            Interaction { ray: &walks.rays[packet], hit: &walks.hits[packet] };
        let glass = table.glass(simd, hit);
        let interface = media.cross(simd, table, ray, hit, glass);
        let material = table.surface(hit, table.ids(simd, hit, glass), hit.found);
        let bsdf = Bsdf::new(
            interaction.microfacets(material.ggx_alpha),
            &material,
            hit.color.load(simd),
            Some(interface.glass(hit, glass)),
            hit.found,
        );
        let (mut lobe, (translucent, opacity)) =
            (samples.pair(simd, pair + 1)[0], table.opacity(simd, hit));
        let missed = translucent & !LaneMask::of(pick(&mut lobe, opacity));
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        let forced = missed.load(simd).select(zero, zero + forced);
        let (mut sample, favor) =
            bsdf.sample_forcing(samples.pair(simd, pair), lobe, forced, hit.found);
        let through = LaneMask::of(sample.is_transmitted) & !missed;
        *media = Media::select(through.load(simd), &interface.beyond, media);

        let transmittance = interface.transmittance;
        sample.weight = sample.weight.component_mul(transmittance);
        sample.weight.update(missed.load(simd), transmittance);
        sample.direction.update(missed.load(simd), ray.direction.load(simd));
        let narrow = bsdf.lobes_of(&sample).1;
        let transmitted = missed | through & narrow & (!translucent | smooth(hit.sheet, &material));
        let passed = missed | smooth(transmitted, &material);
        Bounce {
            favor,
            points: self.receivers.locate(simd, interaction),
            rays: interaction.spawn_rays(sample.direction, through | missed, hit.found),
            ratio: (through & !hit.sheet).load(simd).select(interface.ratio, one),
            transmitted,
            missed,
            unbent: missed | passed & hit.sheet,
            bsdf,
            sample,
            transmittance,
            passed,
        }
    }
}

impl Walks {
    fn new(overview: &dyn Overview, key: u32, batch: u32) -> Self {
        let packet = |packet: usize| {
            let first = batch * BATCH + (packet * LANES) as u32;
            let index = Lanes(std::array::from_fn(|lane| first + lane as u32));
            let (key, live) = (Lanes::splat(key), LaneMask::ALL);
            let mut samples = SamplePacket { key, index, live, ..SamplePacket::default() };
            dispatch!(overview.level(), simd => {
                let [x, y] = samples.pair(simd, SamplePacket::PIXEL);
                (samples.x, samples.y) = (x.into(), y.into());
                samples.time = samples.pair(simd, SamplePacket::TIME)[0].into();
            });
            samples
        };
        let (samples, mut rays) = (std::array::from_fn(packet), [RayPacket::default(); PACKETS]);
        overview.camera_rays(&samples, &mut rays);
        Self { samples, rays, hits: Default::default(), media: Default::default() }
    }
}
