//! Refraction, Fresnel's law, absorption, nesting, and the shadows of glass.

use super::{DARK, DOWN, along, assert_close, render};

const GLASS: &str = "materials.glass = { glass = true, ior = 1.5 }";
const SEA: &str =
    r#"{ type = "halfspace", point = [0, 0, 0], normal = [0, 1, 0], material = "glass" }"#;
const SLAB: &str = r#"type = "box", min = [-9, 0, -9], max = [9, 1, 9]"#;
const GLOWING_FLOOR: &str =
    r#"{ type = "plane", point = [0, -1, 0], normal = [0, 1, 0], material = "glow" }"#;
/// What glass of index 1.5 reflects head-on.
const R: f64 = 0.04;

/// Fresnel's equations in their trigonometric form.
fn reflectance(incident: f64, refracted: f64) -> f64 {
    let (sum, difference) = (incident + refracted, incident - refracted);
    ((difference.sin() / sum.sin()).powi(2) + (difference.tan() / sum.tan()).powi(2)) / 2.0
}

fn bead(center: [f64; 3], radius: f64) -> String {
    format!(r#"{{ type = "sphere", center = {center:?}, radius = {radius}, material = "glow" }}"#)
}

#[test]
fn a_ray_bends_to_snells_angle() {
    for degrees in [20f64, 45.0, 80.0] {
        let incident = degrees.to_radians();
        let (sine, cosine) = incident.sin_cos();
        let seen = |angle: f64| {
            let target = bead([angle.sin(), -angle.cos(), 0.0], 0.0005);
            let scene = format!("{DARK}\n{GLASS}\nobjects = [{SEA}, {target}]");
            along([-sine, cosine, 0.0], [sine, -cosine, 0.0], &scene)[0]
        };
        let refracted = (sine / 1.5).asin();
        assert_close(seen(refracted), 1.0 - reflectance(incident, refracted), 1e-4);
        assert_eq!([seen(refracted - 0.001), seen(refracted + 0.001)], [0.0; 2]);
    }
}

#[test]
fn glass_reflects_fresnels_share_head_on() {
    for ior in [1.1, 1.33, 1.5, 2.4] {
        let scene = format!(
            "{DARK}
            image.background = 1
            materials.glass = {{ glass = true, ior = {ior}, absorption = 1 }}
            objects = [{SEA}]"
        );
        let expected = f64::powi((ior - 1.0) / (ior + 1.0), 2);
        assert_close(along([0.0, 1.0, 0.0], DOWN, &scene)[0], expected, 2e-5);
    }
}

#[test]
fn beyond_the_critical_angle_all_light_is_reflected() {
    let scene = format!("{DARK}\n{GLASS}\nobjects = [{SEA}, {GLOWING_FLOOR}]");
    let seen = |angle: f64| along([0.0, -0.5, 0.0], [angle.sin(), angle.cos(), 0.0], &scene)[0];
    let critical = f64::asin(1.0 / 1.5);
    assert_eq!(seen(critical + 0.001), 1.0);
    let below = critical - 0.01;
    assert_close(seen(below), reflectance(below, (1.5 * below.sin()).asin()), 1e-4);
}

#[test]
fn a_lens_has_the_lensmakers_focal_length() {
    let (radius, thickness, ior) = (4.0, 0.4, 1.5);
    let bulge = (ior - 1.0) * thickness / (ior * radius);
    let focal_length = 1.0 / ((ior - 1.0) * (2.0 - bulge) / radius);
    let focus = thickness / 2.0 + focal_length * (1.0 - bulge);
    let center = radius - thickness / 2.0;
    let seen = |height: f64, distance: f64| {
        let scene = format!(
            r#"{DARK}
            {GLASS}
            objects = [{}, {{ type = "intersection", material = "glass", of = [
              {{ type = "sphere", center = [0, {center}, 0], radius = {radius} }},
              {{ type = "sphere", center = [0, -{center}, 0], radius = {radius} }},
            ] }}]"#,
            bead([0.0, -distance, 0.0], 1e-4),
        );
        along([height, 2.0, 0.0], DOWN, &scene)[0]
    };
    for height in [0.04, -0.06] {
        assert_close(seen(height, focus), (1.0 - R) * (1.0 - R), 1e-4);
        assert_eq!([seen(height, focus * 0.99), seen(height, focus * 1.01)], [0.0; 2]);
    }
}

#[test]
fn a_slab_absorbs_by_beers_law_and_has_no_inner_walls() {
    let halves = r#"type = "union", of = [
        { type = "box", min = [-9, 0, -9], max = [9, 0.5, 9] },
        { type = "box", min = [-9, 0.5, -9], max = [9, 1, 9] }], material = "glass""#;
    let cut = r#"type = "difference", of = [
        { type = "box", min = [-9, 0, -9], max = [9, 2, 9], material = "glass" },
        { type = "halfspace", point = [0, 1, 0], normal = [0, -1, 0], color = 0 }]"#;
    for slab in [&format!(r#"{SLAB}, material = "glass""#), halves, cut] {
        let scene = format!(
            "{DARK}
            materials.glass = {{ glass = true, absorption = [0, 0.5, 2] }}
            objects = [{{ {slab} }}, {GLOWING_FLOOR}]"
        );
        for (seen, absorption) in
            along([0.0, 3.0, 0.0], DOWN, &scene).into_iter().zip([0.0, 0.5, 2.0])
        {
            let kept = f64::exp(-absorption);
            assert_close(seen, (1.0 - R).powi(2) * kept / (1.0 - (R * kept).powi(2)), 5e-4);
        }
    }
}

