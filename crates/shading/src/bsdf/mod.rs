//! How a surface scatters light: a matte base, under a GGX mirror that may be a coat or a metal,
//! or else the boundary of glass. None gains or loses energy but by its colour.

mod breadth;
mod broad;
mod ggx;
mod glass;
mod sample;
#[cfg(test)]
mod tests;

use std::f32::consts::FRAC_1_PI;

use raytile_math::{LaneMask, Wide3, simd::*};

pub(crate) use self::{
    breadth::NARROW,
    broad::BroadLobes,
    ggx::{Facet, Microfacets, albedos, unmasked, widened},
    glass::Glass,
    sample::{BsdfSample, Scattered},
};
use crate::{
    materials::SurfaceMaterial,
    optics::{incidence_cosine, reflect, schlick},
    warp::{cosine_by_sphere, grey, mean, peak, pick},
};

/// Below this width, a GGX lobe is taken as a perfect mirror.
pub(crate) const SMOOTH: f32 = 1e-3;

/// Those of some `lanes` whose lobes have no width.
#[inline(always)]
pub(crate) fn smooth<S: Simd>(lanes: LaneMask, material: &SurfaceMaterial<S>) -> LaneMask {
    lanes & LaneMask::of(material.ggx_alpha.simd_lt(SMOOTH))
}

/// How much of each colour the facets of an opaque surface mirror.
#[derive(Clone, Copy)]
pub(crate) struct Fresnel<S: Simd> {
    head_on: Wide3<S>,
    grazing: Wide3<S>,
}

impl<S: Simd> Fresnel<S> {
    #[inline(always)]
    pub fn of(material: &SurfaceMaterial<S>, color: Wide3<S>) -> Self {
        /// No real surface reflects less head-on; below it the grazing sheen fades out too.
        const DULLEST: f32 = 0.02;

        let head_on = material.head_on(color);
        Self { head_on, grazing: grey((peak(head_on) * DULLEST.recip()).min(1.0)) }
    }

    #[inline(always)]
    pub fn at(&self, cosine: f32x16<S>) -> Wide3<S> {
        schlick(self.head_on, self.grazing, cosine)
    }
}

/// The scattering of sixteen surfaces.
pub(crate) struct Bsdf<S: Simd> {
    facets: Microfacets<S>,
    /// The colour of the matte base, less what the mirror takes.
    albedo: Wide3<S>,
    mirror: Option<Mirror<S>>,
    glass: Option<Glass<S>>,
}

#[derive(Clone, Copy)]
struct Mirror<S: Simd> {
    fresnel: Fresnel<S>,
    /// Makes up for light that bounces between facets: Turquin, "Practical multiple scattering
    /// compensation for microfacet models" (2019).
    gain: Wide3<S>,
    /// The probability of drawing from the mirror.
    share: f32x16<S>,
}

impl<S: Simd> Bsdf<S> {
    #[inline(always)]
    pub fn matte(direction: Wide3<S>, normal: Wide3<S>, albedo: Wide3<S>) -> Self {
        let facets =
            Microfacets { direction, normal, ggx_alpha: f32x16::splat(normal.x.token(), 0.0) };
        Self { facets, albedo, mirror: None, glass: None }
    }

    /// In the lanes of `glass`, the material's other keys but roughness are ignored.
    #[inline(always)]
    pub fn new(
        mut facets: Microfacets<S>,
        material: &SurfaceMaterial<S>,
        color: Wide3<S>,
        glass: Option<Glass<S>>,
        lanes: LaneMask,
    ) -> Self {
        let simd = color.x.token();
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        facets.ggx_alpha = facets.ggx_alpha.simd_lt(SMOOTH).select(zero, facets.ggx_alpha);
        let (fresnel, mut albedo, mut mirror) = (Fresnel::of(material, color), color, None);
        if (lanes & material.mirrors()).any() {
            let [all, at_grazing] = albedos(facets.cosine(), facets.ggx_alpha, lanes);
            let gain = fresnel.head_on.mul_add(all.recip() - 1.0, grey(one));
            let mirrored = fresnel
                .head_on
                .mul_add(all - at_grazing, fresnel.grazing * at_grazing)
                .component_mul(gain);
            albedo = color.component_mul(grey(one) - mirrored) * material.matte_share();
            // A faint coat still shows bright things, so it gets more than its share.
            let weight = mean(mirrored) * 2.0;
            mirror = Some(Mirror {
                fresnel,
                gain,
                share: weight / (weight + mean(albedo)).max(f32::MIN_POSITIVE),
            });
        }
        Self { facets, albedo, mirror, glass }
    }

