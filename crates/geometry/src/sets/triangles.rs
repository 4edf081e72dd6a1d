//! The triangles of a mesh.

use std::sync::Arc;

use raytile_math::{Aabb, Frame, LaneMask, Vec3, simd::*};
use raytile_model::Mesh;

use super::{Blocks, Closure, Hit, Hits, Probe, Set, blocks::Block, frame_of, framed};
use crate::{
    bvh::{Bounds, Child, Ray, slots},
    rays::{Rays, TINY, major_axis},
    shapes::triangle::{Projection, axes, pierced, unit_normal},
};

#[derive(Debug)]
pub struct Triangles {
    pub mesh: Arc<Mesh>,
    /// From the mesh's positions to the space that the triangles are stored in.
    pub frame: Frame,
    pub closure: Closure,
    /// Nine rows: x, y and z of each corner.
    blocks: Blocks,
}

impl Triangles {
    pub fn build(mesh: Arc<Mesh>) -> Self {
        let frame = frame_of(&mesh.positions, 0.0);
        let corners = |index: usize| corners_of(&mesh, &frame, index);
        let bounds = |index: usize| {
            let [a, b, c] = corners(index).map(|corner| Bounds::new(corner, corner));
            [a.union(b).union(c); 2]
        };
        let numbers = |index: usize| {
            let [a, b, c] = corners(index);
            [a[0], a[1], a[2], b[0], b[1], b[2], c[0], c[1], c[2]]
        };
        let (blocks, closure) = rayon::join(
            || Blocks::build(mesh.triangles.len(), 0.0, bounds, 9, numbers),
            || Closure::of(&mesh),
        );
        Self { mesh, frame, closure, blocks }
    }

    pub fn bounds(&self) -> Aabb {
        Bounds::new(self.blocks.bvh.corners[0], self.blocks.bvh.corners[1]).into()
    }

    #[inline(always)]
    pub fn is_closed(&self) -> bool {
        self.closure != Closure::Open
    }

    /// −1 if the corners run clockwise as seen from outside, else 1.
    #[inline(always)]
    fn orientation(&self) -> f32 {
        if self.closure == (Closure::Oriented { is_inside_out: true }) { -1.0 } else { 1.0 }
    }

    /// Where a ray that pierces a triangle crosses it, and its slope there.
    ///
    /// Taken from the plane, since barycentric coordinates are imprecise in a sliver, and kept
    /// within the triangle, since the plane is imprecise at a grazing angle.
    #[inline(always)]
    fn crossing<S: Simd, V: SimdFloat<S, Element = f32>>(
        &self,
        simd: S,
        line: &Line<V>,
        corners: [[f32; 3]; 3],
    ) -> [V; 2] {
        let ([a, b, c], origin) = (corners, line.projection.origin);
        let normal = Vec3::<V>::splat(simd, unit_normal(corners));
        let slope = normal.dot(line.direction);
        let distance =
            normal.dot(Vec3::splat(simd, a) - origin) / slope.abs().max(TINY).copysign(slope);
        let low = (V::splat(simd, a[2].min(b[2]).min(c[2])) - origin.z) * line.inverse_major;
        let high = (V::splat(simd, a[2].max(b[2]).max(c[2])) - origin.z) * line.inverse_major;
        [distance.max(low.min(high)).min(low.max(high)), slope * self.orientation()]
    }

    /// The columns of a leaf's block whose triangles the ray pierces.
    #[inline(always)]
    pub(super) fn pierced<S: Simd>(&self, line: &Line<f32x8<S>>, leaf: Child) -> u8 {
        let block = self.blocks.block(leaf);
        line.projection.pierces(all_corners(line.inverse_major.token(), block, line.axes)) as u8
            & block.occupied()
    }

    /// The crossing of one triangle of a leaf, and its corners in the order of the line's axes.
    #[inline(always)]
    pub(super) fn cross<S: Simd>(
        &self,
        line: &Line<f32x8<S>>,
        leaf: Child,
        column: usize,
    ) -> (Hit, [[f32; 3]; 3]) {
        let corners = corners_in(self.blocks.block(leaf), line.axes, column);
        let [distance, slope] = self.crossing(line.inverse_major.token(), line, corners);
        (
            Hit { distance: distance[0], slope: slope[0], slot: (leaf.index() + column) as u32 },
            corners,
        )
    }
}

