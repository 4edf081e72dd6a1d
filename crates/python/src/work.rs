//! One call of `render`, on the thread that works.

use std::{
    path::PathBuf,
    sync::{Mutex, MutexGuard},
    time::Instant,
};

use raytile::{CameraMatrices, CompiledScene, Export, Image, Monitor, Rect, Renderer, Stats};
use raytile_cli::costs::Costs;
use serde::Serialize;

use crate::{
    failure::{Failure, Result},
    kept::{Kept, Request},
    options::Options,
    pixels::Storage,
    watch::Watch,
};

/// All that Python hears of a render, but for its pixels.
#[derive(Default, Serialize)]
pub struct Report {
    stats: Stats,
    /// The matrices of each frame.
    cameras: Vec<Option<[Vec<[f64; 4]>; 2]>>,
    notes: Vec<String>,
    cost_table: Option<String>,
    storage: Option<Storage>,
}

pub struct Rendered {
    pub report: Report,
    pub image: Option<Image>,
    pub files: Vec<PathBuf>,
}

pub fn render(
    renderer: &Renderer,
    kept: &Mutex<Option<Kept>>,
    request: &Request,
    watch: &Watch,
) -> Result<Rendered> {
    let Options { output, render } = &*request.options;
    let export = Export { input: request.input.name().into(), ..output.export(render.crop) };
    check_outputs(&export)?;
    let mut kept = lock(kept);
    watch.check()?;

    let (start, json) = (Instant::now(), output.prepare()?);
    let (document, compiler) = kept.get_or_insert_with(|| Kept::new(renderer)).open(request)?;
    let reading = start.elapsed();
    let (mut report, mut files, mut image) = (Report::default(), Vec::new(), None);
    let frames = export.frames.clone().unwrap_or(0..=0);
    let mut compile = |frame: Option<u32>| -> Result<CompiledScene> {
        watch.check()?;
        let scene = compiler.compile_frame(document, frame)?;
        output.spare(json.as_ref(), &export, frame, &scene)?;
        report.add(&scene, scene.matrices(&document.scene.camera), scene.region(export.crop)?);
        watch.warn(scene.warnings());
        watch.begin_frame(frame.unwrap_or(0) - frames.start(), frames.size_hint().0);
        if export.output.is_some() {
            watch.begin_writing()?;
            files.push(export.path(frame.unwrap_or(0))?);
        }
        Ok(scene)
    };
    let monitor = Costs::new(output.costs.clone(), watch.clone());
    if export.output.is_some() {
        report.stats = export.run(renderer, compile, &monitor)?;
    } else {
        let scene = compile(export.frames.as_ref().map(|frames| *frames.start()))?;
        let settings = renderer.output_settings(&scene, export.crop)?;
        let image = image.insert(renderer.install(|| blank_image(&settings))?);
        report.stats = monitor.prepare(&export.input, renderer.job(&scene)).run(image)?;
        report.storage = Some(Storage::from(settings));
    }

    report.cost_table = monitor.finish(renderer, &document.scene)?;
    report.stats.seconds.load += reading.as_secs_f64();
    report.stats.seconds.total = start.elapsed().as_secs_f64();
    json.map_or(Ok(()), |json| json.write(&report.stats))?;
    files.dedup();
    Ok(Rendered { report, image, files })
}

/// Wrong usage is told before a large input is read.
fn check_outputs(export: &Export) -> Result<()> {
    let needs_file = |what| Err(Failure::Usage(format!("{what} needs --output")));
    match export {
        Export { output: None, shard: Some(_), .. } => needs_file("--shard"),
        Export { output: None, frames: Some(frames), .. } if frames.start() != frames.end() => {
            needs_file("a film of several --frames, or a --turntable,")
        }
        _ => Ok(export.path(0).map(drop)?),
    }
}

/// What a panic has left behind is not to be trusted.
fn lock(kept: &Mutex<Option<Kept>>) -> MutexGuard<'_, Option<Kept>> {
    kept.lock().unwrap_or_else(|poisoned| {
        kept.clear_poison();
        let mut guard = poisoned.into_inner();
        *guard = None;
        guard
    })
}

/// Asks for the memory first, since an allocation that fails would end the interpreter.
fn blank_image(settings: &raytile::output::Settings) -> Result<Image> {
    let region @ Rect { width, height, .. } = settings.region;
    let pixel = 16
        + 32 * u64::from(!settings.passes.is_empty())
        + 48 * u64::from(settings.denoise.is_some());
    let mut probe = Vec::<u8>::new();
    if probe.try_reserve_exact((pixel * region.area()).try_into().unwrap_or(usize::MAX)).is_err() {
        let advice = "give `output`, which streams to a file";
        return Err(Failure::Memory(format!(
            "a `size` of {width} x {height} does not fit in memory; {advice}"
        )));
    }
    drop(std::hint::black_box(probe));
    Ok(Image::in_parallel(region, settings.passes))
}

impl Report {
    fn add(&mut self, scene: &CompiledScene, matrices: Option<CameraMatrices>, region: Rect) {
        self.cameras.push(matrices.map(|CameraMatrices { world_to_camera, camera_to_pixel }| {
            let [x, y, w] = camera_to_pixel;
            // Pixels count from the corner of the crop.
            let less =
                |row: [f64; 4], edge: u32| [0, 1, 2, 3].map(|at| row[at] - f64::from(edge) * w[at]);
            [world_to_camera.into(), vec![less(x, region.x), less(y, region.y), w]]
        }));
        for note in scene.notes() {
            if !self.notes.contains(note) {
                self.notes.push(note.clone());
            }
        }
    }
}
