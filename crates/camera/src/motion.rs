//! Cameras that move while the shutter is open.

use raytile_math::{
    Beam, Point, RayPacket, SamplePacket, SimdLevel, Vector, Wide3, dispatch, simd::*,
    sin_cos_turns,
};
use raytile_model::Spin;

use crate::{
    Camera, CameraError, CameraSettings, Orientation, Projected, Stage,
    pose::Pose,
    projector::{Projector, ROUNDING, narrow},
};

impl CameraSettings {
    /// The camera that these settings describe.
    pub fn build(&self, stage: &Stage) -> Result<Box<dyn Camera>, CameraError> {
        let motion = Motion { spin: self.spin, velocity: self.velocity };
        Ok(motion.apply(Projector::new(self, &self.pose_at_mid_shutter(stage)?, stage), stage))
    }

    /// Where the camera has moved to by then.
    pub fn pose_at_mid_shutter(&self, stage: &Stage) -> Result<Pose, CameraError> {
        let motion = Motion { spin: self.spin, velocity: self.velocity };
        Ok(motion.advance(self.pose(stage)?, stage.mid_shutter()))
    }
}

/// A camera's spin and then its velocity, in scene units.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Motion {
    pub spin: Option<Spin>,
    pub velocity: Vector,
}

impl Motion {
    /// Where a camera that has `pose` at time 0 is at `time`.
    pub(crate) fn advance(&self, mut pose: Pose, time: f64) -> Pose {
        if let Some(Spin { axis, center, rate }) = self.spin {
            let turn = |arm: Vector| turned(arm, axis.normalize(), rate * time);
            let Orientation { right, up, forward } = pose.orientation;
            pose.orientation =
                Orientation { right: turn(right), up: turn(up), forward: turn(forward) };
            pose.eye = center + turn(pose.eye - center);
        }
        pose.eye += self.velocity * time;
        pose
    }

    /// Sets in motion a camera that stands as at mid-shutter.
    pub(crate) fn apply(&self, still: Projector, stage: &Stage) -> Box<dyn Camera> {
        let spin = self.spin.filter(|spin| spin.rate != 0.0);
        if stage.duration() == 0.0 || (spin.is_none() && self.velocity == Vector::zeros()) {
            return Box::new(still);
        }
        Box::new(Moving {
            still,
            turning: spin.map(|spin| Turning {
                axis: narrow(spin.axis.normalize()),
                center: narrow(
                    stage.frame.point(spin.center + self.velocity * stage.mid_shutter()),
                ),
                turn_rate: (spin.rate / 360.0) as f32,
            }),
            velocity: narrow(self.velocity * stage.frame.scale),
            half_duration: (stage.duration().abs() / 2.0) as f32,
        })
    }
}

fn turned(arm: Vector, axis: Vector, degrees: f64) -> Vector {
    let ((sine, cosine), tangent) =
        (libm::sincos((degrees % 360.0).to_radians()), axis.cross(&arm));
    arm + tangent * sine + axis.cross(&tangent) * (1.0 - cosine)
}

/// Carries a still camera's rays to where the camera is at their times, in render space.
#[derive(Debug)]
struct Moving {
    still: Projector,
    turning: Option<Turning>,
    velocity: [f32; 3],
    half_duration: f32,
}

#[derive(Debug)]
struct Turning {
    axis: [f32; 3],
    center: [f32; 3],
    turn_rate: f32,
}

impl Moving {
    #[inline(always)]
    fn carry<S: Simd>(&self, simd: S, rays: &mut [RayPacket]) {
        for ray in rays {
            let (mut origin, time) = (ray.origin.load(simd), ray.time.load(simd));
            if let Some(turning) = &self.turning {
                let axis = Wide3::splat(simd, turning.axis);
                let half_angle = sin_cos_turns(time * (turning.turn_rate / 2.0));
                let arm = origin - Wide3::splat(simd, turning.center);
                origin = origin + swing(arm, axis, half_angle);
                let direction = ray.direction.load(simd);
                ray.direction = (direction + swing(direction, axis, half_angle)).normalize().into();
            }
            ray.origin = Wide3::splat(simd, self.velocity).mul_add(time, origin).into();
        }
    }
}

/// How far a rotation moves the tip of `arm`. Half angles keep a small swing of a long arm precise.
#[inline(always)]
fn swing<S: Simd>(
    arm: Wide3<S>,
    axis: Wide3<S>,
    (sine, cosine): (f32x16<S>, f32x16<S>),
) -> Wide3<S> {
    let tangent = axis.cross(arm) * (sine + sine);
    tangent.mul_add(cosine, axis.cross(tangent) * sine)
}

impl Camera for Moving {
    fn rays(
        &self,
        level: SimdLevel,
        corner: [u32; 2],
        samples: &[SamplePacket],
        rays: &mut [RayPacket],
    ) {
        self.still.rays(level, corner, samples, rays);
        dispatch!(level, simd => self.carry(simd, &mut rays[..samples.len()]));
    }

    fn beam(&self, min: [f64; 2], max: [f64; 2]) -> Option<Beam> {
        let mut beam = self.still.beam(min, max).filter(|_| self.turning.is_none())?;
        for axis in 0..3 {
            let travel = self.velocity[axis].abs() * self.half_duration * (1.0 + ROUNDING as f32);
            beam.start[0][axis] = (beam.start[0][axis] - travel).next_down();
            beam.start[1][axis] = (beam.start[1][axis] + travel).next_up();
        }
        Some(beam)
    }

    fn project(&self, mut point: Point, time: f64) -> Option<Projected> {
        let wide = |vector: [f32; 3]| Vector::from(vector.map(f64::from));
        point -= wide(self.velocity) * time;
        if let Some(Turning { axis, center, turn_rate }) = self.turning {
            let (center, degrees) =
                (Point::from(wide(center)), -360.0 * f64::from(turn_rate) * time);
            point = center + turned(point - center, wide(axis), degrees);
        }
        self.still.project(point, time)
    }

    fn orientation(&self) -> Orientation {
        self.still.orientation()
    }
}
