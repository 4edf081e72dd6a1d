//! One leaf's surface at some lanes of a packet.

use raytile_math::{Wide3, simd::*};
use raytile_model::{MaterialId, Paint, Set};

/// In the space of the leaf's body.
pub struct Patch<'a, S: Simd> {
    /// Of any length, on either side.
    pub normal: Wide3<S>,
    pub smoothing: Option<Smoothing<S>>,
    pub is_sheet: bool,
    pub paint: Option<&'a Paint>,
    pub material: Option<MaterialId>,
    /// The mesh or particles, if they have colours, and each lane's triangle or sphere.
    pub set: Option<(Set<'a>, u32x16<S>)>,
    /// See [`raytile_model::SurfacePacket::coordinates`].
    pub coordinates: Option<Wide3<S>>,
}

/// The curved surface that a mesh stands for.
#[derive(Clone, Copy)]
pub struct Smoothing<S: Simd> {
    /// On the side of the patch's normal.
    pub normal: Wide3<S>,
    /// From the flat point to the curved one.
    pub lift: Wide3<S>,
}

impl<S: Simd> Patch<'_, S> {
    #[inline(always)]
    pub fn flat(normal: Wide3<S>) -> Self {
        let (smoothing, paint, material, set, coordinates) = Default::default();
        Self { normal, smoothing, is_sheet: false, paint, material, set, coordinates }
    }
}
