//! Finds the few objects that a whole batch of rays can touch.

use arrayvec::ArrayVec;
use raytile_math::{Beam, RayPacket, SimdLevel, dispatch, nalgebra::Vector3, simd::*};

use crate::{
    World,
    batch::Candidate,
    body::{Group, Kind, Leaf, Member, Node},
    bvh::{BeamBuilder, IntervalRay},
    rays::{HORIZON, ROUNDING, TINY, greater, lesser},
    shapes::{Convex, Plane},
    world::Layer,
};

/// With more objects than this in a beam, the rays are better off walking the tree.
pub const MOST_CANDIDATES: usize = 16;

/// Meeting so many plain shapes costs a batch less than culling them anew.
const FEW_SHAPES: usize = 3;

/// The objects that the rays in a beam may hit.
#[derive(Debug, Default)]
pub struct Candidates<'a>(pub(crate) ArrayVec<LayerCandidates<'a>, 2>);

/// Those of one layer that has any.
#[derive(Debug)]
pub struct LayerCandidates<'a> {
    pub layer: &'a Layer,
    /// Empty if they are too many to list.
    pub candidates: ArrayVec<Candidate<'a>, MOST_CANDIDATES>,
}

impl World {
    /// What the rays in a beam may hit, at any time in the shutter.
    pub fn cull(&self, level: SimdLevel, beam: &Beam) -> Candidates<'_> {
        let mut candidates = Candidates::default();
        dispatch!(level, simd => candidates.list(simd, self, beam));
        candidates
    }
}

impl<'a> Candidates<'a> {
    /// Adds what the rays in a beam may hit.
    #[inline(never)]
    #[simd]
    pub(crate) fn list<S: Simd>(&mut self, simd: S, world: &'a World, beam: &Beam) {
        for layer in world.layers() {
            // Filled in place, since the list is large enough to be moved by a library call.
            self.0.push(LayerCandidates { layer, candidates: ArrayVec::new() });
            let candidates = &mut self.0.last_mut().expect("it was just pushed").candidates;
            // A tree may hold an object in several pieces, and in each slice of the shutter.
            let mut keep = |new: Candidate<'a>| {
                candidates.iter().any(|known| std::ptr::eq(known.node, new.node))
                    || candidates.try_push(new).is_ok()
            };
            if !Culler::new(world, layer).visit(simd, beam, &mut keep) {
                candidates.clear();
            } else if candidates.is_empty() {
                self.0.truncate(self.0.len() - 1);
            }
        }
    }

    /// True only if no ray hits anything.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a part of the beam could hardly do better.
    pub(crate) fn is_narrow(&self) -> bool {
        self.0.iter().all(|LayerCandidates { layer, candidates }| match candidates.len() {
            1 => true,
            2..=FEW_SHAPES => {
                candidates.iter().all(|it| it.node.leaf(&layer.leaves).is_some_and(Leaf::is_plain))
            }
            _ => false,
        })
    }
}

/// The beam that holds a batch; `None` if the batch has no ray.
#[inline(always)]
pub fn beam_of<S: Simd>(simd: S, batch: &[RayPacket]) -> Option<Beam> {
    let (mut builder, mut has_rays) = (BeamBuilder::new(simd), false);
    let (zero, mut offset) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
    for packet in batch.iter().filter(|packet| packet.live.any()) {
        let (origin, direction) = (packet.origin.load(simd), packet.direction.load(simd));
        let near = packet.near.load(simd);
        let length = packet.far.load(simd) - near;
        builder.add([direction.mul_add(near, origin); 2], direction, length, packet.live);
        offset = offset.max(packet.live.load(simd).select(near.abs(), zero));
        has_rays = true;
    }
    if !has_rays {
        return None;
    }
    let mut beam = builder.finish();
    let [low, high] = &mut beam.start;
    let magnitude = -(0..3).fold(0.0, |least, axis| lesser(least, lesser(low[axis], -high[axis])));
    let margin = (magnitude + 2.0 * offset.reduce_max()) * ROUNDING;
    (*low, *high) = (low.map(|side| side - margin), high.map(|side| side + margin));
    Some(beam)
}

/// Whether a node is one shape, which is about as quick to test as its box.
fn is_shape(node: &Node, leaves: &[Leaf]) -> bool {
    node.leaf(leaves).is_some_and(|leaf| !matches!(leaf.kind, Kind::Placed(..)))
}

impl Leaf {
    /// Whether a packet meets it in a few operations.
    fn is_plain(&self) -> bool {
        matches!(
            self.kind,
            Kind::Plane(_)
                | Kind::Triangle(_)
                | Kind::Convex(Convex::Sphere(_) | Convex::Cuboid(_))
        )
    }
}

pub struct Culler<'a> {
    objects: &'a Group,
    leaves: &'a [Leaf],
    half_time: f32,
}

impl<'a> Culler<'a> {
    pub fn new(world: &World, layer: &'a Layer) -> Self {
        Self { objects: &layer.objects, leaves: &layer.leaves.all, half_time: world.half_time }
    }

