//! The truth, by brute force in `f64`: cut the ray wherever it meets any leaf's surface, and ask
//! of each piece's midpoint whether it is inside.

use raytile_math::{
    Point, Vector,
    nalgebra::{Matrix3, Quaternion, Rotation3, Unit},
};
use raytile_model::{Ellipsoid, Form, Mesh, Object, Particles};

use crate::tester::Ray;

/// Cuts closer than this are the same cut.
const SAME: f64 = 1e-9;
/// Cuts closer than this, but not the same, are more than `f32` can be asked to tell apart.
const UNCLEAR: f64 = 2e-3;
const END: f64 = 1e3;

pub enum Truth {
    Miss,
    Hit { distance: f64, is_leaving: bool },
    Unclear,
}

pub fn first_surface(objects: &[Object], ray: &Ray) -> Truth {
    let mut nearest = Truth::Miss;
    let mut limit = ray.far.min(END);
    for object in objects.iter().flat_map(Object::solids) {
        let mut cuts = vec![0.0, limit];
        add_cuts(object, ray.origin, ray.direction, ray.time, &mut cuts);
        cuts.retain(|cut| (-UNCLEAR..=limit + UNCLEAR).contains(cut));
        cuts.sort_by(f64::total_cmp);
        cuts.dedup_by(|a, b| *a - *b < SAME);
        let mut was_inside = None;
        for (index, piece) in cuts.windows(2).enumerate() {
            if piece[1] - piece[0] < UNCLEAR {
                return Truth::Unclear;
            }
            let is_inside = contains(object, ray.at((piece[0] + piece[1]) / 2.0), ray.time);
            if was_inside.replace(is_inside) == Some(!is_inside) {
                limit = cuts[index];
                nearest = Truth::Hit { distance: limit, is_leaving: !is_inside };
                break;
            }
        }
    }
    if matches!(nearest, Truth::Miss) && ray.far > END { far_away(objects, ray) } else { nearest }
}

/// A half-space may yet be met beyond the end.
fn far_away(objects: &[Object], ray: &Ray) -> Truth {
    let changes =
        |object| contains(object, ray.at(END), ray.time) != contains(object, ray.at(1e9), ray.time);
    if objects.iter().flat_map(Object::solids).any(changes) { Truth::Unclear } else { Truth::Miss }
}

pub fn in_own_space(object: &Object, mut point: Point, time: f64) -> Point {
    point -= object.velocity * time;
    if let Some(spin) = object.spin {
        let back = Rotation3::from_axis_angle(
            &Unit::new_normalize(spin.axis),
            -(spin.rate * time).to_radians(),
        );
        point = spin.center + back * (point - spin.center);
    }
    object.transform.inverse_transform_point(&point)
}

pub fn contains(object: &Object, point: Point, time: f64) -> bool {
    let p = in_own_space(object, point, time);
    let inside = |operand| contains(operand, p, time);
    match &object.form {
        Form::Sphere { center, radius } => (p - center).norm() < *radius,
        Form::Box { min, max } => *min < p && p < *max,
        Form::Cone { from, to, radii } => {
            let along = (p - from).dot(&(to - from)) / (to - from).norm_squared();
            (0.0..1.0).contains(&along)
                && (p - from.lerp(to, along)).norm() < radii[0] + along * (radii[1] - radii[0])
        }
        Form::Torus { center, axis, major, minor } => {
            let height = (p - center).dot(&axis.normalize());
            ((p - center).cross(&axis.normalize()).norm() - major).hypot(height) < *minor
        }
        Form::HalfSpace { point, normal } => (p - point).dot(normal) < 0.0,
        Form::Mesh(mesh) => {
            triangles(mesh).map(|corners| solid_angle(corners, p)).sum::<f64>().abs() > 6.0
        }
        Form::Particles(particles) => {
            let in_stick = |stick: Stick| (p - stick.nearest(p).1).norm() < stick.radius;
            ellipsoids(particles, time)
                .any(|(center, squeeze)| (squeeze * (p - center)).norm() < 1.0)
                || sticks(particles, time).any(in_stick)
        }
        Form::Instance(shared) => inside(shared),
        Form::Union(operands) => operands.iter().any(inside),
        Form::Intersection(operands) => operands.iter().all(inside),
        Form::Difference(operands) => inside(&operands[0]) && !operands[1..].iter().any(inside),
        Form::Group(_) | Form::Plane { .. } | Form::Triangle(_) | Form::Custom(_) => {
            unimplemented!("not a built-in solid")
        }
    }
}

