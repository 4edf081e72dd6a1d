//! Affine transforms in `f64`.

use raytile_math::{
    Frame, Vector,
    nalgebra::{Affine3, Matrix3, Matrix4},
};

/// A relative difference that is far below what `f32` keeps, and far above what `f64` loses.
pub const NEGLIGIBLE: f64 = 1e-10;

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

pub fn linear_part(transform: &Affine3<f64>) -> Matrix3<f64> {
    transform.matrix().fixed_view::<3, 3>(0, 0).into_owned()
}

/// A bound on how much a matrix lengthens any vector; exact for a rotation with even scaling.
pub fn stretch(matrix: &Matrix3<f64>) -> f64 {
    (matrix.transpose() * matrix).abs().row_sum().max().sqrt()
}

pub fn rounded(vector: Vector) -> [f32; 3] {
    vector.cast::<f32>().into()
}
