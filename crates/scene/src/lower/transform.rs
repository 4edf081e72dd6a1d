//! An object's place as a matrix.

use raytile_math::{
    Vector,
    nalgebra::{Affine3, Matrix3},
    sin_cos_degrees,
};

use crate::Object;

/// `scale`, then `rotate` about x, y and z, then `translate`.
pub(crate) fn placement(object: &Object) -> Affine3<f64> {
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
