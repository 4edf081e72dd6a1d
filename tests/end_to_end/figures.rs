//! Figures of particles: bonds, the box, legends, and blur between frames.

use crate::{harness::Sandbox, picture::Picture};

/// Ten pixels to the unit, unlit, with x from 0 to 10 across the picture.
const VIEW: &str = "image.size = [100, 20]\nlighting.model = 'ambient'\nsampling.filter = 'box'\n\
    camera = { type = 'orthographic', position = [5, 5, 20], direction = [0, 0, -1], viewplane = [10, 2] }\n";
const BARE_BACKGROUND: [u8; 3] = [0x2b, 0x30, 0x38];

fn frame(rows: &[&str]) -> String {
    let (count, rows) = (rows.len(), rows.join("\n"));
    format!(
        "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{count}\nITEM: BOX BOUNDS pp pp pp\n0 10\n0 10\n0 10\n\
         ITEM: ATOMS id type x y z c_pe\n{rows}\n"
    )
}

fn from_above(keys: &str, dump: &str) -> Picture {
    let sandbox = Sandbox::with_scene(&format!(
        "{VIEW}objects = [{{ type = 'particles', file = 'a.dump', {keys} }}]"
    ));
    sandbox.write("a.dump", dump);
    sandbox.render("scene.toml")
}

#[test]
fn each_half_of_a_bond_has_its_atoms_colour_and_none_spans_the_box() {
    let keys = "bonds = 4.5, bond_radius = 0.2, radius = 0.4, kinds = { 1.color = [1, 0, 0], 2.color = [0, 0, 1] }";
    let [red, blue, black] = [[255, 0, 0], [0, 0, 255], [0; 3]];
    let row = |dump: String| {
        let picture = from_above(keys, &dump);
        [2, 35, 48, 51, 65, 97].map(|x| picture.rgb(x, 10))
    };
    assert_eq!(row(frame(&["1 1 3 5 5 0", "2 2 7 5 5 0"])), [black, red, red, blue, blue, black]);
    assert_eq!(
        row(frame(&["1 1 2 5 5 0", "2 2 8 5 5 0"])),
        [red, black, black, black, black, blue]
    );
}

#[test]
fn a_particle_that_crosses_a_face_leaves_a_short_streak() {
    let film = frame(&["1 1 9 5 5 0"]) + &frame(&["1 1 0.5 5 5 0"]);
    let picture = from_above("motion = 'frames', radius = 0.3, color = 1", &film);
    let lit: Vec<u32> = (0..100).filter(|&x| picture.rgb(x, 10) != [0; 3]).collect();
    assert!((87..=88).contains(&lit[0]) && lit.contains(&99), "{lit:?}");

    let sandbox = Sandbox::new();
    sandbox.write("a.dump", film);
    let covered = |options: &str| {
        let picture =
            sandbox.render(&format!("a.dump --radius 0.3 --size 80x60 --view top {options}"));
        let columns = (0..80).filter(|&x| picture.rgb(x, 30) != BARE_BACKGROUND).count();
        columns as f64 / (0..60).filter(|&y| picture.rgb(40, y) != BARE_BACKGROUND).count() as f64
    };
    assert!(covered("") < 1.1 && covered("--shutter 0,1") > 2.5);
}

#[test]
fn unwrapped_positions_give_the_true_step() {
    let film = frame(&["1 1 2 5 5 0"]) + &frame(&["1 1 9 5 5 0"]);
    let is_lit = |film: &str| {
        let picture = from_above("motion = 'frames', radius = 0.3, color = 1", film);
        [5, 55].map(|x| picture.rgb(x, 10) != [0; 3])
    };
    assert_eq!(is_lit(&film), [true, false]);
    assert_eq!(is_lit(&film.replace("x y z", "xu y z")), [false, true]);
    assert_eq!(is_lit(&film.replace("x y z", "x yu zu")), [true, false]);
}

#[test]
fn sticks_shrink_with_their_balls() {
    let dump = frame(&["1 1 3 5 5 0", "2 1 7 5 5 0"]);
    let thickness = |scale: f64| {
        let keys = format!("bonds = 4.5, radius = 1, radius_scale = {scale}, color = 1");
        let picture = from_above(&keys, &dump);
        (0..20).filter(|&y| picture.rgb(50, y) != [0; 3]).count()
    };
    assert!((1..=thickness(1.0) / 2 + 1).contains(&thickness(0.4)));
}

#[test]
fn a_shutter_that_blurs_everything_away_gets_a_warning() {
    let rows: Vec<_> =
        (0..30).map(|id| format!("{id} 1 {} 5 5 400", f64::from(id) / 3.0)).collect();
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.dump",
        frame(&Vec::from_iter(rows.iter().map(|row| &**row))).replace("c_pe", "vx"),
    );
    let run =
        |closing: f64| sandbox.run(&format!("render a.dump --size 8x8 --shutter 0,{closing}"));
    run(0.5).expect_warning(&["a.dump", "fly farther", "frames"]);
    assert!(!run(0.001).stderr.contains("fly farther"));
}

#[test]
fn a_plane_of_particles_is_faced_with_its_box_too() {
    let rows = (0..100)
        .map(|id| format!("{id} 1 {} {} 0 0", 0.9 * f64::from(id % 10), 0.9 * f64::from(id / 10)));
    let rows: Vec<_> = rows.collect();
    let dump = frame(&Vec::from_iter(rows.iter().map(|row| &**row)));
    let sandbox = Sandbox::new();
    sandbox.write("a.dump", dump.replace("0 10\nITEM: ATOMS", "-0.6 0.6\nITEM: ATOMS"));
    let direction = |options: &str| {
        let scene = sandbox.run(&format!("scene a.dump {options}")).stdout;
        scene.lines().find(|line| line.starts_with("direction")).map(String::from)
    };
    assert_eq!(direction("--cell").unwrap(), direction("").unwrap());
}

