//! One frame, with what its own rows say of each particle.

use std::collections::{BTreeMap, BTreeSet};

use raytile_math::{Aabb, Rgb, Vector};

use super::{elements::Element, naming::Naming};
use crate::{error::Fault, points::Points, positions::in_range, table::Label};

/// Each list is empty, or has an entry for each centre.
#[derive(Default)]
pub(super) struct Frame {
    pub number: u32,
    pub is_last: bool,
    pub simulation_box: Option<Aabb>,
    pub offset: Vector,
    pub centers: Vec<[f32; 3]>,
    pub radii: Option<Vec<f32>>,
    pub velocities: Vec<[f32; 3]>,
    pub colors: Option<Vec<Rgb>>,
    pub labels: Vec<Label>,
    /// The distinct labels.
    pub kinds: BTreeSet<Label>,
    /// The values to colour by.
    pub quantities: Vec<f64>,
    pub warnings: Vec<Fault>,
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
