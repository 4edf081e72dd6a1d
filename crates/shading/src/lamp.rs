//! Lights in render space, and the rays that go to them.

use raytile_math::{
    Frame, HitPacket, LaneMask, Lanes3, Rgb, Vector, Wide3, brightness, exp2, log2, simd::*,
};

use raytile_model::{Sightline, Spot};

use crate::{Light, Source, budget::Spread, emitters::Cluster, site::Site, warp::in_cone};

/// A [`Light`] made ready for rendering.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lamp {
    /// The colours, with the intensity.
    pub color: Rgb,
    pub specular: Rgb,
    place: Place,
    cone: Option<Cone>,
}

/// A spotlight fades as in glTF: by the square of the share of the way between two cosines.
#[derive(Clone, Copy, Debug)]
struct Cone {
    backward: [f32; 3],
    outer_cosine: f32,
    steepness: f32,
}

#[derive(Clone, Copy, Debug)]
enum Place {
    Near { center: [f32; 3], radius: f32, falloff: Falloff },
    Far { toward: [f32; 3], angular_radius: [f32; 2] },
}

/// The power of distance that divides light. The usual ones need no logarithm.
#[derive(Clone, Copy, Debug)]
struct Falloff {
    power: f32,
    /// Render units for each scene unit.
    scale: f32,
}

/// How the middle of a lamp looks from sixteen hits.
#[derive(Clone, Copy)]
pub(crate) struct Incidence<'a, S: Simd> {
    pub lamp: &'a Lamp,
    /// The unit direction to it.
    pub toward: Wide3<S>,
    /// n·l.
    pub cosine: f32x16<S>,
    pub distance: f32x16<S>,
    /// What falloff leaves of the light.
    pub attenuation: f32x16<S>,
    /// The sine of the lamp's angular radius.
    pub size: f32x16<S>,
}

impl<S: Simd> Incidence<'_, S> {
    /// The light that a matte surface of colour `albedo` returns, if the lamp is visible.
    #[inline(always)]
    pub(crate) fn lambert(&self, albedo: &Lanes3) -> Wide3<S> {
        let (simd, strength) = (self.cosine.token(), self.cosine * self.attenuation);
        albedo.load(simd).component_mul(Wide3::splat(simd, self.lamp.color)) * strength
    }
}

/// The way from sixteen hits to a source of light.
#[derive(Clone, Copy)]
pub(crate) struct Segment<S: Simd> {
    pub direction: Wide3<S>,
    pub length: f32x16<S>,
}

impl Lamp {
    pub(crate) fn new(light: &Light, frame: &Frame) -> Self {
        let narrow = |vector: Vector| vector.cast::<f32>().into();
        let place = match light.source {
            Source::Point { position, falloff, radius } => Place::Near {
                center: narrow(frame.point(position)),
                radius: (radius * frame.scale) as f32,
                falloff: Falloff { power: falloff as f32, scale: frame.scale as f32 },
            },
            Source::Directional { direction, angle } => {
                let (sine, cosine) = libm::sincos((angle.min(180.0) / 2.0).to_radians());
                Place::Far {
                    toward: narrow(-direction.normalize()),
                    angular_radius: [sine as f32, cosine as f32],
                }
            }
        };
        let cone = light.spot.map(|Spot { direction, angles }| {
            let [inner, outer] = angles.map(|angle| libm::cos((angle / 2.0).to_radians()));
            let (backward, steepness) =
                (narrow(-direction.normalize()), 1.0 / (inner - outer).max(1e-6));
            Cone { backward, outer_cosine: outer as f32, steepness: steepness as f32 }
        });
        let bright = |color: Rgb| color.map(|channel| channel * light.intensity);
        Self { color: bright(light.color), specular: bright(light.specular), place, cone }
    }

