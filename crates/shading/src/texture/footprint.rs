//! How much of a surface a sample stands for.

use raytile_math::{HitPacket, RayPacket, Wide3, simd::*};
use raytile_model::Texture;

/// The beam of one of the camera's samples, in render space.
///
/// Any ray's footprint is as wide as this is at its hit, so no path has to carry a cone of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RayCone {
    /// Where it starts.
    pub eye: [f32; 3],
    /// Its width there.
    pub width: f32,
    /// What that gains with each unit of distance.
    pub spread: f32,
}

/// What is needed to look up textures for a batch.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sight<'a> {
    /// Those that paints refer to.
    pub textures: &'a [Texture],
    /// The camera's.
    pub cone: RayCone,
    /// The rays that made the hits.
    pub rays: &'a [RayPacket],
    /// Whether they come straight from the camera.
    pub is_direct: bool,
}

/// The two axes of the ellipse that a cone cuts from a triangle, in multiples of its two edges.
pub(super) struct Footprint<S: Simd>([[f32x16<S>; 2]; 2]);

impl<S: Simd> Footprint<S> {
    /// A surface is taken to be seen at no flatter an angle than has this sine.
    const GRAZING: f32 = 1.0 / 256.0;

    #[inline(always)]
    pub fn new(
        sight: &Sight<'_>,
        packet: usize,
        hits: &HitPacket,
        [first, second]: [Wide3<S>; 2],
    ) -> Self {
        let (simd, RayCone { eye, width, spread }) = (first.x.token(), sight.cone);
        let (normal, direction) = (hits.normal.load(simd), sight.rays[packet].direction.load(simd));
        let distance = (hits.position.load(simd) - Wide3::splat(simd, eye)).length();
        let across = direction.cross(normal);
        let across = Wide3::select(across.dot(across).simd_gt(1e-6), across, first).normalize();
        let along = normal.cross(across) * direction.dot(normal).abs().max(Self::GRAZING).recip();

        // The gradients of two barycentric coordinates, times the cone's width.
        let duals = [second.cross(normal), normal.cross(first)];
        let scale = distance.mul_add(spread, width) / first.dot(duals[0]);
        Self([
            [across.dot(duals[0]) * scale, across.dot(duals[1]) * scale],
            [along.dot(duals[0]) * scale, along.dot(duals[1]) * scale],
        ])
    }

    /// The axes in an image in which the triangle has these edges. Zero for one without area.
    #[inline(always)]
    pub fn in_image(&self, [first, second]: [[f32x16<S>; 2]; 2]) -> [[f32x16<S>; 2]; 2] {
        let mut axes = self.0;
        for (axis, [a, b]) in axes.iter_mut().zip(self.0) {
            for side in 0..2 {
                let length = first[side].mul_add(a, second[side] * b);
                axis[side] =
                    length.abs().simd_lt(1e9).select(length, f32x16::splat(a.token(), 0.0));
            }
        }
        axes
    }
}
