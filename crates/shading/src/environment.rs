//! Everything that a lighting model is made from.

use std::{fmt, sync::Arc};

use raytile_math::Frame;

use crate::{Background, Emitters, Light, Material, Sky, Source};

/// A scene's lights, materials and surroundings, in scene units.
#[derive(Clone, Debug, PartialEq)]
pub struct Environment {
    /// The map to render space.
    pub frame: Frame,
    /// What rays that hit nothing see.
    pub background: Background,
    /// Light from far away, if any.
    pub sky: Option<Sky>,
    /// Whether the camera sees the sky. `background` then only comes close to it.
    pub shows_sky: bool,
    /// The glowing surfaces.
    pub emitters: EmitterSource,
    /// The lights.
    pub lights: Vec<Light>,
    /// The light that reaches a surface from all around.
    pub ambient: f32,
    /// Surfaces nearer than this block ambient light. Zero turns that off.
    pub occlusion_distance: f64,
    /// The materials that hits refer to. The first is the plain one.
    pub materials: Vec<Material>,
    /// Whether a colour from a file may let light through.
    pub has_translucent_colors: bool,
    /// How many times a ray may be reflected.
    pub depth: u32,
    /// Whether light that samples would hardly find may be blurred.
    pub regularize: bool,
}

/// Lists a scene's glowing surfaces, only for a model that asks.
#[derive(Clone)]
pub struct EmitterSource(Arc<dyn Fn() -> Arc<Emitters> + Send + Sync>);

impl EmitterSource {
    /// A source that calls `list`.
    pub fn new(list: impl Fn() -> Arc<Emitters> + Send + Sync + 'static) -> Self {
        Self(Arc::new(list))
    }

    pub(crate) fn get(&self) -> Arc<Emitters> {
        self.0()
    }
}

impl fmt::Debug for EmitterSource {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("EmitterSource")
    }
}

impl PartialEq for EmitterSource {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

fn mirrors(material: &Material) -> bool {
    material.metallic || material.glass || material.reflectance > 0.0
}

fn blurs(material: &Material) -> bool {
    material.roughness > 0.0 && mirrors(material)
}

impl Environment {
    /// Whether it has occlusion, a sky, a light with a size, or a rough mirror or glass.
    pub fn has_soft_light(&self) -> bool {
        let is_soft = |light: &Light| match light.source {
            Source::Point { radius, .. } => radius > 0.0,
            Source::Directional { angle, .. } => angle > 0.0,
        };
        self.sky.is_some()
            || self.occlusion_distance > 0.0
            || self.lights.iter().any(is_soft)
            || self.materials.iter().any(blurs)
    }

    /// Whether any material is a mirror or glass.
    pub(crate) fn has_mirrors(&self) -> bool {
        self.materials.iter().any(mirrors)
    }

    /// Whether any mirror or glass is rough, or a map may make one so.
    pub(crate) fn may_have_rough_mirrors(&self) -> bool {
        self.materials.iter().any(|material| material.is_mapped || blurs(material))
    }

    /// The sky's mean radiance, in its brightest channel.
    pub(crate) fn sky_brightness(&self) -> f32 {
        self.sky.iter().flat_map(Sky::mean).fold(0.0, f32::max)
    }

    /// The most light that a ray can meet by chance, in an emitter or the sky. A sun has no limit.
    pub(crate) fn brightest_source(&self) -> f32 {
        if self.sky.as_ref().is_some_and(Sky::is_peaked) {
            return f32::INFINITY;
        }
        self.brightest_emission().max(self.sky_brightness())
    }

    pub(crate) fn brightest_emission(&self) -> f32 {
        self.materials.iter().flat_map(|material| material.emission).fold(0.0, f32::max)
    }
}

impl Default for Environment {
    fn default() -> Self {
        Self {
            frame: Frame::IDENTITY,
            background: Background::Color([0.0; 3]),
            sky: None,
            shows_sky: false,
            emitters: EmitterSource::new(Arc::default),
            lights: Vec::new(),
            ambient: 0.1,
            occlusion_distance: 0.0,
            materials: vec![Material::PLAIN],
            has_translucent_colors: false,
            depth: 16,
            regularize: false,
        }
    }
}
