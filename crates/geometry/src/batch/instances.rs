//! Takes rays into the instances of one body. Each ray stays in its lane, in the space of the
//! instance that it visits, and all are searched together.

use arrayvec::ArrayVec;
use raytile_math::{LaneMask, RayPacket, simd::*};

use super::{Progress, Query, Search, Task, Tasks, Visit};
use crate::{
    body::{Kind, Leaf, Node},
    bvh::PACKETS,
    csg::{Nearest, Seek},
    placement::Placement,
    rays::BareRays,
    sets::{self, Grains, Kernel, SetQuery},
};

/// A packet that has some rays in instances.
struct Admission<S: Simd> {
    packet: usize,
    /// The number of the first surface of each ray's instance.
    first_ids: u32x16<S>,
}

type Admissions<S> = ArrayVec<Admission<S>, PACKETS>;

impl Search<'_> {
    #[simd]
    pub(super) fn enter<S: Simd>(
        &self,
        simd: S,
        within: Search,
        root: &Node,
        tasks: &mut [Task<S>],
        visits: &[Visit],
    ) {
        let (mut inner, mut admissions, mut places) =
            (Tasks::new(), Admissions::new(), [None; PACKETS]);
        for visit in visits {
            let task = &tasks[usize::from(visit.packet)];
            let (rays, place) = self.admit(task, visit, &mut admissions, &mut places);
            if let Some(own) = inner.get_mut(place) {
                own.query.rays.update(&rays, visit.lanes);
                own.progress.live |= visit.lanes;
            } else {
                inner.push(task.branch(&rays, visit.lanes));
            }
        }
        within.visit_node(simd, &mut inner, root, |_| LaneMask::ALL);
        for (admission, own) in admissions.iter().zip(&mut inner) {
            let Nearest { cursor, found, .. } = &mut own.progress.nearest;
            cursor.id += admission.first_ids;
            tasks[admission.packet].progress.offer(self.wanted, cursor, *found);
        }
    }

    /// As [`Self::enter`] where the whole body is the set in `leaf`, as every set is.
    #[simd]
    pub(super) fn set<S: Simd, K: Kernel>(
        &self,
        simd: S,
        kernel: &K,
        leaf: &Leaf,
        tasks: &mut [Task<S>],
        visits: &[Visit],
    ) {
        let mut queries: ArrayVec<SetQuery<S>, PACKETS> = ArrayVec::new();
        let (mut admissions, mut places) = (Admissions::new(), [None; PACKETS]);
        for visit in visits {
            let task = &tasks[usize::from(visit.packet)];
            let (rays, place) = self.admit(task, visit, &mut admissions, &mut places);
            if let Some(own) = queries.get_mut(place) {
                own.rays.update(&rays, visit.lanes);
                own.live |= visit.lanes;
            } else {
                queries.push(SetQuery::new(&rays, task.range(), visit.lanes));
            }
        }
        sets::search(simd, kernel, self.wanted.into(), &mut queries);
        for (admission, set_query) in admissions.iter().zip(&queries) {
            let Task { query, progress } = &mut tasks[admission.packet];
            let doubtful =
                self.accept_hits(kernel, leaf, set_query, admission.first_ids, query.end, progress);
            if doubtful.any() {
                for visit in
                    visits.iter().filter(|visit| usize::from(visit.packet) == admission.packet)
                {
                    self.retrace_closest(simd, query, progress, visit.node, visit.lanes & doubtful);
                }
            }
        }
    }

    /// Whether a bulky node is one placed mesh of so few triangles that no packet walks its tree.
    #[inline(always)]
    pub fn needs_no_walk(&self, node: &Node) -> bool {
        let (leaves, root) = self.destination(node);
        matches!(root.leaf(leaves), Some(Leaf { kind: Kind::Triangles(set), .. }) if set.few().is_some_and(|few| few.beat_frustums(PACKETS)))
    }

    /// Takes every packet to a node that is one placed set, with no tasks to keep. Returns false,
    /// and does nothing, if it is any other node.
    #[inline(always)]
    pub fn visit_lone_set<S: Simd>(
        &self,
        simd: S,
        batch: &[RayPacket],
        packets: &mut [Progress<S>],
        node: &Node,
    ) -> bool {
        let (leaves, root) = self.destination(node);
        match root.leaf(leaves) {
            Some(leaf @ Leaf { kind: Kind::Triangles(mesh), .. }) => {
                self.lone_set(simd, &**mesh, leaf, batch, packets, node)
            }
            Some(leaf @ Leaf { kind: Kind::Spheres(set), .. }) => {
                self.lone_set(simd, &set.shells(), leaf, batch, packets, node)
            }
            Some(leaf @ Leaf { kind: Kind::Ellipsoids(set), .. }) => {
                self.lone_set(simd, &set.shells(), leaf, batch, packets, node)
            }
            Some(leaf @ Leaf { kind: Kind::Capsules(set), .. }) => {
                self.lone_set(simd, &set.shells(), leaf, batch, packets, node)
            }
            _ => return false,
        }
        true
    }

    #[inline(never)]
    #[simd]
    fn lone_set<S: Simd, K: Kernel>(
        &self,
        simd: S,
        kernel: &K,
        leaf: &Leaf,
        batch: &[RayPacket],
        packets: &mut [Progress<S>],
        node: &Node,
    ) {
        let (placement, id, error) = self.instance(node);
        let mut queries: ArrayVec<SetQuery<S>, PACKETS> = ArrayVec::new();
        for (packet, progress) in batch.iter().zip(&*packets) {
            let Query { rays, near, .. } = Query::new(simd, packet);
            queries.push(SetQuery::new(
                &placement.enter(&rays, error),
                [near, progress.nearest.limit],
                progress.live,
            ));
        }
        sets::search(simd, kernel, self.wanted.into(), &mut queries);
        for ((packet, progress), set_query) in batch.iter().zip(packets).zip(&queries) {
            let end = Query::new(simd, packet).end;
            let doubtful =
                self.accept_hits(kernel, leaf, set_query, u32x16::splat(simd, id), end, progress);
            if doubtful.any() {
                self.retrace_closest(simd, &Query::new(simd, packet), progress, node, doubtful);
            }
        }
    }

    /// Offers a packet what a set has answered. Returns the lanes that have to be retraced.
    #[inline(always)]
    fn accept_hits<S: Simd>(
        &self,
        kernel: &impl Kernel,
        leaf: &Leaf,
        SetQuery { rays, hits, .. }: &SetQuery<S>,
        first_ids: u32x16<S>,
        end: f32x16<S>,
        progress: &mut Progress<S>,
    ) -> LaneMask {
        if hits.found().is_empty() {
            return LaneMask::NONE;
        }
        let mut surface =
            Seek::new(&rays.prepare(), self.leaves).place(kernel, leaf, self.wanted, hits, &end);
        surface.id += first_ids;
        if self.is_entering {
            surface.leaving = LaneMask::NONE;
        }
        progress.offer_before(end, self.wanted, &surface, hits.found())
    }

    /// An instance's placement, the number of its first surface, and its error.
    #[inline(always)]
    pub(super) fn instance(&self, node: &Node) -> (&Placement, u32, f32) {
        match node.leaf(self.leaves) {
            Some(Leaf { kind: Kind::Placed(placement, _), id, error, .. }) => {
                (placement, *id, *error)
            }
            _ => unreachable!("the node is an instance"),
        }
    }

    /// Notes a visit to an instance. Returns the rays there, and the place of the packet's admission.
    #[inline(always)]
    fn admit<S: Simd>(
        &self,
        task: &Task<S>,
        visit: &Visit,
        admissions: &mut Admissions<S>,
        places: &mut [Option<u8>; PACKETS],
    ) -> (BareRays<S>, usize) {
        let (placement, id, error) = self.instance(visit.node);
        let (simd, packet) = (task.query.rays.simd, usize::from(visit.packet));
        let first_ids = u32x16::splat(simd, id);
        let place = usize::from(*places[packet % PACKETS].get_or_insert(admissions.len() as u8));
        match admissions.get_mut(place) {
            Some(admission) => {
                admission.first_ids = visit.lanes.load(simd).select(first_ids, admission.first_ids)
            }
            None => admissions.push(Admission { packet, first_ids }),
        }
        (placement.enter(&task.query.rays, error), place)
    }
}
