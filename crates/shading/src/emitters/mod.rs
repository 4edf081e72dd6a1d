//! Aims rays at glowing surfaces of any shape.

mod panels;
mod proxy;
mod tree;

use raytile_math::{HitPacket, LaneMask, Lanes, RayPacket, Wide3, brightness, gather, simd::*};
use raytile_model::{Emitter, EmitterList, EmitterSurfaces, Material};

use self::{panels::are_panels, proxy::Proxies};
pub(crate) use self::{
    proxy::{ProxyPoint, cluster, point_on},
    tree::{Cluster, LightTree, Receiver},
};

const NONE: u32 = EmitterSurfaces::NONE;

/// Choosing among more than this many leaves too few bits of a number to use it again.
const MOST_FOR_ONE_NUMBER: usize = 256;

/// An emitter that is more than this many times white may be too small to be met by chance.
pub(crate) const BRIGHT: f32 = 32.0;

/// The glowing surfaces of a scene, in a tree.
#[derive(Debug, Default, PartialEq)]
pub struct Emitters {
    tree: LightTree,
    /// In the tree's order.
    emitters: Vec<Emitter>,
    /// By ascending surface.
    surfaces: Vec<EmitterSurfaces>,
    /// For each emitter as it was listed, its place in the tree's order.
    places: Vec<u32>,
    /// The radiance of each, if they are all whole triangles that light any point that sees them.
    panels: Option<Vec<[f32; 3]>>,
    /// For each material, the brightness of its emission.
    glows: Vec<f32>,
    /// Whether a surface without bounds glows, which has no emitter.
    pub(crate) has_endless: bool,
}

/// Directions toward emitters.
pub(crate) struct EmitterSample<S: Simd> {
    pub emitter: u32x16<S>,
    pub direction: Wide3<S>,
    /// No farther than the emitter.
    pub distance: f32x16<S>,
    /// Zero where there is no sample.
    pub density: f32x16<S>,
}

