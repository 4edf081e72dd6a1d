//! Random trees against the reference.

use std::sync::Arc;

use raytile_geometry::{View, World};
use raytile_math::{
    Vector,
    nalgebra::{Affine3, Rotation3},
};
use raytile_model::{Form, Object};

use crate::{
    generate::Dice,
    objects::sphere,
    reference::{Truth, contains, first_surface},
    tester::{Hit, Ray, SHUTTER, Tester},
};

/// How many scenes each test tries; set `RAYTILE_SEEDS` for a longer search.
pub fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("RAYTILE_SEEDS").map_or(150, |count| count.parse().unwrap())
}

/// Checks hits, and returns how many there were.
pub fn check(seed: u64, objects: &[Object], rays: &[Ray]) -> usize {
    check_in(&Tester::new(objects), seed, objects, rays)
}

/// As [`check`], in a world that may hold more than the `objects`.
fn check_in(tester: &Tester, seed: u64, objects: &[Object], rays: &[Ray]) -> usize {
    let truths: Vec<Truth> = rays.iter().map(|ray| first_surface(objects, ray)).collect();
    for hits in tester.cast(rays) {
        let mut rays_back = Vec::new();
        for ((ray, truth), hit) in rays.iter().zip(&truths).zip(hits) {
            match (truth, hit) {
                (Truth::Unclear, _) | (Truth::Miss, None) => {}
                (&Truth::Hit { distance, is_leaving }, Some(hit)) => {
                    let off_surface = (hit.distance - distance) * hit.normal.dot(&ray.direction);
                    assert!(
                        off_surface.abs() < 2e-5 * (1.0 + distance),
                        "seed {seed}: {ray:?} {hit:?}, not {distance}"
                    );
                    assert_eq!(hit.is_leaving, is_leaving, "seed {seed}: {ray:?} {hit:?}");
                    if is_clear_face(objects, ray, &hit) {
                        rays_back.push(Ray {
                            origin: hit.lit_position,
                            direction: -ray.direction,
                            far: 1e-3,
                            ..*ray
                        });
                    }
                }
                (&Truth::Hit { distance, .. }, None) => {
                    panic!("seed {seed}: {ray:?} missed a surface at {distance}")
                }
                (Truth::Miss, Some(hit)) => {
                    panic!("seed {seed}: {ray:?} found {hit:?} in empty space")
                }
            }
        }
        let acne = tester.cast(&rays_back).concat().into_iter().flatten().next();
        assert_eq!(acne, None, "seed {seed}: a ray that leaves a surface hits it");
    }
    truths.iter().filter(|truth| matches!(truth, Truth::Hit { .. })).count()
}

/// Whether the hit is away from any crease. It is so only if the normal is right.
fn is_clear_face(objects: &[Object], ray: &Ray, hit: &Hit) -> bool {
    let sideways = hit.normal.cross(&ray.direction).normalize();
    let offsets = [sideways, -sideways, sideways.cross(&hit.normal), hit.normal.cross(&sideways)];
    offsets.iter().all(|offset| {
        let inside = |object, side: f64| {
            contains(object, ray.at(hit.distance) + offset * 2e-3 + hit.normal * side, ray.time)
        };
        objects
            .iter()
            .flat_map(Object::solids)
            .filter(|object| inside(object, 1e-4) != inside(object, -1e-4))
            .count()
            == 1
    })
}

#[test]
fn moving_trees_match_the_reference() {
    let hits: usize = seeds()
        .map(|seed| {
            let mut dice = Dice::new(seed);
            let (count, depth) = if seed % 10 == 0 { (14, 0) } else { (1 + seed % 2, 3) };
            let solid = |_| Object { is_see_through: true, ..dice.moving_tree(depth) };
            let objects: Vec<_> = (0..count).map(solid).collect();
            check(seed, &objects, &dice.rays(8, 1.6))
        })
        .sum();
    assert!(hits > 30 * seeds().count(), "only {hits} hits were checked");
}

#[test]
fn opaque_trees_match_the_reference_from_outside() {
    let hits: usize = seeds()
        .map(|seed| {
            let mut dice = Dice::new(seed);
            let objects = [if seed % 3 == 0 { dice.grid_tree(3) } else { dice.moving_tree(3) }];
            let mut rays = dice.rays(12, 2.0);
            rays.retain(|ray| !contains(&objects[0], ray.origin, ray.time));
            check(seed, &objects, &rays)
        })
        .sum();
    assert!(hits > 25 * seeds().count(), "only {hits} hits were checked");
}

