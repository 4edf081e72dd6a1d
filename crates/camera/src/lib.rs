//! Cameras: where in the scene each sample looks.
//!
//! A [`Camera`] turns batches of samples into rays in render space. The built-in ones, perspective
//! and orthographic, with or without a lens, still or moving, are described by [`CameraSettings`]
//! and built for a [`Stage`]. Settings without a position frame the scene.

mod framing;
mod motion;
mod pose;
mod projector;
mod settings;
#[cfg(test)]
mod tests;

use std::fmt::Debug;

pub use pose::{CameraError, Orientation, Pose};
use raytile_math::{Aabb, Beam, Frame, Point, RayPacket, SamplePacket, SimdLevel};
pub use raytile_settings::Projection;
pub use settings::{Aim, CameraSettings, Field};

/// The seam for new cameras.
pub trait Camera: Debug + Send + Sync {
    /// Writes a packet of rays for each packet of samples, with the same live lanes.
    ///
    /// The samples' positions count from `corner`, a cell's top left pixel corner. Rays are in
    /// render space, have unit directions, and carry scene time less mid-shutter.
    fn rays(
        &self,
        level: SimdLevel,
        corner: [u32; 2],
        samples: &[SamplePacket],
        rays: &mut [RayPacket],
    );

    /// A bound on every ray through the part of the image from `min` to `max`, in pixels, at any
    /// time in the shutter. Without one, no part of the image is culled.
    fn beam(&self, _min: [f64; 2], _max: [f64; 2]) -> Option<Beam> {
        None
    }

    /// Where a point of render space shows, so long after mid-shutter. With that, `auto` does not
    /// lose things that are far smaller than a pixel.
    fn project(&self, _point: Point, _time: f64) -> Option<Projected> {
        None
    }

    /// Which way the camera faces at mid-shutter. The default lights are placed by it.
    fn orientation(&self) -> Orientation {
        Orientation::default()
    }
}

/// Where a point shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projected {
    /// Pixels right of and below the image's top left corner.
    pub place: [f64; 2],
    /// Pixels for each render unit there.
    pub scale: f64,
    /// The radius in pixels over which the lens spreads it.
    pub blur: f64,
}

/// What a camera is built for.
#[derive(Clone, Debug, PartialEq)]
pub struct Stage {
    /// The width and height of the image to render, in pixels.
    pub size: [u32; 2],
    /// The scene times at which the shutter opens and closes.
    pub shutter: [f64; 2],
    /// The map to render space.
    pub frame: Frame,
    /// The scene's finite objects, in scene space. May be empty.
    pub bounds: Aabb,
    /// Points whose convex hull holds those objects more closely. May be empty.
    pub outline: Vec<Point>,
    /// The share of the picture's height, up to a third, that framing leaves free at the bottom.
    pub footer: f64,
}

impl Stage {
    /// The scene time at mid-shutter, from which rays count theirs.
    pub fn mid_shutter(&self) -> f64 {
        self.shutter[0].midpoint(self.shutter[1])
    }

    /// How long the shutter is open: a ray's time is this × (its sample's time - ½).
    pub fn duration(&self) -> f64 {
        self.shutter[1] - self.shutter[0]
    }
}
