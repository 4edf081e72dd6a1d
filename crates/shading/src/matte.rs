//! The models that take every surface as a plain colour.

use raytile_math::{ColorPacket, LaneMask, Lanes, SamplePacket, Wide3, dispatch, simd::*};

use crate::{
    Background, Batch, Environment, Lighting, Scratch, Tracer,
    compact::Compactor,
    direct::{Response, add_light, masked, sample_lamp},
    lamp::{Incidence, Lamp},
    occlusion::sample_ambient,
    shadow::ShadowRays,
};

/// Each surface in its own colour, with no light or shadow.
#[derive(Clone, Debug)]
pub struct Ambient {
    background: Background,
}

/// The colour times the largest of `ambient` and each visible light's n·l.
#[derive(Clone, Debug)]
pub struct Brightest {
    background: Background,
    ambient: f32,
    lamps: Vec<Lamp>,
}

/// Lambert's law, with shadows and ambient occlusion.
#[derive(Clone, Debug)]
pub struct Diffuse {
    pub(crate) background: Background,
    pub(crate) ambient: f32,
    /// The length of occlusion rays, if any are needed.
    pub(crate) occlusion_range: Option<f32>,
    pub(crate) lamps: Vec<Lamp>,
}

/// The samples' pair of dimensions for occlusion rays.
pub(crate) const OCCLUSION_PAIR: u32 = SamplePacket::LIGHTING;
/// The pair for the first lamp; the others follow.
pub(crate) const LAMP_PAIRS: u32 = OCCLUSION_PAIR + 1;

impl Ambient {
    /// The model for an environment, of which it uses the background alone.
    pub fn new(environment: &Environment) -> Self {
        Self { background: environment.background }
    }
}

impl Brightest {
    /// The model for an environment.
    pub fn new(environment: &Environment) -> Self {
        let Diffuse { background, ambient, lamps, .. } = Diffuse::new(environment);
        Self { background, ambient, lamps }
    }
}

impl Diffuse {
    /// The model for an environment.
    pub fn new(environment: &Environment) -> Self {
        let Environment { frame, background, ambient, occlusion_distance, .. } = *environment;
        let occludes = occlusion_distance > 0.0 && ambient != 0.0;
        Self {
            background,
            ambient,
            occlusion_range: occludes.then_some((occlusion_distance * frame.scale) as f32),
            lamps: environment.lights.iter().map(|light| Lamp::new(light, &frame)).collect(),
        }
    }

    /// The ambient light that arrives with no occlusion ray.
    pub(crate) fn unoccluded_ambient(&self) -> f32 {
        if self.occlusion_range.is_some() { 0.0 } else { self.ambient }
    }

    #[simd]
    fn light<S: Simd>(
        &self,
        simd: S,
        batch: Batch<'_>,
        tracer: &mut dyn Tracer,
        Scratch { shadows, compacted, .. }: &mut Scratch,
        colors: &mut [ColorPacket],
    ) {
        self.open_budget(simd, &batch, shadows);
        // Only a budget thins packets out.
        let mut compactor = Compactor { tracer, compacted };
        let tracer: &mut dyn Tracer =
            if shadows.budget.is_open() { &mut compactor } else { compactor.tracer };
        fill(simd, &batch, &self.background, self.unoccluded_ambient(), colors);
        if let Some(occlusion_range) = self.occlusion_range {
            sample_ambient(
                simd,
                &batch,
                &Lambert,
                self.ambient,
                occlusion_range,
                OCCLUSION_PAIR,
                shadows,
            );
            gather(simd, shadows, tracer, colors);
        }
        for (number, lamp) in self.lamps.iter().enumerate() {
            sample_lamp(simd, &batch, &Lambert, number, lamp, LAMP_PAIRS, shadows);
            gather(simd, shadows, tracer, colors);
        }
    }

    /// A sharp lamp that is the only source has no other to give its rays to.
    #[inline(always)]
    pub(crate) fn open_budget<S: Simd>(
        &self,
        simd: S,
        batch: &Batch<'_>,
        shadows: &mut ShadowRays,
    ) {
        match &self.lamps[..] {
            [lamp] if lamp.is_sharp() && self.occlusion_range.is_none() => shadows.budget.close(),
            lamps => shadows.budget.open(simd, batch, 1 + lamps.len()),
        }
    }
}

impl Lighting for Ambient {
    fn leaves_grain(&self, _: &Environment) -> bool {
        false
    }

    fn shade(
        &self,
        batch: Batch<'_>,
        _: &mut dyn Tracer,
        _: &mut Scratch,
        colors: &mut [ColorPacket],
    ) {
        dispatch!(batch.level, simd => fill(simd, &batch, &self.background, 1.0, colors));
    }
}

