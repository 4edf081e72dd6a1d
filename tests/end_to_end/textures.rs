//! Images on meshes, and glTF files. The models are squares from −1 to 1 that fill the picture.

use std::fs;

use image::{DynamicImage, GrayImage, RgbaImage};
use serde_json::{Value, json};

use crate::{harness::Sandbox, picture::Picture};

const VIEW: &str = "image = { size = [32, 32], rolloff = false, background = 0 }
camera = { type = 'orthographic', position = [0, 0, 5], direction = [0, 0, -1], viewplane = [2, 2] }\n";
const UNLIT: &str = "lighting.model = 'ambient'\n";
const OBJ: &str = "mtllib a.mtl\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n\
    vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl a\nf 1/1 2/2 3/3 4/4\n";
const QUARTERS: [[u8; 3]; 4] = [[200, 30, 10], [20, 128, 40], [3, 60, 250], [90, 90, 90]];
/// What a plain colour of one half shows.
const HALF: u8 = 188;

/// With `a.obj`, and the image `a.png`.
fn sandbox(size: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Sandbox {
    let sandbox = Sandbox::new();
    RgbaImage::from_fn(size, size, |x, y| texel(x, y).into()).save(sandbox.path("a.png")).unwrap();
    sandbox.write("a.obj", OBJ);
    sandbox.write("a.mtl", "newmtl a\nmap_Kd a.png\n");
    sandbox
}

fn in_quarters() -> Sandbox {
    sandbox(32, |x, y| {
        let [red, green, blue] = QUARTERS[(y / 16 * 2 + x / 16) as usize];
        [red, green, blue, 255]
    })
}

fn quarters(picture: &Picture) -> [[u8; 3]; 4] {
    [(8, 8), (24, 8), (8, 24), (24, 24)].map(|(x, y)| picture.rgb(x, y))
}

/// Writes `a.gltf`: the square with this material, and with these keys in place of its own.
fn write_gltf(sandbox: &Sandbox, material: Value, keys: Value) {
    let corners = [[-1f32, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    let numbers = corners.iter().flat_map(|&[x, y]| [x, y, 0.0, (1.0 + x) / 2.0, (1.0 - y) / 2.0]);
    sandbox.write("a.bin", Vec::from_iter(numbers.flat_map(f32::to_le_bytes)));
    let accessor = |offset, kind| json!({ "bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 4, "type": kind });
    let mut document = json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "mode": 6, "material": 0 }] }],
        "materials": [material],
        "textures": [{ "source": 0 }],
        "images": [{ "uri": "a.png" }],
        "accessors": [accessor(0, "VEC3"), accessor(12, "VEC2")],
        "bufferViews": [{ "buffer": 0, "byteLength": 80, "byteStride": 20 }],
        "buffers": [{ "byteLength": 80, "uri": "a.bin" }],
    });
    document.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    sandbox.write("a.gltf", document.to_string());
}

/// A matte material with `a.png` for its colour.
fn painted() -> Value {
    json!({
        "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 }, "metallicFactor": 0 },
        "extensions": { "KHR_materials_unlit": {} },
    })
}

fn show(sandbox: &Sandbox, settings: &str, objects: &str) -> Picture {
    sandbox.write("scene.toml", format!("{VIEW}{settings}\nobjects = [{objects}]"));
    sandbox.render("scene.toml")
}

const MESH: &str = "{ type = 'mesh', file = 'a.obj' }";
const MODEL: &str = "{ type = 'model', file = 'a.gltf' }";

#[track_caller]
fn assert_near(found: [u8; 3], expected: [u8; 3], levels: u8) {
    assert!(
        (0..3).all(|at| found[at].abs_diff(expected[at]) <= levels),
        "{found:?}, not {expected:?}"
    );
}

#[test]
fn an_srgb_image_shows_upright_and_unchanged_in_every_format() {
    let sandbox = in_quarters();
    write_gltf(&sandbox, painted(), json!({}));
    sandbox.write("bare.obj", &OBJ[13..]);
    let header = "ply\nformat ascii 1.0\ncomment TextureFile a.png\nelement vertex 4\nproperty float x\n\
        property float y\nproperty float z\nproperty float s\nproperty float t\nelement face 1\n\
        property list uchar int vertex_indices\nend_header\n";
    sandbox.write(
        "a.ply",
        format!("{header}-1 -1 0 0 0\n1 -1 0 1 0\n1 1 0 1 1\n-1 1 0 0 1\n4 0 1 2 3\n"),
    );
    let settings = format!(
        "{UNLIT}materials.a.color.texture = 'a.png'\nshapes.a = {{ type = 'mesh', file = 'bare.obj' }}"
    );
    for object in [
        MESH,
        MODEL,
        "{ type = 'mesh', file = 'a.ply' }",
        "{ type = 'mesh', file = 'bare.obj', color = { texture = 'a.png' } }",
        "{ type = 'instance', shape = 'a', material = 'a' }",
        "{ type = 'difference', of = [{ type = 'model', file = 'a.gltf' }, { type = 'sphere', radius = 0.1 }] }",
    ] {
        assert_eq!(quarters(&show(&sandbox, &settings, object)), QUARTERS, "{object}");
    }
}

