//! Velocities from where particles are in the next frame.

use rayon::prelude::*;
use raytile_math::Vector;

use super::{frame::Frame, ids::Rows, lattice::Lattice};
use crate::{points::SimulationBox, positions::in_range};

/// The velocities that take particles the shortest way to their `next` places in some `time`.
/// They are matched by id, or else by row. One that is gone stands still.
pub(super) fn velocities(frame: &Frame, next: &Frame, time: f64) -> Vec<[f32; 3]> {
    let has_ids = !frame.ids.is_empty() && !next.ids.is_empty();
    let rows = (has_ids && frame.ids != next.ids).then(|| Rows::of(&next.ids));
    let rows = rows.filter(|rows| !rows.has_twins());
    let lattice = Lattice::of(next.cell.map(|cell| {
        let is_periodic = [0, 1, 2].map(|axis| cell.is_periodic[axis] && !next.is_unwrapped[axis]);
        SimulationBox { is_periodic, ..cell }
    }));
    let wide = |center: &[f32; 3]| Vector::from(center.map(f64::from));
    let velocity = |particle: usize| {
        let row = match &rows {
            Some(rows) => rows.find(frame.ids[particle])? as usize,
            None => particle,
        };
        let step = wide(next.centers.get(row)?) - wide(&frame.centers[particle])
            + (next.offset - frame.offset);
        let velocity = lattice.shortest(step) / time;
        velocity.iter().all(|&part| in_range(part)).then(|| velocity.cast().into())
    };
    let particles = (0..frame.centers.len()).into_par_iter().with_min_len(1 << 12);
    particles.map(|particle| velocity(particle).unwrap_or_default()).collect()
}
