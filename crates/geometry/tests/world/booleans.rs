//! The hard cases of CSG, one by one.

use std::sync::Arc;

use raytile_math::{Point, Vector, nalgebra};
use raytile_model::{Form, Object, Paint};

use crate::{
    generate::Dice,
    objects::*,
    reference::roots,
    tester::{Ray, Tester},
};

const PLAIN: f32 = 0.8;

/// Rays along `way` times the y axis from five units away, a little askew, over a square of half side `reach`.
fn rain(way: f64, reach: f64) -> Vec<Ray> {
    let mut dice = Dice::new(1);
    let ray = |_| {
        let through = Point::new(dice.between(-reach, reach), 0.0, dice.between(-reach, reach));
        let direction = Vector::new(0.0, way, 0.0) + dice.vector(0.01);
        Ray::new(through - direction * 5.0, direction)
    };
    (0..500).map(ray).collect()
}

fn to_height(ray: &Ray, y: f64) -> f64 {
    (y - ray.origin.y) / ray.direction.y
}

fn to_sphere(ray: &Ray, center: [f64; 3], radius: f64) -> [f64; 2] {
    roots(|t| (ray.at(t) - Point::from(center)).norm_squared() - radius * radius)
}

fn slab(low: f64, high: f64) -> Object {
    cuboid([-2.0, low, -2.0], [2.0, high, 2.0])
}

#[test]
fn a_cutter_of_the_same_height_leaves_no_skin() {
    let pipe = [2.0, 1.0].map(|radius| cylinder([0.0, -0.3, 0.0], [0.0, 0.7, 0.0], radius));
    let tester = Tester::new(&[difference(pipe)]);
    tester.expect(&rain(-1.0, 0.65), |_| None);
    tester.expect(&rain(1.0, 0.65), |_| None);
    tester.expect(&[Ray::new([1.5, 5.0, 0.0], [0.0, -1.0, 0.0])], |_| Some((4.3, PLAIN)));
}

#[test]
fn cutting_twice_is_cutting_once() {
    let cutter = |grey| painted(half_space([0.0, 0.1, 0.0], [0.0, -1.0, 0.0]), grey);
    let tester = Tester::new(&[difference([sphere([0.0; 3], 2.0), cutter(0.1), cutter(0.2)])]);
    tester.expect(&rain(-1.0, 1.0), |ray| Some((to_height(ray, 0.1), 0.1)));
}

#[test]
fn a_solid_less_itself_is_nothing_and_with_itself_is_itself() {
    let mut dice = Dice::new(2);
    let rays = dice.rays(16, 1.5);
    for _ in 0..60 {
        let a = dice.moving_tree(0);
        Tester::new(&[difference([a.clone(), a.clone()])]).expect(&rays, |_| None);
        let distances = |object| {
            Tester::new(&[object])
                .cast(&rays)
                .concat()
                .into_iter()
                .map(|hit| hit.map(|hit| hit.distance))
        };
        let alone = distances(Object { is_see_through: true, ..a.clone() });
        for (alone, doubled) in alone.zip(distances(intersection([a.clone(), a]))) {
            assert!(
                (alone.unwrap_or(-1.0) - doubled.unwrap_or(-1.0)).abs() < 1e-3,
                "{alone:?} {doubled:?}"
            );
        }
    }
}

#[test]
fn boxes_that_touch_have_no_wall_between_them() {
    let tester = Tester::new(&[union([slab(-6.0, 0.1), slab(0.1, 1.0)])]);
    tester.expect(&rain(1.0, 1.5), |ray| Some((to_height(ray, 1.0), PLAIN)));
    let along_the_seam = Ray::new([-5.0, 0.1, 0.0], [1.0, 0.0, 0.0]);
    tester.expect(&[along_the_seam], |_| Some((3.0, PLAIN)));
}

#[test]
fn overlapping_cutters_show_the_far_wall_of_the_second() {
    let cutters = [sphere([0.0, 1.0, 0.0], 1.0), painted(sphere([0.0, -0.2, 0.0], 1.0), 0.3)];
    let [first, second] = cutters;
    let tester = Tester::new(&[difference([slab(-3.0, 1.0), first, second])]);
    tester.expect(&rain(-1.0, 0.4), |ray| Some((to_sphere(ray, [0.0, -0.2, 0.0], 1.0)[1], 0.3)));
}

