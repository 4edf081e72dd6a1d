//! The light of a sun or of bright emitters that mirrors and glass send on.
//!
//! A path from the camera cannot aim at that light, and meets it too rarely for any count of
//! samples. So it is traced from the other end, once for the whole picture:
//!
//! - `survey` finds the mirrors and glass that visible surfaces see, and `targets` bounds them.
//! - `sun` and `lamps` launch light at them, and an `emission` notes where it lands on `receivers`.
//! - A `detour` takes over the light that rays can be aimed at after all.
//! - The other photons make a `guide`, which leads scouts to their light without bias.
//! - In a regularized picture, `maps` of more photons bring the light that the guide does not
//!   foresee, which would sparkle.
//!
//! A BSDF's lobes are *broad* or *narrow*. Photons pass one or more narrow ones and end at a broad
//! one. The camera's paths leave out just the light that the detour, scouts and maps bring.

mod choice;
mod detour;
mod emission;
mod flight;
mod guide;
mod lamps;
mod launch;
mod maps;
mod parting;
mod photon;
mod receivers;
mod sun;
mod survey;
mod targets;
mod walk;

use std::sync::Arc;

use raytile_math::dispatch;

pub(crate) use self::{
    detour::Detour,
    guide::{Foresight, Guide},
    receivers::Points,
    sun::share_below,
    targets::Targets,
};
use self::{
    emission::{Emission, Source},
    lamps::Lamps,
    maps::Maps,
    receivers::Receivers,
    sun::Sun,
    survey::survey,
    walk::Stage,
};
use crate::{Emitters, Overview, Sky, materials::MaterialTable};

/// One photon is to land for so many samples of the picture, within some limits.
const SAMPLES_PER_PHOTON: u64 = 64;
const PHOTONS: [u64; 2] = [1 << 19, 1 << 21];

/// A guide gains little from more than this many.
const MOST_FOR_A_GUIDE: u32 = 1 << 20;

/// A draft gets no more than one for so many, unless that is too few to show anything.
const SAMPLES_IN_A_DRAFT: u64 = 3;
const FEWEST_PHOTONS: u64 = 1 << 15;

/// At most this many times as many are sent.
const MOST_SENT: f32 = 4.0;

/// For a trial, which also makes the coarse map, this many times fewer are.
const TRIAL_SHARE: u32 = 8;

#[derive(Debug)]
pub(crate) struct Caustics {
    pub receivers: Receivers,
    pub sun: Option<Sun>,
    pub lamps: Option<Lamps>,
    pub detour: Option<Detour>,
    pub guide: Guide,
    pub maps: Option<Maps>,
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
            &Vec::from_iter(sun.iter().map(Source::Sun).chain(lamps.iter().map(Source::Lamps)));
        if sources.is_empty() {
            return None;
        }
        let wanted = photons_to_land(overview.samples());
        let count = wanted / TRIAL_SHARE;
        let trial = Emission { stage, sources, count, detours: &Detour::ALL, guide: None };
        let (mut few, last) = trial.trace();
        let sent_for_each = (count as f32 / few.len() as f32).min(MOST_SENT);
        // Lamps come last, and a sun's power must not make theirs look slight.
        let chosen = Detour::choose(&few[last..]);
        few.retain(|photon| chosen.is_none_or(|bit| photon.detours >> bit & 1 == 0));
        let detour = chosen.map(|place| Detour::ALL[place]);

        let trace = |wanted: u32, guide: Option<&Guide>| {
            let count = (wanted as f32 * sent_for_each) as u32;
            let (mut photons, _) =
                Emission { count, detours: detour.as_slice(), guide, ..trial }.trace();
            photons.retain(|photon| photon.detours & 1 == 0);
            photons
        };
        let guide = Guide::new(overview.level(), trace(wanted.min(MOST_FOR_A_GUIDE), None));
        let maps = regularize.then(|| Maps::new(trace(wanted, Some(&guide)), few, stage));
        Some(Self { receivers, sun, lamps, detour, guide, maps })
    }
}

fn photons_to_land(samples: u64) -> u32 {
    let most = (samples / SAMPLES_IN_A_DRAFT).max(FEWEST_PHOTONS);
    (samples / SAMPLES_PER_PHOTON).clamp(PHOTONS[0], PHOTONS[1]).min(most) as u32
}
