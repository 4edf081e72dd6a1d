use raytile_model::MeshColors;

use super::*;

const FACES: &str = "property list uchar int vertex_indices\n";

/// A square and a triangle among much that is of no use, with doubles and colours.
pub(super) fn cluttered(format: &str) -> Vec<u8> {
    let header = "comment end_header\nelement camera 1\nproperty uchar a\nproperty list uchar float b\n\
        element vertex 4\nproperty double z\nproperty list uchar int c\nproperty double x\nproperty double y\n\
        property uchar red\nproperty uchar green\nproperty uchar blue\nelement nothing 1000000000000\n\
        element face 2\nproperty list uchar float texcoord\nproperty list uchar int vertex_index\n\
        element edge 1\nproperty int d\n";
    let rows = [
        row("BBff", &[10.0, 2.0, 0.5, 0.5]),
        row("dBddBBB", &[0.5, 0.0, 0.0, 0.0, 255.0, 0.0, 0.0]),
        row("dBiddBBB", &[0.5, 1.0, 7.0, 1.0, 0.0, 0.0, 255.0, 0.0]),
        row("dBddBBB", &[0.5, 0.0, 1.0, 1.0, 0.0, 0.0, 255.0]),
        row("dBddBBB", &[0.5, 0.0, 0.0, 1.0, 188.0, 188.0, 188.0]),
        row("BfBiiii", &[1.0, 0.25, 4.0, 0.0, 1.0, 2.0, 3.0]),
        row("BBiii", &[0.0, 3.0, 3.0, 2.0, 1.0]),
        row("i", &[7.0]),
    ];
    ply_file(format, header, &rows)
}

/// `count` vertices in a zigzag, and the given faces.
pub(super) fn zigzag(format: &str, count: usize, faces: &[Vec<f64>]) -> Vec<u8> {
    let header = format!("element vertex {count}\n{PLY_XYZ}element face {}\n{FACES}", faces.len());
    let vertices = (0..count).map(|at| row("fff", &[(at / 2) as f64, (at % 2) as f64, 0.0]));
    let faces =
        faces.iter().map(|face| [row("B", &[face.len() as f64]), row("iiii", face)].concat());
    ply_file(format, &header, &vertices.chain(faces).collect::<Vec<_>>())
}

#[test]
fn every_encoding_reads_as_the_text() {
    let expected = mesh("a.ply", cluttered("ascii"));
    assert_eq!(
        expected.positions,
        [[0.0, 0.0, 0.5], [1.0, 0.0, 0.5], [1.0, 1.0, 0.5], [0.0, 1.0, 0.5]]
    );
    assert_eq!(expected.triangles, [[0, 1, 2], [0, 2, 3], [3, 2, 1]]);
    let Some(MeshColors::PerVertex(colors)) = &expected.colors else { panic!("no colours") };
    assert!(colors[1] == [0.0, 1.0, 0.0] && (colors[3][0] - 0.5).abs() < 0.005);

    for format in PLY_FORMATS {
        let bytes = cluttered(format);
        let end = bytes.windows(12).position(|line| line == b"\nend_header\n").unwrap() + 12;
        assert!(format == "ascii" || bytes[end] == b'\n', "the data starts with a line feed");
        let crlf = String::from_utf8_lossy(&bytes[..end]).replace('\n', "\r\n");
        for bytes in [[crlf.as_bytes(), &bytes[end..]].concat(), gzip(&bytes), bytes] {
            assert_eq!(mesh("a.ply", bytes), expected, "{format}");
        }
    }
}

#[test]
fn large_files_read_alike_in_bulk_or_not_on_any_number_of_threads() {
    let face = |at: u32| match at {
        20_000.. if at.is_multiple_of(3) => vec![at, at + 1, at + 3, at + 2],
        _ => vec![at, at + 1, at + 2],
    };
    let faces: Vec<Vec<f64>> =
        (0..30_000).map(|at| face(at).into_iter().map(f64::from).collect()).collect();
    let expected = mesh("a.ply", zigzag("ascii", 30_003, &faces));
    assert_eq!(expected.triangles[19_999], [19_999, 20_000, 20_001]);
    assert_eq!(expected.triangles.len(), 33_333);
    for (format, threads) in
        [("binary_little_endian", 1), ("binary_little_endian", 7), ("binary_big_endian", 3)]
    {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert!(pool.install(|| mesh("a.ply", zigzag(format, 30_003, &faces))) == expected);
    }
}

