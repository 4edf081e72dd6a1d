//! Hard cases of booleans, as pictures.

use crate::{
    harness::{Sandbox, render},
    picture::Picture,
};

const BLACK: [u8; 3] = [0, 0, 0];
const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// Looks down the z axis at a square of side 6, with ten pixels to the unit.
const FRONT: &str =
    r#"type = "orthographic", position = [0, 0, 10], direction = [0, 0, -1], viewplane = [6, 6]"#;
const OBLIQUE: &str = "position = [3, 4, 7], look_at = [0, 0, 0]";

const CUBE: &str = r#"{ type = "box", min = [-2, -2, -2], max = [2, 2, 2], color = [1, 0, 0] }"#;

fn boolean(kind: &str, operands: &[&str]) -> String {
    format!(r#"{{ type = "{kind}", of = [{}] }}"#, operands.join(", "))
}

fn sphere(z: f64, radius: f64, color: [u8; 3]) -> String {
    let color = color.map(|level| level / 255);
    format!(r#"{{ type = "sphere", center = [0, 0, {z}], radius = {radius}, color = {color:?} }}"#)
}

fn picture(camera: &str, light: [i32; 3], object: &str, model: &str) -> Picture {
    let scene = format!(
        r#"
        image = {{ size = [60, 60], background = 0, encoding = "linear" }}
        camera = {{ {camera} }}
        lighting = {{ model = "{model}", ambient = 0.2 }}
        lights = [{{ type = "point", position = {light:?}, intensity = 0.8 }}]
        objects = [{object}]"#
    );
    render(&scene, "--aa none")
}

/// Each surface in its own colour.
fn flat(camera: &str, object: &str) -> Picture {
    picture(camera, [0; 3], object, "ambient")
}

fn lit(object: &str) -> Picture {
    picture(OBLIQUE, [-3, 8, 9], object, "diffuse")
}

#[test]
fn a_hole_as_long_as_its_solid_has_no_skin() {
    let cylinder = |radius| {
        let ends = "from = [0, 0, -1], to = [0, 0, 1]";
        format!(r#"{{ type = "cylinder", {ends}, radius = {radius}, color = [1, 0, 0] }}"#)
    };
    for (x, y, color) in flat(FRONT, &boolean("difference", &[&cylinder(2), &cylinder(1)])).pixels()
    {
        let radius = (f64::from(x) - 29.5).hypot(f64::from(y) - 29.5) / 10.0;
        assert_eq!(color, if (1.0..2.0).contains(&radius) { RED } else { BLACK }, "({x}, {y})");
    }
}

#[test]
fn cutting_twice_is_cutting_once() {
    let knife = r#"{ type = "halfspace", point = [0, 0.5, 0], normal = [-1, -3, -2] }"#;
    let once = boolean("difference", &[CUBE, knife]);
    assert!(lit(&once).rms_from(&lit(CUBE)) > 10.0);
    lit(&boolean("difference", &[CUBE, knife, knife])).assert_same(&lit(&once), "in one boolean");
    lit(&boolean("difference", &[&once, knife])).assert_same(&lit(&once), "nested");
}

#[test]
fn a_solid_less_itself_is_nothing_and_with_itself_is_itself() {
    let tilted = r#"{ type = "cylinder", from = [-1, -1, 0], to = [1, 2, 1], radius = 1.3 }"#;
    for solid in [CUBE, &sphere(0.3, 2.0, GREEN), tilted] {
        assert_eq!(lit(&boolean("difference", &[solid, solid])).count(BLACK), 3600, "{solid}");
        for kind in ["intersection", "union"] {
            let error = lit(&boolean(kind, &[solid, solid])).rms_from(&lit(solid));
            assert!(error < 0.1, "{kind} of {solid}: {error}");
        }
    }
}

#[test]
fn touching_boxes_have_no_wall_between_them() {
    let behind = r#"{ type = "box", min = [-2, -2, -6], max = [2, 2, -2], color = [0, 1, 0] }"#;
    let inside = "position = [0, 0, 0], direction = [0, 0, -1], fov = 20";
    let (both, light) = (boolean("union", &[CUBE, behind]), [0, 0, 1]);
    // The green wall at the far end, lit squarely from within the red box.
    assert_eq!(picture(inside, light, &both, "diffuse").middle(), GREEN);
}

#[test]
fn overlapping_cutters_show_the_far_wall_of_the_second() {
    let cut = boolean("difference", &[CUBE, &sphere(1.5, 1.0, GREEN), &sphere(0.2, 1.0, BLUE)]);
    assert_eq!(flat(FRONT, &cut).middle(), BLUE);
}

#[test]
fn a_camera_inside_sees_the_nearest_wall() {
    let hollow = boolean("difference", &[CUBE, &sphere(0.0, 1.0, GREEN)]);
    let from = |z, way| format!("position = [0, 0, {z}], direction = [0, 0, {way}], fov = 30");
    assert_eq!(flat(&from(0.5, -1), &hollow).count(GREEN), 3600, "in the cutter");
    assert_eq!(flat(&from(1.5, -1), &hollow).count(GREEN), 3600, "in the solid, facing in");
    assert_eq!(flat(&from(1.5, 1), &hollow).count(RED), 3600, "in the solid, facing out");
}

#[test]
fn a_light_inside_reaches_only_the_walls_around_it() {
    let hollow = boolean("difference", &[CUBE, &sphere(0.0, 1.0, GREEN)]);
    let inside = "position = [0, 0, 0.5], direction = [0, 0, -1]";
    assert_eq!(picture(inside, [0, 0, 0], &hollow, "diffuse").count(GREEN), 3600);
    assert_eq!(picture(inside, [0, 0, 9], &hollow, "diffuse").count([0, 51, 0]), 3600);
    assert_eq!(picture(FRONT, [0, 0, 0], &hollow, "diffuse").count([51, 0, 0]), 1600);
}

#[test]
fn a_sphere_less_an_unbounded_solid_keeps_its_outline() {
    let ball = sphere(0.0, 2.0, RED);
    let knife = r#"{ type = "halfspace", point = [0, 0, 0.5], normal = [0, 0, -1] }"#;
    let cut = flat(FRONT, &boolean("difference", &[&ball, knife]));
    assert_eq!(cut.count(BLACK), flat(FRONT, &ball).count(BLACK));
    assert_eq!(cut.middle(), RED, "the cut face has its solid's colour");
}

#[test]
fn sheets_are_cut_and_cut_nothing() {
    let sheet = r#"{ type = "plane", point = [0, 0, 0], normal = [0, 0, 1], color = [0, 0, 1] }"#;
    let ball = sphere(0.0, 2.0, RED);
    let disc = flat(FRONT, &ball).count(RED);
    assert_eq!(flat(FRONT, &boolean("intersection", &[sheet, &ball])).count(BLUE), disc);
    assert_eq!(flat(FRONT, &boolean("difference", &[sheet, &ball])).count(BLACK), disc);
    assert_eq!(flat(FRONT, &boolean("difference", &[&ball, sheet])).count(RED), disc);
}

#[test]
fn the_deepest_nesting_renders_and_one_more_is_refused() {
    // Alternating booleans, which cannot be flattened. Each shape adds two levels.
    let nested = |shapes: usize| {
        let mut scene = format!(
            "objects = [{{ type = \"instance\", shape = \"s{shapes}\" }}]\ncamera = {{ {FRONT} }}\n\
             [shapes]\ns0 = {}\n",
            sphere(0.0, 1.0, RED)
        );
        for level in 1..=shapes {
            let inner = format!(r#"{{ type = "instance", shape = "s{}" }}"#, level - 1);
            let (kind, radius) = [("union", 0.5), ("intersection", 1.5)][level % 2];
            let shape = boolean(kind, &[&inner, &sphere(0.0, radius, GREEN)]);
            scene += &format!("s{level} = {shape}\n");
        }
        Sandbox::with_scene(&scene)
    };
    let arguments = "scene.toml --size 16x16 --aa none --lighting ambient";
    assert_eq!(nested(127).render(arguments).middle(), RED);
    nested(257).run(&format!("render {arguments}")).expect_failure(1, &["256"]);
}
