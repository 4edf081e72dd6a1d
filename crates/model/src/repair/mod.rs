//! Closing a mesh that was meant to be a solid.
//!
//! Files lose closure in three ways that their authors cannot see: rounding parts the corners of a
//! seam, a corner lies within another face's edge, or a face is there twice. Each is mended with
//! the smallest tolerance that closes the mesh. If none does, the mesh is left as it is.

mod edges;
mod edit;
mod kd_tree;
mod stitch;
mod surplus;
#[cfg(test)]
mod tests;

use std::iter;

use raytile_math::{Aabb, Point, Vector};

use self::edges::Edges;
use crate::{Mesh, Topology};

/// Why a mesh has no inside.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hole {
    /// A point on its rim.
    pub near: Point,
}

impl Mesh {
    /// An [unoriented](Topology::Unoriented) mesh with each face once, if faces that are there twice
    /// make it only seem closed: they hide the rim of a sheet, or cancel the inside.
    pub fn without_copies(&self) -> Option<Self> {
        let mut mesh = self.clone();
        surplus::remove_copies(&mut mesh);
        // Where solids touch, their walls are there twice too, but have no rim.
        let is_better = || {
            Topology::of(&mesh) != Topology::Open
                || Edges::of(&mesh).all().any(|sides| sides.len() == 1)
        };
        (mesh.triangles.len() < self.triangles.len() && is_better()).then_some(mesh)
    }

    /// A closed copy of a mesh that is [open](Topology::Open) by mishap.
    ///
    /// # Errors
    /// If it has a real hole.
    pub fn repaired(&self) -> Result<Self, Hole> {
        let hole = |near: Vector| Hole { near: (near + self.offset).into() };
        let (edges, [least, most]) = (Edges::of(self), self.tolerances());
        let (gap, mut rim) = edges.widest_gap(self).unwrap_or_default();
        if gap > most {
            return Err(hole(rim));
        }
        let wider = |&tolerance: &f64| (tolerance < most).then(|| most.min(8.0 * tolerance));
        for tolerance in iter::successors(Some(least.max(2.0 * gap).min(most)), wider) {
            match self.mended(&edges, tolerance) {
                Ok(mesh) => return Ok(mesh),
                Err(place) => rim = place.unwrap_or(rim),
            }
        }
        Err(hole(rim))
    }

    /// Tries each mending in turn. If the mesh stays open, says where it is widest.
    fn mended(&self, edges: &Edges, tolerance: f64) -> Result<Self, Option<Vector>> {
        let mut mesh = self.clone();
        stitch::weld_seams(&mut mesh, edges, tolerance);
        if mesh.is_solid(tolerance) {
            return Ok(mesh);
        }
        let (mut edges, count) = (Edges::of(&mesh), mesh.triangles.len());
        stitch::split_t_junctions(&mut mesh, &edges, tolerance);
        if mesh.triangles.len() > count {
            if mesh.is_solid(tolerance) {
                return Ok(mesh);
            }
            edges = Edges::of(&mesh);
        }
        // Where no edge has a third face, no face can go without leaving a hole.
        if edges.all().any(|sides| sides.len() > 2) {
            surplus::remove(&mut mesh);
            if mesh.is_solid(tolerance) {
                return Ok(mesh);
            }
            edges = Edges::of(&mesh);
        }
        Err(edges.widest_gap(&mesh).map(|(_, place)| place))
    }

    /// The gap that `f32` leaves, and the widest that the printing of a file may have left.
    fn tolerances(&self) -> [f64; 2] {
        let points = || (0..self.positions.len() as u32).map(|vertex| self.position(vertex));
        let bounds = Aabb::of_points(points().map(Point::from));
        let (size, reach) =
            (bounds.size().max(), bounds.min.coords.amax().max(bounds.max.coords.amax()));
        let has_decimals = |places: i32| {
            let unit = libm::exp10(places.into());
            let is_whole = |x: &f64| (x * unit - (x * unit).round()).abs() < 0.01;
            points().all(|point| (point + self.offset).iter().all(is_whole))
        };
        // Numbers with one decimal or none were typed, not rounded.
        let decimals = (1..=6).find(|&places| has_decimals(places)).filter(|&places| places > 1);
        let last_decimal = decimals.map_or(0.0, |places| libm::exp10((-places).into()));
        let sixth_digit = 1e-5 * (reach + self.offset.amax());
        // Two corners may each be off by one digit along each axis.
        let printed = 3.5 * last_decimal.max(sixth_digit).max(1e-3 * size);
        let least = (4.0 * f64::from(f32::EPSILON) * reach).max(f64::MIN_POSITIVE);
        [least, printed.min(size / 25.0).max(least)]
    }

    /// Whether the mesh is closed, and not by being squeezed flat.
    fn is_solid(&self, tolerance: f64) -> bool {
        let is_thick = || {
            let (mut volume, mut area) = (0.0, 0.0);
            for triangle in 0..self.triangles.len() {
                let normal = self.vector_area(triangle);
                volume += normal.dot(&self.position(self.triangles[triangle][0])) / 3.0;
                area += normal.norm();
            }
            2.0 * volume.abs() > area * tolerance
        };
        match Topology::of(self) {
            Topology::Open => false,
            Topology::Oriented { .. } => is_thick(),
            Topology::Unoriented => true,
        }
    }
}
