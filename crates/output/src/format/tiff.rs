//! Tiled TIFF with Deflate. The directory comes last, so only a file that has outgrown 32-bit
//! offsets becomes a BigTIFF.

use std::{
    fs::File,
    io::{self, Seek, Write},
};

use super::{Codec, Entry, Layout, TILE_SIDE, deflate, offsets, predictor, read_at};
use crate::{BitDepth, metadata::SOFTWARE};

/// Room for either kind of file header. The image's description follows it.
const HEADER_BYTES: usize = 16;

pub(super) struct Tiff;

impl Codec for Tiff {
    fn header(&self, layout: &Layout) -> Vec<u8> {
        [&[0; HEADER_BYTES], layout.comment.as_bytes(), b"\0"].concat()
    }

    fn encode(&self, layout: &Layout, block: u64, pixels: &[u8], stored: &mut Vec<u8>) -> u32 {
        let (pixel, channels) = (layout.pixel, layout.pixel.channels());
        let mut rows = pixels.chunks_exact(layout.row_bytes(block));
        // Tiles at the edges are stored at full size.
        let mut padded = vec![0; TILE_SIDE as usize * pixel.bytes()];
        deflate::zlib(stored, TILE_SIDE as usize, |_, out| {
            if let Some(row) = rows.next() {
                padded[..row.len()].copy_from_slice(row);
            }
            match pixel.depth {
                BitDepth::Eight => predictor::byte_differences(&padded, channels, out),
                BitDepth::Sixteen => predictor::word_differences(&padded, channels, out),
                BitDepth::Half => predictor::float_differences::<2>(&padded, channels, out),
                BitDepth::Float => predictor::float_differences::<4>(&padded, channels, out),
            }
        });
        0
    }

    fn finish(&self, layout: &Layout, entries: &[Entry], file: &mut File) -> io::Result<()> {
        let end = file.stream_position()?;
        let mut directory = self.directory(layout, entries, Kind::Classic, end);
        if directory.end() > u32::MAX.into() {
            directory = self.directory(layout, entries, Kind::Big, end);
        }
        let (header, ending) = directory.into_header_and_ending();
        file.write_all(&ending)?;
        file.rewind()?;
        file.write_all(&header)
    }

    fn whole_length(&self, _layout: &Layout, file: &mut File) -> Option<u64> {
        // The directory is a count, that many fields, and the offset of a next one.
        if read_at(file, 0)? == *b"MM\0\x2a" {
            let start = u64::from(u32::from_be_bytes(read_at(file, 4)?));
            Some(start + 2 + 12 * u64::from(u16::from_be_bytes(read_at(file, start)?)) + 4)
        } else {
            let start = u64::from_be_bytes(read_at(file, 8)?);
            let fields = u16::try_from(u64::from_be_bytes(read_at(file, start)?)).ok()?;
            Some(start + 8 + 20 * u64::from(fields) + 8)
        }
    }
}

impl Tiff {
    fn directory(&self, layout: &Layout, entries: &[Entry], kind: Kind, start: u64) -> Directory {
        let (pixel, [width, height]) = (layout.pixel, layout.size());
        let each_channel = |value: u64| vec![value; pixel.channels()];
        let (predictor, sample_format, alpha) = match pixel.is_float() {
            true => (FLOAT_PREDICTOR, IEEE_FLOAT, PREMULTIPLIED_ALPHA),
            false => (HORIZONTAL_PREDICTOR, UNSIGNED_INTEGER, STRAIGHT_ALPHA),
        };

        let mut directory = Directory::new(kind, start);
        directory.add(Tag::ImageWidth, Type::Long, [width.into()]);
        directory.add(Tag::ImageLength, Type::Long, [height.into()]);
        let bits = 8 * pixel.sample_bytes() as u64;
        directory.add(Tag::BitsPerSample, Type::Short, each_channel(bits));
        directory.add(Tag::Compression, Type::Short, [DEFLATE]);
        directory.add(Tag::Photometric, Type::Short, [RGB]);
        directory.refer(
            Tag::ImageDescription,
            Type::Ascii,
            HEADER_BYTES as u64,
            layout.comment.len() + 1,
        );
        directory.add(Tag::SamplesPerPixel, Type::Short, [pixel.channels() as u64]);
        // A fraction has its numerator in the high half.
        let resolution = u64::from(layout.dpi.map_or(USUAL_DPI, Into::into)) << 32 | 1;
        directory.add(Tag::XResolution, Type::Rational, [resolution]);
        directory.add(Tag::YResolution, Type::Rational, [resolution]);
        directory.add(Tag::PlanarConfiguration, Type::Short, [INTERLEAVED]);
        directory.add(Tag::ResolutionUnit, Type::Short, [INCH]);
        directory.add(Tag::Software, Type::Ascii, SOFTWARE.bytes().chain([0]).map(u64::from));
        directory.add(Tag::Predictor, Type::Short, [predictor]);
        directory.add(Tag::TileWidth, Type::Long, [TILE_SIDE.into()]);
        directory.add(Tag::TileLength, Type::Long, [TILE_SIDE.into()]);
        directory.add(Tag::TileOffsets, kind.offset(), offsets(self.header(layout).len(), entries));
        directory.add(Tag::TileByteCounts, Type::Long, entries.iter().map(|e| e.length.into()));
        if pixel.alpha {
            directory.add(Tag::ExtraSamples, Type::Short, [alpha]);
        }
        directory.add(Tag::SampleFormat, Type::Short, each_channel(sample_format));
        directory
    }
}

