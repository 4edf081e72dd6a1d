//! One worker's measurements.
//!
//! A batch is timed as a whole. The camera's part is shared among all its samples, and the rest
//! among those that hit something. What lies between batches is shared over the cell.

use std::{collections::BTreeMap, mem};

use raytile_math::{HitPacket, LANES, Rect, SamplePacket};

use super::{
    clock::Clock,
    cost::{Cost, Work},
    grid::{CellSeconds, Grid},
    totals::Profile,
};

/// The subject of a sample that hits nothing. An object's is its index plus one.
const BACKGROUND: usize = 0;

pub(crate) struct Profiler {
    profile: Profile,
    clock: Clock,
    cell: Rect,
    /// The camera's part of the batch, and the rest of it.
    camera: Cost,
    lighting: Cost,
    /// The cell's sampling time, and the time of samples that belong to no pixel of it.
    sampling: f64,
    homeless: f64,
    subjects: BTreeMap<usize, Cost>,
    seconds: CellSeconds,
}

impl Profiler {
    /// A profiler for a render of `region`.
    pub fn new(profile: &Profile, region: Rect) -> Self {
        profile.lock().grid.get_or_insert_with(|| Grid::new(region));
        Self {
            profile: profile.clone(),
            clock: Clock::start(),
            cell: region,
            camera: Cost::default(),
            lighting: Cost::default(),
            sampling: 0.0,
            homeless: 0.0,
            subjects: BTreeMap::new(),
            seconds: CellSeconds::default(),
        }
    }

    pub fn start_cell(&mut self, cell: Rect) {
        (self.cell, self.sampling, self.homeless) = (cell, 0.0, 0.0);
        self.seconds = CellSeconds::default();
        self.subjects.clear();
        self.clock = Clock::start();
    }

    /// Puts the time since the last lap, and some rays, down to `work`.
    pub fn lap(&mut self, work: Work, rays: u64) {
        let seconds = self.clock.lap();
        match work {
            Work::Sampling => self.sampling += seconds,
            Work::Camera => self.camera.charge(work, rays as f64, seconds),
            _ => self.lighting.charge(work, rays as f64, seconds),
        }
    }

    /// Shares out the laps of a batch.
    pub fn finish_batch(&mut self, samples: &[SamplePacket], hits: &[HitPacket]) {
        let (camera, lighting) = (mem::take(&mut self.camera), mem::take(&mut self.lighting));
        let packets = || samples.iter().zip(hits);
        let all = camera.rays(Work::Camera);
        let found: u32 = packets().map(|(packet, hit)| (packet.live & hit.found).count()).sum();
        let shares = |subject: usize| match (subject, found) {
            (_, 0) => [1.0 / all; 2],
            (BACKGROUND, _) => [1.0 / all, 0.0],
            _ => [1.0 / all, 1.0 / f64::from(found)],
        };
        let seconds = |subject| {
            let [of_camera, of_lighting] = shares(subject);
            of_camera * camera.total_seconds() + of_lighting * lighting.total_seconds()
        };

        for (packet, hit) in packets() {
            let subject = |lane: usize| match hit.found.contains(lane) {
                true => hit.object[lane] as usize + 1,
                false => BACKGROUND,
            };
            let mut lanes = [0; LANES];
            lanes.iter_mut().zip(packet.live.lanes()).for_each(|(slot, lane)| *slot = lane);
            let lanes = &lanes[..packet.live.count() as usize];
            for run in lanes.chunk_by(|&a, &b| subject(a) == subject(b)) {
                let (subject, count) = (subject(run[0]), run.len() as f64);
                let cost = self.subjects.entry(subject).or_default();
                cost.add_share(&camera, count * shares(subject)[0]);
                cost.add_share(&lighting, count * shares(subject)[1]);
            }
            // A filter scatters a pixel's samples, but they have one key and lie around it.
            for run in lanes.chunk_by(|&a, &b| packet.key[a] == packet.key[b]) {
                let middle = [&packet.x, &packet.y]
                    .map(|axis| run.iter().map(|&lane| axis[lane]).sum::<f32>() / run.len() as f32);
                self.charge_pixel(middle, run.iter().map(|&lane| seconds(subject(lane))).sum());
            }
        }
        // The bookkeeping is no cost of the scene's.
        self.clock.lap();
    }

    fn charge_pixel(&mut self, [x, y]: [f32; 2], seconds: f64) {
        let Rect { width, height, .. } = self.cell;
        if (0.0..width as f32).contains(&x) && (0.0..height as f32).contains(&y) {
            self.seconds[y as usize][x as usize] += seconds as f32;
        } else {
            self.homeless += seconds;
        }
    }

    /// Adds a finished cell to the profile, with the number of its samples that were culled.
    pub fn finish_cell(&mut self, culled: u64) {
        self.lap(Work::Sampling, 0);
        self.subjects.entry(BACKGROUND).or_default().charge(Work::Camera, culled as f64, 0.0);
        let rays: f64 = self.subjects.values().map(|cost| cost.rays(Work::Camera)).sum();
        for cost in self.subjects.values_mut() {
            cost.charge(
                Work::Sampling,
                0.0,
                self.sampling * cost.rays(Work::Camera) / rays.max(1.0),
            );
        }
        let each = ((self.sampling + self.homeless) / self.cell.area() as f64) as f32;
        self.seconds.as_flattened_mut().iter_mut().for_each(|seconds| *seconds += each);

        let totals = &mut *self.profile.lock();
        for (&subject, cost) in &self.subjects {
            totals.subjects.resize(totals.subjects.len().max(subject + 1), Cost::default());
            totals.subjects[subject].add_share(cost, 1.0);
        }
        totals.grid.iter_mut().for_each(|grid| grid.add(self.cell, &self.seconds));
    }
}

#[cfg(test)]
mod tests {
    use raytile_math::{LaneMask, Lanes};

    use super::*;

    #[test]
    fn lighting_is_put_down_to_the_pixels_and_objects_that_were_hit() {
        let (profile, cell) = (Profile::default(), Rect { x: 0, y: 0, width: 2, height: 1 });
        let mut profiler = Profiler::new(&profile, cell);
        profiler.camera.charge(Work::Camera, 32.0, 2e6);
        profiler.lighting.charge(Work::Shadow, 10.0, 8e6);
        let samples = [0.5, 1.5].map(|x| SamplePacket {
            x: Lanes::splat(x),
            live: LaneMask::ALL,
            ..SamplePacket::default()
        });
        let hit =
            HitPacket { found: LaneMask::ALL, object: Lanes::splat(3), ..HitPacket::default() };
        profiler.finish_batch(&samples, &[HitPacket::default(), hit]);
        profiler.finish_cell(0);

        // The real time of this test is lost in the rounding.
        let millions = |seconds: f64| (seconds / 1e6).round();
        let summary = |(object, cost): (_, Cost)| {
            (object, cost.rays(Work::Shadow), millions(cost.total_seconds()))
        };
        let objects: Vec<_> = profile.by_object().into_iter().map(summary).collect();
        assert_eq!(objects, [(Some(3), 10.0, 9.0), (None, 0.0, 1.0)]);
        let pixels: Vec<_> =
            profile.lock().grid.as_ref().unwrap().means().flatten().map(millions).collect();
        assert_eq!(pixels, [1.0, 9.0]);
    }
}
