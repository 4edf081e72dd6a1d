//! Pixel values that renderers often get wrong.

use crate::harness::{Sandbox, render, repository_file};

/// One pixel, with white on its left half and black on its right.
const HALF_WHITE: &str = r#"
image = { size = [1, 1], background = 0 }
camera = { type = "orthographic", position = [0, 0, 5], direction = [0, 0, -1], viewplane = [1, 1] }
lighting = { model = "ambient" }
objects = [{ type = "box", min = [-9, -9, -1], max = [0, 9, 0], color = 1 }]
"#;

#[test]
fn samples_are_averaged_in_linear_light() {
    let options = "--aa grid --spp 16 --filter box";
    assert_eq!(render(HALF_WHITE, options).middle(), [188; 3]);
    let linear = HALF_WHITE.replace("background = 0", r#"background = 0, encoding = "linear""#);
    assert_eq!(render(&linear, options).middle(), [128; 3]);
}

#[test]
fn another_size_keeps_the_views_height_and_the_pixels_shape() {
    // At the scene's size a pixel is twice as wide as it is high.
    let scene = r#"
        image = { size = [100, 100], background = 0 }
        camera = { type = "orthographic", position = [0, 0, 5], direction = [0, 0, -1], viewplane = [4, 2] }
        lighting = { model = "ambient" }
        objects = [{ type = "box", min = [-2, 0, -1], max = [0, 1, 0], color = 1 }]"#;
    let picture = render(scene, "--aa none --size 30x10");
    assert_eq!(picture.count([255; 3]), 25);
    assert_eq!(picture.crop([10, 0, 5, 5]).count([255; 3]), 25);
}

#[test]
fn a_sphere_looks_the_same_from_near_and_far() {
    let from = |distance: f64| {
        let scene = format!(
            r#"
            image = {{ size = [96, 96] }}
            sampling = {{ aa = "multi-jitter" }}
            lights = [{{ type = "point", position = [4, 5, 6] }}]
            objects = [{{ type = "sphere", center = [0, 0, 0], radius = 1 }}]
            [camera]
            type = "orthographic"
            position = {:?}
            look_at = [0, 0, 0]
            viewplane = [2.4, 2.4]"#,
            [0.36, 0.48, 0.8].map(|part| part * distance),
        );
        render(&scene, "")
    };
    let (near, far) = (from(10.0), from(1e6));
    assert!(near.middle()[0] > 200);
    assert!(near.rms_from(&far) < 0.1, "{}", near.rms_from(&far));
}

/// A bowl, a ball and a shed on a floor. The shed's open front shows any light that leaks in.
fn yard(scale: f64, offset: f64) -> String {
    let at = |point: [f64; 3]| format!("{:?}", point.map(|part| part * scale + offset));
    let sphere = |center, radius: f64| {
        format!(r#"{{ type = "sphere", center = {}, radius = {:?} }}"#, at(center), radius * scale)
    };
    let block = |min, max| format!(r#"{{ type = "box", min = {}, max = {} }}"#, at(min), at(max));
    let less = |a, b| format!(r#"{{ type = "difference", of = [{a}, {b}] }}"#);
    let objects = [
        format!(r#"{{ type = "plane", point = {}, normal = [0, 1, 0] }}"#, at([0.0; 3])),
        less(sphere([-1.5, 1.0, 0.0], 1.0), sphere([-1.5, 1.6, 0.3], 0.9)),
        sphere([0.0, 0.4, 1.5], 0.4),
        less(
            block([0.5, 0.0, -1.0], [2.5, 1.5, 1.0]),
            block([0.52, 0.0, -0.98], [2.48, 1.48, 1.0]),
        ),
    ];
    format!(
        r#"
        image = {{ size = [128, 96] }}
        sampling = {{ aa = "multi-jitter" }}
        camera = {{ position = {}, look_at = {} }}
        lights = [{{ type = "point", position = {} }}]
        objects = [{}]"#,
        at([0.5, 2.5, 7.0]),
        at([0.0, 0.7, 0.0]),
        at([-4.0, 7.0, -2.0]),
        objects.join(", "),
    )
}

#[test]
fn size_and_place_change_no_picture() {
    let usual = render(&yard(1.0, 0.0), "");
    for (scale, offset) in [(1e-6, 0.0), (1e6, 0.0), (1.0, 1e6)] {
        let error = render(&yard(scale, offset), "").rms_from(&usual);
        assert!(error < 1.0, "scale {scale}, offset {offset}: {error} levels RMS");
    }
}

#[test]
fn an_open_floor_has_no_acne_at_any_scale() {
    for scale in [1e-6, 1.0, 1e6] {
        let scene = format!(
            r#"
            image = {{ size = [64, 64], background = 1 }}
            camera = {{ position = [0, {scale:?}, 0], direction = [0.3, -0.2, -1] }}
            lighting = {{ model = "diffuse", ambient = 0 }}
            lights = [{{ type = "directional", direction = [1, -1, 0] }}]
            objects = [{{ type = "plane", point = [0, 0, 0], normal = [0.1, 1, 0.05] }}]"#
        );
        assert_eq!(render(&scene, "--aa none").count([0; 3]), 0, "scale {scale}");
    }
}

#[test]
fn impossible_values_are_refused_by_key_and_line() {
    let sphere = "[[objects]]\ntype = \"sphere\"\ncenter = [0, 0, 0]\n";
    for (scene, key, line) in [
        ("[camera]\nposition = [0, 0, 0]\ndirection = [0, 2, 0]\nup = [0, 1, 0]".into(), "up", 4),
        (format!("{sphere}radius = -1"), "radius", 4),
        (format!("{sphere}radius = nan"), "radius", 4),
        ("[image]\nsize = [0, 10]".into(), "size", 2),
        (format!("{sphere}radius = 1\nscale = [1, 0, 1]"), "scale", 5),
        (format!("{sphere}radius = 1\nvelocity = [1, 0, 0]\n{sphere}radius = 1e20"), "objects", 1),
    ] {
        let sandbox = Sandbox::with_scene(&scene);
        for command in ["check scene.toml", "render scene.toml"] {
            sandbox.run(command).expect_failure(1, &[key, &format!("scene.toml:{line}")]);
        }
        assert_eq!(sandbox.files(), ["scene.toml"]);
    }
}

#[test]
fn supersample_shares_corners() {
    let sandbox = Sandbox::with_scene(&repository_file("scenes/still-life.toml"));
    let rays = sandbox.stats("scene.toml --size 128x96 --aa supersample")["camera_rays"].as_f64();
    let each = rays.unwrap() / (128.0 * 96.0);
    assert!((6.0..6.3).contains(&each), "{each}");
}

#[test]
fn culling_changes_no_pixel_and_no_count() {
    let scene = repository_file("scenes/motion-blur.toml");
    // A wall of the background's colour leaves nothing to cull.
    let wall = "[[objects]]\ntype = \"plane\"\npoint = [0, 0, -9]\nnormal = [0, 0, 1]\ncolor = 0.2";
    let (open, walled) = (Sandbox::with_scene(&scene), Sandbox::with_scene(&(scene + wall)));
    for aa in raytile::Registry::default().strategy_names() {
        let arguments = format!("scene.toml --size 200x150 --lighting ambient --aa {aa}");
        let (culled, traced) = (open.stats(&arguments), walled.stats(&arguments));
        assert!(culled["culled_rays"].as_u64() > Some(0), "{aa}");
        assert_eq!(traced["culled_rays"], 0, "{aa}");
        assert_eq!(culled["camera_rays"], traced["camera_rays"], "{aa}");
        open.picture("scene.png").assert_same(&walled.picture("scene.png"), aa);
    }
}
