//! The scene for a model file that comes without one.

use std::{path::Path, str::FromStr};

use raytile_math::{Aabb, Point, Vector};
use raytile_model as model;
use raytile_settings::Projection;

use crate::{
    Background, Camera, Color, Document, Error, Form, Loader, Problem, Scene, flat,
    models::{self, Contents, UpAxis},
};

/// How far surfaces shade each other, as a share of the model's diagonal.
const OCCLUSION_REACH: f64 = 0.125;
/// More than a scene's default, since ambient light is what occlusion has to show shape with.
const AMBIENT: f64 = 0.3;
const BACKGROUND: Color = Color::Srgb([0x2b, 0x30, 0x38]);

/// How to show a bare model.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelView {
    /// The model's axis that points up; by default the one that is usual for its format.
    pub up: Option<Axis>,
    /// Where to look from; by default from the front, a little to the right and above.
    pub viewpoint: Option<Viewpoint>,
    /// Whether rays run parallel.
    pub orthographic: bool,
    /// Whether the view and the lighting are to suit all the frames of a particle file.
    pub is_animated: bool,
    /// The `smooth` key of a mesh or an OpenSCAD model.
    pub smooth: Option<bool>,
    /// The `crease_angle` key of a mesh.
    pub crease_angle: Option<f64>,
    /// The `frame` key of particles.
    pub frame: Option<u32>,
    /// The `radius` key of particles.
    pub radius: Option<f64>,
    /// The `color_by` key of particles.
    pub color_by: Option<String>,
}

/// One of the six directions along the axes. It parses from `x`, `y`, `z`, `-x`, `-y` or `-z`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis(Vector);

impl FromStr for Axis {
    type Err = Problem;

    fn from_str(name: &str) -> Result<Self, Problem> {
        const NAMES: [&str; 6] = ["x", "y", "z", "-x", "-y", "-z"];
        let plain = name.trim_start_matches('+');
        let index = NAMES.iter().position(|known| known.eq_ignore_ascii_case(plain));
        let index = index.ok_or_else(|| Problem::unknown("axis", name, NAMES))?;
        Ok(Self(Vector::ith(index % 3, if index < 3 { 1.0 } else { -1.0 })))
    }
}

/// Where a model is seen from. It parses from a name in lower case, or from `X,Y,Z`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Viewpoint {
    /// From +z, or from -y where z is up.
    Front,
    /// From opposite the front.
    Back,
    /// From the left of the front view.
    Left,
    /// From the right of the front view.
    Right,
    /// From above, with the front at the bottom of the picture.
    Top,
    /// From below, with the front at the top of the picture.
    Bottom,
    /// Looking along a direction, in the model's coordinates.
    Along([f64; 3]),
}

impl FromStr for Viewpoint {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let named = [
            ("front", Self::Front),
            ("back", Self::Back),
            ("left", Self::Left),
            ("right", Self::Right),
            ("top", Self::Top),
            ("bottom", Self::Bottom),
        ];
        if !text.contains(',') {
            let found = named.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
            let names = named.iter().map(|(name, _)| *name).chain(["X,Y,Z"]);
            return Ok(found.ok_or_else(|| Problem::unknown("view", text, names))?.1);
        }
        let numbers: Option<Vec<f64>> = text.split(',').map(|x| x.trim().parse().ok()).collect();
        let direction = numbers.and_then(|numbers| <[f64; 3]>::try_from(numbers).ok());
        direction
            .filter(|direction| Vector::from(*direction).norm().is_normal())
            .map(Self::Along)
            .ok_or_else(|| Problem::new("a direction is three numbers, not all zero"))
    }
}

impl Viewpoint {
    /// The camera's `direction` and `up`.
    fn aim(self, up: Vector) -> (Vector, Vector) {
        let ahead = if up.z == 0.0 { -Vector::z() } else { Vector::y() * up.z };
        let direction = match self {
            Self::Front => ahead,
            Self::Back => -ahead,
            Self::Left => ahead.cross(&up),
            Self::Right => up.cross(&ahead),
            Self::Top => -up,
            Self::Bottom => up,
            Self::Along(direction) => direction.into(),
        };
        let is_vertical = direction.normalize().cross(&up).norm() < 1e-6;
        (direction, if is_vertical { ahead * -direction.dot(&up).signum() } else { up })
    }
}

