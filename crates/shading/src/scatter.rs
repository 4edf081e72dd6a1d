//! What happens to sixteen paths where they meet surfaces.

use raytile_math::{ColorPacket, HitPacket, LaneMask, RayPacket, SamplePacket, Wide3, simd::*};

use crate::{
    Sky,
    backdrop::Backdrop,
    bsdf::{Facet, Fresnel},
    catcher::Caught,
    direct::{add_light, masked},
    glass::{Interface, Media},
    gloss::{Aim, GlossLobes, GlossRays, Targets},
    interaction::Interaction,
    lobes::Lobes,
    materials::MaterialTable,
    optics::reflect,
    warp::peak,
    wave::{FAINT, Path, Wave, split_share},
};

/// Sixteen paths at the ends of their rays.
pub(crate) struct Vertex<'a> {
    pub samples: &'a SamplePacket,
    pub ray: &'a RayPacket,
    pub hit: &'a HitPacket,
    pub path: &'a Path,
}

impl Vertex<'_> {
    #[inline(always)]
    pub fn interaction(&self) -> Interaction<'_> {
        Interaction { ray: self.ray, hit: self.hit }
    }

    /// The same for a pixel's rays in one packet, unless they part at glass.
    #[inline(always)]
    pub fn way<S: Simd>(&self, simd: S) -> u32x16<S> {
        let way = self.samples.key.load(simd) + self.path.mirrors.load(simd);
        self.path.see_through.load(simd).select(way, !way)
    }
}

/// What is the same for all vertices of a wave.
pub(crate) struct Scatterer<'a> {
    pub table: &'a MaterialTable,
    pub backdrop: &'a Backdrop,
    pub sky: Option<&'a Sky>,
    pub targets: Option<&'a Targets>,
    /// The ambient light that needs no occlusion ray.
    pub unoccluded_ambient: f32,
    /// The first of two pairs of the samples' dimensions.
    pub pairs: u32,
    /// How many mirrors a path may come by.
    pub depth: u32,
    /// Whether glass still reflects. If not, all light passes, so that it never turns black.
    pub glass_reflects: bool,
}

