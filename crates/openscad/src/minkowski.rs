//! `minkowski`. The sum of convex shapes is the hull of the sums of their corners, and a sum
//! distributes over unions. Any other is left to OpenSCAD.

use raytile_math::{Aabb, Point, Vector};
use raytile_model::{Form, Object};

use crate::{
    error::Fault,
    hull::hull,
    parse::Node,
    piece::{Piece, corners, members_of, placed_corners, placed_error},
    region::Region,
    walk::{Builder, Context, Want},
};

/// The most sums of two corners that one node may take here.
const MOST_SUMS: usize = 4_000_000;

/// The corners of a convex solid.
struct Convex {
    corners: Vec<Point>,
    error: f64,
}

impl<'a> Builder<'a> {
    /// The parts whose union the sum is.
    pub fn minkowski(
        &mut self,
        node: &'a Node<'a>,
        context: &Context,
    ) -> Result<Vec<Piece>, Fault> {
        if let Some(parts) = self.sums.get(&node.identity) {
            return Ok(parts.clone());
        }
        let parts = match self.convex_sum(node, context)? {
            Some(parts) => parts,
            None => Vec::from_iter(self.ask_for_solid(node)?),
        };
        self.sums.insert(node.identity, parts.clone());
        Ok(parts)
    }

    fn convex_sum(
        &mut self,
        node: &'a Node<'a>,
        context: &Context,
    ) -> Result<Option<Vec<Piece>>, Fault> {
        let mut operands: Vec<Option<Vec<Convex>>> = Vec::new();
        for child in &node.children {
            let solid = self.solid(&[*child], &context.own_space(Want::Facets))?;
            operands
                .extend(solid.map(|solid| members_of(&solid).into_iter().map(convex).collect()));
        }
        let Some(operands) = operands.into_iter().collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let mut operands = operands.into_iter();
        let mut sum = operands.next().unwrap_or_default();
        for operand in operands {
            let count =
                |parts: &[Convex]| parts.iter().map(|part| part.corners.len()).sum::<usize>();
            let sums = count(&sum).saturating_mul(count(&operand));
            if sums > MOST_SUMS {
                return Ok(None);
            }
            self.budget.spend(sums as f64 / 16.0, node)?;
            sum = sum.iter().flat_map(|a| operand.iter().map(|b| a.plus(b))).collect();
        }
        let mut parts = Vec::new();
        for Convex { corners, error } in sum {
            self.budget.spend(2.0 * corners.len() as f64, node)?;
            parts.extend(Piece::mesh(hull(&corners).into_mesh(), self.smooth, error));
        }
        Ok(Some(parts))
    }

    pub fn flat_minkowski(
        &mut self,
        node: &'a Node<'a>,
        context: &Context,
    ) -> Result<Region, Fault> {
        let mut operands = Vec::new();
        for child in &node.children {
            operands.push(self.region(&[*child], &context.own_space(Want::Flat))?);
        }
        let mut operands = operands.into_iter().filter(|region| !region.islands.is_empty());
        let mut sum = operands.next().unwrap_or_default();
        for operand in operands {
            let sums = sum.corner_count() * operand.corner_count();
            if sums > MOST_SUMS as f64 || !is_convex(&sum) || !is_convex(&operand) {
                return self.ask_for_region(node);
            }
            self.budget.spend(sums / 16.0, node)?;
            let corners = sum
                .corners()
                .flat_map(|[x, y]| operand.corners().map(move |[u, v]| [x + u, y + v]));
            sum = Region::hull(&[Region::simple(corners.collect(), sum.error + operand.error)]);
        }
        Ok(sum)
    }
}

impl Convex {
    fn plus(&self, other: &Self) -> Self {
        let sums =
            self.corners.iter().flat_map(|a| other.corners.iter().map(move |b| a + b.coords));
        Self { corners: hull(&Vec::from_iter(sums)).points, error: self.error + other.error }
    }
}

/// A solid is convex if its hull adds no more than rounding could.
fn convex(solid: &Object) -> Option<Convex> {
    match &solid.form {
        Form::Box { .. } => {}
        Form::Mesh(mesh) => {
            let points = Vec::from_iter(corners(mesh));
            let wrap = hull(&points);
            let [volume, area] = volume_and_area(&wrap.points, &wrap.triangles);
            let grid =
                Aabb::of_points(points.iter().copied()).size().max() * f64::from(f32::EPSILON);
            let hollow = volume - volume_and_area(&points, &mesh.triangles)[0];
            if hollow.abs() > area * (solid.tolerance + grid) {
                return None;
            }
        }
        _ => return None,
    }
    Some(Convex { corners: placed_corners(solid), error: placed_error(solid) })
}

fn volume_and_area(points: &[Point], triangles: &[[u32; 3]]) -> [f64; 2] {
    triangles.iter().fold([0.0; 2], |[volume, area], triangle| {
        let [a, b, c]: [Vector; 3] = triangle.map(|corner| points[corner as usize] - points[0]);
        let normal = (b - a).cross(&(c - a));
        [volume + a.dot(&normal) / 6.0, area + normal.norm() / 2.0]
    })
}

fn is_convex(region: &Region) -> bool {
    let wrap = Region::hull(std::slice::from_ref(region));
    let slack = region.error + region.reach() * f64::from(f32::EPSILON);
    wrap.area() - region.area() <= wrap.perimeter() * slack
}
