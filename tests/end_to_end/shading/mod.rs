//! Lights, materials and lenses against closed forms, in linear light through the library.

mod caustics;
mod clear;
mod faint_caustics;
mod full_view;
mod glass;
mod highlights;
mod lights;
mod path;
mod picture;
mod sky;
mod specks;
mod surfaces;

use raytile::{Image, Renderer, Stats, scene::Syntax};

type Rgba = [f32; 4];

fn render(scene: &str) -> (Vec<Rgba>, Stats) {
    let renderer = Renderer::builder().build().unwrap();
    let document = renderer.parse(scene, Syntax::Toml, "scene.toml");
    let scene = renderer.compile(&document.unwrap_or_else(|error| panic!("{error}"))).unwrap();
    let image = Image::new(scene.rect());
    let stats = renderer.job(&scene).run(&image).unwrap();
    (image.into_pixels(), stats)
}

/// The mean of many samples along one ray. `scene` has no `camera`, `sampling` or image size.
fn along(origin: [f64; 3], direction: [f64; 3], scene: &str) -> Rgba {
    let scene = format!(
        r#"
        image.size = [1, 1]
        camera = {{ type = "orthographic", position = {origin:?}, direction = {direction:?}, up = [1, 2, 3], viewplane = [1e-6, 1e-6] }}
        sampling = {{ aa = "multi-jitter", spp = 4096, filter = "box" }}
        {scene}"#
    );
    render(&scene).0[0]
}

/// The start of a scene in which only the background and the material `glow` give light.
const DARK: &str = "
    lights = []
    lighting.ambient = 0
    materials.glow = { color = 0, emission = 1 }";

const DOWN: [f64; 3] = [0.0, -1.0, 0.0];

#[track_caller]
fn assert_close(found: impl Into<f64>, expected: f64, tolerance: f64) {
    let found = found.into();
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}
