//! What an editor asks of a scene: what lies under a point, where things stand, and what lights them.

use raytile_camera::{CameraSettings, Orientation, Pose, Projection};
use raytile_geometry::{BuildCache, Tracer, World};
use raytile_math::{Aabb, HitPacket, LANES, LaneMask, Lanes, Point, RayPacket, SamplePacket};
use raytile_model::{Light, Locations};
use raytile_scene::{Camera, Document, FileCache, Loader, Problem};

use crate::{CompiledScene, Error, Renderer, settings};

/// The surface that shows at a place in the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Picked {
    /// Its index among the scene's `objects`.
    pub object: usize,
    /// The point that is seen, in scene space.
    pub point: Point,
}

/// The maps from the scene to the picture at mid-shutter, row by row, for column vectors.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CameraMatrices {
    /// To the camera's space, in which x is right, y down, and z the depth along the view.
    pub world_to_camera: [[f64; 4]; 4],
    /// From there to homogeneous pixels, counted from the picture's top left corner.
    pub camera_to_pixel: [[f64; 4]; 3],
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

    /// The box around the finite objects at time 0. It may be empty.
    ///
    /// It reads their files apart from the renderer's threads, so it does not wait for a render.
    ///
    /// # Errors
    /// If an object or its file is wrong.
    pub fn measure(&self, document: &Document) -> Result<Aabb, Error> {
        let objects = self.load_apart(|loader| document.lower(loader))?.objects;
        let world = World::build(&objects, [0.0; 2], &mut BuildCache::default());
        Ok(world.map_err(|error| document.explain(&Problem::new(error)))?.bounds())
    }

    /// Does [`Document::enter_studio`] apart from the renderer's threads.
    ///
    /// # Errors
    /// If an object or its file is wrong.
    pub fn enter_studio(&self, document: &mut Document) -> Result<(), Error> {
        Ok(self.load_apart(|loader| document.enter_studio(loader))?)
    }

    fn load_apart<T>(&self, read: impl FnOnce(&mut Loader<'_>) -> T) -> T {
        let (shapes, cache) = (&self.registry().shapes, &mut FileCache::default());
        let custom = &|name: &str, keys: &_| shapes.get(name)?(keys);
        read(&mut Loader { custom, extent: &raytile_geometry::extent, ..Loader::new(cache) })
    }
}

impl CompiledScene {
    /// The matrices of `camera` in this scene, if it has a [pose](Self::pose).
    pub fn matrices(&self, camera: &Camera) -> Option<CameraMatrices> {
        let (projection, stage) = (Projection::from_name(&camera.kind)?, &self.pipeline().stage);
        let Pose { eye, orientation: Orientation { right, up, forward }, half_view, .. } =
            settings::camera(camera).pose_at_mid_shutter(stage).ok()?;
        let [across, down, ahead] =
            [right, -up, forward].map(|axis| [axis.x, axis.y, axis.z, -axis.dot(&eye.coords)]);
        let [x, y] = stage.size.map(|side| f64::from(side) / 2.0);
        let (fx, fy) = (x / half_view[0], y / half_view[1]);
        let last = [0.0, 0.0, 0.0, 1.0];
        let camera_to_pixel = match projection {
            Projection::Perspective => [[fx, 0.0, x, 0.0], [0.0, fy, y, 0.0], [0.0, 0.0, 1.0, 0.0]],
            Projection::Orthographic => [[fx, 0.0, 0.0, x], [0.0, fy, 0.0, y], last],
        };
        Some(CameraMatrices { world_to_camera: [across, down, ahead, last], camera_to_pixel })
    }

    /// The lights that shine: the scene's own, or else the default ones.
    pub fn lights(&self) -> &[Light] {
        &self.pipeline().lights
    }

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
