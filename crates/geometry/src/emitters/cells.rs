//! Holds a thin or hollow shape in the cells of a grid, where one box would be mostly empty.
//!
//! Probing rays find its surface. What they miss has no emitter, and is found by chance.

use raytile_math::{
    Aabb, Lanes3, Point, RayPacket, SimdLevel, Vector, dispatch,
    nalgebra::{Affine3, Matrix4},
    simd::*,
};
use raytile_model::{EmitterGrid, EmitterSurfaces};

use crate::{
    body::{Leaves, Node},
    bounds::padded,
    csg::{Cursor, Seek, Side},
    extent::parallel_rays,
    rays::{BareRays, HORIZON},
};

/// The fewest and the most rays along the longest edge of a shape's bounds.
const RAYS: [usize; 2] = [24, 192];

/// All shapes together get about this many rays from each side.
const ALL_RAYS: usize = 1 << 18;

/// A ray passes at most this many surfaces.
const CROSSINGS: usize = 16;

/// The narrowest cell spans this many rays.
const RAYS_IN_A_CELL: usize = 4;

/// Choosing among more boxes takes longer, so each halving of the cells has to save this share of
/// their area.
const SAVING: f64 = 0.15;

pub(super) struct Cells {
    /// In the node's own space.
    pub grid: EmitterGrid,
    /// For each cell, the index of its box.
    pub offsets: Vec<u32>,
    pub boxes: Vec<Aabb>,
}

impl Cells {
    /// For one of `count` nodes, unless its `bounds` fit about as well.
    pub fn fit(
        node: &Node,
        leaves: &Leaves,
        bounds: Aabb,
        half_time: f32,
        count: usize,
    ) -> Option<Self> {
        let rays = Some((ALL_RAYS / count).isqrt().min(RAYS[1])).filter(|&rays| rays >= RAYS[0])?;
        // What moves along with its first operand is probed at mid-shutter, and all else throughout.
        let velocity = node.any_leaf(leaves).velocity;
        let travel = Vector::from(
            velocity.unwrap_or_default().map(|speed| f64::from(speed * half_time).abs()),
        );
        let bounds = Aabb {
            min: bounds.min + travel,
            max: (bounds.max - travel).sup(&(bounds.min + travel)),
        };
        let half_time = if velocity.is_some() { 0.0 } else { half_time };
        let (step, mut points) = (bounds.size().max() / rays as f64, Vec::new());
        for axis in 0..3 {
            let counts = bounds.size().map(|side| ((side / step) as usize).max(RAYS_IN_A_CELL));
            for packet in parallel_rays(bounds, Vector::ith(axis, 1.0), counts.into(), half_time) {
                // One level for all machines, so that they fit alike to the bit.
                let level = SimdLevel::Baseline(raytile_math::baseline());
                dispatch!(level, simd => cross(simd, node, leaves, &packet, &mut points));
            }
        }
        // Operands that move otherwise may stray.
        let near = padded(bounds, step / 4.0);
        points.retain(|point| near.min <= *point && *point <= near.max);
        let (mut best, mut least, mut side) = (None, area(&bounds), 2);
        while side * RAYS_IN_A_CELL <= rays {
            least *= 1.0 - SAVING;
            let cells = Self::around(&points, bounds, side, step, velocity.unwrap_or_default());
            let own: f64 = cells.boxes.iter().map(area).sum();
            if own < least && !cells.boxes.is_empty() {
                (best, least) = (Some(cells), own);
            }
            side *= 2;
        }
        best
    }

    /// With `side` cells along the longest edge, for points that are a `step` apart.
    fn around(points: &[Point], bounds: Aabb, side: usize, step: f64, velocity: [f32; 3]) -> Self {
        let width = bounds.size().max() / side as f64;
        let size = bounds.size().map(|edge| ((edge / width).round() as usize).max(1));
        let scale = size.cast::<f64>().component_div(&bounds.size().map(|edge| edge.max(step)));
        let to_cells =
            Matrix4::new_translation(&-bounds.min.coords).append_nonuniform_scaling(&scale);
        let to_cells = Affine3::from_matrix_unchecked(to_cells.cast());
        let grid = EmitterGrid { to_cells, velocity: velocity.into(), size: size.into() };
        let (mut offsets, mut boxes) = (vec![EmitterSurfaces::NONE; size.product()], Vec::new());
        for point in points {
            let offset = &mut offsets[grid.cell(point.cast().into(), 0.0)];
            if *offset == EmitterSurfaces::NONE {
                *offset = boxes.len() as u32;
                boxes.push(Aabb::EMPTY);
            }
            let near = Aabb::around(*point, Vector::repeat(step / 2.0)).intersection(bounds);
            boxes[*offset as usize] = boxes[*offset as usize].union(near);
        }
        Self { grid, offsets, boxes }
    }
}

fn area(bounds: &Aabb) -> f64 {
    let size = bounds.size();
    size.dot(&size.yzx())
}

/// Adds the points at which rays enter and leave a node.
#[inline(always)]
fn cross<S: Simd>(
    simd: S,
    node: &Node,
    leaves: &Leaves,
    packet: &RayPacket,
    points: &mut Vec<Point>,
) {
    let rays = &BareRays::load(simd, packet).prepare();
    let (mut cursor, mut live) = (Cursor::start(rays.splat(0.0)), packet.live);
    for goal in [Side::Inside, Side::Outside].into_iter().cycle().take(CROSSINGS) {
        let seek = Seek { goal, ..Seek::new(rays, leaves) };
        live = seek.node(node, &mut cursor, &rays.splat(HORIZON), live);
        let at = Lanes3::from(rays.at(cursor.distance));
        points.extend(live.lanes().map(|lane| Point::from(at.lane(lane).map(f64::from))));
        live &= !cursor.on_sheet;
        if live.is_empty() {
            break;
        }
    }
}
