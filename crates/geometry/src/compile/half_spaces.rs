//! Joins the many half-spaces of a gem or a crystal into one convex solid, which has bounds.

use raytile_model::{Look, Object};

use super::{
    enclosed::{FACES, Face, enclosed, face},
    objects::{BodyBuilder, Compiled, Compiler},
    space::Space,
};
use crate::{
    body::Kind,
    bounds::{MovingBounds, is_vast, magnitude},
    rays::ROUNDING,
    shapes::{Convex, Plane, Polytope},
};

impl Compiler<'_> {
    /// Joins the plain half-spaces that the `operands` of an intersection start with. Returns how
    /// many there are, and their solid if they enclose one.
    pub fn half_spaces(
        &self,
        operands: &[Object],
        space: &Space,
        body: &mut BodyBuilder,
    ) -> (usize, Compiled) {
        let is_plain = |it: &&Object| it.look == Look::default() && it.tolerance == 0.0;
        let plain = operands.iter().take(*FACES.end()).take_while(is_plain);
        let faces: Vec<Face> = plain.map_while(|operand| face(operand, space)).collect();
        let Some(bounds) = enclosed(&faces).filter(|&bounds| !is_vast(bounds)) else {
            return (faces.len(), Ok(None));
        };
        let error = f64::from(ROUNDING) * magnitude(bounds) + space.tolerance;
        let planes = faces.iter().copied().map(Plane::from).collect();
        let kind = Kind::Convex(Convex::Polytope(Polytope::within(planes, bounds, error)));
        (faces.len(), self.add(kind, MovingBounds::still(bounds), 0.0, space, body))
    }
}
