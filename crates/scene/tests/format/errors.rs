//! Bad files get the key, the line and a suggestion.

use raytile_scene::{Document, Form, Names, Scene, Syntax};

use crate::{assert_refused, lower, parse};

#[test]
fn an_error_shows_its_line() {
    let error = parse("[[objects]]\ntype = \"sphere\"\nradus = 1\n", Syntax::Toml).unwrap_err();
    let expected = "\
`objects[0].radus`: unknown key `radus`
 --> scene:3:1
  |
3 | radus = 1
  | ^^^^^
  |
  = help: did you mean `radius`?";
    assert_eq!(error.to_string(), expected);
}

#[test]
fn slips_in_toml_syntax_name_their_cause() {
    for (text, cause) in [
        (r#"file = "C:\models\part.stl""#, "single quotes"),
        (r#"file = "C:\Users\part.stl""#, "single quotes"),
        ("radius = .5", "`0.5`"),
        ("radius\u{a0}= 1", "no-break space"),
        ("radius =\u{a0}1", "no-break space"),
        ("\u{2003}radius = 1", "typographic space"),
        ("radius\u{200b} = 1", "invisible"),
        ("type = “box”", "curly quote"),
        ("rate = −1", "dash"),
        ("radius = 1 // big", "starts with `#`"),
        ("a = ['“', \"\\\" //\", .5] # “", "`0.5`"),
    ] {
        assert_refused(parse(text, Syntax::Toml), 1, &[cause]);
    }
}

#[test]
fn misspellings_get_the_nearest_name() {
    for (text, near) in [
        ("[camra]", "camera"),
        ("camera.lookat = [0, 0, 0]", "look_at"),
        ("camera.type = 'ortographic'", "orthographic"),
        ("image.backround = 1", "background"),
        ("image.background = { horizon = 1, zenit = 1 }", "zenith"),
        ("sampling.aa = 'multijitter'", "multi-jitter"),
        ("sampling.filter = 'Gauss'", "gaussian"),
        ("sampling.sed = 1", "seed"),
        ("lighting.model = 'witted'", "whitted"),
        ("lights = [{ type = 'pont' }]", "point"),
        ("materials.a.rougness = 1", "roughness"),
        ("objects = [{ type = 'spere', radius = 1 }]", "sphere"),
        ("objects = [{ typ = 'sphere', radius = 1 }]", "type"),
        ("objects = [{ type = 'sphere', radius = 1, colour = 1 }]", "color"),
        ("objects = [{ type = 'sphere', radius = 1, centre = [0, 0, 0] }]", "center"),
        ("objects = [{ type = 'sphere', radius = 1, material = 'gld' }]\n[materials.gold]", "gold"),
        (
            "shapes.a = { type = 'instance', shape = 'nutt' }\nshapes.nut = { type = 'union', of = [] }",
            "nut",
        ),
    ] {
        let result = parse(&format!("\n{text}"), Syntax::Toml);
        assert_refused(result, 2, &[&format!("did you mean `{near}`?")]);
    }
}

#[test]
fn bad_settings_name_their_key_and_line() {
    for (text, key, reason) in [
        ("version = 2\nnovel = 1", "version", "reads version 1"),
        ("image.size = [0, 10]", "image.size[0]", "at least 1"),
        ("image.size = [10, -1]", "image.size[1]", "whole number"),
        ("image.size = [10.5, 1]", "image.size[0]", "whole number"),
        ("image.size = [1, 2, 3]", "image.size", "expected 2 values"),
        ("image.depth = 12", "image.depth", "8, 16"),
        ("image.background = '#+12345'", "image.background", "#rrggbb"),
        ("image.background = [1, 1e39, 1]", "image.background[1]", "at most"),
        ("camera.up = [0, 0, 2]\ncamera.direction = [0, 0, -1]", "camera.up", "parallel"),
        ("camera = { position = [0, 5, 0], look_at = [0, 0, 0] }", "camera.up", "parallel"),
        ("camera = { position = [1, 1, 1], look_at = [1, 1, 1] }", "camera.look_at", "differ"),
        ("camera = { direction = [1, 1, 1], look_at = [1, 1, 1] }", "camera.look_at", "not both"),
        ("camera = { fov = 30, viewplane = [1, 1] }", "camera.fov", "not both"),
        ("camera.direction = [0, 0, 0]", "camera.direction", "zero"),
        ("camera.fov = 180", "camera.fov", "less than 180"),
        ("camera.fov = nan", "camera.fov", "finite"),
        ("camera.position = [0, -inf, 0]", "camera.position[1]", "finite"),
        ("camera.aperture = -1", "camera.aperture", "negative"),
        ("shutter.interval = [1, 0]", "shutter.interval", "before it opens"),
        ("sampling.spp = 0", "sampling.spp", "at least 1"),
        ("sampling.spp = '4'", "sampling.spp", "the string \"4\""),
        ("sampling.seed = 2026-01-01", "sampling.seed", "date"),
        ("materials.a.roughness = 2", "materials.a.roughness", "at most 1"),
        ("[objects]", "objects", "[[objects]]"),
    ] {
        let result = parse(&format!("\n{text}"), Syntax::Toml);
        assert_refused(result, 2, &[&format!("`{key}`"), reason]);
    }
}

#[test]
fn bad_objects_name_their_key_and_line() {
    for (keys, key, reason) in [
        ("type = 'sphere'", "", "missing key `radius`"),
        ("type = 'sphere', radius = -1", ".radius", "greater than 0"),
        ("type = 'sphere', radius = 0", ".radius", "greater than 0"),
        ("type = 'sphere', radius = 1e39", ".radius", "at most 1e30"),
        ("type = 'sphere', radius = 1e-46", ".radius", "at least 1e-30"),
        ("type = 'sphere', radius = 1, scale = 0", ".scale", "not be 0"),
        ("type = 'sphere', radius = 1, scale = [1, 0, 1]", ".scale[1]", "not be 0"),
        ("type = 'sphere', radius = 1, color = -1", ".color", "negative"),
        ("type = 'sphere', radius = 1, color = { checker = [0, 1], size = 0 }", ".color.size", "0"),
        (
            "type = 'sphere', radius = 1, spin = { axis = [0, 0, 0], rate = 1 }",
            ".spin.axis",
            "zero",
        ),
        ("type = 'box', min = [0, 0, 0], max = [1, 0, 1]", ".max[1]", "greater"),
        ("type = 'cylinder', from = [1, 1, 1], to = [1, 1, 1], radius = 1", ".to", "differ"),
        ("type = 'cone', from = [0, 0, 0], to = [1, 1, 1], radii = [0, 0]", ".radii", "only one"),
        ("type = 'plane', normal = [0, 0, 0]", ".normal", "zero"),
        ("type = 'difference', of = []", ".of", "at least one"),
    ] {
        let text = format!("[[objects]]\ntype = 'union'\nof = [\n  {{ {keys} }},\n]");
        let key = format!("`objects[0].of[0]{key}`");
        assert_refused(parse(&text, Syntax::Toml), 4, &[&key, reason]);
    }
}

#[test]
fn json_errors_show_their_line() {
    for (last, phrase) in [
        (r#""radius": -1"#, "greater than 0"),
        (r#""radus": 1"#, "did you mean `radius`?"),
        (r#""type": "box""#, "duplicate key `type`"),
        (r#""radius": 1 // big"#, "no comments"),
        (r#"/* big */ "radius": 1"#, "no comments"),
        ("'radius': 1", "single quotes"),
        (r#""radius": NaN"#, "expected value"),
        (r#""radius": 1e999"#, "out of range"),
    ] {
        let text = format!(
            "{{\"objects\": [\r\n{{\"type\": \"sphere\", \"name\": \"é\",\r\n{last}}}\r\n]}}"
        );
        assert_refused(parse(&text, Syntax::Json), 3, &[phrase, last]);
    }
    assert_refused(parse("{\"a\":\u{a0}1}", Syntax::Json), 1, &["no-break space"]);
    assert_refused(parse("", Syntax::Json), 1, &["EOF"]);
}

#[test]
fn scenes_built_in_code_are_checked_too() {
    let ball = Form::Sphere { center: [0.0; 3], radius: f64::NAN };
    let scene = Scene { objects: vec![ball.into()], ..Scene::default() };
    let expected = "`objects[0].radius`: must be a finite number";
    assert_eq!(scene.validate(&Names::default()).unwrap_err().to_string(), expected);
    assert_eq!(lower(&Document::new(scene, "")).unwrap_err().to_string(), expected);
}
