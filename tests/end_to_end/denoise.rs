//! `--denoise`. The ignored tests need Intel Open Image Denoise 2; `.ci/run` runs them.

use std::{
    fs,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
};

use raytile::{CancelToken, Denoiser, Error, Export, Job, Monitor, Passes, Renderer, Sink};

use crate::{
    harness::{Sandbox, repository_file},
    passes::Planes,
    picture::Picture,
};

/// Soft shadows and occlusion at four samples.
const GRAINY: &str = r#"
    image = { size = [160, 120], background = 1 }
    camera = { position = [0, 2, 6], look_at = [0, 0.7, 0] }
    sampling = { aa = "sobol", spp = 4 }
    lighting = { ambient = 0.4, occlusion_distance = 5 }
    lights = [{ type = "directional", direction = [-1, -1, -0.3], angle = 40, intensity = 0.7 }]
    objects = [
        { type = "box", min = [-3, -1, -2], max = [3, 0, 3], color = 0.7 },
        { type = "sphere", center = [-1, 0.8, 0], radius = 0.8, color = [0.8, 0.2, 0.1] },
        { type = "box", min = [0.4, 0, -0.5], max = [1.6, 1.2, 0.7], color = [0.2, 0.4, 0.8] },
    ]
"#;

fn read(sandbox: &Sandbox, name: &str) -> Vec<u8> {
    fs::read(sandbox.path(name)).unwrap()
}

