//! The light of a sun or of bright emitters that mirrors and glass send on.
//!
//! A path from the camera cannot aim at that light, and meets it too rarely for any count of
//! samples. So it is traced from the other end, once for the whole picture:
//!
//! - `survey` finds the mirrors and glass that visible surfaces see, and `targets` bounds them.
//! - `sun` and `lamps` launch light at them, and `photons` notes where it lands on
//!   `receivers`.
//! - `detours` takes over the light that rays can be aimed at after all.
//! - The other photons make a `guide` that leads paths to their light, without bias. In a
//!   regularized picture they make `maps` that bring it themselves.
//!
//! A BSDF's lobes are *broad* or *narrow*. Photons pass one or more narrow ones and end at a broad
//! one. The camera's paths leave out just the light that maps and detours bring.

mod choice;
mod detours;
mod guide;
mod lamps;
mod launch;
mod maps;
mod photons;
mod receivers;
mod sun;
mod survey;
mod targets;
mod walk;

use std::sync::Arc;

use raytile_math::{LaneMask, RayPacket, Wide3, dispatch, simd::*};

pub(crate) use self::{
    detours::{Aim, Detour},
    guide::Guide,
    maps::{Irradiance, Maps},
    receivers::Points,
    sun::share_below,
};
use self::{
    detours::{MOST_TRIED, Mirror},
    lamps::Lamps,
    photons::{Emission, Source},
    receivers::Receivers,
    sun::Sun,
    survey::survey,
    walk::{BATCH, Stage},
};
use crate::{Emitters, Overview, Sky, materials::MaterialTable};

/// One photon is to land for so many samples of the picture, within some limits.
const SAMPLES_PER_PHOTON: u64 = 16;
const PHOTONS: [u64; 2] = [1 << 20, 1 << 22];

/// A draft gets no more than one for so many, unless that is too few to show anything.
const SAMPLES_IN_A_DRAFT: u64 = 3;
const FEWEST_PHOTONS: u64 = 1 << 15;

/// At most this many times as many are sent.
const MOST_SENT: u32 = 4;

/// For the trial of detours and the coarse map, this many times fewer are sent.
const COARSE_SHARE: u32 = 8;

#[derive(Debug)]
pub(crate) struct Caustics {
    pub receivers: Receivers,
    pub sun: Option<Sun>,
    lamps: Option<Lamps>,
    pub detours: Vec<Detour>,
    pub aid: Aid,
}

/// What photons have been made into.
#[derive(Debug)]
pub(crate) enum Aid {
    Maps(Maps),
    /// The only detour is then that through glass, since a path has to tell whether it is on one.
    Guide(Guide),
}

impl Caustics {
    /// Traces the photons on the current rayon pool. `None` if the picture needs none.
    pub fn new(
        overview: &dyn Overview,
        table: &MaterialTable,
        sky: Option<&Sky>,
        emitters: Option<&Arc<Emitters>>,
        depth: u32,
        regularize: bool,
    ) -> Option<Self> {
        let receivers = Receivers::new(overview.motions());
        let stage = &Stage { overview, table, receivers: &receivers, depth };
        let sightings = survey(stage);
        let sun = sky
            .and_then(|sky| dispatch!(overview.level(), simd => Sun::new(simd, sky, &sightings)));
        let lamps = emitters.and_then(|emitters| Lamps::new(emitters, &sightings));
        let sources =
            Vec::from_iter(sun.iter().map(Source::Sun).chain(lamps.iter().map(Source::Lamps)));
        if sources.is_empty() {
            return None;
        }
        let count = photons_to_land(overview.samples(), regularize);
        let mirrors = if regularize { Mirror::find(&sightings) } else { Vec::new() };
        let batches = |count: u32| count / sources.len() as u32 / BATCH;
        let (mut few, mut landed, mut detours) = (Vec::new(), 0, Vec::new());
        for &source in &sources {
            let (tried, mut own) = (source.detours(&mirrors), Vec::new());
            Emission { stage, source, detours: &tried, batches: batches(count / COARSE_SHARE) }
                .trace(&mut own);
            let chosen = Detour::choose(&tried, &own);
            landed += own.len();
            few.extend(own.into_iter().filter(|photon| photon.detours & chosen == 0));
            let taken = tried.into_iter().zip(0..).filter(|(_, bit)| chosen >> bit & 1 != 0);
            detours.push(Vec::from_iter(taken.map(|(detour, _)| detour)));
        }
        let landed = landed as f32 / (count / COARSE_SHARE) as f32;
        let batches = batches((count as f32 / landed).min((count * MOST_SENT) as f32) as u32);
        let mut many = Vec::new();
        for (&source, detours) in sources.iter().zip(&detours) {
            Emission { stage, source, detours, batches }.trace(&mut many);
        }
        many.retain(|photon| photon.detours % (1 << MOST_TRIED) == 0);
        let aid = if regularize {
            Aid::Maps(Maps::new(many, few, stage))
        } else {
            Aid::Guide(Guide::new(overview.level(), many))
        };
        Some(Self { receivers, sun, lamps, detours: detours.concat(), aid })
    }

    #[inline(always)]
    pub fn is_guided(&self) -> bool {
        matches!(self.aid, Aid::Guide(_))
    }

    /// Those of some `lanes` of rays to bright emitters along which photons have come.
    #[inline(always)]
    pub fn come_from_lamps<S: Simd>(&self, simd: S, rays: &RayPacket, lanes: LaneMask) -> LaneMask {
        self.lamps.as_ref().map_or(
            LaneMask::NONE,
            #[inline(always)]
            |lamps| lamps.targets.cover(simd, rays, lanes),
        )
    }

    /// The share of the sky's `radiance` that maps leave to some `lanes` of rays.
    #[inline(always)]
    pub fn left_of_sky<S: Simd>(
        &self,
        rays: &RayPacket,
        radiance: Wide3<S>,
        lanes: LaneMask,
    ) -> f32x16<S> {
        let one = f32x16::splat(radiance.x.token(), 1.0);
        let (Some(sun), Aid::Maps(_)) = (&self.sun, &self.aid) else { return one };
        let share = sun.share(radiance);
        let covered =
            sun.targets.cover(one.token(), rays, lanes & LaneMask::of(share.simd_gt(0.0)));
        covered.load(one.token()).select(one - share, one)
    }
}

/// A guide gains little from more than the least.
fn photons_to_land(samples: u64, regularize: bool) -> u32 {
    let most = (samples / SAMPLES_IN_A_DRAFT).max(FEWEST_PHOTONS);
    (samples / SAMPLES_PER_PHOTON).clamp(PHOTONS[0], PHOTONS[usize::from(regularize)]).min(most)
        as u32
}
