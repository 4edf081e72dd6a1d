//! The light of suns and small lamps that mirrors and glass send on.

use std::f64::consts::PI;

use raytile::SimdLevel;

use super::{assert_close, render, sky::write_sun};
use crate::harness::Sandbox;

pub(super) const MODES: [&str; 2] = ["regularize = true,", "regularize = false,"];

/// Looks down on a dark floor, from below everything else. A mirror stands at z = 0.
pub(super) fn scene(light: &str, [x, z]: [f64; 2], objects: &str) -> String {
    format!(
        "image.size = [16, 16]
        camera = {{ type = 'orthographic', position = [{x}, 0.05, {z}], direction = [0, -1, 0], up = [0, 0, 1], viewplane = [1, 1] }}
        sampling = {{ aa = 'sobol', spp = 4096, filter = 'box' }}
        lighting = {{ model = 'path', ambient = 0, {light} }}
        materials.mirror = {{ color = 1, metallic = true }}
        materials.brushed = {{ color = 1, metallic = true, roughness = 0.15 }}
        materials.glass.glass = true
        materials.frosted = {{ glass = true, roughness = 0.05 }}
        materials.air = {{ glass = true, ior = 1 }}
        materials.veil = {{ glass = true, ior = 1, roughness = 0.1, opacity = 0.5 }}
        materials.lamp = {{ color = 0, emission = 1e4 }}
        objects = [{{ type = 'plane', normal = [0, 1, 0], color = 0.01 }}, {objects}]"
    )
}

/// The mean of the pixels, and the brightest over that.
pub(super) fn seen(light: &str, place: [f64; 2], objects: &str) -> (f64, f64) {
    let pixels =
        render(&scene(light, place, objects)).0.into_iter().map(|pixel| f64::from(pixel[0]));
    let mean = pixels.clone().sum::<f64>() / 256.0;
    (mean, pixels.fold(0.0, f64::max) / mean)
}

pub(super) fn mirror(material: &str) -> String {
    format!("{{ type = 'box', min = [-2, 0.1, 0], max = [2, 4, 0.1], material = '{material}' }}")
}

pub(super) const LAMP: &str =
    "{ type = 'sphere', center = [0, 3, -3], radius = 0.02, material = 'lamp' }";

#[test]
fn a_mirror_doubles_the_sun_before_it_without_sparkles() {
    for mode in MODES {
        let folder = tempfile::tempdir().unwrap();
        // It is 45° above the horizon, toward −z.
        let sun = format!(
            "{mode} environment.file = {}",
            write_sun(&folder.path().join("sun.exr"), [512, 128])
        );
        let open = seen(&sun, [0.0, -1.5], "").0;
        for material in ["mirror", "brushed"] {
            let (mean, brightest) = seen(&sun, [0.0, -1.5], &mirror(material));
            assert_close(mean / open, 2.0, 0.06);
            assert!(brightest < 1.15, "{material}: {brightest}");
        }
        assert_close(seen(&sun, [0.0, -5.5], &mirror("mirror")).0 / open, 1.0, 0.005);
        assert_close(
            seen(&format!("depth = 0, {sun}"), [0.0, -1.5], &mirror("mirror")).0 / open,
            1.0,
            0.005,
        );
    }
}

#[test]
fn a_mirror_lights_as_the_image_of_a_lamp_would() {
    for mode in MODES {
        let image = LAMP.replace("-3]", "3]");
        let expected = seen(mode, [0.0, -1.5], &format!("{LAMP}, {image}")).0;
        for material in ["mirror", "brushed"] {
            let (mean, brightest) =
                seen(mode, [0.0, -1.5], &format!("{LAMP}, {}", mirror(material)));
            assert_close(mean / expected, 1.0, 0.02);
            assert!(brightest < 1.3, "{material}: {brightest}");
        }
    }
}

/// Rows of pixels under a rod, whose shadow is two rows wide.
pub(super) fn under_a_rod(light: &str, objects: &str) -> Vec<f64> {
    let rod = "{ type = 'cylinder', from = [-1, 0.2, -1.5], to = [1, 0.2, -1.5], radius = 0.05, color = 0 }";
    let pixels = render(&scene(light, [0.0, -1.5], &format!("{rod}, {objects}"))).0;
    pixels.chunks(16).map(|row| row.iter().map(|pixel| f64::from(pixel[0])).sum()).collect()
}

