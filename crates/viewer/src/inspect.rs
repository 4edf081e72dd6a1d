//! What the page needs to know about the scene that it shows, in order to edit it.

use raytile::{
    CompiledScene, Document, Picked, Rect, Renderer, Scene, plugin,
    scene::{Light, LightKind},
};
use serde_json::{Value, json};

use crate::{http::Response, studio, wire};

/// The most pixels in the mask of a selected object.
const MASK_PIXELS: f64 = 800.0 * 600.0;

/// What shows at a place in the picture, given as shares of its width and height.
pub(crate) fn pick(renderer: &Renderer, scene: &CompiledScene, shares: [f32; 2]) -> Response {
    let describe =
        |Picked { object, point }| json!({ "object": object, "point": point.coords.as_slice() });
    Response::json(&renderer.pick(scene, &[place(scene, shares)])[0].map(describe).into())
}

/// One byte for each pixel of a small picture: which of `objects` shows there,
/// counted from 1.
pub(crate) fn mask(renderer: &Renderer, scene: &CompiledScene, objects: &[usize]) -> Response {
    let size @ [width, height] =
        studio::shrink([scene.rect().width, scene.rect().height], MASK_PIXELS);
    let share = |pixel: u32, side: u32| (pixel as f32 + 0.5) / side as f32;
    let row = |y| {
        let places = (0..width).map(|x| place(scene, [share(x, width), share(y, height)]));
        renderer.pick(scene, &places.collect::<Vec<_>>())
    };
    let shows = |picked: Option<Picked>| {
        let numbered = objects
            .iter()
            .zip(1..=u8::MAX)
            .find(|(object, _)| picked.is_some_and(|it| it.object == **object));
        numbered.map_or(0, |(_, number)| number)
    };
    let mask: Vec<u8> = (0..height).flat_map(row).map(shows).collect();
    wire::with_pixels(&json!({ "size": size }), &mask)
}

fn place(scene: &CompiledScene, shares: [f32; 2]) -> [f32; 2] {
    let (Rect { width, height, .. }, [x, y]) = (scene.rect(), shares.map(|it| it.clamp(0.0, 1.0)));
    [x * width as f32, y * height as f32]
}

/// What the scene leaves to raytile, spelled out for the page to edit: the camera's pose, and the
/// lights that a scene without any gets.
pub(crate) fn view(scene: &Scene, compiled: &CompiledScene) -> Option<Value> {
    let pose = compiled.pose(&scene.camera)?;
    let rig = if scene.lights.is_none() { compiled.lights() } else { &[] };
    let spell_out = |light: &plugin::Light| {
        let kind = match light.source {
            plugin::Source::Point { position, falloff, radius } => {
                LightKind::Point { position: position.into(), falloff, radius }
            }
            plugin::Source::Directional { direction, angle } => {
                LightKind::Directional { direction: direction.into(), angle }
            }
        };
        // Through its shortest digits, so that 0.7 does not become 0.699999988.
        let intensity = light.intensity.to_string().parse().unwrap_or(light.intensity.into());
        Light { intensity, ..kind.into() }
    };
    Some(json!({
        "eye": pose.eye.coords.as_slice(),
        "forward": pose.orientation.forward.as_slice(),
        "halfHeight": pose.half_view[1],
        "distance": pose.focus,
        "rig": rig.iter().map(spell_out).collect::<Vec<_>>(),
    }))
}

/// The lowest and highest corners of the box around the objects, or null if none is finite.
pub(crate) fn bounds(renderer: &Renderer, document: &Document) -> Result<Response, Response> {
    let bounds = renderer.measure(document)?;
    let corners = [bounds.min, bounds.max].map(<[f64; 3]>::from);
    Ok(Response::json(&json!(bounds.is_finite().then_some(corners))))
}
