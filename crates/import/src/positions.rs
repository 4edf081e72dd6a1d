//! Positions that keep their detail far from the origin.

use std::array;

use rayon::prelude::*;
use raytile_math::Vector;
use raytile_model::{LARGEST, retain_marked};

#[inline]
pub(crate) fn in_range(value: f64) -> bool {
    value.abs() <= LARGEST
}

/// Refuses a value that is not a number or is too large. `what` it is goes into the message.
#[inline]
pub(crate) fn check_range(what: &str, values: &[f64]) -> Result<(), String> {
    match values.iter().find(|&&value| !in_range(value)) {
        Some(value) => Err(format!("{what} is {value:e}, not a number within ±{LARGEST:e}")),
        None => Ok(()),
    }
}

/// Positions whose centre is not yet known. Each is held as the sum of two `f32`s, so a file of
/// `f32`s, whose second terms are all zero, takes no memory but that of the result.
pub(crate) struct Positions {
    rounded: Vec<[f32; 3]>,
    /// What rounding took away. Zeros at the end may be left out.
    remainders: Vec<[f32; 3]>,
    min: [f32; 3],
    max: [f32; 3],
}

const NO_BOUNDS: ([f32; 3], [f32; 3]) = ([f32::MAX; 3], [f32::MIN; 3]);

impl Default for Positions {
    fn default() -> Self {
        Self { rounded: Vec::new(), remainders: Vec::new(), min: NO_BOUNDS.0, max: NO_BOUNDS.1 }
    }
}

impl Positions {
    /// The points must be [`in_range`].
    pub fn new(points: impl Iterator<Item = [f64; 3]> + Clone) -> Self {
        let remainder = |point: [f64; 3]| point.map(|x| (x - f64::from(x as f32)) as f32);
        let (mut new, mut exact) = (Self::default(), true);
        new.rounded.extend(points.clone().map(|point| {
            let rounded = point.map(|x| x as f32);
            exact &= rounded.map(f64::from) == point;
            rounded
        }));
        if !exact {
            new.remainders = points.map(remainder).collect();
        }
        new.measure();
        new
    }

    pub fn len(&self) -> usize {
        self.rounded.len()
    }

    pub fn make_room(&mut self, rows: Option<u64>) {
        crate::blocks::make_room(&mut self.rounded, rows);
    }

    pub fn append(&mut self, other: Self) {
        if !other.remainders.is_empty() {
            self.remainders.resize(self.rounded.len(), [0.0; 3]);
            self.remainders.extend(other.remainders);
        }
        self.rounded.extend(other.rounded);
        (self.min, self.max) = (least(self.min, other.min), most(self.max, other.max));
    }

    /// Whether two points are the same.
    #[inline]
    pub fn coincide(&self, a: u32, b: u32) -> bool {
        let remainder = |index: u32| self.remainders.get(index as usize).unwrap_or(&[0.0; 3]);
        self.rounded[a as usize] == self.rounded[b as usize] && remainder(a) == remainder(b)
    }

    pub fn retain(&mut self, is_kept: &[bool]) {
        retain_marked(&mut self.rounded, is_kept);
        retain_marked(&mut self.remainders, is_kept);
        self.measure();
    }

    fn measure(&mut self) {
        (self.min, self.max) = self
            .rounded
            .iter()
            .fold(NO_BOUNDS, |(min, max), &point| (least(min, point), most(max, point)));
    }

    /// An offset, and the positions less it. It is zero unless that would cost two bits or more.
    pub fn recenter(mut self) -> (Vector, Vec<[f32; 3]>) {
        let [min, max] = [self.min, self.max].map(|corner| Vector::from(corner.map(f64::from)));
        let center = (min + max) / 2.0;
        self.rounded.shrink_to_fit();
        if self.rounded.is_empty() || center.amax() <= 4.0 * (max - min).amax() {
            return (Vector::zeros(), self.rounded);
        }
        self.rounded.par_iter_mut().enumerate().for_each(|(index, point)| {
            let remainder = self.remainders.get(index).unwrap_or(&[0.0; 3]);
            *point = array::from_fn(|axis| {
                (f64::from(point[axis]) - center[axis] + f64::from(remainder[axis])) as f32
            });
        });
        (center, self.rounded)
    }
}

#[inline]
fn least(a: [f32; 3], b: [f32; 3]) -> [f32; 3] {
    array::from_fn(|axis| if a[axis] < b[axis] { a[axis] } else { b[axis] })
}

#[inline]
fn most(a: [f32; 3], b: [f32; 3]) -> [f32; 3] {
    array::from_fn(|axis| if a[axis] > b[axis] { a[axis] } else { b[axis] })
}
