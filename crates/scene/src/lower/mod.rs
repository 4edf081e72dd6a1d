//! From the editable scene to the trees that the tracer compiles.

mod digest;
mod files;
mod particle_boxes;
mod solids;
mod stand_in;
mod transform;
mod tree;

use std::{collections::BTreeMap, path::PathBuf};

use raytile_model as model;

pub use self::{
    files::{CustomShapes, FileCache, LoadProgress, Loader},
    stand_in::StandIn,
};
use crate::{Document, Error, Material, Paint, Spin};

/// A scene's objects, ready to compile.
#[derive(Clone, Debug, Default)]
pub struct Lowered {
    /// One for each of the scene's objects.
    pub objects: Vec<model::Object>,
    /// What a [`model::MaterialId`] indexes. The first is plain. Their colours are in the objects.
    pub materials: Vec<Material>,
    /// The files that the objects depend on, not counting the scene file.
    pub files: Vec<PathBuf>,
    /// For each particle file among them, a digest of the spheres that were taken from it. Unlike
    /// the file's bytes, it changes only if the picture does.
    pub digests: BTreeMap<PathBuf, u128>,
    /// What was chosen for the user and is needed to read the picture, such as a range of colours.
    pub notes: Vec<String>,
    /// What is odd but does not stop a render.
    pub warnings: Vec<String>,
    /// Whether another frame may have other objects, as it does if a particle file has several.
    pub may_follow_frame: bool,
}

impl Document {
    /// Checks the objects, reads their files, and gives them as the tracer wants them.
    pub fn lower(&self, loader: &mut Loader<'_>) -> Result<Lowered, Error> {
        self.scene.validate_objects(None).map_err(|problem| self.explain(&problem))?;
        loader.cache.begin_load();
        let mut lowered = tree::lower(self, loader)?;
        lowered.warnings.extend(solids::close(
            self,
            &mut lowered.objects,
            &mut loader.cache.repairs,
        ));
        loader.cache.end_load();
        Ok(lowered)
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
