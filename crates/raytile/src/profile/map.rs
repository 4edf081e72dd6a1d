//! The cost map: a picture of the time that each pixel took, with its scale underneath.

use std::path::Path;

use raytile_math::{CELL, Rect};
use raytile_output::{Output, Settings};
use raytile_scheduler::Schedule;

use super::totals::Profile;
use crate::{
    Error, Renderer,
    color_bar::ColorBar,
    panel::{Code, pixel},
};

/// The map is at least this wide, to hold its scale. A small picture is enlarged towards it.
const NARROWEST: u32 = 400;

/// This share of the pixels may be off either end of the scale, so that a stray one sets neither.
const STRAYS: f64 = 0.002;

/// The colour of what was not rendered.
const BLANK: Code = [0.5; 3];

impl Renderer {
    /// Writes the image file `path`: the picture's pixels coloured by their time, above a scale.
    /// A large picture is reduced to 2,048 pixels a side, and a tiny one enlarged.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn write_cost_map(&self, profile: &Profile, path: &Path) -> Result<(), Error> {
        let (means, [columns, rows]): (Vec<_>, _) = match &profile.lock().grid {
            Some(grid) => (grid.means().collect(), grid.size),
            None => (vec![None], [1; 2]),
        };
        let zoom = NARROWEST.div_ceil(columns.max(rows));
        let (width, height) = (NARROWEST.max(zoom * columns), zoom * rows);
        let scale = Scale::around(means.iter().flatten().copied().collect());
        let bar = ColorBar { title: "processor time a pixel", color: &color, ticks: scale.ticks() };
        let panel = bar.draw(width, (width / 50).max(15));
        let code = |x: u32, y: u32| match y.checked_sub(height) {
            Some(y) => panel.code(x, y),
            None if x >= zoom * columns => BLANK,
            None => means[(y / zoom * columns + x / zoom) as usize]
                .map_or(BLANK, |seconds| color(scale.place(seconds))),
        };

        let settings = Settings::new(Rect { x: 0, y: 0, width, height: height + panel.height });
        let output = Output::create(path, &settings)?;
        self.install(|| {
            Schedule::default().run(
                &output,
                || (),
                |(), cell, _, pixels| {
                    let rect =
                        cell.rect().intersection(settings.region).expect("a cell of the map");
                    for (y, row) in (rect.y..rect.bottom()).zip(pixels.chunks_mut(CELL as usize)) {
                        for (x, place) in (rect.x..rect.right()).zip(row) {
                            *place = pixel(code(x, y), settings.encoding);
                        }
                    }
                    Ok(())
                },
            )
        })?;
        Ok(output.finish()?)
    }
}

fn color(place: f64) -> Code {
    colorous::INFERNO.eval_continuous(place).into_array().map(|byte| f32::from(byte) / 255.0)
}

/// A logarithmic scale, between two powers of ten of nanoseconds.
struct Scale([f64; 2]);

impl Scale {
    /// It spans a factor of ten at least, so that mere noise does not look like a difference.
    fn around(mut seconds: Vec<f64>) -> Self {
        seconds.sort_unstable_by(f64::total_cmp);
        let power = |share: f64| {
            let value = seconds.get((share * seconds.len() as f64) as usize);
            value.map_or(0.0, |seconds| (1e9 * seconds).max(1.0).log10())
        };
        let (least, most) = (power(STRAYS), power(1.0 - STRAYS));
        let margin = (1.0 - (most - least)).max(0.0) / 2.0;
        Self([least - margin, most + margin])
    }

    fn place(&self, seconds: f64) -> f64 {
        let [least, most] = self.0;
        (((1e9 * seconds).log10() - least) / (most - least)).clamp(0.0, 1.0)
    }

    fn ticks(&self) -> Vec<(f64, String)> {
        let [least, most] = self.0;
        let digits: &[u64] = if most - least > 2.0 { &[1] } else { &[1, 2, 5] };
        let round = (0..=most as u32)
            .flat_map(|power| digits.iter().map(move |digit| digit * 10u64.pow(power)));
        let tick = |nanoseconds: u64| {
            let thousands = (nanoseconds.ilog10() / 3).min(3);
            let unit = ["ns", "µs", "ms", "s"][thousands as usize];
            (
                self.place(1e-9 * nanoseconds as f64),
                format!("{} {unit}", nanoseconds / 1000u64.pow(thousands)),
            )
        };
        round.filter(|&value| (least..=most).contains(&(value as f64).log10())).map(tick).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scale_holds_all_but_strays_and_has_round_labels() {
        let mut seconds = [4e-7, 3e-5].repeat(1000);
        seconds.push(1.0);
        let scale = Scale::around(seconds);
        assert_eq!(
            [0.0, 4e-7, 3e-5, 1.0].map(|seconds| scale.place(seconds)),
            [0.0, 0.0, 1.0, 1.0]
        );
        let labels: Vec<String> = scale.ticks().into_iter().map(|(_, label)| label).collect();
        assert_eq!(labels, ["500 ns", "1 µs", "2 µs", "5 µs", "10 µs", "20 µs"]);
        assert!((Scale::around(vec![1e-3]).place(1e-3) - 0.5).abs() < 1e-9);
    }
}
