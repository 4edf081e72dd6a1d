//! GIF, and MP4 and WebM through a stand-in for `ffmpeg` or, in `.ci/run`, the real one.

use std::{fs, process::Command};

use image::RgbaImage;

use crate::{
    harness::{Outcome, Sandbox},
    picture::Picture,
};

const SCENE: &str = "image = { size = [41, 31], background = '#3060a0' }
camera = { position = [0, 0, 9] }
objects = [{ type = 'sphere', radius = 2, color = '#d08030', velocity = [0.3, 0, 0] }]";

/// Writes its input to its last argument, and fails if that is more than `MOST` bytes.
const STAND_IN: &str = r#"for last; do :; done; cat > "$last"
[ "$(wc -c < "$last")" -le "$MOST" ] || { echo 'disk on fire' >&2; exit 1; }"#;
const FRAME_BYTES: usize = 41 * 31 * 4;

fn stills(sandbox: &Sandbox) -> [Picture; 3] {
    sandbox.run("render scene.toml --frames 0..2 -o #.png").expect_success();
    [0, 1, 2].map(|frame| sandbox.picture(&format!("{frame}.png")))
}

#[test]
fn a_gif_holds_the_frames_at_their_times() {
    let sandbox = Sandbox::with_scene(SCENE);
    sandbox.run("render scene.toml --frames 0..2 -o a.gif").expect_success();
    assert_eq!(sandbox.files(), ["a.gif", "scene.toml"]);

    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let decoder = options.read_info(fs::File::open(sandbox.path("a.gif")).unwrap()).unwrap();
    let frames = Vec::from_iter(decoder.into_iter().map(Result::unwrap));
    assert_eq!(Vec::from_iter(frames.iter().map(|frame| frame.delay)), [3, 4, 3]);
    for (frame, still) in frames.into_iter().zip(stills(&sandbox)) {
        let frame = Picture(RgbaImage::from_raw(41, 31, frame.buffer.into()).unwrap());
        assert!(frame.rms_from(&still) < 3.0, "{}", frame.rms_from(&still));
        assert_eq!(frame.rgb(0, 0), [0x30, 0x60, 0xa0]);
    }
}

#[test]
fn a_movie_that_cannot_be_made_is_refused_before_any_ray() {
    let sandbox = Sandbox::with_scene(SCENE);
    sandbox.run("render scene.toml -o a.gif").expect_failure(2, &["--frames"]);
    sandbox.run("render scene.toml --fps 5").expect_failure(2, &[".gif"]);
    sandbox.run("render scene.toml --frames 0..2 --fps 60 -o a.gif").expect_failure(1, &["50"]);
    for (program, phrase) in
        [(sandbox.path("none"), "FFMPEG"), (sandbox.stand_in("ffmpeg", STAND_IN), "on fire")]
    {
        let mut command = sandbox.command("render scene.toml --frames 0..2 -o a.mp4");
        let outcome = Outcome::of(command.env("FFMPEG", program).env("MOST", "0"));
        outcome.expect_failure(1, &[phrase]);
        assert!(!outcome.stderr.contains("samples"));
    }
    assert_eq!(sandbox.files(), ["ffmpeg", "scene.toml", "script"]);
}

#[test]
fn a_failed_encoder_leaves_the_old_movie_and_the_frames() {
    let sandbox = Sandbox::with_scene(SCENE);
    let (ffmpeg, name) = (sandbox.stand_in("ffmpeg", STAND_IN), "-it's a:\"%d\" $(x).webm");
    sandbox.write(name, "old");
    let film = |options: &str, frames: usize| {
        let mut command = sandbox.command(&format!("render scene.toml --frames 0..2 {options}"));
        command.arg(format!("--output={name}")).env("FFMPEG", &ffmpeg);
        Outcome::of(command.env("MOST", (frames * FRAME_BYTES).to_string()))
    };
    film("", 1).expect_failure(1, &["on fire"]);
    assert_eq!(fs::read(sandbox.path(name)).unwrap(), b"old");
    // A film with other settings leaves those frames alone.
    film("--seed 5", 3).expect_success();
    assert_eq!(film("", 3).stderr.matches("already rendered").count(), 3);
    assert_eq!(sandbox.files(), [name, "ffmpeg", "scene.toml", "script"]);
    let expected = stills(&sandbox).map(|still| still.0.into_raw()).concat();
    assert!(fs::read(sandbox.path(name)).unwrap() == expected);
}

#[test]
#[ignore = "needs ffmpeg"]
fn with_real_ffmpeg_a_movie_plays_back_its_frames() {
    let sandbox = Sandbox::with_scene(SCENE);
    for name in ["-it's a:%d.mp4", "-it's a:%d.webm"] {
        let film = |options: &str| {
            let mut command =
                sandbox.command(&format!("render scene.toml --frames 0..2 {options}"));
            Outcome::of(command.arg(format!("--output={name}"))).expect_success();
        };
        film("--set image.background=transparent");
        film("");
        let mut play = Command::new("ffmpeg");
        play.arg("-y").arg("-i").args([name, "back%d.png"].map(|it| sandbox.path(it)));
        Outcome::of(&mut play).expect_success();
        for (number, still) in (1..).zip(stills(&sandbox)) {
            let frame = sandbox.picture(&format!("back{number}.png")).crop([0, 0, 41, 31]);
            assert!(frame.rms_from(&still) < 10.0, "{name}: {}", frame.rms_from(&still));
            assert_eq!(frame.crop([0, 0, 2, 2]).count_unlike(&still.crop([0, 0, 2, 2]), 4), 0);
        }
        assert!(!sandbox.path("back4.png").exists());
    }
}
