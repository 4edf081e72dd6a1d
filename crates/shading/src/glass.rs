//! Which glass a ray is in, and what that absorbs.

use raytile_math::{HitPacket, LaneMask, Lanes, RayPacket, Wide3, exp2, simd::*};

use crate::{bsdf::Glass, materials::MaterialTable};

/// How many glass solids a ray remembers being in.
pub(crate) const NESTING: usize = 4;

/// The materials of the glass solids that each ray is in, the latest entered first; 0 is air.
/// Where solids overlap, the latest one fills the overlap.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Media(pub [Lanes<u32>; NESTING]);

/// The end of a stretch of sixteen rays.
#[derive(Clone, Copy)]
pub(crate) struct Interface<S: Simd> {
    /// What absorption left of the light along the stretch.
    pub transmittance: Wide3<S>,
    /// The index of refraction before the surface over that beyond it.
    pub ratio: f32x16<S>,
    /// What the colour of the glass leaves of light that passes.
    pub filter: Wide3<S>,
    /// What a ray that passes is in.
    pub beyond: Media,
}

impl<S: Simd> Interface<S> {
    /// The boundary in the `lanes` of glass.
    #[inline(always)]
    pub(crate) fn glass(&self, hit: &HitPacket, lanes: LaneMask) -> Glass<S> {
        let (lanes, sheet) = (lanes.load(self.ratio.token()), hit.sheet.load(self.ratio.token()));
        Glass { lanes, ratio: self.ratio, filter: self.filter, sheet }
    }
}

impl Media {
    /// Whether any of these lanes is in glass.
    #[inline(always)]
    pub(crate) fn any<S: Simd>(&self, simd: S, lanes: LaneMask) -> bool {
        (lanes & LaneMask::of(self.0[0].load(simd).simd_ne(0))).any()
    }

    /// Puts some lanes inside one more solid.
    pub(crate) fn enter(&mut self, lanes: LaneMask, material: u32) {
        for lane in lanes.lanes() {
            let mut inner = material;
            self.0.iter_mut().for_each(|slot| std::mem::swap(&mut slot[lane], &mut inner));
        }
    }

    #[inline(always)]
    pub(crate) fn select<S: Simd>(mask: mask32x16<S>, yes: &Self, no: &Self) -> Self {
        let (simd, mut chosen) = (mask.token(), *no);
        for (slot, yes) in chosen.0.iter_mut().zip(&yes.0) {
            *slot = mask.select(yes.load(simd), slot.load(simd)).into();
        }
        chosen
    }

    /// Follows rays in these media to their hits or their ends. The lanes of `glass` hit glass.
    #[inline(always)]
    pub(crate) fn cross<S: Simd>(
        &self,
        simd: S,
        table: &MaterialTable,
        ray: &RayPacket,
        hit: &HitPacket,
        glass: LaneMask,
    ) -> Interface<S> {
        let solid = glass & !hit.sheet;
        let (leaving, entering) =
            ((solid & hit.leaving).load(simd), (solid & !hit.leaving).load(simd));
        let (interior, air) = (hit.interior.load(simd), u32x16::splat(simd, 0));

        let (mut beyond, mut known) = (*self, mask32x16::splat(simd, false));
        for slot in 0..NESTING {
            let here = self.0[slot].load(simd);
            let inner = if slot == 0 { interior } else { self.0[slot - 1].load(simd) };
            let outer = if slot + 1 == NESTING { air } else { self.0[slot + 1].load(simd) };
            known |= here.simd_eq(interior);
            beyond.0[slot] = entering.select(inner, (leaving & known).select(outer, here)).into();
        }
        if hit.touching.any() {
            // The latest glass before this one ends here too.
            for slot in 0..NESTING {
                let outer = if slot + 1 == NESTING { air } else { beyond.0[slot + 1].load(simd) };
                let moves_up =
                    if slot == 0 { hit.touching & !(solid & !hit.leaving) } else { hit.touching };
                beyond.0[slot] =
                    moves_up.load(simd).select(outer, beyond.0[slot].load(simd)).into();
            }
        }
        // A ray that leaves a glass that it never entered started inside it.
        let from = (leaving & !known).select(interior, self.0[0].load(simd));
        let sheet = hit.sheet.load(simd);
        let to = sheet.select(interior, beyond.0[0].load(simd));

        let before = table.medium(from, ray.live);
        let mut transmittance = Wide3::splat(simd, [1.0; 3]);
        if table.has_absorption && (ray.live & LaneMask::of(from.simd_ne(0))).any() {
            let end = hit.found.load(simd).select(hit.distance.load(simd), ray.far.load(simd));
            let length = (end - ray.near.load(simd)).min(f32::MAX);
            let Wide3 { x, y, z } = before.extinction * -length;
            transmittance = Wide3 { x: exp2(x), y: exp2(y), z: exp2(z) };
        }

        // A solid gives half of its tint on the way in and half on the way out.
        let tint = table.tint(simd, hit, glass);
        let half_tint = Wide3 { x: tint.x.sqrt(), y: tint.y.sqrt(), z: tint.z.sqrt() };
        let solid_filter = Wide3::select(from.simd_eq(to), Wide3::splat(simd, [1.0; 3]), half_tint);
        Interface {
            transmittance,
            ratio: before.ior / table.medium(to, glass).ior,
            filter: Wide3::select(sheet, tint, solid_filter),
            beyond,
        }
    }
}
