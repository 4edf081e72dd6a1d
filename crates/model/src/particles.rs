//! Sets of spheres or ellipsoids, and the bonds between them.

use raytile_math::{
    Rgb, Vector,
    nalgebra::{Matrix3, Quaternion, UnitQuaternion},
};

/// Spheres or ellipsoids that each move in a straight line. All lists have the same length.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Particles {
    /// Added to every centre, so that a set far from the origin keeps its detail in `f32`.
    pub offset: Vector,
    /// The scene time at which the particles are at `centers`.
    pub epoch: f64,
    /// The centres, less `offset`.
    pub centers: Vec<[f32; 3]>,
    /// The radii, or longest semi-axes. A particle of radius zero is not drawn.
    pub radii: Vec<f32>,
    /// Movement for each unit of time.
    pub velocities: Option<Vec<[f32; 3]>>,
    /// The file's own linear colours.
    pub colors: Option<Vec<Rgb>>,
    /// The shapes, if they are not spheres.
    pub ellipsoids: Option<Vec<Ellipsoid>>,
    /// Sticks, which are part of the solid.
    pub bonds: Option<Bonds>,
}

/// The shape of a particle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ellipsoid {
    /// The semi-axes as shares of the particle's radius, from [`Self::THINNEST`] to 1.
    pub shares: [f32; 3],
    /// The unit quaternion, as i, j, k and w, that turns x, y and z onto the axes.
    pub orientation: [f32; 4],
}

impl Ellipsoid {
    /// The least share.
    pub const THINNEST: f32 = 1e-4;
    /// A round one.
    pub const SPHERE: Self = Self { shares: [1.0; 3], orientation: [0.0, 0.0, 0.0, 1.0] };

    /// Its axes, as columns of length one.
    #[inline]
    pub fn axes(&self) -> Matrix3<f32> {
        let turn = UnitQuaternion::new_unchecked(Quaternion::from(self.orientation));
        turn.to_rotation_matrix().into_inner()
    }
}

/// Capsules that move with their particles. Each half looks like the particle that it ends in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bonds {
    /// The radius of all.
    pub radius: f32,
    /// The indices of two particles.
    pub pairs: Vec<[u32; 2]>,
    /// The two halves of each bond that crosses a periodic face.
    pub halves: Vec<HalfBond>,
}

/// A stick from a particle halfway to an image of another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HalfBond {
    /// The particle's index.
    pub particle: u32,
    /// The free end, less the set's offset.
    pub tip: [f32; 3],
    /// The velocity of that end, if the particles have any.
    pub velocity: [f32; 3],
}

impl Bonds {
    /// How many bonds there are.
    pub fn count(&self) -> usize {
        self.pairs.len() + self.halves.len() / 2
    }

    /// How many sticks they are drawn with.
    pub fn sticks(&self) -> usize {
        self.pairs.len() + self.halves.len()
    }
}
