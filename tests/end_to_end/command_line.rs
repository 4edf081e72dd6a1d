//! Arguments, messages, exit statuses and files.

use std::fs;

use crate::harness::{Sandbox, repository_file};

fn motion_blur() -> Sandbox {
    Sandbox::with_scene(&repository_file("scenes/motion-blur.toml"))
}

#[test]
fn the_output_is_named_after_the_input_and_nothing_else_is_left() {
    let sandbox = motion_blur();
    let outcome = sandbox.run("render scene.toml --size 40x30");
    assert!(outcome.stderr.contains("scene.png") && !outcome.stderr.contains('\x1b'));
    assert_eq!(outcome.expect_success(), "");
    assert_eq!(sandbox.files(), ["scene.png", "scene.toml"]);
    assert_eq!(sandbox.picture("scene.png").size(), [40, 30]);
}

#[test]
fn the_extension_picks_the_format() {
    let sandbox = motion_blur();
    let png = sandbox.render("scene.toml --size 128x96");
    for (name, magic, error) in [("a.ppm", &b"P6"[..], 0.0), ("a.JPG", b"\xff\xd8", 8.0)] {
        let outcome = sandbox.run(&format!("render scene.toml --size 128x96 --quiet -o {name}"));
        assert_eq!((outcome.status, outcome.stderr.as_str()), (Some(0), ""));
        assert!(fs::read(sandbox.path(name)).unwrap().starts_with(magic));
        assert!(sandbox.picture(name).rms_from(&png) <= error, "{name}");
    }
}

#[test]
fn stats_count_samples_and_time_each_phase() {
    let sandbox = motion_blur();
    let stats = sandbox.stats("scene.toml --size 200x150 --spp 5 --threads 3 --simd baseline");
    let number = |key: &str| stats[key].as_u64().unwrap();
    assert_eq!([number("width"), number("height"), number("threads")], [200, 150, 3]);
    assert_eq!(stats["simd"], "baseline");
    assert_eq!([number("camera_rays"), number("resumed_pixels")], [200 * 150 * 5, 0]);
    assert!(number("secondary_rays") > 0 && number("culled_rays") > 0);
    assert!(number("secondary_rays") + number("culled_rays") < number("camera_rays"));
    let seconds = |key: &str| stats["seconds"][key].as_f64().unwrap();
    assert!(seconds("load") + seconds("build") + seconds("render") <= seconds("total"));
}

#[test]
fn wrong_usage_exits_with_2() {
    let sandbox = motion_blur();
    for (options, phrase) in [
        ("--size 0x10", "--size"),
        ("--size 640", "--size"),
        ("--size 2000000x1", "--size"),
        ("--aa jiter", "jitter"),
        ("--filter gauss", "gaussian"),
        ("--lighting phong", "diffuse"),
        ("--spp 0", "--spp"),
        ("--threads 0", "--threads"),
        ("--threads 1000000", "--threads"),
        ("--tile 0", "--tile"),
        ("--simd mmx", "baseline"),
        ("--shutter 1,0", "--shutter"),
        ("--shutter 0,nan", "--shutter"),
        ("--shutter 0,1e300", "--shutter"),
        ("--crop 0,0,0,5", "--crop"),
        ("--crop 500,0,13,5", "512"),
        ("--crop 4294967295,0,2,2", "512"),
    ] {
        sandbox.run(&format!("render scene.toml {options}")).expect_failure(2, &[phrase]);
    }
    sandbox.run("").expect_failure(2, &["Usage"]);
    sandbox.run("example motion-blurr").expect_failure(2, &["motion-blur"]);
    assert_eq!(sandbox.files(), ["scene.toml"]);
}

#[test]
fn a_failure_names_its_cause_and_keeps_the_old_output() {
    let sandbox = Sandbox::with_scene("[image]\nsise = [4, 4]");
    sandbox.write("scene.png", "old");
    sandbox.run("render scene.toml").expect_failure(1, &["scene.toml:2", "sise", "size"]);
    sandbox.run("render absent.toml -o scene.png").expect_failure(1, &["absent.toml"]);
    assert_eq!(fs::read(sandbox.path("scene.png")).unwrap(), b"old");
}

