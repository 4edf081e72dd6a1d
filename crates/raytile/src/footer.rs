//! The legends of particles, below the middle of a picture.

use raytile_math::{Rect, Rgb, Rgba, srgb_encode};
use raytile_scene::models::{self, color_at};
use raytile_settings::Encoding;

use crate::{
    color_bar::{ColorBar, NARROWEST},
    panel::{Code, Legend, Panel, Pen, Theme, text_and_zoom},
};

/// The most of a picture's height that legends may take.
const LARGEST_SHARE: f64 = 1.0 / 3.0;
/// In heights of text: the side of a swatch, the gap before its name and after it, and a row.
const SWATCH: f32 = 0.8;
const GAPS: [f32; 2] = [0.4, 1.0];
const ROW: f32 = 1.4;
const MOST_ROWS: usize = 4;
/// The most characters of a kind's name.
const LONGEST_NAME: usize = 24;
/// The most intervals between ticks.
const MOST_STEPS: f64 = 6.0;

/// Panels, one above another, at their places in an image.
#[derive(Default)]
pub(crate) struct Footer {
    panels: Vec<(Panel, Rect)>,
    /// How much of the image's height they take.
    pub share: f64,
}

impl Footer {
    /// `None` if an image of this size has no room for them.
    pub fn new(legends: &[models::Legend], [width, height]: [u32; 2]) -> Option<Self> {
        let (text, zoom) = text_and_zoom((width / 40).min(height / 30));
        let (mut panels, mut top, mut share) = (Vec::new(), height, 0.0);
        for legend in legends.iter().rev() {
            let widest = Some(width / zoom).filter(|_| width >= NARROWEST)?;
            let mut panel = match legend {
                &models::Legend::Scale { ref title, map, range } => {
                    let color = |place| color_at(map, place).map(|code| f32::from(code) / 255.0);
                    let bar = ColorBar { title, color: &color, ticks: ticks(range) };
                    bar.draw(bar.width(text).min(widest), text)
                }
                models::Legend::Swatches(kinds) => swatches(kinds, widest, text),
            };
            panel.outline_patches(text.div_ceil(32));
            let size = [panel.width, panel.height].map(|side| side * zoom);
            top = top.checked_sub(size[1])?;
            share = Some(f64::from(height - top) / f64::from(height))
                .filter(|&it| it <= LARGEST_SHARE)?;
            panels.push((
                panel,
                Rect { x: (width - size[0]) / 2, y: top, width: size[0], height: size[1] },
            ));
        }
        Some(Self { panels, share })
    }

    /// The legend over a `background`, which is `None` if it varies. It has a ground of its own if
    /// it `may_cover` the subject.
    pub fn legend(self, background: Option<Rgba>, may_cover: bool) -> Option<Legend> {
        let theme = background.map_or(Theme::DARK, |[red, green, blue, alpha]| {
            // A transparent picture is likely to end up on white paper, but may be shown on black.
            let paper = code([red, green, blue].map(|channel| channel + 1.0 - alpha));
            let is_dark = 0.3 * paper[0] + 0.6 * paper[1] + 0.1 * paper[2] < 0.5;
            Theme { paper: (may_cover || alpha < 1.0).then_some(paper), ink: is_dark.into() }
        });
        // The colours must be those of the particles, whatever the file's encoding.
        (!self.panels.is_empty()).then_some(Legend {
            panels: self.panels,
            theme,
            encoding: Encoding::Srgb,
        })
    }
}

fn code(color: Rgb) -> Code {
    color.map(|channel| srgb_encode(channel.min(1.0).into()) as f32)
}

/// Each kind's colour and name, in columns. The last place counts those that do not fit.
fn swatches(kinds: &[(String, Rgb)], widest: u32, text: u32) -> Panel {
    let (pen, pixels) = (Pen::new(text), |units: f32| (units * text as f32).round() as u32);
    let short = |name: &str| name.chars().take(LONGEST_NAME).collect::<String>();
    let longest = kinds.iter().map(|kind| pen.length(&short(&kind.0))).fold(0.0, f32::max);
    let (margin, side) = (pixels(GAPS[1] / 2.0), pixels(SWATCH));
    let pitch = (side + pixels(GAPS[0] + GAPS[1]) + longest as u32).min(widest);
    let rows = kinds.len().div_ceil((widest / pitch) as usize).clamp(1, MOST_ROWS);
    let columns = kinds.len().div_ceil(rows).clamp(1, (widest / pitch) as usize);
    let mut panel = Panel::new(pitch * columns as u32, pixels(ROW) * rows as u32 + margin);
    for (place, (name, color)) in kinds.iter().enumerate().take(rows * columns) {
        let x = margin + pitch * (place % columns) as u32;
        let y = margin + pixels(ROW) * (place / columns) as u32;
        let top = y as f32 - (1.0 - SWATCH) / 2.0 * text as f32;
        if place + 1 == rows * columns && place + 1 < kinds.len() {
            pen.write(&mut panel, &format!("+{}", kinds.len() - place), x as f32, top);
        } else {
            panel.patch(Rect { x, y, width: side, height: side }, |_| code(*color));
            pen.write(&mut panel, &short(name), (x + side + pixels(GAPS[0])) as f32, top);
        }
    }
    panel
}

