//! Renders that are killed, interrupted, torn or short of disk go on to the same file.
//!
//! No test depends on the machine's speed. A render of the command is one that would take days,
//! and a render that must stop midway is a [`victim`] that saves often and stops itself.

use std::{
    env, fs,
    num::NonZeroUsize,
    path::Path,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use rand_xoshiro::{
    SplitMix64,
    rand_core::{Rng, SeedableRng},
};
use raytile::{CompiledScene, Output, Renderer, output::Settings};
use signal_hook::{consts::SIGKILL, low_level::raise};

use crate::harness::{Sandbox, repository_file};

const FORMATS: [&str; 4] = ["png", "tif", "exr", "ppm"];
const PIXELS: u64 = 600 * 450;

fn blurred_scene() -> Sandbox {
    let scene = repository_file("scenes/motion-blur.toml");
    Sandbox::with_scene(&scene.replace("[512, 384]", "[600, 450]").replace("spp = 16", "spp = 2"))
}

fn compile(renderer: &Renderer, path: impl AsRef<Path>) -> (CompiledScene, Settings) {
    let scene = renderer.compile(&renderer.open(path).unwrap()).unwrap();
    let settings = renderer.output_settings(&scene, None).unwrap();
    (scene, settings)
}

/// Not a test: the process that [`run_victim`] starts.
#[test]
#[ignore = "other tests run this as a child process"]
fn victim() {
    let Ok(orders) = env::var("RAYTILE_VICTIM") else { return };
    let (name, threads, last): (String, _, u64) = serde_json::from_str(&orders).unwrap();
    let renderer = Renderer::builder().threads(NonZeroUsize::new(threads)).build().unwrap();
    let (scene, mut settings) = compile(&renderer, "scene.toml");
    settings.save_interval = Duration::ZERO;
    let output = Output::create(name.as_ref(), &settings).unwrap();
    let job = renderer.job(&scene).observe(|_, progress| {
        if progress.done >= last {
            raise(SIGKILL).unwrap();
        }
    });
    job.run(&output).unwrap();
}

/// Renders until `pixels` are done and dies there, unless a file first outgrows `limit` blocks of
/// 512 bytes, which fails its write. Returns what the process printed.
fn run_victim(sandbox: &Sandbox, name: &str, threads: usize, pixels: u64, limit: &str) -> String {
    let outcome = Command::new("sh")
        .args(["-c", r#"trap "" XFSZ; ulimit -f "$0"; exec "$@""#, limit])
        .arg(env::current_exe().unwrap())
        .args(["--exact", "resume::victim", "--ignored"])
        .env("RAYTILE_VICTIM", serde_json::to_string(&(name, threads, pixels)).unwrap())
        .env("RUST_BACKTRACE", "0")
        .current_dir(sandbox.path(""))
        .output()
        .unwrap();
    assert!(!outcome.status.success());
    String::from_utf8(outcome.stdout).unwrap()
}

/// Lets the command finish the render, compares it with an unbroken one, and returns the number of
/// pixels resumed.
#[track_caller]
fn finish_and_compare(sandbox: &Sandbox, name: &str) -> u64 {
    let stats = sandbox.stats(&format!("scene.toml -o {name} --threads 2 --tile 48"));
    assert_eq!(sandbox.files(), [name, "scene.toml"]);
    let resumed = fs::read(sandbox.path(name)).unwrap();
    sandbox.run(&format!("render scene.toml -o {name}")).expect_success();
    assert!(resumed == fs::read(sandbox.path(name)).unwrap(), "{name} differs");
    stats["resumed_pixels"].as_u64().unwrap()
}

#[test]
fn killed_at_random_moments() {
    let mut rng = SplitMix64::seed_from_u64(6);
    for format in FORMATS {
        let (sandbox, name) = (blurred_scene(), format!("out.{format}"));
        sandbox.write(&name, "old");
        let mut pixels = 0;
        // One thread, unlike three, is sure to have saved every tile before it dies.
        for threads in [3, 3, 1] {
            pixels += 1 + rng.next_u64() % (PIXELS / 4);
            run_victim(&sandbox, &name, threads, pixels, "unlimited");
            assert_eq!(fs::read(sandbox.path(&name)).unwrap(), b"old");
        }
        assert!(finish_and_compare(&sandbox, &name) >= pixels);
    }
}

#[test]
fn killed_and_then_torn() {
    let mut rng = SplitMix64::seed_from_u64(7);
    for (format, torn) in FORMATS.into_iter().zip(["resume", "draft"].into_iter().cycle()) {
        let (sandbox, name) = (blurred_scene(), format!("out.{format}"));
        run_victim(&sandbox, &name, 1, PIXELS * 4 / 10, "unlimited");
        let torn = format!("{name}.raytile-{torn}");
        let bytes = fs::read(sandbox.path(&torn)).unwrap();
        sandbox.write(&torn, &bytes[..bytes.len() - 1 - rng.next_u64() as usize % 50]);
        assert!(finish_and_compare(&sandbox, &name) > PIXELS * 3 / 10);
    }
}

#[test]
fn a_write_fails() {
    for format in FORMATS {
        let (sandbox, name) = (blurred_scene(), format!("out.{format}"));
        assert!(run_victim(&sandbox, &name, 1, u64::MAX, "200").contains("File too large"));
        assert!(!sandbox.path(&name).exists());
        assert!(finish_and_compare(&sandbox, &name) > 0);
    }
}

/// A picture that takes days to render. A cell is quick, and a band is slow.
const ENDLESS: &str = r#"
    image.size = [16000, 1000000]
    sampling = { aa = "random", spp = 2048 }
    camera = { type = "orthographic", position = [0, 0, 5], direction = [0, 0, -1], viewplane = [0.016, 1] }
    objects = [{ type = "sphere", radius = 2 }]
"#;

/// The command at work on [`ENDLESS`].
struct Endless(Child);

impl Endless {
    /// Returns once the journal holds some cells, and something new.
    fn start(sandbox: &Sandbox) -> Self {
        let journal = || fs::read(sandbox.path("out.png.raytile-resume")).unwrap_or_default();
        let (old, start) = (journal(), Instant::now());
        let log = fs::File::create(sandbox.path("log")).unwrap();
        let mut command = sandbox.command("render scene.toml -o out.png --threads 1");
        let mut running = Self(command.stderr(Stdio::from(log)).spawn().unwrap());
        while journal().len() < 4000 || old.starts_with(&journal()) {
            assert!(running.0.try_wait().unwrap().is_none() && start.elapsed().as_secs() < 300);
            thread::yield_now();
        }
        running
    }

    /// Returns the exit status.
    fn stop(mut self, signal: &str) -> Option<i32> {
        let script = format!("kill -s {signal} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
        self.0.wait().unwrap().code()
    }
}

impl Drop for Endless {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn log(sandbox: &Sandbox) -> String {
    fs::read_to_string(sandbox.path("log")).unwrap()
}

#[test]
fn each_signal_leaves_more_work_saved_and_a_second_render_is_refused() {
    let (sandbox, mut saved) = (Sandbox::with_scene(ENDLESS), 0);
    let (_, settings) = compile(&Renderer::builder().build().unwrap(), sandbox.path("scene.toml"));
    for (signal, status) in [("INT", Some(130)), ("KILL", None), ("TERM", Some(130))] {
        let running = Endless::start(&sandbox);
        let second = sandbox.run("render scene.toml -o out.png --size 8x8");
        second.expect_failure(1, &["another render is writing out.png"]);
        assert_eq!(running.stop(signal), status);
        assert_eq!(log(&sandbox).contains("resuming at"), saved > 0);
        assert_eq!(log(&sandbox).contains("progress is saved"), status.is_some());

        let resumed = Output::create(&sandbox.path("out.png"), &settings).unwrap().resumed_pixels();
        assert!(resumed > saved || resumed == saved && signal == "KILL");
        saved = resumed;
    }
}

#[test]
fn an_edited_mesh_starts_afresh_and_says_where_the_old_work_is() {
    let scene = ENDLESS.replace(r#""sphere", radius = 2"#, r#""mesh", file = "wall.obj""#);
    // Without this, the lighting would follow the mesh's size.
    let scene = format!("lighting.ambient = 0.1\n{scene}");
    let (sandbox, wall) = (Sandbox::with_scene(&scene), "v -9 -9 0\nv 9 -9 0\nv 0 9 0\nf 1 2 3\n");
    sandbox.write("wall.obj", wall);
    Endless::start(&sandbox).stop("KILL");
    // Only the content tells the two files apart.
    let date = fs::metadata(sandbox.path("wall.obj")).unwrap().modified().unwrap();
    sandbox.write("wall.obj", wall.replace("0 9 0", "0 9 4"));
    fs::File::open(sandbox.path("wall.obj")).unwrap().set_modified(date).unwrap();

    let log = sandbox.run("render scene.toml -o out.png --crop 0,0,1,1").stderr;
    assert!(
        log.contains("out.png.raytile-resume") && log.contains("wall.obj has changed"),
        "{log}"
    );
    assert!(!log.contains("resuming at"), "{log}");
}

#[test]
fn no_other_command_for_the_same_output_harms_saved_work() {
    let sandbox = blurred_scene();
    run_victim(&sandbox, "out.png", 1, PIXELS / 2, "unlimited");
    sandbox.run("render scene.toml --size 9x9 --shard 1/1 -o part").expect_success();
    let renders = ["--shard 1/9", "--spp 1", "--size 9x9", "--crop 1,1,9,9", "--frames 1"];
    let renders = renders.map(|options| format!("render scene.toml {options}"));
    for command in renders.into_iter().chain(["merge part".into()]) {
        let outcome = sandbox.run(&format!("{command} -q -o out.png"));
        outcome.expect_warning(&["kB of saved work stay in out.png.raytile-draft"]);
    }
    fs::remove_file(sandbox.path("part")).unwrap();
    assert!(finish_and_compare(&sandbox, "out.png") >= PIXELS / 2);
}

#[test]
fn saved_work_outlives_frames_that_are_appended_to_its_file() {
    let sandbox = Sandbox::with_scene(
        "image.size = [600, 450]\nsampling.aa = 'none'\nobjects = [{ type = 'particles', file = 'a.xyz' }]",
    );
    let frame = |x| format!("2\n\nC 0 0 0\nO {x} 0 0\n");
    sandbox.write("a.xyz", [1.2, 1.3].map(frame).concat());
    run_victim(&sandbox, "out.png", 1, PIXELS / 2, "unlimited");
    sandbox.write("a.xyz", [1.2, 1.3, 1.25].map(frame).concat());
    assert!(sandbox.stats("scene.toml -o out.png")["resumed_pixels"].as_u64() >= Some(PIXELS / 2));
}