pub(super) fn assert_same_rows(rows: &[f64], expected: &[f64], factor: f64, what: &str) {
    let brightest = expected.iter().copied().fold(0.0, f64::max) * factor;
    for (row, expected) in rows.iter().zip(expected) {
        assert!((row - expected * factor).abs() < 0.04 * brightest, "{what}: {rows:?}");
    }
}

#[test]
fn shadows_stay_sharp_in_the_light_of_a_lamp_behind_glass() {
    for mode in MODES {
        let bare = under_a_rod(mode, LAMP);
        assert!(bare.iter().any(|&row| row < 0.05 * bare[0]));
        let ball = |material| {
            format!(
                "{{ type = 'sphere', center = [0, 3, -3], radius = 0.1, material = '{material}' }}"
            )
        };
        // Its far edge mirrors a line of light onto the floor, which has to be out of view.
        let slab = "{ type = 'box', min = [-1, 2, -6], max = [1, 2.01, -2], material = 'glass' }";
        // A ball makes the lamp at its centre look 1.5 times as wide.
        let in_a_ball = 1.5 * 1.5 * 0.96;
        for (glass, factor) in
            [(slab.into(), 0.92), (ball("glass"), in_a_ball), (ball("frosted"), in_a_ball)]
        {
            assert_same_rows(
                &under_a_rod(mode, &format!("{LAMP}, {glass}")),
                &bare,
                factor,
                &glass,
            );
        }
    }
}

#[test]
fn rays_through_glass_and_photons_bring_each_lamp_once() {
    for mode in MODES {
        let air = "{ type = 'box', min = [-2, 2, -5], max = [2, 2.1, -1], material = 'air' }";
        let triangle = "{ type = 'triangle', vertices = [[0.1, 3, -3], [0.15, 3, -3], [0.1, 3.02, -2.95]], material = 'lamp' }";
        let cube =
            "{ type = 'box', min = [0.1, 3, -3], max = [0.13, 3.02, -2.96], material = 'lamp' }";
        for lamps in [triangle.into(), cube.into(), format!("{LAMP}, {triangle}")] {
            assert_same_rows(
                &under_a_rod(mode, &format!("{lamps}, {air}")),
                &under_a_rod(mode, &lamps),
                1.0,
                &lamps,
            );
        }
        let veil = "{ type = 'triangle', vertices = [[-2, 2.5, -1], [2, 2.5, -1], [0, 2.5, -6]], material = 'veil' }";
        let veiled = seen(mode, [0.0, -1.5], &format!("{LAMP}, {veil}")).0;
        assert_close(veiled / seen(mode, [0.0, -1.5], LAMP).0, 1.0, 0.02);
    }
}

#[test]
fn shadows_stay_sharp_in_the_light_of_a_flat_mirror() {
    for mode in MODES {
        let images = under_a_rod(mode, &format!("{LAMP}, {}", LAMP.replace("-3]", "3]")));
        assert_same_rows(
            &under_a_rod(mode, &format!("{LAMP}, {}", mirror("mirror"))),
            &images,
            1.0,
            "a lamp",
        );

        let folder = tempfile::tempdir().unwrap();
        let sun = format!(
            "{mode} environment.file = {}",
            write_sun(&folder.path().join("sun.exr"), [512, 128])
        );
        let open = under_a_rod(&sun, "");
        let both: Vec<f64> = open.iter().zip(open.iter().rev()).map(|(a, b)| a + b).collect();
        assert_same_rows(&under_a_rod(&sun, &mirror("mirror")), &both, 1.0, "the sun");
    }
}

#[test]
fn a_lamp_shines_through_a_solid_globe() {
    for mode in MODES {
        let globe = "{ type = 'difference', material = 'glass', of = [
        { type = 'sphere', center = [0, 3, -3], radius = 0.5 }, { type = 'sphere', center = [0, 3, -3], radius = 0.45 }] }";
        let (mean, brightest) = seen(mode, [0.0, -3.0], &format!("{LAMP}, {globe}"));
        // What it reflects goes back into the lamp.
        assert_close(mean / seen(mode, [0.0, -3.0], LAMP).0, 0.96 / 1.04, 0.03);
        assert!(brightest < 1.5, "{brightest}");
    }
}

