//! Concave polygons and smooth normals.

use std::f64::consts::TAU;

use proptest::prelude::*;
use raytile_math::nalgebra::Rotation3;

use super::*;

/// Checks that triangles of one winding and the right total area fill the outline.
fn assert_filled(outline: &[[f64; 2]], turn: Rotation3<f64>) {
    let next = outline.iter().cycle().skip(1);
    let area =
        outline.iter().zip(next).map(|(a, b)| a[0] * b[1] - a[1] * b[0]).sum::<f64>().abs() / 2.0;
    let positions: Vec<_> =
        outline.iter().map(|&[x, y]| (turn * Vector::new(x, y, 0.0)).into()).collect();
    let mesh = mesh("a.obj", obj_text(&positions, &[(0..outline.len()).collect()]));
    assert_eq!(mesh.triangles.len(), outline.len() - 2);
    let covered: f64 = areas(&mesh).map(|area| area.norm()).sum();
    assert!((covered / area - 1.0).abs() < 1e-4, "{covered} is not {area}");
}

fn assert_filled_from_any_corner(corners: &[[i32; 2]]) {
    let mut outline: Vec<_> = corners.iter().map(|corner| corner.map(f64::from)).collect();
    for _ in 0..2 {
        for _ in 0..outline.len() {
            assert_filled(&outline, Rotation3::identity());
            assert_filled(&outline, Rotation3::from_euler_angles(1.0, 2.0, 0.3));
            outline.rotate_left(1);
        }
        outline.reverse();
    }
}

#[test]
fn an_l_with_collinear_corners_has_area_three() {
    let corners = [[0, 0], [1, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2], [0, 1]];
    assert_filled_from_any_corner(&corners);
}

#[test]
fn a_bridged_hole_stays_open() {
    let corners = [[0, 0], [3, 0], [3, 3], [0, 3], [0, 0], [1, 1], [1, 2], [2, 2], [2, 1], [1, 1]];
    assert_filled_from_any_corner(&corners);
}

#[test]
fn repeated_corners_do_no_harm() {
    let corners = [[0, 0], [2, 0], [2, 0], [2, 1], [1, 1], [1, 1], [1, 2], [0, 2], [0, 0]];
    assert_filled_from_any_corner(&corners);
}

fn star(radii: &[f64]) -> Vec<[f64; 2]> {
    let corner = |(at, radius): (usize, &f64)| {
        let (sin, cos) = (TAU * at as f64 / radii.len() as f64).sin_cos();
        [radius * cos, radius * sin]
    };
    radii.iter().enumerate().map(corner).collect()
}

#[test]
fn a_gear_of_many_teeth_is_filled() {
    assert_filled(&star(&[1.0, 1.0, 0.99, 0.99].repeat(5000)), Rotation3::identity());
}

proptest! {
    #![proptest_config(repeatable(100))]

    #[test]
    fn stars_are_filled(radii in prop::collection::vec(0.1..1.0, 4..40), roll in 0.0..TAU, pitch in 0.0..TAU) {
        assert_filled(&star(&radii), Rotation3::from_euler_angles(roll, pitch, 0.0));
    }

    #[test]
    fn skylines_are_filled(heights in prop::collection::vec(1..4, 2..12), start in 0..24usize) {
        let top = (0..).zip(&heights).flat_map(|(x, &height)| [[x, height], [x + 1, height]]);
        let bottom = (0..=heights.len() as i32).rev().map(|x| [x, 0]);
        let mut outline: Vec<_> = top.chain(bottom).map(|corner| corner.map(f64::from)).collect();
        let start = start % outline.len();
        outline.rotate_left(start);
        assert_filled(&outline, Rotation3::identity());
    }
}

/// Each corner's position and normal, and its triangle's own normal.
fn corners(mesh: &Mesh) -> impl Iterator<Item = [Vector; 3]> {
    let normals = mesh.normals.as_ref().unwrap();
    (mesh.triangles.iter().zip(&normals.corners).zip(areas(mesh))).flat_map(
        move |((triangle, corners), area)| {
            (0..3).map(move |k| {
                let position = mesh.positions[triangle[k] as usize];
                [vector(position), vector(normals.normals[corners[k] as usize]), area.normalize()]
            })
        },
    )
}

