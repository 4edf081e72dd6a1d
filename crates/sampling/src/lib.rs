//! Sample patterns, filters and antialiasing strategies for raytile.
//!
//! A [`Strategy`] drives one [`Cell`] of 16 × 16 pixels: it hands batches of samples to a
//! [`Trace`] callback, and makes pixels of the colours that come back. [`build`] makes the
//! strategies of this crate from [`Settings`]; [`Clamped`] and [`HeatMap`] wrap any other.
//!
//! ```text
//! pattern, sobol ── warp ─▶ table ─┬─▶ fixed     none, grid, random, jitter, multi-jitter, sobol
//!  points in a cube   by filter    └─▶ auto      doubles a pixel's samples until it is clean
//!
//! lattice ─▶ supersample, adaptive               points that pixels and cells share
//! ```
//!
//! Patterns are drawn and warped once for a render. A pixel then picks one and mirrors it at
//! random, and its samples all have the same weight, so a pixel is a plain mean.

mod adaptive;
mod auto;
mod block;
mod clamp;
mod color;
mod encoding;
mod fixed;
mod heat_map;
mod lattice;
mod pattern;
mod settings;
mod sobol;
mod strategy;
mod supersample;
mod table;
mod warp;

pub use auto::{DEFAULT_GRAIN, DEFAULT_NOISE};
pub use clamp::Clamped;
pub use heat_map::HeatMap;
pub use rand_xoshiro::{self, Xoshiro256PlusPlus};
pub use raytile_settings::{Filter, MAX_SPP, ShutterCurve, StrategyKind};
pub use settings::Settings;
pub use strategy::{
    BATCH, Cancelled, Cell, CellCounts, CellPixels, LONG_BATCH, Speck, Strategy, Trace,
};
pub use warp::Warp;

use crate::{adaptive::Adaptive, auto::Auto, fixed::Fixed, supersample::Supersample};

/// Builds a strategy of this crate.
pub fn build(kind: StrategyKind, settings: &Settings) -> Box<dyn Strategy> {
    match kind {
        StrategyKind::None => Box::new(Fixed::center(settings)),
        StrategyKind::Supersample => Box::new(Supersample::new(settings)),
        StrategyKind::Adaptive => Box::new(Adaptive::new(settings)),
        StrategyKind::Grid => Box::new(Fixed::grid(settings)),
        StrategyKind::Random => Box::new(Fixed::random(settings)),
        StrategyKind::Jitter => Box::new(Fixed::jitter(settings)),
        StrategyKind::MultiJitter => Box::new(Fixed::multi_jitter(settings)),
        StrategyKind::Sobol => Box::new(Fixed::sobol(settings)),
        StrategyKind::Auto => Auto::build(settings),
    }
}
