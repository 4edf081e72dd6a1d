//! `offset`.
//!
//! Each outline is moved edge by edge, with loops wherever it turns in on itself, and the result is
//! what those curves wind around (Chen and McMains, "Polygon Offsetting by Computing Winding
//! Numbers", 2005). The corners are made here, since `i_overlay` has neither OpenSCAD's facets nor
//! its chamfer.

use std::f64::consts::{PI, TAU};

use raytile_math::{nalgebra::Vector2, sin_cos_degrees};

use crate::{
    arguments::Arguments,
    crossings,
    error::Fault,
    parse::Node,
    placement::rounding,
    region::{Corner, Region, neighbours},
    walk::{Builder, Context, Want},
};

/// Curves that cross more often than this are left to OpenSCAD, which can be interrupted.
const MOST_CROSSINGS: f64 = 1e6;
/// A corner whose normals' cosine is this near -1 has no mitre worth the name.
const SHARPEST: f64 = 1e-9;

#[derive(Clone, Copy)]
enum Join {
    /// With so many facets to a turn.
    Round(f64),
    Mitre,
    Chamfer,
}

impl<'a> Builder<'a> {
    pub fn offset(&mut self, node: &'a Node<'a>, context: &Context) -> Result<Region, Fault> {
        let arguments = Arguments::of(node, &["r", "delta", "chamfer"])?;
        let (distance, join) = match (arguments.get::<f64>("r")?, arguments.get("delta")?) {
            (None, Some(delta)) if arguments.or("chamfer", false)? => (delta, Join::Chamfer),
            (None, Some(delta)) => (delta, Join::Mitre),
            (radius, _) => {
                let radius = radius.unwrap_or(1.0);
                let sides = self.sides(arguments.fineness()?, radius.abs());
                (radius, Join::Round(arc_sides(sides)))
            }
        };
        let region = self.region(&node.children, &context.own_space(Want::Flat))?;
        if distance == 0.0 {
            return Ok(region);
        }
        // Shrinking would open any crack into a slot.
        let (region, grown) = if distance < 0.0 { region.sealed() } else { (region, 0.0) };
        if let Join::Round(sides) = join {
            let turning = region.outlines().flat_map(|outline| normals(outline));
            let turning: f64 = turning.map(|[_, first, second]| angle(first, second).abs()).sum();
            self.budget.spend(sides * turning / TAU, node)?;
        }
        let curves = region.outlines().map(|outline| moved(outline, distance - grown, join));
        let curves = Vec::from_iter(curves);
        let crossings = crossings::excess(curves.iter());
        if crossings > MOST_CROSSINGS {
            return self.ask_for_region(node);
        }
        self.budget.spend(crossings, node)?;
        Ok(Region::wound(&curves, region.error + rounding(distance)))
    }
}

/// The facets to a turn of an arc, for a circle that has `sides`.
///
/// OpenSCAD goes by way of how far a facet strays, which it limits to a quarter of the radius. The
/// rounding on that way decides whether a right angle of 7½ facets gets 7 or 8, so we take it too.
fn arc_sides(sides: f64) -> f64 {
    let cosine = if sides == 6.0 { 0.75_f64.sqrt() } else { sin_cos_degrees(180.0 / sides).1 };
    PI / libm::acos(cosine.clamp(0.75, 1.0_f64.next_down()))
}

/// Each corner, with the outward normals of the edges before and after it.
fn normals(outline: &[Corner]) -> impl Iterator<Item = [Vector2<f64>; 3]> {
    let right = |edge: Vector2<f64>| Vector2::new(edge.y, -edge.x).try_normalize(0.0);
    neighbours(outline).filter_map(move |[before, corner, after]| {
        let (first, second) = (right(corner - before), right(after - corner));
        Some([corner, first.or(second)?, second.or(first)?])
    })
}

/// In radians, anticlockwise.
fn angle(from: Vector2<f64>, to: Vector2<f64>) -> f64 {
    libm::atan2(from.perp(&to), from.dot(&to))
}

fn moved(outline: &[Corner], distance: f64, join: Join) -> Vec<Corner> {
    let left = |normal: Vector2<f64>| Vector2::new(-normal.y, normal.x);
    let mut curve = Vec::new();
    for [corner, first, second] in normals(outline) {
        let mut add = |way: Vector2<f64>| curve.push((corner + way * distance).into());
        let (turn, flatness) = (angle(first, second), 1.0 + first.dot(&second));
        match join {
            _ if turn * distance < 0.0 => {
                [first, Vector2::zeros(), second].into_iter().for_each(add)
            }
            Join::Round(sides) => {
                let step = (360.0 / sides).copysign(distance);
                for place in 0..(sides / TAU * turn.abs()).round().max(1.0) as u32 {
                    let (sine, cosine) = sin_cos_degrees(step * f64::from(place));
                    add(first * cosine + left(first) * sine);
                }
                add(second);
            }
            Join::Mitre if flatness > SHARPEST => add((first + second) / flatness),
            _ => {
                let (sine, cosine) = libm::sincos(turn / 4.0);
                add(first + left(first) * (sine / cosine));
                add(second - left(second) * (sine / cosine));
            }
        }
    }
    curve
}
