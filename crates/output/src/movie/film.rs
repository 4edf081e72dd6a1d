//! What all frames of a movie have in common.

#[derive(Clone, Copy)]
pub(super) struct Film {
    pub size: [u32; 2],
    pub alpha: bool,
    pub fps: f64,
}
