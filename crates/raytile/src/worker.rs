//! The render loop: what one thread does with one cell.

use std::{mem, ops::BitAnd};

use raytile_geometry::{Candidates, Tracer as WorldTracer};
use raytile_math::{
    ColorPacket, HitPacket, LANES, LaneMask, RayPacket, Rect, SamplePacket, SimdLevel,
    nalgebra::Vector3,
};
use raytile_model::{Enclosure, Locations, Shadow, Sightline};
use raytile_sampling::{BATCH, Cancelled, Cell, CellPixels, Speck};
use raytile_scheduler::{CancelToken, CellRng};
use raytile_shading::{Batch, Scratch, Tracer, paint};

use crate::{RayCounts, Work, compiled::Pipeline, profile::Profiler, specks::Sighting};

/// One thread's buffers and counts. It allocates and clears nothing from batch to batch.
pub(crate) struct Worker<'a> {
    scene: &'a Pipeline,
    level: SimdLevel,
    cancel: &'a CancelToken,
    rays: Vec<RayPacket>,
    hits: Vec<HitPacket>,
    locations: Locations<'a>,
    scratch: Scratch,
    profiler: Option<Box<Profiler>>,
    /// If so, roll-off waits until then.
    is_denoised_later: bool,
    pub counts: RayCounts,
}

impl<'a> Worker<'a> {
    pub fn new(
        scene: &'a Pipeline,
        level: SimdLevel,
        cancel: &'a CancelToken,
        profiler: Option<Box<Profiler>>,
        is_denoised_later: bool,
    ) -> Self {
        Self {
            scene,
            level,
            cancel,
            rays: vec![RayPacket::default(); scene.batch],
            hits: vec![HitPacket::default(); scene.batch],
            locations: Locations::default(),
            scratch: Scratch::default(),
            profiler,
            is_denoised_later,
            counts: RayCounts::default(),
        }
    }

    /// Renders the cell whose pixels in the image are `rect`.
    pub fn render(
        &mut self,
        rect: Rect,
        rng: &mut CellRng,
        pixels: &mut CellPixels,
    ) -> Result<(), Cancelled> {
        let culled = self.counts.culled;
        if let Some(profiler) = &mut self.profiler {
            profiler.start_cell(rect);
        }
        self.sample(rect, rng, pixels)?;
        if !self.is_denoised_later {
            self.scene.tone.roll_off(pixels.as_flattened_mut());
        }
        if let Some(profiler) = &mut self.profiler {
            profiler.finish_cell(self.counts.culled - culled);
        }
        if let Some(legend) = &self.scene.legend {
            legend.paint(rect, pixels);
        }
        Ok(())
    }

    fn sample(
        &mut self,
        rect: Rect,
        rng: &mut CellRng,
        pixels: &mut CellPixels,
    ) -> Result<(), Cancelled> {
        let scene = self.scene;
        let (seed, frame) = (scene.seed, scene.geometry.frame.into());
        let cell = Cell { rect, seed, frame, level: self.level, specks: &[] };
        let reach = scene.reach(self.level, rect);
        if let Some(background) =
            scene.background.filter(|_| reach.as_ref().is_some_and(Candidates::is_empty))
        {
            let samples = scene.strategy.flat_samples(&cell);
            self.counts.camera += samples;
            self.counts.culled += samples;
            pixels.as_flattened_mut().fill(background);
            return Ok(());
        }
        let cell = Cell { specks: &self.specks(rect), ..cell };
        self.scratch.start_cell(scene.strategy.is_progressive());
        let mut trace = |samples: &[SamplePacket], colors: &mut [ColorPacket]| {
            let mut batches = samples.chunks(scene.batch).zip(colors.chunks_mut(scene.batch));
            batches.try_for_each(|(samples, colors)| {
                self.trace([rect.x, rect.y], reach.as_ref(), samples, colors)
            })
        };
        scene.strategy.render(&cell, rng, &mut trace, pixels)?;
        // The shade on a catcher is an estimate, whose noise may leave this range.
        pixels.as_flattened_mut().iter_mut().for_each(|[.., alpha]| *alpha = alpha.clamp(0.0, 1.0));
        Ok(())
    }

    /// Aims a ray at each speck of a cell, since one may be hidden or look like what is behind it.
    fn specks(&mut self, rect: Rect) -> Vec<Speck> {
        let mut sightings: Vec<Sighting> = self.scene.specks.in_cell(rect).collect();
        for sightings in sightings.chunks_mut(LANES) {
            let mut samples =
                SamplePacket { live: LaneMask::first(sightings.len()), ..Default::default() };
            for (lane, Sighting { speck: Speck { path: [from, to], .. }, time, .. }) in
                sightings.iter().enumerate()
            {
                (samples.x[lane], samples.y[lane]) =
                    (from[0].midpoint(to[0]), from[1].midpoint(to[1]));
                samples.time[lane] = *time;
            }
            self.scene.camera.rays(self.level, [rect.x, rect.y], &[samples], &mut self.rays[..1]);
            let RayPacket { origin, direction, .. } = &mut self.rays[0];
            for (lane, sighting) in sightings.iter().enumerate() {
                let [center, start, way] =
                    [sighting.center, origin.lane(lane), direction.lane(lane)].map(Vector3::from);
                origin.set_lane(lane, (center - way * way.dot(&(center - start))).into());
            }
            let mut colors = [ColorPacket::default()];
            self.scratch.start_cell(false);
            self.shade(None, &[samples], &mut colors);
            for (lane, sighting) in sightings.iter_mut().enumerate() {
                let [red, green, blue] = colors[0].rgb.lane(lane);
                sighting.speck.color = [red, green, blue, colors[0].alpha[lane]];
            }
        }
        sightings.into_iter().map(|sighting| sighting.speck).collect()
    }

