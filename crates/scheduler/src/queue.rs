//! The rules of order and back-pressure, free of threads and clocks.

use std::{
    collections::{HashMap, VecDeque},
    num::NonZeroU32,
};

use raytile_math::Rect;

use crate::{Blocks, Resumed, tiles::Tiler};

/// How far rendering may run ahead of writing, in pixels for each worker. It covers the time that
/// one worker spends on a slow tile or on encoding a block, while the rest go on.
const LEAD_PIXELS: u64 = 1 << 20;

/// One step of work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// Render a tile of a block.
    Render(u64, Rect),
    /// Encode a block whose tiles are all rendered.
    Encode(u64),
    /// Write the first unwritten block.
    Write(u64),
}

/// Decides what a free worker does next.
///
/// Writing comes before encoding and encoding before rendering, since they free memory. Tiles go
/// out in the order of their blocks, and no block opens more than a window ahead of the writer.
///
/// ```text
///   written     │ encoded  rendering  encoding  rendering │ not begun
///   ■ ■ ■ ■ ■ ■ │    ▣         ◧         ▢          ◧     │ · · · · ·
///               └───────────────── window ────────────────┘
/// ```
#[derive(Debug)]
pub struct Queue {
    blocks: Blocks,
    block_count: u64,
    window: usize,
    tiler: Tiler,
    resumed_tiles: HashMap<u64, Vec<Rect>>,
    written: u64,
    /// The blocks from `written` on that have been begun.
    open: VecDeque<Stage>,
    /// The tiles of the last open block that nobody has taken.
    untaken: VecDeque<Rect>,
    /// The rendered blocks that nobody has begun to encode.
    rendered: VecDeque<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    Rendering { tiles_left: usize },
    Encoded,
    Writing,
}

impl Queue {
    /// Plans `blocks` for a number of workers, in tiles of side `tile` if that is given.
    pub fn new(
        blocks: Blocks,
        resumed: &Resumed,
        workers: usize,
        tile: Option<NonZeroU32>,
    ) -> Self {
        let workers = workers as u64;
        let [width, height] = blocks.size().map(u64::from);
        // However large blocks are, enough must be open to encode some while others render.
        let window = (workers * LEAD_PIXELS / (width * height)).max(2 + workers / 4);
        let mut resumed_tiles: HashMap<u64, Vec<Rect>> = HashMap::new();
        for &(block, rect) in &resumed.tiles {
            resumed_tiles.entry(block).or_default().push(rect);
        }
        let pixels_left = blocks.pixels() - resumed.pixels(&blocks);
        Self {
            blocks,
            block_count: blocks.count(),
            window: window as usize,
            tiler: Tiler { side: tile, workers, pixels_left },
            resumed_tiles,
            written: resumed.blocks,
            open: VecDeque::new(),
            untaken: VecDeque::new(),
            rendered: VecDeque::new(),
        }
    }

    /// The most blocks that are ever begun but unwritten.
    pub fn window(&self) -> usize {
        self.window
    }

    /// Whether every block is written.
    pub fn is_done(&self) -> bool {
        self.written == self.block_count
    }

    /// Takes a task. Without one, and unless all is done, a task that is out must finish first.
    pub fn take(&mut self) -> Option<Task> {
        if let Some(first @ Stage::Encoded) = self.open.front_mut() {
            *first = Stage::Writing;
            return Some(Task::Write(self.written));
        }
        if self.rendered.is_empty() && self.untaken.is_empty() {
            self.open_next_block();
        }
        if let Some(block) = self.rendered.pop_front() {
            return Some(Task::Encode(block));
        }
        let tile = self.untaken.pop_front()?;
        Some(Task::Render(self.written + self.open.len() as u64 - 1, tile))
    }

    /// Records that a task from [`take`](Self::take) is done.
    pub fn finish(&mut self, task: Task) {
        match task {
            Task::Render(block, _) => {
                if let Stage::Rendering { tiles_left } = self.stage(block) {
                    *tiles_left -= 1;
                    if *tiles_left == 0 {
                        self.rendered.push_back(block);
                    }
                }
            }
            Task::Encode(block) => *self.stage(block) = Stage::Encoded,
            Task::Write(_) => {
                self.open.pop_front();
                self.written += 1;
            }
        }
    }

    fn stage(&mut self, block: u64) -> &mut Stage {
        &mut self.open[(block - self.written) as usize]
    }

    fn open_next_block(&mut self) {
        let block = self.written + self.open.len() as u64;
        if block == self.block_count || self.open.len() == self.window {
            return;
        }
        let finished = self.resumed_tiles.remove(&block).unwrap_or_default();
        self.untaken = self.tiler.cut(self.blocks.rect(block), &finished);
        self.open.push_back(Stage::Rendering { tiles_left: self.untaken.len() });
        if self.untaken.is_empty() {
            self.rendered.push_back(block);
        }
    }
}
