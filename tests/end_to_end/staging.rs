//! `--cut`, `--turntable` and `--studio`.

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
