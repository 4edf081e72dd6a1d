//! Scenes for model files that come without one.

use raytile_scene::{Document, FileCache, Loader, ModelView, Names, Scene, Viewpoint};

fn scene_for(name: &str, text: &str, view: &ModelView) -> Scene {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, text).unwrap();
    let document = Document::for_model(&path, view, &mut Loader::new(&mut FileCache::default()));
    let scene = document.unwrap().scene;
    scene.validate(&Names::default()).unwrap();
    scene
}

#[test]
fn a_bare_model_is_framed_still_and_shaded_to_its_size() {
    for (name, text, up, diagonal) in [
        ("a.obj", "v 0 0 0\nv 3 0 0\nv 0 4 0\nf 1 2 3\n", [0.0, 1.0, 0.0], 5.0),
        ("a.CSG", "difference() { cube([200, 300, 600]); sphere(9000); }", [0.0, 0.0, 1.0], 700.0),
    ] {
        let scene = scene_for(name, text, &ModelView::default());
        assert_eq!((scene.camera.position, scene.camera.up), (None, up));
        assert_eq!(scene.shutter.interval, [0.0; 2]);
        assert_eq!(scene.lighting.occlusion_distance, diagonal / 8.0);
    }
}

#[test]
fn views_are_relative_to_the_up_axis() {
    let [x, y, z] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let minus = |axis: [f64; 3]| axis.map(|part| -part);
    for (axis, viewpoint, direction, up) in [
        ("z", "front", y, z),
        ("z", "right", minus(x), z),
        ("z", "top", minus(z), y),
        ("z", "0, 0, 1", z, minus(y)),
        ("Y", "back", z, y),
        ("+y", "left", x, y),
        ("-y", "bottom", minus(y), z),
    ] {
        let (axis, viewpoint) = (axis.parse().ok(), viewpoint.parse().ok());
        let view = ModelView { up: axis, viewpoint, ..ModelView::default() };
        let camera = scene_for("a.csg", "cube(1);", &view).camera;
        assert_eq!((camera.direction, camera.up), (Some(direction), up), "{view:?}");
    }
    for text in ["frnt", "0,0,0", "1,2", "1,nan,3"] {
        assert!(text.parse::<Viewpoint>().is_err(), "{text}");
    }
}
