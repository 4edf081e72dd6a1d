//! Reading the files that objects name, each once.

use std::{
    collections::HashMap,
    mem,
    path::{Path, PathBuf},
    sync::Arc,
};

use raytile_math::Aabb;
use raytile_model as model;

use super::{
    design,
    figure::{self, Shown},
    solids::Repairs,
};
use crate::{
    Document, Error, FileStamp, Form, MemoryModel, Options, Problem, Shutter,
    models::{
        self, Loaded, MeshOptions, ParticleFile, ParticleOptions, Progress, ReadError, Rig, Survey,
    },
};

/// Makes a registered shape from its `type` and its own keys.
pub type CustomShapes<'a> = dyn Fn(&str, &Options) -> Result<Arc<dyn model::Shape>, Problem> + 'a;

/// How far the reading of a file has come.
#[derive(Clone, Copy, Debug)]
pub struct LoadProgress<'a> {
    /// The file.
    pub file: &'a Path,
    /// The bytes read so far.
    pub done: u64,
    /// The file's size in bytes.
    pub total: u64,
}

/// What lowering needs besides the scene.
pub struct Loader<'a> {
    /// What earlier loads have read.
    pub cache: &'a mut FileCache,
    /// The frame being rendered, which picks the frame of particle files that have several.
    pub frame: u32,
    /// Makes the shapes that other crates register.
    pub custom: &'a CustomShapes<'a>,
    /// Hears how reading goes, from any thread.
    pub progress: &'a (dyn Fn(LoadProgress<'_>) + Sync),
    /// Measures what is left of a boolean, which takes a tracer.
    pub extent: &'a dyn Fn(&model::Object) -> Option<Aabb>,
}

impl<'a> Loader<'a> {
    /// A silent loader of frame 0 that knows no registered shapes.
    pub fn new(cache: &'a mut FileCache) -> Self {
        Self {
            cache,
            frame: 0,
            custom: &|kind, _| Err(Problem::unknown("object type", kind, Form::KINDS)),
            progress: &|_| {},
            extent: &|_| None,
        }
    }
}

/// What has been read from files. Keep it across frames and edits to read each file once.
///
/// A file is read again when its size or time of change differs. What a load does not use is
/// dropped, so an animation holds no more than two frames.
#[derive(Debug, Default)]
pub struct FileCache {
    files: HashMap<PathBuf, CachedFile>,
    pub(super) repairs: Repairs,
}

#[derive(Debug, Default)]
struct CachedFile {
    /// The file and those that it names, as they were when it was read.
    stamps: HashMap<PathBuf, Option<FileStamp>>,
    readings: Vec<Reading>,
    /// Keeps its place, so that an animation does not start from the top for each frame.
    frames: Option<ParticleFile>,
}

#[derive(Debug)]
pub(super) struct Reading {
    request: Request,
    pub loaded: Loaded<model::Form>,
    /// Of what was read, where the file's bytes do not tell.
    pub digest: Option<u128>,
    /// If particles were read.
    pub shown: Option<Shown>,
    pub extras: Extras,
    /// Whether the load in progress has used it.
    is_used: bool,
}

/// What a file holds besides a form.
#[derive(Debug, Default)]
pub(super) enum Extras {
    #[default]
    None,
    /// The materials that the form's looks refer to, and the file's camera and lights.
    Gltf(Vec<model::Material>, Rig),
    Texture(model::Texture),
}

/// What a particle file contributes to a film.
pub(super) enum Showing {
    OneFrame(Box<Shown>),
    Trajectory(Box<Survey>),
}

/// How to read a file.
#[derive(Debug, PartialEq)]
enum Request {
    Mesh(MeshOptions),
    Particles { options: Box<ParticleOptions>, frame: u32, epoch: f64 },
    Model { smooth: bool, defines: Vec<String> },
    Gltf { with_uvs: bool },
    Texture,
}

impl Request {
    fn mesh(smooth: bool, crease_angle: Option<f64>, with_uvs: bool) -> Self {
        let crease_angle = crease_angle.unwrap_or(models::DEFAULT_CREASE_ANGLE);
        Self::Mesh(MeshOptions { smooth, crease_angle, with_uvs })
    }
}

impl FileCache {
    /// Each file that is held, as it was when read.
    pub fn stamps(&self) -> impl Iterator<Item = (&PathBuf, &Option<FileStamp>)> {
        self.files.values().flat_map(|file| &file.stamps)
    }

