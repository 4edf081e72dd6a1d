//! From the scene to the tracer's objects.

use raytile_math::Point;
use raytile_model::{Form, Look, Paint};

use crate::{lower, toml};

#[test]
fn objects_are_scaled_then_rotated_about_x_y_z_then_translated() {
    let place = |keys: &str| {
        let text = format!("objects = [{{ type = 'sphere', radius = 1, {keys} }}]");
        lower(&toml(&text)).unwrap().objects[0].transform * Point::new(1.0, 2.0, 3.0)
    };
    // (2, 2, 3) → (2, -3, 2) → (2, -3, -2) → (3, 2, -2), with no rounding at quarter turns.
    let keys = "scale = [2, 1, 1], rotate = [90, 450, -270], translate = [10, 0, 0]";
    assert_eq!(place(keys), Point::new(13.0, 2.0, -2.0));
    for degrees in [30.0, 100.0, 200.0, -100.0_f64] {
        let (sine, cosine) = degrees.to_radians().sin_cos();
        let expected = Point::new(cosine - 2.0 * sine, sine + 2.0 * cosine, 3.0);
        assert!((place(&format!("rotate = [0, 0, {degrees}]")) - expected).norm() < 1e-14);
    }
}

#[test]
fn a_materials_colour_paints_objects_that_have_none() {
    let lowered = lower(&toml(
        "materials = { clear = { glass = true }, dark = { color = 0.25 } }
        objects = [
            { type = 'sphere', radius = 1 },
            { type = 'sphere', radius = 1, material = 'clear' },
            { type = 'sphere', radius = 1, material = 'dark' },
            { type = 'sphere', radius = 1, material = 'dark', color = 1 },
        ]",
    ))
    .unwrap();
    let look =
        |grey: Option<f32>, material| Look { paint: grey.map(|g| Paint::Plain([g; 3])), material };
    let looks: Vec<Look> = lowered.objects.iter().map(|object| object.look).collect();
    let dark = Some(2);
    assert_eq!(
        looks,
        [look(None, None), look(Some(1.0), Some(1)), look(Some(0.25), dark), look(Some(1.0), dark)]
    );
    let glass: Vec<bool> = lowered.materials.iter().map(|material| material.glass).collect();
    assert_eq!(glass, [false, true, false]);
}

#[test]
fn a_triangle_without_area_is_nothing() {
    let text = "objects = [{ type = 'triangle', vertices = [[0, 0, 0], [1, 1, 1], [2, 2, 2]] }]";
    assert!(
        matches!(&lower(&toml(text)).unwrap().objects[0].form, Form::Union(of) if of.is_empty())
    );
}

#[test]
fn glass_anywhere_within_makes_an_object_see_through() {
    let lowered = lower(&toml(
        "materials.clear.glass = true
        shapes.bead = { type = 'sphere', radius = 1, material = 'clear' }
        objects = [
            { type = 'union', of = [{ type = 'instance', shape = 'bead' }] },
            { type = 'union', of = [{ type = 'sphere', radius = 1 }] },
        ]",
    ))
    .unwrap();
    assert!(lowered.objects[0].is_see_through && !lowered.objects[1].is_see_through);
}
