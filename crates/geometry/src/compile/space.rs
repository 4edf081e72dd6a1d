//! The transform, motion and look that an object inherits on the way down the tree.

use std::{ops::Range, sync::Arc};

use raytile_math::{
    Frame, Point, Vector,
    nalgebra::{Affine3, Matrix3},
};
use raytile_model::{Look, Spin};

use crate::{
    affine::{NEGLIGIBLE, affine, keeps_axes, linear_part, stretch, translation, upright},
    placement::Placement,
};

/// An object's own space, as seen from the body that it is compiled into.
#[derive(Clone, Debug)]
pub struct Space {
    /// At mid-shutter.
    pub to_body: Affine3<f64>,
    pub velocity: Vector,
    pub look: Look,
    pub texture_space: Option<Arc<Placement>>,
    /// For a cutter with no look of its own, the ids of the solid that it cuts.
    pub cuts: Option<Range<u32>>,
    /// In the body's units.
    pub tolerance: f64,
    /// Whether the object is part of a boolean.
    pub is_operand: bool,
}

impl Space {
    pub fn of(frame: &Frame) -> Self {
        Self {
            to_body: affine(Matrix3::identity() * frame.scale, -frame.origin.coords * frame.scale),
            velocity: Vector::zeros(),
            look: Look::default(),
            texture_space: None,
            cuts: None,
            tolerance: 0.0,
            is_operand: false,
        }
    }

    /// The space that `transform` leads here from.
    pub fn within(&self, transform: &Affine3<f64>) -> Self {
        Self { to_body: self.to_body * transform, ..self.clone() }
    }

    /// The space that moves through this one at `velocity`, and was here at time 0.
    pub fn moving(&self, velocity: Vector, now: f64) -> Self {
        Self {
            velocity: self.velocity + self.to_body * velocity,
            ..self.within(&translation(velocity * now))
        }
    }

    pub fn stretch(&self) -> f64 {
        stretch(&linear_part(&self.to_body))
    }

    /// The factor by which every length grows, if all do alike.
    pub fn even_scale(&self) -> Option<f64> {
        let linear = linear_part(&self.to_body);
        let squares = linear.transpose() * linear;
        let unevenness = (squares - Matrix3::identity() * squares[0]).amax();
        (unevenness <= NEGLIGIBLE * squares[0]).then(|| squares[0].sqrt())
    }

    /// Whether each axis lands on an axis.
    pub fn keeps_axes(&self) -> bool {
        keeps_axes(&linear_part(&self.to_body))
    }

    /// A plane `normal · point = offset` of this space in the body's, with a unit normal.
    pub fn plane(&self, normal: Vector, offset: f64) -> (Vector, f64) {
        let linear = linear_part(&self.to_body);
        let (x, y, z) = (linear.column(0), linear.column(1), linear.column(2));
        let cofactors = Matrix3::from_columns(&[y.cross(&z), z.cross(&x), x.cross(&y)]);
        let image = (cofactors * normal * linear.determinant().signum()).normalize();
        let point = self.to_body * Point::from(normal * (offset / normal.norm_squared()));
        (image, image.dot(&point.coords))
    }

    /// As [`Self::plane`], given a point of it.
    pub fn plane_through(&self, point: Point, normal: Vector) -> (Vector, f64) {
        let normal = self.plane(normal, 0.0).0;
        (normal, normal.dot(&(self.to_body * point).coords))
    }
}

/// The space in which a spin is a rotation about z.
pub struct SpinSpace {
    /// From the spin's parent's space, at time 0.
    pub from_parent: Affine3<f64>,
    /// Back to it, at mid-shutter.
    pub to_parent: Affine3<f64>,
    /// Turns for each unit of time.
    pub rate: f64,
}

impl SpinSpace {
    pub fn new(spin: &Spin, now: f64) -> Self {
        let (basis, rate) = (upright(spin.axis), spin.rate / 360.0);
        let (sin, cos) = libm::sincos((rate * now).fract() * std::f64::consts::TAU);
        let turned = Matrix3::new(cos, -sin, 0.0, sin, cos, 0.0, 0.0, 0.0, 1.0);
        Self {
            from_parent: affine(basis.transpose(), -basis.transpose() * spin.center.coords),
            to_parent: affine(basis * turned, spin.center.coords),
            rate,
        }
    }
}
