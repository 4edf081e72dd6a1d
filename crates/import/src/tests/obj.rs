use raytile_model::{Look, MeshColors};

use super::*;

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

#[test]
fn a_file_as_people_save_it_reads_as_the_clean_one() {
    let text = format!("{SQUARE}f 1 2 3\nf 1 3 4\n");
    let expected = mesh("a.obj", &text);
    assert_eq!(expected.triangles, [[0, 1, 2], [0, 2, 3]]);
    assert_eq!(expected.positions[2], [1.0, 1.0, 0.0]);

    let messy = b"\xef\xbb\xbfv 0 0 0\r\n# caf\xe9 in C:\\models\\\r\nv\t1.\t0\t0 1\r\n  v +1 1.0D0 \\\r\n 0\r\n\
        v 0 1e0 0#top\r\n\r\ng a\r\nvt 0 0\r\nf 1/1 2/1 \\\r\n3/1 # first\r\nf 1 3 4#last";
    let utf16 = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_be_bytes);
    for bytes in [messy.to_vec(), utf16.collect(), text.replace('\n', "\r").into(), gzip(&text)] {
        assert_eq!(mesh("a.obj", bytes), expected);
    }
}

#[test]
fn indices_may_count_backwards_or_point_ahead() {
    let text = "f 2 3 4\nv 0 0 0\nv 1 0 0\nv 1 1 0\nf -3 -2 -1\nv 0 1 0\nf -4 -2 -1\n";
    assert_eq!(mesh("a.obj", text).triangles, [[1, 2, 3], [0, 1, 2], [0, 2, 3]]);
}

#[test]
fn relative_indices_and_continued_lines_work_across_blocks() {
    let facet = |x| {
        format!("v {x} 0 0\nv {x} \\\n1 0\nv {x} 0 1\nvn {x} 1 0\nf -3//-1 \\\n-2//-1 \\\n-1//-1\n")
    };
    let text: String = (0..8000).map(facet).collect();
    let mesh = mesh("a.obj", &text);
    let normals = mesh.normals.unwrap();
    for x in 0..8000 {
        assert_eq!(mesh.triangles[x as usize], [3 * x, 3 * x + 1, 3 * x + 2]);
        let normal = vector(normals.normals[normals.corners[x as usize][0] as usize]);
        assert!((normal - Vector::new(x.into(), 1.0, 0.0).normalize()).norm() < 1e-6);
    }
    assert_error("a.obj", text.clone() + "v 1 2\n" + &text + "v\n", "line 64001: the line ends");
}

#[test]
fn faces_without_normals_stay_flat_among_faces_with() {
    let text = format!("{SQUARE}vn 0 3 4\nf 1 2 3\nf 1//1 3//1 4//1\nf 2 3 4\n");
    let normals = mesh("a.obj", text).normals.unwrap();
    let of_corners = |corners: &[u32; 3]| corners.map(|index| normals.normals[index as usize]);
    let found: Vec<_> = normals.corners.iter().map(of_corners).collect();
    assert_eq!(found, [[[0.0; 3]; 3], [[0.0, 0.6, 0.8]; 3], [[0.0; 3]; 3]]);
}

#[test]
fn normals_follow_their_corners_through_a_concave_face() {
    let text = "v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 4 0\nvn 1 0 1\nvn 2 0 1\nvn 3 0 1\nvn 4 0 1\nf 1//1 2//2 3//3 4//4";
    let mesh = mesh("a.obj", text);
    assert!(areas(&mesh).all(|area| area.z > 0.0));
    let normals = mesh.normals.unwrap();
    for (vertex, normal) in mesh.triangles.as_flattened().iter().zip(normals.corners.as_flattened())
    {
        let [x, _, z] = normals.normals[*normal as usize];
        assert_eq!((x / z).round() as u32, vertex + 1);
    }
}

fn painted(library: &str) -> Sample {
    let faces = "f 1 2 3\nusemtl Material #25\nf 1 2 3 4\nusemtl dim # a remark\nf 1 3 4\n";
    Sample::new("a.obj", format!("mtllib {library}\n{SQUARE}{faces}"))
}

#[test]
fn a_library_is_found_however_its_name_was_written() {
    let library =
        "newmtl Material #25\r\n\tKd 1 0.5 0\r\nnewmtl Material #26\nKd 0 0 1\nnewmtl dim\nKd 0.25";
    let orange = [1.0, 0.5, 0.0];
    for (written, real) in [
        ("my colours.mtl", "my colours.mtl"),
        (r".\sub dir\a.mtl", "sub dir/a.mtl"),
        (r"C:\Users\me\a.mtl", "a.mtl"),
        ("\"A.MTL\"", "a.mtl"),
        ("a.mtl a.mtl # twice", "a.mtl"),
    ] {
        let sample = painted(written).beside(real, library);
        let loaded = sample.mesh();
        let files = loaded.as_ref().unwrap().files.iter().map(|file| fs::read(file).unwrap());
        assert_eq!(files.skip(1).collect::<Vec<_>>(), [library.as_bytes()]);
        let expected = MeshColors::PerTriangle(vec![Look::GREY, orange, orange, [0.25; 3]]);
        assert_eq!(clean(loaded).colors, Some(expected), "{written}");
    }
}

