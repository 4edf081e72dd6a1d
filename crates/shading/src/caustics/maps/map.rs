//! Finds the splats at points, and adds up their light.

use raytile_math::{Blend, LANES, LaneMask, Lanes, Lanes3, Wide3, simd::*};

use super::splat::{NUMBERS, Splat, Splats};
use crate::{
    bsdf::BroadLobes,
    caustics::{Points, parting::corners},
};

/// Up to this many points each meet sixteen splats at once. More meet each splat together.
const FEW_POINTS: u32 = 3;

/// Points that are closer than this share of the way to them are looked up together.
const NEAR: f32 = 0.02;

/// For each of sixteen boxes, the lowest and the highest corner.
type Node = [Lanes<f32>; 6];

/// Splats, under a tree in which each node has the next sixteen of the level below.
#[derive(Debug)]
pub(super) struct Map {
    leaves: Vec<[Lanes<f32>; NUMBERS]>,
    /// The boxes of the splats first, and the root last.
    levels: Vec<Vec<Node>>,
    /// The median radius of the splats.
    typical_radius: f32,
}

/// A cube around some points.
#[derive(Clone, Copy)]
struct Cube {
    center: [f32; 3],
    reach: f32,
}

impl Map {
    pub fn new(mut splats: Vec<Splat>) -> Self {
        sort(&mut splats);
        let empty = [f32::MAX, f32::MAX, f32::MAX, f32::MIN, f32::MIN, f32::MIN];
        let mut levels = vec![transposed(splats.iter().map(Splat::corners), empty)];
        while let Some(level) = levels.last().filter(|level| level.len() > 1) {
            let around = |node: &Node| {
                let extreme = |row: usize| if row < 3 { f32::min } else { f32::max };
                std::array::from_fn(|row| node[row].into_iter().fold(empty[row], extreme(row)))
            };
            levels.push(transposed(level.iter().map(around), empty));
        }
        let mut radii = Vec::from_iter(splats.iter().map(|splat| splat.radius));
        radii.sort_unstable_by(f32::total_cmp);
        Self {
            leaves: transposed(splats.iter().map(Splat::numbers), [0.0; NUMBERS]),
            typical_radius: radii.get(radii.len() / 2).copied().unwrap_or(0.0),
            levels,
        }
    }

    /// Writes the light that some `lanes` of hits reflect.
    #[inline(never)]
    #[simd]
    pub fn look_up<S: Simd>(
        &self,
        simd: S,
        points: &Points,
        lobes: &BroadLobes<S>,
        mut lanes: LaneMask,
        sum: &mut Lanes3,
    ) {
        let (position, mut leaves) = (points.position.load(simd), Vec::with_capacity(4 * LANES));
        while let Some(lane) = lanes.lanes().next().filter(|_| !self.leaves.is_empty()) {
            let center = points.position.lane(lane);
            let distance = (position - Wide3::splat(simd, center)).magnitude();
            let is_near =
                distance.simd_lt(self.typical_radius.min(points.distance[lane].abs() * NEAR));
            let near = lanes & LaneMask::of(is_near) | LaneMask::only(lane);
            let cube = Cube { center, reach: near.most(distance) };
            self.find(simd, cube, &mut leaves);
            if near.count() > FEW_POINTS {
                let light = self.sum_together(simd, points, lobes, near, cube, &leaves);
                Blend::new(simd, near, false).vectors(sum, light);
            } else {
                for lane in near.lanes() {
                    sum.set_lane(lane, self.sum_singly(simd, points, lobes, lane, &leaves));
                }
            }
            lanes &= !near;
        }
    }

    /// Lists the leaves whose boxes touch a cube, a level at a time.
    #[inline(always)]
    fn find<S: Simd>(&self, simd: S, cube: Cube, found: &mut Vec<u32>) {
        found.clear();
        found.push(0);
        for level in self.levels[1..].iter().rev() {
            let parents = found.len();
            for parent in 0..parents {
                let node = found[parent] as usize;
                for slot in cube.touches(simd, &level[node]).lanes() {
                    found.push((node * LANES + slot) as u32);
                }
            }
            found.drain(..parents);
        }
    }

