//! glTF 2.0, as text with files beside it or as one binary file.
//!
//! The `gltf` crate parses the container and the JSON. Its own accessors and validation panic on
//! damaged files, so every index and range is checked here as it is followed.

mod accessor;
mod file;
mod materials;
mod nodes;
mod piece;
mod primitive;
mod rig;
mod textures;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    sync::Arc,
};

use rayon::prelude::*;
use raytile_model::{Form, Look, Material, Object};

pub use self::rig::{AssetCamera, Field, Rig};
use self::{
    file::File,
    materials::Appearance,
    piece::{Piece, join_bodies},
    primitive::Primitives,
    textures::Textures,
};
use crate::{
    Loaded, Progress, ReadError,
    error::{Fault, Result, within_limit},
};

/// The most primitives that the nodes may place.
const MAX_PARTS: usize = 2_000_000;

/// What a glTF file's default scene holds.
#[derive(Clone, Debug)]
pub struct Asset {
    /// A mesh for each body or sheet of each node. Nodes with one mesh share its memory.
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
    let primitives = || used.iter().flat_map(|&mesh| primitives_of(mesh));
    warnings.extend(primitives().flat_map(primitive::omissions).map(Fault::new));
    let named = Vec::from_iter(BTreeSet::from_iter(primitives().map(|it| it.material)));
    let appearances = Textures::resolve(file, &mut warnings, |textures| {
        named.iter().map(|&it| Appearance::new(file, it, textures)).collect::<Result<Vec<_>>>()
    })?;
    let materials: Vec<_> = appearances.iter().map(|it| it.material).collect();

    let reader = Primitives::new(file, with_uvs);
    let read_mesh = |&mesh: &usize| {
        let pieces = try_map(primitives_of(mesh).par_iter().enumerate(), |(number, primitive)| {
            let material = named.partition_point(|&it| it < primitive.material);
            let piece = reader.read(primitive, &appearances[material]).map_err(|fault| {
                Fault::new(format!("meshes[{mesh}].primitives[{number}]: {}", fault.message))
            })?;
            Ok(piece.map(|piece| Piece { material, ..piece }))
        })?;
        let pieces = join_bodies(pieces.into_iter().flatten().collect(), &materials);
        let objects = try_map(pieces.into_par_iter(), |piece| {
            let look = Look { paint: None, material: Some(piece.material as u32) };
            Ok(Object { look, ..Form::Mesh(Arc::new(piece.into_mesh()?)).into() })
        })?;
        Ok((mesh, objects))
    };
    let meshes = BTreeMap::from_iter(try_map(Vec::from_iter(&used).into_par_iter(), read_mesh)?);

    let mut parts = Vec::new();
    for (mesh, transform) in placed {
        parts.extend(meshes[&mesh].iter().map(|part| Object { transform, ..part.clone() }));
    }
    if parts.is_empty() {
        return Err(Fault::new("its scene has no triangles; points and lines are not drawn"));
    }
    let mut finishes = appearances.iter().flat_map(|it| &it.maps.finish);
    let has_metal = finishes.any(|finish| finish.roughness_metalness.factor[1] > 0.0);
    let asset = Asset { parts, materials, rig: Rig { has_metal, ..Rig::of(file, &nodes)? } };
    let mut loaded = Loaded::new(asset, path, warnings);
    loaded.warnings.sort();
    loaded.warnings.dedup();
    loaded.files.extend(file.named_files());
    Ok(loaded)
}

/// In parallel, yet the fault is always that of the first item to have one.
fn try_map<T, U: Send>(
    items: impl IndexedParallelIterator<Item = T>,
    convert: impl Fn(T) -> Result<U> + Send + Sync,
) -> Result<Vec<U>> {
    items.with_max_len(1).map(convert).collect::<Vec<_>>().into_iter().collect()
}
