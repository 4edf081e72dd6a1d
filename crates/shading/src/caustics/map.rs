//! Finds the splats at points, and adds up their light.

use raytile_math::{HitPacket, LANES, LaneMask, Lanes, Wide3, simd::*};

use super::splats::Splat;
use crate::warp::mean;

/// For each of sixteen boxes, the lowest and the highest corner.
type Node = [[Lanes<f32>; 3]; 2];

/// Splats, under a tree in which each node has the next sixteen of the level below.
#[derive(Debug)]
pub(super) struct Map {
    splats: Vec<Splat>,
    /// The boxes of the splats first, and the root last.
    levels: Vec<Vec<Node>>,
    /// Points this close meet mostly the same splats.
    typical_radius: f32,
}

/// The light that falls on sixteen surfaces.
pub(crate) struct Irradiance<S: Simd> {
    pub light: Wide3<S>,
    /// The sum of the ways back to it, weighted by its mean over the channels.
    pub toward: Wide3<S>,
}

impl<S: Simd> Irradiance<S> {
    #[inline(always)]
    pub(super) fn none(simd: S) -> Self {
        Self { light: Wide3::splat(simd, [0.0; 3]), toward: Wide3::splat(simd, [0.0; 3]) }
    }
}

impl Map {
    pub fn new(splats: Vec<Splat>) -> Self {
        let corners = splats.iter().map(|splat| splat.corners().map(Into::into));
        let mut levels = vec![nodes(corners)];
        while let Some(level) = levels.last().filter(|level| level.len() > 1) {
            let around = |[low, high]: &Node| {
                [
                    low.map(|sides| sides.into_iter().fold(f32::MAX, f32::min)),
                    high.map(|sides| sides.into_iter().fold(f32::MIN, f32::max)),
                ]
            };
            levels.push(nodes(level.iter().map(around)));
        }
        let radii = splats.iter().map(Splat::radius);
        Self { typical_radius: radii.sum::<f32>() / splats.len() as f32, splats, levels }
    }

    /// Adds the light at some `lanes` of hits.
    #[simd]
    pub fn add<S: Simd>(
        &self,
        simd: S,
        hit: &HitPacket,
        mut lanes: LaneMask,
        sum: &mut Irradiance<S>,
    ) {
        let position = hit.position.load(simd);
        while let Some(lane) = lanes.lanes().next().filter(|_| !self.splats.is_empty()) {
            let center = hit.position.lane(lane);
            let distance = (position - Wide3::splat(simd, center)).magnitude();
            let near =
                lanes & LaneMask::of(distance.simd_lt(self.typical_radius)) | LaneMask::only(lane);
            let query = &Query { hit, lanes: near, center, reach: near.most(distance) };
            self.visit(simd, query, self.levels.len() - 1, 0, sum);
            lanes &= !near;
        }
    }

    #[simd]
    fn visit<S: Simd>(
        &self,
        simd: S,
        query: &Query<'_>,
        level: usize,
        node: usize,
        sum: &mut Irradiance<S>,
    ) {
        let ([low, high], mut is_touched) =
            (&self.levels[level][node], mask32x16::splat(simd, true));
        for (axis, center) in query.center.into_iter().enumerate() {
            is_touched &= low[axis].load(simd).simd_le(center + query.reach)
                & high[axis].load(simd).simd_ge(center - query.reach);
        }
        let children = LaneMask::of(is_touched).lanes().map(|slot| node * LANES + slot);
        if level > 0 {
            return children.for_each(|child| self.visit(simd, query, level - 1, child, sum));
        }
        let (hit, lanes) = (query.hit, query.lanes.load(simd));
        for splat in children.map(|child| &self.splats[child]) {
            let (toward, light) =
                (Wide3::splat(simd, splat.toward), Wide3::splat(simd, splat.light));
            let share = splat.kernel(hit.position.load(simd), hit.normal.load(simd))
                * toward.dot(hit.shading_normal.load(simd)).max(0.0);
            let share = lanes.select(share, f32x16::splat(simd, 0.0));
            sum.light = light.mul_add(share, sum.light);
            sum.toward = toward.mul_add(share * mean(light), sum.toward);
        }
    }
}

/// Some lanes of hits, which lie in a cube.
struct Query<'a> {
    hit: &'a HitPacket,
    lanes: LaneMask,
    center: [f32; 3],
    reach: f32,
}

fn nodes(boxes: impl ExactSizeIterator<Item = [[f32; 3]; 2]>) -> Vec<Node> {
    let empty = [f32::MAX, f32::MIN].map(|side| [Lanes::splat(side); 3]);
    let mut nodes = vec![empty; boxes.len().div_ceil(LANES)];
    for (index, corners) in boxes.enumerate() {
        for (row, &side) in
            nodes[index / LANES].as_flattened_mut().iter_mut().zip(corners.as_flattened())
        {
            row[index % LANES] = side;
        }
    }
    nodes
}
