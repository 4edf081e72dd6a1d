//! Image files through the public interface, read back by independent decoders.

mod decode;
mod formats;
mod merge;
mod replace;
mod resume;

use std::{fs, num::NonZeroUsize, path::Path};

use raytile_math::{Rect, Rgba};
use raytile_output::{Key, Output, Settings};
use raytile_scheduler::{Schedule, Sink, Stopped, thread_pool};

/// Not aligned with cells, and several blocks in every format.
const REGION: Rect = Rect { x: 5, y: 21, width: 300, height: 290 };

const STREAMED: [&str; 4] = ["a.png", "a.tif", "a.exr", "a.ppm"];

/// A ramp, noise that passes 1, and a constant, under several coverages.
fn pixel(x: u32, y: u32) -> Rgba {
    let noise = ((x * 7919 + y).wrapping_mul(0x9e37_79b9) >> 20) as f32 / 3000.0;
    let alpha = [1.0, 0.5, 0.0, 0.25][(y / 10 % 4) as usize];
    [x as f32 / 320.0 * alpha, noise * alpha, 0.5 * alpha, alpha]
}

fn keyed(seed: &str) -> Settings {
    let key = Some(Key::default().with("the seed", seed));
    Settings { key, description: format!("seed {seed}"), ..Settings::new(REGION) }
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    thread_pool(NonZeroUsize::new(threads)).unwrap().install(work)
}

fn render(sink: &dyn Sink, schedule: &Schedule<'_>, threads: usize) -> Result<(), Stopped> {
    on_threads(threads, || {
        schedule.run(
            sink,
            || (),
            |(), cell, _, pixels| {
                *pixels =
                    std::array::from_fn(|i| pixel(cell.x + i as u32 % 16, cell.y + i as u32 / 16));
                Ok(())
            },
        )
    })
}

/// Renders the rest of an image, and returns the file's bytes.
fn complete(output: Output, path: &Path) -> Vec<u8> {
    render(&output, &Schedule::default(), 2).unwrap();
    output.finish().unwrap();
    fs::read(path).unwrap()
}

fn write(path: &Path, settings: &Settings) -> Vec<u8> {
    complete(Output::create(path, settings).unwrap(), path)
}

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}
