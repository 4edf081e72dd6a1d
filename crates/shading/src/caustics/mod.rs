//! The light of a sun or of bright emitters that mirrors and glass send on, from a photon map: Jensen, "Global
//! Illumination using Photon Maps" (1996).
//!
//! A path from the camera cannot aim at that light, and meets it too rarely for any count of
//! samples. So it is traced from the other end, once for the whole picture:
//!
//! - `targets` finds the mirrors and glass that visible surfaces see.
//! - `sun` and `lamps` launch light at them, and `photons` notes where it lands.
//! - `splats` gathers photons into soft discs, and `map` adds up those at a point.
//!
//! A BSDF's lobes are *broad* or *narrow*. Photons pass one or more narrow ones and end at a broad
//! one, and the camera's paths leave out just that light.

mod lamps;
mod launch;
mod map;
mod photons;
mod splats;
mod sun;
mod targets;
mod walk;

use raytile_math::{HitPacket, LaneMask, RayPacket, Wide3, dispatch, simd::*};

pub(crate) use self::map::Irradiance;
use self::{
    map::Map,
    photons::{Emission, Source},
    splats::{Splat, Widths},
    sun::Sun,
    targets::Targets,
    walk::{BATCH, Stage},
};
use crate::{Emitters, Overview, Sky, materials::MaterialTable};

/// One photon is sent for so many samples of the picture, within some limits.
const SAMPLES_PER_PHOTON: u64 = 8;
const PHOTONS: [u64; 2] = [1 << 15, 1 << 22];

/// One photon in so many makes the coarse map.
const COARSE_SHARE: u32 = 16;

#[derive(Debug)]
pub(crate) struct Caustics {
    pub sun: Option<Sun>,
    targets: Targets,
    fine: Map,
    /// For surfaces that are seen only by their glow on others, where a sharp focus would sparkle.
    coarse: Map,
}

impl Caustics {
    /// Traces the photons on the current rayon pool. `None` if the picture needs none.
    pub fn new(
        overview: &dyn Overview,
        table: &MaterialTable,
        sky: Option<&Sky>,
        emitters: Option<&Emitters>,
        depth: u32,
    ) -> Option<Self> {
        let sun = sky.and_then(|sky| dispatch!(overview.level(), simd => Sun::new(simd, sky)));
        let lamps = emitters.filter(|emitters| emitters.has_bright()).map(Source::Lamps);
        let sources: Vec<Source<'_>> = sun.iter().map(Source::Sun).chain(lamps).collect();
        if sources.is_empty() || !table.has_narrow_lobes() {
            return None;
        }
        let stage = &Stage { overview, table, depth };
        let targets = Targets::find(stage)?;
        let count = (overview.samples() / SAMPLES_PER_PHOTON).clamp(PHOTONS[0], PHOTONS[1]) as u32;
        let map = |count: u32, widths: Widths| {
            let batches = count / sources.len() as u32 / BATCH;
            let emit = |&source| Emission { stage, targets: &targets, source, batches }.trace();
            let photons = sources.iter().map(emit).reduce(|mut all, more| {
                all.extend(more);
                all
            });
            Map::new(Splat::gather(photons.unwrap_or_default(), widths, stage))
        };
        let (fine, coarse) = (map(count, Widths::FINE), map(count / COARSE_SHARE, Widths::COARSE));
        Some(Self { sun, targets, fine, coarse })
    }

    /// The light that photons bring to some `lanes`, of which some are `unseen` by the camera.
    #[inline(always)]
    pub fn irradiance<S: Simd>(
        &self,
        simd: S,
        hit: &HitPacket,
        lanes: LaneMask,
        unseen: LaneMask,
    ) -> Irradiance<S> {
        let mut sum = Irradiance::none(simd);
        for (map, lanes) in [(&self.fine, lanes & !unseen), (&self.coarse, lanes & unseen)] {
            if lanes.any() {
                map.add(simd, hit, lanes, &mut sum);
            }
        }
        sum
    }

    /// Those of some `lanes` of rays along which photons have come, from a source at some `distance`.
    #[inline(always)]
    pub fn covers<S: Simd>(
        &self,
        rays: &RayPacket,
        distance: f32x16<S>,
        lanes: LaneMask,
    ) -> LaneMask {
        if lanes.is_empty() {
            return lanes;
        }
        lanes & LaneMask::of(self.targets.density(distance.token(), rays, &distance).simd_gt(0.0))
    }

    /// The share of the sky's `radiance` that photons leave to some `lanes` of rays. See [`Sun::share`].
    #[inline(always)]
    pub fn left_of_sky<S: Simd>(
        &self,
        rays: &RayPacket,
        radiance: Wide3<S>,
        ceiling: Option<f32x16<S>>,
        lanes: LaneMask,
    ) -> f32x16<S> {
        let one = f32x16::splat(radiance.x.token(), 1.0);
        let Some(sun) = &self.sun else { return one };
        let share = sun.share(radiance, ceiling);
        let covered =
            self.covers(rays, one * f32::INFINITY, lanes & LaneMask::of(share.simd_gt(0.0)));
        covered.load(one.token()).select(one - share, one)
    }
}
