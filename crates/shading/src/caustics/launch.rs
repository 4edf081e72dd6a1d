//! What a source of photons gives.

use raytile_math::{Wide3, simd::*};

/// The light along sixteen lines through the targets.
#[derive(Clone, Copy)]
pub(super) struct Launch<S: Simd> {
    pub radiance: Wide3<S>,
    /// Turns that into the power of a photon, if only one were sent.
    pub scale: f32x16<S>,
    /// The density of lines across each.
    pub per_area: f32x16<S>,
}
