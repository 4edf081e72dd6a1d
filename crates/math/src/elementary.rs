//! Elementary functions of vectors, built from arithmetic alone so that no platform's library
//! decides a pixel.

use std::f64::consts::{LN_2, TAU};

use crate::simd::*;

/// The sine and cosine of an angle in whole turns, within two roundings of 1.
///
/// Turns reduce exactly, so the error does not grow with the angle, which must be below 2²⁸.
#[inline(always)]
pub fn sin_cos_turns<S: Simd>(turns: f32x16<S>) -> (f32x16<S>, f32x16<S>) {
    const SINE: [f32; 5] = taylor(TAU, 1, 2, -1.0);
    const COSINE: [f32; 6] = taylor(TAU, 0, 2, -1.0);

    let quarters = (turns * 4.0).round_ties_even();
    let rest = quarters.mul_add(-0.25, turns);
    let square = rest * rest;
    let (sine, cosine) = (rest * polynomial(square, SINE), polynomial(square, COSINE));

    let quadrant: u32x16<S> = quarters.to_int::<i32x16<S>>().bitcast();
    let swapped = (quadrant & 1).simd_eq(1);
    (
        negate_if_bit_one(swapped.select(cosine, sine), quadrant),
        negate_if_bit_one(swapped.select(sine, cosine), quadrant + 1),
    )
}

/// The angle of the point (`x`, `y`) in turns, from −½ to ½, within 10⁻⁷.
#[inline(always)]
pub fn angle_turns<S: Simd>(y: f32x16<S>, x: f32x16<S>) -> f32x16<S> {
    /// The arctangent from 0 to 1: Abramowitz and Stegun, formula 4.4.49.
    const SERIES: [f32; 8] = [
        0.999_999_33,
        -0.333_298_56,
        0.199_465_36,
        -0.139_085_34,
        0.096_420_04,
        -0.055_909_886,
        0.021_861_23,
        -0.004_054_058,
    ];

    let (across, up) = (x.abs(), y.abs());
    let ratio = across.min(up) / across.max(up).max(f32::MIN_POSITIVE);
    let turns = ratio * (1.0 / TAU) as f32 * polynomial(ratio * ratio, SERIES);
    let turns = up.simd_gt(across).select(0.25 - turns, turns);
    x.simd_lt(0.0).select(0.5 - turns, turns).copysign(y)
}

/// Two to the power of each lane. Below 2⁻¹²⁶ it is zero, and it stops growing at 2¹²⁷.
#[inline(always)]
pub fn exp2<S: Simd>(exponent: f32x16<S>) -> f32x16<S> {
    const SERIES: [f32; 8] = taylor(LN_2, 0, 1, 1.0);

    let exponent = exponent.max(-127.0).min(127.0);
    let whole = exponent.round_ties_even();
    let power: f32x16<S> = ((whole.to_int::<i32x16<S>>() + 127) << 23).bitcast();
    polynomial(exponent - whole, SERIES) * power
}

/// The binary logarithm of lanes that are not negative. Zero gives -127.
#[inline(always)]
pub fn log2<S: Simd>(value: f32x16<S>) -> f32x16<S> {
    /// log₂ m = (2 / ln 2) artanh((m - 1) / (m + 1)).
    const SERIES: [f32; 5] = [odd_term(1), odd_term(3), odd_term(5), odd_term(7), odd_term(9)];
    const fn odd_term(power: u8) -> f32 {
        (2.0 / LN_2 / power as f64) as f32
    }

    // The mantissa is taken from √½ to √2, where the series is short.
    let bits: i32x16<S> = value.bitcast();
    let whole = (bits - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa: f32x16<S> = (bits - (whole << 23)).bitcast();
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    ratio.mul_add(polynomial(ratio * ratio, SERIES), whole.to_float::<f32x16<S>>())
}

/// `base`, which is not negative, to the power of `exponent`.
#[inline(always)]
pub fn pow<S: Simd>(base: f32x16<S>, exponent: f32x16<S>) -> f32x16<S> {
    exp2(log2(base) * exponent)
}

#[inline(always)]
fn negate_if_bit_one<S: Simd>(value: f32x16<S>, bits: u32x16<S>) -> f32x16<S> {
    (value.bitcast::<u32x16<S>>() ^ ((bits & 2) << 30)).bitcast()
}

/// Horner's rule; the constant term comes first.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: f32x16<S>, coefficients: [f32; N]) -> f32x16<S> {
    let mut sum = f32x16::splat(x.token(), coefficients[N - 1]);
    for power in (0..N - 1).rev() {
        sum = sum.mul_add(x, coefficients[power]);
    }
    sum
}

