//! The default model.

use raytile_math::ColorPacket;

use crate::{Batch, Diffuse, Environment, Lighting, Scratch, Tracer};

/// As [`Diffuse`] for plain colours.
#[derive(Clone, Debug)]
pub struct Whitted {
    matte: Diffuse,
}

impl Whitted {
    /// The model for an environment.
    pub fn new(environment: &Environment) -> Self {
        Self { matte: Diffuse::new(environment) }
    }
}

impl Lighting for Whitted {
    fn shade(
        &self,
        batch: Batch<'_>,
        tracer: &mut dyn Tracer,
        scratch: &mut Scratch,
        colors: &mut [ColorPacket],
    ) {
        self.matte.shade(batch, tracer, scratch, colors);
    }
}
