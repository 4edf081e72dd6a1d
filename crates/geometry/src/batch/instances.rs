//! Takes rays into the instances of one body. Each ray stays in its lane, in the space of the
//! instance that it visits, and all are searched together.

use arrayvec::ArrayVec;
use raytile_math::{LANES, LaneMask, RayPacket, simd::*};

use super::{Progress, Query, Search, Task, Tasks, Visit};
use crate::{
    body::{Kind, Leaf, Node},
    bvh::{PACKETS, Trees},
    csg::{Cursor, Nearest, Seek},
    placement::Placement,
    rays::BareRays,
    sets::{self, Choice, Grains, Kernel, Meshes, SetQuery, Triangles},
};

/// A packet that has some rays in instances.
struct Admission<S: Simd> {
    packet: usize,
    /// The number of the first surface of each ray's instance.
    first_ids: u32x16<S>,
}

type Admissions<S> = ArrayVec<Admission<S>, PACKETS>;

/// Numbers the packets that make visits, in the order of their first ones.
#[derive(Default)]
struct Places {
    places: [Option<u8>; PACKETS],
    count: u8,
}

impl Places {
    #[inline(always)]
    fn of(&mut self, visit: &Visit) -> usize {
        let place = *self.places[usize::from(visit.packet) % PACKETS].get_or_insert(self.count);
        self.count = self.count.max(place + 1);
        place.into()
    }
}

impl<'a> Search<'a> {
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
            (Tasks::new(), Admissions::new(), Places::default());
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

    /// As [`Self::enter`] for bodies that are each one mesh. They need not be the same.
    #[inline(never)]
    #[simd]
    pub(super) fn meshes<S: Simd>(&self, simd: S, tasks: &mut [Task<S>], visits: &[Visit]) {
        let mesh = |visit: &Visit| self.mesh(visit.node).expect("the visit is to a mesh");
        let first = mesh(&visits[0]);
        if visits.iter().all(|visit| std::ptr::eq(mesh(visit), first)) {
            return self.set(simd, first, tasks, visits);
        }
        let (mut meshes, mut places) = (Meshes::new(first), Places::default());
        for visit in visits {
            meshes.choose(places.of(visit), visit.lanes, mesh(visit));
        }
        self.set(simd, &meshes, tasks, visits);
    }

    /// As [`Self::enter`] where the whole body is a set, as every set is.
    #[simd]
    pub(super) fn set<'b, S: Simd, C: Choice<'b>>(
        &self,
        simd: S,
        choice: C,
        tasks: &mut [Task<S>],
        visits: &[Visit],
    ) {
        let mut queries: ArrayVec<SetQuery<S>, PACKETS> = ArrayVec::new();
        let (mut admissions, mut places) = (Admissions::new(), Places::default());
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
        sets::search(simd, choice, self.wanted.into(), &mut queries);
        let (mut taken, mut doubtful) = ([LaneMask::NONE; PACKETS], [LaneMask::NONE; PACKETS]);
        for visit in visits {
            let (Task { query, progress }, place) =
                (&mut tasks[usize::from(visit.packet)], places.of(visit));
            let set_query = &queries[place];
            let pending = set_query.hits.found() & !taken[place];
            if let Some(lane) = (pending & visit.lanes).lanes().next() {
                // The first visit to a set takes the hits of all the packet's visits to it.
                let alike =
                    if choice.trees().is_shared(place) { LaneMask::ALL } else { visit.lanes };
                let (kernel, lanes) = (choice.of_ray(place * LANES + lane), pending & alike);
                taken[place] |= lanes;
                let mut surface = self.surface(kernel, visit.node, set_query, lanes, query.end);
                surface.id += admissions[place].first_ids;
                doubtful[place] |= progress.offer_before(query.end, self.wanted, &surface, lanes);
            }
            if (doubtful[place] & visit.lanes).any() {
                self.retrace_closest(
                    simd,
                    query,
                    progress,
                    visit.node,
                    doubtful[place] & visit.lanes,
                );
            }
        }
    }

    /// The mesh that a node places, if that is all of the body.
    #[inline(always)]
    pub(super) fn mesh(&self, node: &Node) -> Option<&'a Triangles> {
        let (leaves, root) = self.destination(node);
        let Kind::Triangles(mesh) = &root.leaf(leaves)?.kind else { return None };
        Some(mesh)
    }

    /// Whether a bulky node is one placed mesh of so few triangles that no packet walks its tree.
    #[inline(always)]
    pub fn needs_no_walk(&self, node: &Node) -> bool {
        self.mesh(node).and_then(Kernel::few).is_some_and(|few| few.beat_frustums(PACKETS))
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
        match root.leaf(leaves).map(|leaf| &leaf.kind) {
            Some(Kind::Triangles(mesh)) => self.lone_set(simd, &**mesh, batch, packets, node),
            Some(Kind::Spheres(set)) => self.lone_set(simd, &set.shells(), batch, packets, node),
            Some(Kind::Ellipsoids(set)) => self.lone_set(simd, &set.shells(), batch, packets, node),
            Some(Kind::Capsules(set)) => self.lone_set(simd, &set.shells(), batch, packets, node),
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
            let (found, end) = (set_query.hits.found(), Query::new(simd, packet).end);
            if found.is_empty() {
                continue;
            }
            let mut surface = self.surface(kernel, node, set_query, found, end);
            surface.id += id;
            let doubtful = progress.offer_before(end, self.wanted, &surface, found);
            if doubtful.any() {
                self.retrace_closest(simd, &Query::new(simd, packet), progress, node, doubtful);
            }
        }
    }

    /// Where some `lanes` have hit the set that a node places.
    #[inline(always)]
    fn surface<S: Simd>(
        &self,
        kernel: &impl Kernel,
        node: &Node,
        SetQuery { rays, hits, .. }: &SetQuery<S>,
        lanes: LaneMask,
        end: f32x16<S>,
    ) -> Cursor<S> {
        let (leaves, root) = self.destination(node);
        let (leaf, rays) = (root.leaf(leaves).expect("a set is a leaf"), &rays.prepare());
        let mut surface =
            Seek::new(rays, leaves).place(kernel, leaf, self.wanted, hits, lanes, &end);
        if self.is_entering {
            surface.leaving = LaneMask::NONE;
        }
        surface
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
        places: &mut Places,
    ) -> (BareRays<S>, usize) {
        let (placement, id, error) = self.instance(visit.node);
        let (simd, packet) = (task.query.rays.simd, usize::from(visit.packet));
        let first_ids = u32x16::splat(simd, id);
        let place = places.of(visit);
        match admissions.get_mut(place) {
            Some(admission) => {
                admission.first_ids = visit.lanes.load(simd).select(first_ids, admission.first_ids)
            }
            None => admissions.push(Admission { packet, first_ids }),
        }
        (placement.enter(&task.query.rays, error), place)
    }
}
