//! Walks the tree of objects, and starts a new body wherever a space cannot be folded away.

use std::{collections::HashMap, sync::Arc};

use raytile_math::{Aabb, Frame, Point, Vector, nalgebra::Matrix3};
use raytile_model::{Form, Look, Object, Spin};

use super::{
    BuildCache, BuildError,
    axes::common_axes,
    convex_mesh::ConvexMesh,
    cuts::{Cut, paint_cuts},
    envelope::{Envelope, Orbit},
    parts::Part,
    space::{Space, SpinSpace},
    survey::Survey,
};
use crate::{
    affine::{affine, to_scene, translation},
    body::{Body, Kind, Leaf, Leaves, Member},
    bounds::{MovingBounds, is_vast, magnitude, ordinary_reach, padded, spun, transformed},
    placement::Placement,
    rays::{HORIZON, ROUNDING, TINY},
};

/// About how many boxes stand for a mesh when it is turned.
const COVER_BOXES: usize = 32;

/// A part, or `None` for one that holds nothing.
pub type Compiled = Result<Option<Part>, BuildError>;

#[derive(Default)]
pub struct BodyBuilder {
    pub leaves: Vec<Leaf>,
    pub next_id: u32,
    /// By ascending id.
    pub cuts: Vec<Cut>,
}

impl BodyBuilder {
    /// How far the bounds of the latest leaf reach beyond its shape.
    pub fn last_margin(&self) -> f64 {
        self.leaves.last().map_or(0.0, |leaf| 2.0 * f64::from(leaf.error))
    }

    pub fn bytes(&self) -> u64 {
        (self.leaves.len() * (size_of::<Leaf>() + 2 * size_of::<Member>())) as u64
    }
}

/// A finished body, ready to be placed.
#[derive(Clone)]
pub struct Prototype {
    body: Arc<Body>,
    /// From the space that the body was described in to its own.
    frame: Frame,
    bounds: MovingBounds,
    /// If the body is one mesh, a few boxes that hold it. Turned, they grow far less than one does.
    cover: Option<Arc<[Aabb]>>,
    surfaces: u32,
}

pub struct Compiler<'a> {
    pub survey: Survey<'a>,
    /// The scene time at mid-shutter.
    pub now: f64,
    pub half_time: f64,
    /// By the address of the shared object, mesh or particles.
    prototypes: HashMap<usize, Option<Prototype>>,
    pub convex_meshes: HashMap<usize, Option<Arc<ConvexMesh>>>,
    /// The memory of the finished bodies.
    pub bytes: u64,
}

impl<'a> Compiler<'a> {
    pub fn new(shutter: [f64; 2], cache: &'a mut BuildCache) -> Self {
        Self {
            survey: Survey::new(shutter, cache),
            now: (shutter[0] + shutter[1]) / 2.0,
            half_time: (shutter[1] - shutter[0]) / 2.0,
            prototypes: HashMap::new(),
            convex_meshes: HashMap::new(),
            bytes: 0,
        }
    }

    /// Compiles an object whose parent has the given space.
    pub fn object(&mut self, object: &Object, parent: &Space, body: &mut BodyBuilder) -> Compiled {
        let space = parent.moving(object.velocity, self.now);
        match &object.spin {
            Some(spin) => self.spinning(object, spin, &space, body),
            None => self.at_rest(object, &space, body),
        }
    }

    fn spinning(
        &mut self,
        object: &Object,
        spin: &Spin,
        space: &Space,
        body: &mut BodyBuilder,
    ) -> Compiled {
        let spin_space = SpinSpace::new(spin, self.now);
        let outer = space.within(&spin_space.to_parent);
        if spin_space.rate * self.half_time == 0.0 {
            return self.at_rest(object, &outer.within(&spin_space.from_parent), body);
        }
        let size = self
            .survey
            .form(&object.form, 0)?
            .transformed(&(spin_space.from_parent * object.transform));
        let Frame { origin, scale } = size.frame();
        let frame =
            Frame::around(Point::new(0.0, 0.0, origin.z), origin.coords.xy().norm() + 1.0 / scale);
        let prototype = self.prototype(frame, space.is_operand, |this, inner, body| {
            this.at_rest(object, &inner.within(&spin_space.from_parent), body)
        })?;
        self.place(prototype, &outer, spin_space.rate, body)
    }

