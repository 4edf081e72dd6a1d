//! Workers in simulated time, around the real queue.

use std::{cmp::Reverse, collections::BinaryHeap, time::Duration};

use raytile::Blocks;
use raytile_scheduler::{Queue, Resumed};

use crate::measure::Times;

/// How long each task holds the locks that all workers share, the passing of their cache lines
/// from another core included. An assumption: two cores cannot measure it.
const LOCK: Duration = Duration::from_nanos(500);

/// How long a sleeping worker takes to wake, and so to wake the next. Also an assumption.
const WAKE: Duration = Duration::from_micros(20);

/// How long starting a thread takes, one after another.
const SPAWN: Duration = Duration::from_micros(30);

/// The seconds that `workers` take over the measured tasks. It follows the scheduler's crew: a
/// worker hands in a task and takes another under one lock, or sleeps until another finds work.
pub fn simulate(blocks: Blocks, times: &Times, workers: usize) -> f64 {
    let mut queue = Queue::new(blocks, &Resumed::default(), workers, None);
    let mut holding = vec![None; workers];
    let mut arrivals: BinaryHeap<_> =
        (0..workers).map(|worker| Reverse((SPAWN * workers as u32, worker))).collect();
    let (mut asleep, mut now) = (Vec::new(), Duration::ZERO);
    while !queue.is_done() {
        let Reverse((arrival, worker)) = arrivals.pop().expect("someone is awake");
        now = now.max(arrival) + LOCK;
        if let Some(task) = holding[worker] {
            queue.finish(task);
        }
        holding[worker] = queue.take();
        match holding[worker] {
            Some(task) => {
                arrivals.push(Reverse((now + Duration::from_secs_f64(times.of(task)), worker)));
                arrivals.extend(asleep.pop().map(|sleeper| Reverse((now + WAKE, sleeper))));
            }
            None => asleep.push(worker),
        }
    }
    now.as_secs_f64()
}
