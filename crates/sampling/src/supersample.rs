//! Nine samples of equal weight: five inside the pixel, and the corners that neighbours share.

use rand_xoshiro::Xoshiro256PlusPlus;
use raytile_math::{CELL, dispatch};

use crate::{
    Cancelled, Cell, CellPixels, Settings, Strategy, Trace, color,
    fixed::Fixed,
    lattice::{self, Lattice, STEPS},
};

const CORNERS_ACROSS: usize = CELL as usize + 1;

pub(crate) struct Supersample {
    inside: Fixed,
    lattice: Lattice,
}

impl Supersample {
    pub fn new(settings: &Settings) -> Self {
        Self { inside: Fixed::quincunx(settings), lattice: Lattice::new(settings) }
    }
}

impl Strategy for Supersample {
    fn reach(&self) -> f32 {
        0.0
    }

    fn flat_samples(&self, cell: &Cell) -> u64 {
        self.inside.flat_samples(cell) + lattice::corner_count(cell.rect)
    }

    fn render(
        &self,
        cell: &Cell,
        rng: &mut Xoshiro256PlusPlus,
        trace: &mut Trace<'_>,
        pixels: &mut CellPixels,
    ) -> Result<(), Cancelled> {
        self.inside.render(cell, rng, trace, pixels)?;

        let mut points = [[0; 2]; CORNERS_ACROSS * CORNERS_ACROSS];
        let points = &mut points[..lattice::corner_count(cell.rect) as usize];
        lattice::corners(cell.rect).enumerate().for_each(|(slot, point)| points[slot] = point);
        let mut corners = [[[0.0; 4]; CORNERS_ACROSS]; CORNERS_ACROSS];
        dispatch!(cell.level, simd => self.lattice.trace(
            simd,
            cell,
            points,
            trace,
            #[inline(always)]
            |points, channels| {
                for (&[x, y], color) in points.iter().zip(color::transpose(channels)) {
                    corners[usize::from(y / STEPS)][usize::from(x / STEPS)] = color;
                }
            },
        ))?;

        for (y, row) in pixels.iter_mut().enumerate() {
            for (x, pixel) in row.iter_mut().enumerate() {
                for (channel, inside) in pixel.iter_mut().enumerate() {
                    let edge = |y: usize| corners[y][x][channel] + corners[y][x + 1][channel];
                    *inside += (0.25 * (edge(y) + edge(y + 1)) - *inside) * (4.0 / 9.0);
                }
            }
        }
        Ok(())
    }
}
