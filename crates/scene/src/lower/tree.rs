//! Lowering the tree of objects.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    mem,
    path::{Path, PathBuf},
    slice,
    sync::Arc,
};

use raytile_math::{Point, Vector};
use raytile_model as model;

use super::{
    Loader, digest,
    files::{Extras, Reading},
    looks::Looks,
    transform,
};
use crate::{
    Document, Error, Form, Motion, Object, Problem,
    models::{Legend, Rig},
};

/// A scene's objects, ready to compile.
#[derive(Clone, Debug, Default)]
pub struct Lowered {
    /// One for each of the scene's objects, divided by what is inside it.
    pub objects: Vec<model::Object>,
    /// What a [`model::MaterialId`] indexes. The first is plain. Their colours are in the objects.
    pub materials: Vec<model::Material>,
    /// What paints refer to.
    pub textures: Vec<model::Texture>,
    /// The camera and lights of the first glTF file, if there is one.
    pub rig: Option<Rig>,
    /// The files that the objects depend on, not counting the scene file.
    pub files: Vec<PathBuf>,
    /// For each particle file among them, a digest of what was taken from it. Unlike
    /// the file's bytes, it changes only if the picture does.
    pub digests: BTreeMap<PathBuf, u128>,
    /// What the colours of particles mean, for those that ask for a legend.
    pub legends: Vec<Legend>,
    /// What was chosen for the user and is needed to read the picture, such as a range of colours.
    pub notes: Vec<String>,
    /// What is odd but does not stop a render.
    pub warnings: Vec<String>,
    /// Whether another frame may have other objects, as it does if a particle file has several.
    pub may_follow_frame: bool,
    /// Whether a colour from a file lets light through.
    pub has_translucent_colors: bool,
}

/// Lowers a document whose objects are valid.
pub(super) fn lower(document: &Document, loader: &mut Loader<'_>) -> Result<Lowered, Error> {
    let mut lowering = Lowering {
        document,
        loader,
        looks: Looks::new(&document.scene),
        rig: None,
        textured_shapes: HashSet::new(),
        shapes: HashMap::new(),
        files: BTreeSet::new(),
        digests: BTreeMap::new(),
        legends: Vec::new(),
        notes: BTreeSet::new(),
        warnings: BTreeSet::new(),
        may_follow_frame: false,
    };
    lowering.find_textured_shapes();
    Ok(Lowered {
        objects: lowering.objects()?,
        has_translucent_colors: false,
        materials: lowering.looks.materials,
        textures: lowering.looks.textures,
        rig: lowering.rig,
        files: lowering.files.into_iter().collect(),
        digests: lowering.digests,
        legends: lowering.legends,
        notes: lowering.notes.into_iter().collect(),
        warnings: lowering.warnings.into_iter().collect(),
        may_follow_frame: lowering.may_follow_frame,
    })
}

/// Why a leaf could not be lowered.
enum Failure {
    /// A problem under its own keys.
    Here(Problem),
    /// An error in its file.
    Elsewhere(Error),
}

/// A boolean or an instance, or with no `owner` the scene, whose parts are being lowered.
struct Level<'a> {
    owner: Option<&'a Object>,
    parts: &'a [Object],
    done: Vec<model::Object>,
    /// What the parts inherit.
    given: Given,
}

/// What the scene gives an object, which decides what is taken from its file.
#[derive(Clone, Copy, Default)]
struct Given {
    texture: bool,
    material: bool,
}

impl<'a> Level<'a> {
    fn new(owner: Option<&'a Object>, parts: &'a [Object], given: Given) -> Self {
        Self { owner, parts, done: Vec::with_capacity(parts.len()), given }
    }
}

struct Lowering<'a, 'b> {
    document: &'a Document,
    loader: &'a mut Loader<'b>,
    looks: Looks<'a>,
    rig: Option<Rig>,
    /// The named shapes that some instance lays a texture on.
    textured_shapes: HashSet<&'a str>,
    shapes: HashMap<&'a str, Arc<model::Object>>,
    files: BTreeSet<PathBuf>,
    digests: BTreeMap<PathBuf, u128>,
    legends: Vec<Legend>,
    notes: BTreeSet<String>,
    warnings: BTreeSet<String>,
    may_follow_frame: bool,
}

