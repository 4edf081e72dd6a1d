//! Where each path last left a broad lobe, to tell whether a detour from there went its way.

use raytile_math::{LANES, LaneMask, Lanes3, Wide3, gather, simd::*};

use crate::emitters::Receiver;

/// For each slot, a position, a normal and a direction. Few are ever read, so the queue is spared them.
#[derive(Debug, Default)]
pub(super) struct Departures(Vec<[[f32; 3]; 3]>);

impl Departures {
    pub fn reserve(&mut self, packets: usize) {
        self.0.resize(self.0.len().max(packets * LANES), Default::default());
    }

    #[inline(always)]
    pub fn note<S: Simd>(
        &mut self,
        slots: u32x16<S>,
        from: &Receiver<S>,
        direction: Wide3<S>,
        lanes: LaneMask,
    ) {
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
