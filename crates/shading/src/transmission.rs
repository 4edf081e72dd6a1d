//! The shadows of glass and translucent surfaces.

use raytile_math::{HitPacket, LaneMask, Lanes, RayPacket, Wide3, simd::*};

use crate::{
    Tracer,
    buffer::Buffer,
    glass::Media,
    interaction::Interaction,
    materials::MaterialTable,
    optics::{fresnel, incidence_cosine, pane},
    shadow::ShadowRays,
    warp::{grey, lerp, peak},
    wave::{FAINT, MAX_CROSSINGS},
};

/// Follows blocked shadow rays through clear surfaces. They go straight on, dimmed and tinted, so
/// there are no caustics.
#[derive(Debug, Default)]
pub(crate) struct Transmission {
    rays: Buffer<RayPacket>,
    hits: Buffer<HitPacket>,
    /// One for each packet of rays.
    walkers: Vec<Walker>,
}

#[derive(Clone, Copy, Debug)]
struct Walker {
    /// The index of the shadow rays.
    index: usize,
    media: Media,
    /// What the faces so far let through together, for their reflections alone.
    passed: Lanes<f32>,
}

impl Transmission {
    /// Unblocks the shadow rays that only clear surfaces block, and filters their light. `media` says
    /// what those from a packet of hits start in.
    #[simd]
    pub(crate) fn filter<'a, S: Simd>(
        &mut self,
        simd: S,
        table: &MaterialTable,
        media: impl Fn(usize) -> &'a Media,
        shadows: &mut ShadowRays,
        tracer: &mut dyn Tracer,
    ) {
        self.rays.clear();
        self.walkers.clear();
        for (index, ray) in shadows.rays.iter().enumerate() {
            let (media, blocked) =
                (media(shadows.contributions[index].packet), &mut shadows.blocked[index]);
            // A light inside glass is dimmed with no surface in the way.
            *blocked = if media.any(simd, ray.live) { ray.live } else { *blocked & ray.live };
            if blocked.any() {
                *self.rays.push() = RayPacket { live: *blocked, ..*ray };
                self.walkers.push(Walker { index, media: *media, passed: Lanes::splat(1.0) });
            }
        }
        for _ in 0..MAX_CROSSINGS {
            if self.walkers.is_empty() {
                break;
            }
            tracer.closest(&self.rays, self.hits.resize(self.rays.len()));
            self.step(simd, table, shadows);
        }
        for (walker, ray) in self.walkers.iter().zip(&*self.rays) {
            shadows.blocked[walker.index] &= !ray.live;
        }
    }

    /// Moves each ray past its hit, and keeps the packets that go on.
    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S, table: &MaterialTable, shadows: &mut ShadowRays) {
        let mut kept = 0;
        for (number, hit) in self.hits.iter().enumerate() {
            let (ray, Walker { index, media, passed }) =
                (&self.rays[number], &self.walkers[number]);
            let (index, glass, arrived) = (*index, table.glass(simd, hit), ray.live & !hit.found);
            let (translucent, opacity) = table.opacity(simd, hit);
            shadows.blocked[index] &= !arrived;
            if (glass | translucent).is_empty() && !media.any(simd, arrived) {
                continue;
            }
            let interface = media.cross(simd, table, ray, hit, glass);
            let direction = ray.direction.load(simd);
            // An unbent ray would be trapped in the denser side, so take it as from the thinner.
            let ratio = interface.ratio.min(interface.ratio.recip());
            let face = fresnel(incidence_cosine(direction, hit.shading_normal.load(simd)), ratio);
            let reflectance = hit.sheet.load(simd).select(pane(face), face);
            // Earlier faces send some of the reflection on again: Stokes's pile of plates.
            let (passed, one) = (passed.load(simd), f32x16::splat(simd, 1.0));
            let passing = (one - reflectance) / (passed - one).mul_add(reflectance, one).max(FAINT);
            let passing = glass.load(simd).select(passing, one);
            let met = Wide3::select(
                glass.load(simd),
                interface.filter * passing,
                Wide3::splat(simd, [0.0; 3]),
            );
            let surface = lerp(grey(one), met, translucent.load(simd).select(opacity, one));
            let surface = Wide3::select((glass | translucent).load(simd), surface, grey(one));
            let factor = interface.transmittance.component_mul(surface);
            let light = &mut shadows.contributions[index].light;
            let left = light.load(simd).component_mul(Wide3::select(
                ray.live.load(simd),
                factor,
                grey(one),
            ));
            *light = left.into();

            let live = (glass | translucent) & LaneMask::of(peak(left).simd_gt(FAINT * FAINT));
            if live.any() {
                self.rays[kept] = RayPacket {
                    origin: Interaction { ray, hit }.beyond(simd).into(),
                    far: (ray.far.load(simd) - hit.distance.load(simd)).into(),
                    live,
                    ..*ray
                };
                self.walkers[kept] =
                    Walker { index, media: interface.beyond, passed: (passed * passing).into() };
                kept += 1;
            }
        }
        self.rays.resize(kept);
        self.walkers.truncate(kept);
    }
}
