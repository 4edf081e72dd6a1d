//! A soft disc of light.

use raytile_math::{LANES, LaneMask, Lanes, RayPacket, Wide3, nalgebra::Vector3, simd::*};

use super::walk::{Stage, Walks};
use crate::warp::around;

/// A splat reaches this many times less far along its normal.
const THINNESS: f32 = 2.0;

/// A splat is made up to this many times brighter where little of it lies on a surface.
const MOST_GAIN: f32 = 8.0;

/// How many numbers it is stored as.
pub(super) const NUMBERS: usize = 13;

#[derive(Clone, Copy, Debug)]
pub(super) struct Splat {
    pub center: Vector3<f32>,
    pub normal: Vector3<f32>,
    pub radius: f32,
    /// The mean of the ways back along its photons, which is short if they disagree.
    pub toward: Vector3<f32>,
    pub power: Vector3<f32>,
}

/// Sixteen splats, or one sixteen times.
pub(super) struct Splats<S: Simd> {
    center: Wide3<S>,
    normal: Wide3<S>,
    pub toward: Wide3<S>,
    /// Times that vector's part along a normal, the irradiance at the centre.
    pub light: Wide3<S>,
    inverse_radius: f32x16<S>,
}

impl<S: Simd> Splats<S> {
    /// From each `row` of their [numbers](Splat::numbers).
    #[inline(always)]
    pub fn new(row: impl Fn(usize) -> f32x16<S>) -> Self {
        Self {
            center: Wide3 { x: row(0), y: row(1), z: row(2) },
            normal: Wide3 { x: row(3), y: row(4), z: row(5) },
            toward: Wide3 { x: row(6), y: row(7), z: row(8) },
            light: Wide3 { x: row(9), y: row(10), z: row(11) },
            inverse_radius: row(12),
        }
    }

    /// The share of their light at points of surfaces that face their way: a quartic kernel.
    #[inline(always)]
    pub fn kernel(&self, position: Wide3<S>, normal: Wide3<S>) -> f32x16<S> {
        let offset = (position - self.center) * self.inverse_radius;
        let height = offset.dot(self.normal);
        let squared = (height * height).mul_add(THINNESS * THINNESS - 1.0, offset.dot(offset));
        let root = (-squared + 1.0).max(0.0) * normal.dot(self.normal).max(0.0);
        root * root
    }
}

impl Splat {
    pub fn numbers(&self) -> [f32; NUMBERS] {
        /// Light is taken to come from no lower than this cosine.
        const GRAZING: f32 = 0.02;

        let area = std::f32::consts::FRAC_PI_3 * self.radius * self.radius;
        let light = self.power / (area * self.toward.dot(&self.normal).max(GRAZING));
        let vectors = [self.center, self.normal, self.toward, light];
        std::array::from_fn(|row| {
            vectors.get(row / 3).map_or(self.radius.recip(), |it| it[row % 3])
        })
    }

    /// The lowest and the highest corner of the box around it.
    pub fn corners(&self) -> [f32; 6] {
        let flattening = 1.0 - (THINNESS * THINNESS).recip();
        let reach = self.normal.map(|part| (1.0 - flattening * part * part).sqrt() * self.radius);
        let corners = [self.center - reach, self.center + reach];
        std::array::from_fn(|row| corners[row / 3][row % 3])
    }

    /// Makes splats put all of their power on surfaces, though they lie over an edge, on small things
    /// or on moving ones. A packet of rays along each one's normal measures how much of it those fill.
    #[simd]
    pub fn fit<S: Simd>(simd: S, stage: &Stage<'_>, walks: &mut Walks, splats: &mut [Self]) {
        const GOLDEN_TURNS: f32 = 0.381_966;
        /// The rim has too little light to be worth a ray.
        const CORE: f32 = 0.8;

        let number = Lanes::<f32>(std::array::from_fn(|lane| lane as f32)).load(simd);
        let spiral = ((number + 0.5) / LANES as f32).sqrt() * CORE;
        walks.rays[splats.len()..].fill(RayPacket::default());
        for (splat, ray) in splats.iter().zip(&mut walks.rays) {
            let (normal, reach) =
                (Wide3::splat(simd, splat.normal.into()), splat.radius / THINNESS);
            let across =
                around(normal, [spiral * splat.radius, spiral * 0.0], number * GOLDEN_TURNS);
            ray.origin = (Wide3::splat(simd, splat.center.into()) + across).into();
            (ray.direction, ray.live) = ((-normal).into(), LaneMask::ALL);
            (ray.near, ray.far) = (Lanes::splat(-reach), Lanes::splat(reach));
        }
        stage.trace(walks);
        for ((splat, ray), hit) in splats.iter_mut().zip(&walks.rays).zip(&walks.hits) {
            let numbers = splat.numbers();
            let own = Splats::new(
                #[inline(always)]
                |row| f32x16::splat(simd, numbers[row]),
            );
            let flat = own.kernel(ray.origin.load(simd), own.normal);
            let found = own.kernel(hit.position.load(simd), hit.normal.load(simd));
            let found = hit.found.load(simd).select(found, f32x16::splat(simd, 0.0));
            // What lies under glass is taken to be flat.
            let found = stage.table.glass(simd, hit).load(simd).select(flat, found);
            splat.power *= (flat.reduce_sum() / found.reduce_sum()).min(MOST_GAIN);
        }
    }
}
