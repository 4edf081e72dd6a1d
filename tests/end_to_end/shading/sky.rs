//! Environments, and shadow catchers.

use std::{f64::consts::PI, fs, path::Path};

use raytile::{Renderer, scene::Syntax};

use super::{DOWN, along, assert_close, render};

const MODELS: [&str; 2] = ["whitted", "path"];
const FLOOR: &str = r#"{ type = "plane", normal = [0, 1, 0], material = "floor" }"#;

/// Writes a sky of 64 × 32 pixels, and gives its name as TOML.
fn write(path: &Path, pixel: impl Fn(u32, u32) -> [f32; 3]) -> String {
    image::Rgb32FImage::from_fn(64, 32, |x, y| image::Rgb(pixel(x, y))).save(path).unwrap();
    format!("'{}'", path.display())
}

/// Writes a black sky of 1024 × 512 pixels with a sun in one of them, and gives its name as TOML.
pub(super) fn write_sun(path: &Path, place: [u32; 2]) -> String {
    let pixel = |x, y| image::Rgb([if [x, y] == place { 1e5 } else { 0.0 }; 3]);
    image::Rgb32FImage::from_fn(1024, 512, pixel).save(path).unwrap();
    format!("'{}'", path.display())
}

#[test]
fn a_convex_surface_shows_its_colour_times_an_even_sky() {
    for model in MODELS {
        let scene = format!(
            r#"lighting = {{ model = "{model}", environment = [0.5, 1, 2] }}
            objects = [{{ type = "sphere", radius = 1, color = 0.4 }}]"#
        );
        assert_eq!(along([0.5, 3.0, 0.0], DOWN, &scene), [0.2, 0.4, 0.8, 1.0]);
        assert_eq!(along([5.0, 3.0, 0.0], DOWN, &scene), [0.5, 1.0, 2.0, 1.0]);
    }
}

#[test]
fn a_picture_lies_and_turns_as_documented() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["sky.exr", "sky.hdr"] {
        let file = write(&folder.path().join(name), |x, y| {
            [(x as f32 + 0.5) / 64.0, (y as f32 + 0.5) / 32.0, 1.0]
        });
        for (direction, rotate, place) in [
            ([0.0, 0.0, -1.0], 0, [0.5, 0.5]),
            ([1.0, 0.0, 0.0], 0, [0.75, 0.5]),
            ([-1.0, 1.0, 0.0], 0, [0.25, 0.25]),
            ([-1.0, 0.0, 0.0], 90, [0.5, 0.5]),
        ] {
            let scene = format!(
                "lighting.environment = {{ file = {file}, rotate = {rotate}, intensity = 2 }}"
            );
            for (seen, expected) in along([0.0; 3], direction, &scene).into_iter().zip(place) {
                assert_close(seen, 2.0 * expected, 0.02);
            }
        }
    }
}

#[test]
fn a_small_sun_lights_by_its_solid_angle_and_casts_its_shadow() {
    let folder = tempfile::tempdir().unwrap();
    let file = write(&folder.path().join("sun.exr"), |x, y| {
        [if [x, y] == [48, 8] { 500.0 } else { 0.1 }; 3]
    });
    let polar = 8.5 / 32.0 * PI;
    let sun = 500.0 * (PI / 32.0).powi(2) * polar.sin() * polar.cos() / PI;
    for model in MODELS {
        let seen = |rotate: u32, more: &str| {
            let scene = format!(
                r#"lighting = {{ model = "{model}", depth = 0, environment = {{ file = {file}, rotate = {rotate} }} }}
                materials.floor.color = 1
                objects = [{FLOOR}, {more}]"#
            );
            along([0.0, 0.01, 0.0], DOWN, &scene)[0]
        };
        let ball = r#"{ type = "sphere", center = [0, 7, -7.5], radius = 2, color = 0 }"#;
        assert_close(seen(0, ""), sun + 0.1, 0.015);
        assert_close(seen(0, ball), sun + 0.1, 0.02);
        assert_close(seen(90, ball), 0.1, 0.005);
    }
}

#[test]
fn mirrors_show_the_environment_and_the_camera_the_background() {
    for model in MODELS {
        let scene = format!(
            r#"image.background = 0.1
            lighting = {{ model = "{model}", environment = {{ horizon = 0, zenith = 0.8 }} }}
            materials.mirror = {{ color = 1, metallic = true }}
            objects = [{{ type = "sphere", radius = 1, material = "mirror" }}]"#
        );
        assert_close(along([0.0, 3.0, 0.0], DOWN, &scene)[0], 0.8, 1e-3);
        assert_close(along([5.0, 3.0, 0.0], DOWN, &scene)[0], 0.1, 1e-6);
    }
}

