//! An object's place as a matrix.

use raytile_math::{
    Vector,
    nalgebra::{Affine3, Matrix3},
};

use crate::Object;

/// `scale`, then `rotate` about x, y and z, then `translate`.
pub(super) fn placement(object: &Object) -> Affine3<f64> {
    let mut linear = Matrix3::from_diagonal(&Vector::from(object.scale.factors()));
    for (axis, degrees) in object.rotate.into_iter().enumerate().filter(|(_, turn)| *turn != 0.0) {
        linear = rotation(axis, degrees) * linear;
    }
    Affine3::from_matrix_unchecked(
        linear.to_homogeneous().append_translation(&object.translate.into()),
    )
}

fn rotation(axis: usize, degrees: f64) -> Matrix3<f64> {
    let (sine, cosine) = sin_cos_degrees(degrees);
    let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
    let mut matrix = Matrix3::identity();
    (matrix[(u, u)], matrix[(u, v)]) = (cosine, -sine);
    (matrix[(v, u)], matrix[(v, v)]) = (sine, cosine);
    matrix
}

/// Exact at quarter turns, so that faces meant to be flush are.
pub(crate) fn sin_cos_degrees(degrees: f64) -> (f64, f64) {
    let turn = degrees % 360.0;
    let quarters = (turn / 90.0).round();
    let (sine, cosine) = libm::sincos((turn - 90.0 * quarters).to_radians());
    match quarters as i32 & 3 {
        0 => (sine, cosine),
        1 => (cosine, -sine),
        2 => (-sine, -cosine),
        _ => (-cosine, sine),
    }
}
