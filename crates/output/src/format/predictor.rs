//! Replacing samples by differences, which compress better. Each appends to a buffer.

/// Each byte less the one at the same place in `prediction`.
pub(super) fn subtract(bytes: &[u8], prediction: &[u8], out: &mut Vec<u8>) {
    out.extend(bytes.iter().zip(prediction).map(|(byte, predicted)| byte.wrapping_sub(*predicted)));
}

/// Each byte less the one `stride` before it.
pub(super) fn byte_differences(row: &[u8], stride: usize, out: &mut Vec<u8>) {
    out.extend_from_slice(&row[..stride]);
    subtract(&row[stride..], row, out);
}

/// Each big-endian 16-bit sample less the one `stride` samples before it.
pub(super) fn word_differences(row: &[u8], stride: usize, out: &mut Vec<u8>) {
    let words = row.as_chunks::<2>().0;
    out.extend_from_slice(words[..stride].as_flattened());
    out.extend(words[stride..].iter().zip(words).flat_map(|(&word, &before)| {
        u16::from_be_bytes(word).wrapping_sub(u16::from_be_bytes(before)).to_be_bytes()
    }));
}

/// TIFF's floating-point predictor: the first byte of every sample, then the second and so on,
/// each less the one `stride` before it.
pub(super) fn float_differences<const BYTES: usize>(row: &[u8], stride: usize, out: &mut Vec<u8>) {
    let samples = row.as_chunks::<BYTES>().0;
    let last = &samples[samples.len() - stride..];
    for plane in 0..BYTES {
        // The differences run on from the end of the plane before.
        let carried = |i: usize| plane.checked_sub(1).map_or(0, |before| last[i][before]);
        out.extend((0..stride).map(|i| samples[i][plane].wrapping_sub(carried(i))));
        let pairs = samples[stride..].iter().zip(samples);
        out.extend(pairs.map(|(sample, before)| sample[plane].wrapping_sub(before[plane])));
    }
}

/// The samples whose [`float_differences`] are `bytes`, which are overwritten.
pub(super) fn sum_float_differences(bytes: &mut [u8], stride: usize, samples: &mut [f32]) {
    for i in stride..bytes.len() {
        bytes[i] = bytes[i].wrapping_add(bytes[i - stride]);
    }
    let count = samples.len();
    let [a, b, c, d] = [0, 1, 2, 3].map(|plane| &bytes[plane * count..][..count]);
    for (i, sample) in samples.iter_mut().enumerate() {
        *sample = f32::from_be_bytes([a[i], b[i], c[i], d[i]]);
    }
}
