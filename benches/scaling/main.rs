//! Simulates a render on more workers than this machine has.
//!
//!     cargo run --release --example scaling -- scenes/motion-blur.toml 40000x25000 big.png
//!
//! It renders the image for real, timing every tile, encoding and write, and then replays those
//! times through the scheduler's own [`Queue`](raytile_scheduler::Queue).

mod measure;
mod replay;

use std::{
    env,
    error::Error,
    path::Path,
    time::{Duration, Instant},
};

use raytile::{Output, Renderer, Sink};

use crate::{measure::Stopwatch, replay::simulate};

const WORKERS: [usize; 3] = [16, 64, 256];

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [scene, size, path] = &arguments[..] else { return Err("give SCENE WxH OUTPUT".into()) };
    let (width, height) = size.split_once('x').ok_or("give the size as WxH")?;

    let start = Instant::now();
    let renderer = Renderer::builder().build()?;
    let mut document = renderer.open(scene)?;
    document.scene.resize([width.parse()?, height.parse()?]);
    let scene = renderer.compile(&document)?;
    let mut settings = renderer.output_settings(&scene, None)?;
    // Save as many times as 64 workers would.
    settings.save_interval = settings.save_interval * 64 / renderer.threads() as u32;
    let output = Output::create(Path::new(path), &settings)?;
    let (blocks, opening) = (output.blocks(), start.elapsed());

    let stopwatch = Stopwatch::new(&output, renderer.threads());
    let measured =
        opening + Duration::from_secs_f64(renderer.job(&scene).run(&stopwatch)?.seconds.render);
    let times = stopwatch.into_times();
    let start = Instant::now();
    output.finish()?;
    let closing = start.elapsed();

    let serial = (opening + closing).as_secs_f64();
    let [render, encode, write] = times.totals();
    println!(
        "render {render:.2} s, encode {encode:.2} s, write {write:.3} s, serial {serial:.4} s"
    );
    let (threads, measured) = (renderer.threads(), (measured + closing).as_secs_f64());
    println!("{threads} workers: {measured:.3} s measured");
    let alone = serial + render + encode + write;
    for workers in [threads].into_iter().chain(WORKERS) {
        let seconds = serial + simulate(blocks, &times, workers);
        let efficiency = 100.0 * alone / (seconds * workers as f64);
        println!("{workers} workers: {seconds:.3} s simulated, {efficiency:.1}% efficiency");
    }
    Ok(())
}
