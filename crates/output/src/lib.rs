//! Image writers for raytile: streamed, atomic, resumable, and split over machines.
//!
//! [`Output`] is a [`Sink`](raytile_scheduler::Sink) that streams to a file, and [`Image`] one that
//! keeps the pixels in memory. Create an `Output` before rendering, pass it to
//! [`Schedule::run`](raytile_scheduler::Schedule::run), then call [`Output::finish`].
//!
//! ```text
//!        any worker            any worker             one at a time         at the end
//! tile ── pixel::pack ─▶ block ── format::Codec ─▶ bytes ── append ─▶ draft ── rename ─▶ image
//!                          │                         │
//!                          └─ tiles of slow blocks ──┴─ lengths and checksums ─▶ journal
//! ```
//!
//! Every format is written as a header, independent blocks, and an ending computed from the
//! blocks' lengths and checksums. So one journal can resume them all, and the part file of a shard
//! is just one more format, which [`Parts`] reads back.

mod draft;
mod error;
mod finished;
mod format;
mod image;
mod journal;
mod key;
mod merge;
mod metadata;
mod movie;
mod noisy;
mod output;
mod pending;
mod pixel;
mod record;
mod saved_work;
mod settings;
mod slot;
mod write_back;

pub use error::Error;
pub use finished::is_finished;
pub use format::holds_passes;
pub use image::Image;
pub use key::Key;
pub use merge::Parts;
pub use movie::{DEFAULT_FPS, Movie};
pub use output::Output;
pub use pixel::PixelFormat;
pub use raytile_settings::{BitDepth, Encoding, MAX_SIDE, Pass, Passes};
pub use settings::{Denoising, Settings};
