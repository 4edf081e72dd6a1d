//! Convex solids, which a ray is inside of for one span.

use raytile_math::{Wide3, simd::*};

use super::{Cone, Cuboid, Faceted, Polytope, Span, Sphere, VastSphere, Window};
use crate::rays::Rays;

#[derive(Debug)]
pub enum Convex {
    Sphere(Sphere),
    VastSphere(VastSphere),
    Cuboid(Cuboid),
    Cone(Cone),
    Polytope(Polytope),
    Faceted(Box<Faceted>),
}

impl Convex {
    #[inline(always)]
    pub fn span<S: Simd>(&self, rays: &Rays<S>, origin: Wide3<S>, window: &Window<S>) -> Span<S> {
        match self {
            Self::Sphere(sphere) => sphere.span(rays, origin),
            Self::VastSphere(vast_sphere) => vast_sphere.span(rays, origin),
            Self::Cuboid(cuboid) => cuboid.span(rays, origin),
            Self::Cone(cone) => cone.span(rays, origin),
            Self::Polytope(polytope) => polytope.span(rays, origin, window),
            Self::Faceted(faceted) => faceted.span(rays, origin, window),
        }
    }
}
