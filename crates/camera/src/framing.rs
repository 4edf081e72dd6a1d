//! Fills in what settings leave open, from the bounds of the scene.

use raytile_math::{Aabb, Point, Vector};
use raytile_settings::DEFAULT_FOV;

use crate::{Aim, CameraError, CameraSettings, Field, Orientation, Projection, Stage, pose::Pose};

/// The share of the picture's width or height that the framed objects span.
const FILL: f64 = 0.92;
/// How many diagonals an orthographic camera stands back, so that its rays start above a floor.
const STAND_BACK: f64 = 16.0;

impl CameraSettings {
    /// The camera's pose at time 0, with all that these settings leave open filled in.
    pub fn pose(&self, stage: &Stage) -> Result<Pose, CameraError> {
        let bounds = subject_bounds(stage.bounds);
        let target = match self.aim {
            Some(Aim::LookAt(point)) => point,
            _ => bounds.center(),
        };
        let orientation = orientation(self, target)?;
        let is_outlined = bounds == stage.bounds && !stage.outline.is_empty();
        let outline = if is_outlined { &stage.outline[..] } else { &bounds.corners() };
        let corners: Vec<Vector> =
            outline.iter().map(|at| orientation.components(at - target)).collect();

        // From here on, places are relative to the target and along the camera's axes.
        let placed = self.position.map(|position| orientation.components(position - target));
        let may_slide = !matches!(self.aim, Some(Aim::LookAt(_)));
        let aspect = aspect(self.field, stage);
        let half_view = |half_height: f64| [half_height * aspect, half_height];
        let (eye, half_height) = match self.projection {
            Projection::Perspective => {
                let height = tan_half_fov(self.field);
                (
                    placed.unwrap_or_else(|| {
                        nearest_eye(&corners, half_view(height), stage.footer, may_slide)
                    }),
                    height,
                )
            }
            Projection::Orthographic => {
                let reach = corners.iter().map(Vector::norm).fold(0.0, f64::max);
                let seen = Aabb::of_points(corners.iter().map(|&at| at.into()));
                let (middle, footer) = (seen.center(), stage.footer);
                let drop = footer * seen.size().y / 2.0 / (FILL - footer);
                let [x, y] = if may_slide { [middle.x, middle.y - drop] } else { [0.0; 2] };
                let eye = placed.unwrap_or(Vector::new(x, y, -2.0 * STAND_BACK * reach));
                let half_height = match self.field {
                    Some(Field::Viewplane { size, .. }) => size[1] / 2.0,
                    Some(Field::Fov(_)) if placed.is_some() && eye.z < 0.0 => {
                        tan_half_fov(self.field) * -eye.z
                    }
                    _ => {
                        let needed = |at: &Vector| {
                            let beside = ((at.x - eye.x) / aspect).abs().max(at.y - eye.y);
                            (beside / FILL).max((eye.y - at.y) / (FILL - 2.0 * footer))
                        };
                        corners.iter().map(needed).fold(0.0, f64::max)
                    }
                };
                (eye, half_height)
            }
        };
        let subject_distance = if eye.z < 0.0 { -eye.z } else { bounds.size().norm() };
        Ok(Pose {
            eye: self.position.unwrap_or(target + orientation.offset(eye)),
            orientation,
            half_view: half_view(half_height),
            focus: self.focus_distance.unwrap_or(subject_distance),
        })
    }
}

/// The box to frame: a scene with nothing finite in it, or only a point, gets a unit's room.
fn subject_bounds(bounds: Aabb) -> Aabb {
    match bounds.is_finite() {
        true if bounds.size().max() > 0.0 => bounds,
        true => Aabb::around(bounds.min, Vector::repeat(1.0)),
        false => Aabb::around(Point::origin(), Vector::repeat(1.0)),
    }
}

fn orientation(settings: &CameraSettings, target: Point) -> Result<Orientation, CameraError> {
    let facing = |direction| Orientation::new(direction, settings.up);
    match (settings.aim, settings.position) {
        (Some(Aim::Direction(direction)), _) => facing(direction),
        (Some(Aim::LookAt(_)), Some(position)) => facing(target - position),
        // The user chose no direction, so one that fails is not theirs to mend.
        (None, Some(position)) => Orientation::new(target - position, settings.up).or_else(|_| {
            let level = front_view(settings.up)?;
            Ok(Orientation::new(target - position, level.forward).unwrap_or(level))
        }),
        (_, None) => facing(front_view(settings.up)?.offset(Vector::new(-0.5, -0.45, 0.85))),
    }
}

/// The level view from the front: from +z, or from -y where z is up.
fn front_view(up: Vector) -> Result<Orientation, CameraError> {
    let up = up.try_normalize(0.0).ok_or(CameraError::UpAlongView)?;
    let direction = if up.iamax() == 2 { Vector::y() } else { -Vector::z() };
    Orientation::new(direction - up * direction.dot(&up), up)
}

/// The view's width over its height.
fn aspect(field: Option<Field>, stage: &Stage) -> f64 {
    match field {
        Some(Field::Viewplane { size: [width, height], .. }) => width / height,
        _ => f64::from(stage.size[0]) / f64::from(stage.size[1]),
    }
}

/// Half the height of a perspective view at distance one.
fn tan_half_fov(field: Option<Field>) -> f64 {
    match field.unwrap_or(Field::Fov(DEFAULT_FOV)) {
        Field::Fov(degrees) => libm::tan(degrees.to_radians() / 2.0),
        Field::Viewplane { size, distance } => size[1] / 2.0 / distance,
    }
}

/// The nearest eye that has every corner in view. Unless it may slide, it stays on the z axis.
fn nearest_eye(corners: &[Vector], half_view: [f64; 2], footer: f64, may_slide: bool) -> Vector {
    let mut eye = Vector::new(0.0, 0.0, f64::INFINITY);
    for axis in 0..2 {
        // Push the two sides of the view against the points; the eye is where they meet.
        let [above, below] =
            [FILL, FILL - [0.0, 2.0 * footer][axis]].map(|it| half_view[axis] * it);
        let [high, low] = [(1.0, above), (-1.0, below)].map(|(side, tangent): (f64, f64)| {
            corners.iter().map(|at| side * at[axis] - tangent * at.z).fold(f64::MIN, f64::max)
        });
        let drop = (above - below) / 2.0 * (high + low) / (above + below);
        eye[axis] = if may_slide { (high - low) / 2.0 - drop } else { 0.0 };
        eye.z = eye.z.min(-((high - eye[axis]) / above).max((low + eye[axis]) / below));
    }
    eye
}
