//! What the page asks in order to edit a scene.

use std::fs;

use raytile::{
    Renderer,
    scene::{ModelView, Syntax},
};
use serde_json::json;

use crate::client::Client;

#[test]
fn a_refusal_has_the_path_of_the_value_at_fault() {
    let client = Client::of("objects = []");
    let scene = json!({ "objects": [{ "type": "box", "min": [0, 0, 0], "max": [1, 0, 1] }] });
    assert_eq!(client.post("preview?1", &scene).fault()["path"], json!(["objects", 0, "max", 1]));
    let scene = json!({ "image": { "size": [9000, 1] } });
    assert_eq!(client.post("preview?1", &scene).fault()["path"], json!(["image", "size"]));
    let request = json!({ "scene": {}, "rival": { "aa": "grid", "spp": 0 } });
    assert_eq!(client.post("render", &request).fault()["path"], json!(["rival", "spp"]));

    let client = Client::of(r#"objects = [{ type = "mesh", file = "gone.obj" }]"#);
    let fault = client.post("preview?1", &client.scene()).fault();
    assert_eq!(fault["path"], json!(["objects", 0, "file"]));
}

#[test]
fn objects_are_measured_where_they_stand() {
    let client = Client::of("objects = []");
    let ball =
        json!({ "type": "sphere", "radius": 2, "translate": [10, 0, 0], "velocity": [9, 9, 9] });
    let bounds = client.post("bounds", &json!({ "objects": [ball] })).json();
    let bounds: [[f64; 3]; 2] = serde_json::from_value(bounds).unwrap();
    for (found, expected) in bounds.as_flattened().iter().zip([8.0, -2.0, -2.0, 12.0, 2.0, 2.0]) {
        assert!((found - expected).abs() < 1e-3, "{bounds:?}");
    }
    let plane = json!({ "objects": [{ "type": "plane", "normal": [0, 1, 0] }] });
    assert!(client.post("bounds", &plane).json().is_null());
}

#[test]
fn a_trajectory_tells_its_frames_columns_and_cell() {
    let client = Client::of(r#"objects = [{ type = "particles", file = "run.xyz" }]"#);
    let header = "Lattice=\"4 0 0 0 4 0 0 0 4\" Properties=species:S:1:pos:R:3:charge:R:1";
    let frame = format!("1\n{header}\nO 1 1 1 -2\n");
    fs::write(client.folder.path().join("run.xyz"), frame.repeat(3)).unwrap();
    let expected = json!({ "frames": 3, "quantities": ["x", "y", "z", "charge"], "hasCell": true });
    assert_eq!(client.post("inventory", &json!("run.xyz")).json(), expected);
}

#[test]
fn a_bare_model_enters_the_studio_that_it_could_have_opened_in_and_stays_there() {
    let (folder, renderer) = (tempfile::tempdir().unwrap(), Renderer::builder().build().unwrap());
    let facet = |corners: [&str; 3]| {
        format!(
            "facet normal 0 0 0\nouter loop\nvertex {}\nendloop\nendfacet\n",
            corners.join("\nvertex ")
        )
    };
    let flat = facet(["0 0 0", "1 0 0", "0 1 0"]);
    for facets in [flat.clone() + &facet(["0 0 0", "0 0 1", "1 0 0"]), flat] {
        let path = folder.path().join("part.stl");
        fs::write(&path, format!("solid part\n{facets}endsolid\n")).unwrap();
        let open = |studio| {
            renderer.compiler().open(&path, &ModelView { studio, ..ModelView::default() }).unwrap()
        };
        let mut document = open(false);
        renderer.enter_studio(&mut document).unwrap();
        assert_eq!(document.scene, open(true).scene);
        renderer.enter_studio(&mut document).unwrap();
        assert_eq!(document.scene.objects.len(), 2);
        assert_eq!(document.scene.objects[0].form, open(true).scene.objects[0].form);
        assert_eq!(document.scene.lighting, open(true).scene.lighting);
    }
}

#[test]
fn a_scene_that_names_a_frame_is_that_frame_of_its_film() {
    let renderer = Renderer::builder().build().unwrap();
    let render = |shutter: &str, frame: Option<u32>| {
        let ball = r#"type = "sphere", center = [2, 0, 0], radius = 1"#;
        let objects = format!("[{{ {ball}, spin = {{ axis = [0, 0, 1], rate = 30 }} }}]");
        let text = format!("image.size = [32, 24]\nshutter = {{ {shutter} }}\nobjects = {objects}");
        let document = renderer.parse(&text, Syntax::Toml, "scene.toml").unwrap();
        let scene = renderer.compiler().compile_frame(&document, frame).unwrap();
        renderer.render(&scene).unwrap().into_pixels()
    };
    assert!(render("frame = 4", None) == render("", Some(4)));
    assert!(render("frame = 4", Some(7)) == render("", Some(7)));
    assert!(render("frame = 4", None) != render("", Some(7)));
}
