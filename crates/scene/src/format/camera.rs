//! The `camera` table.

use raytile_settings::{DEFAULT_FOV, DEFAULT_UP, Projection, is_default};
use serde::{Deserialize, Serialize};

use super::{Options, Spin};

/// Where the picture is taken from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Camera {
    /// `"perspective"`, `"orthographic"`, or a registered name.
    #[serde(rename = "type")]
    pub kind: String,
    /// Where the camera is. Without this key, it frames the scene's finite objects.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<[f64; 3]>,
    /// Which way it looks; instead of `look_at`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub direction: Option<[f64; 3]>,
    /// The point in the middle of the picture; instead of `direction`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub look_at: Option<[f64; 3]>,
    /// Which way is up in the picture. It need not be square to the view.
    pub up: [f64; 3],
    /// The vertical field of view in degrees, 40 by default; instead of `viewplane`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fov: Option<f64>,
    /// The width and height of the view at `distance`; instead of `fov`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub viewplane: Option<[f64; 2]>,
    /// How far away `viewplane` is.
    pub distance: f64,
    /// The share by which framing takes the scene to be larger than it is, to leave room around it.
    #[serde(skip_serializing_if = "is_default")]
    pub margin: f64,
    /// The radius of the lens. At 0 everything is sharp.
    #[serde(skip_serializing_if = "is_default")]
    pub aperture: f64,
    /// How far away things are sharp.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub focus_distance: Option<f64>,
    /// Steady rotation about a line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spin: Option<Spin>,
    /// Movement for each unit of time, after `spin`.
    #[serde(skip_serializing_if = "is_default")]
    pub velocity: [f64; 3],
    /// The keys of a registered camera.
    #[serde(flatten, skip_deserializing)]
    #[cfg_attr(test, schemars(skip))]
    pub options: Options,
}

impl Camera {
    /// The built-in values of `type`.
    pub const KINDS: [&str; 2] = Projection::NAMES;
    /// The field of view of a camera with neither `fov` nor `viewplane`.
    pub const DEFAULT_FOV: f64 = DEFAULT_FOV;
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            kind: Projection::default().name().into(),
            position: None,
            direction: None,
            look_at: None,
            up: DEFAULT_UP,
            fov: None,
            viewplane: None,
            distance: 1.0,
            margin: 0.0,
            aperture: 0.0,
            focus_distance: None,
            spin: None,
            velocity: [0.0; 3],
            options: Options::default(),
        }
    }
}
