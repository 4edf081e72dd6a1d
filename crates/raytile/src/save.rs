//! Writing a picture that is in memory to a file.

use std::path::Path;

use raytile_output::{Output, Settings};
use raytile_scheduler::{Patch, Schedule, copy_overlap};

use crate::{Error, Renderer};

impl Renderer {
    /// Writes `picture`, which must cover the region of the `settings` and have their passes, in the
    /// format that the extension of `path` names. Returns what the user should know, such as what the
    /// format lacks.
    ///
    /// # Errors
    /// If the format is unknown or cannot hold the picture, or the file cannot be written.
    pub fn save(
        &self,
        picture: &Patch,
        path: &Path,
        settings: &Settings,
    ) -> Result<Vec<String>, Error> {
        let output = Output::create(path, settings)?;
        self.install(|| {
            Schedule::default().run_with_passes(
                &output,
                || (),
                |(), cell, _, pixels, passes| {
                    copy_overlap(&picture.pixels, picture.rect, pixels, cell.rect());
                    copy_overlap(&picture.passes, picture.rect, passes, cell.rect());
                    Ok(())
                },
            )
        })?;
        let notices = output.notices().to_vec();
        output.finish()?;
        Ok(notices)
    }
}
