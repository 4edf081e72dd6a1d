//! Runs a strategy over a function of the image plane, and records what it asked for.

use raytile_math::{CELL, Rect, Rgba, SamplePacket, SimdLevel, dispatch, simd::*};
use raytile_sampling::{
    Cell, CellPixels, Filter, Settings, Strategy, StrategyKind, Xoshiro256PlusPlus,
    rand_xoshiro::rand_core::SeedableRng,
};

/// A sample, with its place in the whole image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub x: f64,
    pub y: f64,
    pub time: f64,
    pub lens: [f64; 2],
}

pub struct Run {
    pub pixels: CellPixels,
    pub samples: Vec<Sample>,
}

pub fn names() -> impl Iterator<Item = &'static str> {
    StrategyKind::NAMES.into_iter()
}

pub fn build(name: &str, settings: Settings) -> Box<dyn Strategy> {
    raytile_sampling::build(StrategyKind::from_name(name).unwrap(), &settings)
}

/// Settings under which a pixel's samples stay inside it.
pub fn boxed(spp: u32) -> Settings {
    Settings { spp: Some(spp), filter: Filter::Box, srgb: false, ..Settings::default() }
}

pub fn cell(column: u32, row: u32) -> Cell<'static> {
    let rect = Rect { x: column * CELL, y: row * CELL, width: CELL, height: CELL };
    Cell { rect, seed: 0, frame: 0, level: SimdLevel::best(), specks: &[] }
}

pub fn cut(cell: Cell<'static>, width: u32, height: u32) -> Cell<'static> {
    Cell { rect: Rect { width, height, ..cell.rect }, ..cell }
}

pub fn grey(value: impl Into<f64>) -> Rgba {
    let value = value.into() as f32;
    [value, value, value, 1.0]
}

pub fn run(strategy: &dyn Strategy, cell: Cell, scene: impl Fn(Sample) -> Rgba) -> Run {
    let position = u64::from(cell.rect.y) << 32 | u64::from(cell.rect.x);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(position ^ cell.seed.rotate_left(20));
    let mut run = Run { pixels: [[[f32::NAN; 4]; 16]; 16], samples: Vec::new() };
    let outcome = strategy.render(
        &cell,
        &mut rng,
        &mut |packets, colors| {
            assert_eq!(packets.len(), colors.len());
            for (packet, colors) in packets.iter().zip(colors) {
                let lens = dispatch!(cell.level, simd => {
                    let [u, v] = packet.pair(simd, SamplePacket::LENS);
                    u.to_array().into_iter().zip(v.to_array())
                });
                for (lane, (u, v)) in lens.enumerate() {
                    let sample = Sample {
                        x: f64::from(cell.rect.x) + f64::from(packet.x[lane]),
                        y: f64::from(cell.rect.y) + f64::from(packet.y[lane]),
                        time: packet.time[lane].into(),
                        lens: [u.into(), v.into()],
                    };
                    assert!((sample.x + sample.y + sample.time).is_finite());
                    let mut color = [f32::NAN; 4];
                    if packet.live.contains(lane) {
                        run.samples.push(sample);
                        color = scene(sample);
                    }
                    colors.rgb.set_lane(lane, [color[0], color[1], color[2]]);
                    colors.alpha[lane] = color[3];
                }
            }
            Ok(())
        },
        &mut run.pixels,
    );
    outcome.unwrap();
    run
}

/// The samples of each pixel of the first cell, moved to the unit square.
pub fn samples_by_pixel(name: &str, spp: u32) -> Vec<Vec<Sample>> {
    let mut pixels = vec![Vec::new(); 256];
    for sample in run(&*build(name, boxed(spp)), cell(0, 0), |_| grey(0)).samples {
        let moved = Sample { x: sample.x.fract(), y: sample.y.fract(), ..sample };
        pixels[sample.y as usize * 16 + sample.x as usize].push(moved);
    }
    pixels
}
