//! What may be chosen for a model file that comes without a scene.

use std::{
    num::NonZeroU32,
    path::{Path, PathBuf},
    str::FromStr,
};

use raytile_math::Vector;
use raytile_model::LARGEST;

use crate::{
    Error, Form, ParticleStyle, Problem,
    models::{self, Contents, UpAxis},
};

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
    /// Whether it stands on a light floor, under soft light.
    pub studio: bool,
    /// The side to take away.
    pub cut: Option<Cut>,
    /// The number of frames in which the model makes a whole turn.
    pub turntable: Option<NonZeroU32>,
    /// The `smooth` key of a mesh or an OpenSCAD model.
    pub smooth: Option<bool>,
    /// The `defines` key of an OpenSCAD model.
    pub defines: Vec<String>,
    /// The `crease_angle` key of a mesh.
    pub crease_angle: Option<f64>,
    /// The `frame` key of particles.
    pub frame: Option<u32>,
    /// The `radius` key of particles.
    pub radius: Option<f64>,
    /// The `color_by` key of particles.
    pub color_by: Option<String>,
    /// The `color_range` key of particles.
    pub color_range: Option<[f64; 2]>,
    /// The other keys of particles. If their file has no velocities, `motion` is `"frames"`.
    pub particle_style: ParticleStyle,
}

/// One of the six directions along the axes. It parses from `x`, `y`, `z`, `-x`, `-y` or `-z`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis(pub(crate) Vector);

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

/// A plane that takes away one side of a model. It parses from `x`, or from `-z=12.5`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    /// Points to the side that goes.
    pub axis: Axis,
    /// The plane's coordinate; by default the model's middle.
    pub at: Option<f64>,
}

impl FromStr for Cut {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let (axis, at) = text.split_once('=').map_or((text, None), |(axis, at)| (axis, Some(at)));
        let number = |text: &str| {
            let number = text.trim().parse().ok().filter(|at: &f64| at.abs() <= LARGEST);
            number.ok_or_else(|| Problem::new("expected a coordinate after `=`, as in z=12.5"))
        };
        Ok(Self { axis: axis.trim().parse()?, at: at.map(number).transpose()? })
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
    pub(crate) fn aim(self, up: Vector) -> (Vector, Vector) {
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

/// The object's form, and the axis that is usually up in such a file.
pub(crate) fn form_of(path: &Path, view: &ModelView) -> Result<(Form, Vector), Error> {
    std::fs::metadata(path).map_err(|error| Error::of_file(path, error))?;
    let file = path.file_name().unwrap_or_default().into();
    let extension = path.extension().unwrap_or_default();
    if extension.eq_ignore_ascii_case("csg") || extension.eq_ignore_ascii_case("scad") {
        let (smooth, defines) = (view.smooth.unwrap_or(false), view.defines.clone());
        return Ok((Form::Model { file, smooth, defines }, Vector::z()));
    }
    if models::is_gltf(path) {
        return Ok((Form::Model { file, smooth: false, defines: Vec::new() }, Vector::y()));
    }
    let identity = models::identify(path)?;
    Ok(form_with(file, identity.contents, identity.up, view))
}

/// Likewise for a `file` whose contents are known.
pub(crate) fn form_with(
    file: PathBuf,
    contents: Contents,
    up: UpAxis,
    view: &ModelView,
) -> (Form, Vector) {
    let form = match contents {
        Contents::Mesh => Form::Mesh {
            file,
            smooth: view.smooth.unwrap_or(true),
            crease_angle: view.crease_angle,
        },
        Contents::Particles => {
            let (radius, color_by) = (view.radius, view.color_by.clone());
            let (color_range, style) = (view.color_range, view.particle_style.clone().into());
            Form::Particles { file, radius, frame: view.frame, color_by, color_range, style }
        }
    };
    (form, if up == UpAxis::Z { Vector::z() } else { Vector::y() })
}