fn add_cuts(object: &Object, origin: Point, direction: Vector, time: f64, cuts: &mut Vec<f64>) {
    let o = in_own_space(object, origin, time);
    let d = in_own_space(object, origin + direction, time) - o;
    let plane = |point: Point, normal: Vector| (point - o).dot(&normal) / d.dot(&normal);
    let ball = |center: Point, radius: f64| {
        roots(|t| (o + d * t - center).norm_squared() - radius * radius)
    };
    match &object.form {
        Form::Sphere { center, radius } => cuts.extend(ball(*center, *radius)),
        Form::Box { min, max } => {
            let faces = (0..6).map(|i| plane([*min, *max][i / 3], Vector::ith(i % 3, 1.0)));
            let outside = |p: Point| (min - p).sup(&(p - max)).max();
            cuts.extend(faces.filter(|&t| outside(o + d * t) < UNCLEAR));
        }
        Form::Cone { from, to, radii } => {
            let along = |t: f64| (o + d * t - from).dot(&(to - from)) / (to - from).norm_squared();
            let from_axis = |t: f64, along: f64| (o + d * t - from.lerp(to, along)).norm();
            let radius = |t: f64| radii[0] + along(t) * (radii[1] - radii[0]);
            let sides = roots(|t| from_axis(t, along(t)).powi(2) - radius(t).powi(2));
            let all = [plane(*from, to - from), plane(*to, to - from), sides[0], sides[1]];
            let reach = radii[0].max(radii[1]) + UNCLEAR;
            cuts.extend(
                all.into_iter().filter(|&t| from_axis(t, along(t).clamp(0.0, 1.0)) < reach),
            );
        }
        Form::Torus { center, major, minor, .. } => {
            let [from, to] = ball(*center, major + minor + 0.01);
            let inside = |t: f64| contains(object, origin + direction * t, time);
            let steps: Vec<f64> =
                (0..=1000).map(|i| from + (to - from) * f64::from(i) / 1000.0).collect();
            for step in
                steps.windows(2).filter(|step| from < to && inside(step[0]) != inside(step[1]))
            {
                let halve = |[a, b]: [f64; 2], _| {
                    if inside(a.midpoint(b)) == inside(a) {
                        [a.midpoint(b), b]
                    } else {
                        [a, a.midpoint(b)]
                    }
                };
                cuts.push((0..30).fold([step[0], step[1]], halve)[0]);
            }
        }
        Form::HalfSpace { point, normal } => cuts.push(plane(*point, *normal)),
        Form::Mesh(mesh) => {
            cuts.extend(triangles(mesh).filter_map(|corners| cross_triangle(corners, o, d)))
        }
        Form::Particles(particles) => {
            for (center, squeeze) in ellipsoids(particles, time) {
                cuts.extend(roots(|t| (squeeze * (o + d * t - center)).norm_squared() - 1.0));
            }
            for stick @ Stick { ends: [from, to], radius, .. } in sticks(particles, time) {
                let axis = (to - from).normalize();
                let side =
                    roots(|t| (o + d * t - from).cross(&axis).norm_squared() - radius * radius);
                let is_on = |t: &f64| {
                    ((o + d * *t - stick.nearest(o + d * *t).1).norm() - radius).abs() < 1e-7
                };
                cuts.extend(
                    [side, ball(from, radius), ball(to, radius)].concat().into_iter().filter(is_on),
                );
            }
        }
        Form::Instance(shared) => add_cuts(shared, o, d, time, cuts),
        Form::Union(operands) | Form::Intersection(operands) | Form::Difference(operands) => {
            operands.iter().for_each(|operand| add_cuts(operand, o, d, time, cuts));
        }
        Form::Group(_) | Form::Plane { .. } | Form::Triangle(_) | Form::Custom(_) => {
            unimplemented!("not a built-in solid")
        }
    }
}