#[test]
fn a_sun_is_found_through_a_slab_and_no_glass_gains_light() {
    let folder = tempfile::tempdir().unwrap();
    let sun = write_sun(&folder.path().join("sun.exr"), [700, 40]);
    // Rays are aimed at a sky with a bright spot, even one that is under the floor.
    let [even, spotted] = [1.0, 500.0].map(|spot| {
        write(&folder.path().join(format!("{spot}.exr")), |x, y| {
            [if [x, y] == [9, 30] { spot } else { 1.0 }; 3]
        })
    });
    let seen = |file: &str, more: &str| {
        let scene = format!(
            "lighting = {{ model = 'path', ambient = 0, depth = 64, environment.file = {file} }}
            materials = {{ floor.color = 0.01, glass.glass = true }}
            objects = [{FLOOR}, {more}]"
        );
        f64::from(along([0.0, 0.5, 0.0], DOWN, &scene)[0])
    };
    let slab = "{ type = 'box', min = [-9, 2, -9], max = [9, 2.5, 9], material = 'glass' }";
    // Light that is reflected twice inside it is left to chance.
    assert_close(seen(&sun, slab) / seen(&sun, ""), 0.96 * 0.96, 0.02);
    let ball = "{ type = 'sphere', center = [0, 2, 0], radius = 1, material = 'glass' }";
    assert_close(seen(&spotted, ball) / seen(&even, ball), 1.0, 0.015);
}

#[test]
fn glass_that_does_not_bend_leaves_the_sun_on_rough_metal_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let file =
        write(&folder.path().join("sun.exr"), |x, y| [f32::from([x, y] == [48, 4]) * 5e3; 3]);
    let seen = |more: &str| {
        let scene = format!(
            "lighting = {{ model = 'path', ambient = 0, environment.file = {file} }}
            materials = {{ floor = {{ color = 1, metallic = true, roughness = 0.5 }}, air = {{ glass = true, ior = 1.0001 }} }}
            objects = [{FLOOR}, {more}]"
        );
        f64::from(along([0.0, 0.5, 0.0], DOWN, &scene)[0])
    };
    let slab = "{ type = 'box', min = [-9, 2, -9], max = [9, 2.5, 9], material = 'air' }";
    assert_close(seen(slab) / seen(""), 1.0, 0.01);
}

#[test]
fn a_catcher_is_unseen_behind_translucent_surfaces_too() {
    for model in MODELS {
        let scene = format!(
            r#"image.background = "transparent"
            lighting = {{ model = "{model}", ambient = 0 }}
            lights = [{{ type = "directional", direction = [1, -0.1, 0] }}]
            materials = {{ floor.shadow_catcher = true, veil = {{ color = 0, emission = 1, opacity = 0.25 }} }}
            objects = [{FLOOR}, {{ type = "box", min = [-1, 50, -1], max = [1, 51, 1], material = "veil" }}]"#
        );
        let seen = along([0.0, 60.0, 0.0], DOWN, &scene);
        [0, 3]
            .into_iter()
            .for_each(|channel| assert_close(seen[channel], 1.0 - 0.75 * 0.75, 0.005));
    }
}

#[test]
fn a_catcher_is_unseen_through_glass_but_seen_in_a_mirror() {
    for model in MODELS {
        let seen = |background: &str, origin: [f64; 3], direction: [f64; 3]| {
            let scene = format!(
                r#"image.background = {background}
                lighting = {{ model = "{model}", ambient = 0 }}
                lights = [{{ type = "directional", direction = [1, -1, 0] }}]
                materials = {{ floor = {{ color = 1, shadow_catcher = true }}, glass.glass = true, mirror = {{ color = 1, metallic = true }} }}
                objects = [
                    {FLOOR},
                    {{ type = "box", min = [-9, 50, -1], max = [9, 51, 1], material = "glass" }},
                    {{ type = "box", min = [-1, 50, 5], max = [1, 51, 7], material = "mirror" }},
                    {{ type = "sphere", center = [2, 3, 0], radius = 1 }},
                ]"#
            );
            along(origin, direction, &scene)
        };
        // Two faces reflect 2 × 0.04 / 1.04, which stays opaque.
        assert_close(seen("'transparent'", [0.0, 60.0, 0.0], DOWN)[3], 0.08 / 1.04, 0.005);
        assert_close(seen("0.5", [0.0, 60.0, 0.0], DOWN)[0], 0.5, 0.005);
        assert_close(seen("'transparent'", [5.0, 60.0, 0.0], DOWN)[3], 1.0, 0.005);
        assert_close(seen("0", [0.0, 40.0, 6.0], [0.0, 1.0, 0.0])[0], f64::sqrt(0.5), 0.02);
    }
}