    /// Compiles an object without its own motion.
    fn at_rest(&mut self, object: &Object, parent: &Space, body: &mut BodyBuilder) -> Compiled {
        let mut space = parent.within(&object.transform);
        if object.tolerance > 0.0 {
            space.tolerance = space.tolerance.max(object.tolerance * space.stretch());
        }
        space.look = object.look.or(space.look);
        space.cuts.take_if(|_| object.look != Look::default());
        if let Some(paint) = object.look.paint {
            let scaled = |size: f64| {
                let cubes = space.within(&affine(Matrix3::identity() * size, Vector::zeros()));
                // The pattern repeats every two cubes, and is precise near the body's origin.
                let origin = cubes.to_body.try_inverse().unwrap_or_default() * Point::origin();
                cubes.within(&translation(origin.coords.map(|at| 2.0 * (at / 2.0).round())))
            };
            let placement = paint.pattern_size().map(|size| self.placement(&scaled(size), 0.0));
            space.texture_space = placement.transpose()?.map(Arc::new);
        }
        self.form(&object.form, &space, body)
    }

    fn form(&mut self, form: &Form, space: &Space, body: &mut BodyBuilder) -> Compiled {
        if let Form::Union(operands) | Form::Intersection(operands) | Form::Difference(operands) =
            form
            && let Some(axes) = common_axes(operands, &space.to_body)
        {
            let upright = axes.inverse();
            let frame = self.survey.form(form, 0)?.transformed(&upright).frame();
            let prototype = self.prototype(frame, space.is_operand, |this, inner, body| {
                this.form(form, &inner.within(&upright), body)
            })?;
            return self.place(prototype, &space.within(&axes), 0.0, body);
        }
        let mut each = |this: &mut Self, operands: &[Object]| {
            let mut space =
                Space { is_operand: space.is_operand || operands.len() > 1, ..space.clone() };
            let (first_id, mut parts) = (body.next_id, Vec::with_capacity(operands.len()));
            let (mut next, mut tried) = (0, 0);
            while next < operands.len() {
                let mut joined = None;
                if matches!(form, Form::Intersection(_)) && next >= tried {
                    let (count, solid) = this.half_spaces(&operands[next..], &space, body);
                    (tried, joined) = (next + count, solid?);
                }
                if joined.is_some() {
                    parts.push(joined);
                    next = tried;
                } else {
                    parts.push(this.object(&operands[next], &space, body)?);
                    next += 1;
                }
                if parts.len() == 1 && matches!(form, Form::Difference(_) | Form::Intersection(_)) {
                    space.cuts = Some(first_id..body.next_id);
                }
            }
            Ok::<_, BuildError>(parts)
        };
        match form {
            Form::Union(operands) | Form::Group(operands) => {
                Ok(Part::union(each(self, operands)?.into_iter().flatten()))
            }
            Form::Intersection(operands) => {
                let parts: Option<Vec<Part>> = each(self, operands)?.into_iter().collect();
                Ok(parts.and_then(|parts| Part::intersection(parts, Vec::new())))
            }
            Form::Difference(operands) => {
                let mut parts = each(self, operands)?.into_iter();
                Ok(parts
                    .next()
                    .flatten()
                    .and_then(|first| Part::intersection(vec![first], parts.flatten().collect())))
            }
            // A set is a body of its own already, and entering two would take twice as long.
            Form::Instance(shared)
                if matches!(shared.form, Form::Mesh(_) | Form::Particles(_))
                    && shared.spin.is_none() =>
            {
                self.object(shared, &Space { is_operand: false, ..space.clone() }, body)
            }
            Form::Instance(shared) => {
                let size = self.survey.instance(shared, 0)?;
                // In a body of its own, the parts that are near would be as coarse as those afar.
                let bounds = size.transformed(&space.to_body).bounds;
                if size.is_scattered() && magnitude(bounds) > 64.0 * ordinary_reach(bounds) {
                    return self.object(shared, space, body);
                }
                let frame = size.frame();
                let prototype = self
                    .shared(shared, frame, |this, inner, body| this.object(shared, inner, body))?;
                self.place(prototype, space, 0.0, body)
            }
            _ => self.leaf(form, space, body),
        }
    }

    /// Compiles a body of its own in `frame`.
    pub fn prototype(
        &mut self,
        frame: Frame,
        is_operand: bool,
        fill: impl FnOnce(&mut Self, &Space, &mut BodyBuilder) -> Compiled,
    ) -> Result<Option<Prototype>, BuildError> {
        let mut body = BodyBuilder::default();
        let Some(part) = fill(self, &Space { is_operand, ..Space::of(&frame) }, &mut body)? else {
            return Ok(None);
        };
        self.bytes += body.bytes();
        let Part { bounds, is_bulky, has_sheets, .. } = part;
        let mut root = part.into_node(self.half_time as f32);
        let mut leaves = Leaves::arrange(body.leaves, std::iter::once(&mut root));
        paint_cuts(&mut leaves, std::iter::once(&root), &body.cuts);
        let is_plain =
            leaves.iter().all(|leaf| leaf.look == Look::default() && leaf.kind.is_plain());
        let cover = match root.leaf(&leaves.all) {
            Some(Leaf { kind: Kind::Triangles(mesh), velocity: None, error, .. }) => {
                let boxes = mesh.tree.bvh.cover(COVER_BOXES).into_iter();
                Some(boxes.map(|each| padded(each, f64::from(*error))).collect())
            }
            _ => None,
        };
        Ok(Some(Prototype {
            cover,
            body: Arc::new(Body {
                has_booleans: root.has_booleans(&leaves),
                leaves,
                root,
                is_bulky,
                has_sheets,
                is_plain,
                bounds: bounds.swept(),
            }),
            frame,
            bounds,
            surfaces: body.next_id,
        }))
    }

