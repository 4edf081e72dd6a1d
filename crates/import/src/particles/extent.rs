//! Where the particles of a frame are, less the few that have strayed far from the rest.

use rayon::prelude::*;
use raytile_math::{Aabb, Point, Vector};

use super::{frame::Frame, spacing::sample_indices};

/// How many particles stand for a large frame in finding where most of them are.
const SAMPLES: usize = 2048;
/// A smaller frame is a molecule, every atom of which matters.
const FEWEST_WITH_STRAYS: usize = 20;
/// One in this many particles, at each end of each axis, is not among "most".
const TAIL: usize = 50;
/// A stray is further than this from most particles, in units of their width.
const STRAY_DISTANCE: f64 = 3.0;
/// The particles of one parallel job.
const CHUNK: usize = 1 << 14;

/// The bounds of particles, some of which may have no radius yet.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    spheres: Aabb,
    centers: Aabb,
}

impl Default for Extent {
    fn default() -> Self {
        Self { spheres: Aabb::EMPTY, centers: Aabb::EMPTY }
    }
}

impl Extent {
    /// The extent of the particles that a frame keeps, and how many strays it leaves out.
    pub fn of(frame: &Frame) -> (Self, usize) {
        let radii = frame.radii.as_ref().map(|radii| frame.kept_of(radii));
        let (bounds, strays) = bounds_less_strays(&frame.kept_of(&frame.centers), radii.as_deref());
        let bounds = Aabb { min: bounds.min + frame.offset, max: bounds.max + frame.offset };
        match frame.radii {
            Some(_) => (Self { spheres: bounds, ..Self::default() }, strays),
            None => (Self { centers: bounds, ..Self::default() }, strays),
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            spheres: self.spheres.union(other.spheres),
            centers: self.centers.union(other.centers),
        }
    }

    /// The bounds, if the particles that have no radius get this one, and the others grow by so much.
    pub fn bounds(&self, radius: f64, growth: f64) -> Aabb {
        let padded = |Aabb { min, max }, by| Aabb {
            min: min - Vector::repeat(by),
            max: max + Vector::repeat(by),
        };
        padded(self.spheres, growth).union(padded(self.centers, radius))
    }
}

/// The bounds of spheres, less the few that are far from the rest, and how many those are.
pub fn bounds_less_strays(centers: &[[f32; 3]], radii: Option<&[f32]>) -> (Aabb, usize) {
    let fence = fence(centers, radii);
    let chunks = centers.par_chunks(CHUNK).enumerate().map(|(chunk, centers)| {
        bound(centers, radii.map_or(&[], |radii| &radii[chunk * CHUNK..]), fence)
    });
    chunks.reduce(|| (Aabb::EMPTY, 0), |a, b| (a.0.union(b.0), a.1 + b.1))
}

/// The bounds of the spheres whose centres are within the `fence`, and the number of the others.
fn bound(centers: &[[f32; 3]], radii: &[f32], fence: Aabb) -> (Aabb, usize) {
    let [low, high] = [fence.min, fence.max].map(|it| [it.x, it.y, it.z].map(|x| x as f32));
    let (mut min, mut max, mut strays) = ([f32::INFINITY; 3], [f32::NEG_INFINITY; 3], 0);
    for (at, center) in centers.iter().enumerate() {
        if (0..3).any(|axis| center[axis] < low[axis] || center[axis] > high[axis]) {
            strays += 1;
            continue;
        }
        let radius = radii.get(at).unwrap_or(&0.0);
        for axis in 0..3 {
            min[axis] = min[axis].min(center[axis] - radius);
            max[axis] = max[axis].max(center[axis] + radius);
        }
    }
    (Aabb { min: min.map(f64::from).into(), max: max.map(f64::from).into() }, strays)
}

/// The box outside which a centre is a stray.
fn fence(centers: &[[f32; 3]], radii: Option<&[f32]>) -> Aabb {
    let mut samples = match centers.len() {
        ..FEWEST_WITH_STRAYS => return Aabb::EVERYTHING,
        count if count <= SAMPLES => (0..count).collect(),
        count => sample_indices::<SAMPLES>(count).to_vec(),
    };
    let tail = (samples.len() / TAIL).max(1);
    let [min, max] = [tail, samples.len() - 1 - tail].map(|rank| {
        Point::from([0, 1, 2].map(|axis| {
            let along = |at: &usize| centers[*at][axis];
            f64::from(along(
                samples.select_nth_unstable_by(rank, |a, b| along(a).total_cmp(&along(b))).1,
            ))
        }))
    });
    // A few large spheres may be most of the picture, however far they are from a dense clump.
    let largest = radii.into_iter().flatten().copied().fold(0.0, f32::max);
    let width = (max - min).max() + 2.0 * f64::from(largest);
    let margin = Vector::repeat(STRAY_DISTANCE * width);
    if width > 0.0 { Aabb { min: min - margin, max: max + margin } } else { Aabb::EVERYTHING }
}
