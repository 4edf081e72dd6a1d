//! Meshes and particles.

use std::sync::Arc;

use rayon::prelude::*;
use raytile_math::{
    Point, SimdLevel, Vector,
    nalgebra::{Affine3, Rotation3},
};
use raytile_model::{Form, Mesh, Object, Particles};

use crate::{
    generate::Dice,
    objects::*,
    reference::{balls, cross_triangle, roots, triangles},
    tester::{Ray, Tester},
};

/// Compares distances with the nearest of all `crossings`; a ray may graze differently now and then.
pub fn check_against(tester: &Tester, rays: &[Ray], crossings: impl Fn(&Ray) -> Vec<f64>) {
    let nearest = |ray: &Ray| {
        crossings(ray).into_iter().filter(|&t| t > 0.0 && t < ray.far).min_by(f64::total_cmp)
    };
    let expected: Vec<_> = rays.iter().map(nearest).collect();
    assert!(expected.iter().flatten().count() > rays.len() / 4);
    for hits in tester.cast(rays) {
        for ((ray, hit), expected) in rays.iter().zip(hits).zip(&expected) {
            let found = hit.map(|hit| hit.distance);
            assert!(
                (found.unwrap_or(-1.0) - expected.unwrap_or(-1.0)).abs() < 1e-3,
                "{ray:?}: {found:?} {expected:?}"
            );
        }
    }
}

#[test]
fn particles_match_brute_force() {
    // In the last set, a ray touches nearly every box, and its stack grows as high as it can.
    for (seed, count, radius, speed) in [
        (0, 9, 0.7, 0.5),
        (1, 500, 0.1, 0.0),
        (2, 10_000, 0.03, 0.2),
        (3, 5000, 0.04, 2.0),
        (4, 5000, 2.0, 0.0),
    ] {
        let mut dice = Dice::new(seed);
        let particles = Arc::new(Particles {
            epoch: 0.2,
            offset: dice.vector(0.1),
            ..dice.particles(count, radius, speed)
        });
        let tester = Tester::new(&[Form::Particles(Arc::clone(&particles)).into()]);
        check_against(&tester, &dice.rays(64, 1.0), |ray| {
            let ends = |(center, radius): (Point, f64)| {
                roots(|t| (ray.at(t) - center).norm_squared() - radius * radius)
            };
            balls(&particles, ray.time).flat_map(ends).collect()
        });
    }
}

#[test]
fn a_moving_soup_of_triangles_matches_brute_force() {
    for (seed, count, length, width) in
        [(0, 60, 0.8, 0.8), (1, 10_000, 0.08, 0.08), (2, 3000, 1.0, 0.004)]
    {
        let mut dice = Dice::new(seed);
        let mut soup = Mesh::default();
        for index in 0..count {
            let center = dice.vector(1.0);
            let corners = [length, width, width].map(|reach| center + dice.vector(reach));
            soup.positions.extend(corners.map(|corner| <[f32; 3]>::from(corner.cast::<f32>())));
            soup.triangles.push([0, 1, 2].map(|corner| 3 * index + corner));
        }
        let (rays, velocity) = (dice.rays(64, 1.0), dice.vector(0.5));
        let crossings = |ray: &Ray| {
            triangles(&soup)
                .filter_map(|corners| {
                    cross_triangle(corners, ray.origin - velocity * ray.time, ray.direction)
                })
                .collect()
        };
        check_against(&Tester::new(&[Object { velocity, ..mesh(soup.clone()) }]), &rays, crossings);
        let loose: Vec<_> = triangles(&soup)
            .map(|corners| Object { velocity, ..Form::Triangle(corners).into() })
            .collect();
        check_against(&Tester::new(&loose), &rays, crossings);
    }
}

