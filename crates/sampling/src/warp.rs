//! Inverse distribution functions, which turn even samples into samples of a filter.
//!
//! Warping keeps the order of samples, and so their stratification, and leaves all with the same
//! weight (Ernst, Stamminger and Greiner, "Filter Importance Sampling", 2006).

use raytile_settings::{Filter, ShutterCurve};

/// Intervals in the table of an inverse with no closed form; it is then within 10⁻⁴ pixels.
const INTERVALS: usize = 256;

/// Maps [0, 1] to offsets from the middle of a symmetric distribution.
pub struct Warp {
    inverse: Inverse,
    scale: f64,
}

enum Inverse {
    Box,
    Tent,
    /// Distances from the middle, by the fourth root of the share of samples further out. The
    /// root straightens the thin tails, so that few knots suffice.
    Tabulated(Vec<f64>),
}

impl Warp {
    /// Gives pixels from the centre.
    pub fn pixel(filter: Filter) -> Self {
        let inverse = match filter {
            Filter::Box => Inverse::Box,
            Filter::Tent => Inverse::Tent,
            Filter::BSpline => tabulate(filter, bspline_beyond),
            Filter::Gaussian => tabulate(filter, gaussian_beyond),
        };
        Self { inverse, scale: 1.0 }
    }

    /// Gives shutter intervals from mid-shutter.
    pub fn shutter(curve: ShutterCurve) -> Self {
        let shape = match curve {
            ShutterCurve::Box => Filter::Box,
            ShutterCurve::Tent => Filter::Tent,
            ShutterCurve::BSpline => Filter::BSpline,
        };
        Self { scale: 0.5 / f64::from(shape.radius()), ..Self::pixel(shape) }
    }

    /// The offset below which `share` of the distribution lies.
    #[inline]
    pub fn offset(&self, share: f64) -> f32 {
        let beyond = 2.0 * share.min(1.0 - share);
        let distance = match &self.inverse {
            Inverse::Box => 0.5 * (1.0 - beyond),
            Inverse::Tent => 1.0 - beyond.sqrt(),
            Inverse::Tabulated(knots) => {
                let place = beyond.sqrt().sqrt() * INTERVALS as f64;
                let knot = (place as u32).min(INTERVALS as u32 - 1);
                let (low, high) = (knots[knot as usize], knots[knot as usize + 1]);
                low + (high - low) * (place - f64::from(knot))
            }
        };
        (self.scale * distance).copysign(share - 0.5) as f32
    }
}

/// Inverts `beyond`, the share of a filter that lies further out than a distance, by bisection.
fn tabulate(filter: Filter, beyond: impl Fn(f64) -> f64) -> Inverse {
    let radius = f64::from(filter.radius());
    let cut_off = beyond(radius);
    let knot = |knot: usize| {
        let root = knot as f64 / INTERVALS as f64;
        let share = cut_off + (1.0 - cut_off) * (root * root) * (root * root);
        let (mut distance, mut step) = (0.0, radius);
        for _ in 0..18 {
            step *= 0.5;
            if beyond(distance + step) >= share {
                distance += step;
            }
        }
        distance
    };
    Inverse::Tabulated((0..=INTERVALS).map(knot).collect())
}

fn bspline_beyond(distance: f64) -> f64 {
    let quartic = |x: f64| if x > 0.0 { (x * x) * (x * x) } else { 0.0 };
    (quartic(2.0 - distance) - 4.0 * quartic(1.0 - distance)) / 12.0
}

fn gaussian_beyond(distance: f64) -> f64 {
    const SIGMA: f64 = 0.5;
    libm::erfc(distance / (SIGMA * std::f64::consts::SQRT_2))
}
