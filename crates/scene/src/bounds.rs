//! How much room a model takes.

use std::{collections::HashMap, sync::Arc};

use raytile_math::{Aabb, Point, Vector};
use raytile_model as model;

/// A box around the forms that files give.
pub(crate) fn rough_bounds(object: &model::Object) -> Aabb {
    bounds(object, &mut HashMap::new())
}

/// Many objects may share each of the `meshes`.
fn bounds(object: &model::Object, meshes: &mut HashMap<*const model::Mesh, Aabb>) -> Aabb {
    let place = |at: &[f32; 3], offset: Vector| Point::from(at.map(f64::from)) + offset;
    let ball = |center, radius| Aabb::around(center, Vector::repeat(radius));
    let own = match &object.form {
        model::Form::Mesh(mesh) => *meshes.entry(Arc::as_ptr(mesh)).or_insert_with(|| {
            Aabb::of_points(mesh.positions.iter().map(|at| place(at, mesh.offset)))
        }),
        model::Form::Particles(set) => (set.centers.iter().zip(&set.radii))
            .map(|(at, radius)| ball(place(at, set.offset), f64::from(*radius)))
            .fold(Aabb::EMPTY, Aabb::union),
        &model::Form::Box { min, max } => Aabb { min, max },
        &model::Form::Sphere { center, radius } => ball(center, radius),
        &model::Form::Cone { from, to, radii } => ball(from, radii[0]).union(ball(to, radii[1])),
        model::Form::Instance(shape) => bounds(shape, meshes),
        model::Form::Union(of) | model::Form::Group(of) => {
            of.iter().map(|it| bounds(it, meshes)).fold(Aabb::EMPTY, Aabb::union)
        }
        model::Form::Intersection(of) => {
            of.iter().map(|it| bounds(it, meshes)).fold(Aabb::EVERYTHING, Aabb::intersection)
        }
        model::Form::Difference(of) => of.first().map_or(Aabb::EMPTY, |it| bounds(it, meshes)),
        _ => Aabb::EMPTY,
    };
    match own.is_finite() {
        true => Aabb::of_points(own.corners().map(|corner| object.transform * corner)),
        false => Aabb::EMPTY,
    }
}
