//! The surfaces that take photons.
//!
//! A photon is kept where its surface is at mid-shutter, which is known for an object
//! that moves as a whole. On the others, paths find the light for themselves.

use raytile_math::{LaneMask, Lanes, Lanes3, Wide3, gather, simd::*, sin_cos_turns};
use raytile_model::Motion;

use crate::{emitters::Receiver, interaction::Interaction};

#[derive(Debug)]
pub(crate) struct Receivers {
    /// For each top-level object, up to the last that moves.
    motions: Vec<Motion>,
}

/// Hits, as they are at mid-shutter.
pub(crate) struct Points {
    /// Those that take photons.
    pub lanes: LaneMask,
    pub position: Lanes3,
    pub normal: Lanes3,
    pub shading_normal: Lanes3,
    /// When they were hit, or 0 if nothing moves.
    pub time: Lanes<f32>,
    /// How far their rays had come.
    pub distance: Lanes<f32>,
    /// The axes that they have turned about since, and how many times.
    spin: Option<(Lanes3, Lanes<f32>)>,
}

impl Receivers {
    pub(super) fn new(all: &[Motion]) -> Self {
        let mut motions = vec![Motion::default(); all.last().map_or(0, |last| last.object + 1)];
        all.iter().for_each(|motion| motions[motion.object] = *motion);
        Self { motions }
    }

    #[inline(always)]
    pub fn locate<S: Simd>(&self, simd: S, Interaction { ray, hit }: Interaction<'_>) -> Points {
        let mut points = Points {
            lanes: hit.found,
            position: hit.position,
            normal: hit.normal,
            shading_normal: hit.shading_normal,
            time: Lanes::splat(0.0),
            distance: hit.distance,
            spin: None,
        };
        if !self.motions.is_empty() {
            points.time = ray.time;
            self.rewind(simd, &hit.object, &mut points);
        }
        points
    }

    #[inline(never)]
    #[simd]
    fn rewind<S: Simd>(&self, simd: S, objects: &Lanes<u32>, points: &mut Points) {
        let [vx, vy, vz, ax, ay, az, x, y, z, rate, deforms] =
            gather(&objects.load(simd), points.lanes, |object| {
                let it = self.motions.get(object).copied().unwrap_or_default();
                let [[vx, vy, vz], [ax, ay, az], [x, y, z]] = [it.velocity, it.axis, it.center];
                [vx, vy, vz, ax, ay, az, x, y, z, it.rate, it.deforms.into()]
            });
        let (time, center) = (points.time.load(simd), Wide3 { x, y, z });
        let position = Wide3 { x: vx, y: vy, z: vz }.mul_add(-time, points.position.load(simd));
        points.lanes &= LaneMask::of(deforms.simd_eq(0.0));
        points.spin = Some((Wide3 { x: ax, y: ay, z: az }.into(), (rate * time).into()))
            .filter(|_| rate.simd_ne(0.0).any_true());
        points.position = (points.turned(position - center, -1.0) + center).into();
        points.normal = points.turned(points.normal.load(simd), -1.0).into();
        points.shading_normal = points.turned(points.shading_normal.load(simd), -1.0).into();
    }
}

impl Points {
    #[inline(always)]
    pub fn receiver<S: Simd>(&self, simd: S) -> Receiver<S> {
        let (position, normal) = (self.position.load(simd), self.shading_normal.load(simd));
        Receiver { position, normal, time: self.time.load(simd) }
    }

    /// A vector turned as the surfaces have since mid-shutter, or back if `way` is −1.
    #[inline(always)]
    pub fn turned<S: Simd>(&self, vector: Wide3<S>, way: f32) -> Wide3<S> {
        let Some((axis, turns)) = &self.spin else { return vector };
        let (axis, turns) = (axis.load(vector.x.token()), turns.load(vector.x.token()));
        let ((sin, cos), along) = (sin_cos_turns(turns * way), axis * axis.dot(vector));
        axis.cross(vector).mul_add(sin, (vector - along).mul_add(cos, along))
    }
}
