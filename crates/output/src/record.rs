//! Checksummed records, of which journals and the headers of parts are made.

use std::io::Read;

pub(crate) fn checksum(bytes: &[u8]) -> u32 {
    zlib_rs::crc32::crc32(0, bytes)
}

/// Appends a record: its length, the content that `fill` appends, and a checksum of both.
pub(crate) fn push(bytes: &mut Vec<u8>, fill: impl FnOnce(&mut Vec<u8>)) {
    let start = bytes.len();
    bytes.extend([0; 4]);
    fill(bytes);
    let length = (bytes.len() - start - 4) as u32;
    bytes[start..start + 4].copy_from_slice(&length.to_be_bytes());
    bytes.extend(checksum(&bytes[start..]).to_be_bytes());
}

/// The content of the next record, unless it is missing, torn or damaged.
pub(crate) fn read(source: &mut impl Read) -> Option<Vec<u8>> {
    let length = u32::from_be_bytes(array(source)?);
    let mut bytes = length.to_be_bytes().to_vec();
    // Memory grows with what is there, not with what a damaged length claims.
    source.take(length.into()).read_to_end(&mut bytes).ok()?;
    (u32::from_be_bytes(array(source)?) == checksum(&bytes)).then(|| bytes.split_off(4))
}

/// The next `N` bytes, if there are so many.
pub(crate) fn array<const N: usize>(source: &mut impl Read) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    source.read_exact(&mut bytes).ok().map(|()| bytes)
}
