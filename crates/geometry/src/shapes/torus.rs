//! The torus, written against the same seam as shapes from other crates.
//!
//! Its quartic is too ill-conditioned to solve in `f32`, but its turning points are not. They cut
//! the ray into stretches with at most one crossing each, which Newton's method on the
//! well-conditioned distance to the surface then finds.

use raytile_math::{Aabb, LaneMask, Point, SimdLevel, Vec3, Vector, Wide3, dispatch, simd::*};
use raytile_model::{CrossingPacket, Shape, ShapeRays};

use crate::rays::{TINY, nonzero};

/// Three or four steps usually do. This many halvings would pin down every bit of an `f32`.
const MOST_STEPS: usize = 26;

/// Halvings and then Newton's steps, which together place a turning point even in a thin ring.
const TURNING_STEPS: [usize; 2] = [9, 2];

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

        let after = rays.after.load(simd);
        if (rays.live & !self.pass_by(start, direction, after / scale - shift)).is_empty() {
            return CrossingPacket::default();
        }

        let stops = self.stops(start, direction);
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
            let crossing = self.root([start, direction], [low, high], leaving, trying);
            let found = trying & LaneMask::of(((crossing + shift) * scale).simd_gt(after));
            along = found.load(simd).select(crossing, along);
            crossings.found |= found;
            crossings.leaving |= found & leaving;
        }

        let point = direction.mul_add(along, start);
        let inwards = 1.0 - self.major / radial(point).max(f32::MIN_POSITIVE);
        crossings.normal = Vec3 { x: point.x * inwards, y: point.y * inwards, z: point.z }.into();
        crossings.distance = ((along + shift) * scale).into();
        crossings
    }

    /// The one crossing of each line between two distances. A step that would leave what remains
    /// of that stretch halves it instead.
    #[inline(always)]
    fn root<S: Simd>(
        &self,
        [start, direction]: [Wide3<S>; 2],
        [mut low, mut high]: [f32x16<S>; 2],
        leaving: LaneMask,
        lanes: LaneMask,
    ) -> f32x16<S> {
        let (leaving, mut unsettled) = (leaving.load(low.token()), lanes.load(low.token()));
        let mut along = (low + high) * 0.5;
        for _ in 0..MOST_STEPS {
            let point = direction.mul_add(along, start);
            let (radial, level) =
                (radial(point), point.x.mul_add(direction.x, point.y * direction.y));
            let from_ring = radial - self.major;
            let distance = from_ring.mul_add(from_ring, point.z * point.z).sqrt();
            let height = distance - self.minor;
            unsettled &= height.abs().simd_gt(f32::EPSILON * (self.major + self.minor));
            if !unsettled.any_true() {
                break;
            }
            let is_past = height.simd_lt(0.0) ^ leaving;
            (low, high) = (is_past.select(low, along), is_past.select(along, high));
            let slope = from_ring.mul_add(level, point.z * direction.z * radial);
            let next = along - height * distance * radial / slope;
            let next = (next.simd_gt(low) & next.simd_lt(high)).select(next, (low + high) * 0.5);
            along = unsettled.select(next, along);
        }
        along
    }

    /// The lines that, wherever beyond `after` they are level with the ring, are well within its
    /// hole or well outside it.
    #[inline(always)]
    fn pass_by<S: Simd>(&self, start: Wide3<S>, direction: Wide3<S>, after: f32x16<S>) -> LaneMask {
        let margin = 1e-3 * (self.major + self.minor);
        let (reach, inverse) = (self.minor + margin, nonzero(direction.z).recip());
        let (a, b) = ((-start.z - reach) * inverse, (-start.z + reach) * inverse);
        let outer = self.major + reach;
        let first = a.min(b).max(after.abs().mul_add(-1e-5, after - margin)).max(-outer);
        let last = a.max(b).min(outer);
        let level = direction.x.mul_add(direction.x, direction.y * direction.y);
        let nearest = (start.z * direction.z / level.max(TINY)).max(first).min(last);
        let [at_first, at_last] =
            [radial(direction.mul_add(first, start)), radial(direction.mul_add(last, start))];
        let is_in_hole = at_first.max(at_last).simd_lt(self.major - reach);
        let is_outside = radial(direction.mul_add(nearest, start)).simd_gt(outer);
        LaneMask::of(first.simd_gt(last) | is_in_hole | is_outside)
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

        // The root that is farthest from 0 is never a double one. The cubic is convex beyond it.
        let (offset, mut far, mut step) = (q.abs(), outside, outside);
        for _ in 0..TURNING_STEPS[0] {
            step *= 0.5;
            let nearer = far - step;
            far = (nearer.mul_add(nearer, p) * nearer).simd_gt(offset).select(nearer, far);
        }
        for _ in 0..TURNING_STEPS[1] {
            let slope = (far * 3.0).mul_add(far, p).max(TINY);
            far = (far * far * 2.0).mul_add(far, offset) / slope;
        }
        let far = far.min(outside);

        // Dividing it out leaves a quadratic. Where that has no roots, any points will do.
        let half = (far * -0.75).mul_sub(far, p).max(0.0).sqrt();
        let [first, middle, last] = [far * -0.5 - half, (far * -0.5 + half).min(far), far];
        let is_mirrored = q.simd_gt(0.0);
        [
            -outside,
            is_mirrored.select(-last, first),
            is_mirrored.select(-middle, middle),
            is_mirrored.select(-first, last),
            outside,
        ]
    }
}

#[inline(always)]
fn radial<S: Simd>(point: Wide3<S>) -> f32x16<S> {
    point.x.mul_add(point.x, point.y * point.y).sqrt()
}
