//! What the camera sees where there is no object.

use raytile_math::{RayPacket, Wide3, simd::*};

use crate::{Background, Environment, Sky};

#[derive(Clone, Debug)]
pub(crate) struct Backdrop {
    pub background: Background,
    /// In place of the background.
    sky: Option<Sky>,
}

impl Backdrop {
    pub fn new(environment: &Environment) -> Self {
        Self {
            background: environment.background,
            sky: environment.sky.clone().filter(|_| environment.shows_sky),
        }
    }

    pub fn alpha(&self) -> f32 {
        self.background.alpha()
    }

    /// The colour in the direction of each live ray.
    #[inline(always)]
    pub fn color<S: Simd>(&self, simd: S, rays: &RayPacket) -> Wide3<S> {
        match &self.sky {
            Some(sky) => {
                sky.radiance(rays.direction.load(simd), f32x16::splat(simd, 0.0), rays.live)
            }
            None => self.background.color(simd, rays),
        }
    }
}
