//! Bonds and ellipsoids against the reference.

use std::sync::Arc;

use raytile_math::{Point, Vector, nalgebra::Vector4};
use raytile_model::{Bonds, Ellipsoid, Form, HalfBond, Object, Particles};

use crate::{
    generate::Dice,
    objects::*,
    random::check,
    reference::{balls, sticks},
    tester::{Ray, Tester},
};

fn object(particles: Particles) -> Object {
    Form::Particles(Arc::new(particles)).into()
}

/// Particles with a random bond each, and a few halves.
fn molecule(dice: &mut Dice, count: usize, radius: f64, speed: f64) -> Particles {
    let mut any = || dice.below(count as u64) as u32;
    let pairs = (0..count as u32).map(|first| [first, any()]).collect();
    let half = |particle| HalfBond {
        particle,
        tip: dice.vector(1.0).cast::<f32>().into(),
        velocity: dice.vector(speed).cast::<f32>().into(),
    };
    let bonds = Bonds { radius: radius as f32, pairs, halves: (0..4).map(half).collect() };
    let atoms = dice.particles(count, 2.5 * radius, speed);
    Particles { epoch: 0.2, offset: dice.vector(0.1), bonds: Some(bonds), ..atoms }
}

fn grains(dice: &mut Dice, count: usize, radius: f64, speed: f64) -> Particles {
    let shape = |_| Ellipsoid {
        shares: [0; 3].map(|_| dice.between(0.1, 1.0) as f32),
        orientation: Vector4::from_fn(|_, _| dice.between(-1.0, 1.0)).normalize().cast().into(),
    };
    let ellipsoids = Some((0..count).map(shape).collect());
    Particles { epoch: 0.2, ellipsoids, ..dice.particles(count, radius, speed) }
}

#[test]
fn bonds_and_ellipsoids_match_brute_force_whole_and_in_booleans() {
    for seed in 0..24 {
        let (mut dice, speed) = (Dice::new(seed), [0.0, 0.6][seed as usize % 2]);
        let set = object(match seed / 2 % 4 {
            0 => molecule(&mut dice, 12, 0.15, speed),
            // Thin enough to be cut into pieces.
            1 => molecule(&mut dice, 250, 0.004, speed),
            2 => Particles {
                bonds: molecule(&mut dice, 12, 0.1, speed).bonds,
                ..grains(&mut dice, 12, 0.9, speed)
            },
            _ => grains(&mut dice, 300, 0.2, speed),
        });
        let ball = sphere(dice.point(0.3).into(), 0.8);
        let solid: Object = match seed / 8 {
            // The reference knows no inner walls, and only glass is without them.
            0 => Object { is_see_through: true, ..set.clone() },
            1 => Form::Difference(vec![set.clone(), ball]).into(),
            _ => Form::Difference(vec![ball, set.clone()]).into(),
        };
        let mut rays = dice.rays(24, 1.0);
        assert!(check(seed, &[solid], &rays) > 10, "seed {seed}");
        rays.retain(|ray| ray.origin.coords.amax() > 1.6 && ray.origin.coords.norm() > 2.9);
        check(seed, &[set], &rays);
    }
}

#[test]
fn a_bond_is_met_along_its_axis_and_with_no_length() {
    for direction in [Vector::x(), -Vector::z(), Vector::new(1.0, 2.0, -2.0) / 3.0] {
        for length in [0.0, 1.0] {
            let tester = Tester::new(&[object(Particles {
                centers: vec![[0.0; 3], (direction * length).cast::<f32>().into()],
                radii: vec![0.0; 2],
                bonds: Some(Bonds { radius: 0.5, pairs: vec![[0, 1]], halves: Vec::new() }),
                ..Particles::default()
            })]);
            let aside = direction.cross(&Vector::y()).normalize();
            let rays = [0.0, 0.3, 0.51]
                .map(|offset| Ray::new(aside * offset - direction * 3.0, direction));
            tester.expect(&rays, |ray| {
                let room = 0.25 - ray.origin.coords.dot(&aside).powi(2);
                (room > 0.0).then(|| (3.0 - room.sqrt(), 0.8))
            });
        }
    }
}

#[test]
fn each_half_of_a_bond_has_its_particles_colour_also_in_a_cut() {
    let mut dice = Dice::new(5);
    let colors = Some((0..10).map(|index| [index as f32; 3]).collect());
    let particles = Particles { colors, ..molecule(&mut dice, 10, 0.12, 0.3) };
    // The particles whose solids hold a point, or nearly do.
    let owners = |point: Point, time: f64| {
        let near = balls(&particles, time).zip(0..);
        let near = near.filter(|((center, radius), _)| (point - center).norm() < radius + 1e-4);
        let mut owners: Vec<u32> = near.map(|(_, index)| index).collect();
        for stick in sticks(&particles, time) {
            let (share, on_axis) = stick.nearest(point);
            if (point - on_axis).norm() < stick.radius + 1e-4 {
                owners.extend(
                    [-1e-4, 1e-4].map(|slip| stick.particles[usize::from(share + slip > 0.5)]),
                );
            }
        }
        owners
    };
    let cutter = half_space([0.0; 3], [0.3, 0.2, 1.0]);
    let tester = Tester::new(&[Form::Difference(vec![object(particles.clone()), cutter]).into()]);
    let rays = dice.rays(200, 1.0);
    for hits in tester.cast(&rays) {
        assert!(hits.iter().flatten().count() > 200);
        for (ray, hit) in rays.iter().zip(hits).filter_map(|(ray, hit)| Some((ray, hit?))) {
            assert!(
                owners(ray.at(hit.distance), ray.time).contains(&(hit.grey as u32)),
                "{ray:?} {hit:?}"
            );
        }
    }
}
