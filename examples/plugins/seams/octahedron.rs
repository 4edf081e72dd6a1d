//! A shape: the points with |x| + |y| + |z| ≤ radius.

use raytile::{
    SimdLevel,
    math::{Aabb, LaneMask, Point, Vector, Wide3, dispatch, simd::*},
    plugin::{CrossingPacket, Problem, Shape, ShapeRays},
};

/// The normals of the four pairs of opposite faces.
const SLABS: [[f32; 3]; 4] =
    [[1.0, 1.0, 1.0], [-1.0, 1.0, 1.0], [1.0, -1.0, 1.0], [1.0, 1.0, -1.0]];

/// Its fields are its keys in a scene file. Place, colour and motion are raytile's business.
#[derive(Debug, serde::Deserialize)]
pub struct Octahedron {
    radius: f32,
}

impl Octahedron {
    pub fn checked(self) -> Result<Self, Problem> {
        let is_valid = self.radius > 0.0 && self.radius.is_finite();
        if is_valid { Ok(self) } else { Err(Problem::new("must be positive").within("radius")) }
    }

    /// A ray is inside from the last slab that it enters to the first that it leaves.
    #[inline(always)]
    fn cross<S: Simd>(&self, simd: S, rays: &ShapeRays) -> CrossingPacket {
        let (origin, direction) = (rays.origin.load(simd), rays.direction.load(simd));
        let radius = f32x16::splat(simd, self.radius);
        let mut enter = f32x16::splat(simd, f32::NEG_INFINITY);
        let mut leave = f32x16::splat(simd, f32::INFINITY);
        let (mut enter_normal, mut leave_normal) = (direction, direction);
        for slab in SLABS {
            let normal = Wide3::splat(simd, slab);
            let ahead = Wide3::select(direction.dot(normal).simd_lt(0.0), -normal, normal);
            let (height, speed) = (origin.dot(ahead), direction.dot(ahead).abs());
            let (near, far) = ((-radius - height) / speed, (radius - height) / speed);
            let (later, sooner) = (near.simd_gt(enter), far.simd_lt(leave));
            (enter, leave) = (later.select(near, enter), sooner.select(far, leave));
            enter_normal = Wide3::select(later, -ahead, enter_normal);
            leave_normal = Wide3::select(sooner, ahead, leave_normal);
        }
        let after = rays.after.load(simd);
        let leaving = enter.simd_le(after);
        CrossingPacket {
            distance: leaving.select(leave, enter).into(),
            normal: Wide3::select(leaving, leave_normal, enter_normal).into(),
            found: rays.live & LaneMask::of(enter.simd_lt(leave) & leave.simd_gt(after)),
            leaving: LaneMask::of(leaving),
            ..CrossingPacket::default()
        }
    }
}

impl Shape for Octahedron {
    fn bounds(&self, _times: [f64; 2]) -> Aabb {
        Aabb::around(Point::origin(), Vector::repeat(self.radius.into()))
    }

    fn next_crossing(&self, level: SimdLevel, rays: &ShapeRays) -> CrossingPacket {
        dispatch!(level, simd => self.cross(simd, rays))
    }
}