#[test]
fn instances_of_meshes_match_brute_force() {
    // The trees differ in depth, and the smallest mesh can do without one.
    for kinds in [1, 2, 200] {
        let mut dice = Dice::new(0);
        let shape = |kind: u32| {
            let shape = star([2, 0, 3, 1][kind as usize % 4], |d| {
                1.0 + 0.4 * (6.0 * d.x + d.y + f64::from(kind)).sin()
            });
            (Arc::new(mesh(shape.clone())), shape)
        };
        let shapes: Vec<_> = (0..kinds).map(shape).collect();
        let (mut copies, mut all) = (Vec::new(), Vec::new());
        for (shared, shape) in shapes.iter().cycle().take(200) {
            let turn = Rotation3::new(dice.vector(3.0)).to_homogeneous();
            let matrix =
                turn.prepend_scaling(dice.between(0.05, 0.2)).append_translation(&dice.vector(1.0));
            let transform = Affine3::from_matrix_unchecked(matrix);
            copies.push(Object { transform, ..instance(shared) });
            all.extend(triangles(shape).map(|corners| corners.map(|corner| transform * corner)));
        }
        check_against(&Tester::new(&copies), &dice.rays(48, 1.0), |ray| {
            all.iter()
                .filter_map(|&corners| cross_triangle(corners, ray.origin, ray.direction))
                .collect()
        });
    }
}

/// How many of `count` rays from an `inside` of a closed mesh find no surface.
pub fn escaped_rays(shell: Mesh, count: u64, inside: impl Fn(&mut Dice) -> Point + Sync) -> usize {
    let faces: Vec<_> = triangles(&shell).collect();
    let (tester, levels) = (Tester::new(&[mesh(shell)]), SimdLevel::available());
    let escaped = (0..count / 250).into_par_iter().map(|seed| {
        // Cracks open at edges and corners, so that is where the rays aim: alone, or sixteen at one edge.
        let mut dice = Dice::new(seed);
        let (origin, mut edge) = (inside(&mut dice), faces[0]);
        let ray = |index| {
            if index % 16 == 0 || seed % 4 == 0 {
                edge = faces[dice.below(faces.len() as u64) as usize];
            }
            Ray::new(origin, edge[0].lerp(&edge[1], dice.between(-0.3, 1.0).max(0.0)) - origin)
        };
        let rays: Vec<_> = (0..250).map(ray).collect();
        let level = levels[(seed / 4) as usize % levels.len()];
        tester.cast_batch(level, &rays).iter().filter(|hit| hit.is_none()).count()
    });
    escaped.sum()
}

#[test]
fn ten_million_rays_cannot_escape_a_closed_mesh() {
    let shell = star(4, |d| 1.0 + 0.3 * (7.0 * d.x).sin() * (5.0 * d.y + d.z).cos());
    assert_eq!(escaped_rays(shell, 10_000_000, |dice| dice.point(0.3)), 0);
}

#[test]
fn rays_through_corners_and_edges_cross_once() {
    let towards = (0..27).map(|i| {
        Vector::new(f64::from(i % 3), f64::from(i / 3 % 3), f64::from(i / 9)).add_scalar(-1.0)
    });
    let rays: Vec<_> =
        towards.filter(|&d| d != Vector::zeros()).map(|d| Ray::new([0.0; 3], d)).collect();
    let (mut flipped, mut inside_out) = (octahedron(), octahedron());
    flipped.triangles[3].swap(0, 1);
    inside_out.triangles.iter_mut().for_each(|face| face.swap(0, 1));
    for solid in [octahedron(), flipped, inside_out] {
        // Counting a crossing twice, or not at all, would put the centre outside.
        let cavity = difference([sphere([0.0; 3], 2.0), painted(mesh(solid.clone()), 0.3)]);
        let merged = Object { is_see_through: true, ..painted(mesh(solid), 0.3) };
        for (object, is_leaving) in [(cavity, false), (merged, true)] {
            let tester = Tester::new(&[object]);
            tester.expect(&rays, |ray| Some((ray.direction.lp_norm(1).recip(), 0.3)));
            assert!(
                tester.cast(&rays).concat().iter().all(|hit| hit.unwrap().is_leaving == is_leaving)
            );
        }
    }
}

