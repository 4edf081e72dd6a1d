//! A sky as a latitude-longitude picture, and the tables that rays are drawn from.

use std::{
    f64::consts::{PI, TAU},
    ops::Range,
};

use rayon::prelude::*;
use raytile_math::{LaneMask, Rgb, Vector, Wide3, brightness, gather, simd::*, sin_cos_turns};
use raytile_model::Picture;

use crate::shares::{Drawn, MOST_WEIGHTS, Shares};

/// For each blurred copy, its columns, and the width of the GGX lobe from which it is used.
const BLURRED: [(usize, f32); 5] =
    [(512, 0.0075), (256, 0.015), (128, 0.03), (64, 0.07), (32, 0.15)];

/// Light up to this many times white is met often enough for `auto` to allow for it.
const BRIGHTEST_BY_CHANCE: f32 = 256.0;

/// Cells are drawn by their light above the mean, since rays that surfaces scatter find the rest:
/// Karlík et al., "MIS Compensation" (2019). Dim ones keep this share of their weight.
const LEAST_WEIGHT: f64 = 0.02;

/// A picture of a whole sky: +y at the top, −z in the middle, and +x three quarters across.
#[derive(Debug, PartialEq)]
pub struct SkyMap {
    /// The picture, and then its blurred copies.
    levels: Vec<Picture>,
    /// The brightest pixel of each.
    peaks: Vec<f32>,
    /// The size of the table of cells.
    size: [usize; 2],
    /// Each row's share of the rays, and each cell's of its row's.
    rows: Shares,
    cells: Vec<Shares>,
    pub(super) mean: Rgb,
    pub(super) is_peaked: bool,
    /// For each part of the sky, the light that it sends to a white surface that faces it.
    pub(super) fluxes: Vec<[f32; 3]>,
}

