//! The torus, written against the same seam as shapes from other crates.
//!
//! Its quartic is too ill-conditioned to solve in `f32`, but its turning points are not. They cut
//! the ray into stretches with at most one crossing each, which trisection of the well-conditioned
//! distance to the ring then finds.

use raytile_math::{Aabb, LaneMask, Point, SimdLevel, Vec3, Vector, Wide3, dispatch, simd::*};
use raytile_model::{CrossingPacket, Shape, ShapeRays};

/// Enough to pin down every bit of an `f32`. Two tests overlap, so thirds are quicker than halves.
const TRISECTIONS: usize = 16;

/// A function is flat at a turning point, so these halvings place it, even in a thin ring.
const TURNING_BISECTIONS: usize = 18;

/// A ring about the z axis, centred on the origin.
#[derive(Debug)]
pub struct Torus {
    pub major: f32,
    pub minor: f32,
}

impl Shape for Torus {
    fn bounds(&self, _: [f64; 2]) -> Aabb {
        let (outer, minor) = (f64::from(self.major + self.minor), f64::from(self.minor));
        Aabb::around(Point::origin(), Vector::new(outer, outer, minor))
    }

    fn next_crossing(&self, level: SimdLevel, rays: &ShapeRays) -> CrossingPacket {
        dispatch!(level, simd => self.cross(simd, rays))
    }
}

impl Torus {
    #[inline(always)]
    fn cross<S: Simd>(&self, simd: S, rays: &ShapeRays) -> CrossingPacket {
        let (origin, step) = (rays.origin.load(simd), rays.direction.load(simd));
        let scale = step.length().recip();
        let direction = step * scale;
        let shift = -origin.dot(direction);
        let start = direction.mul_add(shift, origin);

        if (rays.live & !self.pass_through_hole(start, direction)).is_empty() {
            return CrossingPacket::default();
        }

        let (stops, after) = (self.stops(start, direction), rays.after.load(simd));
        // For each stretch, the lanes that may cross in it beyond `after`, and those that start inside.
        let (mut untried, mut starts_inside) = ([LaneMask::NONE; 4], [LaneMask::NONE; 5]);
        for stretch in 0..4 {
            let (end, was_inside) = (stops[stretch + 1], starts_inside[stretch]);
            let is_inside = LaneMask::of(self.contains(direction.mul_add(end, start)));
            let crosses = (is_inside & !was_inside) | (was_inside & !is_inside);
            untried[stretch] =
                rays.live & crosses & LaneMask::of(((end + shift) * scale).simd_gt(after));
            starts_inside[stretch + 1] = is_inside;
        }

        let (mut crossings, mut along) = (CrossingPacket::default(), stops[0]);
        loop {
            // Each lane takes its own first stretch, so that one search serves them all.
            let (mut low, mut high) = (stops[0], stops[0]);
            let (mut trying, mut leaving) = (LaneMask::NONE, LaneMask::NONE);
            for (stretch, untried) in untried.iter_mut().enumerate() {
                let lanes = *untried & !trying & !crossings.found;
                low = lanes.load(simd).select(stops[stretch], low);
                high = lanes.load(simd).select(stops[stretch + 1], high);
                (trying, leaving) = (trying | lanes, leaving | (lanes & starts_inside[stretch]));
                *untried &= !lanes;
            }
            if trying.is_empty() {
                break;
            }
            for _ in 0..TRISECTIONS {
                let (third, leaving) = ((high - low) * (1.0 / 3.0), leaving.load(simd));
                let (first, second) = (low + third, high - third);
                let is_past_first = self.contains(direction.mul_add(first, start)) ^ leaving;
                let is_past_second = self.contains(direction.mul_add(second, start)) ^ leaving;
                low = is_past_first.select(low, is_past_second.select(first, second));
                high = is_past_first.select(first, is_past_second.select(second, high));
            }
            let found = trying & LaneMask::of(((high + shift) * scale).simd_gt(after));
            along = found.load(simd).select(high, along);
            crossings.found |= found;
            crossings.leaving |= found & leaving;
        }

        let point = direction.mul_add(along, start);
        let inwards = 1.0 - self.major / radial(point).max(f32::MIN_POSITIVE);
        crossings.normal = Vec3 { x: point.x * inwards, y: point.y * inwards, z: point.z }.into();
        crossings.distance = ((along + shift) * scale).into();
        crossings
    }

    /// The lines that are well within the hole where they come level with the ring, and still are
    /// where they leave it behind.
    #[inline(always)]
    fn pass_through_hole<S: Simd>(&self, start: Wide3<S>, direction: Wide3<S>) -> LaneMask {
        let (reach, inverse) = (self.minor + 1e-3 * self.major, direction.z.recip());
        let first = radial(direction.mul_add((-start.z - reach) * inverse, start));
        let last = radial(direction.mul_add((-start.z + reach) * inverse, start));
        LaneMask::of(first.simd_lt(self.major - reach) & last.simd_lt(self.major - reach))
    }

    #[inline(always)]
    fn contains<S: Simd>(&self, point: Wide3<S>) -> mask32x16<S> {
        let from_ring = radial(point) - self.major;
        from_ring.mul_add(from_ring, point.z * point.z).simd_lt(self.minor * self.minor)
    }

    /// Five ascending distances from `start`, the line's point nearest the centre: two outside
    /// the torus, and between them the quartic's turning points.
    #[inline(always)]
    fn stops<S: Simd>(&self, start: Wide3<S>, direction: Wide3<S>) -> [f32x16<S>; 5] {
        // The quartic's derivative is a multiple of x³ + p x + q.
        let twice_square = 2.0 * self.major * self.major;
        let level = direction.x.mul_add(direction.x, direction.y * direction.y);
        let constant = self.major * self.major - self.minor * self.minor;
        let p = start.dot(start) + constant - level * twice_square;
        let q = start.z * direction.z * twice_square;
        let outside = f32x16::splat(p.token(), 1.25 * (self.major + self.minor));
        let bend = (p * (-1.0 / 3.0)).max(0.0).sqrt().min(outside);

        // The cubic rises, falls and rises. Where a stretch has no root, any point of it will do.
        let (mut low, mut high) = ([-outside, -bend, bend], [-bend, bend, outside]);
        for _ in 0..TURNING_BISECTIONS {
            for (stretch, rising) in [1.0, -1.0, 1.0].into_iter().enumerate() {
                let x = (low[stretch] + high[stretch]) * 0.5;
                let is_before = (x.mul_add(x, p).mul_add(x, q) * rising).simd_lt(0.0);
                low[stretch] = is_before.select(x, low[stretch]);
                high[stretch] = is_before.select(high[stretch], x);
            }
        }
        [-outside, low[0], low[1], low[2], outside]
    }
}

#[inline(always)]
fn radial<S: Simd>(point: Wide3<S>) -> f32x16<S> {
    point.x.mul_add(point.x, point.y * point.y).sqrt()
}