#[test]
fn a_legend_is_legible_over_nothing_and_refused_where_it_would_lie() {
    let sandbox = Sandbox::new();
    sandbox.write("a.dump", frame(&["1 1 5 5 1 -4", "2 2 5 5 2 -3"]));
    let arguments = "a.dump --legend --size 300x200 --color-by c_pe";
    let clear = sandbox.render(&format!("{arguments} --set image.background=transparent"));
    assert!(clear.0.pixels().filter(|pixel| pixel.0 == [255; 4]).count() > 1000);
    for key in ["color=0.5", "glass=true"] {
        let material = format!("--set materials.m.{key} --set objects.0.material=m");
        let outcome = sandbox.run(&format!("render {arguments} {material}"));
        assert!(outcome.stderr.contains("paints every particle"), "{}", outcome.stderr);
    }
}

#[test]
fn a_bare_file_follows_its_frames_unless_it_has_velocities_or_is_told_otherwise() {
    let sandbox = Sandbox::new();
    let film = frame(&[]) + &frame(&["1 1 5 5 5 0"]);
    sandbox.write("still.dump", &film);
    sandbox.write("moving.dump", film.replace("c_pe", "vx"));
    let follows = |arguments: &str| {
        sandbox.run(&format!("scene {arguments}")).stdout.contains("motion = \"frames\"")
    };
    assert!(follows("still.dump --cell") && !follows("moving.dump --cell"));
    assert!(!follows("still.dump --set objects.0.motion=velocity"));
}

#[test]
fn a_legend_lies_below_the_subject_and_is_the_same_in_a_crop_and_in_shards() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.dump", frame(&["1 1 5 5 1 -4", "2 2 5 5 2 -3", "3 2 5 5 3 -2", "4 1 5 5 9 7"]));
    for colors in ["--color-by c_pe --color-map grey --color-range 0,1", "--orthographic"] {
        let arguments =
            format!("a.dump --bonds --cell --where z<4 --legend --size 300x200 {colors}");
        let whole = sandbox.render(&arguments);
        let is_empty = |y: u32| (0..300).all(|x| whole.rgb(x, y) == BARE_BACKGROUND);
        let rows = |picture: &Picture| {
            (0..200).rfind(|&y| (0..300).any(|x| picture.rgb(x, y) != BARE_BACKGROUND))
        };
        // From the top: nothing, the subject, nothing, and then the white ink of the legend.
        let gap = (0..200).skip_while(|&y| is_empty(y)).find(|&y| is_empty(y)).unwrap();
        assert!(gap > 130 && Some(gap) < rows(&whole), "{colors}");
        assert_eq!(whole.crop([0, 0, 300, gap]).count([255; 3]), 0, "{colors}");
        assert!(whole.count([255; 3]) > 50, "{colors}");

        let crop = sandbox.render(&format!("{arguments} --crop 101,150,99,47"));
        crop.assert_same(&whole.crop([101, 150, 99, 47]), "the crop");
        for shard in 1..=2 {
            sandbox
                .run(&format!("render {arguments} --shard {shard}/2 -o {shard}.part"))
                .expect_success();
        }
        sandbox.run("merge 1.part 2.part -o merged.png").expect_success();
        sandbox.picture("merged.png").assert_same(&whole, "the merged shards");
    }
    sandbox
        .run("render a.dump --legend --size 40x30")
        .expect_warning(&["too small for its legend"]);
    sandbox.run("render a.dump --where c_p<1").expect_failure(1, &["a.dump", "^^^", "`c_pe`"]);
    sandbox.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    sandbox.run("render a.obj --bonds").expect_failure(2, &["--bonds", "particle"]);
}

#[test]
fn a_frame_is_rendered_again_when_its_next_frame_changes() {
    let sandbox = Sandbox::new();
    let film = |text: String| {
        sandbox.write("a.dump", text);
        let options = "a.dump --cell --radius 1 --shutter 0,1 --size 40x30 --frames 0..0 -o f#.png";
        sandbox.run(&format!("render {options}")).expect_success();
        sandbox.picture("f0.png")
    };
    let first = frame(&["1 1 5 5 5 0"]);
    let still = film(first.repeat(2));
    let moving = film(first.clone() + &frame(&["1 1 7 5 5 0"]));
    assert!(moving.count_unlike(&still, 8) > 0);
}

#[test]
fn a_cut_halves_the_particles_and_not_their_box() {
    let sandbox = Sandbox::new();
    sandbox.write("a.dump", frame(&["1 1 1 5 5 0", "2 1 3 5 5 0"]));
    let scene = sandbox.run("scene a.dump --cell --cut x --radius 0.5").expect_success();
    assert!(scene.contains("point = [2"), "{scene}");
}

#[test]
fn a_length_apart_from_its_option_is_refused_before_any_picture() {
    let sandbox = Sandbox::new();
    sandbox.write("a.dump", frame(&["1 1 1 5 5 0", "2 1 3 5 5 0"]));
    sandbox.run("render a.dump --bonds 2.5").expect_failure(2, &["--bonds=2.5"]);
    assert_eq!(sandbox.files(), ["a.dump"]);
}

#[test]
fn bonds_of_a_mistaken_length_get_a_warning() {
    let rows = Vec::from_iter((0..64).map(|id| format!("{id} 1 {} {} 5 0", id % 8, id / 8)));
    let sandbox = Sandbox::new();
    sandbox.write("a.dump", frame(&Vec::from_iter(rows.iter().map(String::as_str))));
    sandbox.run("check a.dump --bonds=7").expect_warning(&["each particle has about"]);
}
