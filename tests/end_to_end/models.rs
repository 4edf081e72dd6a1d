//! Mesh, particle and OpenSCAD files: bare, and as pictures.

use raytile::math::Vector;

use crate::{harness::Sandbox, picture::Picture};

/// A closed 1 × 2 × 4 block.
const BLOCK: &str = "v 0 0 0\nv 1 0 0\nv 1 2 0\nv 0 2 0\nv 0 0 4\nv 1 0 4\nv 1 2 4\nv 0 2 4
f 1 4 3 2\nf 5 6 7 8\nf 1 2 6 5\nf 3 4 8 7\nf 1 5 8 4\nf 2 3 7 6\n";

const ATOMS: &str = "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp pp pp
0 9\n0 9\n0 9\nITEM: ATOMS id type x y z charge\n1 1 1 1 1 -1\n2 1 5 1 1 1\n";

fn with_file(name: &str, contents: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(name, contents);
    sandbox
}

/// The first and last column, then row, that differ from the corner.
fn extent(picture: &Picture) -> [u32; 4] {
    let model = picture.pixels().filter(|pixel| pixel.2 != picture.rgb(0, 0));
    model.fold([u32::MAX, 0, u32::MAX, 0], |[left, right, top, bottom], (x, y, _)| {
        [left.min(x), right.max(x), top.min(y), bottom.max(y)]
    })
}

#[test]
fn a_bare_model_of_each_kind_is_framed_and_lit() {
    for (name, contents) in
        [("a.obj", BLOCK), ("a.dump", ATOMS), ("a.csg", "cube(size = [1, 2, 4], center = false);")]
    {
        let sandbox = with_file(name, contents);
        sandbox.run(&format!("render {name} --size 80x60 --spp 4")).expect_success();
        let picture = sandbox.picture("a.png");
        let [left, right, top, bottom] = extent(&picture);
        assert!(left > 0 && right < 79 && top > 0 && bottom < 59, "{name} is cut off");
        assert!(right - left > 56 || bottom - top > 42, "{name} is small");
        assert!(picture.pixels().any(|pixel| pixel.2.iter().any(|&level| level > 170)), "{name}");
    }
}

#[test]
fn the_view_and_the_up_axis_pick_the_side_that_shows() {
    let sandbox = with_file("block.obj", BLOCK);
    for (options, expected) in [
        ("--view front", 1.0 / 2.0),
        ("--view left", 4.0 / 2.0),
        ("--view top", 1.0 / 4.0),
        ("--view -1,0,0", 4.0 / 2.0),
        ("--view front --up z", 1.0 / 4.0),
        ("--view front --up -x", 2.0 / 1.0),
    ] {
        let arguments = format!("block.obj --size 200x200 --aa none --orthographic {options}");
        let [left, right, top, bottom] = extent(&sandbox.render(&arguments));
        let aspect = f64::from(right - left + 1) / f64::from(bottom - top + 1);
        assert!((aspect / expected - 1.0).abs() < 0.04, "{options}: {aspect}");
    }
}

#[test]
fn particles_take_a_radius_a_frame_and_a_column() {
    let sandbox = with_file("a.dump", &(ATOMS.to_owned() + &ATOMS.replace("2 1 5", "2 1 8")));
    let summary = sandbox.run("check a.dump --radius 0.5 --frame 1").expect_success();
    assert!(summary.contains("[0.5, 0.5, 0.5] to [8.5, 1.5, 1.5]"), "{summary}");

    let view =
        "a.dump --size 60x20 --aa none --radius 1 --view front --orthographic --lighting ambient";
    let ends = |picture: Picture| [picture.rgb(11, 10), picture.rgb(48, 10)];
    let [left, right] = ends(sandbox.render(view));
    assert_eq!(left, right);
    let [low, high] = ends(sandbox.render(&format!("{view} --color-by charge")));
    assert!(high[1] > low[1] + 100, "{low:?} to {high:?}");
    sandbox.run("check a.dump --color-by chrage").expect_failure(1, &["chrage", "charge"]);
}

#[test]
fn true_curves_round_off_fine_facets() {
    let sandbox = with_file("a.csg", "cylinder($fn = 50, h = 1, r1 = 1, r2 = 1, center = false);");
    let summary = |options| sandbox.run(&format!("check a.csg {options}")).expect_success();
    assert!(summary("").contains("to [1.0, 0.998, 1.0]"), "{}", summary(""));
    assert!(summary("--true-curves").contains("to [1.0, 1.0, 1.0]"));
}

#[test]
fn an_option_that_would_do_nothing_is_refused() {
    let sandbox = with_file("block.obj", BLOCK);
    sandbox.write("scene.toml", "objects = []");
    sandbox.run("render block.obj --color-by x").expect_failure(2, &["--color-by", "particle"]);
    sandbox.run("render scene.toml --view top").expect_failure(2, &["--view", "scene.toml"]);
}

#[test]
fn check_counts_triangles_and_tells_of_open_meshes_and_missing_files() {
    let summary = with_file("a.obj", BLOCK).run("check a.obj").expect_success();
    assert!(summary.contains("triangles    12\n") && !summary.contains("open"), "{summary}");
    assert!(summary.contains("[0.0, 0.0, 0.0] to [1.0, 2.0, 4.0]"), "{summary}");

    let lidless = format!("mtllib lost.mtl\n{}", BLOCK.replace("f 5 6 7 8\n", ""));
    let outcome = with_file("a.obj", &lidless).run("check a.obj");
    assert!(outcome.stderr.starts_with("warning:") && outcome.stderr.contains("lost.mtl"));
    assert!(outcome.expect_success().contains("open meshes  1"));
}

