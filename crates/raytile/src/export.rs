//! Rendering a picture, a shard, an animation or a movie to files.

use std::{
    collections::HashSet,
    ffi::OsString,
    ops::RangeInclusive,
    panic,
    path::{Path, PathBuf},
    thread::{self, ScopedJoinHandle},
};

use raytile_output::{DEFAULT_FPS, Key, Movie, Settings, is_finished};

use crate::{
    CompiledScene, Error, Event, Monitor, PIXEL_VERSION, Rect, Renderer, Shard, Stats,
    file_names::{default_name, is_folder, numbered, protect_inputs, stem},
    image_file::render_file,
};

/// Which files to render. Each is replaced in one step, and resumes if it is interrupted.
#[derive(Clone, Debug, Default)]
pub struct Export {
    /// The scene or model file. Like each file that the scene reads, it is never overwritten.
    pub input: PathBuf,
    /// The image. With `frames`, the last run of `#` in its name stands for the frame's number.
    /// By default it is named after the input, and lies in the working directory, or in this one.
    pub output: Option<PathBuf>,
    /// The frames of an animation. Those that an earlier run has finished are kept.
    pub frames: Option<RangeInclusive<u32>>,
    /// The frames to a second of a movie, which is an output named `.gif`, `.mp4` or `.webm`; 30 by default.
    pub fps: Option<f64>,
    /// The pixels to render, if not all.
    pub crop: Option<Rect>,
    /// The share to write as a part file, for [`Renderer::merge_to_file`].
    pub shard: Option<Shard>,
}

impl Export {
    /// The file of one frame.
    ///
    /// # Errors
    /// If several frames would have that name, or if the output and the rest disagree on a movie.
    pub fn path(&self, frame: u32) -> Result<PathBuf, Error> {
        if let Some(movie) = self.movie()? {
            return Ok(movie.into());
        }
        let file = self.output.as_ref().filter(|_| self.folder().is_none());
        match (file, &self.frames) {
            (None, _) => Ok(self.named(stem(&self.input), &format!("{frame:04}"))),
            (Some(output), None) => Ok(output.clone()),
            (Some(output), Some(frames)) => numbered(output, frame)
                .or_else(|| (frames.start() == frames.end()).then(|| output.clone()))
                .ok_or_else(|| Error::Unnumbered(output.clone())),
        }
    }

    /// The output, if it is a movie.
    fn movie(&self) -> Result<Option<&Path>, Error> {
        match self.output.as_deref().filter(|it| Movie::is_named_by(it) && !is_folder(it)) {
            Some(_) if self.frames.is_none() => Err(Error::Movie("needs --frames or --turntable")),
            Some(_) if self.shard.is_some() => Err(Error::Movie("cannot be made in shards")),
            None if self.fps.is_some() => {
                Err(Error::Movie("(.gif, .mp4, .webm) is what --fps is for"))
            }
            movie => Ok(movie),
        }
    }

    /// The output, if it is a folder: one that exists, or a name that ends in a separator.
    pub fn folder(&self) -> Option<&Path> {
        self.output.as_deref().filter(|output| is_folder(output))
    }

    fn named(&self, stem: OsString, frame: &str) -> PathBuf {
        let name = default_name(stem, self.frames.as_ref().and(Some(frame)), self.shard);
        self.folder().unwrap_or(Path::new("")).join(name)
    }

    /// The same export of each of `inputs`. Where stems are equal, later ones gain `-2`, `-3` and so on.
    ///
    /// # Errors
    /// If there are several, and the output is one file.
    pub fn of_each(&self, inputs: &[PathBuf]) -> Result<Vec<Self>, Error> {
        if let (Some(file), None, 2..) = (&self.output, self.folder(), inputs.len()) {
            return Err(Error::NotAFolder(file.clone()));
        }
        // Some file systems ignore case.
        let folded = |stem: &OsString| stem.to_string_lossy().to_lowercase();
        let mut taken: HashSet<_> = inputs.iter().map(|input| folded(&stem(input))).collect();
        let mut seen = HashSet::new();
        let export = |input: &PathBuf| {
            let mut export = Self { input: input.clone(), ..self.clone() };
            if !seen.insert(folded(&stem(input))) {
                let numbered = |copy| OsString::from_iter([stem(input), format!("-{copy}").into()]);
                let free = (2..).map(numbered).find(|stem| taken.insert(folded(stem)));
                export.output = free.map(|stem| self.named(stem, "####"));
            }
            export
        };
        Ok(inputs.iter().map(export).collect())
    }

