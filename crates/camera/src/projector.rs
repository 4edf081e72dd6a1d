//! Perspective and orthographic rays, through a pinhole or a thin lens.

use raytile_math::{
    Beam, Lanes, Point, RayPacket, SamplePacket, SimdLevel, Vector, Wide3, dispatch, simd::*,
    sin_cos_turns,
};

use crate::{Camera, CameraSettings, Orientation, Projected, Projection, Stage, pose::Pose};

/// Beyond this many render units, an `f32` ray from the eye is too coarse for the scene.
const DISTANT: f64 = 256.0;
/// A bound on the relative error of the few `f32` operations that make a ray.
pub(crate) const ROUNDING: f64 = 8.0 * f32::EPSILON as f64;

/// A still camera. A ray's origin, and its direction before it is scaled to length one, are both
/// linear in the place in the image and the place on the lens.
#[derive(Debug)]
pub(crate) struct Projector {
    origin: Linear,
    /// Reaches one unit forward.
    direction: Linear,
    /// How far forward of the eye the origins are.
    advance: f64,
    projection: Projection,
    has_lens: bool,
    image_center: [f64; 2],
    duration: f32,
    orientation: Orientation,
}

/// A vector in render space that varies over the image and the lens.
#[derive(Clone, Copy, Debug)]
struct Linear {
    /// The value at the centre of both.
    center: Vector,
    /// The change for a pixel to the right, and for one down.
    pixel: [Vector; 2],
    /// The change from the lens's centre to its rim, along two axes.
    lens: [Vector; 2],
}

impl Projector {
    pub(crate) fn new(settings: &CameraSettings, pose: &Pose, stage: &Stage) -> Self {
        let Orientation { right, up, forward } = pose.orientation;
        let scale = stage.frame.scale;
        let image_center = stage.size.map(|side| f64::from(side) / 2.0);
        let pixel = [
            right * (pose.half_view[0] / image_center[0]),
            -up * (pose.half_view[1] / image_center[1]),
        ];
        let lens = [right, up].map(|axis| axis * settings.aperture);

        let eye = stage.frame.point(pose.eye);
        let depth = -eye.dot(&forward);
        let still = [Vector::zeros(); 2];
        let (origin_step, direction_step, advance) = match settings.projection {
            Projection::Orthographic => (pixel.map(|step| step * scale), still, depth),
            Projection::Perspective => {
                let faces_distant_scene = depth > DISTANT.max(eye.norm() / 2.0);
                (still, pixel, if faces_distant_scene { depth } else { 0.0 })
            }
        };
        let start = Linear { center: eye, pixel: origin_step, lens: lens.map(|rim| rim * scale) };
        let direction = Linear {
            center: forward,
            pixel: direction_step,
            lens: lens.map(|rim| -rim / pose.focus),
        };
        Self {
            origin: start.plus(&direction, advance),
            direction,
            advance,
            projection: settings.projection,
            has_lens: settings.aperture > 0.0,
            image_center,
            duration: stage.duration() as f32,
            orientation: pose.orientation,
        }
    }

    fn centered(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [x - self.image_center[0], y - self.image_center[1]]
    }

    #[simd]
    fn fill<S: Simd>(
        &self,
        simd: S,
        corner: [f64; 2],
        samples: &[SamplePacket],
        rays: &mut [RayPacket],
    ) {
        let (origins, directions) = (self.origin.local(corner), self.direction.local(corner));
        let near = -self.advance as f32;
        let parallel = self.projection == Projection::Orthographic;
        for (sample, ray) in samples.iter().zip(rays) {
            if self.has_lens {
                let rim = disc(sample.pair(simd, SamplePacket::LENS));
                ray.origin = origins.through_lens(origins.at(simd, sample), rim).into();
                aim(ray, directions.through_lens(directions.at(simd, sample), rim), near);
            } else if parallel {
                ray.origin = origins.at(simd, sample).into();
                ray.direction = Wide3::splat(simd, directions.corner).into();
                ray.near = Lanes::splat(near);
            } else {
                ray.origin = match self.advance {
                    0.0 => Wide3::splat(simd, origins.corner).into(),
                    _ => origins.at(simd, sample).into(),
                };
                aim(ray, directions.at(simd, sample), near);
            }
            ray.far = Lanes::splat(f32::INFINITY);
            ray.time = ((sample.time.load(simd) - 0.5) * self.duration).into();
            ray.live = sample.live;
        }
    }
}

impl Camera for Projector {
    fn rays(
        &self,
        level: SimdLevel,
        corner: [u32; 2],
        samples: &[SamplePacket],
        rays: &mut [RayPacket],
    ) {
        let corner = self.centered(corner.map(f64::from));
        dispatch!(level, simd => self.fill(simd, corner, samples, rays));
    }

