//! Emitters that a plain shadow ray will do for, which costs less than finding what a ray hits.

use raytile_math::nalgebra::Vector3;
use raytile_model::{Emitter, Proxy};

/// Every pair is compared.
const MOST_PANELS: usize = 256;

/// Lengths below this share of a triangle's count as none.
const TOLERANCE: f32 = 1e-3;

/// Whether all are triangles and none lies on another, as the two sides of a doubled face do. Only
/// one of those would be seen, but no shadow ray could tell.
pub(super) fn are_panels(emitters: &[Emitter]) -> bool {
    let is_alone = |(index, one): (usize, &Emitter)| {
        emitters[..index].iter().all(|other| are_apart(one, other) || are_apart(other, one))
    };
    emitters.len() <= MOST_PANELS
        && emitters.iter().all(|emitter| emitter.proxy == Proxy::Triangle)
        && emitters.iter().enumerate().all(is_alone)
}

/// Whether `other` leaves the plane of `one`, or lies beyond one of its edges.
fn are_apart(one: &Emitter, other: &Emitter) -> bool {
    let ([a, b, c], others) = (corners(one), corners(other));
    let normal = (b - a).cross(&(c - a)).normalize();
    let play = TOLERANCE * (b - a).norm().min((c - b).norm()).min((a - c).norm());
    let is_beyond = |(from, to): (Vector3<f32>, Vector3<f32>)| {
        let outwards = (to - from).cross(&normal).normalize();
        others.iter().all(|corner| (corner - from).dot(&outwards) > -play)
    };
    others.iter().any(|corner| (corner - a).dot(&normal).abs() > TOLERANCE * (b - a).norm())
        || [(a, b), (b, c), (c, a)].into_iter().any(is_beyond)
}

fn corners(Emitter { origin, axes, .. }: &Emitter) -> [Vector3<f32>; 3] {
    [[0.0; 3], axes[0], axes[1]].map(|axis| Vector3::from(*origin) + Vector3::from(axis))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn triangle(origin: [f32; 3], a: [f32; 3], b: [f32; 3]) -> Emitter {
        Emitter { proxy: Proxy::Triangle, origin, axes: [a, b, [0.0; 3]], ..Emitter::default() }
    }

    #[test]
    fn a_quad_is_a_panel_until_its_back_is_added() {
        let low = triangle([0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]);
        let high = triangle([1.0, 1.0, 0.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]);
        let back = triangle([1.0, 0.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 1.0, 0.0]);
        assert!(are_panels(&[low, high, Emitter { origin: [1.0, 0.0, 0.1], ..back }]));
        assert!(!are_panels(&[low, high, back]));
        assert!(!are_panels(&[low, low]));
    }
}
