//! The shapes and orientations of particles that are not round.

use rayon::prelude::*;
use raytile_math::nalgebra::Vector4;
use raytile_model::Ellipsoid;

use crate::{error::quote, positions::check_range, table::Table};

/// Names of three lengths, and the factor that makes them semi-axes, as OVITO reads them.
const SHAPES: [([&str; 3], f64); 5] = [
    (["shapex", "shapey", "shapez"], 0.5),
    (["c_diameter[1]", "c_diameter[2]", "c_diameter[3]"], 0.5),
    (["c_shape[1]", "c_shape[2]", "c_shape[3]"], 1.0),
    (["aspherical_shape.x", "aspherical_shape.y", "aspherical_shape.z"], 1.0),
    (["AsphericalShape.X", "AsphericalShape.Y", "AsphericalShape.Z"], 1.0),
];
/// Names of a quaternion's i, j, k and w.
const ORIENTATIONS: [[&str; 4]; 6] = [
    ["quati", "quatj", "quatk", "quatw"],
    ["c_q[2]", "c_q[3]", "c_q[4]", "c_q[1]"],
    ["c_quat[2]", "c_quat[3]", "c_quat[4]", "c_quat[1]"],
    ["c_orient[1]", "c_orient[2]", "c_orient[3]", "c_orient[4]"],
    ["orientation[1]", "orientation[2]", "orientation[3]", "orientation[4]"],
    ["Orientation.X", "Orientation.Y", "Orientation.Z", "Orientation.W"],
];
/// How other columns of an ellipsoid's or a Gaussian splat's axes and orientation start.
const RELATED: [&str; 7] = ["shape", "quat", "aspherical", "orient", "scale_", "rot_", "semiax"];

/// The columns of ellipsoids.
pub(super) struct Axes {
    /// Three lengths, and then the four parts of a quaternion if there is one.
    pub columns: Vec<usize>,
    factor: f64,
}

impl Axes {
    pub fn find(table: &Table) -> Option<Self> {
        let all =
            |names: &[&str]| names.iter().map(|name| table.find(name)).collect::<Option<Vec<_>>>();
        let (mut columns, factor) =
            SHAPES.iter().find_map(|(names, factor)| Some((all(names)?, *factor)))?;
        columns.extend(ORIENTATIONS.iter().find_map(|names| all(names)).unwrap_or_default());
        Some(Self { columns, factor })
    }

    /// How the columns are read, if a compute's name is all that tells.
    pub fn note(&self, table: &Table) -> Option<String> {
        let names: Vec<_> =
            self.columns.iter().map(|&column| &table.columns[column].name).collect();
        let lengths = if self.factor == 1.0 { "semi-axis" } else { "diameter" };
        let mut note = format!("{} is taken as a {lengths}", quote(names[0]));
        note.extend(
            names.get(6).map(|name| format!(", and {} as the quaternion's w", quote(name))),
        );
        names.iter().any(|name| name.starts_with("c_")).then_some(note)
    }

    /// The radii and the shapes for the `values` of the columns, or the row at fault and why.
    pub fn shapes(&self, values: &[&[f64]]) -> Result<(Vec<f32>, Vec<Ellipsoid>), (usize, String)> {
        let of_row = |row: usize| {
            let part = |column: usize| values.get(column).map_or(0.0, |all| all[row]);
            shape([0, 1, 2].map(|axis| self.factor * part(axis)), [3, 4, 5, 6].map(part))
        };
        let rows = (0..values[0].len()).into_par_iter().with_min_len(1 << 12);
        match rows.clone().find_map_first(|row| Some((row, of_row(row).err()?))) {
            Some(fault) => Err(fault),
            None => Ok(rows.map(|row| of_row(row).expect("every row is sound")).unzip()),
        }
    }
}

/// The longest semi-axis and the shape. A quaternion, as i, j, k and w, may have any length.
pub(super) fn shape(semi_axes: [f64; 3], quaternion: [f64; 4]) -> Result<(f32, Ellipsoid), String> {
    check_range("a semi-axis", &semi_axes)?;
    check_range("a part of the quaternion", &quaternion)?;
    if semi_axes.iter().any(|&length| length < 0.0) {
        return Err("a semi-axis is negative".into());
    }
    let radius = semi_axes.into_iter().fold(0.0, f64::max);
    if radius as f32 == 0.0 {
        return Ok((0.0, Ellipsoid::SPHERE));
    }
    let turn = Vector4::from(quaternion).try_normalize(1e-100);
    Ok((
        radius as f32,
        Ellipsoid {
            shares: semi_axes.map(|length| ((length / radius) as f32).max(Ellipsoid::THINNEST)),
            orientation: turn.map_or(Ellipsoid::SPHERE.orientation, |turn| turn.cast().into()),
        },
    ))
}

/// Names the columns, if there are any, that seem to be of ellipsoids and are not among those `used`.
pub(super) fn warning(table: &Table, used: Option<&Axes>) -> Option<String> {
    let drawn = match used {
        None => "as spheres",
        Some(axes) if axes.columns.len() == 3 => "along the axes",
        Some(_) => return None,
    };
    let unused =
        (0..table.columns.len()).filter(|at| used.is_none_or(|axes| !axes.columns.contains(at)));
    let names = unused.map(|column| &table.columns[column].name).filter(|name| {
        let name = name.to_lowercase();
        name.starts_with("c_q[4")
            || RELATED.iter().any(|start| name.trim_start_matches("c_").starts_with(start))
    });
    let names: Vec<String> = names.take(12).map(quote).collect();
    (!names.is_empty())
        .then(|| format!("particles are drawn {drawn}, without regard to {}", names.join(", ")))
}
