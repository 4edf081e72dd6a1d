//! Where all of a batch has hit one surface. If nothing stands between there and a source of light,
//! the batch needs no rays to it.

use raytile_math::{Beam, HitPacket, LaneMask, Wide3, simd::*};

use crate::Tracer;

/// A share of the coordinates that covers the rounding of a shadow ray.
const MARGIN: f32 = 16.0 * f32::EPSILON;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    surface: u32,
    /// The lowest and highest corner around the points that rays start from.
    corners: [[f32; 3]; 2],
}

impl Site {
    /// `None` unless all the hits are on the outside of one surface.
    #[inline(always)]
    pub fn of<S: Simd>(simd: S, hits: &[HitPacket]) -> Option<Self> {
        let (first, lane) = hits.iter().find_map(|hit| Some((hit, hit.found.lanes().next()?)))?;
        let (surface, start) =
            (first.surface[lane], Wide3::splat(simd, first.lit_position.lane(lane)));
        let (mut low, mut high) = (start, start);
        for hit in hits {
            let is_same = LaneMask::of(hit.surface.load(simd).simd_eq(surface));
            if (hit.found & (hit.leaving | !is_same)).any() {
                return None;
            }
            let mut point = hit.lit_position.load(simd);
            if hit.found != LaneMask::ALL {
                point = Wide3::select(hit.found.load(simd), point, start);
            }
            (low, high) = (low.inf(point), high.sup(point));
        }
        let low = [low.x.reduce_min(), low.y.reduce_min(), low.z.reduce_min()];
        Some(Self {
            surface,
            corners: [low, [high.x.reduce_max(), high.y.reduce_max(), high.z.reduce_max()]],
        })
    }

    /// Whether nothing is in the way to any point within `radius` of a `center`.
    pub fn sees_ball(&self, center: [f32; 3], radius: f32, tracer: &mut dyn Tracer) -> bool {
        let (start @ [low, high], margin) = (self.start(), MARGIN * magnitude(&[center]));
        let offsets = [high, low].map(|corner| [0, 1, 2].map(|axis| center[axis] - corner[axis]));
        let direction = padded(offsets, radius + margin);
        tracer.is_clear(&Beam { start, direction, length: 1.0 }, self.surface)
    }

    /// Whether nothing is within `length`, in any direction within `spread` of a `heading`.
    pub fn sees_along(
        &self,
        heading: [f32; 3],
        spread: f32,
        length: f32,
        tracer: &mut dyn Tracer,
    ) -> bool {
        let (start, direction) = (self.start(), padded([heading; 2], spread + MARGIN));
        tracer.is_clear(&Beam { start, direction, length }, self.surface)
    }

    fn start(&self) -> [[f32; 3]; 2] {
        padded(self.corners, MARGIN * magnitude(&self.corners))
    }
}

fn magnitude(points: &[[f32; 3]]) -> f32 {
    points.as_flattened().iter().map(|coordinate| coordinate.abs()).sum()
}

fn padded([low, high]: [[f32; 3]; 2], margin: f32) -> [[f32; 3]; 2] {
    [low.map(|side| side - margin), high.map(|side| side + margin)]
}