#[test]
fn a_sheet_of_glass_is_a_thin_pane() {
    let pane = r#"{ type = "plane", point = [0, 0, 0], normal = [0, 1, 0], material = "glass", color = 0.5 }"#;
    let scene = format!("{DARK}\n{GLASS}\nobjects = [{pane}, {}]", bead([1.0, -1.0, 0.0], 0.001));
    let incident = 45f64.to_radians();
    let face = reflectance(incident, (incident.sin() / 1.5).asin());
    let seen = along([-1.0, 1.0, 0.0], [1.0, -1.0, 0.0], &scene)[0];
    assert_close(seen, 0.5 * (1.0 - face) / (1.0 + face), 1e-4);
}

#[test]
fn a_sphere_just_inside_glass_is_hit() {
    let inner = bead([0.0; 3], 1.0);
    let shell = r#"{ type = "sphere", center = [0, 0, 0], radius = 1.0001, material = "glass" }"#;
    for objects in [format!("{inner}, {shell}"), format!("{shell}, {inner}")] {
        let scene = format!("{DARK}\n{GLASS}\nobjects = [{objects}]");
        for sine in [0.01f64, 0.5, 0.9, 0.99] {
            let expected = 1.0 - reflectance(sine.asin(), (sine / 1.5).asin());
            assert_close(along([sine * 1.0001, 5.0, 0.0], DOWN, &scene)[0], expected, 1e-3);
        }
    }
}

#[test]
fn glass_inside_glass_refracts_by_the_ratio_of_indices() {
    let water =
        r#"{ type = "halfspace", point = [0, -1, 0], normal = [0, 1, 0], material = "water" }"#;
    let incident = 60f64.to_radians();
    let [in_glass, in_water] = [1.5, 1.2].map(|ior| (incident.sin() / ior).asin());
    let target = bead([in_glass.tan() + in_water.tan(), -2.0, 0.0], 0.001);
    let scene = format!(
        "{DARK}\n{GLASS}\nmaterials.water = {{ glass = true, ior = 1.2 }}
        objects = [{SEA}, {water}, {target}]"
    );
    let (sine, cosine) = incident.sin_cos();
    let expected =
        (1.0 - reflectance(incident, in_glass)) * (1.0 - reflectance(in_glass, in_water));
    assert_close(along([-sine, cosine, 0.0], [sine, -cosine, 0.0], &scene)[0], expected, 1e-4);
}

#[test]
fn glass_casts_a_tinted_shadow_and_what_is_in_it_a_black_one() {
    let scene = format!(
        r#"
        lighting.ambient = 0
        lights = [{{ type = "directional", direction = [0, -1, 0] }}]
        materials.glass = {{ glass = true, color = [1, 0.5, 1], absorption = [0, 0, 1] }}
        objects = [
          {{ {SLAB}, material = "glass" }},
          {{ type = "sphere", center = [3, 0.5, 0], radius = 0.2 }},
          {{ type = "plane", point = [0, -1, 0], normal = [0, 1, 0], color = 1 }},
        ]"#
    );
    let floor = |x: f64| along([x, -0.5, 0.0], DOWN, &scene);
    for (seen, filter) in floor(0.0).into_iter().zip([1.0, 0.5, f64::exp(-1.0)]) {
        assert_close(seen, (1.0 - R) / (1.0 + R) * filter, 1e-4);
    }
    assert_eq!(floor(3.0), [0.0, 0.0, 0.0, 1.0]);
}