#[test]
fn small_polished_balls_keep_their_glints_of_the_sun() {
    let folder = tempfile::tempdir().unwrap();
    let sun = write_sun(&folder.path().join("sun.exr"), [700, 256]);
    // A mirror ball sends the light that meets it equally in all directions.
    let glint = |radius: f64| 1e5 * (PI / 512.0).powi(2) * radius * radius / 4.0;
    let kinds =
        [("auto", 3.0, 0.0), ("auto", 12.0, 0.0), ("auto", 6.0, 0.05), ("random", 3.0, 0.0)];
    let cases = |model| kinds.map(|kind| (model, kind));
    for (model, (aa, radius, roughness)) in MODELS.into_iter().flat_map(cases) {
        let scene = |shift: f64| {
            format!(
                r#"image = {{ size = [32, 32], background = 0 }}
                camera = {{ type = "orthographic", position = [{shift}, {shift}, 50], direction = [0, 0, -1], viewplane = [32, 32] }}
                sampling = {{ aa = "{aa}", spp = 4096, seed = {} }}
                lighting = {{ model = "{model}", ambient = 0, environment.file = {sun} }}
                materials.mirror = {{ color = 1, metallic = true, roughness = {roughness} }}
                objects = [{{ type = "sphere", radius = {radius}, material = "mirror" }}]"#,
                (shift * 8.0) as u8
            )
        };
        for step in 0..8 {
            let pixels = render(&scene(f64::from(step) / 8.0)).0;
            let light: f32 = pixels.iter().map(|pixel| pixel[0]).sum();
            assert_close(f64::from(light) / glint(radius), 1.0, 0.3);
        }
    }
}

#[test]
fn the_sun_stays_sharp_at_a_corner_and_in_light_that_bounces() {
    let folder = tempfile::tempdir().unwrap();
    // It is 20° above the horizon, toward −z.
    let file =
        write(&folder.path().join("sun.exr"), |x, y| [f32::from([x, y] == [32, 12]) * 500.0; 3]);
    let scene = |model: &str, objects: &str| {
        format!(
            "lighting = {{ model = '{model}', ambient = 0, depth = 1, environment.file = {file} }}
            materials = {{ floor.color = 1, mirror = {{ color = 1, metallic = true }} }}
            objects = [{objects}]"
        )
    };
    for model in MODELS {
        let cube = "{ type = 'box', min = [-1, -1, -1], max = [0, 0, 0], material = 'mirror' }";
        assert_eq!(along([0.2, 1.5, 4.0], [-0.2, -1.5, -4.0], &scene(model, cube))[0], 0.0);
    }
    // The mirror throws the sun on the floor from 2.8 to 5.5 in front of it.
    let mirror = "{ type = 'box', min = [-9, 1, 0], max = [9, 2, 0.1], material = 'mirror' }";
    let beside =
        |more: &str| along([0.0, 0.1, -1.6], DOWN, &scene("path", &format!("{FLOOR}, {more}")))[0];
    assert_close(beside(mirror) / beside(""), 1.0, 0.01);
}

#[test]
fn coloured_glass_tints_its_shadow_on_a_catcher() {
    for model in MODELS {
        let scene = format!(
            "image.background = 1
            lighting = {{ model = '{model}', ambient = 0 }}
            lights = [{{ type = 'directional', direction = [0, -1, 0] }}]
            materials = {{ floor.shadow_catcher = true, blue = {{ glass = true, absorption = [2, 1, 0] }} }}
            objects = [{FLOOR}, {{ type = 'box', min = [-1, 1, -1], max = [1, 2, 1], material = 'blue' }}]"
        );
        for (seen, depth) in along([0.0, 0.5, 0.0], DOWN, &scene).into_iter().zip([2.0, 1.0, 0.0]) {
            assert_close(seen, 0.96 * 0.96 * f64::exp(-depth), 0.005);
        }
    }
}

#[test]
fn a_catcher_shows_the_share_of_light_that_is_blocked() {
    let ball = r#"{ type = "sphere", center = [0, 2, 0], radius = 1 }"#;
    let sun = r#"lights = [{ type = "directional", direction = [0, -1, 0] }, { type = "directional", direction = [4, -3, 0] }]"#;
    let panel = r#", { type = "box", min = [-1, 9, -1], max = [1, 9.1, 1], material = "glow" }"#;
    let even = "lighting.environment = { horizon = 1, zenith = 1 }";
    let mut cases = MODELS
        .map(|model| {
            [
                (model, even, "", 0.25),
                (model, "lighting.environment = 3", "", 0.25),
                (model, sun, "", 1.0 / 1.6),
            ]
        })
        .concat();
    cases.push(("path", "materials.glow.emission = 1", panel, 1.0));
    for (model, light, more, blocked) in cases {
        let seen = |x: f64, background: &str| {
            let scene = format!(
                "image.background = {background}\nlighting.model = '{model}'\nlighting.ambient = 0\n{light}
                materials.floor.shadow_catcher = true
                objects = [{FLOOR}, {ball}{more}]"
            );
            along([x, 0.5, 0.0], DOWN, &scene)
        };
        assert_close(seen(0.0, "'transparent'")[3], blocked, 0.01);
        assert_close(seen(0.0, "0.5")[0], 0.5 * (1.0 - blocked), 0.01);
        assert_close(seen(-200.0, "'transparent'")[3], 0.0, 1e-3);
    }
}

