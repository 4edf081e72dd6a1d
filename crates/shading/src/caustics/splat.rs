//! A soft disc of light.

use raytile_math::{
    HitPacket, LANES, LaneMask, Lanes, RayPacket, Wide3,
    nalgebra::{Vector3, Vector4},
    simd::*,
};

use super::walk::{Stage, Walks};
use crate::warp::around;

/// A splat is made up to this many times brighter where little of it lies on a surface.
const MOST_GAIN: f32 = 8.0;

/// A splat goes this share of its radius past a wall, so that a curved one leaves no gap.
const SEAM: f32 = 0.002;

/// How many numbers it is stored as.
pub(super) const NUMBERS: usize = 22;

#[derive(Clone, Copy, Debug)]
pub(super) struct Splat {
    pub center: Vector3<f32>,
    /// The nearest photon, since the centre may lie in the air or behind a wall.
    pub foot: Vector3<f32>,
    pub normal: Vector3<f32>,
    pub radius: f32,
    /// How far it reaches along its normal, as a share of that.
    pub thickness: f32,
    /// Planes that it ends at. Each has a unit normal that faces its foot, and is as far from
    /// the centre as its last number says, in radii. One of zeros is none.
    pub walls: [Vector4<f32>; 2],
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
    /// How much more the square of a height counts than that of another offset.
    flattening: f32x16<S>,
    walls: [(Wide3<S>, f32x16<S>); 2],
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
            flattening: row(13),
            walls: [
                (Wide3 { x: row(14), y: row(15), z: row(16) }, row(17)),
                (Wide3 { x: row(18), y: row(19), z: row(20) }, row(21)),
            ],
        }
    }

    /// The share of their light at points of surfaces that face their way: a quartic kernel.
    #[inline(always)]
    pub fn kernel(&self, position: Wide3<S>, normal: Wide3<S>) -> f32x16<S> {
        let offset = (position - self.center) * self.inverse_radius;
        let height = offset.dot(self.normal);
        let squared = (height * height).mul_add(self.flattening, offset.dot(offset));
        let root = (-squared + 1.0).max(0.0) * normal.dot(self.normal).max(0.0);
        let [(first, to_first), (second, to_second)] = self.walls;
        let room = (offset.dot(first) + to_first).min(offset.dot(second) + to_second);
        room.simd_ge(0.0).select(root * root, f32x16::splat(root.token(), 0.0))
    }
}

impl Splat {
    pub fn numbers(&self) -> [f32; NUMBERS] {
        /// Light is taken to come from no lower than this cosine.
        const GRAZING: f32 = 0.02;

        let area = std::f32::consts::FRAC_PI_3 * self.radius * self.radius;
        let light = self.power / (area * self.toward.dot(&self.normal).max(GRAZING));
        let shape = [self.radius.recip(), (self.thickness * self.thickness).recip() - 1.0];
        let vectors = [self.center, self.normal, self.toward, light];
        let mut numbers = vectors.iter().flatten().chain(&shape).chain(self.walls.iter().flatten());
        std::array::from_fn(|_| *numbers.next().expect("there are as many"))
    }

    /// The lowest and the highest corner of the box around it.
    pub fn corners(&self) -> [f32; 6] {
        let flattening = 1.0 - self.thickness * self.thickness;
        let reach = self.normal.map(|part| (1.0 - flattening * part * part).sqrt() * self.radius);
        let corners = [self.center - reach, self.center + reach];
        std::array::from_fn(|row| corners[row / 3][row % 3])
    }

    /// Ends splats at the walls that rays across them meet, so that no light leaks under those.
    #[simd]
    pub fn confine<S: Simd>(simd: S, stage: &Stage<'_>, walks: &mut Walks, splats: &mut [Self]) {
        /// The rays pass this share of the radius over the surface.
        const LIFT: f32 = 0.01;

        let turns = Lanes::<f32>(std::array::from_fn(|lane| lane as f32 / LANES as f32)).load(simd);
        walks.rays[splats.len()..].fill(RayPacket::default());
        for (splat, ray) in splats.iter().zip(&mut walks.rays) {
            let (normal, zero) = (Wide3::splat(simd, splat.normal.into()), turns * 0.0);
            ray.origin =
                Wide3::splat(simd, (splat.foot + splat.normal * (LIFT * splat.radius)).into())
                    .into();
            (ray.direction, ray.live) =
                (around(normal, [zero + 1.0, zero], turns).into(), LaneMask::ALL);
            (ray.near, ray.far) = (Lanes::splat(0.0), Lanes::splat(splat.radius));
        }
        stage.trace(walks);
        for (splat, hit) in splats.iter_mut().zip(&walks.hits) {
            let clear = stage.table.glass(simd, hit) | stage.table.opacity(simd, hit).0;
            splat.find_walls(hit, hit.found & !clear & !hit.leaving);
        }
    }

    /// Takes the planes of the nearest of some `lanes` of hits, unless they are on a slope or a post.
    fn find_walls(&mut self, hit: &HitPacket, mut lanes: LaneMask) {
        /// The cosine beyond which two normals are alike.
        const ALIKE: f32 = 0.7;

        let (normal, mut walls) =
            (|lane: usize| Vector3::from(hit.normal.lane(lane)), self.walls.iter_mut());
        let by_distance = |a: &usize, b: &usize| hit.distance[*a].total_cmp(&hit.distance[*b]);
        while let Some(nearest) = lanes.lanes().min_by(by_distance) {
            let alike = lanes.lanes().filter(|&lane| normal(lane).dot(&normal(nearest)) > ALIKE);
            let alike =
                alike.map(LaneMask::only).fold(LaneMask::only(nearest), |all, one| all | one);
            lanes &= !alike;
            if alike.count() > 1 && normal(nearest).dot(&self.normal) < ALIKE {
                let Some(wall) = walls.next() else { return };
                let offset = self.center - Vector3::from(hit.position.lane(nearest));
                *wall = normal(nearest).push(normal(nearest).dot(&offset) / self.radius + SEAM);
            }
        }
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
        let root = -spiral * spiral + 1.0;
        let whole = (root * root).reduce_sum();
        walks.rays[splats.len()..].fill(RayPacket::default());
        for (splat, ray) in splats.iter().zip(&mut walks.rays) {
            let (normal, reach) =
                (Wide3::splat(simd, splat.normal.into()), splat.radius * splat.thickness);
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
            splat.power *= (whole / found.reduce_sum()).min(MOST_GAIN);
        }
    }
}
