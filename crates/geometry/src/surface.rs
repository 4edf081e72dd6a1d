//! Turns the surfaces that a packet found into hits: points, normals, and places on leaves.

use raytile_math::{Blend, HitPacket, LaneMask, RayPacket, Vec3, simd::*};
use raytile_model::{LeafHit, Locations};

use crate::{
    World,
    batch::Progress,
    body::Leaf,
    bvh::PACKETS,
    csg::{Cursor, Nearest},
    cut::cut_tags,
    describe::{describe, simple_patch},
    patch::Tags,
    rays::{BareRays, CLEARANCE, TINY},
    world::Owner,
};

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
                self.write(&tags, (!patch.is_sheet).then_some(owner), index, target);
                continue;
            }
            let rays = &BareRays::load(simd, packet);
            hits.part = cursor.part.into();
            let patch = describe(simd, leaf, id, rays, cursor, lanes);
            let solid = (!patch.is_sheet).then_some(owner);
            target.vectors(&mut hits.normal, patch.normal);
            hits.sheet |= if patch.is_sheet { lanes } else { LaneMask::NONE };
            if patch.is_cut {
                let leaves = &self.world.owner(id).0.leaves;
                for (lanes, tags) in cut_tags(simd, leaves, id, rays, cursor, &patch.normal, lanes)
                {
                    self.write(&tags, solid, index, Blend::new(simd, lanes, false));
                }
            } else {
                self.write(&patch.tags, solid, index, target);
            }
            if let Some(smoothing) = patch.smoothing {
                target.vectors(&mut hits.shading_normal, smoothing.normal);
                target.vectors(&mut hits.lit_position, smoothing.lift);
                is_smooth |= lanes;
            }
        }
        is_smooth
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
    hits.surface = cursor.id.into();
    hits.distance = cursor.distance.into();
    hits.position = position.into();
    hits.normal = normal.into();
    hits.shading_normal = shading_normal.into();
    hits.clearance = clearance.into();
    hits.lit_position = lit_position.into();
}
