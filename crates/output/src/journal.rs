//! The saved state of an unfinished render: a file of records that only ever grows.
//!
//! ```text
//! "raytile resume\n", version │ key │ tile │ tile │ blocks │ tile │ blocks │ torn tail
//! ```
//!
//! A `blocks` record gives the entries of further blocks in the draft. A `tile` record holds packed
//! pixels of a block that was slow to finish. Nothing is believed without its checksum, the
//! draft's bytes included, so the two files need never be synchronised with the disk or each other.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom, Write},
};

use raytile_math::Rect;

use crate::{
    Key,
    draft::{Draft, open_regular},
    format::{Entry, Layout},
    pending::PackedTile,
    record,
    slot::Slot,
};

const MAGIC: [u8; 15] = *b"raytile resume\n";
/// Raise this when the records, or the way that any format is cut into blocks or stored, change.
const VERSION: u32 = 1;
const BLOCKS: u8 = b'B';
const TILE: u8 = b'T';

/// When the draft has lost blocks, at most this much of the tiles that follow is recovered.
const SALVAGE_BYTES: usize = 64 << 20;

/// Appends a record of consecutive blocks.
pub(crate) fn push_blocks(records: &mut Vec<u8>, first: u64, entries: &[Entry]) {
    record::push(records, |content| {
        content.push(BLOCKS);
        content.extend(first.to_be_bytes());
        let words = entries.iter().flat_map(|entry| [entry.length, entry.checksum, entry.note]);
        content.extend(words.flat_map(u32::to_be_bytes));
    });
}

/// Appends a record of a tile.
pub(crate) fn push_tile(records: &mut Vec<u8>, block: u64, tile: &PackedTile) {
    let Rect { x, y, width, height } = tile.rect;
    record::push(records, |content| {
        content.push(TILE);
        content.extend(block.to_be_bytes());
        content.extend([x, y, width, height].into_iter().flat_map(u32::to_be_bytes));
        content.extend_from_slice(&tile.bytes);
    });
}

/// A journal that is being written. Its file appears with the first records.
pub(crate) struct Journal {
    pub key: Key,
    file: Option<File>,
    /// The length of the sound records. Whatever follows them is overwritten.
    length: u64,
    /// How many blocks are recorded.
    pub blocks: usize,
}

/// The work that a journal vouches for.
#[derive(Default)]
pub(crate) struct Recovered {
    /// The blocks that are whole in the draft.
    pub entries: Vec<Entry>,
    /// For each later block, its saved tiles.
    pub tiles: BTreeMap<u64, Vec<PackedTile>>,
    /// Since the draft was found to lack a recorded block: the bytes of tiles recovered.
    salvaged: Option<usize>,
}

impl Journal {
    pub fn new(key: Key) -> Self {
        Self { key, file: None, length: 0, blocks: 0 }
    }

    /// Whether there is a file to resume from.
    pub fn exists(&self) -> bool {
        self.length > 0
    }

    pub fn append(&mut self, draft: &Draft, records: &[u8]) -> io::Result<()> {
        let mut header = Vec::new();
        if !self.exists() {
            header = [&MAGIC[..], &VERSION.to_be_bytes()].concat();
            record::push(&mut header, |json| {
                serde_json::to_writer(json, &self.key).expect("plain data");
            });
        }
        let file = match &mut self.file {
            Some(file) => file,
            None => {
                let file = open_regular(&draft.slot.journal, true)?;
                // It holds pixels, so it is as private as the image.
                _ = file.set_permissions(draft.file.metadata()?.permissions());
                self.file.insert(file)
            }
        };
        file.seek(SeekFrom::Start(self.length))?;
        file.write_all(&header)?;
        self.length += header.len() as u64;
        file.write_all(records)?;
        self.length += records.len() as u64;
        Ok(())
    }

