//! Colours on their way from packets to pixels. Sums have one order on every instruction set.

use raytile_math::{ColorPacket, LANES, Rgba, simd::*};

/// Red, green, blue and alpha.
#[inline(always)]
pub(crate) fn channels<S: Simd>(simd: S, packet: &ColorPacket) -> [f32x16<S>; 4] {
    let rgb = packet.rgb.load(simd);
    [rgb.x, rgb.y, rgb.z, packet.alpha.load(simd)]
}

/// The colour of each lane.
#[inline(always)]
pub(crate) fn transpose<S: Simd>([red, green, blue, alpha]: [f32x16<S>; 4]) -> [Rgba; LANES] {
    let (red_blue, green_alpha) = (red.interleave(blue), green.interleave(alpha));
    let (low, high) = (red_blue.0.interleave(green_alpha.0), red_blue.1.interleave(green_alpha.1));
    let mut colors = [[0.0; 4]; LANES];
    let quarters = colors.as_flattened_mut().as_chunks_mut().0;
    low.0.store_array(&mut quarters[0]);
    low.1.store_array(&mut quarters[1]);
    high.0.store_array(&mut quarters[2]);
    high.1.store_array(&mut quarters[3]);
    colors
}

/// The mean colour of a packet: exactly their colour, if all lanes agree.
#[inline(always)]
pub(crate) fn mean<S: Simd>(simd: S, packet: &ColorPacket) -> f32x4<S> {
    let [red, green, blue, alpha] = channels(simd, packet);
    sums([fold(red), fold(green), fold(blue), fold(alpha)]) * (1.0 / 16.0)
}

/// The mean colour of each lane over some packets: exactly their colour, if they agree.
#[inline(always)]
pub(crate) fn lane_means<S: Simd>(simd: S, packets: &[ColorPacket]) -> [Rgba; LANES] {
    let mut means = channels(simd, &packets[0]);
    let mut excess = [f32x16::splat(simd, 0.0); 4];
    for packet in &packets[1..] {
        for (channel, value) in channels(simd, packet).into_iter().enumerate() {
            excess[channel] += value - means[channel];
        }
    }
    for (mean, excess) in means.iter_mut().zip(excess) {
        *mean = excess.mul_add(1.0 / packets.len() as f32, *mean);
    }
    transpose(means)
}

/// The sum of each of four vectors. Transposing as it adds, it does the four at once.
#[inline(always)]
pub(crate) fn sums<S: Simd>([red, green, blue, alpha]: [f32x8<S>; 4]) -> f32x4<S> {
    zip_sum(zip_sum(fold(red), fold(blue)), zip_sum(fold(green), fold(alpha)))
}

/// The sum of a vector's two halves.
#[inline(always)]
pub(crate) fn fold<S: Simd, V: SimdSplit<S>>(vector: V) -> V::Split
where
    V::Split: SimdFloat<S>,
{
    let (low, high) = vector.split();
    low + high
}

/// `[a₀ + a₂, b₀ + b₂, a₁ + a₃, b₁ + b₃]`
#[inline(always)]
fn zip_sum<S: Simd>(a: f32x4<S>, b: f32x4<S>) -> f32x4<S> {
    a.zip_low(b) + a.zip_high(b)
}
