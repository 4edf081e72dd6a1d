//! The GGX distribution of microfacets: Walter et al., "Microfacet Models for Refraction through
//! Rough Surfaces" (2007).

use std::{f32::consts::FRAC_1_PI, sync::LazyLock};

use raytile_math::{LANES, LaneMask, Lanes, Wide3, baseline, gather, simd::*};

use crate::optics::{incidence_cosine, microfacet, reflect};

/// The microfacets of sixteen surfaces, as rays see them.
#[derive(Clone, Copy)]
pub(crate) struct Microfacets<S: Simd> {
    /// Of the rays.
    pub direction: Wide3<S>,
    pub normal: Wide3<S>,
    pub ggx_alpha: f32x16<S>,
}

/// The mirror that each ray meets: the surface, or a microfacet of it.
pub(crate) struct Facet<S: Simd> {
    pub normal: Wide3<S>,
    pub cosine: f32x16<S>,
}

impl<S: Simd> Microfacets<S> {
    /// Draws a facet by how much of the view it fills. Only rough `lanes` need `random`.
    #[inline(always)]
    pub fn sample(&self, lanes: LaneMask, random: impl FnOnce() -> [f32x16<S>; 2]) -> Facet<S> {
        let (Self { direction, mut normal, ggx_alpha }, rough) =
            (*self, self.ggx_alpha.simd_gt(0.0));
        if (lanes & LaneMask::of(rough)).any() {
            normal =
                Wide3::select(rough, microfacet(direction, normal, ggx_alpha, random()), normal);
        }
        Facet { normal, cosine: incidence_cosine(direction, normal) }
    }

    /// The surface itself, as one facet.
    #[inline(always)]
    pub fn smooth(&self) -> Facet<S> {
        Facet { normal: self.normal, cosine: self.cosine() }
    }

    /// The facet that reflects rays `toward` a direction, and the density with which they go there.
    #[inline(always)]
    pub fn mirroring(&self, toward: Wide3<S>) -> (Facet<S>, f32x16<S>) {
        let halfway = toward - self.direction;
        let normal = halfway * halfway.length().max(f32::EPSILON).recip();
        let facet = Facet { normal, cosine: incidence_cosine(self.direction, normal) };
        (facet, self.visible(normal, self.ggx_alpha) * 0.25)
    }

    #[inline(always)]
    pub fn cosine(&self) -> f32x16<S> {
        incidence_cosine(self.direction, self.normal)
    }

    /// The density of a facet among those that the rays see, over its cosine to them.
    #[inline(always)]
    pub(super) fn visible(&self, facet: Wide3<S>, ggx_alpha: f32x16<S>) -> f32x16<S> {
        let cosine = self.cosine();
        distribution(self.normal, facet, ggx_alpha) * unmasked(cosine, ggx_alpha) / cosine
    }
}

/// The area of facets with a given normal, for each unit of area and of solid angle.
#[inline(always)]
fn distribution<S: Simd>(normal: Wide3<S>, facet: Wide3<S>, ggx_alpha: f32x16<S>) -> f32x16<S> {
    // The sine comes from a cross product, since 1 − cos² would round a narrow lobe away.
    let (across, along) = (normal.cross(facet), normal.dot(facet));
    let root = ggx_alpha / (ggx_alpha * along).mul_add(ggx_alpha * along, across.dot(across));
    along.simd_gt(0.0).select(root * root * FRAC_1_PI, f32x16::splat(along.token(), 0.0))
}

/// Smith's share of facets that are not hidden from a direction.
#[inline(always)]
pub(crate) fn unmasked<S: Simd>(cosine: f32x16<S>, ggx_alpha: f32x16<S>) -> f32x16<S> {
    let (square, alpha_squared) = (cosine * cosine, ggx_alpha * ggx_alpha);
    (cosine + cosine)
        / (cosine + (-square + 1.0).mul_add(alpha_squared, square).sqrt()).max(f32::MIN_POSITIVE)
}

