//! How a top-level object moves.

/// The motion of an object that does not stand still while the shutter is open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    /// Its index.
    pub object: usize,
    /// In render space. `None` if it turns, or its parts move apart.
    pub velocity: Option<[f32; 3]>,
}
