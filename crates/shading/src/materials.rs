//! The scene's materials, as tables that sixteen lanes look up at once.

use std::f64::consts::LOG2_E;

use raytile_math::{HitPacket, LaneMask, RayPacket, Wide3, gather, simd::*};
use raytile_model::Enclosure;

use crate::{
    Environment, Material, Tracer,
    bsdf::NARROW,
    finish::HitFinish,
    warp::{grey, peak},
};

/// A row for each material.
#[derive(Clone, Debug)]
pub(crate) struct MaterialTable {
    surfaces: Vec<[f32; 9]>,
    media: Vec<[f32; 5]>,
    tints: Vec<[f32; 3]>,
    /// Empty if every surface is opaque.
    opacities: Vec<f32>,
    /// 1 for each material that a mesh's maps refine. Empty if there is none.
    mapped: Vec<f32>,
    pub has_glass: bool,
    pub has_absorption: bool,
}

/// What the surfaces of sixteen hits are like.
#[derive(Clone, Copy)]
pub(crate) struct SurfaceMaterial<S: Simd> {
    pub specular: Wide3<S>,
    pub emission: Wide3<S>,
    /// The width of the GGX distribution: roughness squared.
    pub ggx_alpha: f32x16<S>,
    pub reflectance: f32x16<S>,
    /// From 0 to 1.
    pub metalness: f32x16<S>,
}

impl<S: Simd> SurfaceMaterial<S> {
    /// The share of each colour that is mirrored head-on.
    #[inline(always)]
    pub fn head_on(&self, color: Wide3<S>) -> Wide3<S> {
        color.mul_add(self.metalness, grey(self.reflectance * self.matte_share()))
    }

    #[inline(always)]
    pub fn matte_share(&self) -> f32x16<S> {
        -self.metalness + 1.0
    }

    #[inline(always)]
    pub fn mirrors(&self) -> LaneMask {
        LaneMask::of((self.metalness + self.reflectance).simd_gt(0.0))
    }
}

/// What sixteen rays travel through. Every material but glass counts as air.
#[derive(Clone, Copy)]
pub(crate) struct Medium<S: Simd> {
    pub ior: f32x16<S>,
    /// How often light halves in one render unit.
    pub extinction: Wide3<S>,
    pub glass: mask32x16<S>,
}

impl MaterialTable {
    /// The tables, unless every material is plain.
    pub(crate) fn unless_plain(environment: &Environment) -> Option<Self> {
        let table = Self::new(environment, &environment.materials);
        let is_plain = |&[r, g, b, x, y, z, _, reflectance, metal]: &[f32; 9]| {
            [r, g, b, x, y, z, reflectance, metal] == [0.0; 8]
        };
        (table.has_clear_surfaces()
            || !table.mapped.is_empty()
            || environment.materials.iter().any(|material| material.shadow_catcher)
            || !table.surfaces.iter().all(is_plain))
        .then_some(table)
    }

    pub(crate) fn new(environment: &Environment, materials: &[Material]) -> Self {
        let row = |material: &Material| {
            let Material { specular: [r, g, b], emission: [x, y, z], roughness, .. } = *material;
            let metal = f32::from(material.metallic && !material.glass);
            [r, g, b, x, y, z, roughness * roughness, material.reflectance, metal]
        };
        let medium = |material: &Material| {
            let extinction =
                |rate: f32| (f64::from(rate) * LOG2_E / environment.frame.scale) as f32;
            let [r, g, b] = material.absorption.map(extinction);
            if material.glass { [material.ior, r, g, b, 1.0] } else { [1.0, 0.0, 0.0, 0.0, 0.0] }
        };
        let is_translucent = environment.has_translucent_colors
            || materials.iter().any(|material| material.opacity < 1.0);
        let has_maps = materials.iter().any(|material| material.is_mapped);
        Self {
            mapped: materials.iter().filter(|_| has_maps).map(|it| it.is_mapped.into()).collect(),
            opacities: materials
                .iter()
                .filter(|_| is_translucent)
                .map(|each| each.opacity)
                .collect(),
            surfaces: materials.iter().map(row).collect(),
            media: materials.iter().map(medium).collect(),
            tints: materials.iter().map(|material| material.tint).collect(),
            has_glass: materials.iter().any(|material| material.glass),
            has_absorption: materials.iter().any(|material| material.absorption != [0.0; 3]),
        }
    }

    /// The light that the surfaces in some `lanes` give off, where it meets them.
    #[inline(always)]
    pub(crate) fn emission<S: Simd>(&self, simd: S, hit: &HitPacket, lanes: LaneMask) -> Wide3<S> {
        self.surface(hit, self.ids(simd, hit, self.glass(simd, hit)), lanes).emission
    }

