//! How many facets a curve gets, by the rules of OpenSCAD 2021.01.
//!
//! Counts are `f64`, since a file may ask for any number; the budget turns them into integers.

use std::f64::consts::{PI, TAU};

use crate::{error::Fault, parse::Node};

/// The most triangles and outline corners that one file may make. Equal shapes count once.
pub(crate) const MAX_FACETS: usize = 20_000_000;
/// The most crossings of 2D edges, beyond a few for each edge, that one file may have.
const MAX_CROSSINGS: usize = 1_000_000;
/// From this many facets to a turn, a shape is meant to be round rather than a polygon.
const ROUND: f64 = 16.0;
/// Facets to a turn for a true curve that has no closed form, which leaves it within 0.03%.
pub(crate) const FINE: f64 = 128.0;
/// Below this radius, 2⁻²⁰, OpenSCAD makes every circle a triangle.
const TINY: f64 = 1.0 / (1 << 20) as f64;

/// `$fn`, `$fa`, `$fs` and the later `$fe`.
#[derive(Clone, Copy)]
pub(crate) struct Fineness {
    /// Facets to a turn; 0 leaves it to the others.
    count: f64,
    /// The smallest angle of a facet, in degrees.
    angle: f64,
    /// The smallest length of a facet.
    length: f64,
    /// How far a facet may be from the curve. It overrides the angle and the length.
    error: Option<f64>,
}

impl Fineness {
    pub fn new(count: f64, angle: f64, length: f64) -> Self {
        Self {
            count: count.max(0.0),
            angle: angle.max(0.01),
            length: length.max(0.01),
            error: None,
        }
    }

    pub fn with_error(self, error: f64) -> Self {
        Self { error: (error >= TINY && self.count == 0.0).then_some(error), ..self }
    }

    /// The facets to a turn that keep within the error, if that is what decides.
    fn within_error(self, radius: f64) -> Option<f64> {
        self.error.map(|error| PI / libm::acos((1.0 - error / radius).max(0.0)))
    }

    /// So many facets to a turn, whatever the size.
    pub fn even(count: f64) -> Self {
        Self::new(count, 0.0, 0.0)
    }

    /// Whether the author wanted a curve. A small circle under the defaults is a pentagon, but
    /// not on purpose.
    pub fn means_round(self) -> bool {
        self.error.is_some()
            || (if self.count > 0.0 { self.count } else { 360.0 / self.angle }) >= ROUND
    }

    /// The sides of a circle.
    pub fn sides(self, radius: f64) -> f64 {
        if radius < TINY {
            3.0
        } else if self.count > 0.0 {
            self.count.max(3.0).floor()
        } else if let Some(sides) = self.within_error(radius) {
            sides.min(Self::even(0.0).sides(radius)).max(5.0).ceil()
        } else {
            (360.0 / self.angle).min(radius * TAU / self.length).max(5.0).ceil()
        }
    }

    /// The slices of an extrusion that twists by `degrees` while its outermost corner travels
    /// `path`. The error counts only if that corner keeps to a `radius`.
    pub fn twisted_slices(self, degrees: f64, path: f64, radius: Option<f64>) -> f64 {
        let to_a_turn = radius.and_then(|radius| self.within_error(radius));
        let wanted = match to_a_turn.or((self.count > 0.0).then_some(self.count)) {
            Some(count) => degrees / 360.0 * count,
            None => (degrees / self.angle).min(path / self.length),
        };
        wanted.max(degrees / 120.0).ceil().max(1.0)
    }

    /// The slices of an extrusion that is scaled unevenly, whose longest edge is `path`.
    pub fn skewed_slices(self, path: f64) -> f64 {
        (if self.count > 0.0 { self.count.floor() } else { (path / self.length).ceil() }).max(1.0)
    }
}

/// What is left of [`MAX_FACETS`] and [`MAX_CROSSINGS`].
pub(crate) struct Budget {
    facets: f64,
    crossings: f64,
}

impl Budget {
    pub fn new() -> Self {
        Self { facets: MAX_FACETS as f64, crossings: MAX_CROSSINGS as f64 }
    }

    /// Pays for facets before they are made.
    pub fn spend(&mut self, facets: f64, node: &Node<'_>) -> Result<(), Fault> {
        self.facets -= facets;
        if self.facets >= 0.0 {
            return Ok(());
        }
        let message = format!("`{}` takes the model past {MAX_FACETS} facets", node.name);
        Err(node.fault(message).with_help("lower `$fn`, or raise `$fa` and `$fs`"))
    }

    /// Pays for crossings before they are worked out.
    pub fn spend_crossings(&mut self, crossings: f64, node: &Node<'_>) -> Result<(), Fault> {
        self.crossings -= crossings;
        if self.crossings >= 0.0 {
            return Ok(());
        }
        let message = format!("2D edges cross or crowd each other more than {MAX_CROSSINGS} times");
        let help = "check the order of a polygon's points, or extrude the shapes one by one";
        Err(node.fault(message).with_help(help))
    }
}
