//! Following the writing of image files.

use std::path::Path;

use raytile_output::{Output, Settings};

use crate::{Error, Job, Sink, Stats};

/// What happens to an image file.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// Something that the user should know, such as what the format lacks.
    Warning(&'a str),
    /// The render goes on from saved work, which is this percentage of the whole.
    Resumed(u64),
    /// The render has ended early. Its work is saved, and the same render resumes it.
    Suspended,
    /// An earlier run has finished this frame, which stays as it is.
    Kept,
    /// This many frames are whole, and are being joined into a movie.
    Encoding(usize),
    /// The file is whole.
    Rendered(&'a Stats),
}

/// Follows the writing of files, from any thread. `()` is a monitor that does nothing.
pub trait Monitor: Sync {
    /// Gives the job that is about to fill `path` an observer, or a way to cancel it.
    fn prepare<'a>(&self, _path: &Path, job: Job<'a>) -> Job<'a> {
        job
    }

    /// Hears what happens to `path`.
    fn report(&self, _path: &Path, _event: Event<'_>) {}
}

impl Monitor for () {}

/// Begins or resumes `path`, and has `fill` put the pixels in. The file is then ready to finish.
pub(crate) fn fill<T>(
    path: &Path,
    settings: &Settings,
    monitor: &dyn Monitor,
    fill: impl FnOnce(&Output) -> Result<T, Error>,
) -> Result<(Output, T), Error> {
    fill_output(begin(path, path, settings, monitor)?, path, monitor, fill)
}

/// Begins or resumes `file`, as a step towards the image `path`.
pub(crate) fn begin(
    file: &Path,
    path: &Path,
    settings: &Settings,
    monitor: &dyn Monitor,
) -> Result<Output, Error> {
    let output = Output::create(file, settings)?;
    for notice in output.notices() {
        monitor.report(path, Event::Warning(notice));
    }
    if let resumed @ 1.. = output.resumed_pixels() {
        monitor.report(path, Event::Resumed(100 * resumed / output.blocks().pixels()));
    }
    Ok(output)
}

/// Has `fill` put the pixels in, and saves what there is if it fails.
pub(crate) fn fill_output<T>(
    output: Output,
    path: &Path,
    monitor: &dyn Monitor,
    fill: impl FnOnce(&Output) -> Result<T, Error>,
) -> Result<(Output, T), Error> {
    match fill(&output) {
        Ok(result) => Ok((output, result)),
        Err(error) => {
            if output.suspend() {
                monitor.report(path, Event::Suspended);
            }
            Err(error)
        }
    }
}
