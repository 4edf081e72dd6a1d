//! Finds which part of a solid a hit on its cutter lies in, so that the cut shows that part.

use raytile_math::{LaneMask, Wide3, simd::*};

use crate::{
    body::{Group, Kind, Leaf, Leaves, Node},
    bvh::PacketStack,
    csg::{Cursor, GroupWalk, Seek},
    patch::Tags,
    rays::{BareRays, CLEARANCE},
    sets::Grains,
};

type Parts<'a, S> = Vec<(LaneMask, Tags<'a, S>)>;

/// The tags of the hits on the cutter numbered `id`, for each part of the solid.
#[inline(never)]
#[simd]
pub fn cut_tags<'a, S: Simd>(
    simd: S,
    leaves: &'a Leaves,
    id: u32,
    rays: &BareRays<S>,
    cursor: &Cursor<S>,
    normal: &Wide3<S>,
    lanes: LaneMask,
) -> Parts<'a, S> {
    // Rays from the hits straight into the solid, so that its colours do not depend on the view.
    let (ahead, behind) = (normal.dot(rays.direction), -normal.dot(rays.direction));
    let side = rays.splat(1.0).copysign(cursor.leaving.load(simd).select(behind, ahead));
    let (origin, direction) = (rays.at(cursor.distance), normal.normalize() * side);
    let slack = rays.position_error(cursor.distance, 0.0) * CLEARANCE;
    on_cutter(simd, leaves, id, &BareRays { origin, direction, slack, ..*rays }, lanes)
}

#[simd]
fn on_cutter<'a, S: Simd>(
    simd: S,
    leaves: &'a Leaves,
    id: u32,
    rays: &BareRays<S>,
    lanes: LaneMask,
) -> Parts<'a, S> {
    let leaf = leaves.with(id);
    let parts = match &leaf.kind {
        Kind::Placed(placement, body) => {
            on_cutter(simd, &body.leaves, id - leaf.id, &placement.enter(rays, leaf.error), lanes)
        }
        _ => vec![(lanes, Tags::NONE)],
    };
    inherit(simd, leaves, leaf, rays, parts)
}

/// Completes the tags of parts of a leaf: from the solid that it cuts, or else from its own look.
#[simd]
fn inherit<'a, S: Simd>(
    simd: S,
    leaves: &'a Leaves,
    leaf: &'a Leaf,
    rays: &BareRays<S>,
    parts: Parts<'a, S>,
) -> Parts<'a, S> {
    let mut complete = Vec::with_capacity(parts.len());
    for (lanes, mut tags) in parts {
        match &leaf.solid {
            Some(solid) if tags.is_empty() => {
                complete.extend(within(simd, leaves, solid, rays, lanes))
            }
            _ => {
                leaf.tag(&mut tags, rays, rays.splat(0.0), rays.direction);
                complete.push((lanes, tags));
            }
        }
    }
    complete
}

/// The parts of a node that rays start in.
#[simd]
fn within<'a, S: Simd>(
    simd: S,
    leaves: &'a Leaves,
    node: &Node,
    rays: &BareRays<S>,
    lanes: LaneMask,
) -> Parts<'a, S> {
    let leaf = match node {
        Node::Leaf(index) => &leaves[*index as usize],
        Node::Merge(merge) => return within(simd, leaves, &merge.solid, rays, lanes),
        Node::Intersection(all) => return within(simd, leaves, all.first(leaves), rays, lanes),
        Node::Union(group) => return within_union(simd, leaves, group, rays, lanes),
    };
    let parts = match &leaf.kind {
        _ if leaf.kind.is_plain() => vec![(lanes, Tags::NONE)],
        Kind::Placed(placement, body) => {
            within(simd, &body.leaves, &body.root, &placement.enter(rays, leaf.error), lanes)
        }
        Kind::Spheres(set) => set.solids().around(simd, rays, lanes).into(),
        Kind::Ellipsoids(set) => set.solids().around(simd, rays, lanes).into(),
        Kind::Capsules(set) => set.solids().around(simd, rays, lanes).into(),
        Kind::Triangles(mesh) => {
            mesh.around(simd, &Seek::new(&rays.prepare(), leaves), leaf, lanes).into()
        }
        _ => unreachable!("other leaves are plain"),
    };
    inherit(simd, leaves, leaf, rays, parts.into_iter().filter(|(lanes, _)| lanes.any()).collect())
}

/// Where operands overlap, the one written first.
#[simd]
fn within_union<'a, S: Simd>(
    simd: S,
    leaves: &'a Leaves,
    group: &Group,
    rays: &BareRays<S>,
    mut lanes: LaneMask,
) -> Parts<'a, S> {
    let (prepared, zero, mut stack) = (&rays.prepare(), rays.splat(0.0), PacketStack::new());
    // Far enough to get into an operand that rounding has put the ray just outside of.
    let limit = rays.slack * CLEARANCE / rays.direction.length();
    let (mut walk, mut near) =
        (GroupWalk::new(group, prepared, &mut stack, [zero, limit], lanes), Vec::new());
    while let Some(member) = walk.next(limit, lanes) {
        near.push(member);
    }
    near.sort_unstable_by_key(|(member, _)| member.any_leaf(leaves).id);
    let mut parts = Vec::new();
    for (member, met) in near {
        if (met & lanes).any() {
            let inside = Seek::new(prepared, leaves).node(
                member,
                &mut Cursor::start(zero),
                &limit,
                met & lanes,
            );
            if inside.any() {
                parts.extend(within(simd, leaves, member, rays, inside));
                lanes &= !inside;
            }
        }
    }
    if let Some(member) = group.nodes().next().filter(|_| lanes.any()) {
        parts.extend(within(simd, leaves, member, rays, lanes));
    }
    parts
}
