//! What a source of photons gives.

use raytile_math::{Wide3, simd::*};

/// Sixteen photons as they set out, each as if it were the only one.
#[derive(Clone, Copy)]
pub(super) struct Launch<S: Simd> {
    /// The emitters that they leave, if any.
    pub emitter: u32x16<S>,
    pub radiance: Wide3<S>,
    /// Turns that into its power.
    pub scale: f32x16<S>,
    /// The width of the beam that it stands for, and how fast that grows with distance.
    pub spacing: f32x16<S>,
    pub spread: f32x16<S>,
}