/// The corners of a triangle as they are stored.
#[inline(always)]
pub(super) fn corners_of(mesh: &Mesh, frame: &Frame, index: usize) -> [[f32; 3]; 3] {
    let [a, b, c] = mesh.triangles[index];
    let position = |corner: u32| mesh.positions[corner as usize];
    [framed(frame, position(a)), framed(frame, position(b)), framed(frame, position(c))]
}

#[inline(always)]
fn corners_in(block: Block, axes: [usize; 3], column: usize) -> [[f32; 3]; 3] {
    [block.vector(0, axes, column), block.vector(3, axes, column), block.vector(6, axes, column)]
}

#[inline(always)]
fn all_corners<S: Simd>(simd: S, block: Block, axes: [usize; 3]) -> [Vec3<f32x8<S>>; 3] {
    [block.vectors(simd, 0, axes), block.vectors(simd, 3, axes), block.vectors(simd, 6, axes)]
}

/// Rays with a common major axis, their coordinates in the order of `axes`.
pub struct Line<V> {
    axes: [usize; 3],
    pub projection: Projection<V>,
    direction: Vec3<V>,
    inverse_major: V,
}

impl Set for Triangles {
    type Packet<S: Simd> = Line<f32x16<S>>;
    type Single<S: Simd> = Line<f32x8<S>>;

    #[inline(always)]
    fn blocks(&self) -> &Blocks {
        &self.blocks
    }

    #[inline(always)]
    fn prepare_packet<S: Simd>(rays: &Rays<S>, live: LaneMask) -> (Self::Packet<S>, LaneMask) {
        let groups = rays.by_major_axis();
        let major = groups.iter().position(|&lanes| (lanes & live).any()).unwrap_or_default();
        let [x, y, z] = axes(major);
        let line = Line {
            axes: [x, y, z],
            projection: Projection::of_packet(rays, &rays.origin, major),
            direction: Vec3 { x: rays.direction[x], y: rays.direction[y], z: rays.direction[z] },
            inverse_major: rays.inverse_direction[z],
        };
        (line, groups[major] & live)
    }

    #[inline(always)]
    fn prepare_single<S: Simd>(ray: Ray<S>) -> Self::Single<S> {
        let (Ray { rays, lane }, simd) = (ray, ray.rays.simd);
        let (origin, direction) = (rays.origin.lane(lane), rays.direction.lane(lane));
        let [x, y, z] = axes(major_axis(direction));
        let origin = Vec3::splat(simd, [origin[x], origin[y], origin[z]]);
        let direction = Vec3::<f32x8<S>>::splat(simd, [direction[x], direction[y], direction[z]]);
        let inverse_major = f32x8::splat(simd, rays.inverse_direction.lane(lane)[z]);
        let shear = [direction.x * -inverse_major, direction.y * -inverse_major];
        Line { axes: [x, y, z], projection: Projection { origin, shear }, direction, inverse_major }
    }

    #[inline(always)]
    fn hit_packet<S: Simd>(
        &self,
        probe: &Probe<S, Self::Packet<S>>,
        leaf: Child,
        lanes: LaneMask,
        hits: &mut Hits<S>,
    ) {
        let (simd, line, block) = (probe.rays.simd, probe.prepared, self.blocks.block(leaf));
        let [a, b, c] = all_corners(simd, block, [0, 1, 2]);
        let mut sides = [a.x; 6];
        for axis in 0..3 {
            sides[2 * axis] = a[axis].min(b[axis]).min(c[axis]) - super::MARGIN;
            sides[2 * axis + 1] = a[axis].max(b[axis]).max(c[axis]) + super::MARGIN;
        }
        for column in slots(probe.sweep.overlaps(&sides).1 & block.occupied()) {
            let corners = corners_in(block, line.axes, column);
            let lanes = lanes & pierced(&line.projection, corners);
            if lanes.any() {
                hits.offer(
                    self.crossing(simd, line, corners),
                    leaf.index() + column,
                    probe.from,
                    lanes,
                );
            }
        }
    }

    #[inline(always)]
    fn hit_single<S: Simd>(
        &self,
        line: &Self::Single<S>,
        leaf: Child,
        from: f32,
        best: &mut Hit,
    ) -> bool {
        let mut is_found = false;
        for column in slots(self.pierced(line, leaf)) {
            is_found |= best.offer(self.cross(line, leaf, column).0, from);
        }
        is_found
    }
}
