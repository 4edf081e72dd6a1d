//! Compiling, observing and cancelling through the library.

use std::{
    sync::{Arc, Mutex, mpsc},
    thread,
};

use raytile::{
    CompiledScene, Document, Error, Image, Rect, Registry, Renderer, Scene, SimdLevel,
    math::{RayPacket, SamplePacket},
    plugin::{Camera, NoKeys},
    scene::Syntax,
};

use crate::harness::{Sandbox, repository_file};

fn motion_blur() -> (Renderer, Document) {
    let renderer = Renderer::builder().build().unwrap();
    let text = repository_file("scenes/motion-blur.toml");
    let mut document = renderer.parse(&text, Syntax::Toml, "scene.toml").unwrap();
    document.scene.resize([101, 67]);
    (renderer, document)
}

#[test]
fn a_spawned_render_reports_each_pixel_once_from_other_threads() {
    let (renderer, document) = motion_blur();
    let scene = renderer.compile(&document).unwrap();
    let (image, caller) = (Arc::new(Image::new(scene.rect())), thread::current().id());
    let seen = Arc::new(Mutex::new(vec![None; 101 * 67]));

    let canvas = seen.clone();
    let job = renderer.job(&scene).observe(move |tile, progress| {
        assert!(thread::current().id() != caller && progress.done <= progress.total);
        for (y, row) in (tile.rect.y..).zip(tile.rows()) {
            for (x, pixel) in (tile.rect.x..).zip(row) {
                assert_eq!(canvas.lock().unwrap()[(y * 101 + x) as usize].replace(*pixel), None);
            }
        }
    });
    let meter = job.meter();
    let stats = job.spawn(image.clone()).wait().unwrap();

    assert_eq!([stats.camera_rays, meter.read().camera], [101 * 67 * 16; 2]);
    let seen: Vec<_> = seen.lock().unwrap().iter().map(|pixel| pixel.unwrap()).collect();
    assert_eq!(seen, *image.pixels());
}

#[test]
fn an_environment_as_the_background_must_exist() {
    let renderer = Renderer::builder().build().unwrap();
    let compile = |more: &str| -> Result<CompiledScene, Error> {
        let text = format!("image.background = 'environment'\n{more}");
        renderer.compile(&renderer.parse(&text, Syntax::Toml, "scene.toml")?)
    };
    let message = compile("").err().unwrap().to_string();
    assert!(message.contains("there is no `lighting.environment` to show"), "{message}");
    assert!(compile("lighting.environment = 1").is_ok());
}

/// A camera that tells the length of each batch.
#[derive(Debug)]
struct Telltale(mpsc::Sender<usize>);

impl Camera for Telltale {
    fn rays(&self, _: SimdLevel, _: [u32; 2], samples: &[SamplePacket], _: &mut [RayPacket]) {
        _ = self.0.send(samples.len());
    }
}

#[test]
fn a_camera_gets_at_most_sixteen_packets_under_path_too() {
    let ((telltale, batches), mut registry) = (mpsc::channel(), Registry::default());
    registry.add_camera("telltale", move |NoKeys {}, _, _| Ok(Telltale(telltale.clone())));
    let renderer = Renderer::builder().registry(registry).build().unwrap();
    let text = "image.size = [16, 16]\ncamera.type = 'telltale'\nlighting.model = 'path'\n\
        sampling = { aa = 'sobol', spp = 64 }\nobjects = [{ type = 'sphere', radius = 1 }]";
    let document = renderer.parse(text, Syntax::Toml, "scene.toml").unwrap();
    renderer.render(&renderer.compile(&document).unwrap()).unwrap();
    assert_eq!(batches.try_iter().max(), Some(16));
}

#[test]
fn cancelling_stops_within_a_cell_and_reports_none_of_it() {
    let ((telltale, batches), mut registry) = (mpsc::channel(), Registry::default());
    registry.add_camera("telltale", move |NoKeys {}, _, _| Ok(Telltale(telltale.clone())));
    let renderer = Renderer::builder().registry(registry).build().unwrap();
    let (_, mut document) = motion_blur();
    document.scene.camera.kind = "telltale".into();
    document.scene.sampling.spp = Some(raytile::MAX_SPP);
    let scene = renderer.compile(&document).unwrap();
    let busy_cell = Arc::new(Image::new(Rect { x: 48, y: 32, width: 16, height: 16 }));
    let (sender, tiles) = mpsc::channel();
    let running = renderer
        .job(&scene)
        .observe(move |tile, _| sender.send(tile.rect).unwrap())
        .spawn(busy_cell);

    batches.recv().unwrap();
    running.cancel();
    assert!(matches!(running.wait(), Err(Error::Cancelled)));
    assert_eq!(tiles.iter().count(), 0);
}

#[test]
fn only_a_change_of_objects_or_time_rebuilds_geometry() {
    type Edit = fn(&mut Scene);
    let edits: [(Edit, bool); 6] = [
        (|scene| scene.camera.position = Some([0.2, 0.0, 0.0]), true),
        (|scene| scene.sampling.aa = Some("grid".into()), true),
        (|scene| scene.lights = None, true),
        (|scene| scene.resize([50, 50]), true),
        (|scene| scene.objects[0].translate = [0.1, 0.0, 0.0], false),
        (|scene| scene.shutter.interval = [0.0, 1.0], false),
    ];
    let (renderer, mut document) = motion_blur();
    let pixels = |scene: &CompiledScene| renderer.render(scene).unwrap().into_pixels();
    let mut compiler = renderer.compiler();
    let mut before = compiler.compile(&document).unwrap();
    for (index, (edit, keeps_geometry)) in edits.into_iter().enumerate() {
        edit(&mut document.scene);
        let after = compiler.compile(&document).unwrap();
        assert_eq!(after.shares_geometry_with(&before), keeps_geometry, "edit {index}");
        assert!(pixels(&after) != pixels(&before), "edit {index}");
        assert!(pixels(&after) == pixels(&renderer.compile(&document).unwrap()), "edit {index}");
        before = after;
    }
}

#[test]
fn a_model_file_that_changes_is_read_again() {
    let (renderer, sandbox) = (Renderer::builder().build().unwrap(), Sandbox::new());
    let mut compiler = renderer.compiler();
    sandbox.write("atoms.xyz", "1\n\nC 0 0 0\n");
    let document = compiler.open_model(sandbox.path("atoms.xyz"), &Default::default()).unwrap();
    assert_eq!(compiler.compile(&document).unwrap().summary().particles, 1);
    sandbox.write("atoms.xyz", "2\n\nC 0 0 0\nO 1 0 0\n");
    assert_eq!(compiler.compile(&document).unwrap().summary().particles, 2);
}

#[test]
fn a_bad_edit_or_region_is_an_error() {
    let (renderer, mut document) = motion_blur();
    let scene = renderer.compile(&document).unwrap();
    let outside = Image::new(Rect { x: 100, y: 0, width: 2, height: 2 });
    assert!(matches!(renderer.job(&scene).run(&outside), Err(Error::Crop { .. })));

    document.scene.sampling.spp = Some(0);
    assert!(renderer.compile(&document).err().unwrap().to_string().contains("sampling.spp"));
}
