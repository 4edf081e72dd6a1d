//! Where a node is, and how far six printed digits may have moved it.
//!
//! OpenSCAD prints 100/3 as 33.3333 and cos 30° as 0.866025, so faces that were flush no longer
//! are. Each leaf gets the tolerance that its own numbers and the matrices above it call for: a
//! single one for the model would let a huge cutter erase the thin walls of a small part.

use raytile_math::{
    Point, Vector,
    nalgebra::{Matrix3, Matrix4},
};

/// How far a printed number may be from the true one.
///
/// One with three digits or fewer, such as 0.25 or 1000, was typed rather than computed.
pub(crate) fn rounding(number: f64) -> f64 {
    if !number.is_normal() {
        return 0.0;
    }
    let third_digit = libm::exp10(libm::log10(number.abs()).floor() - 2.0);
    let digits = number / third_digit;
    if (digits - digits.round()).abs() < 1e-6 { 0.0 } else { 5e-4 * third_digit }
}

/// How far a printed point may be from the true one.
pub(crate) fn rounding_of(coordinates: &[f64]) -> f64 {
    coordinates.iter().map(|&number| rounding(number) * rounding(number)).sum::<f64>().sqrt()
}

/// A map from a node's space. Its error at x is at most `relative_error` × |x| + `absolute_error`.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub matrix: Matrix4<f64>,
    relative_error: f64,
    absolute_error: f64,
}

impl Placement {
    pub fn identity() -> Self {
        Self { matrix: Matrix4::identity(), relative_error: 0.0, absolute_error: 0.0 }
    }

    /// The placement of the children of a printed matrix.
    pub fn then(&self, printed: &Matrix4<f64>) -> Self {
        let (linear, translation) = parts(printed);
        Self {
            matrix: self.matrix * printed,
            relative_error: self.relative_error * stretch(&linear)
                + self.stretch() * stretch(&linear.map(rounding)),
            absolute_error: self.error(translation.norm(), rounding_of(translation.as_slice())),
        }
    }

    /// The error, after the map, of points within `reach` of the origin that had `error` before.
    pub fn error(&self, reach: f64, error: f64) -> f64 {
        self.relative_error * reach + self.absolute_error + self.stretch() * error
    }

    /// A bound on how much the map lengthens anything.
    pub fn stretch(&self) -> f64 {
        stretch(&parts(&self.matrix).0)
    }

    /// Negative for a mirror, and 0 if the map flattens space.
    pub fn determinant(&self) -> f64 {
        let linear = parts(&self.matrix).0;
        let volume: f64 = linear.column_iter().map(|column| column.norm()).product();
        let determinant = linear.determinant();
        if determinant.abs() > 1e-14 * volume { determinant } else { 0.0 }
    }

    pub fn point(&self, point: Point) -> Point {
        self.matrix.transform_point(&point)
    }
}

fn parts(matrix: &Matrix4<f64>) -> (Matrix3<f64>, Vector) {
    (matrix.fixed_view::<3, 3>(0, 0).into(), matrix.fixed_view::<3, 1>(0, 3).into())
}

/// Bounds the largest singular value, exactly for rotations and scalings, by Gershgorin's discs.
fn stretch(linear: &Matrix3<f64>) -> f64 {
    (linear.transpose() * linear).abs().row_sum().max().sqrt()
}
