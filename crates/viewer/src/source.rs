//! The file being viewed: reading it again when it changes, and what it lets the page name.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{self, Path, PathBuf},
    thread,
    time::Duration,
};

use raytile::{
    Document, Scene,
    scene::{Environment, FileStamp, Form, Names, Object, Syntax},
};
use serde_json::{Value, json};

use crate::{http::Response, wire};

/// How long a changed file must hold still. Editors empty or remove a file before they write it.
const SETTLING: Duration = Duration::from_millis(50);

pub(crate) type Adjust = dyn Fn(&mut Scene) + Send;

pub(crate) struct Source {
    path: PathBuf,
    names: Names,
    adjust: Box<Adjust>,
    /// The last good reading.
    document: Document,
    /// Why the file as it is now cannot be read.
    error: Option<String>,
    /// Rises when any watched file changes.
    version: u64,
    watched: BTreeMap<PathBuf, Option<FileStamp>>,
    /// What any reading has named, since the page can undo its way back to each.
    allowed: BTreeSet<Reference>,
}

/// A way in which a scene can reach the disk.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Reference {
    File(PathBuf),
    /// The keys of a plug-in, as JSON. Any of them might name a file.
    PluginKeys(String),
}

impl Source {
    pub fn new(path: PathBuf, mut document: Document, names: Names, adjust: Box<Adjust>) -> Self {
        // The file may have changed since it was read, so the first look reads it again.
        let watched = BTreeMap::from([(path.clone(), None)]);
        let allowed = references(&mut document.scene).into_iter().collect();
        Self { path, names, adjust, document, error: None, version: 0, watched, allowed }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Counts a change to any of `files` as a change of the scene.
    pub fn watch(&mut self, files: &[PathBuf]) {
        for file in files {
            self.watched.entry(file.clone()).or_insert_with(|| FileStamp::of(file));
        }
    }

    /// The file's scene and its error, or null if the page knows this version already.
    pub fn news(&mut self, known: Option<u64>) -> Result<Value, Response> {
        self.refresh();
        if known == Some(self.version) {
            return Ok(Value::Null);
        }
        let scene = wire::write_scene(&self.document.scene)?;
        Ok(json!({ "version": self.version, "scene": scene, "error": self.error }))
    }

    fn refresh(&mut self) {
        let look = || self.watched.keys().map(|file| (file.clone(), FileStamp::of(file))).collect();
        let stamps: BTreeMap<_, _> = look();
        if stamps == self.watched {
            return;
        }
        thread::sleep(SETTLING);
        if stamps != look() {
            return;
        }
        (self.watched, self.version) = (stamps, self.version + 1);
        // A bare model keeps its scene; the compiler sees for itself that the file is new.
        if Syntax::of(&self.path).is_some() {
            self.error = self.read().err().map(|error| error.to_string());
        }
        let files = self.allowed.iter().filter_map(|reference| match reference {
            Reference::File(file) => Some(self.document.directory.join(file)),
            Reference::PluginKeys(_) => None,
        });
        self.watch(&files.collect::<Vec<_>>());
    }

    fn read(&mut self) -> Result<(), raytile::scene::Error> {
        // Not through the renderer, whose threads may be busy for a long time yet.
        self.document = Document::open(&self.path, &self.names)?;
        (self.adjust)(&mut self.document.scene);
        self.allowed.extend(references(&mut self.document.scene));
        Ok(())
    }

    /// A scene from the page, if it is valid and names nothing that the file has not.
    pub fn admit(&self, scene: Value) -> Result<Document, Response> {
        let mut scene = wire::read_scene(scene, &self.names)?;
        let message = match references(&mut scene).iter().find(|it| !self.allowed.contains(it)) {
            None => return Ok(Document::new(scene, &self.document.directory)),
            Some(Reference::File(file)) => format!("the file {}", file.display()),
            Some(Reference::PluginKeys(keys)) => format!("the plug-in keys {keys}"),
        };
        Err(Response::refusal(403, format_args!("only the scene file can bring in {message}")))
    }
}

/// The document's scene with absolute paths, so that it renders from any folder it is saved in.
pub(crate) fn anchored(Document { mut scene, directory, .. }: Document) -> Scene {
    let anchor = |file: &mut PathBuf| {
        let joined = directory.join(&*file);
        *file = path::absolute(&joined).unwrap_or(joined);
    };
    each_form(&mut scene, &mut |form| file_of(form).into_iter().for_each(anchor));
    scene.lighting.environment.as_mut().and_then(Environment::file).into_iter().for_each(anchor);
    scene
}

fn references(scene: &mut Scene) -> Vec<Reference> {
    let mut keys: Vec<_> =
        [&scene.camera.options, &scene.sampling.options, &scene.lighting.options]
            .map(Clone::clone)
            .into();
    let sky = scene.lighting.environment.as_mut().and_then(Environment::file);
    let mut files = Vec::from_iter(sky.cloned().map(Reference::File));
    each_form(scene, &mut |form| match form {
        Form::Custom { options, .. } => keys.push(options.clone()),
        _ => files.extend(file_of(form).cloned().map(Reference::File)),
    });
    let keys = keys.into_iter().filter(|keys| !keys.0.is_empty());
    files.extend(keys.map(|keys| Reference::PluginKeys(Value::Object(keys.0).to_string())));
    files
}

fn file_of(form: &mut Form) -> Option<&mut PathBuf> {
    match form {
        Form::Mesh { file, .. } | Form::Particles { file, .. } | Form::Model { file, .. } => {
            Some(file)
        }
        // No wildcard, so that a new form that reads a file cannot slip past the guard.
        Form::Sphere { .. }
        | Form::Box { .. }
        | Form::Cylinder { .. }
        | Form::Cone { .. }
        | Form::Torus { .. }
        | Form::HalfSpace { .. }
        | Form::Plane { .. }
        | Form::Triangle { .. }
        | Form::Instance { .. }
        | Form::Union { .. }
        | Form::Intersection { .. }
        | Form::Difference { .. }
        | Form::Custom { .. } => None,
    }
}

/// Visits every form that is not a boolean, in the objects and in the named shapes.
fn each_form(scene: &mut Scene, visit: &mut dyn FnMut(&mut Form)) {
    let mut pending: Vec<&mut Object> =
        scene.objects.iter_mut().chain(scene.shapes.values_mut()).collect();
    while let Some(object) = pending.pop() {
        match &mut object.form {
            Form::Union { of } | Form::Intersection { of } | Form::Difference { of } => {
                pending.extend(of);
            }
            form => visit(form),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_page_cannot_name_another_sky() {
        let scene = |sky: &str| json!({ "lighting": { "environment": { "file": sky } } });
        let original = Scene::from_value(scene("park.hdr"), &Names::default()).unwrap();
        let source = Source::new(
            "a.toml".into(),
            Document::new(original, "."),
            Names::default(),
            Box::new(|_| {}),
        );
        assert!(source.admit(scene("park.hdr")).is_ok());
        assert!(source.admit(scene("private.exr")).is_err());
    }

    #[test]
    fn the_page_cannot_change_the_keys_of_a_plug_in() {
        let (shapes, cameras) = (vec!["volume".into()], vec!["measured".into()]);
        let names = Names { shapes, cameras, ..Names::default() };
        let scene = |data: &str, lens: &str| {
            let camera = json!({ "type": "measured", "lens": lens });
            json!({ "camera": camera, "objects": [{ "type": "volume", "data": data }] })
        };
        let original = Scene::from_value(scene("smoke.vdb", "wide.dat"), &names).unwrap();
        let source =
            Source::new("a.toml".into(), Document::new(original, "."), names, Box::new(|_| {}));

        assert!(source.admit(scene("smoke.vdb", "wide.dat")).is_ok());
        assert!(source.admit(scene("private.vdb", "wide.dat")).is_err());
        assert!(source.admit(scene("smoke.vdb", "private.dat")).is_err());
    }
}
