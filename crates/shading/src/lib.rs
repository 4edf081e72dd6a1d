//! Lighting: the colour of what each ray hit.
//!
//! [`paint`] gives hits their colours and materials. A [`Lighting`] model then takes a [`Batch`] of samples, rays and hits, and casts whatever further
//! rays it needs through a [`Tracer`]. The built-in models are [`Ambient`], [`Brightest`],
//! [`Diffuse`], [`Whitted`] and [`PathTracer`]; each is made from an [`Environment`].

mod appearance;
mod backdrop;
mod background;
mod batch;
mod bsdf;
mod budget;
mod buffer;
mod catcher;
mod caustics;
mod compact;
mod direct;
mod emitters;
mod environment;
mod escape;
mod finish;
mod glass;
mod glints;
mod gloss;
mod interaction;
mod lamp;
mod lighting;
mod lobes;
mod materials;
mod matte;
mod optics;
mod overview;
mod path;
mod scatter;
mod shadow;
mod shares;
mod site;
mod sky;
mod spread;
mod texture;
mod tone;
mod transmission;
mod warp;
mod wave;
mod whitted;

pub use appearance::paint;
pub use background::Background;
pub use batch::{Batch, Tracer};
pub use emitters::Emitters;
pub use environment::{EmitterSource, Environment};
pub use lighting::{Lighting, Scratch};
pub use matte::{Ambient, Brightest, Diffuse};
pub use overview::Overview;
pub use path::PathTracer;
pub use raytile_model::{Light, Material, Source};
pub use sky::{Sky, SkyMap};
pub use texture::{RayCone, Sight};
pub use tone::Tone;
pub use whitted::Whitted;
