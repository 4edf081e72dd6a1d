//! Rays as the kernels want them, with the bound on their rounding error.

use std::ops::Deref;

use raytile_math::{LaneMask, RayPacket, Vec3, Wide3, simd::*, update};

/// A computed point lies within this share of the magnitudes that went into it from the true
/// surface: eight roundings, which covers the longest chain in any kernel.
pub const ROUNDING: f32 = 4.0 * f32::EPSILON;

/// A new ray starts this many error bounds off the surface: one for the hit, one for the new ray.
pub const CLEARANCE: f32 = 2.0;

/// The cosine below which a ray's angle to a surface no longer widens the error in its distance.
/// Without a floor, a ray along a face would be on that face for ever.
const GRAZING: f32 = 1.0 / 1024.0;

/// Stands in for a zero that is to be divided by, so that no product becomes NaN.
pub const TINY: f32 = 1e-18;

/// No ray goes farther than this, in render units, so squares of distances stay finite.
pub const HORIZON: f32 = 1e12;

/// A packet of rays in some body's space. Distances are the same in every space, so `direction`
/// need not have length one.
pub struct BareRays<S: Simd> {
    pub simd: S,
    pub origin: Wide3<S>,
    pub direction: Wide3<S>,
    pub time: f32x16<S>,
    /// The error in position at distance 0.
    pub slack: f32x16<S>,
    /// How much the error in position grows with each unit of distance.
    pub drift: f32x16<S>,
}

/// The same with what kernels precompute, which is twice as large.
pub struct Rays<S: Simd> {
    pub bare: BareRays<S>,
    pub inverse_direction: Wide3<S>,
    pub inverse_length_squared: f32x16<S>,
    /// The `n_dot_d` of a ray that just counts as grazing.
    pub grazing_n_dot_d: f32x16<S>,
    /// The ray meets a box's low side `x` at `x × inverse_direction + slab_bias[0]`, and its high
    /// side likewise with `slab_bias[1]`; the sides are moved outwards by `slack`.
    pub slab_bias: [Wide3<S>; 2],
}

/// Field by field, since one block this large would be copied by a library call.
impl<S: Simd> Clone for BareRays<S> {
    #[inline(always)]
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<S: Simd> Deref for Rays<S> {
    type Target = BareRays<S>;

    #[inline(always)]
    fn deref(&self) -> &BareRays<S> {
        &self.bare
    }
}

impl<S: Simd> BareRays<S> {
    #[inline(always)]
    pub fn load(simd: S, packet: &RayPacket) -> Self {
        let (origin, direction) = (packet.origin.load(simd), packet.direction.load(simd));
        let (slack, drift) = (origin.magnitude() * ROUNDING, f32x16::splat(simd, ROUNDING));
        Self { simd, origin, direction, time: packet.time.load(simd), slack, drift }
    }

    /// Takes some lanes from other rays. Their times must agree.
    #[inline(always)]
    pub fn update(&mut self, other: &Self, lanes: LaneMask) {
        let mask = lanes.load(self.simd);
        self.origin.update(mask, other.origin);
        self.direction.update(mask, other.direction);
        update(&mut self.slack, mask, other.slack);
        update(&mut self.drift, mask, other.drift);
    }

    /// Inlined, this works out only what is used.
    #[inline(always)]
    pub fn prepare(&self) -> Rays<S> {
        let Vec3 { x, y, z } = self.direction;
        self.with_inverse(Vec3 {
            x: nonzero(x).recip(),
            y: nonzero(y).recip(),
            z: nonzero(z).recip(),
        })
    }

    #[inline(always)]
    pub fn with_inverse(&self, inverse_direction: Wide3<S>) -> Rays<S> {
        let Self { origin, direction, slack, .. } = *self;
        let pad = Vec3 { x: slack, y: slack, z: slack };
        Rays {
            bare: self.clone(),
            inverse_direction,
            inverse_length_squared: direction.dot(direction).recip(),
            grazing_n_dot_d: direction.magnitude() * GRAZING,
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
}

impl<S: Simd> Rays<S> {
    /// The error in a `distance`, where `n_dot_d` is the direction's part along the unit normal.
    #[inline(always)]
    pub fn distance_error(
        &self,
        distance: f32x16<S>,
        n_dot_d: f32x16<S>,
        surface_error: f32,
    ) -> f32x16<S> {
        self.position_error(distance, surface_error) / n_dot_d.abs().max(self.grazing_n_dot_d)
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
}

/// The value, moved away from zero if it is closer than [`TINY`].
#[inline(always)]
pub fn nonzero<S: Simd>(value: f32x16<S>) -> f32x16<S> {
    value.abs().max(TINY).copysign(value)
}

/// One instruction, where `f32::min` takes several to look after NaN.
#[inline(always)]
pub fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// Likewise for `f32::max`.
#[inline(always)]
pub fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
