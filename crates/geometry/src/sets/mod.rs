//! Large sets of one kind of primitive: the triangles of a mesh, particles, and bonds.
//!
//! A coherent packet meets one primitive at a time, and a ray alone meets a whole leaf at a time.
//! Both go through the same [`Kernel`].

mod capsules;
mod choice;
mod corners;
mod crossings;
mod ellipsoids;
mod few;
mod flight;
mod frame;
mod grains;
mod kernel;
mod particle_solid;
mod particles;
mod patches;
mod quads;
mod query;
mod search;
mod tree;
mod triangle_solid;
mod triangles;

pub use capsules::Capsules;
pub use choice::{Choice, Meshes};
pub use crossings::{CROSSINGS, Crossings};
pub use ellipsoids::Ellipsoids;
pub use grains::{GrainKernel, Grains};
pub use kernel::{Crossing, Kernel};
pub use particle_solid::entry_range;
pub use particles::{Particle, Spheres};
pub use query::{Hits, SetQuery};
pub use raytile_model::Topology;
pub use search::{Goal, search};
pub use tree::Tree;
pub use triangles::Triangles;

use self::frame::{MARGIN, frame_of, framed};
