//! Turns the surfaces that a packet found into hits: points, normals and colours.

use raytile_math::{HitPacket, LaneMask, Lanes, Lanes3, Vec3, Wide3, simd::*};
use raytile_model::{Look, MaterialId};

use crate::{
    body::{Kind, Leaves},
    csg::{Cursor, EXIT},
    paint::{Coat, checker},
    rays::{Rays, TINY},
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

/// What a hit tells about the top-level object that it is on.
#[derive(Clone, Copy, Debug)]
pub struct Owner {
    /// The number of the object's first surface.
    pub first_id: u32,
    pub index: u32,
    pub interior: MaterialId,
}

#[inline(always)]
pub fn fill<S: Simd>(
    leaves: &Leaves,
    owners: &[Owner],
    rays: &Rays<S>,
    cursor: &Cursor<S>,
    found: LaneMask,
    hits: &mut HitPacket,
) {
    let simd = rays.simd;
    (hits.found, hits.sheet) = (found, LaneMask::NONE);
    let (mut waiting, mut is_smooth) = (found, LaneMask::NONE);
    while let Some((id, lanes)) = waiting.take_alike(&cursor.id) {
        let patch = describe(simd, leaves, id, rays, cursor, lanes);
        let owner = owners[owners.partition_point(|owner| owner.first_id <= id) - 1];
        let material = patch.material.unwrap_or_default();
        let color = match patch.color {
            Some(color) => color,
            None => rays.splat3(Look::GREY),
        };
        // The first patch need not spare any lane, and is nearly always the only one.
        let target = Target((lanes | waiting != found).then_some(lanes), simd);
        target.vectors(&mut hits.normal, patch.normal);
        target.vectors(&mut hits.color, color);
        target.number(&mut hits.material, material);
        target.number(&mut hits.interior, if patch.is_sheet { material } else { owner.interior });
        target.number(&mut hits.object, owner.index);
        if let Some(smoothing) = patch.smoothing {
            target.vectors(&mut hits.shading_normal, smoothing.normal);
            target.vectors(&mut hits.lit_position, smoothing.lift);
            is_smooth |= lanes;
        }
        if patch.is_sheet {
            hits.sheet |= lanes;
        }
    }

    let normal = hits.normal.load(simd);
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
    hits.leaving = cursor.leaving & found;
}

/// The lanes to write to, or `None` if any may be overwritten.
#[derive(Clone, Copy)]
struct Target<S: Simd>(Option<LaneMask>, S);

impl<S: Simd> Target<S> {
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

/// The surface numbered `id` within a body.
#[simd]
fn describe<S: Simd>(
    simd: S,
    leaves: &Leaves,
    id: u32,
    rays: &Rays<S>,
    cursor: &Cursor<S>,
    lanes: LaneMask,
) -> Patch<S> {
    let leaf = leaves.with(id);
    let mut patch = match &leaf.kind {
        Kind::Convex(convex) => {
            let span = convex.span(rays, rays.origin_relative_to(leaf.velocity));
            Patch::flat(Vec3::select(
                cursor.part.simd_eq(EXIT),
                span.exit.normal,
                span.entry.normal,
            ))
        }
        Kind::Plane(plane) => Patch { is_sheet: true, ..Patch::flat(rays.splat3(plane.normal)) },
        Kind::Triangle(triangle) => {
            Patch { is_sheet: true, ..Patch::flat(rays.splat3(triangle.plane.normal)) }
        }
        Kind::Triangles(mesh) => mesh.describe(simd, rays, &cursor.distance, &cursor.part, lanes),
        Kind::Spheres(spheres) => {
            spheres.describe(simd, rays, &cursor.distance, &cursor.part, lanes)
        }
        Kind::Custom(custom) => {
            let crossing =
                custom.next_crossing(rays, f32x16::from_bits(cursor.part), leaf.error, lanes);
            Patch { is_sheet: !custom.is_solid, ..Patch::flat(crossing.normal) }
        }
        Kind::Placed(placement, body) => {
            let inner = placement.enter(rays, leaf.error).prepare();
            let mut patch = describe(simd, &body.leaves, id - leaf.id, &inner, cursor, lanes);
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
