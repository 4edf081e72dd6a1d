//! The transform, motion and look that an object inherits on the way down the tree.

use raytile_math::{
    Frame, Point, Vector,
    nalgebra::{Affine3, Matrix3, Matrix4},
};
use raytile_model::Spin;

use crate::{
    paint::Finish,
    placement::{linear_part, stretch},
};

/// An object's own space, as seen from the body that it is compiled into.
#[derive(Clone, Debug)]
pub struct Space {
    /// At mid-shutter.
    pub to_body: Affine3<f64>,
    pub velocity: Vector,
    pub finish: Finish,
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
            finish: Finish::default(),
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
}

/// A relative difference that is far below what `f32` keeps, and far above what `f64` loses.
const NEGLIGIBLE: f64 = 1e-10;

pub fn affine(linear: Matrix3<f64>, offset: Vector) -> Affine3<f64> {
    let mut matrix: Matrix4<f64> = linear.to_homogeneous();
    matrix.fixed_view_mut::<3, 1>(0, 3).copy_from(&offset);
    Affine3::from_matrix_unchecked(matrix)
}

pub fn keeps_axes(linear: &Matrix3<f64>) -> bool {
    linear.column_iter().all(|image| image.lp_norm(1) <= image.amax() * (1.0 + NEGLIGIBLE))
}

/// Enlarges by `scale`, and then moves along z by `height`.
pub fn scaled_along_z(scale: f64, height: f64) -> Affine3<f64> {
    affine(Matrix3::identity() * scale, Vector::z() * height)
}

pub fn translation(offset: Vector) -> Affine3<f64> {
    affine(Matrix3::identity(), offset)
}

/// From a frame's render space back to the space that it frames.
pub fn to_scene(frame: &Frame) -> Affine3<f64> {
    affine(Matrix3::identity() / frame.scale, frame.origin.coords)
}

/// A rotation that takes the z axis to `axis`.
pub fn upright(axis: Vector) -> Matrix3<f64> {
    let z = axis.normalize();
    let y = z.cross(&Vector::ith(z.iamin(), 1.0)).normalize();
    Matrix3::from_columns(&[y.cross(&z), y, z])
}

/// The space in which a spin is a rotation about z.
pub struct Axle {
    /// From the spin's parent's space, at time 0.
    pub from_parent: Affine3<f64>,
    /// Back to it, at mid-shutter.
    pub to_parent: Affine3<f64>,
    /// Turns for each unit of time.
    pub rate: f64,
}

impl Axle {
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