#[test]
fn rays_from_within_a_cutter_or_the_solid_find_the_right_walls() {
    let tester =
        Tester::new(&[difference([sphere([0.0; 3], 3.0), painted(sphere([0.0; 3], 1.0), 0.3)])]);
    let mut dice = Dice::new(3);
    let from = |origin: [f64; 3], dice: &mut Dice| {
        (0..200).map(|_| Ray::new(origin, dice.vector(1.0))).collect::<Vec<_>>()
    };
    tester.expect(&from([0.0; 3], &mut dice), |_| Some((1.0, 0.3)));
    tester.expect(&from([2.0, 0.0, 0.0], &mut dice), |ray| {
        match to_sphere(ray, [0.0; 3], 1.0)[0] {
            cavity if cavity > 0.0 => Some((cavity, 0.3)),
            _ => Some((to_sphere(ray, [0.0; 3], 3.0)[1], PLAIN)),
        }
    });
}

#[test]
fn an_unbounded_cutter_leaves_bounds_that_cover_the_rest() {
    let wedge = intersection([
        half_space([0.0; 3], [1.0, 1.0, 0.0]),
        half_space([0.0; 3], [-1.0, 1.0, 0.0]),
    ]);
    let tester = Tester::new(&[difference([sphere([0.0; 3], 1.0), wedge])]);
    let bounds = tester.0.bounds();
    assert!(bounds.is_finite() && bounds.min.x <= -1.0 && bounds.max >= Point::new(1.0, 1.0, 1.0));
    tester.expect(&rain(-1.0, 0.6), |ray| Some((to_sphere(ray, [0.0; 3], 1.0)[0], PLAIN)));
}

#[test]
fn a_cutter_that_takes_a_whole_side_tightens_bounds() {
    for cutter in [half_space([0.0; 3], [0.0, 1.0, 0.0]), slab(-2.0, 0.0)] {
        let bounds = Tester::new(&[difference([sphere([0.0; 3], 1.0), cutter])]).0.bounds();
        assert!((-1e-4..=0.0).contains(&bounds.min.y), "{bounds:?}");
    }
}

#[test]
fn sheets_have_two_sides_and_no_inside() {
    let (sheet, ball) =
        (|| painted(plane([0.0; 3], [0.0, 1.0, 0.0]), 0.2), || sphere([0.0; 3], 1.0));
    for rays in [rain(1.0, 1.5), rain(-1.0, 1.5)] {
        let on_sheet = |ray: &Ray, is_within: bool| {
            Some((to_height(ray, 0.0), 0.2))
                .filter(|&(t, _)| (ray.at(t).coords.norm() < 1.0) == is_within)
        };
        Tester::new(&[intersection([ball(), sheet()])]).expect(&rays, |ray| on_sheet(ray, true));
        Tester::new(&[difference([sheet(), ball()])]).expect(&rays, |ray| on_sheet(ray, false));
    }
    let uncut =
        Tester::new(&[difference([slab(-6.0, 1.0), union([sheet(), sphere([9.0; 3], 1.0)])])]);
    uncut.expect(&rain(1.0, 1.5), |ray| Some((to_height(ray, 1.0), PLAIN)));
}

#[test]
fn a_sheet_in_a_face_is_within_the_solid_from_either_side() {
    let sheet = || plane([0.0, 0.3, 0.0], [0.0, 1.0, 0.0]);
    for rays in [rain(1.0, 1.5), rain(-1.0, 1.5)] {
        for object in
            [intersection([sheet(), slab(0.3, 1.0)]), intersection([slab(0.3, 1.0), sheet()])]
        {
            Tester::new(&[object]).expect(&rays, |ray| Some((to_height(ray, 0.3), PLAIN)));
        }
        Tester::new(&[difference([sheet(), slab(0.3, 1.0)])]).expect(&rays, |_| None);
    }
}

#[test]
fn a_ray_that_starts_on_a_sheet_goes_on_past_it() {
    let tester = Tester::new(&[union([plane([0.0; 3], [0.0, 1.0, 0.0]), slab(1.0, 2.0)])]);
    tester.expect(&[Ray::new([0.0; 3], [0.0, 1.0, 0.0])], |_| Some((1.0, PLAIN)));
}

#[test]
fn coincident_faces_have_the_earliest_colour() {
    let top = |grey, depth: f64| painted(moved(slab(depth - 0.7, 0.3), [0.0, 0.7, 0.0]), grey);
    let rod = painted(cylinder([0.0, -2.0, 0.0], [0.0, 1.0, 0.0], 1.9), 0.3);
    let many = || (0..20).map(|i| top(0.1 + i as f32, -f64::from(i))).collect::<Vec<_>>();
    let scenes = [
        vec![top(0.1, 0.0), rod.clone()],
        vec![union([top(0.1, 0.0), rod.clone()])],
        vec![intersection([top(0.1, 0.0), rod.clone()])],
        vec![intersection([instance(&Arc::new(top(0.1, 0.0))), rod])],
        vec![Form::Union(many()).into()],
        many(),
    ];
    for objects in scenes {
        Tester::new(&objects).expect(&rain(-1.0, 1.0), |ray| Some((to_height(ray, 1.0), 0.1)));
    }
}

