//! What lies behind every one of some planes.
//!
//! A rounded box has a hundred planes, nearly all of which only take a little off an edge or a
//! corner of its bounds. They are kept in *chamfers*, which a packet passes by with one box test.

use std::{collections::BTreeMap, ops::Range};

use raytile_math::{Aabb, LaneMask, Vec3, Vector, Wide3, simd::*};

use super::{Cuboid, Plane, Span, Window};
use crate::{
    bounds::{clipped, padded},
    bvh::Bounds,
    rays::{BareRays, Rays},
};

/// With no more planes than this, testing them all is quickest.
const FEW_PLANES: usize = 12;

#[derive(Debug)]
pub struct Polytope {
    /// Those of no chamfer come first.
    planes: Box<[Plane]>,
    chamfered: Option<Box<Chamfered>>,
}

#[derive(Debug)]
struct Chamfered {
    bounds: Cuboid,
    chamfers: Vec<Chamfer>,
}

/// Planes that face the same corner or edge of the bounds.
#[derive(Debug)]
struct Chamfer {
    planes: Range<usize>,
    /// Around what they cut off.
    corners: [[f32; 3]; 2],
}

impl Polytope {
    /// With one plane, a half-space.
    pub fn new(planes: impl IntoIterator<Item = Plane>) -> Self {
        Self { planes: planes.into_iter().collect(), chamfered: None }
    }

    /// A solid within `bounds`, whose planes may be off by up to `error`.
    pub fn within(planes: Vec<Plane>, bounds: Aabb, error: f64) -> Self {
        if planes.len() <= FEW_PLANES {
            return Self::new(planes);
        }
        let mut by_heading: BTreeMap<[i8; 3], Vec<Plane>> = BTreeMap::new();
        for plane in planes {
            let heading = plane.normal.map(|part| i8::from(part > 1e-4) - i8::from(part < -1e-4));
            let is_face = heading.iter().filter(|&&sign| sign != 0).count() == 1;
            by_heading.entry(if is_face { [0; 3] } else { heading }).or_default().push(plane);
        }
        let (mut planes, mut chamfers) =
            (by_heading.remove(&[0; 3]).unwrap_or_default(), Vec::new());
        let bounds = padded(bounds, 4.0 * error);
        for own in by_heading.into_values() {
            let cut_off = own.iter().map(|plane| {
                let normal = Vector::from(plane.normal.map(f64::from));
                clipped(bounds, -normal, 4.0 * error - f64::from(plane.offset))
            });
            let corners =
                Bounds::from(padded(cut_off.fold(Aabb::EMPTY, Aabb::union), error)).corners();
            chamfers.push(Chamfer { planes: planes.len()..planes.len() + own.len(), corners });
            planes.extend(own);
        }
        let [min, max] = Bounds::from(bounds).corners();
        let chamfered = Chamfered { bounds: Cuboid { min, max }, chamfers };
        Self { planes: planes.into(), chamfered: Some(Box::new(chamfered)) }
    }

    pub fn planes(&self) -> &[Plane] {
        &self.planes
    }

    #[inline(always)]
    pub fn span<S: Simd>(&self, rays: &Rays<S>, origin: Wide3<S>, window: &Window<S>) -> Span<S> {
        let Some(Chamfered { bounds, chamfers }) = self.chamfered.as_deref() else {
            return clip(Span::endless(rays), &self.planes, rays, origin);
        };
        let faces =
            &self.planes[..chamfers.first().map_or(self.planes.len(), |first| first.planes.start)];
        let mut span = bounds.span(rays, origin);
        if (window.lanes & LaneMask::of(span.entry.distance.simd_le(span.exit.distance))).is_empty()
        {
            return span;
        }
        span = clip(span, faces, rays, origin);
        let own = BareRays { origin, ..rays.bare }.with_inverse(rays.inverse_direction);
        let range = [span.entry.distance.max(window.from), span.exit.distance.min(window.to)];
        // A ray that ends before the solid, or starts after it, does so near some point of it.
        let range = [range[0].min(span.exit.distance), range[1].max(span.entry.distance)];
        for Chamfer { planes, corners: [low, high] } in chamfers {
            let corners = [Vec3::splat(rays.simd, *low), Vec3::splat(rays.simd, *high)];
            let [start, end] = own.clip(corners, range);
            if (window.lanes & LaneMask::of(start.simd_le(end))).any() {
                span = clip(span, &self.planes[planes.clone()], rays, origin);
            }
        }
        span
    }
}

#[inline(always)]
fn clip<S: Simd>(mut span: Span<S>, planes: &[Plane], rays: &Rays<S>, origin: Wide3<S>) -> Span<S> {
    for plane in planes {
        plane.clip(&mut span, rays, origin);
    }
    span
}