    #[inline(always)]
    pub(crate) fn surface<S: Simd>(
        &self,
        hit: &HitPacket,
        ids: u32x16<S>,
        lanes: LaneMask,
    ) -> SurfaceMaterial<S> {
        let [r, g, b, x, y, z, ggx_alpha, reflectance, metalness] =
            gather(&ids, lanes, |id| self.surfaces[id]);
        let (specular, emission) = (Wide3 { x: r, y: g, z: b }, Wide3 { x, y, z });
        let plain = SurfaceMaterial { specular, emission, ggx_alpha, reflectance, metalness };
        if self.mapped.is_empty() {
            plain
        } else {
            self.refined(plain, hit, ids, lanes & hit.mapped)
        }
    }

    #[inline(always)]
    fn refined<S: Simd>(
        &self,
        plain: SurfaceMaterial<S>,
        hit: &HitPacket,
        ids: u32x16<S>,
        lanes: LaneMask,
    ) -> SurfaceMaterial<S> {
        let simd = ids.token();
        let is_mapped = gather(&ids, lanes, |id| [self.mapped[id]])[0].simd_gt(0.0);
        let HitFinish { roughness, metalness, emission } = HitFinish::load(simd, hit);
        let mut own = SurfaceMaterial {
            emission: Wide3::select(
                is_mapped,
                plain.emission.component_mul(emission),
                plain.emission,
            ),
            ggx_alpha: is_mapped.select(roughness * roughness, plain.ggx_alpha),
            metalness: is_mapped.select(metalness, plain.metalness),
            ..plain
        };
        // The peak of a GGX lobe, up to the brightness of the lamp.
        let head_on = own.head_on(hit.color.load(simd));
        let dimming = (own.ggx_alpha * own.ggx_alpha * 4.0).max(peak(head_on)).max(f32::EPSILON);
        own.specular = Wide3::select(is_mapped, head_on * dimming.recip(), plain.specular);
        own
    }

    #[inline(always)]
    pub(crate) fn medium<S: Simd>(&self, ids: u32x16<S>, lanes: LaneMask) -> Medium<S> {
        let [ior, x, y, z, glass] = gather(&ids, lanes, |id| self.media[id]);
        Medium { ior, extinction: Wide3 { x, y, z }, glass: glass.simd_gt(0.0) }
    }

    /// Whether light gets through any surface.
    pub(crate) fn has_clear_surfaces(&self) -> bool {
        self.has_glass || !self.opacities.is_empty()
    }

    /// Whether any surface may be glass or a polished mirror.
    pub(crate) fn has_narrow_lobes(&self) -> bool {
        let is_polished = |&[.., ggx_alpha, reflectance, metal]: &[f32; 9]| {
            ggx_alpha < NARROW && reflectance + metal > 0.0
        };
        self.has_glass || !self.mapped.is_empty() || self.surfaces.iter().any(is_polished)
    }

    /// The lanes that hit a translucent surface, and the share of light that meets each hit.
    #[inline(always)]
    pub(crate) fn opacity<S: Simd>(&self, simd: S, hit: &HitPacket) -> (LaneMask, f32x16<S>) {
        let one = f32x16::splat(simd, 1.0);
        if self.opacities.is_empty() {
            return (LaneMask::NONE, one);
        }
        let [own] = gather(&hit.material.load(simd), hit.found, |id| [self.opacities[id]]);
        let opacity = own * hit.translucent.load(simd).select(hit.opacity.load(simd), one);
        (hit.found & LaneMask::of(opacity.simd_lt(1.0)), opacity)
    }

    /// The material of each hit: where it is on `glass`, that of the inside.
    #[inline(always)]
    pub(crate) fn ids<S: Simd>(&self, simd: S, hit: &HitPacket, glass: LaneMask) -> u32x16<S> {
        glass.load(simd).select(hit.interior.load(simd), hit.material.load(simd))
    }

    /// The glass that rays start in.
    pub(crate) fn glass_around(
        &self,
        rays: &[RayPacket],
        tracer: &mut dyn Tracer,
    ) -> Vec<Enclosure> {
        let mut all = if self.has_glass { tracer.enclosures(rays) } else { Vec::new() };
        all.retain(|enclosure| self.media[enclosure.interior as usize][4] > 0.0);
        all
    }

    /// The lanes that hit glass. The inside decides, so a cut through glass stays glass.
    #[inline(always)]
    pub(crate) fn glass<S: Simd>(&self, simd: S, hit: &HitPacket) -> LaneMask {
        if !self.has_glass || hit.found.is_empty() {
            return LaneMask::NONE;
        }
        hit.found & LaneMask::of(self.medium(hit.interior.load(simd), hit.found).glass)
    }

    /// The colour of glass: the surface's, unless that is a cutter's of another material.
    #[inline(always)]
    pub(crate) fn tint<S: Simd>(&self, simd: S, hit: &HitPacket, lanes: LaneMask) -> Wide3<S> {
        let interior = hit.interior.load(simd);
        let own = interior.simd_eq(hit.material.load(simd));
        if (lanes & !LaneMask::of(own)).is_empty() {
            return hit.color.load(simd);
        }
        let [x, y, z] = gather(&interior, lanes, |id| self.tints[id]);
        Wide3::select(own, hit.color.load(simd), Wide3 { x, y, z })
    }
}
