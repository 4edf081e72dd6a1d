//! Faceted balls and cones, such as OpenSCAD makes, in a time that does not grow with the facets.
//!
//! The solid lies between two round ones. Where those leave an end of its span in doubt, Newton's
//! method finds it: from a point outside, go to the plane of the facet that faces the point, until
//! the point is on that plane. The solid is convex, so no step overshoots.

use raytile_math::{LaneMask, Vec3, Wide3, angle_turns, nalgebra::Affine3, simd::*, sin_cos_turns};
use raytile_model::{Facets, Profile};

use super::{Cone, End, Span, Sphere, Window};
use crate::{
    placement::Placement,
    rays::{BareRays, Rays, nonzero},
};

/// Two or three steps are usual, and a grazing ray takes a few more.
const MOST_STEPS: usize = 24;

#[derive(Debug)]
pub struct Faceted {
    /// To a space in which the widest radius is one.
    placement: Placement,
    sides: f32,
    /// From a circle's radius through the middle of a side to the radius through its corners.
    widening: f32,
    form: Form,
}

/// With the round solids outside and inside.
#[derive(Debug)]
enum Form {
    Ball { rings: f32, offset: f32, round: [Sphere; 2] },
    Cone([Cone; 2]),
}

impl Faceted {
    /// `to_body` leads from the facets' own space, and `error` is in the body's units. `None` if
    /// that flattens the solid.
    pub fn new(
        Facets { sides, profile }: Facets,
        to_body: &Affine3<f64>,
        error: f64,
    ) -> Option<Self> {
        let half_cosine = |count: f64| libm::cos(std::f64::consts::PI / count);
        let narrowing = half_cosine(sides.into());
        let (size, middle) = match profile {
            Profile::Ball { .. } => (1.0, 0.0),
            Profile::Cone { heights, radii } => {
                (radii[0].max(radii[1]), heights[0].midpoint(heights[1]))
            }
        };
        let to_body = to_body * crate::affine::scaled_along_z(size, middle);
        let placement = Placement::new(&to_body, None, 0.0)?;
        // The inner solid keeps clear of the facets, and of any face that is flush with one.
        let gap = 1e-4 + 4.0 * error * placement.stretch();
        let form = match profile {
            Profile::Ball { rings } => {
                let offset = half_cosine(2.0 * f64::from(rings));
                let radii = [1.0 + gap, offset * narrowing - gap];
                let round =
                    radii.map(|radius| Sphere { center: [0.0; 3], radius: radius.max(0.0) as f32 });
                Form::Ball { rings: rings as f32, offset: offset as f32, round }
            }
            Profile::Cone { heights, radii } => {
                let half_height = (heights[1] - heights[0]) / 2.0 / size;
                let (radius, flare) = (
                    radii[0].midpoint(radii[1]) / size,
                    (radii[1] - radii[0]) / 2.0 / size / half_height,
                );
                let cone = |scale: f64, gap: f64| Cone {
                    center: [0.0; 3],
                    axis: [0.0, 0.0, 1.0],
                    ends: [-1.0, 1.0].map(|end| (end * (half_height - gap).max(0.0)) as f32),
                    radius: (radius * scale - gap * (1.0 + flare.abs())).max(0.0) as f32,
                    flare: (flare * scale) as f32,
                };
                Form::Cone([cone(1.0, 0.0), cone(narrowing, gap)])
            }
        };
        Some(Self { placement, sides: sides as f32, widening: narrowing.recip() as f32, form })
    }

    /// For a ball, the transform that takes the unit sphere around it.
    pub fn ball(&self) -> Option<Affine3<f64>> {
        self.placement.fixed_transform().filter(|_| matches!(self.form, Form::Ball { .. }))
    }

    /// The ends' normals mean nothing; see [`Self::normal_at`].
    #[inline(always)]
    pub fn span<S: Simd>(&self, rays: &Rays<S>, origin: Wide3<S>, window: &Window<S>) -> Span<S> {
        let own = &self.placement.enter(&BareRays { origin, ..rays.bare }, 0.0).prepare();
        let (mut span, inner) = match &self.form {
            Form::Ball { round: [outer, inner], .. } => {
                (outer.span(own, own.origin), inner.span(own, own.origin))
            }
            Form::Cone([outer, inner]) => {
                (outer.span(own, own.origin), inner.span(own, own.origin))
            }
        };
        let (first, last) =
            (span.entry.distance.max(window.from), span.exit.distance.min(window.to));
        let lanes = window.lanes & LaneMask::of(first.simd_le(last));
        if lanes.any() {
            let grazes = LaneMask::of(inner.entry.distance.simd_ge(inner.exit.distance));
            let enters = lanes & (grazes | LaneMask::of(inner.entry.distance.simd_ge(window.from)));
            let exits =
                lanes & (grazes | LaneMask::of(inner.exit.distance.simd_le(window.exits_to)));
            // The exit goes first: a ray that has just left the solid then needs no entry.
            let missed = self.refine::<S, false>(own, &mut span.exit, first, exits);
            let last = span.exit.distance.min(window.to);
            let enters = enters & !missed & LaneMask::of(first.simd_le(last));
            let missed = missed | self.refine::<S, true>(own, &mut span.entry, last, enters);
            span = span.only_where((!missed).load(rays.simd));
        }
        Span { entry: self.in_body(span.entry), exit: self.in_body(span.exit) }
    }