#[test]
fn a_glass_ball_gathers_the_sun_that_meets_it() {
    for mode in MODES {
        let folder = tempfile::tempdir().unwrap();
        let sun = format!(
            "{mode} environment.file = {}",
            write_sun(&folder.path().join("sun.exr"), [512, 4])
        );
        let open = seen(&sun, [0.0; 2], "").0;
        let ball = "{ type = 'sphere', center = [0, 0.35, 0], radius = 0.25, material = 'glass' }";
        let (mean, brightest) = seen(&sun, [0.0; 2], ball);
        // Of a disc of parallel light, 84% passes both faces, and a little more comes by reflection.
        assert_close((mean / open - 1.0) / (PI * 0.25 * 0.25) + 1.0, 0.86, 0.04);
        assert!(brightest > 10.0, "{brightest}");
    }
}

#[test]
fn lamps_of_any_shape_shine_through_glass_that_does_not_bend() {
    for mode in MODES {
        let air =
            "{ type = 'box', min = [-0.6, 2.7, -3.6], max = [0.6, 3.3, -2.4], material = 'air' }";
        for shape in [
            "type = 'sphere', center = [0, 3, -3], radius = 0.2",
            "type = 'cylinder', from = [-0.5, 3, -3], to = [0.5, 3.1, -3], radius = 0.03",
            "type = 'triangle', vertices = [[0, 2.71, -3], [0.4, 2.71, -3], [0, 2.8, -2.6]]",
            "type = 'torus', center = [0, 3, -3], axis = [1, 0.2, 0], radii = [0.2, 0.04]",
        ] {
            let lamp = format!("{{ {shape}, material = 'lamp' }}");
            let through = seen(mode, [0.0, -3.0], &format!("{lamp}, {air}")).0;
            assert_close(through / seen(mode, [0.0, -3.0], &lamp).0, 1.0, 0.04);
        }
    }
}

#[test]
fn no_light_leaks_under_a_thin_wall() {
    for mode in MODES {
        let bulb = "{ type = 'sphere', center = [0, 3, -3], radius = 0.3, material = 'glass' }";
        let wall = "{ type = 'box', min = [-50, -1, -2], max = [50, 50, -1.99], color = 0 }";
        let objects = format!("{LAMP}, {bulb}, {wall}");
        let before = seen(mode, [0.0, -2.5], &objects).0;
        assert_close(before / seen(mode, [0.0, -2.5], &format!("{LAMP}, {bulb}")).0, 1.0, 0.06);
        // Half of the view is on each side.
        let pixels = render(&scene(mode, [0.0, -2.0], &objects)).0;
        let behind = pixels[..7 * 16].iter().map(|pixel| f64::from(pixel[0])).sum::<f64>() / 112.0;
        assert!(behind < 0.01 * before, "{behind} {before}");
    }
}

#[test]
fn moving_surfaces_take_the_light_of_a_mirror() {
    for mode in MODES {
        let slab = "type = 'box', min = [-0.6, 0, -2.1], max = [0.6, 0.02, -0.9], color = 0.01";
        let image = LAMP.replace("-3]", "3]");
        for motion in [
            "velocity = [0, -0.03, 0]",
            "spin = { axis = [1, 0, 0], center = [0, 0, -1.5], rate = 3 }, velocity = [0.1, 0, 0]",
        ] {
            let plate = format!("{LAMP}, {{ {slab}, {motion} }}");
            let expected = seen(mode, [0.0, -1.5], &format!("{plate}, {image}")).0;
            for material in ["mirror", "brushed"] {
                let (mean, brightest) =
                    seen(mode, [0.0, -1.5], &format!("{plate}, {}", mirror(material)));
                assert_close(mean / expected, 1.0, 0.02);
                assert!(brightest < 1.3, "{motion}: {brightest}");
            }
        }
    }
}

