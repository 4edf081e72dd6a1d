//! A region cut into the blocks that a sink writes, and their sharing among machines.

use std::{fmt, str::FromStr};

use rand_xoshiro::{
    SplitMix64,
    rand_core::{Rng, SeedableRng},
};
use raytile_math::{CELL, Rect};

/// One of several equal shares of a render, written `I/N` with I from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: u32,
    count: u32,
}

impl Shard {
    /// The only share of one.
    pub const WHOLE: Self = Self { number: 1, count: 1 };

    /// Share `number` of `count`, if `1 <= number <= count`.
    pub fn new(number: u32, count: u32) -> Option<Self> {
        (1..=count).contains(&number).then_some(Self { number, count })
    }

    /// Which share this is, from 1.
    pub fn number(self) -> u32 {
        self.number
    }

    /// The number of shares.
    pub fn count(self) -> u32 {
        self.count
    }

    /// Blocks are dealt in rounds of one to each shard. Each round starts at a random shard, so
    /// that no pattern in the picture can line up with the deal.
    fn rotation(self, round: u64) -> u64 {
        SplitMix64::seed_from_u64(round).next_u64() % u64::from(self.count)
    }

    /// The place in the whole grid of this shard's block of a round.
    fn place(self, round: u64) -> u64 {
        let count = u64::from(self.count);
        round * count + (u64::from(self.number - 1) + self.rotation(round)) % count
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.number, self.count)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.split_once('/')
            .and_then(|(number, count)| {
                Self::new(number.trim().parse().ok()?, count.trim().parse().ok()?)
            })
            .ok_or_else(|| "expected I/N with I from 1 to N, such as 3/8".to_owned())
    }
}

/// A grid of blocks over a region, numbered row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blocks {
    region: Rect,
    origin: [u32; 2],
    size: [u32; 2],
    shard: Shard,
}

impl Blocks {
    /// Blocks of `size` pixels, rounded up to whole cells, whose edges lie between cells.
    pub fn on_cells(region: Rect, size: [u32; 2]) -> Self {
        let origin = [region.x, region.y].map(|start| start - start % CELL);
        let size = size.map(|side| side.max(1).next_multiple_of(CELL));
        Self { region, origin, size, shard: Shard::WHOLE }
    }

    /// Bands as wide as the region, of `rows` rounded up to whole cells.
    pub fn bands(region: Rect, rows: u32) -> Self {
        Self::on_cells(region, [region.width + region.x % CELL, rows])
    }

    /// Blocks of `size` pixels from the region's corner. A cell that an edge splits is rendered
    /// once for each side.
    pub fn from_corner(region: Rect, size: [u32; 2]) -> Self {
        Self { region, origin: [region.x, region.y], size, shard: Shard::WHOLE }
    }

    /// Only the blocks that fall to `shard`, renumbered from 0.
    pub fn shard(self, shard: Shard) -> Self {
        Self { shard, ..self }
    }

    /// The pixels that the blocks of all shards cover.
    pub fn region(&self) -> Rect {
        self.region
    }

    /// The width and height of a block that the region does not clip.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The number of blocks.
    pub fn count(&self) -> u64 {
        let all = self.columns() * self.rows();
        let full_rounds = all / u64::from(self.shard.count);
        full_rounds + u64::from(self.shard.place(full_rounds) < all)
    }

    /// The number of pixels in all the blocks.
    pub fn pixels(&self) -> u64 {
        match self.shard {
            Shard::WHOLE => self.region.area(),
            _ => (0..self.count()).map(|block| self.rect(block).area()).sum(),
        }
    }

    /// The column and row of a block in the grid.
    pub fn position(&self, block: u64) -> [u32; 2] {
        let place = self.shard.place(block);
        [(place % self.columns()) as u32, (place / self.columns()) as u32]
    }

    /// The pixels of a block.
    ///
    /// # Panics
    /// If there is no such block.
    pub fn rect(&self, block: u64) -> Rect {
        let ([column, row], [width, height]) = (self.position(block), self.size);
        let (x, y) = (self.origin[0] + column * width, self.origin[1] + row * height);
        Rect { x, y, width, height }.intersection(self.region).expect("the block is in the grid")
    }

    /// The shard that holds a pixel of the region, and the pixel's block in that shard.
    pub fn locate(&self, x: u32, y: u32) -> (Shard, u64) {
        let column = u64::from((x - self.origin[0]) / self.size[0]);
        let row = u64::from((y - self.origin[1]) / self.size[1]);
        let (place, count) = (row * self.columns() + column, u64::from(self.shard.count));
        let round = place / count;
        let number = (place + count - self.shard.rotation(round)) % count + 1;
        (Shard { number: number as u32, ..self.shard }, round)
    }

    /// This shard's blocks that hold some of `rect`, each with what it holds.
    pub fn overlapping(self, rect: Rect) -> impl Iterator<Item = (u64, Rect)> {
        let starts = move |axis: usize, start: u32, end: u32| {
            let (origin, size) = (self.origin[axis], self.size[axis]);
            (start - (start - origin) % size..end).step_by(size as usize)
        };
        let corners = rect.intersection(self.region).into_iter().flat_map(move |rect| {
            let row = move |y| starts(0, rect.x, rect.right()).map(move |x| (x, y));
            starts(1, rect.y, rect.bottom()).flat_map(row)
        });
        corners.map(move |(x, y)| self.locate(x, y)).filter_map(move |(shard, block)| {
            let shared = (shard == self.shard).then(|| self.rect(block).intersection(rect));
            Some((block, shared??))
        })
    }

    fn columns(&self) -> u64 {
        (self.region.right() - self.origin[0]).div_ceil(self.size[0]).into()
    }

    fn rows(&self) -> u64 {
        (self.region.bottom() - self.origin[1]).div_ceil(self.size[1]).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_share_every_pixel_once_and_evenly() {
        let region = Rect { x: 21, y: 7, width: 301, height: 167 };
        for count in [1, 2, 7, 200] {
            let mut seen = 0;
            let whole = Blocks::on_cells(region, [64, 16]);
            for shard in (1..=count).filter_map(|number| Shard::new(number, count)) {
                let blocks = whole.shard(shard);
                assert!(blocks.count().abs_diff(whole.count() / u64::from(count)) <= 1);
                for block in 0..blocks.count() {
                    let rect = blocks.rect(block);
                    assert_eq!(blocks.locate(rect.x, rect.y), (shard, block));
                    assert_eq!(blocks.locate(rect.right() - 1, rect.bottom() - 1), (shard, block));
                }
                seen += blocks.pixels();
            }
            assert_eq!(seen, region.area());
        }
    }

    #[test]
    fn a_costly_column_is_spread_over_all_shards() {
        let region = Rect { x: 0, y: 0, width: 8 * 64, height: 800 * 16 };
        let blocks = Blocks::on_cells(region, [64, 16]).shard("1/8".parse().unwrap());
        let mut shares = [0; 8];
        for row in 0..800 {
            shares[blocks.locate(0, row * 16).0.number() as usize - 1] += 1;
        }
        assert!(shares.iter().all(|share| (70..130).contains(share)), "{shares:?}");
    }

    #[test]
    fn shards_count_from_one() {
        assert_eq!("3/8".parse::<Shard>().unwrap().to_string(), "3/8");
        for wrong in ["0/8", "9/8", "1/0", "3", "a/b", "-1/2"] {
            assert!(wrong.parse::<Shard>().is_err(), "{wrong}");
        }
    }
}
