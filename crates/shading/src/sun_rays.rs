//! Rays that `whitted` aims at a sun from rough mirrors and rough glass.
//!
//! Their own rays would meet it only by chance, as sparkles. Multiple importance sampling weighs
//! the two. Like any shadow ray, an aimed one goes straight through glass, so a ray that is refracted
//! later keeps its weight.

use raytile_math::{ColorPacket, LaneMask, Lanes, Wide3, simd::*};

use crate::{
    Sky, Tracer,
    bsdf::{Facet, Fresnel, Glass, Microfacets, SMOOTH, Scattered, albedos, unmasked},
    direct::add_light,
    glass::{Interface, Media},
    lamp::Segment,
    materials::MaterialTable,
    optics::reflect,
    scatter::Vertex,
    shadow::ShadowRays,
    spread::{LOST_LOBE, WIDEST_LOST, ray_spread},
    transmission::Transmission,
    warp::{grey, keep_above, peak},
};

/// In a rough reflection, a highlight would be a rare sparkle. So a path's roughest lobe lends later
/// ones this many times its width, which its own blur mostly hides.
const LENT_WIDTH: f32 = 3.0;

/// A lobe that is only lent its width leaves to aimed rays the light that is drawn more densely.
const LENT_DENSITY: f32 = 16.0;

/// The lobes of sixteen surfaces that may show the sun.
pub(crate) struct SunLobes<'a, S: Simd> {
    facets: Microfacets<S>,
    /// Where those are wider than the surface's own.
    is_lent: mask32x16<S>,
    fresnel: Fresnel<S>,
    glass: Option<Glass<S>>,
    beyond: Option<&'a Media>,
    /// The lanes that aim from their reflection, and those that aim out of glass.
    reflecting: LaneMask,
    leaving: LaneMask,
}

impl<'a, S: Simd> SunLobes<'a, S> {
    #[inline(always)]
    pub fn new(
        Vertex { hit, path, .. }: &Vertex<'_>,
        own: Microfacets<S>,
        fresnel: Fresnel<S>,
        interface: Option<&'a Interface<S>>,
        [reflecting, glass]: [LaneMask; 2],
    ) -> Self {
        let (simd, interface) = (own.ggx_alpha.token(), interface.filter(|_| glass.any()));
        let (blur, mut leaving) = (path.blur.load(simd), glass & hit.leaving & !hit.sheet);
        let blur = path.see_through.load(simd).select(blur, (blur * LENT_WIDTH).min(1.0));
        if let Some(Interface { ratio, beyond, .. }) = interface {
            // An earlier lobe may have aimed through this glass already.
            let is_first = path.density.load(simd).simd_eq(0.0);
            leaving &=
                LaneMask::of(is_first & ratio.simd_gt(1.01) & beyond.0[0].load(simd).simd_eq(0));
        }
        Self {
            facets: Microfacets { ggx_alpha: own.ggx_alpha.max(blur), ..own },
            is_lent: blur.simd_gt(own.ggx_alpha),
            fresnel,
            glass: interface.map(
                #[inline(always)]
                |interface| interface.glass(hit, glass),
            ),
            beyond: interface.map(|interface| &interface.beyond),
            reflecting,
            leaving,
        }
    }

    /// Where a `facet` sends rays.
    #[inline(always)]
    fn direction(&self, facet: &Facet<S>) -> Wide3<S> {
        let reflected = reflect(self.facets.direction, facet.normal, facet.cosine);
        let Some(glass) = &self.glass else { return reflected };
        let refracted = glass.divide(self.facets.direction, facet).1;
        Wide3::select(self.leaving.load(facet.cosine.token()), refracted, reflected)
    }

    /// The share of the light from `toward` that they send on, and the density that rivals the sky's.
    #[inline(always)]
    fn evaluate(&self, toward: Wide3<S>) -> Scattered<S> {
        let (simd, facets) = (toward.x.token(), &self.facets);
        let (facet, mut density) = facets.mirroring(toward);
        let mut color = self.fresnel.at(facet.cosine);
        if let Some(glass) = &self.glass {
            let leaving = self.leaving.load(simd);
            color.update(glass.lanes, grey(glass.divide(facets.direction, &facet).0));
            color.update(leaving, glass.filter);
            density = leaving.select(glass.refraction(facets, toward), density);
        }
        let rival = self.is_lent.select(f32x16::splat(simd, LENT_DENSITY), density);
        Scattered { value: color * density, density: rival }
    }

