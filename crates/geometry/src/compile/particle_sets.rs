//! The sets that particles are traced as.

use std::sync::Arc;

use raytile_math::{Aabb, Frame};
use raytile_model::{Bonds, Particles};

use crate::{
    body::Kind,
    sets::{Capsules, Ellipsoids, Grains, Spheres},
};

#[derive(Debug)]
pub(super) struct ParticleSets {
    /// One, unless they are ellipsoids with bonds.
    pub parts: Vec<Arc<ParticleSet>>,
    /// Their memory, and that of the particles.
    pub bytes: usize,
}

#[derive(Debug)]
pub(super) struct ParticleSet {
    solids: Solids,
    pub frame: Frame,
    /// In that frame.
    pub bounds: Aabb,
}

#[derive(Debug)]
enum Solids {
    Spheres(Arc<Spheres>),
    Ellipsoids(Arc<Ellipsoids>),
    Capsules(Arc<Capsules>),
}

impl ParticleSet {
    fn new<G: Grains>(frame: Frame, set: G, solids: fn(Arc<G>) -> Solids) -> Arc<Self> {
        Arc::new(Self { frame, bounds: set.tree().bounds(), solids: solids(Arc::new(set)) })
    }

    pub fn kind(&self) -> Kind {
        match &self.solids {
            Solids::Spheres(set) => Kind::Spheres(Arc::clone(set)),
            Solids::Ellipsoids(set) => Kind::Ellipsoids(Arc::clone(set)),
            Solids::Capsules(set) => Kind::Capsules(Arc::clone(set)),
        }
    }
}

impl ParticleSets {
    pub fn build(particles: &Arc<Particles>, shutter: [f64; 2]) -> Self {
        let (mut bytes, mut parts) = (particle_bytes(particles), Vec::new());
        if particles.ellipsoids.is_some() {
            let set = Ellipsoids::build(Arc::clone(particles), shutter);
            bytes += set.bytes();
            parts.push(ParticleSet::new(set.spheres.frame, set, Solids::Ellipsoids));
        } else if sticks(particles) == 0 {
            let set = Spheres::build(Arc::clone(particles), shutter);
            bytes += set.bytes();
            parts.push(ParticleSet::new(set.frame, set, Solids::Spheres));
        }
        if sticks(particles) > 0 {
            let set = Capsules::build(Arc::clone(particles), shutter);
            bytes += set.bytes();
            parts.push(ParticleSet::new(set.frame, set, Solids::Capsules));
        }
        Self { parts, bytes }
    }
}

pub(super) fn sticks(particles: &Particles) -> usize {
    particles.bonds.as_ref().map_or(0, Bonds::sticks)
}

fn particle_bytes(particles: &Particles) -> usize {
    let triples =
        1 + usize::from(particles.velocities.is_some()) + usize::from(particles.colors.is_some());
    let bonds = particles.bonds.as_ref();
    particles.centers.len() * (3 * triples + 1) * size_of::<f32>()
        + particles.ellipsoids.as_deref().map_or(0, size_of_val)
        + bonds.map_or(0, |bonds| size_of_val(&bonds.pairs[..]) + size_of_val(&bonds.halves[..]))
}