    fn beam(&self, min: [f64; 2], max: [f64; 2]) -> Option<Beam> {
        let region = [self.centered(min), self.centered(max)];
        let direction_error = ROUNDING * self.direction.magnitude(region);
        let start_error =
            ROUNDING * self.origin.magnitude(region) + direction_error * self.advance.abs();
        let start = self.origin.plus(&self.direction, -self.advance);
        Some(Beam {
            start: start.bounds(region, start_error),
            direction: self.direction.bounds(region, direction_error),
            length: f32::INFINITY,
        })
    }

    fn project(&self, point: Point, _: f64) -> Option<Projected> {
        let offset = point.coords - self.origin.center;
        let depth = offset.dot(&self.orientation.forward);
        let there = self.origin.plus(&self.direction, depth);
        let squares = there.pixel.map(|step| step.norm_squared().recip());
        let along =
            |axis: usize| offset.dot(&there.pixel[axis]) * squares[axis] + self.image_center[axis];
        let scale = squares[0].sqrt();
        let blur = if self.has_lens { there.lens[0].norm() * scale } else { 0.0 };
        (depth + self.advance > 0.0).then(|| Projected { place: [along(0), along(1)], scale, blur })
    }

    fn orientation(&self) -> Orientation {
        self.orientation
    }
}

/// Points a ray along `direction`, starting `near` times that from its origin.
#[inline(always)]
fn aim<S: Simd>(ray: &mut RayPacket, direction: Wide3<S>, near: f32) {
    let length = direction.length();
    ray.direction = (direction * length.recip()).into();
    ray.near = (length * near).into();
}

/// Maps the unit square evenly to the unit disc.
#[inline(always)]
fn disc<S: Simd>([area, turns]: [f32x16<S>; 2]) -> [f32x16<S>; 2] {
    let (radius, (sine, cosine)) = (area.sqrt(), sin_cos_turns(turns));
    [radius * cosine, radius * sine]
}

impl Linear {
    /// `self + factor × other`.
    fn plus(&self, other: &Self, factor: f64) -> Self {
        Self {
            center: self.center + other.center * factor,
            pixel: [0, 1].map(|axis| self.pixel[axis] + other.pixel[axis] * factor),
            lens: [0, 1].map(|axis| self.lens[axis] + other.lens[axis] * factor),
        }
    }

    /// The value through the lens's centre, so many pixels from the image's centre.
    #[inline(always)]
    fn at(&self, [x, y]: [f64; 2]) -> Vector {
        self.center + self.pixel[0] * x + self.pixel[1] * y
    }

    #[inline(always)]
    fn local(&self, corner: [f64; 2]) -> Local {
        Local {
            corner: narrow(self.at(corner)),
            pixel: [narrow(self.pixel[0]), narrow(self.pixel[1])],
            lens: [narrow(self.lens[0]), narrow(self.lens[1])],
        }
    }

    /// The middle value over a region of the image and the whole lens, and the reach from it.
    fn spread(&self, [min, max]: [[f64; 2]; 2]) -> (Vector, Vector) {
        let reach = |axis: usize| {
            self.pixel[axis].abs() * ((max[axis] - min[axis]) / 2.0) + self.lens[axis].abs()
        };
        (self.at([0, 1].map(|axis| min[axis].midpoint(max[axis]))), reach(0) + reach(1))
    }

    /// The largest term in the sums that give the values over a region, in whichever cell.
    fn magnitude(&self, region: [[f64; 2]; 2]) -> f64 {
        let (middle, reach) = self.spread(region);
        let cell = (self.pixel[0].abs() + self.pixel[1].abs()) * f64::from(2 * raytile_math::CELL);
        (middle.abs() + reach + cell).max()
    }

    fn bounds(&self, region: [[f64; 2]; 2], error: f64) -> [[f32; 3]; 2] {
        let (middle, reach) = self.spread(region);
        let reach = reach.add_scalar(error);
        [narrow(middle - reach).map(f32::next_down), narrow(middle + reach).map(f32::next_up)]
    }
}

/// A [`Linear`] about a cell's corner, where `f32` is precise enough.
struct Local {
    corner: [f32; 3],
    pixel: [[f32; 3]; 2],
    lens: [[f32; 3]; 2],
}

impl Local {
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, sample: &SamplePacket) -> Wide3<S> {
        let place = [sample.x.load(simd), sample.y.load(simd)];
        step(Wide3::splat(simd, self.corner), self.pixel, place)
    }

    #[inline(always)]
    fn through_lens<S: Simd>(&self, central: Wide3<S>, place: [f32x16<S>; 2]) -> Wide3<S> {
        step(central, self.lens, place)
    }
}

#[inline(always)]
fn step<S: Simd>(from: Wide3<S>, axes: [[f32; 3]; 2], [x, y]: [f32x16<S>; 2]) -> Wide3<S> {
    let simd = x.token();
    Wide3::splat(simd, axes[0]).mul_add(x, Wide3::splat(simd, axes[1]).mul_add(y, from))
}

#[inline(always)]
pub(crate) fn narrow(vector: Vector) -> [f32; 3] {
    [vector.x as f32, vector.y as f32, vector.z as f32]
}
