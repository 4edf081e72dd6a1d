//! The seam for lighting models.

use std::fmt::Debug;

use raytile_math::{ColorPacket, HitPacket};

use crate::{
    Batch, Environment, Overview, Tracer, buffer::Buffer, catcher::CatcherBuffers,
    compact::Compacted, gloss::GlossRays, lobes::Lobes, path::PathBuffers, shadow::ShadowRays,
    transmission::Transmission, wave::Wave,
};

/// The seam for new lighting models.
pub trait Lighting: Debug + Send + Sync {
    /// Writes a packet of colours for each packet of the batch. Lanes that are not live get any
    /// finite colour.
    ///
    /// A ray that hit nothing gets the environment's background: where that is
    /// [uniform](crate::Background::uniform), the renderer may fill it in without asking.
    fn shade(
        &self,
        batch: Batch<'_>,
        tracer: &mut dyn Tracer,
        scratch: &mut Scratch,
        colors: &mut [ColorPacket],
    );

    /// Called on the renderer's threads before each render, so that it can trace what all tiles
    /// share. It must find the same every time, and keep nothing from a cancelled render.
    fn prepare(&self, _overview: &dyn Overview) {}

    /// Whether every further ray starts at a hit, on the side that it was seen from.
    /// Booleans of meshes and particles are faster for the promise.
    fn stays_outside_solids(&self) -> bool {
        false
    }

    /// Whether it estimates light from random rays in this environment, which leaves grain on
    /// smooth surfaces. The default noise is then lower.
    fn leaves_grain(&self, environment: &Environment) -> bool {
        environment.has_soft_light()
    }

    /// How bright a sample may be that finds light only by chance, or 0 if none does. `auto` then
    /// does not trust a pixel that has seen none.
    fn brightest_sparkle(&self) -> f32 {
        0.0
    }

    /// Whether the scene has light that changes if it is [regularized](Environment::regularize).
    fn has_sharp_caustics(&self) -> bool {
        false
    }

    /// Whether it takes batches four times the usual length. That keeps enough rays for a tree's
    /// sweeps where they thin out from bounce to bounce.
    fn takes_long_batches(&self) -> bool {
        false
    }
}

/// A worker's buffers, kept from batch to batch so that shading allocates and clears nothing.
#[derive(Debug, Default)]
pub struct Scratch {
    pub(crate) shadows: ShadowRays,
    pub(crate) waves: Waves,
    pub(crate) paths: PathBuffers,
    pub(crate) compacted: Compacted,
}

impl Scratch {
    /// Forgets the last cell. If the next `is_progressive`, its pixels come back for more samples,
    /// and what they have seen so far decides where their rays to lights go.
    pub fn start_cell(&mut self, is_progressive: bool) {
        self.shadows.budget.reset(is_progressive);
        self.shadows.cache.start_cell();
    }
}

/// The buffers of `Whitted`.
#[derive(Debug, Default)]
pub(crate) struct Waves {
    pub current: Wave,
    pub next: Wave,
    pub hits: Buffer<HitPacket>,
    pub all_lobes: Buffer<Lobes>,
    pub transmission: Transmission,
    pub catchers: CatcherBuffers,
    pub gloss_rays: GlossRays,
}
