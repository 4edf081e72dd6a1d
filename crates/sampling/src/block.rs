//! Blocks of 4 × 4 pixels, which make a batch or a packet, and their random choices.

use rand_xoshiro::{Xoshiro256PlusPlus, rand_core::Rng};
use raytile_math::{LANES, LaneMask, Lanes, Rect, hash, simd::*};

/// The side of a block in pixels.
pub(crate) const SIDE: usize = 4;

/// Sixteen neighbouring pixels, one to a lane in reading order.
#[derive(Clone, Copy, Default)]
pub(crate) struct Block {
    /// The pixels' centres in the cell, on each axis.
    pub center: [Lanes<f32>; 2],
    /// 1 or −1 for each pixel and axis: mirror images multiply the patterns of a table.
    pub mirror: [Lanes<f32>; 2],
    /// The pixels' keys for the further dimensions.
    pub key: Lanes<u32>,
    /// 1 or −1 for time. The pixels share it, so that their i-th samples are close in time.
    pub time_mirror: f32,
    /// The first pixel's pattern; the others take those that follow.
    pub pattern: usize,
    /// The column and row of the first pixel in the cell.
    pub corner: [usize; 2],
    /// The pixels that the image has.
    pub live: LaneMask,
}

impl Block {
    /// The corner of each block of a cell.
    pub fn corners(cell: Rect) -> impl Iterator<Item = [usize; 2]> {
        let starts = |length: u32| (0..length as usize).step_by(SIDE);
        starts(cell.height).flat_map(move |y| starts(cell.width).map(move |x| [x, y]))
    }

    /// Draws the choices of the block at `corner`. Its patterns are `mirrored`, or left alone.
    #[inline(always)]
    pub fn draw<S: Simd>(
        simd: S,
        cell: Rect,
        corner: [usize; 2],
        mirrored: bool,
        rng: &mut Xoshiro256PlusPlus,
    ) -> Self {
        let bits = rng.next_u64();
        let x = COLUMNS.load(simd) + corner[0] as f32;
        let y = ROWS.load(simd) + corner[1] as f32;
        let key = hash(NUMBERS.load(simd) + bits as u32);
        let sign_bit = u32::from(mirrored) << 31;
        let x_mirror: f32x16<S> = ((key & sign_bit) | 1f32.to_bits()).bitcast();
        let y_mirror: f32x16<S> = (((key << 1) & sign_bit) | 1f32.to_bits()).bitcast();
        Self {
            center: [x.into(), y.into()],
            mirror: [x_mirror.into(), y_mirror.into()],
            key: key.into(),
            time_mirror: if bits >> 63 == 0 { 1.0 } else { -1.0 },
            pattern: (bits >> 32) as usize & 0xffff,
            corner,
            live: LaneMask::of(x.simd_lt(cell.width as f32) & y.simd_lt(cell.height as f32)),
        }
    }

    /// The column and row in the cell of a lane's pixel.
    #[inline(always)]
    pub fn pixel(&self, lane: usize) -> [usize; 2] {
        [self.corner[0] + lane % SIDE, self.corner[1] + lane / SIDE]
    }
}

/// Each lane's own number.
pub(crate) const NUMBERS: Lanes<u32> =
    Lanes([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);

const COLUMNS: Lanes<f32> = centers(1);
const ROWS: Lanes<f32> = centers(SIDE);

/// Pixel centres along the axis on which neighbours are `stride` lanes apart.
const fn centers(stride: usize) -> Lanes<f32> {
    let (mut centers, mut lane) = ([0.0; LANES], 0);
    while lane < LANES {
        centers[lane] = (lane / stride % SIDE) as f32 + 0.5;
        lane += 1;
    }
    Lanes(centers)
}
