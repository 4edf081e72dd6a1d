//! Images as files give them.

use raytile_math::Rgb;

/// Linear colours, row by row from the top.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// The width and height, neither of them zero.
    pub size: [usize; 2],
    /// Finite, and not negative.
    pub pixels: Vec<Rgb>,
}
