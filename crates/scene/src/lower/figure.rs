//! From the keys of a `particles` object to a reader's options, and from what it reads to a form.

use std::sync::Arc;

use raytile_math::{Aabb, Point, Rgb, Vector};
use raytile_model as model;

use super::digest;
use crate::{
    Bonds, Form, Motion, ParticleStyle, Shutter,
    models::{BondRule, Figure, KindLook, Legend, ParticleOptions, SimulationBox},
};

/// The radius of a box's edges, as a share of its diagonal: two or three pixels in a thousand.
const EDGE_RADIUS: f64 = 0.0013;
/// Shows on a dark background and on a light one.
const EDGE_COLOR: Rgb = [0.25; 3];

/// What is kept of a figure besides its form.
#[derive(Clone, Debug)]
pub(super) struct Shown {
    pub particles: Arc<model::Particles>,
    pub cell: Option<SimulationBox>,
    pub legend: Option<Legend>,
}

impl Shown {
    pub fn digest(&self) -> u128 {
        let Self { particles, cell, legend } = self;
        digest::join(&[digest::of_particles(particles), digest::of_text(&(cell, legend))])
    }

    /// Whether most particles fly farther than the whole set is wide, while the shutter is open.
    pub fn is_blurred_away(&self, shutter: &Shutter) -> bool {
        /// How many particles stand for all, and how few may be meant to streak like that.
        const SAMPLES: usize = 256;
        const FEW: usize = 20;

        let model::Particles { centers, velocities: Some(velocities), .. } = &*self.particles
        else {
            return false;
        };
        let sample = |list: &[[f32; 3]]| -> Vec<Vector> {
            list.iter()
                .step_by(list.len() / SAMPLES + 1)
                .map(|it| it.map(f64::from).into())
                .collect()
        };
        let width = Aabb::of_points(sample(centers).into_iter().map(Point::from)).size().max();
        let (velocities, [opening, closing]) = (sample(velocities), shutter.interval);
        let gone = velocities.iter().filter(|it| it.norm() * (closing - opening) > width);
        centers.len() > FEW && 2 * gone.count() > velocities.len()
    }
}

pub(super) fn options(form: &Form, shutter: &Shutter) -> ParticleOptions {
    let Form::Particles { radius, color_by, color_range, style, .. } = form.clone() else {
        return ParticleOptions::default();
    };
    // No `..`, so that a new key cannot be forgotten.
    let ParticleStyle {
        bonds,
        bond_radius,
        cell,
        selection,
        radius_scale,
        color_map,
        legend,
        motion,
        kinds,
    } = *style;
    let kinds = kinds.into_iter().map(|(name, kind)| {
        (name, KindLook { color: kind.color.map(|color| color.linear()), radius: kind.radius })
    });
    // A picture of the frame's own instant need not read the next.
    let follows_frames = motion == Motion::Frames && shutter.interval != [0.0; 2];
    ParticleOptions {
        radius,
        radius_scale,
        color_by,
        color_range,
        color_map,
        kinds: kinds.collect(),
        selection,
        bonds: match bonds {
            Bonds::Shown(is_shown) => is_shown.then_some(BondRule::Automatic),
            Bonds::Within(length) => Some(BondRule::Within(length)),
        },
        bond_radius,
        cell,
        legend,
        frame_time: follows_frames.then_some(shutter.frame_step),
    }
}

/// The form of a figure whose particles are at their places at the time `epoch`.
pub(super) fn lower(figure: Figure, epoch: f64) -> (model::Form, Shown) {
    let Figure { particles, cell, legend } = figure;
    let particles = Arc::new(model::Particles { epoch, ..particles });
    let mut form = model::Form::Particles(particles.clone());
    if let Some(cell) = &cell {
        form = model::Form::Union(vec![form.into(), edges(cell)]);
    }
    (form, Shown { particles, cell, legend })
}

/// Rods along the edges of a box, with balls at its corners. They keep their own look.
fn edges(cell: &SimulationBox) -> model::Object {
    let radius = EDGE_RADIUS * cell.edges.norm();
    let is_flat = [0, 1, 2].map(|edge| cell.edges.column(edge).norm() < radius);
    let mut parts = Vec::new();
    for corner in (0..8).map(|bits: u32| [0, 1, 2].map(|edge| bits >> edge & 1 == 1)) {
        if (0..3).any(|edge| corner[edge] && is_flat[edge]) {
            continue;
        }
        let from = Point::from(cell.origin + cell.edges * Vector::from(corner.map(f64::from)));
        parts.push(model::Form::Sphere { center: from, radius }.into());
        for edge in (0..3).filter(|&edge| !corner[edge] && !is_flat[edge]) {
            let to = from + cell.edges.column(edge);
            parts.push(model::Form::Cone { from, to, radii: [radius; 2] }.into());
        }
    }
    let look = model::Look { paint: Some(model::Paint::Plain(EDGE_COLOR)), material: Some(0) };
    model::Object { look, ..model::Form::Union(parts).into() }
}
