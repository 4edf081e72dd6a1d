//! Rays in sheared form: measured along the axis on which each is longest, its *major* axis.

use raytile_math::{LaneMask, Lanes, Lanes3, Vec3, Wide3, simd::*};

use crate::rays::{BareRays, Rays};

/// An index into a vector that needs no bounds check.
#[derive(Clone, Copy, Debug, Default)]
pub enum Axis {
    #[default]
    X,
    Y,
    Z,
}

/// The axes in the order that puts the `major` one last.
#[inline(always)]
pub fn axes(major: u32) -> [Axis; 3] {
    use Axis::{X, Y, Z};
    const CYCLE: &[Axis; 7] = &[X, Y, Z, X, Y, Z, X];
    let major = major as usize % 4;
    [CYCLE[major + 1], CYCLE[major + 2], CYCLE[major]]
}

/// A packet whose lanes each have their coordinates in the order of their own [`Line::axes`].
#[derive(Clone, Copy, Default)]
pub struct Lines {
    origin: Lanes3,
    shear: [Lanes<f32>; 2],
    inverse_major: Lanes<f32>,
    inverse_length_squared: Lanes<f32>,
    near: Lanes<f32>,
    time: Lanes<f32>,
    major: Lanes<u32>,
    /// In the usual order.
    inverse_direction: Lanes3,
}

/// Sixteen rays with one major axis, or one ray sixteen times.
#[derive(Clone, Copy)]
pub struct Line<S: Simd> {
    /// The order of coordinates, with the major axis last.
    pub axes: [Axis; 3],
    pub origin: Wide3<S>,
    /// How the first two coordinates change with the third.
    pub shear: [f32x16<S>; 2],
    /// How the distance changes with the third.
    pub inverse_major: f32x16<S>,
    /// Of the direction whose third coordinate is one.
    pub inverse_length_squared: f32x16<S>,
    /// The distance at which the ray starts.
    pub near: f32x16<S>,
    pub time: f32x16<S>,
}

impl<S: Simd> Line<S> {
    /// The direction whose third coordinate is one.
    #[inline(always)]
    pub fn direction(&self) -> Wide3<S> {
        Vec3 { x: self.shear[0], y: self.shear[1], z: f32x16::splat(self.time.token(), 1.0) }
    }
}

impl Lines {
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, rays: &Rays<S>, near: f32x16<S>) {
        let (simd, Vec3 { x, y, z }) = (rays.simd, rays.direction);
        let along = [x.abs().simd_ge(y.abs().max(z.abs())), y.abs().simd_ge(z.abs())];
        let number = |axis: u32| u32x16::splat(simd, axis);
        let direction = in_order(along, rays.direction);
        let inverse_major = in_order(along, rays.inverse_direction).z;
        let (x, y) = (direction.x * inverse_major, direction.y * inverse_major);
        self.origin = in_order(along, rays.origin).into();
        self.shear = [x.into(), y.into()];
        self.inverse_major = inverse_major.into();
        self.inverse_length_squared = x.mul_add(x, y.mul_add(y, 1.0)).recip().into();
        (self.near, self.time) = (near.into(), rays.time.into());
        self.major = along[0].select(number(0), along[1].select(number(1), number(2))).into();
        self.inverse_direction = rays.inverse_direction.into();
    }

    /// As [`BareRays::prepare`] for the rays that were set, without its divisions.
    #[inline(always)]
    pub fn prepare<S: Simd>(&self, rays: &BareRays<S>) -> Rays<S> {
        rays.with_inverse(self.inverse_direction.load(rays.simd))
    }

    /// Removes from `lanes` the first ray and all with the same major axis, and returns those.
    #[inline(always)]
    pub fn take_alike<S: Simd>(
        &self,
        simd: S,
        lanes: &mut LaneMask,
    ) -> Option<(Line<S>, LaneMask)> {
        let (major, alike) = lanes.take_alike(&self.major.load(simd))?;
        Some((self.packet(simd, axes(major)), alike))
    }

    /// All sixteen rays, which means something for those that have these axes.
    #[inline(always)]
    pub fn packet<S: Simd>(&self, simd: S, axes: [Axis; 3]) -> Line<S> {
        self.line(simd, axes, Pick::All)
    }

    /// All sixteen rays, whatever their axes, to meet points that [`Self::in_order`] gives.
    #[inline(always)]
    pub fn mixed<S: Simd>(&self, simd: S) -> Line<S> {
        self.packet(simd, Default::default())
    }

    /// Each lane's coordinates in the order of its own ray's axes.
    #[inline(always)]
    pub fn in_order<S: Simd>(&self, vector: Wide3<S>) -> Wide3<S> {
        let major = self.major.load(vector.x.token());
        in_order([major.simd_eq(0), major.simd_eq(1)], vector)
    }

    #[inline(always)]
    pub fn single<S: Simd>(&self, simd: S, lane: usize) -> Line<S> {
        self.line(simd, axes(self.major[lane]), Pick::One(lane))
    }

    #[inline(always)]
    fn line<S: Simd>(&self, simd: S, axes: [Axis; 3], pick: Pick) -> Line<S> {
        let Vec3 { x, y, z } = &self.origin;
        Line {
            axes,
            origin: Vec3 { x: pick.of(simd, x), y: pick.of(simd, y), z: pick.of(simd, z) },
            shear: [pick.of(simd, &self.shear[0]), pick.of(simd, &self.shear[1])],
            inverse_major: pick.of(simd, &self.inverse_major),
            inverse_length_squared: pick.of(simd, &self.inverse_length_squared),
            near: pick.of(simd, &self.near),
            time: pick.of(simd, &self.time),
        }
    }
}

/// Puts x last where the first mask holds, else y where the second does.
#[inline(always)]
fn in_order<S: Simd>([along_x, along_y]: [mask32x16<S>; 2], vector: Wide3<S>) -> Wide3<S> {
    let Vec3 { x, y, z } = vector;
    let unless_x = Vec3::select(along_y, Vec3 { x: z, y: x, z: y }, vector);
    Vec3::select(along_x, Vec3 { x: y, y: z, z: x }, unless_x)
}

/// What a kernel takes of sixteen values. It meets all of a leaf with one ray, or one primitive
/// with all of a packet, and so gives the same bits either way.
#[derive(Clone, Copy)]
pub enum Pick {
    All,
    One(usize),
}

impl Pick {
    #[inline(always)]
    pub fn of<S: Simd>(self, simd: S, values: &Lanes<f32>) -> f32x16<S> {
        match self {
            Self::All => values.load(simd),
            Self::One(lane) => f32x16::splat(simd, values[lane]),
        }
    }

    /// Three rows as a vector, its coordinates in the order of `axes`.
    #[inline(always)]
    pub fn vector<S: Simd>(self, simd: S, rows: &[Lanes<f32>; 3], axes: [Axis; 3]) -> Wide3<S> {
        Vec3 {
            x: self.of(simd, &rows[axes[0] as usize]),
            y: self.of(simd, &rows[axes[1] as usize]),
            z: self.of(simd, &rows[axes[2] as usize]),
        }
    }
}
