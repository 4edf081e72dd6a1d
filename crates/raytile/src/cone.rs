//! How wide the beam of one sample is, which textures are filtered over.

use raytile_camera::Camera;
use raytile_math::{CELL, LaneMask, Lanes, RayPacket, Rect, SamplePacket, SimdLevel, Vector};
use raytile_sampling::{Cell, Strategy};
use raytile_shading::RayCone;

/// Measured between two rays near the middle of the image, so that it suits any camera.
pub(crate) fn of_samples(pinhole: &dyn Camera, size: [u32; 2], strategy: &dyn Strategy) -> RayCone {
    // One level for all machines, so that they measure alike to the bit.
    let level = SimdLevel::Baseline(raytile_math::baseline());
    let mut samples =
        SamplePacket { time: Lanes::splat(0.5), live: LaneMask::first(2), ..Default::default() };
    // Neighbouring pixels may differ by little more than rounding.
    let step = size[1] as f32 / 16.0;
    samples.y[1] = step;
    let mut rays = [RayPacket::default()];
    pinhole.rays(level, size.map(|side| side / 2), &[samples], &mut rays);
    let [RayPacket { origin, direction, near, .. }] = rays;
    let ways = [0, 1].map(|lane| Vector::from(direction.lane(lane).map(f64::from)));
    let starts = [0, 1].map(|lane| {
        Vector::from(origin.lane(lane).map(f64::from)) + ways[lane] * f64::from(near[lane])
    });

    // Several samples filter the pixel themselves, and the whole width would blur it twice.
    let rect = Rect { x: 0, y: 0, width: CELL, height: CELL };
    let count = strategy.flat_samples(&Cell { rect, seed: 0, frame: 0, level, specks: &[] });
    let has_several = strategy.is_progressive() || count >= u64::from(2 * CELL * CELL);
    let share = if has_several { 0.5 } else { 1.0 } / step;
    RayCone {
        eye: starts[0].cast().into(),
        width: (starts[1] - starts[0]).norm() as f32 * share,
        spread: (ways[1] - ways[0]).norm() as f32 * share,
    }
}
