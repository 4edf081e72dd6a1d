//! Light from far away.

mod map;
mod studio;

use std::sync::Arc;

pub use map::SkyMap;
use raytile_math::{LaneMask, Rgb, Wide3, angle_turns, brightness, simd::*, sin_cos_turns};

/// Light of more than this many times the sky's mean leaves grain if it is met by chance.
const SUN_FLOOR: f32 = 16.0;

/// The light that comes from each direction.
#[derive(Clone, Debug, PartialEq)]
pub struct Sky {
    /// Multiplies the map. Without one, it is the light.
    color: Rgb,
    map: Option<Arc<SkyMap>>,
    /// How far the map is turned about y.
    turns: f32,
    /// Glints need no more blur than this, and none without a sun.
    pub(crate) most_blur: f32,
}

/// Directions drawn by their brightness.
pub(crate) struct SkySample<S: Simd> {
    pub direction: Wide3<S>,
    pub density: f32x16<S>,
}

impl Sky {
    /// The same colour from all around.
    pub fn uniform(color: Rgb) -> Self {
        Self { color, map: None, turns: 0.0, most_blur: 0.0 }
    }

    /// A map, turned about y by some degrees and multiplied by an intensity.
    pub fn new(map: Arc<SkyMap>, degrees: f64, intensity: f32) -> Self {
        Self {
            color: [intensity; 3],
            most_blur: map.blur_for_glints(intensity),
            map: Some(map),
            turns: (degrees / 360.0).rem_euclid(1.0) as f32,
        }
    }

    /// The mean over all directions.
    pub fn mean(&self) -> Rgb {
        let mean = self.map.as_ref().map_or([1.0; 3], |map| map.mean);
        [0, 1, 2].map(|channel| mean[channel] * self.color[channel])
    }

    /// Whether it is the same in every direction.
    pub fn is_uniform(&self) -> bool {
        self.map.is_none()
    }

    /// Whether rays should be aimed at its bright parts. Those that a surface scatters find an
    /// even sky well enough.
    pub(crate) fn is_peaked(&self) -> bool {
        self.map.as_ref().is_some_and(|map| map.is_peaked)
    }

    /// If it has a sun or small lamps, the radiance above which light counts as theirs.
    pub(crate) fn sun_floor(&self) -> Option<f32> {
        let map = self.map.as_ref().filter(|map| map.has_sun())?;
        Some(SUN_FLOOR * brightness(map.mean) * brightness(self.color)).filter(|&floor| floor > 0.0)
    }

    /// Whether it has a spot that is too bright, beside white or its own mean, to be left to chance.
    pub(crate) fn would_sparkle(&self) -> bool {
        self.is_peaked() && self.most_blur > 0.0 || self.sun_floor().is_some()
    }

    /// The light from each direction, blurred about as a GGX lobe of width `blur` would.
    #[inline(always)]
    pub(crate) fn radiance<S: Simd>(
        &self,
        direction: Wide3<S>,
        blur: f32x16<S>,
        lanes: LaneMask,
    ) -> Wide3<S> {
        let color = Wide3::splat(blur.token(), self.color);
        let Some(map) = &self.map else { return color };
        map.look_up(blur.token(), &self.place(direction), &blur, lanes).component_mul(color)
    }

    /// Draws directions from a sky that [is peaked](Self::is_peaked).
    #[inline(always)]
    pub(crate) fn sample<S: Simd>(&self, random: [f32x16<S>; 2], lanes: LaneMask) -> SkySample<S> {
        let map = self.map.as_ref().expect("a peaked sky has a map");
        let ([across, down], density) = map.sample(random[0].token(), &random, lanes);
        let ((sine, cosine), (radius, y)) =
            (sin_cos_turns(across - (0.5 + self.turns)), sin_cos_turns(down * 0.5));
        SkySample { direction: Wide3 { x: radius * sine, y, z: -radius * cosine }, density }
    }

    /// With which [`Self::sample`] draws each direction.
    #[inline(always)]
    pub(crate) fn density<S: Simd>(&self, direction: Wide3<S>, lanes: LaneMask) -> f32x16<S> {
        let map = self.map.as_ref().expect("a peaked sky has a map");
        map.density(direction.x.token(), &self.place(direction), lanes)
    }

    /// About how bright a white surface is under the whole sky.
    #[inline(always)]
    pub(crate) fn on_white<S: Simd>(&self, normal: Wide3<S>) -> f32x16<S> {
        let one = f32x16::splat(normal.x.token(), 1.0);
        let Some(map) = &self.map else { return one * brightness(self.color) };
        let (sine, cosine) = sin_cos_turns(one * self.turns);
        let (x, z) = (normal.x * cosine - normal.z * sine, normal.x * sine + normal.z * cosine);
        let mut sum = one * 0.0;
        for flux in &map.fluxes {
            sum += Wide3 { x, y: normal.y, z }.dot(Wide3::splat(one.token(), *flux)).max(0.0);
        }
        sum * brightness(self.color)
    }

    /// Across and down the map, each from 0 to 1.
    #[inline(always)]
    fn place<S: Simd>(&self, Wide3 { x, y, z }: Wide3<S>) -> [f32x16<S>; 2] {
        let across = angle_turns(x, -z) + (0.5 + self.turns);
        [across - across.floor(), angle_turns(x.mul_add(x, z * z).sqrt(), y) * 2.0]
    }
}
