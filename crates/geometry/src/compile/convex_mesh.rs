//! Recognises small convex meshes. As an operand, a few planes are far quicker than triangles:
//! they give a whole packet's entry and exit at once.

use raytile_math::{Point, Vector};

use crate::{
    rays::ROUNDING,
    sets::{Topology, Triangles},
};

/// Beyond this many planes, walking a tree is quicker.
const MOST_PLANES: usize = 512;

/// Faces are often cut into several triangles each.
const MOST_TRIANGLES: usize = 4 * MOST_PLANES;

pub struct ConvexMesh {
    /// An outward unit normal and an offset for each face.
    pub planes: Vec<(Vector, f64)>,
    pub corners: Vec<Point>,
    /// How far a corner may be from its faces' planes.
    pub error: f64,
}

impl ConvexMesh {
    pub fn of(set: &Triangles) -> Option<Self> {
        let (mesh, Topology::Oriented { is_inside_out }) = (&set.mesh, set.topology) else {
            return None;
        };
        if mesh.triangles.len() > MOST_TRIANGLES {
            return None;
        }
        let point = |index: u32| Point::from(mesh.positions[index as usize].map(f64::from));
        let mut used = mesh.triangles.as_flattened().to_vec();
        used.sort_unstable();
        used.dedup();
        let corners: Vec<Point> = used.into_iter().map(point).collect();
        let error = f64::from(ROUNDING)
            * corners.iter().map(|corner| corner.coords.amax()).fold(0.0, f64::max);

        let outwards = if is_inside_out { -1.0 } else { 1.0 };
        let faces = mesh.triangles.iter().map(|indices| indices.map(point));
        let mut faces: Vec<_> =
            faces.map(|[a, b, c]| ((b - a).cross(&(c - a)) * outwards, [a, b, c])).collect();
        // The largest triangle of a face has the truest normal.
        faces.sort_by(|(a, _), (b, _)| b.norm_squared().total_cmp(&a.norm_squared()));
        let mut planes: Vec<(Vector, f64)> = Vec::new();
        for (area, face) in faces {
            let holds = |&(normal, offset): &(Vector, f64)| {
                normal.dot(&area) >= 0.0
                    && face
                        .iter()
                        .all(|corner| (normal.dot(&corner.coords) - offset).abs() <= error)
            };
            if area == Vector::zeros() || planes.iter().any(holds) {
                continue;
            }
            let normal = area.normalize();
            let offset = normal.dot(&face[0].coords);
            if planes.len() == MOST_PLANES
                || corners.iter().any(|corner| normal.dot(&corner.coords) > offset + error)
            {
                return None;
            }
            planes.push((normal, offset));
        }
        Some(Self { planes, corners, error })
    }
}
