//! Where on the objects rays have landed. Geometry writes this, and shading makes colours of it.

use raytile_math::{LaneMask, Lanes, Lanes3, Vec3, Wide3, gather, simd::*};

use crate::{MaterialId, Mesh, Paint, Particles};

/// Where the rays of a batch have landed.
#[derive(Debug, Default)]
pub struct Locations<'a> {
    /// Each hit is in one of them.
    pub leaves: Vec<LeafHit<'a>>,
    /// One for each packet.
    pub packets: Vec<SurfacePacket>,
    /// Likewise, up to the last packet that has ever hit a textured mesh.
    pub triangles: Vec<TrianglePacket>,
}

impl Locations<'_> {
    /// Makes ready for a batch of so many packets.
    pub fn clear(&mut self, packets: usize) {
        self.leaves.clear();
        self.packets.resize_with(packets.max(self.packets.len()), SurfacePacket::default);
    }
}

/// The rays of one packet that have landed on one leaf of the tree of objects.
#[derive(Clone, Copy, Debug)]
pub struct LeafHit<'a> {
    /// The packet's index.
    pub packet: usize,
    /// The rays.
    pub lanes: LaneMask,
    /// The paint of the leaf or its nearest painted ancestor.
    pub paint: Option<&'a Paint>,
    /// Likewise its material.
    pub material: MaterialId,
    /// The material of the solid that the surface bounds.
    pub interior: MaterialId,
    /// The leaf, if it is a set whose primitives have colours.
    pub set: Option<Set<'a>>,
}

/// A see-through solid that some rays of a packet start in.
#[derive(Clone, Copy, Debug)]
pub struct Enclosure {
    /// The packet's index.
    pub packet: usize,
    /// The rays.
    pub lanes: LaneMask,
    /// The solid's material.
    pub interior: MaterialId,
}

/// A leaf of many primitives.
#[derive(Clone, Copy, Debug)]
pub enum Set<'a> {
    /// Triangles.
    Mesh(&'a Mesh),
    /// Spheres.
    Particles(&'a Particles),
}

/// Where on their leaves sixteen hits are, in the lanes where that matters.
#[derive(Clone, Copy, Debug, Default)]
pub struct SurfacePacket {
    /// The index of the triangle or particle.
    pub primitive: Lanes<u32>,
    /// The point in the space of the paint's pattern. Without one, barycentric coordinates.
    pub coordinates: Lanes3,
}

/// How the triangles of sixteen hits on textured meshes lie in render space.
#[derive(Clone, Copy, Debug, Default)]
pub struct TrianglePacket {
    /// From the first corner to the other two. Zero on a cut, which only borrows a triangle's look.
    pub edges: [Lanes3; 2],
    /// The lanes that see the side from which the corners run clockwise in their file.
    pub from_behind: LaneMask,
}

/// The `values` that `indices` name for the corners of each lane's triangle.
#[inline(always)]
pub fn at_corners<S: Simd>(
    indices: &[[u32; 3]],
    values: &[[f32; 3]],
    triangles: &u32x16<S>,
    lanes: LaneMask,
) -> [Wide3<S>; 3] {
    corners_from(gather(triangles, lanes, |triangle| {
        let [a, b, c] = indices[triangle].map(|index| values[index as usize]);
        [a[0], a[1], a[2], b[0], b[1], b[2], c[0], c[1], c[2]]
    }))
}

/// Three vectors from their nine coordinates.
#[inline(always)]
pub fn corners_from<S: Simd>(rows: [f32x16<S>; 9]) -> [Wide3<S>; 3] {
    let corner = |first: usize| Vec3 { x: rows[first], y: rows[first + 1], z: rows[first + 2] };
    [corner(0), corner(3), corner(6)]
}

/// Blends the values at a triangle's corners by barycentric coordinates.
#[inline(always)]
pub fn interpolate<S: Simd>([a, b, c]: [Wide3<S>; 3], [u, v, w]: [f32x16<S>; 3]) -> Wide3<S> {
    a.mul_add(u, b.mul_add(v, c * w))
}
