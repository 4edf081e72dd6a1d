//! `--passes`: depth, object, normal and albedo.

use std::{collections::BTreeMap, fs, num::NonZeroUsize, time::Duration};

use exr::prelude::{FlatSamples, read_first_flat_layer_from_file};
use raytile::{
    CancelToken, Output, Pass, Registry, Renderer, Sink, math::Vector, output::Settings,
};

use crate::harness::{Sandbox, repository_file};

const ALL: &str = "--passes depth,object,normal,albedo";

/// A ball that crosses the origin at mid-shutter, before a wall that leaves the top open.
const BALL: &str = r#"
    image = { size = [90, 60], background = 0.5, exposure = 1 }
    camera = { position = [0, 0, 500], look_at = [0, 0, 0], fov = 40 }
    shutter = { interval = [1, 1] }
    [[objects]]
    type = "box"
    min = [-900, -900, -210]
    max = [900, 100, -200]
    color = [0.1, 0.2, 0.9]
    [[objects]]
    type = "sphere"
    center = [-30, 0, 0]
    radius = 100
    velocity = [30, 0, 0]
    color = [0.8, 0.4, 0.2]
"#;

/// The channels of an OpenEXR file.
pub struct Planes(BTreeMap<String, FlatSamples>);

impl Planes {
    #[track_caller]
    pub fn render(sandbox: &Sandbox, options: &str) -> Self {
        sandbox.run(&format!("render scene.toml -o out.exr {options}")).expect_success();
        Self::open(sandbox, "out.exr")
    }

    pub fn open(sandbox: &Sandbox, name: &str) -> Self {
        let layer = read_first_flat_layer_from_file(sandbox.path(name)).unwrap().layer_data;
        let channels = layer.channel_data.list.into_iter();
        Self(channels.map(|channel| (channel.name.to_string(), channel.sample_data)).collect())
    }

    pub fn names(&self) -> String {
        self.0.keys().cloned().collect::<Vec<_>>().join(" ")
    }

    pub fn get(&self, name: &str) -> Vec<f32> {
        self.0[name].values_as_f32().collect()
    }
}

/// The depth, object and normal at the centre of each pixel of [`BALL`].
fn truth(is_parallel: bool, eye: f64) -> impl Iterator<Item = (f64, f32, Vector)> {
    (0..90 * 60).map(move |pixel| {
        let place = Vector::new(f64::from(pixel % 90) - 44.5, 29.5 - f64::from(pixel / 90), 0.0);
        let (origin, direction) = match is_parallel {
            true => (place * 5.0 + Vector::z() * eye, -Vector::z()),
            false => (Vector::z() * eye, place * (182.0 / eye / 30.0) - Vector::z()),
        };
        let nearest = -origin.dot(&direction) / direction.norm_squared();
        let chord =
            (1e4 - (origin + direction * nearest).norm_squared()) / direction.norm_squared();
        if chord > 0.0 {
            let depth = nearest - chord.sqrt();
            (depth, 2.0, (origin + direction * depth) / 100.0)
        } else if (origin + direction * (eye + 200.0)).y < 100.0 {
            (eye + 200.0, 1.0, Vector::z())
        } else {
            (f64::INFINITY, 0.0, Vector::zeros())
        }
    })
}

fn ball_seen_from(is_parallel: bool, eye: f64, more: &str) -> Sandbox {
    let field = match is_parallel {
        true => r#"type = "orthographic", viewplane = [450, 300]"#.into(),
        false => format!("fov = {}", 2.0 * (182.0 / eye).atan().to_degrees()),
    };
    let scene = BALL.replace("fov = 40", &(field + more));
    Sandbox::with_scene(&scene.replace("[0, 0, 500]", &format!("[0, 0, {eye}]")))
}

#[test]
fn depth_and_object_are_those_of_the_pixel_lens_and_shutter_centres() {
    for (is_parallel, eye, lens) in
        [(false, 500.0, ""), (false, 500.0, ", aperture = 40"), (false, 1e6, ""), (true, 500.0, "")]
    {
        let sandbox = ball_seen_from(is_parallel, eye, lens);
        let planes = Planes::render(&sandbox, "--passes object,depth --shutter 0,2 --spp 4");
        assert_eq!(planes.names(), "B G R Z id");
        assert!(matches!(planes.0["R"], FlatSamples::F16(_)));
        assert!(matches!(planes.0["Z"], FlatSamples::F32(_)));
        assert!(matches!(planes.0["id"], FlatSamples::U32(_)));
        let found = planes.get("Z").into_iter().zip(planes.get("id"));
        for ((z, id), (depth, object, _)) in found.zip(truth(is_parallel, eye)) {
            let z = f64::from(z);
            assert!(z == depth || (z / depth - 1.0).abs() < 2e-5, "{eye}{lens}: {z} for {depth}");
            assert_eq!(id, object);
        }
    }
}

