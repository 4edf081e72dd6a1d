//! From the editable scene to the compiled one.

use std::{
    path::Path,
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use raytile_geometry::{BuildCache, World};
use raytile_scene::{Document, FileCache, LoadProgress, Loader, ModelView, Shutter};

use crate::{
    CompiledScene, Error, Renderer, Seconds,
    compiled::Pipeline,
    geometry::{Geometry, Moment},
    identity::FileKeys,
};

/// Compiles scenes, and remembers enough to do little for a small change.
///
/// A change of camera, sampling, lights or image rebuilds no geometry. A change of objects or of
/// frame reads no unchanged file again, and keeps the trees of meshes and particles.
pub struct Compiler {
    renderer: Renderer,
    files: FileCache,
    file_keys: FileKeys,
    trees: BuildCache,
    latest: Option<Arc<Geometry>>,
    observer: Box<dyn Fn(LoadProgress<'_>) + Send + Sync>,
}

impl Compiler {
    pub(crate) fn new(renderer: Renderer) -> Self {
        let (files, file_keys, trees) = Default::default();
        Self { renderer, files, file_keys, trees, latest: None, observer: Box::new(|_| {}) }
    }

    /// Tells `observer`, from any thread, how the reading of each model file goes.
    #[must_use]
    pub fn observe(self, observer: impl Fn(LoadProgress<'_>) + Send + Sync + 'static) -> Self {
        Self { observer: Box::new(observer), ..self }
    }

    /// Reads a mesh, particle or OpenSCAD file, and makes a scene that frames and lights it.
    /// Compiling that scene here does not read the file again.
    ///
    /// # Errors
    /// If the file cannot be read, or is of no known format.
    pub fn open_model(
        &mut self,
        path: impl AsRef<Path>,
        view: &ModelView,
    ) -> Result<Document, Error> {
        let (path, files, progress) = (path.as_ref(), &mut self.files, &self.observer);
        let open =
            || Document::for_model(path, view, &mut Loader { progress, ..Loader::new(files) });
        Ok(self.renderer.install(open)?)
    }

    /// Validates a scene, reads the files that it names, and readies it for tracing.
    ///
    /// # Errors
    /// If the scene or one of its files is wrong, with the line where there is one.
    pub fn compile(&mut self, document: &Document) -> Result<CompiledScene, Error> {
        self.compile_frame(document, 0)
    }

    /// Compiles one frame of an animation.
    ///
    /// # Errors
    /// As [`compile`](Self::compile).
    pub fn compile_frame(
        &mut self,
        document: &Document,
        frame: u32,
    ) -> Result<CompiledScene, Error> {
        let (renderer, start) = (self.renderer.clone(), Instant::now());
        renderer.install(|| {
            let (scene, registry) = (&document.scene, renderer.registry());
            let explain = |problem| document.explain(&problem);
            scene.validate(&registry.names()).map_err(explain)?;

            let Shutter { interval, frame_step, .. } = scene.shutter;
            let shutter = interval.map(|time| time + f64::from(frame) * frame_step);
            let moment = Moment { frame, shutter };
            let (geometry, load) = self.geometry(document, moment)?;
            let pipeline = Pipeline::new(scene, registry, geometry, moment).map_err(explain)?;

            let (load, total) = (load.as_secs_f64(), start.elapsed().as_secs_f64());
            let seconds = Seconds { load, build: total - load, render: 0.0, total };
            Ok(CompiledScene::new(pipeline, seconds))
        })
    }

    /// The scene's geometry, and the time spent on reading files for it.
    fn geometry(
        &mut self,
        document: &Document,
        moment: Moment,
    ) -> Result<(Arc<Geometry>, Duration), Error> {
        // Stale geometry goes first, so that two large worlds need not fit in memory.
        self.latest.take_if(|latest| !latest.serves(document, moment));
        if let Some(latest) = &self.latest {
            return Ok((latest.clone(), Duration::ZERO));
        }
        let (start, shapes) = (Instant::now(), &self.renderer.registry().shapes);
        let read_from = SystemTime::now();
        let lowered = document.lower(&mut Loader {
            cache: &mut self.files,
            frame: moment.frame,
            custom: &|name, keys| shapes.get(name)?(keys),
            progress: &self.observer,
        })?;
        let load = start.elapsed();
        let (world, key) = rayon::join(
            || World::build(&lowered.objects, moment.shutter, &mut self.trees),
            || self.file_keys.geometry_key(&document.scene, &lowered.files, read_from),
        );
        let geometry = Arc::new(Geometry::new(world?, lowered, key, document, moment));
        Ok((self.latest.insert(geometry).clone(), load))
    }
}
