//! The costly half of a compiled scene, and what it is built from.

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use raytile_geometry::World;
use raytile_model as model;
use raytile_output::Key;
use raytile_scene::{
    Document, FileCache, FileStamp, Material, MemoryModels, Object, Shutter, models::Legend,
};
use raytile_shading::Emitters;

/// One frame of a scene's objects, ready to trace. Scenes that differ in other ways share it.
pub(crate) struct Geometry {
    pub world: World,
    pub frame: u32,
    /// The times at which the shutter opens and closes in this frame.
    pub shutter: [f64; 2],
    /// What the material numbers of hits refer to.
    pub materials: Vec<model::Material>,
    /// What paints refer to.
    pub textures: Vec<model::Texture>,
    pub has_translucent_colors: bool,
    pub files: Vec<PathBuf>,
    pub legends: Vec<Legend>,
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
    /// The digests of the objects and their files.
    pub key: Key,
    /// Listed when a lighting model first asks.
    pub emitters: OnceLock<Arc<Emitters>>,
}

impl Geometry {
    pub fn emitters(&self) -> Arc<Emitters> {
        // Not `get_or_init`: a thread that waits for the pool may be handed another compile.
        let known = self.emitters.get().cloned().unwrap_or_else(|| {
            let materials = &self.materials;
            let glows: Vec<bool> = materials.iter().map(|each| each.emission != [0.0; 3]).collect();
            let list = if glows.contains(&true) {
                self.world.emitters(&glows)
            } else {
                Default::default()
            };
            Arc::new(Emitters::new(list, materials, (self.shutter[1] - self.shutter[0]) as f32))
        });
        self.emitters.get_or_init(|| known).clone()
    }
}

/// Everything that decides the [`Geometry`] of each frame.
pub(crate) struct Origin {
    objects: Vec<Object>,
    shapes: BTreeMap<String, Object>,
    materials: BTreeMap<String, Material>,
    shutter: Shutter,
    directory: PathBuf,
    models: MemoryModels,
    files: Vec<(PathBuf, Option<FileStamp>)>,
}

impl Origin {
    /// Notes a document, and the state that its `files` had when they were read.
    pub fn new(document: &Document, files: &FileCache) -> Self {
        let scene = &document.scene;
        Self {
            objects: scene.objects.clone(),
            shapes: scene.shapes.clone(),
            materials: scene.materials.clone(),
            shutter: scene.shutter.clone(),
            directory: document.directory.clone(),
            models: document.models.clone(),
            files: files.stamps().map(|(file, stamp)| (file.clone(), *stamp)).collect(),
        }
    }

    /// Whether `document` has the same geometry.
    pub fn matches(&self, document: &Document) -> bool {
        let scene = &document.scene;
        self.shutter.interval == scene.shutter.interval
            && self.shutter.frame_step == scene.shutter.frame_step
            && self.directory == document.directory
            && self.models == document.models
            && self.materials == scene.materials
            && self.shapes == scene.shapes
            && self.objects == scene.objects
            && self.files.iter().all(|(file, old)| FileStamp::of(file) == *old)
    }
}
