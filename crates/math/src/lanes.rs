//! Sixteen values at rest, and sets of lanes.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Deref, DerefMut, Not};

use crate::{Vec3, Wide3, simd::*};

/// How many samples, rays or hits a packet holds.
pub const LANES: usize = 16;

/// One value for each lane, on a cache line of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(64))]
pub struct Lanes<T>(pub [T; LANES]);

/// One three-vector for each lane.
pub type Lanes3 = Vec3<Lanes<f32>>;

impl<T: Copy> Lanes<T> {
    /// The same value in every lane.
    #[inline(always)]
    pub const fn splat(value: T) -> Self {
        Self([value; LANES])
    }
}

impl<T> Deref for Lanes<T> {
    type Target = [T; LANES];

    #[inline(always)]
    fn deref(&self) -> &[T; LANES] {
        &self.0
    }
}

impl<T> DerefMut for Lanes<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T; LANES] {
        &mut self.0
    }
}

macro_rules! vector_form {
    ($element:ty, $vector:ident) => {
        impl Lanes<$element> {
            /// The values as a vector.
            #[inline(always)]
            pub fn load<S: Simd>(&self, simd: S) -> $vector<S> {
                $vector::load_array_ref(simd, &self.0)
            }
        }

        impl<S: Simd> From<$vector<S>> for Lanes<$element> {
            #[inline(always)]
            fn from(vector: $vector<S>) -> Self {
                Self(vector.to_array())
            }
        }
    };
}
vector_form!(f32, f32x16);
vector_form!(u32, u32x16);

impl Lanes3 {
    /// The values as vectors.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Wide3<S> {
        Vec3 { x: self.x.load(simd), y: self.y.load(simd), z: self.z.load(simd) }
    }

    /// The three-vector of one lane.
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> [f32; 3] {
        [self.x[lane], self.y[lane], self.z[lane]]
    }

    /// Replaces the three-vector of one lane.
    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, value: [f32; 3]) {
        [self.x[lane], self.y[lane], self.z[lane]] = value;
    }
}

impl<S: Simd> From<Wide3<S>> for Lanes3 {
    #[inline(always)]
    fn from(vector: Wide3<S>) -> Self {
        Self { x: vector.x.into(), y: vector.y.into(), z: vector.z.into() }
    }
}

/// A set of lanes: bit `i` stands for lane `i`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LaneMask(pub u16);

impl LaneMask {
    /// No lane.
    pub const NONE: Self = Self(0);
    /// Every lane.
    pub const ALL: Self = Self(u16::MAX);

    /// The first `count` lanes.
    #[inline(always)]
    pub fn first(count: usize) -> Self {
        Self(((1u32 << count.min(LANES)) - 1) as u16)
    }

    /// One lane alone.
    #[inline(always)]
    pub fn only(lane: usize) -> Self {
        Self(1 << lane)
    }

    /// The lanes in which a comparison holds.
    #[inline(always)]
    pub fn of<S: Simd>(mask: mask32x16<S>) -> Self {
        #[cfg(target_arch = "x86_64")]
        if S::u32s::LEN == 8 {
            let (low, high) = mask.token().split_mask32x16(mask);
            return Self((low.to_bitmask() as u32 | opaque(high.to_bitmask() as u32) << 8) as u16);
        }
        Self(mask.to_bitmask() as u16)
    }

    /// The set as a vector mask, for `select`.
    #[inline(always)]
    pub fn load<S: Simd>(self, simd: S) -> mask32x16<S> {
        mask32x16::from_bitmask(simd, self.0.into())
    }

    /// Whether the set has a lane.
    #[inline(always)]
    pub fn any(self) -> bool {
        self.0 != 0
    }

    /// Whether the set has no lane.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether the set has this lane.
    #[inline(always)]
    pub fn contains(self, lane: usize) -> bool {
        self.0 >> lane & 1 != 0
    }

    /// How many lanes the set has.
    #[inline(always)]
    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    /// The largest of `values` in these lanes, or `f32::MIN` if there are none.
    #[inline(always)]
    pub fn most<S: Simd>(self, values: f32x16<S>) -> f32 {
        let simd = values.token();
        self.load(simd).select(values, f32x16::splat(simd, f32::MIN)).reduce_max()
    }

    /// Removes the first lane and all that have the same key, and returns the key and those lanes.
    #[inline(always)]
    pub fn take_alike<S: Simd>(&mut self, keys: &u32x16<S>) -> Option<(u32, Self)> {
        let key = keys[self.lanes().next()?];
        let alike = *self & Self::of(keys.simd_eq(key));
        *self &= !alike;
        Some((key, alike))
    }

    /// The lanes of the set, in ascending order.
    #[inline(always)]
    pub fn lanes(self) -> impl Iterator<Item = usize> {
        let mut bits = self.0;
        std::iter::from_fn(move || {
            let lane = (bits != 0).then_some(bits.trailing_zeros() as usize % LANES)?;
            bits &= bits - 1;
            Some(lane)
        })
    }
}

/// Hides where a value comes from. The compiler would join the bits of two half masks by a chain of
/// shuffles, with which a render takes up to 6% longer. `black_box` would go through memory.
#[cfg(target_arch = "x86_64")]
#[expect(unsafe_code)]
#[inline(always)]
fn opaque(mut value: u32) -> u32 {
    // SAFETY: The assembly is only a comment.
    unsafe {
        std::arch::asm!("/* {0:e} */", inout(reg) value, options(pure, nomem, nostack, preserves_flags));
    }
    value
}

impl Not for LaneMask {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

macro_rules! set_operator {
    ($operator:ident, $method:ident, $assigning:ident, $assign:ident) => {
        impl $operator for LaneMask {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }

        impl $assigning for LaneMask {
            #[inline(always)]
            fn $assign(&mut self, other: Self) {
                self.0.$assign(other.0);
            }
        }
    };
}
set_operator!(BitAnd, bitand, BitAndAssign, bitand_assign);
set_operator!(BitOr, bitor, BitOrAssign, bitor_assign);
