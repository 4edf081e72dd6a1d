//! Small pictures of text and patches of colour, and their places over a rendered one.

use ab_glyph::{Font, FontRef, PxScale, ScaleFont, point};
use raytile_math::{CELL, Rect, Rgba, srgb_decode};
use raytile_sampling::CellPixels;
use raytile_scheduler::PassPixel;
use raytile_settings::Encoding;

/// The heights of text, in pixels. Less is hard to read, and more is enlarged from this.
const SMALLEST_TEXT: u32 = 13;
const LARGEST_TEXT: u32 = 128;

/// A colour as a screen shows it: sRGB codes from 0 to 1.
pub(crate) type Code = [f32; 3];

/// The colours of a panel's ground and of its text.
#[derive(Clone, Copy)]
pub(crate) struct Theme {
    /// Without any, the picture shows through.
    pub paper: Option<Code>,
    /// A grey.
    pub ink: f32,
}

impl Theme {
    pub const DARK: Self = Self { paper: Some([0.13; 3]), ink: 1.0 };
}

/// The height to draw text at, and how often to enlarge it, for it to be about so high.
pub(crate) fn text_and_zoom(height: u32) -> (u32, u32) {
    let zoom = height.max(SMALLEST_TEXT).div_ceil(LARGEST_TEXT);
    (height.max(SMALLEST_TEXT) / zoom, zoom)
}

pub(crate) struct Panel {
    pub width: u32,
    pub height: u32,
    /// Rectangles, and the colour of each of their columns.
    patches: Vec<(Rect, Vec<Code>)>,
    /// The share of each pixel that is inked.
    ink: Vec<f32>,
}

impl Panel {
    pub fn new(width: u32, height: u32) -> Self {
        Self { width, height, patches: Vec::new(), ink: vec![0.0; (width * height) as usize] }
    }

    /// Colours each column of a rectangle by its place, from 0 at the left to 1 at the right.
    pub fn patch(&mut self, rect: Rect, color: impl Fn(f64) -> Code) {
        let place = |x: u32| f64::from(x) / f64::from(rect.width - 1);
        self.patches.push((rect, (0..rect.width).map(place).map(color).collect()));
    }

    /// Draws a line of this width around each patch, so that it shows on any ground.
    pub fn outline_patches(&mut self, stroke: u32) {
        for rect in self.patches.iter().map(|patch| patch.0).collect::<Vec<_>>() {
            let (x, y) = (rect.x - stroke, rect.y - stroke);
            let (width, height) = (rect.width + 2 * stroke, rect.height + 2 * stroke);
            [y, rect.bottom()]
                .into_iter()
                .for_each(|y| self.rule(Rect { x, y, width, height: stroke }));
            [x, rect.right()]
                .into_iter()
                .for_each(|x| self.rule(Rect { x, y, width: stroke, height }));
        }
    }

    /// Inks a rectangle.
    pub fn rule(&mut self, rect: Rect) {
        for y in rect.y..rect.bottom() {
            (rect.x..rect.right()).for_each(|x| self.blot(x, y, 1.0));
        }
    }

    /// Inks a share of a pixel, if the panel has that pixel.
    fn blot(&mut self, x: u32, y: u32, share: f32) {
        if x < self.width && y < self.height {
            let ink = &mut self.ink[(y * self.width + x) as usize];
            *ink += share * (1.0 - *ink);
        }
    }

    /// A pixel in the dark theme.
    pub fn code(&self, x: u32, y: u32) -> Code {
        let Theme { paper, ink } = Theme::DARK;
        inked(self.patch_at(x, y).or(paper).unwrap_or_default(), ink, self.ink_at([x, y], 1))
    }

    fn patch_at(&self, x: u32, y: u32) -> Option<Code> {
        let mut in_row =
            self.patches.iter().filter(|(rect, _)| (rect.y..rect.bottom()).contains(&y));
        in_row.find_map(|(rect, codes)| codes.get(x.checked_sub(rect.x)? as usize).copied())
    }

    /// The ink at a pixel of the enlarged panel. Edges are interpolated, and then made as steep as
    /// they were, so they stay smooth and one pixel wide.
    fn ink_at(&self, [x, y]: [u32; 2], zoom: u32) -> f32 {
        let at = |x: u32, y: u32| {
            self.ink[(y.min(self.height - 1) * self.width + x.min(self.width - 1)) as usize]
        };
        if zoom == 1 {
            return at(x, y);
        }
        let [x, y] = [x, y].map(|place| ((place as f32 + 0.5) / zoom as f32 - 0.5).max(0.0));
        let mix = |a: f32, b: f32, share: f32| a + share * (b - a);
        let row = |y: u32| mix(at(x as u32, y), at(x as u32 + 1, y), x.fract());
        let share = mix(row(y as u32), row(y as u32 + 1), y.fract());
        ((share - 0.5) * zoom as f32 + 0.5).clamp(0.0, 1.0)
    }
}

