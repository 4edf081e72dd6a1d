//! Gathers neighbouring photons into soft discs, which are small where photons are dense.

use raytile_math::{
    LANES, LaneMask, Lanes, RayPacket, Wide3, dispatch, nalgebra::Vector3, simd::*,
};

use super::{
    photons::Photon,
    walk::{PACKETS, Stage, Walks},
};
use crate::warp::around;

/// How many photons a splat takes, unless it would be too small or too large.
const PHOTONS: usize = 64;

/// The mean of a splat's normals is at least this long, so it does not go round a corner.
const FLATNESS: f32 = 0.85;

/// A splat reaches this many times less far along its normal.
const THINNESS: f32 = 2.0;

/// A splat is made up to this many times brighter where little of it lies on a surface.
const MOST_GAIN: f32 = 8.0;

/// Light is taken to come from no lower than this cosine.
const GRAZING: f32 = 0.02;

/// Fewer photons than this are not shared out among threads.
const PARALLEL_SIZE: usize = 1 << 12;

/// How large splats are.
#[derive(Clone, Copy)]
pub(super) struct Widths {
    /// The radius, over its photons' RMS distance from its centre. More overlap is smoother.
    overlap: f32,
    /// The least and the greatest radius, in [spacings](Photon::spacing).
    limits: [f32; 2],
}

impl Widths {
    pub const FINE: Self = Self { overlap: 4.5, limits: [0.5, 48.0] };
    pub const COARSE: Self = Self { overlap: 2.5, limits: [24.0, 24.0] };
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Splat {
    center: [f32; 3],
    normal: [f32; 3],
    radius: f32,
    /// The mean of the ways back along its photons, which is short if they disagree.
    pub toward: [f32; 3],
    /// Times that vector's part along a normal, the irradiance at the centre.
    pub light: [f32; 3],
}

impl Splat {
    /// Makes splats on the current rayon pool. Neighbours in the list lie close together.
    pub fn gather(mut photons: Vec<Photon>, widths: Widths, stage: &Stage<'_>) -> Vec<Self> {
        let mut splats = Vec::new();
        if !photons.is_empty() {
            widths.divide(&mut photons, None, &mut splats);
        }
        drop(photons);
        stage.walk(2, (splats.len() * LANES) as u32, |batch, walks, fitted| {
            fitted.extend(splats[batch * PACKETS..].iter().take(PACKETS));
            dispatch!(stage.overview.level(), simd => fit(simd, stage, walks, fitted));
        })
    }

    /// The lowest and highest corner of the box around it.
    pub fn corners(&self) -> [Vector3<f32>; 2] {
        let flattening = 1.0 - (THINNESS * THINNESS).recip();
        let reach = Vector3::from(self.normal).map(|part| (1.0 - flattening * part * part).sqrt());
        [-1.0, 1.0].map(|side| Vector3::from(self.center) + reach * (side * self.radius))
    }

    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// The share of its light at points of surfaces: Silverman's quartic kernel, where they face its way.
    #[inline(always)]
    pub fn kernel<S: Simd>(&self, position: Wide3<S>, normal: Wide3<S>) -> f32x16<S> {
        let simd = position.x.token();
        let offset = (position - Wide3::splat(simd, self.center)) * self.radius.recip();
        let own = Wide3::splat(simd, self.normal);
        let height = offset.dot(own);
        let squared = (height * height).mul_add(THINNESS * THINNESS - 1.0, offset.dot(offset));
        let root = (-squared + 1.0).max(0.0) * normal.dot(own).max(0.0);
        root * root
    }

