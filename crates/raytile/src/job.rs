//! One render of a compiled scene: run it here, or on a thread of its own.

use std::{
    panic,
    sync::Arc,
    thread::{self, JoinHandle},
};

use raytile_math::{CELL, Rect};
use raytile_output::Image;
use raytile_scheduler::{CancelToken, Progress, Schedule, Sink, Tile};

use crate::{
    CompiledScene, Denoiser, Error, Passes, Profile, RayMeter, Renderer, Seconds, Stats,
    overview::WholePicture, passes::PassWorker, profile::Profiler, usage::Stopwatch,
    worker::Worker,
};

/// A render that has yet to start. [`Renderer::job`] makes one.
///
/// The [`Sink`] decides which pixels are rendered, so a crop is a sink with a smaller region.
#[must_use]
pub struct Job<'a> {
    renderer: Renderer,
    scene: CompiledScene,
    cancel: CancelToken,
    meter: RayMeter,
    observer: Option<Box<Observer<'a>>>,
    profile: Option<Profile>,
}

type Observer<'a> = dyn Fn(Tile<'_>, Progress) + Send + Sync + 'a;

impl Renderer {
    /// Renders the whole picture into memory, with the passes that the scene asks for.
    ///
    /// # Errors
    /// As [`Job::run`].
    pub fn render(&self, scene: &CompiledScene) -> Result<Image, Error> {
        let image = self.install(|| Image::in_parallel(scene.rect(), scene.passes()));
        self.job(scene).run(&image)?;
        Ok(image)
    }

    /// Prepares a render that can be watched, cancelled, or sent to any sink.
    pub fn job<'a>(&self, scene: &CompiledScene) -> Job<'a> {
        let (renderer, scene, meter) = (self.clone(), scene.clone(), RayMeter::new(self.threads()));
        Job {
            renderer,
            scene,
            cancel: CancelToken::default(),
            meter,
            observer: None,
            profile: None,
        }
    }
}

impl<'a> Job<'a> {
    /// Calls `observer` with each finished tile, on the worker that rendered it.
    pub fn observe(self, observer: impl Fn(Tile<'_>, Progress) + Send + Sync + 'a) -> Self {
        Self { observer: Some(Box::new(observer)), ..self }
    }

    /// Lets `token` stop the render. Workers look at it before every batch of rays.
    pub fn cancel_with(self, token: CancelToken) -> Self {
        Self { cancel: token, ..self }
    }

    /// Adds the render's rays and time to `profile`. That slows it, and changes no pixel.
    pub fn profile(self, profile: &Profile) -> Self {
        Self { profile: Some(profile.clone()), ..self }
    }

    /// A view of the render's ray counts, to read while it runs.
    pub fn meter(&self) -> RayMeter {
        self.meter.clone()
    }

    /// Fills `sink` on the renderer's threads, and returns when it is full.
    ///
    /// A scene with `image.denoise` is first rendered into memory, at 48 bytes a pixel, and the
    /// observer sees those noisy tiles. An [`Export`](crate::Export) uses the disk instead.
    ///
    /// # Errors
    /// If the render is cancelled, the sink fails, the sink's region is not within the image, or
    /// the denoiser is wanted and missing.
    pub fn run(self, sink: &dyn Sink) -> Result<Stats, Error> {
        let denoising = self.scene.pipeline().output.denoise;
        let Some(denoising) = denoising.filter(|_| !sink.is_denoised_later()) else {
            return self.trace(sink, sink.is_denoised_later());
        };
        let denoiser = Denoiser::new(&self.renderer)?;
        let region = self.scene.region(Some(sink.blocks().region()))?;
        let passes = sink.passes().union(Passes::GUIDES);
        let noisy = self.renderer.install(|| Image::in_parallel(region, passes));
        let (mut stats, start) = (self.trace(&noisy, true)?, Stopwatch::start());
        denoiser.run(&noisy, denoising, sink, &Schedule { observer: None, ..self.schedule() })?;
        stats.seconds.add_rendering(&start);
        Ok(stats)
    }

    pub(crate) fn schedule(&self) -> Schedule<'_> {
        let scene = self.scene.pipeline();
        Schedule {
            seed: scene.seed,
            frame: scene.geometry.frame.into(),
            tile: self.renderer.tile(),
            cancel: self.cancel.clone(),
            observer: self.observer.as_deref().map(|observer| observer as _),
        }
    }

