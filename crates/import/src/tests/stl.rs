use super::*;

const TRIANGLES: [[[f32; 3]; 3]; 2] = [
    [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]],
    [[0.0, 0.0, 2.5], [1.0, 0.0, 2.5], [0.0, -1.0, 2.5]],
];

pub(super) fn facet(corners: [[f32; 3]; 3]) -> String {
    let corners: String = corners.iter().map(|[x, y, z]| format!("vertex {x} {y} {z}\n")).collect();
    format!("facet normal 0 0 0\nouter loop\n{corners}endloop\nendfacet\n")
}

#[track_caller]
fn assert_both_triangles(bytes: impl AsRef<[u8]>) {
    let mesh = mesh("a.stl", bytes);
    assert_eq!(mesh.positions, TRIANGLES.as_flattened());
    assert_eq!(mesh.triangles, [[0, 1, 2], [3, 4, 5]]);
}

#[test]
fn a_binary_header_may_say_anything() {
    for header in ["solid part\nfacet normal 0 0 1\n", "\u{feff}part", "ply\n", ""] {
        assert_both_triangles(binary_stl(header, &TRIANGLES));
    }
    let mut bytes = binary_stl("solid\n", &TRIANGLES);
    assert_both_triangles(gzip(&bytes));
    assert_both_triangles([&bytes[..], &[0; 200]].concat());
    bytes[80] = 0;
    assert_both_triangles(bytes);
}

#[test]
fn text_may_have_several_solids_in_any_case_and_layout() {
    let [first, second] = TRIANGLES.map(facet);
    let text =
        format!("solid\n{first}endsolid\nsolid a vertex test\n{second}endsolid a vertex test");
    assert_both_triangles(&text);
    assert_both_triangles(text.replace("end", "end ").replace("outer ", "outer"));
    assert_both_triangles(text.replace("end", "END\t").replace("\nEND\tfacet", " end facet"));
    assert_both_triangles(text.to_uppercase().replace('\n', "\r\n"));
    assert_both_triangles(text.replace("normal 0 0 0", "normal -1.#IND nan 0"));
    assert_both_triangles(format!("solid a {first}{second}endsolid").replace('\n', " "));
}

#[test]
fn facets_may_straddle_blocks() {
    let triangles: Vec<_> =
        (0..5000).map(|z| TRIANGLES[0].map(|[x, y, _]| [x, y, z as f32])).collect();
    let text: String = triangles.iter().copied().map(facet).collect();
    let mesh_of_text = mesh("a.stl", format!("solid\n{text}endsolid\n"));
    assert_eq!(mesh_of_text.positions, triangles.as_flattened());
    assert_eq!(mesh_of_text, mesh("a.stl", binary_stl("", &triangles)));
}

#[test]
fn faults_name_their_place() {
    let mut bytes = binary_stl("solid\n", &TRIANGLES);
    assert_error("a.stl", &bytes[..150], "byte 134: the file ends after 1 of its 2 triangle");
    bytes[146..150].copy_from_slice(&f32::NAN.to_le_bytes());
    assert_error("a.stl", &bytes, "triangle 2: a coordinate is NaN");
    bytes[80..84].fill(0xff);
    assert_error("a.stl", &bytes, "byte 80: 4294967295 triangles are more than the limit");

    let text = format!("solid\n{}", facet(TRIANGLES[0]));
    assert_error("a.stl", text.replace("endloop\nendfacet\n", ""), "line 7: the file ends inside");
    assert_error("a.stl", text.replace("vertex 1 0 0", ""), "line 7: a facet has 2 vertices");
    assert_error("a.stl", "<!DOCTYPE html>", "line 1: expected a keyword of STL");
    assert!(Sample::new("a.stl", text).mesh().unwrap().warnings[0].contains("cut short"));
}
