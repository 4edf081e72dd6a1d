//! From the editable scene to the compiled one.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use raytile_geometry::{BuildCache, BuildError, SceneryCache, World};
use raytile_output::Key;
use raytile_scene::{
    Document, FileCache, LoadProgress, Loader, Lowered, MemoryScene, ModelView, Override, Problem,
    Shutter,
};

use crate::{
    CompiledScene, Error, Renderer, Seconds,
    compiled::Pipeline,
    geometry::{Geometry, Origin},
    identity::{self, FileKeys},
    settings,
    sky::SkyCache,
    strategy_cache::StrategyCache,
    subject::Subject,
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
    skies: SkyCache,
    strategies: StrategyCache,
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
    /// What to frame in a still picture, and in an animation.
    subjects: [Option<Subject>; 2],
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
            skies: SkyCache::default(),
            strategies: StrategyCache::default(),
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

    /// Reads a scene file, or else a bare model, which is shown as `view` says. A scene that names a
    /// model and sets no lighting is lit as the bare model is.
    ///
    /// # Errors
    /// As [`Renderer::open`] and [`open_model`](Self::open_model).
    pub fn open(&mut self, path: impl AsRef<Path>, view: &ModelView) -> Result<Document, Error> {
        self.open_with(path, view, &[])
    }

    /// As [`open`](Self::open), with some keys changed as if the file said so.
    ///
    /// # Errors
    /// As [`open`](Self::open), or if an override does not fit the scene.
    pub fn open_with(
        &mut self,
        path: impl AsRef<Path>,
        view: &ModelView,
        overrides: &[Override],
    ) -> Result<Document, Error> {
        let (path, renderer) = (path.as_ref(), self.renderer.clone());
        let names = renderer.registry().names();
        let open = |loader: &mut Loader<'_>| Document::load(path, view, overrides, &names, loader);
        Ok(renderer.install(|| self.load(0, open))?)
    }

    /// As [`open_with`](Self::open_with), for values and arrays in memory.
    ///
    /// # Errors
    /// If the values or the arrays are wrong, with the key at fault.
    pub fn open_memory(
        &mut self,
        input: &MemoryScene,
        view: &ModelView,
        overrides: &[Override],
    ) -> Result<Document, Error> {
        let (renderer, names) = (self.renderer.clone(), self.renderer.registry().names());
        let open =
            |loader: &mut Loader<'_>| Document::load_memory(input, view, overrides, &names, loader);
        Ok(renderer.install(|| self.load(0, open))?)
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
        let (path, renderer) = (path.as_ref(), self.renderer.clone());
        Ok(renderer.install(|| self.load(0, |loader| Document::for_model(path, view, loader)))?)
    }

    /// Validates a scene, reads the files that it names, and readies it for a still picture.
    ///
    /// # Errors
    /// If the scene or one of its files is wrong, with the line where there is one.
    pub fn compile(&mut self, document: &Document) -> Result<CompiledScene, Error> {
        self.compile_frame(document, None)
    }

    /// Compiles one frame of an animation, or for `None` the scene's `shutter.frame` or else a still
    /// picture. A camera that frames the scene has one view for all frames, whichever are compiled.
    ///
    /// # Errors
    /// As [`compile`](Self::compile).
    pub fn compile_frame(
        &mut self,
        document: &Document,
        frame: impl Into<Option<u32>>,
    ) -> Result<CompiledScene, Error> {
        let frame = frame.into().or(document.scene.shutter.frame);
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
            let reading = Instant::now();
            let surroundings = self.skies.load(document)?;
            let mut load = reading.elapsed();
            let subject = settings::needs_bounds(&scene.camera)
                .then(|| self.subject(document, frame, &mut load));
            let mut subject = subject.transpose()?;
            if frame.is_some() {
                subject = subject.map(|subject| subject.circled_by(&scene.camera));
            }
            let subject = subject.map(|subject| subject.with_margin(&scene.camera));
            let geometry = self.geometry(document, frame.unwrap_or(0), &mut load)?;
            let subject = subject.unwrap_or_else(|| Subject::unframed(&geometry.world));
            let pipeline = Pipeline::new(
                scene,
                registry,
                geometry,
                subject,
                surroundings,
                &mut self.strategies,
            )
            .map_err(explain)?;

            let (load, total) = (load.as_secs_f64(), start.wall());
            let seconds =
                Seconds { load, build: total - load, render: 0.0, total, cpu: start.cpu() };
            Ok(CompiledScene::new(pipeline, seconds))
        })
    }

    /// What a camera frames, on the way to compiling `frame`. Adds the time spent on reading files to `load`.
    fn subject(
        &mut self,
        document: &Document,
        frame: Option<u32>,
        load: &mut Duration,
    ) -> Result<Subject, Error> {
        let kind = usize::from(frame.is_some());
        if let Some(subject) = &self.built.subjects[kind] {
            return Ok(subject.clone());
        }
        let start = Instant::now();
        let stand_in =
            self.load(frame.unwrap_or(0), |loader| document.stand_in(frame.is_some(), loader))?;
        *load += start.elapsed();
        let is_rigid = frame.is_none() || document.scene.is_rigid();
        let subject = match stand_in {
            None => Subject::of_first_frame(&self.geometry(document, 0, load)?.world, is_rigid),
            Some(stand_in) => {
                let world = World::build(&stand_in.objects, stand_in.shutter, &mut self.trees);
                Subject::of_stand_in(
                    &world.map_err(|error| explain(document, error))?,
                    is_rigid,
                    stand_in,
                )
            }
        };
        Ok(self.built.subjects[kind].insert(subject).clone())
    }

    fn load<T>(&mut self, frame: u32, read: impl FnOnce(&mut Loader<'_>) -> T) -> T {
        let shapes = &self.renderer.registry().shapes;
        read(&mut Loader {
            cache: &mut self.files,
            frame,
            custom: &|name, keys| shapes.get(name)?(keys),
            progress: &self.observer,
            extent: &raytile_geometry::extent,
        })
    }

    /// The geometry of one frame. Adds the time spent on reading files to `load`.
    fn geometry(
        &mut self,
        document: &Document,
        frame: u32,
        load: &mut Duration,
    ) -> Result<Arc<Geometry>, Error> {
        let Shutter { interval, frame_step, .. } = document.scene.shutter;
        let shutter = interval.map(|time| time + f64::from(frame) * frame_step);
        let view = settings::view(&document.scene, shutter);
        // The last frame goes first, so that two large worlds need not fit in memory.
        self.built
            .latest
            .take_if(|latest| latest.frame != frame || !latest.world.suits(view.as_ref()));
        if let Some(latest) = &self.built.latest {
            return Ok(latest.clone());
        }
        let start = Instant::now();
        let read_from = SystemTime::now();
        let lowered = match self.built.lowered.take() {
            Some(lowered) => lowered,
            None => self.load(frame, |loader| document.lower(loader))?,
        };
        let Lowered { objects, materials, files, digests, legends, warnings, notes, .. } = &lowered;
        self.built.origin.get_or_insert_with(|| Origin::new(document, &self.files));
        *load += start.elapsed();

        let known_key = self.built.key.take().filter(|(_, known)| known == files);
        let whole_files = files.iter().filter(|file| !digests.contains_key(*file));
        let new_key = || {
            (self.file_keys.geometry_key(&document.scene, whole_files, read_from), files.clone())
        };
        let (world, key) = rayon::join(
            || {
                World::build_frame(
                    objects,
                    shutter,
                    view.as_ref(),
                    &mut self.built.kept,
                    &mut self.trees,
                )
            },
            || known_key.unwrap_or_else(new_key),
        );
        let world = world.map_err(|error| explain(document, error))?;
        let (key, files) = self.built.key.insert(key).clone();
        let key = identity::with_particles(key, digests);
        let geometry = Geometry {
            world,
            frame,
            shutter,
            materials: materials.clone(),
            textures: lowered.textures.clone(),
            has_translucent_colors: lowered.has_translucent_colors,
            files,
            legends: legends.clone(),
            warnings: warnings.clone(),
            notes: notes.clone(),
            key,
            emitters: Default::default(),
        };
        self.built.lowered = Some(lowered).filter(|lowered| !lowered.may_follow_frame);
        Ok(self.built.latest.insert(Arc::new(geometry)).clone())
    }
}

fn explain(document: &Document, error: BuildError) -> Error {
    document.explain(&Problem::new(error).within("objects")).into()
}
