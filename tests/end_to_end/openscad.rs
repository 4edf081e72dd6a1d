//! Working with the user's `openscad`: a stand-in for it, and in `.ci/run` the real one.

use std::{fs, process::Command};

use crate::harness::{Outcome, Sandbox};

/// Logs its arguments. Any design is a cube that includes `inc lude.scad`, and any outline a square.
const STAND_IN: &str = r#"
[ "$1" = --version ] && { echo "OpenSCAD version ${VERSION:-2021.01}"; exit; }
printf '%s\n' "$@" >> log
case $2 in
*.csg) echo 'cube(1);' > "$2"; printf 'a: \\\n\t%s/inc\\ lude.scad\n' "$PWD" > "$4" ;;
*.svg) echo '<path d="M 0,0 L 1,0 L 1,1 L 0,1 z"/></svg>' > "$2" ;;
esac"#;

fn run(sandbox: &Sandbox, arguments: &str, variables: &[(&str, &str)]) -> Outcome {
    let mut command = sandbox.command(arguments);
    Outcome::of(command.env("OPENSCAD", sandbox.path("openscad")).envs(variables.iter().copied()))
}

#[test]
fn names_and_parameters_reach_openscad_as_text() {
    let sandbox = Sandbox::new();
    let (name, define) = ("-a 'b' $(touch x).scad", r#"label="-it's \"$(touch x)\"; y""#);
    sandbox.write(name, "");
    let mut command = sandbox.command("render --size 8x8 -o a.png -D");
    command.args([define, "--", name]).env("OPENSCAD", sandbox.stand_in("open scad", STAND_IN));
    Outcome::of(&mut command).expect_success();
    let log = fs::read_to_string(sandbox.path("log")).unwrap();
    let [.., flag, given, file] = Vec::from_iter(log.lines())[..] else { panic!("{log}") };
    assert_eq!([flag, given], ["-D", define]);
    assert!(file.starts_with('/') && file.ends_with(name) && !sandbox.path("x").exists());
}

#[test]
fn finished_frames_follow_an_included_file() {
    let sandbox = Sandbox::new();
    sandbox.stand_in("openscad", STAND_IN);
    sandbox.write("a.scad", "");
    for (included, is_kept) in [("1", false), ("1", true), ("2", false)] {
        sandbox.write("inc lude.scad", included);
        let outcome = run(&sandbox, "render a.scad --size 8x8 --frames 0", &[]);
        assert_eq!(outcome.stderr.contains("already rendered"), is_kept, "{outcome:?}");
    }
}

#[test]
fn a_node_is_made_once_until_its_file_its_fonts_or_the_program_change() {
    let sandbox = Sandbox::new();
    sandbox.stand_in("openscad", STAND_IN);
    let nodes = r#"text(text = "a"); text(text = "a"); import(file = "a.dxf");"#;
    sandbox.write("a.csg", format!("linear_extrude(1) {{ {nodes} }}"));
    fs::create_dir(sandbox.path("fonts")).unwrap();
    let runs = |version| {
        sandbox.write("log", "");
        let variables = [("VERSION", version), ("OPENSCAD_FONT_PATH", "fonts")];
        run(&sandbox, "check a.csg", &variables).expect_success();
        fs::read_to_string(sandbox.path("log")).unwrap().matches(".svg").count()
    };
    sandbox.write("a.dxf", "1");
    assert_eq!([runs("2021.01"), runs("2021.01")], [2, 0]);
    sandbox.write("a.dxf", "2");
    assert_eq!(runs("2021.01"), 1);
    sandbox.write("fonts/new.ttf", "");
    assert_eq!([runs("2021.01"), runs("2025.01")], [1, 2]);
}

#[test]
fn a_missing_or_failing_openscad_is_explained() {
    let sandbox = Sandbox::new();
    sandbox.write("a.scad", "");
    sandbox.write("a.csg", "text(text = \"a\");\nprojection() { cube(1); }");
    run(&sandbox, "render a.scad", &[]).expect_failure(1, &["needs OpenSCAD", "OPENSCAD"]);
    run(&sandbox, "render a.csg", &[])
        .expect_failure(1, &["`projection` (line 2), `text` (line 1)"]);
    run(&sandbox, "render a.csg -D a=1", &[]).expect_failure(1, &["only a .scad file"]);
    run(&sandbox, "render a.scad -D a", &[]).expect_failure(1, &["name=value"]);
    sandbox.stand_in("openscad", "echo 'ERROR: no such luck' >&2; exit 1");
    for input in ["a.scad", "a.csg"] {
        run(&sandbox, &format!("render {input}"), &[]).expect_failure(1, &[input, "no such luck"]);
    }
}

#[test]
fn a_signal_to_raytile_ends_openscad() {
    let sandbox = Sandbox::new();
    sandbox.write("a.scad", "");
    sandbox.stand_in(
        "openscad",
        "echo $$ > pid; echo \"$2\" > file; kill -TERM $PPID; exec sleep 600",
    );
    assert_eq!(run(&sandbox, "render a.scad", &[]).status, Some(130));
    let read = |name| fs::read_to_string(sandbox.path(name)).unwrap().trim().to_owned();
    let probe = Command::new("sh").args(["-c", "kill -0 $0", &read("pid")]).output().unwrap();
    assert!(!probe.status.success());
    assert!(!std::path::Path::new(&read("file")).parent().unwrap().exists());
}

#[test]
#[ignore = "needs openscad"]
fn with_real_openscad_every_node_matches_its_stl() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("my parts")).unwrap();
    sandbox.write("my parts/hill.dat", "1 2 3\n2 6 1\n1 1 1\n");
    for design in [
        r#"difference() { cube([30, 12, 3]); translate([2, 2, -1]) linear_extrude(5) text("5\" \\n", 7); }"#,
        "hull() { intersection() { sphere(3, $fn = 8); cube(3); } translate([9, 0, 0]) cube(2); }",
        "minkowski() { difference() { cube(9); translate([2, 2, -1]) cube(11); } cube(1); }",
        "minkowski() { cube(5); sphere(3, $fn = 7); }",
        "linear_extrude(2) offset(2, $fn = 7) offset(delta = -1, chamfer = true) \
         projection() rotate([20, 30, 0]) { cube([20, 6, 6]); cube([6, 20, 6]); }",
        "resize([9, 0, 4], auto = true) difference() { sphere(5, $fn = 8); cube([4, 20, 20], true); \
         translate([0, -9, -9]) cube(20); }",
        r#"surface("hill.dat");"#,
    ] {
        sandbox.write("my parts/a.scad", design);
        let mut export = Command::new("openscad");
        export.arg("-o").args(["a.stl", "my parts/a.scad"].map(|name| sandbox.path(name)));
        Outcome::of(&mut export).expect_success();
        let [ours, theirs] =
            [("model", "my parts/a.scad"), ("mesh", "a.stl")].map(|(kind, file)| {
                sandbox.write(
                    "scene.toml",
                    format!(
                "camera = {{ position = [20, -30, 50], look_at = [8, 4, 0], up = [0, 0, 1] }}
                 lighting.model = 'ambient'
                 objects = [{{ type = '{kind}', file = '{file}' }}]"
            ),
                );
                sandbox.render("scene.toml --size 300x300 --aa none")
            });
        assert!(ours.count([0; 3]) < 300 * 300 - 100, "{design}");
        assert!(ours.count_unlike(&theirs, 0) <= 2, "{design}");
    }
    sandbox.write("bad.scad", "cube(1);\nassert(false, \"too thin\");");
    sandbox.run("render bad.scad").expect_failure(1, &["too thin", "line 2"]);
}
