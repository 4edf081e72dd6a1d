//! Small objects keep their precision among shapes that are a million times their size.

use raytile_math::Vector;
use raytile_model::{Form, Object};

use crate::{
    generate::Dice,
    objects::*,
    tester::{Ray, Tester},
};

const FAR: f64 = 6.371e6;

/// Rays from above onto y = 0, within a unit of the origin.
fn rain() -> Vec<Ray> {
    let mut dice = Dice::new(1);
    let mut ray = || {
        let origin = dice.point(1.0) + Vector::y() * 4.0;
        let target = Vector::new(dice.between(-1.0, 1.0), 0.0, dice.between(-1.0, 1.0));
        Ray::new(origin, target - origin.coords)
    };
    (0..256).map(|_| ray()).collect()
}

/// Checks that the rain lands on y = 0, and that light reaches it from just above there.
#[track_caller]
fn expect_floor(objects: &[Object]) {
    let (tester, rays) = (Tester::new(objects), rain());
    tester.expect(&rays, |ray| Some((-ray.origin.y / ray.direction.y, 0.5)));
    let lit = tester.cast(&rays).into_iter().flatten().flatten().map(|hit| hit.lit_position);
    let to_light: Vec<Ray> =
        lit.map(|point| Ray { far: 9.0, ..Ray::new(point, [-1.0, 0.2, 0.0]) }).collect();
    assert!(to_light.iter().all(|ray| ray.origin.y.abs() < 1e-3));
    tester.expect(&to_light, |_| None);
}

#[test]
fn a_vast_floor_of_any_shape_is_sharp_among_the_objects() {
    let corners = [[-FAR, 0.0, FAR], [FAR, 0.0, FAR], [0.0, 0.0, -FAR]];
    for floor in [
        sphere([0.0, -FAR, 0.0], FAR),
        cuboid([-FAR; 3], [FAR, 0.0, FAR]),
        cylinder([0.0, -FAR, 0.0], [0.0; 3], FAR),
        Form::Triangle(corners.map(Into::into)).into(),
    ] {
        let objects = [sphere([4.0, 1.0, 0.0], 1.0), painted(floor, 0.5)];
        expect_floor(&objects);
        expect_floor(&[union(objects)]);
    }
}

#[test]
fn a_very_long_drill_leaves_a_clean_hole() {
    let drill = painted(cylinder([0.0, -FAR, 0.0], [0.0, 3.0 * FAR, 0.0], 0.5), 0.25);
    let tester = Tester::new(&[difference([cuboid([-0.51; 3], [0.51; 3]), drill])]);
    let mut dice = Dice::new(2);
    let rays: Vec<Ray> =
        (0..64).map(|_| Ray::new([0.0; 3], [1.0, 0.0, dice.between(-9.0, 9.0)])).collect();
    tester.expect(&rays, |_| Some((0.5, 0.25)));
}

#[test]
fn a_sun_and_moons_do_not_blur_what_they_outnumber() {
    let slab = painted(cuboid([-2.0; 3], [2.0, 0.0, 2.0]), 0.5);
    let [sun, moon] = [1.0, 2.0].map(|x| sphere([x * FAR, FAR, FAR], FAR / 100.0));
    expect_floor(&[sun, slab, moon]);
}
