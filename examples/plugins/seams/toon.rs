//! A lighting model: the light of one lamp in a few flat bands, with hard shadows.

use raytile::{
    math::{ColorPacket, HitPacket, LaneMask, RayPacket, Wide3, dispatch, simd::*},
    plugin::{
        BATCH, Background, Batch, Environment, Light, Lighting, Problem, Scratch, Source, Tracer,
    },
};

/// The keys that the model adds to the `lighting` table.
#[derive(serde::Deserialize)]
pub struct Keys {
    bands: std::num::NonZeroU8,
}

#[derive(Debug)]
pub struct Toon {
    bands: f32,
    ambient: f32,
    /// In render space, like every ray and hit.
    lamp: [f32; 3],
    background: Background,
}

impl Toon {
    pub fn new(keys: Keys, environment: &Environment) -> Result<Self, Problem> {
        let [Light { source: Source::Point { position, .. }, .. }] = environment.lights[..] else {
            return Err(Problem::new("needs exactly one point light").within("model"));
        };
        Ok(Self {
            bands: keys.bands.get().into(),
            ambient: environment.ambient,
            lamp: environment.frame.point(position).cast().into(),
            background: environment.background,
        })
    }

    #[inline(always)]
    fn shadow_ray<S: Simd>(&self, simd: S, ray: &RayPacket, hit: &HitPacket) -> RayPacket {
        let to_lamp = Wide3::splat(simd, self.lamp) - hit.lit_position.load(simd);
        RayPacket {
            origin: hit.lit_position,
            direction: to_lamp.normalize().into(),
            far: to_lamp.length().into(),
            time: ray.time,
            live: hit.found,
            ..RayPacket::default()
        }
    }

    #[inline(always)]
    fn shade_batch<S: Simd>(
        &self,
        simd: S,
        Batch { rays, hits, .. }: Batch<'_>,
        tracer: &mut dyn Tracer,
        colors: &mut [ColorPacket],
    ) {
        let mut shadow_rays = Vec::with_capacity(rays.len());
        for (ray, hit) in rays.iter().zip(hits) {
            shadow_rays.push(self.shadow_ray(simd, ray, hit));
        }
        let blocked = &mut [LaneMask::NONE; BATCH][..rays.len()];
        tracer.occluded(&shadow_rays, blocked);

        let [zero, one] = [f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0)];
        for (index, color) in colors.iter_mut().enumerate() {
            let (hit, to_lamp) = (&hits[index], shadow_rays[index].direction.load(simd));
            let facing = hit.shading_normal.load(simd).dot(to_lamp);
            let is_lit = facing.simd_gt(0.0) & !blocked[index].load(simd);
            let band = is_lit.select((facing * self.bands).ceil() / self.bands, zero);
            let surface = hit.color.load(simd) * (band * (1.0 - self.ambient) + self.ambient);
            let found = hit.found.load(simd);
            let sky = self.background.color(simd, &rays[index]);
            color.rgb = Wide3::select(found, surface, sky).into();
            color.alpha = found.select(one, one * self.background.alpha()).into();
        }
    }
}

impl Lighting for Toon {
    fn shade(
        &self,
        batch: Batch<'_>,
        tracer: &mut dyn Tracer,
        _scratch: &mut Scratch,
        colors: &mut [ColorPacket],
    ) {
        dispatch!(batch.level, simd => self.shade_batch(simd, batch, tracer, colors));
    }
}