#[test]
fn without_the_library_only_shards_render() {
    let sandbox = Sandbox::with_scene(GRAINY);
    let run = |arguments| {
        let output = sandbox.command(arguments).env("RAYTILE_OIDN", "./absent").output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    assert_eq!(run("render scene.toml --denoise --shard 1/1 -o part").0, Some(0));
    // The first would take days.
    for arguments in ["render scene.toml --denoise --size 900000x900000", "merge part -o out.png"] {
        let (status, message) = run(arguments);
        assert_eq!(status, Some(1));
        assert!(message.contains("conda-forge openimagedenoise") && message.contains("absent"));
    }
    assert_eq!(sandbox.files(), ["part", "scene.toml"]);
}

#[test]
#[ignore = "needs Open Image Denoise"]
fn error_falls_in_every_format_and_the_background_stays_exact() {
    let sandbox = Sandbox::with_scene(GRAINY);
    let (truth, noisy) = (sandbox.render("scene.toml --spp 512"), sandbox.render("scene.toml"));
    let clean = sandbox.render("scene.toml --denoise");
    let errors = [clean.rms_from(&truth), noisy.rms_from(&truth)];
    assert!(errors[0] < 0.5 * errors[1], "{errors:?}");
    clean.crop([0, 0, 160, 10]).assert_same(&truth.crop([0, 0, 160, 10]), "the background");
    for format in ["ppm", "jpg", "tif", "exr"] {
        sandbox.run(&format!("render scene.toml --denoise -o a.{format}")).expect_success();
    }
    sandbox.picture("a.ppm").assert_same(&clean, "PPM");
    assert!(sandbox.picture("a.jpg").rms_from(&clean) < 2.0);
    assert_eq!(Planes::open(&sandbox, "a.exr").names(), "B G R");
    assert_eq!(sandbox.files(), ["a.exr", "a.jpg", "a.ppm", "a.tif", "picture.png", "scene.toml"]);
}

#[test]
#[ignore = "needs Open Image Denoise"]
fn brightness_and_passes_do_not_change_the_result() {
    let render = |keys, options| {
        let scene = GRAINY.replace("background = 1", &format!(r#"depth = "float", {keys}"#));
        Planes::render(&Sandbox::with_scene(&scene), options)
    };
    let usual = render("exposure = 0", "--denoise");
    let bright = render("exposure = 12", "--denoise --passes depth,normal");
    for (usual, bright) in usual.get("G").into_iter().zip(bright.get("G")) {
        assert!((bright / 4096.0 - usual).abs() < 1e-3, "{bright} for {usual}");
    }
    let noisy = render("exposure = 0", "--passes depth,normal");
    assert!(["Z", "normal.X"].iter().all(|name| bright.get(name) == noisy.get(name)));

    // Roll-off comes last, and once.
    let rolled = render("exposure = 12, rolloff = true", "--denoise").get("G");
    for (rolled, bright) in rolled.into_iter().zip(bright.get("G")).filter(|pair| pair.1 > 0.6) {
        assert!((rolled - (1.0 - 0.16 / (bright - 0.2))).abs() < 1e-4, "{rolled} for {bright}");
    }
}

#[test]
#[ignore = "needs Open Image Denoise"]
fn blurred_coverage_is_denoised_and_solid_coverage_kept() {
    let scene = GRAINY.replace("background = 1", r#"background = "transparent""#);
    let moving = scene.replace("[-1, 0.8, 0],", "[-2, 2, 0], velocity = [2, 0, 0],");
    let sandbox = Sandbox::with_scene(&moving);
    let [truth, noisy, clean] =
        ["--spp 512", "", "--denoise"].map(|options| Planes::render(&sandbox, options).get("A"));
    let error = |alphas: &[f32]| alphas.iter().zip(&truth).map(|(a, b)| (a - b).powi(2)).sum();
    let errors: [f32; 2] = [error(&clean), error(&noisy)];
    assert!(errors[0] < 0.5 * errors[1], "{errors:?}");
    // Where few samples hit, most pixels see only background, and must still get their share.
    let faint = |alphas: &[f32]| -> f32 {
        let pairs = alphas.iter().zip(&truth).take(35 * 160);
        pairs.filter(|pair| (0.05..0.15).contains(pair.1)).map(|pair| pair.0).sum()
    };
    assert!(faint(&clean) > 0.8 * faint(&truth), "{} for {}", faint(&clean), faint(&truth));
    assert_eq!([clean[159], clean[110 * 160 + 80]], [0.0, 1.0]);
}

#[test]
#[ignore = "needs Open Image Denoise"]
fn a_merge_denoises_with_whatever_guides_the_parts_have() {
    let sandbox = Sandbox::with_scene(GRAINY);
    let merge = |of_shards: &str, of_merge: &str| {
        for shard in 1..=2 {
            let command = format!("render scene.toml {of_shards} --shard {shard}/2 -o {shard}");
            sandbox.run(&command).expect_success();
        }
        sandbox.run(&format!("merge 1 2 {of_merge} -o merged.png"))
    };
    let direct = sandbox.render("scene.toml --denoise");
    merge("--denoise", "").expect_success();
    assert!(read(&sandbox, "merged.png") == read(&sandbox, "picture.png"));
    merge("--passes normal,albedo", "--denoise").expect_warning(&["only guide"]);
    sandbox.picture("merged.png").assert_same(&direct, "guides as passes");
    merge("", "--denoise").expect_warning(&["lack the normal and albedo"]);
    let noisy = sandbox.render("scene.toml");
    assert!(sandbox.picture("merged.png").rms_from(&direct) < 0.7 * noisy.rms_from(&direct));
}

#[test]
#[ignore = "needs Open Image Denoise"]
fn the_library_denoises_in_memory() {
    let (sandbox, renderer) = (Sandbox::with_scene(GRAINY), Renderer::builder().build().unwrap());
    let expected = sandbox.render("scene.toml --denoise");
    let mut document = renderer.open(sandbox.path("scene.toml")).unwrap();
    document.scene.image.passes = Passes::GUIDES;
    let noisy = renderer.render(&renderer.compile(&document).unwrap()).unwrap();
    let clean = Denoiser::new(&renderer).unwrap().denoise(&noisy, CancelToken::default()).unwrap();
    Picture::of(&clean).assert_same(&expected, "afterwards");

    (document.scene.image.passes, document.scene.image.denoise) = (Passes::NONE, true);
    let clean = renderer.render(&renderer.compile(&document).unwrap()).unwrap();
    Picture::of(&clean).assert_same(&expected, "at once");
    assert!(clean.passes().is_empty());
}

/// Cancels once the render has come to its end, and the denoiser has given its first tile.
struct StopsTheDenoiser(Arc<AtomicU32>);

impl Monitor for StopsTheDenoiser {
    fn prepare<'a>(&self, _: &Path, job: Job<'a>) -> Job<'a> {
        let (ends, cancel) = (self.0.clone(), CancelToken::default());
        let is_denoising = ends.load(Ordering::SeqCst) > 0;
        job.cancel_with(cancel.clone()).observe(move |_, progress| {
            ends.fetch_add(u32::from(progress.done == progress.total), Ordering::SeqCst);
            if is_denoising {
                cancel.cancel();
            }
        })
    }
}

#[test]
#[ignore = "needs Open Image Denoise"]
fn an_interrupted_denoiser_resumes_without_tracing_and_its_work_is_spared() {
    let scene = GRAINY.replace("[160, 120], background = 1", "[900, 40], denoise = true");
    let (sandbox, renderer) = (Sandbox::with_scene(&scene), Renderer::builder().build().unwrap());
    let scene = renderer.compile(&renderer.open(sandbox.path("scene.toml")).unwrap()).unwrap();
    sandbox.run("render scene.toml -o whole.png").expect_success();
    for is_damaged in [false, true] {
        let export = Export { output: Some(sandbox.path("out.png")), ..Export::default() };
        let monitor = StopsTheDenoiser(Arc::default());
        let stopped = export.run::<Error>(&renderer, |_| Ok(scene.clone()), &monitor);
        assert!(matches!(stopped, Err(Error::Cancelled)));
        sandbox
            .run("render scene.toml -o out.png --seed 1")
            .expect_warning(&["yet to be denoised"]);
        if is_damaged {
            let mut saved = fs::read_dir(sandbox.path("out.png.raytile-saved")).unwrap();
            let noisy = saved.next().unwrap().unwrap().path();
            let mut bytes = fs::read(&noisy).unwrap();
            let middle = bytes.len() / 2;
            bytes[middle] ^= 1;
            fs::write(noisy, bytes).unwrap();
        }
        assert_eq!(sandbox.stats("scene.toml -o out.png")["camera_rays"] != 0, is_damaged);
        assert!(read(&sandbox, "out.png") == read(&sandbox, "whole.png"));
        assert_eq!(sandbox.files(), ["out.png", "scene.toml", "whole.png"]);
    }
}

#[test]
#[ignore = "needs Open Image Denoise"]
fn the_room_at_16_samples_denoised_beats_128() {
    let sandbox = Sandbox::with_scene(&repository_file("scenes/room.toml"));
    let render =
        |options| sandbox.render(&format!("scene.toml --size 160x160 --aa sobol {options}"));
    // Its own noise is independent of both, and so adds the same to each.
    let reference = render("--spp 256 --seed 9");
    let errors = ["--spp 16 --denoise", "--spp 128"].map(|it| render(it).rms_from(&reference));
    assert!(errors[0] < errors[1], "{errors:?}");
}

#[test]
#[ignore = "needs Open Image Denoise"]
fn a_legend_over_the_model_stays_sharp() {
    let sandbox = Sandbox::with_scene(
        r#"
        image.size = [320, 240]
        camera = { position = [0, 0, 3], look_at = [0, 0, 0] }
        sampling = { aa = "sobol", spp = 2 }
        objects = [{ type = "particles", file = "a.xyz", radius = 2, legend = true }]
        "#,
    );
    sandbox.write("a.xyz", "2\n\nO -0.5 0 0\nN 0.5 0 0\n");
    let (plain, noisy) =
        (sandbox.render("scene.toml --set objects.0.legend=false"), sandbox.render("scene.toml"));
    let is_covered = |x: u32, y: u32| plain.rgb(x, y) != noisy.rgb(x, y);
    let clean = sandbox.render("scene.toml --denoise");
    let inner: Vec<_> = (2..318)
        .flat_map(|x| (2..238).map(move |y| (x, y)))
        .filter(|&(x, y)| is_covered(x - 2, y - 2) && is_covered(x + 2, y + 2))
        .collect();
    assert!(inner.len() > 300 && inner.iter().all(|&(x, y)| clean.rgb(x, y) == noisy.rgb(x, y)));
}
