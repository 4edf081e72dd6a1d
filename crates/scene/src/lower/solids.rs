//! Closing the meshes that a scene uses as solids, and warning of cutters that have no inside.

use std::{collections::HashMap, mem, sync::Arc};

use raytile_model::{self as model, Hole, Mesh, Topology};

use crate::{Document, Form, Object, Problem, Step, problem::excerpt};

/// Finding a warning's line parses the scene again, and a few make the point.
const MOST_WARNINGS: usize = 10;

/// What became of each mesh, by its address.
#[derive(Debug, Default)]
pub(super) struct Repairs(HashMap<usize, Repair>);

#[derive(Debug)]
struct Repair {
    /// Held so that its address is not reused.
    _original: Arc<Mesh>,
    outcome: Outcome,
}

#[derive(Clone, Debug)]
enum Outcome {
    /// The mesh is a solid as it is.
    Sound,
    Closed(Arc<Mesh>),
    Open(Hole),
    /// It is open once this, which has each face only once, takes its place.
    Doubled(Arc<Mesh>),
}

impl Outcome {
    fn of(mesh: &Mesh) -> Self {
        match Topology::of(mesh) {
            Topology::Open => mesh.repaired().map_or_else(Self::Open, Self::closed),
            Topology::Unoriented if let Some(single) = mesh.without_copies() => {
                if Topology::of(&single) != Topology::Open {
                    return Self::closed(single);
                }
                single.repaired().map_or_else(|_| Self::Doubled(single.into()), Self::closed)
            }
            _ => Self::Sound,
        }
    }

    fn closed(mesh: Mesh) -> Self {
        Self::Closed(mesh.into())
    }
}

/// What is asked of an object.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Role {
    /// Only its surface shows.
    Surface,
    /// Its inside matters, if it has one.
    Solid,
    /// Only its inside matters.
    Cutter,
}

/// Replaces the meshes in a document's lowered `objects` that need repair. Returns the warnings.
pub(super) fn close(
    document: &Document,
    objects: &mut [model::Object],
    repairs: &mut Repairs,
) -> Vec<String> {
    let earlier = mem::take(repairs);
    let mut walk = Walk {
        document,
        earlier,
        repairs,
        shapes: HashMap::new(),
        path: Vec::new(),
        warnings: Vec::new(),
    };
    for (index, (object, source)) in objects.iter_mut().zip(&document.scene.objects).enumerate() {
        walk.path.clear();
        walk.path.push(Place::Object(index));
        if let Some(form) = walk.form(object, source, Role::Surface) {
            object.form = form;
        }
    }
    walk.warnings
}

/// A step on the way to an object of the scene.
#[derive(Clone, Copy)]
enum Place<'a> {
    Object(usize),
    Shape(&'a str),
    Operand(usize),
}

struct Walk<'a> {
    document: &'a Document,
    /// What the last load repaired. What this one does not take over is dropped.
    earlier: Repairs,
    repairs: &'a mut Repairs,
    /// The replacement, if any, of each shared object in each role.
    shapes: HashMap<(usize, Role), Option<Arc<model::Object>>>,
    path: Vec<Place<'a>>,
    warnings: Vec<String>,
}

impl<'a> Walk<'a> {
    /// The object's form with its meshes repaired, if any needs it. `source` is the object of the
    /// scene that it came from, or whose file it came from.
    fn form(
        &mut self,
        object: &model::Object,
        source: &'a Object,
        role: Role,
    ) -> Option<model::Form> {
        let is_glass = |name: &String| self.document.scene.materials[name].glass;
        let role = if source.material.as_ref().is_some_and(is_glass) {
            role.max(Role::Solid)
        } else {
            role
        };
        let reason = match &object.form {
            model::Form::Instance(shape) => {
                return self.shape(shape, source, role).map(model::Form::Instance);
            }
            model::Form::Union(of) => {
                return self.operands(of, source, [role; 2]).map(model::Form::Union);
            }
            model::Form::Group(of) => {
                return self.operands(of, source, [role; 2]).map(model::Form::Group);
            }
            model::Form::Intersection(of) => {
                return self
                    .operands(of, source, [role.max(Role::Solid); 2])
                    .map(model::Form::Intersection);
            }
            model::Form::Difference(of) => {
                return self
                    .operands(of, source, [role.max(Role::Solid), Role::Cutter])
                    .map(model::Form::Difference);
            }
            model::Form::Mesh(mesh) if role > Role::Surface => match self.repair(mesh) {
                Outcome::Closed(closed) => return Some(model::Form::Mesh(closed)),
                // As a cutter it keeps whatever inside it has.
                Outcome::Doubled(sheet) if role == Role::Solid => {
                    return Some(model::Form::Mesh(sheet));
                }
                Outcome::Open(hole) if role == Role::Cutter => &describe(hole, &source.form),
                _ => return None,
            },
            _ if role < Role::Cutter => return None,
            model::Form::Plane { .. } => "a plane has no inside; use a `halfspace`",
            model::Form::Triangle(_) => "a triangle has no inside",
            model::Form::Custom(shape) if !shape.is_solid() => "the shape has no inside",
            _ => return None,
        };
        self.warn(source, reason);
        None
    }

