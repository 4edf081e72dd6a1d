//! Turns the surfaces that a packet found into hits: points, normals and colours.

use raytile_math::{HitPacket, LaneMask, Lanes, Lanes3, RayPacket, Vec3, Wide3, simd::*};
use raytile_model::{Look, MaterialId};

use crate::{
    World,
    batch::Progress,
    body::{Kind, Leaf},
    bvh::PACKETS,
    csg::{Cursor, EXIT, Nearest},
    layer::Owner,
    paint::{Coat, checker},
    rays::{Spare, TINY},
    shapes::{Convex, Triangle, Window},
};

/// A new ray starts this many error bounds off the surface: one for the hit, one for the new ray.
const CLEARANCE: f32 = 2.0;

/// One leaf's surface at some lanes of a packet, in that leaf's body's space.
pub struct Patch<S: Simd> {
    /// Of any length, on either side.
    pub normal: Wide3<S>,
    pub smoothing: Option<Smoothing<S>>,
    pub color: Option<Wide3<S>>,
    /// Whether `color` is paint, which hides a file's own colours and outranks an outer coat.
    pub is_painted: bool,
    pub material: Option<MaterialId>,
    pub is_sheet: bool,
}

/// The curved surface that a mesh stands for.
#[derive(Clone, Copy)]
pub struct Smoothing<S: Simd> {
    /// On the side of the patch's normal.
    pub normal: Wide3<S>,
    /// From the flat point to the curved one.
    pub lift: Wide3<S>,
}

impl<S: Simd> Patch<S> {
    #[inline(always)]
    pub fn flat(normal: Wide3<S>) -> Self {
        Self {
            normal,
            smoothing: None,
            color: None,
            is_painted: false,
            material: None,
            is_sheet: false,
        }
    }
}

/// Fills in hits. It remembers the last surface, since packet after packet finds the same.
pub struct Surfaces<'a> {
    world: &'a World,
    last: Option<(u32, &'a Leaf, Owner)>,
}

impl<'a> Surfaces<'a> {
    pub fn new(world: &'a World) -> Self {
        Self { world, last: None }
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
        for (((rays, nearest), hits), is_smooth) in packets().zip(&mut *hits).zip(&mut is_smooth) {
            *is_smooth = self.describe_all(simd, rays, nearest, hits);
        }
        for (((rays, nearest), hits), is_smooth) in packets().zip(hits).zip(is_smooth) {
            if hits.found.any() {
                locate(&Spare::load(simd, rays), &nearest.cursor, is_smooth, hits);
            }
        }
    }

    /// Writes colours, materials and raw normals, and returns the lanes whose surfaces are smoothed.
    #[inline(always)]
    fn describe_all<S: Simd>(
        &mut self,
        simd: S,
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
            let target = Target((lanes | waiting != *found).then_some(lanes), simd);
            if let Some(color) = leaf.finish.plain_color()
                && let Some(mut patch) = simple_patch(leaf, &Spare::load(simd, packet), cursor)
            {
                (patch.material, patch.color) =
                    (leaf.finish.material, Some(Vec3::splat(simd, color)));
                target.write(&patch, owner, lanes, hits);
                continue;
            }
            let patch = describe(simd, leaf, id, &Spare::load(simd, packet), cursor, lanes);
            target.write(&patch, owner, lanes, hits);
            if let Some(smoothing) = patch.smoothing {
                target.vectors(&mut hits.shading_normal, smoothing.normal);
                target.vectors(&mut hits.lit_position, smoothing.lift);
                is_smooth |= lanes;
            }
        }
        is_smooth
    }
}

/// Turns raw normals to face the rays, and works out the points.
#[inline(always)]
fn locate<S: Simd>(rays: &Spare<S>, cursor: &Cursor<S>, is_smooth: LaneMask, hits: &mut HitPacket) {
    let (simd, normal) = (rays.simd, hits.normal.load(rays.simd));
    let slope = normal.dot(rays.direction);
    let facing = normal.length().max(TINY).recip().copysign(-slope);
    let (normal, position) = (normal * facing, rays.at(cursor.distance));
    let across = (cursor.reach - cursor.distance) * (slope * facing).abs();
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

/// The lanes to write to, or `None` if any may be overwritten.
#[derive(Clone, Copy)]
struct Target<S: Simd>(Option<LaneMask>, S);

impl<S: Simd> Target<S> {
    #[inline(always)]
    fn write(self, patch: &Patch<S>, owner: Owner, lanes: LaneMask, hits: &mut HitPacket) {
        let material = patch.material.unwrap_or_default();
        self.vectors(&mut hits.normal, patch.normal);
        self.vectors(&mut hits.color, patch.color.unwrap_or(Vec3::splat(self.1, Look::GREY)));
        self.number(&mut hits.material, material);
        self.number(&mut hits.interior, if patch.is_sheet { material } else { owner.interior });
        self.number(&mut hits.object, owner.index);
        if patch.is_sheet {
            hits.sheet |= lanes;
        }
    }

    #[inline(always)]
    fn vectors(self, field: &mut Lanes3, value: Wide3<S>) {
        *field = match self {
            Self(Some(lanes), simd) => {
                Vec3::select(lanes.load(simd), value, field.load(simd)).into()
            }
            Self(None, _) => value.into(),
        };
    }

    #[inline(always)]
    fn number(self, field: &mut Lanes<u32>, value: u32) {
        *field = match self {
            Self(Some(lanes), simd) => {
                lanes.load(simd).select(u32x16::splat(simd, value), field.load(simd)).into()
            }
            Self(None, _) => Lanes::splat(value),
        };
    }
}

/// The surface of a leaf, if that takes only a few operations.
#[inline(always)]
fn simple_patch<S: Simd>(leaf: &Leaf, rays: &Spare<S>, cursor: &Cursor<S>) -> Option<Patch<S>> {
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
fn describe<S: Simd>(
    simd: S,
    leaf: &Leaf,
    id: u32,
    rays: &Spare<S>,
    cursor: &Cursor<S>,
    lanes: LaneMask,
) -> Patch<S> {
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
            let window = Window::new([cursor.behind(), cursor.reach], lanes);
            let span =
                convex.span(&rays.prepare(), rays.origin_relative_to(leaf.velocity), &window);
            Patch::flat(Vec3::select(
                cursor.part.simd_eq(EXIT),
                span.exit.normal,
                span.entry.normal,
            ))
        }
        Kind::Triangles(mesh) => mesh.describe(simd, rays, &cursor.distance, &cursor.part, lanes),
        Kind::Spheres(spheres) => {
            spheres.describe(simd, rays, &cursor.distance, &cursor.part, lanes)
        }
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
    patch.material = patch.material.or(leaf.finish.material);
    if let (false, Some(coat)) = (patch.is_painted, &leaf.finish.coat) {
        patch.is_painted = true;
        patch.color = Some(match coat {
            Coat::Plain(color) => rays.splat3(*color),
            Coat::Checker(colors, placement) => {
                // Stepping off the surface keeps one that lies between two cubes on one side.
                let step = rays.position_error(cursor.distance, leaf.error) * CLEARANCE;
                let point = patch.normal.normalize().mul_add(step, rays.at(cursor.distance));
                checker(*colors, placement.point_in_body(point, rays.time))
            }
        });
    }
    patch
}
