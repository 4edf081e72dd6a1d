//! What happens to sixteen paths where they meet surfaces.

use raytile_math::{ColorPacket, HitPacket, LaneMask, RayPacket, SamplePacket, Wide3, simd::*};

use crate::{
    Background,
    coat::Coat,
    direct::{add_light, masked},
    glass::{Crossing, Media},
    optics::{fresnel, incidence_cosine, microfacet, pane, reflect, refract, schlick},
    palette::{Finish, Palette},
    path::{FAINT, Path, Wave, deal},
    warp::{grey, peak},
};

/// Sixteen paths at the ends of their rays.
pub(crate) struct Arrival<'a> {
    pub samples: &'a SamplePacket,
    pub ray: &'a RayPacket,
    pub hit: &'a HitPacket,
    pub path: &'a Path,
}

/// What is the same for all arrivals of a wave.
pub(crate) struct Scatterer<'a> {
    pub palette: &'a Palette,
    pub background: &'a Background,
    /// The ambient light that needs no occlusion ray.
    pub sure_ambient: f32,
    /// The first of two pairs of the samples' dimensions.
    pub pairs: u32,
    /// Whether the depth limit allows another bounce.
    pub goes_on: bool,
}

/// The mirror that each ray meets: the surface, or a microfacet of it.
struct Facet<S: Simd> {
    normal: Wide3<S>,
    cosine: f32x16<S>,
}

