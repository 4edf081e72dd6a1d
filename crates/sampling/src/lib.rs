//! Sample patterns, filters and antialiasing strategies for raytile.
//!
//! A [`Strategy`] drives one [`Cell`] of 16 × 16 pixels: it hands batches of samples to a
//! [`Trace`] callback, and makes pixels of the colours that come back. [`BUILT_IN`] names the
//! strategies of this crate, each built from [`Settings`].

mod adaptive;
mod block;
mod color;
mod encoding;
mod filter;
mod fixed;
mod lattice;
mod pattern;
mod settings;
mod sobol;
mod strategy;
mod supersample;
mod table;
mod warp;

pub use filter::{Filter, ShutterCurve};
pub use rand_xoshiro::{self, Xoshiro256PlusPlus};
pub use settings::{InvalidSetting, MAX_DEPTH, MAX_SPP, Settings};
pub use strategy::{BATCH, Cancelled, Cell, CellPixels, Strategy, Trace};

use crate::{adaptive::Adaptive, fixed::Fixed, supersample::Supersample};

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
];

/// The name of the strategy to use when a scene names none.
pub const DEFAULT_STRATEGY: &str = "multi-jitter";
