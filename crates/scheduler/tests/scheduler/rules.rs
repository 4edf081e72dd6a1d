//! The queue's rules, replayed without threads.

use std::{cmp::Reverse, collections::BinaryHeap, num::NonZeroU32};

use rand_xoshiro::rand_core::{Rng, SeedableRng};
use raytile_math::Rect;
use raytile_scheduler::{Blocks, CellRng, Queue, Resumed, Task};

/// Runs a queue on simulated workers. Returns the tasks in order of finishing, and the time taken.
fn replay(mut queue: Queue, workers: usize, mut cost: impl FnMut(Task) -> u64) -> (Vec<Task>, u64) {
    let (mut taken, mut finished, mut now) = (Vec::new(), Vec::new(), 0);
    let mut running = BinaryHeap::new();
    while !queue.is_done() {
        while running.len() < workers
            && let Some(task) = queue.take()
        {
            running.push(Reverse((now + cost(task), taken.len())));
            taken.push(task);
        }
        let Reverse((end, index)) = running.pop().expect("a task is out until all is done");
        now = end;
        queue.finish(taken[index]);
        finished.push(taken[index]);
    }
    (finished, now)
}

#[test]
fn blocks_are_filled_once_then_encoded_then_written_in_order() {
    let mut rng = CellRng::seed_from_u64(1);
    let mut below = |limit: u32| rng.next_u32() % limit;
    for _ in 0..200 {
        let region =
            Rect { x: below(40), y: below(40), width: 1 + below(300), height: 1 + below(300) };
        let blocks = match below(3) {
            0 => Blocks::bands(region, below(50)),
            1 => Blocks::from_corner(region, [64, 48]),
            _ => Blocks::on_cells(region, [64, 16]).shard("2/3".parse().unwrap()),
        };
        let (workers, tile) = (1 + below(9) as usize, NonZeroU32::new(below(3) * below(50)));
        let queue = Queue::new(blocks, &Resumed::default(), workers, tile);

        let (mut filled, mut encoded, mut written) = (vec![0; blocks.count() as usize], vec![], 0);
        let mut covered = vec![false; 340 * 340];
        for task in replay(queue, workers, |_| 1 << below(12)).0 {
            match task {
                Task::Render(block, tile) => {
                    assert_eq!(blocks.rect(block).intersection(tile), Some(tile));
                    filled[block as usize] += tile.area();
                    for y in tile.y..tile.bottom() {
                        let row =
                            &mut covered[(y * 340 + tile.x) as usize..][..tile.width as usize];
                        assert!(!row.contains(&true));
                        row.fill(true);
                    }
                }
                Task::Encode(block) => {
                    assert_eq!(filled[block as usize], blocks.rect(block).area());
                    encoded.push(block);
                }
                Task::Write(block) => {
                    assert!(block == written && encoded.contains(&block));
                    written += 1;
                }
            }
        }
        assert_eq!((written, encoded.len() as u64), (blocks.count(), blocks.count()));
    }
}

#[test]
fn a_stuck_tile_or_disk_stops_rendering_at_the_window() {
    let blocks = Blocks::bands(Rect { x: 0, y: 0, width: 70_000, height: 70_000 }, 16);
    let stuck_tile: fn(Task) -> bool = |task| matches!(task, Task::Render(0, Rect { x: 0, .. }));
    for is_stuck in [stuck_tile, |task| task == Task::Write(0)] {
        let mut queue = Queue::new(blocks, &Resumed::default(), 4, None);
        let mut furthest = 0;
        while let Some(task) = queue.take() {
            if let Task::Render(block, _) = task {
                furthest = block;
            }
            if !is_stuck(task) {
                queue.finish(task);
            }
        }
        assert_eq!((furthest + 1, queue.window()), (3, 3));
    }
}

#[test]
fn a_small_image_with_one_costly_patch_leaves_no_worker_idle() {
    let blocks = Blocks::bands(Rect { x: 0, y: 0, width: 320, height: 240 }, 128);
    for (x, y) in [(0, 0), (128, 96), (256, 176)] {
        let patch = Rect { x, y, width: 64, height: 64 };
        let cost = |task| match task {
            Task::Render(_, tile) => {
                tile.area() + 100 * tile.intersection(patch).map_or(0, Rect::area)
            }
            _ => 0,
        };
        let time = |n| replay(Queue::new(blocks, &Resumed::default(), n, None), n, cost).1 as f64;
        assert!(time(1) / time(2) > 1.9);
    }
}

#[test]
fn resumed_work_is_not_repeated() {
    let blocks = Blocks::bands(Rect { x: 0, y: 0, width: 100, height: 96 }, 32);
    let saved = Rect { x: 16, y: 48, width: 32, height: 16 };
    let resumed = Resumed { blocks: 1, tiles: vec![(1, saved), (2, blocks.rect(2))] };
    let mut rendered = 0;
    for task in replay(Queue::new(blocks, &resumed, 2, NonZeroU32::new(64)), 2, |_| 1).0 {
        if let Task::Render(block, tile) = task {
            assert_eq!((block, tile.intersection(saved)), (1, None));
            rendered += tile.area();
        }
    }
    assert_eq!(rendered, 100 * 32 - saved.area());
}
