//! An image file in the making.

use std::path::Path;

use raytile_scheduler::{Blocks, Sink, SinkError, Tile};

use crate::{Error, Settings};

/// An image file in the making. Dropping it leaves any old file whole.
pub struct Output;

impl Output {
    /// Begins the file, in the format that its extension names. Fails now if it cannot be written.
    pub fn create(_path: &Path, _settings: &Settings) -> Result<Self, Error> {
        todo!()
    }

    /// Completes the file and gives it its name.
    pub fn finish(self) -> Result<(), Error> {
        todo!()
    }
}

impl Sink for Output {
    fn blocks(&self) -> Blocks {
        todo!()
    }

    fn put(&self, _block: u64, _tile: Tile<'_>) -> Result<(), SinkError> {
        todo!()
    }
}
