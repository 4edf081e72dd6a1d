//! The leaves of a model, which equal nodes share.

use std::sync::Arc;

use raytile_math::{
    Aabb, Point, Vector,
    nalgebra::{Affine3, Matrix4},
};
use raytile_model::{Form, Look, Mesh, MeshNormals, Object, Paint};

use crate::{
    placement::{Placement, rounding_of},
    surface::Surface,
};

/// In degrees: well above the bend of a refined curve, and below that of any polygon.
const CREASE_ANGLE: f64 = 10.0;

/// A leaf, or a union of leaves, in its node's space.
#[derive(Clone)]
pub(crate) struct Piece {
    pub form: Form,
    /// The form is to be enlarged by this, which lets spheres of all sizes share a mesh.
    pub scale: f64,
    /// The distance from the origin to the farthest point.
    pub reach: f64,
    /// How far rounding may have moved the surface.
    pub error: f64,
}

/// What makes two pieces the same.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum PieceKey {
    /// The `heights` are the bits of a prism's, or zero.
    Node { identity: usize, must_facet: bool, is_operand: bool, heights: [u64; 2] },
    /// The sides of a sphere of radius one.
    Sphere(u32),
}

pub(crate) fn corners(mesh: &Mesh) -> impl Iterator<Item = Point> {
    mesh.positions.iter().map(|position| Point::from(position.map(f64::from)) + mesh.offset)
}

/// The corners of a box or a mesh, in their places.
pub(crate) fn placed_corners(leaf: &Object) -> Vec<Point> {
    let corners = match &leaf.form {
        &Form::Box { min, max } => Aabb { min, max }.corners().to_vec(),
        Form::Mesh(mesh) => corners(mesh).collect(),
        _ => unreachable!("corners are wanted only of boxes and meshes"),
    };
    corners.into_iter().map(|corner| leaf.transform * corner).collect()
}

/// How far rounding may have moved a placed leaf.
pub(crate) fn placed_error(leaf: &Object) -> f64 {
    leaf.tolerance * Placement::identity().then(leaf.transform.matrix()).stretch() / 2.0
}

/// What is in an object's unions, at any depth.
pub(crate) fn members_of(object: &Object) -> Vec<&Object> {
    let (mut pending, mut members) = (vec![object], Vec::new());
    while let Some(object) = pending.pop() {
        match &object.form {
            Form::Union(of) => pending.extend(of),
            _ => members.push(object),
        }
    }
    members
}

impl Piece {
    pub fn cone(heights: [f64; 2], radii: [f64; 2], error: f64) -> Self {
        let [from, to] = heights.map(|height| Point::new(0.0, 0.0, height));
        let reach = Vector::new(radii[0].max(radii[1]), 0.0, to.z).norm();
        Self { form: Form::Cone { from, to, radii }, scale: 1.0, reach, error }
    }

    /// If `smooth`, the facets stand for curves and are shaded as such.
    pub fn mesh(mut mesh: Mesh, smooth: bool, error: f64) -> Option<Self> {
        if smooth {
            mesh.normals = MeshNormals::smooth(&mesh.positions, &mesh.triangles, CREASE_ANGLE);
        }
        let reach = corners(&mesh).map(|corner| corner.coords.norm()).fold(0.0, f64::max);
        let narrowing = Aabb::of_points(corners(&mesh)).size().norm() * f64::from(f32::EPSILON);
        let is_empty = mesh.triangles.is_empty();
        let form = Form::Mesh(Arc::new(mesh));
        (!is_empty).then_some(Self { form, scale: 1.0, reach, error: error + narrowing })
    }

    /// Faces over points that were printed with six digits.
    pub fn polyhedron(points: Vec<Point>, faces: &[Vec<u32>], smooth: bool) -> Option<Self> {
        let surface = Surface::of_faces(points, faces);
        let error =
            surface.points.iter().map(|it| rounding_of(it.coords.as_slice())).fold(0.0, f64::max);
        Self::mesh(surface.into_mesh(), smooth, error)
    }

    /// Pieces of scale one as a single one.
    pub fn union(pieces: Vec<Self>) -> Option<Self> {
        let most = |measure: fn(&Self) -> f64| pieces.iter().map(measure).reduce(f64::max);
        let (reach, error) = (most(|piece| piece.reach)?, most(|piece| piece.error)?);
        let form = Form::Union(pieces.into_iter().map(|piece| piece.form.into()).collect());
        Some(Self { form, scale: 1.0, reach, error })
    }

    /// Only leaves get a transform.
    pub fn placed(self, placement: &Placement, color: Option<Paint>) -> Object {
        if let Form::Union(members) = &self.form {
            let placed = |member: &Object| {
                Self { form: member.form.clone(), ..self }.placed(placement, color)
            };
            return Form::Union(members.iter().map(placed).collect()).into();
        }
        // Twice the error, since the face that this one is flush with may be off as far.
        let tolerance = 2.0 * placement.error(self.reach, self.error);
        let matrix = placement.matrix * Matrix4::new_scaling(self.scale);
        Object {
            look: Look { paint: color, material: None },
            transform: Affine3::from_matrix_unchecked(matrix),
            tolerance: tolerance / (placement.stretch() * self.scale),
            ..self.form.into()
        }
    }
}