impl Lighting for Brightest {
    fn stays_outside_solids(&self) -> bool {
        true
    }

    fn shade(
        &self,
        batch: Batch<'_>,
        tracer: &mut dyn Tracer,
        Scratch { shadows, .. }: &mut Scratch,
        colors: &mut [ColorPacket],
    ) {
        shadows.budget.close();
        dispatch!(batch.level, simd => {
            fill(simd, &batch, &self.background, self.ambient, colors);
            for (number, lamp) in self.lamps.iter().enumerate() {
                sample_lamp(simd, &batch, &Cosine, number, lamp, LAMP_PAIRS, shadows);
                shadows.cast(tracer);
                for (packet, lanes, light) in shadows.arrivals() {
                    let old = colors[packet].rgb.load(simd);
                    let new = masked(simd, lanes, light.load(simd));
                    let (x, y, z) = (old.x.max(new.x), old.y.max(new.y), old.z.max(new.z));
                    colors[packet].rgb = Wide3 { x, y, z }.into();
                }
            }
        });
    }
}

impl Lighting for Diffuse {
    fn stays_outside_solids(&self) -> bool {
        true
    }

    fn shade(
        &self,
        batch: Batch<'_>,
        tracer: &mut dyn Tracer,
        scratch: &mut Scratch,
        colors: &mut [ColorPacket],
    ) {
        dispatch!(batch.level, simd => self.light(simd, batch, tracer, scratch, colors));
    }
}

/// Starts each colour: `brightness` times the surface's colour, or else the background.
#[inline(always)]
fn fill<S: Simd>(
    simd: S,
    batch: &Batch<'_>,
    background: &Background,
    brightness: f32,
    colors: &mut [ColorPacket],
) {
    for ((ray, hit), color) in batch.rays.iter().zip(batch.hits).zip(colors) {
        *color = match hit.found {
            LaneMask::NONE => ColorPacket {
                rgb: background.color(simd, ray).into(),
                alpha: Lanes::splat(background.alpha()),
            },
            LaneMask::ALL => ColorPacket {
                rgb: (hit.color.load(simd) * brightness).into(),
                alpha: Lanes::splat(1.0),
            },
            some => {
                let (found, surface) = (some.load(simd), hit.color.load(simd) * brightness);
                let alpha = [f32x16::splat(simd, 1.0), f32x16::splat(simd, background.alpha())];
                ColorPacket {
                    rgb: Wide3::select(found, surface, background.color(simd, ray)).into(),
                    alpha: found.select(alpha[0], alpha[1]).into(),
                }
            }
        };
    }
}

/// Casts the shadow rays, and adds the light that gets through.
#[inline(always)]
fn gather<S: Simd>(
    simd: S,
    shadows: &mut ShadowRays,
    tracer: &mut dyn Tracer,
    colors: &mut [ColorPacket],
) {
    shadows.cast(tracer);
    for (packet, lanes, light) in shadows.arrivals() {
        add_light(simd, &mut colors[packet].rgb, lanes, light.load(simd));
    }
}

/// The surface's colour times n·l.
struct Cosine;

/// As [`Cosine`], times the light that arrives.
struct Lambert;

impl Response for Cosine {
    #[inline(always)]
    fn respond<S: Simd>(
        &self,
        batch: &Batch<'_>,
        packet: usize,
        _: &Lamp,
        _: &Incidence<S>,
        cosine: f32x16<S>,
    ) -> (Wide3<S>, LaneMask) {
        (batch.hits[packet].color.load(cosine.token()) * cosine, LaneMask::ALL)
    }
}

impl Response for Lambert {
    #[inline(always)]
    fn respond<S: Simd>(
        &self,
        batch: &Batch<'_>,
        packet: usize,
        lamp: &Lamp,
        incidence: &Incidence<S>,
        cosine: f32x16<S>,
    ) -> (Wide3<S>, LaneMask) {
        (
            lambert(batch.hits[packet].color.load(cosine.token()), lamp, incidence, cosine),
            LaneMask::ALL,
        )
    }
}

/// The light that a matte surface of colour `albedo` returns from a visible lamp.
#[inline(always)]
pub(crate) fn lambert<S: Simd>(
    albedo: Wide3<S>,
    lamp: &Lamp,
    incidence: &Incidence<S>,
    cosine: f32x16<S>,
) -> Wide3<S> {
    albedo.component_mul(Wide3::splat(cosine.token(), lamp.color))
        * (cosine * incidence.attenuation)
}