#[test]
fn an_instance_paints_only_what_has_no_colour() {
    let shape =
        Arc::new(union([painted(sphere([0.0; 3], 1.0), 0.1), sphere([5.0, 0.0, 0.0], 1.0)]));
    let tester =
        Tester::new(&[painted(instance(&shape), 0.2), moved(instance(&shape), [0.0, 0.0, 5.0])]);
    for (x, z, grey) in [(0.0, 0.0, 0.1), (5.0, 0.0, 0.2), (0.0, 5.0, 0.1), (5.0, 5.0, PLAIN)] {
        tester.expect(&[Ray::new([x, 3.0, z], [0.0, -1.0, 0.0])], |_| Some((2.0, grey)));
    }
}

#[test]
fn a_checker_moves_with_its_object() {
    let mut floor = plane([0.0; 3], [0.0, 1.0, 0.0]);
    floor.look.paint = Some(Paint::Checker { colors: [[0.0; 3], [1.0; 3]], size: 0.5 });
    floor.velocity = Vector::new(0.4, 0.0, 0.0);
    Tester::new(&[floor]).expect(&rain(-1.0, 3.0), |ray| {
        let point = ray.at(to_height(ray, 0.0));
        let sum = ((point.x - 0.4 * ray.time) * 2.0).floor() + (point.z * 2.0).floor();
        Some((to_height(ray, 0.0), sum.rem_euclid(2.0) as f32))
    });
}

#[test]
fn faces_within_the_tolerance_are_flush() {
    let gapped = difference([slab(0.0, 1.0), cuboid([-1.0, 1e-4, -1.0], [1.0, 1.0 - 1e-4, 1.0])]);
    Tester::new(std::slice::from_ref(&gapped))
        .expect(&rain(-1.0, 0.9), |ray| Some((to_height(ray, 1.0), PLAIN)));
    Tester::new(&[Object { tolerance: 1e-4, ..gapped }]).expect(&rain(-1.0, 0.9), |_| None);
}

#[test]
fn a_foil_thinner_than_rounding_stays_visible() {
    let tester = Tester::new(&[intersection([slab(0.3, 0.3 + 1e-9), sphere([0.0; 3], 1.9)])]);
    tester.expect(&rain(-1.0, 1.0), |ray| Some((to_height(ray, 0.3), PLAIN)));
}

#[test]
fn a_light_on_a_surface_is_not_behind_it() {
    let rays: Vec<_> =
        rain(1.0, 1.0).iter().map(|ray| Ray { far: to_height(ray, 0.7), ..*ray }).collect();
    Tester::new(&[slab(0.7, 1.0), plane([0.0, 0.7, 0.0], [0.0, 1.0, 0.0])]).expect(&rays, |_| None);
}

#[test]
fn scale_and_place_change_nothing() {
    let mut dice = Dice::new(4);
    let part = difference([
        slab(-1.0, 1.0),
        sphere([0.0, 1.0, 0.0], 1.5),
        cylinder([1.0, -1.0, 1.0], [1.0; 3], 0.5),
    ]);
    let rays = dice.rays(32, 2.0);
    let expected = Tester::new(std::slice::from_ref(&part)).cast(&rays).remove(0);
    for (scale, shift) in [(1e-6, 0.0), (1e6, 0.0), (1e-20, 0.0), (1e20, 0.0), (1.0, 1e6)] {
        let transform = nalgebra::convert(nalgebra::Similarity3::new(
            Vector::repeat(shift),
            Vector::zeros(),
            scale,
        ));
        let object = Object { transform, ..part.clone() };
        let far_rays: Vec<_> = rays
            .iter()
            .map(|ray| Ray { origin: transform * ray.origin, far: ray.far * scale, ..*ray })
            .collect();
        for (hit, expected) in Tester::new(&[object]).cast(&far_rays)[0].iter().zip(&expected) {
            let [found, expected] =
                [hit.map(|hit| hit.distance / scale), expected.map(|hit| hit.distance)];
            assert!(
                (found.unwrap_or(-1.0) - expected.unwrap_or(-1.0)).abs() < 1e-3,
                "{scale}: {found:?} {expected:?}"
            );
        }
    }
}
