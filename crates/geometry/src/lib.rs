//! Shapes, CSG, motion and bounding volume hierarchies.
//!
//! [`World::build`] compiles a tree of objects for one shutter interval, and a [`Tracer`] then answers
//! closest-hit and any-hit queries for batches of rays. A query narrows in steps:
//!
//! 1. `cull` bounds the rays with one beam and keeps the few objects that it may touch.
//! 2. `batch` takes each ray to its first surface, recording only a distance and an id. Booleans go
//!    through `csg`, and meshes and particles through `sets`; all three walk a `bvh`.
//! 3. `surface` works out points and normals, once, for the surfaces that won.
//!
//! There is no fixed epsilon. Each distance carries a bound on its error (see `rays`), and
//! surfaces that are closer than their bounds count as one.

mod affine;
mod batch;
mod body;
mod bounds;
mod bvh;
mod compile;
mod csg;
mod cull;
mod cut;
mod describe;
mod emitters;
mod enclosure;
mod extent;
mod lines;
mod memory;
mod misses;
mod outline;
mod patch;
mod placement;
mod precision;
mod rays;
mod sets;
mod shadow;
mod shapes;
mod specks;
mod surface;
mod trace;
mod tracer;
mod world;

pub use compile::{BuildCache, BuildError, MAX_PRIMITIVES, MAX_SET_SIZE, SceneryCache};
pub use cull::Candidates;
pub use extent::extent;
pub use precision::View;
pub use specks::{Ball, BallVisitor, Cluster};
pub use tracer::Tracer;
pub use world::{Summary, World};
