//! Points that pixels and cells share, such as a pixel's corners.
//!
//! A shared point takes its time and key from the seed, the frame and its place in the image, so
//! every cell that asks for it casts the same ray.

use rand_xoshiro::{
    SplitMix64,
    rand_core::{Rng, SeedableRng},
};
use raytile_math::{LANES, LaneMask, Lanes, Rect, SamplePacket, hash, simd::*};
use raytile_settings::MAX_ADAPTIVE_DEPTH;

use crate::{BATCH, Cancelled, Cell, Settings, Trace, block, color, strategy::Batch, warp::Warp};

/// Steps of the lattice in a pixel: enough for the centre of the smallest square of `adaptive`.
pub(crate) const STEPS: u16 = 2 << MAX_ADAPTIVE_DEPTH;

/// A point's time is one of 2^`TIME_BITS` equally likely moments.
const TIME_BITS: u32 = 12;

/// Steps to the right of and below the cell's top left corner.
pub(crate) type Point = [u16; 2];

pub(crate) struct Lattice {
    moments: Vec<f32>,
}

impl Lattice {
    pub fn new(settings: &Settings) -> Self {
        let (shutter, count) = (Warp::shutter(settings.curve), 1 << TIME_BITS);
        let moment = |slice| 0.5 + shutter.offset((f64::from(slice) + 0.5) / f64::from(count));
        Self { moments: (0..count).map(moment).collect() }
    }

    /// Hands the points to `receive` in order, up to sixteen at a time, with their colours.
    #[inline(always)]
    pub fn trace<S: Simd>(
        &self,
        simd: S,
        cell: &Cell,
        points: &[Point],
        trace: &mut Trace<'_>,
        mut receive: impl FnMut(&[Point], [f32x16<S>; 4]),
    ) -> Result<(), Cancelled> {
        let of_seed = SplitMix64::seed_from_u64(cell.seed).next_u64();
        let salt = SplitMix64::seed_from_u64(of_seed ^ cell.frame.cast_unsigned()).next_u64();
        let mut batch = Batch::default();
        batch.make_room(BATCH);
        for points in points.chunks(BATCH * LANES) {
            for (points, packet) in points.chunks(LANES).zip(&mut batch.samples) {
                self.fill(simd, cell.rect, salt, points, packet);
            }
            batch.trace(points.len().div_ceil(LANES), trace)?;
            for (points, colors) in points.chunks(LANES).zip(&batch.colors) {
                receive(points, color::channels(simd, colors));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn fill<S: Simd>(
        &self,
        simd: S,
        cell: Rect,
        salt: u64,
        points: &[Point],
        packet: &mut SamplePacket,
    ) {
        let mut packed = Lanes::splat(0);
        for (packed, &[x, y]) in packed.iter_mut().zip(points) {
            *packed = u32::from(x) | u32::from(y) << 16;
        }
        let packed = packed.load(simd);
        let (x, y) = (packed & 0xffff, packed >> 16);
        let (column, row) = ((x >> STEPS.ilog2()) + cell.x, (y >> STEPS.ilog2()) + cell.y);
        let within_pixel = packed & ((u32::from(STEPS) - 1) * 0x1_0001);
        let key =
            hash(hash(hash(column ^ salt as u32) + row) + (within_pixel ^ (salt >> 32) as u32));

        packet.x = (x.cast_signed().to_float::<f32x16<S>>() / f32::from(STEPS)).into();
        packet.y = (y.cast_signed().to_float::<f32x16<S>>() / f32::from(STEPS)).into();
        packet.key = key.into();
        for (time, key) in packet.time.iter_mut().zip(*packet.key) {
            *time = self.moments[(key >> (32 - TIME_BITS)) as usize];
        }
        packet.live = LaneMask::first(points.len());
    }
}

/// The corners of a cell's pixels, in an order that keeps any sixteen close together.
pub(crate) fn corners(cell: Rect) -> impl Iterator<Item = Point> {
    grid(cell.width + 1, cell.height + 1)
}

/// How many points [`corners`] gives.
pub(crate) fn corner_count(cell: Rect) -> u64 {
    u64::from((cell.width + 1) * (cell.height + 1))
}

/// The top left corners of a rectangle of pixels, column by column in strips a block tall.
pub(crate) fn grid(columns: u32, rows: u32) -> impl Iterator<Item = Point> {
    let (columns, rows) = (columns as u16, rows as u16);
    (0..rows).step_by(block::SIDE).flat_map(move |top| {
        let strip = top..rows.min(top + block::SIDE as u16);
        (0..columns).flat_map(move |x| strip.clone().map(move |y| [x * STEPS, y * STEPS]))
    })
}