#[test]
fn a_packet_that_meets_far_finer_detail_counts_each_crossing_once() {
    // With a flipped face, one crossing too many puts the rays' start outside the thick plate.
    for side in [1.0, -1.0] {
        let plate = |from: f64, to: f64| {
            let (low, high) = ((from * side).min(to * side), (from * side).max(to * side));
            [Point::new(-1.0, -1.0, low), Point::new(1.0, 1.0, high)]
        };
        let thin =
            (0..1000).map(|index| 2.0 + f64::from(index) / 100.0).map(|z| plate(z, z + 0.005));
        let mut plates = box_mesh(&[vec![plate(0.0, 1.0)], thin.collect()].concat());
        plates.triangles[0].swap(0, 1);
        let tester =
            Tester::new(&[difference([sphere([0.0; 3], 2.0), painted(mesh(plates), 0.3)])]);
        let mut dice = Dice::new(0);
        let ray =
            |_| Ray::new(Point::new(0.3, 0.1, 0.5 * side) + dice.vector(0.01), [0.0, 0.0, side]);
        let rays: Vec<_> = (0..64).map(ray).collect();
        tester.expect(&rays, |ray| Some((1.0 - ray.origin.z.abs(), 0.3)));
    }
}

#[test]
fn an_open_mesh_is_a_sheet() {
    let mut open = octahedron();
    open.triangles.pop();
    let tester =
        Tester::new(&[intersection([mesh(open.clone()), half_space([0.0; 3], [0.0, -1.0, 0.0])])]);
    assert_eq!(tester.0.summary().open_meshes, 1);
    let upwards = [Ray::new([0.1, -2.0, 0.1], [0.0, 1.0, 0.0])];
    tester.expect(&upwards, |_| Some((2.8, 0.8)));
    assert!(tester.cast(&upwards)[0][0].unwrap().is_sheet);
    Tester::new(&[difference([sphere([0.1, 0.0, 0.1], 3.0), mesh(open)])])
        .expect(&upwards, |_| Some((5.0, 0.8)));
}

#[test]
fn rays_that_leave_a_sliver_do_not_hit_it() {
    let mut dice = Dice::new(5);
    let (along, across) = (Vector::new(0.6, 0.5, 0.62), Vector::new(1e-4, -1e-4, 0.3e-4));
    let corners = [-along, along, along * 0.3 + across];
    let sliver = Mesh {
        positions: corners.map(|p| p.cast::<f32>().into()).into(),
        triangles: vec![[0, 1, 2]],
        ..Mesh::default()
    };
    let tester = Tester::new(&[mesh(sliver)]);
    let aimed = |_| {
        let (origin, share) = (dice.point(2.0), dice.between(-0.5, 0.7));
        Ray::new(origin, along * share + across * 0.2 - origin.coords)
    };
    let hits = tester.cast(&(0..2000).map(aimed).collect::<Vec<_>>()).concat();
    let away =
        hits.iter().flatten().map(|hit| Ray::new(hit.lit_position, hit.normal + dice.vector(0.55)));
    let away: Vec<_> = away.collect();
    assert!(away.len() > 1500);
    tester.expect(&away, |_| None);
}

#[test]
fn empty_and_degenerate_sets_are_harmless() {
    let heap =
        Particles { centers: vec![[0.0; 3]; 5000], radii: vec![1.0; 5000], ..Particles::default() };
    let objects = [
        mesh(Mesh::default()),
        Form::Particles(Arc::default()).into(),
        union([]),
        Form::Particles(Arc::new(heap)).into(),
    ];
    Tester::new(&objects)
        .expect(&[Ray::new([0.0, 0.0, 3.0], [0.0, 0.0, -1.0])], |_| Some((2.0, 0.8)));
    Tester::new(&[]).expect(&[Ray::new([0.0; 3], [0.0, 0.0, 1.0])], |_| None);
}