#[test]
fn grey_and_sixteen_bit_images_read_alike() {
    let (sandbox, grey) =
        (in_quarters(), DynamicImage::from(GrayImage::from_pixel(3, 5, [100].into())));
    for image in [grey.to_rgb16().into(), grey.to_luma_alpha16().into(), grey] {
        DynamicImage::save(&image, sandbox.path("a.png")).unwrap();
        assert_eq!(show(&sandbox, UNLIT, MESH).middle(), [100; 3]);
    }
}

#[test]
fn a_texture_on_a_shape_without_coordinates_is_an_error() {
    let sandbox = in_quarters();
    sandbox.write(
        "scene.toml",
        "objects = [{ type = 'sphere', radius = 1, color.texture = 'a.png' }]",
    );
    sandbox.run("check scene.toml").expect_failure(1, &["texture coordinates", "scene.toml:1"]);
}

#[test]
fn a_fine_pattern_is_its_mean_light_with_one_ray_a_pixel() {
    let sandbox = sandbox(250, |x, y| [[0, 0, 0, 255], [255; 4]][((x + y) % 2) as usize]);
    let picture = show(&sandbox, &format!("{UNLIT}sampling.aa = 'none'"), MESH);
    picture.pixels().for_each(|(_, _, color)| assert_near(color, [HALF; 3], 3));
}

#[test]
fn stripes_that_run_into_the_distance_stay_sharp() {
    // Across the view a stripe is four pixels wide, and along it a pixel covers two stripes' width.
    let sandbox = sandbox(256, |x, _| [[0, 0, 0, 255], [255; 4]][(x / 32 % 2) as usize]);
    let tilted = "{ type = 'mesh', file = 'a.obj', rotate = [-83, 0, 0] }";
    let picture = show(&sandbox, &format!("{UNLIT}sampling.aa = 'none'"), tilted);
    assert_eq!([picture.rgb(17, 16), picture.rgb(21, 16)], [[0; 3], [255; 3]]);
}

#[test]
fn light_and_shadow_pass_where_alpha_cuts_out() {
    let sandbox = sandbox(32, |x, _| [255, 255, 255, if x < 16 { 0 } else { 255 }]);
    sandbox.write("a.mtl", "newmtl a\nmap_d a.png\n");
    let mut masked = painted();
    masked["alphaMode"] = json!("MASK");
    write_gltf(&sandbox, masked, json!({}));
    for (kind, file) in [("mesh", "a.obj"), ("model", "a.gltf")] {
        // It is behind the camera.
        let objects = format!(
            "{{ type = '{kind}', file = '{file}', translate = [0, 0, 6] }},
            {{ type = 'plane', point = [0, 0, 0], normal = [0, 0, 1], color = 0.5 }}"
        );
        for model in ["whitted", "path"] {
            let light = format!(
                "lighting = {{ model = '{model}', ambient = 0, depth = 0 }}
                lights = [{{ type = 'directional', direction = [0, 0, -1] }}]"
            );
            assert_eq!(quarters(&show(&sandbox, &light, &objects))[..2], [[HALF; 3], [0; 3]]);
        }
    }
}

#[test]
fn passes_see_through_cut_outs() {
    let sandbox = sandbox(32, |x, _| [255, 255, 255, if x < 16 { 0 } else { 255 }]);
    sandbox.write("a.mtl", "newmtl a\nmap_d a.png\n");
    show(
        &sandbox,
        UNLIT,
        &format!("{MESH}, {{ type = 'plane', point = [0, 0, -2], normal = [0, 0, 1] }}"),
    );
    sandbox.run("render scene.toml --passes depth -o a.exr").expect_success();
    let image = exr::prelude::read_first_flat_layer_from_file(sandbox.path("a.exr")).unwrap();
    let depth = image.layer_data.channel_data.list.iter().find(|it| it.name.eq("Z")).unwrap();
    let at = |x: usize| depth.sample_data.value_by_flat_index(8 * 32 + x).to_f32().round();
    assert_eq!([at(8), at(24)], [7.0, 5.0]);
}

