//! Sample patterns, filters and antialiasing strategies for raytile.
//!
//! A [`Strategy`] drives one [`Cell`] of 16 × 16 pixels: it hands batches of samples to a
//! [`Trace`] callback, and makes pixels of the colours that come back. [`BUILT_IN`] names the
//! strategies of this crate, each built from [`Settings`]; [`Clamped`] and [`HeatMap`] wrap any other.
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
mod filter;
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
pub use filter::{Filter, ShutterCurve};
pub use heat_map::HeatMap;
pub use rand_xoshiro::{self, Xoshiro256PlusPlus};
pub use settings::{InvalidSetting, MAX_DEPTH, MAX_SPP, Settings};
pub use strategy::{BATCH, Cancelled, Cell, CellCounts, CellPixels, Strategy, Trace};

use crate::{adaptive::Adaptive, auto::Auto, fixed::Fixed, supersample::Supersample};

/// Builds a strategy from settings that have passed [`Settings::validate`].
pub type Constructor = fn(&Settings) -> Box<dyn Strategy>;

/// The strategies of this crate, with their names in a scene file.
pub const BUILT_IN: &[(&str, Constructor)] = &[
    ("none", |settings| Box::new(Fixed::center(settings))),
    ("supersample", |settings| Box::new(Supersample::new(settings))),
    ("adaptive", |settings| Box::new(Adaptive::new(settings))),
    ("grid", |settings| Box::new(Fixed::grid(settings))),
    ("random", |settings| Box::new(Fixed::random(settings))),
    ("jitter", |settings| Box::new(Fixed::jitter(settings))),
    ("multi-jitter", |settings| Box::new(Fixed::multi_jitter(settings))),
    ("sobol", |settings| Box::new(Fixed::sobol(settings))),
    ("auto", Auto::build),
];

/// The name of the strategy to use when a scene names none.
pub const DEFAULT_STRATEGY: &str = "auto";
