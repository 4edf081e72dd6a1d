//! From the editable scene to the compiled one.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use raytile_geometry::{BuildCache, SceneryCache, World};
use raytile_output::Key;
use raytile_scene::{
    Document, FileCache, LoadProgress, Loader, Lowered, ModelView, Problem, Shutter, Syntax,
};

use crate::{
    CompiledScene, Error, Renderer, Seconds,
    compiled::{Pipeline, Subject},
    geometry::{Geometry, Origin},
    identity::FileKeys,
    settings,
    usage::Stopwatch,
};

/// Compiles scenes, and remembers enough to do little for a small change.
///
/// A change of camera, sampling, lights or image rebuilds no geometry. A change of objects reads
/// no unchanged file again, and keeps the trees of meshes and particles. A change of frame also
/// keeps whatever stands still.
pub struct Compiler {
    renderer: Renderer,
    files: FileCache,
    file_keys: FileKeys,
    trees: BuildCache,
    built: Built,
    observer: Box<dyn Fn(LoadProgress<'_>) + Send + Sync>,
}

/// What has been built for one [`Origin`].
#[derive(Default)]
struct Built {
    origin: Option<Origin>,
    latest: Option<Arc<Geometry>>,
    /// The objects, if they are the same in every frame.
    lowered: Option<Lowered>,
    /// The digests of the objects, and the files that went into them.
    key: Option<(Key, Vec<PathBuf>)>,
    kept: SceneryCache,
    /// What there is to frame in frame 0.
    first_subject: Option<Subject>,
}

impl Renderer {
    /// Compiles a scene once. A [`Compiler`] is quicker the second time.
    ///
    /// # Errors
    /// As [`Compiler::compile`].
    pub fn compile(&self, document: &Document) -> Result<CompiledScene, Error> {
        self.compiler().compile(document)
    }

    /// A compiler that has yet to read or build anything.
    pub fn compiler(&self) -> Compiler {
        let (files, file_keys, trees, built) = Default::default();
        Compiler {
            renderer: self.clone(),
            files,
            file_keys,
            trees,
            built,
            observer: Box::new(|_| {}),
        }
    }
}

impl Compiler {
    /// Tells `observer`, from any thread, how the reading of each model file goes.
    #[must_use]
    pub fn observe(self, observer: impl Fn(LoadProgress<'_>) + Send + Sync + 'static) -> Self {
        Self { observer: Box::new(observer), ..self }
    }

    /// Reads a scene file, or else a bare model, which is shown as `view` says.
    ///
    /// # Errors
    /// As [`Renderer::open`] and [`open_model`](Self::open_model).
    pub fn open(&mut self, path: impl AsRef<Path>, view: &ModelView) -> Result<Document, Error> {
        match Syntax::of(path.as_ref()) {
            Some(_) => self.renderer.open(path),
            None => self.open_model(path, view),
        }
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

    /// Compiles one frame of an animation. A camera that frames the scene frames its frame 0, so
    /// that the view holds still.
    ///
    /// # Errors
    /// As [`compile`](Self::compile).
    pub fn compile_frame(
        &mut self,
        document: &Document,
        frame: u32,
    ) -> Result<CompiledScene, Error> {
        let (renderer, start) = (self.renderer.clone(), Stopwatch::start());
        renderer.install(|| {
            let (scene, registry) = (&document.scene, renderer.registry());
            let explain = |problem| document.explain(&problem);
            if self.built.origin.as_ref().is_some_and(|origin| origin.matches(document)) {
                scene.validate_settings(&registry.names()).map_err(explain)?;
            } else {
                scene.validate(&registry.names()).map_err(explain)?;
                self.built = Built::default();
            }
            let (mut load, is_framing) = (Duration::ZERO, settings::needs_bounds(&scene.camera));
            if is_framing && self.built.first_subject.is_none() {
                self.geometry(document, 0, &mut load)?;
            }
            let geometry = self.geometry(document, frame, &mut load)?;
            let subject = self.built.first_subject.as_ref().filter(|_| is_framing).cloned();
            let subject = subject.unwrap_or_else(|| Subject {
                bounds: geometry.world.bounds(),
                outline: Vec::new(),
            });
            let pipeline = Pipeline::new(scene, registry, geometry, subject).map_err(explain)?;

            let (load, total) = (load.as_secs_f64(), start.wall());
            let seconds =
                Seconds { load, build: total - load, render: 0.0, total, cpu: start.cpu() };
            Ok(CompiledScene::new(pipeline, seconds))
        })
    }

    /// The geometry of one frame. Adds the time spent on reading files to `load`.
    fn geometry(
        &mut self,
        document: &Document,
        frame: u32,
        load: &mut Duration,
    ) -> Result<Arc<Geometry>, Error> {
        // The last frame goes first, so that two large worlds need not fit in memory.
        self.built.latest.take_if(|latest| latest.frame != frame);
        if let Some(latest) = &self.built.latest {
            return Ok(latest.clone());
        }
        let (start, shapes) = (Instant::now(), &self.renderer.registry().shapes);
        let read_from = SystemTime::now();
        let lowered = match self.built.lowered.take() {
            Some(lowered) => lowered,
            None => document.lower(&mut Loader {
                cache: &mut self.files,
                frame,
                custom: &|name, keys| shapes.get(name)?(keys),
                progress: &self.observer,
            })?,
        };
        let Lowered { objects, materials, files, warnings, notes, .. } = &lowered;
        self.built.origin.get_or_insert_with(|| Origin::new(document, files));
        *load += start.elapsed();

        let Shutter { interval, frame_step, .. } = document.scene.shutter;
        let shutter = interval.map(|time| time + f64::from(frame) * frame_step);
        let known_key = self.built.key.take().filter(|(_, known)| known == files);
        let new_key =
            || (self.file_keys.geometry_key(&document.scene, files, read_from), files.clone());
        let (world, key) = rayon::join(
            || World::build_frame(objects, shutter, &mut self.built.kept, &mut self.trees),
            || known_key.unwrap_or_else(new_key),
        );
        let world =
            world.map_err(|error| document.explain(&Problem::new(error).within("objects")))?;
        if frame == 0 {
            self.built.first_subject =
                Some(Subject { bounds: world.bounds(), outline: world.outline() });
        }
        let (key, files) = self.built.key.insert(key).clone();
        let geometry = Geometry {
            world,
            frame,
            shutter,
            materials: materials.clone(),
            files,
            warnings: warnings.clone(),
            notes: notes.clone(),
            key,
        };
        self.built.lowered = Some(lowered).filter(|lowered| !lowered.may_follow_frame);
        Ok(self.built.latest.insert(Arc::new(geometry)).clone())
    }
}