    /// Offers the objects that the beam may touch for as long as `keep` agrees. Returns whether it
    /// always did.
    #[inline(always)]
    pub fn visit<S: Simd>(
        &self,
        simd: S,
        beam: &Beam,
        keep: &mut impl FnMut(Candidate<'a>) -> bool,
    ) -> bool {
        let beam = &Beam { length: beam.length.min(HORIZON), ..*beam };
        let whole = &Stretch { beam, range: [0.0, beam.length] };
        let mut unbounded =
            self.objects.unbounded.iter().filter(|node| !self.is_clear_of(node, whole));
        if !unbounded.all(|node| keep(Candidate { node, member: None })) {
            return false;
        }
        let Some(bvh) = &self.objects.bvh else { return true };
        let interval = IntervalRay::new(beam, [-self.half_time, self.half_time]);
        let mut visit = |index: usize, range: [f32; 2]| {
            let member = &self.objects.bounded[index];
            let Some(member) = self.narrowed(member, &interval, &Stretch { beam, range }) else {
                return true;
            };
            let node = &member.node;
            keep(Candidate { node, member: (!is_shape(node, self.leaves)).then_some(member) })
        };
        interval.visit_leaves(simd, bvh, &mut visit)
    }

    /// What the beam can touch of an object: nothing, all of it, or one operand of a small union.
    fn narrowed(
        &self,
        member: &'a Member,
        interval: &IntervalRay,
        stretch: &Stretch,
    ) -> Option<&'a Member> {
        let Node::Union(group) = &member.node else {
            return (!self.is_clear_of(&member.node, stretch)).then_some(member);
        };
        if group.bvh.is_some() || group.is_bulky || !group.unbounded.is_empty() {
            return Some(member);
        }
        let mut touched = group.bounded.iter().filter(|operand| {
            let range = interval.overlap(operand.corners);
            range.is_some_and(|range| {
                !self.is_clear_of(&operand.node, &Stretch { range, ..*stretch })
            })
        });
        let first = touched.next()?;
        Some(if is_shape(&first.node, self.leaves) && touched.next().is_none() {
            first
        } else {
            member
        })
    }

    /// Looks for a plane between the beam and a shape that fills its box poorly.
    fn is_clear_of(&self, node: &Node, stretch: &Stretch) -> bool {
        let leaf = match node {
            Node::Leaf(index) => &self.leaves[*index as usize],
            Node::Union(_) => return false,
            Node::Merge(merge) => return self.is_clear_of(&merge.solid, stretch),
            Node::Intersection(all) => {
                return all.operands.iter().any(|operand| self.is_clear_of(operand, stretch));
            }
        };
        let travel = Vector3::from(leaf.velocity.unwrap_or_default()) * self.half_time;
        // Whether the beam stays in front of a plane that has the shape behind it at mid-shutter.
        let is_in_front = |normal: Vector3<f32>, offset: f32| {
            stretch.lowest(normal)
                > offset + travel.dot(&normal).abs() + leaf.error * normal.lp_norm(1)
        };
        let is_beside = |Plane { normal, offset }: Plane| {
            let (normal, point) = (Vector3::from(normal), stretch.first_point());
            let side = (normal.dot(&point) - offset).signum();
            is_in_front(normal * side, offset * side)
        };
        match &leaf.kind {
            Kind::Plane(plane) => is_beside(*plane),
            Kind::Convex(Convex::Polytope(polytope)) => {
                polytope.planes().iter().any(|plane| is_in_front(plane.normal.into(), plane.offset))
            }
            Kind::Convex(Convex::Sphere(sphere)) => {
                let (center, heading) = (Vector3::from(sphere.center), stretch.heading());
                let across = |vector: Vector3<f32>| heading.cross(&vector).cross(&heading);
                let (offset, way) = (across(stretch.start() - center), across(travel));
                // From where it passes the beam most closely.
                let away = offset
                    - way * (offset.dot(&way) / (way.norm_squared() + TINY)).clamp(-1.0, 1.0);
                is_in_front(away, away.dot(&center) + sphere.radius * away.norm())
            }
            Kind::Triangle(triangle) => {
                let (corners, heading) = (triangle.corners.map(Vector3::from), stretch.heading());
                let view = heading * heading.dot(&Vector3::from(triangle.plane.normal)).signum();
                let is_past_edge = |edge: usize| {
                    let outwards = (corners[(edge + 1) % 3] - corners[edge]).cross(&view);
                    let reach =
                        || corners.iter().map(|it| it.dot(&outwards)).fold(f32::MIN, greater);
                    outwards.dot(&(stretch.start() - corners[edge])) > 0.0
                        && is_in_front(outwards, reach())
                };
                is_beside(triangle.plane) || (0..3).any(is_past_edge)
            }
            _ => false,
        }
    }
}

/// The part of a beam between two distances.
struct Stretch<'a> {
    beam: &'a Beam,
    range: [f32; 2],
}

impl Stretch<'_> {
    fn start(&self) -> Vector3<f32> {
        (Vector3::from(self.beam.start[0]) + Vector3::from(self.beam.start[1])) * 0.5
    }

    /// Where its middle ray begins.
    fn first_point(&self) -> Vector3<f32> {
        self.start() + self.heading() * (0.5 * self.range[0])
    }

    fn heading(&self) -> Vector3<f32> {
        Vector3::from(self.beam.direction[0]) + Vector3::from(self.beam.direction[1])
    }

    /// A lower bound on `normal · point` over the stretch, rounding included.
    #[inline(always)]
    fn lowest(&self, normal: Vector3<f32>) -> f32 {
        let least = |[low, high]: [[f32; 3]; 2]| -> f32 {
            let terms =
                (0..3).map(|axis| lesser(low[axis] * normal[axis], high[axis] * normal[axis]));
            terms.fold(0.0, |sum, term| sum + (term - term.abs() * (ROUNDING / 2.0)))
        };
        let approach = least(self.beam.direction);
        least(self.beam.start) + lesser(approach * self.range[0], approach * self.range[1])
    }
}