    /// As [`Self::prototype`], once for all that share `source`.
    pub fn shared<T>(
        &mut self,
        source: &Arc<T>,
        frame: Frame,
        fill: impl FnOnce(&mut Self, &Space, &mut BodyBuilder) -> Compiled,
    ) -> Result<Option<Prototype>, BuildError> {
        let key = super::cache::address(source);
        if !self.prototypes.contains_key(&key) {
            let prototype = self.prototype(frame, false, fill)?;
            self.prototypes.insert(key, prototype);
        }
        Ok(self.prototypes[&key].clone())
    }

    /// Adds a body as a leaf of another, turning about its z axis at `spin` turns for each unit of time.
    pub fn place(
        &self,
        prototype: Option<Prototype>,
        space: &Space,
        spin: f64,
        body: &mut BodyBuilder,
    ) -> Compiled {
        let Some(Prototype { body: inner, frame, bounds, cover, surfaces }) = prototype else {
            return Ok(None);
        };
        let space = space.within(&to_scene(&frame));
        let own_bounds = bounds.swept();
        let place = |bounds: Aabb| transformed(bounds, &space.to_body);
        let bounds = match cover {
            _ if spin != 0.0 => MovingBounds::still(place(spun(own_bounds, spin * self.half_time))),
            Some(boxes) if !space.keeps_axes() => {
                MovingBounds::still(boxes.iter().copied().map(place).fold(Aabb::EMPTY, Aabb::union))
            }
            _ => bounds.transformed(&space.to_body),
        };
        let kind = Kind::Placed(Box::new(self.placement(&space, spin)?), inner);
        let offset = (space.to_body * Point::origin()).coords.amax();
        let mut part = self.add(kind, bounds, offset, &space, body)?;
        body.next_id += surfaces - 1;
        if let Some(part) = &mut part {
            part.shapes = surfaces;
            part.envelope = (spin != 0.0 && own_bounds.is_finite()).then(|| {
                let (Space { to_body, velocity, .. }, margin) = (space, body.last_margin());
                Box::new(Envelope::Orbit(Orbit {
                    bounds: own_bounds,
                    rate: spin,
                    to_body,
                    velocity,
                    margin,
                }))
            });
        }
        Ok(part)
    }

    fn placement(&self, space: &Space, spin: f64) -> Result<Placement, BuildError> {
        Placement::new(&space.to_body, self.velocity(space), spin).ok_or(BuildError::OutOfRange)
    }

    pub fn is_still(&self, space: &Space) -> bool {
        space.velocity * self.half_time == Vector::zeros()
    }

    fn velocity(&self, space: &Space) -> Option<[f32; 3]> {
        (!self.is_still(space)).then(|| space.velocity.cast::<f32>().into())
    }

    /// Adds a leaf that has `bounds` in the body before the space's own motion, and whose stored
    /// numbers reach those bounds or `offset`.
    pub fn add(
        &self,
        kind: Kind,
        bounds: MovingBounds,
        offset: f64,
        space: &Space,
        body: &mut BodyBuilder,
    ) -> Compiled {
        let travel = space.velocity * self.half_time;
        let reach = magnitude(bounds.swept()).max(offset.abs()) + travel.amax();
        if reach.is_nan() || reach > f64::from(HORIZON) {
            return Err(BuildError::OutOfRange);
        }
        // These are stored so that their error at a point is in proportion to that point's
        // magnitude, which the ray's own error covers. So a vast one is still sharp near the origin.
        let reach = match kind {
            Kind::Convex(_) | Kind::Triangle(_) if is_vast(bounds.swept()) => {
                ordinary_reach(bounds.swept()).max(offset.abs()) + travel.amax()
            }
            _ => reach,
        };
        let error = f64::from(ROUNDING) * reach + space.tolerance + f64::from(TINY);
        let (id, velocity) = (body.next_id, self.velocity(space));
        let (look, texture_space) = (space.look, space.texture_space.clone());
        let bounds = bounds.travelling(travel);
        body.leaves.push(Leaf {
            kind,
            id,
            error: error as f32,
            velocity,
            look,
            texture_space,
            solid: None,
        });
        body.cuts.extend(space.cuts.clone().map(|solid| Cut { cutter: id, solid }));
        body.next_id += 1;
        let index = body.leaves.len() - 1;
        Ok(Some(Part::leaf(index, &body.leaves[index].kind, bounds.padded(body.last_margin()))))
    }
}
