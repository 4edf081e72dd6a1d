//! What the thread that works and the caller that waits know of each other.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use raytile::{CancelToken, Error, Event, Job, Monitor};

/// Clones share it.
#[derive(Clone, Default)]
pub struct Watch {
    cancel: CancelToken,
    news: Arc<Mutex<News>>,
}

#[derive(Default)]
pub struct News {
    /// The share of the work that is done.
    pub progress: f64,
    /// The place of the frame under way, and the number of frames.
    frame: Option<[f64; 2]>,
    is_writing: bool,
    /// Each warning so far, and those of them that the caller has yet to hear.
    warnings: HashSet<String>,
    pub untold: Vec<String>,
    /// A file whose unfinished work has been saved.
    pub suspended: Option<PathBuf>,
}

impl Watch {
    pub fn news(&self) -> MutexGuard<'_, News> {
        self.news.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Stops the work, and tells whether it has files to put in order first.
    pub fn cancel(&self) -> bool {
        let news = self.news();
        self.cancel.cancel();
        news.is_writing
    }

    pub fn check(&self) -> Result<(), Error> {
        if self.cancel.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Comes before any file is touched. Fails if the caller may have left.
    pub fn begin_writing(&self) -> Result<(), Error> {
        let mut news = self.news();
        self.check().map(|()| news.is_writing = true)
    }

    pub fn warn(&self, warnings: &[String]) {
        let News { warnings: known, untold, .. } = &mut *self.news();
        untold.extend(warnings.iter().filter(|&it| known.insert(it.clone())).cloned());
    }

    pub fn begin_frame(&self, place: u32, count: usize) {
        self.news().frame = Some([place.into(), count as f64]);
    }
}

impl Monitor for Watch {
    fn prepare<'a>(&self, _: &Path, job: Job<'a>) -> Job<'a> {
        let (watch, [place, count]) = (self.clone(), self.news().frame.unwrap_or([0.0, 1.0]));
        job.cancel_with(self.cancel.clone()).observe(move |_, progress| {
            let (mut news, share) = (watch.news(), progress.done as f64 / progress.total as f64);
            news.progress = news.progress.max((place + share) / count);
        })
    }

    fn report(&self, path: &Path, event: Event<'_>) {
        match event {
            Event::Warning(warning) => self.warn(&[format!("{}: {warning}", path.display())]),
            Event::Suspended => self.news().suspended = Some(path.into()),
            Event::Resumed(_) | Event::Kept | Event::Encoding(_) | Event::Rendered(_) => {}
        }
    }
}
