//! Path tracing, in waves: Laine, Karras and Aila, "Megakernels Considered Harmful" (2013).
//!
//! Each wave traces the rays of all live paths. At a hit, a path aims a ray at the lights, and draws
//! its next direction from the BSDF; multiple importance sampling weighs the two. Russian roulette
//! ends faint paths, and the rest are packed into full packets for the next wave. Caustics come from
//! `scouts`.

mod bounce;
mod buffers;
mod caustics;
mod departures;
mod detour;
mod direct;
mod escape;
mod film;
mod light_rays;
mod queue;
mod ranks;
mod scatter;
mod scouts;
mod tracer;
mod trail;

pub(crate) use buffers::PathBuffers;
pub use tracer::PathTracer;
