//! Timing each step of a real render.

use std::{collections::HashMap, sync::Mutex, time::Instant};

use raytile::{Blocks, Rect, Sink, SinkError, Tile, math::CELL};
use raytile_scheduler::Task;

/// A sink that charges each call, and the time on that thread since its last call, to a task.
///
/// So a tile's time includes its tracing, its packing and any wait for a lock.
pub struct Stopwatch<'a> {
    sink: &'a dyn Sink,
    threads: Vec<Mutex<Laps>>,
}

#[derive(Default)]
struct Laps {
    last: Option<Instant>,
    tasks: Vec<(Task, f64)>,
}

impl<'a> Stopwatch<'a> {
    pub fn new(sink: &'a dyn Sink, threads: usize) -> Self {
        Self { sink, threads: (0..threads).map(|_| Mutex::default()).collect() }
    }

    pub fn into_times(self) -> Times {
        let mut times = Times::default();
        for (task, seconds) in
            self.threads.into_iter().flat_map(|laps| laps.into_inner().unwrap().tasks)
        {
            match task {
                Task::Render(_, tile) => {
                    let each = seconds / cells(tile).count() as f64;
                    times.cells.extend(cells(tile).map(|cell| (cell, each)));
                }
                Task::Encode(block) => _ = times.encodings.insert(block, seconds),
                Task::Write(block) => _ = times.writes.insert(block, seconds),
            }
        }
        times
    }

    fn time<T>(&self, task: Task, call: impl FnOnce() -> T) -> T {
        let thread = rayon::current_thread_index().expect("a worker calls");
        let mut laps = self.threads[thread].lock().unwrap();
        let start = laps.last.unwrap_or_else(Instant::now);
        let result = call();
        let end = *laps.last.insert(Instant::now());
        laps.tasks.push((task, (end - start).as_secs_f64()));
        result
    }
}

impl Sink for Stopwatch<'_> {
    fn blocks(&self) -> Blocks {
        self.sink.blocks()
    }

    fn put(&self, block: u64, tile: Tile<'_>) -> Result<(), SinkError> {
        self.time(Task::Render(block, tile.rect), || self.sink.put(block, tile))
    }

    fn encode(&self, block: u64) -> Result<(), SinkError> {
        self.time(Task::Encode(block), || self.sink.encode(block))
    }

    fn write(&self, block: u64) -> Result<(), SinkError> {
        self.time(Task::Write(block), || self.sink.write(block))
    }
}

/// Seconds for each cell and block. Cells, since tiles depend on the number of workers.
#[derive(Default)]
pub struct Times {
    cells: HashMap<[u32; 2], f64>,
    encodings: HashMap<u64, f64>,
    writes: HashMap<u64, f64>,
}

impl Times {
    pub fn of(&self, task: Task) -> f64 {
        match task {
            Task::Render(_, tile) => cells(tile).map(|cell| self.cells[&cell]).sum(),
            Task::Encode(block) => self.encodings[&block],
            Task::Write(block) => self.writes[&block],
        }
    }

    /// All the rendering, encoding and writing.
    pub fn totals(&self) -> [f64; 3] {
        [self.cells.values().sum(), self.encodings.values().sum(), self.writes.values().sum()]
    }
}

/// The corners of the cells of a tile that is one cell high.
fn cells(tile: Rect) -> impl Iterator<Item = [u32; 2]> {
    (tile.x..tile.right()).step_by(CELL as usize).map(move |x| [x, tile.y])
}
