//! glTF files.

use std::sync::Arc;

use base64::prelude::*;
use proptest::{prelude::*, sample::Index};
use raytile_math::Point;
use raytile_model::Form;
use serde_json::{Value, json};

use super::{
    damage::{Damage, assert_sound_mesh},
    *,
};

/// Four corners of a square in 16 bits, their indices as a fan, and a replacement for the third.
fn buffer() -> Vec<u8> {
    let corners = [0i16, 0, 0, 0, 1, 0, 0, 0, 1, 1, 0, 0, 0, 1, 0, 0, 5, 5, 0, 0];
    corners.iter().flat_map(|it| it.to_le_bytes()).chain([0, 1, 2, 3]).collect()
}

fn document() -> Value {
    let image = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png([9, 9, 9, 9])));
    let map = json!({ "index": 0, "texCoord": 1, "extensions": { "KHR_texture_transform": { "rotation": 1 } } });
    json!({
        "asset": { "version": "2.0" },
        "extensions": { "KHR_lights_punctual": { "lights": [{ "type": "spot", "spot": { "outerConeAngle": 0.5 } }] } },
        "scene": 0,
        "scenes": [{ "nodes": [0, 2] }],
        "nodes": [
            { "translation": [10, 0, 0], "rotation": [0, 0, 1, 0], "children": [1] },
            { "mesh": 0, "scale": [-2, 1, 1], "camera": 0 },
            { "mesh": 0, "extensions": { "KHR_lights_punctual": { "light": 0 } } },
        ],
        "cameras": [{ "type": "perspective", "perspective": { "yfov": 1, "znear": 0.1 } }],
        "meshes": [{ "primitives": [
            { "attributes": { "POSITION": 0, "TEXCOORD_1": 2, "COLOR_0": 0, "NORMAL": 0 }, "indices": 1, "mode": 6, "material": 0 },
        ] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": map }, "normalTexture": map, "alphaMode": "MASK" }],
        "textures": [{ "source": 0, "sampler": 0 }],
        "samplers": [{ "wrapS": 33071 }],
        "images": [{ "uri": image }],
        "accessors": [
            { "bufferView": 0, "componentType": 5122, "count": 4, "type": "VEC3", "sparse": {
                "count": 1,
                "indices": { "bufferView": 1, "byteOffset": 2, "componentType": 5121 },
                "values": { "bufferView": 0, "byteOffset": 32 },
            } },
            { "bufferView": 1, "componentType": 5121, "count": 4, "type": "SCALAR" },
            { "bufferView": 0, "componentType": 5123, "normalized": true, "count": 4, "type": "VEC2" },
        ],
        "bufferViews": [
            { "buffer": 0, "byteLength": 40, "byteStride": 8 },
            { "buffer": 0, "byteOffset": 40, "byteLength": 4 },
        ],
        "buffers": [{ "byteLength": 44, "uri": "my%20data.bin" }],
    })
}

fn changed(pointer: &str, value: Value) -> Value {
    let mut document = document();
    *document.pointer_mut(pointer).unwrap() = value;
    document
}

fn glb() -> Vec<u8> {
    let mut text = changed("/buffers/0", json!({ "byteLength": 44 })).to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(72 + text.len()), word(text.len()), *b"JSON"];
    [header.as_flattened(), &text, &word(44), b"BIN\0", &buffer()].concat()
}

fn read_bytes(bytes: impl AsRef<[u8]>) -> Result<Loaded<Asset>, ReadError> {
    read_gltf(&Sample::new("a.gltf", bytes).beside("my data.bin", buffer()).path, false, QUIET)
}

fn read(document: &Value) -> Result<Loaded<Asset>, ReadError> {
    read_bytes(document.to_string())
}

fn mesh(asset: &Asset, part: usize) -> &Arc<Mesh> {
    let Form::Mesh(mesh) = &asset.parts[part].form else { panic!("parts are meshes") };
    mesh
}

