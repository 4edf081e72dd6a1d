//! What holds a leaf more tightly than a box that moves in a straight line.

use raytile_math::{
    Aabb, Point, Vector,
    nalgebra::{Affine3, Matrix3},
};

use crate::{
    affine::{affine, linear_part, stretch},
    bounds::{MovingBounds, transformed},
};

pub enum Envelope {
    /// A still shape within `radius` of the line between two points.
    Rod {
        ends: [Point; 2],
        radius: f64,
    },
    /// A still triangle, to within `margin`.
    Triangle {
        corners: [Point; 3],
        margin: f64,
    },
    Orbit(Orbit),
}

/// A box that spins about the z axis of a moving space.
pub struct Orbit {
    pub bounds: Aabb,
    /// Turns for each unit of time.
    pub rate: f64,
    pub to_body: Affine3<f64>,
    pub velocity: Vector,
    pub margin: f64,
}

impl Orbit {
    /// `None` if it turns too far in that time for a straight line to follow it.
    pub fn bounds_during(&self, times: [f64; 2]) -> Option<MovingBounds> {
        let angles = times.map(|time| time * self.rate * std::f64::consts::TAU);
        let swing = (angles[1] - angles[0]).abs();
        if swing > 2.0 {
            return None;
        }
        let corners = self.bounds.corners().map(|corner| corner.xy().coords.norm());
        let radius = corners.into_iter().fold(0.0, f64::max) * stretch(&linear_part(&self.to_body));
        let ends = [0, 1].map(|end| {
            let (sin, cos) = libm::sincos(angles[end]);
            let turn =
                affine(Matrix3::new(cos, -sin, 0.0, sin, cos, 0.0, 0.0, 0.0, 1.0), Vector::zeros());
            let (bounds, travel) =
                (transformed(self.bounds, &(self.to_body * turn)), self.velocity * times[end]);
            Aabb { min: bounds.min + travel, max: bounds.max + travel }
        });
        // The error of linear interpolation is at most an eighth of the second derivative.
        Some(MovingBounds(ends).padded(radius * swing * swing / 8.0 + self.margin))
    }
}