#[test]
fn trees_with_coincident_faces_match_the_reference() {
    let hits: usize = seeds()
        .map(|seed| {
            let mut dice = Dice::new(seed);
            let mut tree = dice.grid_tree(3);
            if seed % 2 == 0 {
                let turn = Rotation3::new(dice.vector(3.0)).to_homogeneous().prepend_scaling(1.1);
                tree.transform = Affine3::from_matrix_unchecked(turn) * tree.transform;
                tree.velocity = dice.vector(0.5);
            }
            check(seed, &[Object { is_see_through: true, ..tree }], &dice.rays(16, 2.5))
        })
        .sum();
    assert!(hits > 60 * seeds().count(), "only {hits} hits were checked");
}

#[test]
fn distant_objects_change_nothing_in_view() {
    let hits: usize = seeds()
        .map(|seed| {
            let mut dice = Dice::new(seed);
            let near = [Object { is_see_through: true, ..dice.moving_tree(2) }];
            if Tester::new(&near).0.bounds().is_empty() {
                return 0;
            }
            let (distance, size) =
                (10_f64.powf(dice.between(4.0, 9.0)), 10_f64.powf(dice.between(0.0, 2.0)));
            let far = [0.0, 3.0, 6.0].map(|y| sphere([distance, y * size, 0.0], size));
            let mut all: Vec<Object> = near.iter().cloned().chain(far).collect();
            for wrap in 0..seed % 3 {
                let form = if wrap == 0 {
                    Form::Union(all)
                } else {
                    Form::Instance(Arc::new(all.remove(0)))
                };
                all = vec![Object { is_see_through: true, ..form.into() }];
            }
            let view = View {
                eye: [0.0, 0.0, 6.0].into(),
                forward: -Vector::z(),
                radius: 0.0,
                spread: 0.5,
            };
            let (kept, cache) = &mut Default::default();
            let world = World::build_frame(&all, SHUTTER, Some(&view), kept, cache).unwrap();
            let mut rays = dice.rays(6, 1.6);
            rays.iter_mut().for_each(|ray| ray.far = ray.far.min(20.0));
            check_in(&Tester(world), seed, &near, &rays)
        })
        .sum();
    assert!(hits > 15 * seeds().count(), "only {hits} hits were checked");
}

#[test]
fn normals_are_square_to_the_surface() {
    let (mut hits, mut square) = (0, 0);
    for seed in 0..100 {
        let mut dice = Dice::new(seed);
        let (objects, rays) = ([dice.moving_tree(1)], dice.rays(8, 1.6));
        for (ray, hit) in rays.iter().zip(&Tester::new(&objects).cast(&rays)[0]) {
            let Some(hit) = hit.filter(|hit| hit.distance < 10.0) else { continue };
            assert!(
                (hit.normal.norm() - 1.0).abs() < 1e-5 && hit.normal.dot(&ray.direction) <= 0.0
            );
            hits += 1;
            square += usize::from(is_clear_face(&objects, ray, &hit));
        }
    }
    assert!(hits > 3000 && square * 100 > hits * 97, "{square} of {hits}; only creases may fail");
}

#[test]
fn the_outline_holds_every_hit() {
    let mut outlined = 0;
    for seed in 0..100 {
        let mut dice = Dice::new(seed);
        let tester = Tester::new(&[dice.moving_tree(seed as u32 % 3)]);
        let ((_, outline), rays) = (tester.0.outline(true), dice.rays(8, 1.6));
        outlined += usize::from(outline.len() > 8);
        for (ray, hit) in rays.iter().zip(&tester.cast(&rays)[0]).filter(|_| !outline.is_empty()) {
            let Some(hit) = hit else { continue };
            let farthest =
                outline.iter().map(|at| at.coords.dot(&hit.normal)).fold(f64::MIN, f64::max);
            assert!(ray.at(hit.distance).coords.dot(&hit.normal) <= farthest + 1e-4, "seed {seed}");
        }
    }
    assert!(outlined > 10);
}
