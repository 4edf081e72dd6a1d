//! Where the time of a render goes: by kind of work, by object, and by pixel.

mod clock;
mod cost;
mod grid;
mod map;
mod profiler;
mod totals;

pub(crate) use self::profiler::Profiler;
pub use self::{
    cost::{Cost, Work},
    totals::Profile,
};