/// Baseline TIFF demands a resolution.
const USUAL_DPI: u16 = 72;
const INCH: u64 = 2;
const DEFLATE: u64 = 8;
const RGB: u64 = 2;
const INTERLEAVED: u64 = 1;
const HORIZONTAL_PREDICTOR: u64 = 2;
const FLOAT_PREDICTOR: u64 = 3;
const PREMULTIPLIED_ALPHA: u64 = 1;
const STRAIGHT_ALPHA: u64 = 2;
const UNSIGNED_INTEGER: u64 = 1;
const IEEE_FLOAT: u64 = 3;

#[derive(Clone, Copy)]
enum Tag {
    ImageWidth = 256,
    ImageLength = 257,
    BitsPerSample = 258,
    Compression = 259,
    Photometric = 262,
    ImageDescription = 270,
    SamplesPerPixel = 277,
    XResolution = 282,
    YResolution = 283,
    PlanarConfiguration = 284,
    ResolutionUnit = 296,
    Software = 305,
    Predictor = 317,
    TileWidth = 322,
    TileLength = 323,
    TileOffsets = 324,
    TileByteCounts = 325,
    ExtraSamples = 338,
    SampleFormat = 339,
}

#[derive(Clone, Copy)]
enum Type {
    Ascii = 2,
    Short = 3,
    Long = 4,
    Rational = 5,
    Long8 = 16,
}

impl Type {
    fn bytes(self) -> usize {
        match self {
            Self::Ascii => 1,
            Self::Short => 2,
            Self::Long => 4,
            Self::Rational | Self::Long8 => 8,
        }
    }

    fn push(self, value: u64, bytes: &mut Vec<u8>) {
        bytes.extend(&value.to_be_bytes()[8 - self.bytes()..]);
    }
}

#[derive(Clone, Copy)]
enum Kind {
    Classic,
    Big,
}

impl Kind {
    fn offset(self) -> Type {
        match self {
            Self::Classic => Type::Long,
            Self::Big => Type::Long8,
        }
    }
}

/// The end of a file: values too long for their fields, then the fields, in order of their tags.
struct Directory {
    kind: Kind,
    start: u64,
    values: Vec<u8>,
    fields: Vec<Vec<u8>>,
}

impl Directory {
    fn new(kind: Kind, start: u64) -> Self {
        Self { kind, start, values: Vec::new(), fields: Vec::new() }
    }

    fn add(&mut self, tag: Tag, of: Type, values: impl IntoIterator<Item = u64>) {
        let mut bytes = Vec::new();
        values.into_iter().for_each(|value| of.push(value, &mut bytes));
        let count = bytes.len() / of.bytes();
        if bytes.len() <= self.kind.offset().bytes() {
            bytes.resize(self.kind.offset().bytes(), 0);
            self.field(tag, of, count, &bytes);
        } else {
            let offset = self.align();
            self.values.extend(bytes);
            self.refer(tag, of, offset, count);
        }
    }

    /// Adds a field whose values lie elsewhere.
    fn refer(&mut self, tag: Tag, of: Type, offset: u64, count: usize) {
        let mut bytes = Vec::new();
        self.kind.offset().push(offset, &mut bytes);
        self.field(tag, of, count, &bytes);
    }

    fn field(&mut self, tag: Tag, of: Type, count: usize, value: &[u8]) {
        let mut field = [(tag as u16).to_be_bytes(), (of as u16).to_be_bytes()].concat();
        self.kind.offset().push(count as u64, &mut field);
        field.extend(value);
        self.fields.push(field);
    }

    /// Pads the values to an even offset, and returns it.
    fn align(&mut self) -> u64 {
        let offset = (self.start + self.values.len() as u64).next_multiple_of(2);
        self.values.resize((offset - self.start) as usize, 0);
        offset
    }

    /// No less than the length of the finished file.
    fn end(&self) -> u64 {
        self.start + (self.values.len() + self.fields.concat().len()) as u64 + 32
    }

    fn into_header_and_ending(mut self) -> (Vec<u8>, Vec<u8>) {
        let (mut header, count) = match self.kind {
            Kind::Classic => (b"MM\0\x2a".to_vec(), Type::Short),
            Kind::Big => (b"MM\0\x2b\0\x08\0\0".to_vec(), Type::Long8),
        };
        self.kind.offset().push(self.align(), &mut header);
        count.push(self.fields.len() as u64, &mut self.values);
        self.values.extend(self.fields.concat());
        let no_next_directory = 0;
        self.kind.offset().push(no_next_directory, &mut self.values);
        (header, self.values)
    }
}
