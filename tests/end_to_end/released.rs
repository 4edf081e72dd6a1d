//! Programs that follow the docs of release 0.1.0, or today's, must compile.

#[expect(clippy::duplicate_mod, dead_code, reason = "the example keeps this module to itself")]
#[path = "../../examples/plugins/seams/octahedron.rs"]
mod octahedron;

use std::sync::Arc;

use raytile::{
    CancelToken, Denoiser, Error, Export, Image, Pass, Passes, Registry,
    scene::{
        ModelView,
        models::{Array, Arrays, Contents, Items},
    },
};

use self::octahedron::Octahedron;
use crate::harness::repository_file;

/// The snippets of `docs/library.md`. Never edit one that has been released.
#[rustfmt::skip]
#[expect(unused, reason = "it only has to compile")]
fn snippets() -> Result<(), Error> {
    // Released in 0.1.0.
    use raytile::{Output, Renderer};

    let renderer = Renderer::builder().build()?;
    let mut document = renderer.open("scene.toml")?;
    document.scene.resize([1920, 1080]);
    let scene = renderer.compile(&document)?;

    let output = Output::create("scene.png".as_ref(), &renderer.output_settings(&scene, None)?)?;
    let stats = renderer.job(&scene).run(&output)?;
    output.finish()?;

    let image = Arc::new(Image::new(scene.rect()));
    let running = renderer
        .job(&scene)
        .observe(|tile, progress| println!("{:?}: {} of {}", tile.rect, progress.done, progress.total))
        .spawn(image.clone());

    running.cancel();
    assert!(matches!(running.wait(), Ok(_) | Err(Error::Cancelled)));

    let mut registry = Registry::default();
    registry.add_shape("octahedron", |shape: Octahedron| Ok(shape));
    let renderer = Renderer::builder().registry(registry).build()?;

    // Released in 0.2.0.
    let mut compiler = renderer.compiler();
    let view = ModelView { is_animated: true, ..ModelView::default() };
    let document = compiler.open("melt.dump.gz", &view)?;
    let export = Export { input: "melt.dump.gz".into(), frames: Some(0..=99), ..Export::default() };
    export.run(&renderer, |frame| compiler.compile_frame(&document, frame), &())?;

    let image = Image::with_passes(scene.rect(), vec![Pass::Depth, Pass::Normal].into());
    renderer.job(&scene).run(&image)?;
    let depths: Vec<f32> = image.pass_pixels().iter().map(|pixel| pixel.depth).collect();

    let denoiser = Denoiser::new(&renderer)?;
    let noisy = Image::with_passes(scene.rect(), Passes::GUIDES);
    renderer.job(&scene).run(&noisy)?;
    let clean = denoiser.denoise(&noisy, CancelToken::default())?;

    let (mut document, count, coordinates) = (document, 1, vec![0.0; 3]);
    let positions = Array::new(vec![count, 3], Items::Single(coordinates));
    let keyed = [("positions", positions)].into();
    let arrays = Arrays { contents: Contents::Particles, keyed, columns: Default::default() };
    document.models.insert("dots".into(), arrays.into());
    Ok(())
}

#[test]
fn every_snippet_of_the_docs_is_compiled_here() {
    let compiled = include_str!("released.rs").replace("\n    ", "\n");
    for block in repository_file("docs/library.md").split("```rust\n").skip(1) {
        let (snippet, _) = block.split_once("```").unwrap();
        assert!(compiled.contains(snippet), "add this to `snippets`:\n{snippet}");
    }
}

#[test]
fn the_example_plug_ins_are_those_of_the_release() {
    let seams = ["mod", "octahedron", "panorama", "rotated_grid", "toon"];
    let files = seams.map(|name| format!("seams/{name}.rs")).into_iter();
    let text: String = (files.chain(["main.rs".into(), "scene.toml".into()]))
        .map(|file| repository_file(&format!("examples/plugins/{file}")))
        .collect();
    let digest =
        text.bytes().fold(0_u32, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
    assert_eq!(digest, 580_406_115, "to change the example, first keep a released copy under test");
}
