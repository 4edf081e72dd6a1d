//! Convex meshes become planes or closed forms in a boolean. The reference uses their triangles.

use std::f64::consts::{PI, TAU};

use raytile_model::{Facets, Mesh, Object, Profile};

use crate::{generate::Dice, objects::*, random::check};

/// Regular polygons about the z axis, from the lowest up, each with a radius and a height.
fn lathe(sides: u32, rings: &[[f64; 2]]) -> Mesh {
    let corner = |[radius, height]: [f64; 2], side: u32| {
        let (sine, cosine) = (TAU * f64::from(side) / f64::from(sides)).sin_cos();
        [radius * cosine + 0.0, radius * sine + 0.0, height].map(|value| value as f32)
    };
    let circle = |&ring| (0..sides).map(move |side| corner(ring, side));
    let mut mesh = Mesh { positions: rings.iter().flat_map(circle).collect(), ..Mesh::default() };
    let top = sides * (rings.len() as u32 - 1);
    for a in 0..top {
        let b = a - a % sides + (a + 1) % sides;
        mesh.triangles.extend([[a, b, b + sides], [a, b + sides, a + sides]]);
    }
    for side in 1..sides - 1 {
        mesh.triangles.extend([[0, side + 1, side], [top, top + side, top + side + 1]]);
    }
    mesh
}

fn ball(sides: u32) -> Mesh {
    let rings = sides.div_ceil(2);
    let ring = |index| {
        let (sine, cosine) = (PI * (f64::from(index) + 0.5) / f64::from(rings)).sin_cos();
        [sine, -cosine]
    };
    let facets = Some(Facets { sides, profile: Profile::Ball { rings } });
    Mesh { facets, ..lathe(sides, &(0..rings).map(ring).collect::<Vec<_>>()) }
}

fn cone(sides: u32, radii: [f64; 2]) -> Mesh {
    let heights = [-0.7, 0.9];
    let facets = Some(Facets { sides, profile: Profile::Cone { heights, radii } });
    Mesh { facets, ..lathe(sides, &[[radii[0], heights[0]], [radii[1], heights[1]]]) }
}

fn check_as_operand(shape: Mesh) {
    let mut dice = Dice::new(shape.triangles.len() as u64);
    let solid = Object { velocity: dice.vector(0.2), ..mesh(shape) };
    let block = cuboid([-1.5, -1.5, -0.2], [1.5, 0.4, 1.5]);
    for boolean in [difference([solid.clone(), block.clone()]), difference([block, solid])] {
        let hits = check(0, &[boolean], &dice.rays(40, 1.0));
        assert!(hits > 50, "only {hits} hits were checked");
    }
}

#[test]
fn faceted_balls() {
    [7, 16, 31, 40].map(ball).into_iter().for_each(check_as_operand);
}

#[test]
fn faceted_cones() {
    for sides in [6, 16, 17, 100] {
        for radii in [[0.8, 0.8], [1.0, 0.3], [0.001, 1.0]] {
            check_as_operand(cone(sides, radii));
        }
    }
}

#[test]
fn hulls_of_few_and_many_planes() {
    for sides in [5, 12, 28, 40] {
        check_as_operand(Mesh { facets: None, ..ball(sides) });
    }
}
