//! Finds all pairs of particles that are near each other, by a cell list.
//!
//! Particles near a periodic face get images beyond the opposite one, so the search itself knows
//! nothing of the box. Only occupied cells take memory: points are sorted by their cell's number,
//! which makes three cells in a row one run of the list.

use std::{
    cmp::Ordering,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use rayon::prelude::*;
use raytile_math::Vector;

use super::lattice::Lattice;
use crate::MAX_PRIMITIVES;

/// There may be this many pairs for each particle, and [`SPARE`] more.
const MOST_EACH: usize = 32;
const SPARE: usize = 1 << 22;
/// The points of one parallel job.
const CHUNK: usize = 1 << 12;
/// What a step along y and one along z add to a cell's number. Cells that are so far apart as to
/// share a number are searched together, which does no harm.
const ROW: i64 = 1 << 21;
const LAYER: i64 = ROW * ROW;

/// A particle or an image of it.
#[derive(Clone, Copy)]
struct Point {
    cell: i64,
    place: [f32; 3],
    reach: f32,
    particle: u32,
    /// How the step to the image compares with none. Opposite steps compare oppositely.
    image: Ordering,
}

/// Gives `add` each pair of particles that are closer than the sum of their reaches, once for each
/// image that is, with the vector between them. A particle with no reach is in no pair.
///
/// Returns what was added in each job. The order is the same on any number of threads.
pub(super) fn pairs<Found: Default + Send>(
    centers: &[[f32; 3]],
    reach: impl Fn(usize) -> Option<f32> + Sync,
    lattice: &Lattice,
    add: impl Fn(&mut Found, [u32; 2], Vector) + Sync,
) -> Result<Vec<Found>, String> {
    let particles = || (0..centers.len()).into_par_iter().with_min_len(CHUNK);
    // A little more, since places are rounded after their cells are found.
    let cutoff = 2.002 * f64::from(particles().filter_map(&reach).reduce(|| 0.0, f32::max));
    let most = (SPARE + MOST_EACH * centers.len()).min(MAX_PRIMITIVES);
    let too_many = || format!("there are more than {most} bonds; give `bonds` a shorter length");
    if cutoff == 0.0 {
        return Ok(Vec::new());
    }
    if lattice.images_within(cutoff) * centers.len() as f64 > most as f64 {
        return Err(too_many());
    }

    // The box is laid around one particle, so that a small group is not torn apart.
    let wide = |center: [f32; 3]| Vector::from(center.map(f64::from));
    let images =
        particles().filter_map(|at| Some((at, reach(at)?))).flat_map_iter(|(particle, reach)| {
            let middle = wide(centers[0]);
            let home = lattice.wrap(wide(centers[particle]) - middle);
            lattice.steps_within(home, cutoff).map(move |step| {
                let place = middle + home + lattice.shift(step);
                let [x, y, z] = [(0, 1 << 40), (1, 1 << 39), (2, 1 << 19)].map(
                    |(axis, limit): (usize, i64)| {
                        ((place[axis] / cutoff).floor() as i64).clamp(-limit, limit)
                    },
                );
                let (place, particle) = (place.cast().into(), particle as u32);
                Point {
                    cell: x + y * ROW + z * LAYER,
                    place,
                    reach,
                    particle,
                    image: step.cmp(&[0; 3]),
                }
            })
        });
    let mut points: Vec<Point> = images.collect();
    points.par_sort_by_key(|point| point.cell);

    let total = AtomicUsize::new(0);
    let jobs = points.par_chunks(CHUNK).map(|chunk| {
        let (mut found, mut untold) = (Found::default(), 0);
        let is_within_limit = |more: usize| total.fetch_add(more, Relaxed) + more <= most;
        // For each of the nine rows around a cell: the step to its first cell, and where that starts.
        let mut rows: [(i64, usize); 9] = std::array::from_fn(|row| {
            let step = (row as i64 / 3 - 1) * LAYER + (row as i64 % 3 - 1) * ROW - 1;
            (step, points.partition_point(|point| point.cell < chunk[0].cell + step))
        });
        for own in chunk.iter().filter(|point| point.image.is_eq()) {
            for (step, start) in &mut rows {
                let first = own.cell + *step;
                *start += points[*start..].iter().take_while(|point| point.cell < first).count();
                for other in points[*start..].iter().take_while(|point| point.cell <= first + 2) {
                    let [x, y, z] =
                        [0, 1, 2].map(|axis| f64::from(other.place[axis] - own.place[axis]));
                    let is_near =
                        x * x + y * y + z * z < f64::from(own.reach + other.reach).powi(2);
                    if is_near && (other.particle, other.image) > (own.particle, own.image) {
                        add(&mut found, [own.particle, other.particle], Vector::new(x, y, z));
                        untold += 1;
                    }
                }
            }
            if untold >= CHUNK && !is_within_limit(std::mem::take(&mut untold)) {
                return None;
            }
        }
        is_within_limit(untold).then_some(found)
    });
    jobs.collect::<Option<_>>().ok_or_else(too_many)
}
