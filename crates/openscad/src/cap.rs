//! The flat ends of a sweep.

use std::collections::{BTreeMap, HashMap};

use i_overlay::{
    core::{fill_rule::FillRule, overlay::IntOverlayOptions},
    i_float::int::point::IntPoint,
};
use i_triangle::int::{custom::IntCustomTriangulatable, validation::Validation};
use raytile_math::{Aabb, Point};

use crate::region::Corner;

/// The steps across an island of the grid that it is triangulated on.
const STEPS: f64 = (1 << 28) as f64;

/// Triangles whose border is exactly an anticlockwise outline and its clockwise holes, which have
/// the given `lengths`. A plane sweep finds them, in n log n time however many holes there are.
///
/// Corners that meet on the grid are welded, and any point at which edges cross there is added.
pub(crate) fn fill(corners: &mut Vec<Corner>, lengths: &[u32]) -> Vec<[u32; 3]> {
    let bounds = Aabb::of_points(corners.iter().map(|&[x, y]| Point::new(x, y, 0.0)));
    let step = bounds.size().map(|side| (side / STEPS).max(f64::MIN_POSITIVE));
    let to_grid = |corner: &Corner| {
        [0, 1].map(|axis| ((corner[axis] - bounds.min[axis]) / step[axis]).round() as i32)
    };
    let cells: Vec<[i32; 2]> = corners.iter().map(to_grid).collect();
    let mut first_at: HashMap<[i32; 2], u32> = HashMap::new();
    let welded: Vec<u32> = cells
        .iter()
        .zip(0..)
        .map(|(cell, index)| *first_at.entry(*cell).or_insert(index))
        .collect();
    *corners = welded.iter().map(|index| corners[*index as usize]).collect();

    let mut points = cells.iter().map(|&[x, y]| IntPoint::new(x, y));
    let outlines: Vec<Vec<IntPoint<i32>>> =
        lengths.iter().map(|length| points.by_ref().take(*length as usize).collect()).collect();
    let options = IntOverlayOptions::keep_all_points();
    let mesh = outlines.custom_triangulate(Validation { fill_rule: FillRule::NonZero, options });
    let index_of = |&IntPoint { x, y }: &IntPoint<i32>| {
        *first_at.entry([x, y]).or_insert_with(|| {
            corners
                .push([0, 1].map(|axis| bounds.min[axis] + f64::from([x, y][axis]) * step[axis]));
            corners.len() as u32 - 1
        })
    };
    let indices: Vec<u32> = mesh.points().iter().map(index_of).collect();
    let renumber = |triangle: &[usize; 3]| triangle.map(|point| indices[point]);
    let mut triangles = mesh.triangle_indices().as_chunks().0.iter().map(renumber).collect();
    stitch(&mut triangles, edges(lengths).map(|edge| edge.map(|end| welded[end as usize])));
    triangles
}

/// The edges of outlines of the given lengths, whose corners are numbered in one run.
pub(crate) fn edges(lengths: &[u32]) -> impl Iterator<Item = [u32; 2]> {
    let starts = lengths.iter().scan(0, |end, length| Some(std::mem::replace(end, *end + length)));
    starts.zip(lengths).flat_map(|(start, &length)| {
        (0..length).map(move |corner| [start + corner, start + (corner + 1) % length])
    })
}

/// The grid may split an edge or flatten a sliver, which would leave the mesh open there.
/// Whatever border the triangles lack or have too much of forms loops without area; fans fill them.
fn stitch(triangles: &mut Vec<[u32; 3]>, border: impl Iterator<Item = [u32; 2]>) {
    let mut lacking: BTreeMap<[u32; 2], u32> = BTreeMap::new();
    let reversed = triangles.iter().flat_map(|&[a, b, c]| [[b, a], [c, b], [a, c]]);
    for [from, to] in border.filter(|[from, to]| from != to).chain(reversed) {
        if !cancel(&mut lacking, [to, from]) {
            *lacking.entry([from, to]).or_default() += 1;
        }
    }
    while let Some((&[hub, mut here], _)) = lacking.first_key_value() {
        cancel(&mut lacking, [hub, here]);
        while let Some((&[_, next], _)) = lacking.range([here, 0]..=[here, u32::MAX]).next() {
            cancel(&mut lacking, [here, next]);
            if next == hub {
                break;
            }
            triangles.push([hub, here, next]);
            here = next;
        }
    }
}

/// Removes one copy of an edge, if there is one.
fn cancel(edges: &mut BTreeMap<[u32; 2], u32>, edge: [u32; 2]) -> bool {
    let count = edges.remove(&edge);
    edges.extend(count.filter(|count| *count > 1).map(|count| (edge, count - 1)));
    count.is_some()
}
