//! Plain descriptions of what there is to see: trees of [`Object`]s, in `f64` and scene units.
//!
//! `raytile-scene` reads files into these types and `raytile-geometry` compiles them for tracing,
//! so neither knows the other. Values are taken as valid: whoever builds them checks for NaN,
//! negative radii, singular transforms and indices out of range.

mod mesh;
mod object;
mod particles;
mod shape;

pub use mesh::{Facets, Mesh, MeshColors, MeshNormals, Profile};
pub use object::{Form, Look, MAX_DEPTH, MaterialId, Object, Paint, Spin};
pub use particles::Particles;
pub use shape::{CrossingPacket, Shape, ShapeRays};
