//! Picks one of many lights by how much it may give: Conty Estevez and Kulla, "Importance Sampling
//! of Many Lights with Adaptive Tree Splitting" (2018).
//!
//! The tree is balanced and implicit: a node is a run of the sorted lights, split in its middle. So
//! sixteen lanes go down it side by side, and a light's number is its way down.

use rayon::prelude::*;
use raytile_math::{LaneMask, Wide3, gather, nalgebra::Vector3, simd::*};

use crate::warp::pick;

/// A ball around some lights, and their power.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Cluster {
    pub center: [f32; 3],
    pub radius: f32,
    pub power: f32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct LightTree {
    /// The halves of the run that is split before each light but the first.
    nodes: Vec<[Cluster; 2]>,
    /// Whether light falls off with the square of distance, or not at all.
    falls_off: bool,
}

/// Points that light is sought for.
#[derive(Clone, Copy)]
pub(crate) struct Receiver<S: Simd> {
    pub position: Wide3<S>,
    /// Zero where light may come from any side.
    pub normal: Wide3<S>,
    pub time: f32x16<S>,
}

impl LightTree {
    /// Builds a tree over at least one light, and gives their indices in its order.
    pub fn build(lights: impl Iterator<Item = Cluster>, falls_off: bool) -> (Self, Vec<u32>) {
        let mut lights: Vec<(Cluster, u32)> = lights.zip(0..).collect();
        let mut nodes = vec![[Cluster::default(); 2]; lights.len() - 1];
        split(&mut lights, &mut nodes);
        (Self { nodes, falls_off }, lights.into_par_iter().map(|(_, index)| index).collect())
    }

    /// Draws a light for each lane, and gives its probability. `random` is left to serve again.
    #[inline(always)]
    pub fn sample<S: Simd>(
        &self,
        at: &Receiver<S>,
        random: &mut f32x16<S>,
        lanes: LaneMask,
    ) -> (u32x16<S>, f32x16<S>) {
        self.descend(
            at,
            lanes,
            #[inline(always)]
            |_, share, active| {
                let before = *random;
                let is_first = pick(random, share);
                *random = active.select(*random, before);
                is_first
            },
        )
    }

    /// With which [`Self::sample`] draws each lane's light.
    #[inline(always)]
    pub fn probability<S: Simd>(
        &self,
        at: &Receiver<S>,
        light: u32x16<S>,
        lanes: LaneMask,
    ) -> f32x16<S> {
        self.descend(
            at,
            lanes,
            #[inline(always)]
            |middle, _, _| light.simd_lt(middle),
        )
        .1
    }

    /// `choose` is given the middle of each run, the first half's share, and the lanes under way.
    #[inline(always)]
    fn descend<S: Simd>(
        &self,
        at: &Receiver<S>,
        lanes: LaneMask,
        mut choose: impl FnMut(u32x16<S>, f32x16<S>, mask32x16<S>) -> mask32x16<S>,
    ) -> (u32x16<S>, f32x16<S>) {
        let simd = at.time.token();
        let (mut start, mut end) =
            (u32x16::splat(simd, 0), u32x16::splat(simd, self.nodes.len() as u32 + 1));
        let mut probability = f32x16::splat(simd, 1.0);
        loop {
            let active = lanes.load(simd) & (end - start).simd_gt(1);
            if !active.any_true() {
                return (start, probability);
            }
            let middle = start + ((end - start) >> 1);
            let halves = gather(&middle, LaneMask::of(active), |middle| {
                let [a, b] = &self.nodes[middle - 1];
                let ([x, y, z], [u, v, w]) = (a.center, b.center);
                [x, y, z, a.radius, a.power, u, v, w, b.radius, b.power]
            });
            let (first, second) =
                (self.importance(at, &halves[..5]), self.importance(at, &halves[5..]));
            let share = (first + second)
                .simd_gt(0.0)
                .select(first / (first + second), f32x16::splat(simd, 0.5));
            let is_first = choose(middle, share, active);
            probability =
                active.select(probability * is_first.select(share, -share + 1.0), probability);
            start = (active & !is_first).select(middle, start);
            end = (active & is_first).select(middle, end);
        }
    }

    /// Zero only for a cluster that is wholly behind the surface.
    #[inline(always)]
    fn importance<S: Simd>(&self, at: &Receiver<S>, cluster: &[f32x16<S>]) -> f32x16<S> {
        let (offset, radius) =
            (Wide3 { x: cluster[0], y: cluster[1], z: cluster[2] } - at.position, cluster[3]);
        let square = offset.dot(offset).max(radius * radius * 0.25).max(1e-20);
        let two_sided = -at.normal.dot(at.normal) + 1.0;
        let facing = ((at.normal.dot(offset) + radius) / square.sqrt()).max(0.0).min(1.0);
        let importance = cluster[4] * two_sided.simd_gt(0.5).select(two_sided, facing);
        if self.falls_off { importance / square } else { importance }
    }
}

/// Sorts a run into its tree, and returns its cluster. `nodes` has one fewer than it has lights.
fn split(lights: &mut [(Cluster, u32)], nodes: &mut [[Cluster; 2]]) -> Cluster {
    if let [(only, _)] = lights {
        return *only;
    }
    // A sample tells the widest axis well enough.
    let sample = lights
        .iter()
        .step_by((lights.len() / 64) | 1)
        .map(|(light, _)| Vector3::from(light.center));
    let [low, high] = sample
        .fold([Vector3::repeat(f32::MAX), Vector3::repeat(f32::MIN)], |[low, high], at| {
            [low.inf(&at), high.sup(&at)]
        });
    let (axis, middle, is_long) = ((high - low).imax(), lights.len() / 2, lights.len() > 1 << 12);
    lights.select_nth_unstable_by(middle, |a, b| a.0.center[axis].total_cmp(&b.0.center[axis]));
    let ((first, second), (before, rest)) =
        (lights.split_at_mut(middle), nodes.split_at_mut(middle - 1));
    let (node, after) = rest.split_first_mut().expect("two lights have a node");
    *node = match is_long {
        true => rayon::join(|| split(first, before), || split(second, after)).into(),
        false => [split(first, before), split(second, after)],
    };
    join(*node)
}

/// The smallest ball around two.
fn join([a, b]: [Cluster; 2]) -> Cluster {
    let (offset, power) = (Vector3::from(b.center) - Vector3::from(a.center), a.power + b.power);
    let radius = (offset.norm() + a.radius + b.radius) / 2.0;
    match (radius <= a.radius, radius <= b.radius) {
        (true, _) => Cluster { power, ..a },
        (_, true) => Cluster { power, ..b },
        _ => {
            let center = Vector3::from(a.center) + offset * ((radius - a.radius) / offset.norm());
            Cluster { center: center.into(), radius, power }
        }
    }
}
