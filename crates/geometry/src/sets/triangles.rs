//! The triangles of a mesh.

use std::sync::Arc;

use rayon::prelude::*;
use raytile_math::{Frame, LaneMask, Wide3, gather, simd::*};
use raytile_model::{Mesh, corners_from};

use super::{
    Crossing, Hits, Kernel, MARGIN, Topology, Tree, corners::Corners, few::FewTriangles, frame_of,
    framed,
};
use crate::{
    bvh::{Frustum, Payload},
    lines::{Line, Pick},
    rays::Rays,
    shapes::triangle::{Projected, may_pierce, project, unit_normal},
};

#[derive(Debug)]
pub struct Triangles {
    pub mesh: Arc<Mesh>,
    /// From the mesh's positions to the space that the triangles are stored in.
    pub frame: Frame,
    pub topology: Topology,
    pub tree: Tree,
    corners: Corners,
    few: Option<FewTriangles>,
}

impl Triangles {
    pub fn build(mesh: Arc<Mesh>) -> Self {
        let frame = frame_of(&mesh.positions, 0.0);
        let build = || {
            let given = mesh.positions.par_iter().with_min_len(1 << 14);
            let positions: Vec<[f32; 3]> =
                given.map(|&position| framed(&frame, position)).collect();
            let (corners, tree) = Corners::build(&mesh, &positions);
            let few = FewTriangles::of(mesh.triangles.len(), &tree, |slot| corners.stored(slot));
            (corners, few, tree)
        };
        let topology = || if mesh.is_hollow { Topology::Open } else { Topology::of(&mesh) };
        let ((corners, few, tree), topology) = rayon::join(build, topology);
        Self { mesh, frame, topology, tree, corners, few }
    }

    pub fn bytes(&self) -> usize {
        self.tree.bytes() + self.corners.bytes()
    }

    #[inline(always)]
    pub fn is_closed(&self) -> bool {
        self.topology != Topology::Open
    }

    /// The corners of each triangle, in the mesh's order.
    pub fn iter(&self) -> impl Iterator<Item = [[f32; 3]; 3]> {
        let corner = |id: u32| framed(&self.frame, self.mesh.positions[id as usize]);
        self.mesh.triangles.iter().map(move |corners| corners.map(corner))
    }

    /// The corners of the triangle in each lane's slot.
    #[inline(always)]
    pub(super) fn gather<S: Simd>(&self, slots: &u32x16<S>, lanes: LaneMask) -> [Wide3<S>; 3] {
        self.corners.in_given_order(self.gather_stored(slots, lanes), slots, lanes)
    }

    /// The same from any corner on, which is quicker.
    #[inline(always)]
    fn gather_stored<S: Simd>(&self, slots: &u32x16<S>, lanes: LaneMask) -> [Wide3<S>; 3] {
        corners_from(gather(
            slots,
            lanes,
            #[inline(always)]
            |slot| {
                let [[a, b, c], [d, e, f], [g, h, i]] = self.corners.stored(slot);
                [a, b, c, d, e, f, g, h, i]
            },
        ))
    }

    /// The unit normal about which the corners in each lane's slot run anticlockwise.
    #[inline(always)]
    pub(super) fn normals<S: Simd>(&self, slots: &u32x16<S>, lanes: LaneMask) -> Wide3<S> {
        match &self.few {
            Some(few) => few.normals(slots, lanes),
            None => unit_normal(self.gather_stored(slots, lanes)),
        }
    }

    /// The picked corners of a leaf, as seen along rays.
    #[inline(always)]
    fn projected<S: Simd>(&self, line: &Line<S>, leaf: usize, columns: Pick) -> [Wide3<S>; 3] {
        self.corners.pick(
            line.time.token(),
            leaf,
            columns,
            line.axes,
            #[inline(always)]
            |corner| project(corner, line),
        )
    }
}

impl Kernel for Triangles {
    const FEW_RAYS: usize = 9;
    const WIDEST: f32 = 3.0;

    #[inline(always)]
    fn tree(&self) -> &Tree {
        &self.tree
    }

    #[inline(always)]
    fn payload(&self) -> Payload<'_> {
        self.corners.payload()
    }

    #[inline(always)]
    fn few(&self) -> Option<&FewTriangles> {
        self.few.as_ref()
    }

    /// Seen along the frustum, looks for a gap between it and a triangle along the three axes, and
    /// across the three edges.
    #[inline(always)]
    fn touched<S: Simd>(&self, simd: S, frustum: &Frustum, leaf: usize) -> LaneMask {
        let [a, b, c] = self.corners.pick(
            simd,
            leaf,
            Pick::All,
            frustum.axes,
            #[inline(always)]
            |corner| frustum.project(corner),
        );
        let (nearest, farthest) = (a.z.min(b.z).min(c.z), a.z.max(b.z).max(c.z));
        let widths = frustum.half_widths_at(farthest);
        let widths = [widths[0] + 2.0 * MARGIN, widths[1] + 2.0 * MARGIN];
        let mut is_touched = farthest.simd_ge(-MARGIN) & nearest.simd_le(frustum.length + MARGIN);
        for side in 0..2 {
            let (low, high) =
                (a[side].min(b[side]).min(c[side]), a[side].max(b[side]).max(c[side]));
            is_touched &= low.max(-high).simd_le(widths[side]);
        }
        let (mut may_be_left, mut may_be_right) = (is_touched, is_touched);
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let (x, y) = (to.x - from.x, to.y - from.y);
            let offset = from.x.mul_sub(y, from.y * x);
            let play = y.abs().mul_add(widths[0], x.abs() * widths[1]);
            may_be_left &= offset.simd_ge(-play);
            may_be_right &= offset.simd_le(play);
        }
        LaneMask::of(may_be_left | may_be_right)
    }

    #[inline(always)]
    fn may_cross<S: Simd>(&self, line: &Line<S>, leaf: usize) -> mask32x16<S> {
        may_pierce(self.projected(line, leaf, Pick::All))
    }

    #[inline(always)]
    fn cross<S: Simd>(&self, line: &Line<S>, leaf: usize, columns: Pick) -> Crossing<S> {
        Crossing::of_triangle(&Projected::new(self.projected(line, leaf, columns)), line)
    }

    #[inline(always)]
    fn n_dot_d<S: Simd>(&self, rays: &Rays<S>, hits: &Hits<S>, lanes: LaneMask) -> f32x16<S> {
        let n_dot_d = self.normals(&hits.slot, lanes).dot(rays.direction);
        if self.topology == (Topology::Oriented { is_inside_out: true }) {
            -n_dot_d
        } else {
            n_dot_d
        }
    }
}
