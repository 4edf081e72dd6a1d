//! A labelled colour bar, to put beside a picture or in its corner.

use ab_glyph::{Font, FontRef, PxScale, ScaleFont, point};
use raytile_math::{Rect, Rgba, srgb_decode};
use raytile_sampling::CellPixels;
use raytile_settings::Encoding;

/// The heights of text, in pixels. Less is hard to read, and more is enlarged from this.
const SMALLEST_TEXT: u32 = 13;
const LARGEST_TEXT: u32 = 128;

/// The usual width of a panel, and the edges of its rows, in heights of text.
const WIDTH: u32 = 18;
const MARGIN: f32 = 0.5;
const BAR: [f32; 2] = [1.5, 2.3];
const TICKS_END: f32 = 2.55;
const HEIGHT: f32 = 3.85;

/// An image with a side shorter than this has no room for a legend.
const NARROWEST: u32 = 120;

const PAPER: Code = [0.13; 3];
const INK: Code = [1.0; 3];

/// A colour as a screen shows it: sRGB codes from 0 to 1.
pub(crate) type Code = [f32; 3];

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
        for x in left..=right {
            let code = (self.color)(f64::from(x - left) / f64::from(right - left));
            (row(BAR[0])..row(BAR[1])).for_each(|y| panel.blend(x, y, code, 1.0));
        }
        let (stroke, mut taken) = (text.div_ceil(16), 0.0);
        for (place, label) in &self.ticks {
            let x = left + (place * f64::from(right + 1 - stroke - left)).round() as u32;
            let length = pen.length(label);
            let start = (x as f32 - length / 2.0).min(right as f32 + 1.0 - length).max(left as f32);
            if start >= taken {
                for y in row(BAR[1])..row(TICKS_END) {
                    (x..x + stroke).for_each(|x| panel.blend(x, y, INK, 1.0));
                }
                pen.write(&mut panel, label, start, TICKS_END * unit);
                taken = start + length + MARGIN * unit;
            }
        }
        panel
    }

    /// The bar for the bottom left corner of an image of this size, if it can be legible there and
    /// leave three quarters of the picture in view.
    pub fn in_corner(&self, [width, height]: [u32; 2], encoding: Encoding) -> Option<Legend> {
        let text = (width / 48).min(height / 36).max(SMALLEST_TEXT);
        let zoom = text.div_ceil(LARGEST_TEXT);
        let text = text / zoom;
        let narrowest = Pen::new(text).length(self.title) + 2.0 * MARGIN * text as f32;
        let panel_width = (WIDTH * text).max(narrowest.ceil() as u32).min(width / zoom);
        let covered = (panel_width * zoom) as f32 / width as f32 * HEIGHT * (text * zoom) as f32;
        if width.min(height) < NARROWEST || covered > height as f32 / 4.0 {
            return None;
        }
        let panel = self.draw(panel_width, text);
        let size = [panel.width, panel.height].map(|side| side * zoom);
        let rect = Rect { x: 0, y: height - size[1], width: size[0], height: size[1] };
        Some(Legend { panel, rect, zoom, encoding })
    }
}

/// A small opaque picture.
pub(crate) struct Panel {
    pub width: u32,
    pub height: u32,
    codes: Vec<Code>,
}

impl Panel {
    fn new(width: u32, height: u32) -> Self {
        Self { width, height, codes: vec![PAPER; (width * height) as usize] }
    }

    pub fn code(&self, x: u32, y: u32) -> Code {
        self.codes[(y * self.width + x) as usize]
    }

    /// Covers a share of a pixel, if the panel has that pixel.
    fn blend(&mut self, x: u32, y: u32, code: Code, share: f32) {
        if x < self.width && y < self.height {
            let pixel = &mut self.codes[(y * self.width + x) as usize];
            pixel.iter_mut().zip(code).for_each(|(old, new)| *old += share * (new - *old));
        }
    }
}

/// The opaque pixel that a file of this encoding stores as `code`.
pub(crate) fn pixel(code: Code, encoding: Encoding) -> Rgba {
    let [red, green, blue] = match encoding {
        Encoding::Srgb => code.map(|code| srgb_decode(code.into()) as f32),
        Encoding::Linear => code,
    };
    [red, green, blue, 1.0]
}

/// A panel at its place in an image. That depends on the whole image's size alone, so every crop
/// and shard agrees on it.
pub(crate) struct Legend {
    panel: Panel,
    rect: Rect,
    zoom: u32,
    encoding: Encoding,
}

impl Legend {
    /// Covers those pixels of a cell that the legend lies on.
    pub fn paint(&self, cell: Rect, pixels: &mut CellPixels) {
        let Some(covered) = cell.intersection(self.rect) else { return };
        for y in covered.y..covered.bottom() {
            for x in covered.x..covered.right() {
                let code =
                    self.panel.code((x - self.rect.x) / self.zoom, (y - self.rect.y) / self.zoom);
                pixels[(y - cell.y) as usize][(x - cell.x) as usize] = pixel(code, self.encoding);
            }
        }
    }
}

/// Writes lines of text of one height.
struct Pen {
    font: FontRef<'static>,
    scale: PxScale,
    /// The width of every character, in whole pixels so that all are equally sharp.
    advance: f32,
}

impl Pen {
    fn new(height: u32) -> Self {
        let font =
            FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR).expect("a valid font");
        let scale = PxScale::from(height as f32);
        let advance = font.as_scaled(scale).h_advance(font.glyph_id('0')).round();
        Self { font, scale, advance }
    }

    fn length(&self, text: &str) -> f32 {
        text.chars().count() as f32 * self.advance
    }

    fn write(&self, panel: &mut Panel, text: &str, left: f32, top: f32) {
        let baseline = (top + self.font.as_scaled(self.scale).ascent()).round();
        for (column, character) in text.chars().enumerate() {
            let place = point(left.round() + column as f32 * self.advance, baseline);
            let glyph = self.font.glyph_id(character).with_scale_and_position(self.scale, place);
            let Some(outline) = self.font.outline_glyph(glyph) else { continue };
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, share| {
                panel.blend(x + corner.x as u32, y + corner.y as u32, INK, share.min(1.0));
            });
        }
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
            let Some(Legend { rect, panel, .. }) = bar("title").in_corner(size, Encoding::Srgb)
            else {
                assert!(width.min(height) <= 200, "{size:?}");
                continue;
            };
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
