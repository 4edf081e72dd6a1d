//! Tiled OpenEXR with ZIP compression.

use std::{
    fs::File,
    io::{self, Seek, SeekFrom, Write},
    mem,
};

use raytile_math::Rect;

use super::{Codec, Entry, Layout, TILE_SIDE, deflate, offsets, read_at};
use crate::{metadata::SOFTWARE, pixel::channels::Sample};

/// The magic number, then version 2 with the flag for one tiled part.
const SIGNATURE: [u32; 2] = [20_000_630, 2 | 0x200];
const UINT: u32 = 0;
const HALF: u32 = 1;
const FLOAT: u32 = 2;
const ZIP: u8 = 3;
const INCREASING_Y: u8 = 0;
const ONE_LEVEL: u8 = 0;

pub(super) struct Exr;

impl Codec for Exr {
    /// The attributes, and room for the offset of each tile.
    fn header(&self, layout: &Layout) -> Vec<u8> {
        let mut bytes = attributes(layout);
        bytes.resize(bytes.len() + 8 * layout.blocks.count() as usize, 0);
        bytes
    }

    fn encode(&self, layout: &Layout, block: u64, pixels: &[u8], stored: &mut Vec<u8>) -> u32 {
        let planar = planar(layout, block, pixels);
        let mut compressed = Vec::new();
        deflate::zlib(&mut compressed, 1, |_, out| predict(&planar, out));
        // A reader takes a tile that has not shrunk to be uncompressed.
        let data = if compressed.len() < planar.len() { compressed } else { planar };
        let [column, row] = layout.blocks.position(block);
        stored.extend(words([column, row, 0, 0, data.len() as u32]));
        stored.extend(data);
        0
    }

    fn finish(&self, layout: &Layout, entries: &[Entry], file: &mut File) -> io::Result<()> {
        let table_start = attributes(layout).len();
        let offsets = offsets(table_start + 8 * entries.len(), entries);
        file.seek(SeekFrom::Start(table_start as u64))?;
        file.write_all(&offsets.flat_map(u64::to_le_bytes).collect::<Vec<u8>>())
    }

    fn whole_length(&self, layout: &Layout, file: &mut File) -> Option<u64> {
        let last_entry = attributes(layout).len() as u64 + 8 * (layout.blocks.count() - 1);
        let last_tile = u64::from_le_bytes(read_at(file, last_entry)?);
        // A tile begins with four coordinates and the length of its data.
        let length = u32::from_le_bytes(read_at(file, last_tile.checked_add(16)?)?);
        Some(last_tile + 20 + u64::from(length))
    }
}

/// Each channel's name, type and first byte in a pixel, in the file's alphabetical order.
fn channels(layout: &Layout) -> Vec<(&'static str, Sample, usize)> {
    let place = |next: &mut usize, (name, sample): (_, Sample)| {
        Some((name, sample, mem::replace(next, *next + sample.bytes())))
    };
    let mut channels: Vec<_> = layout.channels().list().scan(0, place).collect();
    channels.sort_by_key(|&(name, ..)| name);
    channels
}

fn words(words: impl IntoIterator<Item = u32>) -> Vec<u8> {
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

fn attributes(layout: &Layout) -> Vec<u8> {
    let mut channel_list = Vec::new();
    for (name, sample, _) in channels(layout) {
        let sample_type = match sample {
            Sample::Integer => UINT,
            Sample::Half => HALF,
            Sample::Float => FLOAT,
        };
        let (flags, x_sampling, y_sampling) = (0, 1, 1);
        channel_list.extend(name.bytes().chain([0]));
        channel_list.extend(words([sample_type, flags, x_sampling, y_sampling]));
    }
    channel_list.push(0);
    let region = layout.blocks.region();
    let windows =
        layout.picture.map_or([Rect { x: 0, y: 0, ..region }; 2], |picture| [region, picture]);
    let [data_window, display_window] =
        windows.map(|it| words([it.x, it.y, it.right() - 1, it.bottom() - 1]));
    let tiles = [words([TILE_SIDE; 2]), vec![ONE_LEVEL]].concat();

    let mut bytes = words(SIGNATURE);
    for (name, of_type, value) in [
        ("comments", "string", layout.comment.as_bytes()),
        ("software", "string", SOFTWARE.as_bytes()),
        ("channels", "chlist", &channel_list),
        ("compression", "compression", &[ZIP]),
        ("dataWindow", "box2i", &data_window),
        ("displayWindow", "box2i", &display_window),
        ("lineOrder", "lineOrder", &[INCREASING_Y]),
        ("pixelAspectRatio", "float", &1_f32.to_le_bytes()),
        ("screenWindowCenter", "v2f", &[0; 8]),
        ("screenWindowWidth", "float", &1_f32.to_le_bytes()),
        ("tiles", "tiledesc", &tiles),
    ] {
        bytes.extend(format!("{name}\0{of_type}\0").bytes());
        bytes.extend(words([value.len() as u32]));
        bytes.extend(value);
    }
    bytes.push(0);
    bytes
}

/// Each row as one channel after another, little-endian.
fn planar(layout: &Layout, block: u64, pixels: &[u8]) -> Vec<u8> {
    let (channels, stride) = (channels(layout), layout.channels().bytes());
    let mut planar = vec![0; pixels.len()];
    let mut rest = &mut planar[..];
    for row in pixels.chunks_exact(layout.row_bytes(block)) {
        for &(_, sample, start) in &channels {
            let plane;
            (plane, rest) = rest.split_at_mut(row.len() / stride * sample.bytes());
            match sample {
                Sample::Half => extract::<2>(row, stride, start, plane),
                Sample::Float | Sample::Integer => extract::<4>(row, stride, start, plane),
            }
        }
    }
    planar
}

/// Fills `plane` with the sample at `start` in each pixel of `stride` bytes, its bytes reversed.
fn extract<const BYTES: usize>(row: &[u8], stride: usize, start: usize, plane: &mut [u8]) {
    for (sample, pixel) in plane.as_chunks_mut::<BYTES>().0.iter_mut().zip(row.chunks_exact(stride))
    {
        let stored = &pixel[start..start + BYTES];
        *sample = std::array::from_fn(|i| stored[BYTES - 1 - i]);
    }
}

/// The even bytes and then the odd ones, each less the one before, plus 128.
fn predict(bytes: &[u8], out: &mut Vec<u8>) {
    let difference = |byte: u8, before: u8| byte.wrapping_sub(before).wrapping_add(128);
    let pairs = bytes.as_chunks::<2>().0;
    for (half, before) in [(0, 128), (1, pairs[pairs.len() - 1][0])] {
        out.push(difference(pairs[0][half], before));
        // As a shift of a word, picking a byte compiles to vector instructions.
        let byte = |pair: &[u8; 2]| (u16::from_le_bytes(*pair) >> (8 * half)) as u8;
        let neighbours = pairs[1..].iter().zip(pairs);
        out.extend(neighbours.map(|(pair, before)| difference(byte(pair), byte(before))));
    }
}
