//! Running a render on the current rayon pool.

use std::{
    num::NonZeroU32,
    ops::Range,
    sync::atomic::{AtomicU64, Ordering},
    time::{Duration, Instant},
};

use raytile_math::{CELL, Rect, Rgba};

use crate::{
    CancelToken, Cell, CellPixels, CellRng, PassPixel, Queue, Sink, SinkError, Stopped, Task, Tile,
    cell::{cells_touching, clip_to_cells},
    copy_overlap,
    crew::Crew,
    tiles::LONGEST_RUN,
};

/// A worker passes on what it has after this long, so that slow cells are soon seen and saved.
const LONGEST_HOLD: Duration = Duration::from_millis(100);

/// How far a render has come, in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// The pixels finished, resumed ones included.
    pub done: u64,
    /// The pixels that an earlier run finished.
    pub resumed: u64,
    /// The pixels wanted.
    pub total: u64,
}

/// Told of each finished tile, on the worker that rendered it.
pub type Observer<'a> = &'a (dyn Fn(Tile<'_>, Progress) + Sync);

/// How to run a render. Only `seed` and `frame` have any effect on pixels.
#[derive(Clone, Default)]
pub struct Schedule<'a> {
    /// Seeds each cell's generator.
    pub seed: u64,
    /// Seeds each cell's generator, so that noise differs between frames.
    pub frame: u64,
    /// The side of a tile in pixels, rounded up to whole cells. By default tiles are runs of
    /// cells that shorten towards the end, so that all workers finish together.
    pub tile: Option<NonZeroU32>,
    /// Stops the render.
    pub cancel: CancelToken,
    /// Watches the render.
    pub observer: Option<Observer<'a>>,
}

impl Schedule<'_> {
    /// Fills `sink`, using every thread of the current rayon pool, each with a state of its own.
    ///
    /// `render` must set all the pixels of its cell that lie in the image, to values that do not
    /// depend on the state's history. It may give up once the render is cancelled: the cell in
    /// progress is then thrown away.
    ///
    /// # Panics
    /// If a worker does, once the others have stopped.
    pub fn run<State>(
        &self,
        sink: &dyn Sink,
        new_state: impl Fn() -> State + Sync,
        render: impl Fn(&mut State, Cell, &mut CellRng, &mut CellPixels) -> Result<(), SinkError> + Sync,
    ) -> Result<(), Stopped> {
        self.run_with_passes(sink, new_state, |state, cell, rng, pixels, _| {
            render(state, cell, rng, pixels)
        })
    }

    /// As [`run`](Self::run), but `render` also sets the passes that the sink wants, in the order of
    /// the cell's pixels. If it wants none, their slice is empty.
    pub fn run_with_passes<State>(
        &self,
        sink: &dyn Sink,
        new_state: impl Fn() -> State + Sync,
        render: impl Fn(
            &mut State,
            Cell,
            &mut CellRng,
            &mut CellPixels,
            &mut [PassPixel],
        ) -> Result<(), SinkError>
        + Sync,
    ) -> Result<(), Stopped> {
        let (blocks, resumed) = (sink.blocks(), sink.resumed());
        let crew = Crew::new(Queue::new(blocks, &resumed, rayon::current_num_threads(), self.tile));
        let resumed = resumed.pixels(&blocks);
        let start = Progress { done: resumed, resumed, total: blocks.pixels() };
        let done = AtomicU64::new(resumed);

        let deliver = |block: u64, tile: Tile<'_>, passes: &[PassPixel]| {
            sink.put_with_passes(block, tile, passes)?;
            if let Some(observer) = self.observer {
                let area = tile.rect.area();
                let done = done.fetch_add(area, Ordering::Relaxed) + area;
                observer(tile, Progress { done, ..start });
            }
            Ok(())
        };
        let work = |_: rayon::BroadcastContext<'_>| {
            let (mut state, mut run) = (new_state(), Run::new(!sink.passes().is_empty()));
            crew.work(|task| match task {
                Task::Render(block, tile) => self.render_tile(
                    tile,
                    &mut run,
                    |cell, pixels, passes| {
                        let rng = &mut cell.rng(self.seed, self.frame);
                        render(&mut state, cell, rng, pixels, passes)
                    },
                    |tile, passes| deliver(block, tile, passes),
                ),
                Task::Encode(block) => Ok(sink.encode(block)?),
                Task::Write(block) => Ok(sink.write(block)?),
            })
        };
        rayon::broadcast(work).into_iter().collect()
    }

    /// Renders a tile cell by cell, and delivers it in runs. Even when cancelled it delivers every
    /// cell that it finished before then.
    fn render_tile(
        &self,
        tile: Rect,
        run: &mut Run,
        mut render: impl FnMut(Cell, &mut CellPixels, &mut [PassPixel]) -> Result<(), SinkError>,
        deliver: impl Fn(Tile<'_>, &[PassPixel]) -> Result<(), SinkError>,
    ) -> Result<(), Stopped> {
        let [columns, rows] = cells_touching(tile);
        for row in rows {
            let mut next = columns.start;
            while next < columns.end {
                if self.cancel.is_cancelled() {
                    return Err(Stopped::Cancelled);
                }
                let (first, began) = (next, Instant::now());
                for (column, (pixels, passes)) in (first..columns.end).zip(&mut run.cells) {
                    render(Cell::at(column, row), pixels, passes)?;
                    if self.cancel.is_cancelled() {
                        break;
                    }
                    next += 1;
                    if began.elapsed() > LONGEST_HOLD {
                        break;
                    }
                }
                if next > first {
                    let (tile, passes) = run.join(tile, first..next, row);
                    deliver(tile, passes)?;
                }
            }
        }
        Ok(())
    }
}

