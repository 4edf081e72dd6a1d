//! What the textures of a mesh make of its hits.

mod filter;
mod footprint;

use raytile_math::{Blend, HitPacket, LaneMask, Wide3, gather, simd::*, sobol_pair};
use raytile_model::{
    Attribute, Finish, LeafHit, Locations, Mapped, Maps, Mesh, Paint, Texture, Texturing,
};

pub use self::footprint::{RayCone, Sight};
use self::{
    filter::{Lookup, Texel},
    footprint::Footprint,
};
use crate::{finish::HitFinish, warp::keep_above};

/// Changes hits on a textured mesh, which have been given its plain look.
#[inline(never)]
#[simd]
pub(crate) fn apply<S: Simd>(
    simd: S,
    leaf: &LeafHit<'_>,
    mesh: &Mesh,
    locations: &Locations<'_>,
    sight: &Sight<'_>,
    hits: &mut HitPacket,
) {
    let Some(texturing) = mesh.texturing.as_deref() else { return };
    // A pattern takes the place of the barycentric coordinates.
    if leaf.paint.is_some_and(|paint| paint.pattern_size().is_some()) {
        return;
    }
    let (surface, triangles) = (&locations.packets[leaf.packet], &locations.triangles[leaf.packet]);
    let edges = [triangles.edges[0].load(simd), triangles.edges[1].load(simd)];
    let primitive = surface.primitive.load(simd);
    let mut points = Points {
        texturing,
        lanes: leaf.lanes,
        primitive,
        weights: surface.coordinates.load(simd),
        corners: match texturing.uvs.first() {
            Some(first) => uvs_at_corners(first, &primitive, leaf.lanes),
            None => [f32x16::splat(simd, 0.0); 6],
        },
        edges,
        from_behind: triangles.from_behind,
        footprint: Footprint::new(sight, leaf.packet, hits, edges),
        is_direct: sight.is_direct,
    };
    if let Some(&Paint::Texture { index, .. }) = leaf.paint
        && !texturing.uvs.is_empty()
    {
        let color = points.filtered(&sight.textures[index as usize]).color;
        Blend::new(simd, leaf.lanes, false).vectors(&mut hits.color, color);
    }

    let [choice] = gather(&primitive, leaf.lanes, |triangle| {
        [f32::from_bits(texturing.choices.get(triangle).copied().unwrap_or(0))]
    });
    let mut waiting = leaf.lanes;
    while let Some((choice, lanes)) = waiting.take_alike(&choice.to_bits()) {
        let Some(maps) = texturing.maps.get(choice as usize) else { return };
        points.lanes = lanes;
        // Paint hides a file's own colours, but not its relief or its shine.
        if leaf.paint.is_none() {
            points.color(&maps.color, mesh.colors.is_some(), hits);
            points.opacity(maps, hits);
        }
        if let Some(texture) = &maps.normal.texture {
            points.bend_normals(texture, maps.normal.factor, hits);
        }
        if let Some(finish) = &maps.finish {
            points.finish(finish, hits);
        }
    }
}

/// Hits on the triangles of one mesh.
struct Points<'a, S: Simd> {
    texturing: &'a Texturing,
    lanes: LaneMask,
    primitive: u32x16<S>,
    /// Barycentric coordinates.
    weights: Wide3<S>,
    /// The u and v of each corner, in the first set.
    corners: [f32x16<S>; 6],
    edges: [Wide3<S>; 2],
    from_behind: LaneMask,
    footprint: Footprint<S>,
    is_direct: bool,
}

#[inline(always)]
fn uvs_at_corners<S: Simd>(
    set: &Attribute<2>,
    triangles: &u32x16<S>,
    lanes: LaneMask,
) -> [f32x16<S>; 6] {
    gather(
        triangles,
        lanes,
        #[inline(always)]
        |triangle| {
            let ([a, b, c], values) = (set.corners[triangle], &set.values);
            let (a, b, c) = (values[a as usize], values[b as usize], values[c as usize]);
            [a[0], a[1], b[0], b[1], c[0], c[1]]
        },
    )
}

