//! Framing, lighting, cutting and turning a model for a user who has not said how.

use raytile_math::{Aabb, Vector};
use serde_json::{Map, Value};

use crate::{
    Background, Camera, Color, Cut, Document, Error, Form, Loader, ModelView, Object, Scene, Spin,
    Viewpoint, bounds::rough_bounds, flat,
};

/// How far surfaces shade each other, as a share of the model's diagonal.
const OCCLUSION_REACH: f64 = 0.125;
/// More than a scene's default, since ambient light is what occlusion has to show shape with.
const AMBIENT: f64 = 0.3;
const BACKGROUND: Color = Color::Srgb([0x2b, 0x30, 0x38]);
/// The time between a turntable's frames of particles: too short for their own velocities to show.
const INSTANT: f64 = 1.0 / (1u128 << 64) as f64;

/// The settings that the user has written. All others are open to choice.
pub(crate) struct Written(Value);

impl Written {
    pub fn of(scene: &Value) -> Self {
        let tables = ["image", "camera", "lighting", "lights", "sampling"].into_iter();
        Self(tables.map(|key| (key.into(), scene[key].clone())).collect::<Map<_, _>>().into())
    }

    pub fn has(&self, table: &str, key: &str) -> bool {
        !self.0[table][key].is_null()
    }

    pub fn has_lighting(&self) -> bool {
        let keys = self.0["lighting"].as_object();
        !self.0["lights"].is_null() || keys.is_some_and(|keys| !keys.is_empty())
    }

    /// Whether the camera has a place or a way to look.
    pub fn has_aim(&self) -> bool {
        ["position", "direction", "look_at"].iter().any(|key| self.has("camera", key))
    }
}

/// What staging needs to know of the models in a scene.
pub(crate) struct Measures {
    /// Over all frames.
    bounds: Aabb,
    /// The first model's normal, if it is flat.
    normal: Option<Vector>,
}

impl Measures {
    /// Reads the files of a scene, whose models are the objects at `places`.
    pub fn take(
        document: &Document,
        places: &[usize],
        is_animated: bool,
        loader: &mut Loader<'_>,
    ) -> Result<Self, Error> {
        let first = document.lower(loader)?.objects;
        let stand_in = document.stand_in(is_animated, loader)?;
        let all = stand_in.as_ref().map_or(&first, |all| &all.objects);
        let bounds =
            places.iter().map(|&place| rough_bounds(&all[place])).fold(Aabb::EMPTY, Aabb::union);
        let normal = places.first().and_then(|&place| flat::normal(&first[place].form, &bounds));
        Ok(Self { bounds, normal })
    }
}

/// Lights models so that their shape shows.
pub(crate) fn light(scene: &mut Scene, written: &Written, Measures { bounds, .. }: &Measures) {
    if written.has("lighting", "environment") {
        return;
    }
    if !written.has("lighting", "ambient") {
        scene.lighting.ambient = AMBIENT;
    }
    if !written.has("lighting", "occlusion_distance") && bounds.is_finite() {
        scene.lighting.occlusion_distance = OCCLUSION_REACH * bounds.size().norm();
    }
}

/// Presents the scene's first object as `view` says, with `up` upward.
pub(crate) fn present(
    scene: &mut Scene,
    written: &Written,
    measures: &Measures,
    view: &ModelView,
    up: Vector,
) {
    if !written.has("image", "background") && !written.has("lighting", "environment") {
        scene.image.background = Background::Color(BACKGROUND);
    }
    aim(&mut scene.camera, written, measures, view, up);
    light(scene, written, measures);

    let Some(model) = scene.objects.first_mut().filter(|_| measures.bounds.is_finite()) else {
        return;
    };
    let (middle, is_particles) =
        (measures.bounds.center().coords, matches!(model.form, Form::Particles { .. }));
    if let Some(Cut { axis, at }) = view.cut {
        let point = at.map_or(middle, |at| axis.0.abs() * at).into();
        let kept = Form::HalfSpace { point, normal: axis.0.into() };
        *model = Form::Intersection { of: vec![model.clone(), kept.into()] }.into();
    }
    if let Some(frames) = view.turntable {
        let step = if is_particles { INSTANT } else { 1.0 };
        let rate = 360.0 / f64::from(frames.get()) / step;
        scene.shutter.frame_step = step;
        *model = Object {
            spin: Some(Spin { axis: up.into(), center: middle.into(), rate }),
            ..model.clone()
        };
    }
}

fn aim(camera: &mut Camera, written: &Written, measures: &Measures, view: &ModelView, up: Vector) {
    let aim = (view.viewpoint.map(|viewpoint| viewpoint.aim(up)))
        .or_else(|| Some(aim_at_cut(view.cut?.axis.0, up)))
        .or_else(|| Some(aim_at_flat(measures.normal?, up)))
        .filter(|_| !written.has_aim());
    camera.direction = camera.direction.or(aim.map(|(direction, _)| direction.into()));
    if !written.has("camera", "up") {
        camera.up = aim.map_or(up, |(_, up)| up).into();
    }
}

/// A view into a cut that faces `outward`: the usual one might be of its back.
fn aim_at_cut(outward: Vector, up: Vector) -> (Vector, Vector) {
    let (front, _) = Viewpoint::Front.aim(up);
    let direction = match outward.dot(&up) == 0.0 {
        true => -outward - 0.4 * up - 0.45 * up.cross(&outward),
        false => -outward + 0.7 * front - 0.3 * front.cross(&up),
    };
    (direction, up)
}

/// A view of a flat model's face: the usual one might show little more than its edge.
fn aim_at_flat(normal: Vector, up: Vector) -> (Vector, Vector) {
    let sides = [Viewpoint::Front, Viewpoint::Right, Viewpoint::Top];
    let facing = |side: &Viewpoint| side.aim(up).0.dot(&normal);
    let side = sides.into_iter().max_by(|a, b| facing(a).abs().total_cmp(&facing(b).abs()));
    let side = side.expect("there are three");
    let (ahead, up) = (normal * facing(&side).signum(), side.aim(up).1);
    // A slant, from the right and from above or the front, shows what relief there is.
    let rise = if side == Viewpoint::Top { -0.5 } else { 0.25 };
    let right = ahead.cross(&up).normalize();
    (ahead - rise * right.cross(&ahead) - 0.25 * right, up)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flat_model_is_seen_nearly_face_on() {
        for up in [Vector::y(), Vector::z(), -Vector::x()] {
            for thin in 0..3 {
                let (direction, _) = aim_at_flat(Vector::ith(thin, 1.0), up);
                assert!(direction.normalize()[thin].abs() > 0.85 && direction.dot(&up) < 0.0);
            }
        }
    }
}
