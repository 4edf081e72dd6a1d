//! Tells curved faces that touch from faces that are flush.
//!
//! Around a point where a bore touches a face, the wall between them is thinner than rounding over
//! a width of its square root, which is a visible slit. Where crossings coincide, their curvature
//! says which comes first: the more a solid curves, the later it is entered and the sooner left.

use raytile_math::{LaneMask, Vec3, simd::*};

use super::{Cursor, EXIT, Seek};
use crate::{
    body::{Kind, Leaves},
    rays::{BareRays, TINY},
    sets::Grains,
    shapes::{Convex, Window},
};

/// How a surface curves where rays cross it, in terms that are the same in every body's space.
struct Bend<S: Simd> {
    /// The mean curvature, for each unit of distance along the ray.
    curvature: f32x16<S>,
    /// That times the cosine of incidence, negative at an exit.
    delay: f32x16<S>,
}

impl<S: Simd> Seek<'_, S> {
    /// Moves a crossing that coincides with the cursor beyond it, in the `lanes` where the two
    /// surfaces only touch and the crossing comes later. Returns those.
    #[inline(always)]
    pub fn part_tangents(
        &self,
        crossing: &mut Cursor<S>,
        cursor: &Cursor<S>,
        lanes: LaneMask,
    ) -> LaneMask {
        if !self.has_curves {
            return LaneMask::NONE;
        }
        let ties = lanes & LaneMask::of(crossing.overlaps(cursor) & crossing.id.simd_ne(cursor.id));
        if ties.is_empty() {
            return ties;
        }
        // Copies, so that the cursors of all other packets can stay in registers.
        let later = self.later_lanes(self.rays.simd, &crossing.clone(), &cursor.clone(), ties);
        // So wide that a ray which starts here clears the true surface.
        let error = ((crossing.upper - crossing.distance) + (cursor.upper - cursor.distance)) * 4.0;
        let distance = error.mul_add(1.125, cursor.upper);
        crossing.move_to(&Cursor { distance, upper: distance + error, ..*crossing }, later);
        later
    }

    #[cold]
    #[inline(never)]
    #[simd]
    fn later_lanes(
        &self,
        simd: S,
        crossing: &Cursor<S>,
        cursor: &Cursor<S>,
        mut ties: LaneMask,
    ) -> LaneMask {
        ties &= LaneMask::of(cursor.id.simd_ne(u32::MAX));
        let Some(lane) = ties.lanes().next() else { return ties };
        let own =
            bend(simd, self.leaves, crossing.id[lane] - self.first_id, self.rays, crossing, ties);
        let error = (crossing.upper - crossing.distance) + (cursor.upper - cursor.distance);
        let mut later = LaneMask::NONE;
        while let Some((id, lanes)) = ties.take_alike(&cursor.id) {
            let around = self.around(id);
            let other = bend(simd, around.leaves, id - around.first_id, around.rays, cursor, lanes);
            // The error in distance turns the normals, so one surface may seem two.
            let most = own.curvature.max(other.curvature);
            let doubt = most * (most * error).mul_add(16.0, 1e-4);
            later |= lanes & LaneMask::of((own.delay - other.delay).simd_gt(doubt));
        }
        later
    }

    /// The question to a body that holds a surface, which is nearly always this one.
    #[inline(always)]
    fn around(&self, id: u32) -> &Self {
        let mut seek = self;
        while let Some(outer) = seek.outer
            && !seek.leaves.spans(id.wrapping_sub(seek.first_id))
        {
            seek = outer;
        }
        seek
    }
}

#[simd]
fn bend<S: Simd>(
    simd: S,
    leaves: &Leaves,
    id: u32,
    rays: &BareRays<S>,
    at: &Cursor<S>,
    lanes: LaneMask,
) -> Bend<S> {
    let (leaf, zero) = (leaves.with(id), rays.splat(0.0));
    let origin = rays.origin_relative_to(leaf.velocity);
    let point = rays.direction.mul_add(at.distance, origin);
    let (curvature, normal) = match &leaf.kind {
        Kind::Placed(placement, body) => {
            let rays = &placement.enter(rays, leaf.error);
            return bend(simd, &body.leaves, id - leaf.id, rays, at, lanes);
        }
        // Flush ends are by far the commonest tie.
        Kind::Convex(Convex::Cone(cone))
            if (lanes & !cone.is_clear_of_wall(point, at.upper - at.distance, rays)).is_empty() =>
        {
            return Bend { curvature: zero, delay: zero };
        }
        Kind::Convex(convex @ (Convex::Sphere(_) | Convex::VastSphere(_) | Convex::Cone(_))) => {
            let span =
                convex.span(&rays.prepare(), origin, &Window::new([at.lower(), at.upper], lanes));
            let normal = Vec3::select(at.part.simd_eq(EXIT), span.exit.normal, span.entry.normal);
            let curvature = match convex {
                Convex::Sphere(sphere) => rays.splat(sphere.radius.recip()),
                Convex::VastSphere(sphere) => rays.splat(2.0 * sphere.bend),
                Convex::Cone(cone) => {
                    let axis = rays.splat3(cone.axis);
                    let is_cap = normal.cross(axis).length().simd_lt(normal.length() * 1e-4);
                    is_cap.select(zero, cone.section(point).1.max(TINY).recip() * 0.5)
                }
                _ => zero,
            };
            (curvature, normal)
        }
        Kind::Spheres(set) => set.shells().bend(rays, at, lanes),
        Kind::Ellipsoids(set) => set.shells().bend(rays, at, lanes),
        Kind::Capsules(set) => set.shells().bend(rays, at, lanes),
        Kind::Custom(custom) => {
            let crossing = custom.next_crossing(
                &rays.prepare(),
                f32x16::from_bits(at.part),
                leaf.error,
                lanes,
            );
            (rays.splat(custom.curvature), crossing.normal)
        }
        _ => return Bend { curvature: zero, delay: zero },
    };
    let delay = -curvature * normal.dot(rays.direction) / normal.length().max(TINY);
    Bend { curvature: curvature * rays.direction.length(), delay }
}
