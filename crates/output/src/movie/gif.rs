//! Animated GIF.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
};

use gif::{DisposalMethod, Encoder, Frame, Repeat};
use image::RgbaImage;
use rayon::prelude::*;

use super::{film::Film, palette::Palette};

/// Browsers slow down a frame that is shorter than two hundredths of a second.
const MAX_FPS: f64 = 50.0;
/// How many pixels stand for a film in the choice of its colours.
const SAMPLES: usize = 1 << 19;

pub(super) fn check(Film { size, fps, .. }: Film) -> io::Result<()> {
    if size.iter().any(|side| *side > u16::MAX.into()) {
        return Err(io::Error::other(format!("a GIF has at most {} pixels a side", u16::MAX)));
    }
    if fps > MAX_FPS {
        return Err(io::Error::other(format!("a GIF plays at most {MAX_FPS} frames a second")));
    }
    Ok(())
}

pub(super) fn encode(
    film: Film,
    count: usize,
    frame: impl Fn(usize) -> io::Result<RgbaImage> + Sync,
    file: &File,
) -> io::Result<()> {
    let [width, height] = film.size.map(|side| side as u16);
    let is_clear = |pixel: &[u8; 4]| pixel[3] < 128;
    // One palette for all frames, so that what stands still does not flicker.
    let stride = (count * usize::from(width) * usize::from(height) / SAMPLES) | 1;
    let samples_of = |place: usize| {
        let image = frame(place)?;
        let pixels = image.as_chunks().0.iter().skip(place % stride).step_by(stride);
        Ok(pixels.filter(|pixel| !is_clear(pixel)).map(|&[r, g, b, _]| [r, g, b]).collect())
    };
    let samples: Vec<Vec<[u8; 3]>> =
        (0..count).into_par_iter().map(samples_of).collect::<io::Result<_>>()?;
    let palette = Palette::of(&samples.concat());
    let clear = palette.colors().len() as u8;
    let table = [palette.colors().as_flattened(), &[0; 3]].concat();

    let mut encoder =
        Encoder::new(BufWriter::new(file), width, height, &table).map_err(io::Error::other)?;
    encoder.set_repeat(Repeat::Infinite).map_err(io::Error::other)?;
    // Delays are whole hundredths of a second, so each frame starts at the nearest one.
    let start = |place: usize| (100.0 * place as f64 / film.fps).round();
    let compressed = |place: usize| -> io::Result<Frame<'_>> {
        let image = frame(place)?;
        let indices = image.enumerate_pixels().map(|(x, y, &image::Rgba(pixel @ [r, g, b, _]))| {
            if is_clear(&pixel) { clear } else { palette.dithered([r, g, b], x, y) }
        });
        let mut frame = Frame {
            width,
            height,
            buffer: indices.collect(),
            delay: (start(place + 1) - start(place)) as u16,
            transparent: film.alpha.then_some(clear),
            dispose: if film.alpha { DisposalMethod::Background } else { DisposalMethod::Keep },
            ..Frame::default()
        };
        frame.make_lzw_pre_encoded();
        Ok(frame)
    };
    let at_once = 4 * rayon::current_num_threads();
    for first in (0..count).step_by(at_once) {
        let places = (first..count.min(first + at_once)).into_par_iter();
        for frame in places.map(compressed).collect::<io::Result<Vec<_>>>()? {
            encoder.write_lzw_pre_encoded_frame(&frame).map_err(io::Error::other)?;
        }
    }
    encoder.into_inner().map_err(io::Error::other)?.flush()
}
