//! Limits, and how memory grows.

use std::sync::Arc;

use raytile_geometry::{BuildCache, BuildError, World};
use raytile_model::{Form, MAX_DEPTH, Object};

use crate::{
    objects::*,
    tester::{Ray, SHUTTER, Tester},
};

fn refusal(objects: &[Object]) -> Option<BuildError> {
    World::build(objects, SHUTTER, &mut BuildCache::default()).err()
}

/// Alternating booleans that cannot be flattened, around a unit sphere that they leave whole.
fn nested(depth: usize) -> Object {
    (0..depth).fold(sphere([0.0; 3], 1.0), |inner, level| match level % 3 {
        0 => union([inner, sphere([0.0; 3], 0.5)]),
        1 => intersection([inner, sphere([0.0; 3], 2.0)]),
        _ => instance(&Arc::new(inner)),
    })
}

#[test]
fn nesting_works_up_to_the_limit() {
    let deep = std::thread::Builder::new().stack_size(8 << 20).spawn(|| {
        let tester = Tester::new(&[nested(MAX_DEPTH)]);
        for (z, distance) in [(3.0, 2.0), (0.0, 1.0)] {
            tester.expect(&[Ray::new([0.0, 0.0, z], [0.0, 0.0, -1.0])], |_| Some((distance, 0.8)));
        }
        assert_eq!(refusal(&[nested(MAX_DEPTH + 1)]), Some(BuildError::TooDeep));
    });
    deep.unwrap().join().unwrap();
}

#[test]
fn forty_doublings_are_refused() {
    let doubled = |shape: Arc<Object>, _| {
        Arc::new(union([instance(&shape), moved(instance(&shape), [1.0; 3])]))
    };
    let tower = (0..40).fold(Arc::new(sphere([0.0; 3], 1.0)), doubled);
    assert_eq!(refusal(&[instance(&tower)]), Some(BuildError::TooManyPrimitives));
}

#[test]
fn an_object_out_of_all_proportion_is_refused() {
    let objects = [0.0, 1.0, 1e30].map(|x| sphere([x, 0.0, 0.0], 1.0));
    assert_eq!(refusal(&objects), Some(BuildError::OutOfRange));
}

#[test]
fn memory_is_linear_in_a_tree_of_paired_cutters() {
    let bytes = |pairs: u32| {
        let pair = |i| {
            let x = f64::from(i) / f64::from(pairs);
            intersection([sphere([x, 1.0, 0.5], 0.2), cylinder([x, 0.0, 0.5], [x, 2.0, 0.5], 0.1)])
        };
        let operands = std::iter::once(cuboid([0.0; 3], [1.0; 3])).chain((0..pairs).map(pair));
        let tester = Tester::new(&[Form::Difference(operands.collect()).into()]);
        tester.expect(&[Ray::new([0.5, 2.0, 0.5], [0.0, -1.0, 0.0])], |_| Some((1.2, 0.8)));
        tester.0.summary().bytes
    };
    assert!(bytes(30) < 20_000 && bytes(300) <= 10 * bytes(30));
}

#[test]
fn instances_share_their_mesh() {
    let shape = Arc::new(mesh(star(5, |_| 1.0)));
    let copies = |count: u32| {
        (0..count)
            .map(|i| moved(instance(&shape), [3.0 * f64::from(i), 0.0, 0.0]))
            .collect::<Vec<_>>()
    };
    let (one, many) = (Tester::new(&copies(1)), Tester::new(&copies(1000)));
    assert_eq!(many.0.summary().triangles, 1000 * one.0.summary().triangles);
    assert!(many.0.summary().bytes < 2 * one.0.summary().bytes);
    many.expect(&[Ray::new([600.0, 0.0, 3.0], [0.0, 0.0, -1.0])], |_| Some((2.0, 0.8)));
}
