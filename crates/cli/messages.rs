//! What `render` and `merge` say about each file.

use std::{path::Path, process};

use raytile::{Event, Job, Monitor, Stats};

use crate::{
    failure::INTERRUPTED,
    interrupt, progress,
    terminal::{metric, tell, time},
};

pub struct Messages {
    pub quiet: bool,
}

impl Monitor for Messages {
    fn prepare<'a>(&self, path: &Path, job: Job<'a>) -> Job<'a> {
        progress::with_bar(job, path.display().to_string(), self.quiet)
            .cancel_with(interrupt::defer())
    }

    fn report(&self, path: &Path, event: Event<'_>) {
        let name = path.display();
        // The frames are safe, and nothing else needs winding down.
        if matches!(event, Event::Encoding(_)) && interrupt::heed().is_err() {
            process::exit(INTERRUPTED.into());
        }
        tell(match event {
            Event::Warning(warning) => format!("warning: {name}: {warning}"),
            Event::Suspended => format!("{name}: progress is saved; the same command resumes"),
            _ if self.quiet => return,
            Event::Resumed(percent) => format!("{name}: resuming at {percent}%"),
            Event::Kept => format!("{name}: already rendered"),
            Event::Encoding(frames) => format!("{name}: encoding {frames} frames"),
            Event::Rendered(Stats { width, height, camera_rays, seconds, .. }) => {
                let (samples, time) = (metric(*camera_rays as f64), time(seconds.render));
                format!("{name}: {width} x {height}, {samples} samples in {time}")
            }
        });
    }
}
