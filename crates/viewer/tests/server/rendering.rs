//! Tiles, picking and reloading.

use std::fs;

use raytile::{Renderer, output::Encoding};
use serde_json::{Value, json};

use crate::client::{Client, TRIANGLE};

/// Two balls side by side, in a view that is 8 units wide.
const BALLS: &str = r#"
image = { size = [80, 40] }
camera = { type = "orthographic", position = [0, 0, 9], direction = [0, 0, -1], viewplane = [8, 4] }
sampling = { aa = "random", spp = 2, seed = 9007199254740993 }
objects = [
  { type = "sphere", center = [-2, 0, 0], radius = 1 },
  { type = "sphere", center = [2, 0, 0], radius = 1.5 },
]"#;

#[test]
fn the_tiles_make_up_the_librarys_picture() {
    let client = Client::of(BALLS);
    let render = client.render(&client.scene());
    let mut picture = vec![0; 4 * 80 * 40];
    loop {
        let (header, pixels) = client.post("tiles", &render).with_pixels();
        let mut pixels = pixels.as_slice();
        let tiles: Vec<[usize; 5]> = serde_json::from_value(header["tiles"].clone()).unwrap();
        for [_, x, y, width, height] in tiles {
            for row in y..y + height {
                let source = pixels.split_off(..4 * width).unwrap();
                picture[4 * (80 * row + x)..][..4 * width].copy_from_slice(source);
            }
        }
        if !header["ending"].is_null() {
            assert_eq!(header["ending"], "finished");
            assert_eq!(header["passes"][1]["pixels"], 80 * 40);
            break;
        }
    }
    let renderer = Renderer::builder().build().unwrap();
    let document = renderer.open(client.folder.path().join("scene.toml")).unwrap();
    let expected = renderer.render(&renderer.compile(&document).unwrap()).unwrap();
    assert!(picture == expected.to_rgba8(Encoding::Srgb));
}

#[test]
fn a_long_render_can_be_picked_in_replaced_and_stopped() {
    let client = Client::of(BALLS);
    let mut scene = client.scene();
    scene["image"]["size"] = json!([2000, 1000]);
    scene["sampling"]["spp"] = json!(1 << 20);
    client.post("preview?1", &scene).with_pixels();
    let ending = |render| client.post("tiles", render).with_pixels().0["ending"].take();

    let first = client.render(&scene);
    assert_eq!(client.post("pick?1", &json!([0.75, 0.5])).json()["object"], 1);
    assert_eq!(ending(&first), Value::Null);
    let second = client.render(&scene);
    assert_eq!(ending(&first), "replaced");
    client.post("stop", &first).json();
    assert_eq!(ending(&second), Value::Null);
    client.post("stop", &second).json();
    assert_eq!(ending(&second), "stopped");
}

#[test]
fn picking_finds_the_object_its_point_and_its_area() {
    let client = Client::of(BALLS);
    let mut scene = client.scene();
    scene["image"]["size"] = json!([400, 200]);
    client.post("preview?1", &scene).with_pixels();
    assert_eq!(client.post("pick?1", &json!([0.5, 0.5])).json(), Value::Null);
    let picked = client.post("pick?1", &json!([0.25, 0.5])).json();
    assert_eq!(picked["object"], 0);
    for (axis, expected) in [-2.0, 0.0, 1.0].into_iter().enumerate() {
        assert!((picked["point"][axis].as_f64().unwrap() - expected).abs() < 1e-4, "{picked}");
    }
    let (_, mask) = client.post("mask?1", &json!([0])).with_pixels();
    let area = mask.iter().map(|&shows| f64::from(shows)).sum::<f64>() / (50.0 * 50.0);
    assert!((area - std::f64::consts::PI).abs() < 0.02, "{area}");
}

#[test]
fn a_change_to_the_scene_or_to_its_model_is_news() {
    let client = Client::of(r#"objects = [{ type = "mesh", file = "used.obj" }]"#);
    let mut version = client.post("source", &Value::Null).json()["version"].take();
    let mut write = |name: &str, text: &str| {
        assert_eq!(client.post("source", &version).json(), Value::Null);
        fs::write(client.folder.path().join(name), text).unwrap();
        let news = client.post("source", &version).json();
        version = news["version"].clone();
        news
    };
    assert!(write("used.obj", &format!("{TRIANGLE}f 3 2 1\n"))["scene"].is_object());

    let broken = write("scene.toml", "\n[image]\nsise = [1, 1]");
    assert!(broken["error"].as_str().unwrap().contains("scene.toml:3"), "{broken}");
    assert_eq!(broken["scene"]["objects"][0]["file"], "used.obj");
    let mended = write("scene.toml", BALLS);
    assert_eq!(
        (&mended["error"], &mended["scene"]["objects"][1]["radius"]),
        (&Value::Null, &json!(1.5))
    );
}

#[test]
fn each_tab_picks_from_its_own_scene() {
    let client = Client::of(BALLS);
    let mut scene = client.scene();
    client.post("preview?1", &scene).with_pixels();
    scene["objects"].as_array_mut().unwrap().reverse();
    client.post("preview?2", &scene).with_pixels();
    let left = |tab: u32| client.post(&format!("pick?{tab}"), &json!([0.25, 0.5]));
    assert_eq!([1, 2].map(|tab| left(tab).json()["object"].take()), [0, 1]);
    client.post("leave?1", &Value::Null).json();
    assert_eq!([1, 2, 3].map(|tab| left(tab).status), [409, 200, 409]);
}

#[test]
fn only_a_path_traced_picture_is_refined_and_by_a_third_of_its_samples_at_most() {
    let client = Client::of(BALLS);
    for (model, aa, spp, refinements) in [
        ("path", "sobol", 256, &[4, 16, 64][..]),
        ("path", "sobol", 255, &[4, 16]),
        ("path", "random", 8, &[]),
        ("path", "auto", 4096, &[4, 16]),
        ("path", "adaptive", 256, &[]),
        ("whitted", "sobol", 256, &[]),
    ] {
        let scene = json!({
            "image": { "size": [8, 8] },
            "lighting": { "model": model },
            "sampling": { "aa": aa, "spp": spp },
        });
        let mut expected = vec![json!({ "kind": "draft" })];
        expected.extend(refinements.iter().map(|spp| json!({ "kind": "refinement", "spp": spp })));
        expected.push(json!({ "kind": "own" }));
        let started = client.post("render", &json!({ "scene": scene })).json();
        assert_eq!(started["passes"], json!(expected), "{model} {aa} {spp}");
    }
}
