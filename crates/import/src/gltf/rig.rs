//! The camera and lights of a glTF scene.

use std::f32::consts::FRAC_1_PI;

use gltf::json::{
    Camera,
    extensions::scene::khr_lights_punctual::{self as punctual, Type},
    validation::Checked::Valid,
};
use raytile_math::{Point, Vector};
use raytile_model::{Light, Source, Spot};

use super::{
    file::File,
    materials::{BRIGHTEST, share, within},
    nodes::Node,
};
use crate::error::{Fault, Result};

/// How a file would have its model seen.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rig {
    /// The first camera of its scene.
    pub camera: Option<AssetCamera>,
    /// In its own units: a white surface under one lux has a radiance of 1 / π.
    pub lights: Vec<Light>,
    /// Whether any material is metal, and so shows little but what it mirrors.
    pub has_metal: bool,
}

/// A camera in a file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AssetCamera {
    /// Where it is.
    pub position: Point,
    /// The way that it looks, of length one.
    pub direction: Vector,
    /// Upward in its picture.
    pub up: Vector,
    /// How much it sees.
    pub field: Field,
    /// The width of its picture over the height.
    pub aspect: Option<f64>,
}

/// How much a camera sees from the bottom of its picture to the top.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    /// So many degrees.
    Perspective(f64),
    /// So many units.
    Orthographic(f64),
}

impl Rig {
    pub(super) fn of(file: &File, nodes: &[Node<'_>]) -> Result<Self> {
        let listed = file.root.extensions.as_ref().and_then(|it| it.khr_lights_punctual.as_ref());
        let mut rig = Self::default();
        for node in nodes {
            if let (None, Some(index)) = (rig.camera, node.given.camera) {
                rig.camera = camera(file.get("cameras", index)?, node);
            }
            if let Some(own) =
                node.given.extensions.as_ref().and_then(|it| it.khr_lights_punctual.as_ref())
            {
                let given = listed.and_then(|listed| listed.lights.get(own.light.value()));
                let given = given
                    .ok_or_else(|| Fault::new(format!("there is no lights[{}]", own.light)))?;
                rig.lights.extend(light(given, node));
            }
        }
        Ok(rig)
    }
}

impl Node<'_> {
    fn position(&self) -> Point {
        self.to_scene.column(3).xyz().into()
    }

    /// Cameras and lights face down their z axis.
    fn ahead(&self) -> Option<Vector> {
        (-self.to_scene.column(2).xyz()).try_normalize(0.0)
    }
}

/// `None` for one that sees nothing.
fn camera(given: &Camera, node: &Node<'_>) -> Option<AssetCamera> {
    let (field, aspect) = match (&given.perspective, &given.orthographic) {
        (Some(lens), _) => {
            let degrees =
                Some(f64::from(lens.yfov).to_degrees()).filter(|it| (1e-3..179.0).contains(it))?;
            (Field::Perspective(degrees), lens.aspect_ratio)
        }
        (None, Some(window)) => {
            let height =
                Some(2.0 * f64::from(window.ymag.abs())).filter(|it| (1e-20..1e20).contains(it))?;
            (Field::Orthographic(height), Some((window.xmag / window.ymag).abs()))
        }
        (None, None) => return None,
    };
    let (direction, up) = (node.ahead()?, node.to_scene.column(1).xyz().try_normalize(0.0)?);
    let aspect = aspect.map(f64::from).filter(|aspect| (0.1..=10.0).contains(aspect));
    let camera = AssetCamera { position: node.position(), direction, up, field, aspect };
    (direction.cross(&up).norm() > 1e-6).then_some(camera)
}

/// `None` for one that is dark.
fn light(given: &punctual::Light, node: &Node<'_>) -> Option<Light> {
    let source = match given.type_ {
        Valid(Type::Directional) => Source::Directional { direction: node.ahead()?, angle: 0.0 },
        _ => Source::Point { position: node.position(), falloff: 2.0, radius: 0.0 },
    };
    let spot = given.spot.as_ref().filter(|_| given.type_ == Valid(Type::Spot)).and_then(|cone| {
        let across = |half: f32| f64::from(within(2.0 * half.to_degrees(), 180.0));
        let outer = across(cone.outer_cone_angle);
        Some(Spot {
            direction: node.ahead()?,
            angles: [across(cone.inner_cone_angle).min(outer), outer],
        })
    });
    let (color, intensity) =
        (given.color.map(share), within(given.intensity * FRAC_1_PI, BRIGHTEST));
    (intensity > 0.0 && color != [0.0; 3]).then_some(Light {
        source,
        color,
        specular: color,
        intensity,
        spot,
    })
}
