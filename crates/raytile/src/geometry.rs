//! The costly half of a compiled scene, and what it was built from.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use raytile_geometry::World;
use raytile_output::Key;
use raytile_scene::{Document, Lowered, Material, Object};

/// A scene's objects, ready to trace. Scenes that differ only in other ways share one.
pub(crate) struct Geometry {
    pub world: World,
    /// What the material numbers of hits refer to.
    pub materials: Vec<Material>,
    pub files: Vec<PathBuf>,
    pub warnings: Vec<String>,
    /// The digests of the objects and their files.
    pub key: Key,
    origin: Origin,
}

/// Everything that decides a [`Geometry`].
struct Origin {
    objects: Vec<Object>,
    shapes: BTreeMap<String, Object>,
    materials: BTreeMap<String, Material>,
    directory: PathBuf,
    moment: Moment,
    stamps: Vec<Option<Stamp>>,
}

/// The part of an animation that geometry is built for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Moment {
    pub frame: u32,
    pub shutter: [f64; 2],
}

/// A file's length and the time of its last change.
pub(crate) type Stamp = (u64, SystemTime);

impl Geometry {
    pub fn new(
        world: World,
        lowered: Lowered,
        key: Key,
        document: &Document,
        moment: Moment,
    ) -> Self {
        let Lowered { materials, files, warnings, .. } = lowered;
        let origin = Origin {
            objects: document.scene.objects.clone(),
            shapes: document.scene.shapes.clone(),
            materials: document.scene.materials.clone(),
            directory: document.directory.clone(),
            moment,
            stamps: files.iter().map(|file| stamp(file)).collect(),
        };
        Self { world, materials, files, warnings, key, origin }
    }

    /// Whether building anew would give the same.
    pub fn serves(&self, document: &Document, moment: Moment) -> bool {
        let (origin, scene) = (&self.origin, &document.scene);
        origin.moment == moment
            && origin.directory == document.directory
            && origin.materials == scene.materials
            && origin.shapes == scene.shapes
            && origin.objects == scene.objects
            && self.files.iter().map(|file| stamp(file)).eq(origin.stamps.iter().copied())
    }
}

pub(crate) fn stamp(file: &Path) -> Option<Stamp> {
    let metadata = fs::metadata(file).ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}
