//! Patterns are stratified and unbiased; filters and shutter curves have their distributions.

use std::collections::HashSet;

use raytile_sampling::{Filter, Settings, ShutterCurve};

use crate::harness::*;

/// The share of pixels that have one sample in each box of a grid over three chosen coordinates.
fn stratified(name: &str, grid: [u32; 3], place: fn(&Sample) -> [f64; 3]) -> f64 {
    let spp = grid.iter().product();
    let fills_grid = |samples: &&Vec<Sample>| {
        let in_box = |s| [0, 1, 2].map(|axis| (place(s)[axis] * f64::from(grid[axis])) as u32);
        samples.iter().map(in_box).collect::<HashSet<_>>().len() == spp as usize
    };
    samples_by_pixel(name, spp).iter().filter(fills_grid).count() as f64 / 256.0
}

/// Rounding to `f32` moves a rare sample over the edge of its box.
fn assert_stratified(name: &str, grid: [u32; 3]) {
    let share = stratified(name, grid, |sample| [sample.x, sample.y, sample.time]);
    assert!(share > 0.97, "{name}, {grid:?}: {share}");
}

#[test]
fn grids_have_a_sample_in_each_stratum_and_each_slice_of_time() {
    for name in ["grid", "jitter", "multi-jitter"] {
        for [columns, rows] in [[2, 1], [3, 3], [4, 3], [4, 4], [5, 5], [8, 4], [8, 8]] {
            assert_stratified(name, [columns, rows, 1]);
            assert_stratified(name, [1, 1, columns * rows]);
        }
    }
}

#[test]
fn multi_jitter_is_stratified_on_each_axis_at_any_count() {
    for spp in [3, 5, 7, 9, 16, 17, 31, 50] {
        assert_stratified("multi-jitter", [spp, 1, 1]);
        assert_stratified("multi-jitter", [1, spp, 1]);
    }
}

#[test]
fn sobol_is_stratified_in_place_and_time_together() {
    for grid in [[16, 1, 1], [8, 2, 1], [4, 4, 1], [1, 16, 1], [1, 1, 16], [8, 8, 1], [2, 2, 2]] {
        assert_stratified("sobol", grid);
    }
    // A (1, 7, 3)-net: any 64 binary boxes hold two points each.
    for samples in samples_by_pixel("sobol", 128).iter().take(8) {
        let mut counts = [[[0; 4]; 4]; 4];
        for Sample { x, y, time, .. } in samples {
            counts[(x * 4.0) as usize][(y * 4.0) as usize][(time * 4.0) as usize] += 1;
        }
        assert_eq!(counts, [[[2; 4]; 4]; 4]);
    }
}

#[test]
fn grid_is_regular_and_none_is_the_centre() {
    for sample in samples_by_pixel("grid", 4).concat() {
        assert_eq!([(sample.x - 0.5).abs(), (sample.y - 0.5).abs()], [0.25; 2]);
    }
    for samples in samples_by_pixel("none", 16) {
        assert!(matches!(samples[..], [Sample { x: 0.5, y: 0.5, time: 0.5, .. }]));
    }
}

#[test]
fn further_dimensions_are_stratified_except_in_random() {
    let lens = |sample: &Sample| [sample.lens[0], sample.lens[1], 0.0];
    for name in ["grid", "jitter", "multi-jitter", "sobol"] {
        for grid in [[2, 2, 1], [4, 4, 1], [8, 4, 1]] {
            assert!(stratified(name, grid, lens) > 0.99, "{name}, {grid:?}");
        }
    }
    // Four independent points fill four boxes with a probability of 4! / 4⁴.
    for place in [lens, |sample: &Sample| [sample.x, sample.time, 0.0]] {
        assert!((stratified("random", [2, 2, 1], place) - 0.094).abs() < 0.06);
    }
}

#[test]
fn any_count_is_unbiased() {
    // A box of the pixel and the shutter that no mirror image makes up for.
    let inside = |s: Sample| (s.x.fract() - 0.5).abs() < 0.2 && s.y.fract() < 0.3 && s.time < 0.7;
    for name in ["random", "jitter", "multi-jitter", "sobol"] {
        for spp in [1, 2, 3, 5, 7, 11, 19, 37] {
            let mut sum = 0.0;
            let seeds = 160 / spp;
            for seed in 0..seeds {
                let strategy = build(name, Settings { seed: (seed % 4).into(), ..boxed(spp) });
                let run = run(&*strategy, cell(seed, 0), |sample| grey(inside(sample)));
                sum += run.pixels.as_flattened().iter().map(|pixel| pixel[0]).sum::<f32>();
            }
            let mean = sum / (256 * seeds) as f32;
            assert!((mean - 0.4 * 0.3 * 0.7).abs() < 0.005, "{name} at {spp}: {mean}");
        }
    }
}

fn density(name: &str, x: f64) -> f64 {
    let x = x.abs();
    match name {
        "box" => f64::from(x < 0.5),
        "tent" => (1.0 - x).max(0.0),
        "bspline" if x < 1.0 => 2.0 / 3.0 - x * x + x.powi(3) / 2.0,
        "bspline" => (2.0 - x).powi(3) / 6.0,
        _ => (-2.0 * x * x).exp(),
    }
}

/// Compares sorted, stratified values with the integral of a density from −2 to 2.
fn assert_distributed(name: &str, mut values: Vec<f64>) {
    values.sort_by(f64::total_cmp);
    let steps = || (0..4000).map(|step| (f64::from(step) + 0.5) / 1000.0 - 2.0);
    let total: f64 = steps().map(|x| density(name, x)).sum();
    let mut expected = 0.0;
    for x in steps() {
        expected += density(name, x) / total;
        let below = values.partition_point(|&value| value < x + 0.0005);
        let found = below as f64 / values.len() as f64;
        assert!((found - expected).abs() < 4e-4, "{name} at {x}: {found}, not {expected}");
    }
}

fn one_pixel(settings: Settings) -> Vec<Sample> {
    let strategy = build("multi-jitter", Settings { spp: Some(4096), ..settings });
    run(&*strategy, cut(cell(0, 0), 1, 1), |_| grey(0)).samples
}

#[test]
fn filters_have_their_distributions() {
    for filter in Filter::ALL {
        let samples = one_pixel(Settings { filter, ..Settings::default() });
        assert_distributed(filter.name(), samples.iter().map(|sample| sample.x - 0.5).collect());
        assert_distributed(filter.name(), samples.iter().map(|sample| sample.y - 0.5).collect());
    }
}

#[test]
fn shutter_curves_have_their_distributions() {
    for (curve, width) in ShutterCurve::ALL.into_iter().zip([1.0, 2.0, 4.0]) {
        let samples = one_pixel(Settings { curve, ..Settings::default() });
        assert_distributed(curve.name(), samples.iter().map(|s| (s.time - 0.5) * width).collect());
    }
}

#[test]
fn packets_are_compact_in_time() {
    for name in ["multi-jitter", "sobol"] {
        for packet in run(&*build(name, boxed(64)), cell(0, 0), |_| grey(0)).samples.chunks(16) {
            assert!((packet[0].time - packet[15].time).abs() <= 0.25);
        }
    }
}
