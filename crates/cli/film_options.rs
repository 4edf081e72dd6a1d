//! The options that ask for several frames.

use std::{num::NonZeroU32, ops::RangeInclusive};

use crate::values;

#[derive(clap::Args, Default)]
pub struct FilmOptions {
    /// Render these frames, both ends included; #### in the output's name stands for the number
    #[arg(long, value_name = "A..B", value_parser = values::frames, conflicts_with = "frame")]
    frames: Option<RangeInclusive<u32>>,

    /// Turn a bare model once about its up axis, in this many sharp frames
    #[arg(long, value_name = "N", value_parser = values::turn(), conflicts_with = "shutter")]
    pub turntable: Option<NonZeroU32>,
}

impl FilmOptions {
    pub fn frames(&self) -> Option<RangeInclusive<u32>> {
        self.frames.clone().or(self.turntable.map(|count| 0..=count.get() - 1))
    }
}
