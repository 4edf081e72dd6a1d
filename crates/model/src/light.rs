//! Lights as a scene describes them.

use raytile_math::{Beam, Point, Rgb, Vector};

/// A light, in scene units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// Where the light comes from.
    pub source: Source,
    /// The colour of diffuse light.
    pub color: Rgb,
    /// The colour of highlights.
    pub specular: Rgb,
    /// Multiplies both colours.
    pub intensity: f32,
    /// The cone that it shines in, if not all around.
    pub spot: Option<Spot>,
}

/// The cone of a spotlight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    /// The way that it points; any length but zero.
    pub direction: Vector,
    /// In degrees across: the cone of full light, and that beyond which there is none.
    pub angles: [f64; 2],
}

/// Where light comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// A point, or a ball.
    Point {
        /// The centre.
        position: Point,
        /// Light is divided by the distance to the centre, to this power.
        falloff: f64,
        /// The ball's radius, which softens shadows.
        radius: f64,
    },
    /// Infinitely far away, like the sun.
    Directional {
        /// The way that the light travels; any length but zero.
        direction: Vector,
        /// The source's apparent diameter in degrees, which softens shadows.
        angle: f64,
    },
}

impl Light {
    /// A white light.
    pub fn white(source: Source, intensity: f32) -> Self {
        Self { source, color: [1.0; 3], specular: [1.0; 3], intensity, spot: None }
    }

    /// The lights of a scene that has none, for a camera with these unit axes: a key above its
    /// left shoulder, a fill at its right, and a weak light at the camera that reaches into holes.
    pub fn default_rig(forward: Vector, up: Vector) -> Vec<Self> {
        let right = forward.cross(&up);
        let from = |[rightward, upward, backward]: [f64; 3], angle: f64| Source::Directional {
            direction: forward * backward - right * rightward - up * upward,
            angle,
        };
        vec![
            Self::white(from([-0.55, 0.7, 0.6], 6.0), 0.7),
            Self::white(from([0.8, 0.15, 0.55], 20.0), 0.2),
            Self::white(from([0.0, 0.0, 1.0], 0.0), 0.12),
        ]
    }
}

/// The rays from a small part of one surface to a source of light.
#[derive(Clone, Copy, Debug)]
pub struct Sightline {
    /// Holds them.
    pub beam: Beam,
    /// The number of the surface, as in a hit.
    pub surface: u32,
    /// Where they all end, if they do: a point and 1, or a direction and 0.
    pub target: Option<[f32; 4]>,
}

/// How much of a [`Sightline`] is blocked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shadow {
    /// No ray meets anything but its own surface, which is flat or convex.
    None,
    /// Every ray meets a surface.
    Full,
    /// Only tracing them can tell.
    Unknown,
}