#[test]
fn nodes_place_one_shared_mesh_of_sparse_and_quantised_data() {
    let marked = format!("\u{feff}{}", document());
    for loaded in [read(&document()), read_bytes(glb()), read_bytes(marked)] {
        let Loaded { model: asset, warnings, .. } = loaded.unwrap();
        assert!(warnings.is_empty(), "{warnings:?}");
        assert!(Arc::ptr_eq(mesh(&asset, 0), mesh(&asset, 1)));
        assert_eq!(
            asset.parts[0].transform * Point::new(1.0, 1.0, 1.0),
            Point::new(12.0, -1.0, 1.0)
        );
        assert_eq!(mesh(&asset, 0).positions[1..3], [[1.0, 0.0, 0.0], [5.0, 5.0, 0.0]]);
        let texturing = mesh(&asset, 0).texturing.as_ref().unwrap();
        assert_eq!(texturing.uvs[0].values[1], [1.0 / 65535.0, 0.0]);
        let images = [&texturing.maps[0].color.texture, &texturing.maps[0].normal.texture];
        assert_eq!(images.map(|it| it.as_ref().unwrap().image.is_srgb), [true, false]);
        assert_eq!(asset.rig.camera.unwrap().up, -Vector::y());
        assert_eq!(asset.rig.lights[0].spot.unwrap().angles[1].round(), 57.0);
    }
}

#[test]
fn strips_and_fans_become_triangles_that_face_one_way() {
    for (mode, triangles) in
        [(4, &[[0, 1, 2]][..]), (5, &[[0, 1, 2], [2, 1, 3]]), (6, &[[0, 1, 2], [0, 2, 3]])]
    {
        let asset = read(&changed("/meshes/0/primitives/0/mode", json!(mode))).unwrap().model;
        assert_eq!(mesh(&asset, 0).triangles, triangles);
    }
}

#[test]
fn an_image_that_is_missing_or_remote_is_a_warning() {
    for (uri, words) in
        [("gone.png", "gone.png is missing"), ("https://example.invalid/a.png", "not fetched")]
    {
        let warnings = read(&changed("/images/0/uri", json!(uri))).unwrap().warnings;
        assert!(warnings.len() == 1 && warnings[0].contains(words), "{warnings:?}");
    }
}

#[test]
fn errors_name_their_cause() {
    let mut draco = document();
    draco["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    for (document, words) in [
        (draco, "requires the extension `KHR_draco_mesh_compression`"),
        (json!({ "asset": { "version": "1.0" }, "nodes": {} }), "version of glTF is `1.0`"),
        (changed("/buffers/0/uri", json!("https://example.invalid/a.bin")), "not fetched"),
        (changed("/buffers/0/uri", json!("gone.bin")), "`gone.bin` is missing"),
        (changed("/nodes/0/children/0", json!(0)), "nodes[0] has two parents, or is its own"),
        (changed("/accessors/1/count", json!(5)), "accessors[1] reaches past"),
        (changed("/accessors/2/count", json!(3)), "index 3 is out of range"),
        (changed("/meshes/0/primitives/0/material", json!(7)), "no materials[7]"),
        (changed("/meshes/0/primitives/0/mode", json!(1)), "points and lines are not drawn"),
    ] {
        let error = read(&document).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

fn assert_sound(outcome: Result<Loaded<Asset>, ReadError>) {
    match outcome {
        Err(error) => assert!(!error.message.contains(char::is_control), "{error:?}"),
        Ok(Loaded { model: asset, .. }) => {
            for (index, part) in asset.parts.iter().enumerate() {
                assert_sound_mesh(mesh(&asset, index));
                assert!(part.transform.matrix().try_inverse().unwrap().sum().is_finite());
                assert!((part.look.material.unwrap() as usize) < asset.materials.len());
            }
        }
    }
}

#[test]
fn damaged_bytes_give_a_sound_model_or_an_error() {
    for original in [glb(), format!("{:#}", document()).into_bytes()] {
        proptest!(repeatable(400), |(damage in Damage::any())| {
            assert_sound(read_bytes(damage.apply(&original)));
        });
    }
}

#[test]
fn wrong_numbers_give_a_sound_model_or_an_error() {
    fn numbers(value: &mut Value) -> Vec<&mut Value> {
        match value {
            Value::Array(items) => items.iter_mut().flat_map(numbers).collect(),
            Value::Object(entries) => entries.values_mut().flat_map(numbers).collect(),
            Value::Number(_) => vec![value],
            _ => Vec::new(),
        }
    }
    let wrong =
        json!([0, 1, 2, 3, 9, -1, 5121, 5125, 5126, 65536, u32::MAX, u64::MAX, 1e38, 1e300]);
    let change = (any::<Index>(), prop::sample::select(wrong.as_array().unwrap().clone()));
    proptest!(repeatable(1500), |(changes in prop::collection::vec(change, 1..4))| {
        let mut document = document();
        let mut numbers = numbers(&mut document);
        for (place, number) in changes {
            **place.get_mut(&mut numbers) = number;
        }
        assert_sound(read(&document));
    });
}