    /// Zero where light may come from either side.
    #[inline(always)]
    pub fn lit_side(&self) -> Wide3<S> {
        let Some(glass) = &self.glass else { return self.facets.normal };
        Wide3::select(glass.lanes, Wide3::splat(glass.lanes.token(), [0.0; 3]), self.facets.normal)
    }

    /// The lanes that may scatter light from a given direction, unlike a perfect mirror.
    #[inline(always)]
    pub fn is_diffusing(&self) -> LaneMask {
        let (is_rough, is_matte) =
            (self.facets.ggx_alpha.simd_gt(0.0), peak(self.albedo).simd_gt(0.0));
        LaneMask::of(match &self.glass {
            Some(glass) => {
                (glass.lanes & glass.is_rough(&self.facets))
                    | (!glass.lanes & (is_rough | is_matte))
            }
            None => is_rough | is_matte,
        })
    }

    /// Where smooth surfaces reflect rays, or refract those that are `leaving` glass; the share of
    /// light that goes that way; and the lanes in which any does.
    #[inline(always)]
    pub fn perfect_lobe(&self, leaving: mask32x16<S>) -> (Wide3<S>, Wide3<S>, LaneMask) {
        let (Microfacets { direction, ggx_alpha, .. }, facet) = (self.facets, self.facets.smooth());
        let (mut onward, black) =
            (reflect(direction, facet.normal, facet.cosine), grey(ggx_alpha * 0.0));
        let mut color = self.mirror.as_ref().map_or(black, |it| it.fresnel.at(facet.cosine));
        if let Some(glass) = &self.glass {
            let (reflectance, refracted) = glass.divide(direction, &facet);
            color.update(glass.lanes, grey(reflectance));
            color.update(leaving, glass.filter * (-reflectance + 1.0));
            onward.update(leaving, refracted);
        }
        (onward, color, LaneMask::of(ggx_alpha.simd_eq(0.0) & peak(color).simd_gt(0.0)))
    }

    /// For light that comes from `toward`.
    #[inline(always)]
    pub fn evaluate(&self, toward: Wide3<S>) -> Scattered<S> {
        let mut scattered = self.opaque(toward, self.facets.ggx_alpha);
        if let Some(glass) = &self.glass {
            let Scattered { value, density } = glass.evaluate(&self.facets, toward);
            scattered.value = Wide3::select(glass.lanes, value, scattered.value);
            scattered.density = glass.lanes.select(density, scattered.density);
        }
        scattered
    }

    /// The value for a lamp whose angular radius has the sine `size`. No ray can hit a lamp, so
    /// mirrors are widened to show it.
    #[inline(always)]
    pub fn highlight(&self, toward: Wide3<S>, size: f32x16<S>) -> Wide3<S> {
        let ggx_alpha = ggx::widened(self.facets.ggx_alpha, size).sqrt();
        let value = self.opaque(toward, ggx_alpha).value;
        let Some(glass) = &self.glass else { return value };
        Wide3::select(glass.lanes, grey(glass.reflection(&self.facets, toward, ggx_alpha)), value)
    }

    #[inline(always)]
    fn opaque(&self, toward: Wide3<S>, ggx_alpha: f32x16<S>) -> Scattered<S> {
        let cosine = self.facets.normal.dot(toward).max(0.0);
        let mut density = cosine * FRAC_1_PI;
        let mut value = self.albedo * density;
        if let Some(Mirror { fresnel, gain, share }) = &self.mirror {
            let facet = (toward - self.facets.direction).normalize();
            let is_seen = ggx_alpha.simd_gt(0.0) & cosine.simd_gt(0.0);
            let own = is_seen.select(self.facets.visible(facet, ggx_alpha) * 0.25, cosine * 0.0);
            let color =
                fresnel.at(incidence_cosine(self.facets.direction, facet)).component_mul(*gain);
            value = color.mul_add(own * unmasked(cosine, ggx_alpha), value);
            density = (own - density).mul_add(*share, density);
        }
        Scattered { value, density }
    }

