//! Turns the surfaces that a packet found into hits: points, normals, and places on leaves.

use raytile_math::{Blend, HitPacket, LaneMask, RayPacket, Vec3, Wide3, simd::*};
use raytile_model::{LeafHit, Locations, TrianglePacket};

use crate::{
    World,
    batch::Progress,
    body::Leaf,
    bvh::PACKETS,
    csg::Cursor,
    cut::cut_tags,
    describe::{describe, simple_patch, triangle_edges},
    patch::{Patch, Tags},
    rays::{BareRays, CLEARANCE, TINY},
    world::Owner,
};

/// Fills in the hits of up to [`PACKETS`] packets.
pub struct Surfaces<'a, 'b> {
    world: &'a World,
    locations: &'b mut Locations<'a>,
    /// The index in `locations` of the first packet.
    first: usize,
    /// The lanes whose surfaces have yet to be described.
    waiting: [LaneMask; PACKETS],
    /// The lanes whose surfaces are smoothed.
    is_smooth: [LaneMask; PACKETS],
}

/// A leaf, with the number of one of its surfaces and the top-level object that it is in.
#[derive(Clone, Copy)]
struct Surface<'a> {
    id: u32,
    leaf: &'a Leaf,
    owner: Owner,
}

impl<'a, 'b> Surfaces<'a, 'b> {
    #[inline(always)]
    pub fn new(world: &'a World, locations: &'b mut Locations<'a>, first: usize) -> Self {
        let none = [LaneMask::NONE; PACKETS];
        Self { world, locations, first, waiting: none, is_smooth: none }
    }

    /// Describes what each packet has found. Short loops overlap better than a long one.
    #[inline(always)]
    pub fn fill<S: Simd>(
        &mut self,
        simd: S,
        batch: &[RayPacket],
        found: &[Progress<S>],
        hits: &mut [HitPacket],
    ) {
        let count = found.len().min(PACKETS);
        let (batch, found, hits) = (&batch[..count], &found[..count], &mut hits[..count]);
        for ((Progress { nearest, .. }, hits), waiting) in
            found.iter().zip(&mut *hits).zip(&mut self.waiting)
        {
            hits.clear();
            (hits.found, hits.touching, *waiting) =
                (nearest.found, nearest.touching, nearest.found);
            hits.leaving = nearest.cursor.leaving & nearest.found;
        }
        for first in 0..count {
            while let Some(lane) = self.waiting[first].lanes().next() {
                let id = found[first].nearest.cursor.id[lane];
                let (layer, owner) = self.world.owner(id);
                let surface = Surface { id, leaf: layer.leaves.with(id), owner };
                // Packet after packet finds the same surface.
                for index in first..count {
                    let (nearest, hits) = (&found[index].nearest, &mut hits[index]);
                    let lanes = self.waiting[index] & LaneMask::of(nearest.cursor.id.simd_eq(id));
                    if lanes.is_empty() {
                        break;
                    }
                    self.waiting[index] &= !lanes;
                    let target = Blend::new(simd, lanes, lanes == nearest.found);
                    self.describe(surface, index, &batch[index], &nearest.cursor, target, hits);
                }
            }
        }
        for (((rays, found), hits), &is_smooth) in
            batch.iter().zip(found).zip(hits).zip(&self.is_smooth)
        {
            if hits.found.any() {
                locate(&BareRays::load(simd, rays), &found.nearest.cursor, is_smooth, hits);
            }
        }
    }

