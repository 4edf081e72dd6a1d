//! `--cut`, `--turntable` and `--studio`.

use raytile::{
    Document,
    scene::{Form, Syntax},
};

use crate::harness::Sandbox;

const PLAIN: &str = "--size 48x36 --lighting ambient --set image.background=0 --aa none";
const HALVES: &str = "color([1, 0, 0, 1]) { cube(4); }
    color([0, 0, 1, 1]) { multmatrix([[1,0,0,4], [0,1,0,0], [0,0,1,0], [0,0,0,1]]) { cube(4); } }";

#[test]
fn a_cut_removes_the_side_that_its_axis_points_to() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csg", HALVES);
    for (cut, has_red, has_blue) in
        [("x=3.9", true, false), ("-x=4.1", false, true), ("x=6", true, true), ("-z", true, true)]
    {
        let picture = sandbox.render(&format!("a.csg {PLAIN} --view front --cut {cut}"));
        let seen = [[255, 0, 0], [0, 0, 255]].map(|color| picture.count(color) > 0);
        assert_eq!(seen, [has_red, has_blue], "{cut}");
    }
    sandbox.run("render a.csg --cut w").expect_failure(2, &["axis"]);
}

#[test]
fn faces_that_are_there_twice_are_cut_like_single_ones() {
    let corners =
        "v -1 -1 -1\nv -1 -1 1\nv -1 1 -1\nv -1 1 1\nv 1 -1 -1\nv 1 -1 1\nv 1 1 -1\nv 1 1 1\n";
    let cube = [[1, 2, 4, 3], [5, 7, 8, 6], [1, 5, 6, 2], [1, 3, 7, 5], [2, 6, 8, 4], [3, 4, 8, 7]];
    let sandbox = Sandbox::new();
    let picture = |faces: &[[u8; 4]], orders: &[[usize; 4]]| {
        let copies =
            orders.iter().flat_map(|order| faces.iter().map(|face| order.map(|at| face[at])));
        let lines: String = copies.map(|[a, b, c, d]| format!("f {a} {b} {c} {d}\n")).collect();
        sandbox.write("a.obj", format!("{corners}{lines}"));
        sandbox.render("a.obj --size 48x36 --aa none --cut x --set lighting.occlusion_distance=0")
    };
    // A tray and a cube; with copies, with backs, and with backs that have the other diagonals.
    for faces in [&cube[..5], &cube] {
        let single = picture(faces, &[[0, 1, 2, 3]]);
        for copy in [[0, 1, 2, 3], [0, 3, 2, 1], [3, 2, 1, 0]] {
            let doubled = picture(faces, &[[0, 1, 2, 3], copy]);
            assert!(doubled.count_unlike(&single, 8) < 20, "{} {copy:?}", faces.len());
        }
    }
}

#[test]
fn a_cut_faces_the_camera() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.csg",
        "color([1, 0, 0, 1]) { sphere(r = 2, $fn = 12); }
         difference() { sphere(r = 4, $fn = 12); sphere(r = 3, $fn = 12); }",
    );
    for cut in ["x", "y", "z", "-x", "-y", "-z"] {
        let picture = sandbox.render(&format!("a.csg {PLAIN} --cut {cut}"));
        assert!(picture.count([255, 0, 0]) > 60, "{cut}");
    }
}

#[test]
fn a_turntable_turns_in_place_and_stays_in_view() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.csg",
        "multmatrix([[1,0,0,500], [0,1,0,200], [0,0,1,30], [0,0,0,1]]) { cube([40, 4, 4]); }",
    );
    // Their velocities must not carry them off, nor the file's frames run out.
    let frame = "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS ff ff ff\n0 99\n0 99\n0 99\n\
                 ITEM: ATOMS id type x y z vx vy vz\n1 1 50 9 9 70 0 0\n2 1 54 9 9 0 70 0\n";
    sandbox.write("a.dump", frame.repeat(2));
    for input in ["a.csg", "a.dump"] {
        sandbox.run(&format!("render {input} {PLAIN} --turntable 8 -o #.png")).expect_success();
        let frames = Vec::from_iter((0..8).map(|frame| sandbox.picture(&format!("{frame}.png"))));
        for (number, frame) in frames.iter().enumerate() {
            let lit = Vec::from_iter(frame.pixels().filter(|pixel| pixel.2 != [0; 3]));
            assert!(lit.len() > 20, "{input} {number}");
            assert!(lit.iter().all(|&(x, y, _)| (1..47).contains(&x) && (1..35).contains(&y)));
            // Half a turn maps either model on to itself.
            assert!(frame.count_unlike(&frames[(number + 4) % 8], 0) <= 2, "{input} {number}");
        }
        assert!(frames[0].count_unlike(&frames[2], 0) > 20, "{input}");
    }
}

#[test]
fn a_studio_stands_what_a_boolean_leaves_on_its_floor() {
    let sandbox = Sandbox::new();
    // The upper half of a ball.
    sandbox.write(
        "a.csg",
        "difference() { sphere(r = 5, $fn = 20);
         multmatrix([[1,0,0,0], [0,1,0,0], [0,0,1,-8], [0,0,0,1]]) { cube(20, true); } }",
    );
    let floor = |options: &str| {
        let text = sandbox.run(&format!("scene a.csg --studio {options}")).expect_success();
        let document = Document::parse(&text, Syntax::Toml, "a.toml".as_ref(), &<_>::default());
        document.unwrap().scene.objects.iter().find_map(|object| match object.form {
            Form::Plane { point, .. } => Some((point[1] * 100.0).round() / 100.0),
            _ => None,
        })
    };
    assert_eq!(floor(""), Some(2.0));
    assert_eq!(floor("--up -z --cut z=4 --view front"), Some(-4.0));
    assert_eq!(floor("--view bottom"), None);
}

#[test]
fn a_studio_is_seamless_and_over_nothing_leaves_only_a_shadow() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csg", "cube(2);");
    sandbox
        .write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    sandbox.write("a.xyz", "2\n\nC 0 0 0\nO 0.7 0.7 0.7\n");
    for input in ["a.csg", "a.obj", "a.xyz"] {
        let options = format!("{input} --studio --size 48x36 --aa sobol --spp 16");
        let picture = sandbox.render(&options);
        assert!([0, 47].iter().all(|x| picture.rgb(*x, 0)[0] > 215), "{input}");
        sandbox.write("a.toml", sandbox.run(&format!("scene {options}")).expect_success());
        sandbox.render("a.toml").assert_same(&picture, input);

        let clear = sandbox.render(&format!("{options} --set image.background=transparent")).0;
        let shadow = clear.pixels().filter(|it| it.0[..3] == [0; 3] && (30..250).contains(&it[3]));
        assert!(shadow.count() > 20 && clear[(0, 0)][3] < 30, "{input}");
    }
}