/// Round values within a range, which may fall, by their rising places along it.
fn ticks([first, last]: [f64; 2]) -> Vec<(f64, String)> {
    let (low, high) = (first.min(last), first.max(last));
    let size = high.max(-low);
    if !(high - low).is_normal() || high - low < 1e-12 * size {
        return vec![(0.5, format!("{:?}", first as f32))];
    }
    let power = libm::log10((high - low) / MOST_STEPS).floor() as i32;
    let mut steps = [(1, power), (2, power), (5, power), (1, power + 1)].into_iter();
    let length = |(digit, power): (i32, i32)| f64::from(digit) * libm::pow(10.0, power.into());
    let step @ (_, power) =
        steps.find(|&step| (high - low) / length(step) <= MOST_STEPS).unwrap_or((2, power + 1));
    // An end that is a round value must not be lost to rounding.
    let multiples =
        (low / length(step) - 1e-9).ceil() as i64..=(high / length(step) + 1e-9).floor() as i64;
    let tick = |multiple: i64| {
        let value = multiple as f64 * length(step);
        let label = match multiple {
            0 => "0".into(),
            _ if (1e-3..1e6).contains(&size) => format!("{value:.*}", (-power).max(0) as usize),
            _ => format!(
                "{value:.*e}",
                (libm::log10(value.abs() * (1.0 + 1e-14)).floor() as i32 - power).max(0) as usize
            ),
        };
        (((value - first) / (last - first)).clamp(0.0, 1.0), label.replace('-', "−"))
    };
    let mut ticks: Vec<_> = multiples.map(tick).collect();
    ticks.sort_by(|a, b| a.0.total_cmp(&b.0));
    ticks
}

#[cfg(test)]
mod tests {
    use raytile_scene::ColorMap;

    use super::*;

    #[test]
    fn ticks_are_round_and_stand_where_their_values_do() {
        let labels =
            |range| ticks(range).into_iter().map(|tick| tick.1).collect::<Vec<_>>().join(" ");
        assert_eq!(labels([-3.62, -3.1]), "−3.6 −3.5 −3.4 −3.3 −3.2 −3.1");
        assert_eq!(labels([100.0, 0.0]), "100 80 60 40 20 0");
        assert_eq!(labels([-1e9, 2.1e9]), "−1e9 0 1e9 2e9");
        assert_eq!(labels([7.0, 7.0]), "7.0");
        for range @ [first, last] in
            [[0.123, 0.124], [3e-9, -8e-9], [1e6, 1e6 + 3.0], [-1e30, 1e29]]
        {
            assert!(ticks(range).len() >= 2);
            for (place, label) in ticks(range) {
                let value: f64 = label.replace('−', "-").parse().unwrap();
                assert!(((value - first) / (last - first) - place).abs() < 1e-6, "{label}");
            }
        }
    }

    #[test]
    fn legends_lie_within_an_image_of_any_size_or_are_left_out() {
        let kinds = |count| models::Legend::Swatches(vec![("a long name".into(), [0.5; 3]); count]);
        let scale =
            models::Legend::Scale { title: "t".into(), map: ColorMap::Grey, range: [0.0, 1.0] };
        let sides = [1, 119, 120, 321, 1000, 40_000];
        for size @ [width, height] in sides.into_iter().flat_map(|x| sides.map(|y| [x, y])) {
            for legends in [vec![kinds(1)], vec![kinds(500)], vec![scale.clone(), kinds(1)]] {
                let Some(footer) = Footer::new(&legends, size) else {
                    assert!(width.min(height) <= 120, "{size:?}");
                    continue;
                };
                for (_, rect) in footer.panels {
                    assert!(rect.right() <= width && rect.bottom() <= height, "{size:?}");
                    assert!(f64::from(height - rect.y) <= footer.share * f64::from(height) + 1e-6);
                }
            }
        }
    }
}