/// The OBJ text of a unit sphere of 80 triangles: an icosahedron with each face split in four.
fn coarse_sphere() -> String {
    let golden = 5f64.sqrt().midpoint(1.0);
    let corner = |index: usize| {
        let sign = |bit: usize| if index >> bit & 1 == 0 { 1.0 } else { -1.0 };
        let parts = [0.0, sign(0), sign(1) * golden];
        Vector::from_fn(|axis, _| parts[(axis + index / 4) % 3])
    };
    let triples = (0..12).flat_map(|a| (0..a).flat_map(move |b| (0..b).map(move |c| [a, b, c])));
    let is_face =
        |[a, b, c]: &[Vector; 3]| [a - b, b - c, c - a].iter().all(|side| side.norm() < 2.1);
    let mut text = String::new();
    for [a, b, c] in triples.map(|triple| triple.map(corner)).filter(is_face) {
        let [b, c] = if a.dot(&b.cross(&c)) > 0.0 { [b, c] } else { [c, b] };
        for face in [[a, a + b, a + c], [b, b + c, a + b], [c, a + c, b + c], [a + b, b + c, a + c]]
        {
            for at in face.map(|point| point.normalize()) {
                text += &format!("v {0} {1} {2}\nvn {0} {1} {2}\n", at.x, at.y, at.z);
            }
            text += "f -3//-3 -2//-2 -1//-1\n";
        }
    }
    text
}

#[test]
fn a_coarse_smooth_sphere_has_no_steps_in_its_shadow() {
    let sandbox = with_file("ball.obj", &coarse_sphere());
    for light in [[1.0, 0.0, 0.0], [0.8, 0.5, 0.3], [-0.6, 0.7, -0.2]] {
        let scene = format!(
            r#"
            image = {{ size = [100, 100], background = 0, encoding = "linear" }}
            camera = {{ type = "orthographic", position = [0, 0, 5], direction = [0, 0, -1], viewplane = [1.2, 1.2] }}
            lighting = {{ model = "diffuse", ambient = 0 }}
            lights = [{{ type = "directional", direction = {:?} }}]
            objects = [{{ type = "mesh", file = "ball.obj", color = 1 }}]"#,
            light.map(|part: f64| -part)
        );
        sandbox.write("scene.toml", scene);
        let picture = sandbox.render("scene.toml --aa none");
        assert!(picture.count([0; 3]) > 1000 && picture.count([0; 3]) < 9000);
        // Light fades by about four levels a pixel; a facet's shadow would cut it off at once.
        for (x, y, [level, ..]) in picture.pixels().filter(|&(x, y, _)| x > 0 && y > 0) {
            let step = [picture.rgb(x - 1, y), picture.rgb(x, y - 1)].map(|n| n[0].abs_diff(level));
            assert!(step[0].max(step[1]) <= 8, "light {light:?}: a step of {step:?} at ({x}, {y})");
        }
    }
}

#[test]
fn a_mesh_that_is_open_by_mishap_is_cut_like_the_closed_one() {
    let sandbox = Sandbox::with_scene(
        "camera = { position = [4, 5, 9], look_at = [0.5, 1, 1], fov = 25 }
        [[objects]]
        type = 'difference'
        of = [
            { type = 'mesh', file = 'a.obj', smooth = false },
            { type = 'halfspace', point = [0, 0, 2], normal = [0, 0, -1], color = [1, 0, 0] },
        ]",
    );
    let red_pixels = |mesh: &str| {
        sandbox.write("a.obj", mesh);
        let picture = sandbox.render("scene.toml --size 60x60 --aa none");
        picture.pixels().filter(|(_, _, [red, green, _])| *red > 100 && *green < 20).count()
    };
    let expected = red_pixels(BLOCK);
    assert!(expected > 300);
    for mesh in [
        format!("{BLOCK}f 1 4 3 2"),
        BLOCK.replace("f 1 2 6 5", "v 0.5 0 0\nf 9 2 6 5 1"),
        BLOCK.replace("f 1 2 6 5", "v 1e-15 0 0\nf 9 2 6 5"),
        BLOCK.replace("f 1 2 6 5", "v 1.000001 0 0\nf 1 9 6 5"),
    ] {
        assert_eq!(red_pixels(&mesh), expected, "{mesh}");
    }
}

#[test]
fn a_render_warns_of_a_plane_as_a_cutter_and_tells_the_range_of_colours_once() {
    let sandbox = Sandbox::with_scene(
        "[[objects]]
        type = 'difference'
        of = [{ type = 'particles', file = 'a.dump', color_by = 'charge' }, { type = 'plane', normal = [0, 1, 0] }]",
    );
    sandbox.write("a.dump", format!("{ATOMS}{}", ATOMS.replace("-1", "-3")));
    let told = sandbox.run("render scene.toml --size 16x16 --frames 0..1 -o f#.png").stderr;
    for phrase in ["scene.toml:3: `objects[0].of[1]` cuts nothing", "`charge` from -3.0 to 1.0"] {
        assert_eq!(told.matches(phrase).count(), 1, "{told}");
    }
}
