//! Sets of spheres.

use raytile_math::{Rgb, Vector};

/// Spheres that each move in a straight line. All lists have the same length.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Particles {
    /// Added to every centre, so that a set far from the origin keeps its detail in `f32`.
    pub offset: Vector,
    /// The scene time at which the spheres are at `centers`.
    pub epoch: f64,
    /// The centres, less `offset`.
    pub centers: Vec<[f32; 3]>,
    /// The radii. A sphere of radius zero is not drawn.
    pub radii: Vec<f32>,
    /// Movement for each unit of time.
    pub velocities: Option<Vec<[f32; 3]>>,
    /// The file's own linear colours.
    pub colors: Option<Vec<Rgb>>,
}
