//! Recognises small convex meshes. As an operand, a few planes are far quicker than triangles:
//! they give a whole packet's entry and exit at once.

use std::sync::Arc;

use raytile_math::{Aabb, Point, Vector};

use super::{
    cache::address,
    objects::{BodyBuilder, Compiled, Compiler},
    space::{Space, to_scene, translation},
};
use crate::{
    body::Kind,
    bounds::{MovingBounds, magnitude, transformed},
    rays::ROUNDING,
    sets::{Closure, Triangles},
    shapes::{Convex, Faceted, Plane, Polytope},
};

/// From this many sides on, a closed form is quicker than planes.
const LEAST_SIDES: u32 = 16;

/// Beyond this many planes, walking a tree is quicker.
const MOST_PLANES: usize = 512;

/// Faces are often cut into several triangles each.
const MOST_TRIANGLES: usize = 4 * MOST_PLANES;

impl Compiler<'_> {
    /// A mesh as a convex solid; `None` if it is not one.
    pub fn convex_mesh(
        &mut self,
        set: &Triangles,
        space: &Space,
        body: &mut BodyBuilder,
    ) -> Compiled {
        let (mesh, placed) = (&set.mesh, space.within(&translation(set.mesh.offset)));
        if mesh.normals.is_some() || mesh.colors.is_some() {
            return Ok(None);
        }
        let error =
            |bounds: Aabb, space: &Space| f64::from(ROUNDING) * magnitude(bounds) + space.tolerance;
        let convex = self
            .convex_meshes
            .entry(address(mesh))
            .or_insert_with(|| ConvexMesh::of(set).map(Arc::new))
            .clone();
        let bounds = match &convex {
            Some(convex) => {
                Aabb::of_points(convex.corners.iter().map(|corner| placed.to_body * corner))
            }
            None => transformed(set.tree.bounds(), &(placed.to_body * to_scene(&set.frame))),
        };
        let (solid, space) =
            match (mesh.facets.filter(|facets| facets.sides >= LEAST_SIDES), convex) {
                (Some(facets), _) => {
                    let Some(faceted) = Faceted::new(facets, &space.to_body, error(bounds, space))
                    else {
                        return Ok(None);
                    };
                    (Convex::Faceted(Box::new(faceted)), placed)
                }
                (None, Some(convex)) => {
                    let space = Space {
                        tolerance: placed.tolerance + convex.error * placed.stretch(),
                        ..placed
                    };
                    let planes = convex
                        .planes
                        .iter()
                        .map(|&(normal, offset)| Plane::from(space.plane(normal, offset)));
                    (
                        Convex::Polytope(Polytope::within(
                            planes.collect(),
                            bounds,
                            error(bounds, &space),
                        )),
                        space,
                    )
                }
                (None, None) => return Ok(None),
            };
        self.add(Kind::Convex(solid), MovingBounds::still(bounds), 0.0, &space, body)
    }
}

pub struct ConvexMesh {
    /// An outward unit normal and an offset for each face.
    planes: Vec<(Vector, f64)>,
    corners: Vec<Point>,
    /// How far a corner may be from its faces' planes.
    error: f64,
}

impl ConvexMesh {
    fn of(set: &Triangles) -> Option<Self> {
        let (mesh, Closure::Oriented { is_inside_out }) = (&set.mesh, set.closure) else {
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
