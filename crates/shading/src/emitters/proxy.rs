//! Directions toward the proxies of emitters, and their densities.

use std::f32::consts::{PI, TAU};

use raytile_math::{LaneMask, Wide3, gather, nalgebra::Vector3, simd::*};
use raytile_model::{Emitter, Proxy};

use super::tree::{Cluster, Receiver};
use crate::warp::{in_cone, pick};

/// The ball that holds an emitter while it travels for `half_time` either way, with its area as
/// its power.
pub(crate) fn cluster(emitter: &Emitter, half_time: f32) -> Cluster {
    let (origin, [a, b, c]) = (Vector3::from(emitter.origin), emitter.axes.map(Vector3::from));
    let (center, radius, power) = match emitter.proxy {
        Proxy::Ball => (origin, a.x, 4.0 * PI * a.x * a.x),
        Proxy::Triangle => {
            let middle = (a + b) / 3.0;
            (
                origin + middle,
                middle.norm().max((a - middle).norm()).max((b - middle).norm()),
                a.cross(&b).norm(),
            )
        }
        Proxy::Box => {
            let area = a.cross(&b).norm() + b.cross(&c).norm() + c.cross(&a).norm();
            (origin, (a.abs() + b.abs() + c.abs()).norm(), 8.0 * area)
        }
    };
    Cluster {
        center: center.into(),
        radius: radius + Vector3::from(emitter.velocity).norm() * half_time,
        power,
    }
}

pub(crate) struct ProxyPoint {
    pub position: Vector3<f32>,
    pub normal: Vector3<f32>,
}

/// Draws a point evenly on a proxy at some time. A triangle has two sides.
pub(crate) fn point_on(emitter: &Emitter, [u, v]: [f32; 2], time: f32) -> ProxyPoint {
    let origin = Vector3::from(emitter.origin) + Vector3::from(emitter.velocity) * time;
    let axes @ [a, b, _] = emitter.axes.map(Vector3::from);
    let (side, along) = (1.0_f32.copysign(u - 0.5), (2.0 * u - 1.0).abs());
    let (offset, normal) = match emitter.proxy {
        Proxy::Ball => {
            let ((sine, cosine), radius) = (libm::sincosf(v * TAU), (1.0 - along * along).sqrt());
            let normal = Vector3::new(radius * cosine, side * along, radius * sine);
            (normal * a.x, normal)
        }
        Proxy::Triangle => (a.lerp(&b, v) * along.sqrt(), a.cross(&b) * side),
        Proxy::Box => {
            let normals = [0, 1, 2].map(|axis| axes[(axis + 1) % 3].cross(&axes[(axis + 2) % 3]));
            let areas = normals.map(|normal| normal.norm());
            let (mut axis, mut left) = (0, along * areas.iter().sum::<f32>());
            while axis < 2 && left >= areas[axis] {
                (axis, left) = (axis + 1, left - areas[axis]);
            }
            let [first, second] = [left / areas[axis], v].map(|share| 2.0 * share - 1.0);
            let offset =
                axes[axis] * side + axes[(axis + 1) % 3] * first + axes[(axis + 2) % 3] * second;
            (offset, normals[axis] * side * normals[axis].dot(&axes[axis]).signum())
        }
    };
    ProxyPoint { position: origin + offset, normal: normal.normalize() }
}

/// One proxy for each lane, as seen from a point.
pub(super) struct Proxies<S: Simd> {
    /// From the point to the origin.
    offset: Wide3<S>,
    axes: [Wide3<S>; 3],
    balls: LaneMask,
    triangles: LaneMask,
    boxes: LaneMask,
}

impl<S: Simd> Proxies<S> {
    #[inline(always)]
    pub fn new(all: &[Emitter], indices: &u32x16<S>, at: &Receiver<S>, lanes: LaneMask) -> Self {
        let rows = gather(indices, lanes, |index| {
            let Emitter { proxy, origin: [x, y, z], axes: [a, b, c], velocity: [u, v, w], .. } =
                all[index];
            [
                x,
                y,
                z,
                u,
                v,
                w,
                a[0],
                a[1],
                a[2],
                b[0],
                b[1],
                b[2],
                c[0],
                c[1],
                c[2],
                f32::from(proxy as u8),
            ]
        });
        let vector =
            |first: usize| Wide3 { x: rows[first], y: rows[first + 1], z: rows[first + 2] };
        let kind = rows[15];
        Self {
            offset: vector(3).mul_add(at.time, vector(0) - at.position),
            axes: [vector(6), vector(9), vector(12)],
            balls: lanes & LaneMask::of(kind.simd_eq(f32::from(Proxy::Ball as u8))),
            triangles: lanes & LaneMask::of(kind.simd_eq(f32::from(Proxy::Triangle as u8))),
            boxes: lanes & LaneMask::of(kind.simd_eq(f32::from(Proxy::Box as u8))),
        }
    }

    /// Each grows by some factor about its middle.
    #[inline(always)]
    pub fn widened(self, factor: f32) -> Self {
        let (simd, [a, b, c]) = (self.offset.x.token(), self.axes);
        let corner = self.offset + (a + b) * ((1.0 - factor) / 3.0);
        let offset = Wide3::select(self.triangles.load(simd), corner, self.offset);
        Self { offset, axes: [a * factor, b * factor, c * factor], ..self }
    }

