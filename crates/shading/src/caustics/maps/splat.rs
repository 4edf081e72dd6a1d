//! A soft disc of light.

use raytile_math::{
    Wide3,
    nalgebra::{Vector3, Vector4},
    simd::*,
};

/// How many numbers it is stored as.
pub(super) const NUMBERS: usize = 24;

#[derive(Clone, Copy, Debug)]
pub(super) struct Splat {
    pub center: Vector3<f32>,
    /// The nearest photon, since the centre may lie in the air or behind a wall.
    pub foot: Vector3<f32>,
    pub normal: Vector3<f32>,
    pub radius: f32,
    /// How far it reaches along its normal, as a share of that.
    pub thickness: f32,
    /// Planes that it ends at. Each has a unit normal that faces its foot, and is as far from
    /// the centre as its last number says, in radii. One of zeros is none.
    pub walls: [Vector4<f32>; 2],
    /// The mean of the ways back along its photons, which is short if they disagree.
    pub toward: Vector3<f32>,
    pub power: Vector3<f32>,
    /// When it shines: as shares of the shutter's light, and once it is fitted, as times.
    pub period: [f32; 2],
}

/// Sixteen splats, or one sixteen times.
pub(super) struct Splats<S: Simd> {
    center: Wide3<S>,
    normal: Wide3<S>,
    pub toward: Wide3<S>,
    /// Times that vector's part along a normal, the irradiance at the centre.
    pub light: Wide3<S>,
    inverse_radius: f32x16<S>,
    /// How much more the square of a height counts than that of another offset.
    flattening: f32x16<S>,
    walls: [(Wide3<S>, f32x16<S>); 2],
    period: [f32x16<S>; 2],
}

impl<S: Simd> Splats<S> {
    /// From each `row` of their [numbers](Splat::numbers).
    #[inline(always)]
    pub fn new(row: impl Fn(usize) -> f32x16<S>) -> Self {
        Self {
            center: Wide3 { x: row(0), y: row(1), z: row(2) },
            normal: Wide3 { x: row(3), y: row(4), z: row(5) },
            toward: Wide3 { x: row(6), y: row(7), z: row(8) },
            light: Wide3 { x: row(9), y: row(10), z: row(11) },
            inverse_radius: row(12),
            flattening: row(13),
            walls: [
                (Wide3 { x: row(14), y: row(15), z: row(16) }, row(17)),
                (Wide3 { x: row(18), y: row(19), z: row(20) }, row(21)),
            ],
            period: [row(22), row(23)],
        }
    }

    #[inline(always)]
    pub fn shine_at(&self, time: f32x16<S>) -> mask32x16<S> {
        time.simd_ge(self.period[0]) & time.simd_le(self.period[1])
    }

    /// The share of their light at points of surfaces that face their way: a quartic kernel.
    #[inline(always)]
    pub fn kernel(&self, position: Wide3<S>, normal: Wide3<S>) -> f32x16<S> {
        let offset = (position - self.center) * self.inverse_radius;
        let height = offset.dot(self.normal);
        let squared = (height * height).mul_add(self.flattening, offset.dot(offset));
        let root = (-squared + 1.0).max(0.0) * normal.dot(self.normal).max(0.0);
        let [(first, to_first), (second, to_second)] = self.walls;
        let room = (offset.dot(first) + to_first).min(offset.dot(second) + to_second);
        room.simd_ge(0.0).select(root * root, f32x16::splat(root.token(), 0.0))
    }
}

impl Splat {
    pub fn numbers(&self) -> [f32; NUMBERS] {
        /// Light is taken to come from no lower than this cosine.
        const GRAZING: f32 = 0.02;

        let area = std::f32::consts::FRAC_PI_3 * self.radius * self.radius;
        let light = self.power / (area * self.toward.dot(&self.normal).max(GRAZING));
        let shape = [self.radius.recip(), (self.thickness * self.thickness).recip() - 1.0];
        let vectors = [self.center, self.normal, self.toward, light];
        let numbers = vectors.iter().flatten().chain(&shape).chain(self.walls.iter().flatten());
        let mut numbers = numbers.chain(&self.period);
        std::array::from_fn(|_| *numbers.next().expect("there are as many"))
    }

    /// The lowest and the highest corner of the box around it.
    pub fn corners(&self) -> [f32; 6] {
        let flattening = 1.0 - self.thickness * self.thickness;
        let reach = self.normal.map(|part| (1.0 - flattening * part * part).sqrt() * self.radius);
        let corners = [self.center - reach, self.center + reach];
        std::array::from_fn(|row| corners[row / 3][row % 3])
    }
}
