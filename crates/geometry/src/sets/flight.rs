//! Particles as they are at mid-shutter, in the space that their set is stored in.

use raytile_math::Frame;
use raytile_model::Particles;

use super::frame_of;

pub struct Flight<'a> {
    particles: &'a Particles,
    pub frame: Frame,
    /// From the particles' epoch to mid-shutter.
    elapsed: f64,
    /// Half the time that the shutter is open, or 0 if nothing moves.
    pub half_time: f32,
}

impl<'a> Flight<'a> {
    /// The frame has room for the particles, and for a ball of radius `least`.
    pub fn new(particles: &'a Particles, least: f32, [opening, closing]: [f64; 2]) -> Self {
        let largest = particles.radii.iter().fold(least, |most, &radius| most.max(radius));
        let half_time = ((closing - opening) / 2.0) as f32;
        Self {
            particles,
            frame: frame_of(&particles.centers, 2.0 * largest),
            elapsed: (opening + closing) / 2.0 - particles.epoch,
            half_time: if particles.velocities.is_some() { half_time } else { 0.0 },
        }
    }

    /// A particle's centre and velocity, as given.
    #[inline(always)]
    pub fn start(&self, index: usize) -> [[f32; 3]; 2] {
        let velocity = self.particles.velocities.as_ref().map_or([0.0; 3], |all| all[index]);
        [self.particles.centers[index], velocity]
    }

    #[inline(always)]
    pub fn place(&self, [point, velocity]: [[f32; 3]; 2]) -> [f32; 3] {
        let along = |axis: usize| {
            let offset = f64::from(point[axis]) - self.frame.origin[axis];
            ((offset + f64::from(velocity[axis]) * self.elapsed) * self.frame.scale) as f32
        };
        [along(0), along(1), along(2)]
    }

    #[inline(always)]
    pub fn velocity(&self, [_, [x, y, z]]: [[f32; 3]; 2]) -> [f32; 3] {
        [self.length(x), self.length(y), self.length(z)]
    }

    #[inline(always)]
    pub fn length(&self, length: f32) -> f32 {
        (f64::from(length) * self.frame.scale) as f32
    }
}