impl<S: Simd> Points<'_, S> {
    /// The places in an image, and how far across and down it each of the two edges leads.
    #[inline(always)]
    fn in_image(&self, texture: &Texture) -> ([f32x16<S>; 2], [[f32x16<S>; 2]; 2]) {
        let [u, v, bu, bv, cu, cv] = match texture.set {
            0 => self.corners,
            set => uvs_at_corners(&self.texturing.uvs[set], &self.primitive, self.lanes),
        };
        let (mut place, mut edges) = ([u; 2], [[u; 2]; 2]);
        for (axis, [by_u, by_v, offset]) in texture.transform.into_iter().enumerate() {
            let first = (bu - u).mul_add(by_u, (bv - v) * by_v);
            let second = (cu - u).mul_add(by_u, (cv - v) * by_v);
            let start = u.mul_add(by_u, v.mul_add(by_v, offset));
            place[axis] = first.mul_add(self.weights.y, second.mul_add(self.weights.z, start));
            (edges[0][axis], edges[1][axis]) = (first, second);
        }
        (place, edges)
    }

    /// The mean over each footprint.
    #[inline(always)]
    fn filtered(&self, texture: &Texture) -> Texel<S> {
        let (place, edges) = self.in_image(texture);
        let lookup = Lookup { texture, place, lanes: self.lanes };
        lookup.filtered(place[0].token(), &self.footprint.in_image(edges), self.is_direct)
    }

    /// The value at each very point.
    #[inline(always)]
    fn exact(&self, texture: &Texture) -> Texel<S> {
        let (place, _) = self.in_image(texture);
        Lookup { texture, place, lanes: self.lanes }.finest(place[0].token())
    }

    #[inline(always)]
    fn target(&self) -> Blend<S> {
        Blend::new(self.primitive.token(), self.lanes, false)
    }

    #[inline(always)]
    fn color(&self, own: &Mapped<[f32; 3]>, has_vertex_colors: bool, hits: &mut HitPacket) {
        let simd = self.primitive.token();
        let mut color = Wide3::splat(simd, own.factor);
        if has_vertex_colors {
            color = color.component_mul(hits.color.load(simd));
        }
        if let Some(texture) = &own.texture {
            color = color.component_mul(self.filtered(texture).color);
        }
        self.target().vectors(&mut hits.color, color);
    }

    #[inline(always)]
    fn opacity(&self, maps: &Maps, hits: &mut HitPacket) {
        let simd = self.primitive.token();
        let mut opacity = f32x16::splat(simd, maps.opacity.factor);
        if let Some(Attribute { values, corners }) = &self.texturing.alphas {
            let [x, y, z] = gather(&self.primitive, self.lanes, |triangle| {
                corners[triangle].map(|corner| values[corner as usize][0])
            });
            opacity *= (y - x).mul_add(self.weights.y, (z - x).mul_add(self.weights.z, x));
        }
        if let Some(texture) = &maps.opacity.texture {
            // Cutting a mean would make distant leaves vanish or swell.
            let texel = match maps.cutoff {
                Some(_) => self.exact(texture),
                None => self.filtered(texture),
            };
            opacity *= texel.channel(maps.opacity_channel);
        }
        if let Some(cutoff) = maps.cutoff {
            let (whole, none) = (f32x16::splat(simd, 1.0), f32x16::splat(simd, 0.0));
            opacity = opacity.simd_ge(cutoff).select(whole, none);
        }
        // Short of one, since filtering rounds.
        let lanes = self.lanes & LaneMask::of(opacity.simd_lt(0.9999));
        if lanes.any() {
            hits.opacity = lanes.load(simd).select(opacity, hits.opacity.load(simd)).into();
            hits.translucent |= lanes;
        }
    }

    /// The tangents are the directions in which the image runs over each triangle.
    #[inline(always)]
    fn bend_normals(&self, texture: &Texture, scale: f32, hits: &mut HitPacket) {
        let simd = self.primitive.token();
        let (normal, one) = (hits.shading_normal.load(simd), f32x16::splat(simd, 1.0));
        let (_, [first, second]) = self.in_image(texture);
        let sense = one.copysign(first[0].mul_sub(second[1], first[1] * second[0]));
        let right = (self.edges[0] * second[1] - self.edges[1] * first[1]) * sense;
        let up = (self.edges[0] * second[0] - self.edges[1] * first[0]) * sense;
        let tangent = normal.mul_add(-normal.dot(right), right).normalize();
        let bitangent = normal.cross(tangent);
        let bitangent = bitangent * one.copysign(bitangent.dot(up));

        let Wide3 { x, y, z } = self.filtered(texture).color * 2.0 - Wide3::splat(simd, [1.0; 3]);
        // From behind, a bump is a dent.
        let scale = self.from_behind.load(simd).select(-one, one) * scale;
        let bent = normal.mul_add(z.max(1e-3), tangent.mul_add(x, bitangent * y) * scale);
        let bent = keep_above(bent.normalize(), hits.normal.load(simd)).normalize();
        // A triangle that covers none of the image has no tangent.
        let lanes = self.lanes & LaneMask::of((bent.dot(bent) - 1.0).abs().simd_lt(0.01));
        Blend::new(simd, lanes, false).vectors(&mut hits.shading_normal, bent);
    }

    #[inline(always)]
    fn finish(&self, finish: &Finish, hits: &mut HitPacket) {
        let (simd, [roughness, metalness]) =
            (self.primitive.token(), finish.roughness_metalness.factor);
        let mut own = HitFinish {
            roughness: f32x16::splat(simd, roughness),
            metalness: f32x16::splat(simd, metalness),
            emission: Wide3::splat(simd, [1.0; 3]),
        };
        if let Some(texture) = &finish.roughness_metalness.texture {
            let Wide3 { y, z, .. } = self.filtered(texture).color;
            (own.roughness, own.metalness) = (y * roughness, z * metalness);
        }
        if let Some(texture) = &finish.emission {
            // The light that it sheds must not depend on where the camera is.
            let texel = if self.is_direct { self.filtered(texture) } else { self.exact(texture) };
            own.emission = texel.color;
        }
        if let Some(Mapped { factor, texture }) = &finish.transmission {
            let mut clear = (-own.metalness + 1.0) * *factor;
            if let Some(texture) = texture {
                clear *= self.filtered(texture).color.x;
            }
            // Each point is glass or not by chance, and keeps to that for every ray.
            let Wide3 { x, y, z } = hits.position.load(simd);
            let key = x.to_bits() + y.to_bits() * 0x9e37_79b1 + z.to_bits() * 0x85eb_ca6b;
            let is_glass = sobol_pair(key, u32x16::splat(simd, 0), 0)[0].simd_lt(clear);
            own.metalness = is_glass.select(clear * 0.0, own.metalness / (-clear + 1.0));
            Blend::new(simd, self.lanes & !LaneMask::of(is_glass), false)
                .number(&mut hits.interior, 0);
        }
        own.store(self.lanes, hits);
    }
}
