//! What sets of convex solids have in common: spheres, ellipsoids and capsules.

use raytile_math::{LaneMask, Vec3, Wide3, simd::*};
use raytile_model::{Particles, Set};

use super::{Crossing, Hits, Kernel, MARGIN, Tree};
use crate::{
    bvh::{Frustum, Payload},
    csg::Cursor,
    lines::{Line, Pick},
    patch::Patch,
    rays::{BareRays, Rays},
};

/// A set of smooth convex solids, which belong to particles. Slots are those of a [`Kernel`].
pub trait Grains: Sized {
    fn particles(&self) -> &Particles;

    fn tree(&self) -> &Tree;

    fn payload(&self) -> Payload<'_>;

    /// See [`Kernel::touched`].
    fn touched<S: Simd>(&self, simd: S, frustum: &Frustum, leaf: usize) -> LaneMask;

    /// See [`Kernel::may_cross`].
    fn may_cross<S: Simd>(&self, line: &Line<S>, leaf: usize) -> mask32x16<S>;

    /// Where lines enter and leave the picked columns of a leaf, and the lanes that do.
    fn span<S: Simd>(
        &self,
        line: &Line<S>,
        leaf: usize,
        columns: Pick,
    ) -> ([f32x16<S>; 2], mask32x16<S>);

    /// Where each ray enters and leaves the solid in its slot.
    fn ends<S: Simd>(&self, rays: &Rays<S>, slots: &u32x16<S>, lanes: LaneMask) -> [f32x16<S>; 2];

    /// The outward normal where rays have hit, and its length.
    fn normal<S: Simd>(
        &self,
        rays: &BareRays<S>,
        hits: &Hits<S>,
        lanes: LaneMask,
    ) -> (Wide3<S>, f32x16<S>);

    /// The mean curvature there.
    fn curvature<S: Simd>(&self, rays: &BareRays<S>, hits: &Hits<S>, lanes: LaneMask) -> f32x16<S>;

    /// The particle that each hit belongs to.
    #[inline(always)]
    fn owners<S: Simd>(&self, _: &BareRays<S>, hits: &Hits<S>, lanes: LaneMask) -> u32x16<S> {
        self.tree().primitives(&hits.slot, lanes)
    }

    /// The solids' surfaces.
    #[inline(always)]
    fn shells(&self) -> GrainKernel<'_, Self> {
        GrainKernel { grains: self, is_solid: false }
    }

    /// The solids themselves.
    #[inline(always)]
    fn solids(&self) -> GrainKernel<'_, Self> {
        GrainKernel { grains: self, is_solid: true }
    }
}

pub struct GrainKernel<'a, G> {
    pub(super) grains: &'a G,
    /// Whether a ray that starts in a solid meets it there, and not where it leaves.
    is_solid: bool,
}

impl<'a, G: Grains> GrainKernel<'a, G> {
    #[simd]
    pub fn describe<S: Simd>(
        &self,
        _: S,
        rays: &BareRays<S>,
        at: &Cursor<S>,
        lanes: LaneMask,
        patch: &mut Patch<'a, S>,
    ) {
        let (grains, hits) = (self.grains, &Hits { distance: at.distance, slot: at.part });
        patch.normal = grains.normal(rays, hits, lanes).0;
        if grains.particles().colors.is_some() {
            let owners = grains.owners(rays, hits, lanes);
            patch.tags.set = Some((Set::Particles(grains.particles()), owners));
        }
    }

    /// The mean curvature and the normal at a cursor.
    #[inline(always)]
    pub fn bend<S: Simd>(
        &self,
        rays: &BareRays<S>,
        at: &Cursor<S>,
        lanes: LaneMask,
    ) -> (f32x16<S>, Wide3<S>) {
        let hits = &Hits { distance: at.distance, slot: at.part };
        (self.grains.curvature(rays, hits, lanes), self.grains.normal(rays, hits, lanes).0)
    }
}

impl<G: Grains> Kernel for GrainKernel<'_, G> {
    #[inline(always)]
    fn tree(&self) -> &Tree {
        self.grains.tree()
    }

    #[inline(always)]
    fn payload(&self) -> Payload<'_> {
        self.grains.payload()
    }

    #[inline(always)]
    fn touched<S: Simd>(&self, simd: S, frustum: &Frustum, leaf: usize) -> LaneMask {
        self.grains.touched(simd, frustum, leaf)
    }

    #[inline(always)]
    fn may_cross<S: Simd>(&self, line: &Line<S>, leaf: usize) -> mask32x16<S> {
        self.grains.may_cross(line, leaf)
    }

    #[inline(always)]
    fn cross<S: Simd>(&self, line: &Line<S>, leaf: usize, columns: Pick) -> Crossing<S> {
        let ([entry, exit], is_met) = self.grains.span(line, leaf, columns);
        let from_inside = if self.is_solid { line.near } else { exit };
        Crossing {
            distance: entry.simd_gt(line.near).select(entry, from_inside),
            is_found: is_met & exit.simd_gt(line.near),
            is_clockwise: mask32x16::splat(line.time.token(), false),
        }
    }

    #[inline(always)]
    fn n_dot_d<S: Simd>(&self, rays: &Rays<S>, hits: &Hits<S>, lanes: LaneMask) -> f32x16<S> {
        let (normal, length) = self.grains.normal(rays, hits, lanes);
        normal.dot(rays.direction) / length
    }
}

/// Which balls some ray in a frustum may meet, as each slides from `first` to `last`, if it does.
///
/// Seen along the frustum, a ball is an ellipse. Looks for a gap between its path and the frustum
/// along the three axes, and across the path.
#[inline(always)]
pub fn balls_touched<S: Simd>(
    frustum: &Frustum,
    first: Wide3<S>,
    last: Option<Wide3<S>>,
    radius: f32x16<S>,
) -> mask32x16<S> {
    let (slope, radius, first) = (frustum.slope, radius + MARGIN, frustum.project(first));
    let (mut middle, mut step) = (first, Vec3::splat(radius.token(), [0.0; 3]));
    if let Some(last) = last {
        step = (frustum.project(last) - first) * 0.5;
        middle = first + step;
    }
    let reach = radius + step.z.abs();
    let widths = frustum.half_widths_at(middle.z + reach);
    let mut is_touched =
        (middle.z + reach).simd_ge(0.0) & (middle.z - reach).simd_le(frustum.length);
    for side in 0..2 {
        let stretch = (1.0 + slope[side] * slope[side]).sqrt();
        is_touched &=
            middle[side].abs().simd_le(radius.mul_add(stretch, widths[side] + step[side].abs()));
    }
    if last.is_some() {
        let lean = step.y.mul_sub(slope[0], step.x * slope[1]);
        let stretch = lean.mul_add(lean, step.x.mul_add(step.x, step.y * step.y)).sqrt();
        let width = step.y.abs().mul_add(widths[0], step.x.abs() * widths[1]);
        let offset = step.y.mul_sub(middle.x, step.x * middle.y);
        is_touched &= offset.abs().simd_le(radius.mul_add(stretch, width));
    }
    is_touched
}
