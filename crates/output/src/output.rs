//! An image file in the making.

use std::{
    cell::RefCell,
    fs::File,
    io::{self, BufWriter, Seek, SeekFrom, Write},
    mem,
    path::{Path, PathBuf},
    sync::Mutex,
    time::{Duration, Instant},
};

use raytile_scheduler::{Blocks, PassPixel, Resumed, Sink, SinkError, Tile};

use crate::{
    Error, Passes, Settings,
    draft::{Draft, remove_if_present},
    format::{self, Codec, Entry, Layout},
    journal::{self, Journal, Recovered},
    noisy::Noisy,
    pending::{Block, PackedTile, Pending, lock},
    record, saved_work,
    write_back::WriteBack,
};

thread_local! {
    /// Where a worker assembles the block that it encodes.
    static ROWS: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// An image file in the making.
///
/// Until [`finish`](Self::finish) succeeds, any old file stays whole. If the settings have a key,
/// progress is saved as the render runs, and a later `Output` with the same key goes on from there.
pub struct Output {
    path: PathBuf,
    codec: Box<dyn Codec>,
    layout: Layout,
    pending: Pending,
    written: Mutex<Written>,
    saver: Option<Mutex<Saver>>,
    save_interval: Duration,
    resumed: Resumed,
    notices: Vec<String>,
    began: Instant,
    is_denoised_later: bool,
    noisy: Option<Noisy>,
    /// Last, so that the lock outlives every buffer that is flushed on drop.
    draft: Draft,
}

struct Written {
    file: BufWriter<File>,
    entries: Vec<Entry>,
    write_back: WriteBack,
}

struct Saver {
    journal: Journal,
    last_save: Instant,
}

impl Output {
    /// Begins the file, in the format that its extension names, or resumes it. The saved work of
    /// any other render stays as it is. Fails now if the file cannot be written, or if another render
    /// is writing it.
    pub fn create(path: &Path, settings: &Settings) -> Result<Self, Error> {
        let (codec, layout) = format::choose(path, settings)?;
        let storage =
            format!("{:?} {:?} {}", layout.blocks, layout.pixel, codec.header(&layout).len());
        let key = settings.file_key().with("the file's header", storage);
        let draft = saved_work::claim_draft(path, &key)?;
        Self::begin(path, settings, codec, layout, draft, Journal::new(key))
            .map_err(Error::writing(path))
    }

    fn begin(
        path: &Path,
        settings: &Settings,
        codec: Box<dyn Codec>,
        layout: Layout,
        draft: Draft,
        mut journal: Journal,
    ) -> io::Result<Self> {
        draft.take_old_permissions();
        let header = codec.header(&layout);
        let mut notices = substitutions(settings, &layout);
        let is_denoised_later = settings.denoise.is_some() && settings.shard.is_some();
        let noisy = (settings.denoise.is_some() && settings.shard.is_none())
            .then(|| Noisy::new(&draft.target, &journal.key));
        let noisy_path = noisy.as_ref().map(|noisy| &*noisy.path);
        notices.extend(saved_work::notices(&draft, &journal.key, noisy_path));
        let recovered = match settings.key {
            Some(_) => journal.recover(&draft, &layout, header.len() as u64)?,
            None => Some(Recovered::default()),
        };
        let Recovered { entries, tiles, .. } = recovered.unwrap_or_else(|| {
            notices.push("starting afresh, since the saved state is damaged".into());
            Recovered::default()
        });
        if !journal.exists() {
            remove_if_present(&draft.slot.journal)?;
        }

        let mut file = draft.file.try_clone()?;
        file.rewind()?;
        file.write_all(&header)?;
        let kept: u64 = entries.iter().map(|entry| u64::from(entry.length)).sum();
        let end = file.seek(SeekFrom::Current(kept as i64))?;
        file.set_len(end)?;

        let began = Instant::now();
        let mut output = Self {
            path: path.to_owned(),
            codec,
            layout,
            pending: Pending::default(),
            resumed: Resumed { blocks: entries.len() as u64, tiles: Vec::new() },
            written: Mutex::new(Written {
                file: BufWriter::with_capacity(64 << 10, file),
                entries,
                write_back: WriteBack::replacing(&draft.target),
            }),
            saver: settings.key.is_some().then(|| Mutex::new(Saver { journal, last_save: began })),
            save_interval: settings.save_interval,
            notices,
            began,
            is_denoised_later,
            noisy,
            draft,
        };
        for (number, tiles) in tiles {
            output.resumed.tiles.extend(tiles.iter().map(|tile| (number, tile.rect)));
            *lock(&output.pending.get(number)) =
                Block { saved: tiles.len(), tiles, ..Block::default() };
        }
        Ok(output)
    }

    /// What the user should be told: what the format lacks, and of saved work that is not resumed.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// The number of pixels that an earlier run finished.
    pub fn resumed_pixels(&self) -> u64 {
        self.resumed.pixels(&self.layout.blocks)
    }

    /// For an image that is denoised, where its noisy pixels can wait as one part. That file counts
    /// as saved work, and [`finish`](Self::finish) deletes it.
    pub fn noisy_path(&self) -> Result<Option<&Path>, Error> {
        let Some(noisy) = &self.noisy else { return Ok(None) };
        noisy.prepare(&self.draft.file).map_err(Error::writing(&noisy.path))?;
        Ok(Some(&noisy.path))
    }

    /// Completes the file and gives it its name.
    pub fn finish(mut self) -> Result<(), Error> {
        if lock(&self.written).entries.len() as u64 != self.layout.blocks.count() {
            return Err(Error::Incomplete { path: self.path });
        }
        self.publish().map_err(Error::writing(&self.path))
    }

    /// Gives up an unfinished render, and returns whether a later one can resume it. One that was
    /// too short to have saved anything leaves no files.
    ///
    /// Merely dropping an `Output` keeps the same files, less the work since the last save.
    pub fn suspend(self) -> bool {
        let Some(saver) = &self.saver else { return false };
        let journal = &mut lock(saver).journal;
        if journal.exists() || self.began.elapsed() >= self.save_interval {
            // Failing loses no more than a kill would, and the caller has its own error to report.
            _ = self.save(journal, Duration::ZERO);
        }
        journal.exists() || self.noisy.as_ref().is_some_and(Noisy::is_finished)
    }

    fn publish(&mut self) -> io::Result<()> {
        let mut written = lock(&self.written);
        written.file.flush()?;
        let Written { file, entries, write_back } = &mut *written;
        self.codec.finish(&self.layout, entries, file.get_mut())?;
        // Else a power cut could leave the new name on a torn file.
        write_back.finish(&self.draft.file)?;
        self.draft.publish()?;
        self.noisy.as_ref().map_or(Ok(()), Noisy::remove)
    }

    fn save_if_due(&self) -> io::Result<()> {
        // Nobody waits: if the lock is taken, another worker is seeing to it.
        if let Some(Ok(mut saver)) = self.saver.as_ref().map(Mutex::try_lock)
            && saver.last_save.elapsed() >= self.save_interval
        {
            // Younger blocks will mostly be written by the next save, at no cost to the journal.
            self.save(&mut saver.journal, self.save_interval)?;
            saver.last_save = Instant::now();
        }
        Ok(())
    }

    /// Records the written blocks, and the tiles of blocks that have been open for `age`.
    fn save(&self, journal: &mut Journal, age: Duration) -> io::Result<()> {
        let mut records = Vec::new();
        let mut written = lock(&self.written);
        // Even if the disk is full, most of these blocks are in the draft.
        let flushed = written.file.flush();
        let block_count = written.entries.len();
        let fresh = &written.entries[journal.blocks..];
        journal::push_blocks(&mut records, journal.blocks as u64, fresh);
        drop(written);
        journal.append(&self.draft, &records)?;
        journal.blocks = block_count;
        flushed?;

        for (number, block) in self.pending.older_than(age) {
            records.clear();
            let mut block = lock(&block);
            for tile in &block.tiles[block.saved..] {
                journal::push_tile(&mut records, number, tile);
            }
            block.saved = block.tiles.len();
            drop(block);
            journal.append(&self.draft, &records)?;
        }
        Ok(())
    }
}

impl Sink for Output {
    fn blocks(&self) -> Blocks {
        self.layout.blocks
    }

    fn resumed(&self) -> Resumed {
        self.resumed.clone()
    }

    fn put(&self, number: u64, tile: Tile<'_>) -> Result<(), SinkError> {
        self.put_with_passes(number, tile, &[])
    }

    fn passes(&self) -> Passes {
        self.layout.passes
    }

    fn is_denoised_later(&self) -> bool {
        self.is_denoised_later
    }

    fn put_with_passes(
        &self,
        number: u64,
        tile: Tile<'_>,
        passes: &[PassPixel],
    ) -> Result<(), SinkError> {
        if !self.layout.passes.is_empty() && passes.len() != tile.pixels.len() {
            return Err(format!("{} was given a tile without passes", self.path.display()).into());
        }
        let bytes = self.layout.channels().pack(tile.pixels, passes);
        lock(&self.pending.get(number)).tiles.push(PackedTile { rect: tile.rect, bytes });
        Ok(self.save_if_due().map_err(Error::writing(&self.path))?)
    }

    fn encode(&self, number: u64) -> Result<(), SinkError> {
        let block = self.pending.get(number);
        let block = &mut *lock(&block);
        let note = ROWS.with_borrow_mut(|rows| {
            block.assemble(self.layout.blocks.rect(number), self.layout.channels().bytes(), rows);
            self.codec.encode(&self.layout, number, rows, &mut block.stored)
        });
        let (length, checksum) = (block.stored.len() as u32, record::checksum(&block.stored));
        block.entry = Entry { length, checksum, note };
        Ok(())
    }

    fn write(&self, number: u64) -> Result<(), SinkError> {
        let block = self.pending.get(number);
        let (mut block, mut written) = (lock(&block), lock(&self.written));
        written.file.write_all(&block.stored).map_err(Error::writing(&self.path))?;
        written.entries.push(block.entry);
        self.pending.close(number, mem::take(&mut block.stored));
        let grown = written.write_back.grew(&self.draft.file, block.entry.length as usize);
        Ok(grown.map_err(Error::writing(&self.path))?)
    }
}

/// Where the file will differ from what was asked for.
fn substitutions(settings: &Settings, layout: &Layout) -> Vec<String> {
    let (stored, mut notices) = (layout.pixel, Vec::new());
    if let Some(wanted) = settings.depth
        && wanted != stored.depth
        && settings.shard.is_none()
    {
        notices.push(format!("the format has no {wanted} samples; writing {} ones", stored.depth));
    }
    if settings.alpha && !stored.alpha {
        notices.push("the format has no transparency; the background will be black".to_owned());
    }
    notices
}
