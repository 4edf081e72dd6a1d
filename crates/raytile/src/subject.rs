//! What a camera without a position frames.

use raytile_geometry::World;
use raytile_math::{Aabb, Point, Vector, revolve};
use raytile_output::Key;
use raytile_scene::{Camera, Scene, StandIn};

use crate::geometry::Geometry;

/// How far objects may leave the framed space unremarked, as a share of its size. Framing leaves
/// about this much room.
const SLACK: f64 = 0.04;
/// How many points outline a scene from all sides.
const SWEPT_POINTS: usize = 2048;

/// The space to frame, which is the same in every frame.
#[derive(Clone)]
pub(crate) struct Subject {
    pub bounds: Aabb,
    pub outline: Vec<Point>,
    /// What is left out of it.
    pub omissions: Vec<String>,
    /// Whether its particles may have velocities.
    may_drift: bool,
    /// The part of a render's key that the frame's own objects do not decide.
    pub key: Key,
}

impl Subject {
    /// For a camera that needs none.
    pub fn unframed(world: &World) -> Self {
        Self {
            bounds: world.bounds(),
            outline: Vec::new(),
            omissions: Vec::new(),
            may_drift: true,
            key: Key::default(),
        }
    }

    /// If the scene `is_rigid`, its booleans leave the same in every frame.
    pub fn of_first_frame(world: &World, is_rigid: bool) -> Self {
        let (bounds, outline) = world.outline(is_rigid);
        Self { bounds, outline, ..Self::unframed(world) }
    }

    /// For the world of a stand-in.
    pub fn of_stand_in(world: &World, is_rigid: bool, stand_in: StandIn) -> Self {
        let StandIn { warnings: omissions, has_velocity: may_drift, .. } = stand_in;
        Self { omissions, may_drift, ..Self::of_first_frame(world, is_rigid) }.keyed()
    }

    /// From every side that a camera passes in an animation: to one that circles, the scene turns.
    pub fn circled_by(mut self, camera: &Camera) -> Self {
        let spin = camera.spin.filter(|spin| spin.rate != 0.0 && camera.position.is_none());
        let Some(spin) = spin.filter(|_| self.bounds.is_finite()) else { return self };
        let corners = self.bounds.corners();
        let points = if self.outline.is_empty() { &corners[..] } else { &self.outline };
        self.outline = revolve(points, spin.center.into(), spin.axis.into(), SWEPT_POINTS);
        self.keyed()
    }

    /// With the room around it that a camera asks for.
    pub fn with_margin(mut self, camera: &Camera) -> Self {
        if camera.margin > 0.0 && self.bounds.is_finite() {
            let middle = self.bounds.center();
            for point in self.outline.iter_mut().chain([&mut self.bounds.min, &mut self.bounds.max])
            {
                *point += (*point - middle) * camera.margin;
            }
        }
        self
    }

    fn keyed(self) -> Self {
        let points = self.outline.iter().chain([&self.bounds.min, &self.bounds.max]);
        let bytes = points.flat_map(Point::iter).flat_map(|it| it.to_be_bytes());
        Self { key: Key::default().with("the framing", Vec::from_iter(bytes)), ..self }
    }

    /// What the user should know of how a frame of `scene` is framed.
    pub fn warnings(&self, scene: &Scene, geometry: &Geometry) -> Vec<String> {
        if scene.camera.position.is_some() {
            return Vec::new();
        }
        let time = f64::from(geometry.frame) * scene.shutter.frame_step;
        let (travel, now) = (Vector::from(scene.camera.velocity) * time, geometry.world.bounds());
        let slack = Vector::repeat(SLACK * self.bounds.size().max());
        let is_within = self.bounds.min + travel - slack <= now.min
            && now.max <= self.bounds.max + travel + slack;
        // The bounds of what only spins or stands still may be looser than what is framed.
        let may_leave = || {
            self.may_drift && geometry.world.summary().particles > 0
                || scene.camera.velocity != [0.0; 3]
                || scene.all_objects().any(|object| object.velocity != [0.0; 3])
        };
        // Strays are outside in any case.
        if is_within || !may_leave() || now.is_empty() || time == 0.0 || !self.omissions.is_empty()
        {
            return self.omissions.clone();
        }
        let warning = "no view holds a steady `velocity` for ever, and objects have left the space \
                       that is framed; give the camera a `position`, or the same velocity";
        vec![warning.into()]
    }
}
