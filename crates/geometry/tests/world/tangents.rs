//! Curved faces that touch are not flush.

use std::sync::Arc;

use raytile_math::{
    Point, Vector,
    nalgebra::{Affine3, Rotation3},
};
use raytile_model::{Form, Object, Particles};

use crate::{
    generate::Dice,
    objects::*,
    random::seeds,
    tester::{Ray, Tester},
};

/// A solid whose top touches the plane y = 0 at the origin, of a radius between 0.3 and 1.
fn curved(dice: &mut Dice) -> (Object, f64) {
    let radius = dice.between(0.3, 1.0);
    let below = Point::new(0.0, -radius, 0.0);
    let object = match dice.below(5) {
        0 => sphere(below.into(), radius),
        1 => cylinder([0.0, -radius, -1.0], [0.0, -radius, 1.0], radius),
        2 => Form::Torus {
            center: below + Vector::x(),
            axis: Vector::y(),
            major: 1.0,
            minor: radius,
        }
        .into(),
        3 => instance(&Arc::new(sphere(below.into(), radius))),
        _ => {
            let (centers, radii) = (vec![[0.0, -radius as f32, 0.0]], vec![radius as f32]);
            Form::Particles(Arc::new(Particles { centers, radii, ..Particles::default() })).into()
        }
    };
    (object, radius)
}

/// A solid that holds all of those, with its top at the origin too.
fn flatter(dice: &mut Dice) -> Object {
    let (min, max) = ([-4.0; 3], [4.0, 0.0, 4.0]);
    match dice.below(5) {
        0 => cuboid(min, max),
        1 => half_space([0.0; 3], [0.0, 1.0, 0.0]),
        2 => mesh(box_mesh(&[[min.into(), max.into()], [[9.0; 3].into(), [10.0; 3].into()]])),
        3 => sphere([0.0, -4.0, 0.0], 4.0),
        _ => cylinder([0.0, -4.0, -3.0], [0.0, -4.0, 3.0], 4.0),
    }
}

/// Checks that rays down or up from `height`, very near the y axis, stop at y = 0.
fn expect_wall(seed: u64, dice: &mut Dice, mut object: Object, height: f64) {
    let turn = Rotation3::new(dice.vector(3.0) * (seed % 2) as f64).to_homogeneous();
    object.transform = Affine3::from_matrix_unchecked(turn.append_translation(&dice.vector(1.0)));
    let ray = |_| {
        let aside = 10_f64.powf(dice.between(-5.5, -2.5));
        Ray::new(
            object.transform * Point::new(aside, height, 0.0),
            object.transform * (Vector::y() * -height),
        )
    };
    let rays: Vec<Ray> = (0..48).map(ray).collect();
    let tester = Tester::new(std::slice::from_ref(&object));
    let hits = tester.cast(&rays).concat();
    let is_wall = |hit: &Option<crate::tester::Hit>| {
        hit.is_some_and(|hit| (hit.distance - height.abs()).abs() < 3e-4)
    };
    assert!(hits.iter().all(is_wall), "seed {seed}, from {height}: {object:?}");
    let back = |(ray, hit): (&Ray, &Option<crate::tester::Hit>)| Ray {
        far: 0.01,
        ..Ray::new(hit.unwrap().lit_position, -ray.direction)
    };
    tester.expect(&rays.iter().zip(&hits).map(back).collect::<Vec<_>>(), |_| None);
}

#[test]
fn a_bore_that_touches_a_face_leaves_it_whole() {
    for seed in seeds() {
        let dice = &mut Dice::new(seed);
        let (solid, (bore, radius)) = (flatter(dice), curved(dice));
        let object = difference([solid, bore]);
        expect_wall(seed, dice, object.clone(), 3.0);
        expect_wall(seed, dice, object, -radius / 2.0);
    }
}

#[test]
fn bores_that_touch_keep_a_wall_between_them() {
    for seed in seeds() {
        let dice = &mut Dice::new(seed);
        let ((lower, radius), (mut upper, _)) = (curved(dice), curved(dice));
        upper.transform = Affine3::from_matrix_unchecked(
            Rotation3::new(Vector::x() * std::f64::consts::PI).into(),
        );
        let object = difference([cuboid([-4.0; 3], [4.0; 3]), lower, upper]);
        expect_wall(seed, dice, object, -radius / 2.0);
    }
}

#[test]
fn a_fillet_has_no_seam() {
    for seed in seeds() {
        let dice = &mut Dice::new(seed);
        let corner = difference([cuboid([-1.0; 3], [1.0; 3]), curved(dice).0]);
        let object = difference([flatter(dice), corner]);
        expect_wall(seed, dice, object, 3.0);
    }
}

#[test]
fn one_curved_face_written_twice_is_flush() {
    let rod = |length: f64| cylinder([0.0, -length, 0.0], [0.0, length, 0.0], 0.7);
    let mut stretched = rod(1.0);
    stretched.transform.matrix_mut_unchecked()[(1, 1)] = 30.0;
    let rays = Dice::new(1).rays(64, 1.0);
    for cutter in [rod(2.0), rod(1000.0), stretched, instance(&Arc::new(rod(3.0)))] {
        Tester::new(&[difference([rod(1.0), cutter])]).expect(&rays, |_| None);
    }
}
