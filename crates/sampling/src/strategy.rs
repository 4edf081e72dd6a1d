//! The seam: what an antialiasing strategy is given, and what it owes.

use arrayvec::ArrayVec;
use rand_xoshiro::Xoshiro256PlusPlus;
use raytile_math::{CELL, ColorPacket, Rect, Rgba, SamplePacket, SimdLevel};

/// A good number of packets for any batch, and the most that a lighting model gets unless it asks.
pub const BATCH: usize = 16;

/// The packets of a batch for a lighting model whose rays thin out from bounce to bounce.
pub const LONG_BATCH: usize = 4 * BATCH;

/// The pixels of a cell, as `pixels[row][column]`.
pub type CellPixels = [[Rgba; CELL as usize]; CELL as usize];

/// A number for each pixel of a cell, as `counts[row][column]`.
pub type CellCounts = [[u32; CELL as usize]; CELL as usize];

/// Answers each packet of samples with a packet of colours. The slices have the same length, and
/// the colours of lanes that are not live may be anything.
pub type Trace<'a> = dyn FnMut(&[SamplePacket], &mut [ColorPacket]) -> Result<(), Cancelled> + 'a;

/// The render was stopped; the cell's pixels mean nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the render was cancelled")]
pub struct Cancelled;

/// One cell of one frame.
#[derive(Clone, Copy, Debug)]
pub struct Cell<'a> {
    /// The cell's pixels in the whole image. It starts at multiples of [`CELL`], and is smaller
    /// than [`CELL`] only at the right and bottom edges of the image, never because of a crop.
    pub rect: Rect,
    /// The render's seed.
    pub seed: u64,
    /// The frame's number.
    pub frame: i64,
    /// The instruction set to use.
    pub level: SimdLevel,
    /// For a strategy that [heeds them](Strategy::heeds_specks), what samples could easily miss.
    pub specks: &'a [Speck],
}

/// Something that covers little of any pixel, because it is small, fast or out of focus.
#[derive(Clone, Copy, Debug)]
pub struct Speck {
    /// The ends of a stretch of its path, in pixels from the cell's top left corner.
    pub path: [[f32; 2]; 2],
    /// How many pixels from that it reaches, before filtering.
    pub radius: f32,
    /// The share of the nearest pixels' samples that hit it.
    pub coverage: f32,
    /// What a ray aimed at it sees.
    pub color: Rgba,
}

/// Decides where and when to look, and how the colours seen there make pixels.
///
/// A cell's pixels may depend on the arguments of [`render`](Self::render) alone. The render loop
/// skips a cell in which there is nothing to hit, so a cell whose samples all have one colour must
/// come out exactly as [`flat_color`](Self::flat_color) says.
pub trait Strategy: Send + Sync {
    /// How many pixels beyond the edges of `cell.rect` a sample may lie.
    fn reach(&self) -> f32;

    /// How many samples [`render`](Self::render) takes if all have the same colour.
    fn flat_samples(&self, cell: &Cell) -> u64;

    /// The colour of every pixel if all samples have `color`. With `None`, no cell is skipped.
    fn flat_color(&self, color: Rgba) -> Option<Rgba> {
        Some(color)
    }

    /// Whether pixels take samples in passes until they are clean, each pixel under one key. Lighting
    /// may then spend its rays where a pixel's earlier samples found noise.
    fn is_progressive(&self) -> bool {
        false
    }

    /// Whether it wants to be told of [`Cell::specks`].
    fn heeds_specks(&self) -> bool {
        false
    }

    /// Writes the pixels of `cell.rect`, calling `trace` as often as it likes. Batches of
    /// neighbouring pixels trace fastest. `rng` has been seeded for this cell.
    ///
    /// # Errors
    /// As soon as `trace` reports that the render was cancelled.
    fn render(
        &self,
        cell: &Cell,
        rng: &mut Xoshiro256PlusPlus,
        trace: &mut Trace<'_>,
        pixels: &mut CellPixels,
    ) -> Result<(), Cancelled>;

    /// How many samples [`render`](Self::render) takes for each pixel, for a heat map. By default
    /// a sample counts for the pixel that it falls in.
    ///
    /// # Errors
    /// As soon as `trace` reports that the render was cancelled.
    fn count_samples(
        &self,
        cell: &Cell,
        rng: &mut Xoshiro256PlusPlus,
        trace: &mut Trace<'_>,
    ) -> Result<CellCounts, Cancelled> {
        let mut counts = CellCounts::default();
        let mut count_and_trace = |samples: &[SamplePacket], colors: &mut [ColorPacket]| {
            for packet in samples {
                for lane in packet.live.lanes() {
                    let (x, y) = (packet.x[lane], packet.y[lane]);
                    if [x, y].iter().all(|place| (0.0..CELL as f32).contains(place)) {
                        counts[y as usize][x as usize] += 1;
                    }
                }
            }
            trace(samples, colors)
        };
        self.render(cell, rng, &mut count_and_trace, &mut CellPixels::default())?;
        Ok(counts)
    }
}

/// Room for one batch and its answer.
#[derive(Default)]
pub(crate) struct Batch {
    pub samples: ArrayVec<SamplePacket, LONG_BATCH>,
    pub colors: ArrayVec<ColorPacket, LONG_BATCH>,
}

impl Batch {
    /// Makes room in place, since the whole is too large to move.
    #[inline(always)]
    pub fn make_room(&mut self, packets: usize) {
        for _ in 0..packets {
            self.samples.push(SamplePacket::default());
            self.colors.push(ColorPacket::default());
        }
    }

    /// Traces the first `count` packets.
    #[inline(always)]
    pub fn trace(&mut self, count: usize, trace: &mut Trace<'_>) -> Result<(), Cancelled> {
        trace(&self.samples[..count], &mut self.colors[..count])
    }
}
