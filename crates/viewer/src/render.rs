//! One render for the page: a few passes over the whole picture, one after another.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::Arc,
    thread::{self, JoinHandle},
};

use raytile::{
    Blocks, CompiledScene, Rect, Renderer, Sink, SinkError, Tile, math::CELL, scene::Encoding,
};

use crate::{
    feed::{Ending, Feed, Patience},
    wire,
};

/// A render under way, or over. Dropping it stops the workers and waits for them.
pub(crate) struct Render {
    feed: Arc<Feed>,
    worker: Option<JoinHandle<()>>,
}

impl Render {
    /// Renders each scene in turn. With each comes whether it is denoised.
    pub fn start(
        renderer: Renderer,
        passes: Vec<(CompiledScene, bool)>,
        encoding: Encoding,
    ) -> Self {
        let feed = Arc::new(Feed::new(Patience::USUAL));
        let (supervised, filled) = (feed.clone(), feed.clone());
        thread::spawn(move || supervised.supervise());
        let worker = thread::spawn(move || {
            let feed = &*filled;
            let run = |&(ref scene, is_denoised): &(CompiledScene, bool)| {
                let mut job = renderer.job(scene).cancel_with(feed.cancel_token());
                if is_denoised {
                    // The sink gets nothing until every ray has been traced.
                    job = job.observe(|tile, _| feed.advance(tile.rect.area()));
                }
                feed.begin_pass(job.meter());
                let result = job.run(&Pass { feed, region: scene.rect(), encoding, is_denoised });
                feed.end_pass();
                result.map(drop)
            };
            // Even after a plug-in's panic, the page must hear that no more tiles will come.
            let result = panic::catch_unwind(AssertUnwindSafe(|| passes.iter().try_for_each(run)));
            feed.end(if matches!(result, Ok(Ok(()))) { Ending::Finished } else { Ending::Stopped });
        });
        Self { feed, worker: Some(worker) }
    }

    pub fn feed(&self) -> Arc<Feed> {
        self.feed.clone()
    }
}

impl Drop for Render {
    fn drop(&mut self) {
        self.feed.discard(Ending::Replaced);
        drop(self.worker.take().map(JoinHandle::join));
    }
}

/// Passes tiles straight on, so the server never holds a whole picture in floats.
struct Pass<'a> {
    feed: &'a Feed,
    region: Rect,
    encoding: Encoding,
    is_denoised: bool,
}

impl Sink for Pass<'_> {
    fn blocks(&self) -> Blocks {
        Blocks::bands(self.region, 4 * CELL)
    }

    fn put(&self, _block: u64, tile: Tile<'_>) -> Result<(), SinkError> {
        self.feed.put(tile.rect, &wire::pack(tile.pixels, self.encoding));
        if !self.is_denoised {
            self.feed.advance(tile.rect.area());
        }
        Ok(())
    }
}