#[test]
fn a_bead_that_takes_most_photons_leaves_the_light_of_a_mirror_even() {
    for mode in MODES {
        let bead =
            "{ type = 'sphere', center = [0.4, 0.02, -1.1], radius = 0.02, material = 'air' }";
        let (mean, brightest) =
            seen(mode, [0.0, -1.5], &format!("{LAMP}, {bead}, {}", mirror("brushed")));
        let expected = seen(mode, [0.0, -1.5], &format!("{LAMP}, {}", LAMP.replace("-3]", "3]"))).0;
        assert_close(mean / expected, 1.0, 0.02);
        assert!(brightest < 1.3, "{brightest}");
    }
}

/// A ball that focuses a lamp, which is wide enough for paths alone to find.
fn focus(sampling: &str, regularize: &str) -> Vec<f64> {
    let objects = "{ type = 'sphere', center = [0, 3, 0], radius = 0.15, material = 'lamp' },
        { type = 'sphere', center = [0, 0.5, 0], radius = 0.3, material = 'glass' }";
    let scene = scene(regularize, [0.0; 2], objects).replace("aa = 'sobol', spp = 4096", sampling);
    render(&scene).0.into_iter().map(|pixel| f64::from(pixel[0])).collect()
}

#[test]
fn a_fixed_count_of_samples_is_not_regularized_unless_asked() {
    let [on, off] = MODES;
    for (sampling, default, other) in
        [("aa = 'sobol', spp = 16", off, on), ("aa = 'auto', spp = 16", on, off)]
    {
        assert_eq!(focus(sampling, ""), focus(sampling, default), "{sampling}");
        assert_ne!(focus(sampling, ""), focus(sampling, other), "{sampling}");
    }
}

#[test]
fn the_light_is_where_paths_alone_find_it() {
    let ball = |[y, radius]: [f64; 2], material: &str| {
        format!(
            "{{ type = 'sphere', center = [0, {y}, 0], radius = {radius}, material = '{material}' }}"
        )
    };
    let (lamp, lens, globe) = (ball([3.0, 0.2], "lamp"), [0.5, 0.3], [3.0, 0.5]);
    for (floor, glass) in [
        ("color = 0.5", ball(lens, "glass")),
        ("color = 0.5, metallic = true, roughness = 0.6", ball(lens, "frosted")),
        (
            "color = 0.2, reflectance = 0.3, roughness = 0.3",
            ball(lens, "glass") + "," + &ball(globe, "frosted"),
        ),
    ] {
        // The focus, the shadow around it, and the open floor. Single pixels would be too noisy.
        let rings = |mode: &str, emission: f64, samples: &str| {
            let scene = scene(mode, [0.0; 2], &format!("{lamp}, {glass}"))
                .replace("color = 0.01", "material = 'floor'")
                .replace("1e4 }", &format!("{emission} }}\nmaterials.floor = {{ {floor} }}"))
                .replace("4096", samples);
            let mut sums = [0.0; 3];
            for (index, pixel) in (0..).zip(render(&scene).0) {
                let radius = (f64::from(index % 16) - 7.5).hypot(f64::from(index / 16) - 7.5);
                sums[[1.0, 5.5].partition_point(|&edge| edge < radius)] +=
                    f64::from(pixel[0]) / emission;
            }
            sums
        };
        // So dim a lamp sends no photons.
        let alone = rings("", 30.0, "65536");
        for mode in MODES {
            let found = rings(mode, 3000.0, "16384");
            for (found, expected) in found.into_iter().zip(alone) {
                assert_close(found / expected, 1.0, 0.04);
            }
            assert_close(found.iter().sum::<f64>() / alone.iter().sum::<f64>(), 1.0, 0.015);
        }
    }
}

