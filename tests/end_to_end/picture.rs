//! Rendered pictures, and ways to compare them.

use std::path::Path;

use image::{RgbaImage, imageops};
use raytile::{Image, output::Encoding};

/// Eight-bit pixels as a viewer would read them.
pub struct Picture(pub RgbaImage);

impl Picture {
    #[track_caller]
    pub fn open(path: &Path) -> Self {
        Self(image::open(path).unwrap().into_rgba8())
    }

    pub fn of(image: &Image) -> Self {
        let (region, bytes) = (image.region(), image.to_rgba8(Encoding::Srgb));
        Self(RgbaImage::from_raw(region.width, region.height, bytes).unwrap())
    }

    pub fn size(&self) -> [u32; 2] {
        self.0.dimensions().into()
    }

    pub fn rgb(&self, x: u32, y: u32) -> [u8; 3] {
        let [red, green, blue, _] = self.0[(x, y)].0;
        [red, green, blue]
    }

    pub fn middle(&self) -> [u8; 3] {
        self.rgb(self.0.width() / 2, self.0.height() / 2)
    }

    /// Every pixel's column, row and colour.
    pub fn pixels(&self) -> impl Iterator<Item = (u32, u32, [u8; 3])> {
        self.0.enumerate_pixels().map(|(x, y, _)| (x, y, self.rgb(x, y)))
    }

    pub fn count(&self, color: [u8; 3]) -> usize {
        self.pixels().filter(|pixel| pixel.2 == color).count()
    }

    /// How many pixels have a channel that is more than `levels` from the other picture's.
    pub fn count_unlike(&self, other: &Self, levels: u8) -> usize {
        let differ = |a: [u8; 3], b: [u8; 3]| (0..3).any(|i| a[i].abs_diff(b[i]) > levels);
        self.pixels().zip(other.pixels()).filter(|(a, b)| differ(a.2, b.2)).count()
    }

    pub fn crop(&self, [x, y, width, height]: [u32; 4]) -> Self {
        Self(imageops::crop_imm(&self.0, x, y, width, height).to_image())
    }

    /// The root mean square difference of red, green and blue, in levels.
    #[track_caller]
    pub fn rms_from(&self, other: &Self) -> f64 {
        assert_eq!(self.size(), other.size());
        let pairs = self.pixels().zip(other.pixels()).flat_map(|(a, b)| a.2.into_iter().zip(b.2));
        let sum: f64 = pairs.map(|(a, b)| f64::from(a.abs_diff(b)).powi(2)).sum();
        (sum / f64::from(3 * self.0.width() * self.0.height())).sqrt()
    }

    /// Asserts equal pixels; `what` names the case.
    #[track_caller]
    pub fn assert_same(&self, other: &Self, what: &str) {
        assert_eq!(self.size(), other.size(), "{what}");
        let pairs = self.0.enumerate_pixels().zip(other.0.pixels());
        let unequal: Vec<_> = pairs.filter(|((_, _, ours), theirs)| ours != theirs).collect();
        assert!(unequal.is_empty(), "{what}: {} pixels differ, as {:?}", unequal.len(), unequal[0]);
    }
}
