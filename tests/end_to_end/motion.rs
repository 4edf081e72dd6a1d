//! Motion blur against closed forms.

use crate::harness::render;

/// The coverage along the path of a white object, ten pixels to the unit from x = -2.
fn coverage(object: &str, options: &str) -> Vec<f64> {
    let scene = format!(
        r#"
        image = {{ size = [81, 1], background = 0, encoding = "linear" }}
        camera = {{ type = "orthographic", position = [2, 0, 9], direction = [0, 0, -1], viewplane = [8.1, 0.1] }}
        sampling = {{ aa = "multi-jitter", spp = 1024, filter = "box" }}
        lighting = {{ model = "ambient" }}
        shapes.ball = {{ type = "sphere", center = [0, 0, 0], radius = 1 }}
        objects = [{{ {object}, color = 1, velocity = [4, 0, 0] }}]"#
    );
    render(&scene, options).pixels().map(|(_, _, color)| f64::from(color[0]) / 255.0).collect()
}

const SPHERE: &str = r#"type = "sphere", center = [0, 0, 0], radius = 1"#;

#[test]
fn a_moving_sphere_covers_its_share_of_the_shutter_directly_and_as_an_instance() {
    for object in [SPHERE, r#"type = "instance", shape = "ball""#] {
        for (column, covered) in coverage(object, "").into_iter().enumerate() {
            let x = column as f64 / 10.0 - 2.0;
            let expected = (((x + 1.0).min(4.0) - (x - 1.0).max(0.0)) / 4.0).max(0.0);
            assert!((covered - expected).abs() < 0.01, "{object}: {covered} at {x}");
        }
    }
}

#[test]
fn a_closed_shutter_shows_one_moment() {
    let covered = coverage(SPHERE, "--shutter -0.25,-0.25");
    assert_eq!((covered[1], covered[19], covered[21]), (1.0, 1.0, 0.0));
}

#[test]
fn a_shadow_moves_with_its_caster() {
    // The light is behind the camera's rays, so the ball always hides its own shadow.
    let scene = r#"
        image = { size = [64, 16], background = 0, encoding = "linear" }
        camera = { type = "orthographic", position = [2, 0, 9], direction = [0, 0, -1], viewplane = [8, 2] }
        lighting = { model = "diffuse", ambient = 0 }
        lights = [{ type = "directional", direction = [0, 0, -1] }]
        objects = [
          { type = "plane", point = [0, 0, -3], normal = [0, 0, 1], color = 1 },
          { type = "box", min = [-1, -0.5, 0], max = [1, 0.5, 1], color = 1, velocity = [4, 0, 0] },
        ]"#;
    let picture = render(scene, "--aa multi-jitter --spp 16");
    assert!(picture.pixels().all(|(_, _, color)| color[0] >= 239));
}
