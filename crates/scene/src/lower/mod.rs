//! From the editable scene to the trees that the tracer compiles.

mod files;
mod transform;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use raytile_math::{Point, Vector};
use raytile_model as model;

pub use self::files::FileCache;
use crate::{
    Document, Error, Form, Material, Object, Options, Paint, Problem, Scene, Spin, problem::Within,
};

/// Makes a registered shape from its `type` and its own keys.
pub type CustomShapes<'a> = dyn Fn(&str, &Options) -> Result<Arc<dyn model::Shape>, Problem> + 'a;

/// How far the reading of a file has come.
#[derive(Clone, Copy, Debug)]
pub struct LoadProgress<'a> {
    /// The file.
    pub file: &'a Path,
    /// The bytes read so far.
    pub done: u64,
    /// The file's size in bytes.
    pub total: u64,
}

/// What lowering needs besides the scene.
pub struct Loader<'a> {
    /// What earlier loads have read.
    pub cache: &'a mut FileCache,
    /// The frame being rendered, which picks the frame of particle files that have several.
    pub frame: u32,
    /// Makes the shapes that other crates register.
    pub custom: &'a CustomShapes<'a>,
    /// Hears how reading goes, from any thread.
    pub progress: &'a (dyn Fn(LoadProgress<'_>) + Sync),
}

impl<'a> Loader<'a> {
    /// A silent loader of frame 0 that knows no registered shapes.
    pub fn new(cache: &'a mut FileCache) -> Self {
        Self {
            cache,
            frame: 0,
            custom: &|kind, _| Err(Problem::unknown("object type", kind, Form::KINDS)),
            progress: &|_| {},
        }
    }
}

/// A scene's objects, ready to compile.
#[derive(Clone, Debug, Default)]
pub struct Lowered {
    /// One for each of the scene's objects.
    pub objects: Vec<model::Object>,
    /// What a [`model::MaterialId`] indexes. The first is plain. Their colours are in the objects.
    pub materials: Vec<Material>,
    /// The files that the objects depend on, not counting the scene file.
    pub files: Vec<PathBuf>,
    /// What is odd but does not stop a render.
    pub warnings: Vec<String>,
}

impl Document {
    /// Checks the objects, reads their files, and gives them as the tracer wants them.
    pub fn lower(&self, loader: &mut Loader<'_>) -> Result<Lowered, Error> {
        Lowering::run(&self.scene, &self.directory, loader).map_err(|fault| self.explain(&fault))
    }
}

struct Lowering<'a, 'b> {
    scene: &'a Scene,
    directory: &'a Path,
    loader: &'a mut Loader<'b>,
    material_ids: HashMap<&'a str, model::MaterialId>,
    shapes: HashMap<&'a str, Arc<model::Object>>,
    /// The problem with a named shape, whose keys do not pass through the instance that met it.
    shape_problem: Option<Problem>,
    lowered: Lowered,
}

impl<'a, 'b> Lowering<'a, 'b> {
    fn run(
        scene: &'a Scene,
        directory: &'a Path,
        loader: &'a mut Loader<'b>,
    ) -> Result<Lowered, Problem> {
        scene.validate_objects(None)?;
        let materials = [Material::default()].into_iter().chain(scene.materials.values().copied());
        let mut lowering = Self {
            scene,
            directory,
            loader,
            material_ids: scene.materials.keys().map(String::as_str).zip(1..).collect(),
            shapes: HashMap::new(),
            shape_problem: None,
            lowered: Lowered { materials: materials.collect(), ..Lowered::default() },
        };
        match lowering.objects(&scene.objects).within("objects") {
            Ok(objects) => Ok(Lowered { objects, ..lowering.lowered }),
            Err(problem) => Err(lowering.shape_problem.unwrap_or(problem)),
        }
    }

    fn objects(&mut self, objects: &'a [Object]) -> Result<Vec<model::Object>, Problem> {
        let mut lowered = Vec::with_capacity(objects.len());
        for (index, object) in objects.iter().enumerate() {
            lowered.push(self.object(object).within(index)?);
        }
        Ok(lowered)
    }

    fn object(&mut self, object: &'a Object) -> Result<model::Object, Problem> {
        let material = object.material.as_deref().map(|name| self.material_ids[name]);
        let material_paint = material.and_then(|id| self.lowered.materials[id as usize].color);
        Ok(model::Object {
            form: self.form(&object.form)?,
            look: model::Look { paint: object.color.or(material_paint).map(Into::into), material },
            transform: transform::placement(object),
            spin: object.spin.map(Into::into),
            velocity: object.velocity.into(),
            tolerance: 0.0,
        })
    }

    fn form(&mut self, form: &'a Form) -> Result<model::Form, Problem> {
        Ok(match *form {
            Form::Sphere { center, radius } => {
                model::Form::Sphere { center: center.into(), radius }
            }
            Form::Box { min, max } => model::Form::Box { min: min.into(), max: max.into() },
            Form::Cylinder { from, to, radius } => {
                model::Form::Cone { from: from.into(), to: to.into(), radii: [radius; 2] }
            }
            Form::Cone { from, to, radii } => {
                model::Form::Cone { from: from.into(), to: to.into(), radii }
            }
            Form::Torus { center, axis, radii: [major, minor] } => {
                model::Form::Torus { center: center.into(), axis: axis.into(), major, minor }
            }
            Form::HalfSpace { point, normal } => {
                model::Form::HalfSpace { point: point.into(), normal: normal.into() }
            }
            Form::Plane { point, normal } => {
                model::Form::Plane { point: point.into(), normal: normal.into() }
            }
            Form::Triangle { vertices } => triangle(vertices.map(Point::from)),
            Form::Mesh { .. } | Form::Particles { .. } | Form::Model { .. } => {
                let directory = self.directory.display();
                return Err(Problem::new(format!("files in {directory} cannot be read yet")));
            }
            Form::Instance { ref shape } => model::Form::Instance(self.shape(shape)?),
            Form::Union { ref of } => model::Form::Union(self.objects(of).within("of")?),
            Form::Intersection { ref of } => {
                model::Form::Intersection(self.objects(of).within("of")?)
            }
            Form::Difference { ref of } => model::Form::Difference(self.objects(of).within("of")?),
            Form::Custom { ref kind, ref options } => {
                model::Form::Custom((self.loader.custom)(kind, options)?)
            }
        })
    }

    fn shape(&mut self, name: &'a str) -> Result<Arc<model::Object>, Problem> {
        if let Some(shape) = self.shapes.get(name) {
            return Ok(shape.clone());
        }
        let shape = self.object(&self.scene.shapes[name]).inspect_err(|problem| {
            self.shape_problem.get_or_insert_with(|| problem.clone().within(name).within("shapes"));
        })?;
        Ok(self.shapes.entry(name).or_insert(Arc::new(shape)).clone())
    }
}

/// Generated scenes often hold triangles without area, which are nothing rather than an error.
fn triangle(corners @ [a, b, c]: [Point; 3]) -> model::Form {
    match (b - a).cross(&(c - a)) == Vector::zeros() {
        true => model::Form::Union(Vec::new()),
        false => model::Form::Triangle(corners),
    }
}

impl From<Paint> for model::Paint {
    fn from(paint: Paint) -> Self {
        match paint {
            Paint::Plain(color) => Self::Plain(color.linear()),
            Paint::Checker { checker, size } => {
                Self::Checker { colors: checker.map(|color| color.linear()), size }
            }
        }
    }
}

impl From<Spin> for model::Spin {
    fn from(Spin { axis, center, rate }: Spin) -> Self {
        Self { axis: axis.into(), center: center.into(), rate }
    }
}
