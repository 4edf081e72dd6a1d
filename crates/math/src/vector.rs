//! Three-vectors whose components are SIMD vectors.

use std::ops::{Add, Index, Mul, Neg, Sub};

use crate::{simd::*, update};

/// Three components, each usually holding many lanes. Colours use `x`, `y`, `z` for red, green, blue.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
#[expect(missing_docs, reason = "the components of a vector")]
pub struct Vec3<V> {
    pub x: V,
    pub y: V,
    pub z: V,
}

/// A three-vector for each lane of a packet.
pub type Wide3<S> = Vec3<f32x16<S>>;

impl<S: Simd, V: SimdFloat<S, Element = f32> + ExtractToken<S = S>> Vec3<V> {
    /// The same three-vector in every lane.
    #[inline(always)]
    pub fn splat(simd: S, [x, y, z]: [f32; 3]) -> Self {
        Self { x: V::splat(simd, x), y: V::splat(simd, y), z: V::splat(simd, z) }
    }

    /// `yes` in the lanes of `mask`, `no` in the rest.
    #[inline(always)]
    pub fn select(mask: V::Mask, yes: Self, no: Self) -> Self {
        Self {
            x: mask.select(yes.x, no.x),
            y: mask.select(yes.y, no.y),
            z: mask.select(yes.z, no.z),
        }
    }

    /// `self × factor + addend`, fused where the level can.
    #[inline(always)]
    pub fn mul_add(self, factor: V, addend: Self) -> Self {
        Self {
            x: self.x.mul_add(factor, addend.x),
            y: self.y.mul_add(factor, addend.y),
            z: self.z.mul_add(factor, addend.z),
        }
    }

    /// The product, component by component.
    #[inline(always)]
    pub fn component_mul(self, other: Self) -> Self {
        Self { x: self.x * other.x, y: self.y * other.y, z: self.z * other.z }
    }

    /// The dot product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> V {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z * other.z))
    }

    /// The cross product.
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y.mul_sub(other.z, self.z * other.y),
            y: self.z.mul_sub(other.x, self.x * other.z),
            z: self.x.mul_sub(other.y, self.y * other.x),
        }
    }

    /// The Euclidean length.
    #[inline(always)]
    pub fn length(self) -> V {
        self.dot(self).sqrt()
    }

    /// The vector scaled to length one.
    #[inline(always)]
    pub fn normalize(self) -> Self {
        self * self.length().recip()
    }

    /// The largest absolute component, which rounding errors are proportional to.
    #[inline(always)]
    pub fn magnitude(self) -> V {
        self.x.abs().max(self.y.abs()).max(self.z.abs())
    }

    /// The lesser of each component.
    #[inline(always)]
    pub fn inf(self, other: Self) -> Self {
        Self { x: self.x.min(other.x), y: self.y.min(other.y), z: self.z.min(other.z) }
    }

    /// The greater of each component.
    #[inline(always)]
    pub fn sup(self, other: Self) -> Self {
        Self { x: self.x.max(other.x), y: self.y.max(other.y), z: self.z.max(other.z) }
    }

    /// The lowest and highest corner of the cube that reaches `margin` from a point.
    #[inline(always)]
    pub fn padded(self, margin: V) -> [Self; 2] {
        let margin = Self { x: margin, y: margin, z: margin };
        [self - margin, self + margin]
    }

    /// The three-vector of one lane.
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> [f32; 3] {
        [self.x[lane], self.y[lane], self.z[lane]]
    }
}

impl<S: Simd> Wide3<S> {
    /// Takes the `new` values in the lanes of `mask`, as [`update`] does.
    #[inline(always)]
    pub fn update(&mut self, mask: mask32x16<S>, new: Self) {
        update(&mut self.x, mask, new.x);
        update(&mut self.y, mask, new.y);
        update(&mut self.z, mask, new.z);
    }
}

impl<V> Index<usize> for Vec3<V> {
    type Output = V;

    #[inline(always)]
    fn index(&self, axis: usize) -> &V {
        [&self.x, &self.y, &self.z][axis]
    }
}

impl<V: Add<Output = V>> Add for Vec3<V> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<V: Sub<Output = V>> Sub for Vec3<V> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<V: Neg<Output = V>> Neg for Vec3<V> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y, z: -self.z }
    }
}

impl<F: Copy, V: Mul<F, Output = V>> Mul<F> for Vec3<V> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: F) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}
