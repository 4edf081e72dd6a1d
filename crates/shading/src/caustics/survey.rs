//! Follows some of the camera's paths, to find the mirrors and glass that visible surfaces see.

use raytile_math::{LaneMask, Wide3, dispatch, nalgebra::Vector3, simd::*};

use super::walk::{FREE, PACKETS, Stage, Walks};
use crate::{
    optics::{incidence_cosine, reflect},
    warp::{mean, peak},
};

/// How many paths look, and over how many surfaces.
pub(super) const PATHS: u32 = 1 << 16;
const STEPS: u32 = 8;

/// Where a path has met a narrow lobe after a broad one.
#[derive(Clone, Copy)]
pub(super) struct Sighting {
    pub position: Vector3<f32>,
    /// The way that the lobe sends it on, and the emission that it finds there.
    pub onward: Vector3<f32>,
    pub emission: f32,
    /// How far the path had come.
    pub distance: f32,
    /// That up to its first broad lobe, where the blur of photons shows, and the place of that.
    pub depth: f32,
    pub seen: Vector3<f32>,
    pub weight: f32,
}

#[derive(Clone, Copy)]
struct Path<S: Simd> {
    throughput: f32x16<S>,
    distance: f32x16<S>,
    /// That up to its first broad lobe, and the place of that.
    depth: f32x16<S>,
    seen: Wide3<S>,
    /// Those that have left one, and those that have since left only narrow ones.
    unseen: LaneMask,
    gathering: LaneMask,
    /// Those that have just made a sighting, and the place of the first in the list.
    latest: (LaneMask, usize),
}

pub(super) fn survey(stage: &Stage<'_>) -> Vec<Sighting> {
    let mut sightings = Vec::new();
    stage.walk(0, PATHS, &mut sightings, |_, walks, sightings| {
        dispatch!(stage.overview.level(), simd => look(simd, stage, walks, sightings));
    });
    sightings
}

#[simd]
fn look<S: Simd>(simd: S, stage: &Stage<'_>, walks: &mut Walks, sightings: &mut Vec<Sighting>) {
    let (zero, none) = (f32x16::splat(simd, 0.0), LaneMask::NONE);
    let start = Path {
        throughput: zero + 1.0,
        distance: zero,
        depth: zero,
        seen: Wide3::splat(simd, [0.0; 3]),
        unseen: none,
        gathering: none,
        latest: (none, 0),
    };
    let mut paths = [start; PACKETS];
    for step in 0..STEPS {
        if !stage.trace(walks) {
            return;
        }
        for (packet, path) in paths.iter_mut().enumerate() {
            let bounce = stage.bounce(simd, walks, packet, FREE + 2 * step, 0.0);
            let (ray, hit) = (&walks.rays[packet], &walks.hits[packet]);
            let (latest, first) = path.latest;
            let emission = mean(stage.table.emission(simd, hit, latest & hit.found));
            latest
                .lanes()
                .zip(&mut sightings[first..])
                .for_each(|(lane, it)| it.emission = emission[lane]);

            path.distance += hit.distance.load(simd) - ray.near.load(simd);
            path.depth = path.unseen.load(simd).select(path.depth, path.distance);
            path.seen = Wide3::select(path.unseen.load(simd), path.seen, hit.position.load(simd));
            let weight = path.throughput * bounce.bsdf.narrow_share();
            let is_weighty = LaneMask::of(weight.simd_gt(0.0) & path.depth.simd_gt(0.0));
            let met = path.gathering & hit.found & !bounce.unbent & is_weighty;
            let (direction, normal) = (ray.direction.load(simd), hit.shading_normal.load(simd));
            let mirrored = reflect(direction, normal, incidence_cosine(direction, normal));
            let onward = Wide3::select(bounce.sample.is_diffuse, mirrored, bounce.sample.direction);
            path.latest = (met, sightings.len());
            sightings.extend(met.lanes().map(|lane| Sighting {
                position: hit.position.lane(lane).into(),
                onward: onward.lane(lane).into(),
                emission: 0.0,
                distance: path.distance[lane],
                depth: path.depth[lane],
                seen: path.seen.lane(lane).into(),
                weight: weight[lane],
            }));

            let (broad, narrow) = bounce.bsdf.lobes_of(&bounce.sample);
            path.gathering = path.gathering & (narrow | bounce.unbent)
                | broad & !bounce.unbent & bounce.points.lanes;
            path.unseen |= broad & !bounce.unbent;
            path.throughput *= peak(bounce.sample.weight);
            walks.rays[packet] = bounce.rays;
            walks.rays[packet].live &= LaneMask::of(path.throughput.simd_gt(0.0));
        }
    }
}