    /// Forgets files that have changed, but for the survey of one that has only gained frames.
    pub(super) fn begin_load(&mut self, frame: u32) {
        self.files.retain(|_, file| {
            if file.stamps.iter().all(|(path, old)| FileStamp::of(path) == *old) {
                return true;
            }
            // A film under way keeps its view and its place in the file until it needs the new frames.
            if frame > 0 && file.frames.as_ref().is_some_and(|it| it.has_grown_beyond(frame)) {
                return true;
            }
            // First the stamps, so that no change after the check goes unseen.
            file.stamps.iter_mut().for_each(|(path, stamp)| *stamp = FileStamp::of(path));
            file.readings.clear();
            file.frames.as_mut().is_some_and(ParticleFile::follow_growth)
        });
    }

    fn file(&mut self, path: &Path, identity: PathBuf) -> &mut CachedFile {
        let file = self.files.entry(identity).or_default();
        file.stamps.entry(path.into()).or_insert_with(|| FileStamp::of(path));
        file
    }

    /// Forgets what the load did not use.
    pub(super) fn end_load(&mut self) {
        self.files.retain(|_, file| {
            file.readings.retain_mut(|reading| mem::take(&mut reading.is_used));
            !file.readings.is_empty()
        });
    }
}

impl Loader<'_> {
    /// What the file of a `mesh`, `particles` or `model` form holds. Its `identity` is the same
    /// for all spellings of its `path`. It is read `with_uvs` if the scene may lay a texture on it.
    pub(super) fn load(
        &mut self,
        path: &Path,
        identity: PathBuf,
        form: &Form,
        shutter: &Shutter,
        with_uvs: bool,
    ) -> Result<&Reading, Error> {
        let progress = |done, total| (self.progress)(LoadProgress { file: path, done, total });
        let file = self.cache.file(path, identity);
        let request = match *form {
            Form::Mesh { smooth, crease_angle, .. } => {
                Request::mesh(smooth, crease_angle, with_uvs)
            }
            Form::Particles { frame, .. } => {
                let options = figure::options(form, shutter).into();
                let follows_render = frame.is_none()
                    && self.frame > 0
                    && file.frames(path)?.has_frame(1, &progress)?;
                let shown = if follows_render { self.frame } else { 0 };
                let epoch = f64::from(shown) * shutter.frame_step;
                Request::Particles { options, frame: frame.unwrap_or(shown), epoch }
            }
            Form::Model { .. } if models::is_gltf(path) => Request::Gltf { with_uvs },
            Form::Model { smooth, ref defines, .. } => {
                Request::Model { smooth, defines: defines.clone() }
            }
            _ => unreachable!("no other form names a file"),
        };
        file.reading(request, |file, request| file.read(path, request, &progress))
    }

    /// Likewise for an image, which may be missing.
    pub(super) fn load_texture(&mut self, path: &Path) -> Result<&Reading, Error> {
        let file = self.cache.file(path, path.canonicalize().unwrap_or_else(|_| path.into()));
        file.reading(Request::Texture, |file, request| file.read(path, request, &|_, _| {}))
    }

    /// Likewise for a model in memory.
    pub(super) fn load_memory(
        &mut self,
        name: &Path,
        arrays: &MemoryModel,
        form: &Form,
        shutter: &Shutter,
    ) -> Result<&Reading, Error> {
        let request = match *form {
            Form::Mesh { smooth, crease_angle, .. } => Request::mesh(smooth, crease_angle, false),
            Form::Particles { frame: None | Some(0), .. } => Request::Particles {
                options: figure::options(form, shutter).into(),
                frame: 0,
                epoch: 0.0,
            },
            _ => return Err(Error::of_file(name, "arrays hold a mesh, or `frame` 0 of particles")),
        };
        let identity = Path::new(&format!("{:x}", arrays.digest())).join(name);
        self.cache.files.entry(identity).or_default().reading(request, |_, request| {
            let (loaded, shown) = match &request {
                Request::Particles { options, .. } => drawn(arrays.figure(name, options)?, 0.0),
                Request::Mesh(options) => {
                    (shared(arrays.mesh(name, options)?, model::Form::Mesh), None)
                }
                _ => unreachable!("it is refused above"),
            };
            let (digest, extras) = (Some(arrays.digest()), Extras::None);
            Ok(Reading { request, loaded, digest, shown, extras, is_used: false })
        })
    }

    /// What a `particles` form shows in a picture or a whole film. `None` for any other form, and for a file
    /// that cannot be found, which lowering reports.
    pub(super) fn showing(
        &mut self,
        document: &Document,
        form: &Form,
        is_animated: bool,
    ) -> Result<Option<Showing>, Error> {
        let Form::Particles { file, frame, .. } = form else { return Ok(None) };
        let (path, shutter) = (&document.path_of(file), &document.scene.shutter);
        if let Some(arrays) = document.models.get(file) {
            let shown = self.load_memory(path, arrays, form, shutter)?.shown.clone();
            return Ok(shown.map(|shown| Showing::OneFrame(shown.into())));
        }
        let Ok(identity) = path.canonicalize() else { return Ok(None) };
        // First, so that the survey need not decode this frame again.
        let shown = self.load(path, identity.clone(), form, shutter, false)?.shown.clone();
        let progress = |done, total| (self.progress)(LoadProgress { file: path, done, total });
        let frames = self.cache.file(path, identity).frames(path)?;
        Ok(match shown {
            _ if is_animated && frame.is_none() && frames.has_frame(1, &progress)? => {
                Some(Showing::Trajectory(
                    frames.survey(&figure::options(form, shutter), &progress).into(),
                ))
            }
            shown => shown.map(|shown| Showing::OneFrame(shown.into())),
        })
    }
}

