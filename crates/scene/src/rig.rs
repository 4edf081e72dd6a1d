//! Giving a bare glTF file its own camera and lights.

use raytile_math::{Aabb, brightness};
use raytile_model::{self as model, Source};
use raytile_settings::Projection;

use crate::{
    Color, Light, LightKind, ModelView, Scene, Spot,
    models::{AssetCamera, Field, Rig},
    written::Written,
};

/// Lights that would make a white surface brighter than this are dimmed together, as a camera's
/// exposure would: daylight has a hundred thousand lux.
const BRIGHTEST: f64 = 1.5;
/// A lamp within a model is taken to be this share of its diagonal from what it lights.
const NEAREST: f64 = 0.25;

/// Takes from a file's rig what neither `view` nor the user's keys choose otherwise.
pub(crate) fn adopt(
    scene: &mut Scene,
    written: &Written,
    view: &ModelView,
    rig: &Rig,
    bounds: Aabb,
) {
    if view.studio {
        return;
    }
    let is_framed = view.viewpoint.is_some()
        || view.up.is_some()
        || view.cut.is_some()
        || view.turntable.is_some()
        || scene.camera.kind != Projection::Perspective.name();
    if let Some(camera) = rig.camera.filter(|_| !is_framed && !written.has_aim()) {
        place(scene, written, camera);
    }
    if scene.lights.is_none() && !rig.lights.is_empty() {
        let total: f64 = rig.lights.iter().map(|light| at_middle(light, bounds)).sum();
        let dimming = (total / BRIGHTEST).max(1.0);
        scene.lights = Some(rig.lights.iter().map(|light| spell_out(light, dimming)).collect());
    }
}

fn place(scene: &mut Scene, written: &Written, own: AssetCamera) {
    let (camera, size) = (&mut scene.camera, &mut scene.image.size);
    (camera.position, camera.direction) = (Some(own.position.into()), Some(own.direction.into()));
    if !written.has("camera", "up") {
        camera.up = own.up.into();
    }
    if let Some(aspect) = own.aspect.filter(|_| !written.has("image", "size")) {
        size[1] = (f64::from(size[0]) / aspect).round() as u32;
    }
    match own.field {
        _ if camera.fov.is_some() || camera.viewplane.is_some() => {}
        Field::Perspective(degrees) => camera.fov = Some(degrees),
        Field::Orthographic(height) => {
            camera.kind = Projection::Orthographic.name().into();
            camera.viewplane = Some([height * f64::from(size[0]) / f64::from(size[1]), height]);
        }
    }
}

/// How bright a light makes a white surface in the middle of a model.
fn at_middle(light: &model::Light, bounds: Aabb) -> f64 {
    let strength = f64::from(light.intensity * brightness(light.color));
    let Source::Point { position, .. } = light.source else { return strength };
    let distance = (position - bounds.center()).norm().max(NEAREST * bounds.size().norm());
    strength / (distance * distance).max(model::SMALLEST)
}

fn spell_out(light: &model::Light, dimming: f64) -> Light {
    Light {
        color: Color::Linear(light.color.map(f64::from)),
        intensity: f64::from(light.intensity) / dimming,
        spot: light.spot.map(|it| Spot { direction: it.direction.into(), angles: it.angles }),
        ..LightKind::from(light.source).into()
    }
}

impl From<Source> for LightKind {
    fn from(source: Source) -> Self {
        match source {
            Source::Point { position, falloff, radius } => {
                Self::Point { position: position.into(), falloff, radius }
            }
            Source::Directional { direction, angle } => {
                Self::Directional { direction: direction.into(), angle }
            }
        }
    }
}
