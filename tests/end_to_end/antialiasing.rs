//! `auto`, the clamp and the heat map, on real scenes.

use std::path::Path;

use crate::{
    harness::{Sandbox, render, repository_file},
    picture::Picture,
};

/// A white wire a tenth of a pixel wide, from the top of a black picture to its bottom.
fn wire(top: f64, bottom: f64) -> String {
    format!(
        r#"
        image = {{ size = [64, 64], background = 0, encoding = "linear" }}
        lighting = {{ model = "ambient" }}
        [camera]
        type = "orthographic"
        position = [32, 0, 5]
        direction = [0, 0, -1]
        viewplane = [64, 64]
        [[objects]]
        type = "cylinder"
        from = [{top}, 40, 0]
        to = [{bottom}, -40, 0]
        radius = 0.05
        color = 1
        "#
    )
}

#[test]
fn a_thin_wire_is_whole_at_any_offset() {
    for (top, bottom) in
        [(32.0, 32.0), (31.9, 31.9), (20.5, 20.5), (9.27, 9.27), (15.0, 17.0), (8.0, 50.0)]
    {
        for filter in ["gaussian", "box"] {
            let picture = render(&wire(top, bottom), &format!("--filter {filter}"));
            let mut rows = [0.0; 64];
            for (_, y, [red, ..]) in picture.pixels() {
                rows[y as usize] += f64::from(red) / 255.0;
            }
            let case = format!("{top} to {bottom}, {filter}: {rows:.2?}");
            let expected = 0.1 * f64::hypot(1.0, (bottom - top) / 80.0);
            assert!(rows.iter().all(|&row| row > 0.0), "{case}");
            for stretch in rows.chunks(8) {
                assert!((stretch.iter().sum::<f64>() / 8.0 - expected).abs() < 0.035, "{case}");
            }
        }
    }
}

#[test]
fn auto_cleans_the_motion_blur_scene_with_few_rays_and_no_bias() {
    let sandbox = Sandbox::with_scene(&repository_file("scenes/motion-blur.toml"));
    let stats = sandbox.stats("scene.toml --aa auto --spp 256");
    let rays = stats["camera_rays"].as_f64().unwrap() / (512.0 * 384.0);
    assert!(rays <= 20.0, "{rays} rays a pixel");

    let references = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/end_to_end/references");
    let reference = Picture::open(&references.join("motion-blur.reference.png"));
    let picture = sandbox.picture("scene.png");
    let error = picture.rms_from(&reference);
    assert!(error <= 1.5, "{error} levels RMS");

    let mut blocks = vec![[0.0; 3]; 64 * 48];
    for (x, y, color) in picture.pixels() {
        let block = &mut blocks[(y / 8 * 64 + x / 8) as usize];
        for ((mean, ours), theirs) in block.iter_mut().zip(color).zip(reference.rgb(x, y)) {
            *mean += (f64::from(ours) - f64::from(theirs)) / 64.0;
        }
    }
    let bias =
        blocks.as_flattened().iter().map(|mean| mean.abs()).sum::<f64>() / (3.0 * 64.0 * 48.0);
    assert!(bias <= 0.25, "{bias} levels");
}

#[test]
fn less_noise_takes_more_rays() {
    let sandbox = Sandbox::with_scene(&wire(8.0, 50.0));
    let rays = |options| sandbox.stats(&format!("scene.toml {options}"))["camera_rays"].as_u64();
    assert!(rays("--noise 0.005") > rays("") && rays("") > rays("--noise 0.2"));
    sandbox.run("render scene.toml --noise 3").expect_failure(2, &["from 0 to 1"]);
}

#[test]
fn the_clamp_limits_surfaces_and_the_background_alike() {
    let scene = wire(8.5, 8.5)
        .replace("background = 0,", "background = [9, 0, 0],")
        .replace("color = 1", "color = [0, 100, 0]")
        + "[sampling]\nclamp = 0.8\naa = \"multi-jitter\"\nspp = 100\nfilter = \"box\"";
    let picture = render(&scene, "");
    assert_eq!(picture.rgb(8, 30), [184, 20, 0]);
    // Beside the wire, and in a cell that is culled.
    assert_eq!([picture.rgb(3, 30), picture.rgb(60, 30)], [[204, 0, 0]; 2]);
}

#[test]
fn the_heat_map_shows_the_wire_and_no_trace_of_culling() {
    let picture = render(&wire(8.5, 8.5), "--heat-map");
    assert!(picture.rgb(8, 30)[0] > 2 * picture.rgb(60, 30)[0]);
    assert_eq!([picture.rgb(1, 30), picture.rgb(60, 30)], [[72, 28, 128]; 2]);
}

#[test]
fn soft_light_leaves_little_grain_by_default() {
    let sun =
        |angle| format!(r#"{{ type = "directional", direction = [0, -1, 0], angle = {angle} }}"#);
    for (lighting, lights) in
        [("ambient = 0.8, occlusion_distance = 9", String::new()), ("ambient = 0.1", sun(60))]
    {
        // The floor under a ball, which is out of sight.
        let scene = format!(
            r#"
            image = {{ size = [48, 32] }}
            camera = {{ position = [0, 0.5, 1], look_at = [0, 0, 0], fov = 20 }}
            lighting = {{ {lighting} }}
            lights = [{lights}]
            objects = [
              {{ type = "plane", point = [0, 0, 0], normal = [0, 1, 0] }},
              {{ type = "sphere", center = [0.5, 2, 0], radius = 1 }},
            ]
            "#
        );
        let truth = render(&scene, "--aa sobol --spp 1024 --seed 1");
        let [default, draft] =
            ["", "--noise 0.04"].map(|options| render(&scene, options).rms_from(&truth));
        assert!(default < 4.0 && default < 0.7 * draft, "{lighting}: {default} and {draft} levels");
    }
}
