//! Sizes and colours for particles whose file gives none.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use raytile_math::Rgb;
use raytile_model::Look;

use super::elements;
use crate::{color::from_srgb_bytes, table::Label};

/// The particles' labels, and the size and colour of each distinct one.
pub(super) struct Kinds<'a> {
    labels: &'a [Label],
    looks: BTreeMap<Label, (f32, Rgb)>,
}

impl<'a> Kinds<'a> {
    /// The labels are elements only if all are: beside an `A`, a `B` is not boron.
    pub fn of(labels: &'a [Label]) -> Self {
        // Collecting would sort a copy of every label.
        let mut distinct = BTreeSet::new();
        distinct.extend(labels.iter().copied());
        let as_element = |&label: &Label| match label {
            Label::Name(name) => Some((label, elements::find(&name)?)),
            Label::Number(_) => None,
        };
        let as_type = |(rank, &label): (usize, &Label)| {
            let palette = colorous::TABLEAU10;
            let place = match label {
                Label::Number(number) => {
                    (i64::from(number) - 1).rem_euclid(palette.len() as i64) as usize
                }
                Label::Name(_) => rank % palette.len(),
            };
            (label, (1.0, from_srgb_bytes(palette[place].into_array())))
        };
        let looks = distinct.iter().map(as_element).collect::<Option<_>>();
        Self {
            labels,
            looks: looks.unwrap_or_else(|| distinct.iter().enumerate().map(as_type).collect()),
        }
    }

    /// The relative radii of all `count` particles.
    pub fn sizes(&self, count: usize) -> Vec<f32> {
        match self.labels {
            [] => vec![1.0; count],
            labels => labels.par_iter().map(|label| self.looks[label].0).collect(),
        }
    }

    pub fn colors(&self) -> Option<Vec<Rgb>> {
        (!self.labels.is_empty())
            .then(|| self.labels.par_iter().map(|label| self.looks[label].1).collect())
    }
}

/// Colours by viridis, whose lightness rises evenly across `range`. A value that is not a number
/// is grey. `None` if there are no values.
pub(super) fn color_map(values: &[f64], range: Option<[f64; 2]>) -> Option<Vec<Rgb>> {
    let [low, high] = range.unwrap_or_else(|| {
        let finite = values.iter().filter(|value| value.is_finite());
        finite.fold([f64::MAX, f64::MIN], |[low, high], &value| [low.min(value), high.max(value)])
    });
    let color = |&value: &f64| {
        let share = if low == high { 0.5 } else { (value - low) / (high - low) };
        match value.is_nan() || share.is_nan() {
            true => Look::GREY,
            false => from_srgb_bytes(
                colorous::VIRIDIS.eval_continuous(share.clamp(0.0, 1.0)).into_array(),
            ),
        }
    };
    (!values.is_empty()).then(|| values.par_iter().map(color).collect())
}
