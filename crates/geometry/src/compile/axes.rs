//! Finds the axes that most shapes of a boolean are built along, if those are not the body's.
//!
//! Long, slanted boxes fill their bounds badly. In a body of their own they are upright again.

use raytile_math::{
    Vector,
    nalgebra::{Affine3, Matrix3},
};
use raytile_model::{Form, Object};

use crate::affine::{affine, keeps_axes, linear_part};

/// This many shapes stand for all.
const SAMPLE: usize = 32;

/// Fewer upright shapes than this do not pay for entering a body.
const LEAST_SHAPES: usize = 12;

/// From the upright space to the operands' parent's, which `to_body` leads on from.
pub fn common_axes(operands: &[Object], to_body: &Affine3<f64>) -> Option<Affine3<f64>> {
    let (mut shapes, mut budget) = (Vec::new(), 4 * SAMPLE);
    sample(operands, Matrix3::identity(), &mut shapes, &mut budget);
    let mut axes = *shapes.first()?;
    // One scale for all three keeps spheres and cylinders round.
    axes /= axes.column(0).norm();
    let (inverse, to_body) = (axes.try_inverse()?, linear_part(to_body));
    let count =
        |from: Matrix3<f64>| shapes.iter().filter(|&shape| keeps_axes(&(from * shape))).count();
    let is_rigid = (axes.transpose() * axes - Matrix3::identity()).amax() < 1e-3;
    let gained = count(inverse).saturating_sub(count(to_body));
    (is_rigid && gained >= LEAST_SHAPES.max(shapes.len() * 3 / 4))
        .then(|| affine(axes, Vector::zeros()))
}

/// Lists the transforms of the first boxes and meshes, looking at no more objects than `budget`.
fn sample(
    operands: &[Object],
    outer: Matrix3<f64>,
    shapes: &mut Vec<Matrix3<f64>>,
    budget: &mut usize,
) {
    for operand in operands {
        if shapes.len() == SAMPLE || *budget == 0 {
            return;
        }
        *budget -= 1;
        let linear = outer * linear_part(&operand.transform);
        match &operand.form {
            _ if operand.spin.is_some() => {}
            Form::Box { .. } | Form::Mesh(_) => shapes.push(linear),
            Form::Union(of) | Form::Intersection(of) | Form::Difference(of) => {
                sample(of, linear, shapes, budget)
            }
            _ => {}
        }
    }
}
