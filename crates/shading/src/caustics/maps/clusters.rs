//! Gathers neighbouring photons into splats, which are small where photons are dense.

use raytile_math::{LANES, Lanes, dispatch, nalgebra::Vector3};

use super::splat::Splat;
use crate::caustics::{
    parting::put_first,
    photon::Photon,
    walk::{PACKETS, Stage},
};

/// A splat takes up to this many photons, or more in a large map.
const PHOTONS: usize = 32;

/// The mean of a splat's normals is at least this long, so it does not go round a corner.
const FLATNESS: f32 = 0.85;

/// Photons lie on separate things if more than this share of their variance is along their normal.
const CLOUDY: f32 = 0.05;

/// Those are two storeys, and no cloud, if parting them by height leaves at most this share of it.
const STOREYS: f32 = 0.2;

/// Their splats are then at most this many [spacings](Photon::spacing) in radius.
const IN_A_CLOUD: f32 = 5.0;

/// The least and the greatest thickness of a splat, as a share of its radius.
const THICKNESS: [f32; 2] = [0.02, 0.5];

/// The greatest radius grows by at most this share of the distance from any of so many photons.
const GROWTH: f32 = 0.25;
const LANDMARKS: usize = 256;

/// Senders share splats if their photons' typical spacings are within this factor.
const GRADE: f32 = 4.0;

/// A splat shines for at least the first share of the shutter, and for all of it if over the second.
const PERIODS: [f32; 2] = [1.0 / 64.0, 0.7];

/// On gloss, the mean of a splat's directions is at least this long.
const AGREEMENT: f32 = 0.98;

/// Fewer photons than this are not halved for their directions or times.
const FEW: usize = 16;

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
    pub const FINE: Self = Self { overlap: 4.5, limits: [0.5, 80.0] };
    pub const COARSE: Self = Self { overlap: 2.5, limits: [32.0, 32.0] };

    /// Makes splats on the current rayon pool.
    pub fn splats(self, mut photons: Vec<Photon>, stage: &Stage<'_>) -> Vec<Splat> {
        let (mut splats, mut fitted) = (Vec::new(), Vec::new());
        for photons in grades(&mut photons) {
            // More photons make the light both sharper and smoother.
            let most = (photons.len().isqrt() / 4).max(PHOTONS);
            // All are halved equally often, since splats of two sizes side by side would ripple.
            let size = photons.len().div_ceil(photons.len().div_ceil(most).next_power_of_two());
            let some = photons.iter().step_by((photons.len() / LANDMARKS) | 1).copied().collect();
            Division { widths: self, size, landmarks: some }.divide(photons, None, &mut splats);
        }
        drop(photons);
        stage.walk(2, (splats.len() * LANES) as u32, &mut fitted, |batch, walks, own| {
            own.extend(splats[batch * PACKETS..].iter().take(PACKETS));
            Splat::schedule(stage, walks, own);
            walks.rays.iter_mut().for_each(|ray| ray.time = Lanes::splat(0.0));
            dispatch!(stage.overview.level(), simd => {
                Splat::confine(simd, stage, walks, own);
                Splat::fit(simd, stage, walks, own);
            });
        });
        fitted.retain(|splat| splat.numbers().iter().all(|number| number.is_finite()));
        fitted
    }
}

/// Parts photons by how densely their senders' fall. Among the many of a near lens, one from a far
/// mirror would show as a bright spot.
fn grades(mut photons: &mut [Photon]) -> Vec<&mut [Photon]> {
    let senders = photons.iter().map(|photon| photon.sender as usize + 1).max().unwrap_or(0);
    // The bits of a number are about its logarithm.
    let mut sums = vec![[0_u64; 2]; senders];
    for photon in &*photons {
        let [bits, count] = &mut sums[photon.sender as usize];
        (*bits, *count) = (*bits + u64::from(photon.spacing.to_bits()), *count + 1);
    }
    let spacings: Vec<f32> =
        sums.iter().map(|[bits, count]| f32::from_bits((bits / count.max(&1)) as u32)).collect();
    let (spacing, mut grades) = (|photon: &Photon| spacings[photon.sender as usize], Vec::new());
    while let Some(finest) = photons.iter().map(spacing).min_by(f32::total_cmp) {
        let count =
            put_first(photons, |photon| spacing(photon).total_cmp(&(GRADE * finest)).is_le());
        grades.push(photons.split_off_mut(..count.max(1)).expect("they were counted"));
    }
    grades
}

struct Division {
    widths: Widths,
    /// How many photons a splat takes, unless it would be too small or too large.
    size: usize,
    landmarks: Vec<Photon>,
}

impl Division {
    /// The least and the greatest radius at a photon. A splat where few were sent must not reach to
    /// where many were, since no splat from there would reach back.
    fn limits(&self, photon: &Photon) -> [f32; 2] {
        let [least, most] = self.widths.limits;
        let allowed = |other: &Photon| {
            most * other.spacing + GROWTH * (other.position - photon.position).norm()
        };
        let most = self.landmarks.iter().map(allowed).fold(allowed(photon), f32::min);
        [most.min(least * photon.spacing), most]
    }

