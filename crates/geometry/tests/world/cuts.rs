//! A cutter with no look of its own shows the solid that it cuts.

use std::sync::Arc;

use raytile_math::{Point, Vector};
use raytile_model::{Form, MeshColors, Object, Paint};

use crate::{
    generate::Dice,
    objects::*,
    random::seeds,
    reference::{Truth, balls, contains, first_surface, in_own_space},
    tester::{Ray, Tester},
};

/// Paints about a third of all nodes, and the particles of most sets.
fn paint(object: &mut Object, dice: &mut Dice) {
    if dice.below(3) == 0 {
        object.look.paint = Some(Paint::Plain([dice.between(0.0, 0.7) as f32; 3]));
    }
    match &mut object.form {
        Form::Union(of) | Form::Intersection(of) | Form::Difference(of) => {
            of.iter_mut().for_each(|operand| paint(operand, dice));
        }
        Form::Instance(shape) => paint(Arc::make_mut(shape), dice),
        Form::Particles(set) if dice.below(4) > 0 => {
            let colors = set.radii.iter().map(|_| [dice.between(0.0, 0.7) as f32; 3]).collect();
            Arc::make_mut(set).colors = Some(colors);
        }
        _ => {}
    }
}

/// A grey, and whether it is paint, which hides a file's colours.
type Grey = Option<(f32, bool)>;

/// The grey of the surface between two points, or of the inside if they are the same.
fn grey(object: &Object, points: [Point; 2], time: f64) -> Grey {
    let points @ [a, b] = points.map(|point| in_own_space(object, point, time));
    let counts = |a: bool, b: bool| if points[0] == points[1] { a } else { a != b };
    let has_it = |operand: &Object| counts(contains(operand, a, time), contains(operand, b, time));
    let inner = match &object.form {
        Form::Union(of) => grey(of.iter().find(|operand| has_it(operand))?, points, time),
        Form::Intersection(of) | Form::Difference(of) => {
            let index = if a == b { 0 } else { of.iter().position(has_it)? };
            let own = grey(&of[index], points, time);
            own.or_else(|| grey(&of[0], [a; 2], time).filter(|_| index > 0))
        }
        Form::Instance(shape) => grey(shape, points, time),
        Form::Particles(set) => set.colors.as_ref().and_then(|colors| {
            let holds = |(center, radius): (Point, f64)| {
                counts((a - center).norm() < radius, (b - center).norm() < radius)
            };
            Some((colors[balls(set, time).position(holds)?][0], false))
        }),
        _ => None,
    };
    match (inner, object.look.paint) {
        (None | Some((_, false)), Some(Paint::Plain([own, ..]))) => Some((own, true)),
        _ => inner,
    }
}

#[test]
fn random_trees_have_the_colours_of_the_reference() {
    let (mut hits, mut wrong) = (0, Vec::new());
    for seed in seeds() {
        let mut dice = Dice::new(seed);
        let mut object = Object { is_see_through: seed % 2 == 0, ..dice.moving_tree(3) };
        paint(&mut object, &mut dice);
        let (objects, mut rays) = ([object], dice.rays(12, 1.6));
        rays.retain(|ray| seed % 2 == 0 || !contains(&objects[0], ray.origin, ray.time));
        for (ray, hit) in rays.iter().zip(&Tester::new(&objects).cast(&rays)[0]) {
            let (Truth::Hit { distance, .. }, Some(hit)) = (first_surface(&objects, ray), hit)
            else {
                continue;
            };
            let points = [-1e-6, 1e-6].map(|step| ray.at(distance + step));
            let expected = grey(&objects[0], points, ray.time).map_or(0.8, |(grey, _)| grey);
            hits += 1;
            wrong.extend((hit.grey != expected).then_some((seed, hit.grey, expected)));
        }
    }
    // A hit within rounding of the border between two parts may have either's colour.
    assert!(hits > 25 * seeds().count() && wrong.len() * 1000 <= hits, "{wrong:?} of {hits}");
}

fn cut_open(solid: Object) -> Tester {
    Tester::new(&[difference([solid, half_space([0.0; 3], [0.0, -1.0, 0.0])])])
}

fn down_at(places: &[f64]) -> Vec<Ray> {
    places.iter().map(|&x| Ray::new([x, 5.0, 0.1], [0.0, -1.0, 0.0])).collect()
}

#[test]
fn each_shell_of_a_mesh_keeps_its_colour() {
    let block = |x: [f64; 2], y: [f64; 2]| {
        [Point::new(x[0], y[0], -x[1].abs()), Point::new(x[1], y[1], x[1].abs())]
    };
    // The second is sunk in the first below the cut, and the third touches it from underneath.
    let shells = [
        ([-3.0, 3.0], [-2.0, 2.0]),
        ([1.0, 2.0], [-1.5, -1.0]),
        ([-2.0, -1.0], [-3.0, -2.0]),
        ([-0.5, 0.5], [-1.0, 1.0]),
    ];
    let mut assembly = box_mesh(&shells.map(|(x, y)| block(x, y)));
    assembly.colors =
        Some(MeshColors::PerTriangle((0..48).map(|face| [(face / 12) as f32; 3]).collect()));
    let expected = |ray: &Ray| Some((5.0, if ray.origin.x.abs() < 0.5 { 3.0 } else { 0.0 }));
    cut_open(mesh(assembly)).expect(&down_at(&[-2.5, -1.5, 0.2, 1.5, 2.5]), expected);
}

#[test]
fn a_cut_has_the_vertex_colours_below_it() {
    let mut block = box_mesh(&[[Point::new(-1.0, -1.0, -1.0), Point::new(1.0, 1.0, 1.0)]]);
    block.colors =
        Some(MeshColors::PerVertex(block.positions.iter().map(|at| [at[0]; 3]).collect()));
    let slanted =
        [-0.7, 0.1, 0.6].map(|x| Ray::new([x - 4.0, 4.0, 0.0], Vector::new(1.0, -1.0, 0.0)));
    for (ray, hit) in slanted.iter().zip(&cut_open(mesh(block)).cast(&slanted)[0]) {
        assert!((f64::from(hit.unwrap().grey) - (ray.origin.x + 4.0)).abs() < 1e-4);
    }
}

#[test]
fn a_checker_runs_on_through_a_cut() {
    let mut ball = moved(sphere([0.0; 3], 3.0), [0.25, -0.5, 0.0]);
    ball.look.paint = Some(Paint::Checker { colors: [[0.0; 3], [1.0; 3]], size: 1.0 });
    let expected = |ray: &Ray| Some((5.0, (ray.origin.x - 0.25).floor().rem_euclid(2.0) as f32));
    for solid in [ball.clone(), union([ball, sphere([9.0; 3], 1.0)])] {
        cut_open(solid).expect(&down_at(&[-1.0, 0.1, 0.4, 1.5]), expected);
    }
}
