//! The options of `render` that say what it writes.

use std::{fs, path::PathBuf};

use raytile::{CompiledScene, Export, Rect, Shard};

use crate::{
    costs::CostOptions,
    failure::{Failure, Result},
    film_options::FilmOptions,
    terminal::JsonSink,
    values,
};

#[derive(clap::Args)]
pub struct OutputOptions {
    /// The image to write; its extension picks the format. Or a folder, as DIR/ [default: INPUT's
    /// stem, with .png]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    #[command(flatten)]
    pub film: FilmOptions,

    /// Frames to a second in a .gif, .mp4 or .webm output [default: 30]
    #[arg(long, value_name = "N", value_parser = values::rate)]
    pub fps: Option<f64>,

    /// Render one of N equal shares into a part file, for `raytile merge` [default name: INPUT's
    /// stem, with .I-of-N.part]
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,

    /// Write counts and times as JSON (- is standard output)
    #[arg(long, value_name = "FILE")]
    pub stats: Option<PathBuf>,

    #[command(flatten)]
    pub costs: CostOptions,

    /// Say nothing but warnings and errors
    #[arg(short, long)]
    pub quiet: bool,
}

impl OutputOptions {
    /// What is to be written of any input.
    pub fn export(&self, crop: Option<Rect>) -> Export {
        let (output, frames) = (self.output.clone(), self.film.frames());
        Export { output, frames, fps: self.fps, crop, shard: self.shard, ..Export::default() }
    }

    /// Makes the output's folder, if it is one, and tries the place for the statistics.
    pub fn prepare(&self) -> Result<Option<JsonSink>> {
        if let Some(folder) = self.export(None).folder() {
            let unmade =
                |error| Failure::Failed(format!("cannot make {}: {error}", folder.display()));
            fs::create_dir_all(folder).map_err(unmade)?;
        }
        self.stats.as_deref().map(JsonSink::open).transpose()
    }

    /// Fails now, not after the render, if the statistics or the cost map would replace a file
    /// that this frame reads or writes.
    pub fn spare(
        &self,
        json: Option<&JsonSink>,
        export: &Export,
        frame: Option<u32>,
        scene: &CompiledScene,
    ) -> Result {
        let path = export.path(frame.unwrap_or(0))?;
        let files = || scene.files().iter().chain([&export.input, &path]);
        if let Some(json) = json {
            json.spare(files().chain(&self.costs.cost_map))?;
        }
        self.costs.spare(files())
    }
}
