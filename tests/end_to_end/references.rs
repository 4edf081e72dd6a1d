//! The example scenes agree with pictures that independent renderers made of them.

use std::path::Path;

use crate::{
    harness::{render, repository_file},
    picture::Picture,
};

#[track_caller]
fn assert_matches_reference(name: &str, options: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/end_to_end/references");
    let reference = Picture::open(&folder.join(format!("{name}.reference.png")));
    let scene = repository_file(&format!("scenes/{name}.toml"));
    let error =
        render(&scene, &format!("--aa multi-jitter --spp 1024 {options}")).rms_from(&reference);
    assert!(error <= 1.0, "{name} is {error} levels RMS from its reference");
}

#[test]
fn motion_blur() {
    assert_matches_reference("motion-blur", "");
}

#[test]
fn still_life() {
    assert_matches_reference("still-life", "--size 320x240");
}
