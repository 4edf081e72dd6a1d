//! The kernels of single shapes.

mod cone;
mod convex;
mod custom;
mod flat;
mod globe;
mod sphere;
mod torus;
pub mod triangle;

pub use cone::Cone;
pub use convex::{Convex, End, Span};
pub use custom::Custom;
pub use flat::{Cuboid, Plane};
pub use globe::Globe;
pub use sphere::{Chord, Sphere};
pub use torus::Torus;
pub use triangle::Triangle;
