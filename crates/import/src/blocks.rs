//! Decoding a stream of blocks in parallel.

use std::{
    collections::BTreeMap,
    iter,
    sync::{Mutex, PoisonError},
};

use rayon::prelude::*;

use crate::error::Result;

/// A header is trusted for no more rows than this.
const MOST_PROMISED: u64 = 1 << 22;

/// Gives a list the memory for the `rows` that a header promises. All threads fetch its pages, which
/// would otherwise come one by one while parts are joined.
pub(crate) fn make_room<T: Copy + Default + Send>(list: &mut Vec<T>, rows: Option<u64>) {
    let (length, room) = (list.len(), rows.unwrap_or_default().min(MOST_PROMISED) as usize);
    list.par_extend(rayon::iter::repeat_n(T::default(), room).with_min_len(1 << 16));
    list.truncate(length);
}

/// Cuts blocks with `next`, decodes each on the pool, and gives the parts to `join` in order.
///
/// A thread takes its block through all three steps while it is in cache, and others read or
/// unzip meanwhile. The error is the first in the file's order, however the threads ran.
pub(crate) fn decode_in_order<Block: Send, Part: Send>(
    mut next: impl FnMut() -> Result<Option<Block>> + Send,
    decode: impl Fn(Block) -> Result<Part> + Sync,
    join: impl FnMut(Part) -> Result<()> + Send,
) -> Result<()> {
    let mut failed = false;
    let blocks = iter::from_fn(|| {
        let block = if failed { None } else { next().transpose() };
        failed |= matches!(block, Some(Err(_)));
        block
    });
    let queue = Mutex::new((0, BTreeMap::new(), join));
    blocks.enumerate().par_bridge().try_for_each(|(number, block)| {
        let part = block.and_then(&decode);
        let (turn, waiting, join) = &mut *queue.lock().unwrap_or_else(PoisonError::into_inner);
        waiting.insert(number, part);
        while let Some(part) = waiting.remove(turn) {
            join(part?)?;
            *turn += 1;
        }
        Ok(())
    })
}
