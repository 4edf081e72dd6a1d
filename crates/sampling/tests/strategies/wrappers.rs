//! Strategies that wrap another: the clamp and the heat map.

use raytile_sampling::{Clamped, HeatMap, Strategy};

use crate::harness::*;

#[test]
fn the_clamp_limits_samples_and_not_their_mean() {
    let clamped = Clamped { strategy: build("grid", boxed(16)).into(), limit: 2.0 };
    let half_bright = |s: Sample| if s.x.fract() < 0.5 { [100.0, 1.0, 0.0, 1.0] } else { [0.0; 4] };
    assert_eq!(run(&clamped, cell(0, 0), half_bright).pixels[3][4], [1.0, 0.5, 0.0, 0.5]);

    let flat = [9.0, 0.3, 2.5, 1.0];
    assert_eq!(clamped.flat_color(flat), Some(run(&clamped, cell(0, 0), |_| flat).pixels[0][0]));
}

#[test]
fn the_heat_map_has_a_fixed_scale() {
    for (spp, expected) in [(1, [0.0, 0.0, 0.0]), (16, [128.0, 32.0, 144.0]), (2000, [255.0; 3])] {
        let map = HeatMap { strategy: build("jitter", boxed(spp)).into(), srgb: false };
        let [red, green, blue, _] = run(&map, cell(0, 0), |_| grey(0)).pixels[0][0];
        assert_eq!([red, green, blue].map(|channel| (255.0 * channel).round()), expected);
    }
}

#[test]
fn the_heat_map_is_hot_on_an_edge() {
    for name in ["adaptive", "auto"] {
        let map = HeatMap { strategy: build(name, boxed(256)).into(), srgb: true };
        let row = run(&map, cell(0, 0), |s| grey(s.x < 8.3)).pixels[5];
        assert!(row[8][0] > 2.0 * row[2][0], "{name}: {row:?}");
        assert_eq!(row[2], row[13]);
    }
}