#[test]
fn faces_may_come_first_and_have_colours() {
    let colors = "property float red\nproperty float green\nproperty float blue\n";
    let header = format!("element face 1\n{FACES}{colors}element vertex 4\n{PLY_XYZ}");
    let mut rows = vec![row("Biiiifff", &[4.0, 0.0, 1.0, 2.0, 3.0, 1.0, 0.0, 1.0])];
    rows.extend(
        [[0.0, 0.0], [2.0, 1.0], [4.0, 0.0], [2.0, 4.0]].map(|[x, y]| row("fff", &[x, y, 0.0])),
    );
    for format in PLY_FORMATS {
        let mesh = mesh("a.ply", ply_file(format, &header, &rows));
        assert_eq!(areas(&mesh).map(|area| area.z).collect::<Vec<_>>(), [3.0; 2]);
        assert_eq!(mesh.colors, Some(MeshColors::PerTriangle(vec![[1.0, 0.0, 1.0]; 2])));
    }
}

#[test]
fn strips_and_the_files_normals_are_read() {
    let normals = "property float nx\nproperty float ny\nproperty float nz\n";
    let header = format!("element vertex 4\n{PLY_XYZ}{normals}element tristrips 1\n{FACES}");
    let mut rows: Vec<_> = (0..4)
        .map(|at| row("ffffff", &[f64::from(at / 2), f64::from(at % 2), 0.0, 0.0, 3.0, 4.0]))
        .collect();
    rows.push(row("Biiiiiiii", &[8.0, 0.0, 1.0, 2.0, 3.0, -1.0, 0.0, 1.0, 3.0]));
    let sample = Sample::new("a.ply", ply_file("binary_little_endian", &header, &rows));
    let mesh = clean(sample.mesh());
    assert_eq!(mesh.triangles, [[0, 1, 2], [2, 1, 3], [0, 1, 3]]);
    assert_eq!(mesh.normals.unwrap().normals, [[0.0, 0.6, 0.8]; 4]);
    let flat = MeshOptions { smooth: false, ..MeshOptions::default() };
    assert_eq!(clean(read_mesh(&sample.path, &flat, QUIET)).normals, None);
}

#[test]
fn points_have_only_what_the_file_gives() {
    let more = "property float radius\nproperty float vx\nproperty float vy\nproperty float vz\n";
    let rows = [row("fffffff", &[1.0, 2.0, 3.0, 0.5, 4.0, 5.0, 6.0]), row("fffffff", &[0.0; 7])];
    for format in PLY_FORMATS {
        let expected = Particles {
            centers: vec![[1.0, 2.0, 3.0], [0.0; 3]],
            radii: vec![0.5, 0.0],
            velocities: Some(vec![[4.0, 5.0, 6.0], [0.0; 3]]),
            ..Particles::default()
        };
        let bytes = ply_file(format, &format!("element vertex 2\n{PLY_XYZ}{more}"), &rows);
        assert_eq!(particles("a.ply", bytes), expected);
    }
}

#[test]
fn holes_in_a_scan_are_left_out() {
    let header = format!("element vertex 3\n{PLY_XYZ}property float radius\n");
    let file = |last| {
        [[0.0, 0.0, 0.0, 1.0], [f64::NAN, 0.0, 0.0, 2.0], [1.0, 0.0, 0.0, last]]
            .map(|values| row("ffff", &values))
    };
    let loaded = Sample::new("a.ply", ply_file("ascii", &header, &file(3.0)))
        .particles(&ParticleOptions::default())
        .unwrap();
    assert_eq!((loaded.model.radii, loaded.warnings.len()), (vec![1.0, 3.0], 1));
    assert_error(
        "a.ply",
        ply_file("binary_big_endian", &header, &file(-3.0)),
        "vertex 3: the radius is negative",
    );
}

#[test]
fn faults_name_their_place() {
    let claim = |count: u64| {
        ply_file("binary_little_endian", &format!("element vertex {count}\n{PLY_XYZ}"), &[])
    };
    let faces = |format, index| zigzag(format, 3, &[vec![0.0, 1.0, 2.0], vec![0.0, 1.0, index]]);
    let whole = faces("binary_little_endian", 2.0);
    let last = whole.len() - 13;
    let edit = |old, new| String::from_utf8(faces("ascii", 2.0)).unwrap().replace(old, new).into();
    for (bytes, message) in [
        (claim(10u64.pow(12)), "line 3: 1000000000000 vertices are more than the limit"),
        (claim(99_000_000), "byte 122: the file ends after 0 of its 99000000 vertex"),
        (faces("ascii", 3.0), "line 14: index 3 is out of range"),
        (faces("binary_little_endian", 3.0), "face 2: index 3 is out of range"),
        (faces("binary_little_endian", -1.0), "face 2: index -1 is out of range"),
        (whole[..last + 5].into(), &format!("byte {last}: the file ends after 1 of its 2 face")),
        (edit("face 2", "face 1"), "line 14: there are more face records"),
        (edit("float y", "real y"), "line 5: unknown type `real`"),
        (edit("end_header\n", ""), "line 9: expected `element`"),
    ] {
        assert_error("a.ply", bytes, message);
    }
}
