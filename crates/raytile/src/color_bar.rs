//! A labelled colour bar, to put beside a picture or in its corner.

use raytile_math::Rect;
use raytile_settings::Encoding;

use crate::panel::{Code, Legend, Panel, Pen, Theme, text_and_zoom};

/// The usual width of a panel, and the edges of its rows, in heights of text.
const WIDTH: u32 = 18;
const MARGIN: f32 = 0.5;
const BAR: [f32; 2] = [1.5, 2.3];
const TICKS_END: f32 = 2.55;
const HEIGHT: f32 = 3.85;

/// An image with a side shorter than this has no room for a legend.
pub(crate) const NARROWEST: u32 = 120;

/// A scale of colours, and what they mean.
pub(crate) struct ColorBar<'a> {
    pub title: &'a str,
    /// The colour at each place, from 0 at the left to 1 at the right.
    pub color: &'a dyn Fn(f64) -> Code,
    /// Rising places and their labels. A label that would run into the last is left out.
    pub ticks: Vec<(f64, String)>,
}

impl ColorBar<'_> {
    /// Draws the bar on a panel of this width, with text of this height.
    pub fn draw(&self, width: u32, text: u32) -> Panel {
        let (pen, unit) = (Pen::new(text), text as f32);
        let row = |units: f32| (units * unit).round() as u32;
        let mut panel = Panel::new(width, row(HEIGHT));
        let (left, right) = (row(MARGIN), width - row(MARGIN) - 1);
        pen.write(&mut panel, self.title, left as f32, 0.3 * unit);
        let (top, bottom) = (row(BAR[0]), row(BAR[1]));
        panel.patch(
            Rect { x: left, y: top, width: right + 1 - left, height: bottom - top },
            self.color,
        );
        let (stroke, mut taken) = (text.div_ceil(16), 0.0);
        for (place, label) in &self.ticks {
            let x = left + (place * f64::from(right + 1 - stroke - left)).round() as u32;
            let length = pen.length(label);
            let start = (x as f32 - length / 2.0).min(right as f32 + 1.0 - length).max(left as f32);
            if start >= taken {
                panel.rule(Rect { x, y: bottom, width: stroke, height: row(TICKS_END) - bottom });
                pen.write(&mut panel, label, start, TICKS_END * unit);
                taken = start + length + MARGIN * unit;
            }
        }
        panel
    }

    /// The width that suits text of this height.
    pub fn width(&self, text: u32) -> u32 {
        let narrowest = Pen::new(text).length(self.title) + 2.0 * MARGIN * text as f32;
        (WIDTH * text).max(narrowest.ceil() as u32)
    }

    /// The bar for the bottom left corner of an image of this size, if it can be legible there and
    /// leave three quarters of the picture in view.
    pub fn in_corner(&self, [width, height]: [u32; 2], encoding: Encoding) -> Option<Legend> {
        let (text, zoom) = text_and_zoom((width / 48).min(height / 36));
        let panel_width = self.width(text).min(width / zoom);
        let covered = (panel_width * zoom) as f32 / width as f32 * HEIGHT * (text * zoom) as f32;
        if width.min(height) < NARROWEST || covered > height as f32 / 4.0 {
            return None;
        }
        let panel = self.draw(panel_width, text);
        let size = [panel.width, panel.height].map(|side| side * zoom);
        let rect = Rect { x: 0, y: height - size[1], width: size[0], height: size[1] };
        Some(Legend { panels: vec![(panel, rect)], theme: Theme::DARK, encoding })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bar(title: &str) -> ColorBar<'_> {
        let ticks =
            (0..=4).map(|tick| (f64::from(tick) / 4.0, format!("{}", 100 * tick))).collect();
        ColorBar { title, color: &|place| [place as f32, 0.0, 0.0], ticks }
    }

    #[test]
    fn the_colours_run_from_margin_to_margin_between_two_rows_of_text() {
        let panel = bar("speed (Å/ps)").draw(300, 20);
        let reds = [10, 289].map(|x| panel.code(x, 35));
        assert_eq!(reds, [[0.0; 3], [1.0, 0.0, 0.0]]);
        let has_ink = |y| (0..300).any(|x| panel.code(x, y)[1] > 0.9);
        assert!(has_ink(16) && !has_ink(35) && has_ink(62));
    }

    #[test]
    fn a_legend_is_legible_and_small_at_any_size_or_is_left_out() {
        let sides = [1, 64, 100, 119, 120, 201, 640, 4097, 40_000, 1_000_000];
        for size @ [width, height] in sides.into_iter().flat_map(|x| sides.map(|y| [x, y])) {
            let Some(Legend { panels, .. }) = bar("title").in_corner(size, Encoding::Srgb) else {
                assert!(width.min(height) <= 200, "{size:?}");
                continue;
            };
            let (panel, rect) = &panels[0];
            assert!(rect.right() <= width && rect.bottom() == height, "{size:?}");
            assert!(
                (50..500).contains(&panel.height)
                    && 4 * rect.area() <= u64::from(width) * u64::from(height),
                "{size:?}"
            );
            assert!(rect.height >= width.min(height) / 15, "{size:?}");
        }
    }
}
