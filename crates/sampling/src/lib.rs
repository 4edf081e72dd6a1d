//! Sample patterns, filters and antialiasing strategies for raytile.
//!
//! A [`Strategy`] drives one [`Cell`] of 16 × 16 pixels: it hands batches of samples to a
//! [`Trace`] callback, and makes pixels of the colours that come back. [`BUILT_IN`] names the
//! strategies of this crate, each built from [`Settings`].

mod center;
mod filter;
mod settings;
mod strategy;

pub use filter::{Filter, ShutterCurve};
pub use rand_xoshiro::{self, Xoshiro256PlusPlus};
pub use settings::{InvalidSetting, MAX_DEPTH, MAX_SPP, Settings};
pub use strategy::{BATCH, Cancelled, Cell, CellPixels, Strategy, Trace};

/// Builds a strategy from settings that have passed [`Settings::validate`].
pub type Constructor = fn(&Settings) -> Box<dyn Strategy>;

/// The strategies of this crate, with their names in a scene file.
pub const BUILT_IN: &[(&str, Constructor)] = &[("none", |_| Box::new(center::Center))];

/// The name of the strategy to use when a scene names none.
pub const DEFAULT_STRATEGY: &str = "none";
