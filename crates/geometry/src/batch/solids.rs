//! Finds what lies ahead of a whole batch in a mesh or particles, for `csg` to make sense of.

use arrayvec::ArrayVec;
use raytile_math::{LaneMask, simd::*};

use super::{Search, Task};
use crate::{
    body::{Kind, Node},
    bvh::PACKETS,
    csg::{Cursor, Outlook, Seek},
    memory::Pool,
    rays::{BareRays, HORIZON},
    sets::{
        self, CROSSINGS, Crossings, Goal, GrainKernel, Grains, SetQuery, Triangles, entry_range,
    },
};

/// Some lanes of a packet that seek the inside of a solid.
pub(super) struct Seeker<S: Simd> {
    pub packet: usize,
    pub lanes: LaneMask,
    /// Where they set out, and where they have got to.
    pub near: f32x16<S>,
    pub cursor: Cursor<S>,
}

pub(super) type Seekers<S> = ArrayVec<Seeker<S>, PACKETS>;

type Queries<S> = ArrayVec<SetQuery<S>, PACKETS>;

/// Seekers on their way to one placed set.
struct Approach<'a, S: Simd> {
    search: &'a Search<'a>,
    solid: &'a Node,
    tasks: &'a [Task<S>],
    seekers: &'a [Seeker<S>],
}

impl Search<'_> {
    /// Lets each seeker that may meet the `solid` go on, with a question that is for that alone.
    #[inline(always)]
    pub(super) fn seek_solid<S: Simd>(
        &self,
        simd: S,
        solid: &Node,
        tasks: &mut [Task<S>],
        seekers: &mut [Seeker<S>],
        mut go_on: impl FnMut(&Seek<S>, &mut Task<S>, &mut Seeker<S>),
    ) {
        if seekers.is_empty() {
            return;
        }
        let (entries, mut lists) = (&mut Queries::new(), Pool::take(&CROSSINGS));
        let (approach, (leaves, root)) =
            (Approach { search: self, solid, tasks, seekers }, self.destination(solid));
        let kind = root.leaf(leaves).map(|leaf| &leaf.kind);
        let is_mesh = matches!(kind, Some(Kind::Triangles(_)));
        match kind {
            Some(Kind::Triangles(mesh)) if mesh.is_closed() => {
                approach.mesh(simd, mesh, entries, &mut lists)
            }
            Some(Kind::Spheres(set)) => approach.grains(simd, &set.solids(), entries),
            Some(Kind::Ellipsoids(set)) => approach.grains(simd, &set.solids(), entries),
            Some(Kind::Capsules(set)) => approach.grains(simd, &set.solids(), entries),
            _ => {}
        }
        for (index, (seeker, crossings)) in seekers.iter_mut().zip(&*lists).enumerate() {
            let entry = entries.get(index).map(|query| &query.hits);
            if entry.is_some_and(|entry| entry.found().is_empty())
                && (!is_mesh || crossings.is_empty())
            {
                continue;
            }
            let (task, outlook) =
                (&mut tasks[seeker.packet], entry.map(|entry| Outlook { entry, crossings }));
            let rays = &task.query.rays.prepare();
            go_on(
                &Seek { outlook: outlook.as_ref(), ..Seek::new(rays, self.leaves) },
                task,
                seeker,
            );
        }
        Pool::put_back(&CROSSINGS, lists);
    }
}

impl<S: Simd> Approach<'_, S> {
    #[inline(never)]
    #[simd]
    fn mesh(
        &self,
        simd: S,
        mesh: &Triangles,
        entries: &mut Queries<S>,
        lists: &mut [Crossings; PACKETS],
    ) {
        let mut within = Queries::new();
        for seeker @ Seeker { cursor, lanes, .. } in self.seekers {
            let (rays, limit) = self.enter(seeker);
            let [approaching, in_bounds] = mesh.approach(&rays.prepare(), cursor, limit, *lanes);
            entries.push(SetQuery::new(&rays, [cursor.upper, *limit], approaching));
            within.push(SetQuery::new(&rays, [cursor.lower(), rays.splat(HORIZON)], in_bounds));
        }
        sets::search(simd, mesh, Goal::Closest, entries);
        sets::search(simd, mesh, Goal::All(lists), &mut within);
    }

    #[inline(never)]
    #[simd]
    fn grains<G: Grains>(&self, simd: S, solids: &GrainKernel<G>, entries: &mut Queries<S>) {
        for seeker in self.seekers {
            let (rays, limit) = self.enter(seeker);
            entries.push(SetQuery::new(&rays, entry_range(&seeker.cursor, limit), seeker.lanes));
        }
        sets::search(simd, solids, Goal::Closest, entries);
    }

    /// A seeker's rays in the set's space, and how far they may go.
    #[inline(always)]
    fn enter(&self, seeker: &Seeker<S>) -> (BareRays<S>, &f32x16<S>) {
        let ((placement, _, error), task) =
            (self.search.instance(self.solid), &self.tasks[seeker.packet]);
        (placement.enter(&task.query.rays, error), &task.progress.nearest.limit)
    }
}