    /// Moves one end inwards to the facets, or until it is past `bound`. Returns the lanes that
    /// turn out to miss the solid.
    #[inline(always)]
    fn refine<S: Simd, const IS_ENTRY: bool>(
        &self,
        rays: &BareRays<S>,
        end: &mut End<S>,
        bound: f32x16<S>,
        mut lanes: LaneMask,
    ) -> LaneMask {
        let (inwards, mut missed) = (if IS_ENTRY { 1.0 } else { -1.0 }, LaneMask::NONE);
        for _ in 0..MOST_STEPS {
            if lanes.is_empty() {
                break;
            }
            let point = rays.at(end.distance);
            let facet = self.facing(point);
            let Facet { normal, offset, .. } = facet;
            let n_dot_d = nonzero(normal.dot(rays.direction));
            let distance = (offset - normal.dot(rays.origin)) / n_dot_d;
            let is_facing = LaneMask::of((n_dot_d * inwards).simd_lt(0.0));
            let is_ahead = LaneMask::of(((distance - end.distance) * inwards).simd_gt(0.0));
            // A ray that is outside a facet and heads away from it never gets in.
            let is_outside =
                (normal.dot(point) - offset).simd_gt(rays.position_error(end.distance, 0.0));
            missed |= lanes & !is_facing & LaneMask::of(is_outside);
            lanes &= is_facing & is_ahead;
            *end = End::select(lanes.load(rays.simd), End { distance, n_dot_d, normal }, *end);
            lanes &= LaneMask::of(((bound - distance) * inwards).simd_ge(0.0));
            lanes &= !self.holds(&facet, rays.at(distance));
        }
        missed
    }

    /// The facet that each point is most in front of.
    #[inline(always)]
    fn facing<S: Simd>(&self, point: Wide3<S>) -> Facet<S> {
        let side = (angle_turns(point.y, point.x) * self.sides).floor() + 0.5;
        let (y, x) = sin_cos_turns(side * self.sides.recip());
        let (heading, one) =
            ([x * self.widening, y * self.widening], f32x16::splat(x.token(), 1.0));
        let (outwards, upwards, offset) = match &self.form {
            Form::Ball { rings, offset, .. } => {
                let radius = point.x.mul_add(heading[0], point.y * heading[1]);
                let band = (angle_turns(radius, point.z) * (2.0 * rings)).round_ties_even();
                let (sine, cosine) = sin_cos_turns(band * (0.5 / rings));
                (sine, cosine, *offset)
            }
            Form::Cone([outer, _]) => {
                let scale = (1.0 + outer.flare * outer.flare).sqrt().recip();
                (one * scale, one * (-outer.flare * scale), outer.radius * scale)
            }
        };
        let normal = Vec3 { x: heading[0] * outwards, y: heading[1] * outwards, z: upwards };
        Facet { heading, normal, offset }
    }

    /// Which points of facets' planes are within the facets.
    #[inline(always)]
    fn holds<S: Simd>(&self, facet: &Facet<S>, Vec3 { x, y, z }: Wide3<S>) -> LaneMask {
        let radius = x.mul_add(facet.heading[0], y * facet.heading[1]);
        let mut is_within = (radius * radius.abs()).simd_ge(x.mul_add(x, y * y));
        if let Form::Ball { .. } = self.form {
            is_within &= radius.mul_add(radius, z * z).simd_le(1.0);
        }
        LaneMask::of(is_within)
    }

    /// The normal at points of the surface.
    #[inline(always)]
    pub fn normal_at<S: Simd>(&self, point: Wide3<S>, time: f32x16<S>) -> Wide3<S> {
        let point = self.placement.point_in_body(point, time);
        let Facet { mut normal, offset, .. } = self.facing(point);
        if let Form::Cone([outer, _]) = &self.form {
            let is_on_end = (point.z.abs() - outer.ends[1]).simd_gt(normal.dot(point) - offset);
            let along = Wide3::splat(time.token(), outer.axis)
                * f32x16::splat(time.token(), 1.0).copysign(point.z);
            normal = Vec3::select(is_on_end, along, normal);
        }
        self.placement.normal_in_parent(normal, time)
    }

    /// The `n_dot_d` in the body's space is at least this, so the error that it gives is safe.
    #[inline(always)]
    fn in_body<S: Simd>(&self, end: End<S>) -> End<S> {
        End {
            n_dot_d: end.n_dot_d * (self.placement.stretch() as f32 * self.widening).recip(),
            ..end
        }
    }
}

struct Facet<S: Simd> {
    /// A point's x and y along this are the radius of the polygon that it is on.
    heading: [f32x16<S>; 2],
    /// Of a length between one and the widening.
    normal: Wide3<S>,
    offset: f32,
}
