//! Automatic framing: of all the frames of an animation, of strays, and of flat models.

use std::fs;

use crate::{harness::Sandbox, picture::Picture};

const QUICK: &str = "--size 120x90 --aa none --lighting ambient";

/// The share of the picture that is not background, and the widest share of a side that it spans.
/// Nothing may touch the border.
#[track_caller]
fn subject(picture: &Picture) -> (f64, f64) {
    let background = picture.rgb(0, 0);
    let places: Vec<_> =
        picture.pixels().filter(|it| it.2 != background).map(|(x, y, _)| [x, y]).collect();
    let span = |axis: usize| {
        let (along, side) = (places.iter().map(|place| place[axis]), picture.size()[axis]);
        let (Some(low), Some(high)) = (along.clone().min(), along.max()) else { return 0.0 };
        assert!(low > 0 && high < side - 1, "the subject is cut off");
        f64::from(high - low + 1) / f64::from(side)
    };
    (places.len() as f64 / (120.0 * 90.0), span(0).max(span(1)))
}

/// Renders all the frames, checks that the last is the same alone, and measures each.
#[track_caller]
fn film(sandbox: &Sandbox, input: &str, frames: u32) -> Vec<(f64, f64)> {
    let last = frames - 1;
    let outcome = sandbox.run(&format!("render {input} {QUICK} -q --frames 0..{last} -o #.png"));
    assert!(!outcome.stderr.contains("velocity"), "{}", outcome.stderr);
    outcome.expect_success();
    let frame = |frame| sandbox.picture(&format!("{frame}.png"));
    sandbox.render(&format!("{input} {QUICK} --frames {last}")).assert_same(&frame(last), input);
    (0..frames).map(|number| subject(&frame(number))).collect()
}

/// A frame of a LAMMPS dump, in a cube that reaches `reach` from the origin.
fn dump(reach: f64, atoms: &[[f64; 3]]) -> String {
    let rows: String = atoms.iter().map(|[x, y, z]| format!("1 {x} {y} {z} 0.5\n")).collect();
    let (count, sides) = (atoms.len(), format!("-{reach} {reach}\n").repeat(3));
    format!(
        "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{count}\nITEM: BOX BOUNDS pp pp pp\n{sides}\
         ITEM: ATOMS type x y z radius\n{rows}"
    )
}

fn xyz(atoms: impl IntoIterator<Item = [f64; 3]>) -> String {
    let rows: Vec<String> = atoms.into_iter().map(|[x, y, z]| format!("C {x} {y} {z}\n")).collect();
    format!("{}\n\n{}", rows.len(), rows.concat())
}

#[test]
fn particles_that_are_poured_in_all_show() {
    let layer: Vec<_> = (0..25).map(|i| [f64::from(i % 5), f64::from(i / 5), 3.0]).collect();
    let sandbox = Sandbox::new();
    sandbox.write("a.dump", [&[][..], &[[0.0; 3]], &layer].map(|atoms| dump(1.0, atoms)).concat());
    let [(none, _), (one, _), (all, span)] = film(&sandbox, "a.dump", 3)[..] else { panic!() };
    assert!(none == 0.0 && one > 0.002 && all > 10.0 * one && span > 0.4, "{one} {all} {span}");
}

#[test]
fn particles_that_fall_stay_in_view_with_any_box_or_none() {
    let pairs = [4.0, 0.0, -4.0].map(|z| [[0.0, 0.0, z], [1.0, 0.0, z]]);
    let dumps =
        [5.0, 0.1, 1000.0].map(|reach| ("a.dump", pairs.map(|pair| dump(reach, &pair)).concat()));
    for (name, text) in dumps.into_iter().chain([("a.xyz", pairs.map(xyz).concat())]) {
        let placed =
            format!("{{ type = 'particles', file = '{name}', rotate = [0, 90, 0], scale = 3 }}");
        let sandbox = Sandbox::with_scene(&format!(
            "shapes.a = {placed}\nobjects = [{{ type = 'instance', shape = 'a', velocity = [0, 9, 0] }}]"
        ));
        sandbox.write(name, &text);
        for input in [name, "scene.toml"] {
            assert!(
                film(&sandbox, input, 3).iter().all(|(area, _)| *area > 0.001),
                "{input} {text}"
            );
        }
    }
}

