//! `supersample` and `adaptive`.

use std::collections::HashSet;

use raytile_math::srgb_encode;
use raytile_sampling::{Cell, Settings};

use crate::harness::*;

fn disc(x: f64, y: f64) -> f64 {
    if (x - 7.3).hypot(y - 8.9) < 6.1 { 0.02 * x } else { 0.01 * y }
}

#[test]
fn supersample_weighs_nine_equally_and_traces_about_six() {
    let run = run(&*build("supersample", boxed(1)), cell(0, 0), |s| grey(disc(s.x, s.y)));
    assert_eq!(run.samples.len(), 5 * 256 + 17 * 17);
    for (number, pixel) in run.pixels.as_flattened().iter().enumerate() {
        let (x, y) = ((number % 16) as f64 + 0.5, (number / 16) as f64 + 0.5);
        let ring = |r: f64| [(r, r), (r, -r), (-r, r), (-r, -r)].map(|d| disc(x + d.0, y + d.1));
        let sum = disc(x, y) + ring(0.25).iter().chain(&ring(0.5)).sum::<f64>();
        assert!((f64::from(pixel[0]) - sum / 9.0).abs() < 1e-6);
    }
}

/// The definition, one square at a time.
fn whitted(x: f64, y: f64, half: f64, splits: u32, encode: fn(f64) -> f64) -> f64 {
    let quadrant = |(dx, dy): (f64, f64)| {
        let (center, corner) = (disc(x, y), disc(x + dx, y + dy));
        if splits > 0 && (encode(center) - encode(corner)).abs() > 0.0501 {
            whitted(x + dx / 2.0, y + dy / 2.0, half / 2.0, splits - 1, encode)
        } else {
            (center + corner) / 2.0
        }
    };
    [(half, half), (half, -half), (-half, half), (-half, -half)].map(quadrant).iter().sum::<f64>()
        / 4.0
}

#[test]
fn adaptive_matches_its_recursive_definition_and_traces_no_point_twice() {
    for (depth, srgb) in [(3, false), (0, false), (6, false), (1, true), (3, true)] {
        let strategy = build("adaptive", Settings { depth, srgb, threshold: 0.0501, ..boxed(1) });
        let run = run(&*strategy, cell(0, 0), |s| grey(disc(s.x, s.y)));
        let places: HashSet<_> = run.samples.iter().map(|s| [s.x, s.y].map(f64::to_bits)).collect();
        assert_eq!(places.len(), run.samples.len());

        let encode = if srgb { srgb_encode } else { std::convert::identity };
        let differs = |&(number, pixel): &(usize, &[f32; 4])| {
            let (x, y) = ((number % 16) as f64 + 0.5, (number / 16) as f64 + 0.5);
            (f64::from(pixel[0]) - whitted(x, y, 0.5, depth, encode)).abs() > 1e-6
        };
        // The quick sRGB curve may decide a difference at the very threshold the other way.
        let wrong = run.pixels.as_flattened().iter().enumerate().filter(differs).count();
        assert!(wrong <= 3 * usize::from(srgb), "depth {depth}: {wrong} pixels");
    }
}

#[test]
fn neighbouring_cells_cast_the_same_rays_on_their_border() {
    for name in ["supersample", "adaptive"] {
        let strategy = build(name, Settings { threshold: 0.0, ..boxed(1) });
        let border = |cell| {
            let mut samples = run(&*strategy, cell, |s| grey(s.y / 64.0)).samples;
            samples.retain(|sample| sample.x == 16.0);
            samples.sort_by(|a, b| a.y.total_cmp(&b.y));
            samples
        };
        assert!(border(cell(0, 1)).len() >= 17);
        assert_eq!(border(cell(0, 1)), border(cell(1, 1)));
        assert_ne!(border(cell(0, 1)), border(Cell { frame: 1, ..cell(0, 1) }));
    }
}

#[test]
fn shared_points_spread_over_the_shutter() {
    for name in ["supersample", "adaptive"] {
        let samples = run(&*build(name, boxed(1)), cell(0, 0), |s| grey(s.time)).samples;
        let early = samples.iter().filter(|sample| sample.time < 0.3).count();
        assert!((early as f64 / samples.len() as f64 - 0.3).abs() < 0.03, "{name}");
    }
}
