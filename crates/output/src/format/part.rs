//! The part file of one shard: its blocks as compressed linear floats, in any order of reading.
//!
//! ```text
//! "raytile part\n", version │ header (a record of JSON) │ blocks │ index │ offset of the index
//! ```
//!
//! The index gives each block's offset, length and checksum. Numbers are big-endian.
//!
//! Version 2 has passes after the colour of each pixel: those asked for, and a denoiser's guides. A
//! part without any is written as version 1.

use std::{
    fmt::Debug,
    fs::File,
    io::{self, BufWriter, Read, Seek, SeekFrom, Write},
    num::NonZeroU16,
    path::Path,
};

use raytile_math::Rect;
use raytile_scheduler::{Blocks, Patch, Shard};
use raytile_settings::is_default;
use serde::{Deserialize, Serialize};
use zlib_rs::{InflateConfig, ReturnCode, decompress_slice};

use super::{Codec, Entry, Layout, deflate, offsets, predictor, read_at};
use crate::{
    BitDepth, Denoising, Encoding, Error, Key, MAX_SIDE, Passes, PixelFormat, Settings,
    pixel::channels::Channels, record,
};

const MAGIC: [u8; 13] = *b"raytile part\n";
const VERSIONS: [u32; 2] = [1, 2];
const INDEX_ENTRY_BYTES: u64 = 16;

/// Small, so that even a small image has many blocks to deal out, and one cell high, so that
/// merging needs no more rows in memory than rendering does.
const BLOCK_SIZE: [u32; 2] = [64, 16];

pub(super) const PIXEL: PixelFormat =
    PixelFormat { depth: BitDepth::Float, encoding: Encoding::Linear, alpha: true };

pub(crate) fn blocks(region: Rect, shard: Shard) -> Blocks {
    Blocks::on_cells(region, BLOCK_SIZE).shard(shard)
}

/// The settings of the image that the part belongs to.
#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    /// Only for people, and for recognising a finished part.
    comment: String,
    shard: [u32; 2],
    region: [u32; 4],
    encoding: String,
    depth: Option<String>,
    alpha: bool,
    description: String,
    key: Option<Key>,
    /// The size of the whole picture. Release 0.1.0 did not record it.
    picture: Option<[u32; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dpi: Option<NonZeroU16>,
    #[serde(default, skip_serializing_if = "is_default")]
    passes: Passes,
    #[serde(default, skip_serializing_if = "is_default")]
    denoise: Option<Denoising>,
}

impl Header {
    pub fn new(shard: Shard, settings: &Settings) -> Self {
        let Settings {
            region, encoding, depth, alpha, description, key, dpi, passes, denoise, ..
        } = settings.clone();
        let (encoding, depth) = (variant(encoding), depth.map(variant));
        let comment = crate::metadata::comment(settings);
        let region = [region.x, region.y, region.width, region.height];
        let shard = [shard.number(), shard.count()];
        let picture = settings.picture.map(|picture| [picture.width, picture.height]);
        Self {
            comment,
            shard,
            region,
            encoding,
            depth,
            alpha,
            description,
            key,
            picture,
            dpi,
            passes,
            denoise,
        }
    }

    fn parse(json: &[u8]) -> Option<(Shard, Settings)> {
        let Self {
            shard,
            region,
            encoding,
            depth,
            alpha,
            description,
            key,
            picture,
            dpi,
            passes,
            denoise,
            ..
        } = serde_json::from_slice(json).ok()?;
        let encoding = Encoding::ALL.into_iter().find(|known| variant(known) == encoding)?;
        let mut depths = BitDepth::ALL.map(Some).into_iter().chain([None]);
        let depth = depths.find(|known| known.map(variant) == depth)?;
        let [x, y, width, height] = region;
        let fits = |start: u32, length| length > 0 && start.saturating_add(length) <= MAX_SIDE;
        let usual = Settings::new(Rect { x, y, width, height });
        let picture = picture.map(|sides| sides.map(|side| side.clamp(1, MAX_SIDE)));
        let picture = picture.map(|[width, height]| Rect { x: 0, y: 0, width, height });
        let settings = Settings {
            picture,
            encoding,
            depth,
            alpha,
            description,
            key,
            dpi,
            passes,
            denoise,
            ..usual
        };
        (fits(x, width) && fits(y, height)).then_some((Shard::new(shard[0], shard[1])?, settings))
    }
}

/// A header spells a setting as its Rust variant, such as `Sixteen`, unlike a scene.
fn variant(value: impl Debug) -> String {
    format!("{value:?}")
}

impl Codec for Header {
    fn header(&self, layout: &Layout) -> Vec<u8> {
        let version = VERSIONS[usize::from(!layout.passes.is_empty())];
        let mut bytes = [&MAGIC[..], &version.to_be_bytes()].concat();
        record::push(&mut bytes, |json| serde_json::to_writer(json, self).expect("plain data"));
        bytes
    }

