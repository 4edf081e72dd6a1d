//! Writes `scenes/swirl/arm.ply`, one arm of the gallery's swirl: a particle file with radii,
//! velocities and colours.

use std::{array, f32::consts::TAU, fs, io};

use rand_xoshiro::{
    Xoshiro256PlusPlus,
    rand_core::{Rng, SeedableRng},
};

const COUNT: usize = 4000;
/// sRGB colours from the core to the rim.
const PALETTE: [[f32; 3]; 5] = [
    [255.0, 236.0, 190.0],
    [255.0, 160.0, 60.0],
    [232.0, 70.0, 120.0],
    [110.0, 90.0, 235.0],
    [70.0, 200.0, 255.0],
];

fn main() -> io::Result<()> {
    let floats =
        ["x", "y", "z", "radius", "vx", "vy", "vz"].map(|name| format!("property float {name}\n"));
    let bytes = ["red", "green", "blue"].map(|name| format!("property uchar {name}\n"));
    let properties = floats.concat() + &bytes.concat();
    let mut file = format!(
        "ply\nformat binary_little_endian 1.0\nelement vertex {COUNT}\n{properties}end_header\n"
    )
    .into_bytes();

    let mut generator = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..COUNT {
        let (numbers, color) = particle(|| generator.next_u32() as f32 / u32::MAX as f32);
        file.extend(numbers.into_iter().flat_map(f32::to_le_bytes).chain(color));
    }
    fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/scenes/swirl/arm.ply"), file)
}

/// A particle near a logarithmic spiral, in orbit about the y axis.
fn particle(mut uniform: impl FnMut() -> f32) -> ([f32; 7], [u8; 3]) {
    let (outward, size, strays) = (uniform(), uniform(), uniform() < 0.15);
    let mut normal = || (-2.0 * uniform().ln()).sqrt() * (TAU * uniform()).cos();

    let distance = 0.35 + 4.4 * outward.powf(1.15);
    let angle = 2.6 * distance.ln() + normal() * if strays { 0.7 } else { 0.17 };
    let (sine, cosine) = angle.sin_cos();
    let height = normal() * (0.03 + 0.1 * outward * (1.0 - outward));
    let radius = (0.006 + 0.026 * size.powi(5)) * (1.0 - 0.5 * outward.powi(4));
    let speed = 0.17 / distance.powf(0.25);

    let shade = (outward + 0.06 * normal()).clamp(0.0, 0.999) * (PALETTE.len() - 1) as f32;
    let (inner, outer) = (PALETTE[shade as usize], PALETTE[shade as usize + 1]);
    let color = array::from_fn(|i| (inner[i] + (outer[i] - inner[i]) * shade.fract()) as u8);
    (
        [distance * cosine, height, distance * sine, radius, speed * sine, 0.0, -speed * cosine],
        color,
    )
}
