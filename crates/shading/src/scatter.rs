//! What happens to sixteen paths where they meet surfaces.

use raytile_math::{
    ColorPacket, HitPacket, LaneMask, Lanes, RayPacket, SamplePacket, Wide3, simd::*,
};

use crate::{
    Background,
    direct::{add_light, masked},
    glass::{Interface, Media},
    lobes::Lobes,
    materials::{MaterialTable, SurfaceMaterial},
    optics::{fresnel, incidence_cosine, microfacet, pane, reflect, refract, schlick},
    path::{FAINT, Path, Wave, split_share},
    warp::{grey, keep_above, peak},
};

/// Sixteen paths at the ends of their rays.
pub(crate) struct Interaction<'a> {
    pub samples: &'a SamplePacket,
    pub ray: &'a RayPacket,
    pub hit: &'a HitPacket,
    pub path: &'a Path,
}

impl Interaction<'_> {
    /// Rays from the `live` hits. They start beyond the surface in the lanes of `through`.
    #[inline(always)]
    fn spawn_rays<S: Simd>(
        &self,
        direction: Wide3<S>,
        through: LaneMask,
        live: LaneMask,
    ) -> RayPacket {
        let (simd, hit) = (direction.x.token(), self.hit);
        let side = Wide3::select(through.load(simd), -hit.normal.load(simd), hit.normal.load(simd));
        RayPacket {
            origin: side.mul_add(hit.clearance.load(simd), hit.position.load(simd)).into(),
            // Bent normals and microfacets can send a ray to the wrong side of the true surface.
            direction: keep_above(direction, side).normalize().into(),
            near: Lanes::splat(0.0),
            far: Lanes::splat(f32::INFINITY),
            time: self.ray.time,
            live,
        }
    }
}

/// What is the same for all interactions of a wave.
pub(crate) struct Scatterer<'a> {
    pub table: &'a MaterialTable,
    pub background: &'a Background,
    /// The ambient light that needs no occlusion ray.
    pub unoccluded_ambient: f32,
    /// The first of two pairs of the samples' dimensions.
    pub pairs: u32,
    /// How many mirrors a path may come by.
    pub depth: u32,
    /// Whether glass still reflects. If not, all light passes, so that it never turns black.
    pub glass_reflects: bool,
}

/// The mirror that each ray meets: the surface, or a microfacet of it.
struct Microfacet<S: Simd> {
    normal: Wide3<S>,
    cosine: f32x16<S>,
}

