//! The lens, the moving camera, spin, the sky and tone.

use std::f64::consts::PI;

use raytile::SimdLevel;

use super::{DARK, DOWN, along, assert_close, render};
use crate::harness::{Sandbox, repository_file};

#[test]
fn a_point_out_of_focus_spreads_over_the_blur_circle() {
    let (aperture, focus, radius) = (0.5, 10.0, 0.05);
    for distance in [5.0, 10.0, 25.0] {
        // A pixel is a twentieth of a unit wide in the plane of focus.
        let (pixels, _) = render(&format!(
            r#"{DARK}
            image.size = [32, 32]
            sampling = {{ aa = "multi-jitter", spp = 256, filter = "box" }}
            camera = {{ position = [0, 0, 0], direction = [0, 0, -1], viewplane = [1.6, 1.6], distance = {focus}, aperture = {aperture}, focus_distance = {focus} }}
            objects = [{{ type = "sphere", center = [0, 0, -{distance}], radius = {}, material = "glow" }}]"#,
            radius * distance / focus,
        ));
        let blur = aperture * f64::abs(focus - distance) / distance;
        let (mut light, mut moment) = (0.0, 0.0);
        for (index, pixel) in pixels.iter().enumerate() {
            let [x, y] = [index % 32, index / 32].map(|at| (at as f64 - 15.5) / 20.0);
            assert!(pixel[0] == 0.0 || x.hypot(y) < blur + radius + 0.04);
            light += f64::from(pixel[0]);
            moment += f64::from(pixel[0]) * (x * x + y * y);
        }
        assert_close(light, PI, 0.2);
        // An even disc's mean squared radius is half its rim's, and such moments add.
        assert_close((2.0 * moment / light - radius * radius).max(0.0).sqrt(), blur, 0.015);
    }
}

#[test]
fn a_spinning_spoke_covers_its_share_of_each_circle() {
    for (rate, turns) in [(360.0, 1.0), (-1800.0, 1.0), (90.0, 0.25)] {
        let scene = format!(
            r#"{DARK}
            objects = [{{ type = "box", min = [0, 0, -0.1], max = [2, 0.1, 0.1], material = "glow", spin = {{ axis = [0, 1, 0], center = [0, 0, 0], rate = {rate} }} }}]"#
        );
        for radius in [0.5, 1.0, 1.9] {
            let covered = along([0.8 * radius, 1.0, -0.6 * radius], DOWN, &scene)[0];
            assert_close(covered, f64::asin(0.1 / radius) / PI / turns, 0.002);
        }
    }
}

#[test]
fn a_camera_that_moves_with_a_ball_sees_it_sharp() {
    let pixels = |motion: &str| {
        let (pixels, _) = render(&format!(
            r#"{DARK}
            image.size = [48, 48]
            shutter.interval = [2, 3]
            sampling = {{ aa = "grid", spp = 16, filter = "box" }}
            camera = {{ position = [0, 1, 9], direction = [0, 0, -1], {motion} }}
            objects = [{{ type = "sphere", center = [1, 0, 0], radius = 1, material = "glow", {motion} }}]"#
        ));
        pixels
    };
    let still = pixels("velocity = [0, 0, 0]");
    let spin = "spin = { axis = [1, 2, 0], center = [3, 0, 0], rate = 400 }";
    for motion in ["velocity = [5, 2, 0]", spin, &format!("velocity = [5, 2, 0], {spin}")] {
        let change: f32 = pixels(motion).iter().zip(&still).map(|(a, b)| (a[0] - b[0]).abs()).sum();
        assert!(change < 0.2, "{motion}: {change}");
    }
}

#[test]
fn the_sky_grades_from_ground_to_zenith() {
    let scene =
        "image.background = { horizon = [1, 0, 0], zenith = [0, 1, 0], ground = [0, 0, 1] }";
    let seen = |direction| along([0.0; 3], direction, scene);
    for (direction, expected) in [
        ([1.0, 0.0, 0.0], [1.0, 0.0, 0.0, 1.0]),
        ([0.0, 1.0, 0.0], [0.0, 1.0, 0.0, 1.0]),
        ([0.0, -3.0, 4.0], [0.064, 0.0, 0.936, 1.0]),
    ] {
        for (channel, expected) in seen(direction).into_iter().zip(expected) {
            assert_close(channel, expected, 1e-4);
        }
    }
}

#[test]
fn exposure_and_roll_off_apply_to_traced_and_culled_pixels_alike() {
    let scene = r#"
        image.background = 0.25
        image.exposure = 2
        lighting.model = "ambient"
        objects = [{ type = "sphere", center = [0, 0, 0], radius = 1, color = 0.25 }]"#;
    for x in [0.0, 50.0] {
        assert_eq!(along([x, 3.0, 0.0], DOWN, scene), [1.0; 4]);
        assert_close(
            along([x, 3.0, 0.0], DOWN, &format!("image.rolloff = true{scene}"))[0],
            0.8,
            1e-6,
        );
    }
}

#[test]
fn glass_soft_light_and_a_lens_keep_the_same_pixels() {
    let sandbox = Sandbox::with_scene(&repository_file("scenes/lens.toml"));
    let render =
        |options: &str| sandbox.render(&format!("scene.toml --size 61x45 --spp 8 {options}"));
    let whole = render("--threads 1 --tile 64");
    render("--threads 7 --tile 16").assert_same(&whole, "threads and tiles");
    render("--crop 21,9,30,31").assert_same(&whole.crop([21, 9, 30, 31]), "a crop");
    for level in SimdLevel::available().into_iter().filter(|level| level.has_fma()) {
        render(&format!("--simd {level}")).assert_same(&whole, level.name());
    }
    assert!(render("--simd baseline").rms_from(&whole) < 1.0);
}
