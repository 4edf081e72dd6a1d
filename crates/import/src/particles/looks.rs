//! Sizes and colours for particles whose file gives none.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use raytile_math::Rgb;

use super::{elements::Element, frame::Frame, naming::Naming, spacing};
use crate::{color::from_srgb_bytes, table::Label};

/// The look of each kind of particle. It is fixed when the kind first appears.
#[derive(Clone, Debug, Default)]
pub(super) struct Kinds {
    looks: BTreeMap<Label, Kind>,
    naming: Naming,
}

#[derive(Clone, Copy, Debug)]
struct Kind {
    /// The radius, relative to those of other kinds.
    size: f32,
    color: Rgb,
    element: Option<Element>,
    /// Whether it stands among atoms and is none, as the virtual site of a water model does.
    is_dummy: bool,
}

impl Kinds {
    pub fn knows(&self, labels: &BTreeSet<Label>) -> bool {
        labels.iter().all(|label| self.looks.contains_key(label))
    }

    /// Gives a look to those of the `labels` that have none.
    pub fn learn(&mut self, labels: &BTreeSet<Label>) {
        let new: Vec<&Label> = labels.iter().filter(|it| !self.looks.contains_key(it)).collect();
        self.naming.learn(new.iter().copied());
        for label in new {
            let place = match *label {
                Label::Number(number) => i64::from(number) - 1,
                Label::Name(_) => self.looks.len() as i64,
            };
            let element = self.naming.element(label);
            let sized_as = element.or(self.naming.is_chemical().then_some(Element::DUMMY));
            let kind = Kind {
                size: sized_as.map_or(1.0, Element::radius),
                color: element.map_or(palette(place), Element::color),
                element: element.filter(|&element| element != Element::DUMMY),
                is_dummy: sized_as == Some(Element::DUMMY),
            };
            self.looks.insert(*label, kind);
        }
    }

    /// The true element that a label stands for.
    pub fn element(&self, label: &Label) -> Option<Element> {
        self.looks.get(label)?.element
    }

    pub fn color(&self, label: &Label) -> Option<Rgb> {
        Some(self.looks.get(label)?.color)
    }

    /// The relative radius of each particle.
    pub fn sizes(&self, frame: &Frame) -> Vec<f32> {
        match &frame.labels[..] {
            [] => vec![1.0; frame.centers.len()],
            labels => labels.par_iter().map(|label| self.looks[label].size).collect(),
        }
    }

    pub fn largest_size(&self) -> f32 {
        self.looks.values().map(|kind| kind.size).reduce(f32::max).unwrap_or(1.0)
    }

    pub fn colors(&self, labels: &[Label]) -> Option<Vec<Rgb>> {
        (!labels.is_empty()).then(|| labels.par_iter().map(|it| self.looks[it].color).collect())
    }

    /// The frame's [`spacing::scale`]. Dummies lie within atoms, so they do not count unless most
    /// particles are dummies.
    pub fn scale(&self, frame: &Frame) -> Option<f32> {
        let sizes = self.sizes(frame);
        if frame.kinds.iter().any(|label| self.looks[label].is_dummy) {
            let atoms = (0..sizes.len()).filter(|&at| !self.looks[&frame.labels[at]].is_dummy);
            let (centers, sizes): (Vec<_>, Vec<_>) =
                atoms.map(|at| (frame.centers[at], sizes[at])).unzip();
            if 2 * centers.len() >= frame.centers.len() {
                return spacing::scale(&centers, &sizes);
            }
        }
        spacing::scale(&frame.centers, &sizes)
    }
}

/// A colour for each name in a column, fixed when the name first appears.
#[derive(Clone, Debug, Default)]
pub(super) struct Groups(BTreeMap<Label, Rgb>);

impl Groups {
    pub fn knows(&self, names: &[Label]) -> bool {
        names.iter().all(|name| self.0.contains_key(name))
    }

    pub fn learn(&mut self, names: &[Label]) {
        for &name in names {
            let next = self.0.len() as i64;
            self.0.entry(name).or_insert_with(|| palette(next));
        }
    }

    pub fn color(&self, name: &Label) -> Rgb {
        self.0[name]
    }
}

/// Tableau's ten colours, then the same darker, then lighter.
fn palette(place: i64) -> Rgb {
    let color = from_srgb_bytes(colorous::TABLEAU10[place.rem_euclid(10) as usize].into_array());
    match place / 10 % 3 {
        1 => color.map(|channel| 0.3 * channel),
        2 => color.map(|channel| 0.5 + 0.5 * channel),
        _ => color,
    }
}
