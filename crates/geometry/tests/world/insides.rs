//! Operands of a union keep their own insides.

use std::sync::Arc;

use raytile_math::Point;
use raytile_model::{Form, Interiors, Material, Object};

use crate::{
    generate::Dice,
    random::{check, seeds},
    reference::{contains, in_own_space},
};

const MATERIALS: [Material; 4] = {
    let glass = Material { glass: true, ..Material::PLAIN };
    [
        Material::PLAIN,
        Material { metallic: true, ..Material::PLAIN },
        glass,
        Material { ior: 1.3, ..glass },
    ]
};

fn give_materials(object: &mut Object, dice: &mut Dice) {
    object.look.material = (dice.below(2) == 0).then(|| dice.below(4) as u32);
    match &mut object.form {
        Form::Union(of) | Form::Intersection(of) | Form::Difference(of) => {
            of.iter_mut().for_each(|operand| give_materials(operand, dice));
        }
        Form::Instance(shape) => give_materials(Arc::make_mut(shape), dice),
        _ => {}
    }
}

/// A bit for what is opaque at a point, and one for each glass.
fn insides(object: &Object, point: Point, inherited: u32) -> u32 {
    let (own, material) =
        (in_own_space(object, point, 0.5), object.look.material.unwrap_or(inherited));
    match &object.form {
        _ if !contains(object, point, 0.5) => 0,
        Form::Union(of) => of.iter().fold(0, |all, operand| all | insides(operand, own, material)),
        Form::Intersection(of) | Form::Difference(of) => insides(&of[0], own, material),
        Form::Instance(shape) => insides(shape, own, material),
        _ => 1 << material.max(1),
    }
}

#[test]
fn a_mixed_tree_is_one_solid_for_each_inside() {
    let mut divided = 0;
    for seed in seeds() {
        let mut dice = Dice::new(seed);
        let mut whole = Object::from(Form::Union(vec![dice.moving_tree(2), dice.moving_tree(2)]));
        give_materials(&mut whole, &mut dice);
        let group = Interiors::new(&MATERIALS).divide(whole.clone());
        divided += usize::from(group.solids().len() > 1);
        let mut found = vec![0; group.solids().len()];
        for point in (0..100).map(|_| dice.point(1.5)) {
            let each = group.solids().iter().map(|solid| insides(solid, point, 0));
            assert_eq!(each.clone().sum::<u32>(), insides(&whole, point, 0), "seed {seed}");
            found.iter_mut().zip(each).for_each(|(all, bits)| *all |= bits);
        }
        for (solid, bits) in group.solids().iter().zip(found).filter(|(_, bits)| *bits != 0) {
            assert!(bits.is_power_of_two() && solid.is_see_through == (bits > 2), "seed {seed}");
        }
        let mut rays = dice.rays(4, 1.6);
        rays.retain(|ray| !contains(&group.solids()[0], ray.origin, ray.time));
        check(seed, &[group], &rays);
    }
    assert!(divided * 2 > seeds().count());
}
