//! Rays as the kernels want them, with the bound on their rounding error.

use raytile_math::{LaneMask, RayPacket, SimdLevel, Vec3, Wide3, simd::*};

/// A computed point lies within this share of the magnitudes that went into it from the true
/// surface: eight roundings, which covers the longest chain in any kernel.
pub const ROUNDING: f32 = 4.0 * f32::EPSILON;

/// The cosine below which a ray's angle to a surface no longer widens the error in its distance.
/// Without a floor, a ray along a face would be on that face for ever.
const GRAZING: f32 = 1.0 / 1024.0;

/// Stands in for a zero that is to be divided by, so that no product becomes NaN.
pub const TINY: f32 = 1e-18;

/// No ray goes farther than this, in render units, so squares of distances stay finite.
pub const HORIZON: f32 = 1e12;

/// A packet of rays in some body's space. Distances are the same in every space, so `direction`
/// need not have length one.
#[derive(Clone, Copy)]
pub struct Rays<S: Simd> {
    pub simd: S,
    pub level: SimdLevel,
    pub origin: Wide3<S>,
    pub direction: Wide3<S>,
    pub time: f32x16<S>,
    pub inverse_direction: Wide3<S>,
    pub inverse_length_squared: f32x16<S>,
    /// The error in position at distance 0.
    pub slack: f32x16<S>,
    /// How much the error in position grows with each unit of distance.
    pub drift: f32x16<S>,
    /// The slope of a ray that just counts as grazing.
    pub least_slope: f32x16<S>,
    /// The ray meets a box's low side `x` at `x × inverse_direction + slab_bias[0]`, and its high
    /// side likewise with `slab_bias[1]`; the sides are moved outwards by `slack`.
    pub slab_bias: [Wide3<S>; 2],
}

impl<S: Simd> Rays<S> {
    #[inline(always)]
    pub fn load(simd: S, level: SimdLevel, packet: &RayPacket) -> Self {
        let (origin, direction) = (packet.origin.load(simd), packet.direction.load(simd));
        let error = [origin.magnitude() * ROUNDING, f32x16::splat(simd, ROUNDING)];
        Self::new(level, origin, direction, packet.time.load(simd), error)
    }

    #[inline(always)]
    pub fn new(
        level: SimdLevel,
        origin: Wide3<S>,
        direction: Wide3<S>,
        time: f32x16<S>,
        [slack, drift]: [f32x16<S>; 2],
    ) -> Self {
        let inverse_direction = Vec3 {
            x: nonzero(direction.x).recip(),
            y: nonzero(direction.y).recip(),
            z: nonzero(direction.z).recip(),
        };
        let pad = Vec3 { x: slack, y: slack, z: slack };
        Self {
            simd: time.token(),
            level,
            origin,
            direction,
            time,
            inverse_direction,
            inverse_length_squared: direction.dot(direction).recip(),
            slack,
            drift,
            least_slope: direction.magnitude() * GRAZING,
            slab_bias: [
                (-origin - pad).component_mul(inverse_direction),
                (pad - origin).component_mul(inverse_direction),
            ],
        }
    }

    #[inline(always)]
    pub fn splat(&self, value: f32) -> f32x16<S> {
        f32x16::splat(self.simd, value)
    }

    #[inline(always)]
    pub fn splat3(&self, value: [f32; 3]) -> Wide3<S> {
        Vec3::splat(self.simd, value)
    }

    #[inline(always)]
    pub fn at(&self, distance: f32x16<S>) -> Wide3<S> {
        self.direction.mul_add(distance, self.origin)
    }

    /// The origin as seen by something that moves at `velocity`.
    #[inline(always)]
    pub fn origin_relative_to(&self, velocity: Option<[f32; 3]>) -> Wide3<S> {
        match velocity {
            Some(velocity) => self.splat3(velocity).mul_add(-self.time, self.origin),
            None => self.origin,
        }
    }

    /// How far the point at `distance` may be from a surface whose own error is `surface_error`.
    #[inline(always)]
    pub fn position_error(&self, distance: f32x16<S>, surface_error: f32) -> f32x16<S> {
        distance.abs().mul_add(self.drift, self.slack + surface_error)
    }

    /// The error in a `distance`, where `slope` is the direction's part along the unit normal.
    #[inline(always)]
    pub fn distance_error(
        &self,
        distance: f32x16<S>,
        slope: f32x16<S>,
        surface_error: f32,
    ) -> f32x16<S> {
        self.position_error(distance, surface_error) / slope.abs().max(self.least_slope)
    }

    /// The part of `range` that lies in a box; empty, so reversed, where the ray misses it.
    #[inline(always)]
    pub fn clip(&self, [low, high]: [Wide3<S>; 2], range: [f32x16<S>; 2]) -> [f32x16<S>; 2] {
        let mut inside = range;
        for axis in 0..3 {
            let inverse = self.inverse_direction[axis];
            let low = low[axis].mul_add(inverse, self.slab_bias[0][axis]);
            let high = high[axis].mul_add(inverse, self.slab_bias[1][axis]);
            inside = [inside[0].max(low.min(high)), inside[1].min(low.max(high))];
        }
        inside
    }

    /// For each axis, the lanes whose direction is longest along it.
    #[inline(always)]
    pub fn by_major_axis(&self) -> [LaneMask; 3] {
        let Vec3 { x, y, z } = self.direction;
        let along_x = LaneMask::of(x.abs().simd_ge(y.abs().max(z.abs())));
        let along_y = LaneMask::of(y.abs().simd_ge(z.abs())) & !along_x;
        [along_x, along_y, !(along_x | along_y)]
    }
}

/// As [`Rays::by_major_axis`], for one direction.
#[inline(always)]
pub fn major_axis([x, y, z]: [f32; 3]) -> usize {
    let is_across_x = (x.abs() < y.abs()) | (x.abs() < z.abs());
    usize::from(is_across_x) << usize::from(y.abs() < z.abs())
}

/// The value, moved away from zero if it is closer than [`TINY`].
#[inline(always)]
pub fn nonzero<S: Simd>(value: f32x16<S>) -> f32x16<S> {
    value.abs().max(TINY).copysign(value)
}
