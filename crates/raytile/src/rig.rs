//! The lights of a scene that has none.

use raytile_camera::Camera;
use raytile_geometry::{Tracer, World};
use raytile_math::{
    HitPacket, LANES, LaneMask, Lanes, Lanes3, RayPacket, SamplePacket, SimdLevel, Vector,
};
use raytile_model::{Light, Locations, Source};

/// A light that is brought inside stands this far along the free way toward it.
const TOWARD_WALL: f64 = 0.8;

/// The [default rig](Light::default_rig) for a camera and an image size. A light that is shut out,
/// as all are from a room, becomes a point light within.
pub(crate) fn default_lights(world: &World, camera: &dyn Camera, size: [u32; 2]) -> Vec<Light> {
    // One level for all machines, so that they place a light alike to the bit.
    let level = SimdLevel::Baseline(raytile_math::baseline());
    let closest = |rays: &RayPacket| {
        let mut hits = [HitPacket::default()];
        Tracer::new(world, level).closest(&[*rays], &mut hits, &mut Locations::default());
        hits[0]
    };
    let mut samples =
        SamplePacket { time: Lanes::splat(0.5), live: LaneMask::ALL, ..Default::default() };
    // Lane 0 looks at the middle, and the rest along a lattice over the image.
    for lane in 0..LANES {
        let share = |step: usize| ((lane * step + LANES / 2) % LANES) as f32 / LANES as f32;
        (samples.x[lane], samples.y[lane]) = (share(1) * size[0] as f32, share(5) * size[1] as f32);
    }
    let mut rays = [RayPacket::default()];
    camera.rays(level, [0, 0], &[samples], &mut rays);
    let [view] = rays;
    let at = |distance: f32| -> [f32; 3] {
        [0, 1, 2].map(|axis| view.origin[axis][0] + view.direction[axis][0] * distance)
    };
    let cast = |origin: Lanes3, toward: Vector, live: LaneMask| {
        let (direction, far) =
            (everywhere(toward.cast::<f32>().into()), Lanes::splat(f32::INFINITY));
        closest(&RayPacket { origin, direction, far, live, ..RayPacket::default() })
    };

    let (orientation, frame) = (camera.orientation(), world.frame());
    let mut lights = Light::default_rig(orientation.forward, orientation.up);
    for light in &mut lights {
        let Source::Directional { direction, angle } = light.source else { continue };
        let toward = -direction.normalize();
        let from = |point: [f32; 3]| {
            let wall = cast(everywhere(point), toward, LaneMask::only(0));
            wall.found.any().then(|| (point, f64::from(wall.distance[0]) / frame.scale))
        };
        let Some(from_eye) = from(at(view.near[0])) else { continue };
        let seen = closest(&view);
        if seen.found.is_empty() || cast(seen.lit_position, toward, seen.found).found != seen.found
        {
            continue;
        }
        let halfway = seen.found.contains(0).then(|| at(view.near[0].midpoint(seen.distance[0])));
        let (start, free) = halfway.and_then(from).unwrap_or(from_eye);
        let position = frame.scene_point(start) + toward * (TOWARD_WALL * free);
        let radius = (libm::sin((angle / 2.0).to_radians()) * TOWARD_WALL).min(0.1) * free;
        light.source = Source::Point { position, falloff: 0.0, radius };
    }
    lights
}

fn everywhere(vector: [f32; 3]) -> Lanes3 {
    let [x, y, z] = vector.map(Lanes::splat);
    Lanes3 { x, y, z }
}