    /// Draws a direction for `lanes` from two numbers, and the lobe from a third.
    #[inline(always)]
    pub fn sample(
        &self,
        random: [f32x16<S>; 2],
        lobe: f32x16<S>,
        lanes: LaneMask,
    ) -> BsdfSample<S> {
        let (simd, Microfacets { direction: incoming, normal, ggx_alpha }) =
            (lobe.token(), self.facets);
        let (zero, nowhere) = (f32x16::splat(simd, 0.0), mask32x16::splat(simd, false));
        let direction = cosine_by_sphere(normal, random);
        let density = direction.dot(normal).max(1e-6) * FRAC_1_PI;
        let mut sample = BsdfSample {
            direction,
            weight: self.albedo,
            density,
            chance: zero + 1.0,
            is_diffuse: !nowhere,
            is_transmitted: nowhere,
            is_passing: nowhere,
        };
        if self.mirror.is_none() && self.glass.is_none() {
            return sample;
        }
        let facet = self.facets.sample(
            lanes,
            #[inline(always)]
            || random,
        );
        if let Some(Mirror { fresnel, share, .. }) = &self.mirror {
            let is_mirrored = pick(&mut { lobe }, *share);
            sample.direction = Wide3::select(
                is_mirrored,
                reflect(incoming, facet.normal, facet.cosine),
                direction,
            );
            let Scattered { value, density } = self.opaque(sample.direction, ggx_alpha);
            let (is_perfect, weight) = (
                is_mirrored & ggx_alpha.simd_eq(0.0),
                value * density.max(f32::MIN_POSITIVE).recip(),
            );
            sample.weight =
                Wide3::select(is_perfect, fresnel.at(facet.cosine) * share.recip(), weight);
            (sample.density, sample.is_diffuse) = (is_perfect.select(zero, density), !is_mirrored);
            sample.chance = *share;
        }
        if let Some(glass) = &self.glass {
            let (own, lanes) = (glass.sample(&self.facets, &facet, lobe), glass.lanes);
            sample.direction = Wide3::select(lanes, own.direction, sample.direction);
            sample.weight = Wide3::select(lanes, own.weight, sample.weight);
            sample.density = lanes.select(own.density, sample.density);
            sample.chance = lanes.select(own.chance, sample.chance);
            (sample.is_diffuse, sample.is_transmitted) =
                (sample.is_diffuse & !lanes, own.is_transmitted & lanes);
            sample.is_passing = own.is_passing & lanes;
        }
        sample
    }

    /// Likewise, but glass reflects a `forced` share of the rays beyond its due. With the sample, how
    /// many times likelier that has made it.
    #[inline(always)]
    pub fn sample_forcing(
        &self,
        random: [f32x16<S>; 2],
        mut lobe: f32x16<S>,
        forced: f32x16<S>,
        lanes: LaneMask,
    ) -> (BsdfSample<S>, f32x16<S>) {
        let zero = f32x16::splat(lobe.token(), 0.0);
        let Some(glass) = &self.glass else {
            return (self.sample(random, lobe, lanes), zero + 1.0);
        };
        let forced = (glass.lanes & (glass.ratio - 1.0).abs().simd_gt(0.01)).select(forced, zero);
        let sample = self.sample(random, pick(&mut lobe, forced).select(zero, lobe), lanes);
        let extra =
            (forced.simd_gt(0.0) & !sample.is_transmitted).select(forced / sample.chance, zero);
        (sample, extra - forced + 1.0)
    }

    /// The sample of opaque lanes that would have drawn a `direction`. A number picks its `lobe`.
    #[inline(always)]
    pub fn redirected(&self, direction: Wide3<S>, lobe: f32x16<S>) -> BsdfSample<S> {
        let Scattered { value, density } = self.opaque(direction, self.facets.ggx_alpha);
        let nowhere = mask32x16::splat(lobe.token(), false);
        BsdfSample {
            direction,
            weight: value * density.max(f32::MIN_POSITIVE).recip(),
            density,
            chance: f32x16::splat(lobe.token(), 1.0),
            is_diffuse: lobe.simd_lt(self.matte_part(direction, density)),
            is_transmitted: nowhere,
            is_passing: nowhere,
        }
    }

    /// The share of the `density` of a direction that the matte base has.
    #[inline(always)]
    fn matte_part(&self, toward: Wide3<S>, density: f32x16<S>) -> f32x16<S> {
        let one = f32x16::splat(density.token(), 1.0);
        let Some(mirror) = &self.mirror else { return one };
        let own = self.facets.normal.dot(toward).max(0.0) * FRAC_1_PI * (one - mirror.share);
        (own / density.max(f32::MIN_POSITIVE)).min(1.0)
    }
}
