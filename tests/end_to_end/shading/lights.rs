//! Falloff, shadows hard and soft, and ambient occlusion.

use std::f64::consts::PI;

use super::{DOWN, along, assert_close, render};

const FLOOR: &str = r#"{ type = "plane", point = [0, 0, 0], normal = [0, 1, 0], color = 1 }"#;

/// The light on a white floor at `x`.
fn floor_at(x: f64, lighting: &str, lights: &str, others: &str) -> f64 {
    let scene =
        format!("lighting = {{ {lighting} }}\nlights = [{lights}]\nobjects = [{FLOOR}, {others}]");
    along([x, 0.01, 0.0], DOWN, &scene)[0].into()
}

#[test]
fn light_is_divided_by_scene_distance_to_the_falloff() {
    let scenery = r#"{ type = "sphere", center = [-900, 0, 0], radius = 100 }"#;
    for falloff in [0.0, 0.5, 1.0, 1.7, 2.0] {
        let intensity = f64::powf(50.0, falloff);
        let light = format!(
            r#"{{ type = "point", position = [30, 40, 0], falloff = {falloff}, intensity = {intensity}, color = 0.5 }}"#
        );
        assert_close(floor_at(0.0, "ambient = 0.25", &light, scenery), 0.25 + 0.5 * 0.8, 1e-4);
    }
}

#[test]
fn each_model_combines_the_visible_lights_in_its_own_way() {
    let lights = r#"
        { type = "point", position = [3, 4, 0], intensity = 0.25 },
        { type = "directional", direction = [4, -3, 0], intensity = 2 },
        { type = "point", position = [0, 5, 0] },
        { type = "point", position = [0, -5, 0] }"#;
    // The first ball hides the third light; the second lies beyond the first light.
    let balls = r#"
        { type = "sphere", center = [0, 3, 0], radius = 0.5 },
        { type = "sphere", center = [6, 8, 0], radius = 1 }"#;
    let summed = 0.1 + 0.25 * 0.8 + 2.0 * 0.6;
    for (model, expected) in
        [("ambient", 1.0), ("brightest", 0.8), ("diffuse", summed), ("whitted", summed)]
    {
        assert_close(floor_at(0.0, &format!("model = {model:?}"), lights, balls), expected, 1e-4);
    }
}

/// The share of the unit disc that lies below `x`.
fn disc_share(x: f64) -> f64 {
    let x = x.clamp(-1.0, 1.0);
    0.5 + (x * (1.0 - x * x).sqrt() + x.asin()) / PI
}

#[test]
fn a_penumbra_is_as_wide_as_the_light_looks() {
    let roof = r#"{ type = "box", min = [-9, 2, -9], max = [0, 2.0001, 9] }"#;
    let sun = r#"{ type = "directional", direction = [0, -1, 0], angle = 4 }"#;
    let lamp = r#"{ type = "point", position = [0, 10, 0], radius = 0.3 }"#;
    let half_widths = [2.0 * 2f64.to_radians().tan(), 2.0 * f64::asin(0.3 / 8.0).tan()];
    for (light, half_width) in [sun, lamp].into_iter().zip(half_widths) {
        for place in [-1.02, -0.8, -0.3, 0.0, 0.5, 0.9, 1.02] {
            let lit = floor_at(place * half_width, "ambient = 0", light, roof);
            assert_close(lit, disc_share(place), if place.abs() > 1.0 { 1e-4 } else { 0.005 });
        }
    }
}

#[test]
fn a_bulb_of_its_lights_size_casts_no_shadow() {
    let light = r#"{ type = "point", position = [0, 3, 0], radius = 1 }"#;
    let bulb = r#"{ type = "sphere", center = [0, 3, 0], radius = 1 }"#;
    assert_close(floor_at(0.0, "ambient = 0", light, bulb), 1.0, 1e-5);
}

#[test]
fn openness_is_the_cosine_weighted_share_of_free_directions() {
    let openness = |distance: f64, obstacle: &str| {
        floor_at(0.0, &format!("ambient = 1, occlusion_distance = {distance}"), "", obstacle)
    };
    let ball = r#"{ type = "sphere", center = [3, 4, 0], radius = 2 }"#;
    assert_close(openness(9.0, ball), 1.0 - 0.8 * (2.0 / 5.0) * (2.0 / 5.0), 0.004);
    assert_eq!(openness(2.9, ball), 1.0);
    let ceiling = r#"{ type = "plane", point = [0, 30, 0], normal = [0, 1, 0] }"#;
    assert_close(openness(50.0, ceiling), 0.6 * 0.6, 0.002);
}

#[test]
fn sharing_out_rays_under_auto_neither_gains_nor_loses_light() {
    // Every pixel is the same point: in deep occlusion, a faint penumbra and a deep one. The floor
    // is a cut, so that no light is known to be in full view.
    let mean_and_rays = |aa: &str| {
        let (pixels, stats) = render(&format!(
            r#"
            image.size = [48, 48]
            camera = {{ type = "orthographic", position = [0, 0.01, 0], direction = [0, -1, 0], up = [0, 0, 1], viewplane = [1e-6, 1e-6] }}
            sampling = {{ aa = "{aa}", spp = 256, noise = 0.0001 }}
            lighting = {{ ambient = 0.5, occlusion_distance = 50 }}
            lights = [
              {{ type = "point", position = [0, 20, 0], radius = 5, intensity = 0.1 }},
              {{ type = "point", position = [16, 20, 0], radius = 5, intensity = 0.2 }},
              {{ type = "point", position = [-16, 20, 0], intensity = 0.2 }},
            ]
            objects = [
              {{ type = "difference", color = 1, of = [{{ type = "sphere", radius = 99 }}, {{ type = "halfspace", normal = [0, -1, 0] }}] }},
              {{ type = "sphere", center = [2.7, 4, 0], radius = 2 }},
              {{ type = "plane", point = [0, 30, 0], normal = [0, 1, 0] }},
            ]"#
        ));
        let sum: f64 = pixels.iter().map(|pixel| f64::from(pixel[0])).sum();
        (sum / pixels.len() as f64, stats.secondary_rays as f64 / stats.camera_rays as f64)
    };
    let ((even, all_rays), (shared, rays)) = (mean_and_rays("sobol"), mean_and_rays("auto"));
    assert_close(shared, even, 0.001);
    assert!(all_rays == 4.0 && rays < 3.9, "{rays} of {all_rays} rays a sample");
}

#[test]
fn a_light_that_overflows_still_renders() {
    let (pixels, _) = render(&format!(
        r#"
        image.size = [8, 8]
        camera = {{ position = [0, 1, 1], look_at = [0, 0, 0] }}
        lighting.occlusion_distance = 1
        lights = [{{ type = "point", position = [0, 0.1, 0], radius = 0.01, intensity = 1e28, color = 1e9, falloff = 4 }}]
        objects = [{FLOOR}, {{ type = "sphere", center = [0.3, 0.1, 0], radius = 0.1 }}]"#
    ));
    assert!(pixels.iter().any(|pixel| pixel[0] > 1e9));
}
