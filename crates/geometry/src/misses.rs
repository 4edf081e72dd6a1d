//! Tests that rule a plain shape out in a few operations, with no root and no division.

use raytile_math::{LaneMask, RayPacket, Wide3, simd::*};

use crate::{
    body::{Kind, Leaf, Node},
    bvh::Spot,
    rays::BareRays,
    shapes::{Convex, Triangle},
};

impl Node {
    /// Whether every ray starts outside some shape that holds the node and heads away from it, as
    /// those that leave its surface do.
    #[inline(always)]
    pub fn is_behind<S: Simd>(&self, simd: S, leaves: &[Leaf], batch: &[RayPacket]) -> bool {
        self.holders(leaves).any(|leaf| leaf.is_behind(simd, batch))
    }

    /// The leaves that each hold all of the node: itself, or the operands of an intersection.
    #[inline(always)]
    pub fn holders<'a>(&'a self, leaves: &'a [Leaf]) -> impl Iterator<Item = &'a Leaf> {
        let around = match self {
            Self::Intersection(intersection) => &intersection.operands,
            _ => std::slice::from_ref(self),
        };
        around.iter().filter_map(|node| node.leaf(leaves))
    }
}

impl Leaf {
    #[simd]
    fn is_behind<S: Simd>(&self, simd: S, batch: &[RayPacket]) -> bool {
        let splat = |vector: [f32; 3]| Wide3::splat(simd, vector);
        match &self.kind {
            Kind::Plane(plane) | Kind::Triangle(Triangle { plane, .. }) => self.all_rays(
                simd,
                batch,
                #[inline(always)]
                |start, direction| {
                    let normal = splat(plane.normal);
                    ((normal.dot(start) - plane.offset) * normal.dot(direction)).simd_gt(0.0)
                },
            ),
            Kind::Convex(Convex::Sphere(sphere)) => self.all_rays(
                simd,
                batch,
                #[inline(always)]
                |start, direction| {
                    let offset = start - splat(sphere.center);
                    offset.dot(offset).simd_gt(sphere.radius * sphere.radius)
                        & offset.dot(direction).simd_gt(0.0)
                },
            ),
            Kind::Convex(Convex::Cuboid(cuboid)) => self.all_rays(
                simd,
                batch,
                #[inline(always)]
                |start, direction| {
                    let mut most = f32x16::splat(simd, 0.0);
                    for axis in 0..3 {
                        let inside = start[axis].max(cuboid.min[axis]).min(cuboid.max[axis]);
                        most = most.max((start[axis] - inside) * direction[axis]);
                    }
                    most.simd_gt(0.0)
                },
            ),
            _ => false,
        }
    }

    /// Whether `test` holds for the start and direction of every ray, as the leaf sees them.
    #[inline(always)]
    fn all_rays<S: Simd>(
        &self,
        simd: S,
        batch: &[RayPacket],
        test: impl Fn(Wide3<S>, Wide3<S>) -> mask32x16<S>,
    ) -> bool {
        for packet in batch {
            let rays = BareRays::load(simd, packet);
            let origin = rays.origin_relative_to(self.velocity);
            let start = rays.direction.mul_add(packet.near.load(simd), origin);
            if (packet.live & !LaneMask::of(test(start, rays.direction))).any() {
                return false;
            }
        }
        true
    }

    /// The lanes whose spot may touch the shape.
    #[inline(always)]
    pub fn may_be_near<S: Simd>(&self, rays: &BareRays<S>, spot: &Spot<S>) -> LaneMask {
        let point = rays.direction.mul_add(spot.distance, rays.origin_relative_to(self.velocity));
        let margin = (spot.reach + self.error) * 4.0;
        let (offset, radius) = match &self.kind {
            Kind::Convex(Convex::Sphere(sphere)) => {
                (point - rays.splat3(sphere.center), margin + sphere.radius)
            }
            Kind::Convex(Convex::Cone(cone)) => {
                let (outwards, radius) = cone.section(point);
                (outwards, margin.mul_add(1.0 + cone.flare.abs(), radius))
            }
            _ => return LaneMask::ALL,
        };
        LaneMask::of(offset.dot(offset).simd_le(radius * radius))
    }
}
