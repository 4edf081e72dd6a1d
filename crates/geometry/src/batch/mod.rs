//! Takes a whole batch of packets to the first surfaces of objects.
//!
//! Most nodes are met a packet at a time. *Bulky* ones, which hold a mesh, particles or a crowd of
//! shapes, are met by all the rays that have come to them at once, so that a tree's sweeps are
//! long. Rays that have come to different meshes, or instances of one body, enter together.

mod booleans;
mod groups;
mod instances;
mod shapes;
mod solids;

use std::cell::Cell;

use arrayvec::ArrayVec;
use raytile_math::{LANES, LaneMask, RayPacket, simd::*};

use crate::{
    body::{Kind, Leaf, Leaves, Member, Node},
    bvh::PACKETS,
    csg::{Cursor, Nearest},
    rays::{BareRays, HORIZON},
    sets::Grains,
    trace::HitKind,
};

/// Bulky nodes within more than this many others are met a packet at a time, to spare the stack.
const MOST_NESTED: u32 = 8;

/// What a packet asks, in some body's space.
pub struct Query<S: Simd> {
    pub rays: BareRays<S>,
    near: f32x16<S>,
    /// A surface that reaches this far is not in the way, as a ceiling is not for a light in it.
    end: f32x16<S>,
}

/// What a packet has found so far.
pub struct Progress<S: Simd> {
    /// The rays that still look for something.
    live: LaneMask,
    pub nearest: Nearest<S>,
}

pub struct Task<S: Simd> {
    pub query: Query<S>,
    pub progress: Progress<S>,
}

pub type Tasks<S> = ArrayVec<Task<S>, PACKETS>;

/// Some lanes of a packet, at a node.
#[derive(Clone, Copy)]
pub struct Visit<'a> {
    pub node: &'a Node,
    pub packet: u8,
    pub lanes: LaneMask,
}

/// An object that culling has left, with its box if testing that first is worth while.
#[derive(Clone, Copy, Debug)]
pub struct Candidate<'a> {
    pub node: &'a Node,
    pub member: Option<&'a Member>,
}

/// A search of the nodes of one body.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub leaves: &'a Leaves,
    pub wanted: HitKind,
    start: &'a Cell<Start>,
    nesting: u32,
    /// Whether the rays start outside the nodes, so that none leaves one, however a face is wound.
    is_entering: bool,
}

/// What is known of where the rays of a batch start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// Not in any opaque solid, which spares booleans of meshes and particles a costly test.
    Outside,
    /// Nothing yet. A search that tests them leaves this as it is if they pass.
    Untested,
    /// Some may be in an opaque solid.
    Inside,
}

impl<S: Simd> Query<S> {
    #[inline(always)]
    pub fn new(simd: S, packet: &RayPacket) -> Self {
        let (near, end) = (packet.near.load(simd), packet.far.load(simd).min(HORIZON));
        Self { rays: BareRays::load(simd, packet), near, end }
    }

    #[inline(always)]
    fn starting_at(&self, near: f32x16<S>) -> Self {
        Self { rays: self.rays.clone(), near, end: self.end }
    }
}

impl<S: Simd> Progress<S> {
    #[inline(always)]
    pub fn new(query: &Query<S>, live: LaneMask) -> Self {
        Self { live, nearest: Nearest::new(&Cursor::start(query.near), query.end) }
    }

    /// Offers the surfaces that are not at the `end` of their rays. Returns the lanes of an
    /// any-hit search whose surface is, which may have missed an earlier one.
    #[inline(always)]
    fn offer_before(
        &mut self,
        end: f32x16<S>,
        wanted: HitKind,
        surface: &Cursor<S>,
        found: LaneMask,
    ) -> LaneMask {
        let at_end = found & surface.has_passed(end);
        self.offer(wanted, surface, found & !at_end);
        if wanted == HitKind::Any { at_end } else { LaneMask::NONE }
    }

    #[inline(always)]
    fn offer(&mut self, wanted: HitKind, surface: &Cursor<S>, found: LaneMask) {
        if wanted == HitKind::Any {
            self.nearest.found |= found;
            self.live &= !found;
        } else {
            self.nearest.offer_object(surface, found);
        }
    }
}