    fn encode(&self, layout: &Layout, _block: u64, pixels: &[u8], stored: &mut Vec<u8>) -> u32 {
        let stride = layout.channels().list().count();
        deflate::zlib(stored, 1, |_, out| predictor::float_differences::<4>(pixels, stride, out));
        0
    }

    fn finish(&self, layout: &Layout, entries: &[Entry], file: &mut File) -> io::Result<()> {
        let index_start = file.stream_position()?;
        let mut file = BufWriter::new(file);
        for (offset, entry) in offsets(self.header(layout).len(), entries).zip(entries) {
            file.write_all(&offset.to_be_bytes())?;
            file.write_all(&entry.length.to_be_bytes())?;
            file.write_all(&entry.checksum.to_be_bytes())?;
        }
        file.write_all(&index_start.to_be_bytes())?;
        file.flush()
    }

    fn whole_length(&self, layout: &Layout, file: &mut File) -> Option<u64> {
        let last = file.seek(SeekFrom::End(-8)).ok()?;
        let index_start = u64::from_be_bytes(read_at(file, last)?);
        index_start.checked_add(INDEX_ENTRY_BYTES * layout.blocks.count() + 8)
    }
}

/// What is known of a part file whose header and length are sound.
pub(crate) struct Part {
    pub shard: Shard,
    /// The settings of the merged image.
    pub settings: Settings,
    index_start: u64,
}

impl Part {
    pub fn read(path: &Path, file: &mut File) -> Result<Self, Error> {
        let bad = |problem: &str| Error::BadPart { path: path.into(), problem: problem.into() };
        if record::array(file) != Some(MAGIC) {
            return Err(bad("is not a part that `raytile render --shard` wrote, or is damaged"));
        }
        if record::array(file)
            .is_some_and(|version| !VERSIONS.contains(&u32::from_be_bytes(version)))
        {
            return Err(bad("was written by another version of raytile, or is damaged"));
        }
        let (shard, settings) = (record::read(file).as_deref().and_then(Header::parse))
            .ok_or_else(|| bad("is damaged: its header is cut short or fails its checksum"))?;

        let index_end = file.seek(SeekFrom::End(-8)).map_err(Error::reading(path))?;
        let index_bytes = INDEX_ENTRY_BYTES * blocks(settings.region, shard).count();
        let index_start = (record::array(file).map(u64::from_be_bytes))
            .filter(|&start| index_end.checked_sub(index_bytes) == Some(start))
            .ok_or_else(|| bad(&format!("(part {shard}) is damaged: its length is wrong")))?;
        Ok(Self { shard, settings, index_start })
    }

    /// The stored bytes of a block, if they pass their checksum.
    pub fn stored_block(&self, file: &mut File, block: u64) -> Option<Vec<u8>> {
        file.seek(SeekFrom::Start(self.index_start + block * INDEX_ENTRY_BYTES)).ok()?;
        let entry: [u8; INDEX_ENTRY_BYTES as usize] = record::array(file)?;
        let entry = &mut &entry[..];
        let offset = u64::from_be_bytes(record::array(entry)?);
        let length = u32::from_be_bytes(record::array(entry)?) as usize;
        let checksum = u32::from_be_bytes(record::array(entry)?);

        let pixel = Channels { color: PIXEL, passes: self.settings.passes_of_part() }.bytes();
        let longest = 2 * (BLOCK_SIZE[0] * BLOCK_SIZE[1]) as usize * pixel;
        let mut stored = vec![0; length.min(longest)];
        file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(&mut stored)).ok()?;
        (record::checksum(&stored) == checksum).then_some(stored)
    }
}

/// The pixels of a stored block, unless it is damaged.
pub(crate) fn decode(stored: &[u8], rect: Rect, passes: Passes) -> Option<Patch> {
    let channels = Channels { color: PIXEL, passes };
    let (stride, length) = (channels.list().count(), rect.area() as usize * channels.bytes());
    let mut bytes = vec![0; length];
    let (bytes, status) = decompress_slice(&mut bytes, stored, InflateConfig::default());
    (status == ReturnCode::Ok && bytes.len() == length).then(|| {
        let mut samples = vec![0.0; rect.area() as usize * stride];
        predictor::sum_float_differences(bytes, stride, &mut samples);
        let pixels = || samples.chunks_exact(stride).filter_map(<[f32]>::split_first_chunk);
        let with_passes = pixels().take_while(|_| !passes.is_empty());
        Patch {
            rect,
            pixels: pixels().map(|(color, _)| *color).collect(),
            passes: with_passes.map(|(_, rest)| channels.unpack_passes(rest)).collect(),
        }
    })
}

/// Whether a file holds something other than a part.
pub(super) fn is_other_file(path: &Path) -> bool {
    let start = path.is_file().then(|| record::array(&mut File::open(path).ok()?));
    start.flatten().is_some_and(|start| start != MAGIC)
}
