//! Framing, lighting, cutting and turning a model for a user who has not said how.

use std::num::NonZeroU32;

use raytile_math::{Aabb, Point, Vector};
use raytile_model as model;

use crate::{
    Background, Camera, Color, Cut, Document, Environment, Error, Form, Light, LightKind, Loader,
    Lowered, ModelView, Object, Scene, Spin, Viewpoint, bounds::rough_bounds, flat, models::Rig,
    written::Written,
};

/// How far surfaces shade each other, as a share of the model's diagonal.
const OCCLUSION_REACH: f64 = 0.125;
/// More than a scene's default, since ambient light is what occlusion has to show shape with.
const AMBIENT: f64 = 0.3;
const BACKGROUND: Color = Color::Srgb([0x2b, 0x30, 0x38]);
/// The time between a turntable's frames of particles: too short for their own velocities to show.
const INSTANT: f64 = 1.0 / (1u128 << 64) as f64;

/// What staging needs to know of the models in a scene.
pub(crate) struct Measures {
    /// Over all frames.
    pub bounds: Aabb,
    /// Whether those are the first frame's own.
    pub is_of_one_frame: bool,
    /// The first model's normal, if it is flat.
    normal: Option<Vector>,
    /// Whether it is a mesh without colours.
    pub is_plain_mesh: bool,
    /// Whether it is particles with velocities.
    pub has_velocities: bool,
    /// The camera and lights of the first glTF file, if there is one.
    pub rig: Option<Rig>,
}

impl Measures {
    /// Reads the files of a scene, whose models are the objects at `places`.
    pub fn take(
        document: &Document,
        places: &[usize],
        is_animated: bool,
        loader: &mut Loader<'_>,
    ) -> Result<Self, Error> {
        let Lowered { objects: first, rig, .. } = document.lower(loader)?;
        let stand_in = document.stand_in(is_animated, loader)?;
        let all = stand_in.as_ref().map_or(&first, |all| &all.objects);
        let bounds =
            places.iter().map(|&place| rough_bounds(&all[place])).fold(Aabb::EMPTY, Aabb::union);
        let normal = places.first().and_then(|&place| flat::normal(&first[place].form, &bounds));
        let is_plain = |form: &model::Form| matches!(form, model::Form::Mesh(it) if it.is_plain());
        let is_plain_mesh = places.first().is_some_and(|&place| is_plain(&first[place].form));
        let has_velocities =
            places.first().is_some_and(|&place| has_velocities(&first[place].form));
        Ok(Self {
            bounds,
            is_of_one_frame: stand_in.is_none(),
            normal,
            is_plain_mesh,
            has_velocities,
            rig,
        })
    }

    pub fn is_flat(&self) -> bool {
        self.normal.is_some()
    }

    /// The bounds of what booleans leave of the first object.
    pub fn narrowed(&self, document: &Document, loader: &mut Loader<'_>) -> Result<Aabb, Error> {
        let extent = document.lower(loader)?.objects.first().and_then(loader.extent);
        Ok(extent.unwrap_or(self.bounds))
    }
}

fn has_velocities(form: &model::Form) -> bool {
    match form {
        model::Form::Particles(set) => set.velocities.is_some(),
        model::Form::Union(of) | model::Form::Group(of) => {
            of.iter().any(|part| has_velocities(&part.form))
        }
        _ => false,
    }
}

/// Lights models so that their shape shows.
pub(crate) fn light(scene: &mut Scene, written: &Written, Measures { bounds, rig, .. }: &Measures) {
    if written.has("lighting", "environment") {
        return;
    }
    if let Some(rig) = rig.as_ref().filter(|_| bounds.is_finite() && scene.lights.is_none()) {
        surround(scene, rig.has_metal, bounds.center());
    }
    if !written.has("lighting", "ambient") {
        match (&scene.lighting.environment, rig) {
            (Some(_), _) => scene.lighting.ambient = 0.0,
            (None, None) => scene.lighting.ambient = AMBIENT,
            // It would drown the lights that come with the model.
            (None, Some(_)) => {}
        }
    }
    if !written.has("lighting", "occlusion_distance") && bounds.is_finite() {
        scene.lighting.occlusion_distance = OCCLUSION_REACH * bounds.size().norm();
    }
}

