//! Image writers for raytile.
//!
//! [`Output`] is a [`Sink`](raytile_scheduler::Sink) that streams to a file, and [`Image`] one that
//! keeps the pixels in memory. Create an `Output` before rendering, pass it to
//! [`Schedule::run`](raytile_scheduler::Schedule::run), then call [`Output::finish`].

mod error;
mod image;
mod output;
mod settings;

pub use error::Error;
pub use image::Image;
pub use output::Output;
pub use settings::{Depth, Encoding, MAX_SIDE, Settings};