    fn trace(&self, sink: &dyn Sink, is_denoised_later: bool) -> Result<Stats, Error> {
        let start = Stopwatch::start();
        let (scene, level, blocks) = (self.scene.pipeline(), self.renderer.level(), sink.blocks());
        let (image, region) = (self.scene.rect(), self.scene.region(Some(blocks.region()))?);
        let resumed_pixels = sink.resumed().pixels(&blocks);

        let schedule = self.schedule();
        let new_worker = || {
            let index = rayon::current_thread_index().expect("workers belong to the pool");
            let profiler =
                self.profile.as_ref().map(|profile| Box::new(Profiler::new(profile, region)));
            let pass_worker = PassWorker::new(scene, level, &self.cancel, sink.passes());
            (
                Worker::new(scene, level, &self.cancel, profiler, is_denoised_later),
                pass_worker,
                self.meter.slot(index),
            )
        };
        self.renderer.install(|| {
            scene.lighting.prepare(&WholePicture::new(scene, level, &self.cancel));
            schedule.run_with_passes(sink, new_worker, |state, cell, rng, pixels, passes| {
                let (worker, pass_worker, slot) = state;
                let rect = cell.rect().intersection(image).expect("the region is in the image");
                let rows = pixels.as_chunks_mut::<{ CELL as usize }>().0;
                // The schedule sees a cancellation for itself, and discards the cell.
                if let Some(pass_worker) = pass_worker {
                    _ = pass_worker.render(rect, rng, passes);
                }
                if worker.render(rect, rng, rows.try_into().expect("cells are square")).is_ok() {
                    slot.publish(worker.counts);
                }
                Ok(())
            })
        })?;
        Ok(self.stats(region, resumed_pixels, [start.wall(), start.cpu()]))
    }

    /// Renders nothing, and counts `region` as finished by an earlier run.
    ///
    /// # Errors
    /// If the job has been cancelled.
    pub fn skip(self, region: Rect) -> Result<Stats, Error> {
        if self.cancel.is_cancelled() {
            return Err(Error::Cancelled);
        }
        Ok(self.stats(region, region.area(), [0.0; 2]))
    }

    fn stats(&self, region: Rect, resumed_pixels: u64, [render, tracing]: [f64; 2]) -> Stats {
        let (rays, Seconds { load, build, cpu, .. }) = (self.meter.read(), self.scene.seconds());
        Stats {
            width: region.width,
            height: region.height,
            threads: self.renderer.threads(),
            simd: self.renderer.level().name().into(),
            camera_rays: rays.camera,
            culled_rays: rays.culled,
            secondary_rays: rays.secondary,
            resumed_pixels,
            seconds: Seconds {
                load,
                build,
                render,
                total: load + build + render,
                cpu: cpu + tracing,
            },
            ..Stats::default()
        }
    }
}

impl Job<'static> {
    /// Starts to fill `sink`, and returns at once.
    pub fn spawn(self, sink: Arc<impl Sink + Send + 'static>) -> Running {
        let cancel = self.cancel.clone();
        Running { cancel, thread: Some(thread::spawn(move || self.run(&*sink))) }
    }
}

/// A render under way. Dropping it cancels the render and waits for the workers to stop.
#[derive(Debug)]
#[must_use]
pub struct Running {
    cancel: CancelToken,
    thread: Option<JoinHandle<Result<Stats, Error>>>,
}

impl Running {
    /// Asks the render to stop, and returns at once.
    pub fn cancel(&self) {
        self.cancel.cancel();
    }

    /// Whether [`wait`](Self::wait) would return at once.
    pub fn is_finished(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Waits for the render to end.
    ///
    /// # Errors
    /// As [`Job::run`].
    pub fn wait(mut self) -> Result<Stats, Error> {
        let thread = self.thread.take().expect("only `wait` and `drop` take the thread");
        thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(thread) = self.thread.take() {
            self.cancel();
            // Nobody is left to hear how it ended.
            drop(thread.join());
        }
    }
}
