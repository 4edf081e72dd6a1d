//! Bounds that move in a straight line while the shutter is open.

use raytile_math::{Aabb, Point, Vector, nalgebra::Affine3};

/// A box at the shutter's opening and one at its closing. At each moment between, the blend of the
/// two holds the object.
#[derive(Clone, Copy, Debug)]
pub struct MovingBounds(pub [Aabb; 2]);

impl MovingBounds {
    pub const EMPTY: Self = Self::still(Aabb::EMPTY);
    pub const EVERYTHING: Self = Self::still(Aabb::EVERYTHING);

    pub const fn still(bounds: Aabb) -> Self {
        Self([bounds; 2])
    }

    /// The bounds of the same object when it also travels from `-travel` to `travel`.
    pub fn travelling(self, travel: Vector) -> Self {
        let moved = |bounds: Aabb, by: Vector| Aabb { min: bounds.min + by, max: bounds.max + by };
        Self([moved(self.0[0], -travel), moved(self.0[1], travel)])
    }

    /// The bounds from one moment to another, each from −1 at the opening to 1 at the closing.
    pub fn between(&self, moments: [f64; 2]) -> Self {
        let [opening, closing] = self.0;
        Self(moments.map(|moment| 0.5 + 0.5 * moment).map(|share| Aabb {
            min: opening.min + (closing.min - opening.min) * share,
            max: opening.max + (closing.max - opening.max) * share,
        }))
    }

    /// A box that holds the object throughout.
    pub fn swept(&self) -> Aabb {
        self.0[0].union(self.0[1])
    }

    pub fn union(self, other: Self) -> Self {
        Self([self.0[0].union(other.0[0]), self.0[1].union(other.0[1])])
    }

    /// Bounds on what both hold. A side must stay linear in time, so each is taken whole from
    /// whichever is tighter at mid-shutter.
    pub fn intersection(mut self, other: Self) -> Self {
        for axis in 0..3 {
            let low = |bounds: &Self| bounds.0[0].min[axis] + bounds.0[1].min[axis];
            let high = |bounds: &Self| bounds.0[0].max[axis] + bounds.0[1].max[axis];
            let (raise, lower) = (low(&other) > low(&self), high(&other) < high(&self));
            for (ours, theirs) in self.0.iter_mut().zip(other.0) {
                if raise {
                    ours.min[axis] = theirs.min[axis];
                }
                if lower {
                    ours.max[axis] = theirs.max[axis];
                }
            }
        }
        self
    }

    pub fn padded(self, margin: f64) -> Self {
        Self(self.0.map(|bounds| padded(bounds, margin)))
    }

    pub fn transformed(self, transform: &Affine3<f64>) -> Self {
        Self(self.0.map(|bounds| transformed(bounds, transform)))
    }
}

pub fn padded(bounds: Aabb, margin: f64) -> Aabb {
    let margin = Vector::repeat(margin);
    Aabb { min: bounds.min - margin, max: bounds.max + margin }
}

/// The largest finite coordinate of a box, which rounding errors within it are proportional to.
pub fn magnitude(bounds: Aabb) -> f64 {
    let coordinates = bounds.min.iter().chain(bounds.max.iter());
    coordinates.filter(|value| value.is_finite()).fold(0.0, |most, value| value.abs().max(most))
}

/// The lowest and highest of `direction · point` over a box, which may be infinite.
fn projected(bounds: Aabb, direction: Vector) -> [f64; 2] {
    (0..3).filter(|&axis| direction[axis] != 0.0).fold([0.0; 2], |[low, high], axis| {
        let mut ends = [bounds.min[axis] * direction[axis], bounds.max[axis] * direction[axis]];
        if direction[axis] < 0.0 {
            ends.reverse();
        }
        [low + ends[0], high + ends[1]]
    })
}

pub fn transformed(bounds: Aabb, transform: &Affine3<f64>) -> Aabb {
    let matrix = transform.matrix();
    let sides = [0, 1, 2].map(|axis| {
        let row = matrix.fixed_view::<1, 3>(axis, 0).transpose();
        projected(bounds, row).map(|side| side + matrix[(axis, 3)])
    });
    let corner = |side: usize| Point::from(sides.map(|ends| ends[side]));
    Aabb { min: corner(0), max: corner(1) }
}

/// Bounds on the part of a box in which `normal · point ≤ offset`.
pub fn clipped(mut bounds: Aabb, normal: Vector, offset: f64) -> Aabb {
    for axis in (0..3).filter(|&axis| normal[axis] != 0.0) {
        let mut across = normal;
        across[axis] = 0.0;
        let limit = (offset - projected(bounds, across)[0]) / normal[axis];
        if normal[axis] > 0.0 {
            bounds.max[axis] = bounds.max[axis].min(limit);
        } else {
            bounds.min[axis] = bounds.min[axis].max(limit);
        }
    }
    bounds
}

/// Bounds on a box while it turns about the z axis by up to `turns` either way.
pub fn spun(bounds: Aabb, turns: f64) -> Aabb {
    const STEPS: i32 = 16;
    let mut all = Aabb::EVERYTHING;
    if bounds.size().xy().iter().all(|side| side.is_finite()) {
        let step = turns.abs().min(0.5) * std::f64::consts::TAU / f64::from(STEPS);
        let corners = bounds.corners();
        let samples = (-STEPS..=STEPS).flat_map(|index| {
            let (sin, cos) = libm::sincos(f64::from(index) * step);
            corners.map(|p| Point::new(p.x * cos - p.y * sin, p.x * sin + p.y * cos, 0.0))
        });
        let radius = corners.iter().map(|corner| corner.xy().coords.norm()).fold(0.0, f64::max);
        // An arc bulges past the chord between two samples by its sagitta.
        all = padded(Aabb::of_points(samples), radius * (1.0 - libm::cos(step / 2.0)));
    }
    (all.min.z, all.max.z) = (bounds.min.z, bounds.max.z);
    all
}

/// The magnitude within which a finite box counts as ordinary: many times that of a typical
/// object, or of the box's own nearest point.
pub fn ordinary_reach(bounds: Aabb) -> f64 {
    let gap = bounds.min.coords.sup(&-bounds.max.coords).max().max(0.0);
    64.0 * (1.0 + gap)
}

/// Whether a finite box comes near the origin and also reaches very far from it, as a floor does.
pub fn is_vast(bounds: Aabb) -> bool {
    magnitude(bounds) > ordinary_reach(bounds)
}
