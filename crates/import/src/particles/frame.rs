//! One frame, with what its own rows say of each particle.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
};

use raytile_math::{Rgb, Vector};
use raytile_model::{Ellipsoid, retain_marked};

use super::{elements::Element, naming::Naming};
use crate::{
    error::Fault,
    points::{Points, SimulationBox},
    positions::in_range,
    table::Label,
};

/// Each list is empty, or has an entry for each centre.
#[derive(Debug, Default)]
pub(super) struct Frame {
    pub number: u32,
    pub is_last: bool,
    pub cell: Option<SimulationBox>,
    /// Whether lengths are in nanometres. If not, those of atoms are taken to be in ångströms.
    pub is_in_nanometres: bool,
    /// Along which axes positions go on past periodic faces.
    pub is_unwrapped: [bool; 3],
    pub offset: Vector,
    pub centers: Vec<[f32; 3]>,
    pub radii: Option<Vec<f32>>,
    /// A particle whose radius is zero is a point among them.
    pub ellipsoids: Option<Vec<Ellipsoid>>,
    pub velocities: Vec<[f32; 3]>,
    /// Whether it has columns of velocities, even if it has no rows.
    pub is_moving: bool,
    pub colors: Option<Vec<Rgb>>,
    pub labels: Vec<Label>,
    /// The distinct labels.
    pub kinds: BTreeSet<Label>,
    /// The values to colour by.
    pub quantities: Vec<f64>,
    /// Or else the names to colour by, such as those of chains.
    pub groups: Vec<Label>,
    /// The names of the columns of numbers, but for the position's.
    pub measures: Vec<String>,
    /// The particles' names and types.
    pub aliases: [Vec<Label>; 2],
    pub ids: Vec<i64>,
    /// Whether `where` keeps each particle.
    pub kept: Option<Vec<bool>>,
    /// The bonds that the file lists.
    pub bonds: Vec<[u32; 2]>,
    /// Whether it lists only those of some atoms, as a PDB file does.
    pub has_unlisted_bonds: bool,
    /// In a PDB file: the atoms' numbers, the letters of their alternate locations, and which of
    /// the file's entries they are in.
    pub serials: Vec<i64>,
    pub alternates: Vec<Label>,
    pub entry: u32,
    pub warnings: Vec<Fault>,
    pub notes: Vec<String>,
}

impl Frame {
    pub fn new(points: Points, colors: Option<Vec<Rgb>>) -> Self {
        let Points { positions, velocities, radii, labels, quantities, .. } = points;
        let (offset, centers) = positions.recenter();
        let radii = radii.iter().any(|&radius| radius > 0.0).then_some(radii);
        // Collecting would sort a copy of every label.
        let mut kinds = BTreeSet::new();
        kinds.extend(labels.iter().copied());
        Self {
            offset,
            centers,
            radii,
            velocities,
            colors,
            labels,
            kinds,
            quantities,
            ..Self::default()
        }
    }

    /// Makes the particles ellipsoids. Those of no size stay as they are.
    pub fn set_shapes(&mut self, mut radii: Vec<f32>, shapes: Vec<Ellipsoid>) {
        if radii.iter().any(|&radius| radius > 0.0) {
            let round = radii.iter_mut().zip(self.radii.iter().flatten());
            round.filter(|(radius, _)| **radius == 0.0).for_each(|(radius, own)| *radius = *own);
            (self.radii, self.ellipsoids) = (Some(radii), Some(shapes));
        }
    }

    /// Whether some particle has no size of its own.
    pub fn lacks_radii(&self) -> bool {
        let has_points = |radii: &Vec<f32>| self.ellipsoids.is_some() && radii.contains(&0.0);
        !self.centers.is_empty() && self.radii.as_ref().is_none_or(has_points)
    }

    pub fn is_kept(&self, particle: usize) -> bool {
        self.kept.as_ref().is_none_or(|kept| kept[particle])
    }

    /// The entries of a list for the particles that are kept.
    pub fn kept_of<'a, T: Clone>(&self, list: &'a [T]) -> Cow<'a, [T]> {
        let mut list = Cow::Borrowed(list);
        self.kept.iter().for_each(|kept| retain_marked(list.to_mut(), kept));
        list
    }

    /// A particle's name, type and label.
    pub fn names(&self, particle: usize) -> [Label; 3] {
        let [names, types] = &self.aliases;
        [names, types, &self.labels].map(|list| list.get(particle).copied().unwrap_or(Label::BLANK))
    }

    /// Turns momenta into velocities, and their lengths into speeds if `with_quantities`. Without
    /// `masses`, those of the elements serve.
    pub fn divide_by_mass(&mut self, mut masses: Vec<f32>, with_quantities: bool) {
        if masses.is_empty() {
            let mut naming = Naming::default();
            naming.learn(self.kinds.iter());
            let mass = |label: &Label| (*label, naming.element(label).map_or(0.0, Element::mass));
            let of_kinds: BTreeMap<Label, f32> = self.kinds.iter().map(mass).collect();
            masses.extend(self.labels.iter().map(|label| of_kinds[label]));
            masses.resize(self.centers.len(), 0.0);
        }
        let mut massless = 0;
        for (velocity, mass) in self.velocities.iter_mut().zip(&masses) {
            *velocity = velocity.map(|momentum| momentum / mass);
            if !velocity.iter().all(|&part| in_range(part.into())) {
                (*velocity, massless) = ([0.0; 3], massless + 1);
            }
        }
        if with_quantities {
            self.quantities.iter_mut().zip(&masses).for_each(|(it, &mass)| *it /= f64::from(mass));
        }
        if massless > 0 {
            let message =
                "particles with a momentum, but neither a mass nor an element, stand still";
            self.warnings.push(Fault::new(format!("{message}: {massless}")));
        }
    }
}
