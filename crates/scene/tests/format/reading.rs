//! Good files, and writing them back.

use proptest::prelude::*;
use raytile_scene::{Background, Color, Document, Form, Names, Scene, Syntax};

use crate::{parse, toml};

const EVERYTHING: &str = include_str!("everything.toml");

#[test]
fn scenes_read_back_equal_from_toml_and_json() {
    let others = ["", "lights = []", "image = { background = 'transparent', depth = 16 }"];
    for text in others.into_iter().chain([EVERYTHING]) {
        let scene = toml(text).scene;
        let json = scene.to_json().unwrap();
        assert_eq!(toml(&scene.to_toml().unwrap()).scene, scene);
        assert_eq!(parse(&json, Syntax::Json).unwrap().scene, scene);
        assert_eq!(serde_json::from_str::<Scene>(&json).unwrap(), scene);
    }
}

#[test]
#[cfg(unix)]
fn a_file_name_that_is_not_unicode_can_be_written() {
    let name: std::ffi::OsString = std::os::unix::ffi::OsStringExt::from_vec(b"\xe9.csg".into());
    let model = Form::Model { file: name.into(), smooth: false, defines: Vec::new() };
    let scene = Scene { objects: vec![model.into()], ..Scene::default() };
    assert!(scene.to_json().unwrap().contains("\u{fffd}.csg"));
}

#[test]
fn every_built_in_type_is_read_as_itself() {
    let scene = toml(EVERYTHING).scene;
    let json = scene.to_json().unwrap();
    for kind in Form::KINDS {
        assert!(json.contains(&format!("\"type\": \"{kind}\"")), "{kind}");
    }
    assert!(!format!("{scene:?}").contains("Custom"));
}

#[test]
fn defaults_are_the_documented_ones() {
    let scene = toml("").scene;
    assert_eq!(scene.image.size, [1280, 960]);
    assert_eq!((scene.camera.up, scene.camera.distance), ([0.0, 1.0, 0.0], 1.0));
    assert_eq!((scene.shutter.interval, scene.shutter.frame_step), ([0.0, 1.0], 1.0));
    assert_eq!((scene.sampling.threshold, scene.sampling.depth), (0.05, 3));
    assert_eq!((scene.lighting.ambient, scene.lighting.depth), (0.1, 16));
    assert_eq!(scene.lights, None);
    assert_eq!(toml("lights = []").scene.lights, Some(Vec::new()));
}

#[test]
fn hex_colours_are_srgb() {
    let background = toml("image.background = '#BC00ff'").scene.image.background;
    assert_eq!(background, Background::Color(Color::Srgb([188, 0, 255])));
    let [r, g, b] = Color::Srgb([188, 0, 255]).linear();
    assert!((r - 0.5029).abs() < 1e-4 && g == 0.0 && b == 1.0);
}

#[test]
fn json_may_have_nulls_a_schema_and_whole_floats() {
    let text = r#"{"$schema": "s.json", "sampling": {"spp": 4.0, "aa": null}, "lights": null}"#;
    assert_eq!(parse(text, Syntax::Json).unwrap().scene, toml("sampling.spp = 4").scene);
}

#[test]
fn files_as_windows_saves_them_read_like_clean_ones() {
    let folder = tempfile::tempdir().unwrap();
    let clean = toml(EVERYTHING).scene;
    for (name, text) in [("a.TOML", EVERYTHING.into()), ("a.json", clean.to_json().unwrap())] {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.as_bytes(), &utf16] {
            let path = folder.path().join(name);
            std::fs::write(&path, bytes).unwrap();
            let document = Document::open(&path, &Names::default()).unwrap();
            assert_eq!((&document.scene, &*document.directory), (&clean, folder.path()));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(400)
    })]

    #[test]
    fn a_damaged_scene_is_read_or_refused_by_name(
        json: bool,
        at: prop::sample::Index,
        length in 0..12_usize,
        patch in r#"[-\[\]{}"=,.0e\n é]{0,3}"#,
    ) {
        let (mut text, syntax) = match json {
            true => (toml(EVERYTHING).scene.to_json().unwrap(), Syntax::Json),
            false => (EVERYTHING.to_owned(), Syntax::Toml),
        };
        let start = at.index(text.len());
        text.replace_range(start..text.len().min(start + length), &patch);
        match parse(&text, syntax) {
            Ok(read) => prop_assert_eq!(toml(&read.scene.to_toml().unwrap()).scene, read.scene),
            Err(error) => prop_assert!(error.place().is_some(), "{}", error),
        }
    }
}
