//! Plain descriptions of what there is to see: trees of [`Object`]s, in `f64` and scene units.
//!
//! The readers of files make these types and `raytile-geometry` compiles them for tracing,
//! so neither knows the other. Values are taken as valid: whoever builds them checks for NaN,
//! negative radii, singular transforms and indices out of range.

mod emitter;
mod interior;
mod light;
mod location;
mod look;
mod material;
mod merging;
mod mesh;
mod mipmap;
mod motion;
mod normals;
mod object;
mod particles;
mod picture;
mod polygon;
mod repair;
mod shape;
mod texture;
mod topology;

pub use emitter::{Emitter, EmitterGrid, EmitterList, EmitterSurfaces, Proxy};
pub use interior::Interiors;
pub use light::{Light, Shadow, Sightline, Source, Spot};
pub use location::{
    Enclosure, LeafHit, Locations, Set, SurfacePacket, TrianglePacket, at_corners, corners_from,
    interpolate,
};
pub use look::{Look, MaterialId, Paint};
pub use material::Material;
pub use merging::retain_marked;
pub use mesh::{Facets, Mesh, MeshColors, MeshNormals, Profile};
pub use mipmap::{MipLevel, MipMap};
pub use motion::Motion;
pub use object::{Form, MAX_DEPTH, Object, Spin};
pub use particles::{Bonds, Ellipsoid, HalfBond, Particles};
pub use picture::Picture;
pub use polygon::{MAX_CORNERS, triangulate_if_concave};
pub use repair::Hole;
pub use shape::{CrossingPacket, Shape, ShapeRays};
pub use texture::{Attribute, Finish, Mapped, Maps, Texture, Texturing, Wrap};
pub use topology::Topology;

/// The largest size of any number.
pub const LARGEST: f64 = 1e30;
/// The smallest length or factor that must not be zero.
pub const SMALLEST: f64 = 1e-30;
/// The largest channel of a colour; a few of them multiplied still fit in `f32`.
pub const BRIGHTEST: f64 = 1e9;
