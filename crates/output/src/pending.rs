//! The blocks that are begun but not yet written.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use raytile_math::Rect;

use crate::format::Entry;

/// Takes a lock even after a worker has panicked, so that finished work can still be saved.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A tile's rows of pixels, as the file stores them.
pub(crate) struct PackedTile {
    pub rect: Rect,
    pub bytes: Vec<u8>,
}

/// One block on its way to the file.
///
/// Tiles stay apart until it is encoded, since many workers fill one block and must not wait for
/// each other's copying.
#[derive(Default)]
pub(crate) struct Block {
    pub tiles: Vec<PackedTile>,
    /// How many of the tiles are in the journal.
    pub saved: usize,
    /// The encoded block.
    pub stored: Vec<u8>,
    pub entry: Entry,
}

impl Block {
    /// Joins the tiles, which cover `rect`, into rows of pixels of `pixel` bytes.
    pub fn assemble(&self, rect: Rect, pixel: usize, rows: &mut Vec<u8>) {
        rows.resize(rect.area() as usize * pixel, 0);
        for tile in &self.tiles {
            let left = (tile.rect.x - rect.x) as usize * pixel;
            let rows = rows.chunks_exact_mut(rect.width as usize * pixel);
            let sources = tile.bytes.chunks_exact(tile.rect.width as usize * pixel);
            for (source, row) in sources.zip(rows.skip((tile.rect.y - rect.y) as usize)) {
                row[left..][..source.len()].copy_from_slice(source);
            }
        }
    }
}

/// The open blocks, each behind a lock of its own.
#[derive(Default)]
pub(crate) struct Pending(Mutex<Table>);

#[derive(Default)]
struct Table {
    open: HashMap<u64, (Instant, Arc<Mutex<Block>>)>,
    /// The `stored` buffers of written blocks, reused so that they are faulted in only once.
    spare: Vec<Vec<u8>>,
}

impl Pending {
    /// A block, opened now if need be.
    pub fn get(&self, number: u64) -> Arc<Mutex<Block>> {
        let Table { open, spare } = &mut *lock(&self.0);
        let begin = || {
            let block = Block { stored: spare.pop().unwrap_or_default(), ..Block::default() };
            (Instant::now(), Arc::new(Mutex::new(block)))
        };
        Arc::clone(&open.entry(number).or_insert_with(begin).1)
    }

    /// Forgets a block, and takes back its buffer.
    pub fn close(&self, number: u64, mut stored: Vec<u8>) {
        stored.clear();
        let mut table = lock(&self.0);
        table.open.remove(&number);
        table.spare.push(stored);
    }

    /// The blocks that have been open for at least `age`.
    pub fn older_than(&self, age: Duration) -> Vec<(u64, Arc<Mutex<Block>>)> {
        let table = lock(&self.0);
        let old = table.open.iter().filter(|(_, (opened, _))| opened.elapsed() >= age);
        old.map(|(&number, (_, block))| (number, Arc::clone(block))).collect()
    }
}
