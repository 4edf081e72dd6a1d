//! The `objects` list and the `shapes` table.

use std::path::PathBuf;

use raytile_settings::is_default;
use serde::{Deserialize, Serialize};

use super::{Options, Paint, ParticleStyle, path::path_as_text};

/// A form, with its look, place and motion.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Object {
    /// A label for people.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// What the object is.
    #[serde(flatten)]
    pub form: Form,
    /// Its colour; by default its material's, its parent's, its file's, or 0.8.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<Paint>,
    /// A name from `materials`; by default its parent's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub material: Option<String>,
    /// Stretches it about the origin.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scale: Scale,
    /// Turns it about x, then y, then z, in degrees, after `scale`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rotate: [f64; 3],
    /// Moves it, after `rotate`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub translate: [f64; 3],
    /// Steady rotation in the parent's space, after `translate`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spin: Option<Spin>,
    /// Movement for each unit of time in the parent's space, after `spin`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub velocity: [f64; 3],
}

impl From<Form> for Object {
    fn from(form: Form) -> Self {
        Self {
            name: None,
            form,
            color: None,
            material: None,
            scale: Scale::default(),
            rotate: [0.0; 3],
            translate: [0.0; 3],
            spin: None,
            velocity: [0.0; 3],
        }
    }
}

/// One factor for all axes, or one for each. A negative factor mirrors.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum Scale {
    /// The same along each axis.
    Uniform(f64),
    /// Along x, y and z.
    Axes([f64; 3]),
}

impl Scale {
    /// The factors along x, y and z.
    pub fn factors(self) -> [f64; 3] {
        match self {
            Self::Uniform(factor) => [factor; 3],
            Self::Axes(factors) => factors,
        }
    }
}

impl Default for Scale {
    fn default() -> Self {
        Self::Uniform(1.0)
    }
}

/// Steady rotation about a line.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Spin {
    /// The line's direction; the rotation is right-handed about it.
    pub axis: [f64; 3],
    /// A point on the line.
    #[serde(default)]
    pub center: [f64; 3],
    /// Degrees for each unit of time.
    pub rate: f64,
}

/// A solid, a sheet, or a boolean of them.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Form {
    /// A solid ball.
    Sphere {
        /// Its middle; the origin by default.
        #[serde(default)]
        center: [f64; 3],
        /// Its radius.
        radius: f64,
    },
    /// A solid box along the axes.
    Box {
        /// Its lowest corner.
        min: [f64; 3],
        /// Its highest corner.
        max: [f64; 3],
    },
    /// A solid cylinder with flat ends.
    Cylinder {
        /// The middle of one end.
        from: [f64; 3],
        /// The middle of the other.
        to: [f64; 3],
        /// Its radius.
        radius: f64,
    },
    /// A solid cone with flat ends.
    Cone {
        /// The middle of one end.
        from: [f64; 3],
        /// The middle of the other.
        to: [f64; 3],
        /// The radii at `from` and at `to`. One may be 0.
        radii: [f64; 2],
    },
    /// A solid ring.
    Torus {
        /// Its middle; the origin by default.
        #[serde(default)]
        center: [f64; 3],
        /// The direction through its hole; y by default.
        #[cfg_attr(test, schemars(default, extend("default" = [0, 1, 0])))]
        axis: [f64; 3],
        /// The radius of the ring, then that of its tube.
        radii: [f64; 2],
    },
    /// Everything behind a plane.
    HalfSpace {
        /// A point of the plane; the origin by default.
        #[serde(default)]
        point: [f64; 3],
        /// Points out of the solid.
        normal: [f64; 3],
    },
    /// An endless sheet.
    Plane {
        /// One of its points; the origin by default.
        #[serde(default)]
        point: [f64; 3],
        /// The direction square to it.
        normal: [f64; 3],
    },
    /// A three-cornered sheet.
    Triangle {
        /// Its corners.
        vertices: [[f64; 3]; 3],
    },
    /// Triangles from a file: a solid if they are closed, else a sheet.
    Mesh {
        /// An OBJ, PLY or STL file, relative to the scene file.
        #[serde(serialize_with = "path_as_text")]
        file: PathBuf,
        /// Whether to shade with the file's normals, or else smooth up to `crease_angle`; true by default.
        #[cfg_attr(test, schemars(default, extend("default" = true)))]
        smooth: bool,
        /// Faces that meet at more than this many degrees keep their edge.
        #[serde(skip_serializing_if = "Option::is_none")]
        crease_angle: Option<f64>,
    },
    /// Spheres or ellipsoids from a file, and their bonds.
    Particles {
        /// A PLY, XYZ, PDB, GRO or LAMMPS file, relative to the scene file.
        #[serde(serialize_with = "path_as_text")]
        file: PathBuf,
        /// The radius, where the file has none.
        #[serde(skip_serializing_if = "Option::is_none")]
        radius: Option<f64>,
        /// Which of the file's frames to show, from 0; by default the frame being rendered.
        #[serde(skip_serializing_if = "Option::is_none")]
        frame: Option<u32>,
        /// A column to colour by.
        #[serde(skip_serializing_if = "Option::is_none")]
        color_by: Option<String>,
        /// The values of `color_by` at the ends of the colour map; by default its extremes.
        #[serde(skip_serializing_if = "Option::is_none")]
        color_range: Option<[f64; 2]>,
        /// The other keys.
        #[serde(flatten)]
        style: Box<ParticleStyle>,
    },
    /// A solid from OpenSCAD, in its own coordinates, where z is up.
    Model {
        /// A `.gltf`, `.glb`, `.scad` or `.csg` file, relative to the scene file.
        #[serde(serialize_with = "path_as_text")]
        file: PathBuf,
        /// Whether finely faceted shapes become true curves.
        #[serde(default, skip_serializing_if = "is_default")]
        smooth: bool,
        /// For a `.scad` file: `name=value` in OpenSCAD's language, as after its `-D`.
        #[serde(default, skip_serializing_if = "is_default")]
        defines: Vec<String>,
    },
    /// A named shape, whose geometry all its instances share.
    Instance {
        /// A name from `shapes`.
        shape: String,
    },
    /// What is in any operand.
    Union {
        /// The operands.
        of: Vec<Object>,
    },
    /// What is in every operand.
    Intersection {
        /// The operands.
        of: Vec<Object>,
    },
    /// What is in the first operand and in no later one.
    Difference {
        /// The operands.
        of: Vec<Object>,
    },
    /// A shape that another crate registers.
    #[serde(untagged)]
    #[cfg_attr(test, schemars(skip))]
    Custom {
        /// Its registered name.
        #[serde(rename = "type")]
        kind: String,
        /// Its own keys.
        #[serde(flatten)]
        options: Options,
    },
}

impl Form {
    /// The built-in values of `type`.
    pub const KINDS: [&str; 15] = [
        "sphere",
        "box",
        "cylinder",
        "cone",
        "torus",
        "halfspace",
        "plane",
        "triangle",
        "mesh",
        "particles",
        "model",
        "instance",
        "union",
        "intersection",
        "difference",
    ];

    /// The operands of a boolean; other forms have none.
    pub fn operands(&self) -> &[Object] {
        match self {
            Self::Union { of } | Self::Intersection { of } | Self::Difference { of } => of,
            _ => &[],
        }
    }
}
