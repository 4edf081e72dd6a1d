//! Joining the parts of a sharded render.

use std::{
    collections::BTreeMap,
    fs::File,
    io,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use rayon::prelude::*;
use raytile_math::Rect;
use raytile_scheduler::{
    Blocks, CellPixels, PassPixel, Patch, Schedule, Shard, Sink, Stopped, copy_overlap,
};

use crate::{
    Error, Key, Passes, Settings,
    format::part::{self, Part},
    pending::lock,
};

/// Further parts are opened for each read, to stay within a process's limit of open files.
const FILES_KEPT_OPEN: usize = 200;

/// How many missing parts a message lists.
const MISSING_LISTED: usize = 10;

/// All the parts of one render, each once.
pub struct Parts {
    /// In the order of their shards.
    sources: Vec<Source>,
    blocks: Blocks,
    settings: Settings,
}

struct Source {
    path: PathBuf,
    part: Part,
    file: Option<Mutex<File>>,
}

impl Parts {
    /// Checks that the files, in any order, make up one whole image.
    pub fn open(paths: &[impl AsRef<Path>]) -> Result<Self, Error> {
        let sources = (paths.iter().enumerate())
            .map(|(index, path)| Source::open(path.as_ref(), index < FILES_KEPT_OPEN))
            .collect::<Result<Vec<_>, _>>()?;
        let model =
            most_usual(&sources).ok_or(Error::MissingParts("no parts were given".into()))?;
        sources.iter().try_for_each(|source| source.check_against(model))?;
        let Part { shard, ref settings, .. } = model.part;
        let (blocks, settings) = (part::blocks(settings.region, shard), settings.clone());

        let mut by_number: BTreeMap<u32, Source> = BTreeMap::new();
        for source in sources {
            let shard = source.part.shard;
            if let Some(earlier) = by_number.get(&shard.number()) {
                let earlier = earlier.path.display();
                return Err(source.problem(format!("repeats part {shard}, given as {earlier}")));
            }
            by_number.insert(shard.number(), source);
        }
        check_complete(&by_number, shard.count())?;
        Ok(Self { sources: by_number.into_values().collect(), blocks, settings })
    }

    /// The settings that an unsharded render would have written its image with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Asks for a denoised image, even if the render did not.
    #[must_use]
    pub fn denoised(mut self) -> Self {
        self.settings.denoise.get_or_insert_default();
        self
    }

    /// The passes that the parts hold, a denoiser's guides included.
    pub fn passes(&self) -> Passes {
        self.sources[0].part.settings.passes_of_part()
    }

    /// Reads a rectangle of the image on the current rayon pool.
    pub fn read(&self, rect: Rect) -> Result<Patch, Error> {
        let patch = Mutex::new(Patch::new(rect, !self.passes().is_empty()));
        let blocks = self.blocks.shard(Shard::WHOLE).overlapping(rect);
        blocks.par_bridge().try_for_each(|(_, Rect { x, y, .. })| {
            self.read_block(x, y).map(|block| lock(&patch).copy_from(&block))
        })?;
        Ok(patch.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    /// The files, in the order of their shards.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.sources.iter().map(|source| &*source.path)
    }

    /// Fills a sink of the parts' region, on the current rayon pool. Stops at a damaged block.
    pub fn copy_to(&self, sink: &dyn Sink, schedule: &Schedule<'_>) -> Result<(), Stopped> {
        schedule.run_with_passes(
            sink,
            || None,
            |cache, cell, _, pixels, passes| {
                Ok(self.read_cell(cell.rect(), cache, pixels, passes)?)
            },
        )
    }

    fn read_cell(
        &self,
        cell: Rect,
        cache: &mut Option<Patch>,
        pixels: &mut CellPixels,
        passes: &mut [PassPixel],
    ) -> Result<(), Error> {
        let Some(wanted) = cell.intersection(self.blocks.region()) else { return Ok(()) };
        let block = match cache {
            Some(block) if block.rect.intersection(wanted).is_some() => block,
            _ => cache.insert(self.read_block(wanted.x, wanted.y)?),
        };
        copy_overlap(&block.pixels, block.rect, pixels, cell);
        copy_overlap(&block.passes, block.rect, passes, cell);
        Ok(())
    }

    /// The block that holds a pixel.
    fn read_block(&self, x: u32, y: u32) -> Result<Patch, Error> {
        let (shard, block) = self.blocks.locate(x, y);
        let rect = self.blocks.shard(shard).rect(block);
        let source = &self.sources[shard.number() as usize - 1];
        let stored = source.stored_block(block).map_err(Error::reading(&source.path))?;
        let patch = stored.and_then(|stored| part::decode(&stored, rect, self.passes()));
        let damaged = || format!("(part {shard}) is damaged at pixel {}, {}", rect.x, rect.y);
        patch.ok_or_else(|| source.problem(damaged()))
    }
}

impl Source {
    fn open(path: &Path, keep_open: bool) -> Result<Self, Error> {
        let mut file = File::open(path).map_err(Error::reading(path))?;
        let part = Part::read(path, &mut file)?;
        Ok(Self { path: path.to_owned(), part, file: keep_open.then(|| Mutex::new(file)) })
    }

    fn stored_block(&self, block: u64) -> io::Result<Option<Vec<u8>>> {
        let read = |file: &mut File| self.part.stored_block(file, block);
        Ok(match &self.file {
            Some(file) => read(&mut lock(file)),
            None => read(&mut File::open(&self.path)?),
        })
    }

    fn key(&self) -> Key {
        let count = self.part.shard.count().to_be_bytes();
        self.part.settings.image_key().with("the number of shards", count)
    }

    fn check_against(&self, model: &Self) -> Result<(), Error> {
        self.key().difference(&model.key()).map_or(Ok(()), |what| {
            let model = model.path.display();
            Err(self.problem(format!("is from another render than {model}: {what} differs")))
        })
    }

    fn problem(&self, problem: String) -> Error {
        Error::BadPart { path: self.path.clone(), problem }
    }
}

/// A part of the render that most parts are from, so that the odd one out gets the blame.
fn most_usual(sources: &[Source]) -> Option<&Source> {
    let mut counts: BTreeMap<u128, usize> = BTreeMap::new();
    for source in sources {
        *counts.entry(source.key().digest()).or_default() += 1;
    }
    sources.iter().rev().max_by_key(|source| counts[&source.key().digest()])
}

fn check_complete(by_number: &BTreeMap<u32, Source>, count: u32) -> Result<(), Error> {
    let missing = (1..=count).filter(|number| !by_number.contains_key(number));
    let listed: Vec<String> =
        missing.take(MISSING_LISTED).map(|n| format!("{n}/{count}")).collect();
    let (unlisted, list) = (count as usize - by_number.len() - listed.len(), listed.join(", "));
    Err(Error::MissingParts(match (listed.len(), unlisted) {
        (0, _) => return Ok(()),
        (1, _) => format!("part {list} is missing"),
        (_, 0) => format!("parts {list} are missing"),
        _ => format!("parts {list} and {unlisted} more are missing"),
    }))
}
