//! A sky as a latitude-longitude picture, and the tables that rays are drawn from.

use std::f64::consts::{PI, TAU};

use rayon::prelude::*;
use raytile_math::{
    LaneMask, Lanes, Lanes3, Rgb, Vector, Wide3, brightness, gather_each, simd::*, sin_cos_turns,
};
use raytile_model::Picture;

/// The columns of the table that directions are drawn from, at most. It has half as many rows.
const MOST_COLUMNS: usize = 1024;

/// For each blurred copy, its columns, and the width of the GGX lobe from which it is used.
const BLURRED: [(usize, f32); 2] = [(128, 0.03), (32, 0.15)];

/// A picture of a whole sky: +y at the top, −z in the middle, and +x three quarters across.
#[derive(Debug, PartialEq)]
pub struct SkyMap {
    /// The picture, and then its blurred copies.
    levels: [Picture; 3],
    /// The size of the table of cells.
    size: [usize; 2],
    /// For each row of cells, the share of the light up to its end.
    rows: Vec<f32>,
    /// For each cell, the share of its row's light up to its end.
    cells: Vec<f32>,
    pub(super) mean: Rgb,
    pub(super) is_peaked: bool,
    /// For each part of the sky, the light that it sends to a white surface that faces it.
    pub(super) fluxes: Vec<[f32; 3]>,
}

impl SkyMap {
    /// Prepares a picture, on the current rayon pool.
    pub fn new(picture: Picture) -> Self {
        let table = shrunk(&picture, MOST_COLUMNS);
        let size @ [width, height] = table.size;
        let (mut rows, mut cells) =
            (Vec::with_capacity(height), Vec::with_capacity(width * height));
        let (mut sum, mut fluxes, mut peak) =
            (Vector::zeros(), vec![Vector::zeros(); 16 * 8], 0.0_f32);
        let light =
            |x: usize, y: usize| brightness(table.pixels[y.min(height - 1) * width + x % width]);
        let longitudes: Vec<_> = (0..width)
            .map(|x| libm::sincos(((x as f64 + 0.5) / width as f64 - 0.5) * TAU))
            .collect();
        for y in 0..height {
            let [top, bottom] = [y, y + 1].map(|edge| libm::cos(edge as f64 / height as f64 * PI));
            let (share, level) = ((top - bottom) / (2 * width) as f64, top.midpoint(bottom));
            let radius = (1.0 - level * level).sqrt();
            // A look-up blends neighbours, so a cell beside the sun has some of its light.
            let near = |x: usize| {
                [(width - 1, 1), (0, 6), (1, 1)].into_iter().flat_map(move |(right, a)| {
                    [(y.saturating_sub(1), 1), (y, 6), (y + 1, 1)]
                        .map(|(y, b)| f64::from(light(x + right, y)) * f64::from(a * b))
                })
            };
            let (shares, total) = running_shares((0..width).map(|x| near(x).sum()));
            cells.extend(shares);
            rows.push(total * share);
            for (x, &(sine, cosine)) in longitudes.iter().enumerate() {
                sum += Vector::from(table.pixels[y * width + x].map(f64::from)) * share;
                let direction = Vector::new(radius * sine, level, -radius * cosine);
                fluxes[y * 8 / height * 16 + x * 16 / width] +=
                    direction * (4.0 * share * f64::from(light(x, y)));
                peak = peak.max(light(x, y));
            }
        }
        let (mean, [fine, coarse]) =
            (sum.cast::<f32>().into(), BLURRED.map(|(columns, _)| shrunk(&table, columns)));
        Self {
            levels: [picture, fine, coarse],
            size,
            rows: running_shares(rows.into_iter()).0,
            cells,
            mean,
            is_peaked: peak > 4.0 * brightness(mean),
            fluxes: fluxes.iter().map(|flux| flux.cast::<f32>().into()).collect(),
        }
    }

    /// A map of the light from each direction.
    pub(super) fn draw([width, height]: [usize; 2], light: impl Fn(Vector) -> Rgb + Sync) -> Self {
        let pixel = |index: usize| {
            let (sine, cosine) =
                libm::sincos((((index % width) as f64 + 0.5) / width as f64 - 0.5) * TAU);
            let (radius, y) = libm::sincos(((index / width) as f64 + 0.5) / height as f64 * PI);
            light(Vector::new(radius * sine, y, -radius * cosine))
        };
        Self::new(Picture {
            size: [width, height],
            pixels: (0..width * height).into_par_iter().map(pixel).collect(),
        })
    }

