//! What lasts from one render to the next: the opened scene, and the compiler with its geometry.

use std::{mem, path::PathBuf, sync::Arc};

use raytile::{
    Compiler, Document, Renderer, Scene,
    scene::{Camera, FileStamp, ModelView, Names, Override, Problem},
};
use serde_json::{Map, Value, json};

use crate::{failure::Result, input::Input, options::Options};

/// Keys of a camera, and those that they take the place of.
const RIVALS: [(&str, &str); 5] = [
    ("position", "direction"),
    ("look_at", "direction"),
    ("direction", "look_at"),
    ("fov", "viewplane"),
    ("viewplane", "fov"),
];

/// All that one call asks for.
pub struct Request {
    pub input: Arc<Input>,
    pub options: Arc<Options>,
    /// The options' own, and those that came as values.
    pub overrides: Vec<Override>,
    pub camera: Map<String, Value>,
}

pub struct Kept {
    compiler: Compiler,
    opened: Option<Opened>,
}

/// Opening measures the models, to frame and light them, and so takes as long as they are large.
struct Opened {
    input: Arc<Input>,
    view: ModelView,
    overrides: Vec<Override>,
    stamps: Vec<(PathBuf, Option<FileStamp>)>,
    document: Document,
    /// The scene without its objects, before any call's options changed it.
    settings: Scene,
}

impl Kept {
    pub fn new(renderer: &Renderer) -> Self {
        Self { compiler: renderer.compiler(), opened: None }
    }

    /// The scene as the request has it, and the compiler for it.
    pub fn open(&mut self, request: &Request) -> Result<(&Document, &mut Compiler)> {
        let Request { input, options, overrides, camera } = request;
        let Options { output, render } = &**options;
        let view = render.scene.model.view(&output.film, input.is_bare())?;
        let opened = match self.opened.take().filter(|it| it.answers(input, &view, overrides)) {
            Some(opened) => opened,
            None => Opened::new(&mut self.compiler, input, view, overrides)?,
        };
        let Opened { document, settings, .. } = self.opened.insert(opened);
        let scene = &mut document.scene;
        let (objects, shapes) = (mem::take(&mut scene.objects), mem::take(&mut scene.shapes));
        *scene = Scene { objects, shapes, ..settings.clone() };

        let name = match **input {
            Input::Memory(_) if !input.is_bare() => {
                "a whole scene, unlike the dict of one object,".as_ref()
            }
            _ => input.name(),
        };
        render.scene.model.check_they_apply(name, input.is_bare().then_some(scene))?;
        if !camera.is_empty() {
            scene.camera = changed(&scene.camera, camera)?;
        }
        render.scene.apply(scene);
        Ok((document, &mut self.compiler))
    }
}

impl Opened {
    fn new(
        compiler: &mut Compiler,
        input: &Arc<Input>,
        view: ModelView,
        overrides: &[Override],
    ) -> Result<Self> {
        let stamp = |path: PathBuf| (path.clone(), FileStamp::of(&path));
        let (mut stamps, mut document) = match &**input {
            Input::File(path) => {
                (vec![stamp(path.clone())], compiler.open_with(path, &view, overrides)?)
            }
            Input::Memory(scene) => (Vec::new(), compiler.open_memory(scene, &view, overrides)?),
        };
        let Document { scene, directory, models, .. } = &mut document;
        let files = scene.files_mut().into_iter().filter(|file| !models.contains_key(*file));
        stamps.extend(files.map(|file| stamp(directory.join(file))));
        stamps.sort_by(|a, b| a.0.cmp(&b.0));
        stamps.dedup();

        let (objects, shapes) = (mem::take(&mut scene.objects), mem::take(&mut scene.shapes));
        let settings = scene.clone();
        (scene.objects, scene.shapes) = (objects, shapes);
        Ok(Self {
            input: input.clone(),
            view,
            overrides: overrides.into(),
            stamps,
            document,
            settings,
        })
    }

    fn answers(&self, input: &Arc<Input>, view: &ModelView, overrides: &[Override]) -> bool {
        (Arc::ptr_eq(&self.input, input) || self.input == *input)
            && self.view == *view
            && self.overrides == overrides
            && self.stamps.iter().all(|(path, stamp)| FileStamp::of(path) == *stamp)
    }
}

fn changed(camera: &Camera, changes: &Map<String, Value>) -> Result<Camera, Problem> {
    let Value::Object(mut keys) = json!(camera) else { unreachable!("a camera is a table") };
    for (_, rival) in
        RIVALS.iter().filter(|(key, _)| changes.get(*key).is_some_and(|it| !it.is_null()))
    {
        keys.remove(*rival);
    }
    keys.extend(changes.clone());
    keys.retain(|_, value| !value.is_null());
    Ok(Scene::from_value(json!({ "camera": keys }), &Names::default())?.camera)
}
