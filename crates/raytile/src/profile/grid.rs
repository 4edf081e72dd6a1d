//! The time spent on each part of a picture.

use raytile_math::{CELL, Rect};

/// The most squares along a side, which bounds the memory of any image's grid.
const LONGEST_SIDE: u32 = 2048;

/// Seconds for each pixel of a cell, as `seconds[row][column]`.
pub(super) type CellSeconds = [[f32; CELL as usize]; CELL as usize];

/// Squares of pixels that cover a region. Unless it is large, each is one pixel.
pub(super) struct Grid {
    region: Rect,
    side: u32,
    pub size: [u32; 2],
    squares: Vec<Square>,
}

#[derive(Clone, Copy, Default)]
struct Square {
    seconds: f64,
    /// The pixels rendered, in all frames.
    pixels: f64,
}

impl Grid {
    pub fn new(region: Rect) -> Self {
        let side = region.width.max(region.height).div_ceil(LONGEST_SIDE);
        let size = [region.width, region.height].map(|length| length.div_ceil(side));
        Self { region, side, size, squares: vec![Square::default(); (size[0] * size[1]) as usize] }
    }

    pub fn add(&mut self, cell: Rect, seconds: &CellSeconds) {
        let Some(inside) = cell.intersection(self.region) else { return };
        for y in inside.y..inside.bottom() {
            let row = (y - self.region.y) / self.side * self.size[0];
            for x in inside.x..inside.right() {
                let square = &mut self.squares[(row + (x - self.region.x) / self.side) as usize];
                square.seconds += f64::from(seconds[(y - cell.y) as usize][(x - cell.x) as usize]);
                square.pixels += 1.0;
            }
        }
    }

    /// The mean seconds of a pixel in each square, row by row, if any was rendered.
    pub fn means(&self) -> impl Iterator<Item = Option<f64>> {
        self.squares
            .iter()
            .map(|square| (square.pixels > 0.0).then(|| square.seconds / square.pixels))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_crop_is_averaged_over_squares() {
        let mut grid = Grid::new(Rect { x: 30, y: 0, width: 4096, height: 2 });
        let mut seconds = CellSeconds::default();
        seconds[1][15] = 8.0;
        grid.add(Rect { x: 16, y: 0, width: CELL, height: CELL }, &seconds);
        assert_eq!(grid.size, [2048, 1]);
        assert_eq!(grid.means().take(2).collect::<Vec<_>>(), [Some(2.0), None]);
    }
}