#[test]
fn a_few_samples_show_the_sharp_edge_of_the_light_of_a_curved_mirror() {
    // The light from the top rim of a tube ends where that of a flat mirror as high would.
    let tube = "{ type = 'cylinder', from = [0, 0.1, 2], to = [0, 1, 2], radius = 2, material = 'mirror' }";
    for mode in MODES {
        let rows = |objects: &str| {
            let scene = scene(mode, [0.0, -1.5], objects).replace("4096", "256");
            let sum = |row: &[[f32; 4]]| row[6..10].iter().map(|pixel| f64::from(pixel[0])).sum();
            Vec::<f64>::from_iter(render(&scene).0.chunks(16).map(sum))
        };
        let (bare, both) = (rows(LAMP), rows(&format!("{LAMP}, {tube}")));
        let gains = Vec::from_iter(both.iter().zip(bare).map(|(both, bare)| both / bare - 1.0));
        // A ray that falls 2 on its 3 to the tube falls the last 1 on 1.5 more.
        assert!(gains[9..].iter().all(|gain| gain.abs() < 0.01), "{gains:?}");
        assert!(gains[..7].iter().all(|gain| (0.12..0.25).contains(gain)), "{gains:?}");
    }
}

#[test]
fn the_floor_around_a_standing_ball_has_all_the_light_of_a_mirror() {
    let ball = "{ type = 'sphere', center = [0.9, 0.7, -1.5], radius = 0.7, color = 0.01 }";
    let pixels = |mode: &str, other: &str| {
        let scene = scene(mode, [0.0, -1.5], &format!("{LAMP}, {ball}, {other}"))
            .replace("[16, 16]", "[64, 64]")
            .replace("[1, 1]", "[2, 2]");
        render(&scene.replace("4096", "256")).0
    };
    let expected = pixels("", &LAMP.replace("-3]", "3]"));
    for mode in MODES {
        let pairs = pixels(mode, &mirror("mirror")).into_iter().zip(&expected);
        let wrong = pairs.filter(|(found, expected)| (found[0] - expected[0]).abs() > 2e-4).count();
        assert!(wrong < 40, "{mode} {wrong}");
    }
}

#[test]
fn the_light_of_a_moving_mirror_is_even() {
    let moving = mirror("mirror").replace(" }", ", velocity = [0, 0, 0.2] }");
    let image = LAMP.replace("-3]", "3.0], velocity = [0, 0, 0.4]");
    for mode in MODES {
        let (mean, brightest) = seen(mode, [0.0, -1.5], &format!("{LAMP}, {moving}"));
        assert_close(mean / seen(mode, [0.0, -1.5], &format!("{LAMP}, {image}")).0, 1.0, 0.02);
        assert!(brightest < 1.3, "{brightest}");
    }
}

#[test]
fn each_of_many_lamps_in_globes_lights_its_own_floor() {
    let lamps = |globe: bool| {
        let one = |number: i32| {
            let center =
                [f64::from(number % 8) * 2.0 - 7.0, 3.0, f64::from(number / 8) * 2.0 - 7.0];
            let glass = format!(
                "{{ type = 'sphere', center = {center:?}, radius = 0.2, material = 'air' }},"
            );
            LAMP.replace("[0, 3, -3]", &format!("{center:?}"))
                + ","
                + if globe { &glass } else { "" }
        };
        String::from_iter((0..64).map(one))
    };
    for mode in MODES {
        let (mean, brightest) = seen(mode, [0.0; 2], &lamps(true));
        assert_close(mean / seen(mode, [0.0; 2], &lamps(false)).0, 1.0, 0.01);
        assert!(brightest < 1.1, "{brightest}");
    }
}

#[test]
fn caustics_keep_the_same_pixels() {
    for mode in MODES {
        let ball = "{ type = 'sphere', center = [0, 0.5, -1.8], radius = 0.3, material = 'glass' }";
        let sandbox = Sandbox::with_scene(&scene(
            mode,
            [0.0, -1.5],
            &format!("{LAMP}, {ball}, {}", mirror("mirror")),
        ));
        let render = |options: &str| {
            sandbox.render(&format!(
                "scene.toml --size 40x36 --spp 8 --set image.exposure=6 {options}"
            ))
        };
        let whole = render("--threads 1");
        render("--threads 5 --tile 16").assert_same(&whole, "threads and tiles");
        render("--crop 21,9,12,21").assert_same(&whole.crop([21, 9, 12, 21]), "a crop");
        for level in SimdLevel::available().into_iter().filter(|level| level.has_fma()) {
            render(&format!("--simd {level}")).assert_same(&whole, level.name());
        }
    }
}
