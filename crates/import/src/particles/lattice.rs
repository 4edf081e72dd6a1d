//! The images of points in a periodic box.

use std::ops::RangeInclusive;

use raytile_math::{Vector, nalgebra::Matrix3};

use crate::points::SimulationBox;

/// The steps by which space repeats. Without any, it does not.
#[derive(Default)]
pub(super) struct Lattice {
    /// The periodic edges as columns, and zeros for the others.
    edges: Matrix3<f64>,
    /// From a vector to its fractions of those edges.
    dual: Matrix3<f64>,
    /// For each edge, one over the distance between the faces that it joins, or zero.
    narrowness: Vector,
}

impl Lattice {
    pub fn of(cell: Option<SimulationBox>) -> Self {
        let SimulationBox { edges, is_periodic, .. } = cell.unwrap_or_default();
        let edges = edges * Matrix3::from_diagonal(&is_periodic.map(f64::from).into());
        let open = Vector::from_fn(|edge, _| (edges.column(edge).norm_squared() == 0.0).into());
        let inverse = (edges.tr_mul(&edges) + Matrix3::from_diagonal(&open)).try_inverse();
        let dual = inverse.map(|inverse| inverse * edges.transpose());
        let Some(dual) = dual.filter(|dual| dual.iter().all(|it| it.is_finite())) else {
            return Self::default();
        };
        Self { edges, dual, narrowness: Vector::from_fn(|edge, _| dual.row(edge).norm()) }
    }

    /// The shortest of the vectors that lead to the images of a point.
    pub fn shortest(&self, vector: Vector) -> Vector {
        if self.is_short(vector) {
            return vector;
        }
        let near = self.wrap(vector);
        // In a tilted box the nearest image may be one step further.
        let steps = steps([(); 3].map(|()| if self.is_short(near) { 0..=0 } else { -1..=1 }));
        let images = steps.map(|step| near + self.shift(step));
        images.fold(
            near,
            |best, image| if image.norm_squared() < best.norm_squared() { image } else { best },
        )
    }

    /// Whether a vector is shorter than half of any step.
    pub fn is_short(&self, vector: Vector) -> bool {
        4.0 * vector.norm_squared() * self.narrowness.max().powi(2) < 1.0
    }

    /// The image in the box around the origin.
    pub fn wrap(&self, point: Vector) -> Vector {
        point - self.edges * (self.dual * point).map(f64::round)
    }

    /// The steps to the images of a point in that box that are within `reach` of the box.
    pub fn steps_within(
        &self,
        point: Vector,
        reach: f64,
    ) -> impl Iterator<Item = [i32; 3]> + use<> {
        let fractions = self.dual * point;
        steps([0, 1, 2].map(|edge| {
            let (limit, own) =
                (0.5 + reach * self.narrowness[edge], fractions[edge].clamp(-0.5, 0.5));
            (-limit - own).ceil() as i32..=(limit - own).floor() as i32
        }))
    }

    /// About how many of those a point has.
    pub fn images_within(&self, reach: f64) -> f64 {
        self.narrowness.map(|narrowness| 1.0 + 2.0 * reach * narrowness).product()
    }

    pub fn shift(&self, step: [i32; 3]) -> Vector {
        self.edges * Vector::from(step.map(f64::from))
    }
}

fn steps([a, b, c]: [RangeInclusive<i32>; 3]) -> impl Iterator<Item = [i32; 3]> {
    let pairs = a.flat_map(move |a| b.clone().map(move |b| [a, b]));
    pairs.flat_map(move |[a, b]| c.clone().map(move |c| [a, b, c]))
}
