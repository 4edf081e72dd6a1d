//! What an editor asks of a compiled scene: what lies under a point, and where the camera stands.

use raytile_camera::{CameraSettings, Pose};
use raytile_geometry::Tracer;
use raytile_math::{HitPacket, LANES, LaneMask, Lanes, Point, RayPacket, SamplePacket};
use raytile_model::Locations;
use raytile_scene::Camera;

use crate::{CompiledScene, Renderer, settings};

/// The surface that shows at a place in the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Picked {
    /// Its index among the scene's `objects`.
    pub object: usize,
    /// The point that is seen, in scene space.
    pub point: Point,
}

impl Renderer {
    /// What shows at mid-shutter at each of `places`, in pixels from the top left corner.
    ///
    /// It traces on the calling thread, so it does not wait for a render that is under way.
    pub fn pick(&self, scene: &CompiledScene, places: &[[f32; 2]]) -> Vec<Option<Picked>> {
        let (level, scene) = (self.level(), scene.pipeline());
        let world = &scene.geometry.world;
        let (mut rays, mut hits) = ([RayPacket::default()], [HitPacket::default()]);
        let mut picked = Vec::with_capacity(places.len());
        for places in places.chunks(LANES) {
            let live = LaneMask::first(places.len());
            let mut samples = SamplePacket { time: Lanes::splat(0.5), live, ..Default::default() };
            for (lane, &[x, y]) in places.iter().enumerate() {
                (samples.x[lane], samples.y[lane]) = (x, y);
            }
            scene.camera.rays(level, [0, 0], &[samples], &mut rays);
            Tracer::new(world, level).closest(&rays, &mut hits, &mut Locations::default());
            let [hit] = &hits;
            picked.extend(live.lanes().map(|lane| {
                hit.found.contains(lane).then(|| Picked {
                    object: hit.object[lane] as usize,
                    point: world.frame().scene_point(hit.position.lane(lane)),
                })
            }));
        }
        picked
    }
}

impl CompiledScene {
    /// Where `camera` stands in this scene at time 0, with all that it leaves open filled in. The
    /// pose's `focus` is the distance of its subject, wherever its lens is focused.
    ///
    /// A camera from another crate has no pose, nor has one without a direction.
    pub fn pose(&self, camera: &Camera) -> Option<Pose> {
        let settings = CameraSettings { focus_distance: None, ..settings::camera(camera) };
        let is_built_in = Camera::KINDS.contains(&camera.kind.as_str());
        settings.pose(&self.pipeline().stage).ok().filter(|_| is_built_in)
    }
}
