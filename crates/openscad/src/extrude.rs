//! `linear_extrude` and `rotate_extrude`.

use std::f64::consts::TAU;

use raytile_math::{Point, Vector, sin_cos_degrees};

use crate::{
    arguments::Arguments,
    error::Fault,
    facets::{FINE, Fineness},
    flat::span,
    parse::Node,
    piece::Piece,
    placement::{rounding, rounding_of},
    region::{Corner, Region},
    surface::Sweep,
    walk::{Builder, Context, Want},
};

/// In a boolean, up to this many islands get a mesh each. A ray in the bounds of a mesh must count
/// all its crossings ahead, and an island by itself may be convex.
const MOST_ISLANDS: usize = 256;

/// The arguments of `linear_extrude`.
pub(crate) struct Extrusion {
    /// From the bottom to the top.
    rise: Vector,
    centered: bool,
    /// Degrees, clockwise from above.
    twist: f64,
    scale: [f64; 2],
    slices: Option<u32>,
    /// The fewest edges to split the outlines into.
    segments: u32,
    fineness: Fineness,
}

impl Extrusion {
    pub fn of(node: &Node<'_>) -> Result<Self, Fault> {
        let parameters = &["height", "v", "scale", "center", "twist", "slices", "segments"];
        let arguments = Arguments::of(node, parameters)?;
        let direction = Vector::from(arguments.or("v", [0.0, 0.0, 1.0])?);
        Ok(Self {
            rise: direction.try_normalize(0.0).unwrap_or_default()
                * arguments.or("height", 100.0)?,
            centered: arguments.or("center", false)?,
            twist: arguments.or("twist", 0.0)?,
            scale: arguments.spread("scale", 1.0)?.map(|factor| factor.max(0.0)),
            slices: arguments.get("slices")?.filter(|slices| *slices > 0),
            segments: arguments.or("segments", 0)?,
            fineness: arguments.fineness()?,
        })
    }

    /// The bottom and top, if the outline rises unchanged.
    pub fn straight(&self) -> Option<[f64; 2]> {
        let upright = self.rise.x == 0.0 && self.rise.y == 0.0 && self.rise.z > 0.0;
        (upright && self.twist == 0.0 && self.scale == [1.0; 2])
            .then(|| span(self.rise.z, self.centered))
    }

    /// Whether the sides are not flat, so that slices matter.
    fn warps(&self) -> bool {
        self.twist != 0.0 || self.scale[0] != self.scale[1]
    }

    /// Where a corner is after a share of the way.
    fn place(&self, share: f64, [x, y]: Corner) -> Point {
        let (sine, cosine) = sin_cos_degrees(-self.twist * share);
        let [along_x, along_y] = self.scale.map(|factor| 1.0 - (1.0 - factor) * share);
        Point::new((x * cosine - y * sine) * along_x, (x * sine + y * cosine) * along_y, 0.0)
            + self.rise * (share - if self.centered { 0.5 } else { 0.0 })
    }

    fn slices(&self, region: &Region) -> f64 {
        if !self.warps() {
            return 1.0;
        }
        if let Some(slices) = self.slices {
            return slices.into();
        }
        let climb = |across: f64| libm::hypot(across, self.rise.z);
        if self.twist == 0.0 {
            let shift =
                |corner| (self.place(1.0, corner) - self.place(0.0, corner) - self.rise).norm();
            let across = region.corners().map(shift).fold(0.0, f64::max);
            return self.fineness.skewed_slices(climb(across));
        }
        let growth = if self.scale[0] == self.scale[1] { self.scale[0] } else { 1.0 };
        let across = spiral_length(region.reach(), self.twist.abs().to_radians(), growth);
        self.fineness.twisted_slices(
            self.twist.abs(),
            climb(across),
            (growth == 1.0).then(|| region.reach()),
        )
    }

    /// How far rounding may have moved the sides and ends.
    fn error(&self, region: &Region) -> f64 {
        let growth = self.scale[0].max(self.scale[1]).max(1.0);
        let relative = rounding(self.twist).to_radians() * growth + rounding_of(&self.scale);
        region.error * growth + region.reach() * relative + rounding_of(self.rise.as_slice())
    }
}