#[test]
fn normals_are_in_the_scenes_axes() {
    let planes = Planes::render(&ball_seen_from(false, 500.0, ""), "--passes normal --aa none");
    for (axis, name) in Pass::Normal.channels().iter().enumerate() {
        for (found, (.., normal)) in planes.get(name).into_iter().zip(truth(false, 500.0)) {
            assert!((f64::from(found) - normal[axis]).abs() < 1e-3, "{name}: {found}, {normal}");
        }
    }
}

#[test]
fn every_strategy_filters_albedo_as_it_would_an_unlit_picture_and_keeps_its_colours() {
    let dimmed = Sandbox::with_scene(&format!("sampling = {{ clamp = 0.3 }}\n{BALL}"));
    let unlit = Sandbox::with_scene(&BALL.replace("0.5, exposure = 1", "0"));
    for aa in Registry::default().strategy_names() {
        let options = format!("--aa {aa} --shutter 0,2 --noise 0.03");
        let with = Planes::render(&dimmed, &format!("{options} {ALL}"));
        let without = Planes::render(&dimmed, &options);
        let flat = Planes::render(&unlit, &format!("{options} --lighting ambient"));
        for name in ["R", "G", "B"] {
            assert!(with.get(name) == without.get(name), "{aa} {name}");
            assert!(with.get(&format!("albedo.{name}")) == flat.get(name), "{aa} albedo.{name}");
        }
    }
}

#[test]
fn crops_shards_and_tiles_have_the_same_passes() {
    let sandbox = Sandbox::with_scene(&repository_file("scenes/motion-blur.toml"));
    let options = format!("{ALL} --size 300x70 --aa auto --spp 32");
    let whole = Planes::render(&sandbox, &format!("{options} --threads 1"));
    let options = format!("{options} --crop 3,5,290,60");
    let crop = Planes::render(&sandbox, &format!("{options} --threads 3 --tile 48"));
    for name in whole.0.keys() {
        let whole = whole.get(name);
        let rows = whole.chunks(300).skip(5).take(60).flat_map(|row| &row[3..293]);
        assert!(rows.eq(&crop.get(name)), "{name}");
    }
    for shard in 1..=3 {
        let command = format!("render scene.toml {options} --shard {shard}/3 -o {shard}");
        sandbox.run(&command).expect_success();
    }
    sandbox.run("merge 3 1 2 -o merged.exr").expect_success();
    let read = |name| fs::read(sandbox.path(name)).unwrap();
    assert!(read("merged.exr") == read("out.exr"));
    sandbox.run("merge 3 1 2 -o merged.png").expect_failure(1, &["cannot hold passes"]);
}

#[test]
fn a_file_resumes_with_its_passes_and_memory_holds_the_same() {
    let scene = BALL.replace("exposure = 1", r#"depth = "float", passes = ["normal", "object"]"#);
    let sandbox = Sandbox::with_scene(&scene.replace("[90, 60]", "[400, 60]"));
    let renderer = Renderer::builder().threads(NonZeroUsize::new(1)).build().unwrap();
    let scene = renderer.compile(&renderer.open(sandbox.path("scene.toml")).unwrap()).unwrap();
    let settings = renderer.output_settings(&scene, None).unwrap();
    let settings = Settings { save_interval: Duration::ZERO, ..settings };
    let output = Output::create(&sandbox.path("out.exr"), &settings).unwrap();
    let cancel = CancelToken::default();
    let job = renderer.job(&scene).cancel_with(cancel.clone()).observe(|_, progress| {
        if progress.done > 18_000 {
            cancel.cancel();
        }
    });
    assert!(job.run(&output).is_err() && output.suspend());
    assert!(sandbox.stats("scene.toml -o out.exr")["resumed_pixels"].as_u64().unwrap() > 18_000);

    let (planes, image) = (Planes::open(&sandbox, "out.exr"), renderer.render(&scene).unwrap());
    assert_eq!(image.passes(), vec![Pass::Object, Pass::Normal].into());
    let pixels = image.pass_pixels();
    assert!(pixels.iter().map(|pixel| pixel.object as f32).eq(planes.get("id")));
    assert!(pixels.iter().map(|pixel| pixel.normal[1]).eq(planes.get("normal.Y")));
}

#[test]
fn a_format_without_passes_and_an_unknown_pass_are_refused() {
    let sandbox = Sandbox::with_scene(BALL);
    for format in ["png", "jpg", "tif", "ppm"] {
        let command = format!("render scene.toml --passes depth -o out.{format}");
        sandbox.run(&command).expect_failure(1, &["cannot hold passes (depth)", ".exr"]);
    }
    assert_eq!(sandbox.files(), ["scene.toml"]);
    sandbox.run("render scene.toml --passes depth,normals").expect_failure(2, &["'normal'"]);
    sandbox.write("scene.toml", BALL.replace("exposure = 1", r#"passes = ["dept"]"#));
    sandbox.run("render scene.toml").expect_failure(1, &["scene.toml:2", "depth"]);
}
