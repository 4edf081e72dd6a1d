//! The colours and materials of hits, from where they are.

use raytile_math::{Blend, HitPacket, LaneMask, SimdLevel, Vec3, Wide3, dispatch, gather, simd::*};
use raytile_model::{
    LeafHit, Locations, Look, MeshColors, Paint, Set, SurfacePacket, at_corners, interpolate,
};

use crate::{Sight, texture};

/// Fills in how the hits at some `locations` look.
pub fn paint(
    level: SimdLevel,
    locations: &Locations<'_>,
    sight: &Sight<'_>,
    hits: &mut [HitPacket],
) {
    dispatch!(level, simd => {
        for leaf @ &LeafHit { packet, lanes, .. } in &locations.leaves {
            let hits = &mut hits[packet];
            let target = Blend::new(simd, lanes, lanes == hits.found);
            target.vectors(&mut hits.color, color(simd, leaf, &locations.packets[packet]));
            target.number(&mut hits.material, leaf.material);
            target.number(&mut hits.interior, leaf.interior);
            if let Some(opacity) = opacity(simd, leaf, &locations.packets[packet]) {
                hits.opacity = lanes.load(simd).select(opacity, hits.opacity.load(simd)).into();
                hits.translucent |= lanes & LaneMask::of(opacity.simd_lt(1.0));
            }
        }
        if !locations.triangles.is_empty() {
            for leaf in &locations.leaves {
                if let Some(Set::Mesh(mesh)) = leaf.set {
                    texture::apply(simd, leaf, mesh, locations, sight, &mut hits[leaf.packet]);
                }
            }
        }
    });
}

/// Paint hides a file's own colours.
#[inline(always)]
fn color<S: Simd>(simd: S, leaf: &LeafHit<'_>, surface: &SurfacePacket) -> Wide3<S> {
    let own_colors = match (leaf.paint, leaf.set) {
        (
            Some(
                Paint::Plain(color)
                | Paint::Translucent(color, _)
                | Paint::Texture { mean: color, .. },
            ),
            _,
        ) => {
            return Vec3::splat(simd, *color);
        }
        (Some(Paint::Checker { colors: [even, odd], .. }), _) => {
            let point = surface.coordinates.load(simd);
            let half_sum = (point.x.floor() + point.y.floor() + point.z.floor()) * 0.5;
            let is_even = half_sum.simd_eq(half_sum.floor());
            return Vec3::select(is_even, Vec3::splat(simd, *even), Vec3::splat(simd, *odd));
        }
        (None, Some(Set::Mesh(mesh))) => match &mesh.colors {
            Some(MeshColors::PerVertex(colors)) => {
                let (triangles, point) =
                    (surface.primitive.load(simd), surface.coordinates.load(simd));
                let corners = at_corners(&mesh.triangles, colors, &triangles, leaf.lanes);
                return interpolate(corners, [point.x, point.y, point.z]);
            }
            Some(MeshColors::PerTriangle(colors)) => Some(colors),
            None => None,
        },
        (None, Some(Set::Particles(particles))) => particles.colors.as_ref(),
        (None, None) => None,
    };
    let Some(colors) = own_colors else { return Vec3::splat(simd, Look::GREY) };
    let [x, y, z] =
        gather(&surface.primitive.load(simd), leaf.lanes, |primitive| colors[primitive]);
    Vec3 { x, y, z }
}

/// `None` for an opaque colour.
#[inline(always)]
fn opacity<S: Simd>(simd: S, leaf: &LeafHit<'_>, surface: &SurfacePacket) -> Option<f32x16<S>> {
    match (leaf.paint, leaf.set) {
        (Some(Paint::Translucent(_, opacity)), _) => Some(f32x16::splat(simd, *opacity)),
        (None, Some(Set::Mesh(mesh))) => {
            let all = mesh.opacities.as_ref()?;
            Some(gather(&surface.primitive.load(simd), leaf.lanes, |triangle| [all[triangle]])[0])
        }
        _ => None,
    }
}
