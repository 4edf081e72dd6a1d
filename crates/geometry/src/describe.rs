//! The patch of the surface that a cursor stands on.

use raytile_math::{LaneMask, Vec3, Wide3, simd::*};

use crate::{
    body::{Kind, Leaf},
    csg::{Cursor, EXIT},
    patch::{Patch, Smoothing, Tags},
    rays::{BareRays, CLEARANCE},
    sets::Grains,
    shapes::{Convex, Triangle, Window},
};

/// The surface of a leaf, if that takes only a few operations.
#[inline(always)]
pub fn simple_patch<'a, S: Simd>(
    leaf: &Leaf,
    rays: &BareRays<S>,
    cursor: &Cursor<S>,
) -> Option<Patch<'a, S>> {
    Some(match &leaf.kind {
        Kind::Convex(Convex::Sphere(sphere)) => {
            let origin = rays.origin_relative_to(leaf.velocity) - rays.splat3(sphere.center);
            Patch::flat(rays.direction.mul_add(cursor.distance, origin))
        }
        Kind::Plane(plane) | Kind::Triangle(Triangle { plane, .. }) => {
            Patch { is_sheet: true, ..Patch::flat(rays.splat3(plane.normal)) }
        }
        _ => return None,
    })
}

/// Makes a new `patch` that of the surface numbered `id`, which is in `leaf`. A patch is too large
/// to be handed back.
#[simd]
pub fn describe<'a, S: Simd>(
    simd: S,
    leaf: &'a Leaf,
    id: u32,
    rays: &BareRays<S>,
    cursor: &Cursor<S>,
    lanes: LaneMask,
    patch: &mut Patch<'a, S>,
) {
    match &leaf.kind {
        Kind::Convex(Convex::Sphere(_)) | Kind::Plane(_) | Kind::Triangle(_) => {
            let simple = simple_patch(leaf, rays, cursor).expect("these are simple");
            (patch.normal, patch.is_sheet) = (simple.normal, simple.is_sheet);
        }
        Kind::Convex(Convex::Faceted(faceted)) => {
            let point =
                rays.direction.mul_add(cursor.distance, rays.origin_relative_to(leaf.velocity));
            patch.normal = faceted.normal_at(point, rays.time);
        }
        Kind::Convex(convex) => {
            let window = Window::new([cursor.lower(), cursor.upper], lanes);
            let span =
                convex.span(&rays.prepare(), rays.origin_relative_to(leaf.velocity), &window);
            patch.normal =
                Vec3::select(cursor.part.simd_eq(EXIT), span.exit.normal, span.entry.normal);
        }
        Kind::Triangles(mesh) => mesh.describe(simd, rays, cursor, lanes, patch),
        Kind::Spheres(set) => set.shells().describe(simd, rays, cursor, lanes, patch),
        Kind::Ellipsoids(set) => set.shells().describe(simd, rays, cursor, lanes, patch),
        Kind::Capsules(set) => set.shells().describe(simd, rays, cursor, lanes, patch),
        Kind::Custom(custom) => {
            let crossing = custom.next_crossing(
                &rays.prepare(),
                f32x16::from_bits(cursor.part),
                leaf.error,
                lanes,
            );
            (patch.normal, patch.is_sheet) = (crossing.normal, !custom.is_solid);
        }
        Kind::Placed(placement, body) => {
            let inner = placement.enter(rays, leaf.error);
            describe(
                simd,
                body.leaves.with(id - leaf.id),
                id - leaf.id,
                &inner,
                cursor,
                lanes,
                patch,
            );
            patch.normal = placement.normal_in_parent(patch.normal, rays.time);
            if let Some(Smoothing { normal, lift }) = &mut patch.smoothing {
                *normal = placement.normal_in_parent(*normal, rays.time);
                *lift = placement.vector_in_parent(*lift, rays.time);
            }
        }
    }
    patch.is_cut |= leaf.solid.is_some() && patch.tags.is_empty();
    leaf.tag(&mut patch.tags, rays, cursor.distance, patch.normal);
}

/// Two edges of the triangles that are hit on the mesh numbered `id`, which is in `leaf`.
#[inline(never)]
#[simd]
pub fn triangle_edges<S: Simd>(
    simd: S,
    leaf: &Leaf,
    id: u32,
    time: &f32x16<S>,
    cursor: &Cursor<S>,
    lanes: LaneMask,
) -> [Wide3<S>; 2] {
    match &leaf.kind {
        Kind::Triangles(mesh) => mesh.edges(cursor, lanes),
        Kind::Placed(placement, body) => {
            let id = id - leaf.id;
            let [first, second] =
                triangle_edges(simd, body.leaves.with(id), id, time, cursor, lanes);
            [placement.vector_in_parent(first, *time), placement.vector_in_parent(second, *time)]
        }
        _ => unreachable!("only meshes have textures"),
    }
}

impl Leaf {
    /// Fills in what `tags` leave open, for points at a `distance` along rays.
    #[inline(always)]
    pub fn tag<'a, S: Simd>(
        &'a self,
        tags: &mut Tags<'a, S>,
        rays: &BareRays<S>,
        distance: f32x16<S>,
        normal: Wide3<S>,
    ) {
        tags.material = tags.material.or(self.look.material);
        if tags.paint.is_none() {
            tags.paint = self.look.paint.as_ref();
            if let Some(space) = &self.texture_space {
                // Stepping off the surface keeps one that lies between two cubes on one side.
                let step = rays.position_error(distance, self.error) * CLEARANCE;
                let point = normal.normalize().mul_add(step, rays.at(distance));
                tags.coordinates = Some(space.point_in_body(point, rays.time));
            }
        }
    }
}
