//! One leaf's surface at some lanes of a packet.

use raytile_math::{Wide3, simd::*};
use raytile_model::{MaterialId, Paint, Set};

/// In the space of the leaf's body.
pub struct Patch<'a, S: Simd> {
    /// Of any length, on either side.
    pub normal: Wide3<S>,
    pub smoothing: Option<Smoothing<S>>,
    pub is_sheet: bool,
    /// Whether it is on a cutter that shows the solid which it cuts, so that `tags` do not hold.
    pub is_cut: bool,
    pub tags: Tags<'a, S>,
}

/// What shading needs to know of a patch.
#[derive(Clone, Copy)]
pub struct Tags<'a, S: Simd> {
    pub paint: Option<&'a Paint>,
    pub material: Option<MaterialId>,
    /// The mesh or particles, if they have colours, and each lane's triangle or sphere.
    pub set: Option<(Set<'a>, u32x16<S>)>,
    /// See [`raytile_model::SurfacePacket::coordinates`].
    pub coordinates: Option<Wide3<S>>,
}

impl<S: Simd> Tags<'_, S> {
    pub const NONE: Self = Self { paint: None, material: None, set: None, coordinates: None };

    #[inline(always)]
    pub fn is_textured(&self) -> bool {
        matches!(self.set, Some((Set::Mesh(mesh), _)) if mesh.texturing.is_some())
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.paint.is_none() && self.material.is_none() && self.set.is_none()
    }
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
        Self { normal, smoothing: None, is_sheet: false, is_cut: false, tags: Tags::NONE }
    }
}
