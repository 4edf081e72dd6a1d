//! Caustics that are faint, fleeting or seen in gloss, which paths would all but never find.

use std::f64::consts::PI;

use super::{
    assert_close,
    caustics::{LAMP, MODES, assert_same_rows, mirror, scene, seen, under_a_rod},
    render,
    sky::write_sun,
};

/// Keeps the lamp's direct light off the view.
const SHADE: &str = "{ type = 'box', min = [-1, 2, -2.9], max = [1, 2.01, -2.2], color = 0 }";

fn reds(scene: &str) -> Vec<f64> {
    render(scene).0.into_iter().map(|pixel| f64::from(pixel[0])).collect()
}

/// Makes the floor of a scene a white metal.
fn on_metal(scene: &str, roughness: f64) -> String {
    let floor =
        format!("materials.floor = {{ color = 1, metallic = true, roughness = {roughness} }}");
    format!("{floor}\n{}", scene.replace("color = 0.01", "material = 'floor'"))
}

fn sun(folder: &tempfile::TempDir, mode: &str) -> String {
    format!("{mode} environment.file = {}", write_sun(&folder.path().join("sun.exr"), [512, 128]))
}

#[test]
fn the_reflection_of_a_pane_casts_sharp_shadows() {
    let pane = "{ type = 'triangle', vertices = [[-4, 0.1, 0], [4, 0.1, 0], [0, 6, 0]], material = 'glass' }";
    let image = under_a_rod("", &LAMP.replace("-3]", "3]"));
    for mode in MODES {
        // At 34°, each of its two faces reflects 4.3%.
        let rows = under_a_rod(mode, &format!("{LAMP}, {SHADE}, {pane}"));
        assert_same_rows(&rows, &image, 2.0 * 0.043 / 1.043, mode);
    }
}

#[test]
fn a_few_samples_show_faint_light_on_rough_metal_without_speckles() {
    let slab = mirror("glass").replace("material = 'glass'", "material = 'ink'");
    let view = |mode: &str, objects: &str| {
        let materials = "materials.ink = { glass = true, absorption = 1000 }\nmaterials.lamp";
        let scene = on_metal(&scene(mode, [0.0, -1.5], objects), 0.5)
            .replace("materials.lamp", materials)
            .replace("spp = 4096", "spp = 64")
            .replace("1e4", "1e6");
        reds(&scene)
    };
    let image = view("depth = 0", &LAMP.replace("-3]", "3]"));
    for mode in MODES {
        let found = view(&format!("{mode} depth = 1"), &format!("{LAMP}, {SHADE}, {slab}"));
        let shares = Vec::from_iter(found.iter().zip(&image).map(|(found, all)| found / all));
        assert_close(shares.iter().sum::<f64>() / 256.0, 0.043, 0.002);
        assert!(shares.iter().all(|share| (0.03..0.056).contains(share)), "{mode} {shares:?}");
    }
}

#[test]
fn a_focus_that_moves_under_a_cover_stays_hidden() {
    let moving = "{ type = 'sphere', center = [0, 0.35, -0.35], radius = 0.3, material = 'glass', velocity = [0.5, 0, 0] },
        { type = 'box', min = [-0.15, 2, -0.5], max = [0.15, 2.01, 0.5], color = 0, velocity = [0.5, 0, 0] }";
    let [regularized, unbiased] = MODES.map(|mode| {
        let scene = scene(mode, [0.0; 2], &format!("{LAMP}, {moving}"))
            .replace("0.05, 0], direction", "2.5, 0], direction")
            .replace("image.size", "shutter.interval = [-1, 1]\nimage.size");
        reds(&scene).iter().sum::<f64>()
    });
    assert_close(regularized / unbiased, 1.0, 0.02);
}

#[test]
fn a_fast_focus_leaves_a_smooth_streak() {
    let ball = "{ type = 'sphere', center = [0, 0.35, -0.35], radius = 0.3, material = 'glass', velocity = [2, 0, 0] }";
    let scene = scene(MODES[0], [0.0; 2], &format!("{LAMP}, {ball}"))
        .replace("[16, 16]", "[64, 64]")
        .replace("4096", "128")
        .replace("image.size", "shutter.interval = [-1, 1]\nimage.size");
    let pixels = reds(&scene);
    let sum = |row: &[f64]| row.iter().sum::<f64>();
    let streak = pixels.chunks(64).max_by(|a, b| sum(a).total_cmp(&sum(b))).unwrap();
    let steps: f64 = streak.windows(2).map(|pair| (pair[0] - pair[1]).abs()).sum();
    assert!(sum(streak) > 1.5 * sum(&pixels) / 64.0);
    assert!(steps < 0.3 * sum(streak), "{streak:?}");
}

