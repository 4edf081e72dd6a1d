//! What a mesh's maps say of a hit beyond its colour. It is packed in two words, since every
//! scene's hits have room for it.

use raytile_math::{Blend, HitPacket, LaneMask, Wide3, simd::*};

/// All from 0 to 1.
pub(crate) struct HitFinish<S: Simd> {
    pub roughness: f32x16<S>,
    pub metalness: f32x16<S>,
    /// Multiplies the material's.
    pub emission: Wide3<S>,
}

impl<S: Simd> HitFinish<S> {
    #[inline(always)]
    pub fn store(&self, lanes: LaneMask, hits: &mut HitPacket) {
        let (target, Wide3 { x, y, z }) =
            (Blend::new(self.roughness.token(), lanes, false), self.emission);
        target.numbers(
            &mut hits.finish[0],
            pack(self.roughness, 16) << 16 | pack(self.metalness, 16),
        );
        // Roots, to spend the bits as the eye does.
        let glow = pack(x.sqrt(), 10) << 20 | pack(y.sqrt(), 10) << 10 | pack(z.sqrt(), 10);
        target.numbers(&mut hits.finish[1], glow);
        hits.mapped |= lanes;
    }

    #[inline(always)]
    pub fn load(simd: S, hits: &HitPacket) -> Self {
        let (shine, glow) = (hits.finish[0].load(simd), hits.finish[1].load(simd));
        let root =
            Wide3 { x: unpack(glow >> 20, 10), y: unpack(glow >> 10, 10), z: unpack(glow, 10) };
        let (roughness, metalness) = (unpack(shine >> 16, 16), unpack(shine, 16));
        Self { roughness, metalness, emission: root.component_mul(root) }
    }
}

#[inline(always)]
fn pack<S: Simd>(value: f32x16<S>, bits: u32) -> u32x16<S> {
    value.min(1.0).mul_add(((1 << bits) - 1) as f32, 0.5).to_int()
}

#[inline(always)]
fn unpack<S: Simd>(word: u32x16<S>, bits: u32) -> f32x16<S> {
    let full = (1u32 << bits) - 1;
    (word & full).to_float::<f32x16<S>>() / full as f32
}