    /// Halves photons until there are few enough, which settles their `radius`, and then until they
    /// fit a splat of that.
    fn divide(&self, photons: &mut [Photon], mut radius: Option<f32>, splats: &mut Vec<Splat>) {
        let spread = variances(photons, |photon| photon.position);
        let (wanted, spacing) = (self.widths.overlap * spread.sum().sqrt(), photons[0].spacing);
        if radius.is_none() {
            let [least, most] = self.limits(&photons[0]);
            radius = (photons.len() <= self.size || wanted <= least)
                .then(|| wanted.max(least).min(most));
        }
        let mut parting: Key = |photon| photon.position;
        if let Some(own) = radius.filter(|&radius| wanted <= radius) {
            let normal = photons.iter().map(|photon| photon.normal).sum::<Vector3<f32>>();
            let (unit, small) = (normal.normalize(), IN_A_CLOUD * spacing);
            // Measured so, a curved surface has about one height.
            let first = photons[0];
            let height = |photon: &Photon| {
                Vector3::x()
                    * (first.normal + photon.normal).dot(&(photon.position - first.position))
                    / 2.0
            };
            if normal.norm() < FLATNESS * photons.len() as f32 {
                parting = |photon| photon.normal;
            } else if own > small && variances(photons, height).x > CLOUDY * spread.sum() {
                let count = part_by_mean(photons, |photon| height(photon).x);
                let whole = variances(photons, height).x;
                let (low, high) = photons.split_at_mut(count);
                let within = |part: &[Photon]| part.len() as f32 * variances(part, height).x;
                let all = (low.len() + high.len()) as f32;
                if !low.is_empty()
                    && !high.is_empty()
                    && within(low) + within(high) < STOREYS * all * whole
                {
                    self.divide(low, radius, splats);
                    return self.divide(high, radius, splats);
                }
                radius = Some(small);
            } else {
                let splat = merged(photons, unit, own);
                match finer(&splat, &first).filter(|_| photons.len() >= FEW) {
                    Some(key) => parting = key,
                    None => return splats.push(splat),
                }
            }
        }
        let axis = variances(photons, parting).imax();
        let key = |photon: &Photon| parting(photon)[axis];
        let middle = photons.len() / 2;
        photons.select_nth_unstable_by(middle, |a, b| key(a).total_cmp(&key(b)));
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

/// Something to halve photons by.
type Key = fn(&Photon) -> Vector3<f32>;

/// For a splat that fits its place, but whose photons differ too much in direction or in time.
fn finer(splat: &Splat, photon: &Photon) -> Option<Key> {
    if photon.is_on_gloss && splat.toward.norm() < AGREEMENT {
        return Some(|photon| photon.toward);
    }
    let [start, end] = splat.period;
    (2.0 * PERIODS[0]..1.0).contains(&(end - start)).then_some(|photon| Vector3::x() * photon.time)
}

/// Puts first the photons that are below the mean of some number, and counts them.
fn part_by_mean(photons: &mut [Photon], of: impl Fn(&Photon) -> f32) -> usize {
    let mean = photons.iter().map(&of).sum::<f32>() / photons.len() as f32;
    put_first(photons, |photon| of(photon) < mean)
}

/// Of some vector of photons, along each axis.
fn variances(photons: &[Photon], of: impl Fn(&Photon) -> Vector3<f32>) -> Vector3<f32> {
    /// A few tell well enough which way to divide many.
    const ENOUGH: usize = 256;

    let some = photons.iter().step_by((photons.len() / ENOUGH).max(1));
    let (count, first) = (some.len() as f32, of(&photons[0]));
    let (mut sum, mut squares) = (Vector3::zeros(), Vector3::zeros());
    for offset in some.map(|photon| of(photon) - first) {
        (sum, squares) = (sum + offset, squares + offset.component_mul(&offset));
    }
    (squares / count - sum.component_mul(&sum) / (count * count)).abs()
}

fn merged(photons: &[Photon], normal: Vector3<f32>, radius: f32) -> Splat {
    let (power, first): (Vector3<f32>, _) =
        (photons.iter().map(|photon| photon.power).sum(), photons[0].position);
    let mean = |of: &dyn Fn(&Photon) -> Vector3<f32>| -> Vector3<f32> {
        photons.iter().map(|photon| of(photon) * (photon.power.sum() / power.sum())).sum()
    };
    let center = first + mean(&|photon| photon.position - first);
    let places = photons.iter().map(|photon| photon.position);
    let distance = |place: &Vector3<f32>| (place - center).norm_squared();
    let foot = places.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(first);
    // It is thick enough to follow a curve to its rim, and too thin to reach another storey.
    let roughness = |photon: &Photon| {
        let height = normal.dot(&(photon.position - center)).abs() / radius;
        (photon.normal - normal).norm() + 4.0 * height
    };
    let thickness =
        (photons.iter().map(roughness).fold(0.0, f32::max) * 2.0).clamp(THICKNESS[0], THICKNESS[1]);
    let (toward, walls) = (mean(&|photon| photon.toward), Default::default());
    Splat {
        center,
        foot,
        normal,
        radius,
        thickness,
        walls,
        toward,
        power,
        period: period(mean(&moments)),
    }
}

/// The powers of its moment.
fn moments(photon: &Photon) -> Vector3<f32> {
    photon.moment.map_or(Vector3::zeros(), |moment| Vector3::new(1.0, moment, moment * moment))
}

/// The even period with some moments, if they show that light passes by, or else the whole shutter.
fn period(moments: Vector3<f32>) -> [f32; 2] {
    let length = (12.0 * (moments.z - moments.y * moments.y)).sqrt().max(PERIODS[0]);
    if moments.x == 0.0 || length > PERIODS[1] {
        return [0.0, 1.0];
    }
    let start = (moments.y - length / 2.0).clamp(0.0, 1.0 - length);
    [start, start + length]
}
