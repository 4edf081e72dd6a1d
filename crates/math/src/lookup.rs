//! Reads and writes for packets whose lanes fall into a few groups.

use crate::{LANES, LaneMask, Lanes, Lanes3, Wide3, simd::*};

/// The numbers at each lane's index, and zeros in the other lanes.
#[inline(always)]
pub fn gather<S: Simd, const N: usize>(
    indices: &u32x16<S>,
    mut lanes: LaneMask,
    numbers: impl Fn(usize) -> [f32; N],
) -> [f32x16<S>; N] {
    let simd = indices.token();
    let mut rows = [f32x16::splat(simd, 0.0); N];
    // Neighbouring rays mostly hit the same few primitives, and take a step for each of those.
    let (all, mut next) = (lanes, lanes.take_alike(indices));
    if next.is_some_and(|(_, alike)| alike.count() * 4 <= lanes.count()) {
        let (indices, mut columns) = (indices.to_array(), [Lanes::splat(0.0); N]);
        for lane in all.lanes() {
            for (column, number) in columns.iter_mut().zip(numbers(indices[lane] as usize)) {
                column[lane] = number;
            }
        }
        for (row, column) in rows.iter_mut().zip(&columns) {
            *row = column.load(simd);
        }
        return rows;
    }
    while let Some((at, alike)) = next {
        let (alike, numbers) = (alike.load(simd), numbers(at as usize));
        for index in 0..N {
            rows[index] = alike.select(f32x16::splat(simd, numbers[index]), rows[index]);
        }
        next = lanes.take_alike(indices);
    }
    rows
}

/// Writes to some lanes of packets.
#[derive(Clone, Copy)]
pub struct Blend<S: Simd> {
    /// The lanes to write to.
    pub lanes: LaneMask,
    simd: S,
    is_first: bool,
}

impl<S: Simd> Blend<S> {
    /// If the write `is_first`, the other lanes hold nothing yet, and it overwrites them too.
    #[inline(always)]
    pub fn new(simd: S, lanes: LaneMask, is_first: bool) -> Self {
        Self { lanes, simd, is_first }
    }

    /// Writes a vector to each lane.
    #[inline(always)]
    pub fn vectors(self, field: &mut Lanes3, mut values: Wide3<S>) {
        if !self.is_first {
            let mut blended = field.load(self.simd);
            blended.update(self.lanes.load(self.simd), values);
            values = blended;
        }
        *field = values.into();
    }

    /// Writes a number to each lane.
    #[inline(always)]
    pub fn numbers(self, field: &mut Lanes<u32>, mut values: u32x16<S>) {
        if !self.is_first {
            values = self.lanes.load(self.simd).select(values, field.load(self.simd));
        }
        *field = values.into();
    }

    /// Writes one number to all the lanes.
    #[inline(always)]
    pub fn number(self, field: &mut Lanes<u32>, value: u32) {
        self.numbers(field, u32x16::splat(self.simd, value));
    }
}

/// Gives `place` the `new` values in the lanes of `mask`.
///
/// It blends bits. Of a blend of floats the compiler makes a masked store, which with AVX2 takes
/// AMD's processors many times as long.
#[inline(always)]
pub fn update<S: Simd>(place: &mut f32x16<S>, mask: mask32x16<S>, new: f32x16<S>) {
    *place = mask.select(new.to_bits(), place.to_bits()).bitcast();
}

/// Writes the chosen values to the start of `room`, and anything after them. Returns their number.
#[inline(always)]
pub fn compress<S: Simd>(values: u32x16<S>, chosen: mask32x16<S>, room: &mut [u32]) -> usize {
    let (lanes, room) = (LaneMask::of(chosen), &mut room[..LANES]);
    match S::u32s::LEN {
        LANES => values.compress(chosen).store_slice(room),
        // Two stores are quicker than joining the halves.
        8 => {
            let ((low, high), chosen) = (values.split(), values.token().split_mask32x16(chosen));
            low.compress(chosen.0).store_slice(&mut room[..8]);
            let count = (lanes.0 as u8).count_ones() as usize;
            high.compress(chosen.1).store_slice(&mut room[count..][..8]);
        }
        _ => lanes.lanes().zip(room).for_each(|(lane, place)| *place = values[lane]),
    }
    lanes.count() as usize
}