#[test]
fn the_blur_of_a_later_frame_is_in_view() {
    let frame =
        |speed| format!("1\nProperties=species:S:1:pos:R:3:velo:R:3\nC 0 0 0 {speed} 0 0\n");
    let sandbox = Sandbox::new();
    sandbox.write("a.xyz", [0, 10].map(frame).concat());
    let blurred = sandbox.render("a.xyz --size 120x90 --lighting ambient --shutter 0,1 --frames 1");
    assert!(subject(&blurred).1 > 0.6);
}

#[test]
fn whatever_spins_fits_in_every_frame() {
    let spin = |axis, rate| format!("spin = {{ axis = {axis}, rate = {rate} }}");
    let rod = "type = 'cylinder', from = [0, 0, 0], to = [10, 0, 0], radius = 0.5, color = 1";
    let (yaw, roll) = (spin("[0, 1, 0]", 30), spin("[0, 0, 1]", -30));
    for (scene, least_span) in [
        (format!("objects = [{{ {rod}, {yaw} }}]"), 0.4),
        (format!("shutter.interval = [0, 0]\nobjects = [{{ {rod}, {roll} }}]"), 0.4),
        (format!("camera.type = 'orthographic'\nobjects = [{{ {rod}, {roll} }}]"), 0.4),
        (format!("camera.{roll}\nobjects = [{{ {rod} }}]"), 0.4),
        (
            format!(
                "shapes.a = {{ {rod}, {roll} }}\nobjects = [{{ type = 'instance', shape = 'a', translate = [9, 0, 0], {yaw} }}]"
            ),
            0.2,
        ),
        (
            format!(
                "objects = [{{ type = 'difference', of = [{{ {rod}, {roll} }}, {{ type = 'sphere', radius = 1, {yaw} }}] }}]"
            ),
            0.3,
        ),
    ] {
        let frames = film(&Sandbox::with_scene(&scene), "scene.toml", 12);
        assert!(frames.iter().all(|(area, _)| *area > 0.0), "{scene}");
        assert!(frames.iter().any(|(_, span)| *span > least_span), "{scene}: {frames:?}");
    }
}

#[test]
fn a_still_picture_is_framed_for_itself_and_never_kept_as_a_frame() {
    let rod = "type = 'box', min = [0, 0, 0], max = [9, 1, 1]";
    let spin = "spin = { axis = [0, 0, 1], rate = 30 }";
    let render = |scene: String| {
        let sandbox = Sandbox::with_scene(&format!("shutter.interval = [0, 0]\n{scene}"));
        (sandbox.render(&format!("scene.toml {QUICK}")), sandbox)
    };
    let (plain, _) = render(format!("objects = [{{ {rod} }}]"));
    for scene in [
        format!("objects = [{{ {rod}, {spin} }}]"),
        format!("camera.{spin}\nobjects = [{{ {rod} }}]"),
    ] {
        let (still, sandbox) = render(scene);
        assert!(still.count_unlike(&plain, 0) < 10);
        assert!(subject(&sandbox.render(&format!("scene.toml {QUICK} --frames 0"))).1 < 0.7);
    }
}

#[test]
fn a_steady_velocity_that_leaves_the_view_is_told_unless_the_camera_follows() {
    let ball = "objects = [{ type = 'sphere', radius = 1, velocity = [3, 0, 0] }]\n";
    let outcome =
        Sandbox::with_scene(ball).run(&format!("render scene.toml {QUICK} --frames 0..3"));
    assert_eq!(outcome.stderr.matches("give the camera a `position`").count(), 1);
    let followed = Sandbox::with_scene(&format!("{ball}camera.velocity = [3, 0, 0]"));
    assert!(film(&followed, "scene.toml", 4).iter().all(|(area, _)| *area > 0.05));
}

