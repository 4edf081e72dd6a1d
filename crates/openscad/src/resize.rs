//! `resize`: a scaling of its children, by factors that depend on their exact bounds.

use raytile_math::{Aabb, Point, Vector};
use raytile_model::{Form, Object};

use crate::{
    arguments::Arguments,
    error::Fault,
    parse::Node,
    piece::placed_corners,
    walk::{Builder, Context, Want},
};

/// How many of the corners on one side of a box are tried against the cutters.
const TRIES: usize = 8;

impl<'a> Builder<'a> {
    pub fn resizing(&mut self, node: &'a Node<'a>, context: &Context) -> Result<Vector, Fault> {
        let key = (node.identity, context.is_flat());
        if let Some(factors) = self.resizings.get(&key) {
            return Ok(*factors);
        }
        let arguments = Arguments::of(node, &["newsize", "auto"])?;
        let wanted = Vector::from(arguments.or("newsize", [0.0; 3])?);
        let follows: [f64; 3] = arguments.or("auto", [0.0; 3])?;
        let bounds = match context.is_flat() {
            true => self.region(&node.children, &context.own_space(Want::Flat))?.bounds(),
            false => self.solid_bounds(node, context)?,
        };
        let factor = |axis: usize| {
            let factor = wanted[axis] / bounds.size()[axis];
            (factor > 0.0 && factor.is_finite() && !bounds.is_empty()).then_some(factor)
        };
        // An axis without a size of its own may follow the one that is given the largest.
        let followed = |axis: usize| factor(wanted.imax()).filter(|_| follows[axis] != 0.0);
        let mut factors = Vector::from_fn(|axis, _| factor(axis).or(followed(axis)).unwrap_or(1.0));
        if context.is_flat() {
            factors.z = 1.0;
        }
        self.resizings.insert(key, factors);
        Ok(factors)
    }

    fn solid_bounds(&mut self, node: &'a Node<'a>, context: &Context) -> Result<Aabb, Fault> {
        let mut measure = |want| -> Result<_, Fault> {
            let solid = self.solid(&node.children, &context.own_space(want))?;
            Ok(solid.map_or(Some(Aabb::EMPTY), |solid| exact_bounds(&solid)))
        };
        // Where a cut may have taken a whole side away, the corners that it leaves are needed.
        match measure(Want::Facets)? {
            Some(bounds) => Ok(bounds),
            None => Ok(measure(Want::Corners)?.expect("it has no cuts")),
        }
    }
}

/// The bounds, if on each side some corner plainly survives.
fn exact_bounds(solid: &Object) -> Option<Aabb> {
    let bounds = outer_bounds(solid);
    let is_reached = |axis: usize, side: f64| reaches(solid, &|point| point[axis] == side, &[]);
    (0..3)
        .all(|axis| is_reached(axis, bounds.min[axis]) && is_reached(axis, bounds.max[axis]))
        .then_some(bounds)
}

fn outer_bounds(solid: &Object) -> Aabb {
    match &solid.form {
        Form::Union(of) => of.iter().map(outer_bounds).fold(Aabb::EMPTY, Aabb::union),
        Form::Difference(of) | Form::Intersection(of) => outer_bounds(&of[0]),
        _ => Aabb::of_points(placed_corners(solid)),
    }
}

/// Whether a wanted corner lies outside all `cutters`.
fn reaches(solid: &Object, is_wanted: &dyn Fn(&Point) -> bool, cutters: &[&[Object]]) -> bool {
    match &solid.form {
        Form::Union(of) => of.iter().any(|member| reaches(member, is_wanted, cutters)),
        Form::Difference(of) => reaches(&of[0], is_wanted, &[cutters, &[&of[1..]]].concat()),
        Form::Intersection(_) => false,
        _ => (placed_corners(solid).into_iter().filter(is_wanted).take(TRIES))
            .any(|corner| cutters.iter().copied().flatten().all(|it| is_outside(it, corner))),
    }
}

/// Whether a plane is found between the point and each part of the solid.
fn is_outside(solid: &Object, point: Point) -> bool {
    match &solid.form {
        Form::Union(of) => of.iter().all(|member| is_outside(member, point)),
        Form::Difference(of) => is_outside(&of[0], point),
        Form::Intersection(of) => of.iter().any(|operand| is_outside(operand, point)),
        _ => {
            let corners = placed_corners(solid);
            let bounds = Aabb::of_points(corners.iter().copied());
            let nearest = point.sup(&bounds.min).inf(&bounds.max);
            let parts = |way: Vector| corners.iter().all(|corner| (point - corner).dot(&way) > 0.0);
            parts(point - nearest) || parts(point - bounds.center())
        }
    }
}
