//! A camera with nothing left to default.

use raytile_math::{Point, Vector};

/// Why settings describe no camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CameraError {
    /// The direction is zero, or the camera looks at its own position.
    #[error("the camera has no direction: `direction` is zero, or `look_at` is its `position`")]
    NoDirection,
    /// `up` does not say which way is up.
    #[error("the camera's `up` is zero or parallel to its view")]
    UpAlongView,
}

/// Three unit vectors, square to each other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orientation {
    /// Rightward in the picture.
    pub right: Vector,
    /// Upward in the picture.
    pub up: Vector,
    /// Into the picture.
    pub forward: Vector,
}

impl Default for Orientation {
    fn default() -> Self {
        Self { right: Vector::x(), up: Vector::y(), forward: -Vector::z() }
    }
}

impl Orientation {
    /// Faces along `direction`, rolled so that `up` points up the picture.
    pub fn new(direction: Vector, up: Vector) -> Result<Self, CameraError> {
        /// Below this sine of the angle between the two, rounding would decide the roll.
        const PARALLEL: f64 = 1e-12;

        let forward = direction.try_normalize(0.0).ok_or(CameraError::NoDirection)?;
        let right = up.try_normalize(0.0).and_then(|up| forward.cross(&up).try_normalize(PARALLEL));
        let right = right.ok_or(CameraError::UpAlongView)?;
        Ok(Self { right, up: right.cross(&forward), forward })
    }

    /// How far `offset` reaches rightward, upward and forward.
    pub(crate) fn components(&self, offset: Vector) -> Vector {
        Vector::new(offset.dot(&self.right), offset.dot(&self.up), offset.dot(&self.forward))
    }

    /// The inverse of [`components`](Self::components).
    pub(crate) fn offset(&self, components: Vector) -> Vector {
        self.right * components.x + self.up * components.y + self.forward * components.z
    }
}

/// Where a camera is and what it sees, in scene units.
#[derive(Clone, Copy, Debug)]
pub struct Pose {
    /// Where it is.
    pub eye: Point,
    /// Which way it faces.
    pub orientation: Orientation,
    /// Half the view's width and height; for a perspective camera, at distance one.
    pub half_view: [f64; 2],
    /// The distance to the plane in focus.
    pub focus: f64,
}
