//! The tree of solids and sheets.

use std::sync::Arc;

use raytile_math::{Point, Vector, nalgebra::Affine3};

use crate::{Look, Mesh, Particles, Shape};

/// The deepest nesting of objects, counted through instances.
pub const MAX_DEPTH: usize = 256;

/// A form, with its look, place and motion.
#[derive(Clone, Debug)]
pub struct Object {
    /// What the object is, in its own space.
    pub form: Form,
    /// How it looks.
    pub look: Look,
    /// From its own space to its parent's, at time 0.
    pub transform: Affine3<f64>,
    /// Rotation in the parent's space, after `transform`.
    pub spin: Option<Spin>,
    /// Movement for each unit of time in the parent's space, after `spin`.
    pub velocity: Vector,
    /// How far apart, in its own units, faces of this object and its operands may lie and still
    /// be flush. For files that print rounded numbers; rounding in the tracer is allowed for anyway.
    pub tolerance: f64,
    /// Whether rays go on inside this top-level object, as in glass. The shells of a mesh and the
    /// spheres of a particle set are then merged where they overlap, at some cost in speed.
    pub is_see_through: bool,
}

impl From<Form> for Object {
    fn from(form: Form) -> Self {
        Self {
            form,
            look: Look::default(),
            transform: Affine3::identity(),
            spin: None,
            velocity: Vector::zeros(),
            tolerance: 0.0,
            is_see_through: false,
        }
    }
}

impl Object {
    /// The solids that a top-level object stands for.
    pub fn solids(&self) -> &[Self] {
        if let Form::Group(solids) = &self.form { solids } else { std::slice::from_ref(self) }
    }
}

/// A solid, a sheet, or a boolean of them. Normals and axes may have any length but zero.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the fields are the keys of the scene format")]
pub enum Form {
    /// A solid ball.
    Sphere { center: Point, radius: f64 },
    /// A solid box along the axes.
    Box { min: Point, max: Point },
    /// A solid cone with flat ends; a cylinder if the radii are equal. One radius may be zero.
    Cone { from: Point, to: Point, radii: [f64; 2] },
    /// A solid ring: all points within `minor` of a circle of radius `major`.
    Torus { center: Point, axis: Vector, major: f64, minor: f64 },
    /// Everything behind a plane; `normal` points out of the solid.
    HalfSpace { point: Point, normal: Vector },
    /// An endless sheet.
    Plane { point: Point, normal: Vector },
    /// A three-cornered sheet.
    Triangle([Point; 3]),
    /// A solid if the mesh is closed, else a sheet. Objects that share the `Arc` share memory.
    Mesh(Arc<Mesh>),
    /// The union of many spheres or ellipsoids, and their bonds. Objects that share the `Arc` share memory.
    Particles(Arc<Particles>),
    /// A shape from another crate.
    Custom(Arc<dyn Shape>),
    /// Another object, compiled once however many instances share the `Arc`.
    Instance(Arc<Object>),
    /// What is in any operand.
    Union(Vec<Object>),
    /// What is in every operand.
    Intersection(Vec<Object>),
    /// What is in the first operand and in no later one.
    Difference(Vec<Object>),
    /// Solids that are not merged, as if they were listed apart. For that it must be a top-level
    /// object with no look, place or motion, which [`Interiors`](crate::Interiors) sees to.
    Group(Vec<Object>),
}

/// Steady rotation about a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spin {
    /// The line's direction; the rotation is right-handed about it.
    pub axis: Vector,
    /// A point on the line.
    pub center: Point,
    /// Degrees for each unit of time.
    pub rate: f64,
}
