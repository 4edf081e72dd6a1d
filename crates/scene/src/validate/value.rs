//! The ranges of single values. They leave room for the tracer's `f32` arithmetic.

use std::ops::RangeInclusive;

use raytile_math::Vector;
pub(super) use raytile_model::{BRIGHTEST, LARGEST, SMALLEST};

use crate::{Color, Paint, Problem, Spin, problem::Within};

pub(super) type Checked = Result<(), Problem>;

pub(super) fn require(holds: bool, message: &str) -> Checked {
    if holds { Ok(()) } else { Err(Problem::new(message)) }
}

pub(super) fn in_range(value: impl Into<f64>, range: RangeInclusive<f64>) -> Checked {
    let value = value.into();
    let message = match range.into_inner() {
        (low, high) if low <= value && value <= high => return Ok(()),
        _ if !value.is_finite() => "must be a finite number".into(),
        (0.0, _) if value < 0.0 => "must not be negative".into(),
        (SMALLEST, _) if value <= 0.0 => "must be greater than 0".into(),
        (low, _) if value < low => format!("must be at least {}", brief(low)),
        (_, high) => format!("must be at most {}", brief(high)),
    };
    Err(Problem::new(message))
}

fn brief(limit: f64) -> String {
    if (1e-3..1e9).contains(&limit.abs()) { format!("{limit}") } else { format!("{limit:e}") }
}

pub(super) fn number(value: f64) -> Checked {
    in_range(value, -LARGEST..=LARGEST)
}

pub(super) fn positive(value: f64) -> Checked {
    in_range(value, SMALLEST..=LARGEST)
}

pub(super) fn not_negative(value: f64) -> Checked {
    in_range(value, 0.0..=LARGEST)
}

pub(super) fn each<T>(
    items: impl IntoIterator<Item = T>,
    mut check: impl FnMut(T) -> Checked,
) -> Checked {
    items.into_iter().enumerate().try_for_each(|(index, item)| check(item).within(index))
}

pub(super) fn if_given<T>(value: Option<T>, check: impl FnOnce(T) -> Checked) -> Checked {
    value.map_or(Ok(()), check)
}

pub(super) fn point(point: [f64; 3]) -> Checked {
    each(point, number)
}

pub(super) fn direction(direction: [f64; 3]) -> Checked {
    point(direction)?;
    require(Vector::from(direction).amax() >= SMALLEST, "a direction must not be zero")
}

pub(super) fn apart(from: [f64; 3], to: [f64; 3]) -> bool {
    (Vector::from(to) - Vector::from(from)).amax() >= SMALLEST
}

pub(super) fn color(color: Color) -> Checked {
    let channel = |value: f64| in_range(value, 0.0..=BRIGHTEST);
    match color {
        Color::Grey(value) => channel(value),
        Color::Linear(values) => each(values, channel),
        Color::Srgb(_) => Ok(()),
    }
}

pub(super) fn paint(paint: &Paint) -> Checked {
    match *paint {
        Paint::Plain(plain) => color(plain),
        Paint::Checker { checker, size } => {
            each(checker, color).within("checker")?;
            positive(size).within("size")
        }
        Paint::Texture { ref texture } => {
            require(!texture.as_os_str().is_empty(), "must name a file").within("texture")
        }
    }
}

pub(super) fn spin(spin: Spin) -> Checked {
    direction(spin.axis).within("axis")?;
    point(spin.center).within("center")?;
    number(spin.rate).within("rate")
}

pub(super) fn known_name(
    kind: &str,
    name: &str,
    built_in: &[&str],
    registered: &[String],
) -> Checked {
    let further = registered.iter().map(String::as_str).filter(|name| !built_in.contains(name));
    let known = built_in.iter().copied().chain(further);
    if known.clone().any(|known| known == name) {
        return Ok(());
    }
    Err(Problem::unknown(kind, name, known))
}
