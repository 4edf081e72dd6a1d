//! Exposure and the roll-off of highlights.

use raytile_math::{ColorPacket, Rgba, SimdLevel, dispatch};

/// How light becomes the values of a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tone {
    gain: f32,
    rolloff: bool,
}

/// Roll-off leaves values up to this as they are.
const KNEE: f32 = 0.6;

impl Tone {
    /// Brightens by `exposure` stops. With `rolloff`, bright values approach 1 rather than clip.
    pub fn new(exposure: f64, rolloff: bool) -> Self {
        Self { gain: libm::exp2(exposure) as f32, rolloff }
    }

    /// Exposes samples. This comes before averaging, so strategies judge noise as it will be seen.
    #[inline]
    pub fn expose(&self, level: SimdLevel, colors: &mut [ColorPacket]) {
        if self.gain != 1.0 {
            dispatch!(level, simd => for color in colors {
                color.rgb = (color.rgb.load(simd) * self.gain).into();
            });
        }
    }

    /// Rolls off pixels. This comes after averaging, so a blurred highlight keeps its energy.
    #[inline]
    pub fn roll_off(&self, pixels: &mut [Rgba]) {
        if self.rolloff {
            for [red, green, blue, alpha] in pixels {
                for channel in [red, green, blue] {
                    *channel = shoulder(*channel, *alpha);
                }
            }
        }
    }

    /// One sample, exposed.
    pub fn exposed(&self, [red, green, blue, alpha]: Rgba) -> Rgba {
        [red * self.gain, green * self.gain, blue * self.gain, alpha]
    }
}

/// Bends a premultiplied value toward `white`, with no break in slope at the knee.
fn shoulder(value: f32, white: f32) -> f32 {
    let (excess, room) = (value - KNEE * white, (1.0 - KNEE) * white);
    if excess > 0.0 { white - room * room / (room + excess) } else { value }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stop_doubles_light_and_leaves_coverage() {
        assert_eq!(Tone::new(1.0, false).exposed([0.25, 1.0, 3.0, 0.5]), [0.5, 2.0, 6.0, 0.5]);
    }

    #[test]
    fn roll_off_keeps_midtones_and_orders_highlights_below_white() {
        let mut pixels = [[0.5, 1.0, 100.0, 1.0], [0.25, 0.5, 50.0, 0.5]];
        Tone::new(0.0, true).roll_off(&mut pixels);
        let [[middle, bright, brighter, _], half_covered] = pixels;
        assert_eq!(middle, 0.5);
        assert!((bright - 0.8).abs() < 1e-6 && bright < brighter && brighter < 1.0);
        assert_eq!(half_covered, [0.25, bright / 2.0, brighter / 2.0, 0.5]);
    }
}
