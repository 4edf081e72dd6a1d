//! What rays that hit nothing see.

use raytile_math::{RayPacket, Rgb, Rgba, Wide3, simd::*};

use crate::warp::lerp;

/// What lies beyond every object. It lights nothing, but mirrors and glass show it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Background {
    /// One colour.
    Color(Rgb),
    /// Black, with no coverage.
    Transparent,
    /// A gradient with height.
    Sky {
        /// The colour of level directions.
        horizon: Rgb,
        /// The colour toward +y.
        zenith: Rgb,
        /// The colour toward -y.
        ground: Rgb,
    },
}

impl Background {
    /// The colour and coverage, if they are the same in every direction.
    pub fn uniform(&self) -> Option<Rgba> {
        match *self {
            Self::Color([red, green, blue]) => Some([red, green, blue, 1.0]),
            Self::Transparent => Some([0.0; 4]),
            Self::Sky { .. } => None,
        }
    }

    /// The coverage of a ray that hits nothing.
    #[inline(always)]
    pub fn alpha(&self) -> f32 {
        if matches!(self, Self::Transparent) { 0.0 } else { 1.0 }
    }

    /// The colour in the direction of each live ray.
    #[inline(always)]
    pub fn color<S: Simd>(&self, simd: S, rays: &RayPacket) -> Wide3<S> {
        match *self {
            Self::Color(color) => Wide3::splat(simd, color),
            Self::Transparent => Wide3::splat(simd, [0.0; 3]),
            Self::Sky { horizon, zenith, ground } => {
                let level = f32x16::splat(simd, 0.0);
                let height = rays.live.load(simd).select(rays.direction.y.load(simd), level);
                let [zenith, ground] = [Wide3::splat(simd, zenith), Wide3::splat(simd, ground)];
                let pole = Wide3::select(height.simd_lt(0.0), ground, zenith);
                // Most of the change is near the horizon, where cameras look.
                let haze = -height.abs() + 1.0;
                lerp(pole, Wide3::splat(simd, horizon), haze * haze * haze)
            }
        }
    }
}