#[test]
fn a_normal_map_is_linear_and_follows_its_image_through_a_mirror() {
    // To the right by 0.6 in the left half, and upward by as much in the right.
    let sandbox =
        sandbox(32, |x, _| if x < 16 { [204, 128, 230, 255] } else { [128, 204, 230, 255] });
    let material =
        json!({ "normalTexture": { "index": 0 }, "pbrMetallicRoughness": { "metallicFactor": 0 } });
    let code = |light: f64| [(raytile::math::srgb_encode(light) * 255.0).round() as u8; 3];
    // The light comes from (2, 3, 6) / 7.
    let light = "lighting = { model = 'diffuse', ambient = 0 }
        lights = [{ type = 'directional', direction = [-2, -3, -6] }]";
    for (scale, sevenths) in [(1, [6.0, 6.6]), (-1, [6.6, 3.6])] {
        write_gltf(
            &sandbox,
            material.clone(),
            json!({ "nodes": [{ "mesh": 0, "scale": [scale, 1, 1] }] }),
        );
        for (found, sevenths) in quarters(&show(&sandbox, light, MODEL)).into_iter().zip(sevenths) {
            assert_near(found, code(sevenths / 7.0), 1);
        }
    }
}

#[test]
fn a_map_makes_part_of_a_surface_a_mirror() {
    let sandbox = sandbox(32, |x, _| [0, 0, if x < 16 { 255 } else { 0 }, 255]);
    let pbr = json!({ "metallicRoughnessTexture": { "index": 0 }, "baseColorFactor": [0.5, 0.5, 0.5, 1] });
    write_gltf(&sandbox, json!({ "pbrMetallicRoughness": pbr }), json!({}));
    let glow = format!(
        "{MODEL}, {{ type = 'plane', point = [0, 0, 6], normal = [0, 0, 1], material = 'glow' }}"
    );
    let settings =
        "lights = []\nlighting.ambient = 0\nmaterials.glow = { color = 0, emission = 1 }";
    // The rest mirrors 4%.
    assert_eq!(quarters(&show(&sandbox, settings, &glow))[..2], [[HALF; 3], [56; 3]]);
}

#[test]
fn an_image_that_glows_sheds_the_light_of_its_bright_part() {
    let sandbox = sandbox(64, |x, _| if x < 32 { [255; 4] } else { [0, 0, 0, 255] });
    let mut material = painted();
    material["pbrMetallicRoughness"]["baseColorFactor"] = json!([0, 0, 0, 1]);
    (material["emissiveFactor"], material["emissiveTexture"]) =
        (json!([1, 1, 1]), json!({ "index": 0 }));
    write_gltf(&sandbox, material, json!({}));
    let objects = "{ type = 'model', file = 'a.gltf', translate = [0, 0, 6], scale = 6 },
        { type = 'plane', point = [0, 0, 0], normal = [0, 0, 1], color = 1 }";
    let settings = "lighting = { model = 'path', ambient = 0, depth = 0 }\nsampling = { aa = 'sobol', spp = 1024 }";
    let picture = show(&sandbox, settings, objects);
    // The form factor of a square that is as far as half its side is 0.554, and half of it glows.
    let mean = (picture.rgb(15, 16)[0]).midpoint(picture.rgb(16, 16)[0]);
    assert_near([mean; 3], [144; 3], 2);
}

#[test]
fn a_bare_file_has_its_own_camera_and_lights_or_else_an_environment() {
    let sandbox = in_quarters();
    let light = json!({ "type": "spot", "intensity": 100.0 * std::f64::consts::PI, "spot": { "outerConeAngle": 0.11, "innerConeAngle": 0.1 } });
    let rig = json!({
        "extensions": { "KHR_lights_punctual": { "lights": [light] } },
        "cameras": [{ "type": "orthographic", "orthographic": { "xmag": 1, "ymag": 1, "znear": 1, "zfar": 99 } }],
        "nodes": [
            { "mesh": 0 },
            { "camera": 0, "translation": [0, 0, 10], "extensions": { "KHR_lights_punctual": { "light": 0 } } },
        ],
    });
    write_gltf(&sandbox, painted(), rig);
    let options = "--size 32x32 --set lighting.ambient=0 --set image.rolloff=false";
    let picture = sandbox.render(&format!("a.gltf {options}"));
    quarters(&picture)
        .into_iter()
        .zip(QUARTERS)
        .for_each(|(found, own)| assert_near(found, own, 1));
    assert_eq!(picture.rgb(1, 1), [0; 3], "the corner is outside the cone");

    for is_rigged in [true, false] {
        for more in ["", "--studio", "--cut x"] {
            let scene = sandbox.run(&format!("scene a.gltf --size 32x32 {more}")).expect_success();
            assert_eq!(scene.contains("environment"), !is_rigged || more == "--studio");
            sandbox.write("scene.toml", scene);
            sandbox
                .render("scene.toml")
                .assert_same(&sandbox.render(&format!("a.gltf --size 32x32 {more}")), more);
        }
        write_gltf(&sandbox, painted(), json!({}));
    }
}

