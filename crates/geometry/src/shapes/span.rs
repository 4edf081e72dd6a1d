//! The stretch of a ray that lies in a convex solid.

use raytile_math::{LaneMask, Vec3, Wide3, simd::*};

use crate::rays::Rays;

/// Where a span that never starts or ends does so. Finite, so that its error is.
pub const ENDLESS: f32 = 1e30;

/// Where a ray enters or leaves a solid.
#[derive(Clone, Copy)]
pub struct End<S: Simd> {
    pub distance: f32x16<S>,
    /// The direction's part along the unit normal, with either sign.
    pub n_dot_d: f32x16<S>,
    /// Points out of the solid; any length. Kernels are inlined, so it is free where unused.
    pub normal: Wide3<S>,
}

impl<S: Simd> End<S> {
    #[inline(always)]
    pub fn select(mask: mask32x16<S>, yes: Self, no: Self) -> Self {
        Self {
            distance: mask.select(yes.distance, no.distance),
            n_dot_d: mask.select(yes.n_dot_d, no.n_dot_d),
            normal: Vec3::select(mask, yes.normal, no.normal),
        }
    }
}

/// The stretch of a whole line that lies in a convex solid. A miss exits before it enters.
#[derive(Clone, Copy)]
pub struct Span<S: Simd> {
    pub entry: End<S>,
    pub exit: End<S>,
}

impl<S: Simd> Span<S> {
    #[inline(always)]
    pub fn endless(rays: &Rays<S>) -> Self {
        let exit =
            End { distance: rays.splat(ENDLESS), n_dot_d: rays.splat(1.0), normal: rays.direction };
        Self { entry: End { distance: -exit.distance, ..exit }, exit }
    }

    #[inline(always)]
    pub fn intersection(self, other: Self) -> Self {
        let enters_later = other.entry.distance.simd_gt(self.entry.distance);
        let exits_sooner = other.exit.distance.simd_lt(self.exit.distance);
        Self {
            entry: End::select(enters_later, other.entry, self.entry),
            exit: End::select(exits_sooner, other.exit, self.exit),
        }
    }

    /// The span between two parallel planes that are met at distances `low` and `high`, where
    /// `normal` points from the first to the second.
    #[inline(always)]
    pub fn slab([low, high]: [f32x16<S>; 2], n_dot_d: f32x16<S>, normal: Wide3<S>) -> Self {
        let onwards = normal * f32x16::splat(n_dot_d.token(), 1.0).copysign(n_dot_d);
        Self {
            entry: End { distance: low.min(high), n_dot_d, normal: -onwards },
            exit: End { distance: low.max(high), n_dot_d, normal: onwards },
        }
    }

    /// The same span in the lanes of `hit`, and a miss in the rest.
    #[inline(always)]
    pub fn only_where(mut self, hit: mask32x16<S>) -> Self {
        let never = f32x16::splat(hit.token(), f32::MIN);
        self.exit.distance = hit.select(self.exit.distance, never);
        self
    }
}

/// The part of a packet in which the ends of a span matter. Outside it a span may be too long.
pub struct Window<S: Simd> {
    pub lanes: LaneMask,
    pub from: f32x16<S>,
    pub to: f32x16<S>,
    /// An exit matters only up to here.
    pub exits_to: f32x16<S>,
}

impl<S: Simd> Window<S> {
    #[inline(always)]
    pub fn new([from, to]: [f32x16<S>; 2], lanes: LaneMask) -> Self {
        Self { lanes, from, to, exits_to: to }
    }
}
