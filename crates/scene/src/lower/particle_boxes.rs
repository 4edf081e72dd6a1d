//! Boxes that stand for particles when a camera frames them.

use std::collections::BTreeMap;

use raytile_math::{Aabb, Point, Vector};
use raytile_model::Particles;

use crate::models::Survey;

/// Particles that span less than this share of their simulation's box would be lost in a view of it.
const LEAST_SHARE_OF_BOX: f64 = 0.2;
/// The least margin on each side of a trajectory, as a share of its first size.
const FIRST_MARGIN: f64 = 1.0 / 16.0;
/// The factor by which a margin widens when particles pass it.
const WIDENING: f64 = 1.25;
/// How many boxes along each axis stand for a set.
const GRID: f64 = 10.0;

/// Around the particles of all frames, with their blur over the shutter's `interval`.
///
/// It starts from what the first frames tell, and widens in steps. So appending frames to the file
/// seldom changes it, and the pictures of earlier frames stay valid.
pub(super) fn around_trajectory(survey: &Survey, interval: [f64; 2]) -> Aabb {
    let Survey { bounds, first_bounds, .. } = *survey;
    if !(first_bounds.is_finite() && first_bounds.size().min() > 0.0) {
        return bounds;
    }
    let is_filled = |cell: &Aabb| {
        !cell.intersection(first_bounds).is_empty()
            && bounds.size().max() >= LEAST_SHARE_OF_BOX * cell.size().max()
    };
    let start = first_bounds.union(survey.simulation_box.filter(is_filled).unwrap_or(Aabb::EMPTY));
    let velocities = survey.velocities.map_or([Point::origin(); 2], |all| [all.min, all.max]);
    let travels =
        Aabb::of_points(interval.into_iter().flat_map(|time| velocities.map(|it| it * time)));
    let margin = |excess: Vector| {
        start.size().zip_map(&excess, |size, excess| {
            let mut margin = FIRST_MARGIN * size;
            while margin < excess {
                margin *= WIDENING;
            }
            margin
        })
    };
    Aabb {
        min: start.min - margin(start.min - bounds.min - travels.min.coords),
        max: start.max + margin(bounds.max - start.max + travels.max.coords),
    }
}

/// Close around the spheres whose centres are `within` a box, which like them is less the set's
/// offset, between two times.
pub(super) fn around_those_within(set: &Particles, within: Aabb, times: [f64; 2]) -> Vec<Aabb> {
    let mut cells = BTreeMap::<[u8; 3], Aabb>::new();
    let wide = |vector: [f32; 3]| Vector::from(vector.map(f64::from));
    for (index, (&center, &radius)) in set.centers.iter().zip(&set.radii).enumerate() {
        let center = Point::from(wide(center));
        if within.min <= center && center <= within.max {
            let place = (center - within.min).component_div(&within.size());
            let cell =
                cells.entry(place.map(|share| (share * GRID) as u8).into()).or_insert(Aabb::EMPTY);
            let velocity = set.velocities.as_ref().map_or(Vector::zeros(), |all| wide(all[index]));
            for time in times {
                let at = center + set.offset + velocity * (time - set.epoch);
                *cell = cell.union(Aabb::around(at, Vector::repeat(radius.into())));
            }
        }
    }
    cells.into_values().collect()
}