impl Emitters {
    /// Builds the tree on the current rayon pool, for a shutter that is open for `duration`.
    pub fn new(
        EmitterList { emitters, mut surfaces, has_cuts, has_endless }: EmitterList,
        materials: &[Material],
        duration: f32,
    ) -> Self {
        if emitters.is_empty() {
            return Self { has_endless, ..Self::default() };
        }
        let glows: Vec<f32> =
            materials.iter().map(|material| brightness(material.emission)).collect();
        let most = glows.iter().copied().fold(0.0, f32::max);
        let clusters = emitters.iter().map(|emitter| {
            let cluster = cluster(emitter, duration / 2.0);
            Cluster { power: cluster.power * (glows[emitter.material as usize] / most), ..cluster }
        });
        let (tree, order) = LightTree::build(clusters, true);
        let mut places = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&index, place)| places[index as usize] = place);
        surfaces.sort_unstable_by_key(|each| each.surfaces.start);
        let emitters: Vec<Emitter> = order.iter().map(|&index| emitters[index as usize]).collect();
        let radiances = emitters.iter().map(|each| materials[each.material as usize].emission);
        let is_even = emitters.iter().all(|each| !materials[each.material as usize].is_mapped);
        let panels = (!has_cuts && is_even && are_panels(&emitters)).then(|| radiances.collect());
        Self { tree, emitters, surfaces, places, panels, glows, has_endless }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.emitters.is_empty()
    }

    pub(crate) fn material(&self, emitter: usize) -> usize {
        self.emitters[emitter].material as usize
    }

    pub(crate) fn get(&self, emitter: u32) -> &Emitter {
        &self.emitters[emitter as usize]
    }

    /// Each emitter that photons come from, with its brightness.
    pub(crate) fn bright(&self) -> impl Iterator<Item = (u32, f32)> {
        let glows = self.emitters.iter().map(|emitter| self.glows[emitter.material as usize]);
        (0..).zip(glows).filter(|&(_, glow)| glow > BRIGHT)
    }

    /// Those of some `lanes` whose emitter is one that photons come from, and its brightness.
    #[inline(always)]
    pub(crate) fn bright_glows<S: Simd>(
        &self,
        emitter: &u32x16<S>,
        lanes: LaneMask,
    ) -> (LaneMask, f32x16<S>) {
        let lanes = lanes & LaneMask::of(emitter.simd_ne(NONE));
        let [glow] = gather(emitter, lanes, |emitter| [self.glows[self.material(emitter)]]);
        (LaneMask::of(glow.simd_gt(BRIGHT)), glow)
    }

    /// The radiance of these emitters, if a sample's distance is exact and it cannot miss.
    #[inline(always)]
    pub(crate) fn panel_radiance<S: Simd>(
        &self,
        emitter: &u32x16<S>,
        lanes: LaneMask,
    ) -> Option<Wide3<S>> {
        let panels = self.panels.as_ref()?;
        let [x, y, z] = gather(emitter, lanes, |emitter| panels[emitter]);
        Some(Wide3 { x, y, z })
    }

    /// Draws an emitter and a direction toward it, as if it were larger by some `widening`. A large
    /// tree asks for a third number.
    #[inline(always)]
    pub(crate) fn sample<S: Simd>(
        &self,
        at: &Receiver<S>,
        mut random: [f32x16<S>; 2],
        third: impl FnOnce() -> f32x16<S>,
        widening: Option<f32>,
        lanes: LaneMask,
    ) -> EmitterSample<S> {
        let (emitter, probability) = self.tree.sample(at, &mut random[0], lanes);
        if self.emitters.len() > MOST_FOR_ONE_NUMBER {
            random[0] = third();
        }
        let mut proxies = Proxies::new(&self.emitters, &emitter, at, lanes);
        if let Some(factor) = widening {
            proxies = proxies.widened(factor);
        }
        let (direction, distance) = proxies.sample(random);
        let density = probability * proxies.density(direction);
        EmitterSample { emitter, direction, distance, density }
    }

    /// With which [`Self::sample`] draws the directions in which rays have made these hits.
    #[simd]
    pub(crate) fn density<S: Simd>(
        &self,
        simd: S,
        at: &Receiver<S>,
        direction: &Wide3<S>,
        hit: &HitPacket,
        lanes: LaneMask,
    ) -> f32x16<S> {
        let emitter = self.of_hits(hit, at.time, lanes);
        let lanes = lanes & LaneMask::of(emitter.simd_ne(NONE));
        let density = Proxies::new(&self.emitters, &emitter, at, lanes).density(*direction);
        lanes
            .load(simd)
            .select(density * self.tree.probability(at, emitter, lanes), f32x16::splat(simd, 0.0))
    }

    /// With which [`Self::sample`] draws this emitter and this direction, which may well miss it.
    #[simd]
    pub(crate) fn density_of<S: Simd>(
        &self,
        simd: S,
        at: &Receiver<S>,
        emitter: u32x16<S>,
        direction: &Wide3<S>,
        widening: f32,
        lanes: LaneMask,
    ) -> f32x16<S> {
        let proxies = Proxies::new(&self.emitters, &emitter, at, lanes).widened(widening);
        let met = proxies.may_be_met(*direction);
        let density = proxies.density(*direction) * self.tree.probability(at, emitter, met);
        met.load(simd).select(density, f32x16::splat(simd, 0.0))
    }

    /// The rays that have hit the `emitter` that they were aimed at.
    #[inline(always)]
    pub(crate) fn are_met<S: Simd>(
        &self,
        ray: &RayPacket,
        hit: &HitPacket,
        emitter: u32x16<S>,
    ) -> LaneMask {
        let own = self.of_hits(hit, ray.time.load(emitter.token()), hit.found);
        hit.found & LaneMask::of(own.simd_eq(emitter))
    }

    /// The emitter that each hit is on.
    #[inline(always)]
    pub(crate) fn of_hits<S: Simd>(
        &self,
        hit: &HitPacket,
        time: f32x16<S>,
        mut lanes: LaneMask,
    ) -> u32x16<S> {
        let (simd, mut emitters) = (time.token(), Lanes::splat(NONE));
        while let Some((surface, alike)) = lanes.take_alike(&hit.surface.load(simd)) {
            let found = self.surfaces
                [..self.surfaces.partition_point(|each| each.surfaces.start <= surface)]
                .last();
            let Some(EmitterSurfaces { first, offsets, grid, .. }) =
                found.filter(|each| surface < each.surfaces.end)
            else {
                continue;
            };
            for lane in alike.lanes() {
                let part = grid.as_ref().map_or(hit.part[lane] as usize, |grid| {
                    grid.cell(hit.position.lane(lane), time[lane])
                });
                let offset = offsets.as_ref().map_or(0, |offsets| offsets[part]);
                if offset != NONE {
                    emitters[lane] = self.places[(first + offset) as usize];
                }
            }
        }
        emitters.load(simd)
    }
}
