//! A history of runs: a JSON Lines file that only grows, and a page that plots it.

mod file;
mod page;
mod steps;

use std::{fs, path::Path};

pub use self::file::Recorder;
use crate::{
    failure::{Failure, Result},
    terminal,
};

/// Writes the page of the history at `path`. A step is a change of more than `threshold`.
pub fn plot(path: &Path, page: &Path, threshold: f64) -> Result {
    let (records, name) = (file::read(path)?, path.file_name().unwrap_or_default());
    fs::write(page, page::html(&name.to_string_lossy(), &records, threshold))
        .map_err(|error| Failure::Failed(format!("cannot write {}: {error}", page.display())))?;
    terminal::tell(format_args!("{}: runs plotted: {}", page.display(), records.len()));
    Ok(())
}