#[test]
fn clear_glass_and_perfect_mirrors_vanish_in_a_white_furnace() {
    let (pixels, stats) = render(
        r#"
        image = { size = [48, 32], background = 1 }
        sampling = { aa = "multi-jitter", spp = 16 }
        lighting.depth = 64
        lights = []
        materials.glass = { glass = true }
        materials.frosted = { glass = true, ior = 1.3, roughness = 0.4 }
        materials.mirror = { reflectance = 1 }
        materials.brushed = { metallic = true, color = 1, roughness = 0.5 }
        objects = [
          { type = "sphere", center = [-2, 0, 0], radius = 1, material = "glass" },
          { type = "sphere", center = [-2, 0, 0], radius = 0.3, material = "mirror" },
          { type = "sphere", center = [0, 2, 0], radius = 1, material = "frosted" },
          { type = "sphere", center = [2, 0, 0], radius = 1, material = "brushed" },
          { type = "box", min = [-3, -1.5, -2], max = [3, -1.2, 1], material = "mirror" },
          { type = "difference", material = "glass", of = [
            { type = "box", min = [-0.8, -0.8, -0.8], max = [0.8, 0.8, 0.8] },
            { type = "sphere", center = [0.8, 0.8, 0.8], radius = 1 }] },
        ]"#,
    );
    assert!(stats.secondary_rays > stats.camera_rays / 2);
    for pixel in &pixels {
        // Glass can trap a ray past any depth, but nothing may add light.
        assert!((0.93..1.0001).contains(&pixel[0]), "{pixel:?}");
    }
    let mean = pixels.iter().map(|pixel| f64::from(pixel[0])).sum::<f64>() / pixels.len() as f64;
    assert_close(mean, 1.0, 1e-3);
}

#[test]
fn rays_grow_no_faster_than_the_depth() {
    // Between these mirrors no path ends, and nearly every one meets glass again and again.
    let rays = |depth: u32| {
        let (_, stats) = render(&format!(
            r#"{DARK}
            image.size = [8, 8]
            camera = {{ position = [0, 0, 1.5], look_at = [0, 0, 0], fov = 60 }}
            sampling = {{ aa = "multi-jitter", spp = 16 }}
            lighting.depth = {depth}
            materials.glass = {{ glass = true, ior = 2.4 }}
            materials.mirror = {{ reflectance = 1 }}
            objects = [
              {{ type = "box", min = [-1, -1, -2], max = [1, 1, 2], material = "mirror" }},
              {{ type = "sphere", center = [0, 0, 0], radius = 0.95, material = "glass" }},
            ]"#
        ));
        stats.secondary_rays as f64 / stats.camera_rays as f64
    };
    assert!(rays(0) <= 2.0, "a ray only passes through the ball");
    // At most 32 paths, which may cross the ball between two mirrors.
    for depth in [4, 16, 64] {
        assert!((1.0..=3.0 * 32.0).contains(&(rays(depth) / f64::from(depth))));
    }
}

#[test]
fn a_transparent_background_shows_through_glass() {
    let scene = format!(
        r#"{DARK}
        {GLASS}
        image.background = "transparent"
        objects = [{{ {SLAB}, material = "glass" }}]"#
    );
    assert_close(along([0.0, 3.0, 0.0], DOWN, &scene)[3], 1.0 - (1.0 - R) * (1.0 - R), 1e-4);
}

fn assert_floor_shows_through(objects: [&str; 2]) {
    let scene = format!("{DARK}\n{GLASS}\nobjects = [{}]", objects.join(", "));
    assert_close(along([0.0, 3.0, 0.0], DOWN, &scene)[0], 1.0 - R, 1e-4);
}

const STANDING_GLASS: &str =
    r#"{ type = "box", min = [-1, -1, -1], max = [1, 0, 1], material = "glass" }"#;

#[test]
fn a_floor_shows_through_glass_that_stands_on_it() {
    assert_floor_shows_through([GLOWING_FLOOR, STANDING_GLASS]);
}

#[test]
fn a_floor_shows_through_glass_that_is_listed_before_it() {
    assert_floor_shows_through([STANDING_GLASS, GLOWING_FLOOR]);
}

#[test]
fn glasses_that_touch_have_one_boundary_between_them() {
    let upper = r#"{ type = "box", min = [-9, 0, -9], max = [9, 1, 9], material = "glass" }"#;
    let lower = r#"{ type = "box", min = [-9, -0.5, -9], max = [9, 0, 9], material = "water" }"#;
    let passing = |a: f64, b: f64| 1.0 - ((a - b) / (a + b)).powi(2);
    for objects in [[upper, lower], [lower, upper]] {
        // Three bounces leave no time for a reflection to come back.
        let scene = format!(
            "{DARK}\n{GLASS}
            lighting.depth = 3
            materials.water = {{ glass = true, ior = 1.1 }}
            objects = [{GLOWING_FLOOR}, {}]",
            objects.join(", ")
        );
        let expected = passing(1.0, 1.5) * passing(1.5, 1.1) * passing(1.1, 1.0);
        assert_close(along([0.0, 3.0, 0.0], DOWN, &scene)[0], expected, 2e-3);
    }
}