impl<S: Simd> Task<S> {
    /// Where a surface can still matter.
    #[inline(always)]
    fn range(&self) -> [f32x16<S>; 2] {
        [self.query.near, self.progress.nearest.limit]
    }

    /// What is left of the search for some lanes, to be made apart from it with these `rays`.
    #[inline(always)]
    fn branch(&self, rays: &BareRays<S>, live: LaneMask) -> Self {
        let [near, limit] = self.range();
        Self {
            query: Query { rays: rays.clone(), ..self.query },
            progress: Progress { live, nearest: Nearest::new(&Cursor::start(near), limit) },
        }
    }
}

impl<'a> Search<'a> {
    pub fn new(leaves: &'a Leaves, wanted: HitKind, start: &'a Cell<Start>) -> Self {
        Self { leaves, wanted, start, nesting: 0, is_entering: false }
    }

    #[inline(always)]
    pub fn is_bulky(&self, node: &Node) -> bool {
        node.is_bulky(self.leaves) && self.nesting < MOST_NESTED
    }

    /// Takes the `lanes` of each packet to one node.
    #[inline(always)]
    pub fn visit_node<S: Simd>(
        &self,
        simd: S,
        tasks: &mut [Task<S>],
        node: &Node,
        lanes: impl Fn(&Task<S>) -> LaneMask,
    ) {
        let mut visits: ArrayVec<Visit, PACKETS> = ArrayVec::new();
        for (task, packet) in tasks.iter().zip(0..).filter(|(task, _)| task.progress.live.any()) {
            let lanes = task.progress.live & lanes(task);
            if lanes.any() {
                visits.push(Visit { node, packet, lanes });
            }
        }
        self.visit(simd, tasks, &mut visits);
    }

    /// Makes visits, of which each ray has at most one.
    #[simd]
    fn visit<S: Simd>(&self, simd: S, tasks: &mut [Task<S>], visits: &mut [Visit]) {
        let (mut bulky, mut to_meshes) = (0, ArrayVec::<Visit, { PACKETS * LANES }>::new());
        for index in 0..visits.len() {
            let visit @ Visit { node, packet, lanes } = visits[index];
            if !self.is_bulky(node) {
                let Task { query, progress } = &mut tasks[usize::from(packet)];
                self.visit_packet(query, progress, node, lanes);
            } else if self.mesh(node).is_some() {
                to_meshes.push(visit);
            } else {
                visits[bulky] = visit;
                bulky += 1;
            }
        }
        if !to_meshes.is_empty() {
            self.meshes(simd, tasks, &to_meshes);
        }
        let visits = &mut visits[..bulky];
        let place = |visit: &Visit| std::ptr::from_ref(self.destination(visit.node).1).addr();
        if !visits.is_sorted_by_key(place) {
            visits.sort_unstable_by_key(place);
        }
        let inner = Self { nesting: self.nesting + 1, ..*self };
        for visits in visits.chunk_by(|a, b| place(a) == place(b)) {
            let (leaves, root) = self.destination(visits[0].node);
            match (root.leaf(leaves).map(|leaf| &leaf.kind), visits[0].node) {
                (Some(Kind::Spheres(set)), _) => self.set(simd, &set.shells(), tasks, visits),
                (Some(Kind::Ellipsoids(set)), _) => self.set(simd, &set.shells(), tasks, visits),
                (Some(Kind::Capsules(set)), _) => self.set(simd, &set.shells(), tasks, visits),
                (_, Node::Leaf(_)) => {
                    inner.enter(simd, Search { leaves, ..inner }, root, tasks, visits)
                }
                (_, Node::Merge(merge)) => inner.merge(simd, merge, tasks, visits),
                (_, Node::Union(group)) => inner.union(simd, group, tasks, visits),
                (_, Node::Intersection(intersection)) => {
                    inner.trimmed(simd, intersection, tasks, visits)
                }
            }
        }
    }

    /// The leaves and the root of the body that a node places, or else this body's and the node.
    #[inline(always)]
    fn destination<'b>(&self, node: &'b Node) -> (&'a Leaves, &'b Node)
    where
        'a: 'b,
    {
        match node.leaf(self.leaves) {
            Some(Leaf { kind: Kind::Placed(_, body), .. }) => (&body.leaves, &body.root),
            _ => (self.leaves, node),
        }
    }
}