    /// Camera, then geometry, then lighting, for one batch.
    fn trace(
        &mut self,
        corner: [u32; 2],
        reach: Option<&Candidates<'a>>,
        samples: &[SamplePacket],
        colors: &mut [ColorPacket],
    ) -> Result<(), Cancelled> {
        if self.cancel.is_cancelled() {
            return Err(Cancelled);
        }
        lap(&mut self.profiler, Work::Sampling, 0);
        // Only the lighting model has asked for long batches.
        for (samples, rays) in samples.chunks(BATCH).zip(self.rays.chunks_mut(BATCH)) {
            self.scene.camera.rays(self.level, corner, samples, &mut rays[..samples.len()]);
        }
        self.shade(reach, samples, colors);
        Ok(())
    }

    /// Finds the colours of the rays that have been made for these samples.
    fn shade(
        &mut self,
        reach: Option<&Candidates<'a>>,
        samples: &[SamplePacket],
        colors: &mut [ColorPacket],
    ) {
        let (level, world) = (self.level, &self.scene.geometry.world);
        let count = count_lanes(samples.iter().map(|packet| packet.live));
        let (rays, hits) = (&self.rays[..samples.len()], &mut self.hits[..samples.len()]);
        let (from_camera, locations) =
            (WorldTracer::new(world, level).within(reach), &mut self.locations);
        from_camera.closest(rays, hits, locations);
        paint(level, locations, &self.scene.sight(rays, true), hits);
        lap(&mut self.profiler, Work::Camera, count);
        let is_physical = self.scene.lighting.stays_outside_solids();
        let tracer =
            if is_physical { from_camera.onwards() } else { WorldTracer::new(world, level) };
        let mut tracer = CountingTracer {
            scene: self.scene,
            tracer,
            level,
            locations,
            count: &mut self.counts.secondary,
            profiler: &mut self.profiler,
            is_ambient: false,
        };
        let batch = Batch { level, samples, rays, hits };
        self.scene.lighting.shade(batch, &mut tracer, &mut self.scratch, colors);
        self.scene.tone.expose(level, colors);
        self.counts.camera += count;
        if let Some(profiler) = &mut self.profiler {
            profiler.lap(Work::Shading, 0);
            profiler.finish_batch(samples, hits);
        }
    }
}

/// The world as a lighting model sees it.
struct CountingTracer<'a, 'b> {
    scene: &'a Pipeline,
    tracer: WorldTracer<'a, 'b>,
    level: SimdLevel,
    locations: &'b mut Locations<'a>,
    count: &'b mut u64,
    profiler: &'b mut Option<Box<Profiler>>,
    is_ambient: bool,
}

impl CountingTracer<'_, '_> {
    fn counted(&mut self, work: Work, rays: &[RayPacket], trace: impl FnOnce(&mut Self)) {
        let count = count_lanes(rays.iter().map(|packet| packet.live));
        *self.count += count;
        lap(self.profiler, Work::Shading, 0);
        trace(self);
        lap(self.profiler, work, count);
    }
}

impl Tracer for CountingTracer<'_, '_> {
    fn closest(&mut self, rays: &[RayPacket], hits: &mut [HitPacket]) {
        self.counted(Work::Bounce, rays, |this| {
            this.tracer.closest(rays, hits, this.locations);
            paint(this.level, this.locations, &this.scene.sight(rays, false), hits);
        });
    }

    fn enclosures(&mut self, rays: &[RayPacket]) -> Vec<Enclosure> {
        self.tracer.enclosures(rays)
    }

    fn occluded(&mut self, rays: &[RayPacket], blocked: &mut [LaneMask]) {
        let work = if mem::take(&mut self.is_ambient) { Work::Occlusion } else { Work::Shadow };
        self.counted(work, rays, |this| this.tracer.occluded(rays, blocked));
    }

    fn shadow(&mut self, sightline: &Sightline) -> Shadow {
        self.scene.geometry.world.shadow(self.level, sightline)
    }

    fn mark_ambient(&mut self) {
        self.is_ambient = true;
    }
}

fn lap(profiler: &mut Option<Box<Profiler>>, work: Work, rays: u64) {
    if let Some(profiler) = profiler {
        profiler.lap(work, rays);
    }
}

fn count_lanes(masks: impl ExactSizeIterator<Item = LaneMask> + Clone) -> u64 {
    // Outside a kernel there is no instruction to count bits, and most batches are full.
    if masks.clone().fold(LaneMask::ALL, BitAnd::bitand) == LaneMask::ALL {
        return (masks.len() * LANES) as u64;
    }
    masks.map(LaneMask::count).sum::<u32>().into()
}
