//! The ellipsoids of a particle set. Each is a sphere in a space of its own.

use std::{array, sync::Arc};

use rayon::prelude::*;
use raytile_math::{LaneMask, Lanes, Vec3, Wide3, gather, nalgebra::RowVector3, simd::*};
use raytile_model::{Ellipsoid, Particles, corners_from};

use super::{Grains, Hits, Spheres, Tree, tree::column};
use crate::{
    bvh::{Frustum, Payload, WIDTH},
    lines::{Line, Pick},
    rays::{BareRays, Rays, TINY},
    shapes::Chord,
};

#[derive(Debug)]
pub struct Ellipsoids {
    /// Those around the ellipsoids.
    pub spheres: Spheres,
    /// For each leaf, the rows of the matrices that stretch each ellipsoid into its sphere.
    stretches: Vec<[[Lanes<f32>; 3]; 3]>,
}

impl Ellipsoids {
    pub fn build(particles: Arc<Particles>, shutter: [f64; 2]) -> Self {
        let shapes = particles.ellipsoids.as_deref().unwrap_or_default();
        let reach = |shape: &Ellipsoid| -> [f32; 3] {
            let axes = shape.axes();
            array::from_fn(|row| {
                axes.row(row).component_mul(&RowVector3::from(shape.shares)).norm()
            })
        };
        let reaches: Vec<_> = shapes.par_iter().with_min_len(1 << 12).map(reach).collect();
        let spheres = Spheres::around(Arc::clone(&particles), shutter, move |index| reaches[index]);
        let stretches = spheres.tree.pack(|index| {
            let (axes, shares) = (shapes[index].axes(), shapes[index].shares);
            array::from_fn(|axis| (axes.column(axis) / shares[axis]).into())
        });
        Self { spheres, stretches }
    }

    pub fn bytes(&self) -> usize {
        self.spheres.bytes() + size_of_val(&self.stretches[..])
    }

    /// The ellipsoid in each lane's slot, at its ray's time.
    #[inline(always)]
    fn gather<S: Simd>(&self, time: f32x16<S>, slots: &u32x16<S>, lanes: LaneMask) -> Picked<S> {
        let (center, radius) = self.spheres.gather(time, slots, lanes);
        let stretch = corners_from(gather(
            slots,
            lanes,
            #[inline(always)]
            |slot| column(self.stretches[slot / WIDTH].as_flattened(), slot),
        ));
        Picked { center, radius, stretch }
    }

    /// How lines pass the picked ellipsoids of a leaf, measured along their major axis.
    #[inline(always)]
    fn chord<S: Simd>(&self, line: &Line<S>, leaf: usize, columns: Pick) -> Chord<f32x16<S>> {
        let (center, radius) = self.spheres.pick(leaf, columns, line.axes, line.time);
        let (simd, [a, b, c]) = (radius.token(), &self.stretches[leaf]);
        let stretch = [
            columns.vector(simd, a, line.axes),
            columns.vector(simd, b, line.axes),
            columns.vector(simd, c, line.axes),
        ];
        Picked { center, radius, stretch }.chord(
            line.origin,
            line.direction(),
            line.inverse_length_squared,
        )
    }
}

/// An ellipsoid for each lane.
struct Picked<S: Simd> {
    center: Wide3<S>,
    radius: f32x16<S>,
    stretch: [Wide3<S>; 3],
}

impl<S: Simd> Picked<S> {
    #[inline(always)]
    fn stretched(&self, vector: Wide3<S>) -> Wide3<S> {
        let [a, b, c] = self.stretch;
        Vec3 { x: a.dot(vector), y: b.dot(vector), z: c.dot(vector) }
    }

    #[inline(always)]
    fn chord(
        &self,
        origin: Wide3<S>,
        direction: Wide3<S>,
        inverse_length_squared: f32x16<S>,
    ) -> Chord<f32x16<S>> {
        // From where the line is nearest, so that no long way to there has its error stretched.
        let near = Chord::new(origin - self.center, direction, inverse_length_squared, self.radius);
        let direction = self.stretched(direction);
        let inverse = direction.dot(direction).max(TINY * TINY).recip();
        let chord = Chord::new(self.stretched(near.nearest), direction, inverse, self.radius);
        Chord { middle: near.middle + chord.middle, ..chord }
    }

    /// Points outwards where rays have come so far.
    #[inline(always)]
    fn gradient(&self, rays: &BareRays<S>, distance: f32x16<S>) -> Wide3<S> {
        let on_sphere = self.stretched(rays.direction.mul_add(distance, rays.origin - self.center));
        let [a, b, c] = self.stretch;
        a.mul_add(on_sphere.x, b.mul_add(on_sphere.y, c * on_sphere.z))
    }
}

impl Grains for Ellipsoids {
    #[inline(always)]
    fn particles(&self) -> &Particles {
        &self.spheres.particles
    }

    #[inline(always)]
    fn tree(&self) -> &Tree {
        &self.spheres.tree
    }

    #[inline(always)]
    fn payload(&self) -> Payload<'_> {
        Payload::of(&self.stretches)
    }

    #[inline(always)]
    fn touched<S: Simd>(&self, simd: S, frustum: &Frustum, leaf: usize) -> LaneMask {
        self.spheres.touched(simd, frustum, leaf)
    }

    #[inline(always)]
    fn may_cross<S: Simd>(&self, line: &Line<S>, leaf: usize) -> mask32x16<S> {
        self.chord(line, leaf, Pick::All).may_lie_ahead(line)
    }

    #[inline(always)]
    fn span<S: Simd>(
        &self,
        line: &Line<S>,
        leaf: usize,
        columns: Pick,
    ) -> ([f32x16<S>; 2], mask32x16<S>) {
        self.chord(line, leaf, columns).along(line)
    }

    #[inline(always)]
    fn ends<S: Simd>(&self, rays: &Rays<S>, slots: &u32x16<S>, lanes: LaneMask) -> [f32x16<S>; 2] {
        self.gather(rays.time, slots, lanes)
            .chord(rays.origin, rays.direction, rays.inverse_length_squared)
            .ends()
    }

    #[inline(always)]
    fn normal<S: Simd>(
        &self,
        rays: &BareRays<S>,
        hits: &Hits<S>,
        lanes: LaneMask,
    ) -> (Wide3<S>, f32x16<S>) {
        let gradient = self.gather(rays.time, &hits.slot, lanes).gradient(rays, hits.distance);
        (gradient, gradient.length())
    }

    /// Half the divergence of the unit normal.
    #[inline(always)]
    fn curvature<S: Simd>(&self, rays: &BareRays<S>, hits: &Hits<S>, lanes: LaneMask) -> f32x16<S> {
        let picked = self.gather(rays.time, &hits.slot, lanes);
        let (gradient, [a, b, c]) = (picked.gradient(rays, hits.distance), picked.stretch);
        let normal = picked.stretched(gradient.normalize());
        (a.dot(a) + b.dot(b) + c.dot(c) - normal.dot(normal)) * 0.5 / gradient.length()
    }
}