/// A worker's buffers for a run of cells side by side.
struct Run {
    cells: Vec<(CellPixels, Vec<PassPixel>)>,
    joined: Vec<Rgba>,
    joined_passes: Vec<PassPixel>,
}

impl Run {
    fn new(has_passes: bool) -> Self {
        let (pixels, count): (CellPixels, _) = ([[0.0; 4]; _], LONGEST_RUN as usize);
        let passes = vec![PassPixel::BACKGROUND; if has_passes { pixels.len() } else { 0 }];
        let (joined, joined_passes) = (pixels.repeat(count), passes.repeat(count));
        Self { cells: vec![(pixels, passes); count], joined, joined_passes }
    }

    /// Rearranges the cells, which are `columns` of `row`, into rows of pixels within `tile`.
    fn join(&mut self, tile: Rect, columns: Range<u32>, row: u32) -> (Tile<'_>, &[PassPixel]) {
        const SIDE: usize = CELL as usize;
        let rect = clip_to_cells(tile, columns.clone(), row..row + 1).expect("cells of the tile");
        let (width, top) = (rect.width as usize, (rect.y % CELL) as usize);
        let joined = &mut self.joined[..rect.area() as usize];
        let joined_passes = self.joined_passes.get_mut(..joined.len()).unwrap_or_default();
        for (column, (pixels, passes)) in columns.zip(&self.cells) {
            let cell = Cell::at(column, row).rect();
            copy_overlap(passes, cell, joined_passes, rect);
            let Rect { x, width: kept, .. } = cell.intersection(rect).expect("a cell of the run");
            let (from, to, kept) = ((x % CELL) as usize, (x - rect.x) as usize, kept as usize);
            let cell_rows = &pixels.as_chunks::<SIDE>().0[top..];
            for (source, target) in cell_rows.iter().zip(joined.chunks_exact_mut(width)) {
                // A copy of constant length is a few moves instead of a call.
                if kept == SIDE {
                    target[to..to + SIDE].copy_from_slice(source);
                } else {
                    target[to..to + kept].copy_from_slice(&source[from..from + kept]);
                }
            }
        }
        (Tile { rect, pixels: joined }, joined_passes)
    }
}
