//! The map from a scene's space to render space.

use crate::{Point, Vector};

/// Render space is scene space moved and scaled so that typical objects lie near the origin and
/// have a size near one, where `f32` is precise and neither overflows nor underflows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// The point of the scene that becomes the origin.
    pub origin: Point,
    /// Render units for each scene unit: a power of two, so scaling rounds nothing.
    pub scale: f64,
}

impl Frame {
    /// Render space is scene space.
    pub const IDENTITY: Self = Self { origin: Point::new(0.0, 0.0, 0.0), scale: 1.0 };

    /// The frame in which something at `origin` of the given size has a size from 1 to 2.
    pub fn around(origin: Point, size: f64) -> Self {
        let scale = if size.is_normal() { libm::scalbn(1.0, -libm::ilogb(size)) } else { 1.0 };
        Self { origin, scale }
    }

    /// A point of the scene in render space.
    pub fn point(&self, point: Point) -> Vector {
        (point - self.origin) * self.scale
    }

    /// A point of render space in the scene.
    pub fn scene_point(&self, point: [f32; 3]) -> Point {
        self.origin + Vector::from(point.map(f64::from)) / self.scale
    }
}
