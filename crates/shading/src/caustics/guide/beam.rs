//! Where the light of some neighbouring photons comes from, as seen from any point among them.

use std::f32::consts::FRAC_1_PI;

use raytile_math::{Lanes, Wide3, simd::*, sin_cos_turns};

use crate::emitters::Receiver;

/// How many numbers it is stored as.
pub(super) const NUMBERS: usize = 41;

/// The mean of a beam's light within its reach, over that at its centre.
pub(super) const FULLNESS: f64 = 0.15;

/// Below this cosine, a beam is taken to be behind a surface.
const BEHIND: f32 = -0.2;

/// A lobe of directions that turns with the point that it is seen from.
///
/// A direction is given by its two slopes against the axis. Those of the lobe's middle are linear
/// in the point and the time, and around them lies an ellipse whose density is (1 + r⁸)^(−5/4): nearly
/// even, as a lamp is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Beam {
    pub center: [f32; 3],
    /// Half the size of the box around the points that it reaches.
    pub reach: [f32; 3],
    /// Takes their offsets into the unit ball.
    pub extent: [[f32; 3]; 3],
    /// Gives a fourth coordinate in that ball, from an offset, the time and 1, to light that passes by.
    pub passing: ([f32; 3], [f32; 2]),
    /// About its irradiance at the centre.
    pub light: f32,
    /// That of its [photons](crate::caustics::photon::Photon).
    pub route: u32,
    /// Multiplies the radiance that it foresees: one over their mean chance, or less if it is brief.
    pub rarity: f32,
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
        let (front, timing) = self.passing;
        let vectors = [&self.center, x, y, z, &self.axis, u, v, first, second, &front];
        let pairs = [[self.light, self.vergence], self.sharpness, self.slopes, self.drift, timing];
        match row {
            ..30 => vectors[row / 3][row % 3],
            30..40 => pairs.as_flattened()[row - 30],
            _ => self.rarity,
        }
    }
}

/// Sixteen beams, or one sixteen times.
pub(super) struct Beams<S: Simd> {
    center: Wide3<S>,
    extent: [Wide3<S>; 3],
    passing: (Wide3<S>, [f32x16<S>; 2]),
    pub axis: Wide3<S>,
    across: [Wide3<S>; 2],
    gradients: [Wide3<S>; 2],
    light: f32x16<S>,
    vergence: f32x16<S>,
    sharpness: [f32x16<S>; 2],
    slopes: [f32x16<S>; 2],
    drift: [f32x16<S>; 2],
    pub rarity: f32x16<S>,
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
            passing: (vector(&row, 27), [row(38), row(39)]),
            light: row(30),
            vergence: row(31),
            sharpness: [row(32), row(33)],
            slopes: [row(34), row(35)],
            drift: [row(36), row(37)],
            rarity: row(40),
        }
    }

    #[inline(always)]
    pub fn load(simd: S, numbers: &[Lanes<f32>; NUMBERS]) -> Self {
        Self::new(
            #[inline(always)]
            |row| numbers[row].load(simd),
        )
    }

    /// About how much light they bring to points of surfaces.
    #[inline(always)]
    pub fn light_at(&self, &Receiver { position, normal, time }: &Receiver<S>) -> f32x16<S> {
        let (offset, [x, y, z]) = (position - self.center, self.extent);
        let within = Wide3 { x: offset.dot(x), y: offset.dot(y), z: offset.dot(z) };
        let (front, [rate, start]) = self.passing;
        let late = rate.mul_add(time, start) + offset.dot(front);
        let square = late.mul_add(late, within.dot(within));
        // A long skirt closes the cracks between neighbours.
        let root = square.mul_add(4.0, 1.0);
        let light = (-square + 1.0).max(0.0) * self.light / (root * root);
        normal.dot(self.axis).simd_gt(BEHIND).select(light, light * 0.0)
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
        let fourth = (area * area) * (area * area);
        let radius = (area / (-fourth + 1.0).sqrt().sqrt()).sqrt();
        let (sine, cosine) = sin_cos_turns(turns);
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
        let square = x.mul_add(x, y * y);
        let base = (square * square).mul_add(square * square, 1.0);
        let own = stretch * stretch / (base * base.sqrt().sqrt());
        cosine.simd_gt(GRAZING).select(own * (secant * wide * high * FRAC_1_PI), cosine * 0.0)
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
