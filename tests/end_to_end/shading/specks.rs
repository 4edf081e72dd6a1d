//! The default strategy keeps the light of what is small, fast or very bright.

use std::f64::consts::PI;

use super::{assert_close, render};

/// A hundred pixels to the unit, and only the material `glow` gives light.
fn stage(emission: f64, camera: &str) -> String {
    format!(
        r#"lights = []
        lighting.ambient = 0
        image.size = [160, 120]
        camera = {{ position = [0, 0, 50], look_at = [0, 0, 0], {camera} }}
        materials.glow = {{ emission = {emission} }}"#
    )
}

const PARALLEL: &str = r#"type = "orthographic", viewplane = [1.6, 1.2]"#;
const PERSPECTIVE: &str = "viewplane = [1.6, 1.2], distance = 50";

#[test]
fn stars_far_smaller_than_a_pixel_keep_their_light() {
    let radius = (0.02 / PI).sqrt() / 100.0;
    let place = |index: usize| [index % 15 * 10 + 10, index / 15 * 10 + 10];
    let star = |index: usize| {
        let [x, y] = place(index).map(|at| (at as f64 + (index * at % 7) as f64 / 7.0) / 100.0);
        format!(
            r#"{{ type = "sphere", center = [{}, {}, 0], radius = {radius} }},"#,
            x - 0.8,
            0.6 - y
        )
    };
    let stars: String = (0..165).map(star).collect();
    let shape = format!(r#"shapes.sky = {{ type = "union", of = [{stars}] }}"#);
    for camera in [PARALLEL, PERSPECTIVE] {
        let objects = r#"objects = [{ type = "instance", shape = "sky", material = "glow" }]"#;
        let (pixels, _) = render(&format!("{}\n{shape}\n{objects}", stage(50.0, camera)));
        let light = |index: usize| -> f32 {
            let [x, y] = place(index);
            (y - 4..y + 5).flat_map(|y| &pixels[y * 160 + x - 4..][..9]).map(|pixel| pixel[0]).sum()
        };
        assert!((0..165).all(|index| light(index) > 0.3));
        assert_close((0..165).map(light).sum::<f32>() / 165.0, 1.0, 0.05);
    }
}

#[test]
fn stars_keep_their_light_in_one_set_with_a_crowd_and_large_particles() {
    // The set is turned and halved on its way into the scene.
    let row = |[x, y]: [f64; 2], radius: f64| {
        format!("{} {} 0 {}\n", 1.2 - y / 50.0, 1.6 - x / 50.0, radius / 50.0)
    };
    let radius = (0.02 / PI).sqrt();
    let places = Vec::from_iter((0..96).map(|index| [index % 12 * 10 + 40, index / 12 * 10 + 30]));
    let mut rows =
        Vec::from_iter(places.iter().map(|at| row(at.map(|it| it as f64 + 0.3), radius)));
    let crowd = (0..10_000).map(|index| [index % 100, index / 100].map(|it| f64::from(it) / 10.0));
    rows.extend(crowd.map(|at| row(at, radius)));
    rows.extend((0..100).map(|index| row([10.0, f64::from(index + 30)], 3.0)));
    let file = tempfile::Builder::new().suffix(".xyz").tempfile().unwrap();
    let header = format!("{}\nProperties=pos:R:3:radius:R:1\n", rows.len());
    std::fs::write(&file, header + &rows.concat()).unwrap();
    let set = format!(r#"type = "particles", file = {:?}, material = "glow""#, file.path());
    for camera in [PARALLEL, PERSPECTIVE] {
        let objects = format!("objects = [{{ {set}, scale = 0.5, rotate = [0, 0, 90] }}]");
        let (pixels, _) = render(&format!("{}\n{objects}", stage(50.0, camera)));
        let light = |&[x, y]: &[usize; 2]| -> f32 {
            (y - 4..y + 5).flat_map(|y| &pixels[y * 160 + x - 4..][..9]).map(|pixel| pixel[0]).sum()
        };
        assert!(places.iter().all(|place| light(place) > 0.3));
        assert_close(places.iter().map(light).sum::<f32>() / 96.0, 1.0, 0.05);
    }
}

#[test]
fn a_crowd_just_outside_the_picture_hides_no_star() {
    // The last column of cells is half as wide as the others.
    let stage =
        stage(50.0, r#"type = "orthographic", viewplane = [1.52, 1.2]"#).replace("160,", "152,");
    for (side, spacing) in [(40, 0.1), (200, 0.02)] {
        let row = |[x, y]: [f64; 2]| format!("{} {} 0 0.0008\n", x / 100.0 - 0.76, 0.6 - y / 100.0);
        let crowd = (0..side * side)
            .map(|index| [index % side, index / side].map(|it| f64::from(it) * spacing));
        let rows: String =
            crowd.map(|[x, y]| [156.0 + x, 54.0 + y]).chain([[147.3, 56.3]]).map(row).collect();
        let file = tempfile::Builder::new().suffix(".xyz").tempfile().unwrap();
        std::fs::write(
            &file,
            format!("{}\nProperties=pos:R:3:radius:R:1\n{rows}", side * side + 1),
        )
        .unwrap();
        let set =
            format!(r#"{{ type = "particles", file = {:?}, material = "glow" }}"#, file.path());
        let (pixels, _) = render(&format!("{stage}\nobjects = [{set}]"));
        assert_close(pixels.iter().map(|pixel| pixel[0]).sum::<f32>(), 1.0, 0.5);
    }
}

#[test]
fn the_streak_of_a_spark_has_no_gap() {
    let spark = r#"type = "sphere", radius = 0.005, material = "glow""#;
    let swing = "spin = { axis = [0, 0, 1], center = [0, -5, 0], rate = 20 }";
    for (ball, camera) in [
        ("center = [-1, 0, 0], velocity = [2, 0, 0]", PARALLEL.to_owned()),
        (&format!("center = [0.87, -0.08, 0], {swing}"), PERSPECTIVE.to_owned()),
        ("center = [1, 0, 0]", format!("{PARALLEL}, velocity = [2, 0, 0]")),
    ] {
        let (pixels, _) =
            render(&format!("{}\nobjects = [{{ {spark}, {ball} }}]", stage(30.0, &camera)));
        let column = |x: usize| (0..120).map(|y| pixels[y * 160 + x][0]).sum::<f32>();
        let dimmest = (0..160).map(column).fold(f32::MAX, f32::min);
        assert!(dimmest > 0.3 * 30.0 * PI as f32 * 0.25 / 200.0, "{ball}: {dimmest}");
    }
}

#[test]
fn a_hidden_speck_costs_one_ray() {
    let wall = r#"{ type = "plane", normal = [0, 0, 1] }"#;
    let rays = |more: &str| {
        render(&format!("{}\nobjects = [{wall}, {more}]", stage(50.0, PARALLEL))).1.camera_rays
    };
    let star =
        r#"{ type = "sphere", center = [0.08, 0.04, -1], radius = 0.001, material = "glow" }"#;
    assert_eq!(rays(star), rays("") + 1);
}

#[test]
fn blur_far_above_white_is_clean() {
    let ball = r#"{ type = "sphere", center = [-0.45, 0, 0], radius = 0.3, velocity = [0.9, 0, 0], material = "glow" }"#;
    let (pixels, _) = render(&format!("{}\nobjects = [{ball}]", stage(100.0, PARALLEL)));
    let mut squares = Vec::new();
    for (index, pixel) in pixels.iter().enumerate() {
        let (x, y) = ((index % 160) as f64 / 100.0 - 0.795, (index / 160) as f64 / 100.0 - 0.595);
        let half_chord = (0.09 - y * y).sqrt();
        let expected = 100.0 * ((x + half_chord).min(0.45) - (x - half_chord).max(-0.45)) / 0.9;
        if y.abs() < 0.27 && expected > 2.0 {
            squares.push((f64::from(pixel[0]) / expected - 1.0).powi(2));
        }
    }
    let noise = (squares.iter().sum::<f64>() / squares.len() as f64).sqrt();
    assert!(noise < 0.03, "{noise}");
}
