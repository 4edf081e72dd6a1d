//! Colours on their way from packets to pixels. Sums have one order on every instruction set.

use raytile_math::{ColorPacket, Rgba, Vec3, simd::*};

/// Red, green, blue and alpha.
#[inline(always)]
pub(crate) fn channels<S: Simd>(simd: S, packet: &ColorPacket) -> [f32x16<S>; 4] {
    let rgb = packet.rgb.load(simd);
    [rgb.x, rgb.y, rgb.z, packet.alpha.load(simd)]
}

/// The colour of one lane.
#[inline(always)]
pub(crate) fn lane(packet: &ColorPacket, lane: usize) -> Rgba {
    let [red, green, blue] = packet.rgb.lane(lane);
    [red, green, blue, packet.alpha[lane]]
}

/// The mean colour of a packet: exactly their colour, if all lanes agree.
#[inline(always)]
pub(crate) fn mean<S: Simd>(simd: S, packet: &ColorPacket) -> f32x4<S> {
    let [red, green, blue, alpha] = channels(simd, packet);
    sums([fold(red), fold(green), fold(blue), fold(alpha)]) * (1.0 / 16.0)
}

/// The mean colour of each lane over some packets: exactly their colour, if they agree.
#[inline(always)]
pub(crate) fn lane_means<S: Simd>(simd: S, packets: &[ColorPacket]) -> ColorPacket {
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
    let [x, y, z, alpha] = means;
    ColorPacket { rgb: Vec3 { x, y, z }.into(), alpha: alpha.into() }
}

/// The sum of each of four vectors. Transposing as it adds, it does the four at once.
#[inline(always)]
pub(crate) fn sums<S: Simd>([red, green, blue, alpha]: [f32x8<S>; 4]) -> f32x4<S> {
    zip_sum(zip_sum(fold(red), fold(blue)), zip_sum(fold(green), fold(alpha)))
}

/// The sum of a vector's two halves.
#[inline(always)]
fn fold<S: Simd, V: SimdSplit<S>>(vector: V) -> V::Split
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
