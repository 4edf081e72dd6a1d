//! The choices, defaults and limits that both the scene format and a crate that acts on it know.

mod bit_depth;
mod choices;
mod passes;

pub use bit_depth::BitDepth;
pub use choices::{
    ColorMap, Encoding, Filter, LightingKind, Motion, Projection, ShutterCurve, StrategyKind,
};
pub use passes::{Pass, Passes};

/// The longest side of an image, in pixels.
pub const MAX_SIDE: u32 = 1_000_000;
/// The most samples that a pixel may take.
pub const MAX_SPP: u32 = 1 << 20;
/// The most times that `adaptive` may split a pixel.
pub const MAX_ADAPTIVE_DEPTH: u32 = 6;

/// The samples of a pixel, for a strategy that gives all pixels the same number.
pub const DEFAULT_SPP: u32 = 16;
/// The most samples that `auto` gives a pixel.
pub const DEFAULT_AUTO_SPP: u32 = 256;
/// The difference, as a share of the encoded range, at which `adaptive` splits a quadrant.
pub const DEFAULT_ADAPTIVE_THRESHOLD: f64 = 0.05;
/// How many times `adaptive` may split a pixel.
pub const DEFAULT_ADAPTIVE_DEPTH: u32 = 3;
/// The vertical field of view, in degrees.
pub const DEFAULT_FOV: f64 = 40.0;
/// What points up in the picture.
pub const DEFAULT_UP: [f64; 3] = [0.0, 1.0, 0.0];

/// Whether a key may be left out when a scene is written.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