    /// Takes over any journal of an earlier run, up to its first damaged record, and checks it
    /// against the draft, whose blocks begin at `first_block`. `None` if its header is damaged.
    pub fn recover(
        &mut self,
        draft: &Draft,
        layout: &Layout,
        first_block: u64,
    ) -> io::Result<Option<Recovered>> {
        let file = match open_regular(&draft.slot.journal, false) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok(Some(Recovered::default()));
            }
            file => file?,
        };
        let mut records = BufReader::new(&file);
        if !matches!(read_header(&mut records), Owner::Render(saved) if self.key.difference(&saved).is_none())
        {
            return Ok(None);
        }
        let mut stored = BufReader::new(&draft.file);
        stored.seek(SeekFrom::Start(first_block))?;

        let mut recovered = Recovered::default();
        loop {
            self.length = records.stream_position()?;
            let applied = match record::read(&mut records).as_deref() {
                Some([BLOCKS, content @ ..]) => recovered.add_blocks(content, layout, &mut stored),
                Some([TILE, content @ ..]) => recovered.add_tile(content, layout),
                _ => None,
            };
            if applied.is_none() {
                break;
            }
        }
        file.set_len(self.length)?;
        self.file = Some(file);
        self.blocks = recovered.entries.len();
        Ok(Some(recovered))
    }
}

/// Whose work a slot holds.
pub(crate) enum Owner {
    /// There is no journal, or its header is damaged, so nothing can be resumed.
    Nobody,
    Render(Key),
    /// The journal is of another version, or may not be read.
    Unknown,
}

pub(crate) fn owner(slot: &Slot) -> Owner {
    match slot.is_taken().then(|| File::open(&slot.journal)) {
        Some(Ok(file)) => read_header(&mut BufReader::new(file)),
        Some(Err(_)) => Owner::Unknown,
        None => Owner::Nobody,
    }
}

fn read_header(records: &mut impl Read) -> Owner {
    let version =
        record::array(records).filter(|magic| *magic == MAGIC).and_then(|_| record::array(records));
    match version.map(u32::from_be_bytes) {
        Some(VERSION) => {
            let key = record::read(records).and_then(|json| serde_json::from_slice(&json).ok());
            key.map_or(Owner::Nobody, Owner::Render)
        }
        Some(1..) => Owner::Unknown,
        Some(0) | None => Owner::Nobody,
    }
}

impl Recovered {
    /// Adds the recorded blocks that come next in the draft. Some may be known already, or be out
    /// of reach, if an earlier run wrote blocks again that the draft had lost.
    fn add_blocks(
        &mut self,
        mut content: &[u8],
        layout: &Layout,
        draft: &mut BufReader<&File>,
    ) -> Option<()> {
        let mut block = u64::from_be_bytes(record::array(&mut content)?);
        let mut stored = Vec::new();
        while let Some([length, checksum, note]) = words(&mut content) {
            if block == self.entries.len() as u64 && block < layout.blocks.count() {
                stored.clear();
                draft.take(length.into()).read_to_end(&mut stored).ok()?;
                if stored.len() == length as usize && record::checksum(&stored) == checksum {
                    self.tiles.remove(&block);
                    self.entries.push(Entry { length, checksum, note });
                } else {
                    draft.seek_relative(-(stored.len() as i64)).ok()?;
                }
            }
            block += 1;
        }
        self.salvaged = (block > self.entries.len() as u64).then(|| self.salvaged.unwrap_or(0));
        Some(())
    }

    fn add_tile(&mut self, mut content: &[u8], layout: &Layout) -> Option<()> {
        let block = u64::from_be_bytes(record::array(&mut content)?);
        let [x, y, width, height] = words(&mut content)?;
        let (rect, pixel) = (Rect { x, y, width, height }, layout.channels().bytes());
        self.salvaged = self.salvaged.map(|bytes| bytes + content.len());
        let fits = block < layout.blocks.count()
            && layout.blocks.rect(block).intersection(rect) == Some(rect)
            && content.len() == rect.area() as usize * pixel
            && self.salvaged.is_none_or(|bytes| bytes <= SALVAGE_BYTES);
        if fits && block >= self.entries.len() as u64 {
            self.tiles.entry(block).or_default().push(PackedTile { rect, bytes: content.to_vec() });
        }
        fits.then_some(())
    }
}

fn words<const N: usize>(content: &mut &[u8]) -> Option<[u32; N]> {
    let mut words = [0; N];
    for word in &mut words {
        *word = u32::from_be_bytes(record::array(content)?);
    }
    Some(words)
}
