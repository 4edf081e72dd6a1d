//! Where all of a batch has hit one surface. If a source of light is in full view from there, or
//! wholly hidden, the batch needs no rays to it.

use raytile_math::{Beam, HitPacket, LaneMask, Wide3, simd::*};
use raytile_model::Sightline;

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

    /// To all points within `radius` of a `center`.
    pub fn toward_ball(&self, center @ [x, y, z]: [f32; 3], radius: f32) -> Sightline {
        let (start @ [low, high], margin) = (self.start(), MARGIN * magnitude(&[center]));
        let offsets = [high, low].map(|corner| [x - corner[0], y - corner[1], z - corner[2]]);
        let beam = Beam { start, direction: padded(offsets, radius + margin), length: 1.0 };
        Sightline { beam, surface: self.surface, target: (radius == 0.0).then_some([x, y, z, 1.0]) }
    }

    /// For some `length`, in all directions within `spread` of a `heading`.
    pub fn along(&self, heading @ [x, y, z]: [f32; 3], spread: f32, length: f32) -> Sightline {
        let beam =
            Beam { start: self.start(), direction: padded([heading; 2], spread + MARGIN), length };
        Sightline { beam, surface: self.surface, target: (spread == 0.0).then_some([x, y, z, 0.0]) }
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
