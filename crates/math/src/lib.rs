//! The vocabulary that raytile's crates share: 16-lane vectors, packets, bounds and colour.
//!
//! Work moves between crates in *batches*: slices of packets, each packet holding [`LANES`]
//! samples, rays, hits or colours as a structure of arrays. Packets are plain data, so they cross
//! `dyn` calls. A kernel picks its instruction set once for a batch with [`dispatch!`], loads
//! packets into vectors, and is written once, generic over [`Simd`](simd::Simd).
//!
//! Scenes are described in `f64` and traced in `f32`, in the render space of a [`Frame`].

mod aabb;
mod beam;
mod color;
mod elementary;
mod frame;
mod lanes;
mod level;
mod lookup;
mod packet;
mod rect;
mod revolution;
mod sequence;
mod vector;

pub use aabb::Aabb;
pub use beam::Beam;
pub use color::{Rgb, Rgba, brightness, srgb_decode, srgb_encode};
pub use elementary::{angle_turns, exp2, log2, pow, sin_cos_degrees, sin_cos_turns};
pub use frame::Frame;
pub use lanes::{LANES, LaneMask, Lanes, Lanes3};
pub use level::{Baseline, SimdLevel, baseline};
pub use lookup::{Blend, compress, gather, update};
pub use nalgebra;
pub use packet::{ColorPacket, HitPacket, RayPacket, SamplePacket};
pub use rect::{CELL, Rect};
pub use revolution::revolve;
pub use sequence::{hash, lattice_pair, sobol_pair};
pub use vector::{Vec3, Wide3};

/// A position in a scene.
pub type Point = nalgebra::Point3<f64>;
/// A direction or displacement in a scene.
pub type Vector = nalgebra::Vector3<f64>;

/// Everything that a kernel needs in scope: `use raytile_math::simd::*`.
///
/// Mark kernels `#[simd]` and their helpers `#[inline(always)]`. A helper or closure that is not
/// inlined loses the instruction set and runs many times slower.
pub mod simd {
    pub use fearless_simd::{self, f32x4, f32x8, f32x16, i32x16, mask32x16, prelude::*, u32x16};
    pub use fearless_simd_macros::simd;
}
