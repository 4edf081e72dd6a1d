//! A product shot: a seamless floor, soft light and a long lens.

use std::collections::BTreeMap;

use raytile_math::Vector;
use raytile_settings::Projection;
use serde_json::{Value, json};

use crate::{
    Background, Color, Form, Material, Object, Scene,
    lower::placement,
    models::is_gltf,
    staging::{Measures, face_studio},
    written::Written,
};

pub(crate) const FLOOR: &str = "floor";
const FINISH: &str = "finish";
const BACKDROP: Color = Color::Srgb([0xf1, 0xf1, 0xf0]);
/// For a model without colours: the default grey would be lost against the backdrop.
const PAINT: Color = Color::Srgb([0x5b, 0x8a, 0xb8]);
/// About a 110 mm lens.
const FOV: f64 = 12.0;

/// Adds what the user may override in turn, to a bare model's scene as it is written.
pub(crate) fn furnish(scene: &mut Value) {
    // The key light favours the front over the side, and leaves white parts short of clipping.
    let light = json!({ "rotate": 12, "intensity": 0.9 });
    scene["lighting"] = json!({ "model": "path", "depth": 2, "environment": light });
    scene["camera"]["margin"] = json!(0.2);
    scene["materials"] = json!({
        // Only its bounce shows, and more of that would flatten the sides.
        FLOOR: { "color": 0.35, "shadow_catcher": true },
        FINISH: { "reflectance": 0.035, "roughness": 0.25 },
    });
}

/// Gives a model the look that it has not been given.
pub(crate) fn finish(
    model: &mut Object,
    materials: &BTreeMap<String, Material>,
    is_plain_mesh: bool,
) {
    if model.material.is_some() || has_own_materials(model) || !materials.contains_key(FINISH) {
        return;
    }
    model.material = Some(FINISH.into());
    // The colour of a `model` is only for those parts that have none.
    let lacks_color = is_plain_mesh || matches!(model.form, Form::Model { .. });
    if lacks_color && materials[FINISH].color.is_none() {
        model.color.get_or_insert(PAINT.into());
    }
}

fn has_own_materials(object: &Object) -> bool {
    matches!(&object.form, Form::Model { file, .. } if is_gltf(file))
        || object.form.operands().iter().any(has_own_materials)
}

/// Stands the objects on the floor. The studio's ceiling is +y, so `up` is turned that way.
pub(crate) fn arrange(scene: &mut Scene, written: &Written, measures: &Measures, up: Vector) {
    let rotate = [-90.0 * up.z + 0.0, 0.0, if up.y < 0.0 { 180.0 } else { 90.0 * up.x }];
    let stand = Object { rotate, ..Form::Union { of: Vec::new() }.into() };
    let (turn, camera) = (placement(&stand), &mut scene.camera);
    if up != Vector::y() {
        for object in &mut scene.objects {
            *object = Object { form: Form::Union { of: vec![object.clone()] }, ..stand.clone() };
        }
    }
    if !written.has_aim() {
        camera.direction = camera.direction.map(|it| (turn * Vector::from(it)).into());
    }
    if !written.has("camera", "up") {
        camera.up = (turn * Vector::from(camera.up)).into();
    }
    if camera.viewplane.is_none()
        && camera.position.is_none()
        && camera.kind == Projection::Perspective.name()
    {
        camera.fov.get_or_insert(FOV);
    }
    if !written.has("image", "background") {
        scene.image.background = Background::Color(BACKDROP);
    }

    let middle = turn * measures.bounds.center();
    let ahead = face_studio(scene, middle);
    // From below, a floor would hide the model.
    if ahead.y <= 0.0 && measures.bounds.is_finite() && scene.materials.contains_key(FLOOR) {
        let lowest = measures.bounds.corners().map(|corner| corner.coords.dot(&up));
        // Just below, so that a sheet or a flat underside does not fight with it.
        let height =
            lowest.into_iter().fold(f64::MAX, f64::min) - 1e-4 * measures.bounds.size().max();
        let floor = Form::Plane { point: [middle.x, height, middle.z], normal: Vector::y().into() };
        scene.objects.push(Object {
            name: Some(FLOOR.into()),
            material: Some(FLOOR.into()),
            ..floor.into()
        });
    }
}
