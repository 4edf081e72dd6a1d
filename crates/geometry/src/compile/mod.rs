//! Compiles objects into bodies.
//!
//! A `survey` first checks the limits and finds how large everything is, which fixes the frames.
//! `objects` then folds transforms and motion into `leaves`, and `parts` flattens the booleans.
//! `layers` does so for what stands still apart from what moves.

mod axes;
mod cache;
mod convex_mesh;
mod cuts;
mod enclosed;
mod envelope;
mod group;
mod half_spaces;
mod landmarks;
mod layers;
mod leaves;
mod objects;
mod particle_sets;
mod parts;
mod space;
mod survey;

pub use cache::BuildCache;
pub use layers::SceneryCache;
use raytile_model::MAX_DEPTH;

use crate::world::Summary;

/// The most shapes that a scene may have once every instance is counted. A mesh or a particle set
/// counts as one.
pub const MAX_PRIMITIVES: u64 = 1 << 26;

/// The most triangles in one mesh, or particles or bonds in one set.
pub const MAX_SET_SIZE: usize = 100_000_000;

/// Why objects cannot be compiled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum BuildError {
    #[error("objects are nested more than {MAX_DEPTH} levels deep")]
    TooDeep,
    #[error("the scene has more than {MAX_PRIMITIVES} shapes once every instance is counted")]
    TooManyPrimitives,
    #[error("a mesh or particle set has more than {MAX_SET_SIZE} elements")]
    SetTooLarge,
    #[error(
        "an object is flattened, or is over 10^12 times as large, far or fast as a typical one"
    )]
    OutOfRange,
}

impl Summary {
    fn plus(self, other: Self) -> Result<Self, BuildError> {
        let sum = Self {
            primitives: self.primitives + other.primitives,
            triangles: self.triangles + other.triangles,
            particles: self.particles + other.particles,
            bonds: self.bonds + other.bonds,
            open_meshes: self.open_meshes + other.open_meshes,
            bytes: 0,
        };
        if sum.primitives > MAX_PRIMITIVES { Err(BuildError::TooManyPrimitives) } else { Ok(sum) }
    }
}