/// The roots of a quadratic; NaN if it has none.
pub fn roots(f: impl Fn(f64) -> f64) -> [f64; 2] {
    let (a, b, c) = ((f(1.0) + f(-1.0)) / 2.0 - f(0.0), (f(1.0) - f(-1.0)) / 2.0, f(0.0));
    [-1.0, 1.0].map(|sign| (-b + sign * (b * b - 4.0 * a * c).sqrt()) / (2.0 * a))
}

pub fn triangles(mesh: &Mesh) -> impl Iterator<Item = [Point; 3]> {
    mesh.triangles.iter().map(|face| {
        face.map(|i| Point::from(mesh.positions[i as usize].map(f64::from)) + mesh.offset)
    })
}

pub fn cross_triangle([a, b, c]: [Point; 3], origin: Point, direction: Vector) -> Option<f64> {
    let sides =
        [(a, b), (b, c), (c, a)].map(|(p, q)| (p - origin).cross(&(q - origin)).dot(&direction));
    let normal = (b - a).cross(&(c - a));
    (sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0))
        .then(|| (a - origin).dot(&normal) / direction.dot(&normal))
}

pub fn balls(particles: &Particles, time: f64) -> impl Iterator<Item = (Point, f64)> {
    (0..particles.centers.len()).map(move |i| {
        let velocity = particles.velocities.as_ref().map_or([0.0; 3], |all| all[i].map(f64::from));
        let center = Point::from(particles.centers[i].map(f64::from)) + particles.offset;
        (center + Vector::from(velocity) * (time - particles.epoch), f64::from(particles.radii[i]))
    })
}

/// Each particle's centre, and the map from around that to the unit ball.
fn ellipsoids(particles: &Particles, time: f64) -> impl Iterator<Item = (Point, Matrix3<f64>)> {
    balls(particles, time).enumerate().map(|(i, (center, radius))| {
        let shape = particles.ellipsoids.as_ref().map_or(Ellipsoid::SPHERE, |all| all[i]);
        let turn = Unit::new_normalize(Quaternion::from(shape.orientation.map(f64::from)));
        let squeeze = Vector::from(shape.shares.map(|share| 1.0 / (f64::from(share) * radius)));
        (center, Matrix3::from_diagonal(&squeeze) * turn.inverse().to_rotation_matrix())
    })
}

#[derive(Clone, Copy)]
pub struct Stick {
    pub ends: [Point; 2],
    pub particles: [u32; 2],
    pub radius: f64,
}

impl Stick {
    /// The point of the axis that is nearest another, as a share of the way and as itself.
    pub fn nearest(&self, point: Point) -> (f64, Point) {
        let [from, to] = self.ends;
        let share = (point - from).dot(&(to - from)) / (to - from).norm_squared().max(1e-300);
        (share, from.lerp(&to, share.clamp(0.0, 1.0)))
    }
}

pub fn sticks(particles: &Particles, time: f64) -> impl Iterator<Item = Stick> {
    particles.bonds.iter().flat_map(move |bonds| {
        let centers: Vec<Point> = balls(particles, time).map(|(center, _)| center).collect();
        let stick = |ends, particles| Stick { ends, particles, radius: bonds.radius.into() };
        let pairs =
            bonds.pairs.iter().map(|&pair| stick(pair.map(|end| centers[end as usize]), pair));
        let halves = bonds.halves.iter().map(|half| {
            let travel = Vector::from(half.velocity.map(f64::from)) * (time - particles.epoch);
            let tip = Point::from(half.tip.map(f64::from)) + particles.offset + travel;
            stick([centers[half.particle as usize], tip], [half.particle; 2])
        });
        pairs.chain(halves).collect::<Vec<_>>()
    })
}

/// Van Oosterom and Strackee's formula.
fn solid_angle(corners: [Point; 3], point: Point) -> f64 {
    let [a, b, c] = corners.map(|corner| (corner - point).normalize());
    2.0 * a.dot(&b.cross(&c)).atan2(1.0 + a.dot(&b) + b.dot(&c) + c.dot(&a))
}
