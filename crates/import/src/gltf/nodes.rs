//! Where the nodes of a glTF scene are.

use std::{collections::BTreeSet, mem};

use gltf::json::{self, Index};
use raytile_math::{
    Vector,
    nalgebra::{Affine3, Matrix3, Matrix4, Quaternion, UnitQuaternion},
};
use raytile_model::SMALLEST;

use super::{accessor::Accessor, file::File};
use crate::{
    error::{Fault, Result, within_limit},
    positions::check_range,
};

/// The most times that nodes may place a mesh.
const MAX_PLACES: usize = 2_000_000;

/// A node that shows.
pub(super) struct Node<'a> {
    pub index: usize,
    pub given: &'a json::Node,
    pub to_scene: Matrix4<f64>,
}

/// The nodes of the default scene, each before its children.
pub(super) fn walk<'a>(file: &'a File, warnings: &mut Vec<Fault>) -> Result<Vec<Node<'a>>> {
    let roots = roots(file)?.into_iter().rev();
    let mut pending: Vec<_> = roots.map(|index| (index, Matrix4::<f64>::identity())).collect();
    let (mut nodes, mut is_seen) = (Vec::new(), vec![false; file.root.nodes.len()]);
    while let Some((index, parent)) = pending.pop() {
        let given = file.get("nodes", index)?;
        if mem::replace(&mut is_seen[index.value()], true) {
            return Err(Fault::new(format!(
                "nodes[{index}] has two parents, or is its own ancestor"
            )));
        }
        if extension(given, "KHR_node_visibility").is_some_and(|it| it["visible"] == false) {
            continue;
        }
        let to_scene = parent * to_parent(given);
        check_range("a number of its transform", to_scene.as_slice())
            .map_err(|message| Fault::new(format!("nodes[{index}]: {message}")))?;
        pending.extend(given.children.iter().flatten().rev().map(|&child| (child, to_scene)));
        nodes.push(Node { index: index.value(), given, to_scene });
    }
    if nodes.iter().any(|node| node.given.skin.is_some()) {
        warnings.push(Fault::new("meshes with a skin show their rest pose"));
    }
    Ok(nodes)
}

/// Of a file without scenes, the nodes that have no parent.
fn roots(file: &File) -> Result<Vec<Index<json::Node>>> {
    let json::Root { scene, scenes, nodes, .. } = &file.root;
    if !scenes.is_empty() {
        return Ok(file.get("scenes", scene.unwrap_or(Index::new(0)))?.nodes.clone());
    }
    let children: BTreeSet<_> = nodes.iter().flat_map(|it| &it.children).flatten().collect();
    let all = (0..nodes.len() as u32).map(Index::new);
    // If each has a parent there is a cycle, which the walk names.
    Ok(all.filter(|it| !children.contains(it) || children.len() == nodes.len()).collect())
}

fn extension<'a>(node: &'a json::Node, name: &str) -> Option<&'a json::Value> {
    node.extensions.as_ref()?.others.get(name)
}

fn to_parent(node: &json::Node) -> Matrix4<f64> {
    match node.matrix {
        Some(matrix) => affine(matrix.map(f64::from)),
        None => compose(
            node.translation.unwrap_or_default().map(f64::from),
            node.rotation.unwrap_or_default().0.map(f64::from),
            node.scale.unwrap_or([1.0; 3]).map(f64::from),
        ),
    }
}

fn affine(mut columns: [f64; 16]) -> Matrix4<f64> {
    [columns[3], columns[7], columns[11], columns[15]] = [0.0, 0.0, 0.0, 1.0];
    Matrix4::from_column_slice(&columns)
}

fn compose(translation: [f64; 3], rotation: [f64; 4], scale: [f64; 3]) -> Matrix4<f64> {
    let rotation = UnitQuaternion::try_new(Quaternion::from(rotation), 0.0).unwrap_or_default();
    let scaled = rotation.to_homogeneous().prepend_nonuniform_scaling(&Vector::from(scale));
    scaled.append_translation(&translation.into())
}