#[test]
fn a_closed_room_does_not_swallow_what_stands_in_it() {
    let sandbox = in_quarters();
    write_gltf(&sandbox, painted(), json!({}));
    let mut document: Value =
        serde_json::from_slice(&fs::read(sandbox.path("a.gltf")).unwrap()).unwrap();
    // A tetrahedron, as a strip.
    let corners = [[1f32, 1., 1.], [1., -1., -1.], [-1., 1., -1.], [-1., -1., 1.]];
    let strip = corners.iter().cycle().take(6).flatten().flat_map(|it| it.to_le_bytes());
    sandbox.write("room.bin", Vec::from_iter(strip));
    for (list, item) in [
        ("buffers", json!({ "byteLength": 72, "uri": "room.bin" })),
        ("bufferViews", json!({ "buffer": 1, "byteLength": 72 })),
        (
            "accessors",
            json!({ "bufferView": 1, "componentType": 5126, "count": 6, "type": "VEC3" }),
        ),
        ("meshes", json!({ "primitives": [{ "attributes": { "POSITION": 2 }, "mode": 5 }] })),
        ("nodes", json!({ "mesh": 1, "scale": [50, 50, 50] })),
        ("nodes", json!({ "mesh": 1, "scale": [0.2, 0.2, 0.2], "translation": [0, 0, 1] })),
    ] {
        document[list].as_array_mut().unwrap().push(item);
    }
    sandbox.write("a.gltf", document.to_string());
    let picture = show(&sandbox, UNLIT, MODEL);
    assert_eq!((quarters(&picture), picture.middle()), (QUARTERS, [231; 3]));
}

#[test]
fn no_output_replaces_an_image_or_a_buffer() {
    let sandbox = in_quarters();
    write_gltf(&sandbox, painted(), json!({}));
    sandbox.write("bare.obj", &OBJ[13..]);
    for input in [
        "a.gltf -o a.png",
        "a.gltf --stats a.bin",
        "a.obj -o a.png",
        "bare.obj -o a.png --set objects.0.color.texture=a.png",
    ] {
        assert_eq!(sandbox.run(&format!("render {input} --size 8x8")).status, Some(2), "{input}");
    }
}

#[test]
fn a_turntable_frames_the_whole_turn_of_a_gltf_file() {
    let sandbox = in_quarters();
    write_gltf(&sandbox, painted(), json!({}));
    let outcome = sandbox.run("render a.gltf --size 8x8 --turntable 4 -o turn#.png");
    assert!(outcome.status == Some(0) && !outcome.stderr.contains("warning"), "{}", outcome.stderr);
}

#[test]
fn a_material_in_the_scene_replaces_those_of_a_gltf_file() {
    let sandbox = in_quarters();
    write_gltf(&sandbox, painted(), json!({}));
    let settings = "lights = []\nlighting.ambient = 0\nmaterials.glow.emission = 0.5";
    let picture =
        show(&sandbox, settings, "{ type = 'model', file = 'a.gltf', material = 'glow' }");
    assert_eq!(picture.middle(), [HALF; 3]);
}

