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

impl Beam {
    /// Whether all of another beam's rays are among this one's.
    #[inline(always)]
    pub fn holds(&self, other: &Self) -> bool {
        let holds = |[low, high]: &[[f32; 3]; 2], inner: &[[f32; 3]; 2]| {
            (0..3).all(|axis| low[axis] <= inner[0][axis] && inner[1][axis] <= high[axis])
        };
        holds(&self.start, &other.start)
            && holds(&self.direction, &other.direction)
            && other.length <= self.length
    }

    /// The beam with its boxes grown, on every side, by so many times their longest.
    #[must_use]
    pub fn grown(&self, times: f32) -> Self {
        let grow = |[low, high]: [[f32; 3]; 2]| {
            let margin = times * (0..3).map(|axis| high[axis] - low[axis]).fold(0.0, f32::max);
            ([low.map(|side| side - margin), high.map(|side| side + margin)], margin)
        };
        let ((start, margin), (direction, _)) = (grow(self.start), grow(self.direction));
        Self { start, direction, length: self.length + 2.0 * margin }
    }
}
