//! `--set`, `raytile scene`, and several inputs.

use std::fs;

use crate::harness::Sandbox;

const BALL: &str = "image.size = [32, 24]\nobjects = [{ type = 'sphere', radius = 1 }]\n";
const PART: &str = "difference() { cube([8, 6, 4]); cube([5, 5, 5], true); }";

#[test]
fn set_acts_as_if_the_file_said_so() {
    let sandbox = Sandbox::with_scene(BALL);
    sandbox.write(
        "said.toml",
        "image = { size = [32, 24], background = 1 }\nsampling.aa = 'grid'\n\
         lights = [{ type = 'point', position = [4, 4, 4] }]\n\
         objects = [{ type = 'sphere', radius = 1, color = '#d08030' }]",
    );
    let set = "--set image.background=0.5 --set image.background=1 --set sampling.aa=grid \
               --set objects.0.color=#d08030 --set lights.0.type=point \
               --set lights[0].position=[4,4,4] --set objects.0.scale=[1,2,3] --set objects.0.scale=";
    sandbox.render(&format!("scene.toml {set}")).assert_same(&sandbox.render("said.toml"), "set");
}

#[test]
fn a_bad_set_names_the_key_and_the_nearest_right_one() {
    let sandbox = Sandbox::with_scene(BALL);
    sandbox.write("part.csg", PART);
    for (set, phrase) in [
        ("image.backgrund=1", "did you mean `background`"),
        ("imge.size=[4,4]", "did you mean `image`"),
        ("lighting.ambint=1", "did you mean `ambient`"),
        ("objects.0.colour=1", "did you mean `color`"),
        ("objects.2.color=1", "a list of 1"),
        ("objects.0.type.x=1", "whole value"),
        ("sampling.spp=many", "whole number"),
    ] {
        for input in ["scene.toml", "part.csg"] {
            sandbox.run(&format!("render {input} --set {set}")).expect_failure(1, &[set, phrase]);
        }
    }
    for set in ["image", "=1", "image..size=1", "image.size=[4,"] {
        sandbox.run(&format!("render scene.toml --set {set}")).expect_failure(2, &["--set"]);
    }
}

#[test]
fn the_printed_scene_gives_the_same_pixels_from_any_folder() {
    let sandbox = Sandbox::with_scene(BALL);
    sandbox.write("part.csg", PART);
    sandbox.write("atoms.xyz", "2\n\nC 0 0 0\nO 1.2 0.3 0\n");
    fs::create_dir(sandbox.path("elsewhere")).unwrap();
    for options in [
        "scene.toml --spp 4 --set objects.0.color=0.3",
        "part.csg --size 40x30 --cut y --set image.background=transparent",
        "atoms.xyz --size 40x30 --orthographic --set objects.0.scale=3",
    ] {
        sandbox
            .write("elsewhere/a.toml", sandbox.run(&format!("scene {options}")).expect_success());
        sandbox.render("elsewhere/a.toml").assert_same(&sandbox.render(options), options);
    }
}

#[test]
fn a_scene_that_only_names_a_model_looks_like_the_bare_model() {
    let sandbox = Sandbox::with_scene("objects = [{ type = 'model', file = 'part.csg' }]");
    sandbox.write("part.csg", PART);
    let bare = sandbox.render("part.csg --size 40x30");
    sandbox.render("scene.toml --size 40x30").assert_same(&bare, "unlit");

    let printed = |set| sandbox.run(&format!("scene scene.toml --set {set}")).expect_success();
    let aimed = printed("camera.position=[9,9,9]");
    assert!(aimed.contains("ambient = 0.3") && aimed.contains("up = [0.0, 1.0, 0.0]"), "{aimed}");
    assert!(printed("lighting.model=diffuse").contains("occlusion_distance = 0.0"));
}

#[test]
fn several_inputs_get_a_picture_each_despite_a_bad_one() {
    let sandbox = Sandbox::with_scene(BALL);
    sandbox.write("scene.csg", PART);
    sandbox.write("bad.toml", "objects = 1");
    let outcome = sandbox.run("render bad.toml scene.toml scene.csg -o out/ --size 8x6 --stats -");
    outcome.expect_failure(1, &["1 of 3 inputs failed: bad.toml"]);
    for (input, picture) in [("scene.toml", "out/scene.png"), ("scene.csg", "out/scene-2.png")] {
        sandbox
            .picture(picture)
            .assert_same(&sandbox.render(&format!("{input} --size 8x6")), input);
    }
    let stats: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert!(stats[0]["error"].is_string());
    assert_eq!((&stats[2]["input"], &stats[2]["width"]), (&"scene.csg".into(), &8.into()));

    sandbox.run("render scene.toml scene.csg -o a.png").expect_failure(2, &["folder"]);
    sandbox.run("render scene.toml scene.csg --cost-map a.png").expect_failure(2, &["one input"]);
}
