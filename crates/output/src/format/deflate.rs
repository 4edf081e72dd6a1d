//! Compression of one block at a time, on whichever worker calls.

use std::cell::RefCell;

use zlib_rs::{Deflate, DeflateFlush, adler32::adler32};

/// Several times faster than the usual 6, for files a little larger.
const LEVEL: i32 = 2;

/// Announces a 32 KiB window and fast compression.
pub(super) const ZLIB_HEADER: [u8; 2] = [0x78, 0x5e];

/// The Adler-32 sum of no bytes.
pub(super) const ADLER_START: u32 = 1;

struct Compressor {
    deflate: Deflate,
    input: Vec<u8>,
    output: Vec<u8>,
}

thread_local! {
    /// Setting up a compressor costs more than compressing a small block.
    static COMPRESSOR: RefCell<Compressor> = RefCell::new(Compressor {
        deflate: Deflate::new(LEVEL, false, 15),
        input: Vec::new(),
        output: vec![0; 32 << 10],
    });
}

/// Appends a whole zlib stream of `rows` rows, each of which `fill` appends to a buffer.
pub(super) fn zlib(stored: &mut Vec<u8>, rows: usize, fill: impl FnMut(usize, &mut Vec<u8>)) {
    stored.extend(ZLIB_HEADER);
    let sum = compress(stored, rows, fill, DeflateFlush::Finish);
    stored.extend(sum.to_be_bytes());
}

/// Appends a piece of a deflate stream that any other can follow, as pigz does. Returns the
/// Adler-32 sum of the rows.
pub(super) fn piece(
    stored: &mut Vec<u8>,
    rows: usize,
    fill: impl FnMut(usize, &mut Vec<u8>),
) -> u32 {
    compress(stored, rows, fill, DeflateFlush::SyncFlush)
}

fn compress(
    stored: &mut Vec<u8>,
    rows: usize,
    mut fill: impl FnMut(usize, &mut Vec<u8>),
    ending: DeflateFlush,
) -> u32 {
    COMPRESSOR.with_borrow_mut(|compressor| {
        compressor.deflate.reset();
        let mut sum = ADLER_START;
        for row in 0..rows {
            compressor.input.clear();
            fill(row, &mut compressor.input);
            sum = adler32(sum, &compressor.input);
            compressor.drain(stored, if row + 1 < rows { DeflateFlush::NoFlush } else { ending });
        }
        sum
    })
}

impl Compressor {
    fn drain(&mut self, stored: &mut Vec<u8>, flush: DeflateFlush) {
        let start = self.deflate.total_in();
        loop {
            let input = &self.input[(self.deflate.total_in() - start) as usize..];
            let before = self.deflate.total_out();
            self.deflate.compress(input, &mut self.output, flush).expect("the stream is open");
            let length = (self.deflate.total_out() - before) as usize;
            stored.extend_from_slice(&self.output[..length]);
            if length < self.output.len() {
                return;
            }
        }
    }
}
