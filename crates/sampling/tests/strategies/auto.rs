//! `auto` finds thin features, meets its goal for noise, and spends little elsewhere.

use raytile_math::Rgba;
use raytile_sampling::{Filter, Settings};

use crate::harness::*;

/// The red channel of a picture three cells square, and the samples for each pixel.
fn picture(settings: Settings, scene: impl Fn(Sample) -> Rgba) -> ([[f64; 48]; 48], f64) {
    let (strategy, mut red, mut samples) = (build("auto", settings), [[0.0; 48]; 48], 0);
    for (column, row) in (0..9).map(|number| (number % 3, number / 3)) {
        let run = run(&*strategy, cell(column as u32, row as u32), &scene);
        samples += run.samples.len();
        for (number, pixel) in run.pixels.as_flattened().iter().enumerate() {
            red[16 * row + number / 16][16 * column + number % 16] = pixel[0].into();
        }
    }
    (red, samples as f64 / (48.0 * 48.0))
}

#[test]
fn a_wire_a_tenth_of_a_pixel_wide_keeps_its_coverage_everywhere() {
    for filter in [Filter::Box, Filter::Gaussian] {
        let mut total = 0.0;
        // Along the borders of pixels and cells, between them, and across their corners.
        let wires = [15.5, 15.95, 16.0, 16.05, 16.6, 5.23].into_iter().flat_map(|offset| {
            [0.0, 0.02, 0.33, 0.6].map(|slope| move |s: Sample| s.x - offset - slope * s.y)
        });
        for (number, distance) in wires.enumerate() {
            let settings = Settings { filter, seed: number as u64, ..boxed(256) };
            let (red, _) = picture(settings, |sample| grey(distance(sample).abs() < 0.05));
            let rows = red.map(|row| row.iter().sum::<f64>());
            assert!(rows.iter().all(|&row| row > 0.0), "a gap in wire {number}: {rows:?}");
            for stretch in rows.chunks(8).map(|rows| rows.iter().sum::<f64>() / 8.0) {
                assert!((stretch - 0.1).abs() < 0.035, "{filter:?}, wire {number}: {stretch}");
            }
            total += rows.iter().sum::<f64>();
        }
        assert!((total / (24.0 * 48.0) - 0.1).abs() < 0.003, "{filter:?}: {total}");
    }
}

#[test]
fn the_error_is_below_the_noise_asked_for_and_not_far_below() {
    let white_noise = |s: Sample| grey((s.x * 7919.0 + s.y * 6007.0).fract() < 0.4);
    let moving_edges = |s: Sample| grey((s.x + 0.3 * s.y + s.time).fract() < 0.4);
    for scene in [white_noise, moving_edges] {
        for noise in [0.03, 0.015] {
            let (red, _) = picture(Settings { noise: Some(noise), ..boxed(8192) }, scene);
            let errors = red.as_flattened().iter().map(|value| value - 0.4);
            let rms = (errors.clone().map(|error| error * error).sum::<f64>() / 2304.0).sqrt();
            assert!((0.4..1.2).contains(&(rms / f64::from(noise))), "{rms} for {noise}");
            assert!((errors.sum::<f64>() / 2304.0).abs() < 0.002);
        }
    }
}

#[test]
fn smooth_pixels_take_only_the_pilot() {
    let pilot_and_halo = 8.0 * (18.0 * 18.0) / 256.0;
    assert_eq!(picture(boxed(256), |s| grey(s.x / 48.0)).1, pilot_and_halo);
    assert_eq!(picture(boxed(256), |s| grey(5.0 + s.time / 8.0)).1, pilot_and_halo);
    assert!(picture(boxed(256), |s| grey(s.time)).1 > 16.0);
}

#[test]
fn dark_noise_counts_for_more_in_srgb() {
    let dim = |s: Sample| grey(if s.lens[0] < 0.3 { 0.05 } else { 0.0 });
    let samples = |srgb| picture(Settings { srgb, noise: Some(0.01), ..boxed(256) }, dim).1;
    assert!(samples(true) > 1.5 * samples(false));
}

#[test]
fn no_pixel_passes_the_cap() {
    let halo = 8.0 * (4.0 * 17.0) / 256.0;
    for cap in [16, 17, 40, 64] {
        let (red, samples) = picture(Settings { noise: Some(0.0), ..boxed(cap) }, |s| grey(s.time));
        assert_eq!(samples, f64::from(cap) + halo);
        assert!(red.as_flattened().iter().all(|value| (value - 0.5).abs() < 0.05));
    }
    assert_eq!(picture(boxed(5), |s| grey(s.time)).1, 5.0);
}

#[test]
fn sparkles_pass_the_default_cap_and_keep_their_light() {
    let rain =
        |s: Sample| grey(if (s.x * 7919.0 + s.y * 6007.0).fract() < 1e-3 { 50.2 } else { 0.2 });
    let settings = Settings { noise: Some(0.019), brightest_sparkle: 64.0, ..boxed(256) };
    let sparkles =
        |red: [[f64; 48]; 48]| red.as_flattened().iter().filter(|&&it| it > 0.35).count();
    assert!(sparkles(picture(settings, rain).0) > 400);

    let (red, _) = picture(Settings { spp: None, ..settings }, rain);
    let mean = red.as_flattened().iter().sum::<f64>() / 2304.0;
    assert!(sparkles(red) < 60 && (mean - 0.25).abs() < 0.004, "{} {mean}", sparkles(red));
}

#[test]
fn a_sparkling_pixel_takes_only_its_neighbours_past_the_cap() {
    let is_glint = |s: Sample| s.x as u32 == 8 && s.y as u32 == 8 && (s.x * 7919.0).fract() < 0.02;
    let settings =
        Settings { spp: None, noise: Some(0.002), brightest_sparkle: 64.0, ..boxed(256) };
    let run = run(&*build("auto", settings), cell(0, 0), |s| grey(20.0 * f64::from(is_glint(s))));
    let taken = |x: u32| run.samples.iter().filter(|s| [s.x as u32, s.y as u32] == [x, 8]).count();
    assert!(taken(8) > 256 && taken(10) == taken(8) && taken(11) == 256);
}
