//! Everything that a lighting model is made from.

use raytile_math::Frame;

use crate::{Background, Light, Material, Source};

/// A scene's lights, materials and surroundings, in scene units.
#[derive(Clone, Debug, PartialEq)]
pub struct Environment {
    /// The map to render space.
    pub frame: Frame,
    /// What rays that hit nothing see.
    pub background: Background,
    /// The lights.
    pub lights: Vec<Light>,
    /// The light that reaches a surface from all around.
    pub ambient: f32,
    /// Surfaces nearer than this block ambient light. Zero turns that off.
    pub occlusion_distance: f64,
    /// The materials that hits refer to. The first is the plain one.
    pub materials: Vec<Material>,
    /// How many times a ray may be reflected or refracted.
    pub depth: u32,
}

impl Environment {
    /// Whether it has occlusion, a light with a size, or a rough mirror or glass.
    pub fn has_soft_light(&self) -> bool {
        let is_soft = |light: &Light| match light.source {
            Source::Point { radius, .. } => radius > 0.0,
            Source::Directional { angle, .. } => angle > 0.0,
        };
        let blurs = |&Material { roughness, metallic, glass, reflectance, .. }: &Material| {
            roughness > 0.0 && (metallic || glass || reflectance > 0.0)
        };
        self.occlusion_distance > 0.0
            || self.lights.iter().any(is_soft)
            || self.materials.iter().any(blurs)
    }
}
