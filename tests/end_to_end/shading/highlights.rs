//! Suns and lamps that a surface's own rays would meet only by chance.

use std::f64::consts::PI;

use super::{assert_close, render, sky::write_sun};

/// The reds of 32 × 32 pixels of unit size, seen from above.
fn from_above(more: &str) -> Vec<f64> {
    let scene = format!(
        "image = {{ size = [32, 32], background = 0 }}
        camera = {{ type = 'orthographic', position = [0.3, 50, 0.2], direction = [0, -1, 0], up = [0, 0, -1], viewplane = [32, 32] }}
        {more}"
    );
    render(&scene).0.iter().map(|pixel| f64::from(pixel[0])).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
fn a_tiny_lamp_glints_in_any_smooth_ball_whatever_the_seed() {
    // A mirror's focal length is half its radius, and that of a glass ball 1.5 times.
    for (material, height, focal_length, share) in [
        ("color = 1, metallic = true", 1000, 5.0, 1.0),
        ("color = 0, reflectance = 0.04", 1000, 5.0, 0.04),
        ("glass = true, absorption = 1000", 1000, 5.0, 0.04),
        ("glass = true", -1000, 15.0, 0.96 * 0.96),
    ] {
        let expected = 1e7 * PI * (focal_length * 1e-3_f64).powi(2) * share;
        for (seed, model) in (0..8).zip(["whitted", "path"].repeat(4)) {
            let reds = from_above(&format!(
                "sampling.seed = {seed}
                lighting = {{ model = '{model}', ambient = 0, depth = 1 }}
                lights = []
                materials = {{ ball = {{ {material} }}, lamp = {{ color = 0, emission = 1e7 }} }}
                objects = [
                    {{ type = 'sphere', radius = 10, material = 'ball' }},
                    {{ type = 'sphere', center = [0, {height}, 0], radius = 1, material = 'lamp' }},
                ]"
            ));
            let middle = reds.chunks(32).skip(12).take(8).flat_map(|row| &row[12..20]);
            assert_close(middle.sum::<f64>() / expected, 1.0, 0.1);
        }
    }
}

#[test]
fn whitted_shows_the_sun_in_rough_metal_without_sparkles() {
    let folder = tempfile::tempdir().unwrap();
    let (sun, polar) = (write_sun(&folder.path().join("sun.exr"), [700, 85]), 85.5 / 512.0 * PI);
    let window = "{ type = 'box', min = [-99, 60, -99], max = [99, 61, 99], material = 'glass' }";
    for (roughness, cover, passed) in [(0.15, "", 1.0), (0.3, "", 1.0), (0.3, window, 0.92)] {
        let reds = from_above(&format!(
            "sampling = {{ aa = 'sobol', spp = 256 }}
            lighting = {{ depth = 1, environment.file = {sun} }}
            materials = {{ floor = {{ color = 1, metallic = true, roughness = {roughness} }}, glass.glass = true }}
            objects = [{{ type = 'plane', normal = [0, 1, 0], material = 'floor' }}, {cover}]"
        ));
        let (alpha, (sine, cosine)) = (f64::powi(roughness, 2), (polar / 2.0).sin_cos());
        let ggx = (alpha / (sine.powi(2) + (alpha * cosine).powi(2))).powi(2) / PI;
        let expected = 1e5 * (PI / 512.0).powi(2) * polar.sin() * ggx / 4.0 * passed;
        assert_close(mean(&reds) / expected, 1.0, 0.03);
        reds.iter().for_each(|red| assert_close(red / expected, 1.0, 0.2));
    }
}

#[test]
fn whitted_shows_emitters_in_rough_surfaces_as_paths_do() {
    let (metal, frosted) = ("color = 1, metallic = true", "glass = true");
    let veil = "{ type = 'box', min = [-999, 60, -999], max = [999, 61, 999], material = 'veil' }";
    for (surface, [height, radius, emission], cover, grain) in [
        (metal, [300.0, 2.0, 1e4], "", 0.3),
        (metal, [300.0, 150.0, 5.0], "", 0.3),
        (metal, [300.0, 150.0, 5.0], veil, 0.5),
        (frosted, [-300.0, 2.0, 1e4], "", 0.4),
    ] {
        let [whitted, path] = ["whitted", "path"].map(|model| {
            from_above(&format!(
                "sampling = {{ aa = 'sobol', spp = 1024 }}
                lighting = {{ model = '{model}', ambient = 0 }}
                lights = []
                materials = {{ slab = {{ {surface}, roughness = 0.4 }}, lamp = {{ color = 0, emission = {emission} }}, veil = {{ color = 0, opacity = 0.2 }} }}
                objects = [
                    {{ type = 'box', min = [-99, 0, -99], max = [99, 1, 99], material = 'slab' }},
                    {{ type = 'sphere', center = [60, {height}, 0], radius = {radius}, material = 'lamp' }},
                    {cover}
                ]"
            ))
        });
        assert_close(mean(&whitted) / mean(&path), 1.0, 0.05);
        whitted.iter().zip(path).for_each(|(red, other)| assert_close(red / other, 1.0, grain));
    }
}

#[test]
fn whitted_shows_the_sun_on_a_dull_metal_ball_as_paths_do() {
    let folder = tempfile::tempdir().unwrap();
    let sun = write_sun(&folder.path().join("sun.exr"), [700, 170]);
    let [whitted, path] = ["whitted", "path"].map(|model| {
        from_above(&format!(
            "sampling = {{ aa = 'sobol', spp = 4096 }}
            lighting = {{ model = '{model}', environment.file = {sun} }}
            materials.dull = {{ color = 1, metallic = true, roughness = 1 }}
            objects = [{{ type = 'sphere', radius = 15, material = 'dull' }}]"
        ))
    });
    whitted
        .iter()
        .zip(path)
        .for_each(|(&red, other)| assert_close(red, other, 0.03 + 0.03 * other));
}

#[test]
fn whitted_shows_the_sun_through_frosted_glass_as_paths_do() {
    let folder = tempfile::tempdir().unwrap();
    let sun = write_sun(&folder.path().join("sun.exr"), [700, 480]);
    let [whitted, path] = ["whitted", "path"].map(|model| {
        from_above(&format!(
            "sampling = {{ aa = 'sobol', spp = 1024 }}
            lighting = {{ model = '{model}', environment.file = {sun} }}
            materials.frosted = {{ glass = true, roughness = 0.5 }}
            objects = [{{ type = 'box', min = [-99, 0, -99], max = [99, 1, 99], material = 'frosted' }}]"
        ))
    });
    assert_close(mean(&whitted) / mean(&path), 1.0, 0.05);
    whitted.iter().for_each(|red| assert_close(red / mean(&path), 1.0, 0.3));
}