#[test]
fn strays_are_left_out_of_the_view_and_counted() {
    let lattice = (0..1728).map(|i| [i % 12, i / 12 % 12, i / 144].map(|it| f64::from(it) - 5.5));
    let ball = lattice.filter(|[x, y, z]| x * x + y * y + z * z < 36.0);
    let (clean, strayed) =
        (xyz(ball.clone()), xyz(ball.chain([[2000.0, 0.0, 0.0], [0.0, 0.0, -900.0]])));
    let sandbox = Sandbox::new();
    sandbox.write("a.xyz", &clean);
    let (area, _) = subject(&sandbox.render(&format!("a.xyz {QUICK}")));
    for (text, options, least) in [
        (strayed.clone(), "", 0.9),
        (strayed.clone() + &clean, "", 0.9),
        (clean.clone() + &strayed, "--frame 1", 0.9),
        (clean + &strayed, "--frames 1", 0.3),
    ] {
        sandbox.write("a.xyz", text);
        let outcome = sandbox.run(&format!("render a.xyz {QUICK} {options} -o a.png"));
        outcome.expect_warning(&["a.xyz: 2 particles lie far from the rest"]);
        assert!(subject(&sandbox.picture("a.png")).0 > least * area, "{options}");
    }
}

#[test]
fn a_flat_model_is_faced_however_it_lies() {
    let planes = [
        [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]],
        [[0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
        [[0.6, 0.0, 0.8], [0.0, 1.0, 0.0]],
        [[-0.6, 0.8, 0.0], [0.48, 0.36, 0.8]],
    ];
    for [u, v] in planes {
        let ring = (0..6).map(|step| {
            let (sin, cos) = f64::from(60 * step).to_radians().sin_cos();
            [0, 1, 2].map(|axis| 1.4 * (u[axis] * cos + v[axis] * sin))
        });
        let vertices: String = ring.clone().map(|[x, y, z]| format!("v {x} {y} {z}\n")).collect();
        for (name, text) in [("a.xyz", xyz(ring)), ("a.obj", vertices + "f 1 2 3 4 5 6\n")] {
            let sandbox = Sandbox::new();
            sandbox.write(name, text);
            let mut compiler = raytile::Renderer::builder().build().unwrap().compiler();
            let scene = compiler.open(sandbox.path(name), &Default::default()).unwrap().scene;
            let [direction, u, v] =
                [scene.camera.direction.unwrap(), u, v].map(raytile::math::Vector::from);
            assert!(direction.normalize().dot(&u.cross(&v)).abs() > 0.85, "{name} {u} {v}");
        }
    }
}

#[test]
fn appending_frames_keeps_those_whose_picture_stays() {
    let (sandbox, mut text) = (Sandbox::new(), String::new());
    let mut append = |z: f64, more: &str| {
        text += &dump(5.0, &[[-2.0, 0.0, z], [2.0, 1.0, 0.0]]);
        sandbox.write("a.dump", text.clone() + more);
        let frames = format!("a.dump {QUICK} --frames 0..{}", text.matches("TIMESTEP").count() - 1);
        let rendered = sandbox.stats(&frames)["camera_rays"].as_u64().unwrap() / (120 * 90);
        sandbox.run(&format!("render a.dump {QUICK} --frames 0 -o fresh.png")).expect_success();
        sandbox.picture("fresh.png").assert_same(&sandbox.picture("a-0000.png"), "frame 0");
        fs::remove_file(sandbox.path("fresh.png")).unwrap();
        rendered
    };
    append(0.0, "");
    append(1.0, "");
    assert_eq!(append(5.0, ""), 1);
    assert_eq!(append(-4.0, "ITEM: TIMESTEP\n4\nITEM: NUMB"), 1);
    // An atom that leaves the box widens the view of every frame.
    assert_eq!(append(9.0, ""), 5);
    assert_eq!(append(9.1, ""), 1);
}

#[test]
fn a_film_under_way_keeps_its_view_until_it_comes_to_appended_frames() {
    let (sandbox, frames) = (Sandbox::new(), [0.0, 1.0, 2.0, 50.0].map(|x| xyz([[x, 0.0, 0.0]])));
    sandbox.write("a.xyz", frames[..3].concat());
    let mut compiler = raytile::Renderer::builder().build().unwrap().compiler();
    let document = compiler.open(sandbox.path("a.xyz"), &Default::default()).unwrap();
    let mut eye = |frame| {
        compiler.compile_frame(&document, frame).unwrap().pose(&document.scene.camera).unwrap().eye
    };
    let first = eye(0);
    sandbox.write("a.xyz", frames.concat());
    assert_eq!(eye(1), first);
    assert!(eye(3).x > first.x + 10.0);
}

#[test]
fn what_a_boolean_leaves_fills_the_picture() {
    let ball = |z: f64| format!("{{ type = 'sphere', center = [0, 0, {z}], radius = 100 }}");
    let lens = format!("{{ type = 'intersection', of = [{}, {}] }}", ball(99.5), ball(-99.5));
    let block = "{ type = 'box', min = [-200, -200, -200], max = [200, 200, 99] }";
    let cap = format!("{{ type = 'difference', of = [{}, {block}] }}", ball(0.0));
    // No ray meets this bead, which is to stay in view all the same.
    let bead = "{ type = 'sphere', center = [40, 0, 0], radius = 1e-3 }";
    let span = |objects: &str| {
        let sandbox = Sandbox::with_scene(&format!("objects = [{objects}]"));
        subject(&sandbox.render(&format!("scene.toml {QUICK}"))).1
    };
    assert!(span(&lens) > 0.6 && span(&cap) > 0.6);
    assert!((0.2..0.55).contains(&span(&format!("{lens}, {bead}"))));
}

#[test]
fn what_a_spinning_cutter_uncovers_stays_in_view() {
    let disc = "{ type = 'cylinder', from = [0, 0, 0], to = [0, 0.3, 0], radius = 2 }";
    let block = "{ type = 'box', min = [-3, -1, -3], max = [3, 1, 1.2], spin = { axis = [0, 1, 0], rate = 60 } }";
    let scene = format!(
        "shutter.interval = [0, 0]\nobjects = [{{ type = 'difference', of = [{disc}, {block}] }}]"
    );
    assert!(
        film(&Sandbox::with_scene(&scene), "scene.toml", 6).iter().all(|(share, _)| *share > 0.0)
    );
}

#[test]
fn what_a_cut_leaves_of_particles_fills_the_picture() {
    let block = |[x, z]: [f64; 2]| {
        (0..64).map(move |index| {
            [x + f64::from(index % 4), f64::from(index / 4 % 4), z + f64::from(index / 16)]
        })
    };
    let sandbox = Sandbox::new();
    sandbox.write("two.xyz", xyz(block([0.0, 0.0]).chain(block([40.0, 20.0]))));
    assert!(subject(&sandbox.render(&format!("two.xyz --cut z {QUICK}"))).1 > 0.6);
    assert!(film(&sandbox, "two.xyz --cut x --turntable 8", 8).iter().all(|(_, span)| *span > 0.4));
}

#[test]
fn a_thin_pin_on_a_spinning_boolean_stays_in_view() {
    // The far ball is cut away, which leaves the bounds loose.
    let scene = "shutter.interval = [0, 0]
        objects = [{ type = 'difference', spin = { axis = [0, 1, 0], rate = 30 }, of = [
            { type = 'union', of = [
                { type = 'sphere', radius = 1 },
                { type = 'sphere', center = [0, 9, 15], radius = 1 },
                { type = 'cylinder', from = [0, 0, 0], to = [7, 0, 0], radius = 0.02 },
            ] },
            { type = 'sphere', center = [0, 9, 15], radius = 2 },
        ] }]";
    assert!(
        film(&Sandbox::with_scene(scene), "scene.toml", 12).iter().all(|(_, span)| *span > 0.1)
    );
}