    #[inline(always)]
    pub(crate) fn seen_from<S: Simd>(&self, simd: S, hit: &HitPacket) -> Incidence<'_, S> {
        let (toward, distance, mut attenuation, size);
        match self.place {
            Place::Near { center, radius, falloff } => {
                let offset = Wide3::splat(simd, center) - hit.lit_position.load(simd);
                distance = offset.length();
                let nearness = distance.recip();
                (toward, attenuation) = (offset * nearness, falloff.attenuation(nearness));
                size = (nearness * radius).min(1.0);
                if let Some(Cone { backward, outer_cosine, steepness }) = self.cone {
                    let within =
                        (toward.dot(Wide3::splat(simd, backward)) - outer_cosine) * steepness;
                    let within = within.max(0.0).min(1.0);
                    attenuation *= within * within;
                }
            }
            Place::Far { toward: way, angular_radius: [sine, _] } => {
                (toward, distance) = (Wide3::splat(simd, way), f32x16::splat(simd, f32::INFINITY));
                (attenuation, size) = (f32x16::splat(simd, 1.0), f32x16::splat(simd, sine));
            }
        }
        let cosine = hit.shading_normal.load(simd).dot(toward);
        Incidence { lamp: self, toward, cosine, distance, attenuation, size }
    }

    /// How the lamp looks from these lanes.
    #[inline(always)]
    pub(crate) fn spread<S: Simd>(&self, incidence: &Incidence<S>, lanes: LaneMask) -> Spread {
        /// The sine of an angular radius.
        const WIDE: f32 = 0.1;
        if self.is_sharp() {
            Spread::None
        } else if (lanes & LaneMask::of(incidence.size.simd_gt(WIDE))).any() {
            Spread::Wide
        } else {
            Spread::Narrow
        }
    }

    /// Where a point light is, and the power of distance that divides its light.
    pub(crate) fn cluster(&self) -> Option<(Cluster, f32)> {
        let Place::Near { center, radius, falloff } = self.place else { return None };
        Some((Cluster { center, radius, power: brightness(self.color) }, falloff.power))
    }

    pub(crate) fn sightline(&self, site: &Site) -> Sightline {
        match self.place {
            Place::Near { center, radius, .. } => site.toward_ball(center, radius),
            Place::Far { toward, angular_radius: [sine, cosine] } => {
                site.along(toward, sine + (1.0 - cosine), f32::INFINITY)
            }
        }
    }

    /// Whether the lamp has no size.
    #[inline(always)]
    pub(crate) fn is_sharp(&self) -> bool {
        matches!(
            self.place,
            Place::Near { radius: 0.0, .. } | Place::Far { angular_radius: [0.0, _], .. }
        )
    }

    /// The direction and length of shadow rays. For a lamp with a size they spread evenly over the
    /// cone that it fills, by two numbers from 0 to 1.
    #[inline(always)]
    pub(crate) fn shadow_ray<S: Simd>(
        &self,
        simd: S,
        incidence: &Incidence<S>,
        [area, turns]: [f32x16<S>; 2],
    ) -> Segment<S> {
        /// Rays stop at a ball this much larger, so that a bulb of the lamp's size casts no shadow.
        const HALO: f32 = 1.0 + 1.0 / 256.0;

        let Incidence { toward, distance, size, .. } = *incidence;
        let rim_cosine = match self.place {
            _ if self.is_sharp() => return Segment { direction: toward, length: distance },
            Place::Near { .. } => (-size).mul_add(size, 1.0).sqrt(),
            Place::Far { angular_radius: [_, cosine], .. } => f32x16::splat(simd, cosine),
        };
        // 1 - cos, in a form that stays precise in a narrow cone.
        let drop = area * size * size / (rim_cosine + 1.0);
        let (sine, cosine) = ((drop * (-drop + 2.0)).sqrt(), -drop + 1.0);
        let length = match self.place {
            Place::Near { radius, .. } => {
                let miss = distance * sine;
                let half_chord = (-miss).mul_add(miss, (radius * HALO) * (radius * HALO)).sqrt();
                distance.mul_sub(cosine, half_chord).max(0.0)
            }
            Place::Far { .. } => distance,
        };
        Segment { direction: in_cone(toward, drop, turns), length }
    }
}

impl Falloff {
    /// `nearness` is one over the distance in render units.
    #[inline(always)]
    fn attenuation<S: Simd>(self, nearness: f32x16<S>) -> f32x16<S> {
        let nearness = nearness * self.scale;
        match self.power {
            0.0 => f32x16::splat(nearness.token(), 1.0),
            0.5 => nearness.sqrt(),
            1.0 => nearness,
            2.0 => nearness * nearness,
            power => exp2(log2(nearness) * power),
        }
    }
}