impl<'a> Lowering<'a, '_> {
    /// Keeps its own stack, so that the readers of files have the thread's to themselves.
    fn objects(&mut self) -> Result<Vec<model::Object>, Error> {
        let scene = &self.document.scene;
        let (mut level, mut outer) =
            (Level::new(None, &scene.objects, Given::default()), Vec::new());
        loop {
            let (form, object) = match (level.parts.get(level.done.len()), level.owner) {
                (Some(object), _) => {
                    self.read_image(object)?;
                    let given = self.given(object, level.given);
                    if let Some(parts) = self.parts(&object.form) {
                        outer
                            .push(mem::replace(&mut level, Level::new(Some(object), parts, given)));
                        continue;
                    }
                    let leaf =
                        self.leaf(&object.form, given).and_then(|it| self.check_uvs(object, it));
                    (leaf.map_err(|failure| self.explain(failure, &outer, &level))?, object)
                }
                (None, Some(owner)) => {
                    let parent = outer.pop().expect("an owner is part of a level");
                    (self.join(&owner.form, mem::replace(&mut level, parent).done), owner)
                }
                (None, None) => return Ok(level.done),
            };
            level.done.push(self.dress(form, object));
        }
    }

    fn find_textured_shapes(&mut self) {
        let scene = &self.document.scene;
        let all = scene.objects.iter().chain(scene.shapes.values());
        let mut pending: Vec<_> = all.map(|object| (object, false)).collect();
        while let Some((object, inherits)) = pending.pop() {
            let is_textured = inherits || self.looks.image(object).is_some();
            pending.extend(object.form.operands().iter().map(|operand| (operand, is_textured)));
            if let Form::Instance { shape } = &object.form
                && is_textured
                && self.textured_shapes.insert(shape)
            {
                pending.push((&scene.shapes[shape], true));
            }
        }
    }

    /// What an object's form gets. A named shape is lowered once for all its instances.
    fn given(&self, object: &Object, parent: Given) -> Given {
        match &object.form {
            Form::Instance { shape } => {
                Given { texture: self.textured_shapes.contains(shape.as_str()), material: false }
            }
            _ => Given {
                texture: parent.texture || self.looks.image(object).is_some(),
                material: parent.material || object.material.is_some(),
            },
        }
    }

    fn read_image(&mut self, object: &Object) -> Result<(), Error> {
        let Some(file) = self.looks.image(object).filter(|it| !self.looks.has_image(it)) else {
            return Ok(());
        };
        let Reading { loaded, extras, .. } =
            self.loader.load_texture(&self.document.path_of(&file))?;
        self.files.extend(loaded.files.iter().cloned());
        self.warnings.extend(loaded.warnings.iter().cloned());
        self.looks.add_image(
            file,
            if let Extras::Texture(it) = extras { Some(it.clone()) } else { None },
        );
        Ok(())
    }

    /// Refuses a leaf that is given a texture which it cannot show.
    fn check_uvs(&self, object: &Object, form: model::Form) -> Result<model::Form, Failure> {
        if self.looks.image(object).is_none() || has_uvs(&form) {
            return Ok(form);
        }
        let problem = Problem::new("a texture needs texture coordinates, and this object has none")
            .with_help("OBJ, PLY and glTF files can have them");
        Err(Failure::Here(problem.within(if object.color.is_some() {
            "color"
        } else {
            "material"
        })))
    }

    /// What must be lowered before a form, unless it is a leaf.
    fn parts(&self, form: &'a Form) -> Option<&'a [Object]> {
        match form {
            Form::Instance { shape } if self.shapes.contains_key(shape.as_str()) => Some(&[]),
            Form::Instance { shape } => Some(slice::from_ref(&self.document.scene.shapes[shape])),
            Form::Union { of } | Form::Intersection { of } | Form::Difference { of } => Some(of),
            _ => None,
        }
    }

    fn join(&mut self, form: &'a Form, mut parts: Vec<model::Object>) -> model::Form {
        match form {
            Form::Instance { shape } => {
                let shared = self.shapes.entry(shape).or_insert_with(|| Arc::new(parts.remove(0)));
                model::Form::Instance(shared.clone())
            }
            Form::Intersection { .. } => model::Form::Intersection(parts),
            Form::Difference { .. } => model::Form::Difference(parts),
            _ => model::Form::Union(parts),
        }
    }

    /// Places the failure of the innermost level's next part.
    fn explain(&self, failure: Failure, outer: &[Level<'_>], innermost: &Level<'_>) -> Error {
        let mut problem = match failure {
            Failure::Here(problem) => problem,
            Failure::Elsewhere(error) => return error,
        };
        for level in outer.iter().chain([innermost]).rev() {
            let form = level.owner.map(|owner| &owner.form);
            if let Some(Form::Instance { shape }) = form {
                problem = problem.within(shape.as_str()).within("shapes");
                break;
            }
            problem = problem.within(level.done.len()).within(form.map_or("objects", |_| "of"));
        }
        self.document.explain(&problem)
    }

    /// Gives a form the look, place and motion of an object.
    fn dress(&self, form: model::Form, object: &Object) -> model::Object {
        model::Object {
            is_see_through: false,
            form,
            look: self.looks.of(object),
            transform: transform::placement(object),
            spin: object.spin.map(Into::into),
            velocity: object.velocity.into(),
            tolerance: 0.0,
        }
    }

    fn leaf(&mut self, form: &Form, given: Given) -> Result<model::Form, Failure> {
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
            | Form::Model { ref file, .. } => self.file(file, form, given)?,
            Form::Custom { ref kind, ref options } => {
                model::Form::Custom((self.loader.custom)(kind, options).map_err(Failure::Here)?)
            }
            _ => unreachable!("instances and booleans are not leaves"),
        })
    }

    fn file(&mut self, file: &Path, form: &Form, given: Given) -> Result<model::Form, Failure> {
        let (path, shutter) = (self.document.path_of(file), &self.document.scene.shutter);
        let reading = if let Some(arrays) = self.document.models.get(file) {
            self.loader.load_memory(&path, arrays, form, shutter)
        } else {
            let identity = path.canonicalize().map_err(|error| {
                let problem = Problem::new(format_args!("cannot read {}: {error}", path.display()));
                let problem = problem.with_help("paths are relative to the scene file");
                Failure::Here(problem.within("file"))
            })?;
            self.may_follow_frame |= matches!(form, Form::Particles { frame: None, .. });
            self.loader.load(&path, identity, form, shutter, given.texture)
        };
        let Reading { loaded, digest, shown, extras, .. } = reading.map_err(Failure::Elsewhere)?;
        self.files.extend(loaded.files.iter().cloned());
        if let Some(new) = *digest {
            let all =
                self.digests.entry(loaded.files.first().unwrap_or(&path).clone()).or_default();
            *all = digest::join(&[*all, new]);
        }
        let legend = shown.as_ref().and_then(|shown| shown.legend.clone());
        self.legends.extend(legend.filter(|it| !self.legends.contains(it)));
        self.notes.extend(loaded.notes.iter().cloned());
        self.warnings.extend(loaded.warnings.iter().cloned());
        let flies =
            matches!(form, Form::Particles { style, .. } if style.motion == Motion::Velocity);
        if flies && shown.as_ref().is_some_and(|shown| shown.is_blurred_away(shutter)) {
            self.warnings.insert(format!(
                "{}: most particles fly farther than the set is wide while the shutter is open; \
                 shorten it to suit the file's unit of time, or use `motion = \"frames\"`",
                path.display()
            ));
        }
        let mut form = loaded.model.clone();
        if let (Extras::Gltf(materials, rig), model::Form::Group(parts)) = (extras, &mut form) {
            self.rig.get_or_insert_with(|| rig.clone());
            self.looks.adopt(&path, (!given.material).then_some(materials), parts);
            // A group at the top level would lose the object's place and motion.
            form = model::Form::Union(vec![form.into()]);
        }
        Ok(form)
    }
}

fn has_uvs(form: &model::Form) -> bool {
    match form {
        model::Form::Mesh(mesh) => mesh.texturing.as_ref().is_some_and(|it| !it.uvs.is_empty()),
        model::Form::Union(parts) | model::Form::Group(parts) => {
            parts.iter().any(|part| has_uvs(&part.form))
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
