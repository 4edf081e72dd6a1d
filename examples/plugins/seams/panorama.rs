//! A camera: the view on an upright cylinder, with -z in the middle.

use std::f32::consts::TAU;

use raytile::{
    SimdLevel,
    math::{Lanes, Point, RayPacket, SamplePacket, Wide3, dispatch, simd::*, sin_cos_turns},
    plugin::{Camera, CameraSettings, Problem, Stage},
};

/// The keys that the camera adds to the `camera` table.
#[derive(serde::Deserialize)]
pub struct Keys {
    /// The degrees from the picture's left edge to its right.
    span: f32,
}

#[derive(Debug)]
pub struct Panorama {
    /// In render space, like every ray.
    eye: [f32; 3],
    middle: [f32; 2],
    turns_per_pixel: f32,
    duration: f32,
}

impl Panorama {
    pub fn new(keys: Keys, settings: &CameraSettings, stage: &Stage) -> Result<Self, Problem> {
        if !(1.0..=360.0).contains(&keys.span) {
            return Err(Problem::new("must be from 1 to 360 degrees").within("span"));
        }
        Ok(Self {
            eye: stage.frame.point(settings.position.unwrap_or(Point::origin())).cast().into(),
            middle: stage.size.map(|side| side as f32 / 2.0),
            turns_per_pixel: keys.span / 360.0 / stage.size[0] as f32,
            duration: stage.duration() as f32,
        })
    }

    #[inline(always)]
    fn ray<S: Simd>(&self, simd: S, [left, top]: [u32; 2], sample: &SamplePacket) -> RayPacket {
        let across = sample.x.load(simd) + (left as f32 - self.middle[0]);
        let down = sample.y.load(simd) + (top as f32 - self.middle[1]);
        let (sine, cosine) = sin_cos_turns(across * self.turns_per_pixel);
        let direction = Wide3 { x: sine, y: down * (-TAU * self.turns_per_pixel), z: -cosine };
        RayPacket {
            origin: Wide3::splat(simd, self.eye).into(),
            direction: direction.normalize().into(),
            near: Lanes::splat(0.0),
            far: Lanes::splat(f32::INFINITY),
            time: ((sample.time.load(simd) - 0.5) * self.duration).into(),
            live: sample.live,
        }
    }
}

impl Camera for Panorama {
    fn rays(
        &self,
        level: SimdLevel,
        corner: [u32; 2],
        samples: &[SamplePacket],
        rays: &mut [RayPacket],
    ) {
        dispatch!(level, simd => for (sample, ray) in samples.iter().zip(rays) {
            *ray = self.ray(simd, corner, sample);
        });
    }
}
