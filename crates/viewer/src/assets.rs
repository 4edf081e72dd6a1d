//! The files of the page, embedded.

use crate::http::Response;

macro_rules! embed {
    ($($name:literal,)*) => { [$(($name, include_str!(concat!("../page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = &embed![
    "index.html",
    "icon.svg",
    "layout.css",
    "controls.css",
    "stage.css",
    "main.js",
    "api.js",
    "dom.js",
    "downloads.js",
    "fields.js",
    "notices.js",
    "reload.js",
    "renders.js",
    "status.js",
    "store.js",
    "toolbar.js",
    "panels/camera.js",
    "panels/lights.js",
    "panels/objects.js",
    "panels/render.js",
    "panels/sidebar.js",
    "scene/camera.js",
    "scene/color.js",
    "scene/objects.js",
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
