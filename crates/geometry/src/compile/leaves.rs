//! Turns single shapes into leaves, in the body's own space wherever they stay themselves there.

use std::sync::Arc;

use raytile_math::{Aabb, Frame, Point, Vector};
use raytile_model::{Form, Mesh, Particles, Shape};

use super::{
    BuildError,
    cache::address,
    convex_mesh::ConvexMesh,
    envelope::Envelope,
    objects::{BodyBuilder, Compiled, Compiler},
    parts::{Boundary, Part, Trim},
    space::Space,
    survey::cone_bounds,
};
use crate::{
    affine::{affine, rounded, to_scene, translation, upright},
    body::Kind,
    bounds::{MovingBounds, is_vast, magnitude, transformed},
    rays::ROUNDING,
    sets::Triangles,
    shapes::{
        Cone, Convex, Cuboid, Custom, Faceted, Plane, Polytope, Sphere, Torus, Triangle, VastSphere,
    },
};

/// From this many sides on, a closed form is quicker than planes.
const LEAST_SIDES: u32 = 16;

impl Compiler<'_> {
    pub fn leaf(&mut self, form: &Form, space: &Space, body: &mut BodyBuilder) -> Compiled {
        let (convex, bounds) = match (form, space.even_scale()) {
            (Form::Sphere { center, radius }, Some(scale)) => {
                sphere(space.to_body * center, radius * scale)
            }
            (Form::Cone { from, to, radii }, Some(scale)) => {
                cone(space.to_body * from, space.to_body * to, radii.map(|radius| radius * scale))
            }
            (Form::Sphere { .. } | Form::Cone { .. }, None) => {
                let frame = self.survey.form(form, 0)?.frame();
                let prototype =
                    self.prototype(frame, false, |this, inner, body| this.leaf(form, inner, body))?;
                return self.place(prototype, space, 0.0, body);
            }
            (Form::Box { min, max }, _) => cuboid(Aabb { min: *min, max: *max }, space),
            (Form::HalfSpace { point, normal }, _) => {
                return self.infinite(*point, *normal, false, space, body);
            }
            (Form::Plane { point, normal }, _) => {
                return self.infinite(*point, *normal, true, space, body);
            }
            (Form::Triangle(corners), _) => return self.triangle(corners, space, body),
            (Form::Torus { center, axis, major, minor }, _) => {
                let size = major + minor;
                let torus = Torus { major: (major / size) as f32, minor: (minor / size) as f32 };
                return self.custom(
                    Arc::new(torus),
                    (0.5 * size / minor) as f32,
                    &space.within(&affine(upright(*axis) * size, center.coords)),
                    body,
                );
            }
            (Form::Custom(shape), _) => {
                return self.custom(Arc::clone(shape), f32::NAN, space, body);
            }
            (Form::Mesh(mesh), _) => return self.mesh(mesh, space, body),
            (Form::Particles(particles), _) => return self.particles(particles, space, body),
            _ => unreachable!("instances and booleans are not single shapes"),
        };
        let is_block = matches!(convex, Convex::Cuboid(_)) && space.velocity == Vector::zeros();
        let offset = match &convex {
            Convex::Cone(cone) => Vector::from(cone.center.map(f64::from)).amax(),
            _ => 0.0,
        };
        let mut part =
            self.add(Kind::Convex(convex), MovingBounds::still(bounds), offset, space, body)?;
        if let (Form::Cone { from, to, radii }, Some(part)) = (form, &mut part) {
            let ends = [space.to_body * from, space.to_body * to];
            let radius = radii[0].max(radii[1]) * space.stretch() + body.last_margin();
            part.envelope = self.is_still(space).then(|| Box::new(Envelope::Rod { ends, radius }));
        }
        Ok(part.map(
            |part| if is_block { part.trimming(Trim::Block(body.last_margin())) } else { part },
        ))
    }

    fn infinite(
        &self,
        point: Point,
        normal: Vector,
        is_sheet: bool,
        space: &Space,
        body: &mut BodyBuilder,
    ) -> Compiled {
        let (normal, offset) = space.plane_through(point, normal);
        let stored = Plane::from((normal, offset));
        let kind = if is_sheet {
            Kind::Plane(stored)
        } else {
            Kind::Convex(Convex::Polytope(Polytope::new([stored])))
        };
        let part = self.add(kind, MovingBounds::EVERYTHING, offset, space, body)?;
        let margin = (normal.dot(&space.velocity) * self.half_time).abs() + body.last_margin();
        Ok(part.map(|part| {
            part.trimming(Trim::Boundary(Boundary { normal, offset, margin, is_sheet }))
        }))
    }

    fn triangle(&self, corners: &[Point; 3], space: &Space, body: &mut BodyBuilder) -> Compiled {
        let exact = corners.map(|corner| space.to_body * corner);
        let bounds = MovingBounds::still(Aabb::of_points(exact));
        let mut part = self.add(Kind::Triangle(Triangle::new(exact)), bounds, 0.0, space, body)?;
        if let Some(part) = &mut part {
            let envelope = Envelope::Triangle { corners: exact, margin: body.last_margin() };
            part.envelope = self.is_still(space).then(|| Box::new(envelope));
        }
        Ok(part)
    }

    fn custom(
        &mut self,
        shape: Arc<dyn Shape>,
        curvature: f32,
        space: &Space,
        body: &mut BodyBuilder,
    ) -> Compiled {
        let bounds = shape.bounds(self.survey.shutter);
        if bounds.is_empty() {
            return Ok(None);
        }
        let custom =
            Custom { is_solid: shape.is_solid(), epoch: self.now as f32, shape, curvature };
        let prototype = self.prototype(Frame::IDENTITY, false, |this, inner, body| {
            this.add(Kind::Custom(custom), MovingBounds::still(bounds), 0.0, inner, body)
        })?;
        self.place(prototype, space, 0.0, body)
    }

    fn mesh(&mut self, mesh: &Arc<Mesh>, space: &Space, body: &mut BodyBuilder) -> Compiled {
        let set = self.survey.cache.mesh(mesh)?;
        if space.is_operand
            && let Some(part) = self.convex_mesh(&set, space, body)?
        {
            return Ok(Some(part));
        }
        let space = space.within(&translation(mesh.offset));
        let prototype = self.shared(mesh, set.frame, |this, inner, body| {
            let bounds = MovingBounds::still(set.tree.bounds());
            this.add(Kind::Triangles(set), bounds, 0.0, inner, body)
        })?;
        self.place(prototype, &space, 0.0, body)
    }

    /// A mesh as a convex solid; `None` if it is not one.
    fn convex_mesh(&mut self, set: &Triangles, space: &Space, body: &mut BodyBuilder) -> Compiled {
        let (mesh, mut placed) = (&set.mesh, space.within(&translation(set.mesh.offset)));
        if mesh.normals.is_some() || !mesh.is_plain() {
            return Ok(None);
        }
        let error =
            |bounds: Aabb, space: &Space| f64::from(ROUNDING) * magnitude(bounds) + space.tolerance;
        let convex = self
            .convex_meshes
            .entry(address(mesh))
            .or_insert_with(|| ConvexMesh::of(set).map(Arc::new))
            .clone();
        let bounds = match &convex {
            Some(convex) => {
                Aabb::of_points(convex.corners.iter().map(|corner| placed.to_body * corner))
            }
            None => transformed(set.tree.bounds(), &(placed.to_body * to_scene(&set.frame))),
        };
        let solid = if let Some(facets) = mesh.facets.filter(|facets| facets.sides >= LEAST_SIDES) {
            let faceted = Faceted::new(facets, &space.to_body, error(bounds, space));
            faceted.map(|faceted| Convex::Faceted(Box::new(faceted)))
        } else {
            convex.map(|convex| {
                placed.tolerance += convex.error * placed.stretch();
                let plane = |&(normal, offset)| Plane::from(placed.plane(normal, offset));
                let planes = convex.planes.iter().map(plane).collect();
                Convex::Polytope(Polytope::within(planes, bounds, error(bounds, &placed)))
            })
        };
        let Some(solid) = solid else { return Ok(None) };
        self.add(Kind::Convex(solid), MovingBounds::still(bounds), 0.0, &placed, body)
    }

    fn particles(
        &mut self,
        particles: &Arc<Particles>,
        space: &Space,
        body: &mut BodyBuilder,
    ) -> Compiled {
        let sets = self.survey.cache.particles(particles, self.survey.shutter)?;
        let (space, mut parts) = (space.within(&translation(particles.offset)), Vec::new());
        for set in &sets.parts {
            if !set.bounds.is_finite() {
                return Err(BuildError::OutOfRange);
            }
            let prototype = self.shared(set, set.frame, |this, inner, body| {
                this.add(set.kind(), MovingBounds::still(set.bounds), 0.0, inner, body)
            })?;
            parts.extend(self.place(prototype, &space, 0.0, body)?);
        }
        Ok(Part::union(parts))
    }
}

