//! Carries rays into the space of a placed body, and normals back out.

use raytile_math::{
    Aabb, Point, Vec3, Vector, Wide3,
    nalgebra::{Affine3, Matrix3},
    simd::*,
    sin_cos_turns,
};

use crate::{
    affine::{affine, linear_part, stretch},
    rays::{BareRays, ROUNDING},
};

/// A 3 × 3 matrix, by rows.
#[derive(Clone, Copy, Debug)]
struct Linear([[f32; 3]; 3]);

impl Linear {
    fn new(matrix: Matrix3<f64>) -> Self {
        Self(matrix.transpose().cast::<f32>().into())
    }

    #[inline(always)]
    fn apply<S: Simd>(&self, vector: Wide3<S>) -> Wide3<S> {
        let (simd, [x, y, z]) = (vector.x.token(), self.0);
        Vec3 {
            x: vector.dot(Vec3::splat(simd, x)),
            y: vector.dot(Vec3::splat(simd, y)),
            z: vector.dot(Vec3::splat(simd, z)),
        }
    }

    #[inline(always)]
    fn apply_transposed<S: Simd>(&self, vector: Wide3<S>) -> Wide3<S> {
        let (simd, [x, y, z]) = (vector.x.token(), self.0);
        let sum = Vec3::splat(simd, y).mul_add(vector.y, Wide3::splat(simd, z) * vector.z);
        Vec3::splat(simd, x).mul_add(vector.x, sum)
    }
}

/// Where a body is in its parent's space, and how it moves there.
#[derive(Debug)]
pub struct Placement {
    /// The body's origin at mid-shutter.
    center: [f32; 3],
    velocity: Option<[f32; 3]>,
    to_body: Linear,
    to_parent: Linear,
    /// Turns for each unit of time about the body's z axis.
    spin: f32,
    /// How much `to_body` magnifies an error.
    stretch: f32,
}

impl Placement {
    /// `None` if the transform flattens the body.
    pub fn new(to_parent: &Affine3<f64>, velocity: Option<[f32; 3]>, spin: f64) -> Option<Self> {
        let to_body = linear_part(to_parent).try_inverse()?;
        Some(Self {
            center: to_parent.matrix().column(3).xyz().cast::<f32>().into(),
            velocity,
            to_body: Linear::new(to_body),
            to_parent: Linear::new(linear_part(to_parent)),
            spin: spin as f32,
            stretch: stretch(&to_body) as f32,
        })
    }

    /// How much the way into the body magnifies an error.
    #[inline(always)]
    pub fn stretch(&self) -> f64 {
        self.stretch.into()
    }

    /// From the body's space to its parent's, at mid-shutter.
    pub fn transform(&self) -> Affine3<f64> {
        let linear = Matrix3::from(self.to_parent.0).transpose().cast();
        affine(linear, self.center.map(f64::from).into())
    }

    /// The same, unless the body spins.
    pub fn fixed_transform(&self) -> Option<Affine3<f64>> {
        (self.spin == 0.0).then(|| self.transform())
    }

    /// Where a point of the body is in its parent's space at some time.
    pub fn point_in_parent(&self, point: Point, time: f64) -> Point {
        let mut turned = point.coords;
        if self.spins() {
            let (sin, cos) = libm::sincos(time * f64::from(self.spin) * std::f64::consts::TAU);
            (turned.x, turned.y) = (point.x * cos - point.y * sin, point.x * sin + point.y * cos);
        }
        let wide = |vector: [f32; 3]| Vector::from(vector.map(f64::from));
        let placed = Point::from(self.to_parent.0.map(|row| wide(row).dot(&turned)));
        placed + wide(self.center) + wide(self.velocity.unwrap_or_default()) * time
    }

    /// A box around the whole turn of what is at a `point` of the parent's space at some `time`.
    pub fn circle(&self, point: Point, time: f64) -> Aabb {
        let wide = |vector: [f32; 3]| Vector::from(vector.map(f64::from));
        let offset =
            point.coords - wide(self.center) - wide(self.velocity.unwrap_or_default()) * time;
        let [x, y, z] = self.to_body.0.map(|row| wide(row).dot(&offset));
        let reach =
            self.to_parent.0.map(|[a, b, _]| libm::hypot(a.into(), b.into()) * libm::hypot(x, y));
        Aabb::around(self.point_in_parent(Point::new(0.0, 0.0, z), time), reach.into())
    }

    pub fn spins(&self) -> bool {
        self.spin != 0.0
    }

    /// The rays in the body's space; `error` is that of the body's place in its parent's.
    #[inline(always)]
    pub fn enter<S: Simd>(&self, rays: &BareRays<S>, error: f32) -> BareRays<S> {
        let from_center = rays.origin_relative_to(self.velocity) - rays.splat3(self.center);
        let origin = self.turn(self.to_body.apply(from_center), -rays.time);
        let direction = self.turn(self.to_body.apply(rays.direction), -rays.time);
        let slack =
            (rays.slack + error).mul_add(self.stretch, origin.magnitude() * (ROUNDING / 2.0));
        BareRays { origin, direction, slack, drift: rays.drift * self.stretch, ..*rays }
    }

    /// A point of the parent's space in the body's, for a body that does not spin.
    #[inline(always)]
    pub fn point_in_body<S: Simd>(&self, mut point: Wide3<S>, time: f32x16<S>) -> Wide3<S> {
        if let Some(velocity) = self.velocity {
            point = Vec3::splat(time.token(), velocity).mul_add(-time, point);
        }
        self.to_body.apply(point - Vec3::splat(time.token(), self.center))
    }

    #[inline(always)]
    pub fn normal_in_parent<S: Simd>(&self, normal: Wide3<S>, time: f32x16<S>) -> Wide3<S> {
        // Dividing by the stretch keeps the length near one through any number of placements.
        self.to_body.apply_transposed(self.turn(normal, time)) * self.stretch.recip()
    }

    #[inline(always)]
    pub fn vector_in_parent<S: Simd>(&self, vector: Wide3<S>, time: f32x16<S>) -> Wide3<S> {
        self.to_parent.apply(self.turn(vector, time))
    }

    #[inline(always)]
    fn turn<S: Simd>(&self, vector: Wide3<S>, time: f32x16<S>) -> Wide3<S> {
        if self.spin == 0.0 {
            return vector;
        }
        let ((sin, cos), Vec3 { x, y, z }) = (sin_cos_turns(time * self.spin), vector);
        Vec3 { x: x.mul_sub(cos, y * sin), y: x.mul_add(sin, y * cos), z }
    }
}
