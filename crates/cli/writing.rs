//! Beginning an image file, and leaving it so that the same command can go on.

use std::path::Path;

use raytile::{Output, Sink, output::Settings};

use crate::{
    failure::{Failure, Result},
    names, terminal,
};

/// Opens `path` and has `fill` put the pixels in. The file is then ready to finish.
pub fn fill<T>(
    path: &Path,
    settings: &Settings,
    quiet: bool,
    fill: impl FnOnce(&Output) -> Result<T, raytile::Error>,
) -> Result<(Output, T)> {
    let output = Output::create(path, settings)?;
    let name = path.display();
    for notice in output.notices() {
        terminal::tell(format_args!("warning: {name}: {notice}"));
    }
    if !quiet && output.resumed_pixels() > 0 {
        let percent = 100 * output.resumed_pixels() / output.blocks().pixels();
        terminal::tell(format_args!("{name}: resuming at {percent}%"));
    }
    match fill(&output) {
        Ok(result) => Ok((output, result)),
        Err(error) => {
            if output.suspend() {
                terminal::tell(format_args!("{name}: progress is saved; the same command resumes"));
            }
            Err(error.into())
        }
    }
}

/// Refuses an output that would replace one of the files that it is made from.
pub fn protect_inputs(path: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result {
    if names::is_among(path, inputs) {
        return Err(Failure::Usage(format!("the output {} is also an input", path.display())));
    }
    Ok(())
}
