//! glTF 2.0, as text with files beside it or as one binary file.
//!
//! The `gltf` crate parses the container and the JSON. Its own accessors and validation panic on
//! damaged files, so every index and range is checked here as it is followed.

mod accessor;
mod file;
mod materials;
mod nodes;
mod primitive;
mod rig;
mod textures;

use std::{collections::BTreeSet, path::Path, sync::Arc};

use rayon::prelude::*;
use raytile_model::{Form, Look, Material, Object};

pub use self::rig::{AssetCamera, Field, Rig};
use self::{file::File, materials::Appearance, primitive::Primitives, textures::Textures};
use crate::{
    Loaded, Progress, ReadError,
    error::{Fault, Result, within_limit},
};

/// The most primitives that the nodes may place.
const MAX_PARTS: usize = 2_000_000;

/// What a glTF file's default scene holds.
#[derive(Clone, Debug)]
pub struct Asset {
    /// A mesh for each primitive of each node. Those of one primitive share their memory.
    pub parts: Vec<Object>,
    /// What the looks of the parts refer to.
    pub materials: Vec<Material>,
    /// Its camera and lights.
    pub rig: Rig,
}

/// Whether a file's name says that it is glTF.
pub fn is_gltf(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    [".gltf", ".glb"].iter().any(|end| name.trim_end_matches(".gz").ends_with(end))
}

/// Reads a `.gltf` or `.glb` file, with its buffers and images. With `with_uvs`, texture
/// coordinates are read even where the file has no image for them.
pub fn read_gltf(
    path: &Path,
    with_uvs: bool,
    progress: Progress<'_>,
) -> Result<Loaded<Asset>, ReadError> {
    read(path, with_uvs, progress).map_err(|fault| fault.in_file(path))
}

fn read(path: &Path, with_uvs: bool, progress: Progress<'_>) -> Result<Loaded<Asset>> {
    let mut warnings = Vec::new();
    let file = &File::open(path, progress, &mut warnings)?;
    let nodes = nodes::walk(file, &mut warnings)?;
    let placed = nodes::meshes(file, &nodes)?;
    let primitives_of = |mesh: usize| &file.root.meshes[mesh].primitives;
    let count = placed.iter().map(|&(mesh, _)| primitives_of(mesh).len() as u64).sum();
    within_limit(count, MAX_PARTS, "placed primitives").map_err(Fault::new)?;

    let used: BTreeSet<usize> = placed.iter().map(|&(mesh, _)| mesh).collect();
    let used: Vec<(usize, usize)> = (used.into_iter())
        .flat_map(|mesh| (0..primitives_of(mesh).len()).map(move |number| (mesh, number)))
        .collect();
    let primitive = |(mesh, number): (usize, usize)| &primitives_of(mesh)[number];
    let materials =
        Vec::from_iter(BTreeSet::from_iter(used.iter().map(|&it| primitive(it).material)));
    let appearances = Textures::resolve(file, &mut warnings, |textures| {
        materials.iter().map(|&it| Appearance::new(file, it, textures)).collect::<Result<Vec<_>>>()
    })?;
    let material_of = |place| materials.partition_point(|&it| it < primitive(place).material);

    let reader = Primitives::new(file, with_uvs);
    let meshes: Vec<_> = (used.par_iter().with_max_len(1))
        .map(|&place @ (mesh, number)| {
            let read = reader.read(primitive(place), &appearances[material_of(place)]);
            read.map(|it| it.map(Arc::new)).map_err(|Fault { message, .. }| {
                Fault::new(format!("meshes[{mesh}].primitives[{number}]: {message}"))
            })
        })
        .collect();
    let meshes = meshes.into_iter().collect::<Result<Vec<_>>>()?;
    warnings
        .extend(used.iter().flat_map(|&it| primitive::omissions(primitive(it))).map(Fault::new));

    let mut parts = Vec::new();
    for (mesh, transform) in placed {
        let first = used.partition_point(|&(other, _)| other < mesh);
        for (&place, shared) in
            used[first..].iter().zip(&meshes[first..]).take(primitives_of(mesh).len())
        {
            let look = Look { paint: None, material: Some(material_of(place) as u32) };
            let part = |mesh| Object { look, transform, ..Form::Mesh(mesh).into() };
            parts.extend(shared.clone().map(part));
        }
    }
    if parts.is_empty() {
        return Err(Fault::new("its scene has no triangles; points and lines are not drawn"));
    }
    let materials = appearances.iter().map(|it| it.material).collect();
    let mut finishes = appearances.iter().flat_map(|it| &it.maps.finish);
    let has_metal = finishes.any(|finish| finish.roughness_metalness.factor[1] > 0.0);
    let asset = Asset { parts, materials, rig: Rig { has_metal, ..Rig::of(file, &nodes)? } };
    let mut loaded = Loaded::new(asset, path, warnings);
    loaded.warnings.sort();
    loaded.warnings.dedup();
    loaded.files.extend(file.named_files());
    Ok(loaded)
}
