//! The skies that need no file.

use raytile_math::{Rgb, Vector};

use super::map::SkyMap;

/// A rectangular soft box.
struct Panel {
    toward: [f64; 3],
    /// The tangents of half its width and height.
    size: [f64; 2],
    light: [f64; 3],
}

/// For a camera at +z: a warm key at the left, a cool fill at the right, a top light and a rim.
const PANELS: [Panel; 4] = [
    Panel { toward: [-0.62, 0.62, 0.48], size: [0.38, 0.32], light: [5.2, 5.05, 4.8] },
    Panel { toward: [0.85, 0.25, 0.45], size: [0.22, 0.5], light: [1.3, 1.35, 1.45] },
    Panel { toward: [0.05, 1.0, -0.3], size: [0.55, 0.2], light: [1.9; 3] },
    Panel { toward: [0.6, 0.3, -0.75], size: [0.1, 0.45], light: [2.6; 3] },
];

impl Panel {
    fn seen(&self, direction: Vector) -> Vector {
        let toward = Vector::from(self.toward).normalize();
        let right = toward.cross(&Vector::y()).normalize();
        let depth = direction.dot(&toward).max(1e-9);
        let fade = |axis: Vector, half: f64| {
            let inside = ((half - direction.dot(&axis).abs() / depth) / 0.08 + 0.5).clamp(0.0, 1.0);
            inside * inside * (3.0 - 2.0 * inside)
        };
        Vector::from(self.light)
            * fade(right, self.size[0])
            * fade(right.cross(&toward), self.size[1])
    }
}

impl SkyMap {
    /// Soft boxes in a dim grey room. A white surface that faces up comes out about white.
    pub fn studio() -> Self {
        Self::draw([256, 128], |direction| {
            let room = Vector::repeat(0.17 + 0.08 * direction.y);
            PANELS.iter().fold(room, |sum, panel| sum + panel.seen(direction)).cast::<f32>().into()
        })
    }

    /// The gradient of [`Background::Sky`](crate::Background::Sky).
    pub fn gradient(horizon: Rgb, zenith: Rgb, ground: Rgb) -> Self {
        Self::draw([16, 512], |direction| {
            let (pole, haze) =
                (if direction.y < 0.0 { ground } else { zenith }, 1.0 - direction.y.abs() as f32);
            [0, 1, 2].map(|channel| {
                pole[channel] + (horizon[channel] - pole[channel]) * haze * haze * haze
            })
        })
    }
}
