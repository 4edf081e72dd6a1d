//! Turns the surfaces that a packet found into hits: points, normals, and places on leaves.

use raytile_math::{Blend, HitPacket, LaneMask, RayPacket, Vec3, simd::*};
use raytile_model::{LeafHit, Locations};

use crate::{
    World,
    batch::Progress,
    body::{Kind, Leaf},
    bvh::PACKETS,
    csg::{Cursor, EXIT, Nearest},
    patch::{Patch, Smoothing},
    rays::{BareRays, TINY},
    shapes::{Convex, Triangle, Window},
    world::Owner,
};

/// A new ray starts this many error bounds off the surface: one for the hit, one for the new ray.
const CLEARANCE: f32 = 2.0;

/// Fills in hits. It remembers the last surface, since packet after packet finds the same.
pub struct Surfaces<'a, 'b> {
    world: &'a World,
    locations: &'b mut Locations<'a>,
    /// The index in `locations` of the first packet.
    first: usize,
    last: Option<(u32, &'a Leaf, Owner)>,
}

impl<'a, 'b> Surfaces<'a, 'b> {
    pub fn new(world: &'a World, locations: &'b mut Locations<'a>, first: usize) -> Self {
        Self { world, locations, first, last: None }
    }

    #[inline(always)]
    fn look_up(&mut self, id: u32) -> (&'a Leaf, Owner) {
        let (_, leaf, owner) = match self.last {
            Some(last) if last.0 == id => last,
            _ => {
                let (layer, owner) = self.world.owner(id);
                *self.last.insert((id, layer.leaves.with(id), owner))
            }
        };
        (leaf, owner)
    }

    /// Describes what each packet has found. Two short loops overlap better than a long one.
    #[inline(always)]
    pub fn fill<S: Simd>(
        &mut self,
        simd: S,
        batch: &[RayPacket],
        found: &[Progress<S>],
        hits: &mut [HitPacket],
    ) {
        let mut is_smooth = [LaneMask::NONE; PACKETS];
        let packets = || batch.iter().zip(found.iter().map(|progress| &progress.nearest));
        for (index, ((rays, nearest), hits)) in packets().zip(&mut *hits).enumerate() {
            is_smooth[index] = self.describe_all(simd, self.first + index, rays, nearest, hits);
        }
        for (((rays, nearest), hits), is_smooth) in packets().zip(hits).zip(is_smooth) {
            if hits.found.any() {
                locate(&BareRays::load(simd, rays), &nearest.cursor, is_smooth, hits);
            }
        }
    }

    /// Writes locations and raw normals, and returns the lanes whose surfaces are smoothed.
    #[inline(always)]
    fn describe_all<S: Simd>(
        &mut self,
        simd: S,
        index: usize,
        packet: &RayPacket,
        nearest: &Nearest<S>,
        hits: &mut HitPacket,
    ) -> LaneMask {
        let Nearest { cursor, found, touching, .. } = nearest;
        (hits.found, hits.touching, hits.leaving) = (*found, *touching, cursor.leaving & *found);
        let (mut waiting, mut is_smooth) = (*found, LaneMask::NONE);
        while let Some((id, lanes)) = waiting.take_alike(&cursor.id) {
            let (leaf, owner) = self.look_up(id);
            // The first patch need not spare any lane, and is nearly always the only one.
            let target = Blend::new(simd, lanes, lanes | waiting == *found);
            if leaf.texture_space.is_none()
                && let Some(patch) = simple_patch(leaf, &BareRays::load(simd, packet), cursor)
            {
                let (paint, material) = (leaf.look.paint.as_ref(), leaf.look.material);
                self.write(&Patch { paint, material, ..patch }, owner, index, target, hits);
                continue;
            }
            let patch = describe(simd, leaf, id, &BareRays::load(simd, packet), cursor, lanes);
            self.write(&patch, owner, index, target, hits);
            if let Some(smoothing) = patch.smoothing {
                target.vectors(&mut hits.shading_normal, smoothing.normal);
                target.vectors(&mut hits.lit_position, smoothing.lift);
                is_smooth |= lanes;
            }
        }
        is_smooth
    }

