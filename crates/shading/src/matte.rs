//! The models that take every surface as a plain colour.

use raytile_math::{ColorPacket, LaneMask, Lanes, SamplePacket, Wide3, dispatch, simd::*};

use crate::{
    Batch, Environment, Lighting, Scratch, Tracer,
    backdrop::Backdrop,
    compact::Compactor,
    direct::{LitHits, Response, Sources, add_light, masked},
    lamp::Incidence,
    shadow::ShadowRays,
};

/// Each surface in its own colour, with no light or shadow.
#[derive(Clone, Debug)]
pub struct Ambient {
    backdrop: Backdrop,
}

/// The colour times the largest of `ambient` and each visible light's n·l.
#[derive(Clone, Debug)]
pub struct Brightest(Diffuse);

/// Lambert's law, with shadows and ambient occlusion.
#[derive(Clone, Debug)]
pub struct Diffuse {
    pub(crate) backdrop: Backdrop,
    pub(crate) sources: Sources,
}

impl Ambient {
    /// The model for an environment, of which it uses the background alone.
    pub fn new(environment: &Environment) -> Self {
        Self { backdrop: Backdrop::new(environment) }
    }
}

impl Brightest {
    /// The model for an environment.
    pub fn new(environment: &Environment) -> Self {
        let Diffuse { backdrop, sources } = Diffuse::new(environment);
        Self(Diffuse { backdrop, sources: sources.without_occlusion() })
    }

    #[inline(always)]
    fn light<S: Simd>(
        &self,
        simd: S,
        batch: Batch<'_>,
        tracer: &mut dyn Tracer,
        shadows: &mut ShadowRays,
        colors: &mut [ColorPacket],
    ) {
        let Diffuse { backdrop, sources } = &self.0;
        shadows.budget.close();
        fill(simd, &batch, backdrop, sources.ambient, colors);
        let lit = &LitHits::new(simd, &batch, &Cosine, SamplePacket::LIGHTING);
        sources.illuminate(
            simd,
            lit,
            shadows,
            tracer,
            |_, _| {},
            #[inline(always)]
            |packet, lanes, light| brighten(&mut colors[packet], lanes, light),
        );
    }
}

impl Diffuse {
    /// The model for an environment.
    pub fn new(environment: &Environment) -> Self {
        Self { backdrop: Backdrop::new(environment), sources: Sources::new(environment, None) }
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
        self.sources.open_budget(simd, &batch, shadows);
        // Only a budget thins packets out.
        let mut compactor = Compactor { tracer, compacted };
        let tracer: &mut dyn Tracer =
            if shadows.budget.is_open() { &mut compactor } else { compactor.tracer };
        fill(simd, &batch, &self.backdrop, self.sources.unoccluded_ambient(), colors);
        let lit = &LitHits::new(simd, &batch, &Lambert, SamplePacket::LIGHTING);
        self.sources.illuminate(
            simd,
            lit,
            shadows,
            tracer,
            |_, _| {},
            #[inline(always)]
            |packet, lanes, light| add_light(simd, &mut colors[packet].rgb, lanes, light),
        );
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
        dispatch!(batch.level, simd => fill(simd, &batch, &self.backdrop, 1.0, colors));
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
        dispatch!(batch.level, simd => self.light(simd, batch, tracer, shadows, colors));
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

#[inline(always)]
fn brighten<S: Simd>(color: &mut ColorPacket, lanes: LaneMask, light: Wide3<S>) {
    let simd = light.x.token();
    color.rgb = color.rgb.load(simd).sup(masked(simd, lanes, light)).into();
}

/// Starts each colour: `brightness` times the surface's colour, or else the backdrop.
#[inline(always)]
fn fill<S: Simd>(
    simd: S,
    batch: &Batch<'_>,
    backdrop: &Backdrop,
    brightness: f32,
    colors: &mut [ColorPacket],
) {
    for ((ray, hit), color) in batch.rays.iter().zip(batch.hits).zip(colors) {
        *color = match hit.found {
            LaneMask::NONE => ColorPacket {
                rgb: backdrop.color(simd, ray).into(),
                alpha: Lanes::splat(backdrop.alpha()),
            },
            LaneMask::ALL => ColorPacket {
                rgb: (hit.color.load(simd) * brightness).into(),
                alpha: Lanes::splat(1.0),
            },
            some => {
                let (found, surface) = (some.load(simd), hit.color.load(simd) * brightness);
                let alpha = [f32x16::splat(simd, 1.0), f32x16::splat(simd, backdrop.alpha())];
                ColorPacket {
                    rgb: Wide3::select(found, surface, backdrop.color(simd, ray)).into(),
                    alpha: found.select(alpha[0], alpha[1]).into(),
                }
            }
        };
    }
}

/// Lambert's law.
struct Lambert;

impl Response for Lambert {}

/// The surface's colour times n·l, whatever the lamp.
struct Cosine;

impl Response for Cosine {
    #[inline(always)]
    fn reflect<S: Simd>(
        &self,
        batch: &Batch<'_>,
        packet: usize,
        light: &Incidence<S>,
    ) -> (Wide3<S>, LaneMask) {
        (batch.hits[packet].color.load(light.cosine.token()) * light.cosine, LaneMask::ALL)
    }
}
