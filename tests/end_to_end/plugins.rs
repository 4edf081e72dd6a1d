//! The plug-ins of `examples/plugins`, which use the public API alone.

#[path = "../../examples/plugins/seams/mod.rs"]
mod seams;

use std::collections::HashSet;

use raytile::{Error, Image, Renderer, Stats, scene::Syntax};

use crate::{harness::repository_file, picture::Picture};

fn example() -> String {
    repository_file("examples/plugins/scene.toml").replace("[1200, 400]", "[240, 80]")
}

fn render(text: &str) -> Result<(Picture, Stats), Error> {
    let renderer = Renderer::builder().registry(seams::registry()).build()?;
    let scene = renderer.compile(&renderer.parse(text, Syntax::Toml, "scene.toml")?)?;
    let image = Image::new(scene.rect());
    let stats = renderer.job(&scene).run(&image)?;
    Ok((Picture::of(&image), stats))
}

#[test]
fn the_shape_acts_in_booleans_like_eight_half_spaces() {
    let mut built_in = example();
    for radius in [1.5, 1.45] {
        let face = |octant: u32| {
            let normal = [0, 1, 2].map(|axis| if octant >> axis & 1 == 0 { 1.0 } else { -1.0 });
            let point = normal.map(|part| part * radius / 3.0);
            format!(r#"{{ type = "halfspace", point = {point:?}, normal = {normal:?} }}"#)
        };
        let faces: Vec<String> = (0..8).map(face).collect();
        built_in = built_in.replace(
            &format!(r#"type = "octahedron", radius = {radius}"#),
            &format!(r#"type = "intersection", of = [{}]"#, faces.join(", ")),
        );
    }
    assert!(!built_in.contains(r#""octahedron""#));
    let error = render(&example()).unwrap().0.rms_from(&render(&built_in).unwrap().0);
    assert!(error < 0.5, "{error}");
}

#[test]
fn the_camera_spreads_angles_evenly() {
    let flat = example().replace("model = \"toon\"\nbands = 4", "model = \"ambient\"");
    let (picture, _) = render(&flat).unwrap();
    // The bead is 60° to the left, and below the horizon; the cage's top is straight ahead.
    assert_eq!(picture.rgb(40, 42), [0x17, 0xbe, 0xbb]);
    assert_eq!(picture.rgb(120, 16), [0xe4, 0x57, 0x2e]);
    assert_eq!(picture.rgb(80, 39), [0xbf, 0xe3, 0xf2]);
    assert_eq!(picture.rgb(80, 40), [0xf2, 0xe8, 0xcf]);
}

#[test]
fn the_strategy_takes_four_samples_and_the_model_shades_in_bands() {
    assert_eq!(render(&example()).unwrap().1.camera_rays, 4 * 240 * 80);
    let (aliased, _) = render(&example().replace("rotated-grid", "none")).unwrap();
    let colors: HashSet<[u8; 3]> = aliased.pixels().map(|pixel| pixel.2).collect();
    // Seven paints in four bands and shadow, and the sky.
    assert!((15..=7 * 5 + 1).contains(&colors.len()), "{}", colors.len());
}

#[test]
fn mistakes_in_the_keys_of_plugins_are_shown_with_their_line() {
    for (right, wrong, phrase) in [
        ("span = 180", "span = 500", "from 1 to 360"),
        ("bands = 4", "bnads = 4", "`bands`"),
        ("radius = 1.45", "radius = -1", "positive"),
        ("\"rotated-grid\"", "\"rotatedgrid\"", "`rotated-grid`"),
    ] {
        let scene = example().replace(right, wrong);
        let line = 1 + scene.lines().position(|line| line.contains(wrong)).unwrap();
        let message = render(&scene).err().unwrap().to_string();
        assert!(message.contains(phrase), "{message}");
        assert!(message.contains(&format!("scene.toml:{line}:")), "{message}");
    }
}