fn sphere(center: Point, radius: f64) -> (Convex, Aabb) {
    let bounds = Aabb::around(center, Vector::repeat(radius));
    let convex = if is_vast(bounds) {
        Convex::VastSphere(VastSphere::new(center, radius))
    } else {
        Convex::Sphere(Sphere { center: rounded(center.coords), radius: radius as f32 })
    };
    (convex, bounds)
}

fn cone(from: Point, to: Point, radii: [f64; 2]) -> (Convex, Aabb) {
    let (height, bounds) = ((to - from).norm(), cone_bounds(from, to, radii));
    let axis = (to - from) / height;
    // A vast cone is measured from where it passes the origin, so that it is precise there.
    let share =
        if is_vast(bounds) { (-from.coords.dot(&axis) / height).clamp(0.0, 1.0) } else { 0.5 };
    let cone = Cone {
        center: rounded(from.coords.lerp(&to.coords, share)),
        axis: rounded(axis),
        ends: [-share, 1.0 - share].map(|end| (end * height) as f32),
        radius: (radii[0] * (1.0 - share) + radii[1] * share) as f32,
        flare: ((radii[1] - radii[0]) / height) as f32,
    };
    (Convex::Cone(cone), bounds)
}

fn cuboid(own: Aabb, space: &Space) -> (Convex, Aabb) {
    let bounds = transformed(own, &space.to_body);
    if space.keeps_axes() {
        let [min, max] = [bounds.min.coords, bounds.max.coords].map(rounded);
        return (Convex::Cuboid(Cuboid { min, max }), bounds);
    }
    let faces = (0..3).flat_map(|axis| {
        [(Vector::ith(axis, -1.0), -own.min[axis]), (Vector::ith(axis, 1.0), own.max[axis])]
    });
    let planes = faces.map(|(normal, offset)| Plane::from(space.plane(normal, offset)));
    (Convex::Polytope(Polytope::new(planes)), bounds)
}
