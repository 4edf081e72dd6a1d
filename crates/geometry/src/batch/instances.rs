//! Takes rays into the instances of one body. Each ray stays in its lane, in the space of the
//! instance that it visits, and all are searched together.

use arrayvec::ArrayVec;
use raytile_math::{LaneMask, simd::*};

use super::{Search, Task, Tasks, Visit};
use crate::{
    body::{Kind, Leaf, Node},
    bvh::PACKETS,
    csg::{Nearest, Seek},
    rays::Spare,
    sets::{self, Inquiry, Kernel},
    trace::Wanted,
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
    pub(super) fn enter<S: Simd>(&self, simd: S, within: Search, root: &Node, tasks: &mut [Task<S>], visits: &[Visit]) {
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
    pub(super) fn set<S: Simd, K: Kernel>(&self, simd: S, kernel: &K, leaf: &Leaf, tasks: &mut [Task<S>], visits: &[Visit]) {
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
        for (entry, Inquiry { rays, hits, .. }) in entries.iter().zip(&inquiries) {
            let (task, found) = (&mut tasks[entry.packet], hits.found());
            if found.is_empty() {
                continue;
            }
            let mut surface = Seek::new(&rays.prepare(), &[]).place(kernel, leaf, self.wanted, hits, &task.query.end);
            surface.id += entry.first_ids;
            let at_end = found & surface.has_passed(task.query.end);
            task.progress.offer(self.wanted, &surface, found & !at_end);
            if at_end.any() && self.wanted == Wanted::Any {
                for visit in visits.iter().filter(|visit| usize::from(visit.packet) == entry.packet) {
                    self.look_sooner(simd, &task.query, &mut task.progress, visit.node, visit.lanes & at_end);
                }
            }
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
        let Some(Leaf { kind: Kind::Placed(placement, _), id, error, .. }) = visit.node.leaf(self.leaves) else {
            unreachable!("the visits are to instances");
        };
        let (simd, packet) = (task.query.rays.simd, usize::from(visit.packet));
        let first_ids = u32x16::splat(simd, *id);
        let place = usize::from(*places[packet % PACKETS].get_or_insert(entries.len() as u8));
        match entries.get_mut(place) {
            Some(entry) => entry.first_ids = visit.lanes.load(simd).select(first_ids, entry.first_ids),
            None => entries.push(Entry { packet, first_ids }),
        }
        (placement.enter(&task.query.rays, *error), place)
    }
}
