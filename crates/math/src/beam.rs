//! A bound on many rays.

/// Holds every point `start + s × direction` with `start` and `direction` in their boxes and `s`
/// from 0 to `length`, in render space. What misses the beam misses each of its rays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Beam {
    /// The lowest and highest corner of the box in which the rays start.
    pub start: [[f32; 3]; 2],
    /// The lowest and highest corner of the box of directions, which may have any length.
    pub direction: [[f32; 3]; 2],
    /// The largest multiple of a direction that a ray travels; may be infinite.
    pub length: f32,
}
