//! Each BSDF against its own density, and against the conservation of energy.

use std::f32::consts::{PI, TAU};

use raytile_math::{Baseline, LaneMask, Lanes, Wide3, baseline, simd::*, sobol_pair};

use super::*;

const SAMPLES: u32 = 1 << 16;
/// Bands of equal height, and sectors, of the sphere of directions.
const BINS: usize = 8;

fn splat(value: f32) -> f32x16<Baseline> {
    f32x16::splat(baseline(), value)
}

/// White surfaces that face +z: gloss, metal, and glass from outside and from inside.
fn surfaces(roughness: f32, cosine: f32) -> [Bsdf<Baseline>; 5] {
    let (simd, white) = (baseline(), grey(splat(1.0)));
    let everywhere = |yes| mask32x16::splat(simd, yes);
    [
        (0.0, false, None),
        (0.1, false, None),
        (0.0, true, None),
        (0.0, false, Some(1.0 / 1.5)),
        (0.0, false, Some(1.5)),
    ]
    .map(|(reflectance, metal, ratio)| {
        let ggx_alpha = splat(roughness * roughness);
        let direction = Wide3::splat(simd, [(1.0 - cosine * cosine).sqrt(), 0.0, -cosine]);
        let facets =
            Microfacets { direction, normal: Wide3::splat(simd, [0.0, 0.0, 1.0]), ggx_alpha };
        let material = SurfaceMaterial {
            specular: white,
            emission: white,
            ggx_alpha,
            reflectance: splat(reflectance),
            metalness: splat(metal.into()),
        };
        let glass = ratio.map(|ratio| Glass {
            lanes: everywhere(true),
            ratio: splat(ratio),
            filter: white,
            sheet: everywhere(false),
        });
        Bsdf::new(facets, &material, white, glass, LaneMask::ALL)
    })
}

fn points(pair: u32) -> impl Iterator<Item = [f32x16<Baseline>; 2]> {
    let indices =
        |first: u32| Lanes::<u32>(std::array::from_fn(|lane| first + lane as u32)).load(baseline());
    (0..SAMPLES)
        .step_by(16)
        .map(move |first| sobol_pair(u32x16::splat(baseline(), 7), indices(first), pair))
}

fn samples(bsdf: &Bsdf<Baseline>) -> impl Iterator<Item = BsdfSample<Baseline>> {
    points(0).zip(points(1)).map(|(random, [lobe, _])| bsdf.sample(random, lobe, LaneMask::ALL))
}

fn bin([x, y, z]: [f32; 3]) -> usize {
    let step = |share: f32| ((share * BINS as f32) as usize).min(BINS - 1);
    step((z + 1.0) / 2.0) * BINS + step(y.atan2(x) / TAU + 0.5)
}

#[test]
fn a_white_surface_returns_all_light() {
    for roughness in [0.0, 0.05, 0.2, 0.5, 1.0] {
        for cosine in [1.0, 0.6, 0.1] {
            for (kind, bsdf) in surfaces(roughness, cosine).iter().enumerate() {
                let sum: f64 = samples(bsdf)
                    .flat_map(|sample| sample.weight.x.to_array())
                    .map(f64::from)
                    .sum();
                let albedo = sum / f64::from(SAMPLES);
                assert!((albedo - 1.0).abs() < 0.01, "{kind}, {roughness}, {cosine}: {albedo}");
            }
        }
    }
}

#[test]
fn samples_follow_the_density_and_weigh_the_value() {
    for (roughness, cosine) in [(0.5, 0.9), (0.6, 0.3), (1.0, 0.6)] {
        for (kind, bsdf) in surfaces(roughness, cosine).iter().enumerate() {
            let mut excess = [0.0; BINS * BINS];
            for sample in samples(bsdf) {
                let Scattered { value, density } = bsdf.evaluate(sample.direction);
                for lane in (0..16).filter(|&lane| sample.weight.x[lane] > 0.0) {
                    excess[bin(sample.direction.lane(lane))] += 1.0;
                    assert!((density[lane] - sample.density[lane]).abs() <= 1e-3 * density[lane]);
                    assert!(
                        (value.x[lane] - sample.weight.x[lane] * density[lane]).abs()
                            <= 1e-3 * value.x[lane]
                    );
                }
            }
            for [height, turns] in points(2) {
                let (z, (sine, cosine)) = (height * 2.0 - 1.0, raytile_math::sin_cos_turns(turns));
                let radius = (-z * z + 1.0).sqrt();
                let toward = Wide3 { x: radius * cosine, y: radius * sine, z };
                let density = bsdf.evaluate(toward).density;
                (0..16).for_each(|lane| excess[bin(toward.lane(lane))] -= 4.0 * PI * density[lane]);
            }
            let worst = excess.into_iter().fold(0.0, |most: f32, excess| most.max(excess.abs()));
            assert!(worst < 0.005 * SAMPLES as f32, "{kind}, {roughness}, {cosine}: {worst}");
        }
    }
}
