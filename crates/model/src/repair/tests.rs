use std::f64::consts::TAU;

use raytile_math::{Vector, nalgebra::Rotation3};

use crate::{Mesh, MeshColors, MeshNormals, Topology};

type Face = Vec<Vector>;

/// The sides of a box, each cut into as many rows and columns as `cuts` says for it.
fn block(low: [f64; 3], high: [f64; 3], cuts: [u32; 6]) -> Vec<Face> {
    let mut faces = Vec::new();
    for (side, cuts) in cuts.into_iter().enumerate() {
        for (row, column) in (0..cuts * cuts).map(|at| (at / cuts, at % cuts)) {
            let corner = |[u, v]: [u32; 2]| {
                let [u, v] = if side < 3 { [v, u] } else { [u, v] };
                let mut shares = [(side / 3) as u32 * cuts, row + u, column + v];
                shares.rotate_right(side % 3);
                let share = |axis: usize| f64::from(shares[axis]) / f64::from(cuts);
                Vector::from_fn(|axis, _| low[axis] + share(axis) * (high[axis] - low[axis]))
            };
            faces.push([[0, 0], [1, 0], [1, 1], [0, 1]].map(corner).to_vec());
        }
    }
    faces
}

fn cube(cuts: [u32; 6]) -> Vec<Face> {
    block([0.0; 3], [1.0; 3], cuts)
}

/// Fans that share no corner, each of which is where `place` says, given its number.
fn soup(faces: &[Face], place: impl Fn(Vector, u32) -> Vector) -> Mesh {
    let fans =
        faces.iter().flat_map(|face| (2..face.len()).flat_map(|k| [0, k - 1, k].map(|k| face[k])));
    let positions: Vec<_> =
        fans.zip(0..).map(|(at, number)| place(at, number).cast().into()).collect();
    let triangles = (0..positions.len() as u32).step_by(3).map(|at| [at, at + 1, at + 2]).collect();
    Mesh { positions, triangles, ..Mesh::default() }
}

fn exact(faces: &[Face]) -> Mesh {
    soup(faces, |at, _| at)
}

fn turned(at: Vector) -> Vector {
    Rotation3::from_euler_angles(0.3, 1.1, 2.0) * at
}

/// The volume and the area of the repaired mesh.
#[track_caller]
fn assert_repaired(mesh: &Mesh, expected: [f64; 2], accuracy: f64) {
    assert_eq!(Topology::of(mesh), Topology::Open);
    let mesh = mesh.repaired().unwrap();
    assert_eq!(Topology::of(&mesh), Topology::Oriented { is_inside_out: false });
    let areas = || (0..mesh.triangles.len()).map(|triangle| mesh.vector_area(triangle));
    let cones =
        areas().zip(&mesh.triangles).map(|(area, [a, ..])| area.dot(&mesh.position(*a)) / 3.0);
    let found: [f64; 2] = [cones.sum(), areas().map(|area| area.norm()).sum()];
    assert!((0..2).all(|k| (found[k] / expected[k] - 1.0).abs() < accuracy), "{found:?}");
}

#[test]
fn the_walls_between_touching_solids_are_no_copies() {
    let corner = |bits: u32| [0, 1, 2].map(|axis| f64::from(bits >> axis & 1));
    let cubes =
        (0..8).flat_map(|bits| block(corner(bits), corner(bits).map(|it| it + 1.0), [1; 6]));
    let mut faces: Vec<Face> = cubes.collect();
    faces[0].reverse();
    assert_eq!(Topology::of(&exact(&faces)), Topology::Unoriented);
    assert_eq!(exact(&faces).without_copies(), None);
}

#[test]
fn a_seam_where_a_sine_fails_to_vanish_is_closed() {
    let rim = |step: u32, z| {
        let (sine, cosine) = (TAU * f64::from(step) / 4.0).sin_cos();
        Vector::new(cosine, sine, z)
    };
    let faces = (0..4).flat_map(|at| {
        let [a, b] = [rim(at, 0.0), rim(at + 1, 0.0)];
        [vec![a, b, Vector::z()], vec![b, a, -Vector::z()]]
    });
    assert_repaired(&exact(&Vec::from_iter(faces)), [4.0 / 3.0, 4.0 * 3_f64.sqrt()], 1e-6);
}

