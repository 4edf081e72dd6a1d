//! The kernels of single shapes.

mod capsule;
mod cone;
mod convex;
mod custom;
mod faceted;
mod flat;
mod polytope;
mod span;
mod sphere;
mod torus;
pub mod triangle;
mod vast_sphere;

pub use capsule::Capsule;
pub use cone::Cone;
pub use convex::Convex;
pub use custom::Custom;
pub use faceted::Faceted;
pub use flat::{Cuboid, Plane};
pub use polytope::Polytope;
pub use span::{End, Span, Window};
pub use sphere::{Chord, Sphere};
pub use torus::Torus;
pub use triangle::Triangle;
pub use vast_sphere::VastSphere;
