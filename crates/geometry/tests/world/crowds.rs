//! Scenes with enough in them to get trees, pieces and time slices, against the reference.

use std::sync::Arc;

use raytile_math::{
    Point,
    nalgebra::{Affine3, Rotation3},
};
use raytile_model::{Form, Object, Spin};

use crate::{
    generate::Dice,
    objects::*,
    random::check,
    reference::contains,
    tester::{Ray, Tester},
};

/// Checks the scenes of a few seeds with rays from anywhere.
fn check_scenes(scene: impl Fn(&mut Dice) -> Vec<Object>) {
    let count_hits = |seed| {
        let mut dice = Dice::new(seed);
        check(seed, &scene(&mut dice), &dice.rays(24, 1.0))
    };
    let hits: usize = (0..6).map(count_hits).sum();
    assert!(hits > 300, "only {hits} hits were checked");
}

fn rod(dice: &mut Dice) -> Object {
    cylinder(dice.point(1.0).into(), dice.point(1.0).into(), dice.between(0.003, 0.02))
}

fn bead(dice: &mut Dice) -> Object {
    sphere(dice.point(1.0).into(), dice.between(0.03, 0.15))
}

fn brick(dice: &mut Dice) -> Object {
    let (center, half) = (dice.point(1.0), dice.vector(0.2).abs().add_scalar(0.03));
    cuboid((center - half).into(), (center + half).into())
}

fn many(dice: &mut Dice, count: usize, one: impl Fn(&mut Dice) -> Object) -> Vec<Object> {
    (0..count).map(|_| one(dice)).collect()
}

#[test]
fn slanted_rods() {
    check_scenes(|dice| many(dice, 300, rod));
    check_scenes(|dice| vec![Form::Union(many(dice, 300, rod)).into()]);
    check_scenes(|dice| {
        let block = cuboid([-0.9; 3], [0.9; 3]);
        vec![Form::Difference([vec![block], many(dice, 300, rod)].concat()).into()]
    });
}

#[test]
fn fast_and_spinning_beads() {
    let flying = |dice: &mut Dice| Object { velocity: dice.vector(2.0), ..bead(dice) };
    let orbiting = |dice: &mut Dice| {
        let (axis, center, rate) = (dice.vector(1.0), dice.point(0.3), dice.between(-400.0, 400.0));
        Object { spin: Some(Spin { axis, center, rate }), ..bead(dice) }
    };
    check_scenes(|dice| many(dice, 400, flying));
    check_scenes(|dice| many(dice, 400, orbiting));
    check_scenes(|dice| vec![Form::Union(many(dice, 300, orbiting)).into()]);
}

#[test]
fn a_large_union_has_no_inner_walls() {
    check_scenes(|dice| vec![Form::Union(many(dice, 200, brick)).into()]);
}

#[test]
fn a_turned_boolean_of_upright_boxes() {
    check_scenes(|dice| {
        let operands = [vec![cuboid([-0.9; 3], [0.9; 3])], many(dice, 60, brick)].concat();
        let turn = Rotation3::new(dice.vector(3.0)).to_homogeneous();
        let transform = Affine3::from_matrix_unchecked(turn);
        vec![Object { transform, ..Form::Difference(operands).into() }]
    });
}

#[test]
fn trimmed_sets_and_crowds() {
    let bulks: [fn(&mut Dice) -> Object; 3] = [
        |dice| Form::Particles(Arc::new(dice.particles(400, 0.2, 0.2))).into(),
        |_| mesh(star(3, |d| 0.9 + 0.3 * (7.0 * d.x).sin() * (5.0 * d.y).cos())),
        |dice| Form::Union(many(dice, 100, brick)).into(),
    ];
    for bulk in bulks {
        for is_see_through in [false, true] {
            check_scenes(|dice| {
                let (bulk, corner) = (bulk(dice), cuboid(dice.point(0.3).into(), [2.0; 3]));
                let trimmed = match dice.below(3) {
                    0 => difference([bulk, corner]),
                    1 => difference([bulk, half_space([0.2; 3], [-1.0, -0.3, 0.0]), corner]),
                    _ => intersection([sphere([0.1; 3], 0.9), bulk]),
                };
                vec![Object { is_see_through, ..trimmed }]
            });
        }
    }
}

#[test]
fn rays_from_a_cut_face_find_the_rest() {
    let mut dice = Dice::new(0);
    let atoms = Form::Particles(Arc::new(dice.particles(400, 0.25, 0.0))).into();
    let objects = [difference([atoms, cuboid([0.0; 3], [2.0; 3])])];
    let mut rays = dice.rays(64, 0.3);
    rays.retain(|ray| !contains(&objects[0], ray.origin, ray.time));
    assert!(check(0, &objects, &rays) > 200);
}

#[test]
fn narrow_batches_that_creep_past_a_few_shapes() {
    let count_hits = |seed| {
        let mut dice = Dice::new(seed);
        let flying = Object { velocity: dice.vector(0.5), ..sphere(dice.point(0.5).into(), 0.4) };
        let lens = intersection([sphere([0.6, 0.0, 0.0], 0.5), sphere([0.9, 0.0, 0.0], 0.5)]);
        let floor = half_space([0.0, -0.7, 0.0], [0.1, 1.0, 0.2]);
        let scene = [flying, lens, floor, cuboid([-0.9, -0.6, -0.5], [-0.3, 0.2, 0.4])];
        let (mut spot, step, light) = (dice.point(0.8), dice.vector(0.05), dice.point(3.0));
        let mut rays = Vec::new();
        for _ in 0..6 {
            spot += step;
            rays.extend((0..256).map(|_| {
                let origin = spot + dice.vector(0.01);
                Ray { time: dice.between(0.0, 1.0), ..Ray::new(origin, light - origin) }
            }));
        }
        check(seed, &scene, &rays)
    };
    let hits: usize = (0..24).map(count_hits).sum();
    assert!(hits > 5000, "only {hits} hits were checked");
}

#[test]
fn a_gem_of_many_half_spaces() {
    let gem = |dice: &mut Dice, count: usize| {
        many(dice, count, |dice| {
            let normal = dice.vector(1.0).normalize();
            half_space((normal * 0.7).into(), normal.into())
        })
    };
    for count in [5, 12, 30] {
        check_scenes(|dice| vec![Form::Intersection(gem(dice, count)).into()]);
    }
    check_scenes(|dice| {
        let operands = [vec![sphere([0.1; 3], 0.8)], gem(dice, 20), vec![sphere([-0.1; 3], 0.8)]];
        vec![difference([Form::Intersection(operands.concat()).into(), brick(dice)])]
    });
}

#[test]
fn half_spaces_that_enclose_a_solid_have_its_bounds() {
    let sign = |corner: usize, axis: usize| [1.0, -1.0][corner >> axis & 1];
    let face = |corner| {
        half_space([50.0 * sign(corner, 0), 0.0, 7.0], [0, 1, 2].map(|axis| sign(corner, axis)))
    };
    let bounds =
        Tester::new(&[Form::Intersection((0..1100).map(face).collect()).into()]).0.bounds();
    assert!((bounds.min - Point::new(-50.0, -50.0, -43.0)).amax() < 0.01, "{bounds:?}");
    assert!((bounds.max - Point::new(50.0, 50.0, 57.0)).amax() < 0.01, "{bounds:?}");
}
