//! The description of a built-in camera.

use raytile_math::{Point, Vector};
use raytile_model::Spin;
use raytile_settings::{DEFAULT_UP, Projection};

/// A built-in camera, in scene units. Numbers are taken to be finite, and sizes positive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CameraSettings {
    /// Whether rays spread or run parallel.
    pub projection: Projection,
    /// Where the camera is at time 0. Without it, the camera frames the scene.
    pub position: Option<Point>,
    /// Where it looks. Without it, a placed camera looks at the middle of the scene, and a framing
    /// one from the front, a little to the right and above.
    pub aim: Option<Aim>,
    /// What is upward in the picture. It need not be square to the view.
    pub up: Vector,
    /// How much it sees. Without it, a perspective camera sees 40° and an orthographic one sees
    /// the whole scene.
    pub field: Option<Field>,
    /// The radius of the lens; zero is a pinhole.
    pub aperture: f64,
    /// The distance to the plane in focus. Without it, the point looked at is in focus, or else
    /// the middle of the scene.
    pub focus_distance: Option<f64>,
    /// Steady rotation, as of an object.
    pub spin: Option<Spin>,
    /// Movement for each unit of time, after `spin`.
    pub velocity: Vector,
}

/// Where a camera looks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aim {
    /// Along a direction of any length but zero.
    Direction(Vector),
    /// At a point.
    LookAt(Point),
}

/// How much a camera sees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    /// The vertical angle in degrees. An orthographic camera sees as much as a perspective one
    /// would at the distance of its subject.
    Fov(f64),
    /// A window in front of the camera.
    Viewplane {
        /// The width and height.
        size: [f64; 2],
        /// The distance from the camera, which an orthographic one ignores.
        distance: f64,
    },
}

impl Default for CameraSettings {
    fn default() -> Self {
        Self {
            projection: Projection::default(),
            position: None,
            aim: None,
            up: DEFAULT_UP.into(),
            field: None,
            aperture: 0.0,
            focus_distance: None,
            spin: None,
            velocity: Vector::zeros(),
        }
    }
}
