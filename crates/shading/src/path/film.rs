//! Adds the light of paths to their samples.

use raytile_math::{ColorPacket, LANES, LaneMask, Lanes3, Wide3, simd::*};

use crate::direct::add_light;

pub(super) struct Film<'a> {
    pub colors: &'a mut [ColorPacket],
    /// Whether every path is still in its sample's lane.
    pub is_aligned: bool,
}

impl Film<'_> {
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, slots: u32x16<S>, lanes: LaneMask, light: Wide3<S>) {
        if self.is_aligned {
            return add_light(
                slots.token(),
                &mut self.colors[slots[0] as usize / LANES].rgb,
                lanes,
                light,
            );
        }
        let (slots, light) = (slots.to_array(), Lanes3::from(light));
        for lane in lanes.lanes().map(|lane| lane % LANES) {
            let (sum, own) =
                (&mut self.colors[slots[lane] as usize / LANES].rgb, slots[lane] as usize % LANES);
            sum.x[own] += light.x[lane];
            sum.y[own] += light.y[lane];
            sum.z[own] += light.z[lane];
        }
    }

    /// Lets so much of a transparent background show.
    #[inline(always)]
    pub fn uncover<S: Simd>(&mut self, slots: u32x16<S>, lanes: LaneMask, share: f32x16<S>) {
        for lane in lanes.lanes() {
            self.colors[slots[lane] as usize / LANES].alpha[slots[lane] as usize % LANES] -=
                share[lane];
        }
    }
}
