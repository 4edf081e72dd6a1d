//! Divides space into cells, each with the beams that bring it the most light: mostly one page of
//! sixteen. So a look-up costs about the same however many beams overlap.

use raytile_math::{
    LANES, LaneMask, Lanes, Lanes3, SimdLevel, Wide3, dispatch, nalgebra::Vector3, simd::*,
};

use super::beam::{Beam, Beams, NUMBERS};
use crate::{
    caustics::parting::{corners, put_first},
    emitters::Receiver,
};

/// A beam counts as if it gave this share of its light even to the probes that it does not reach.
const MISSED: f32 = 1e-4;

/// A plane keeps this share of a cell's length from the median, which often lies in a floor or a wall.
const CLEARANCE: f32 = 1.0 / 256.0;

/// In a focus, many beams cross. A cell takes further pages while those that it leaves out bring
/// more than this irradiance, and this share of its light.
const LEFT_OUT: f32 = 0.05;
const LEFT_SHARE: f32 = 0.02;
pub(super) const MOST_PAGES: usize = 8;

#[derive(Debug)]
pub(super) struct Cell {
    pub pages: Box<[Page]>,
    /// The most that all beams bring to one of its probes.
    pub light: f32,
}

/// Sixteen beams, side by side.
#[derive(Debug)]
pub(super) struct Page {
    pub numbers: [Lanes<f32>; NUMBERS],
    pub routes: Lanes<u32>,
}

/// A k-d tree.
#[derive(Debug)]
pub(super) enum Cells {
    Empty,
    One(Cell),
    Halves { axis: usize, at: f32, halves: Box<[Self; 2]> },
}

/// A place where light has landed.
pub(super) struct Probe {
    pub position: Vector3<f32>,
    pub normal: Vector3<f32>,
    pub time: f32,
}

impl Cells {
    /// Halves the `probes` until their beams or they fit a packet, on the current rayon pool.
    pub fn new(level: SimdLevel, beams: &[&Beam], probes: &mut [Probe]) -> Self {
        if beams.is_empty() {
            return Self::Empty;
        }
        let is_crowded = beams.len() > LANES && probes.len() > LANES;
        let Some((axis, at, count)) = is_crowded.then(|| halve(probes)).flatten() else {
            return Self::One(dispatch!(level, simd => fill(simd, beams, probes)));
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
    let (mut positions, mut normals, mut times) =
        (Lanes3::default(), Lanes3::default(), Lanes::default());
    for lane in 0..LANES {
        let probe = &probes[lane * probes.len() / LANES];
        positions.set_lane(lane, probe.position.into());
        normals.set_lane(lane, probe.normal.into());
        times[lane] = probe.time;
    }
    let at = &Receiver {
        position: positions.load(simd),
        normal: normals.load(simd),
        time: times.load(simd),
    };
    let (mut ranked, mut sums) = (Vec::with_capacity(beams.len()), f32x16::splat(simd, 0.0));
    for &beam in beams {
        let own = Beams::new(
            #[inline(always)]
            |row| f32x16::splat(simd, beam.number(row)),
        );
        let lights = own.light_at(at) + MISSED * beam.light;
        sums += lights;
        ranked.push((lights.reduce_sum(), beam));
    }
    Cell { pages: paginate(&mut ranked, sums.reduce_sum()), light: sums.reduce_max() }
}

/// From beams and their light at all probes, of which so much is `left` to place.
fn paginate(mut rest: &mut [(f32, &Beam)], mut left: f32) -> Box<[Page]> {
    let mut pages = Vec::new();
    let enough = (LEFT_OUT * LANES as f32).max(left * LEFT_SHARE);
    while pages.is_empty() || left > enough && !rest.is_empty() && pages.len() < MOST_PAGES {
        if rest.len() > LANES {
            rest.select_nth_unstable_by(LANES, |a, b| b.0.total_cmp(&a.0));
        }
        let own;
        (own, rest) = rest.split_at_mut(rest.len().min(LANES));
        left -= own.iter().map(|each| each.0).sum::<f32>();
        let number = |row: usize, slot: usize| own.get(slot).map_or(0.0, |each| each.1.number(row));
        pages.push(Page {
            numbers: std::array::from_fn(|row| {
                Lanes(std::array::from_fn(|slot| number(row, slot)))
            }),
            routes: Lanes(std::array::from_fn(|slot| own.get(slot).map_or(0, |each| each.1.route))),
        });
    }
    pages.into()
}
