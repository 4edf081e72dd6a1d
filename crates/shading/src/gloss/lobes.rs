//! The lobes that rays are aimed from.

use raytile_math::{LaneMask, Wide3, simd::*};

use crate::{
    bsdf::{Facet, Fresnel, Glass, Microfacets, SMOOTH, Scattered, albedos, unmasked},
    glass::{Interface, Media},
    glints::Glints,
    optics::reflect,
    scatter::Vertex,
    spread::{LOST_LOBE, WIDEST_LOST, ray_spread},
    warp::{grey, keep_above},
};

/// In a rough reflection, a highlight would be a rare sparkle. So a path's roughest lobe lends later
/// ones this many times its width, which its own blur mostly hides.
const LENT_WIDTH: f32 = 3.0;

/// A lobe that is only lent its width leaves to aimed rays the light that is drawn more densely.
const LENT_DENSITY: f32 = 16.0;

/// The lobes of sixteen surfaces that may show highlights.
pub(crate) struct GlossLobes<S: Simd> {
    facets: Microfacets<S>,
    /// Where those are wider than the surface's own.
    is_lent: mask32x16<S>,
    fresnel: Fresnel<S>,
    glass: Option<Glass<S>>,
    /// What aimed rays start in.
    pub media: Media,
    /// The lanes that are rough enough to aim from, and the cones of the others.
    pub lanes: LaneMask,
    pub glints: Option<Glints<S>>,
    /// Those that aim out of glass, and not along their reflection.
    pub leaving: LaneMask,
}

impl<S: Simd> GlossLobes<S> {
    #[inline(always)]
    pub fn new(
        vertex @ Vertex { hit, path, .. }: &Vertex<'_>,
        own: Microfacets<S>,
        fresnel: Fresnel<S>,
        interface: Option<&Interface<S>>,
        [reflecting, glass]: [LaneMask; 2],
        has_glints: bool,
    ) -> Self {
        let (simd, interface) = (own.ggx_alpha.token(), interface.filter(|_| glass.any()));
        let (blur, mut leaving) = (path.blur.load(simd), glass & hit.leaving & !hit.sheet);
        let blur = path.see_through.load(simd).select(blur, (blur * LENT_WIDTH).min(1.0));
        if let Some(Interface { ratio, beyond, .. }) = interface {
            // An earlier lobe may have aimed through this glass already.
            let is_first = path.aim.density.load(simd).simd_eq(0.0);
            leaving &=
                LaneMask::of(is_first & ratio.simd_gt(1.01) & beyond.0[0].load(simd).simd_eq(0));
        }
        let mut lobes = Self {
            facets: Microfacets { ggx_alpha: own.ggx_alpha.max(blur), ..own },
            is_lent: blur.simd_gt(own.ggx_alpha),
            fresnel,
            glass: interface.map(
                #[inline(always)]
                |interface| interface.glass(hit, glass),
            ),
            media: interface.map_or(
                path.media,
                #[inline(always)]
                |it| Media::select(leaving.load(simd), &it.beyond, &path.media),
            ),
            lanes: reflecting | leaving,
            glints: None,
            leaving,
        };
        let (width, smooth) = (lobes.facets.ggx_alpha, lobes.facets.smooth());
        let rough = lobes.lanes & LaneMask::of(width.simd_ge(SMOOTH));
        let narrow =
            LaneMask::of(width.simd_lt(WIDEST_LOST)) & if has_glints { lobes.lanes } else { rough };
        let axis = lobes.direction(&smooth);
        let spread = ray_spread(simd, &axis, &vertex.way(simd), narrow);
        // A lobe that is lost in what its pixel sees leaves a sun's glint to a blurred sky.
        lobes.lanes = rough & !LaneMask::of((width * LOST_LOBE).simd_lt(spread));
        if has_glints {
            let spread = lobes.lanes.load(simd).select(f32x16::splat(simd, 0.0), spread);
            lobes.glints = Glints::new(axis, lobes.color(&smooth), spread, leaving);
        }
        lobes
    }

    /// The share of its light that a ray brings to some `lanes`, if it was aimed with this `density`.
    #[inline(always)]
    pub fn weighed(&self, toward: Wide3<S>, density: f32x16<S>, lanes: LaneMask) -> Wide3<S> {
        let facing = lanes & LaneMask::of(self.side().dot(toward).simd_gt(0.0));
        self.evaluate(toward).weighed(density, facing) * self.masking(toward, facing)
    }

    /// That of the ray that a `facet` sends.
    #[inline(always)]
    pub fn density(&self, facet: &Facet<S>) -> f32x16<S> {
        self.evaluate(keep_above(self.direction(facet), self.side())).density
    }

    #[inline(always)]
    fn side(&self) -> Wide3<S> {
        let normal = self.facets.normal;
        Wide3::select(self.leaving.load(normal.x.token()), -normal, normal)
    }

    /// Where a `facet` sends rays.
    #[inline(always)]
    fn direction(&self, facet: &Facet<S>) -> Wide3<S> {
        let reflected = reflect(self.facets.direction, facet.normal, facet.cosine);
        let Some(glass) = &self.glass else { return reflected };
        let refracted = glass.divide(self.facets.direction, facet).1;
        Wide3::select(self.leaving.load(facet.cosine.token()), refracted, reflected)
    }

    /// The share of the light that a `facet` sends their way.
    #[inline(always)]
    fn color(&self, facet: &Facet<S>) -> Wide3<S> {
        let mut color = self.fresnel.at(facet.cosine);
        if let Some(glass) = &self.glass {
            let reflectance = glass.divide(self.facets.direction, facet).0;
            color.update(glass.lanes, grey(reflectance));
            color.update(
                self.leaving.load(reflectance.token()),
                glass.filter * (-reflectance + 1.0),
            );
        }
        color
    }

    /// The share of the light from `toward` that they send on, and the density that rivals a source's.
    #[inline(always)]
    fn evaluate(&self, toward: Wide3<S>) -> Scattered<S> {
        let (simd, (facet, mut density)) = (toward.x.token(), self.facets.mirroring(toward));
        let mut color = self.color(&facet);
        if let Some(glass) = &self.glass {
            let leaving = self.leaving.load(simd);
            color.update(leaving, glass.filter);
            density = leaving.select(glass.refraction(&self.facets, toward), density);
        }
        let rival = self.is_lent.select(f32x16::splat(simd, LENT_DENSITY), density);
        Scattered { value: color * density, density: rival }
    }

    /// Smith's masking, without which a highlight would end in a hard line. A reflection gets back
    /// what that takes in all, since its own rays lose nothing.
    #[inline(always)]
    fn masking(&self, toward: Wide3<S>, lanes: LaneMask) -> f32x16<S> {
        let Microfacets { normal, ggx_alpha, .. } = self.facets;
        let [albedo, _] = albedos(self.facets.cosine(), ggx_alpha, lanes & !self.leaving);
        unmasked(normal.dot(toward).abs(), ggx_alpha) / albedo
    }
}
