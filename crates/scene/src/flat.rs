//! Whether a bare model is flat, and which way it faces.

use raytile_math::{Aabb, Point, Vector, nalgebra::Matrix3};
use raytile_model::Form;

/// A model is flat if it is thinner than this share of its width.
const FLATNESS: f64 = 0.1;
/// A flat molecule may have atoms beside its plane, as caffeine has, up to this share of its width.
const MOLECULE_FLATNESS: f64 = 1.0 / 3.0;
/// Particles that spread to this many times their first size do not keep to their first plane.
const SPREAD: f64 = 3.0;
/// How many points stand for a large model.
const SAMPLES: usize = 10_000;

/// The unit normal of a model that is flat. `form` is its first frame, and `bounds` hold all.
pub(crate) fn normal(form: &Form, bounds: &Aabb) -> Option<Vector> {
    let size = Some(bounds).filter(|bounds| bounds.is_finite())?.size();
    let thin = size.imin();
    if size[thin] < FLATNESS * size[(thin + 1) % 3].min(size[(thin + 2) % 3]) {
        return Some(Vector::ith(thin, 1.0));
    }
    let (points, diameter) = match form {
        Form::Mesh(mesh) => (&mesh.positions, 0.0),
        Form::Particles(set) => {
            (&set.centers, 2.0 * f64::from(set.radii.iter().copied().fold(0.0, f32::max)))
        }
        // Particles and the edges of their box.
        Form::Union(parts) if matches!(parts.first()?.form, Form::Particles(_)) => {
            return normal(&parts[0].form, bounds);
        }
        _ => return None,
    };
    let samples = points.iter().step_by(points.len() / SAMPLES + 1);
    let samples: Vec<Vector> = samples.map(|point| point.map(f64::from).into()).collect();
    let axes = principal_axes(&samples)?;
    let extents =
        Aabb::of_points(samples.iter().map(|point| Point::from(axes.tr_mul(point)))).size();
    let [thickness, width, length] = extents.into();
    let is_flat = thickness < (FLATNESS * width + diameter).min(MOLECULE_FLATNESS * width);
    let is_line = width < 1e-3 * length;
    let stays = size.norm() < SPREAD * extents.add_scalar(diameter).norm();
    // Rounded, since the last digits of an eigenvector may depend on the platform.
    let normal = axes.column(0).map(|part| (part * 1e3).round()).normalize();
    (is_flat && !is_line && stays).then_some(normal)
}

/// As columns, from that of the least variance to that of the most.
fn principal_axes(points: &[Vector]) -> Option<Matrix3<f64>> {
    let mean = points.iter().sum::<Vector>() / points.len() as f64;
    let scatter: Matrix3<f64> =
        points.iter().map(|point| (point - mean) * (point - mean).transpose()).sum();
    let eigen = scatter.try_symmetric_eigen(f64::EPSILON, 100).filter(|_| points.len() > 2)?;
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| eigen.eigenvalues[a].total_cmp(&eigen.eigenvalues[b]));
    Some(Matrix3::from_columns(&order.map(|index| eigen.eigenvectors.column(index))))
}
