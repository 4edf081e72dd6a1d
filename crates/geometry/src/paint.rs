//! Colours and materials, compiled.

use std::sync::Arc;

use raytile_math::{Rgb, Vec3, Wide3, simd::*};
use raytile_model::{Look, MaterialId};

use crate::placement::Placement;

/// What is `None` comes from the instance around the body, if there is one.
#[derive(Clone, Debug, Default)]
pub struct Finish {
    pub coat: Option<Coat>,
    pub material: Option<MaterialId>,
}

impl Finish {
    /// The colour of a top-level shape, unless it varies.
    #[inline(always)]
    pub fn plain_color(&self) -> Option<Rgb> {
        match self.coat {
            None => Some(Look::GREY),
            Some(Coat::Plain(color)) => Some(color),
            Some(Coat::Checker(..)) => None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Coat {
    Plain(Rgb),
    /// Unit cubes in the space that the placement leads to.
    Checker([Rgb; 2], Arc<Placement>),
}

/// The colour of a checker at a point, which must be clear of the cubes' own faces.
#[inline(always)]
pub fn checker<S: Simd>([even, odd]: [Rgb; 2], point: Wide3<S>) -> Wide3<S> {
    let half_sum = (point.x.floor() + point.y.floor() + point.z.floor()) * 0.5;
    let simd = half_sum.token();
    Vec3::select(
        half_sum.simd_eq(half_sum.floor()),
        Vec3::splat(simd, even),
        Vec3::splat(simd, odd),
    )
}
