//! Frames that take over the still objects of another.

use raytile_geometry::{BuildCache, SceneryCache, World};
use raytile_model::Object;

use crate::{
    generate::Dice,
    objects::*,
    random::check,
    tester::{Ray, SHUTTER, Tester},
};

/// Every fiftieth bead moves.
fn beads(dice: &mut Dice) -> Vec<Object> {
    let bead = |index: u32| {
        let bead = painted(sphere(dice.point(1.0).into(), 0.06), index as f32 / 2000.0);
        if index.is_multiple_of(50) { Object { velocity: dice.vector(0.3), ..bead } } else { bead }
    };
    (0..1500).map(bead).collect()
}

#[test]
fn a_frame_is_the_same_whichever_came_before() {
    let mut dice = Dice::new(0);
    let (objects, rays) = (beads(&mut dice), dice.rays(64, 1.0));
    let (mut kept, mut cache) = (SceneryCache::default(), BuildCache::default());
    for shutter in [[3.0, 3.5], SHUTTER, [1e5, 1e5], [-2.0, -1.0]] {
        let later = World::build_frame(&objects, shutter, None, &mut kept, &mut cache).unwrap();
        let alone = World::build(&objects, shutter, &mut BuildCache::default()).unwrap();
        assert_eq!(later.summary(), alone.summary());
        let still: Vec<_> = rays.iter().map(|&ray| Ray { time: 0.5, ..ray }).collect();
        assert_eq!(Tester(later).cast(&still), Tester(alone).cast(&still));
    }
}

#[test]
fn still_and_moving_objects_hide_one_another() {
    let mut dice = Dice::new(1);
    assert!(check(1, &beads(&mut dice), &dice.rays(32, 1.0)) > 200);
}

#[test]
fn the_earlier_object_wins_a_tie_whichever_moves() {
    let mut dice = Dice::new(2);
    let slab = |grey| painted(cuboid([-9.0, 2.0, -9.0], [9.0, 3.0, 9.0]), grey);
    let sliding = |grey| Object { velocity: [1.0, 0.0, 0.0].into(), ..slab(grey) };
    for pair in [[slab(0.1), sliding(0.2)], [sliding(0.1), slab(0.2)]] {
        let tester = Tester::new(&[beads(&mut dice), pair.into()].concat());
        tester.expect(&[Ray::new([0.0, 5.0, 0.0], [0.0, -1.0, 0.0])], |_| Some((2.0, 0.1)));
    }
}
