//! A drawing of where and when a strategy samples a few pixels that an edge crosses.

use rand_xoshiro::rand_core::SeedableRng;
use raytile::{
    Rect, SimdLevel,
    math::{CELL, ColorPacket, SamplePacket},
    plugin::{Cell, CellPixels, CellRng, Strategy},
};

/// The drawing shows this many pixels each way, starting this far into a cell.
const PIXELS: f32 = 4.0;

/// The y of the edge at x, in the drawing. Above it the scene is white.
fn edge(x: f32) -> f32 {
    0.13 + 0.31 * x
}

pub fn svg(strategy: &dyn Strategy, level: SimdLevel) -> String {
    let mut dots = String::new();
    let mut trace = |samples: &[SamplePacket], colors: &mut [ColorPacket]| {
        for (packet, colors) in samples.iter().zip(colors) {
            for lane in packet.live.lanes() {
                let (x, y) = (packet.x[lane] - PIXELS, packet.y[lane] - PIXELS);
                colors.rgb.set_lane(lane, [f32::from(y < edge(x)); 3]);
                colors.alpha[lane] = 1.0;
                if [x, y].iter().all(|place| (0.0..=PIXELS).contains(place)) {
                    let hue = 220.0 + 160.0 * packet.time[lane];
                    dots += &format!(
                        r#"<circle cx="{x:.3}" cy="{y:.3}" r=".032" fill="hsl({hue:.0} 85% 52%)"/>"#
                    );
                }
            }
        }
        Ok(())
    };
    let rect = Rect { x: 0, y: 0, width: CELL, height: CELL };
    let (cell, mut rng) =
        (Cell { rect, seed: 0, frame: 0, level, specks: &[] }, CellRng::seed_from_u64(0));
    let drawn = strategy.render(&cell, &mut rng, &mut trace, &mut CellPixels::default());
    drawn.expect("this trace never cancels");

    let grid: String =
        (0..=PIXELS as u32).map(|at| format!("M{at} 0V{PIXELS}M0 {at}H{PIXELS}")).collect();
    let (left, right, side) = (edge(0.0), edge(PIXELS), PIXELS + 0.2);
    format!(
        r#"<svg class="pattern" viewBox="-.1 -.1 {side} {side}"><path class="shape" d="M0 0H{PIXELS}V{right}L0 {left}Z"/><path class="grid" d="{grid}"/>{dots}</svg>"#
    )
}