impl Scatterer<'_> {
    /// Adds to `color` the light that needs no further ray, describes in `coat` what lamps will
    /// light, and adds reflected and refracted rays to `next`.
    #[inline(always)]
    pub(crate) fn scatter<S: Simd>(
        &self,
        simd: S,
        arrival: &Arrival<'_>,
        color: &mut ColorPacket,
        coat: &mut Coat,
        next: &mut Wave,
    ) {
        let Arrival { ray, hit, path, .. } = *arrival;
        let glass = self.palette.glass(simd, hit);
        let mut weight = path.weight.load(simd);
        let mut crossing = None;
        if glass.any() || path.media.any(simd, ray.live) {
            let crossed = crossing.insert(path.media.cross(simd, self.palette, (ray, hit), glass));
            weight = weight.component_mul(crossed.transmittance);
        }
        self.escape(simd, arrival, weight, color);
        (coat.matte, coat.shiny) = (LaneMask::NONE, LaneMask::NONE);
        if hit.found.is_empty() {
            return;
        }

        let ids = glass.load(simd).select(hit.interior.load(simd), hit.material.load(simd));
        let surface = hit.color.load(simd);
        if (hit.found & LaneMask::of(ids.simd_ne(0))).is_empty() {
            let albedo = masked(simd, hit.found, weight.component_mul(surface));
            (coat.albedo, coat.matte) = (albedo.into(), hit.found);
            return add_light(simd, &mut color.rgb, LaneMask::ALL, albedo * self.sure_ambient);
        }
        let finish = self.palette.finish(ids, hit.found);
        let facet = self.facet(simd, arrival, finish.slope);
        let mirrored = mirrored(&finish, surface, facet.cosine);

        let unmirrored = surface.component_mul(Wide3::splat(simd, [1.0; 3]) - mirrored);
        let albedo = weight.component_mul(unmirrored);
        coat.matte = hit.found & !glass & LaneMask::of(!finish.metal & peak(albedo).simd_gt(0.0));
        let albedo = masked(simd, coat.matte, albedo);
        coat.albedo = albedo.into();
        let own_color = finish.metal & peak(finish.specular).simd_eq(0.0);
        let specular = weight.component_mul(Wide3::select(own_color, surface, finish.specular));
        let outside = hit.found & !(glass & hit.leaving & !hit.sheet);
        coat.shiny = outside & LaneMask::of(peak(specular).simd_gt(0.0));
        (coat.specular, coat.slope) = (specular.into(), finish.slope.into());
        let glow = albedo * self.sure_ambient + weight.component_mul(finish.emission);
        add_light(simd, &mut color.rgb, hit.found, glow);

        if !self.goes_on {
            return;
        }
        let reflected = weight.component_mul(mirrored);
        let mirrors = hit.found & !glass & LaneMask::of(peak(reflected).simd_gt(FAINT));
        if mirrors.any() {
            let direction = reflect(ray.direction.load(simd), facet.normal, facet.cosine);
            *next.launch((ray, hit), direction, LaneMask::NONE, mirrors) =
                Path { weight: reflected.into(), see_through: LaneMask::NONE, ..*path };
        }
        if let Some(crossing) = &crossing
            && glass.any()
        {
            self.split(arrival, weight, glass, &facet, crossing, next);
        }
    }

    /// Shows the background to the rays that hit nothing.
    #[inline(always)]
    fn escape<S: Simd>(
        &self,
        simd: S,
        Arrival { ray, hit, path, .. }: &Arrival<'_>,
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
    fn facet<S: Simd>(&self, simd: S, arrival: &Arrival<'_>, slope: f32x16<S>) -> Facet<S> {
        let (hit, direction) = (arrival.hit, arrival.ray.direction.load(simd));
        // Near a smooth mesh's outline the bent normal can face away from the ray.
        let bent = hit.shading_normal.load(simd);
        let mut normal =
            Wide3::select(direction.dot(bent).simd_lt(0.0), bent, hit.normal.load(simd));
        let rough = slope.simd_gt(0.0);
        if (hit.found & LaneMask::of(rough)).any() {
            let chance = arrival.samples.pair(simd, self.pairs);
            normal = Wide3::select(rough, microfacet(direction, normal, slope, chance), normal);
        }
        Facet { normal, cosine: incidence_cosine(direction, normal) }
    }

    /// Divides the paths that hit glass between reflection and refraction.
    #[inline(always)]
    fn split<S: Simd>(
        &self,
        Arrival { samples, ray, hit, path }: &Arrival<'_>,
        weight: Wide3<S>,
        glass: LaneMask,
        &Facet { normal, cosine }: &Facet<S>,
        crossing: &Crossing<S>,
        next: &mut Wave,
    ) {
        let simd = cosine.token();
        let (sheet, face) = (hit.sheet.load(simd), fresnel(cosine, crossing.ratio));
        let share = path.share.load(simd);
        let reflectance = if hit.sheet.any() { sheet.select(pane(face), face) } else { face };
        let back_share = deal(share, reflectance, glass, (samples, self.pairs + 1));
        let on_share = share - back_share;
        let back_weight = weight * (back_share / share);
        let on_weight = weight.component_mul(crossing.filter) * (on_share / share);
        let back = glass & LaneMask::of(peak(back_weight).simd_gt(FAINT));
        let on = glass & LaneMask::of(peak(on_weight).simd_gt(FAINT));

        let direction = ray.direction.load(simd);
        let reflected = reflect(direction, normal, cosine);
        let refracted = refract(direction, normal, cosine, crossing.ratio);
        let refracted = Wide3::select(sheet, direction, refracted);
        // One packet takes every path that goes one way; a second is needed only where one divides.
        if (on | back).any() {
            let passes = on.load(simd);
            let direction = Wide3::select(passes, refracted, reflected);
            *next.launch((ray, hit), direction, on, on | back) = Path {
                weight: Wide3::select(passes, on_weight, back_weight).into(),
                share: passes.select(on_share, back_share).into(),
                media: Media::select(passes, &crossing.beyond, &path.media),
                see_through: path.see_through & on,
                source: path.source,
            };
        }
        if (on & back).any() {
            *next.launch((ray, hit), reflected, LaneMask::NONE, on & back) = Path {
                weight: back_weight.into(),
                share: back_share.into(),
                see_through: LaneMask::NONE,
                ..**path
            };
        }
    }
}

/// The share of each colour that an opaque surface mirrors.
#[inline(always)]
fn mirrored<S: Simd>(finish: &Finish<S>, surface: Wide3<S>, cosine: f32x16<S>) -> Wide3<S> {
    /// No real surface reflects less head-on; below it the grazing sheen fades out too.
    const DULLEST: f32 = 0.02;

    let head_on = Wide3::select(finish.metal, surface, grey(finish.reflectance));
    schlick(head_on, grey((peak(head_on) * DULLEST.recip()).min(1.0)), cosine)
}
