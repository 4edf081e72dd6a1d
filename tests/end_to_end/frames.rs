//! `--frames`.

use std::fs;

use crate::harness::Sandbox;

/// A white square that moves ten pixels a frame, through a closed shutter.
const SLIDE: &str = r#"
image = { size = [40, 10], background = 0 }
camera = { type = "orthographic", position = [2, 0, 5], direction = [0, 0, -1], viewplane = [4, 1] }
shutter = { interval = [0, 0], frame_step = 0.5 }
sampling = { aa = "none" }
lighting = { model = "ambient" }
objects = [{ type = "box", min = [0, -1, -1], max = [1, 1, 0], velocity = [2, 0, 0], color = 1 }]
"#;

#[test]
fn each_frame_shifts_the_shutter_and_has_its_own_file() {
    let sandbox = Sandbox::with_scene(SLIDE);
    let stats = sandbox.stats("scene.toml --frames 1..3 -o f##.png");
    assert_eq!(stats["camera_rays"], 3 * 400);
    assert_eq!(sandbox.files(), ["f01.png", "f02.png", "f03.png", "scene.toml"]);
    for frame in 1..=3 {
        for (x, _, color) in sandbox.picture(&format!("f0{frame}.png")).pixels() {
            assert_eq!(color[0], if x / 10 == frame { 255 } else { 0 }, "frame {frame}");
        }
    }
}

#[test]
fn a_framing_camera_holds_still_whichever_frames_are_rendered() {
    let sandbox = Sandbox::with_scene(&SLIDE.replace("position = [2, 0, 5], ", ""));
    sandbox.run("render scene.toml --frames 0..1").expect_success();
    let left_edge = |name| sandbox.picture(name).pixels().position(|pixel| pixel.2[0] > 0);
    assert_eq!([left_edge("scene-0000.png"), left_edge("scene-0001.png")], [Some(15), Some(25)]);
    sandbox
        .render("scene.toml --frames 1")
        .assert_same(&sandbox.picture("scene-0001.png"), "alone");
}

#[test]
fn frame_k_of_a_particle_file_is_its_frame_k() {
    let sandbox = Sandbox::with_scene(&format!(
        "{}objects = [{{ type = \"particles\", file = \"run.xyz\", radius = 0.4, color = 1 }}]",
        &SLIDE[..SLIDE.find("objects").unwrap()]
    ));
    sandbox.write("run.xyz", ["0.5", "3.5", "1.5"].map(|x| format!("1\n\nC {x} 0 0\n")).concat());
    sandbox.run("render scene.toml --frames 0..2").expect_success();
    for (frame, x) in [5, 35, 15].into_iter().enumerate() {
        let picture = sandbox.picture(&format!("scene-000{frame}.png"));
        assert_eq!(picture.crop([x - 5, 0, 10, 10]).count([255; 3]), 52, "frame {frame}");
        assert_eq!(picture.count([255; 3]), 52, "frame {frame}");
    }
    // Running out of frames is an error, but the frames before it are whole.
    sandbox.run("render scene.toml --frames 2..3 -o f#.png").expect_failure(1, &["run.xyz", "3"]);
    sandbox.picture("f2.png").assert_same(&sandbox.picture("scene-0002.png"), "the last frame");
}

#[test]
fn frames_that_would_share_a_file_are_refused() {
    let sandbox = Sandbox::with_scene(SLIDE);
    sandbox.run("render scene.toml --frames 0..1 -o a.png").expect_failure(2, &["####"]);
    sandbox.run("render scene.toml --frames 2..1").expect_failure(2, &["--frames"]);
}

#[test]
fn a_rerun_keeps_the_frames_of_the_same_scene_and_settings() {
    let sandbox = Sandbox::with_scene(SLIDE);
    let rendered = |options: &str| {
        let stats = sandbox.stats(&format!("scene.toml --frames 0..3 {options}"));
        stats["camera_rays"].as_u64().unwrap() / 400
    };
    assert_eq!(rendered(""), 4);
    assert_eq!(rendered("--threads 1"), 0);
    fs::remove_file(sandbox.path("scene-0001.png")).unwrap();
    fs::copy(sandbox.path("scene-0000.png"), sandbox.path("scene-0002.png")).unwrap();
    assert_eq!(rendered(""), 2);
    assert_eq!(rendered("--seed 1"), 4);
    sandbox.write("scene.toml", SLIDE.replace("color = 1", "color = 0.5"));
    assert_eq!(rendered("--seed 1"), 4);
}
