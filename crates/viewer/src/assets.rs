//! The files of the page, embedded.

use crate::http::Response;

macro_rules! embed {
    ($($name:literal,)*) => { [$(($name, include_str!(concat!("../page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = &embed![
    "api.js",
    "controls.css",
    "dom.js",
    "downloads.js",
    "faults.js",
    "icon.svg",
    "index.html",
    "intake.js",
    "inventories.js",
    "layout.css",
    "main.js",
    "notices.js",
    "panels.css",
    "probe.js",
    "reload.js",
    "renders.js",
    "stage.css",
    "status.js",
    "store.js",
    "timeline.js",
    "toolbar.js",
    "form/form.js",
    "form/labels.js",
    "form/layout.js",
    "form/typed.js",
    "panels/camera.js",
    "panels/ignored.js",
    "panels/lights.js",
    "panels/objects/adding.js",
    "panels/objects/combine.js",
    "panels/objects/cut.js",
    "panels/objects/list.js",
    "panels/objects/look.js",
    "panels/objects/panel.js",
    "panels/objects/particles.js",
    "panels/objects/shape.js",
    "panels/render.js",
    "panels/sidebar.js",
    "panels/surroundings.js",
    "scene/camera.js",
    "scene/color.js",
    "scene/cuts.js",
    "scene/follow.js",
    "scene/frames.js",
    "scene/looks.js",
    "scene/objects.js",
    "scene/parts.js",
    "scene/sampling.js",
    "scene/vector.js",
    "stage/divider.js",
    "stage/magnifier.js",
    "stage/outline.js",
    "stage/picture.js",
    "stage/pointer.js",
];

/// The file with this name. No request ever reaches the disk.
pub(crate) fn get(name: &str) -> Option<Response> {
    let name = if name.is_empty() { "index.html" } else { name };
    let (_, text) = FILES.iter().find(|(known, _)| *known == name)?;
    let content_type = match name.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some(Response::ok(content_type, *text))
}
