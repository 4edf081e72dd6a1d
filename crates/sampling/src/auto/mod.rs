//! Progressive Sobol samples, spent where the error is.
//!
//! Every pixel takes a few *pilot* samples. Then, pass after pass, each pixel whose estimated
//! error is too high doubles its samples. A pixel's own samples can miss a thin wire or a faint
//! streak, so it also heeds its neighbours' variance, and a feature that one pixel has found is
//! followed along its length. At the cell's border the neighbours are a *halo* of pixels that take
//! pilot samples for that purpose only, so a cell depends on no other.

mod noise;
mod pixel;
mod sparkles;
mod specks;
mod survey;

use rand_xoshiro::Xoshiro256PlusPlus;
use raytile_math::{LANES, dispatch};
use raytile_settings::DEFAULT_AUTO_SPP;

pub(crate) use self::survey::Auto;
use self::{pixel::PILOT, survey::survey};
use crate::{
    Cancelled, Cell, CellCounts, CellPixels, Settings, Strategy, Trace, fixed::Fixed, sobol,
    table::Table,
};

/// The standard error at which `auto` stops by default, as a share of the encoded range. It makes
/// a picture about as clean as 64 jittered samples do.
pub const DEFAULT_NOISE: f64 = 0.04;

/// The default for a picture with soft light or blur, whose error covers smooth surfaces as grain.
/// That shows far sooner than error along edges.
pub const DEFAULT_GRAIN: f64 = 0.019;

/// Unless `spp` is given, this many samples may go to a speck, a sparkle or a pixel above white.
const RARE_CAP: u32 = 4096;

/// To allow for brighter ones that it has not met, every pixel would have to take the cap.
const BRIGHTEST_SPARKLE: f32 = 64.0;

impl Auto {
    /// With a cap below one packet there is nothing to share out, and this is plain `sobol`.
    pub fn build(settings: &Settings) -> Box<dyn Strategy> {
        let cap = settings.spp.unwrap_or(DEFAULT_AUTO_SPP);
        if cap < LANES as u32 {
            return Box::new(Fixed::sobol(settings));
        }
        Box::new(Self {
            table: Table::new(sobol::progressive, cap as usize, settings),
            cap,
            rare_cap: settings.spp.unwrap_or(RARE_CAP),
            noise: settings.noise.unwrap_or(DEFAULT_NOISE as f32),
            srgb: settings.srgb,
            sparkle: settings.brightest_sparkle.min(BRIGHTEST_SPARKLE),
            reach: settings.filter.radius() + 0.5,
            batch: settings.batch(),
        })
    }
}

impl Strategy for Auto {
    fn reach(&self) -> f32 {
        self.reach
    }

    fn is_progressive(&self) -> bool {
        true
    }

    fn heeds_specks(&self) -> bool {
        true
    }

    fn flat_samples(&self, cell: &Cell) -> u64 {
        u64::from((cell.rect.width + 2) * (cell.rect.height + 2) * PILOT)
    }

    fn render(
        &self,
        cell: &Cell,
        rng: &mut Xoshiro256PlusPlus,
        trace: &mut Trace<'_>,
        pixels: &mut CellPixels,
    ) -> Result<(), Cancelled> {
        dispatch!(cell.level, simd => survey(simd, self, cell, rng, trace, pixels)).map(drop)
    }

    fn count_samples(
        &self,
        cell: &Cell,
        rng: &mut Xoshiro256PlusPlus,
        trace: &mut Trace<'_>,
    ) -> Result<CellCounts, Cancelled> {
        let pixels = &mut CellPixels::default();
        dispatch!(cell.level, simd => survey(simd, self, cell, rng, trace, pixels))
    }
}