    #[inline(always)]
    fn write<S: Simd>(
        &mut self,
        patch: &Patch<'a, S>,
        owner: Owner,
        packet: usize,
        target: Blend<S>,
        hits: &mut HitPacket,
    ) {
        let Patch { normal, paint, is_sheet, .. } = *patch;
        let (lanes, material) = (target.lanes, patch.material.unwrap_or_default());
        target.vectors(&mut hits.normal, normal);
        target.number(&mut hits.object, owner.index);
        hits.sheet |= if is_sheet { lanes } else { LaneMask::NONE };
        if let Some((_, primitives)) = patch.set {
            target.numbers(&mut self.locations.packets[packet].primitive, primitives);
        }
        if let Some(coordinates) = patch.coordinates {
            target.vectors(&mut self.locations.packets[packet].coordinates, coordinates);
        }
        let (set, interior) =
            (patch.set.map(|(set, _)| set), if is_sheet { material } else { owner.interior });
        self.locations.leaves.push(LeafHit { packet, lanes, paint, material, interior, set });
    }
}

/// Turns raw normals to face the rays, and works out the points.
#[inline(always)]
fn locate<S: Simd>(
    rays: &BareRays<S>,
    cursor: &Cursor<S>,
    is_smooth: LaneMask,
    hits: &mut HitPacket,
) {
    let (simd, normal) = (rays.simd, hits.normal.load(rays.simd));
    let n_dot_d = normal.dot(rays.direction);
    let facing = normal.length().max(TINY).recip().copysign(-n_dot_d);
    let (normal, position) = (normal * facing, rays.at(cursor.distance));
    let across = (cursor.upper - cursor.distance) * (n_dot_d * facing).abs();
    let clearance = rays.position_error(cursor.distance, 0.0).max(across) * CLEARANCE;
    let (mut shading_normal, mut lit_position) = (normal, normal.mul_add(clearance, position));
    if is_smooth.any() {
        let (is_smooth, bent) = (is_smooth.load(simd), hits.shading_normal.load(simd));
        let bent = bent * bent.length().max(TINY).recip().copysign(facing);
        shading_normal = Vec3::select(is_smooth, bent, normal);
        lit_position =
            Vec3::select(is_smooth, lit_position + hits.lit_position.load(simd), lit_position);
    }
    hits.distance = cursor.distance.into();
    hits.position = position.into();
    hits.normal = normal.into();
    hits.shading_normal = shading_normal.into();
    hits.clearance = clearance.into();
    hits.lit_position = lit_position.into();
}

/// The surface of a leaf, if that takes only a few operations.
#[inline(always)]
fn simple_patch<'a, S: Simd>(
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

/// The surface numbered `id`, which is in `leaf`.
#[simd]
fn describe<'a, S: Simd>(
    simd: S,
    leaf: &'a Leaf,
    id: u32,
    rays: &BareRays<S>,
    cursor: &Cursor<S>,
    lanes: LaneMask,
) -> Patch<'a, S> {
    let mut patch = match &leaf.kind {
        Kind::Convex(Convex::Sphere(_)) | Kind::Plane(_) | Kind::Triangle(_) => {
            simple_patch(leaf, rays, cursor).expect("these are simple")
        }
        Kind::Convex(Convex::Faceted(faceted)) => {
            let point =
                rays.direction.mul_add(cursor.distance, rays.origin_relative_to(leaf.velocity));
            Patch::flat(faceted.normal_at(point, rays.time))
        }
        Kind::Convex(convex) => {
            let window = Window::new([cursor.lower(), cursor.upper], lanes);
            let span =
                convex.span(&rays.prepare(), rays.origin_relative_to(leaf.velocity), &window);
            Patch::flat(Vec3::select(
                cursor.part.simd_eq(EXIT),
                span.exit.normal,
                span.entry.normal,
            ))
        }
        Kind::Triangles(mesh) => mesh.describe(simd, rays, cursor, lanes),
        Kind::Spheres(spheres) => spheres.describe(simd, rays, cursor, lanes),
        Kind::Custom(custom) => {
            let crossing = custom.next_crossing(
                &rays.prepare(),
                f32x16::from_bits(cursor.part),
                leaf.error,
                lanes,
            );
            Patch { is_sheet: !custom.is_solid, ..Patch::flat(crossing.normal) }
        }
        Kind::Placed(placement, body) => {
            let inner = placement.enter(rays, leaf.error);
            let mut patch =
                describe(simd, body.leaves.with(id - leaf.id), id - leaf.id, &inner, cursor, lanes);
            patch.normal = placement.normal_in_parent(patch.normal, rays.time);
            if let Some(Smoothing { normal, lift }) = &mut patch.smoothing {
                *normal = placement.normal_in_parent(*normal, rays.time);
                *lift = placement.vector_in_parent(*lift, rays.time);
            }
            patch
        }
    };
    patch.material = patch.material.or(leaf.look.material);
    if patch.paint.is_none() {
        patch.paint = leaf.look.paint.as_ref();
        if let Some(space) = &leaf.texture_space {
            // Stepping off the surface keeps one that lies between two cubes on one side.
            let step = rays.position_error(cursor.distance, leaf.error) * CLEARANCE;
            let point = patch.normal.normalize().mul_add(step, rays.at(cursor.distance));
            patch.coordinates = Some(space.point_in_body(point, rays.time));
        }
    }
    patch
}