/// The length of an arc that starts at `radius`, and grows by `growth` while it turns by `angle`.
///
/// OpenSCAD measures a growing arc as the shrinking one that starts at `radius`, and so must we.
fn spiral_length(radius: f64, angle: f64, growth: f64) -> f64 {
    if growth == 1.0 {
        return radius * angle;
    }
    let outer = angle * growth.max(1.0) / (growth - 1.0).abs();
    let from_pole = |turned: f64| turned * libm::hypot(1.0, turned) + libm::asinh(turned);
    radius / outer * (from_pole(outer) - from_pole(outer - angle)) / 2.0
}

impl<'a> Builder<'a> {
    pub fn linear_extrude(
        &mut self,
        node: &'a Node<'a>,
        context: &Context,
    ) -> Result<Option<Piece>, Fault> {
        let extrusion = Extrusion::of(node)?;
        let mut region = self.region(&node.children, &context.own_space(Want::Flat))?;
        if extrusion.rise.z <= 0.0 {
            return Ok(None);
        }
        let mut slices = extrusion.slices(&region);
        let mut longest_edge = region.perimeter() / f64::from(extrusion.segments);
        let turns = extrusion.twist.abs() / 360.0;
        let fineness =
            extrusion.slices.map_or(extrusion.fineness, |_| Fineness::even(slices / turns));
        if extrusion.warps() && self.is_round(fineness) {
            slices = slices.max((FINE * turns.max(0.25)).ceil());
            longest_edge = longest_edge.min(region.reach() * TAU / FINE);
        }
        if extrusion.warps() && longest_edge.is_finite() {
            self.budget.spend(region.perimeter() / longest_edge, node)?;
            region = region.split(longest_edge);
        }
        self.budget.spend(2.0 * (slices + 1.0) * region.corner_count().max(1.0), node)?;
        let place = |step: u32, corner| extrusion.place(f64::from(step) / slices, corner);
        let sweep = Sweep {
            ties_forward: extrusion.twist > 0.0,
            pinched: extrusion.scale.contains(&0.0),
            ..Sweep::new(slices as u32, place)
        };
        let error = extrusion.error(&region);
        let piece = |region: &Region| Piece::mesh(sweep.of(region).into_mesh(), self.smooth, error);
        if !context.is_operand || !(2..=MOST_ISLANDS).contains(&region.islands.len()) {
            return Ok(piece(&region));
        }
        let islands = region
            .islands
            .into_iter()
            .map(|island| Region { islands: vec![island], error: region.error });
        Ok(Piece::union(islands.filter_map(|island| piece(&island)).collect()))
    }

    pub fn rotate_extrude(
        &mut self,
        node: &'a Node<'a>,
        context: &Context,
    ) -> Result<Option<Piece>, Fault> {
        let arguments = Arguments::of(node, &["angle", "start"])?;
        let angle: f64 = arguments.or("angle", 360.0)?;
        let angle = if angle.abs() >= 360.0 { 360.0 } else { angle };
        let region = self.region(&node.children, &context.own_space(Want::Flat))?;
        // Corners that were meant for the axis must meet there, or they would leave a pinhole.
        let snap = |&[x, y]: &Corner| [if x.abs() <= 4.0 * region.error { 0.0 } else { x }, y];
        let region = region.map(|outline| outline.iter().map(snap).collect());
        let [left, right] =
            [-1.0, 1.0].map(|side| region.corners().map(|[x, _]| side * x).fold(0.0, f64::max));
        if left > 0.0 && right > 0.0 {
            return Err(arguments.fault("the outline must stay on one side of the y axis"));
        }
        if angle == 0.0 {
            return Ok(None);
        }

        let radius = left.max(right);
        let steps = self.sides(arguments.fineness()?, radius) * angle.abs() / 360.0;
        // Only versions after 2021.01 print `start`, and they round up.
        let (start, steps) = match arguments.get("start")? {
            Some(start) => (start, steps.ceil()),
            None => (if angle == 360.0 { 180.0 } else { 0.0 }, steps.floor().max(1.0)),
        };
        self.budget.spend(2.0 * (steps + 1.0) * region.corner_count().max(1.0), node)?;
        let place = |step: u32, [x, z]: Corner| {
            let (sine, cosine) = sin_cos_degrees(start + angle * f64::from(step) / steps);
            Point::new(x * cosine, x * sine, z)
        };
        let sweep = Sweep { closed: angle == 360.0, ..Sweep::new(steps as u32, place) };
        let error = region.error + radius * (rounding(start) + rounding(angle)).to_radians();
        Ok(Piece::mesh(sweep.of(&region).into_mesh(), self.smooth, error))
    }
}
