//! From the editable scene to the trees that the tracer compiles.

mod files;
mod transform;

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

use raytile_math::{Point, Vector};
use raytile_model as model;

pub use self::files::FileCache;
pub(crate) use self::transform::sin_cos_degrees;
use crate::{Document, Error, Form, Material, Object, Options, Paint, Problem, Spin, Step};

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
        let scene = &self.scene;
        scene.validate_objects(None).map_err(|problem| self.explain(&problem))?;
        let materials = [Material::default()].into_iter().chain(scene.materials.values().copied());
        loader.cache.begin_load();
        let mut lowering = Lowering {
            document: self,
            loader,
            materials: materials.collect(),
            material_ids: scene.materials.keys().map(String::as_str).zip(1..).collect(),
            shapes: HashMap::new(),
            files: BTreeSet::new(),
            warnings: BTreeSet::new(),
        };
        let objects =
            lowering.objects(&scene.objects, "objects").map_err(|failure| match failure {
                Failure::Here(problem) => self.explain(&problem),
                Failure::Elsewhere(error) => error,
            })?;
        lowering.loader.cache.end_load();
        Ok(Lowered {
            objects,
            materials: lowering.materials,
            files: lowering.files.into_iter().collect(),
            warnings: lowering.warnings.into_iter().collect(),
        })
    }
}

/// Why an object could not be lowered.
enum Failure {
    /// A problem under the object's own keys.
    Here(Problem),
    /// An error in a named shape or a file, which has its place already.
    Elsewhere(Error),
}

impl Failure {
    fn within(self, step: impl Into<Step>) -> Self {
        match self {
            Self::Here(problem) => Self::Here(problem.within(step)),
            elsewhere => elsewhere,
        }
    }
}

struct Lowering<'a, 'b> {
    document: &'a Document,
    loader: &'a mut Loader<'b>,
    materials: Vec<Material>,
    material_ids: HashMap<&'a str, model::MaterialId>,
    shapes: HashMap<&'a str, Arc<model::Object>>,
    files: BTreeSet<PathBuf>,
    warnings: BTreeSet<String>,
}

impl<'a> Lowering<'a, '_> {
    fn objects(&mut self, objects: &'a [Object], key: &str) -> Result<Vec<model::Object>, Failure> {
        let mut lowered = Vec::with_capacity(objects.len());
        for (index, object) in objects.iter().enumerate() {
            lowered.push(self.object(object).map_err(|failure| failure.within(index).within(key))?);
        }
        Ok(lowered)
    }

    fn object(&mut self, object: &'a Object) -> Result<model::Object, Failure> {
        let material = object.material.as_deref().map(|name| self.material_ids[name]);
        let definition = self.materials[material.unwrap_or(0) as usize];
        let (color, glass) = (definition.paint(), definition.glass);
        let form = self.form(&object.form)?;
        Ok(model::Object {
            is_see_through: glass || has_see_through_part(&form),
            form,
            look: model::Look { paint: object.color.or(color).map(Into::into), material },
            transform: transform::placement(object),
            spin: object.spin.map(Into::into),
            velocity: object.velocity.into(),
            tolerance: 0.0,
        })
    }

    fn form(&mut self, form: &'a Form) -> Result<model::Form, Failure> {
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
            Form::Mesh { ref file, .. }
            | Form::Particles { ref file, .. }
            | Form::Model { ref file, .. } => self.file(file, form)?,
            Form::Instance { ref shape } => model::Form::Instance(self.shape(shape)?),
            Form::Union { ref of } => model::Form::Union(self.objects(of, "of")?),
            Form::Intersection { ref of } => model::Form::Intersection(self.objects(of, "of")?),
            Form::Difference { ref of } => model::Form::Difference(self.objects(of, "of")?),
            Form::Custom { ref kind, ref options } => {
                model::Form::Custom((self.loader.custom)(kind, options).map_err(Failure::Here)?)
            }
        })
    }

    fn file(&mut self, file: &Path, form: &Form) -> Result<model::Form, Failure> {
        let path = self.document.directory.join(file);
        let identity = path.canonicalize().map_err(|error| {
            let problem = Problem::new(format_args!("cannot read {}: {error}", path.display()));
            let problem = problem.with_help("paths are relative to the scene file");
            Failure::Here(problem.within("file"))
        })?;
        let frame_step = self.document.scene.shutter.frame_step;
        let loaded =
            self.loader.load(&path, identity, form, frame_step).map_err(Failure::Elsewhere)?;
        self.files.extend(loaded.files.iter().cloned());
        self.warnings.extend(loaded.warnings.iter().cloned());
        Ok(loaded.model.clone())
    }

    fn shape(&mut self, name: &'a str) -> Result<Arc<model::Object>, Failure> {
        if let Some(shape) = self.shapes.get(name) {
            return Ok(shape.clone());
        }
        let document = self.document;
        let shape = self.object(&document.scene.shapes[name]).map_err(|failure| {
            match failure.within(name).within("shapes") {
                Failure::Here(problem) => Failure::Elsewhere(document.explain(&problem)),
                elsewhere => elsewhere,
            }
        })?;
        Ok(self.shapes.entry(name).or_insert(Arc::new(shape)).clone())
    }
}

fn has_see_through_part(form: &model::Form) -> bool {
    match form {
        model::Form::Instance(shape) => shape.is_see_through,
        model::Form::Union(of) | model::Form::Intersection(of) | model::Form::Difference(of) => {
            of.iter().any(|operand| operand.is_see_through)
        }
        _ => false,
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
