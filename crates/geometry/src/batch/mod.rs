//! Takes a whole batch of packets to the first surfaces of objects.
//!
//! Most nodes are met a packet at a time. *Bulky* ones, which hold a mesh, particles or a crowd of
//! shapes, are met by all the rays that have come to them at once, so that a tree's sweeps are
//! long. Rays that have come to different instances of one body enter it together.

mod booleans;
mod groups;
mod instances;

use arrayvec::ArrayVec;
use raytile_math::{LaneMask, RayPacket, simd::*};

use crate::{
    body::{Kind, Leaf, Node},
    bvh::PACKETS,
    csg::{Cursor, Nearest, Seek},
    rays::{HORIZON, Rays, Spare},
    trace::Wanted,
};

/// Bulky nodes within more than this many others are met a packet at a time, to spare the stack.
const MOST_NESTED: u32 = 8;

/// One packet's search, in some body's space.
pub struct Task<S: Simd> {
    pub rays: Spare<S>,
    pub near: f32x16<S>,
    /// A surface that reaches this far is not in the way, as a ceiling is not for a light in it.
    end: f32x16<S>,
    /// The rays that still look for something.
    pub live: LaneMask,
    pub nearest: Nearest<S>,
}

pub type Tasks<S> = ArrayVec<Task<S>, PACKETS>;

/// Some lanes of a packet, at a node.
#[derive(Clone, Copy)]
pub struct Visit<'a> {
    pub node: &'a Node,
    pub packet: u8,
    pub lanes: LaneMask,
}

/// A search of the nodes of one body.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub leaves: &'a [Leaf],
    pub wanted: Wanted,
    nesting: u32,
}

impl<S: Simd> Task<S> {
    #[inline(always)]
    pub fn new(simd: S, packet: &RayPacket) -> Self {
        let (near, end) = (packet.near.load(simd), packet.far.load(simd).min(HORIZON));
        let nearest = Nearest::new(&Cursor::start(near), end);
        Self { rays: Spare::load(simd, packet), near, end, live: packet.live, nearest }
    }

    /// Where a surface can still matter.
    #[inline(always)]
    pub fn range(&self) -> [f32x16<S>; 2] {
        [self.near, self.nearest.limit]
    }

    /// What is left of the search for some lanes, to be made apart from it.
    #[inline(always)]
    fn branch(&self, live: LaneMask) -> Self {
        let nearest = Nearest::new(&Cursor::start(self.near), self.nearest.limit);
        Self { rays: self.rays.clone(), near: self.near, end: self.end, live, nearest }
    }

    #[inline(always)]
    fn offer(&mut self, wanted: Wanted, surface: &Cursor<S>, found: LaneMask) {
        if wanted == Wanted::Any {
            self.nearest.found |= found;
            self.live &= !found;
        } else {
            self.nearest.offer_object(surface, found);
        }
    }
}

impl<'a> Search<'a> {
    pub fn new(leaves: &'a [Leaf], wanted: Wanted) -> Self {
        Self { leaves, wanted, nesting: 0 }
    }

    #[inline(always)]
    pub fn is_bulky(&self, node: &Node) -> bool {
        node.is_bulky(self.leaves) && self.nesting < MOST_NESTED
    }

    /// Takes some lanes of one packet, prepared as `rays`, to a node.
    #[inline(always)]
    pub fn visit_packet<S: Simd>(&self, task: &mut Task<S>, rays: &Rays<S>, node: &Node, lanes: LaneMask) {
        let (seek, mut surface) = (Seek::new(rays, self.leaves), Cursor::start(task.near));
        let found = seek.first_surface(rays.simd, node, self.wanted, &task.range(), &mut surface, lanes);
        if found.any() {
            let at_end = found & surface.has_passed(task.end);
            task.offer(self.wanted, &surface, found & !at_end);
            if at_end.any() && self.wanted == Wanted::Any {
                self.look_sooner(rays.simd, task, node, at_end);
            }
        }
    }

    /// A surface at the end of a ray need not have been its first.
    #[inline(never)]
    #[simd]
    fn look_sooner<S: Simd>(&self, simd: S, task: &mut Task<S>, node: &Node, lanes: LaneMask) {
        let (rays, mut first) = (&task.rays.prepare(), Cursor::start(task.near));
        let seek = Seek::new(rays, self.leaves);
        let found = seek.first_surface(simd, node, Wanted::Closest, &task.range(), &mut first, lanes);
        task.offer(self.wanted, &first, found & !first.has_passed(task.end));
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
        for (task, packet) in tasks.iter().zip(0..).filter(|(task, _)| task.live.any()) {
            let lanes = task.live & lanes(task);
            if lanes.any() {
                visits.push(Visit { node, packet, lanes });
            }
        }
        self.visit(simd, tasks, &mut visits);
    }

    /// Makes visits, of which each ray has at most one.
    #[simd]
    fn visit<S: Simd>(&self, simd: S, tasks: &mut [Task<S>], visits: &mut [Visit]) {
        let mut bulky = 0;
        for index in 0..visits.len() {
            let visit @ Visit { node, packet, lanes } = visits[index];
            if self.is_bulky(node) {
                visits[bulky] = visit;
                bulky += 1;
            } else {
                let task = &mut tasks[usize::from(packet)];
                self.visit_packet(task, &task.rays.prepare(), node, lanes);
            }
        }
        let visits = &mut visits[..bulky];
        let place = |visit: &Visit| std::ptr::from_ref(self.destination(visit.node).1).addr();
        if !visits.is_sorted_by_key(place) {
            visits.sort_unstable_by_key(place);
        }
        let inner = Self { nesting: self.nesting + 1, ..*self };
        for visits in visits.chunk_by(|a, b| place(a) == place(b)) {
            let (leaves, root) = self.destination(visits[0].node);
            match (root.leaf(leaves), visits[0].node) {
                (Some(leaf @ Leaf { kind: Kind::Triangles(mesh), .. }), _) => {
                    self.set(simd, &**mesh, leaf, tasks, visits);
                }
                (Some(leaf @ Leaf { kind: Kind::Spheres(spheres), .. }), _) => {
                    self.set(simd, &spheres.shells(), leaf, tasks, visits);
                }
                (_, Node::Leaf(_)) => inner.enter(simd, Search { leaves, ..inner }, root, tasks, visits),
                (_, Node::Union(group)) => inner.union(simd, group, tasks, visits),
                (_, Node::Intersection(intersection)) => inner.trimmed(simd, intersection, tasks, visits),
            }
        }
    }

    /// The leaves and the root of the body that a node places, or else this body's and the node.
    #[inline(always)]
    fn destination<'b>(&self, node: &'b Node) -> (&'a [Leaf], &'b Node)
    where
        'a: 'b,
    {
        match node.leaf(self.leaves) {
            Some(Leaf { kind: Kind::Placed(_, body), .. }) => (&body.leaves.all, &body.root),
            _ => (self.leaves, node),
        }
    }
}
