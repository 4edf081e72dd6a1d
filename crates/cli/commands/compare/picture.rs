//! Renders as they will be seen, and the ways in which two of them differ.

use image::{Rgb, Rgb32FImage, RgbImage, imageops};
use raytile::{Image, Rect, math::srgb_encode, scene::Encoding};

/// The error in 8-bit levels that an error map shows as white.
pub const WHITE_ERROR: f32 = 32.0;

/// The longest side of an overview or an error map.
const OVERVIEW_SIDE: u32 = 640;
const REGION_SIDE: u32 = 32;
const REGIONS: usize = 4;

/// The linear grey behind a transparent background, against which an error in coverage shows.
const BACKDROP: f32 = 0.2;

/// Encoded colours in 8-bit levels, not yet rounded.
pub struct Picture(Rgb32FImage);

impl Picture {
    pub fn new(image: &Image, encoding: Encoding) -> Self {
        let level = |value: f32, alpha: f32| {
            let linear = (value + (1.0 - alpha) * BACKDROP).clamp(0.0, 1.0);
            match encoding {
                Encoding::Srgb => 255.0 * srgb_encode(linear.into()) as f32,
                Encoding::Linear => 255.0 * linear,
            }
        };
        let (Rect { width, height, .. }, pixels) = (image.region(), image.pixels());
        Self(Rgb32FImage::from_fn(width, height, |x, y| {
            let [red, green, blue, alpha] = pixels[y as usize * width as usize + x as usize];
            Rgb([red, green, blue].map(|value| level(value, alpha)))
        }))
    }

    pub fn rms_error(&self, reference: &Self) -> f64 {
        let (width, height) = self.0.dimensions();
        self.rms_error_in(Rect { x: 0, y: 0, width, height }, reference)
    }

    fn rms_error_in(&self, rect: Rect, reference: &Self) -> f64 {
        let squared = |place| {
            let channels = self.0[place].0.into_iter().zip(reference.0[place].0);
            channels.map(|(ours, theirs)| f64::from(ours - theirs).powi(2)).sum::<f64>() / 3.0
        };
        (places(rect).map(squared).sum::<f64>() / rect.area() as f64).sqrt()
    }

    /// The RMS error of the worst square.
    pub fn region_error(&self, reference: &Self) -> f64 {
        self.regions(reference)[0].0
    }

    /// Overlapping squares with their errors, worst first.
    fn regions(&self, reference: &Self) -> Vec<(f64, Rect)> {
        let (width, height) = self.0.dimensions();
        let side = REGION_SIDE.min(width).min(height);
        let starts = |length: u32| {
            (0..length - side).step_by(REGION_SIDE as usize / 2).chain([length - side])
        };
        let mut candidates: Vec<(f64, Rect)> = starts(height)
            .flat_map(|y| starts(width).map(move |x| Rect { x, y, width: side, height: side }))
            .map(|rect| (self.rms_error_in(rect, reference), rect))
            .collect();
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        candidates
    }

    /// The squares with the most error, worst first, and well apart so that they show different
    /// things.
    pub fn hardest_regions(&self, reference: &Self) -> Vec<Rect> {
        let candidates = self.regions(reference);
        let gap = candidates[0].1.width.max(self.0.width().max(self.0.height()) / 6);
        let mut regions: Vec<Rect> = Vec::new();
        for (_, rect) in candidates {
            let is_apart =
                |other: &Rect| rect.x.abs_diff(other.x).max(rect.y.abs_diff(other.y)) >= gap;
            if regions.len() < REGIONS && regions.iter().all(is_apart) {
                regions.push(rect);
            }
        }
        regions
    }

    pub fn crop(&self, Rect { x, y, width, height }: Rect) -> RgbImage {
        RgbImage::from_fn(width, height, |dx, dy| {
            Rgb(self.0[(x + dx, y + dy)].0.map(|level| level.round() as u8))
        })
    }

    /// The whole picture, reduced if it is large.
    pub fn overview(&self) -> RgbImage {
        let (width, height) = self.0.dimensions();
        let (whole, factor) = (self.crop(Rect { x: 0, y: 0, width, height }), self.reduction());
        imageops::thumbnail(&whole, width.div_ceil(factor), height.div_ceil(factor))
    }

    /// The error from black through red and yellow to white, at the size of the overview.
    pub fn error_map(&self, reference: &Self) -> RgbImage {
        let ((width, height), factor) = (self.0.dimensions(), self.reduction());
        RgbImage::from_fn(width.div_ceil(factor), height.div_ceil(factor), |column, row| {
            let (x, y) = (column * factor, row * factor);
            let block = Rect { x, y, width: factor.min(width - x), height: factor.min(height - y) };
            // In few steps, which keeps the page small.
            let heat = (self.rms_error_in(block, reference) as f32).floor() / WHITE_ERROR;
            Rgb([0.0, 1.0, 2.0].map(|start| (255.0 * (3.0 * heat.sqrt() - start)) as u8))
        })
    }

    fn reduction(&self) -> u32 {
        self.0.width().max(self.0.height()).div_ceil(OVERVIEW_SIDE)
    }
}

fn places(rect: Rect) -> impl Iterator<Item = (u32, u32)> {
    (rect.y..rect.bottom()).flat_map(move |y| (rect.x..rect.right()).map(move |x| (x, y)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_are_measured_and_found() {
        let reference = Picture(Rgb32FImage::new(200, 100));
        let mut picture = Picture(reference.0.clone());
        picture.0[(150, 70)] = Rgb([40.0; 3]);
        picture.0[(10, 20)] = Rgb([-30.0; 3]);
        assert!((picture.rms_error(&reference) - 50.0 / 20_000f64.sqrt()).abs() < 1e-9);

        assert_eq!(picture.region_error(&reference), 40.0 / 32.0);
        let regions = picture.hardest_regions(&reference);
        assert!(places(regions[0]).any(|place| place == (150, 70)));
        assert!(places(regions[1]).any(|place| place == (10, 20)));
        let map = picture.error_map(&reference);
        assert_eq!([map[(150, 70)].0, map[(0, 0)].0], [[255; 3], [0; 3]]);
    }
}
