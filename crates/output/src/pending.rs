//! The blocks that are begun but not yet written.

use std::{
    collections::HashMap,
    ops::Range,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use raytile_math::Rect;

use crate::format::Entry;

/// Takes a lock even after a worker has panicked, so that finished work can still be saved.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One block on its way to the file.
#[derive(Default)]
pub(crate) struct Block {
    /// Rows of packed pixels. What no tile has covered is left from an earlier block.
    pub pixels: Vec<u8>,
    /// The tiles in `pixels` that the journal lacks.
    pub unsaved: Vec<Rect>,
    /// The encoded block.
    pub stored: Vec<u8>,
    pub entry: Entry,
}

/// Where each row of `tile` lies among the bytes of `block`.
pub(crate) fn rows(block: Rect, tile: Rect, pixel: usize) -> impl Iterator<Item = Range<usize>> {
    (tile.y..tile.bottom()).map(move |y| {
        let first = (y - block.y) as usize * block.width as usize + (tile.x - block.x) as usize;
        first * pixel..(first + tile.width as usize) * pixel
    })
}

/// The open blocks, each behind a lock of its own.
#[derive(Default)]
pub(crate) struct Pending(Mutex<Table>);

#[derive(Default)]
struct Table {
    open: HashMap<u64, (Instant, Arc<Mutex<Block>>)>,
    /// Written blocks, whose memory is reused so that it is faulted in only once.
    spare: Vec<Arc<Mutex<Block>>>,
}

impl Pending {
    /// A block, opened now if need be.
    pub fn get(&self, number: u64) -> Arc<Mutex<Block>> {
        let Table { open, spare } = &mut *lock(&self.0);
        let begin = || (Instant::now(), spare.pop().unwrap_or_default());
        Arc::clone(&open.entry(number).or_insert_with(begin).1)
    }

    /// Forgets a block.
    pub fn close(&self, number: u64) {
        let Table { open, spare } = &mut *lock(&self.0);
        // A block that someone is still saving must not take another's pixels.
        if let Some((_, mut block)) = open.remove(&number)
            && let Some(Ok(unshared)) = Arc::get_mut(&mut block).map(Mutex::get_mut)
        {
            unshared.unsaved.clear();
            spare.push(block);
        }
    }

    /// The blocks that have been open for at least `age`.
    pub fn older_than(&self, age: Duration) -> Vec<(u64, Arc<Mutex<Block>>)> {
        let table = lock(&self.0);
        let old = table.open.iter().filter(|(_, (opened, _))| opened.elapsed() >= age);
        old.map(|(&number, (_, block))| (number, Arc::clone(block))).collect()
    }
}