    /// `roles` are those of the first operand and of the others.
    fn operands(
        &mut self,
        operands: &[model::Object],
        source: &'a Object,
        roles: [Role; 2],
    ) -> Option<Vec<model::Object>> {
        let mut repaired: Option<Vec<model::Object>> = None;
        for (index, operand) in operands.iter().enumerate() {
            let (own_source, depth) = (source.form.operands().get(index), self.path.len());
            self.path.extend(own_source.map(|_| Place::Operand(index)));
            if let Some(form) =
                self.form(operand, own_source.unwrap_or(source), roles[index.min(1)])
            {
                repaired.get_or_insert_with(|| operands.to_vec())[index].form = form;
            }
            self.path.truncate(depth);
        }
        repaired
    }

    fn shape(
        &mut self,
        shape: &Arc<model::Object>,
        mut source: &'a Object,
        role: Role,
    ) -> Option<Arc<model::Object>> {
        let (key, depth) = ((Arc::as_ptr(shape).addr(), role), self.path.len());
        if let Some(known) = self.shapes.get(&key) {
            return known.clone();
        }
        if let Form::Instance { shape: name } = &source.form {
            self.path.push(Place::Shape(name));
            source = &self.document.scene.shapes[name];
        }
        let form = self.form(shape, source, role);
        self.path.truncate(depth);
        let repaired = form.map(|form| Arc::new(model::Object { form, ..(**shape).clone() }));
        self.shapes.entry(key).or_insert(repaired).clone()
    }

    fn repair(&mut self, mesh: &Arc<Mesh>) -> Outcome {
        let address = Arc::as_ptr(mesh).addr();
        let new = || Repair { _original: mesh.clone(), outcome: Outcome::of(mesh) };
        let find = || self.earlier.0.remove(&address).unwrap_or_else(new);
        self.repairs.0.entry(address).or_insert_with(find).outcome.clone()
    }

    fn warn(&mut self, source: &Object, reason: &str) {
        if self.warnings.len() >= MOST_WARNINGS {
            return;
        }
        let start = self.path.iter().rposition(|place| !matches!(place, Place::Operand(_)));
        let steps = self.path[start.unwrap_or(0)..].iter().flat_map(|place| -> [Step; 2] {
            match *place {
                Place::Object(index) => ["objects".into(), index.into()],
                Place::Shape(name) => ["shapes".into(), name.into()],
                Place::Operand(index) => ["of".into(), index.into()],
            }
        });
        let problem = Problem { path: steps.collect(), ..Problem::new(reason) };
        let error = self.document.explain(&problem);
        let line = error.place().map(|place| format!("{}:{}: ", place.file.display(), place.line));
        let name = source.name.as_ref().map(|name| format!(" ({:?})", excerpt(name)));
        let [line, name] = [line, name].map(Option::unwrap_or_default);
        self.warnings.push(format!("{line}`{}`{name} cuts nothing: {reason}", problem.key()));
    }
}

fn describe(hole: Hole, source: &Form) -> String {
    let mesh = match source {
        Form::Mesh { file, .. } => file.display().to_string(),
        Form::Model { file, .. } => format!("a polyhedron of {}", file.display()),
        _ => "the mesh".into(),
    };
    let [x, y, z] = <[f64; 3]>::from(hole.near).map(|coordinate| coordinate as f32);
    format!("{mesh} is open, with a hole at ({x}, {y}, {z}), so it has no inside")
}
