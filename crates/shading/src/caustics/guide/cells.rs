//! Divides space into cells, each with the sixteen beams that bring it the most light. So a look-up
//! costs the same however many beams overlap.

use raytile_math::{
    LANES, LaneMask, Lanes, Lanes3, SimdLevel, Wide3, dispatch, nalgebra::Vector3, simd::*,
};

use super::beam::{Beam, Beams, NUMBERS};
use crate::caustics::parting::{corners, put_first};

/// A beam that reaches none of a cell's probes counts as if it gave them this share of its light.
const MISSED: f32 = 1e-3;

/// A plane keeps this share of a cell's length from the median, which often lies in a floor or a wall.
const CLEARANCE: f32 = 1.0 / 256.0;

/// The numbers of its beams, side by side.
pub(super) type Cell = [Lanes<f32>; NUMBERS];

/// A k-d tree.
#[derive(Debug)]
pub(super) enum Cells {
    Empty,
    One(Box<Cell>),
    Halves { axis: usize, at: f32, halves: Box<[Self; 2]> },
}

/// A place where light has landed.
pub(super) struct Probe {
    pub position: Vector3<f32>,
    pub normal: Vector3<f32>,
}

impl Cells {
    /// Halves the `probes` until their beams or they fit a packet, on the current rayon pool.
    pub fn new(level: SimdLevel, beams: &[&Beam], probes: &mut [Probe]) -> Self {
        if beams.is_empty() {
            return Self::Empty;
        }
        let is_crowded = beams.len() > LANES && probes.len() > LANES;
        let Some((axis, at, count)) = is_crowded.then(|| halve(probes)).flatten() else {
            return Self::One(Box::new(dispatch!(level, simd => fill(simd, beams, probes))));
        };
        let half = |probes: &mut [Probe], side: f32| {
            let reaches = |beam: &&Beam| (at - beam.center[axis]) * side < beam.reach[axis];
            Self::new(level, &Vec::from_iter(beams.iter().copied().filter(reaches)), probes)
        };
        let (low, high) = probes.split_at_mut(count);
        let halves = rayon::join(|| half(low, -1.0), || half(high, 1.0));
        Self::Halves { axis, at, halves: Box::new(halves.into()) }
    }

    /// Those of some `lanes` that are in the same cell as the first, and that cell.
    #[inline(always)]
    pub fn of_first<S: Simd>(
        &self,
        position: Wide3<S>,
        mut lanes: LaneMask,
    ) -> (LaneMask, Option<&Cell>) {
        let (first, mut cells) = (LaneMask(lanes.0 & lanes.0.wrapping_neg()), self);
        let rows = [position.x, position.y, position.z];
        loop {
            match cells {
                Self::Empty => return (lanes, None),
                Self::One(cell) => return (lanes, Some(cell)),
                Self::Halves { axis, at, halves } => {
                    let high = LaneMask::of(rows[*axis].simd_ge(*at));
                    let is_high = (high & first).any();
                    lanes &= if is_high { high } else { !high };
                    cells = &halves[usize::from(is_high)];
                }
            }
        }
    }
}

/// The axis and place of a plane near the median, and how many probes are below it. Those come first.
fn halve(probes: &mut [Probe]) -> Option<(usize, f32, usize)> {
    let [low, high] = corners(probes, |probe| probe.position);
    let ((axis, length), middle) = ((high - low).argmax(), probes.len() / 2);
    probes.select_nth_unstable_by(middle, |a, b| a.position[axis].total_cmp(&b.position[axis]));
    let median = probes[middle].position[axis];
    let at = median + (CLEARANCE * length).copysign(low[axis] + 0.5 * length - median);
    let count = put_first(probes, |probe| probe.position[axis] < at);
    (1..probes.len()).contains(&count).then_some((axis, at, count))
}

#[simd]
fn fill<S: Simd>(simd: S, beams: &[&Beam], probes: &[Probe]) -> Cell {
    let (mut positions, mut normals) = (Lanes3::default(), Lanes3::default());
    for lane in 0..LANES {
        let probe = &probes[lane * probes.len() / LANES];
        positions.set_lane(lane, probe.position.into());
        normals.set_lane(lane, probe.normal.into());
    }
    let mut ranked = Vec::with_capacity(beams.len());
    for &beam in beams {
        let own = Beams::new(
            #[inline(always)]
            |row| f32x16::splat(simd, beam.number(row)),
        );
        let light = own.light_at(positions.load(simd), normals.load(simd)).reduce_sum();
        ranked.push((light + MISSED * beam.light, beam));
    }
    if ranked.len() > LANES {
        ranked.select_nth_unstable_by(LANES, |a, b| b.0.total_cmp(&a.0));
    }
    let number = |row: usize, slot: usize| ranked.get(slot).map_or(0.0, |each| each.1.number(row));
    std::array::from_fn(|row| Lanes(std::array::from_fn(|slot| number(row, slot))))
}