    /// Sixteen points that cover it evenly, in a sunflower's spiral.
    #[inline(always)]
    fn probes<S: Simd>(&self, simd: S) -> Wide3<S> {
        const GOLDEN_TURNS: f32 = 0.381_966;
        /// The rim has too little light to be worth a ray.
        const CORE: f32 = 0.8;

        let number = Lanes::<f32>(std::array::from_fn(|lane| lane as f32)).load(simd);
        let across = ((number + 0.5) / LANES as f32).sqrt() * (CORE * self.radius);
        Wide3::splat(simd, self.center)
            + around(Wide3::splat(simd, self.normal), [across, across * 0.0], number * GOLDEN_TURNS)
    }
}

/// Makes each splat put all of its light on surfaces, though it lies over an edge, on small things
/// or on moving ones. Rays along its normal measure how much of it they fill.
#[simd]
fn fit<S: Simd>(simd: S, stage: &Stage<'_>, walks: &mut Walks, splats: &mut [Splat]) {
    walks.rays[splats.len()..].fill(RayPacket::default());
    for (splat, ray) in splats.iter().zip(&mut walks.rays) {
        ray.origin = splat.probes(simd).into();
        ray.direction = (-Wide3::splat(simd, splat.normal)).into();
        let reach = splat.radius / THINNESS;
        (ray.near, ray.far, ray.live) = (Lanes::splat(-reach), Lanes::splat(reach), LaneMask::ALL);
    }
    stage.trace(walks);
    for ((splat, ray), hit) in splats.iter_mut().zip(&walks.rays).zip(&walks.hits) {
        let flat = splat.kernel(ray.origin.load(simd), Wide3::splat(simd, splat.normal));
        let found = splat.kernel(hit.position.load(simd), hit.normal.load(simd));
        let found = hit.found.load(simd).select(found, f32x16::splat(simd, 0.0));
        // What lies under glass is taken to be flat.
        let found = stage.table.glass(simd, hit).load(simd).select(flat, found);
        let gain = (flat.reduce_sum() / found.reduce_sum()).min(MOST_GAIN);
        splat.light = splat.light.map(|light| light * gain);
    }
}

/// The mean of a vector of some photons, and its variance along each axis.
fn moments(photons: &[Photon], of: impl Fn(&Photon) -> Vector3<f32>) -> [Vector3<f32>; 2] {
    /// A few tell well enough which way to divide many.
    const ENOUGH: usize = PHOTONS;

    let some = photons.iter().step_by((photons.len() / ENOUGH).max(1)).map(of);
    let count = some.len() as f32;
    let (mut first, mut sum, mut squares) = (None, Vector3::zeros(), Vector3::zeros());
    for vector in some {
        let offset = vector - *first.get_or_insert(vector);
        (sum, squares) = (sum + offset, squares + offset.component_mul(&offset));
    }
    let mean = sum / count;
    [first.unwrap_or_default() + mean, (squares / count - mean.component_mul(&mean)).abs()]
}

impl Widths {
    /// Halves photons until they fit a splat. Parts of what was few enough for one keep its `radius`.
    fn divide(self, photons: &mut [Photon], mut radius: Option<f32>, splats: &mut Vec<Splat>) {
        let [_, spread] = moments(photons, |photon| photon.position);
        let (wanted, spacing) = (self.overlap * spread.sum().sqrt(), photons[0].spacing);
        let [least, most] = self.limits.map(|limit| limit * spacing);
        if photons.len() <= PHOTONS || wanted <= least {
            radius = radius.or(Some(wanted.clamp(least, most)));
        }
        let middle = photons.len() / 2;
        match radius.filter(|&radius| wanted <= radius) {
            Some(radius) => {
                let [normal, spread] = moments(photons, |photon| photon.normal);
                if normal.norm() >= FLATNESS {
                    return splats.push(merged(photons, normal.normalize(), radius));
                }
                let axis = spread.imax();
                photons.select_nth_unstable_by(middle, |a, b| {
                    a.normal[axis].total_cmp(&b.normal[axis])
                })
            }
            None => {
                let axis = spread.imax();
                photons.select_nth_unstable_by(middle, |a, b| {
                    a.position[axis].total_cmp(&b.position[axis])
                })
            }
        };
        let (low, high) = photons.split_at_mut(middle);
        if middle < PARALLEL_SIZE {
            self.divide(low, radius, splats);
            return self.divide(high, radius, splats);
        }
        let mut more = Vec::new();
        rayon::join(|| self.divide(low, radius, splats), || self.divide(high, radius, &mut more));
        splats.append(&mut more);
    }
}

fn merged(photons: &[Photon], normal: Vector3<f32>, radius: f32) -> Splat {
    let power: Vector3<f32> = photons.iter().map(|photon| photon.power).sum();
    let mean = |of: &dyn Fn(&Photon) -> Vector3<f32>| -> Vector3<f32> {
        photons.iter().map(|photon| of(photon) * (photon.power.sum() / power.sum())).sum()
    };
    let (start, toward) = (photons[0].position, mean(&|photon| photon.toward));
    let area = std::f32::consts::FRAC_PI_3 * radius * radius;
    Splat {
        center: (start + mean(&|photon| photon.position - start)).into(),
        normal: normal.into(),
        radius,
        toward: toward.into(),
        light: (power / (area * toward.dot(&normal).max(GRAZING))).into(),
    }
}
