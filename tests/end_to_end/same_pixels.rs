//! Scene, options and seed decide every pixel, however the work is split.

use raytile::{Registry, SimdLevel};

use crate::harness::{Sandbox, repository_file};

/// Calls `check` with each strategy on blurred shapes and on shadowed booleans. It gets the
/// arguments of `render`: an awkward size, and the widest filter.
fn for_every_strategy(check: impl Fn(&Sandbox, &str)) {
    for scene in ["motion-blur", "still-life"] {
        let sandbox = Sandbox::with_scene(&repository_file(&format!("scenes/{scene}.toml")));
        for aa in Registry::default().strategy_names() {
            check(
                &sandbox,
                &format!("scene.toml --size 101x67 --filter bspline --spp 20 --aa {aa}"),
            );
        }
    }
}

#[track_caller]
fn assert_options_change_nothing(variants: &[String]) {
    for_every_strategy(|sandbox, arguments| {
        let usual = sandbox.render(arguments);
        for variant in variants {
            let arguments = format!("{arguments} {variant}");
            sandbox.render(&arguments).assert_same(&usual, &arguments);
        }
    });
}

#[test]
fn threads_and_tiles() {
    let splits = [(1, 16), (2, 64), (7, 16), (7, 64), (2, 1)];
    assert_options_change_nothing(&splits.map(|(n, tile)| format!("--threads {n} --tile {tile}")));
}

#[test]
fn levels_with_fused_multiply_add() {
    let levels = SimdLevel::available().into_iter().filter(|level| level.has_fma());
    assert_options_change_nothing(
        &levels.map(|level| format!("--simd {level}")).collect::<Vec<_>>(),
    );
}

#[test]
fn the_baseline_level_differs_only_by_rounding() {
    for_every_strategy(|sandbox, arguments| {
        let baseline = sandbox.render(&format!("{arguments} --simd baseline"));
        // A sample that lies exactly on an edge may fall to either side.
        let unequal = baseline.count_unlike(&sandbox.render(arguments), 1);
        assert!(unequal < 101 * 67 / 200, "{arguments}: {unequal} pixels differ");
    });
}

#[test]
fn four_crops_make_the_whole() {
    for_every_strategy(|sandbox, arguments| {
        let whole = sandbox.render(arguments);
        for crop in [[0, 0, 45, 29], [45, 0, 56, 29], [0, 29, 45, 38], [45, 29, 56, 38]] {
            let [x, y, width, height] = crop;
            let arguments = format!("{arguments} --crop {x},{y},{width},{height}");
            sandbox.render(&arguments).assert_same(&whole.crop(crop), &arguments);
        }
    });
}

#[test]
fn paths_do_not_depend_on_their_company() {
    let fused = SimdLevel::available().into_iter().filter(|level| level.has_fma());
    let mut variants: Vec<String> = fused.map(|level| format!("--simd {level}")).collect();
    variants.push("--threads 3 --tile 16".into());
    for (scene, aa) in [("room", "auto"), ("room", "sobol"), ("product", "auto")] {
        let sandbox = Sandbox::with_scene(&repository_file(&format!("scenes/{scene}.toml")));
        let arguments = format!("scene.toml --size 45x37 --spp 40 --aa {aa}");
        let whole = sandbox.render(&arguments);
        for variant in &variants {
            sandbox.render(&format!("{arguments} {variant}")).assert_same(&whole, variant);
        }
        let cropped = sandbox.render(&format!("{arguments} --crop 13,9,21,22"));
        cropped.assert_same(&whole.crop([13, 9, 21, 22]), scene);
    }
}

#[test]
fn another_seed_gives_other_noise() {
    let sandbox = Sandbox::with_scene(&repository_file("scenes/motion-blur.toml"));
    let seeded = |seed| sandbox.render(&format!("scene.toml --size 101x67 --seed {seed}"));
    let difference = seeded(1).rms_from(&seeded(2));
    assert!((0.5..15.0).contains(&difference), "{difference}");
}