/// Writes `a.gltf`: a cube from −0.8 to 0.8 with a primitive for each face, which take turns with
/// the `materials`. The first face is at −z, and the second at +z.
fn write_cube(sandbox: &Sandbox, materials: &[Value]) {
    let corners = (0..6).flat_map(|face| {
        let side = [-0.8f32, 0.8][face % 2];
        [[-0.8, -side], [0.8, -side], [0.8, side], [-0.8, side]].map(|[u, v]| {
            let mut corner = [u, v, side];
            corner.rotate_left(face / 2);
            corner
        })
    });
    sandbox.write("cube.bin", Vec::from_iter(corners.flatten().flat_map(f32::to_le_bytes)));
    let accessor = |face: usize| json!({ "bufferView": 0, "byteOffset": 48 * face, "componentType": 5126, "count": 4, "type": "VEC3" });
    let primitive = |face: usize| json!({ "attributes": { "POSITION": face }, "mode": 6, "material": face % materials.len() });
    let keys = json!({
        "materials": materials,
        "meshes": [{ "primitives": Vec::from_iter((0..6).map(primitive)) }],
        "accessors": Vec::from_iter((0..6).map(accessor)),
        "bufferViews": [{ "buffer": 0, "byteLength": 288 }],
        "buffers": [{ "byteLength": 288, "uri": "cube.bin" }],
    });
    write_gltf(sandbox, json!({}), keys);
}

#[test]
fn a_body_of_several_primitives_keeps_their_colours_and_has_an_inside() {
    let sandbox = in_quarters();
    let colored = |color| json!({ "pbrMetallicRoughness": { "baseColorFactor": color } });
    write_cube(&sandbox, &[colored([1, 0, 0, 1]), colored([0, 1, 0, 1])]);
    assert_eq!(show(&sandbox, UNLIT, MODEL).middle(), [0, 255, 0]);
    let turned = "{ type = 'model', file = 'a.gltf', rotate = [0, 180, 0] }";
    assert_eq!(show(&sandbox, UNLIT, turned).middle(), [255, 0, 0]);
    let cutter = "{ type = 'box', min = [-2, -2, 0], max = [2, 2, 2], color = [0, 0, 1] }";
    let cut = format!("{{ type = 'difference', of = [{MODEL}, {cutter}] }}");
    assert_eq!(show(&sandbox, UNLIT, &cut).middle(), [0, 0, 255]);
}

#[test]
fn glass_of_several_primitives_absorbs_along_its_depth() {
    let sandbox = in_quarters();
    let glass = json!({
        "pbrMetallicRoughness": { "metallicFactor": 0, "roughnessFactor": 0 },
        "extensions": {
            "KHR_materials_transmission": { "transmissionFactor": 1 },
            "KHR_materials_ior": { "ior": 1 },
            "KHR_materials_volume": { "thicknessFactor": 1, "attenuationColor": [0.5, 1, 0.5], "attenuationDistance": 1.6 },
        },
    });
    write_cube(&sandbox, &[glass]);
    let settings =
        "lights = []\nlighting.ambient = 0\nmaterials.glow = { color = 0, emission = 1 }";
    let behind = "{ type = 'plane', point = [0, 0, -2], normal = [0, 0, 1], material = 'glow' }";
    let picture = show(&sandbox, settings, &format!("{MODEL}, {behind}"));
    assert_near(picture.middle(), [HALF, 255, HALF], 1);
}

#[test]
fn one_scale_of_zero_leaves_a_mesh_flat_and_in_sight() {
    let sandbox = in_quarters();
    write_gltf(&sandbox, painted(), json!({ "nodes": [{ "mesh": 0, "scale": [1, 1, 0] }] }));
    assert_eq!(quarters(&show(&sandbox, UNLIT, MODEL)), QUARTERS);
}

#[test]
fn a_cycle_is_named_in_a_file_without_scenes() {
    let sandbox = in_quarters();
    let nodes = json!([{ "mesh": 0, "children": [1] }, { "children": [0] }]);
    write_gltf(&sandbox, painted(), json!({ "nodes": nodes }));
    sandbox.run("check a.gltf").expect_failure(1, &["its own ancestor"]);
}

#[test]
fn a_jpeg_that_is_cut_short_is_an_error_even_with_a_thumbnail() {
    let sandbox = in_quarters();
    let image = image::open(sandbox.path("a.png")).unwrap().to_rgb8();
    image.save(sandbox.path("a.jpg")).unwrap();
    sandbox.write("a.mtl", "newmtl a\nmap_Kd a.jpg\n");
    let plain = fs::read(sandbox.path("a.jpg")).unwrap();
    let length = (plain.len() as u16 + 2).to_be_bytes();
    let whole = [&plain[..2], &[0xff, 0xef], &length, &plain[..], &plain[2..]].concat();
    sandbox.write("a.jpg", [&whole[..], b"a trailer"].concat());
    assert_near(quarters(&show(&sandbox, UNLIT, MESH))[0], QUARTERS[0], 4);
    sandbox.write("a.jpg", &whole[..whole.len() - 20]);
    sandbox.run("check a.obj").expect_failure(1, &["a.jpg", "cut short"]);
}
