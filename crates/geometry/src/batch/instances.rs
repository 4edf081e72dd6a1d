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
    rays::Spare,
    sets::{self, Inquiry, Kernel},
};

/// A packet that has some rays in instances.
struct Entry<S: Simd> {
    packet: usize,
    /// The number of the first surface of each ray's instance.
    first_ids: u32x16<S>,
}

type Entries<S> = ArrayVec<Entry<S>, PACKETS>;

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
        let (mut inner, mut entries, mut places) = (Tasks::new(), Entries::new(), [None; PACKETS]);
        for visit in visits {
            let task = &tasks[usize::from(visit.packet)];
            let (rays, place) = self.admit(task, visit, &mut entries, &mut places);
            if let Some(own) = inner.get_mut(place) {
                own.query.rays = Spare::select(visit.lanes.load(simd), &rays, &own.query.rays);
                own.progress.live |= visit.lanes;
            } else {
                inner.push(task.branch(&rays, visit.lanes));
            }
        }
        within.visit_node(simd, &mut inner, root, |_| LaneMask::ALL);
        for (entry, own) in entries.iter().zip(&mut inner) {
            let Nearest { cursor, found, .. } = &mut own.progress.nearest;
            cursor.id += entry.first_ids;
            tasks[entry.packet].progress.offer(self.wanted, cursor, *found);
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
        let mut inquiries: ArrayVec<Inquiry<S>, PACKETS> = ArrayVec::new();
        let (mut entries, mut places) = (Entries::new(), [None; PACKETS]);
        for visit in visits {
            let task = &tasks[usize::from(visit.packet)];
            let (rays, place) = self.admit(task, visit, &mut entries, &mut places);
            if let Some(own) = inquiries.get_mut(place) {
                own.rays = Spare::select(visit.lanes.load(simd), &rays, &own.rays);
                own.live |= visit.lanes;
            } else {
                inquiries.push(Inquiry::new(&rays, task.range(), visit.lanes));
            }
        }
        sets::search(simd, kernel, self.wanted.into(), &mut inquiries);
        for (entry, inquiry) in entries.iter().zip(&inquiries) {
            let Task { query, progress } = &mut tasks[entry.packet];
            let doubtful =
                self.accept_hits((kernel, leaf), inquiry, entry.first_ids, query.end, progress);
            if doubtful.any() {
                for visit in visits.iter().filter(|visit| usize::from(visit.packet) == entry.packet)
                {
                    self.look_sooner(simd, query, progress, visit.node, visit.lanes & doubtful);
                }
            }
        }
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
            Some(leaf @ Leaf { kind: Kind::Spheres(spheres), .. }) => {
                self.lone_set(simd, &spheres.shells(), leaf, batch, packets, node)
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
        let mut inquiries: ArrayVec<Inquiry<S>, PACKETS> = ArrayVec::new();
        for (packet, progress) in batch.iter().zip(&*packets) {
            let Query { rays, near, .. } = Query::new(simd, packet);
            inquiries.push(Inquiry::new(
                &placement.enter(&rays, error),
                [near, progress.nearest.limit],
                progress.live,
            ));
        }
        sets::search(simd, kernel, self.wanted.into(), &mut inquiries);
        for ((packet, progress), inquiry) in batch.iter().zip(packets).zip(&inquiries) {
            let end = Query::new(simd, packet).end;
            let doubtful =
                self.accept_hits((kernel, leaf), inquiry, u32x16::splat(simd, id), end, progress);
            if doubtful.any() {
                self.look_sooner(simd, &Query::new(simd, packet), progress, node, doubtful);
            }
        }
    }

    /// Offers a packet what a set has answered. Returns the lanes that have to look sooner.
    #[inline(always)]
    fn accept_hits<S: Simd>(
        &self,
        (kernel, leaf): (&impl Kernel, &Leaf),
        Inquiry { rays, hits, .. }: &Inquiry<S>,
        first_ids: u32x16<S>,
        end: f32x16<S>,
        progress: &mut Progress<S>,
    ) -> LaneMask {
        if hits.found().is_empty() {
            return LaneMask::NONE;
        }
        let mut surface =
            Seek::new(&rays.prepare(), &[]).place(kernel, leaf, self.wanted, hits, &end);
        surface.id += first_ids;
        if self.is_entering {
            surface.leaving = LaneMask::NONE;
        }
        progress.offer_before(end, self.wanted, &surface, hits.found())
    }

    /// An instance's placement, the number of its first surface, and its error.
    #[inline(always)]
    fn instance(&self, node: &Node) -> (&Placement, u32, f32) {
        match node.leaf(self.leaves) {
            Some(Leaf { kind: Kind::Placed(placement, _), id, error, .. }) => {
                (placement, *id, *error)
            }
            _ => unreachable!("the node is an instance"),
        }
    }

    /// Notes a visit to an instance. Returns the rays there, and the place of the packet's entry.
    #[inline(always)]
    fn admit<S: Simd>(
        &self,
        task: &Task<S>,
        visit: &Visit,
        entries: &mut Entries<S>,
        places: &mut [Option<u8>; PACKETS],
    ) -> (Spare<S>, usize) {
        let (placement, id, error) = self.instance(visit.node);
        let (simd, packet) = (task.query.rays.simd, usize::from(visit.packet));
        let first_ids = u32x16::splat(simd, id);
        let place = usize::from(*places[packet % PACKETS].get_or_insert(entries.len() as u8));
        match entries.get_mut(place) {
            Some(entry) => {
                entry.first_ids = visit.lanes.load(simd).select(first_ids, entry.first_ids)
            }
            None => entries.push(Entry { packet, first_ids }),
        }
        (placement.enter(&task.query.rays, error), place)
    }
}
