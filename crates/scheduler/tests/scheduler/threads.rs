//! Renders on real threads.

use std::{
    collections::BTreeMap,
    num::{NonZeroU32, NonZeroUsize},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use rand_xoshiro::rand_core::Rng;
use raytile_math::Rect;
use raytile_scheduler::*;

const IMAGE: Rect = Rect { x: 0, y: 0, width: 101, height: 67 };

struct Recorder {
    blocks: Blocks,
    pixels: Mutex<BTreeMap<(u32, u32), f32>>,
    on_write: fn(u64) -> Result<(), SinkError>,
}

impl Recorder {
    fn new(blocks: Blocks) -> Self {
        Self { blocks, pixels: Mutex::default(), on_write: |_| Ok(()) }
    }
}

impl Sink for Recorder {
    fn blocks(&self) -> Blocks {
        self.blocks
    }

    fn put(&self, _block: u64, tile: Tile<'_>) -> Result<(), SinkError> {
        let mut pixels = self.pixels.lock().unwrap();
        for (y, row) in (tile.rect.y..).zip(tile.rows()) {
            for (x, pixel) in (tile.rect.x..).zip(row) {
                assert_eq!([pixel[0], pixel[1]], [x as f32, y as f32]);
                assert_eq!(pixels.insert((x, y), pixel[2]), None);
            }
        }
        Ok(())
    }

    fn write(&self, block: u64) -> Result<(), SinkError> {
        (self.on_write)(block)
    }
}

/// Gives each pixel its position and a random number.
fn paint(
    _: &mut (),
    cell: Cell,
    rng: &mut CellRng,
    pixels: &mut CellPixels,
) -> Result<(), SinkError> {
    for (i, pixel) in (0..).zip(pixels) {
        *pixel = [(cell.x + i % 16) as f32, (cell.y + i / 16) as f32, rng.next_u32() as f32, 1.0];
    }
    Ok(())
}

fn run(schedule: &Schedule<'_>, threads: usize, sink: &Recorder) -> Result<(), Stopped> {
    let pool = thread_pool(NonZeroUsize::new(threads)).unwrap();
    pool.install(|| schedule.run(sink, || (), paint))
}

fn picture(blocks: Blocks, threads: usize, tile: u32) -> BTreeMap<(u32, u32), f32> {
    let sink = Recorder::new(blocks);
    let schedule = Schedule { tile: NonZeroU32::new(tile), ..Schedule::default() };
    run(&schedule, threads, &sink).unwrap();
    sink.pixels.into_inner().unwrap()
}

#[test]
fn threads_tiles_blocks_and_crops_change_no_pixel() {
    let whole = picture(Blocks::bands(IMAGE, 16), 1, 0);
    assert_eq!(whole.len() as u64, IMAGE.area());
    for (threads, tile) in [(2, 0), (7, 1), (2, 40), (3, 64), (2, u32::MAX)] {
        assert_eq!(picture(Blocks::bands(IMAGE, 64), threads, tile), whole);
    }
    let mut joined = BTreeMap::new();
    for (x, width) in [(0, 37), (37, 64)] {
        for (y, height) in [(0, 30), (30, 37)] {
            joined.extend(picture(
                Blocks::from_corner(Rect { x, y, width, height }, [32; 2]),
                2,
                0,
            ));
        }
    }
    assert_eq!(joined, whole);
}

#[test]
fn the_last_tile_of_a_huge_image_is_in_its_place() {
    for side in [70_000, 1_000_000] {
        let corner = Rect { x: side - 20, y: side - 20, width: 20, height: 20 };
        let pixels = picture(Blocks::bands(corner, 16), 2, 0);
        assert_eq!((pixels.len(), pixels.keys().last()), (400, Some(&(side - 1, side - 1))));
    }
}

#[test]
fn the_observer_sees_progress_reach_the_total() {
    let (area, furthest) = (AtomicU64::new(0), AtomicU64::new(0));
    let observer = |tile: Tile<'_>, progress: Progress| {
        assert_eq!(progress.total, IMAGE.area());
        area.fetch_add(tile.rect.area(), Relaxed);
        furthest.fetch_max(progress.done, Relaxed);
    };
    let schedule = Schedule { observer: Some(&observer), ..Schedule::default() };
    run(&schedule, 3, &Recorder::new(Blocks::bands(IMAGE, 16))).unwrap();
    assert_eq!([area.into_inner(), furthest.into_inner()], [IMAGE.area(); 2]);
}

#[test]
fn cancelling_keeps_finished_cells_and_drops_the_one_in_progress() {
    let sink = Recorder::new(Blocks::bands(IMAGE, 64));
    let schedule = Schedule { tile: NonZeroU32::new(64), ..Schedule::default() };
    let render = |(): &mut (), cell: Cell, rng: &mut CellRng, pixels: &mut CellPixels| {
        if cell.x == 32 {
            schedule.cancel.cancel();
        }
        paint(&mut (), cell, rng, pixels)
    };
    let pool = thread_pool(NonZeroUsize::new(1)).unwrap();
    assert!(matches!(pool.install(|| schedule.run(&sink, || (), render)), Err(Stopped::Cancelled)));
    assert_eq!(sink.pixels.into_inner().unwrap().len(), 2 * 256);
}

/// Blocks so large that only three are open at once, which leaves most workers waiting.
fn with_sleeping_workers(on_write: fn(u64) -> Result<(), SinkError>) -> Recorder {
    let blocks = Blocks::on_cells(Rect { height: 1000, ..IMAGE }, [1 << 20, 16]);
    Recorder { on_write, ..Recorder::new(blocks) }
}

#[test]
fn a_failed_write_stops_every_worker() {
    let sink = with_sleeping_workers(|block| if block == 2 { Err("full".into()) } else { Ok(()) });
    assert_eq!(run(&Schedule::default(), 7, &sink).unwrap_err().to_string(), "full");
    assert!(sink.pixels.into_inner().unwrap().len() <= 101 * 16 * (2 + 3));
}

#[test]
fn a_panic_reaches_the_caller() {
    let sink = with_sleeping_workers(|_| panic!("on purpose"));
    let panic = catch_unwind(AssertUnwindSafe(|| run(&Schedule::default(), 7, &sink))).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"on purpose"));
}