/// A solid about the z axis: a flat base, a wall, and a roof that rises by `rise` to a point.
fn tower(sides: usize, rise: f64) -> String {
    let ring = |z| star(&vec![1.0; sides]).into_iter().map(move |[x, y]| [x, y, z]);
    let positions: Vec<_> =
        ring(0.0).chain(ring(1.0)).chain([[0.0; 3], [0.0, 0.0, 1.0 + rise]]).collect();
    let faces = (0..sides).flat_map(|a| {
        let b = (a + 1) % sides;
        [
            vec![b, a, 2 * sides],
            vec![a, b, sides + b, sides + a],
            vec![sides + a, sides + b, 2 * sides + 1],
        ]
    });
    obj_text(&positions, &faces.collect::<Vec<_>>())
}

#[test]
fn a_cylinder_is_round_and_keeps_its_rims_even_with_unmerged_corners() {
    let shared = mesh("a.obj", tower(12, 0.0));
    let unmerged = |triangle: &[u32; 3]| triangle.map(|at| shared.positions[at as usize]);
    let triangles: Vec<_> = shared.triangles.iter().map(unmerged).collect();
    for mesh in [mesh("a.stl", binary_stl("", &triangles)), shared] {
        for [position, normal, face] in corners(&mesh) {
            let expected =
                if face.z.abs() > 0.5 { face } else { Vector::new(position.x, position.y, 0.0) };
            assert!((normal - expected).norm() < 1e-5, "{normal:?} at {position:?}");
        }
    }
}

#[test]
fn the_crease_angle_decides_which_edges_stay() {
    let sample = Sample::new("a.obj", tower(8, 0.0));
    let is_smooth = |crease_angle| {
        let options = MeshOptions { smooth: true, crease_angle, with_uvs: false };
        clean(read_mesh(&sample.path, &options, QUIET)).normals.is_some()
    };
    assert_eq!([0.0, 44.0, 45.0, 180.0].map(is_smooth), [false, false, true, true]);
}

#[test]
fn a_sphere_of_eighty_triangles_is_smooth_all_over() {
    let golden = f64::midpoint(1.0, 5f64.sqrt());
    let points: Vec<Vector> = (0..12)
        .map(|at| {
            let mut point = [0.0, [1.0, -1.0][at % 2], [golden, -golden][at / 2 % 2]];
            point.rotate_left(at / 4);
            point.into()
        })
        .collect();
    let mut triangles = Vec::new();
    for (i, j, k) in (0..12 * 12 * 12).map(|at| (at / 144, at / 12 % 12, at % 12)) {
        let [a, b, c] = [i, j, k].map(|at| points[at]);
        if i < j.min(k)
            && [a - b, b - c, c - a].iter().all(|edge| edge.norm() < 2.1)
            && a.cross(&b).dot(&c) > 0.1
        {
            let quarters =
                [[a, a + b, a + c], [b, b + c, a + b], [c, a + c, b + c], [a + b, b + c, a + c]];
            triangles.extend(
                quarters.map(|quarter| quarter.map(|point| point.normalize().cast::<f32>().into())),
            );
        }
    }
    assert_eq!(triangles.len(), 80);
    let sphere = mesh("a.stl", binary_stl("", &triangles));
    assert!(corners(&sphere).all(|[position, normal, _]| (position - normal).norm() < 0.03));
    assert_eq!(sphere.normals.unwrap().normals.len(), 42);
}

#[test]
fn a_cone_with_100_000_triangles_at_its_tip_is_shaded_as_a_cone() {
    let sides = 100_000;
    let rim = star(&vec![1.0; sides]);
    let on_rim = |at: usize| [rim[at % sides][0] as f32, rim[at % sides][1] as f32, 0.0];
    let triangles: Vec<_> =
        (0..sides).map(|at| [on_rim(at), on_rim(at + 1), [0.0, 0.0, 2.0]]).collect();
    let cone = mesh("a.stl", binary_stl("", &triangles));
    assert!(corners(&cone).all(|[_, normal, face]| normal.dot(&face) > 0.999));
}
