//! The file being viewed: reading it again when it changes, and what it lets the page name.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{self, Path, PathBuf},
    thread,
    time::Duration,
};

use raytile::{
    Document, Scene,
    scene::{FileCache, FileStamp, Form, Loader, ModelView, Names, Override, Syntax},
};
use serde_json::{Value, json};

use crate::{http::Response, wire};

/// How long a changed file must hold still. Editors empty or remove a file before they write it.
const SETTLING: Duration = Duration::from_millis(50);

pub(crate) type Adjust = dyn Fn(&mut Scene) + Send;

pub(crate) struct Source {
    path: PathBuf,
    names: Names,
    overrides: Vec<Override>,
    adjust: Box<Adjust>,
    /// Holds the models of a scene that is lit to suit their size.
    models: FileCache,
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
    /// Text that OpenSCAD runs with a file.
    Defines(PathBuf, Vec<String>),
    /// The keys of a plug-in, as JSON. Any of them might name a file.
    PluginKeys(String),
}

impl Source {
    pub fn new(path: PathBuf, mut document: Document, names: Names, adjust: Box<Adjust>) -> Self {
        // The file may have changed since it was read, so the first look reads it again.
        let watched = BTreeMap::from([(path.clone(), None)]);
        let allowed = references(&mut document.scene).into_iter().collect();
        let (overrides, models, error, version) = Default::default();
        Self { path, names, overrides, adjust, models, document, error, version, watched, allowed }
    }

    pub fn overriding(self, overrides: Vec<Override>) -> Self {
        Self { overrides, ..self }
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
        // For the page to save a scene with, should the server be gone.
        let anchor = |file: &PathBuf| {
            let absolute = path::absolute(self.document.directory.join(file)).ok()?;
            Some([file, &absolute].map(|path| path.display().to_string()))
        };
        let anchors = Vec::from_iter(self.files().filter_map(anchor));
        Ok(
            json!({ "version": self.version, "scene": scene, "error": self.error, "anchors": anchors }),
        )
    }

    /// What `scene` would read as, if it were saved over the file.
    pub fn as_reread(&self, mut scene: Scene) -> Scene {
        (self.adjust)(&mut scene);
        scene
    }

    /// The files that the page may name.
    fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.allowed.iter().filter_map(|reference| match reference {
            Reference::File(file) => Some(file),
            Reference::Defines(..) | Reference::PluginKeys(_) => None,
        })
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
        let files = self.files().map(|file| self.document.directory.join(file));
        self.watch(&files.collect::<Vec<_>>());
    }

    fn read(&mut self) -> Result<(), raytile::scene::Error> {
        // Not through the renderer, whose threads may be busy for a long time yet.
        let (view, loader) = (ModelView::default(), &mut Loader::new(&mut self.models));
        self.document = Document::load(&self.path, &view, &self.overrides, &self.names, loader)?;
        (self.adjust)(&mut self.document.scene);
        self.allowed.extend(references(&mut self.document.scene));
        Ok(())
    }

    /// A scene from the page, if it is valid and names nothing that the file has not.
    pub fn admit(&self, scene: Value) -> Result<Document, Response> {
        let mut scene = wire::read_scene(scene, &self.names)?;
        references(&mut scene).iter().try_for_each(|reference| self.allow(reference))?;
        Ok(Document::new(scene, &self.document.directory))
    }

    /// The path of a file that the page names, if the scene file has named it.
    pub fn locate(&self, file: PathBuf) -> Result<PathBuf, Response> {
        let path = self.document.directory.join(&file);
        self.allow(&Reference::File(file)).map(|()| path)
    }

    fn allow(&self, reference: &Reference) -> Result<(), Response> {
        let message = match reference {
            _ if self.allowed.contains(reference) => return Ok(()),
            Reference::File(file) => format!("the file {}", file.display()),
            Reference::Defines(file, defines) => {
                format!("the design {} with the defines {defines:?}", file.display())
            }
            Reference::PluginKeys(keys) => format!("the plug-in keys {keys}"),
        };
        Err(Response::refusal(403, format_args!("only the scene file can bring in {message}")))
    }
}

fn references(scene: &mut Scene) -> Vec<Reference> {
    let mut keys: Vec<_> =
        [&scene.camera.options, &scene.sampling.options, &scene.lighting.options]
            .map(Clone::clone)
            .into();
    let mut programs = Vec::new();
    for form in scene.leaves_mut() {
        match form {
            Form::Custom { options, .. } => keys.push(options.clone()),
            Form::Model { file, defines, .. } => {
                programs.push(Reference::Defines(file.clone(), defines.clone()))
            }
            _ => {}
        }
    }
    let files = scene.files_mut().into_iter().map(|file| Reference::File(file.clone()));
    let keys = keys.into_iter().filter(|keys| !keys.0.is_empty());
    files
        .chain(programs)
        .chain(keys.map(|keys| Reference::PluginKeys(Value::Object(keys.0).to_string())))
        .collect()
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
    fn the_page_cannot_choose_what_openscad_runs() {
        let scene = |file: &str, defines: &[&str]| json!({ "objects": [{ "type": "model", "file": file, "defines": defines }] });
        let original = Scene::from_value(scene("a.scad", &["w=1"]), &Names::default()).unwrap();
        let document = Document::new(original, ".");
        let source = Source::new("a.toml".into(), document, Names::default(), Box::new(|_| {}));

        assert!(source.admit(scene("a.scad", &["w=1"])).is_ok());
        assert!(source.admit(scene("a.scad", &["w=2"])).is_err());
        assert!(source.admit(scene("a.scad", &["w=1", "v=1"])).is_err());
        assert!(source.admit(scene("b.scad", &["w=1"])).is_err());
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
