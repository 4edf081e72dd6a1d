//! From the editable scene to the trees that the tracer compiles.

mod design;
mod digest;
mod figure;
mod files;
mod looks;
mod particle_boxes;
mod solids;
mod stand_in;
mod transform;
mod tree;

use raytile_model as model;

pub(crate) use self::transform::placement;
pub use self::{
    files::{CustomShapes, FileCache, LoadProgress, Loader},
    stand_in::StandIn,
    tree::Lowered,
};
use crate::{Document, Error, Material, Paint, Spin};

impl Document {
    /// Checks the objects, reads their files, and gives them as the tracer wants them.
    pub fn lower(&self, loader: &mut Loader<'_>) -> Result<Lowered, Error> {
        self.scene.validate_objects(None).map_err(|problem| self.explain(&problem))?;
        loader.cache.begin_load(loader.frame);
        let mut lowered = tree::lower(self, loader)?;
        lowered.warnings.extend(solids::close(
            self,
            &mut lowered.objects,
            &mut loader.cache.repairs,
        ));
        loader.cache.end_load();
        let mut interiors = model::Interiors::new(&lowered.materials);
        lowered.objects = lowered.objects.into_iter().map(|each| interiors.divide(each)).collect();
        Ok(Lowered { has_translucent_colors: interiors.has_translucent_colors, ..lowered })
    }
}

impl From<&Material> for model::Material {
    fn from(material: &Material) -> Self {
        Self {
            specular: material.specular.linear(),
            roughness: material.roughness as f32,
            metallic: material.metallic,
            reflectance: material.reflectance as f32,
            glass: material.glass,
            ior: material.ior as f32,
            absorption: material.absorption.linear(),
            tint: match material.color {
                Some(Paint::Plain(color)) => color.linear(),
                _ => Self::PLAIN.tint,
            },
            emission: material.emission.linear(),
            opacity: material.opacity as f32,
            shadow_catcher: material.shadow_catcher,
            is_mapped: false,
        }
    }
}

impl From<Spin> for model::Spin {
    fn from(Spin { axis, center, rate }: Spin) -> Self {
        Self { axis: axis.into(), center: center.into(), rate }
    }
}