impl Scatterer<'_> {
    /// Adds to `color` the light that needs no further ray, describes in `lobes` what lamps will
    /// light, and adds reflected and refracted rays to `next`.
    #[inline(always)]
    pub(crate) fn scatter<S: Simd>(
        &self,
        simd: S,
        vertex: &Vertex<'_>,
        caught: Option<&Caught>,
        color: &mut ColorPacket,
        lobes: &mut Lobes,
        (next, gloss_rays): (&mut Wave, &mut GlossRays),
    ) {
        let Vertex { ray, hit, path, .. } = *vertex;
        let glass = self.table.glass(simd, hit);
        let mut weight = path.throughput.load(simd);
        let mut interface = None;
        if glass.any() || path.media.any(simd, ray.live) {
            let crossed = interface.insert(path.media.cross(simd, self.table, ray, hit, glass));
            weight = weight.component_mul(crossed.transmittance);
        }
        self.escape(simd, vertex, weight, color);
        (lobes.matte, lobes.shiny) = (LaneMask::NONE, LaneMask::NONE);
        if hit.found.is_empty() {
            return;
        }

        let (translucent, opacity) = self.table.opacity(simd, hit);
        let (mut onward, mut share) = (weight, path.share.load(simd));
        if translucent.any() {
            let met = self.pass_through(simd, vertex, &weight, &opacity, translucent, next);
            (onward, weight, share) = (weight * (met / share), weight * opacity, met);
        }
        let mut found = hit.found;
        if let Some(&Caught { lanes, ref unshadowed }) = caught {
            self.show_backdrop(ray, [lanes; 2], weight.component_mul(unshadowed.load(simd)), color);
            found &= !lanes;
        }
        let glass = glass & found;
        let ids = self.table.ids(simd, hit, glass);
        let surface = hit.color.load(simd);
        if (found & LaneMask::of(ids.simd_ne(0))).is_empty() {
            let albedo = masked(simd, found, weight.component_mul(surface));
            (lobes.albedo, lobes.matte) = (albedo.into(), found);
            let ambient = albedo * self.unoccluded_ambient;
            return add_light(simd, &mut color.rgb, LaneMask::ALL, ambient);
        }
        let material = self.table.surface(hit, ids, found);
        let facets = Interaction { ray, hit }.microfacets(material.ggx_alpha);
        let facet = facets.sample(
            found,
            #[inline(always)]
            || vertex.samples.pair(simd, self.pairs),
        );
        let fresnel = Fresnel::of(&material, surface);
        let mirrored = fresnel.at(facet.cosine);
        let blur = path.blur.load(simd).max(material.ggx_alpha);

        let unmirrored = surface.component_mul(Wide3::splat(simd, [1.0; 3]) - mirrored);
        let albedo = weight.component_mul(unmirrored) * material.matte_share();
        lobes.matte = found & !glass & LaneMask::of(peak(albedo).simd_gt(0.0));
        let albedo = masked(simd, lobes.matte, albedo);
        lobes.albedo = albedo.into();
        let own_color = material.metalness.simd_gt(0.0) & peak(material.specular).simd_eq(0.0);
        let specular = weight.component_mul(Wide3::select(own_color, surface, material.specular));
        let outside = found & !(glass & hit.leaving & !hit.sheet);
        lobes.shiny = outside & LaneMask::of(peak(specular).simd_gt(0.0));
        (lobes.specular, lobes.ggx_alpha) = (specular.into(), material.ggx_alpha.into());
        let emission = match self.targets {
            Some(targets) => targets.unaimed(vertex, material.emission),
            None => material.emission,
        };
        let glow = albedo * self.unoccluded_ambient + weight.component_mul(emission);
        add_light(simd, &mut color.rgb, found, glow);

        let (reflected, count) = (onward.component_mul(mirrored), path.mirrors.load(simd));
        let may_mirror = found & !glass & LaneMask::of(count.simd_lt(self.depth));
        let mut aims = [Aim::default(), path.aim.passed()];
        if let Some(targets) = self.targets {
            let reflects = if self.glass_reflects { glass & outside } else { LaneMask::NONE };
            let lanes = [may_mirror & material.mirrors() | reflects, glass];
            let lobes = GlossLobes::new(
                vertex,
                facets,
                fresnel,
                interface.as_ref(),
                lanes,
                targets.has_glints,
            );
            if lobes.lanes.any() || lobes.glints.is_some() {
                // The numbers of the last source will do, since its light is only added to this.
                let targets = (targets, self.pairs - 1);
                aims = gloss_rays.aim(simd, targets, vertex, (&lobes, &facet), &onward);
            }
        }
        let mirrors = may_mirror & LaneMask::of(peak(reflected).simd_gt(FAINT));
        if mirrors.any() {
            let direction = reflect(ray.direction.load(simd), facet.normal, facet.cosine);
            *next.push(Interaction { ray, hit }.spawn_rays(direction, LaneMask::NONE, mirrors)) =
                Path {
                    throughput: reflected.into(),
                    share: share.into(),
                    mirrors: (count + 1).into(),
                    blur: blur.into(),
                    aim: aims[0],
                    see_through: LaneMask::NONE,
                    unbent: LaneMask::NONE,
                    ..*path
                };
        }
        if let Some(interface) = &interface
            && glass.any()
        {
            let path = &Path {
                throughput: onward.into(),
                share: share.into(),
                blur: blur.into(),
                unbent: LaneMask::NONE,
                ..*path
            };
            self.split(&Vertex { path, ..*vertex }, glass, &facet, aims, interface, next);
        }
    }

    /// Sends on the light that does not meet the surface in these `lanes`. Returns the share of each
    /// path that does.
    #[simd]
    fn pass_through<S: Simd>(
        &self,
        simd: S,
        vertex: &Vertex<'_>,
        weight: &Wide3<S>,
        opacity: &f32x16<S>,
        lanes: LaneMask,
        next: &mut Wave,
    ) -> f32x16<S> {
        let Vertex { samples, ray, hit, path } = *vertex;
        let (share, material) =
            (path.share.load(simd), self.table.surface(hit, hit.material.load(simd), lanes));
        // A matte surface casts no ray of its own, so the path does not divide there.
        let divides = lanes & (material.mirrors() | self.table.glass(simd, hit));
        let met = split_share(
            share,
            *opacity,
            divides,
            #[inline(always)]
            || samples.pair(simd, self.pairs + 1)[1],
        );
        let passing = *weight * divides.load(simd).select((share - met) / share, -*opacity + 1.0);
        let live = lanes & LaneMask::of(peak(passing).simd_gt(FAINT));
        if live.any() {
            let share = divides.load(simd).select(share - met, share).into();
            *next.push(Interaction { ray, hit }.spawn_rays(ray.direction.load(simd), live, live)) =
                Path { throughput: passing.into(), share, aim: path.aim.passed(), ..*path };
        }
        divides.load(simd).select(met, share)
    }

    /// Divides the paths that hit glass between reflection and refraction.
    #[inline(always)]
    fn split<S: Simd>(
        &self,
        Vertex { samples, ray, hit, path }: &Vertex<'_>,
        glass: LaneMask,
        facet @ &Facet { normal, cosine }: &Facet<S>,
        [back_aim, on_aim]: [Aim; 2],
        interface: &Interface<S>,
        next: &mut Wave,
    ) {
        let simd = cosine.token();
        let direction = ray.direction.load(simd);
        let (reflectance, refracted) = interface.glass(hit, glass).divide(direction, facet);
        let reflectance = reflectance * f32::from(self.glass_reflects);
        let (weight, share) = (path.throughput.load(simd), path.share.load(simd));
        let back_share = split_share(
            share,
            reflectance,
            glass,
            #[inline(always)]
            || samples.pair(simd, self.pairs + 1)[0],
        );
        let on_share = share - back_share;
        let back_weight = weight * (back_share / share);
        let on_weight = weight.component_mul(interface.filter) * (on_share / share);
        let back = glass & LaneMask::of(peak(back_weight).simd_gt(FAINT));
        let on = glass & LaneMask::of(peak(on_weight).simd_gt(FAINT));

        let reflected = reflect(direction, normal, cosine);
        // One packet takes every path that goes one way; a second is needed only where one divides.
        if (on | back).any() {
            let passes = on.load(simd);
            let direction = Wide3::select(passes, refracted, reflected);
            *next.push(Interaction { ray, hit }.spawn_rays(direction, on, on | back)) = Path {
                throughput: Wide3::select(passes, on_weight, back_weight).into(),
                share: passes.select(on_share, back_share).into(),
                media: Media::select(passes, &interface.beyond, &path.media),
                aim: Aim::select(passes, on_aim, back_aim),
                see_through: path.see_through & on,
                ..**path
            };
        }
        if (on & back).any() {
            *next.push(Interaction { ray, hit }.spawn_rays(reflected, LaneMask::NONE, on & back)) =
                Path {
                    throughput: back_weight.into(),
                    share: back_share.into(),
                    aim: back_aim,
                    see_through: LaneMask::NONE,
                    unbent: LaneMask::NONE,
                    ..**path
                };
        }
    }
}
