//! Opaque materials.

use super::{DARK, DOWN, along, assert_close, render};

const FLOOR: &str =
    r#"{ type = "plane", point = [0, 0, 0], normal = [0, 1, 0], material = "floor" }"#;

#[test]
fn a_metal_mirrors_in_its_colour_and_other_surfaces_in_white() {
    let seen = |material: &str, direction| {
        let scene = format!(
            "lights = []\nlighting.ambient = 0.5\nimage.background = 1
            materials.floor = {{ color = [0.8, 0.4, 0], {material} }}\nobjects = [{FLOOR}]"
        );
        along([0.0, 1.0, 0.0], direction, &scene)
    };
    for (channel, color) in [0.8, 0.4, 0.0].into_iter().enumerate() {
        assert_close(seen("metallic = true", DOWN)[channel], color, 1e-4);
        assert_close(seen("reflectance = 0.25", DOWN)[channel], 0.25 + 0.75 * 0.5 * color, 1e-4);
        let slanted = seen("metallic = true", [24.0, -7.0, 0.0])[channel];
        assert_close(slanted, color + (1.0 - color) * f64::powi(1.0 - 7.0 / 25.0, 5), 1e-4);
    }
}

#[test]
fn roughness_spreads_a_reflection_as_ggx_does() {
    // Seen head-on, half of GGX's facets tilt less than atan(roughness²); rays turn twice that.
    let radius = 10.0 * (2.0 * f64::atan(0.3 * 0.3)).sin();
    let scene = format!(
        r#"{DARK}
        materials.floor = {{ reflectance = 1, roughness = 0.3 }}
        objects = [{FLOOR}, {{ type = "sphere", center = [0, 10, 0], radius = {radius}, material = "glow" }}]"#
    );
    assert_close(along([0.0, 1.0, 0.0], DOWN, &scene)[0], 0.5, 0.005);
}

#[test]
fn a_highlight_peaks_in_the_mirror_direction_in_the_lights_specular_colour() {
    let scene = format!(
        r#"
        lights = [{{ type = "directional", direction = [-1, -1, 0], intensity = 2, specular = [1, 0.5, 0] }}]
        materials.floor = {{ color = 0, specular = 0.4, roughness = 0.2 }}
        objects = [{FLOOR}]"#
    );
    let seen = |direction| along([0.0, 1.0, 0.0], direction, &scene);
    for (channel, expected) in seen([1.0, -1.0, 0.0]).into_iter().zip([0.8, 0.4, 0.0]) {
        assert_close(channel, expected, 1e-3);
    }
    assert!(seen([0.5, -1.0, 0.0])[0] < 0.01);
}

#[test]
fn depth_counts_reflections() {
    let seen = |depth: u32| {
        let scene = format!(
            r#"{DARK}
            lighting.depth = {depth}
            materials.floor = {{ reflectance = 0.5, emission = 1 }}
            objects = [{FLOOR}, {{ type = "plane", point = [0, 2, 0], normal = [0, 1, 0], material = "floor" }}]"#
        );
        along([0.0, 1.0, 0.0], DOWN, &scene)[0]
    };
    assert_eq!([0, 1, 3].map(seen), [1.0, 1.5, 1.875]);
}

#[test]
fn plain_colours_get_the_pixels_of_diffuse_whatever_else_is_defined() {
    let pixels = |model: &str, materials: &str| {
        let (pixels, _) = render(&format!(
            r#"
            image.size = [40, 30]
            sampling = {{ aa = "multi-jitter", spp = 5 }}
            lighting = {{ model = "{model}", occlusion_distance = 2 }}
            materials = {{ {materials} }}
            objects = [
              {{ type = "plane", point = [0, -1, 0], normal = [0, 1, 0] }},
              {{ type = "sphere", center = [0, 0, 0], radius = 1, color = [1, 0.5, 0], velocity = [1, 0, 0] }},
            ]"#
        ));
        pixels
    };
    let diffuse = pixels("diffuse", "");
    assert!(diffuse == pixels("whitted", ""));
    assert!(diffuse == pixels("whitted", "glass.glass = true"));
}

#[test]
fn a_checker_is_sharp_far_from_the_origin() {
    let far = 5e7;
    let scene = format!(
        r#"lighting.model = "ambient"
        objects = [{{ type = "sphere", center = [{far}, -0.75, {far}], radius = 1, color = {{ checker = [0, 1], size = 0.5 }} }}]"#
    );
    let seen = [0.1, -0.1].map(|x| along([far + x, 2.0, far + 0.1], DOWN, &scene)[0]);
    assert_eq!(seen, [0.0, 1.0]);
}

#[test]
fn auto_finds_a_small_lamp_in_rough_metal() {
    let mean = |sampling: &str| {
        let (pixels, _) = render(&format!(
            r#"image.size = [48, 48]
            sampling = {{ {sampling} }}
            camera = {{ type = "orthographic", position = [0, 0.5, 0], direction = [0, -1, 0], up = [0, 0, 1], viewplane = [0.01, 0.01] }}
            lights = []
            lighting.ambient = 0
            materials = {{ glow.emission = 30, metal = {{ metallic = true, roughness = 0.6 }} }}
            objects = [
                {{ type = "plane", normal = [0, 1, 0], material = "metal" }},
                {{ type = "sphere", center = [4, 4, 0], radius = 0.2, material = "glow" }},
            ]"#
        ));
        pixels.iter().map(|pixel| f64::from(pixel[0])).sum::<f64>()
    };
    assert_close(mean("") / mean("aa = 'sobol', spp = 1024"), 1.0, 0.2);
}
