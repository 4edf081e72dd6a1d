//! The seam for new shapes.

use std::fmt::Debug;

use raytile_math::{Aabb, LaneMask, Lanes, Lanes3, SimdLevel};

/// A solid or sheet that can be placed, moved and used in booleans like a built-in one.
///
/// Everything is in the object's own space and in scene time.
pub trait Shape: Debug + Send + Sync {
    /// A box that holds the shape from the first time to the second. It may be infinite.
    fn bounds(&self, times: [f64; 2]) -> Aabb;

    /// Whether the shape has an inside. If not, it is a sheet.
    fn is_solid(&self) -> bool {
        true
    }

    /// For each live ray, the first crossing of the surface strictly beyond `after`.
    ///
    /// A ray must get the same distance for a crossing whatever `after` is. A ray that stays
    /// inside an unbounded solid for ever leaves it at infinity.
    fn next_crossing(&self, level: SimdLevel, rays: &ShapeRays) -> CrossingPacket;
}

/// Sixteen rays in a shape's own space. Lanes that are not live hold anything.
#[derive(Clone, Copy, Debug)]
pub struct ShapeRays {
    /// The point at distance 0.
    pub origin: Lanes3,
    /// The step for each unit of distance. Its length is not one.
    pub direction: Lanes3,
    /// The distance beyond which to look; may be negative.
    pub after: Lanes<f32>,
    /// Scene time.
    pub time: Lanes<f32>,
    /// The lanes that hold a ray.
    pub live: LaneMask,
}

/// Where sixteen rays cross a shape's surface.
#[derive(Clone, Copy, Debug, Default)]
pub struct CrossingPacket {
    /// The multiple of the ray's direction at which it crosses.
    pub distance: Lanes<f32>,
    /// The normal that points out of the solid, of any length.
    pub normal: Lanes3,
    /// How far the point may be from the true surface, beyond a few roundings of the ray and the
    /// shape's bounds, which are allowed for anyway. Zero suits most closed forms.
    pub error: Lanes<f32>,
    /// The lanes that have a crossing.
    pub found: LaneMask,
    /// The lanes whose ray leaves the solid there.
    pub leaving: LaneMask,
}