impl Document {
    /// A scene that frames and lights a mesh, particle or OpenSCAD file, with the shutter closed.
    ///
    /// The lighting and the view depend on the model's size, so this reads the file into the loader's cache.
    pub fn for_model(
        path: &Path,
        view: &ModelView,
        loader: &mut Loader<'_>,
    ) -> Result<Self, Error> {
        let (form, usual_up) = form_of(path, view)?;
        let mut scene = Scene { objects: vec![form.into()], ..Scene::default() };
        scene.image.background = Background::Color(BACKGROUND);
        scene.shutter.interval = [0.0; 2];
        scene.lighting.ambient = AMBIENT;

        let mut document = Self::new(scene, path.parent().unwrap_or(Path::new("")));
        let first = document.lower(loader)?.objects.remove(0);
        let bounds = rough_bounds(
            document
                .stand_in(view.is_animated, loader)?
                .as_ref()
                .map_or(&first, |all| &all.objects[0]),
        );
        let normal = flat::normal(&first.form, &bounds);
        if bounds.is_finite() {
            document.scene.lighting.occlusion_distance = OCCLUSION_REACH * bounds.size().norm();
        }
        document.scene.camera = camera(view, view.up.map_or(usual_up, |Axis(up)| up), normal);
        Ok(document)
    }
}

/// The object's form, and the axis that is usually up in such a file.
fn form_of(path: &Path, view: &ModelView) -> Result<(Form, Vector), Error> {
    std::fs::metadata(path).map_err(|error| Error::of_file(path, error))?;
    let file = path.file_name().unwrap_or_default().into();
    let extension = path.extension().unwrap_or_default();
    if extension.eq_ignore_ascii_case("csg") {
        return Ok((Form::Model { file, smooth: view.smooth.unwrap_or(false) }, Vector::z()));
    }
    if extension.eq_ignore_ascii_case("scad") {
        return Err(Error::of_file(path, "export it first: openscad -o part.csg part.scad"));
    }
    let identity = models::identify(path)?;
    let form = match identity.contents {
        Contents::Mesh => Form::Mesh {
            file,
            smooth: view.smooth.unwrap_or(true),
            crease_angle: view.crease_angle,
        },
        Contents::Particles => {
            let (radius, color_by) = (view.radius, view.color_by.clone());
            Form::Particles { file, radius, frame: view.frame, color_by, color_range: None }
        }
    };
    Ok((form, if identity.up == UpAxis::Z { Vector::z() } else { Vector::y() }))
}

fn camera(view: &ModelView, up: Vector, flat_normal: Option<Vector>) -> Camera {
    let aim = view
        .viewpoint
        .map(|viewpoint| viewpoint.aim(up))
        .or_else(|| Some(aim_at_flat(flat_normal?, up)));
    let projection =
        if view.orthographic { Projection::Orthographic } else { Projection::Perspective };
    Camera {
        kind: projection.name().into(),
        direction: aim.map(|(direction, _)| direction.into()),
        up: aim.map_or(up, |(_, up)| up).into(),
        ..Camera::default()
    }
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

/// A box around the forms that files give.
fn rough_bounds(object: &model::Object) -> Aabb {
    let place = |at: &[f32; 3], offset: Vector| Point::from(at.map(f64::from)) + offset;
    let ball = |center, radius| Aabb::around(center, Vector::repeat(radius));
    let own = match &object.form {
        model::Form::Mesh(mesh) => {
            Aabb::of_points(mesh.positions.iter().map(|at| place(at, mesh.offset)))
        }
        model::Form::Particles(set) => (set.centers.iter().zip(&set.radii))
            .map(|(at, radius)| ball(place(at, set.offset), f64::from(*radius)))
            .fold(Aabb::EMPTY, Aabb::union),
        &model::Form::Box { min, max } => Aabb { min, max },
        &model::Form::Sphere { center, radius } => ball(center, radius),
        &model::Form::Cone { from, to, radii } => ball(from, radii[0]).union(ball(to, radii[1])),
        model::Form::Instance(shape) => rough_bounds(shape),
        model::Form::Union(of) | model::Form::Group(of) => {
            of.iter().map(rough_bounds).fold(Aabb::EMPTY, Aabb::union)
        }
        model::Form::Intersection(of) => {
            of.iter().map(rough_bounds).fold(Aabb::EVERYTHING, Aabb::intersection)
        }
        model::Form::Difference(of) => of.first().map_or(Aabb::EMPTY, rough_bounds),
        _ => Aabb::EMPTY,
    };
    match own.is_finite() {
        true => Aabb::of_points(own.corners().map(|corner| object.transform * corner)),
        false => Aabb::EMPTY,
    }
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
