//! The scene's materials, as tables that sixteen lanes look up at once.

use std::f64::consts::LOG2_E;

use raytile_math::{HitPacket, LaneMask, Wide3, simd::*};

use crate::{Environment, Material};

/// A row for each material.
#[derive(Clone, Debug)]
pub(crate) struct Palette {
    finishes: Vec<[f32; 9]>,
    media: Vec<[f32; 5]>,
    tints: Vec<[f32; 3]>,
    pub has_glass: bool,
    pub has_absorption: bool,
}

/// What the surfaces of sixteen hits are like.
#[derive(Clone, Copy)]
pub(crate) struct Finish<S: Simd> {
    pub specular: Wide3<S>,
    pub emission: Wide3<S>,
    /// The typical slope of a microfacet: roughness squared.
    pub slope: f32x16<S>,
    pub reflectance: f32x16<S>,
    pub metal: mask32x16<S>,
}

/// What sixteen rays travel through. Every material but glass counts as air.
#[derive(Clone, Copy)]
pub(crate) struct Medium<S: Simd> {
    pub ior: f32x16<S>,
    /// How often light halves in one render unit.
    pub halvings: Wide3<S>,
    pub glass: mask32x16<S>,
}

impl Palette {
    /// The tables, unless every material is plain.
    pub(crate) fn new(environment: &Environment) -> Option<Self> {
        let materials = &environment.materials;
        let finish = |material: &Material| {
            let Material { specular: [r, g, b], emission: [x, y, z], roughness, .. } = *material;
            let metal = f32::from(material.metallic && !material.glass);
            [r, g, b, x, y, z, roughness * roughness, material.reflectance, metal]
        };
        let medium = |material: &Material| {
            let halvings = |rate: f32| (f64::from(rate) * LOG2_E / environment.frame.scale) as f32;
            let [r, g, b] = material.absorption.map(halvings);
            if material.glass { [material.ior, r, g, b, 1.0] } else { [1.0, 0.0, 0.0, 0.0, 0.0] }
        };
        let is_plain = |material: &Material| {
            !material.glass && finish(&Material { roughness: 0.0, ..*material }) == [0.0; 9]
        };
        (!materials.iter().all(is_plain)).then(|| Self {
            finishes: materials.iter().map(finish).collect(),
            media: materials.iter().map(medium).collect(),
            tints: materials.iter().map(|material| material.tint).collect(),
            has_glass: materials.iter().any(|material| material.glass),
            has_absorption: materials.iter().any(|material| material.absorption != [0.0; 3]),
        })
    }

    #[inline(always)]
    pub(crate) fn finish<S: Simd>(&self, ids: u32x16<S>, lanes: LaneMask) -> Finish<S> {
        let [r, g, b, x, y, z, slope, reflectance, metal] = look_up(&self.finishes, ids, lanes);
        Finish {
            specular: Wide3 { x: r, y: g, z: b },
            emission: Wide3 { x, y, z },
            slope,
            reflectance,
            metal: metal.simd_gt(0.0),
        }
    }

    #[inline(always)]
    pub(crate) fn medium<S: Simd>(&self, ids: u32x16<S>, lanes: LaneMask) -> Medium<S> {
        let [ior, x, y, z, glass] = look_up(&self.media, ids, lanes);
        Medium { ior, halvings: Wide3 { x, y, z }, glass: glass.simd_gt(0.0) }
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
        let [x, y, z] = look_up(&self.tints, interior, lanes);
        Wide3::select(own, hit.color.load(simd), Wide3 { x, y, z })
    }
}

/// The row of each of `lanes`; the other lanes get any row. A packet seldom holds more than two
/// materials, so this takes one step for each material rather than one for each lane.
#[inline(always)]
fn look_up<S: Simd, const N: usize>(
    table: &[[f32; N]],
    ids: u32x16<S>,
    lanes: LaneMask,
) -> [f32x16<S>; N] {
    let (simd, id_of) = (ids.token(), ids.to_array());
    let first = lanes.lanes().next().map_or(0, |lane| id_of[lane]);
    let mut columns = [f32x16::splat(simd, 0.0); N];
    for (column, &value) in columns.iter_mut().zip(&table[first as usize]) {
        *column = f32x16::splat(simd, value);
    }
    let mut left = lanes & !LaneMask::of(ids.simd_eq(first));
    while let Some(lane) = left.lanes().next() {
        let alike = ids.simd_eq(id_of[lane]);
        for (column, &value) in columns.iter_mut().zip(&table[id_of[lane] as usize]) {
            *column = alike.select(f32x16::splat(simd, value), *column);
        }
        left &= !LaneMask::of(alike);
    }
    columns
}