#[test]
fn noise_leaves_a_catchers_alpha_between_zero_and_one() {
    let folder = tempfile::tempdir().unwrap();
    let file = write(&folder.path().join("sun.exr"), |x, y| {
        [if [x, y] == [48, 8] { 500.0 } else { 0.5 }; 3]
    });
    for model in MODELS {
        let scene = format!(
            "image = {{ size = [32, 32], background = 'transparent' }}
            camera = {{ position = [0, 12, 6], look_at = [0, 0, 0] }}
            sampling = {{ aa = 'sobol', spp = 4 }}
            lighting = {{ model = '{model}', environment.file = {file} }}
            materials.floor.shadow_catcher = true
            objects = [{FLOOR}, {{ type = 'sphere', center = [0, 2, 0], radius = 2 }}]"
        );
        assert!(render(&scene).0.iter().all(|pixel| (0.0..=1.0).contains(&pixel[3])));
    }
}

#[test]
fn a_catcher_takes_an_emitter_as_a_floor_does() {
    let ring = r#"{ type = "torus", center = [0, 4, 0], radii = [1, 0.05], material = "glow" }"#;
    let bulb = r#"{ type = "sphere", center = [0, 4, 0], radius = 0.3, material = "glow" }"#;
    let ceiling =
        r#"{ type = "plane", point = [0, 4, 0], normal = [0, 1, 0], material = "faint" }"#;
    let lamps = [(-2, "glow"), (2, "faint")].map(|(x, material)| {
        format!("{{ type = 'triangle', vertices = [[{x}, 4, 1], [{x}.5, 4, 0], [{x}, 4, -1]], material = '{material}' }}")
    }).join(", ");
    let slab =
        |more: &str| format!(", {{ type = 'box', min = [0, 2, -9], max = [9, 2.1, 9], {more} }}");
    let (wall, veil) = (slab("color = 0"), slab("material = 'veil'"));
    for (emitter, obstacle) in
        [(ring, ""), (ring, &wall), (ring, &veil), (bulb, &veil), (ceiling, &wall), (&lamps, &wall)]
    {
        let seen = |floor: &str, obstacle: &str| {
            let scene = format!(
                "image.background = 1
                lighting = {{ model = 'path', ambient = 0, depth = 0 }}
                lights = [{{ type = 'directional', direction = [1, -0.1, 0] }}]
                materials = {{ floor.{floor}, glow = {{ color = 0, emission = 30 }}, veil = {{ color = 0, opacity = 0.25 }}, faint = {{ color = 0, emission = 30, opacity = 0.2 }} }}
                objects = [{FLOOR}, {emitter}{obstacle}]"
            );
            f64::from(along([0.3, 0.5, 0.0], DOWN, &scene)[0])
        };
        let share = seen("color = 1", obstacle) / seen("color = 1", "");
        assert_close(seen("shadow_catcher = true", obstacle), share, 0.025);
    }
}

#[test]
fn a_damaged_or_oversized_sky_is_a_clear_error() {
    let (folder, renderer) = (tempfile::tempdir().unwrap(), Renderer::builder().build().unwrap());
    let complaint = |name: &str, bytes: &[u8]| {
        let path = folder.path().join(name);
        fs::write(&path, bytes).unwrap();
        let text = format!("lighting.environment.file = '{}'", path.display());
        let document = renderer.parse(&text, Syntax::Toml, "scene.toml").unwrap();
        renderer.compile(&document).err().map(|error| error.to_string())
    };
    for name in ["sky.exr", "sky.hdr"] {
        write(&folder.path().join(name), |x, y| [x as f32, y as f32, 1.0]);
        let whole = fs::read(folder.path().join(name)).unwrap();
        for length in [0, 10, whole.len() / 2] {
            assert!(complaint(name, &whole[..length]).unwrap().contains(name));
        }
        for place in (0..400).step_by(7) {
            let mut bytes = whole.clone();
            bytes[place] ^= 0x5a;
            assert!(complaint(name, &bytes).is_none_or(|message| message.contains(name)));
        }
    }
    let vast = complaint("vast.hdr", b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 50000 +X 100000\n");
    assert!(vast.unwrap().contains("pixels"));
}