    /// Blends the four pixels around each place.
    #[simd]
    pub(super) fn look_up<S: Simd>(
        &self,
        simd: S,
        [across, down]: &[f32x16<S>; 2],
        blur: &f32x16<S>,
        lanes: LaneMask,
    ) -> Wide3<S> {
        let mut colors = Lanes3::default();
        for lane in lanes.lanes() {
            let level = BLURRED.iter().filter(|&&(_, least)| blur[lane] >= least).count();
            let Picture { size: [width, height], pixels } = &self.levels[level];
            let (x, y) =
                (across[lane] * *width as f32 + 0.5, (down[lane] * *height as f32 - 0.5).max(0.0));
            let right = if (x as usize) < *width { x as usize } else { 0 };
            let left = if right == 0 { width - 1 } else { right - 1 };
            let row = |y: usize| {
                let row = &pixels[y.min(height - 1) * width..];
                blend(row[left], row[right], x - (x as usize) as f32)
            };
            colors.set_lane(
                lane,
                blend(row(y as usize), row(y as usize + 1), y - (y as usize) as f32),
            );
        }
        colors.load(simd)
    }

    /// Places drawn by their light, and the density of their directions.
    #[simd]
    pub(super) fn sample<S: Simd>(
        &self,
        simd: S,
        random: &[f32x16<S>; 2],
        lanes: LaneMask,
    ) -> ([f32x16<S>; 2], f32x16<S>) {
        let ([width, _], mut place, mut density) =
            (self.size, [Lanes::splat(0.5); 2], Lanes::splat(0.0));
        for lane in lanes.lanes() {
            let (row, down) = invert(&self.rows, random[0][lane]);
            let (column, across) = invert(&self.cells[row * width..][..width], random[1][lane]);
            (place[0][lane], place[1][lane], density[lane]) =
                (across, down, self.share(column, row));
        }
        let place = [place[0].load(simd), place[1].load(simd)];
        (place, self.per_solid_angle(density.load(simd), place[1]))
    }

    #[simd]
    pub(super) fn density<S: Simd>(
        &self,
        _: S,
        &[across, down]: &[f32x16<S>; 2],
        lanes: LaneMask,
    ) -> f32x16<S> {
        let [width, height] = self.size.map(|side| side as f32);
        let (column, row) =
            ((across * width).floor().min(width - 1.0), (down * height).floor().min(height - 1.0));
        let [share] = gather_each(&row.mul_add(width, column).to_int(), lanes, |cell| {
            [self.share(cell % self.size[0], cell / self.size[0])]
        });
        self.per_solid_angle(share, down)
    }

    /// The probability of a cell.
    #[inline(always)]
    fn share(&self, column: usize, row: usize) -> f32 {
        let step =
            |shares: &[f32], at: usize| shares[at] - if at == 0 { 0.0 } else { shares[at - 1] };
        step(&self.rows, row) * step(&self.cells[row * self.size[0]..], column)
    }

    #[inline(always)]
    fn per_solid_angle<S: Simd>(&self, share: f32x16<S>, down: f32x16<S>) -> f32x16<S> {
        share * (self.cells.len() as f64 / (TAU * PI)) as f32
            / sin_cos_turns(down * 0.5).0.max(1e-6)
    }
}

#[inline(always)]
fn blend(a: Rgb, b: Rgb, share: f32) -> Rgb {
    [a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share, a[2] + (b[2] - a[2]) * share]
}

/// The share of the total up to the end of each weight, and that total.
fn running_shares(weights: impl Iterator<Item = f64>) -> (Vec<f32>, f64) {
    let mut total = 0.0;
    let sums: Vec<f64> = weights
        .map(|weight| {
            total += weight + f64::MIN_POSITIVE;
            total
        })
        .collect();
    (sums.into_iter().map(|sum| (sum / total) as f32).collect(), total)
}

/// The step of running shares that holds a number below one, and the place from 0 to 1 there.
#[inline(always)]
fn invert(shares: &[f32], random: f32) -> (usize, f32) {
    let at = shares.partition_point(|&end| end <= random).min(shares.len() - 1);
    let start = if at == 0 { 0.0 } else { shares[at - 1] };
    (at, (at as f32 + (random - start) / (shares[at] - start)) / shares.len() as f32)
}

/// The means of blocks of a picture, in at most so many columns and half as many rows.
fn shrunk(picture: &Picture, columns: usize) -> Picture {
    let [width, height] = picture.size;
    let size @ [columns, rows] = [width.min(columns), height.min(columns / 2)];
    let block = |index: usize| {
        let (x, y) = (index % columns, index / columns);
        let (xs, ys) = (
            x * width / columns..(x + 1) * width / columns,
            y * height / rows..(y + 1) * height / rows,
        );
        let count = (xs.len() * ys.len()) as f64;
        let pixels = ys.flat_map(|y| &picture.pixels[y * width..][xs.clone()]);
        (pixels.map(|pixel| Vector::from(pixel.map(f64::from))).sum::<Vector>() / count)
            .cast::<f32>()
            .into()
    };
    Picture {
        size,
        pixels: (0..columns * rows).into_par_iter().with_min_len(1 << 10).map(block).collect(),
    }
}
