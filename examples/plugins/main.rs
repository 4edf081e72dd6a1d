//! Adds a shape, a strategy, a lighting model and a camera to raytile, and renders a scene that
//! names them: `cargo run --release --example plugins` writes `plugins.png`.

mod seams;

use raytile::{Error, Output, Renderer, scene::Syntax};

fn main() -> Result<(), Error> {
    let renderer = Renderer::builder().registry(seams::registry()).build()?;
    let document = renderer.parse(include_str!("scene.toml"), Syntax::Toml, "scene.toml")?;
    let scene = renderer.compile(&document)?;

    let output = Output::create("plugins.png".as_ref(), &renderer.output_settings(&scene, None)?)?;
    renderer.job(&scene).run(&output)?;
    Ok(output.finish()?)
}
