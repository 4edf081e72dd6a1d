//! Closest-hit and any-hit queries, for batches of any length.

use std::cell::Cell;

use arrayvec::ArrayVec;
use raytile_math::{HitPacket, LaneMask, RayPacket, SimdLevel, dispatch, simd::*};
use raytile_model::Locations;

use crate::{
    Candidates, World,
    batch::{Candidate, Progress, Query, Search, Start, Task, Tasks},
    body::Group,
    bvh::PACKETS,
    cull::{LayerCandidates, MOST_CANDIDATES, beam_of},
    surface::Surfaces,
    trace::HitKind,
};

/// Queries a [`World`], with what is known about the rays.
#[derive(Debug)]
pub struct Tracer<'a, 'b> {
    pub(crate) world: &'a World,
    pub(crate) level: SimdLevel,
    in_beam: Option<&'b Candidates<'a>>,
    start: Cell<Start>,
}

impl<'a, 'b> Tracer<'a, 'b> {
    /// For any rays.
    pub fn new(world: &'a World, level: SimdLevel) -> Self {
        Self { world, level, in_beam: None, start: Cell::new(Start::Untested) }
    }

    /// For rays that can hit nothing outside `in_beam`.
    #[must_use]
    pub fn within(self, in_beam: Option<&'b Candidates<'a>>) -> Self {
        Self { in_beam: in_beam.filter(|in_beam| in_beam.is_narrow()), ..self }
    }

    /// For rays that go on from the hits of this one's, and never through a surface. They are
    /// outside every opaque solid if these were.
    #[must_use]
    pub fn onwards(self) -> Self {
        let start = if self.start.get() == Start::Inside { Start::Inside } else { Start::Outside };
        Self { in_beam: None, start: Cell::new(start), ..self }
    }

    /// Finds the first surface on each live ray. Colours and materials are left to shading, which
    /// works them out from `locations`.
    pub fn closest(
        &self,
        batch: &[RayPacket],
        hits: &mut [HitPacket],
        locations: &mut Locations<'a>,
    ) {
        locations.clear(batch.len());
        for (chunk, (batch, hits)) in
            batch.chunks(PACKETS).zip(hits.chunks_mut(PACKETS)).enumerate()
        {
            dispatch!(self.level, simd => {
                let mut found = ArrayVec::new();
                self.search(simd, batch, HitKind::Closest, &mut found);
                hits[found.len()..batch.len()].iter_mut().for_each(HitPacket::clear);
                Surfaces::new(self.world, locations, chunk * PACKETS).fill(simd, batch, &found, hits);
            });
        }
    }

    /// Finds the live rays that meet any surface.
    pub fn occluded(&self, batch: &[RayPacket], blocked: &mut [LaneMask]) {
        for (batch, blocked) in batch.chunks(PACKETS).zip(blocked.chunks_mut(PACKETS)) {
            blocked[..batch.len()].fill(LaneMask::NONE);
            dispatch!(self.level, simd => {
                let mut found = ArrayVec::new();
                self.search(simd, batch, HitKind::Any, &mut found);
                for (blocked, progress) in blocked.iter_mut().zip(&found) {
                    *blocked = progress.nearest.found;
                }
            });
        }
    }

    /// Searches up to [`PACKETS`] packets, and lists what each has found, unless all is culled.
    #[inline(always)]
    fn search<S: Simd>(
        &self,
        simd: S,
        batch: &[RayPacket],
        wanted: HitKind,
        packets: &mut ArrayVec<Progress<S>, PACKETS>,
    ) {
        let mut culled = Candidates::default();
        let in_beam = match self.in_beam {
            Some(in_beam) => in_beam,
            None => {
                let Some(beam) = beam_of(simd, batch) else { return };
                culled.list(simd, self.world, &beam);
                &culled
            }
        };
        for LayerCandidates { layer, candidates } in &in_beam.0 {
            let search = Search::new(&layer.leaves, wanted, &self.start);
            let mut bulky: ArrayVec<Candidate, MOST_CANDIDATES> = ArrayVec::new();
            // Floors and walls are listed first, and are cheapest where something has hidden them.
            for &candidate in candidates.iter().rev() {
                if self.in_beam.is_none() && candidate.node.is_behind(simd, &layer.leaves, batch) {
                    continue;
                }
                begin(simd, batch, packets);
                if !search.is_bulky(candidate.node) {
                    search.visit_simple(simd, batch, packets, candidate);
                } else if search.needs_no_walk(candidate.node) {
                    search.visit_lone_set(simd, batch, packets, candidate.node);
                } else {
                    bulky.push(candidate);
                }
            }
            let is_done = match bulky[..] {
                [] => !candidates.is_empty(),
                [Candidate { node, .. }] => search.visit_lone_set(simd, batch, packets, node),
                _ => false,
            };
            if !is_done {
                begin(simd, batch, packets);
                search_bulky(simd, &search, &layer.objects, &bulky, batch, packets);
            }
        }
    }
}

/// Gives each packet its progress, if it has none yet. Many batches never need any.
#[inline(always)]
fn begin<S: Simd>(simd: S, batch: &[RayPacket], packets: &mut ArrayVec<Progress<S>, PACKETS>) {
    for packet in &batch[packets.len()..] {
        packets.push(Progress::new(&Query::new(simd, packet), packet.live));
    }
}

/// Takes a batch to some bulky objects, or if there are none to all of a group.
#[inline(never)]
#[simd]
fn search_bulky<S: Simd>(
    simd: S,
    search: &Search,
    group: &Group,
    bulky: &[Candidate],
    batch: &[RayPacket],
    packets: &mut [Progress<S>],
) {
    let mut tasks = Tasks::new();
    for packet in batch {
        let query = Query::new(simd, packet);
        tasks.push(Task { progress: Progress::new(&query, LaneMask::NONE), query });
    }
    // A copy would go by way of the stack, and stall there.
    let mut trade = {
        #[inline(always)]
        |tasks: &mut [Task<S>]| {
            for (progress, task) in packets.iter_mut().zip(tasks) {
                std::mem::swap(progress, &mut task.progress);
            }
        }
    };
    trade(&mut tasks);
    if bulky.is_empty() {
        search.group(simd, group, &mut tasks);
    }
    for &Candidate { node, member } in bulky {
        match member {
            Some(member) => search.visit_member(simd, &mut tasks, member),
            None => search.visit_node(simd, &mut tasks, node, |_| LaneMask::ALL),
        }
    }
    trade(&mut tasks);
}
