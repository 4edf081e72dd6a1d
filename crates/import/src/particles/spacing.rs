//! A radius that suits the spacing of particles.

use std::array;

use rayon::prelude::*;

/// How many particles look for their nearest neighbour. Their median is within about 8% of the
/// true one even in a random gas, and so few need no search structure.
const SAMPLES: usize = 64;

/// The radius over that at which neighbours touch. A little overlap makes bonds plain to see.
pub(super) const OVERLAP: f32 = 1.15;

/// The least radius, as a share of the set's width, so that the thin parts of a set with dense
/// clumps still show: from one pixel across for a large set to several for a small one.
fn least_radius(count: usize) -> f32 {
    (0.25 / (count as f32).sqrt()).clamp(1.0 / 2500.0, 1.0 / 200.0)
}

/// What to multiply `sizes` by for a typical particle to meet its nearest neighbour. `None` unless
/// two centres differ.
pub(super) fn scale(centers: &[[f32; 3]], sizes: &[f32]) -> Option<f32> {
    centers.first()?;
    let samples: [usize; SAMPLES] = sample_indices(centers.len());
    let width = (0..3).fold(0.0, |width: f32, axis| {
        let values = sorted(samples.map(|sample| centers[sample][axis]));
        // A few strays do not count.
        width.max(values[SAMPLES - 3] - values[2])
    });
    // Distances are taken in widths, so that their squares neither overflow nor vanish.
    let unit = if width.is_normal() { width } else { 1.0 };
    let [xs, ys, zs] = array::from_fn(|axis| samples.map(|sample| centers[sample][axis] / unit));
    let sample_sizes = samples.map(|sample| sizes[sample]);

    let none = || [f32::INFINITY; SAMPLES];
    let nearest = (centers.par_chunks(4096).zip(sizes.par_chunks(4096)))
        .map(|(centers, sizes)| {
            let mut nearest = none();
            for (center, size) in centers.iter().zip(sizes) {
                let [x, y, z] = center.map(|value| value / unit);
                for sample in 0..SAMPLES {
                    let [x, y, z] = [x - xs[sample], y - ys[sample], z - zs[sample]];
                    let contact = size + sample_sizes[sample];
                    let square = (x * x + y * y + z * z) / (contact * contact);
                    let square = if square > 0.0 { square } else { f32::INFINITY };
                    nearest[sample] =
                        if square < nearest[sample] { square } else { nearest[sample] };
                }
            }
            nearest
        })
        .reduce(none, |a, b| array::from_fn(|sample| a[sample].min(b[sample])));
    let touching = sorted(nearest)[SAMPLES / 2].sqrt() * unit;
    let least = least_radius(centers.len()) * width / sorted(sample_sizes)[SAMPLES / 2];
    touching.is_finite().then(|| (OVERLAP * touching).max(least))
}

/// Places in a list. Steps of the golden ratio cover it evenly, and do not alias with the rows of a
/// lattice.
pub(super) fn sample_indices<const N: usize>(length: usize) -> [usize; N] {
    array::from_fn(|sample| {
        let fraction = u64::from((sample as u32).wrapping_mul(0x9e37_79b9));
        ((fraction * length as u64) >> 32) as usize
    })
}

fn sorted(mut values: [f32; SAMPLES]) -> [f32; SAMPLES] {
    values.sort_unstable_by(f32::total_cmp);
    values
}