/// The index of a mesh for each place that it is in. Two scales of zero hide one.
pub(super) fn meshes(file: &File, nodes: &[Node<'_>]) -> Result<Vec<(usize, Affine3<f64>)>> {
    let mut to_scene = vec![None; file.root.nodes.len()];
    nodes.iter().for_each(|node| to_scene[node.index] = Some(&node.to_scene));
    let mut placed = Vec::new();
    for node in nodes {
        let Some(mesh) = node.given.mesh else { continue };
        file.get("meshes", mesh)?;
        let skinned = node.given.skin.map(|skin| rest_pose(file, skin, &to_scene)).transpose()?;
        let own = skinned.flatten().unwrap_or(node.to_scene);
        for instance in instances(file, node.given, placed.len())? {
            let transform = thickened(own * instance);
            check_range("a number of its transform", transform.as_slice())
                .map_err(|message| Fault::new(format!("nodes[{}]: {message}", node.index)))?;
            if transform.fixed_view::<3, 3>(0, 0).determinant().abs() >= SMALLEST {
                placed.push((mesh.value(), Affine3::from_matrix_unchecked(transform)));
            }
        }
    }
    Ok(placed)
}

/// One scale of zero presses a mesh flat, which still shows. Rays need an inverse, so it keeps a
/// little depth.
fn thickened(mut transform: Matrix4<f64>) -> Matrix4<f64> {
    const DEPTH: f64 = 1e-4;
    let [x, y, z] = [0, 1, 2].map(|axis| transform.column(axis).xyz());
    // Those of a flat transform take the direction that it loses to the normal of its plane.
    let cofactors = Matrix3::from_columns(&[y.cross(&z), z.cross(&x), x.cross(&y)]);
    let size = cofactors.norm().sqrt();
    if x.dot(&y.cross(&z)).abs() < f64::from(f32::EPSILON) * DEPTH * size * size * size {
        let mut linear = transform.fixed_view_mut::<3, 3>(0, 0);
        linear += cofactors * (DEPTH / size);
    }
    transform
}

/// A skinned mesh follows its joints, not its node. At rest they all agree, so the first will do.
fn rest_pose(
    file: &File,
    skin: Index<json::Skin>,
    to_scene: &[Option<&Matrix4<f64>>],
) -> Result<Option<Matrix4<f64>>> {
    let skin = file.get("skins", skin)?;
    let joint = skin.joints.first().and_then(|joint| *to_scene.get(joint.value())?);
    let unbind = match skin.inverse_bind_matrices {
        Some(matrices) => Accessor::new(file, matrices, 16)?.read(0..1, affine)?[0],
        None => Matrix4::identity(),
    };
    Ok(joint.map(|joint| joint * unbind))
}

/// The places of a node's mesh within the node, `before` which so many were placed.
fn instances(file: &File, node: &json::Node, before: usize) -> Result<Vec<Matrix4<f64>>> {
    let lists = extension(node, "EXT_mesh_gpu_instancing").map(|it| &it["attributes"]);
    let list = |name: &str, width| {
        let index = lists.and_then(|lists| u32::try_from(lists[name].as_u64()?).ok());
        index.map(|index| Accessor::new(file, Index::new(index), width)).transpose()
    };
    let (places, turns, scales) =
        (list("TRANSLATION", 3)?, list("ROTATION", 4)?, list("SCALE", 3)?);
    let count =
        [&places, &turns, &scales].into_iter().flatten().map(|it| it.count).min().unwrap_or(1);
    within_limit((before + count) as u64, MAX_PLACES, "placed meshes").map_err(Fault::new)?;
    fn read<const N: usize>(
        list: Option<Accessor<'_>>,
        count: usize,
        plain: [f64; N],
    ) -> Result<Vec<[f64; N]>> {
        list.map_or_else(|| Ok(vec![plain; count]), |list| list.read(0..count, |it| it))
    }
    let (places, scales) = (read(places, count, [0.0; 3])?, read(scales, count, [1.0; 3])?);
    let turns = read(turns, count, [0.0, 0.0, 0.0, 1.0])?;
    Ok((0..count).map(|at| compose(places[at], turns[at], scales[at])).collect())
}
