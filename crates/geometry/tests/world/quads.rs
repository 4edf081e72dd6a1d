//! Meshes whose triangles follow each other in pairs, which are stored as quads.

use std::f64::consts::TAU;

use raytile_math::{Point, Vector, nalgebra::Rotation3};
use raytile_model::{Mesh, MeshColors};

use crate::{
    generate::Dice,
    objects::mesh,
    reference::{cross_triangle, triangles},
    sets::{check_against, escaped_rays},
    tester::Tester,
};

/// A slanted, bumpy ring of quads that are not flat. Triangles start at any corner, and those of
/// every twentieth quad are parted.
fn ring([around, across]: [u32; 2], dice: &mut Dice) -> Mesh {
    let (mut ring, mut parted) = (Mesh::default(), Vec::new());
    let slant = Rotation3::new(Vector::new(0.4, 0.5, 0.1));
    for (i, j) in (0..around).flat_map(|i| (0..across).map(move |j| (i, j))) {
        let [u, v] = [(i, around), (j, across)].map(|(k, n)| TAU * f64::from(k) / f64::from(n));
        let minor = 0.35 + 0.04 * (5.0 * u + 3.0 * v).sin();
        let major = 0.6 + minor * v.cos();
        let point = slant * Vector::new(major * u.cos(), major * u.sin(), minor * v.sin());
        ring.positions.push(point.cast::<f32>().into());
        let [a, b, c, d] = [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)]
            .map(|(i, j)| i % around * across + j % across);
        let [one, other] = [[a, b, c], [c, d, a]].map(|mut corners| {
            corners.rotate_left(dice.below(3) as usize);
            corners
        });
        ring.triangles.push(one);
        if dice.below(20) == 0 { &mut parted } else { &mut ring.triangles }.push(other);
    }
    ring.triangles.extend(parted);
    ring
}

/// Each triangle with corners of its own, as in an STL file.
fn unwelded(welded: &Mesh) -> Mesh {
    let corners = welded.triangles.as_flattened();
    Mesh {
        positions: corners.iter().map(|&id| welded.positions[id as usize]).collect(),
        triangles: (0..corners.len() as u32).step_by(3).map(|i| [i, i + 1, i + 2]).collect(),
        ..Mesh::default()
    }
}

#[test]
fn quads_match_brute_force() {
    // The last are slivers, which are cut into pieces.
    for counts in [[4, 3], [60, 40], [5, 700]] {
        let mut dice = Dice::new(1);
        let (ring, rays) = (ring(counts, &mut dice), dice.rays(48, 1.0));
        for form in [unwelded(&ring), ring.clone()] {
            check_against(&Tester::new(&[mesh(form)]), &rays, |ray| {
                let cross = |corners| cross_triangle(corners, ray.origin, ray.direction);
                triangles(&ring).filter_map(cross).collect()
            });
        }
    }
}

#[test]
fn each_corner_of_a_quad_keeps_its_color() {
    let mut dice = Dice::new(2);
    let mut ring = ring([12, 8], &mut dice);
    // A blend of what is linear in space is exact.
    let grey = |point: Point| 0.5 + 0.2 * (point.x + point.y - point.z);
    let colors = ring.positions.iter().map(|point| grey(point.map(f64::from).into()) as f32);
    ring.colors = Some(MeshColors::PerVertex(colors.map(|grey| [grey; 3]).collect()));
    let rays = dice.rays(32, 1.0);
    let hits = Tester::new(&[mesh(ring)]).cast(&rays).remove(0);
    assert!(hits.iter().flatten().count() > rays.len() / 4);
    for (ray, hit) in rays.iter().zip(hits).filter_map(|(ray, hit)| Some((ray, hit?))) {
        assert!((f64::from(hit.grey) - grey(ray.at(hit.distance))).abs() < 1e-4, "{ray:?}");
    }
}

#[test]
fn a_million_rays_cannot_escape_a_mesh_of_quads() {
    // There are enough for the tree to be laid out in parts.
    let ring = ring([200, 100], &mut Dice::new(3));
    let inside = Rotation3::new(Vector::new(0.4, 0.5, 0.1)) * Point::new(0.6, 0.0, 0.0);
    assert_eq!(escaped_rays(ring, 1_000_000, |dice| inside + dice.vector(0.1)), 0);
}
