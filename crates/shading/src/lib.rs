//! Lighting: the colour of what each ray hit.
//!
//! [`paint`] gives hits their colours and materials. A [`Lighting`] model then takes a [`Batch`] of samples, rays and hits, and casts whatever further
//! rays it needs through a [`Tracer`]. The built-in models are [`Ambient`], [`Brightest`],
//! [`Diffuse`] and [`Whitted`]; each is made from an [`Environment`].

mod appearance;
mod background;
mod batch;
mod budget;
mod buffer;
mod compact;
mod direct;
mod environment;
mod glass;
mod lamp;
mod lighting;
mod lobes;
mod materials;
mod matte;
mod optics;
mod path;
mod scatter;
mod shadow;
mod tone;
mod transmission;
mod warp;
mod whitted;

pub use appearance::paint;
pub use background::Background;
pub use batch::{Batch, Tracer};
pub use environment::Environment;
pub use lighting::{Lighting, Scratch};
pub use matte::{Ambient, Brightest, Diffuse};
pub use raytile_model::{Light, Material, Source};
pub use tone::Tone;
pub use whitted::Whitted;