    /// Writes locations and raw normals for some lanes of the packet with this `index`.
    #[inline(always)]
    fn describe<S: Simd>(
        &mut self,
        Surface { id, leaf, owner }: Surface<'a>,
        index: usize,
        packet: &RayPacket,
        cursor: &Cursor<S>,
        target: Blend<S>,
        hits: &mut HitPacket,
    ) {
        let (simd, lanes, place) = (cursor.id.token(), target.lanes, self.first + index);
        target.number(&mut hits.object, owner.index);
        if leaf.texture_space.is_none()
            && leaf.solid.is_none()
            && let Some(patch) = simple_patch(leaf, &BareRays::load(simd, packet), cursor)
        {
            let tags = Tags {
                paint: leaf.look.paint.as_ref(),
                material: leaf.look.material,
                ..Tags::NONE
            };
            target.vectors(&mut hits.normal, patch.normal);
            hits.sheet |= if patch.is_sheet { lanes } else { LaneMask::NONE };
            return self.write(&tags, (!patch.is_sheet).then_some(owner), place, target);
        }
        let rays = &BareRays::load(simd, packet);
        hits.part = cursor.part.into();
        let patch = &mut Patch::flat(rays.direction);
        describe(simd, leaf, id, rays, cursor, lanes, patch);
        let solid = (!patch.is_sheet).then_some(owner);
        target.vectors(&mut hits.normal, patch.normal);
        hits.sheet |= if patch.is_sheet { lanes } else { LaneMask::NONE };
        if patch.is_cut {
            let leaves = &self.world.owner(id).0.leaves;
            for (lanes, tags) in cut_tags(simd, leaves, id, rays, cursor, &patch.normal, lanes) {
                self.write(&tags, solid, place, Blend::new(simd, lanes, false));
                if tags.is_textured() {
                    let none = [Vec3::splat(simd, [0.0; 3]); 2];
                    self.write_triangles(
                        none,
                        LaneMask::NONE,
                        place,
                        Blend::new(simd, lanes, false),
                    );
                }
            }
        } else {
            self.write(&patch.tags, solid, place, target);
            if patch.tags.is_textured() {
                let edges = triangle_edges(simd, leaf, id, &rays.time, cursor, lanes);
                let from_behind = LaneMask::of(patch.normal.dot(rays.direction).simd_gt(0.0));
                self.write_triangles(edges, from_behind, place, target);
            }
        }
        if let Some(smoothing) = &patch.smoothing {
            target.vectors(&mut hits.shading_normal, smoothing.normal);
            target.vectors(&mut hits.lit_position, smoothing.lift);
            self.is_smooth[index] |= lanes;
        }
    }

    #[inline(always)]
    fn write_triangles<S: Simd>(
        &mut self,
        [first, second]: [Wide3<S>; 2],
        from_behind: LaneMask,
        packet: usize,
        target: Blend<S>,
    ) {
        let all = &mut self.locations.triangles;
        if all.len() <= packet {
            all.resize(packet + 1, TrianglePacket::default());
        }
        let own = &mut all[packet];
        target.vectors(&mut own.edges[0], first);
        target.vectors(&mut own.edges[1], second);
        own.from_behind = (own.from_behind & !target.lanes) | (from_behind & target.lanes);
    }

    /// A sheet bounds no `solid`.
    #[inline(always)]
    fn write<S: Simd>(
        &mut self,
        tags: &Tags<'a, S>,
        solid: Option<Owner>,
        packet: usize,
        target: Blend<S>,
    ) {
        if let Some((_, primitives)) = tags.set {
            target.numbers(&mut self.locations.packets[packet].primitive, primitives);
        }
        if let Some(coordinates) = tags.coordinates {
            target.vectors(&mut self.locations.packets[packet].coordinates, coordinates);
        }
        let (lanes, paint, material) =
            (target.lanes, tags.paint, tags.material.unwrap_or_default());
        let (set, interior) =
            (tags.set.map(|(set, _)| set), solid.map_or(material, |solid| solid.interior));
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
    // Each row is stored as soon as it is known, since AVX2 has too few registers to hold them.
    let simd = rays.simd;
    (hits.surface, hits.distance) = (cursor.id.into(), cursor.distance.into());
    hits.position = rays.at(cursor.distance).into();
    let error = rays.position_error(cursor.distance, 0.0);
    let normal = hits.normal.load(simd);
    let n_dot_d = normal.dot(rays.direction);
    // Flat faces come with unit normals, and need not wait for a root and a division.
    let (square, mut scale) = (normal.dot(normal), rays.splat(1.0));
    let is_unit = (square - 1.0).abs().simd_le(f32::EPSILON);
    if (hits.found & !LaneMask::of(is_unit)).any() {
        scale = is_unit.select(scale, square.sqrt().max(TINY).recip());
    }
    let facing = scale.copysign(-n_dot_d);
    let across = (cursor.upper - cursor.distance) * (n_dot_d * facing).abs();
    let (normal, clearance) = (normal * facing, error.max(across) * CLEARANCE);
    (hits.normal, hits.clearance) = (normal.into(), clearance.into());
    let lit_position = normal.mul_add(clearance, hits.position.load(simd));
    if is_smooth.is_empty() {
        (hits.shading_normal, hits.lit_position) = (normal.into(), lit_position.into());
        return;
    }
    let (is_smooth, bent) = (is_smooth.load(simd), hits.shading_normal.load(simd));
    let bent = bent * bent.length().max(TINY).recip().copysign(facing);
    let lifted = lit_position + hits.lit_position.load(simd);
    hits.shading_normal = Vec3::select(is_smooth, bent, normal).into();
    hits.lit_position = Vec3::select(is_smooth, lifted, lit_position).into();
}
