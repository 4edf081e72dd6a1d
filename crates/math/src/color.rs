//! Linear colour and the sRGB curve.

/// Linear red, green and blue.
pub type Rgb = [f32; 3];

/// Linear red, green and blue, premultiplied by the coverage that follows them.
pub type Rgba = [f32; 4];

/// The sRGB code, from 0 to 1, of a linear value.
pub fn srgb_encode(linear: f64) -> f64 {
    if linear <= 0.003_130_8 {
        12.92 * linear
    } else {
        1.055 * libm::pow(linear, 1.0 / 2.4) - 0.055
    }
}

/// The linear value of an sRGB code from 0 to 1.
pub fn srgb_decode(code: f64) -> f64 {
    if code <= 0.040_45 { code / 12.92 } else { libm::pow((code + 0.055) / 1.055, 2.4) }
}

/// The mean of the channels, as a measure of how much light a colour carries.
pub fn brightness([red, green, blue]: Rgb) -> f32 {
    (red + green + blue) / 3.0
}