impl Scatterer<'_> {
    /// Adds to `color` the light that needs no further ray, describes in `lobes` what lamps will
    /// light, and adds reflected and refracted rays to `next`.
    #[inline(always)]
    pub(crate) fn scatter<S: Simd>(
        &self,
        simd: S,
        interaction: &Interaction<'_>,
        color: &mut ColorPacket,
        lobes: &mut Lobes,
        next: &mut Wave,
    ) {
        let Interaction { ray, hit, path, .. } = *interaction;
        let glass = self.table.glass(simd, hit);
        let mut weight = path.throughput.load(simd);
        let mut interface = None;
        if glass.any() || path.media.any(simd, ray.live) {
            let crossed = interface.insert(path.media.cross(simd, self.table, ray, hit, glass));
            weight = weight.component_mul(crossed.transmittance);
        }
        self.escape(simd, interaction, weight, color);
        (lobes.matte, lobes.shiny) = (LaneMask::NONE, LaneMask::NONE);
        if hit.found.is_empty() {
            return;
        }

        let (translucent, opacity) = self.table.opacity(simd, hit);
        let (mut onward, mut share) = (weight, path.share.load(simd));
        if translucent.any() {
            let met = self.pass_through(simd, interaction, &weight, &opacity, translucent, next);
            (onward, weight, share) = (weight * (met / share), weight * opacity, met);
        }
        let ids = glass.load(simd).select(hit.interior.load(simd), hit.material.load(simd));
        let surface = hit.color.load(simd);
        if (hit.found & LaneMask::of(ids.simd_ne(0))).is_empty() {
            let albedo = masked(simd, hit.found, weight.component_mul(surface));
            (lobes.albedo, lobes.matte) = (albedo.into(), hit.found);
            let ambient = albedo * self.unoccluded_ambient;
            return add_light(simd, &mut color.rgb, LaneMask::ALL, ambient);
        }
        let material = self.table.surface(ids, hit.found);
        let facet = self.facet(simd, interaction, material.ggx_alpha);
        let mirrored = mirrored(&material, surface, facet.cosine);

        let unmirrored = surface.component_mul(Wide3::splat(simd, [1.0; 3]) - mirrored);
        let albedo = weight.component_mul(unmirrored);
        lobes.matte =
            hit.found & !glass & LaneMask::of(!material.metal & peak(albedo).simd_gt(0.0));
        let albedo = masked(simd, lobes.matte, albedo);
        lobes.albedo = albedo.into();
        let own_color = material.metal & peak(material.specular).simd_eq(0.0);
        let specular = weight.component_mul(Wide3::select(own_color, surface, material.specular));
        let outside = hit.found & !(glass & hit.leaving & !hit.sheet);
        lobes.shiny = outside & LaneMask::of(peak(specular).simd_gt(0.0));
        (lobes.specular, lobes.ggx_alpha) = (specular.into(), material.ggx_alpha.into());
        let glow = albedo * self.unoccluded_ambient + weight.component_mul(material.emission);
        add_light(simd, &mut color.rgb, hit.found, glow);

        let (reflected, count) = (onward.component_mul(mirrored), path.mirrors.load(simd));
        let mirrors = hit.found
            & !glass
            & LaneMask::of(peak(reflected).simd_gt(FAINT) & count.simd_lt(self.depth));
        if mirrors.any() {
            let direction = reflect(ray.direction.load(simd), facet.normal, facet.cosine);
            *next.push(interaction.spawn_rays(direction, LaneMask::NONE, mirrors)) = Path {
                throughput: reflected.into(),
                share: share.into(),
                mirrors: (count + 1).into(),
                see_through: LaneMask::NONE,
                ..*path
            };
        }
        if let Some(interface) = &interface
            && glass.any()
        {
            let path = &Path { throughput: onward.into(), share: share.into(), ..*path };
            self.split(&Interaction { path, ..*interaction }, glass, &facet, interface, next);
        }
    }

    /// Sends on the light that does not meet the surface in these `lanes`. Returns the share of each
    /// path that does.
    #[simd]
    fn pass_through<S: Simd>(
        &self,
        simd: S,
        interaction: &Interaction<'_>,
        weight: &Wide3<S>,
        opacity: &f32x16<S>,
        lanes: LaneMask,
        next: &mut Wave,
    ) -> f32x16<S> {
        let Interaction { samples, ray, hit, path } = *interaction;
        let (share, material) =
            (path.share.load(simd), self.table.surface(hit.material.load(simd), lanes));
        // A matte surface casts no ray of its own, so the path does not divide there.
        let mirrors = LaneMask::of(material.metal | material.reflectance.simd_gt(0.0));
        let divides = lanes & (mirrors | self.table.glass(simd, hit));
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
            *next.push(interaction.spawn_rays(ray.direction.load(simd), live, live)) =
                Path { throughput: passing.into(), share, ..*path };
        }
        divides.load(simd).select(met, share)
    }

    /// Shows the background to the rays that hit nothing.
    #[inline(always)]
    fn escape<S: Simd>(
        &self,
        simd: S,
        Interaction { ray, hit, path, .. }: &Interaction<'_>,
        weight: Wide3<S>,
        color: &mut ColorPacket,
    ) {
        let escaped = ray.live & !hit.found;
        if escaped.is_empty() {
            return;
        }
        let light = weight.component_mul(self.background.color(simd, ray));
        add_light(simd, &mut color.rgb, escaped, light);
        if *self.background == Background::Transparent {
            let alpha = color.alpha.load(simd);
            let thinner = (alpha - (weight.x + weight.y + weight.z) / 3.0).max(0.0);
            color.alpha = (escaped & path.see_through).load(simd).select(thinner, alpha).into();
        }
    }

    #[inline(always)]
    fn facet<S: Simd>(
        &self,
        simd: S,
        interaction: &Interaction<'_>,
        ggx_alpha: f32x16<S>,
    ) -> Microfacet<S> {
        let (hit, direction) = (interaction.hit, interaction.ray.direction.load(simd));
        // Near a smooth mesh's outline the bent normal can face away from the ray.
        let bent = hit.shading_normal.load(simd);
        let mut normal =
            Wide3::select(direction.dot(bent).simd_lt(0.0), bent, hit.normal.load(simd));
        let rough = ggx_alpha.simd_gt(0.0);
        if (hit.found & LaneMask::of(rough)).any() {
            let random = interaction.samples.pair(simd, self.pairs);
            normal = Wide3::select(rough, microfacet(direction, normal, ggx_alpha, random), normal);
        }
        Microfacet { normal, cosine: incidence_cosine(direction, normal) }
    }

    /// Divides the paths that hit glass between reflection and refraction.
    #[inline(always)]
    fn split<S: Simd>(
        &self,
        interaction @ Interaction { samples, ray, hit, path }: &Interaction<'_>,
        glass: LaneMask,
        &Microfacet { normal, cosine }: &Microfacet<S>,
        interface: &Interface<S>,
        next: &mut Wave,
    ) {
        let simd = cosine.token();
        let (sheet, face) = (hit.sheet.load(simd), fresnel(cosine, interface.ratio));
        let (weight, share) = (path.throughput.load(simd), path.share.load(simd));
        let reflectance = if hit.sheet.any() { sheet.select(pane(face), face) } else { face };
        let mut back_share = f32x16::splat(simd, 0.0);
        if self.glass_reflects {
            back_share = split_share(
                share,
                reflectance,
                glass,
                #[inline(always)]
                || samples.pair(simd, self.pairs + 1)[0],
            );
        }
        let on_share = share - back_share;
        let back_weight = weight * (back_share / share);
        let on_weight = weight.component_mul(interface.filter) * (on_share / share);
        let back = glass & LaneMask::of(peak(back_weight).simd_gt(FAINT));
        let on = glass & LaneMask::of(peak(on_weight).simd_gt(FAINT));

        let direction = ray.direction.load(simd);
        let reflected = reflect(direction, normal, cosine);
        let refracted = refract(direction, normal, cosine, interface.ratio);
        // Only past the depth limit does a ray that cannot refract go on.
        let refracted = Wide3::select(sheet | face.simd_ge(1.0), direction, refracted);
        // One packet takes every path that goes one way; a second is needed only where one divides.
        if (on | back).any() {
            let passes = on.load(simd);
            let direction = Wide3::select(passes, refracted, reflected);
            *next.push(interaction.spawn_rays(direction, on, on | back)) = Path {
                throughput: Wide3::select(passes, on_weight, back_weight).into(),
                share: passes.select(on_share, back_share).into(),
                media: Media::select(passes, &interface.beyond, &path.media),
                see_through: path.see_through & on,
                ..**path
            };
        }
        if (on & back).any() {
            *next.push(interaction.spawn_rays(reflected, LaneMask::NONE, on & back)) = Path {
                throughput: back_weight.into(),
                share: back_share.into(),
                see_through: LaneMask::NONE,
                ..**path
            };
        }
    }
}

/// The share of each colour that an opaque surface mirrors.
#[inline(always)]
fn mirrored<S: Simd>(
    material: &SurfaceMaterial<S>,
    surface: Wide3<S>,
    cosine: f32x16<S>,
) -> Wide3<S> {
    /// No real surface reflects less head-on; below it the grazing sheen fades out too.
    const DULLEST: f32 = 0.02;

    let head_on = Wide3::select(material.metal, surface, grey(material.reflectance));
    schlick(head_on, grey((peak(head_on) * DULLEST.recip()).min(1.0)), cosine)
}
