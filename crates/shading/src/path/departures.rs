//! Where each path last left a broad lobe, to tell whether the detour or a scout went its way.
//! Few are ever read, so the queue is spared them.

use raytile_math::{LANES, LaneMask, Lanes3, Wide3, gather, simd::*};

use super::queue::Paths;
use crate::{
    caustics::{Caustics, Points},
    emitters::Receiver,
};

#[derive(Debug, Default)]
pub(super) struct Departures {
    /// If there is a detour.
    pub of_paths: Notes,
    pub of_scouts: Notes,
    /// Those of paths as they are at mid-shutter, unless there are maps.
    pub at_rest: Notes,
}

/// For each slot, a position, a normal and a direction. Empty if none are needed.
#[derive(Debug, Default)]
pub(super) struct Notes(Vec<[[f32; 3]; 3]>);

impl Departures {
    pub fn reset(&mut self, caustics: &Caustics, packets: usize) {
        let (has_detour, is_unbiased) = (caustics.detour.is_some(), caustics.maps.is_none());
        let Self { of_paths, of_scouts, at_rest } = self;
        for (notes, are_needed) in
            [(of_paths, has_detour), (of_scouts, has_detour), (at_rest, is_unbiased)]
        {
            let count = if are_needed { notes.0.len().max(packets * LANES) } else { 0 };
            notes.0.resize(count, Default::default());
        }
    }

    /// Notes that some `lanes` of paths have left their `points` in a `direction`.
    #[inline(always)]
    pub fn note<S: Simd>(
        &mut self,
        paths: &Paths<S>,
        points: &Points,
        direction: Wide3<S>,
        lanes: LaneMask,
    ) {
        self.of_paths.note(paths.slot, &paths.vertex, direction, lanes);
        let at = &points.receiver(paths.slot.token());
        self.at_rest.note(paths.slot, at, points.turned(direction, -1.0), lanes);
    }
}

impl Notes {
    #[inline(always)]
    pub fn note<S: Simd>(
        &mut self,
        slots: u32x16<S>,
        from: &Receiver<S>,
        direction: Wide3<S>,
        lanes: LaneMask,
    ) {
        if self.0.is_empty() {
            return;
        }
        let vectors: [Lanes3; 3] = [from.position.into(), from.normal.into(), direction.into()];
        for lane in lanes.lanes() {
            self.0[slots[lane] as usize] = vectors.each_ref().map(|vector| vector.lane(lane));
        }
    }

    #[inline(always)]
    pub fn of<S: Simd>(
        &self,
        slots: &u32x16<S>,
        time: f32x16<S>,
        lanes: LaneMask,
    ) -> (Receiver<S>, Wide3<S>) {
        let [x, y, z, nx, ny, nz, dx, dy, dz] = gather(slots, lanes, |slot| {
            std::array::from_fn(|row| self.0[slot].as_flattened()[row])
        });
        let (position, normal) = (Wide3 { x, y, z }, Wide3 { x: nx, y: ny, z: nz });
        (Receiver { position, normal, time }, Wide3 { x: dx, y: dy, z: dz })
    }
}