    /// Renders each frame as `compile` gives it, and returns the sums of their counts and times.
    /// Without `frames` it asks for `None`, a still picture.
    ///
    /// # Errors
    /// At the first frame that cannot be compiled, rendered or written. Those before it are whole.
    pub fn run<E: From<Error>>(
        &self,
        renderer: &Renderer,
        mut compile: impl FnMut(Option<u32>) -> Result<CompiledScene, E>,
        monitor: &dyn Monitor,
    ) -> Result<Stats, E> {
        let mut total = Stats::default();
        let (mut movie, mut reel) = (None, Vec::new());
        thread::scope(|scope| {
            // Each frame's file is completed while the next frame renders.
            let mut completing = None;
            for frame in self.frames.clone().unwrap_or(0..=0) {
                let (mut path, scene) =
                    (self.path(frame)?, compile(self.frames.as_ref().and(Some(frame)))?);
                let settings = renderer.output_settings(&scene, self.crop)?;
                let settings = Settings { shard: self.shard, ..settings };
                protect_inputs(&path, scene.files().iter().chain([&self.input]))?;
                if self.movie()?.is_some() {
                    let begin = || Movie::create(&path, &settings, self.fps.unwrap_or(DEFAULT_FPS));
                    let begun = movie.take().map_or_else(begin, Ok).map_err(Error::from)?;
                    path = movie.insert(begun).frame_path(frame, &settings);
                    reel.push(path.clone());
                }
                let job = || monitor.prepare(&path, renderer.job(&scene));
                if self.frames.is_some() && is_finished(&path, &settings) {
                    total += job().skip(settings.region)?;
                    monitor.report(&path, Event::Kept);
                    continue;
                }
                let (output, stats) = render_file(renderer, &path, &settings, monitor, job)?;
                total += stats.clone();
                let next = scope.spawn(move || {
                    output.finish()?;
                    monitor.report(&path, Event::Rendered(&stats));
                    Ok(())
                });
                join(completing.replace(next))?;
            }
            Ok::<_, E>(join(completing)?)
        })?;
        if let (Some(movie), Some(path)) = (movie, self.movie()?) {
            monitor.report(path, Event::Encoding(reel.len()));
            renderer.install(|| movie.finish(&reel)).map_err(Error::from)?;
        }
        Ok(total)
    }
}

fn join(thread: Option<ScopedJoinHandle<'_, Result<(), Error>>>) -> Result<(), Error> {
    thread.map_or(Ok(()), |thread| {
        thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}

impl Renderer {
    /// What `scene` asks of a file that holds `crop`, or without one the whole picture.
    ///
    /// The key covers the scene, its files and raytile's own arithmetic. It cannot see the code of
    /// a plug-in, so add a version of that with [`Key::with`].
    ///
    /// # Errors
    /// As [`CompiledScene::region`].
    pub fn output_settings(
        &self,
        scene: &CompiledScene,
        crop: Option<Rect>,
    ) -> Result<Settings, Error> {
        let (pipeline, fma) = (scene.pipeline(), self.level().has_fma());
        let key = Key::default()
            .with_pixel_version(PIXEL_VERSION)
            .with("the use of fused multiply-add", [u8::from(fma)])
            .join(&pipeline.key);
        let mut description = pipeline.output.description.clone();
        if let Some(Rect { x, y, width, height }) = crop {
            description += &format!(" crop={x},{y},{width},{height}");
        }
        description += &format!(" pixel-version={PIXEL_VERSION} fma={fma}");
        let (region, picture) = (scene.region(crop)?, Some(scene.rect()));
        Ok(Settings { region, picture, description, key: Some(key), ..pipeline.output.clone() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_follow_the_input_or_the_pattern() {
        for (input, output, frames, expected) in [
            ("runs/melt.dump.gz", None, None, "melt.png"),
            ("part.v2.stl", None, None, "part.v2.png"),
            ("a#b.toml", None, Some(0..=9), "a#b-0012.png"),
            ("a/b.stl", Some("out/"), Some(0..=20), "out/b-0012.png"),
            ("a.toml", Some("f##.png"), None, "f##.png"),
            ("a.toml", Some("take#1/#2-###.exr"), Some(0..=20), "take#1/#2-012.exr"),
            ("a.toml", Some("out/#.png"), Some(0..=20), "out/12.png"),
            ("a.toml", Some("still.png"), Some(12..=12), "still.png"),
        ] {
            let export = Export {
                input: input.into(),
                output: output.map(Into::into),
                frames,
                ..<_>::default()
            };
            assert_eq!(export.path(12).unwrap(), PathBuf::from(expected));
        }
    }
}
