//! Seeded random objects and rays.

use std::sync::Arc;

use rand_xoshiro::{
    Xoshiro256PlusPlus,
    rand_core::{Rng, SeedableRng},
};
use raytile_math::{
    LANES, Point, Vector,
    nalgebra::{Affine3, Matrix4, Rotation3},
};
use raytile_model::{Form, Object, Particles, Spin};

use crate::{objects::*, tester::Ray};

pub struct Dice(Xoshiro256PlusPlus);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * (self.0.next_u64() >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub fn below(&mut self, count: u64) -> u64 {
        self.0.next_u64() % count
    }

    pub fn vector(&mut self, reach: f64) -> Vector {
        Vector::from_fn(|_, _| self.between(-reach, reach))
    }

    pub fn point(&mut self, reach: f64) -> Point {
        self.vector(reach).into()
    }

    /// Packets that range from nearly one ray to rays with nothing in common.
    pub fn rays(&mut self, packets: usize, reach: f64) -> Vec<Ray> {
        let mut rays = Vec::new();
        for _ in 0..packets {
            let (from, to) = (self.point(2.5 * reach), self.point(0.6 * reach));
            let spread = reach * [0.003, 0.03, 0.3, 2.0][self.below(4) as usize];
            let far =
                if self.below(3) == 0 { self.between(1.0, 4.0) * reach } else { f64::INFINITY };
            for _ in 0..LANES {
                let origin = from + self.vector(spread);
                let ray = Ray::new(origin, to + self.vector(spread) - origin);
                rays.push(Ray { time: self.between(0.0, 1.0), far, ..ray });
            }
        }
        rays
    }

    pub fn particles(&mut self, count: usize, radius: f64, speed: f64) -> Particles {
        Particles {
            centers: (0..count).map(|_| self.vector(1.0).cast::<f32>().into()).collect(),
            radii: (0..count).map(|_| self.between(0.3 * radius, radius) as f32).collect(),
            velocities: (speed > 0.0)
                .then(|| (0..count).map(|_| self.vector(speed).cast::<f32>().into()).collect()),
            ..Particles::default()
        }
    }

    fn boolean(&mut self, depth: u32, operand: fn(&mut Self, u32) -> Object) -> Object {
        let kind = self.below(7);
        let is_long = kind >= 2 && depth == 1 && self.below(3) == 0;
        // Twelve operands are listed, and twenty get a tree.
        let count = if is_long { [12, 20] } else { [2, 3] }[self.below(2) as usize];
        let mut operands: Vec<_> = (0..count).map(|_| operand(self, depth - 1)).collect();
        match kind {
            0 | 1 => Form::Intersection(operands),
            2 | 3 => Form::Union(operands),
            4 | 5 => Form::Difference(operands),
            _ => Form::Instance(Arc::new(operands.remove(0))),
        }
        .into()
    }

    /// A tree of every kind of solid, transformed and moving at every level.
    pub fn moving_tree(&mut self, depth: u32) -> Object {
        let (center, size) = (self.point(0.8), self.between(0.4, 1.2));
        let (axis, half) = (self.vector(1.0), self.vector(0.8).abs().add_scalar(0.1));
        let mut object = match self.below(9) {
            _ if depth > 0 && self.below(5) > 0 => self.boolean(depth, Self::moving_tree),
            0 => sphere(center.into(), size),
            1 => cuboid((center - half).into(), (center + half).into()),
            2 => cylinder((center - axis).into(), (center + axis).into(), size / 2.0),
            3 => Form::Cone {
                from: center - axis,
                to: center + axis,
                radii: [size, self.below(2) as f64 * 0.3],
            }
            .into(),
            4 => Form::Torus { center, axis, major: size, minor: self.between(0.1, 0.6) }.into(),
            5 => half_space(center.into(), axis.into()),
            6 => mesh(octahedron()),
            7 => mesh(star(2, |d| size + 0.3 * (5.0 * d.dot(&axis)).sin())),
            _ => Form::Particles(Arc::new(self.particles(20, 0.6, 0.3))).into(),
        };
        if self.below(2) == 0 {
            let scale =
                if self.below(2) == 0 { Vector::repeat(size + 0.3) } else { half.add_scalar(0.4) };
            let mirror = Vector::new([1.0, -1.0][self.below(2) as usize], 1.0, 1.0);
            let linear = Rotation3::new(self.vector(3.0)).to_homogeneous()
                * Matrix4::new_nonuniform_scaling(&scale.component_mul(&mirror));
            object.transform =
                Affine3::from_matrix_unchecked(linear.append_translation(&self.vector(0.4)));
        }
        if self.below(3) == 0 {
            object.velocity = self.vector(0.8);
        }
        if self.below(6) == 0 {
            object.spin = Some(Spin {
                axis: self.vector(1.0),
                center: self.point(0.5),
                rate: self.vector(30.0).x.powi(3) / 20.0,
            });
        }
        object
    }

    fn grid_box(&mut self) -> [Point; 2] {
        let min = Point::from([0; 3].map(|_| self.below(3) as f64 - 2.0));
        [min, min + Vector::from_fn(|_, _| 1.0 + self.below(3) as f64)]
    }

    /// A tree whose operands sit on the integer grid, so that faces often coincide.
    pub fn grid_tree(&mut self, depth: u32) -> Object {
        let [min, max] = self.grid_box();
        let axis = Vector::ith(self.below(3) as usize, [1.0, -1.0][self.below(2) as usize]);
        let object = match self.below(8) {
            _ if depth > 0 && self.below(5) > 0 => self.boolean(depth, Self::grid_tree),
            0 => sphere((min / 2.0).map(f64::trunc).into(), 1.0 + self.below(2) as f64),
            1 => cylinder(min.into(), (min + axis * 2.0).into(), 1.0 + self.below(2) as f64),
            2 => half_space(min.into(), axis.into()),
            3 => mesh(box_mesh(&[[min, max]])),
            4 => mesh(box_mesh(&[[min, max], self.grid_box()])),
            _ => cuboid(min.into(), max.into()),
        };
        let shift = self.below(2) as f64;
        moved(object, (axis * shift).into())
    }
}