impl CachedFile {
    /// The answer to a request, from `read` unless it is known.
    fn reading(
        &mut self,
        request: Request,
        read: impl FnOnce(&mut Self, Request) -> Result<Reading, Error>,
    ) -> Result<&Reading, Error> {
        let known = self.readings.iter().position(|earlier| earlier.request == request);
        if known.is_none() {
            let reading = read(self, request)?;
            for named in &reading.loaded.files {
                self.stamps.entry(named.clone()).or_insert_with(|| FileStamp::of(named));
            }
            self.readings.push(reading);
        }
        let index = known.unwrap_or(self.readings.len() - 1);
        self.readings[index].is_used = true;
        Ok(&self.readings[index])
    }

    fn frames(&mut self, path: &Path) -> Result<&mut ParticleFile, ReadError> {
        let frames = self.frames.take().map_or_else(|| ParticleFile::open(path), Ok)?;
        Ok(self.frames.insert(frames))
    }

    fn read(
        &mut self,
        path: &Path,
        request: Request,
        progress: Progress<'_>,
    ) -> Result<Reading, Error> {
        let mut extras = Extras::None;
        let (loaded, digest, shown) = match request {
            Request::Mesh(ref options) => {
                (shared(models::read_mesh(path, options, progress)?, model::Form::Mesh), None, None)
            }
            Request::Particles { ref options, frame, epoch } => {
                let (loaded, shown) =
                    drawn(self.frames(path)?.read(frame, options, progress)?, epoch);
                (loaded, shown.as_ref().map(Shown::digest), shown)
            }
            Request::Model { smooth, ref defines } => {
                let (design, digest) = design::read(path, smooth, defines)?;
                (shared(design, model::Form::Instance), Some(digest), None)
            }
            Request::Gltf { with_uvs } => {
                let loaded = models::read_gltf(path, with_uvs, progress)?.map(|asset| {
                    extras = Extras::Gltf(asset.materials, asset.rig);
                    model::Form::Group(asset.parts)
                });
                (loaded, None, None)
            }
            Request::Texture => {
                let loaded = models::read_texture(path)?.map(|texture| {
                    extras = texture.map_or(Extras::None, Extras::Texture);
                    model::Form::Union(Vec::new())
                });
                (loaded, None, None)
            }
        };
        Ok(Reading { request, loaded, digest, shown, extras, is_used: false })
    }
}

fn drawn(loaded: Loaded<models::Figure>, epoch: f64) -> (Loaded<model::Form>, Option<Shown>) {
    let Loaded { model, files, warnings, notes } = loaded;
    let (model, shown) = figure::lower(model, epoch);
    (Loaded { model, files, warnings, notes }, Some(shown))
}

fn shared<T>(loaded: Loaded<T>, form: fn(Arc<T>) -> model::Form) -> Loaded<model::Form> {
    loaded.map(|model| form(Arc::new(model)))
}
