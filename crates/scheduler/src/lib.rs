//! The tile scheduler of raytile: every core busy, bounded memory, the same pixels on any split.
//!
//! Three sizes of rectangle matter:
//!
//! - A *cell* is 16 × 16 pixels of a fixed grid. It is always rendered whole, with a generator
//!   seeded from its position, so nothing else here can change a pixel.
//! - A *tile* is the cells that a worker takes at once.
//! - A *block* is what a [`Sink`] encodes and writes at once, such as a band of rows.
//!
//! [`Schedule::run`] turns each thread of the current rayon pool into a worker. All workers render
//! tiles, encode finished blocks and take turns to write them in order. Who does what next is
//! decided by [`Queue`], which has no threads or clock, so a simulation can replay it.

mod blocks;
mod cancel;
mod cell;
mod crew;
mod delivery;
mod patch;
mod queue;
mod schedule;
mod sink;
mod threads;
mod tiles;

pub use blocks::{Blocks, Shard};
pub use cancel::{CancelToken, Stopped};
pub use cell::{Cell, CellPixels, CellRng};
pub use delivery::Delivery;
pub use patch::{PassPixel, Patch, copy_overlap};
pub use queue::{Queue, Task};
pub use schedule::{Observer, Progress, Schedule};
pub use sink::{Resumed, Sink, SinkError, Tile};
pub use threads::thread_pool;
