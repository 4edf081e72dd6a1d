//! The part of a material that lamps light: its matte colour and its highlights.

use raytile_math::{LaneMask, Lanes, Lanes3, SamplePacket, Wide3, simd::*};

use crate::{
    Batch,
    direct::{Response, masked},
    lamp::{Incidence, Lamp},
    matte::lambert,
    optics::highlight,
    path::{FAINT, Path},
    warp::peak,
};

/// Sixteen surfaces. Their colours are multiplied by the weights of the paths that reach them.
#[derive(Debug, Default)]
pub(crate) struct Coat {
    /// Black where a surface is not matte.
    pub albedo: Lanes3,
    /// This and `slope` hold anything unless some lane is shiny.
    pub specular: Lanes3,
    pub slope: Lanes<f32>,
    pub matte: LaneMask,
    pub shiny: LaneMask,
}

/// The coats at the ends of a wave of paths.
pub(crate) struct Coats<'a> {
    pub coats: &'a [Coat],
    pub paths: &'a [Path],
}

impl Response for Coats<'_> {
    #[inline(always)]
    fn lanes(&self, _: &Batch<'_>, packet: usize) -> LaneMask {
        self.coats[packet].matte | self.coats[packet].shiny
    }

    #[inline(always)]
    fn samples<'a>(&self, batch: &Batch<'a>, packet: usize) -> &'a SamplePacket {
        &batch.samples[self.paths[packet].source]
    }

    #[inline(always)]
    fn albedo<'a>(&'a self, _: &Batch<'a>, packet: usize) -> (&'a Lanes3, LaneMask) {
        (&self.coats[packet].albedo, self.coats[packet].matte)
    }

    #[inline(always)]
    fn answer<S: Simd>(
        &self,
        batch: &Batch<'_>,
        packet: usize,
        lamp: &Lamp,
        incidence: &Incidence<S>,
        cosine: f32x16<S>,
    ) -> (Wide3<S>, LaneMask) {
        /// A polished surface would show a point light to no ray at all.
        const LEAST_SLOPE: f32 = 0.02;
        /// Highlights fade out below this n·l, so that they end without an edge.
        const FADE: f32 = 0.125;

        let (simd, coat) = (cosine.token(), &self.coats[packet]);
        let diffuse = lambert(coat.albedo.load(simd), lamp, incidence, cosine);
        if coat.shiny.is_empty() {
            return (diffuse, coat.matte);
        }
        let halfway = incidence.toward - batch.rays[packet].direction.load(simd);
        let alignment = batch.hits[packet].shading_normal.load(simd).dot(halfway)
            / halfway.length().max(f32::EPSILON);
        let (slope, blur) = (coat.slope.load(simd).max(LEAST_SLOPE), incidence.size * 0.5);
        let strength = highlight(alignment, slope.mul_add(slope, blur * blur))
            * (cosine * FADE.recip()).min(1.0)
            * incidence.attenuation;
        let gleam =
            coat.specular.load(simd).component_mul(Wide3::splat(simd, lamp.specular)) * strength;
        let visible = coat.shiny & LaneMask::of(peak(gleam).simd_gt(FAINT));
        (diffuse + masked(simd, visible, gleam), coat.matte | visible)
    }
}