#[test]
fn a_light_on_a_mesh_is_still_shadowed_by_the_rest_of_it() {
    let slab = |y: f64| [Point::new(-9.0, y, -9.0), Point::new(9.0, y + 0.1, 9.0)];
    let mut dice = Dice::new(6);
    let light = Point::new(0.0, 2.0, 0.0);
    let mut to_light = |_| {
        let origin = Point::new(dice.between(-3.0, 3.0), 0.0, dice.between(-3.0, 3.0));
        Ray { far: (light - origin).norm(), ..Ray::new(origin, light - origin) }
    };
    let rays: Vec<_> = (0..200).map(&mut to_light).collect();
    for slabs in [[slab(1.0), slab(2.0)], [slab(2.0), slab(1.0)]] {
        Tester::new(&[mesh(box_mesh(&slabs))]).expect(&rays, |ray| Some((ray.far / 2.0, 0.8)));
    }
}

#[test]
fn an_open_mesh_in_a_face_of_its_stencil_is_kept_from_either_side() {
    let positions = vec![[-2.0, 0.0, -2.0], [2.0, 0.0, -2.0], [0.0, 0.0, 3.0]];
    let sheet = mesh(Mesh { positions, triangles: vec![[0, 1, 2]], ..Mesh::default() });
    let rays = [1.0, -1.0].map(|side| Ray::new([0.1, 2.0 * side, 0.2], [0.0, -side, 0.0]));
    for stencil in [half_space([0.0; 3], [0.0, -1.0, 0.0]), cuboid([-9.0, 0.0, -9.0], [9.0; 3])] {
        Tester::new(&[intersection([sheet.clone(), stencil])]).expect(&rays, |_| Some((2.0, 0.8)));
    }
}

#[test]
fn a_mesh_with_flipped_faces_wins_its_ties() {
    let mut flipped = box_mesh(&[[Point::new(-1.0, -1.0, -1.0), Point::new(1.0, 1.0, 1.0)]]);
    flipped.triangles.iter_mut().step_by(2).for_each(|face| face.swap(0, 1));
    let (first, flush) = (painted(mesh(flipped), 0.3), cuboid([-2.0, -1.0, -1.0], [2.0, 1.0, 1.0]));
    let cut = difference([first.clone(), sphere([0.0, -1.0, 0.0], 0.5)]);
    let mut dice = Dice::new(0);
    let down =
        |_| Ray::new([dice.between(-0.9, 0.9), 3.0, dice.between(-0.9, 0.9)], [0.0, -1.0, 0.0]);
    let rays: Vec<_> = (0..32).map(down).collect();
    for objects in [vec![union([first, flush.clone()])], vec![cut, flush]] {
        Tester::new(&objects).expect(&rays, |_| Some((2.0, 0.3)));
    }
}

#[test]
fn a_few_triangles_give_full_packets_what_their_tree_gives_lone_rays() {
    let tester = Tester::new(&[mesh(box_mesh(&[[
        Point::new(-0.7, -0.5, -0.6),
        Point::new(0.4, 0.6, 0.5),
    ]]))]);
    let (rays, level) = (Dice::new(0).rays(32, 1.0), SimdLevel::available()[0]);
    let alone: Vec<_> = rays.chunks(1).flat_map(|ray| tester.cast_batch(level, ray)).collect();
    assert!(alone.iter().flatten().count() > 100);
    assert_eq!(tester.cast_batch(level, &rays), alone);
}

#[test]
fn a_small_mesh_gives_a_full_packet_what_it_gives_each_ray_alone() {
    for subdivisions in [0, 1, 2] {
        let solid = mesh(star(subdivisions, |d| 1.0 + 0.4 * (6.0 * d.x + d.y).sin()));
        let cutter = moved(solid.clone(), [0.5, 0.2, 0.1]);
        for object in [solid.clone(), difference([solid, cutter])] {
            let (tester, rays) = (Tester::new(&[object]), Dice::new(0).rays(24, 1.0));
            let level = SimdLevel::best();
            let alone = rays.iter().map(|&ray| tester.cast_batch(level, &[ray])[0]);
            let together = tester.cast_batch(level, &rays);
            assert!(together.iter().flatten().count() > rays.len() / 4);
            assert_eq!(together, alone.collect::<Vec<_>>());
        }
    }
}
