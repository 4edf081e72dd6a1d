//! Movies. Each frame is first an ordinary PNG file in a folder beside the movie, so a film resumes
//! as any animation does. Its name holds its key, so films with other settings leave it alone.

mod ffmpeg;
mod film;
mod gif;
mod palette;

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use image::{ImageReader, RgbaImage};

use self::{
    ffmpeg::{Container, Ffmpeg},
    film::Film,
};
use crate::{Error, Settings, draft::Draft, slot::beside};

/// Frames to a second, unless the user says otherwise.
pub const DEFAULT_FPS: f64 = 30.0;

/// A movie in the making. Until [`finish`](Self::finish) succeeds, any old file stays whole.
pub struct Movie {
    path: PathBuf,
    draft: Draft,
    folder: PathBuf,
    /// `None` for a GIF.
    ffmpeg: Option<Ffmpeg>,
    film: Film,
}

impl Movie {
    /// Whether the extension is a movie's.
    pub fn is_named_by(path: &Path) -> bool {
        Container::of(path).is_some()
            || path.extension().is_some_and(|it| it.eq_ignore_ascii_case("gif"))
    }

    /// Begins a movie of frames with these settings. Fails now if it could not be encoded or written.
    pub fn create(path: &Path, settings: &Settings, fps: f64) -> Result<Self, Error> {
        let size = [settings.region.width, settings.region.height];
        let (film, draft) = (Film { size, alpha: settings.alpha, fps }, Draft::open(path)?);
        draft.take_old_permissions();
        let folder = beside(&draft.target, ".raytile-frames");
        let prepare = || {
            let ffmpeg = match Container::of(path) {
                Some(container) => Some(Ffmpeg::tried(container, film, &draft.slot.draft)?),
                None => gif::check(film).map(|()| None)?,
            };
            fs::create_dir_all(&folder).map(|()| ffmpeg)
        };
        let ffmpeg = prepare().map_err(Error::writing(path))?;
        Ok(Self { path: path.into(), draft, folder, ffmpeg, film })
    }

    /// Where a frame with these settings waits.
    pub fn frame_path(&self, number: u32, settings: &Settings) -> PathBuf {
        self.folder.join(format!("{number:04}-{:012x}.png", settings.file_key().digest() >> 80))
    }

    /// Joins the frames, gives the movie its name, and only then deletes them.
    pub fn finish(mut self, frames: &[PathBuf]) -> Result<(), Error> {
        let mut publish = || {
            self.draft.file.set_len(0)?;
            match &self.ffmpeg {
                Some(ffmpeg) => {
                    ffmpeg.encode(frames.iter().map(|it| read(it)), &self.draft.slot.draft)?
                }
                None => gif::encode(
                    self.film,
                    frames.len(),
                    |place| read(&frames[place]),
                    &self.draft.file,
                )?,
            }
            self.draft.file.sync_all()?;
            self.draft.publish()
        };
        publish().map_err(Error::writing(&self.path))?;
        frames.iter().for_each(|frame| _ = fs::remove_file(frame));
        Ok(())
    }
}

impl Drop for Movie {
    fn drop(&mut self) {
        // Only an empty one goes.
        _ = fs::remove_dir(&self.folder);
    }
}

fn read(frame: &Path) -> io::Result<RgbaImage> {
    let mut reader = ImageReader::open(frame)?;
    reader.no_limits();
    let unreadable = |error| io::Error::other(format!("{}: {error}", frame.display()));
    Ok(reader.decode().map_err(unreadable)?.into_rgba8())
}