/// The terms `rateᵏ / k!` for k = `first`, `first + step`, …, each `sign` times the one before.
const fn taylor<const N: usize>(rate: f64, first: usize, step: usize, sign: f64) -> [f32; N] {
    let (mut terms, mut term, mut power, mut index) = ([0.0; N], 1.0, 0, 0);
    while index < N {
        while power < first + index * step {
            power += 1;
            term *= rate / power as f64;
        }
        terms[index] = term as f32;
        term *= sign;
        index += 1;
    }
    terms
}

/// The sine and cosine of an angle, exact at quarter turns, so that faces meant to be flush are.
pub fn sin_cos_degrees(degrees: f64) -> (f64, f64) {
    let turn = degrees % 360.0;
    let quarters = (turn / 90.0).round();
    let (sine, cosine) = libm::sincos((turn - 90.0 * quarters).to_radians());
    match quarters as i32 & 3 {
        0 => (sine, cosine),
        1 => (cosine, -sine),
        2 => (-sine, -cosine),
        _ => (-cosine, sine),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Lanes, SimdLevel, dispatch};

    const EPSILON: f64 = f32::EPSILON as f64;

    /// Checks a function of vectors at 16,000 points of a range, on every level.
    macro_rules! check {
        ($from:expr, $to:expr, |$x:ident| $function:expr, $truth:expr, $tolerance:expr) => {
            for level in SimdLevel::available() {
                for packet in 0..1000 {
                    let share = |lane: usize| (packet * 16 + lane) as f32 / 16_000.0;
                    let inputs = Lanes(std::array::from_fn(|i| $from + ($to - $from) * share(i)));
                    let outputs = dispatch!(level, simd => {
                        let $x = inputs.load(simd);
                        $function.to_array()
                    });
                    for (input, output) in inputs.iter().zip(outputs) {
                        let truth: f64 = $truth(f64::from(*input));
                        let error = (f64::from(output) - truth).abs();
                        assert!(error <= $tolerance(truth), "{level}: {input} gave {output}");
                    }
                }
            }
        };
    }

    #[test]
    fn sine_and_cosine_are_within_two_roundings_at_any_angle() {
        for reach in [1.0, 1000.0] {
            check!(-reach, reach, |x| sin_cos_turns(x).0, |x| libm::sin(x * TAU), |_| EPSILON);
            check!(-reach, reach, |x| sin_cos_turns(x).1, |x| libm::cos(x * TAU), |_| EPSILON);
        }
    }

    #[test]
    fn angles_are_within_a_rounding_in_every_quadrant() {
        for side in [-2.0_f32, -1e-3, 0.7] {
            let wide = f64::from(side);
            check!(
                -9.0,
                9.0,
                |x| angle_turns(x * 0.0 + side, x),
                |x| libm::atan2(wide, x) / TAU,
                |_| 1e-7
            );
        }
    }

    #[test]
    fn powers_and_logarithms_are_within_a_few_roundings() {
        let relative = |truth: f64| 2.0 * EPSILON * truth.abs();
        check!(-120.0, 120.0, |x| exp2(x), libm::exp2, relative);
        check!(-1e9, -127.0, |x| exp2(x), |_| 0.0, |_| 0.0);
        check!(1e-3, 4.0, |x| log2(x), libm::log2, relative);
        check!(1.0, 1e30, |x| log2(x), libm::log2, relative);
        check!(0.1, 3.0, |x| pow(x, x), |x| libm::pow(x, x), |truth| 4.0 * relative(truth));
    }
}
