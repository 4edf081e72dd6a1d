//! The whole picture, as a lighting model sees it before the first tile.

use raytile_geometry::Tracer;
use raytile_math::{Aabb, CELL, HitPacket, Lanes, RayPacket, Rect, SamplePacket, SimdLevel};
use raytile_model::{Locations, Motion};
use raytile_sampling::{Cell, Warp};
use raytile_scheduler::CancelToken;
use raytile_shading::{Overview, paint};

use crate::compiled::Pipeline;

/// A progressive strategy takes about this many times its fewest samples.
const PROGRESSION: u64 = 6;

pub(crate) struct WholePicture<'a> {
    scene: &'a Pipeline,
    level: SimdLevel,
    cancel: &'a CancelToken,
    shutter: Warp,
}

impl<'a> WholePicture<'a> {
    pub fn new(scene: &'a Pipeline, level: SimdLevel, cancel: &'a CancelToken) -> Self {
        Self { scene, level, cancel, shutter: Warp::shutter(scene.curve) }
    }
}

impl Overview for WholePicture<'_> {
    fn level(&self) -> SimdLevel {
        self.level
    }

    fn seed(&self) -> u64 {
        self.scene.seed
    }

    fn samples(&self) -> u64 {
        let (strategy, rect) =
            (&self.scene.bare_strategy, Rect { x: 0, y: 0, width: CELL, height: CELL });
        let cell = Cell { rect, seed: 0, frame: 0, level: self.level, specks: &[] };
        let growth = if strategy.is_progressive() { PROGRESSION } else { 1 };
        (strategy.flat_samples(&cell) * growth / rect.area())
            .saturating_mul(self.scene.output.region.area())
    }

    fn bounds(&self) -> Aabb {
        let world = &self.scene.geometry.world;
        let (frame, bounds) = (world.frame(), world.bounds());
        Aabb { min: frame.point(bounds.min).into(), max: frame.point(bounds.max).into() }
    }

    fn motions(&self) -> &[Motion] {
        self.scene.geometry.world.motions()
    }

    fn camera_rays(&self, samples: &[SamplePacket], rays: &mut [RayPacket]) {
        let [width, height] = self.scene.stage.size.map(|side| side as f32);
        let in_pixels = |shares: &SamplePacket| SamplePacket {
            x: Lanes(shares.x.map(|x| x * width)),
            y: Lanes(shares.y.map(|y| y * height)),
            time: Lanes(shares.time.map(|time| 0.5 + self.shutter.offset(time.into()))),
            ..*shares
        };
        let samples: Vec<SamplePacket> = samples.iter().map(in_pixels).collect();
        self.scene.camera.rays(self.level, [0, 0], &samples, rays);
    }

    fn closest(&self, rays: &[RayPacket], hits: &mut [HitPacket]) {
        if self.is_cancelled() {
            return hits.iter_mut().for_each(HitPacket::clear);
        }
        let locations = &mut Locations::default();
        Tracer::new(&self.scene.geometry.world, self.level).closest(rays, hits, locations);
        paint(self.level, locations, &self.scene.sight(rays, false), hits);
    }

    fn is_cancelled(&self) -> bool {
        self.cancel.is_cancelled()
    }
}