/// Gives glossy materials something to mirror. Metal needs the soft boxes of the studio to look like
/// metal. Other models get a plain sky and a key light, which take a third of the samples.
fn surround(scene: &mut Scene, has_metal: bool, middle: Point) {
    let [horizon, zenith, ground] = [0.45, 0.7, 0.15].map(Color::Grey);
    scene.lighting.environment = Some(match has_metal {
        true => Environment::Picture { file: None, rotate: 0.0, intensity: 1.0 },
        false => Environment::Sky { horizon, zenith, ground: Some(ground) },
    });
    let ahead = face_studio(scene, middle).try_normalize(0.0).unwrap_or(-Vector::z());
    if !has_metal {
        let key = model::Light::default_rig(ahead, Vector::from(scene.camera.up).normalize())[0];
        scene.lights = Some(vec![Light { intensity: 0.5, ..LightKind::from(key.source).into() }]);
    }
}

/// Turns the built-in environment with a camera that sees `middle`. Returns the way that it looks.
pub(crate) fn face_studio(scene: &mut Scene, middle: Point) -> Vector {
    let camera = &scene.camera;
    let from_place =
        camera.position.map(|at| camera.look_at.map_or(middle, Point::from) - Point::from(at));
    let ahead = camera.direction.map(Vector::from).or(from_place).unwrap_or(-Vector::z());
    if let Some(Environment::Picture { file: None, rotate, .. }) = &mut scene.lighting.environment {
        // Rounded, since the last digits may depend on the platform.
        *rotate += (0.0 - ahead.x).atan2(0.0 - ahead.z).to_degrees().round();
    }
    ahead
}

/// Aims the camera as `view` says, with `up` upward, and lights the model unless a studio will.
pub(crate) fn present(
    scene: &mut Scene,
    written: &Written,
    measures: &Measures,
    view: &ModelView,
    up: Vector,
) {
    // A file's own camera has its aim.
    if scene.camera.position.is_none() || written.has_aim() {
        aim(&mut scene.camera, written, measures, view, up);
    }
    if view.studio {
        return;
    }
    if !written.has("image", "background") && !written.has("lighting", "environment") {
        scene.image.background = Background::Color(BACKGROUND);
    }
    light(scene, written, measures);
}

/// Takes one side of a model away.
pub(crate) fn cut(model: &mut Object, Cut { axis, at }: Cut, bounds: &mut Aabb) {
    let along = axis.0.iamax();
    let at = at.unwrap_or(bounds.center()[along]);
    let kept = Form::HalfSpace { point: Vector::ith(along, at).into(), normal: axis.0.into() };
    *model = Form::Intersection { of: vec![model.clone(), kept.into()] }.into();
    match axis.0[along] > 0.0 {
        true => bounds.max[along] = bounds.max[along].min(at),
        false => bounds.min[along] = bounds.min[along].max(at),
    }
}

/// Has the first object turn once in so many frames, about the line through `center` along `up`.
pub(crate) fn turn(scene: &mut Scene, frames: NonZeroU32, center: Point, up: Vector) {
    let has_particles = scene.leaves_mut().iter().any(|it| matches!(it, Form::Particles { .. }));
    scene.shutter.frame_step = if has_particles { INSTANT } else { 1.0 };
    let rate = 360.0 / f64::from(frames.get()) / scene.shutter.frame_step;
    scene.objects[0].spin = Some(Spin { axis: up.into(), center: center.into(), rate });
}

fn aim(camera: &mut Camera, written: &Written, measures: &Measures, view: &ModelView, up: Vector) {
    let aim = (view.viewpoint.map(|viewpoint| viewpoint.aim(up)))
        .or_else(|| Some(aim_at_cut(view.cut?.axis.0, up)))
        .or_else(|| Some(aim_at_flat(measures.normal?, up)))
        .or_else(|| view.studio.then(|| three_quarters(up)))
        .filter(|_| !written.has_aim());
    camera.direction = camera.direction.or(aim.map(|(direction, _)| direction.into()));
    if !written.has("camera", "up") {
        camera.up = aim.map_or(up, |(_, up)| up).into();
    }
}

/// A view of the front, the right side and the top.
fn three_quarters(up: Vector) -> (Vector, Vector) {
    let (front, _) = Viewpoint::Front.aim(up);
    (front - 0.625 * front.cross(&up) - 0.55 * up, up)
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
