//! Keeps the trees of meshes and particles from one build to the next.

use std::{collections::HashMap, sync::Arc};

use raytile_model::{Mesh, MeshColors, Particles};

use super::{
    BuildError, MAX_SET_SIZE,
    particle_sets::{ParticleSets, sticks},
};
use crate::sets::Triangles;

/// The trees that the last build used, for the next to use again.
#[derive(Debug, Default)]
pub struct BuildCache {
    meshes: HashMap<usize, Cached<Triangles>>,
    particles: HashMap<(usize, [u64; 2]), Cached<ParticleSets>>,
}

/// A set holds its source, so the address that it is filed under cannot be reused.
#[derive(Debug)]
struct Cached<T> {
    set: Arc<T>,
    is_used: bool,
}

impl<T> Cached<T> {
    fn new(set: T) -> Self {
        Self { set: Arc::new(set), is_used: false }
    }

    fn take_part(&mut self) -> Arc<T> {
        self.is_used = true;
        Arc::clone(&self.set)
    }
}

pub(super) fn address<T>(shared: &Arc<T>) -> usize {
    Arc::as_ptr(shared).addr()
}

impl BuildCache {
    pub(super) fn mesh(&mut self, mesh: &Arc<Mesh>) -> Result<Arc<Triangles>, BuildError> {
        check_size(mesh.triangles.len())?;
        let build = || Cached::new(Triangles::build(Arc::clone(mesh)));
        Ok(self.meshes.entry(address(mesh)).or_insert_with(build).take_part())
    }

    pub(super) fn particles(
        &mut self,
        particles: &Arc<Particles>,
        shutter: [f64; 2],
    ) -> Result<Arc<ParticleSets>, BuildError> {
        check_size(particles.centers.len().max(sticks(particles)))?;
        let times = if particles.velocities.is_some() { shutter.map(f64::to_bits) } else { [0; 2] };
        let build = || Cached::new(ParticleSets::build(particles, shutter));
        Ok(self.particles.entry((address(particles), times)).or_insert_with(build).take_part())
    }

    /// Drops what this build did not use, and returns the memory of the rest. A build that
    /// takes over still objects `keeps_meshes`, since it has not looked at theirs.
    pub(super) fn sweep(&mut self, keeps_meshes: bool) -> u64 {
        self.meshes.retain(|_, entry| std::mem::take(&mut entry.is_used) || keeps_meshes);
        self.particles.retain(|_, entry| std::mem::take(&mut entry.is_used));
        let meshes =
            self.meshes.values().map(|Cached { set, .. }| set.bytes() + mesh_bytes(&set.mesh));
        let particles = self.particles.values().map(|Cached { set, .. }| set.bytes);
        meshes.chain(particles).sum::<usize>() as u64
    }
}

fn check_size(count: usize) -> Result<(), BuildError> {
    if count > MAX_SET_SIZE { Err(BuildError::SetTooLarge) } else { Ok(()) }
}

fn mesh_bytes(mesh: &Mesh) -> usize {
    let normals =
        mesh.normals.as_ref().map_or(0, |given| given.normals.len() + given.corners.len());
    let colors = mesh
        .colors
        .as_ref()
        .map_or(0, |(MeshColors::PerVertex(all) | MeshColors::PerTriangle(all))| all.len());
    (mesh.positions.len() + mesh.triangles.len() + normals + colors) * size_of::<[f32; 3]>()
}