    #[inline(always)]
    fn sum_together<S: Simd>(
        &self,
        simd: S,
        points: &Points,
        lobes: &BroadLobes<S>,
        lanes: LaneMask,
        cube: Cube,
        leaves: &[u32],
    ) -> Wide3<S> {
        let mut sum = Sum {
            position: points.position.load(simd),
            normal: points.normal.load(simd),
            shading_normal: points.shading_normal.load(simd),
            time: points.time.load(simd),
            rough: Some(lobes).filter(|_| (lobes.are_rough() & lanes).any()),
            light: Wide3::splat(simd, [0.0; 3]),
        };
        for leaf in leaves.iter().map(|&leaf| leaf as usize) {
            for slot in cube.touches(simd, &self.levels[0][leaf]).lanes() {
                sum.add(&Splats::new(
                    #[inline(always)]
                    |row| f32x16::splat(simd, self.leaves[leaf][row][slot]),
                ));
            }
        }
        sum.reflected(lobes)
    }

    #[inline(always)]
    fn sum_singly<S: Simd>(
        &self,
        simd: S,
        points: &Points,
        lobes: &BroadLobes<S>,
        lane: usize,
        leaves: &[u32],
    ) -> [f32; 3] {
        let lobes = &lobes.of_lane(lane);
        let mut sum = Sum {
            position: Wide3::splat(simd, points.position.lane(lane)),
            normal: Wide3::splat(simd, points.normal.lane(lane)),
            shading_normal: Wide3::splat(simd, points.shading_normal.lane(lane)),
            time: f32x16::splat(simd, points.time[lane]),
            rough: Some(lobes).filter(|_| lobes.are_rough().any()),
            light: Wide3::splat(simd, [0.0; 3]),
        };
        for leaf in leaves.iter().map(|&leaf| &self.leaves[leaf as usize]) {
            sum.add(&Splats::new(
                #[inline(always)]
                |row| leaf[row].load(simd),
            ));
        }
        let Wide3 { x, y, z } = sum.reflected(lobes);
        [x.reduce_sum(), y.reduce_sum(), z.reduce_sum()]
    }
}

/// The light of splats at sixteen points, or at one sixteen times.
struct Sum<'a, S: Simd> {
    position: Wide3<S>,
    normal: Wide3<S>,
    shading_normal: Wide3<S>,
    time: f32x16<S>,
    /// If the direction of each splat matters, their lobes. Otherwise it adds up irradiance.
    rough: Option<&'a BroadLobes<S>>,
    light: Wide3<S>,
}

impl<S: Simd> Sum<'_, S> {
    #[inline(always)]
    fn add(&mut self, splats: &Splats<S>) {
        let cosine = splats.toward.dot(self.shading_normal).max(0.0);
        let share = splats.kernel(self.position, self.normal) * cosine;
        let (is_lit, mut light) = (splats.shine_at(self.time) & share.simd_gt(0.0), splats.light);
        if let Some(lobes) = self.rough.filter(|_| is_lit.any_true()) {
            light = light.component_mul(lobes.value(splats.toward));
        }
        self.light.update(is_lit, light.mul_add(share, self.light));
    }

    #[inline(always)]
    fn reflected(&self, lobes: &BroadLobes<S>) -> Wide3<S> {
        if self.rough.is_some() { self.light } else { self.light.component_mul(lobes.matte()) }
    }
}

impl Cube {
    #[inline(always)]
    fn touches<S: Simd>(self, simd: S, node: &Node) -> LaneMask {
        let mut is_touched = mask32x16::splat(simd, true);
        for (axis, center) in self.center.into_iter().enumerate() {
            is_touched &= node[axis].load(simd).simd_le(center + self.reach)
                & node[3 + axis].load(simd).simd_ge(center - self.reach);
        }
        LaneMask::of(is_touched)
    }
}

/// Orders splats as a k-d tree whose parts fill whole nodes.
fn sort(splats: &mut [Splat]) {
    if splats.len() > LANES {
        let [low, high] = corners(splats, |splat| splat.center);
        let (axis, middle) = ((high - low).imax(), splats.len().next_power_of_two() / 2);
        splats.select_nth_unstable_by(middle, |a, b| a.center[axis].total_cmp(&b.center[axis]));
        let (low, high) = splats.split_at_mut(middle);
        sort(low);
        sort(high);
    }
}

/// Lays out each sixteen lists of numbers side by side. The last are filled up with `spare` ones.
fn transposed<const N: usize>(
    lists: impl ExactSizeIterator<Item = [f32; N]>,
    spare: [f32; N],
) -> Vec<[Lanes<f32>; N]> {
    let mut blocks = vec![spare.map(Lanes::splat); lists.len().div_ceil(LANES)];
    for (index, numbers) in lists.enumerate() {
        for (row, number) in blocks[index / LANES].iter_mut().zip(numbers) {
            row[index % LANES] = number;
        }
    }
    blocks
}