    /// A unit direction toward each, and about how far it is.
    #[inline(always)]
    pub fn sample(&self, [mut first, second]: [f32x16<S>; 2]) -> (Wide3<S>, f32x16<S>) {
        let (simd, offset, [a, b, c]) = (first.token(), self.offset, self.axes);
        let mut target = offset;
        if self.balls.any() {
            let distance = offset.length();
            let direction = in_cone(offset * distance.recip(), first * self.ball_drop(), second);
            target = direction * (distance - a.x).abs().max(distance * 1e-3);
        }
        if self.triangles.any() {
            let root = first.sqrt();
            let point = (b - a).mul_add(second, a).mul_add(root, offset);
            target = Wide3::select(self.triangles.load(simd), point, target);
        }
        if self.boxes.any() {
            // A face is drawn by its area times the height above it, so the density is simple.
            let (inside, _) = self.in_box(-offset);
            let [x, y, z] = heights(inside);
            let on_x = pick(&mut first, x / (x + y + z));
            let on_y = !on_x & pick(&mut first, on_x.select(x * 0.0, y / (y + z)));
            let (u, v, one) = (first * 2.0 - 1.0, second * 2.0 - 1.0, f32x16::splat(simd, 1.0));
            let x = on_x.select(one.copysign(inside.x), u);
            let y = on_y.select(one.copysign(inside.y), on_x.select(u, v));
            let z = (on_x | on_y).select(v, one.copysign(inside.z));
            let point = a.mul_add(x, b.mul_add(y, c.mul_add(z, offset)));
            target = Wide3::select(self.boxes.load(simd), point, target);
        }
        let distance = target.length();
        (target * distance.recip(), distance)
    }

    /// Whether a direction meets each ball or triangle. The [density](Self::density) tells for a box.
    #[inline(always)]
    pub fn may_be_met(&self, direction: Wide3<S>) -> LaneMask {
        let (offset, [a, b, _]) = (self.offset, self.axes);
        let aside = offset.cross(direction);
        let in_ball = aside.dot(aside).simd_lt(a.x * a.x) & offset.dot(direction).simd_gt(0.0);
        let normal = a.cross(b);
        let scale = normal.dot(direction).recip();
        let (u, v) = (aside.dot(b) * scale, -aside.dot(a) * scale);
        let in_triangle =
            u.min(v).min(normal.dot(offset) * scale).simd_gt(0.0) & (u + v).simd_lt(1.0);
        self.balls & LaneMask::of(in_ball) | self.triangles & LaneMask::of(in_triangle) | self.boxes
    }

    /// The density of a direction that meets the proxy. Zero for a point within it, since rays
    /// that a surface scatters find the emitter as well.
    #[inline(always)]
    pub fn density(&self, direction: Wide3<S>) -> f32x16<S> {
        let (simd, offset, [a, b, _]) = (direction.x.token(), self.offset, self.axes);
        let (zero, mut density) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
        if self.balls.any() {
            density = offset
                .dot(offset)
                .simd_gt(a.x * a.x)
                .select((self.ball_drop() * TAU).recip(), zero);
        }
        if self.triangles.any() {
            let normal = a.cross(b);
            let approach = normal.dot(direction);
            let distance = normal.dot(offset) / approach;
            density = self
                .triangles
                .load(simd)
                .select(distance * distance * 2.0 / approach.abs(), density);
        }
        if self.boxes.any() {
            let ((inside, volume), (step, _)) = (self.in_box(-offset), self.in_box(direction));
            let (mut entry, mut exit) = (zero, f32x16::splat(simd, f32::INFINITY));
            for axis in 0..3 {
                let (middle, half) = (-inside[axis] / step[axis], step[axis].abs().recip());
                (entry, exit) = (entry.max(middle - half), exit.min(middle + half));
            }
            // The box of a cell may leave some of its surface out.
            let distance = entry.simd_le(exit).select(entry, zero);
            let [x, y, z] = heights(inside);
            density = self
                .boxes
                .load(simd)
                .select(distance * distance * distance / ((x + y + z) * volume * 4.0), density);
        }
        // NaN too, from a proxy with no size.
        density.simd_lt(f32::MAX).select(density, zero)
    }

    /// 1 − the cosine at the rim of the cone that a ball fills.
    #[inline(always)]
    fn ball_drop(&self) -> f32x16<S> {
        let sine_squared =
            (self.axes[0].x * self.axes[0].x / self.offset.dot(self.offset)).min(1.0);
        sine_squared / ((-sine_squared + 1.0).sqrt() + 1.0)
    }

    /// A vector in multiples of a box's axes, and an eighth of its volume.
    #[inline(always)]
    fn in_box(&self, vector: Wide3<S>) -> (Wide3<S>, f32x16<S>) {
        let [a, b, c] = self.axes;
        let (x, y, z) = (b.cross(c).dot(vector), c.cross(a).dot(vector), a.cross(b).dot(vector));
        let volume = a.dot(b.cross(c));
        (Wide3 { x, y, z } * volume.recip(), volume.abs())
    }
}

/// How far a point is beyond each pair of faces of the cube from −1 to 1.
#[inline(always)]
fn heights<S: Simd>(Wide3 { x, y, z }: Wide3<S>) -> [f32x16<S>; 3] {
    [(x.abs() - 1.0).max(0.0), (y.abs() - 1.0).max(0.0), (z.abs() - 1.0).max(0.0)]
}