impl SkyMap {
    /// Prepares a picture, on the current rayon pool.
    pub fn new(picture: Picture) -> Self {
        let table = shrunk(&picture, MOST_WEIGHTS);
        let size @ [width, height] = table.size;
        let (mut rows, mut cells) = (Vec::with_capacity(height), Vec::with_capacity(height));
        let (mut fluxes, mut peak) = (vec![Vector::zeros(); 16 * 8], 0.0_f32);
        let mean = block_mean(&table, 0..width, 0..height, &row_areas(height));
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
            let (shares, total) = Shares::new((0..width).map(|x| {
                let light = near(x).sum::<f64>() / 64.0;
                (light - f64::from(brightness(mean))).max(light * LEAST_WEIGHT)
            }));
            cells.push(shares);
            rows.push(total * share);
            for (x, &(sine, cosine)) in longitudes.iter().enumerate() {
                let direction = Vector::new(radius * sine, level, -radius * cosine);
                fluxes[y * 8 / height * 16 + x * 16 / width] +=
                    direction * (4.0 * share * f64::from(light(x, y)));
                peak = peak.max(light(x, y));
            }
        }
        let mut levels = vec![picture];
        for (columns, _) in BLURRED {
            levels.push(shrunk(levels[1..].last().unwrap_or(&table), columns));
        }
        let brightest = |level: &Picture| {
            level.pixels.par_iter().map(|&pixel| brightness(pixel)).reduce(|| 0.0, f32::max)
        };
        Self {
            peaks: levels.iter().map(brightest).collect(),
            levels,
            size,
            rows: Shares::new(rows.into_iter()).0,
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

    pub(super) fn has_sun(&self) -> bool {
        self.is_peaked && self.peaks[0] > BRIGHTEST_BY_CHANCE * brightness(self.mean)
    }

    /// The least blur that leaves no sun to be missed, at some intensity.
    pub(super) fn blur_for_glints(&self, intensity: f32) -> f32 {
        let too_bright = self
            .peaks
            .iter()
            .zip(BLURRED)
            .take_while(|(peak, _)| *peak * intensity > BRIGHTEST_BY_CHANCE);
        too_bright.last().map_or(0.0, |(_, (_, next))| next)
    }

    /// Blends the four pixels around each place.
    #[simd]
    pub(super) fn look_up<S: Simd>(
        &self,
        simd: S,
        [across, down]: &[f32x16<S>; 2],
        blur: &f32x16<S>,
        mut lanes: LaneMask,
    ) -> Wide3<S> {
        let (mut colors, mut level) = (Wide3::splat(simd, [0.0; 3]), u32x16::splat(simd, 0));
        for (_, least) in BLURRED {
            level = blur.simd_ge(least).select(level + 1, level);
        }
        while let Some((level, alike)) = lanes.take_alike(&level) {
            let color = bilinear(&self.levels[level as usize], [*across, *down], alike);
            colors = Wide3::select(alike.load(simd), color, colors);
        }
        colors
    }

    /// Places drawn by their light, and the density of their directions.
    #[simd]
    pub(super) fn sample<S: Simd>(
        &self,
        simd: S,
        random: &[f32x16<S>; 2],
        lanes: LaneMask,
    ) -> ([f32x16<S>; 2], f32x16<S>) {
        let row = Drawn::new(random[0], lanes, |_| &self.rows);
        let cell = Drawn::new(random[1], lanes, |lane| &self.cells[row.index[lane] as usize]);
        let place = [cell.place / self.size[0] as f32, row.place / self.size[1] as f32];
        let share = lanes.load(simd).select(row.share * cell.share, f32x16::splat(simd, 0.0));
        (place, self.per_solid_angle(share, place[1]))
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
        let [share] = gather(&row.mul_add(MOST_WEIGHTS as f32, column).to_int(), lanes, |cell| {
            let (row, column) = (cell / MOST_WEIGHTS, cell % MOST_WEIGHTS);
            let ([top, bottom], [left, right]) =
                (self.rows.step(row), self.cells[row].step(column));
            [(bottom - top) * (right - left)]
        });
        self.per_solid_angle(share, down)
    }

    #[inline(always)]
    fn per_solid_angle<S: Simd>(&self, share: f32x16<S>, down: f32x16<S>) -> f32x16<S> {
        share * ((self.size[0] * self.size[1]) as f64 / (TAU * PI)) as f32
            / sin_cos_turns(down * 0.5).0.max(1e-6)
    }
}

/// Wraps round at the sides, and stops at the poles.
#[inline(always)]
fn bilinear<S: Simd>(
    picture: &Picture,
    [across, down]: [f32x16<S>; 2],
    lanes: LaneMask,
) -> Wide3<S> {
    let (simd, [width, height]) = (down.token(), picture.size.map(|side| side as u32));
    let (x, y) = (across * width as f32 + 0.5, (down * height as f32 - 0.5).max(0.0));
    let (right, row): (u32x16<S>, u32x16<S>) = (x.to_int(), y.to_int());
    let (zero, start) = (u32x16::splat(simd, 0), row.min(height - 1) * width);
    let right = right.simd_lt(width).select(right, zero);
    let left = right.simd_eq(0).select(zero + width, right) - 1;
    let mut sides = [Wide3::splat(simd, [0.0; 3]); 2];
    for (side, column) in sides.iter_mut().zip([left, right]) {
        let [red, green, blue, below @ ..] = gather(&(start + column), lanes, |index| {
            let upper = &picture.pixels[index];
            let lower = picture.pixels.get(index + picture.size[0]).unwrap_or(upper);
            [upper[0], upper[1], upper[2], lower[0], lower[1], lower[2]]
        });
        let (upper, lower) =
            (Wide3 { x: red, y: green, z: blue }, Wide3 { x: below[0], y: below[1], z: below[2] });
        *side = upper + (lower - upper) * (y - y.floor());
    }
    sides[0] + (sides[1] - sides[0]) * (x - x.floor())
}

/// The means of blocks of a sky, in at most so many columns and half as many rows.
fn shrunk(picture: &Picture, columns: usize) -> Picture {
    let [width, height] = picture.size;
    let size @ [columns, rows] = [width.min(columns), height.min(columns / 2)];
    let areas = row_areas(height);
    let block = |index: usize| {
        let (x, y) = (index % columns, index / columns);
        let (xs, ys) = (
            x * width / columns..(x + 1) * width / columns,
            y * height / rows..(y + 1) * height / rows,
        );
        block_mean(picture, xs, ys, &areas)
    };
    Picture {
        size,
        pixels: (0..columns * rows).into_par_iter().with_min_len(1 << 10).map(block).collect(),
    }
}

fn row_areas(rows: usize) -> Vec<f64> {
    (0..rows).map(|y| libm::sin((y as f64 + 0.5) / rows as f64 * PI)).collect()
}

fn block_mean(picture: &Picture, xs: Range<usize>, ys: Range<usize>, areas: &[f64]) -> Rgb {
    let (mut sum, mut area) = (Vector::zeros(), 0.0);
    for y in ys {
        let row = picture.pixels[y * picture.size[0]..][xs.clone()].iter();
        sum += row.map(|pixel| Vector::from(pixel.map(f64::from))).sum::<Vector>() * areas[y];
        area += areas[y] * xs.len() as f64;
    }
    (sum / area).cast::<f32>().into()
}