#[test]
fn an_unwritable_file_fails_before_a_render_that_would_never_end() {
    let sandbox = motion_blur();
    let endless = "render scene.toml --size 4000x3000 --spp 1000000";
    sandbox.run(&format!("{endless} -o absent/a.png")).expect_failure(1, &["absent"]);
    sandbox.run(&format!("{endless} --stats absent/a.json")).expect_failure(1, &["absent"]);
    sandbox.run(&format!("{endless} --stats scene.toml")).expect_failure(2, &["scene.toml"]);
    assert_eq!(sandbox.files(), ["scene.toml"]);
}

#[cfg(unix)]
#[test]
fn an_interrupt_exits_with_130_and_keeps_the_old_output() {
    use std::{
        io::{BufRead, BufReader},
        process::{Command, Stdio},
    };
    let sandbox = motion_blur();
    sandbox.write("scene.png", "old");
    // The warning that a PNG has no floats comes once the draft is open.
    let scene = repository_file("scenes/motion-blur.toml");
    sandbox.write("scene.toml", scene.replace("[image]", "[image]\ndepth = 'float'"));
    let mut child =
        sandbox.command("render scene.toml --spp 1000000").stderr(Stdio::piped()).spawn().unwrap();
    let mut messages = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(messages.next().unwrap().unwrap().contains("no float samples"));
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(fs::read(sandbox.path("scene.png")).unwrap(), b"old");
}

#[test]
fn every_scene_of_the_repository_is_built_in_and_renders_anywhere() {
    let sandbox = Sandbox::new();
    let list = sandbox.run("example").expect_success();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scenes")).unwrap() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        let Some(name) = file.strip_suffix(".toml") else { continue };
        assert!(list.contains(name), "`raytile example` lacks {name}");
        let text = sandbox.run(&format!("example {name}")).expect_success();
        assert_eq!(text, repository_file(&format!("scenes/{file}")));
        sandbox.write(&file, text);
        let picture = sandbox.render(&format!("{file} --size 32x24 --spp 1"));
        assert!(picture.count(picture.rgb(0, 0)) < 32 * 24, "{name} is blank");
    }
}

#[test]
fn check_summarises_without_rendering() {
    let sandbox = motion_blur();
    let summary = sandbox.run("check scene.toml").expect_success();
    for phrase in ["512 x 384", "multi-jitter", "bounds", "memory"] {
        assert!(summary.contains(phrase), "no `{phrase}` in:\n{summary}");
    }
    assert_eq!(sandbox.files(), ["scene.toml"]);
}

#[test]
fn help_has_examples_and_shells_have_completions() {
    let sandbox = Sandbox::new();
    for command in ["", "render", "check", "example", "bench", "completions"] {
        assert!(sandbox.run(&format!("{command} --help")).expect_success().contains("Examples:"));
    }
    for shell in ["bash", "zsh", "fish"] {
        assert!(
            sandbox.run(&format!("completions {shell}")).expect_success().contains("multi-jitter")
        );
    }
}

#[test]
fn a_scene_with_the_wrong_extension_is_told_the_right_ones() {
    let sandbox = Sandbox::new();
    for name in ["scene", "scene.toml.txt"] {
        sandbox.write(name, "objects = []");
        sandbox.run(&format!("render {name}")).expect_failure(1, &[name, ".toml or .json", "OBJ"]);
    }
}

#[test]
fn stats_overwrite_no_picture_and_no_model() {
    let sandbox = Sandbox::with_scene(r#"objects = [{ type = "mesh", file = "a.obj" }]"#);
    let mesh = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    sandbox.write("a.obj", mesh);
    for options in
        ["-o new.png --stats ./new.png", "--frames 0..1 -o #.png --stats 1.png", "--stats a.obj"]
    {
        let outcome = sandbox.run(&format!("render scene.toml --size 8x8 {options}"));
        outcome.expect_failure(2, &["overwrite"]);
    }
    assert_eq!(fs::read_to_string(sandbox.path("a.obj")).unwrap(), mesh);
}

#[cfg(target_os = "linux")]
#[test]
fn many_threads_fit_in_a_limited_address_space() {
    let sandbox = motion_blur();
    let outcome = std::process::Command::new("sh")
        .args([
            "-c",
            r#"ulimit -v 8000000 && exec "$0" render scene.toml --size 64x48 --threads 256"#,
        ])
        .arg(crate::harness::BINARY)
        // What glibc allows on a machine of 128 processors.
        .env("MALLOC_ARENA_MAX", "1024")
        .current_dir(sandbox.path(""))
        .output()
        .unwrap();
    assert!(outcome.status.success(), "{}", String::from_utf8_lossy(&outcome.stderr));
}