#[test]
fn rough_metal_sends_on_the_light_of_each_mirrored_lamp_its_own_way() {
    let lamps = format!("{}, {}", LAMP.replace("[0,", "[-3,"), LAMP.replace("[0,", "[3,"));
    let plate = "{ type = 'box', min = [-1.3, 1, -3.3], max = [-0.7, 1.01, -2.7], color = 0.5 }";
    let [regularized, unbiased] = MODES.map(|mode| {
        let scene = scene(mode, [-1.0, -3.0], &format!("{lamps}, {plate}, {}", mirror("mirror")))
            .replace("[0, -1, 0]", "[0, 1, 0]")
            .replace("[1, 1]", "[0.5, 0.5]");
        reds(&on_metal(&scene, 0.4)).iter().sum::<f64>()
    });
    assert_close(regularized / unbiased, 1.0, 0.03);
}

#[test]
fn a_window_that_does_not_bend_leaves_the_sun_in_a_rough_mirror() {
    let window = "{ type = 'box', min = [-3, 4.5, -8], max = [3, 4.6, 0], material = 'air' }";
    let folder = tempfile::tempdir().unwrap();
    for mode in MODES {
        let (sun, mirror) = (sun(&folder, mode), mirror("brushed"));
        let (mean, brightest) = seen(&sun, [0.0, -1.5], &format!("{mirror}, {window}"));
        assert_close(mean / seen(&sun, [0.0, -1.5], "").0, 2.0, 0.06);
        assert!(brightest < 1.15, "{brightest}");
    }
}

#[test]
fn the_caustics_of_a_sun_and_of_a_lamp_in_a_globe_add_up() {
    let globe = "{ type = 'sphere', center = [0, 3, -3], radius = 0.1, material = 'glass' }";
    let (folder, glass) = (tempfile::tempdir().unwrap(), format!("{globe}, {}", mirror("mirror")));
    for mode in MODES {
        let by_lamp = seen(mode, [0.0, -1.5], &format!("{LAMP}, {glass}")).0;
        let by_sun = seen(&sun(&folder, mode), [0.0, -1.5], &glass).0;
        let equal = format!("{}, environment.intensity = {}", sun(&folder, mode), by_lamp / by_sun);
        assert_close(seen(&equal, [0.0, -1.5], &format!("{LAMP}, {glass}")).0 / by_lamp, 2.0, 0.03);
    }
}

#[test]
fn a_lamp_glints_in_glass_whatever_the_seed() {
    let objects = "{ type = 'sphere', center = [0, 4.65, 0], radius = 0.02, material = 'lamp' },
        { type = 'sphere', center = [0, 0.35, 0], radius = 0.3, material = 'glass' }";
    // The image of the lamp, half the ball's radius below its top, and the area of a pixel.
    let expected = 1e4 * 0.04 * PI * (0.02_f64 * 0.15 / 4.15).powi(2) / (0.05_f64 / 16.0).powi(2);
    for seed in 0..8 {
        let scene = scene("", [0.0; 2], objects)
            .replace("glass.glass = true", "glass = { glass = true, absorption = 1000 }")
            .replace("0.05, 0], direction", "1, 0], direction")
            .replace("[1, 1]", "[0.05, 0.05]")
            .replace("4096", &format!("512, seed = {seed}"));
        assert_close(reds(&scene).iter().sum::<f64>() / expected, 1.0, 0.35);
    }
}

#[test]
fn rough_metal_sees_its_own_highlight_in_a_mirror_as_it_is() {
    let ceiling =
        "{ type = 'box', min = [-0.7, 1, -0.7], max = [0.7, 1.01, 0.7], material = 'mirror' }";
    let [regularized, unbiased] = MODES.map(|mode| {
        let scene = scene(mode, [0.0, 0.6], &format!("{LAMP}, {ceiling}"));
        reds(&on_metal(&scene, 0.4).replace("[1, 1]", "[0.2, 0.2]")).iter().sum::<f64>()
    });
    assert_close(regularized / unbiased, 1.0, 0.02);
}
