//! Short ways to write objects.

use std::sync::Arc;

use raytile_math::{Point, Vector, nalgebra};
use raytile_model::{Form, Mesh, Object, Paint};

pub fn sphere(center: [f64; 3], radius: f64) -> Object {
    Form::Sphere { center: center.into(), radius }.into()
}

pub fn cuboid(min: [f64; 3], max: [f64; 3]) -> Object {
    Form::Box { min: min.into(), max: max.into() }.into()
}

pub fn cylinder(from: [f64; 3], to: [f64; 3], radius: f64) -> Object {
    Form::Cone { from: from.into(), to: to.into(), radii: [radius; 2] }.into()
}

pub fn half_space(point: [f64; 3], normal: [f64; 3]) -> Object {
    Form::HalfSpace { point: point.into(), normal: normal.into() }.into()
}

pub fn plane(point: [f64; 3], normal: [f64; 3]) -> Object {
    Form::Plane { point: point.into(), normal: normal.into() }.into()
}

pub fn union<const N: usize>(of: [Object; N]) -> Object {
    Form::Union(of.into()).into()
}

pub fn intersection<const N: usize>(of: [Object; N]) -> Object {
    Form::Intersection(of.into()).into()
}

pub fn difference<const N: usize>(of: [Object; N]) -> Object {
    Form::Difference(of.into()).into()
}

pub fn instance(shared: &Arc<Object>) -> Object {
    Form::Instance(Arc::clone(shared)).into()
}

pub fn mesh(mesh: Mesh) -> Object {
    Form::Mesh(Arc::new(mesh)).into()
}

pub fn painted(mut object: Object, grey: f32) -> Object {
    object.look.paint = Some(Paint::Plain([grey; 3]));
    object
}

pub fn moved(mut object: Object, by: [f64; 3]) -> Object {
    object.transform = nalgebra::Translation3::from(by) * object.transform;
    object
}

pub fn octahedron() -> Mesh {
    let positions =
        (0..6).map(|i| Vector::ith(i / 2, [1.0, -1.0][i % 2]).cast::<f32>().into()).collect();
    let face = |signs: u32| {
        let [x, y, z] = [0, 1, 2].map(|axis| 2 * axis + (signs >> axis & 1));
        if signs.count_ones().is_multiple_of(2) { [x, y, z] } else { [x, z, y] }
    };
    Mesh { positions, triangles: (0..8).map(face).collect(), ..Mesh::default() }
}

/// A closed mesh with unmerged corners, `radius(direction)` from the origin.
pub fn star(subdivisions: u32, radius: impl Fn(Vector) -> f64) -> Mesh {
    let base = octahedron();
    let corner = |i: u32| Vector::from(base.positions[i as usize].map(f64::from));
    let mut faces: Vec<[Vector; 3]> = base.triangles.iter().map(|face| face.map(corner)).collect();
    for _ in 0..subdivisions {
        let quarters = |[a, b, c]: [Vector; 3]| {
            let (ab, bc, ca) = ((a + b).normalize(), (b + c).normalize(), (c + a).normalize());
            [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
        };
        faces = faces.into_iter().flat_map(quarters).collect();
    }
    Mesh {
        positions: faces
            .as_flattened()
            .iter()
            .map(|&d| (d * radius(d)).cast::<f32>().into())
            .collect(),
        triangles: (0..faces.len() as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect(),
        ..Mesh::default()
    }
}

/// Boxes as the shells of one mesh.
pub fn box_mesh(boxes: &[[Point; 2]]) -> Mesh {
    let mut mesh = Mesh::default();
    for &[min, max] in boxes {
        let first = mesh.positions.len() as u32;
        mesh.positions.extend(
            raytile_math::Aabb { min, max }.corners().map(|p| <[f32; 3]>::from(p.cast::<f32>())),
        );
        for [a, b, c, d] in
            [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]]
        {
            mesh.triangles.extend([[a, b, c], [a, c, d]].map(|face| face.map(|i| first + i)));
        }
    }
    mesh
}
