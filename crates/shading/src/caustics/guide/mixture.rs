//! The beams that reach sixteen points.

use raytile_math::{LANES, LaneMask, Lanes, Wide3, simd::*};

use super::{
    beam::{Beams, NUMBERS},
    cells::{Cell, Cells, MOST_PAGES, Page},
};
use crate::{bsdf::BroadLobes, emitters::Receiver, warp::mean};

/// Scouts bring up to this many times the radiance that the beams have.
const TRUST: f32 = 64.0;

/// They bring no more than for this irradiance, since few samples meet a focus and many photons do.
const FOCUSED: f32 = 32.0;

/// A beam's directions are taken to have a mean of this length, and a surface to scatter at least so
/// much of them, since its axis only stands for them.
const AXIS_LENGTH: f32 = 0.97;
const LEAST_VALUE: f32 = 0.01;

pub(crate) struct Mixture<'a, S: Simd> {
    at: &'a Receiver<S>,
    cells: [Option<&'a Cell>; LANES],
    /// About how much light their beams may bring.
    pub light: f32x16<S>,
    gloss: Option<(&'a BroadLobes<S>, LaneMask)>,
}

/// What beams make of some directions and routes.
pub(crate) struct Foresight<S: Simd> {
    /// With which they draw those.
    pub density: f32x16<S>,
    /// About that which comes so, before glass takes its share.
    pub radiance: f32x16<S>,
    /// The irradiance from all directions.
    pub light: f32x16<S>,
}

impl<S: Simd> Foresight<S> {
    /// The most radiance that scouts find without sparkles.
    #[inline(always)]
    pub fn foreseen(&self) -> f32x16<S> {
        self.radiance * (self.light.recip() * FOCUSED).min(1.0) * TRUST
    }
}

impl<'a, S: Simd> Mixture<'a, S> {
    #[inline(always)]
    pub(super) fn new(all: &'a Cells, at: &'a Receiver<S>, mut lanes: LaneMask) -> Self {
        let (simd, mut cells) = (at.time.token(), [None; LANES]);
        let mut light = f32x16::splat(simd, 0.0);
        while lanes.any() {
            let (alike, cell) = all.of_first(at.position, lanes);
            lanes &= !alike;
            let Some(cell) = cell else { continue };
            light = alike.load(simd).select(f32x16::splat(simd, cell.light), light);
            alike.lanes().for_each(|lane| cells[lane] = Some(cell));
        }
        Self { at, cells, light, gloss: None }
    }

    /// Some `lanes` then draw beams by how much of each their `lobes` scatter, and not by light alone.
    #[inline(always)]
    pub fn seen_in(self, lobes: &'a BroadLobes<S>, lanes: LaneMask) -> Self {
        Self { gloss: Some((lobes, lanes)), ..self }
    }

    /// Draws a direction and a route for those of some `lanes` that any beam reaches.
    #[simd]
    pub fn sample(
        &self,
        simd: S,
        [mut area, turns]: [f32x16<S>; 2],
        lanes: &mut LaneMask,
    ) -> (Wide3<S>, u32x16<S>) {
        let (mut chosen, mut routes) = ([Lanes::splat(1.0); NUMBERS], Lanes::splat(0));
        let mut weights = [Lanes::splat(0.0); MOST_PAGES];
        for lane in lanes.lanes() {
            let (pages, at, mut sum) = (self.pages(lane), &self.point(lane), 0.0);
            for (page, weights) in pages.iter().zip(&mut weights) {
                let beams = &Beams::load(simd, &page.numbers);
                let own = self.weigh(lane, beams, beams.light_at(at));
                (*weights, sum) = (own.into(), sum + own.reduce_sum());
            }
            if sum <= 0.0 {
                *lanes &= !LaneMask::only(lane);
                continue;
            }
            let (mut left, mut beam, mut within) = (area[lane] * sum, 0, 0.0);
            for (page, weights) in weights[..pages.len()].iter().enumerate() {
                for (slot, &weight) in weights.iter().enumerate() {
                    let is_met = (left >= 0.0) & (weight > 0.0);
                    (beam, within) =
                        if is_met { (page * LANES + slot, left) } else { (beam, within) };
                    left -= weight;
                }
            }
            let (page, slot) = (&pages[beam / LANES], beam % LANES);
            area[lane] = (within / weights[beam / LANES][slot]).min(1.0 - f32::EPSILON);
            chosen.iter_mut().zip(&page.numbers).for_each(|(row, all)| row[lane] = all[slot]);
            routes[lane] = page.routes[slot];
        }
        let Receiver { position, time, .. } = *self.at;
        (Beams::load(simd, &chosen).sample(position, time, [area, turns]), routes.load(simd))
    }

    /// For light that comes to some `lanes` from a direction, by a route.
    #[simd]
    pub fn foresee(
        &self,
        simd: S,
        direction: &Wide3<S>,
        route: &u32x16<S>,
        lanes: LaneMask,
    ) -> Foresight<S> {
        let (zero, mut sums) = (f32x16::splat(simd, 0.0), [Lanes::splat(0.0); 4]);
        for lane in lanes.lanes() {
            let (at, direction) = (&self.point(lane), Wide3::splat(simd, direction.lane(lane)));
            let [mut light, mut weight, mut radiance, mut density] = [zero; 4];
            for page in self.pages(lane) {
                let beams = &Beams::load(simd, &page.numbers);
                let (lights, all) =
                    (beams.light_at(at), beams.density(at.position, at.time, direction));
                let own = page.routes.load(simd).simd_eq(route[lane]).select(all, zero);
                let weights = self.weigh(lane, beams, lights);
                (light, weight) = (light + lights, weight + weights);
                (radiance, density) =
                    (radiance + own * lights * beams.rarity, density + own * weights);
            }
            for (sums, own) in sums.iter_mut().zip([light, weight, radiance, density]) {
                sums[lane] = own.reduce_sum();
            }
        }
        let [light, weight, radiance, density] = &sums;
        Foresight {
            density: density.load(simd) / weight.load(simd).max(f32::MIN_POSITIVE),
            radiance: radiance.load(simd),
            light: light.load(simd),
        }
    }

    #[inline(always)]
    fn pages(&self, lane: usize) -> &[Page] {
        self.cells[lane].map_or(&[], |cell| &cell.pages)
    }

    /// That of one lane, in all.
    #[inline(always)]
    fn point(&self, lane: usize) -> Receiver<S> {
        let (Receiver { position, normal, time }, simd) = (self.at, self.light.token());
        Receiver {
            position: Wide3::splat(simd, position.lane(lane)),
            normal: Wide3::splat(simd, normal.lane(lane)),
            time: f32x16::splat(simd, time[lane]),
        }
    }

    /// In proportion to which a lane draws `beams` that bring it these `lights`.
    #[inline(always)]
    fn weigh(&self, lane: usize, beams: &Beams<S>, lights: f32x16<S>) -> f32x16<S> {
        let Some((lobes, _)) = self.gloss.filter(|gloss| gloss.1.contains(lane)) else {
            return lights;
        };
        mean(lobes.of_lane(lane).value(beams.axis * AXIS_LENGTH)).max(LEAST_VALUE) * lights
    }
}
