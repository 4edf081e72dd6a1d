//! What the render loop relies on, for every strategy.

use raytile_math::{Rgba, SimdLevel};
use raytile_sampling::{
    Cancelled, Cell, CellPixels, Filter, MAX_SPP, Settings, Xoshiro256PlusPlus,
    rand_xoshiro::rand_core::SeedableRng,
};

use crate::harness::*;

fn with_spp(spp: u32) -> Settings {
    Settings { spp: Some(spp), ..Settings::default() }
}

/// Moving stripes, which give every strategy something to refine.
fn stripes(Sample { x, y, time, lens }: Sample) -> Rgba {
    let stripe = (0.31 * x + 0.17 * y + time).rem_euclid(2.0) as f32;
    [stripe.floor(), 0.3 * stripe, lens[0] as f32, 0.5 * stripe]
}

#[test]
fn a_flat_cell_is_exact_and_takes_the_stated_samples() {
    let color = [0.1, 0.7, 123.456, 1.0];
    for name in names() {
        for spp in [1, 3, 9, 16, 17, 48, 100] {
            let strategy = build(name, with_spp(spp));
            for [width, height] in [[16, 16], [5, 16], [16, 3], [1, 1]] {
                let cell = cut(cell(2, 1), width, height);
                let run = run(&*strategy, cell, |_| color);
                assert_eq!(run.samples.len() as u64, strategy.flat_samples(&cell), "{name}");
                for row in &run.pixels[..height as usize] {
                    assert_eq!(row[..width as usize], vec![color; width as usize], "{name} {spp}");
                }
            }
        }
    }
}

#[test]
fn samples_stay_within_reach_and_the_shutter() {
    for name in names() {
        for filter in Filter::ALL {
            let strategy = build(name, Settings { filter, ..with_spp(40) });
            let reach = f64::from(strategy.reach());
            for sample in run(&*strategy, cut(cell(1, 1), 16, 7), stripes).samples {
                assert!((16.0 - reach..=32.0 + reach).contains(&sample.x), "{name}: {sample:?}");
                assert!((16.0 - reach..=23.0 + reach).contains(&sample.y), "{name}: {sample:?}");
                assert!((0.0..=1.0).contains(&sample.time), "{name}: {sample:?}");
            }
        }
    }
}

#[test]
fn each_pixel_gets_its_own_samples() {
    for name in names() {
        for spp in [9, 16, 41] {
            let ramps = |s: Sample| [s.x as f32, s.y as f32, -s.x as f32, -s.y as f32];
            let run = run(&*build(name, boxed(spp)), cell(0, 0), ramps);
            for (number, pixel) in run.pixels.as_flattened().iter().enumerate() {
                let (x, y) = ((number % 16) as f32 + 0.5, (number / 16) as f32 + 0.5);
                let near = pixel.iter().zip([x, y, -x, -y]).all(|(a, b)| (a - b).abs() < 0.45);
                assert!(near, "{name} at {spp}: {pixel:?} at {x}, {y}");
            }
        }
    }
}

#[test]
fn every_level_with_fused_multiply_add_gives_the_same_bits() {
    for name in names() {
        for spp in [7, 16, 50] {
            let strategy = build(name, with_spp(spp));
            let best = run(&*strategy, cell(3, 4), stripes);
            for level in SimdLevel::available() {
                let other = run(&*strategy, Cell { level, ..cell(3, 4) }, stripes);
                let pairs = best.pixels.as_flattened().iter().zip(other.pixels.as_flattened());
                let tolerance = if level.has_fma() { 0.0 } else { 1e-5 };
                for (a, b) in pairs.flat_map(|(a, b)| a.iter().zip(b)) {
                    assert!((a - b).abs() <= tolerance, "{name} at {spp} on {level}: {a}, {b}");
                }
            }
        }
    }
}

#[test]
fn distant_cells_and_other_seeds_are_differently_jittered() {
    let first = cell(0, 0);
    // In a 70,000² image: the last cell, and the one that holds pixel number 2³².
    let others = [cell(4374, 4374), cell(2956, 3834), cell(1 << 27, 0), Cell { seed: 1, ..first }];
    for name in names().filter(|&name| name != "none") {
        let strategy = build(name, Settings::default());
        let times = |cell| run(&*strategy, cell, |_| grey(0)).samples.into_iter().map(|s| s.time);
        for other in others {
            let repeats = times(first).zip(times(other)).filter(|(a, b)| a == b).count();
            assert!(repeats < times(first).count() / 8, "{name}: {other:?}");
        }
    }
}

#[test]
fn cancelling_stops_at_once() {
    for name in names() {
        let mut calls = 0;
        let outcome = build(name, with_spp(4096)).render(
            &cell(0, 0),
            &mut Xoshiro256PlusPlus::seed_from_u64(0),
            &mut |packets, _| {
                calls += 1;
                assert!(packets.len() <= 16);
                Err(Cancelled)
            },
            &mut CellPixels::default(),
        );
        assert_eq!((outcome, calls), (Err(Cancelled), 1), "{name}");
    }
}

#[test]
fn the_most_samples_still_average_precisely() {
    let strategy = build("jitter", boxed(MAX_SPP));
    let run = run(&*strategy, cut(cell(0, 0), 1, 1), |sample| grey(sample.time * sample.time));
    assert!((run.pixels[0][0][0] - 1.0 / 3.0).abs() < 1e-4, "{:?}", run.pixels[0][0]);
}