/// The square of the width of a highlight, for a lamp whose angular radius has the sine `size`.
#[inline(always)]
pub(crate) fn widened<S: Simd>(ggx_alpha: f32x16<S>, size: f32x16<S>) -> f32x16<S> {
    /// A polished surface would show a point light to no ray at all.
    const LEAST_ALPHA: f32 = 0.02;

    let (ggx_alpha, blur) = (ggx_alpha.max(LEAST_ALPHA), size * 0.5);
    ggx_alpha.mul_add(ggx_alpha, blur * blur)
}

/// The table's steps in the square roots of the cosine and of the width.
const STEPS: usize = 2 * LANES - 1;

/// What a white mirror returns after one bounce, and that weighted by Schlick's (1 − cos)⁵.
#[inline(always)]
pub(crate) fn albedos<S: Simd>(
    cosine: f32x16<S>,
    ggx_alpha: f32x16<S>,
    lanes: LaneMask,
) -> [f32x16<S>; 2] {
    let (simd, slant) = (cosine.token(), -cosine + 1.0);
    let mut albedos = [f32x16::splat(simd, 1.0), (slant * slant) * (slant * slant) * slant];
    let rough = lanes & LaneMask::of(ggx_alpha.simd_gt(0.0));
    if rough.any() {
        let (table, x, y) =
            (&*TABLE, cosine.sqrt() * STEPS as f32, ggx_alpha.sqrt() * STEPS as f32);
        let (column, row) = (x.floor().min(STEPS as f32 - 1.0), y.floor().min(STEPS as f32 - 1.0));
        let index: u32x16<S> = row.mul_add(STEPS as f32 + 1.0, column).to_int();
        let corners = gather(&index, rough, |at| {
            let [a, b, c, d] = [0, 1, STEPS + 1, STEPS + 2].map(|step| table[at + step]);
            [a[0], b[0], c[0], d[0], a[1], b[1], c[1], d[1]]
        });
        for (albedo, [a, b, c, d]) in albedos.iter_mut().zip(corners.as_chunks().0) {
            let (low, high) =
                ((*b - *a).mul_add(x - column, *a), (*d - *c).mul_add(x - column, *c));
            *albedo = rough.load(simd).select((high - low).mul_add(y - row, low), *albedo);
        }
    }
    albedos
}

/// Integrated once, over a Fibonacci lattice of facets.
static TABLE: LazyLock<Vec<[f32; 2]>> = LazyLock::new(|| {
    const FIBONACCI: [usize; 2] = [233, 377];

    let (simd, [stride, count]) = (baseline(), FIBONACCI);
    let sixteen = |first: usize| {
        let squared = |step: usize| ((step * step) as f32 / (STEPS * STEPS) as f32).max(1e-4);
        let cosine =
            Lanes(std::array::from_fn(|lane| squared((first + lane) % (STEPS + 1)))).load(simd);
        let ggx_alpha = f32x16::splat(simd, squared(first / (STEPS + 1)));
        let direction =
            Wide3 { x: (-cosine).mul_add(cosine, 1.0).sqrt(), y: cosine * 0.0, z: -cosine };
        let (normal, mut sums) = (Wide3::splat(simd, [0.0, 0.0, 1.0]), [cosine * 0.0; 2]);
        for point in 0..count {
            let random = [point, point * stride % count]
                .map(|at| f32x16::splat(simd, (at as f32 + 0.5) / count as f32));
            let facet = microfacet(direction, normal, ggx_alpha, random);
            let cosine = incidence_cosine(direction, facet);
            let (seen, slant) =
                (unmasked(reflect(direction, facet, cosine).z.max(0.0), ggx_alpha), -cosine + 1.0);
            sums = [sums[0] + seen, sums[1] + seen * (slant * slant) * (slant * slant) * slant];
        }
        (0..LANES).map(move |lane| sums.map(|sum| sum[lane] / count as f32))
    };
    (0..(STEPS + 1) * (STEPS + 1)).step_by(LANES).flat_map(sixteen).collect()
});
