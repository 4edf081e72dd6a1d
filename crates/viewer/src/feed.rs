//! Holds a render's tiles until the page fetches them, and holds the render back if it does not.

use std::{
    mem,
    sync::{Condvar, Mutex, PoisonError},
    time::{Duration, Instant},
};

use raytile::{CancelToken, RayMeter, Rect};
use serde::Serialize;

use crate::lock::lock;

/// How long a fetch gathers tiles, unless the render ends first.
const GATHERING: Duration = Duration::from_millis(40);

/// How long the page may be silent.
#[derive(Clone, Copy)]
pub(crate) struct Patience {
    /// Before the workers wait for it.
    pub pause: Duration,
    /// Before the render is given up and its tiles are freed.
    pub abandon: Duration,
}

impl Patience {
    pub const USUAL: Self =
        Self { pause: Duration::from_secs(2), abandon: Duration::from_secs(30) };
}

/// Why a render is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Ending {
    Finished,
    Stopped,
    /// Another render has taken its place.
    Replaced,
    /// The page was silent for too long.
    Abandoned,
}

/// What has happened since the last fetch.
#[derive(Default, Serialize)]
pub(crate) struct Delivery {
    /// Each tile's pass, x, y, width and height.
    tiles: Vec<[u32; 5]>,
    /// The tiles' pixels, one tile after another.
    #[serde(skip)]
    pub pixels: Vec<u8>,
    /// The passes that have begun.
    passes: Vec<Report>,
    ending: Option<Ending>,
}

#[derive(Clone, Copy, Default, Serialize)]
struct Report {
    pixels: u64,
    /// Camera and secondary rays that were traced; culled ones do not count.
    rays: u64,
    /// Without pauses.
    seconds: f64,
}

pub(crate) struct Feed {
    state: Mutex<State>,
    changed: Condvar,
    cancel: CancelToken,
    patience: Patience,
}

struct State {
    next: Delivery,
    meter: Option<RayMeter>,
    /// When the pass began, moved on by the length of each pause.
    began: Instant,
    fetched: Instant,
    paused: Option<Instant>,
}

impl Feed {
    pub fn new(patience: Patience) -> Self {
        let (next, now) = (Delivery::default(), Instant::now());
        let state = Mutex::new(State { next, meter: None, began: now, fetched: now, paused: None });
        Self { state, changed: Condvar::new(), cancel: CancelToken::default(), patience }
    }

    /// Is cancelled when the feed ends.
    pub fn cancel_token(&self) -> CancelToken {
        self.cancel.clone()
    }

    pub fn begin_pass(&self, meter: RayMeter) {
        let mut state = lock(&self.state);
        state.next.passes.push(Report::default());
        (state.meter, state.began) = (Some(meter), Instant::now());
    }

    pub fn end_pass(&self) {
        let mut state = lock(&self.state);
        state.update_report();
        state.meter = None;
    }

    /// Adds a tile to the current pass.
    pub fn put(&self, rect: Rect, pixels: &[u8]) {
        let mut state = lock(&self.state);
        if matches!(state.next.ending, Some(Ending::Replaced | Ending::Abandoned)) {
            return;
        }
        let pass = state.next.passes.len() - 1;
        state.next.tiles.push([pass as u32, rect.x, rect.y, rect.width, rect.height]);
        state.next.pixels.extend_from_slice(pixels);
    }

    /// Counts pixels of the current pass as traced. While the page is silent, this keeps the worker waiting.
    pub fn advance(&self, pixels: u64) {
        let mut state = lock(&self.state);
        state.next.passes.last_mut().expect("a pass has begun").pixels += pixels;
        if state.fetched.elapsed() >= self.patience.pause {
            state.paused.get_or_insert_with(Instant::now);
            let is_paused =
                |state: &mut State| state.paused.is_some() && state.next.ending.is_none();
            drop(self.changed.wait_while(state, is_paused));
        }
    }

    /// Ends the render, unless it has ended already.
    pub fn end(&self, ending: Ending) {
        self.cancel.cancel();
        lock(&self.state).next.ending.get_or_insert(ending);
        self.changed.notify_all();
    }

