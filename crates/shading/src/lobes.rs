//! The diffuse and glossy lobes of surfaces, which lamps light.

use raytile_math::{LaneMask, Lanes, Lanes3, SamplePacket, Wide3, simd::*};

use crate::{
    Batch,
    bsdf::widened,
    direct::{Response, masked},
    lamp::Incidence,
    optics::highlight,
    warp::peak,
    wave::{FAINT, Path},
};

/// Sixteen surfaces. Their colours are multiplied by the weights of the paths that reach them.
#[derive(Debug, Default)]
pub(crate) struct Lobes {
    /// Black where a surface is not matte.
    pub albedo: Lanes3,
    /// This and `ggx_alpha` hold anything unless some lane is shiny.
    pub specular: Lanes3,
    pub ggx_alpha: Lanes<f32>,
    pub matte: LaneMask,
    pub shiny: LaneMask,
}

/// The lobes at the ends of a wave of paths.
pub(crate) struct WaveLobes<'a> {
    pub all_lobes: &'a [Lobes],
    pub paths: &'a [Path],
}

impl Response for WaveLobes<'_> {
    #[inline(always)]
    fn lanes(&self, _: &Batch<'_>, packet: usize) -> LaneMask {
        self.all_lobes[packet].matte | self.all_lobes[packet].shiny
    }

    #[inline(always)]
    fn samples<'a>(&self, batch: &Batch<'a>, packet: usize) -> &'a SamplePacket {
        &batch.samples[self.paths[packet].source]
    }

    #[inline(always)]
    fn albedo<'a>(&'a self, _: &Batch<'a>, packet: usize) -> (&'a Lanes3, LaneMask) {
        (&self.all_lobes[packet].albedo, self.all_lobes[packet].matte)
    }

    #[inline(always)]
    fn reflect<S: Simd>(
        &self,
        batch: &Batch<'_>,
        packet: usize,
        incidence: &Incidence<S>,
    ) -> (Wide3<S>, LaneMask) {
        /// Highlights fade out below this n·l, so that they end without an edge.
        const FADE: f32 = 0.125;

        let Incidence { lamp, cosine, .. } = *incidence;
        let (simd, lobes) = (cosine.token(), &self.all_lobes[packet]);
        let diffuse = incidence.lambert(&lobes.albedo);
        if lobes.shiny.is_empty() {
            return (diffuse, lobes.matte);
        }
        let halfway = incidence.toward - batch.rays[packet].direction.load(simd);
        let alignment = batch.hits[packet].shading_normal.load(simd).dot(halfway)
            / halfway.length().max(f32::EPSILON);
        let strength = highlight(alignment, widened(lobes.ggx_alpha.load(simd), incidence.size))
            * (cosine * FADE.recip()).min(1.0)
            * incidence.attenuation;
        let shine =
            lobes.specular.load(simd).component_mul(Wide3::splat(simd, lamp.specular)) * strength;
        let visible = lobes.shiny & LaneMask::of(peak(shine).simd_gt(FAINT));
        (diffuse + masked(simd, visible, shine), lobes.matte | visible)
    }
}