    /// Smith's masking, without which the sun's light would end in a hard line. A reflection gets back
    /// what that takes in all, since its own rays lose nothing.
    #[inline(always)]
    fn masking(&self, toward: Wide3<S>, lanes: LaneMask) -> f32x16<S> {
        let Microfacets { normal, ggx_alpha, .. } = self.facets;
        let [albedo, _] = albedos(self.facets.cosine(), ggx_alpha, lanes & !self.leaving);
        unmasked(normal.dot(toward).abs(), ggx_alpha) / albedo
    }
}

/// Those of a wave.
#[derive(Debug, Default)]
pub(crate) struct SunRays {
    rays: ShadowRays,
    /// For each packet of them, that of its samples, and what it starts in.
    starts: Vec<(usize, Media)>,
}

impl SunRays {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.rays.start(1);
        self.starts.clear();
    }

    /// Aims with two `random` numbers. Gives the densities for the rays that a `facet` reflects, and
    /// that it refracts.
    #[simd]
    pub fn aim<S: Simd>(
        &mut self,
        simd: S,
        (sky, random): (&Sky, [f32x16<S>; 2]),
        vertex: &Vertex<'_>,
        (lobes, facet): (&SunLobes<'_, S>, &Facet<S>),
        weight: &Wide3<S>,
    ) -> [Lanes<f32>; 2] {
        let (zero, width) = (f32x16::splat(simd, 0.0), lobes.facets.ggx_alpha);
        let mut lanes = (lobes.reflecting | lobes.leaving) & LaneMask::of(width.simd_ge(SMOOTH));
        // A lobe that is lost in what its pixel sees leaves the glint to a blurred sky.
        let narrow = lanes & LaneMask::of(width.simd_lt(WIDEST_LOST));
        let smooth = lobes.direction(&lobes.facets.smooth());
        let spread = ray_spread(simd, &smooth, &vertex.way(simd), narrow);
        lanes &= !LaneMask::of((width * LOST_LOBE).simd_lt(spread));
        let (inherited, leaving) = (vertex.path.density.load(simd), lanes & lobes.leaving);
        if lanes.is_empty() {
            return [zero.into(), inherited.into()];
        }

        let (sample, normal) = (sky.sample(random, lanes), lobes.facets.normal);
        let side = Wide3::select(leaving.load(simd), -normal, normal);
        let facing = lanes & LaneMask::of(side.dot(sample.direction).simd_gt(0.0));
        let share = lobes.evaluate(sample.direction).weighed(sample.density, facing);
        let light = share.component_mul(*weight) * lobes.masking(sample.direction, facing);
        let live = facing & LaneMask::of(peak(light).simd_gt(0.0));
        if live.any() {
            let light = light.component_mul(sky.radiance(sample.direction, zero, live));
            let segment = Segment { direction: sample.direction, length: zero + f32::INFINITY };
            let (interaction, mut media) = (vertex.interaction(), vertex.path.media);
            self.rays.push(interaction, self.starts.len(), live, light, segment);
            if let Some((air, ray)) = lobes.beyond.zip(self.rays.rays.last_mut()) {
                let beyond = interaction.beyond(simd);
                ray.origin =
                    Wide3::select(leaving.load(simd), beyond, ray.origin.load(simd)).into();
                media = Media::select(leaving.load(simd), air, &media);
            }
            self.starts.push((vertex.path.source, media));
        }
        let density = lobes.evaluate(keep_above(lobes.direction(facet), side)).density;
        [
            (lanes & !leaving).load(simd).select(density, zero).into(),
            leaving.load(simd).select(density, inherited).into(),
        ]
    }

    /// Casts the rays, and adds the light that they bring.
    #[simd]
    pub fn cast<S: Simd>(
        &mut self,
        simd: S,
        table: &MaterialTable,
        transmission: &mut Transmission,
        tracer: &mut dyn Tracer,
        colors: &mut [ColorPacket],
    ) {
        let Self { rays, starts } = self;
        rays.cast(tracer);
        if table.has_clear_surfaces() {
            transmission.filter(simd, table, |packet| &starts[packet].1, rays, tracer);
        }
        for (packet, lanes, light) in rays.arrivals() {
            add_light(simd, &mut colors[starts[packet].0].rgb, lanes, light.load(simd));
        }
    }
}
