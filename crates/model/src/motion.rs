//! How a top-level object moves.

/// The motion of an object that does not stand still while the shutter is open, in render space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    /// The object's index.
    pub object: usize,
    /// Whether its parts move apart too.
    pub deforms: bool,
    /// That of its axis.
    pub velocity: [f32; 3],
    /// The unit direction of that.
    pub axis: [f32; 3],
    /// A point on it at mid-shutter.
    pub center: [f32; 3],
    /// Turns for each unit of time.
    pub rate: f32,
}