#[test]
fn a_missing_or_faulty_library_is_one_warning() {
    for (sample, warning) in [
        (painted("gone.mtl"), "line 1: the material library `gone.mtl` is missing"),
        (painted("a.mtl").beside("a.mtl", "newmtl dim\n"), "line 7: no library has the material"),
        (
            painted("a.mtl").beside("a.mtl", "newmtl dim\nKd red"),
            "a.mtl: line 2: expected a number",
        ),
    ] {
        let Loaded { model, warnings, .. } = sample.mesh().unwrap();
        assert_eq!(model.colors, None);
        assert!(warnings.len() == 1 && warnings[0].contains(warning), "{warnings:?}");
    }
}

#[test]
fn vertices_may_have_colours() {
    let expected = MeshColors::PerVertex(vec![Look::GREY, [1.0, 0.0, 0.0], Look::GREY]);
    for red in ["1 0 0", "255 0 0"] {
        let text = format!("v 0 0 0\nv 1 0 0 {red}\nv 0 1 0\nf 1 2 3");
        assert_eq!(mesh("a.obj", text).colors.as_ref(), Some(&expected));
    }
}

#[test]
fn a_far_model_keeps_its_detail() {
    let mesh = mesh("a.obj", "v 5e8 0 0\nv 500000000.001 0 0\nv 5e8 0.001 0\nf 1 2 3");
    let second = vector(mesh.positions[1]) + mesh.offset;
    assert!((second - Vector::new(500_000_000.001, 0.0, 0.0)).norm() < 1e-6);
    assert!((areas(&mesh).next().unwrap().z / 5e-7 - 1.0).abs() < 1e-3);
}

#[test]
fn faults_name_their_line() {
    for (line, message) in [
        ("f 1 2 5", "index 5 is out of range"),
        ("f 1 2 -5", "index -5 is out of range"),
        ("f 1 2 99999999999999999999", "index"),
        ("f 0 1 2", "expected a corner"),
        ("f 1 2 x", "expected a corner"),
        ("f 1//2 2//2 3//2\nvn 0 0 1", "index 2 is out of range: there are 1 normals"),
        ("v 1,5 0 0", "expected a number, found `1,5`"),
        ("v nan 0 0", "a coordinate is NaN"),
        ("v1 0 0", "expected a keyword"),
    ] {
        assert_error("a.obj", format!("{SQUARE}{line}\nf 1 2 3\n"), &format!("line 5: {message}"));
    }
}

#[test]
fn vertices_without_faces_are_a_point_cloud() {
    let cloud = particles("a.obj", "v 0 0 0 1 0 0\nvn 0 0 1\nv 1 2 3 0 0 1\np 1 2\n");
    assert_eq!(cloud, particles("a.xyz", "0 0 0 255 0 0\n1 2 3 0 0 255\n"));
    let error = Sample::new("a.obj", SQUARE).mesh().unwrap_err();
    assert!(error.message.contains("has no faces"), "{error}");
}

#[test]
fn a_diffuse_colour_may_be_on_a_scale_of_255() {
    let library = "newmtl Material #25\nKd 204 102 51\nnewmtl dim\nKd 1.2 0.5 0";
    let colors = clean(painted("a.mtl").beside("a.mtl", library).mesh()).colors;
    let expected = vec![Look::GREY, [0.8, 0.4, 0.2], [0.8, 0.4, 0.2], [1.0, 0.5, 0.0]];
    assert_eq!(colors, Some(MeshColors::PerTriangle(expected)));
}

#[test]
fn vertices_that_draw_nothing_change_nothing() {
    let far = "v 5e8 0 0 1 0 0\nv 500000000.1 0 0 0 1 0\nv 5e8 0.1 0 0 0 1\n";
    let expected = mesh("a.obj", format!("{far}f 1 2 3"));
    assert_eq!(mesh("a.obj", format!("v 0 0 0 1 1 1\n{far}v 0 9e9 0\nf 2 3 4")), expected);

    let ply = |count, vertices: &str, face| {
        let normals = "property float nx\nproperty float ny\nproperty float nz\n";
        let faces = "element face 1\nproperty list uchar int vertex_indices\n";
        let header =
            ply_file("ascii", &format!("element vertex {count}\n{PLY_XYZ}{normals}{faces}"), &[]);
        mesh("a.ply", [header, format!("{vertices}3 {face}\n").into()].concat())
    };
    let used = "0 0 0 1 0 1\n1 0 0 0 1 1\n0 1 0 0 0 1\n";
    assert_eq!(ply(4, &format!("-99 0 0 1 1 1\n{used}"), "1 2 3"), ply(3, used, "0 1 2"));

    let triangle = [[900.0, 0.0, 0.0], [901.0, 0.0, 0.0], [900.0, 1.0, 0.0]];
    let [plain, padded] =
        [&[triangle][..], &[[[0.0; 3]; 3], triangle]].map(|it| mesh("a.stl", binary_stl("", it)));
    assert_eq!((padded.offset, padded.positions), (plain.offset, plain.positions));
}