fn inked(ground: Code, ink: f32, share: f32) -> Code {
    ground.map(|code| code + share * (ink - code))
}

/// The opaque pixel that a file of this encoding stores as `code`.
pub(crate) fn pixel(code: Code, encoding: Encoding) -> Rgba {
    let [red, green, blue] = match encoding {
        Encoding::Srgb => code.map(|code| srgb_decode(code.into()) as f32),
        Encoding::Linear => code,
    };
    [red, green, blue, 1.0]
}

/// Panels at their places in an image. Those depend on the whole image's size alone, so every crop
/// and shard agrees on them.
pub(crate) struct Legend {
    /// Each with the rectangle that it is enlarged to.
    pub panels: Vec<(Panel, Rect)>,
    pub theme: Theme,
    pub encoding: Encoding,
}

impl Legend {
    /// Covers those pixels of a cell that the legend lies on.
    pub fn paint(&self, cell: Rect, pixels: &mut CellPixels) {
        for (panel, rect) in &self.panels {
            let Some(covered) = cell.intersection(*rect) else { continue };
            let zoom = rect.width / panel.width;
            for y in covered.y..covered.bottom() {
                for x in covered.x..covered.right() {
                    let own = &mut pixels[(y - cell.y) as usize][(x - cell.x) as usize];
                    let [x, y] = [x - rect.x, y - rect.y];
                    *own = self.over(
                        *own,
                        panel.patch_at(x / zoom, y / zoom),
                        panel.ink_at([x, y], zoom),
                    );
                }
            }
        }
    }

    /// Gives the pixels that it hides the passes of the background, which the denoiser leaves alone.
    pub fn hide(&self, cell: Rect, passes: &mut [PassPixel]) {
        let hidden = self.panels.iter().filter(|_| self.theme.paper.is_some());
        for covered in hidden.filter_map(|(_, rect)| cell.intersection(*rect)) {
            for y in covered.y..covered.bottom() {
                let first = (y - cell.y) * CELL + covered.x - cell.x;
                passes[first as usize..][..covered.width as usize].fill(PassPixel::BACKGROUND);
            }
        }
    }

    fn over(&self, picture: Rgba, patch: Option<Code>, share: f32) -> Rgba {
        let Theme { paper, ink } = self.theme;
        if let Some(ground) = patch.or(paper) {
            return pixel(inked(ground, ink, share), self.encoding);
        }
        // Text looks as bold as it should if codes are blended, and an opaque ground is far from
        // the ink. Other programs blend a transparent picture that way themselves.
        let [blend, ..] = pixel(inked([1.0 - ink; 3], ink, share), self.encoding);
        let share =
            if picture[3] == 1.0 && share > 0.0 { 1.0 - (blend - ink).abs() } else { share };
        let ink = pixel([ink; 3], self.encoding);
        std::array::from_fn(|channel| picture[channel] + share * (ink[channel] - picture[channel]))
    }
}

/// Writes lines of text of one height.
pub(crate) struct Pen {
    font: FontRef<'static>,
    scale: PxScale,
    /// The width of every character, in whole pixels so that all are equally sharp.
    advance: f32,
}

impl Pen {
    pub fn new(height: u32) -> Self {
        let font =
            FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR).expect("a valid font");
        let scale = PxScale::from(height as f32);
        let advance = font.as_scaled(scale).h_advance(font.glyph_id('0')).round();
        Self { font, scale, advance }
    }

    pub fn length(&self, text: &str) -> f32 {
        text.chars().count() as f32 * self.advance
    }

    pub fn write(&self, panel: &mut Panel, text: &str, left: f32, top: f32) {
        let baseline = (top + self.font.as_scaled(self.scale).ascent()).round();
        for (column, character) in text.chars().enumerate() {
            let place = point(left.round() + column as f32 * self.advance, baseline);
            let glyph = self.font.glyph_id(character).with_scale_and_position(self.scale, place);
            let Some(outline) = self.font.outline_glyph(glyph) else { continue };
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, share| {
                panel.blot(x + corner.x as u32, y + corner.y as u32, share.min(1.0));
            });
        }
    }
}
