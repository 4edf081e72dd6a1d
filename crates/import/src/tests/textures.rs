//! The images of OBJ and PLY files.

use std::sync::Arc;

use raytile_model::{Maps, Texturing, Wrap};

use super::*;

pub(super) const OBJ: &str = "mtllib a.mtl\nv 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 4 0\n\
    vt 0 0\nvt 0.5 0.25\nvt 1 0\nvt 0.5 1\nusemtl a\nf 1/1 2/2 3/3 4/-1\n";
pub(super) const PLY: &str = "ply\nformat ascii 1.0\ncomment TextureFile b.png\n\
    comment TextureFile a.png\nelement vertex 4\nproperty float x\nproperty float y\n\
    property float z\nelement face 1\nproperty list uchar int vertex_indices\n\
    property list uchar float texcoord\nproperty int texnumber\nend_header\n\
    0 0 0\n2 1 0\n4 0 0\n2 4 0\n4 0 1 2 3 8 0 0 0.5 0.25 1 0 0.5 1 1\n";
const WHITE: [u8; 4] = [255; 4];

fn with_library(statements: &str) -> Sample {
    Sample::new("a.obj", OBJ).beside("a.mtl", format!("newmtl a\n{statements}\n"))
}

fn texturing(sample: &Sample) -> Texturing {
    *sample.mesh().unwrap().model.texturing.expect("it is textured")
}

fn maps(sample: &Sample) -> Maps {
    texturing(sample).maps.remove(0)
}

#[test]
fn coordinates_stay_with_the_corners_of_a_concave_face() {
    let late = format!("{}{}mtllib a.mtl\n", "# filler\n".repeat(30_000), &OBJ[13..]);
    for (name, text) in [("a.obj", OBJ), ("a.obj", &late), ("a.ply", PLY)] {
        let sample = Sample::new(name, text).beside("a.mtl", "newmtl a\nmap_Kd a.png");
        let mesh = sample.beside("a.png", png(WHITE)).mesh().unwrap().model;
        let Texturing { uvs, maps, choices, .. } = *mesh.texturing.unwrap();
        for (&vertex, &uv) in
            mesh.triangles.as_flattened().iter().zip(uvs[0].corners.as_flattened())
        {
            let [x, y, _] = mesh.positions[vertex as usize];
            assert_eq!(uvs[0].values[uv as usize], [x / 4.0, 1.0 - y / 4.0]);
        }
        assert!(maps[choices.last().map_or(0, |&it| it as usize)].color.texture.is_some());
    }
}

#[test]
fn an_image_is_found_as_another_machine_named_it() {
    for (written, file) in [
        ("my oak.png", "my oak.png"),
        ("-s 1 1 1 2 oak.png", "2 oak.png"),
        ("\"my oak.png\" # new", "my oak.png"),
        ("-blendu off -mm 0 1 Maps\\OAK.PNG", "maps/oak.png"),
        ("C:\\Users\\al\\Maps\\oak.png", "maps/oak.png"),
        ("/home/al/art/oak.jpg", "oak.jpg"),
    ] {
        let loaded =
            with_library(&format!("map_Kd {written}")).beside(file, png(WHITE)).mesh().unwrap();
        assert!(loaded.warnings.is_empty() && loaded.model.texturing.is_some(), "{written}");
        assert!(loaded.files.iter().any(|it| it.ends_with(file)), "{written}");
    }
}

#[test]
fn options_move_and_clamp_an_image() {
    let sample = with_library("Kd 0 0 0\nmap_Kd -clamp on -o 0.5 0.25 -s 2 3 1 a.png");
    let color = maps(&sample.beside("a.png", png(WHITE))).color;
    let texture = color.texture.unwrap();
    assert_eq!(texture.transform, [[2.0, 0.0, 0.5], [0.0, 3.0, -2.25]]);
    assert_eq!((texture.wrap, color.factor), ([Wrap::Clamp; 2], [1.0; 3]));
}

#[test]
fn opacity_is_the_alpha_of_an_image_or_else_its_grey() {
    for (name, color, channel) in
        [("a", [9, 9, 9, 99], Some(3)), ("b", [9, 9, 9, 255], Some(1)), ("a", [9, 9, 9, 255], None)]
    {
        let sample = with_library(&format!("map_Kd a.png\nmap_d {name}.png"));
        let maps = maps(&sample.beside("a.png", png(color)).beside("b.png", png(color)));
        assert_eq!(maps.opacity.texture.map(|_| maps.opacity_channel), channel);
    }
}

#[test]
fn a_bump_map_counts_if_it_holds_normals() {
    for (color, strength) in [([128, 128, 255, 255], Some(0.5)), ([128, 128, 128, 255], None)] {
        let normal =
            maps(&with_library("map_Bump -bm 0.5 a.png").beside("a.png", png(color))).normal;
        assert_eq!(normal.texture.map(|_| normal.factor), strength);
    }
}

#[test]
fn an_image_is_held_once_for_all_that_show_it() {
    let [first, second] = ["a.png", "b.png"].map(|name| {
        let sample = with_library(&format!("map_Kd {name}")).beside(name, png([7; 4]));
        maps(&sample).color.texture.unwrap().image
    });
    assert!(Arc::ptr_eq(&first, &second));
}

#[test]
fn a_missing_image_is_a_warning_and_a_damaged_or_vast_one_an_error() {
    let sample = with_library("map_Kd a.png");
    let loaded = sample.mesh().unwrap();
    assert!(loaded.warnings[0].contains("a.png is missing"), "{:?}", loaded.warnings);
    assert!(loaded.files.last().unwrap().ends_with("a.png"));
    let sample = sample.beside("a.png", &png(WHITE)[..50]);
    assert!(sample.error().contains("a.png cannot be read"), "{}", sample.error());
    let sample = sample.beside("a.png", "P6 20000 20000 255 ");
    assert!(sample.error().contains("400000000 pixels are more than"), "{}", sample.error());
}