#[test]
fn corners_that_differ_in_their_last_printed_digit_are_one() {
    for (digit, cuts) in
        [(1e-6, [4; 6]), (1e-4, [1, 2, 3, 4, 5, 7]), (1e-3, [4; 6]), (1e-2, [1; 6])]
    {
        let printed = |at: Vector, number: u32| {
            let slip =
                |axis: usize| f64::from((3 * number + axis as u32).wrapping_mul(0x9e37_79b9) >> 31);
            Vector::from_fn(|axis, _| ((turned(at)[axis] / digit).floor() + slip(axis)) * digit)
        };
        assert_repaired(&soup(&cube(cuts), printed), [1.0, 6.0], 1e-5 + 5.0 * digit);
    }
}

#[test]
fn t_junctions_are_closed_with_their_normals_and_colours() {
    for cuts in [[2, 1, 1, 1, 1, 1], [1, 2, 3, 5, 7, 11], [40, 1, 1, 39, 2, 1]] {
        assert_repaired(&exact(&cube(cuts)), [1.0, 6.0], 1e-6);
        assert_repaired(&soup(&cube(cuts), |at, _| turned(at)), [1.0, 6.0], 1e-5);

        let mut mesh = exact(&cube(cuts));
        let normal = |triangle| mesh.vector_area(triangle).normalize().cast().into();
        let normals = (0..mesh.triangles.len()).map(normal).collect();
        let corners = (0..mesh.triangles.len() as u32).map(|triangle| [triangle; 3]).collect();
        mesh.normals = Some(MeshNormals { normals, corners });
        mesh.colors = Some(MeshColors::PerVertex(mesh.positions.clone()));
        let mesh = mesh.repaired().unwrap();
        let (Some(MeshColors::PerVertex(colors)), Some(given)) = (&mesh.colors, &mesh.normals)
        else {
            panic!()
        };
        let is_near = |a: &[f32; 3], b: Vector| (Vector::from(a.map(f64::from)) - b).norm() < 1e-5;
        assert!((0..).zip(colors).all(|(vertex, color)| is_near(color, mesh.position(vertex))));
        for (corner, &normal) in given.corners.as_flattened().iter().enumerate() {
            assert!(is_near(
                &given.normals[normal as usize],
                mesh.vector_area(corner / 3).normalize()
            ));
        }
    }
}

#[test]
fn faces_that_are_there_twice_count_once() {
    let once = cube([1; 6]);
    let reversed = |face: &Face| face.iter().rev().copied().collect::<Face>();
    let recut = |face: &Face| [&face[1..], &face[..1]].concat();
    let back = |face: &Face| reversed(&recut(face));
    for more in [
        vec![once[0].clone()],
        vec![once[0][..3].to_vec()],
        vec![once[0].clone(), once[1].clone()],
        vec![back(&once[0])],
        vec![recut(&once[0])],
        vec![recut(&once[0]), recut(&once[1])],
        once.iter().map(back).collect(),
    ] {
        assert_repaired(
            &soup(&[once.clone(), more].concat(), |at, _| turned(at)),
            [1.0, 6.0],
            1e-6,
        );
    }
}

#[test]
fn a_wall_between_two_rooms_goes_and_overlapping_shells_stay() {
    let next_door = block([1.0, 0.0, 0.0], [2.0, 1.0, 1.0], [1; 6]);
    assert_repaired(&exact(&[&cube([1; 6]), &next_door[1..]].concat()), [2.0, 10.0], 1e-6);
    let taller = block([0.0; 3], [1.0, 1.0, 2.0], [1, 1, 1, 1, 1, 2]);
    assert_repaired(&exact(&[cube([1; 6]), taller].concat()), [3.0, 16.0], 1e-6);
}

#[test]
fn a_real_hole_stays_and_is_found() {
    for cuts in [[1; 6], [20; 6], [9, 2, 3, 5, 7, 11]] {
        let hole = exact(&cube(cuts)[1..]).repaired().unwrap_err().near;
        assert!(hole.x == 0.0 && hole.coords.amax() <= 1.0 / f64::from(cuts[0]) + 1e-6, "{hole}");
    }
    // Neither a rim of tiny edges nor a narrow strip is drawn together.
    let rim =
        |step: u32| Rotation3::new(Vector::z() * TAU * f64::from(step % 5000) / 5e3) * Vector::x();
    let cone: Vec<Face> = (0..5000).map(|at| vec![rim(at), rim(at + 1), Vector::z()]).collect();
    assert!(exact(&cone).repaired().is_err());
    let strip = block([0.0; 3], [1.0, 1.0, 1e-3], [8, 0, 0, 0, 0, 0]);
    assert!(soup(&strip, |at, _| turned(at)).repaired().is_err());
}
