//! Where the light of some neighbouring photons comes from, as seen from any point among them.

use std::f32::consts::FRAC_1_PI;

use raytile_math::{Wide3, simd::*, sin_cos_turns};

/// How many numbers it is stored as.
pub(super) const NUMBERS: usize = 35;

/// Below this cosine, a beam is taken to be behind a surface.
const BEHIND: f32 = -0.2;

/// A lobe of directions that turns with the point that it is seen from.
///
/// A direction is given by its two slopes against the axis. Those of the lobe's middle are linear
/// in the point and the time, and around them lies an ellipse whose density falls as 1 / (1 + r²)².
#[derive(Clone, Copy, Debug)]
pub(super) struct Beam {
    pub center: [f32; 3],
    /// Half the size of the box around the points that it reaches.
    pub reach: [f32; 3],
    /// Takes their offsets into the unit ball.
    pub extent: [[f32; 3]; 3],
    /// About its irradiance at the centre.
    pub light: f32,
    pub axis: [f32; 3],
    /// One over the distance along that to where its rays meet.
    pub vergence: f32,
    /// The axes of the ellipse, and one over its radii.
    pub across: [[f32; 3]; 2],
    pub sharpness: [f32; 2],
    /// Those of the lobe's middle at the centre, in those radii, their rates and their gradients.
    pub slopes: [f32; 2],
    pub drift: [f32; 2],
    pub gradients: [[f32; 3]; 2],
}

impl Beam {
    #[inline(always)]
    pub fn number(&self, row: usize) -> f32 {
        let ([x, y, z], [u, v], [first, second]) = (&self.extent, &self.across, &self.gradients);
        let vectors = [&self.center, x, y, z, &self.axis, u, v, first, second];
        let pairs = [[self.light, self.vergence], self.sharpness, self.slopes, self.drift];
        if row < 27 { vectors[row / 3][row % 3] } else { pairs.as_flattened()[row - 27] }
    }
}

/// Sixteen beams, or one sixteen times.
pub(super) struct Beams<S: Simd> {
    center: Wide3<S>,
    extent: [Wide3<S>; 3],
    axis: Wide3<S>,
    across: [Wide3<S>; 2],
    gradients: [Wide3<S>; 2],
    light: f32x16<S>,
    vergence: f32x16<S>,
    sharpness: [f32x16<S>; 2],
    slopes: [f32x16<S>; 2],
    drift: [f32x16<S>; 2],
}

#[inline(always)]
fn vector<S: Simd>(row: &impl Fn(usize) -> f32x16<S>, first: usize) -> Wide3<S> {
    Wide3 { x: row(first), y: row(first + 1), z: row(first + 2) }
}

impl<S: Simd> Beams<S> {
    /// From each `row` of their [numbers](Beam::number).
    #[inline(always)]
    pub fn new(row: impl Fn(usize) -> f32x16<S>) -> Self {
        Self {
            center: vector(&row, 0),
            extent: [vector(&row, 3), vector(&row, 6), vector(&row, 9)],
            axis: vector(&row, 12),
            across: [vector(&row, 15), vector(&row, 18)],
            gradients: [vector(&row, 21), vector(&row, 24)],
            light: row(27),
            vergence: row(28),
            sharpness: [row(29), row(30)],
            slopes: [row(31), row(32)],
            drift: [row(33), row(34)],
        }
    }

    /// About how much light they bring to points of surfaces.
    #[inline(always)]
    pub fn light_at(&self, position: Wide3<S>, normal: Wide3<S>) -> f32x16<S> {
        let (offset, [x, y, z]) = (position - self.center, self.extent);
        let within = Wide3 { x: offset.dot(x), y: offset.dot(y), z: offset.dot(z) };
        let root = (-within.dot(within) + 1.0).max(0.0);
        normal.dot(self.axis).simd_gt(BEHIND).select(root * root * self.light, root * 0.0)
    }

    /// Draws a direction from each point.
    #[inline(always)]
    pub fn sample(
        &self,
        position: Wide3<S>,
        time: f32x16<S>,
        [area, turns]: [f32x16<S>; 2],
    ) -> Wide3<S> {
        let (([first, second], scale), [u, v]) = (self.middle(position, time), self.across);
        let (radius, (sine, cosine)) = ((area / (-area + 1.0)).sqrt(), sin_cos_turns(turns));
        let x = radius.mul_add(cosine, first) / self.sharpness[0];
        let y = radius.mul_add(sine, second) / self.sharpness[1];
        u.mul_add(x, v.mul_add(y, self.axis * scale)).normalize()
    }

    /// With which that draws directions.
    #[inline(always)]
    pub fn density(&self, position: Wide3<S>, time: f32x16<S>, direction: Wide3<S>) -> f32x16<S> {
        const GRAZING: f32 = 1e-6;

        let (([first, second], scale), [u, v]) = (self.middle(position, time), self.across);
        let (cosine, [wide, high]) = (direction.dot(self.axis), self.sharpness);
        let secant = cosine.max(GRAZING).recip();
        let stretch = scale * secant;
        let x = (direction.dot(u) * wide).mul_add(stretch, -first);
        let y = (direction.dot(v) * high).mul_add(stretch, -second);
        let root = stretch / x.mul_add(x, y.mul_add(y, 1.0));
        cosine
            .simd_gt(GRAZING)
            .select(root * root * (secant * wide * high * FRAC_1_PI), cosine * 0.0)
    }

    /// The slopes of the lobe's middle, and what they have been multiplied by to be linear.
    #[inline(always)]
    fn middle(&self, position: Wide3<S>, time: f32x16<S>) -> ([f32x16<S>; 2], f32x16<S>) {
        /// Past where its rays meet, any lobe will do.
        const LEAST_SCALE: f32 = 0.1;

        let (offset, [u, v]) = (position - self.center, self.gradients);
        let scale = offset.dot(self.axis).mul_add(-self.vergence, 1.0).max(LEAST_SCALE);
        let first = self.drift[0].mul_add(time, offset.dot(u) + self.slopes[0]);
        ([first, self.drift[1].mul_add(time, offset.dot(v) + self.slopes[1])], scale)
    }
}