    /// Takes the tiles so far, and lets a paused render go on.
    pub fn fetch(&self) -> Delivery {
        let is_running = |state: &mut State| state.next.ending.is_none();
        let waited = self.changed.wait_timeout_while(lock(&self.state), GATHERING, is_running);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner).0;
        state.update_report();
        if let Some(paused) = state.paused.take() {
            state.began += paused.elapsed();
        }
        state.fetched = Instant::now();
        self.changed.notify_all();
        let (passes, ending) = (state.next.passes.clone(), state.next.ending);
        mem::replace(&mut state.next, Delivery { passes, ending, ..Delivery::default() })
    }

    /// Ends the render, and frees the tiles that have not been fetched.
    pub fn discard(&self, ending: Ending) {
        let mut state = lock(&self.state);
        let passes = mem::take(&mut state.next.passes);
        state.next = Delivery { passes, ending: Some(ending), ..Delivery::default() };
        drop(state);
        self.end(ending);
    }

    /// Returns once the render is over and wholly fetched, or else abandons it.
    pub fn supervise(&self) {
        let mut state = lock(&self.state);
        while let Some(left) = self.patience.abandon.checked_sub(state.fetched.elapsed()) {
            if state.next.ending.is_some() && state.next.tiles.is_empty() {
                return;
            }
            state =
                self.changed.wait_timeout(state, left).unwrap_or_else(PoisonError::into_inner).0;
        }
        drop(state);
        self.discard(Ending::Abandoned);
    }
}

impl State {
    fn update_report(&mut self) {
        if let (Some(meter), Some(report)) = (&self.meter, self.next.passes.last_mut()) {
            let (rays, now) = (meter.read(), self.paused.unwrap_or_else(Instant::now));
            // The counts are read one by one while workers write them.
            report.rays = rays.camera.saturating_sub(rays.culled) + rays.secondary;
            report.seconds = now.saturating_duration_since(self.began).as_secs_f64();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    const PIXEL: Rect = Rect { x: 0, y: 0, width: 1, height: 1 };
    const NEVER: Duration = Duration::from_secs(3600);

    fn feed(pause: Duration, abandon: Duration) -> Feed {
        let feed = Feed::new(Patience { pause, abandon });
        lock(&feed.state).next.passes.push(Report::default());
        feed
    }

    /// Runs `release` once a worker waits in `advance`, and returns when the worker has.
    fn with_paused_worker(feed: &Feed, release: impl FnOnce()) {
        thread::scope(|scope| {
            let worker = scope.spawn(|| {
                feed.put(PIXEL, &[1, 2, 3, 4]);
                feed.advance(1);
            });
            while lock(&feed.state).paused.is_none() {
                thread::yield_now();
            }
            assert!(!worker.is_finished());
            release();
        });
    }

    #[test]
    fn a_silent_page_pauses_the_workers_until_it_fetches() {
        let feed = feed(Duration::ZERO, NEVER);
        with_paused_worker(&feed, || assert_eq!(feed.fetch().pixels, [1, 2, 3, 4]));
        assert!(!feed.cancel.is_cancelled());
    }

    #[test]
    fn a_long_silence_cancels_the_render_and_frees_its_tiles() {
        let feed = feed(Duration::ZERO, Duration::from_millis(10));
        with_paused_worker(&feed, || feed.supervise());
        feed.put(PIXEL, &[0; 4]);
        assert!(feed.cancel.is_cancelled());
        let delivery = feed.fetch();
        assert_eq!((delivery.ending, delivery.pixels.capacity()), (Some(Ending::Abandoned), 0));
    }

    #[test]
    fn a_finished_picture_that_nobody_fetches_is_freed() {
        let feed = feed(NEVER, Duration::from_millis(10));
        feed.put(PIXEL, &[0; 4]);
        feed.end(Ending::Finished);
        feed.supervise();
        assert_eq!(feed.fetch().pixels.capacity(), 0);
    }
}
